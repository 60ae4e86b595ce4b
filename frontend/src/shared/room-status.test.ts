import { expect, test } from "vitest";
import type { RoomSummary } from "../protocol";
import { getRoomLevel } from "./room-status";

test.each([
  ["none", { level: "good" }, "good"],
  ["none", null, "unknown"],
  [null, null, "unknown"],
  [null, { level: "good" }, "unknown"],
  [null, { level: "poor" }, "poor"],
])("getRoomLevel with action %s and verdict %o is %s", (action, verdict, expected) => {
  expect(getRoomLevel({ status: "ready", action, verdict } as RoomSummary)).toBe(expected);
});
