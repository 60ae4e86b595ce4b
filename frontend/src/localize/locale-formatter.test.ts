import { expect, test } from "vitest";
import { createFormatter } from "../test-helpers";

/** 15:05 UTC, or 20:35 in the server's time zone Asia/Kolkata. */
const TIMESTAMP = Date.UTC(2031, 0, 6, 15, 5) / 1000;

test.each([
  [{}, "1,234.5"],
  [{ language: "de" }, "1.234,5"],
  [{ number_format: "decimal_comma" }, "1.234,5"],
  [{ language: "de", number_format: "none" }, "1234.5"],
])("formatNumber follows the profile %o", (locale, expected) => {
  expect(createFormatter(locale).formatNumber(1234.5, 1)).toBe(expected);
});

test.each([
  [{}, /^8:35\sPM$/],
  [{ time_format: "24" }, /^20:35$/],
  [{ language: "de" }, /^20:35$/],
  [{ language: "de", time_format: "12" }, /^8:35\sPM$/],
])("formatTime follows the profile %o", (locale, expected) => {
  expect(createFormatter(locale).formatTime(TIMESTAMP)).toMatch(expected);
});

test.each([
  ["en", "%", "45%"],
  ["de", "%", "45\u00a0%"],
  ["en", "ppm", "45\u00a0ppm"],
  ["en", "", "45"],
])("formatWithUnit in %s spaces the unit '%s'", (language, unit, expected) => {
  expect(createFormatter({ language }).formatWithUnit(45, unit)).toBe(expected);
});

test("getSecondOfDay uses the server's time zone", () => {
  expect(createFormatter().getSecondOfDay(TIMESTAMP)).toBe(20 * 3600 + 35 * 60);
});

test.each([
  [0, "€0.00"],
  [0.004, "<\u00a0€0.01"],
  [0.04, "€0.04"],
])("formatCurrency formats %f as %s", (cost, expected) => {
  expect(createFormatter().formatCurrency(cost)).toBe(expected);
});

test("formatTemperatureDifference uses the unit system", () => {
  expect(createFormatter().formatTemperatureDifference(1.5)).toBe("1.5\u00a0°F");
});
