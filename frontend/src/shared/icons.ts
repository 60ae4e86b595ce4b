import {
  mdiAirPurifier,
  mdiAlert,
  mdiAlertOctagon,
  mdiCheck,
  mdiCircleHalfFull,
  mdiDoorOpen,
  mdiFan,
  mdiFanOff,
  mdiHelp,
  mdiLeaf,
  mdiTimerSand,
  mdiWindowClosedVariant,
  mdiWindowOpenVariant,
} from "@mdi/js";
import { html } from "lit";
import type { AdviceAction, Level, VentilationMethod } from "../protocol";

export const renderIcon = (path: string) =>
  html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${path}></path></svg>`;

/** Each level has a distinct icon, so that it can be identified without color. */
export const LEVEL_ICONS: Record<Level | "unknown", string> = {
  good: mdiLeaf,
  fair: mdiCircleHalfFull,
  poor: mdiAlert,
  bad: mdiAlertOctagon,
  unknown: mdiHelp,
};

export const ACTION_ICONS: Record<AdviceAction, string> = {
  none: mdiCheck,
  open_window: mdiWindowOpenVariant,
  keep_open: mdiWindowOpenVariant,
  air_briefly: mdiWindowOpenVariant,
  close_window: mdiWindowClosedVariant,
  keep_closed: mdiWindowClosedVariant,
  run_fan: mdiFan,
  stop_fan: mdiFanOff,
  run_purifier: mdiAirPurifier,
  open_door: mdiDoorOpen,
};

export const METHOD_ICONS: Record<VentilationMethod, string> = {
  wait: mdiTimerSand,
  rest: mdiWindowClosedVariant,
  window: mdiWindowOpenVariant,
  tilt: mdiWindowOpenVariant,
  cross: mdiWindowOpenVariant,
  door: mdiDoorOpen,
  fan: mdiFan,
  purifier: mdiAirPurifier,
};
