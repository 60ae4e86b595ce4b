import { expect, test } from "vitest";
import type { Series } from "./plot";
import { computeTimeTicks, computeValueAxis } from "./scales";

const VALUES = [0, 0.4, 3, 15, 99, 420, 1000, 2345, 40_000];

test.each(VALUES)("the value axis contains %f and the limit, with 2 to 6 ticks", (value) => {
  const series: Series[] = [{ kind: "measured", label: "", points: [[0, value]] }];
  for (const limit of [null, ...VALUES]) {
    const { min, max, ticks } = computeValueAxis({ series, limit });
    expect(min).toBeGreaterThanOrEqual(0);
    expect(min).toBeLessThanOrEqual(Math.min(value, limit ?? value));
    expect(max).toBeGreaterThan(Math.max(value, limit ?? value));
    expect(ticks.length).toBeGreaterThanOrEqual(2);
    expect(ticks.length).toBeLessThanOrEqual(6);
  }
});

test("time ticks align to local hours in a zone with a half-hour offset", () => {
  expect(computeTimeTicks(0, 3 * 3600, 4, 5.5 * 3600)).toEqual([1800, 5400, 9000]);
});
