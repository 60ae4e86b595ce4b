import type { LocaleFormatter } from "../localize/locale-formatter";
import type { Localize } from "../localize/localize";
import type { InactiveRoom, Level, Reading, RoomSummary } from "../protocol";

/** Return the level that selects a room's icon and color. A room with unknown advice is never "good". */
export function getRoomLevel(room: RoomSummary | InactiveRoom): Level | "unknown" {
  if (room.status !== "ready" || !room.verdict) return "unknown";
  return room.action === null && room.verdict.level === "good" ? "unknown" : room.verdict.level;
}

/** Return whether the advice is known and is something other than "nothing to do". */
export const hasAdvisedAction = ({ action }: RoomSummary): boolean => action !== null && action !== "none";

/** Return a short description of the air quality, or of the reason why it is unknown. */
export function formatVerdict(room: RoomSummary | InactiveRoom, localize: Localize): string {
  if (room.status !== "ready") return localize(`status.${room.status}`);
  if (!room.verdict) {
    if (room.faulty) return localize("reading.sensor_fault");
    if (room.missing) {
      return localize("verdict.quantity_unknown", { quantity: localize(`quantity.${room.missing}`) });
    }
    return localize(room.estimates ? "verdict.estimates_only" : "verdict.no_readings");
  }
  const { quantity, level, estimated } = room.verdict;
  const isDry = quantity === "humidity" && room.dry;
  const verdict = localize(isDry ? "level.humidity.dry" : `verdict.${quantity}.${level}`);
  return estimated ? localize("verdict.estimated", { verdict }) : verdict;
}

export const ESTIMATE_PREFIX = "≈\u202f";

/** Format a reading's value without its unit. */
export const formatReadingValue = ({ value, estimated }: Reading, formatter: LocaleFormatter): string =>
  value === null ? "–" : (estimated ? ESTIMATE_PREFIX : "") + formatter.formatNumber(value);

export const formatReading = (reading: Reading, formatter: LocaleFormatter): string =>
  formatter.appendUnit(formatReadingValue(reading, formatter), reading.unit);
