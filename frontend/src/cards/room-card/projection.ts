import { interpolateValue, type Plot, type Series } from "../../chart/plot";
import { STEP_SECONDS } from "../../const";
import type { Localize, TranslationKey } from "../../localize/localize";
import type { DataPoint, Reading, RoomDetails, VentilationMethod, VentilationOption } from "../../protocol";

/** The forecast covers two hours and can be one step old. */
export const HORIZON_SECONDS = 7200 - STEP_SECONDS;

export const isRecommended = (room: RoomDetails, option?: VentilationOption): boolean =>
  option === room.options[0];

/** Return whether `option` differs from doing nothing, or is the advice in progress. */
export const isActivePlan = (room: RoomDetails, option: VentilationOption): boolean =>
  option.switched.length + option.by_hand.length > 0 ||
  option.minutes !== null ||
  (room.under_way && isRecommended(room, option));

/** Return the seconds until CO₂ crosses the limit again, for an option that ends with the window closed. */
export function getSecondsToNextAiring(room: RoomDetails, option: VentilationOption): number | undefined {
  const { limit, value } = room.readings.find(({ quantity }) => quantity === "co2") ?? {};
  const closesWindow = option.minutes !== null || (room.running.includes("window") && !option.window);
  // During a hazard, no further airing will be advised.
  if (!limit || !value || !closesWindow || room.hazard) return undefined;
  const curve = [value, ...(option.curves.co2 ?? [])];
  const closingStep = (60 * (option.minutes ?? 0)) / STEP_SECONDS;
  const crossingStep = curve.findIndex((co2, step) => step >= closingStep && co2 > limit);
  const [before, after] = [curve[crossingStep - 1], curve[crossingStep]];
  if (before === undefined || after === undefined || crossingStep <= closingStep) return undefined;
  return STEP_SECONDS * (crossingStep - (after - limit) / (after - before));
}

/** Build the plot's future part: the forecast and its band, or `plan` and the baseline it is compared to. */
export function buildProjection(
  room: RoomDetails,
  { quantity, value: currentValue }: Reading,
  localize: Localize,
  plan?: VentilationOption,
): Pick<Plot, "series" | "band"> {
  /** Convert per-step `values` that follow the timestamp `origin` to points from now on. */
  const toPoints = (origin: number, values: number[], durationSeconds = HORIZON_SECONDS): DataPoint[] => {
    const end = room.now + durationSeconds;
    const points: DataPoint[] = [
      [room.now, currentValue],
      ...values
        .map((value, index): DataPoint => [origin + (index + 1) * STEP_SECONDS, value])
        .filter(([timestamp]) => timestamp > room.now + STEP_SECONDS / 2),
    ];
    return [...points.filter(([timestamp]) => timestamp < end), [end, interpolateValue(points, end)]];
  };
  const forecast = quantity === "co2" ? room.forecast : null;
  const forecastOrigin = room.past.end ?? room.now;
  const planCurve = plan?.curves[quantity];
  const [baselineMethod, baselineLabel] = selectBaseline(room, plan);
  const baselineOption = room.options.find((option) => option.means === baselineMethod && option !== plan);
  const baselineCurve = baselineOption?.curves[quantity];
  const series: Series[] = [];
  if (forecast && !planCurve) {
    const points = toPoints(forecastOrigin, forecast.median);
    series.push({ kind: "forecast", label: localize("chart.forecast"), points });
  } else if (baselineCurve) {
    const points = toPoints(room.now, baselineCurve);
    series.push({ kind: "baseline", label: localize(baselineLabel), points });
  }
  if (planCurve) {
    // The curve is truncated at the next airing, because new advice replaces the plan there.
    const secondsToAiring = quantity === "co2" ? getSecondsToNextAiring(room, plan) : undefined;
    const isTruncated = secondsToAiring !== undefined && secondsToAiring < HORIZON_SECONDS;
    series.push({
      kind: "plan",
      label: localize(isRecommended(room, plan) ? "chart.recommended_option" : "chart.selected_option"),
      points: toPoints(room.now, planCurve, isTruncated ? secondsToAiring : undefined),
      endLabel: isTruncated ? localize("chart.next_airing") : undefined,
    });
  }
  if (!forecast) return { series };
  // The forecast assumes the room's typical airing, so the baseline can lie outside the band.
  const band = {
    label: localize(planCurve ? "chart.forecast_range_with_plan" : "chart.forecast_range"),
    low: toPoints(forecastOrigin, forecast.low),
    high: toPoints(forecastOrigin, forecast.high),
  };
  return { series, band };
}

/** Return the method of the option that `plan` is compared to, and the key of its label. */
function selectBaseline(room: RoomDetails, plan?: VentilationOption): [VentilationMethod, TranslationKey] {
  if (room.under_way && isRecommended(room, plan)) return ["rest", "chart.equipment_off"];
  return ["wait", room.running.includes("window") ? "chart.window_stays_open" : "chart.no_action"];
}
