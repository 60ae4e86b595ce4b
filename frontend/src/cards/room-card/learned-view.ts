import {
  mdiAlertCircleOutline,
  mdiCheck,
  mdiCheckCircleOutline,
  mdiLockOutline,
  mdiTimerSand,
} from "@mdi/js";
import { html, LitElement, nothing, type TemplateResult } from "lit";
import { property, state } from "lit/decorators.js";
import "../../chart/chart";
import type { Plot, Series } from "../../chart/plot";
import { ActionController, type ActionTarget } from "../../controllers/action-controller";
import { defineElement } from "../../ha/registration";
import type { LocaleFormatter } from "../../localize/locale-formatter";
import type { Localize } from "../../localize/localize";
import type { ActiveTest, AvailableTest, RoomDetails } from "../../protocol";
import { renderIcon } from "../../shared/icons";
import { renderNote } from "../../shared/messages";
import { sharedStyles } from "../../shared/styles";
import { learnedViewStyles } from "./learned-view-styles";
import { renderAirChangeRates, renderForecastMetrics } from "./model-metrics";

const TEST_STATUS_ICONS = {
  waiting: mdiTimerSand,
  measuring: mdiTimerSand,
  disturbed: mdiAlertCircleOutline,
  ready: mdiCheckCircleOutline,
};
const MIN_TEST_PLOT_SECONDS = 1200;

/** Build the plot of measured and modeled values. The purifier test plots PM2.5, as it has no effect on CO₂. */
function buildTestPlot(test: ActiveTest, now: number, localize: Localize): Plot | undefined {
  const quantity = test.curves.co2 && test.scenario !== "purifier" ? "co2" : "pm25";
  const curves = test.curves[quantity];
  if (!curves?.measured.length) return undefined;
  const series: Series[] = [
    { kind: "measured", label: localize("chart.measured"), points: curves.measured },
    { kind: "baseline", label: localize("chart.model"), points: curves.modelled },
  ];
  return {
    name: localize(`quantity.${quantity}`),
    unit: curves.unit,
    start: test.started,
    end: Math.max(now, test.started + MIN_TEST_PLOT_SECONDS),
    series: series.filter(({ points }) => points.length),
    lanes: [],
    markers: [],
  };
}

/** Shows the air change rates, the forecast error and the guided tests. */
class LearnedView extends LitElement {
  static override styles = [sharedStyles, learnedViewStyles];

  @property({ attribute: false }) room!: RoomDetails;
  @property({ attribute: false }) formatter!: LocaleFormatter;
  @property({ attribute: false }) target!: ActionTarget;
  @state() private selectedScenario?: string;
  private readonly actions = new ActionController(this);

  protected override render() {
    const { room, formatter } = this;
    const metrics = [
      renderAirChangeRates(room.rates, formatter),
      renderForecastMetrics(room.record, formatter),
    ];
    const tests = html`<section class="tests">
      ${room.test ? this.renderActiveTest(room.test) : this.renderTestPicker()} ${this.actions.renderResult()}
    </section>`;
    // An active test is shown first.
    return html`${room.test ? tests : nothing}${metrics}${room.test ? nothing : tests}`;
  }

  private renderTestPicker() {
    const { tests } = this.room;
    const { localize } = this.formatter;
    const selected = tests.find(({ scenario }) => scenario === this.selectedScenario);
    const renderToggle = (test: AvailableTest) =>
      html`<button
        class="pill"
        aria-pressed=${test === selected}
        @click=${() => (this.selectedScenario = test === selected ? undefined : test.scenario)}
      >
        ${test.done ? renderIcon(mdiCheck) : nothing}${test.title}
      </button>`;
    return html`<h3>${localize("tests.title")}</h3>
      <p class="muted">${localize(tests.length ? "tests.help" : "tests.sensor_required")}</p>
      <div class="buttons">${tests.map(renderToggle)}</div>
      ${selected ? this.renderSelectedTest(selected) : nothing}`;
  }

  private renderSelectedTest({ scenario, instructions, done }: AvailableTest) {
    const { formatter, actions } = this;
    const { localize } = formatter;
    const lastCompleted = done
      ? localize("tests.last_completed", { date: formatter.formatDate(done) })
      : nothing;
    const startRequest = { action: "start_test", data: { scenario } };
    return html`<p>${instructions} ${lastCompleted}</p>
      ${this.renderAdminButtons([actions.renderButton(localize("tests.start"), startRequest, "primary")])}`;
  }

  private renderActiveTest(test: ActiveTest) {
    const { formatter, actions } = this;
    const { localize } = formatter;
    const plot = buildTestPlot(test, this.room.now, localize);
    const finishVariant = test.status === "ready" ? "primary" : "";
    const cancelRequest = { action: "reject_test", data: { scenario: test.scenario } };
    return html`<h3>${localize("tests.running", { title: test.title })}</h3>
      <p class="progress ${test.status}" role="status">
        ${renderIcon(TEST_STATUS_ICONS[test.status])}${test.message}
      </p>
      ${plot ? html`<unstuffy-chart .plot=${plot} .formatter=${formatter}></unstuffy-chart>` : nothing}
      ${
        test.figures.length
          ? html`<ul>
              ${test.figures.map((result) => html`<li>${result}</li>`)}
            </ul>`
          : nothing
      }
      <p class="muted">${test.instructions}</p>
      ${this.renderAdminButtons([
        actions.renderButton(localize("tests.finish"), { action: "finish_test" }, finishVariant),
        actions.renderButton(localize("tests.cancel"), cancelRequest, "text-only"),
      ])}`;
  }

  /** Render `buttons` for an administrator, and a note for other users. */
  private renderAdminButtons(buttons: TemplateResult[]) {
    return this.target.hass.user?.is_admin
      ? html`<div class="buttons">${buttons}</div>`
      : renderNote(mdiLockOutline, this.formatter.localize("tests.admin_required"));
  }
}

defineElement("unstuffy-room-learned", LearnedView);
