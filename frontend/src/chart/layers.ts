import { nothing, svg } from "lit";
import type { LocaleFormatter } from "../localize/locale-formatter";
import { interpolateValue, splitAtGaps, type Series } from "./plot";
import { computeTimeTicks, type ChartLayout } from "./scales";

const TIME_LABEL_WIDTH_PX = 47;
const LABEL_HEIGHT_PX = 12;
const MAX_TIME_TICKS = 10;

/** Center a 1 px line on a pixel, so that it is not antialiased. */
const alignToPixel = (coordinate: number) => Math.round(coordinate) + 0.5;

export function renderGrid(layout: ChartLayout) {
  const { plot, left, top, width, bottom } = layout;
  const renderRule = (value: number, className: string) =>
    svg`<path class=${className} d="M${left},${alignToPixel(layout.getY(value))}H${width}"/>`;
  return svg`
    ${layout.valueAxis.ticks.map((tick) => renderRule(tick, "grid"))}
    ${plot.now === undefined ? nothing : svg`<path class="now" d="M${alignToPixel(layout.getX(plot.now))},${top - 2}V${bottom}"/>`}
    ${plot.limit == null ? nothing : renderRule(plot.limit, "limit")}`;
}

export function renderAxisLabels(layout: ChartLayout, formatter: LocaleFormatter) {
  const { left, width, height } = layout;
  const { limit, now, start, end } = layout.plot;
  // Omit value labels that would overlap the limit's label.
  const valueTicks = layout.valueAxis.ticks.filter(
    (tick) => !limit || Math.abs(layout.getY(tick) - layout.getY(limit)) > LABEL_HEIGHT_PX,
  );
  const maxTickCount = Math.min((width - left) / TIME_LABEL_WIDTH_PX, MAX_TIME_TICKS);
  const timeTicks = computeTimeTicks(start, end, maxTickCount, formatter.getSecondOfDay(start)).filter(
    (tick) => layout.getX(tick) < width - 12,
  );
  const renderValueLabel = (value: number, className = "") =>
    svg`<text class="end ${className}" x=${left - 6} y=${layout.getY(value) + 4}>${formatter.formatNumber(value)}</text>`;
  const renderTimeLabel = (timestamp: number) =>
    svg`<text class="middle" x=${layout.getX(timestamp)} y=${height - 4}>${formatter.formatAxisTime(timestamp)}</text>`;
  return svg`
    ${valueTicks.map((tick) => renderValueLabel(tick))} ${timeTicks.map(renderTimeLabel)}
    ${limit ? renderValueLabel(limit, "strong") : nothing}
    ${limit ? svg`<text class="strong" x=${left} y=${layout.getY(limit) - 4}>${formatter.localize("chart.limit")}</text>` : nothing}
    ${now ? svg`<text class="strong middle" x=${layout.getX(now)} y="9">${formatter.localize("chart.now")}</text>` : nothing}`;
}

export function renderBand(layout: ChartLayout) {
  const { band } = layout.plot;
  if (!band) return nothing;
  const outline = [...splitAtGaps(band.high).flat(), ...splitAtGaps(band.low).flat().reverse()];
  return svg`<path class="band" d="${layout.buildPath(outline)}Z"/>`;
}

/** Render the gradients with which the measured series changes color at the limit. */
export function renderGradients(layout: ChartLayout) {
  const { limit } = layout.plot;
  const limitOffset = limit == null ? 0 : layout.getY(limit) / layout.bottom;
  const topClass = limit == null ? "below-limit" : "above-limit";
  return svg`<defs>
    <linearGradient id="line-stroke" gradientUnits="userSpaceOnUse" x2="0" y2=${layout.bottom}>
      <stop class=${topClass} offset=${limitOffset}/>
      <stop class="below-limit" offset=${limitOffset}/>
    </linearGradient>
    <linearGradient id="area-fill" gradientUnits="userSpaceOnUse" x2="0" y2=${layout.bottom}>
      <stop class=${topClass} offset="0" stop-opacity=".34"/>
      <stop class="above-limit" offset=${limitOffset} stop-opacity=".14"/>
      <stop class="below-limit" offset=${limitOffset} stop-opacity=".2"/>
      <stop class="below-limit" offset="1" stop-opacity="0"/>
    </linearGradient>
  </defs>`;
}

export function renderSeries(layout: ChartLayout, { kind, points }: Series) {
  return splitAtGaps(points).map((segment) => {
    const linePath = layout.buildPath(segment);
    const areaPath = `${linePath}V${layout.bottom}H${layout.getX(segment[0]?.[0] ?? 0)}Z`;
    return svg`${kind === "measured" ? svg`<path class="area" d=${areaPath}/>` : nothing}
      <path class="line ${kind}" d=${linePath}/>`;
  });
}

export function renderLanes(layout: ChartLayout) {
  return layout.plot.lanes.map((intervals, laneIndex) => {
    const y = layout.bottom + laneIndex * layout.laneHeight + 2;
    return intervals.map(({ start, end, iconPath, isPlanned }) => {
      const x = Math.max(layout.getX(start), layout.left);
      const width = Math.max(Math.min(layout.getX(end), layout.width) - x, 3);
      // The icon is drawn beside a bar that is too narrow to contain it.
      const outsideOffset = isPlanned || x - layout.left < 14 ? width + 2 : -14;
      const iconX = x + (width >= 14 ? 2 : outsideOffset);
      return svg`<g class="interval ${isPlanned ? "planned" : ""}">
        <rect x=${x} y=${y} width=${width} height="14" rx="4"/>
        <path d=${iconPath} transform="translate(${iconX},${y + 1}) scale(.5)"/>
      </g>`;
    });
  });
}

export function renderMarkers(layout: ChartLayout) {
  return layout.plot.markers.map(({ timestamp, value }) => {
    const y = value === null ? layout.top + 6 : layout.getY(value);
    return svg`<path class="marker" d="M${layout.getX(timestamp)},${y - 6}l6,6l-6,6l-6,-6z"/>`;
  });
}

export function renderEndLabels(layout: ChartLayout) {
  return layout.plot.series.map(({ kind, points, endLabel }) => {
    const [timestamp, value] = points.at(-1) ?? [];
    if (!endLabel || !timestamp || !value) return nothing;
    const [x, y] = [layout.getX(timestamp), layout.getY(value)];
    return svg`<circle class="dot hollow ${kind}" cx=${x} cy=${y} r="3.5"/>
      <text class="strong middle" x=${Math.min(x + 16, layout.width - 34)} y=${y - 8}>${endLabel}</text>`;
  });
}

/** Render a dot on each of `series` at `timestamp`. */
export function renderDots(layout: ChartLayout, timestamp: number, series: Series[]) {
  return series.map(({ kind, points }) => {
    const value = interpolateValue(points, timestamp);
    if (value === null) return nothing;
    return svg`<circle class="dot ${kind}" cx=${layout.getX(timestamp)} cy=${layout.getY(value)} r="4.5"/>`;
  });
}
