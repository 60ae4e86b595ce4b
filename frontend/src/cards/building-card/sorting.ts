import type { InactiveRoom, RoomRow } from "../../protocol";
import { getRoomLevel, hasAdvisedAction } from "../../shared/room-status";
import type { SortOrder } from "./building-card-config";

export type RoomEntry = [deviceId: string, room: RoomRow | InactiveRoom];

/** "unknown" ranks above "good", because such a room may need attention. */
const LEVEL_SEVERITY = { bad: 4, poor: 3, fair: 2, unknown: 1, good: 0 };

/** Return a room's sort key, most significant element first. Larger values sort first. */
function getSortKey(room: RoomRow | InactiveRoom, order: SortOrder): number[] {
  const row = room.status === "ready" ? room : undefined;
  const level = getRoomLevel(room);
  const hasPendingAction = row && hasAdvisedAction(row) && !row.under_way;
  const severity = LEVEL_SEVERITY[hasPendingAction && level === "good" ? "fair" : level];
  const limitRatio = row?.verdict?.limit ? row.verdict.value / row.verdict.limit : 0;
  const key = [Number(row?.urgent ?? false), severity, limitRatio];
  return order === "week" ? [row?.hours_above ?? -1, ...key] : key;
}

/** Return `rooms` sorted by descending severity, then by name. */
export function sortBySeverity(rooms: RoomEntry[], order: SortOrder, language: string): RoomEntry[] {
  const collator = new Intl.Collator(language, { numeric: true });
  return [...rooms].sort(([, a], [, b]) => {
    const keyA = getSortKey(a, order);
    const differences = getSortKey(b, order).map((value, index) => value - (keyA[index] ?? 0));
    return differences.find(Boolean) ?? collator.compare(a.name, b.name);
  });
}
