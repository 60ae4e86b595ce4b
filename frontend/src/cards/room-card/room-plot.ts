import { interpolateValue, type Interval, type Plot } from "../../chart/plot";
import { STEP_SECONDS } from "../../const";
import type { Localize } from "../../localize/localize";
import type { DataPoint, Equipment, Reading, RoomDetails, VentilationOption } from "../../protocol";
import { METHOD_ICONS } from "../../shared/icons";
import { buildProjection, HORIZON_SECONDS, isActivePlan } from "./projection";

const EQUIPMENT: Equipment[] = ["window", "fan", "purifier"];
const MIN_HISTORY_SECONDS = 3600;
/** Space right of "now" in a plot without a projection, for each hour of history. */
const PADDING_SECONDS_PER_HOUR = 300;

/** Build the plot of one reading's history and projection. Returns undefined if there is no data. */
export function buildRoomPlot(
  room: RoomDetails,
  reading: Reading,
  historyHours: number,
  localize: Localize,
  option?: VentilationOption,
): Plot | undefined {
  const history = getHistoryPoints(room, reading);
  // The time axis is shortened if the history is shorter than `historyHours`.
  const firstTimestamp = history.find(([, value]) => value !== null)?.[0] ?? room.now;
  const start = Math.max(
    room.now - 3600 * historyHours,
    Math.min(firstTimestamp, room.now - MIN_HISTORY_SECONDS),
  );
  const plan = option && isActivePlan(room, option) ? option : undefined;
  const projection = buildProjection(room, reading, localize, plan);
  const hasProjection = projection.series.length > 0;
  const measuredPoints = history.filter(([timestamp]) => timestamp >= start);
  const series = [
    ...projection.series,
    { kind: "measured" as const, label: localize("chart.measured"), points: measuredPoints },
  ].filter(({ points }) => points.some(([, value]) => value !== null));
  if (!series.length) return undefined;
  return {
    name: localize(`quantity.${reading.quantity}`),
    unit: reading.unit,
    limit: reading.limit,
    start,
    now: room.now,
    end: room.now + (hasProjection ? HORIZON_SECONDS : PADDING_SECONDS_PER_HOUR * historyHours),
    series,
    band: projection.band,
    lanes: EQUIPMENT.map((equipment) =>
      buildLane(room, equipment, localize, hasProjection ? plan : undefined),
    )
      .map((lane) => lane.filter(({ end }) => end > start))
      .filter((lane) => lane.length),
    markers: room.events
      .filter((event) => event.start >= start)
      .map((event) => {
        const timestamp = Math.min(event.start, room.now);
        const value =
          event.quantity === reading.quantity ? interpolateValue(measuredPoints, timestamp) : null;
        return { timestamp, value, label: event.message };
      }),
  };
}

/** Return each step's mean at the step's midpoint, followed by the current value if it is measured. */
function getHistoryPoints({ past, now }: RoomDetails, { quantity, value, estimated }: Reading): DataPoint[] {
  const means = past.values[quantity] ?? [];
  const points = means.map((mean, index): DataPoint => [
    (past.end ?? now) - (means.length - index - 0.5) * STEP_SECONDS,
    mean,
  ]);
  return [...points.filter(([timestamp]) => timestamp < now), [now, estimated ? null : value]];
}

/** Merge the steps in which `equipment` was active into intervals, and append the interval of `plan`. */
function buildLane(
  room: RoomDetails,
  equipment: Equipment,
  localize: Localize,
  plan?: VentilationOption,
): Interval[] {
  const appearance = { label: localize(`chart.equipment.${equipment}`), iconPath: METHOD_ICONS[equipment] };
  const positions = room.past.values[equipment] ?? [];
  const historyEnd = room.past.end ?? room.now;
  const intervals: Interval[] = [];
  // The appended element covers the incomplete step between `historyEnd` and now.
  [...positions, Number(room.running.includes(equipment))].forEach((position, index) => {
    const start = historyEnd - (positions.length - index) * STEP_SECONDS;
    const end = index === positions.length ? room.now : Math.min(start + STEP_SECONDS, room.now);
    if (!position || start > end) return;
    const previous = intervals.at(-1);
    if (previous?.end === start) previous.end = end;
    else intervals.push({ ...appearance, start, end });
  });
  if (plan?.[equipment]) {
    const durationSeconds = equipment === "window" && plan.minutes ? 60 * plan.minutes : HORIZON_SECONDS;
    intervals.push({ ...appearance, start: room.now, end: room.now + durationSeconds, isPlanned: true });
  }
  return intervals;
}
