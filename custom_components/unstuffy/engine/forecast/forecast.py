"""A room's CO₂ forecast, its horizons, and the time until the limit."""

from dataclasses import dataclass

import numpy as np

from ..core.types import FloatArray
from ..timeseries.frame import STEP_MINUTES, STEPS_PER_HOUR

FORECAST_STEPS = 2 * STEPS_PER_HOUR
PLAN_STEPS = 12 * STEPS_PER_HOUR
# The numbers of steps ahead that the models predict. The steps between are interpolated linearly.
HORIZONS = np.array([1, 3, 6, 9, 12, 18, FORECAST_STEPS])
_INTERPOLATION_MATRIX = np.array(
    [np.interp(np.arange(1, FORECAST_STEPS + 1), HORIZONS, row) for row in np.eye(len(HORIZONS))]
)

# Tuning of the early warning, scored by `benchmarks.forecast`. The fractions are of the distance from the
# median to the upper quantile: the position of the warning curve, and the cap on the extrapolated trend.
TREND_STEPS = 3
_WARNING_FRACTION = 0.35
_MAX_TREND_FRACTION = 0.75
_TREND_MULTIPLES = np.arange(1, STEPS_PER_HOUR + 1) / TREND_STEPS


@dataclass(frozen=True, slots=True)
class ForecastMetrics:
    """The mean absolute errors and the coverage of about the last week's forecasts for one hour ahead."""

    error_ppm: float
    no_change_error_ppm: float
    # The fraction of outcomes between the 10% and 90% quantiles. The target is 0.8.
    coverage: float


@dataclass(frozen=True, slots=True)
class Forecast:
    """CO₂ in ppm for the next `FORECAST_STEPS` steps. Index 0 is five minutes ahead."""

    median: FloatArray
    low: FloatArray  # 10% quantile
    high: FloatArray  # 90% quantile
    # The expected CO₂ generation rate in each of the next `PLAN_STEPS` steps, for simulating plans.
    generation_m3h: FloatArray
    # An early warning, biased towards early. None if no crossing is predicted, and 0 above the limit.
    minutes_to_limit: float | None = None
    # None until two hours of forecasts have been scored.
    metrics: ForecastMetrics | None = None
    # Whether it starts from a reading of a faulty sensor or from a virtual sensor's estimate.
    is_unreliable: bool = False
    # The end of the frame that it starts from, in seconds since the epoch.
    start_timestamp: float = 0.0


def interpolate_horizons(values: FloatArray) -> FloatArray:
    """Interpolate `values` at `HORIZONS` to all `FORECAST_STEPS` steps, along the last axis."""
    return np.asarray(values @ _INTERPOLATION_MATRIX)


def compute_warning_curve(
    co2: float, previous_co2: float, median: FloatArray, high: FloatArray
) -> FloatArray:
    """Compute the pessimistic curve whose crossing of the limit is announced. All values are in ppm.

    The median includes the room's typical window opening, so by itself it misses most crossings.
    `previous_co2` is the value `TREND_STEPS` steps before `co2`.
    """
    curve = median + _WARNING_FRACTION * (high - median)
    if co2 > previous_co2:
        first_hour = slice(STEPS_PER_HOUR)
        max_trend = (median + _MAX_TREND_FRACTION * (high - median))[first_hour]
        trend = co2 + (co2 - previous_co2) * _TREND_MULTIPLES
        curve[first_hour] = np.maximum(curve[first_hour], np.minimum(trend, max_trend))
    return curve


def find_minutes_to_limit(start_ppm: float, curve: FloatArray, limit_ppm: float) -> float | None:
    """Interpolate the time at which `curve`, starting from `start_ppm`, reaches `limit_ppm`, if it does."""
    if start_ppm >= limit_ppm:
        return 0.0
    is_reached = curve >= limit_ppm
    if not is_reached[step := int(is_reached.argmax())]:
        return None
    previous_ppm = float(curve[step - 1]) if step else start_ppm
    return STEP_MINUTES * (step + (limit_ppm - previous_ppm) / (float(curve[step]) - previous_ppm))
