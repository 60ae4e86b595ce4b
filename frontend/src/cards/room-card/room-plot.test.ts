import { expect, test } from "vitest";
import { createLocalize } from "../../localize/localize";
import type { Reading, RoomDetails, VentilationOption } from "../../protocol";
import { buildRoomPlot } from "./room-plot";

const NOW = 30_000;
const CO2_READING = { quantity: "co2", unit: "ppm", limit: 1000, value: 1200 } as Reading;
const createRamp = (startPpm: number) => Array.from({ length: 24 }, (_, step) => startPpm + 80 * step);
const createOption = (overrides: Partial<VentilationOption>) =>
  ({ switched: [], by_hand: [], minutes: null, ...overrides }) as VentilationOption;
const WAIT = createOption({ means: "wait", curves: { co2: createRamp(1280) } });
const AIRING = createOption({ means: "window", window: 100, minutes: 5, curves: { co2: createRamp(640) } });

function buildPlot(overrides: Partial<RoomDetails>) {
  const room = {
    now: NOW,
    past: { end: NOW, values: { co2: [900, 1000, 1100], window: [1, 1, 0] } },
    forecast: { median: createRamp(1250), low: createRamp(1100), high: createRamp(1400) },
    readings: [CO2_READING],
    running: [],
    events: [],
    ...overrides,
  } as RoomDetails;
  return buildRoomPlot(room, CO2_READING, 3, createLocalize("en"), room.options[0]);
}

test("without an active plan, the plot has the forecast and its band", () => {
  const { series, band } = buildPlot({ options: [WAIT] }) ?? {};
  expect(series?.map(({ label }) => label)).toEqual(["Forecast", "Measured"]);
  expect(band?.low[1]).toEqual([NOW + 300, 1100]);
});

test("an airing's series is truncated where CO₂ reaches the limit again", () => {
  const [baseline, plan] = buildPlot({ options: [AIRING, WAIT] })?.series ?? [];
  expect(baseline?.label).toBe("If you do nothing");
  // 640 ppm after the first step, plus 80 ppm per step, is 1000 ppm after 5.5 steps.
  expect(plan?.points.at(-1)).toEqual([NOW + 5.5 * 300, 1000]);
  expect(plan?.endLabel).toBe("Air again");
});

test("during a hazard, the series is not truncated", () => {
  const [, plan] = buildPlot({ options: [AIRING, WAIT], hazard: "smoke" })?.series ?? [];
  expect(plan?.endLabel).toBeUndefined();
  expect(plan?.points.at(-1)?.[1]).toBeGreaterThan(2000);
});

test("window intervals, planned airings and events inside the time range are included", () => {
  const events = [
    { quantity: "co2", start: 0, end: NOW - 60, message: "out of range" },
    { quantity: "pm25", start: NOW - 600, end: null, message: "smoke" },
    { quantity: "co2", start: NOW - 300, end: null, message: "crowd" },
  ];
  const { lanes, markers } = buildPlot({ options: [AIRING, WAIT], events }) ?? {};
  expect(lanes).toMatchObject([
    [
      { start: NOW - 900, end: NOW - 300 },
      { start: NOW, end: NOW + 300, isPlanned: true },
    ],
  ]);
  expect(markers).toEqual([
    { timestamp: NOW - 600, value: null, label: "smoke" },
    { timestamp: NOW - 300, value: 1050, label: "crowd" },
  ]);
});
