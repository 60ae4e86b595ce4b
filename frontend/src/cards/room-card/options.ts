import { mdiCancel, mdiHandBackRightOutline, mdiLockOutline } from "@mdi/js";
import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { repeat } from "lit/directives/repeat.js";
import type { ActionController } from "../../controllers/action-controller";
import type { LocaleFormatter } from "../../localize/locale-formatter";
import type { Localize } from "../../localize/localize";
import type { RoomDetails, VentilationOption } from "../../protocol";
import { METHOD_ICONS, renderIcon } from "../../shared/icons";
import { renderNote } from "../../shared/messages";
import { isRecommended } from "./projection";

const SHORTLIST_METHOD_COUNT = 3;
/** Smaller temperature drops are not shown. */
const MIN_TEMPERATURE_DROP = 0.1;

/** One room's entry in the response of `unstuffy.apply_ventilation`. */
interface ApplyVentilationResponse {
  applied: string[];
  minutes: number;
}

/** Return the best option of each of the top methods, then `selected`, then the option to do nothing. */
export function getShortlist(options: VentilationOption[], selected: VentilationOption): VentilationOption[] {
  const bestByMethod = options.filter(
    (option, index) => options.findIndex(({ means }) => means === option.means) === index,
  );
  const topOptions = bestByMethod
    .filter(({ means }, index) => means !== "wait" || index === 0)
    .slice(0, SHORTLIST_METHOD_COUNT);
  return [...new Set([...topOptions, selected, ...bestByMethod.filter(({ means }) => means === "wait")])];
}

/** Return the option's predicted, formatted value of the quantity that triggered the advice, or of CO₂. */
export function getOptionOutcome(room: RoomDetails, option: VentilationOption, formatter: LocaleFormatter) {
  const reading = room.readings.find(({ quantity }) => quantity === (room.concern ?? "co2"));
  const value = reading && reading.quantity !== "voc" ? option[reading.quantity] : null;
  if (!reading || value === null) return undefined;
  const rounded = reading.quantity === "co2" ? 10 * Math.round(value / 10) : value;
  return { quantity: reading.quantity, value: formatter.formatWithUnit(rounded, reading.unit) };
}

export function renderOptionList(
  room: RoomDetails,
  options: VentilationOption[],
  selected: VentilationOption,
  formatter: LocaleFormatter,
  onSelect: (planId: string) => void,
) {
  const { localize } = formatter;
  const renderOption = (option: VentilationOption) => {
    const outcome = getOptionOutcome(room, option, formatter);
    const isSelected = option === selected;
    const effects = [
      outcome && `${localize(`quantity.${outcome.quantity}`)} ${outcome.value}`,
      option.temperature_drop >= MIN_TEMPERATURE_DROP &&
        `−${formatter.formatTemperatureDifference(option.temperature_drop)}`,
    ];
    const tag = isRecommended(room, option)
      ? html`<span class="tag">${localize("options.recommended")}</span>`
      : nothing;
    const showReason = !isRecommended(room, option) && (isSelected || !option.works);
    return html`<label class="option ${isSelected ? "selected" : ""}">
      <input
        class="visually-hidden"
        type="radio"
        name="option"
        .checked=${live(isSelected)}
        @change=${() => onSelect(option.plan)}
      />
      ${renderIcon(option.ruled_out ? mdiCancel : METHOD_ICONS[option.means])}
      <span class="labels">
        <span>${option.name} ${tag}</span>
        <small>${effects.filter(Boolean).join(" · ")}</small>
        ${showReason ? html`<small>${option.reason}</small>` : nothing}
      </span>
      <span class="cost">
        <b>${formatter.formatCurrency(option.cost)}</b>
        <small>${formatter.formatWithUnit(option.kwh, "kWh", 2)}</small>
      </span>
    </label>`;
  };
  return html`<div class="options" role="radiogroup" aria-label=${localize("options.title")}>
    ${repeat(options, ({ plan }) => plan, renderOption)}
  </div>`;
}

/** Render a note if the user lacks control permission, or if `option` needs manual operation. */
export function renderControlNote(room: RoomDetails, option: VentilationOption, localize: Localize) {
  if (!room.may_control) return renderNote(mdiLockOutline, localize("options.read_only"));
  if (option.ruled_out || !option.by_hand.length) return nothing;
  const sentences = [localize(option.switched.length ? "options.partly_manual" : "options.manual")];
  if (option.by_hand.some((actuator) => actuator === "fan" || actuator === "purifier")) {
    sentences.push(localize("options.enable_control"));
  }
  return renderNote(mdiHandBackRightOutline, sentences.join(" "));
}

/** Render the buttons that apply `option` and that report a manually operated window. */
export function renderOptionButtons(
  option: VentilationOption,
  localize: Localize,
  actions: ActionController,
) {
  const { switched, announce, plan, minutes } = option;
  if (option.ruled_out) return [];
  const buttons = [];
  if (switched.length) {
    const describeResponse = (response: ApplyVentilationResponse) =>
      response.applied.length
        ? { message: localize("options.applied", { minutes: response.minutes }) }
        : { message: localize("options.not_applied"), isError: true };
    const request = { action: "apply_ventilation", data: { plan }, describeResponse };
    buttons.push(actions.renderButton(localize("options.apply"), request, "primary"));
  }
  if (announce && !switched.includes("window")) {
    const request = { action: announce, data: announce === "window_opened" && minutes ? { minutes } : {} };
    buttons.push(actions.renderButton(localize(`options.${announce}`), request, "primary"));
  }
  return buttons;
}

export function renderSnoozeButtons(room: RoomDetails, localize: Localize, actions: ActionController) {
  const renderButton = (label: string, data: object) =>
    actions.renderButton(label, { action: "snooze", data });
  return room.snoozed_until
    ? [renderButton(localize("snooze.cancel"), { minutes: 0 })]
    : [
        renderButton(localize("snooze.one_hour"), { minutes: 60 }),
        renderButton(localize("snooze.rest_of_today"), { rest_of_today: true }),
      ];
}
