import { expect, test } from "vitest";
import { createLocalize } from "../../localize/localize";
import { formatAction } from "./room-row";

test.each([
  ["open_window", "window", "Open the window"],
  ["open_window", "tilt", "Tilt the window"],
  ["open_window", "cross", "Open window and door"],
  ["keep_open", "tilt", "Keep the window open"],
  [null, null, "No advice"],
] as const)("formatAction labels action %s with method %s", (action, means, expected) => {
  expect(formatAction({ action, means }, createLocalize("en"))).toBe(expected);
});
