import { html, nothing, svg, type SVGTemplateResult } from "lit";
import { STEP_SECONDS } from "../const";
import type { LocaleFormatter } from "../localize/locale-formatter";
import type { Localize } from "../localize/localize";
import { renderIcon } from "../shared/icons";
import { interpolateValue, type Plot } from "./plot";

const renderLegendItem = (swatch: SVGTemplateResult, label: string) =>
  html`<li><svg width="18" height="12" aria-hidden="true">${swatch}</svg>${label}</li>`;

export function renderLegend(plot: Plot, localize: Localize) {
  // In a plot with a "now" line, the measured series is identified by its position.
  const series = plot.series.filter(({ kind }) => kind !== "measured" || plot.now === undefined);
  const pastIntervals = plot.lanes.flatMap((lane) => lane.find(({ isPlanned }) => !isPlanned) ?? []);
  return html`<ul class="legend" aria-hidden="true">
    ${series.map(({ kind, label }) => renderLegendItem(svg`<path class="line ${kind}" d="M1,6H17"/>`, label))}
    ${plot.band ? renderLegendItem(svg`<rect class="band" y="1" width="18" height="10" rx="3"/>`, plot.band.label) : nothing}
    ${pastIntervals.map(({ iconPath, label }) => html`<li>${renderIcon(iconPath)}${label}</li>`)}
    ${plot.markers.length ? renderLegendItem(svg`<path class="marker" d="M9,0l6,6l-6,6l-6,-6z"/>`, localize("chart.event")) : nothing}
  </ul>`;
}

/** Return one line of text for each series, band, interval and marker at `timestamp`. */
export function getTooltipLines(plot: Plot, timestamp: number, formatter: LocaleFormatter): string[] {
  const lines = plot.series.flatMap(({ label, points }) => {
    const value = interpolateValue(points, timestamp);
    return value === null ? [] : `${label}: ${formatter.formatWithUnit(value, plot.unit)}`;
  });
  const low = interpolateValue(plot.band?.low ?? [], timestamp);
  const high = interpolateValue(plot.band?.high ?? [], timestamp);
  if (plot.band && low && high) {
    const bounds = { low: formatter.formatNumber(low), high: formatter.formatWithUnit(high, plot.unit) };
    lines.push(`${plot.band.label}: ${formatter.localize("format.range", bounds)}`);
  }
  const intervals = plot.lanes
    .flat()
    .filter(({ isPlanned, start, end }) => !isPlanned && start <= timestamp && timestamp <= end);
  const markers = plot.markers.filter((marker) => Math.abs(marker.timestamp - timestamp) <= STEP_SECONDS);
  return [...lines, ...[...intervals, ...markers].map(({ label }) => label)];
}
