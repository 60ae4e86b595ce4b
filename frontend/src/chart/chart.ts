import { html, LitElement, nothing, svg } from "lit";
import { property, state } from "lit/decorators.js";
import { STEP_SECONDS } from "../const";
import { defineElement } from "../ha/registration";
import type { LocaleFormatter } from "../localize/locale-formatter";
import { sharedStyles } from "../shared/styles";
import { chartStyles } from "./chart-styles";
import * as layers from "./layers";
import { getTooltipLines, renderLegend } from "./legend";
import type { Plot } from "./plot";
import { ChartLayout } from "./scales";

/** The number of steps by which each key moves the cursor. */
const STEPS_BY_KEY: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageDown: -12,
  PageUp: 12,
  Home: -Infinity,
  End: Infinity,
};

/** An SVG time series chart. Assistive technology sees it as a slider over the time axis. */
class TimeSeriesChart extends LitElement {
  static override styles = [sharedStyles, chartStyles];

  @property({ attribute: false }) plot!: Plot;
  @property({ attribute: false }) formatter!: LocaleFormatter;
  @state() private width = 300;
  @state() private cursorTimestamp?: number;
  private readonly resizeObserver = new ResizeObserver(([entry]) => {
    // The height depends on the width, so a synchronous update would cause a ResizeObserver loop error.
    requestAnimationFrame(() => (this.width = entry?.contentRect.width || this.width));
  });

  override connectedCallback(): void {
    super.connectedCallback();
    this.resizeObserver.observe(this);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.resizeObserver.disconnect();
  }

  private get activeTimestamp(): number {
    return this.cursorTimestamp ?? this.plot.now ?? this.plot.end;
  }

  protected override render() {
    const { plot, formatter, activeTimestamp: timestamp } = this;
    const layout = new ChartLayout(plot, this.width);
    const hasCursor = this.cursorTimestamp !== undefined;
    const time = formatter.formatTime(timestamp);
    const tooltipLines = getTooltipLines(plot, timestamp, formatter);
    const x = layout.getX(timestamp);
    const seriesWithDot = plot.series.filter(({ kind }) => hasCursor || kind === "measured");
    return html`<div
        class="plot"
        role="slider"
        tabindex="0"
        aria-label=${formatter.localize("chart.label", { quantity: plot.name })}
        aria-valuemin=${plot.start}
        aria-valuemax=${plot.end}
        aria-valuenow=${timestamp}
        aria-valuetext=${[time, ...tooltipLines].join(", ")}
        @keydown=${this.handleKeyDown}
        @pointerdown=${this.handlePointer}
        @pointermove=${this.handlePointer}
        @pointerleave=${this.clearCursor}
        @blur=${this.clearCursor}
      >
        <svg height=${layout.height} aria-hidden="true">
          ${layers.renderGradients(layout)} ${layers.renderBand(layout)} ${layers.renderGrid(layout)}
          ${plot.series.map((series) => layers.renderSeries(layout, series))} ${layers.renderLanes(layout)}
          ${layers.renderMarkers(layout)} ${layers.renderAxisLabels(layout, formatter)}
          ${layers.renderEndLabels(layout)}
          ${hasCursor ? svg`<path class="cursor" d="M${x},${layout.top}V${layout.bottom}"/>` : nothing}
          ${layers.renderDots(layout, timestamp, seriesWithDot)}
        </svg>
        ${hasCursor ? this.renderTooltip(x, time, tooltipLines) : nothing}
      </div>
      ${renderLegend(plot, formatter.localize)}`;
  }

  private renderTooltip(x: number, title: string, lines: string[]) {
    const position = x > this.width / 2 ? `right:${this.width - x + 10}px` : `left:${x + 10}px`;
    return html`<div class="tooltip" style=${position}>
      <b>${title}</b>${lines.map((line) => html`<span>${line}</span>`)}
    </div>`;
  }

  private handlePointer(event: PointerEvent): void {
    const x = event.clientX - this.getBoundingClientRect().left;
    this.setCursor(new ChartLayout(this.plot, this.width).getTimestamp(x));
  }

  private handleKeyDown(event: KeyboardEvent): void {
    if (event.key === "Escape") this.clearCursor();
    const stepCount = STEPS_BY_KEY[event.key];
    if (stepCount === undefined) return;
    event.preventDefault();
    this.setCursor(this.activeTimestamp + stepCount * STEP_SECONDS);
  }

  /** Move the cursor to the step boundary nearest to `timestamp`, clamped to the time axis. */
  private setCursor(timestamp: number): void {
    const rounded = Math.round(timestamp / STEP_SECONDS) * STEP_SECONDS;
    this.cursorTimestamp = Math.min(Math.max(rounded, this.plot.start), this.plot.end);
  }

  private clearCursor(): void {
    this.cursorTimestamp = undefined;
  }
}

defineElement("unstuffy-chart", TimeSeriesChart);
