import { html, nothing } from "lit";
import type { LocaleFormatter } from "../../localize/locale-formatter";
import type { Localize } from "../../localize/localize";
import type { InactiveRoom, RoomRow, RoomSummary } from "../../protocol";
import { LEVEL_ICONS, renderIcon } from "../../shared/icons";
import { formatReading, formatVerdict, getRoomLevel, hasAdvisedAction } from "../../shared/room-status";

/** Hours above the limit at which a day's bar has full height: one school day or one night. */
const FULL_SCALE_HOURS = 8;

/** Return the advice's short label. `open_window` covers all opening methods, so `means` refines it. */
export function formatAction({ action, means }: Pick<RoomSummary, "action" | "means">, localize: Localize) {
  if (action === null) return localize("advice.unknown");
  const isSpecificOpening = action === "open_window" && (means === "tilt" || means === "cross");
  return localize(isSpecificOpening ? `window_opening.${means}` : `action.${action}`);
}

function renderAdvice(room: RoomRow, formatter: LocaleFormatter) {
  const { localize } = formatter;
  const action = formatAction(room, localize);
  if (!hasAdvisedAction(room)) {
    // Without a verdict, the line above already reports the fault.
    if (room.faulty && room.verdict) return html`<small>${localize("reading.sensor_fault")}</small>`;
    return room.action === null ? html`<small>${action}</small>` : nothing;
  }
  if (room.under_way) return html`<small>${localize("advice.action_in_progress", { action })}</small>`;
  const duration =
    room.minutes && localize("format.minutes", { minutes: formatter.formatNumber(room.minutes) });
  const text = [action, room.urgent ? localize("advice.urgent") : duration].filter(Boolean).join(" · ");
  return html`<small class="action ${room.urgent ? "urgent" : ""}">${text}</small>`;
}

function renderDayBar(hours: number | null) {
  return html`<i
    class=${hours ? "above-limit" : hours === null ? "unmeasured" : ""}
    style="height:${2 + 16 * Math.min((hours ?? 0) / FULL_SCALE_HOURS, 1)}px"
  ></i>`;
}

function renderHoursAboveLimit({ hours_above: totalHours, days }: RoomRow, formatter: LocaleFormatter) {
  if (totalHours === null) return nothing;
  const hours = formatter.formatWithUnit(totalHours, "h", totalHours < 10 ? 1 : 0);
  const label = formatter.localize("building.hours_above_limit", { hours });
  return html`<span class="week" role="img" aria-label=${label}>
    <b>${hours}</b><span class="days">${days.map(renderDayBar)}</span>
  </span>`;
}

export function renderRowContent(room: RoomRow | InactiveRoom, formatter: LocaleFormatter) {
  const level = getRoomLevel(room);
  const row = room.status === "ready" ? room : undefined;
  const reading = row?.verdict && ` · ${formatReading(row.verdict, formatter)}`;
  return html`<span class="badge ${level}">${renderIcon(LEVEL_ICONS[level])}</span>
    <span class="labels">
      <b class="line-clamp">${room.name}</b>
      <small>${formatVerdict(room, formatter.localize)}${reading}</small>
      ${row ? renderAdvice(row, formatter) : nothing}
    </span>
    ${row ? renderHoursAboveLimit(row, formatter) : nothing}`;
}

/** Render the number of rooms at each level, as a stacked bar and as text. "bad" is counted as "poor". */
export function renderLevelSummary(rooms: (RoomRow | InactiveRoom)[], localize: Localize) {
  const levels = rooms.map(getRoomLevel).map((level) => (level === "bad" ? "poor" : level));
  const groups = (["poor", "fair", "good", "unknown"] as const)
    .map((level) => ({ level, count: levels.filter((roomLevel) => roomLevel === level).length }))
    .filter(({ count }) => count);
  const counts = groups.map(({ level, count }) => {
    const label = localize(`building.count.${level}`, { count });
    return html`<span class="count ${level}">${renderIcon(LEVEL_ICONS[level])}${label}</span>`;
  });
  return html`<div class="level-bar" aria-hidden="true">
      ${groups.map(({ level, count }) => html`<i class=${level} style="flex-grow:${count}"></i>`)}
    </div>
    <p class="summary muted">
      ${counts}<span class="caption" aria-hidden="true">${localize("building.week_caption")}</span>
    </p>`;
}
