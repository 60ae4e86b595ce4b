import { html } from "lit";
import type { LocaleFormatter } from "../../localize/locale-formatter";
import type { AirChangeRate, ForecastMetrics } from "../../protocol";
import { ESTIMATE_PREFIX } from "../../shared/room-status";

/** Lower bound of a rate on the logarithmic axis, in 1/h. */
const MIN_AXIS_RATE = 0.01;
const AXIS_PADDING_FACTOR = 1.2;

/** Render each rate with its interval. The axis is logarithmic, because rates span two orders of magnitude. */
export function renderAirChangeRates(rates: AirChangeRate[], formatter: LocaleFormatter) {
  const { localize } = formatter;
  const logMin = Math.log(
    Math.max(Math.min(...rates.map(({ low }) => low)), MIN_AXIS_RATE) / AXIS_PADDING_FACTOR,
  );
  const logMax = Math.log(AXIS_PADDING_FACTOR * Math.max(...rates.map(({ high }) => high)));
  const toPercent = (rate: number) => Math.max((100 * (Math.log(rate) - logMin)) / (logMax - logMin), 0);
  const renderRate = ({ key, value, low, high, evidence: count }: AirChangeRate) => {
    const origin = localize(count ? "rates.observed" : "rates.assumed", { count });
    const range = localize("format.range", {
      low: formatter.formatRate(low),
      high: formatter.formatRate(high),
    });
    return html`<li class="metric ${count ? "" : "assumed"}">
      <span>${localize(`rates.name.${key}`)}<small>${origin}</small></span>
      <span class="track" aria-hidden="true">
        <span class="bar" style="left:${toPercent(low)}%;width:${toPercent(high) - toPercent(low)}%"></span>
        <span class="marker" style="left:${toPercent(value)}%"></span>
      </span>
      <span class="value">
        <b>${count ? "" : ESTIMATE_PREFIX}${formatter.formatRate(value)}</b>
        <small>${range}</small>
      </span>
    </li>`;
  };
  return html`<section>
    <h3>${localize("rates.title")}</h3>
    <ul>
      ${rates.map(renderRate)}
    </ul>
    <p class="muted">${localize("rates.help")}</p>
  </section>`;
}

/** Render the forecast's error beside that of a persistence forecast. */
export function renderForecastMetrics(metrics: ForecastMetrics | null, formatter: LocaleFormatter) {
  const { localize } = formatter;
  const heading = html`<h3>${localize("forecast_error.title")}</h3>`;
  if (!metrics) {
    return html`<section>
      ${heading}
      <p class="muted">${localize("forecast_error.no_data")}</p>
    </section>`;
  }
  const maxErrorPpm = Math.max(metrics.error_ppm, metrics.no_change_error_ppm, 1);
  const percentage = formatter.formatWithUnit(100 * metrics.share_in_range, "%");
  const renderError = (label: string, errorPpm: number, className: string) =>
    html`<li class="metric ${className}">
      <span>${label}</span>
      <span class="track" aria-hidden="true">
        <span class="bar" style="width:${(100 * errorPpm) / maxErrorPpm}%"></span>
      </span>
      <b class="value">${formatter.formatWithUnit(errorPpm, "ppm")}</b>
    </li>`;
  return html`<section>
    ${heading}
    <ul>
      ${renderError(localize("forecast_error.model"), metrics.error_ppm, "solid")}
      ${renderError(localize("forecast_error.persistence"), metrics.no_change_error_ppm, "assumed")}
    </ul>
    <p class="muted">${localize("forecast_error.coverage", { percentage })}</p>
  </section>`;
}
