import { isLiteralElement, parse } from "@formatjs/icu-messageformat-parser";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

const PARSER_PACKAGE = "@formatjs/icu-messageformat-parser";
/** intl-messageformat has no license comment of its own for the bundler to preserve. */
const LICENSE_BANNER =
  "/*! @license intl-messageformat (c) Oath Inc., BSD-3-Clause; @formatjs (c) FormatJS, MIT */";

/** Return the text of a message without arguments, and the ICU syntax tree of any other. */
function compileMessage(message) {
  const elements = parse(message, { ignoreTag: true });
  return elements.every(isLiteralElement) ? elements.map(({ value }) => value).join("") : elements;
}

/** Parses the translations at build time: a syntax error fails the build, and the bundle needs no parser. */
const compileTranslations = {
  name: "compile-translations",
  enforce: "pre",
  transform: {
    filter: { id: /\/src\/translations\/[\w-]+\.json$/ },
    handler: (json) =>
      JSON.stringify(JSON.parse(json, (key, value) => (key ? compileMessage(value) : value))),
  },
};

export default defineConfig({
  plugins: [compileTranslations],
  resolve: {
    alias: { [PARSER_PACKAGE]: fileURLToPath(import.meta.resolve(`${PARSER_PACKAGE}/no-parser.js`)) },
  },
  build: {
    target: "es2022",
    outDir: "../custom_components/unstuffy/www",
    emptyOutDir: false,
    modulePreload: false,
    rolldownOptions: {
      input: "src/main.ts",
      // The BSD licenses require their notices in the bundle.
      output: { entryFileNames: "unstuffy-cards.js", comments: { legal: true }, postBanner: LICENSE_BANNER },
    },
  },
});
