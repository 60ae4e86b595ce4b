// Checks that the committed bundle matches the source, keeps its license notices and fits the size limit.
import assert from "node:assert";
import { readFile } from "node:fs/promises";
import { build } from "vite";
import config from "./vite.config.js";

const MAX_BUNDLE_BYTES = 150_000;

const { output } = await build({ logLevel: "warn", build: { write: false } });
assert.equal(output.length, 1, `Expected one output file, got ${output.length}`);
const bundle = await readFile(`${config.build.outDir}/${output[0].fileName}`);
assert(bundle.toString() === output[0].code, "The bundle is out of date: run `npm run build`");
for (const copyrightHolder of ["Google LLC", "FormatJS"]) {
  assert(bundle.includes(copyrightHolder), `The license notice of ${copyrightHolder} is missing`);
}
assert(bundle.length < MAX_BUNDLE_BYTES, `Bundle size ${bundle.length} exceeds ${MAX_BUNDLE_BYTES} bytes`);
console.log(`The bundle is up to date: ${bundle.length} bytes`);
