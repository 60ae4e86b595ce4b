import {
  mdiAccessPointOff,
  mdiCloudOffOutline,
  mdiHomePlusOutline,
  mdiHomeSearchOutline,
  mdiPause,
  mdiSchoolOutline,
  mdiTimerSand,
} from "@mdi/js";
import { html } from "lit";
import type { Localize } from "../localize/localize";
import { renderIcon } from "./icons";

const EMPTY_STATE_ICONS = {
  loading: mdiTimerSand,
  offline: mdiCloudOffOutline,
  no_device: mdiHomeSearchOutline,
  room_not_found: mdiHomeSearchOutline,
  no_rooms: mdiHomePlusOutline,
  starting: mdiSchoolOutline,
  stopped: mdiPause,
  failed: mdiPause,
  no_sensors: mdiAccessPointOff,
  no_readings: mdiAccessPointOff,
};

/** Render the placeholder for content that is unavailable. */
export function renderEmptyState(reason: keyof typeof EMPTY_STATE_ICONS, localize: Localize) {
  const title = localize(`empty_state.${reason}.title`);
  const description = localize(`empty_state.${reason}.description`);
  return html`<div class="empty-state" role="status">
    ${renderIcon(EMPTY_STATE_ICONS[reason])}<b>${title}</b><span>${description}</span>
  </div>`;
}

/** Render a line of secondary text with an icon. */
export const renderNote = (iconPath: string, text: string, variant: "" | "error" | "event" = "") =>
  html`<p class="note ${variant}">${renderIcon(iconPath)}${text}</p>`;
