import { mdiInformationOutline } from "@mdi/js";
import { html, LitElement, nothing } from "lit";
import { property, state } from "lit/decorators.js";
import "../../chart/chart";
import { ActionController, type ActionTarget } from "../../controllers/action-controller";
import { defineElement } from "../../ha/registration";
import type { LocaleFormatter } from "../../localize/locale-formatter";
import type { Quantity, Reading, RoomDetails, VentilationOption } from "../../protocol";
import { renderEmptyState, renderNote } from "../../shared/messages";
import { hasAdvisedAction } from "../../shared/room-status";
import { sharedStyles } from "../../shared/styles";
import { renderAdviceBanner } from "./advice";
import { renderRoomNotes } from "./notes";
import { nowViewStyles } from "./now-view-styles";
import {
  getShortlist,
  renderControlNote,
  renderOptionButtons,
  renderOptionList,
  renderSnoozeButtons,
} from "./options";
import { renderReadingChips, type ChipId } from "./readings";
import { DEFAULT_HISTORY_HOURS, type RoomCardConfig } from "./room-card-config";
import { buildRoomPlot } from "./room-plot";

/** Shows the advice, the chart and either the readings or the option list. */
class NowView extends LitElement {
  static override styles = [sharedStyles, nowViewStyles];

  @property({ attribute: false }) room!: RoomDetails;
  @property({ attribute: false }) config!: RoomCardConfig;
  @property({ attribute: false }) formatter!: LocaleFormatter;
  @property({ attribute: false }) target!: ActionTarget;
  @state() private showOptions = false;
  @state() private showAllOptions = false;
  @state() private showRiskHelp = false;
  @state() private selectedPlanId?: string;
  @state() private selectedQuantity?: Quantity;
  private readonly actions = new ActionController(this);

  /** The user's selection or the recommended option. Undefined while the advice is unknown. */
  private get selectedOption(): VentilationOption | undefined {
    const { action, options } = this.room;
    if (action === null) return undefined;
    return options.find(({ plan }) => plan === this.selectedPlanId) ?? options[0];
  }

  /** The user's selection, the reading that triggered the advice, or the worst one, in this order. */
  private get plottedReading(): Reading | undefined {
    const { readings, concern, verdict } = this.room;
    const candidates = [this.selectedQuantity, concern, verdict?.quantity].flatMap((candidate) =>
      readings.filter(({ quantity }) => quantity === candidate),
    );
    return candidates[0] ?? readings[0];
  }

  protected override render() {
    return html`${this.renderContent()} ${renderRoomNotes(this.room, this.formatter)}`;
  }

  private renderContent() {
    const { room, formatter, actions, selectedOption: option } = this;
    const { localize } = formatter;
    if (!room.verdict && !hasAdvisedAction(room) && room.readings.every(({ value }) => value === null)) {
      const reason = room.readings.length ? "no_readings" : "no_sensors";
      return html`${renderEmptyState(reason, localize)} ${actions.renderResult()} ${this.renderChart()}`;
    }
    const isExpanded = this.showOptions && option !== undefined;
    const showButtons = option && room.may_control && !isExpanded && !room.under_way;
    const banner = renderAdviceBanner(room, formatter, {
      isExpanded,
      onToggle: option && this.toggleOptions,
      buttons: showButtons ? renderOptionButtons(option, localize, actions) : [],
    });
    return html`${banner} ${isExpanded ? nothing : actions.renderResult()} ${this.renderChart()}
    ${isExpanded ? this.renderComparison(option) : this.renderReadings()}`;
  }

  private renderChart() {
    const { room, formatter, config, plottedReading } = this;
    if (config.hide_chart || !plottedReading) return nothing;
    const hours = config.hours ?? DEFAULT_HISTORY_HOURS;
    const plot = buildRoomPlot(room, plottedReading, hours, formatter.localize, this.selectedOption);
    if (plot) return html`<unstuffy-chart .plot=${plot} .formatter=${formatter}></unstuffy-chart>`;
    return room.verdict
      ? renderNote(mdiInformationOutline, formatter.localize("note.no_chart_data"))
      : nothing;
  }

  private renderReadings() {
    const { room, formatter } = this;
    if (this.config.hide_readings) return nothing;
    const risk = this.showRiskHelp ? room.risk : null;
    const selectedIds = [this.plottedReading?.quantity, risk ? ("risk" as const) : undefined];
    const handleSelect = (id: ChipId) => {
      this.showRiskHelp = id === "risk" && !risk;
      if (id !== "risk") this.selectedQuantity = id === this.selectedQuantity ? undefined : id;
    };
    const percentage = risk && formatter.formatWithUnit(100 * risk.rebreathed, "%", 1);
    return html`${renderReadingChips(room, formatter, selectedIds, handleSelect)}
    ${percentage ? renderNote(mdiInformationOutline, formatter.localize("risk.help", { percentage })) : nothing}`;
  }

  private renderComparison(selected: VentilationOption) {
    const { room, formatter, actions } = this;
    const { localize } = formatter;
    const options = this.showAllOptions ? room.options : getShortlist(room.options, selected);
    const canToggleAll = this.showAllOptions || options.length < room.options.length;
    return html`
      ${renderOptionList(room, options, selected, formatter, (planId) => (this.selectedPlanId = planId))}
      <p class="muted">${localize("options.help")} ${canToggleAll ? this.renderShowAllButton() : nothing}</p>
      ${renderControlNote(room, selected, localize)}
      ${
        room.may_control
          ? html`<div class="buttons">
              ${renderOptionButtons(selected, localize, actions)}
              ${renderSnoozeButtons(room, localize, actions)}
            </div>`
          : nothing
      }
      ${actions.renderResult()}
    `;
  }

  private renderShowAllButton() {
    const key = this.showAllOptions ? "common.show_fewer" : "options.show_all";
    return html`<button class="link" @click=${() => (this.showAllOptions = !this.showAllOptions)}>
      ${this.formatter.localize(key, { count: this.room.options.length })}
    </button>`;
  }

  private readonly toggleOptions = () => {
    this.showOptions = !this.showOptions;
    this.showAllOptions = false;
    this.selectedPlanId = undefined;
  };
}

defineElement("unstuffy-room-now", NowView);
