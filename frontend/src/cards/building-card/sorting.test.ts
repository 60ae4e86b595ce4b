import { expect, test } from "vitest";
import type { RoomRow } from "../../protocol";
import type { SortOrder } from "./building-card-config";
import { sortBySeverity, type RoomEntry } from "./sorting";

const createEntry = (
  name: string,
  level: string,
  value: number,
  hours: number,
  overrides = {},
): RoomEntry => [
  name,
  {
    name,
    status: "ready",
    action: "none",
    urgent: false,
    verdict: { level, value, limit: 1000 },
    hours_above: hours,
    ...overrides,
  } as RoomRow,
];
const ROOMS: RoomEntry[] = [
  createEntry("Room 10", "good", 500, 9),
  createEntry("Room 2", "good", 500, 0),
  createEntry("Stuffy", "poor", 1100, 2),
  createEntry("Stuffier", "poor", 1500, 1),
  createEntry("Open in smoke", "good", 450, 0, { urgent: true }),
  createEntry("Too warm", "good", 450, 0, { action: "open_window" }),
  createEntry("Unknown advice", "good", 450, 0, { action: null }),
  ["new", { name: "Starting", status: "starting", building: "" }],
];
const getSortedNames = (order: SortOrder) => sortBySeverity(ROOMS, order, "en").map(([, { name }]) => name);

test("order 'now' puts urgent rooms first, and unknown rooms before good ones", () => {
  expect(getSortedNames("now")).toEqual([
    "Open in smoke",
    "Stuffier",
    "Stuffy",
    "Too warm",
    "Unknown advice",
    "Starting",
    "Room 2",
    "Room 10",
  ]);
});

test("order 'week' sorts by hours above the limit", () => {
  expect(getSortedNames("week").slice(0, 3)).toEqual(["Room 10", "Stuffy", "Stuffier"]);
});
