import { expect, test } from "vitest";
import { CATALOGS, createLocalize, FALLBACK_LANGUAGE, type Catalog, type CompiledMessage } from "./localize";

const LANGUAGES = Object.keys(CATALOGS);
const ENGLISH = CATALOGS[FALLBACK_LANGUAGE] ?? {};
const LITERAL_ELEMENT_TYPE = 0;

/** Return the argument names of a message, including those nested in plural and select options. */
function getArgumentNames(message: CompiledMessage): string[] {
  if (typeof message === "string") return [];
  return message.flatMap((element) => {
    if (element.type === LITERAL_ELEMENT_TYPE || !("value" in element)) return [];
    const options = "options" in element ? Object.values(element.options) : [];
    return [element.value, ...options.flatMap(({ value }) => getArgumentNames(value))];
  });
}

const getArgumentsByKey = (catalog: Catalog = {}) =>
  Object.fromEntries(
    Object.entries(catalog).map(([key, message]) => [key, new Set(getArgumentNames(message))]),
  );

test("translation files are discovered and compiled", () => {
  expect(LANGUAGES).toEqual(expect.arrayContaining(["de", "en"]));
  expect(getArgumentsByKey(ENGLISH)["advice.below_limit_in"]).toEqual(new Set(["quantity", "minutes"]));
});

test.each(LANGUAGES)("%s has the same keys and arguments as English", (language) => {
  expect(getArgumentsByKey(CATALOGS[language])).toEqual(getArgumentsByKey(ENGLISH));
});

test("each key falls back from the regional variant to the base language to English", () => {
  const localize = createLocalize("xx-YY", {
    en: ENGLISH,
    xx: { "chart.now": "base", "chart.limit": "base" },
    "xx-YY": { "chart.now": "regional" },
  });
  expect(localize("chart.now")).toBe("regional");
  expect(localize("chart.limit")).toBe("base");
  expect(localize("chart.model")).toBe("Model");
});

test("a fallback message uses English plural rules", () => {
  // In French, 0 selects the category "one".
  const localize = createLocalize("fr", { en: ENGLISH });
  expect([0, 1, 2].map((count) => localize("rates.observed", { count }))).toEqual([
    "seen 0 times",
    "seen once",
    "seen 2 times",
  ]);
});

test("argument values are not parsed as ICU syntax", () => {
  const title = "{count} <b>'#'</b>";
  expect(createLocalize("en")("tests.running", { title })).toBe(`Test running: ${title}`);
});
