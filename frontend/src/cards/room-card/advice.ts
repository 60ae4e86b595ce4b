import { mdiChevronDown, mdiHelp } from "@mdi/js";
import { html, nothing, type TemplateResult } from "lit";
import { STEP_SECONDS } from "../../const";
import type { LocaleFormatter } from "../../localize/locale-formatter";
import type { Localize } from "../../localize/localize";
import type { RoomDetails, VentilationOption } from "../../protocol";
import { ACTION_ICONS, renderIcon } from "../../shared/icons";
import { hasAdvisedAction } from "../../shared/room-status";
import { getOptionOutcome } from "./options";
import { getSecondsToNextAiring, isActivePlan } from "./projection";

const capitalize = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
const roundUpToFive = (minutes: number) => 5 * Math.ceil(minutes / 5);

/** Return the banner's title and icon. "Nothing to do" requires both known advice and a verdict. */
export function getAdviceHeading({ action, advice, verdict }: RoomDetails, localize: Localize) {
  if (action === null || (action === "none" && !verdict)) {
    return { title: localize("advice.unknown"), iconPath: mdiHelp };
  }
  const title = advice.step ? capitalize(advice.step) : localize(`action.${action}`);
  return { title, iconPath: ACTION_ICONS[action] };
}

/** Return the minutes in which an option without an end time brings the reading below its limit. */
function getMinutesToRecover(room: RoomDetails, option: VentilationOption): number | undefined {
  const reading = room.readings.find(({ quantity }) => quantity === room.concern);
  const limit = reading?.limit;
  if (!limit || option.minutes || (reading.value ?? 0) <= limit) return undefined;
  const stepIndex = option.curves[reading.quantity]?.findIndex((value) => value <= limit) ?? -1;
  return stepIndex < 0 ? undefined : ((stepIndex + 1) * STEP_SECONDS) / 60;
}

/** Return a sentence on the predicted result of following the advice. */
export function formatPrediction(room: RoomDetails, formatter: LocaleFormatter): string | undefined {
  const { localize } = formatter;
  const [recommended] = room.options;
  if (room.action === null) return undefined;
  if (recommended && room.action === "close_window") {
    const seconds = getSecondsToNextAiring(room, recommended);
    return seconds ? localize("advice.next_airing_in", { minutes: roundUpToFive(seconds / 60) }) : undefined;
  }
  if (recommended && room.concern && isActivePlan(room, recommended)) {
    const outcome = getOptionOutcome(room, recommended, formatter);
    if (!outcome) return undefined;
    const quantity = localize(`quantity_in_sentence.${outcome.quantity}`);
    const minutes = getMinutesToRecover(room, recommended);
    if (minutes) return localize("advice.below_limit_in", { quantity, minutes });
    const key = recommended.minutes ? "advice.value_after_airing" : "advice.value_after_hour";
    return localize(key, { quantity, value: outcome.value });
  }
  if (!room.forecast || room.forecast.doubtful || room.action !== "none") return undefined;
  const minutes = room.forecast.minutes_to_limit;
  if (minutes === null) return localize("advice.stays_below_limit");
  return minutes ? localize("advice.limit_reached_in", { minutes: roundUpToFive(minutes) }) : undefined;
}

interface BannerOptions {
  isExpanded: boolean;
  /** Toggles the option list. Undefined if there are no options to compare. */
  onToggle?: () => void;
  buttons: TemplateResult[];
}

/** Render the advice with its cause and predicted result. */
export function renderAdviceBanner(
  room: RoomDetails,
  formatter: LocaleFormatter,
  { isExpanded, onToggle, buttons }: BannerOptions,
) {
  const { localize } = formatter;
  const { cause, unchecked } = room.advice;
  const { title, iconPath } = getAdviceHeading(room, localize);
  const details = [
    cause && `${cause}.`,
    formatPrediction(room, formatter),
    unchecked && localize("advice.unchecked", { conditions: unchecked }),
  ];
  const isActionable = hasAdvisedAction(room) && !room.under_way && (room.urgent || !room.snoozed_until);
  const tag = room.under_way ? html` <span class="tag">${localize("advice.in_progress")}</span>` : nothing;
  const heading = html`${renderIcon(iconPath)}<b aria-live="polite">${title}${tag}</b>`;
  return html`<div class="advice ${room.urgent ? "urgent" : ""} ${isActionable ? "actionable" : ""}">
    ${
      onToggle
        ? html`<button
            class="advice-title"
            aria-expanded=${isExpanded}
            title=${localize("options.compare")}
            @click=${onToggle}
          >
            ${heading}<span class="chevron">${renderIcon(mdiChevronDown)}</span>
          </button>`
        : html`<div class="advice-title">${heading}</div>`
    }
    <div class="advice-details"><small>${details.filter(Boolean).join(" ")}</small>${buttons}</div>
  </div>`;
}
