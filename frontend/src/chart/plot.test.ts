import { expect, test } from "vitest";
import type { DataPoint } from "../protocol";
import { interpolateValue, splitAtGaps } from "./plot";

const POINTS = [10, 20, null, 40].map((value, index): DataPoint => [10 * index, value]);

test("splitAtGaps starts a new segment after a null value", () => {
  expect(splitAtGaps(POINTS).map(({ length }) => length)).toEqual([2, 1]);
});

test("interpolateValue returns null inside a gap and outside the time range", () => {
  const values = [-1, 5, 15, 30, 31].map((timestamp) => interpolateValue(POINTS, timestamp));
  expect(values).toEqual([null, 15, null, 40, null]);
});
