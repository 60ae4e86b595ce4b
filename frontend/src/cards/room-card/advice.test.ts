import { mdiCheck, mdiHelp } from "@mdi/js";
import { expect, test } from "vitest";
import type { RoomDetails } from "../../protocol";
import { createFormatter } from "../../test-helpers";
import { formatPrediction, getAdviceHeading } from "./advice";

const formatter = createFormatter();
const CO2_READING = { quantity: "co2", unit: "ppm", limit: 1000, value: 1200 };
const FAN_OPTION = { switched: ["fan"], by_hand: [], minutes: null, co2: 804, curves: { co2: [1100, 950] } };

const createRoom = (overrides: object = {}) =>
  ({
    action: "none",
    advice: {},
    verdict: { level: "good" },
    forecast: { minutes_to_limit: null },
    readings: [CO2_READING],
    options: [],
    ...overrides,
  }) as unknown as RoomDetails;

test("action 'none' with a verdict is shown as nothing to do", () => {
  const room = createRoom();
  expect(getAdviceHeading(room, formatter.localize)).toEqual({ title: "Nothing to do", iconPath: mdiCheck });
  expect(formatPrediction(room, formatter)).toBe("CO₂ should stay under the limit for two hours.");
});

test.each([{ action: null }, { action: null, verdict: null }, { action: "none", verdict: null }])(
  "%o is shown as no advice",
  (overrides) => {
    const heading = getAdviceHeading(createRoom(overrides), formatter.localize);
    expect(heading).toEqual({ title: "No advice", iconPath: mdiHelp });
  },
);

test.each([
  ["run_fan", "This brings CO₂ under the limit in about 10\u00a0minutes."],
  [null, undefined],
])("the prediction for action %s is %s", (action, expected) => {
  const room = createRoom({ action, concern: "co2", options: [FAN_OPTION] });
  expect(formatPrediction(room, formatter)).toBe(expected);
});
