"""Weights the forecast models by a room's own errors, and calibrates the prediction interval online."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..core.schema import Schema
from ..core.types import FloatArray
from ..timeseries.frame import STEPS_PER_DAY, STEPS_PER_HOUR
from .forecast import FORECAST_STEPS, HORIZONS, ForecastMetrics

TARGET_COVERAGE = 0.8

# Tuning. The decay factors apply at each scored step.
_MOMENT_DECAY = 1 - 1 / (14 * STEPS_PER_DAY)
_METRIC_DECAY = 1 - 1 / (7 * STEPS_PER_DAY)
_MIN_SCORED_COUNT = 24
# The number of typical errors after which a weight has moved halfway from its prior.
_PRIOR_STRENGTH = 1500.0
_WEIGHT_BOUNDS = (-0.3, 1)
_INTERVAL_LEARNING_RATE = 0.004
_MAX_LOG_INTERVAL_SCALE = 1.0

_HORIZON_INDICES = np.arange(len(HORIZONS))
_ONE_HOUR_INDEX = list(HORIZONS).index(STEPS_PER_HOUR)
# The columns of a pending forecast, in ppm. The members' differences from the primary model come last.
_LOW, _MEDIAN, _HIGH, _START, _PRIMARY, _MEMBERS = range(6)


@dataclass(frozen=True)
class EnsembleState(Schema):
    """The stored state of an `Ensemble`."""

    # A ring buffer of forecasts whose outcome is not known yet, (step, horizon, column), and their steps.
    pending_forecasts: FloatArray
    pending_steps: NDArray[np.int64]
    # (horizon, member, 1 + member): the right-hand side and the Gram matrix of the normal equations.
    moments: FloatArray
    weights: FloatArray  # (horizon, member)
    log_interval_scales: FloatArray  # (horizon,)
    # Exponentially weighted sums over the scored one-hour forecasts.
    scored_count: float
    error_sum_ppm: float
    no_change_error_sum_ppm: float
    covered_count: float


class Ensemble:
    """Shifts the primary model's forecast towards each member, by weights that minimize past errors."""

    def __init__(self, prior_weights: FloatArray) -> None:
        member_count = len(prior_weights)
        self._prior_weights = prior_weights
        # A member with a positive prior weight, such as a calendar, is not clipped to the interval's width.
        self._clip_margins = np.where(prior_weights[:, None] > 0, np.inf, 0.0)
        self._pending_forecasts: FloatArray = np.zeros(
            (FORECAST_STEPS, len(HORIZONS), _MEMBERS + member_count)
        )
        self._pending_steps: NDArray[np.int64] = np.zeros(FORECAST_STEPS, np.int64)
        self._moments: FloatArray = np.zeros((len(HORIZONS), member_count, member_count + 1))
        self._weights = np.tile(prior_weights, (len(HORIZONS), 1))
        self._log_interval_scales: FloatArray = np.zeros(len(HORIZONS))
        self._metric_sums: FloatArray = np.zeros(4)

    @property
    def metrics(self) -> ForecastMetrics | None:
        """The recent performance, or None while too few forecasts have been scored."""
        count, *sums = self._metric_sums.tolist()
        return ForecastMetrics(*(total / count for total in sums)) if count >= _MIN_SCORED_COUNT else None

    def combine(
        self, co2: float, primary: FloatArray, margins: FloatArray, members: FloatArray, step: int | None
    ) -> FloatArray:
        """Return the low, median and high CO₂ at `HORIZONS`. All values are in ppm.

        `primary` (horizon,) and `members` (member, horizon) are changes from `co2`, and `margins`
        (2, horizon) is the interval's extent below and above the median. If `step` is given, the forecast
        is kept for `score`.
        """
        max_difference = margins[0] + margins[1] + self._clip_margins
        differences = np.maximum(np.minimum(members - primary, max_difference), -max_difference)
        median = co2 + primary + (differences * self._weights.T).sum(0)
        lower_margin, upper_margin = margins * np.exp(self._log_interval_scales)
        quantiles = np.array([median - lower_margin, median, median + upper_margin])
        if step is not None:
            self._pending_steps[step % FORECAST_STEPS] = step
            self._pending_forecasts[step % FORECAST_STEPS] = np.vstack(
                [quantiles, np.full(len(HORIZONS), co2), co2 + primary, differences]
            ).T
        return quantiles

    def score(self, step: int, co2: float, scale_ppm: float) -> None:
        """Compare the pending forecasts for `step` with the reading `co2`. `scale_ppm` normalizes errors."""
        indices = (step - HORIZONS) % FORECAST_STEPS
        is_due = self._pending_steps[indices] == step - HORIZONS
        forecasts = self._pending_forecasts[indices, _HORIZON_INDICES]
        is_outside = (co2 < forecasts[:, _LOW]) | (co2 > forecasts[:, _HIGH])
        self._log_interval_scales += _INTERVAL_LEARNING_RATE * is_due * (is_outside - (1 - TARGET_COVERAGE))
        errors = np.abs(co2 - forecasts[:, _MEDIAN])
        # Weighting by the inverse error makes least squares minimize the absolute error.
        sample_weights = is_due / (
            scale_ppm * (errors + 0.15 * (forecasts[:, _HIGH] - forecasts[:, _LOW]) + 1)
        )
        forecasts[:, _PRIMARY] = co2 - forecasts[:, _PRIMARY]
        weighted_differences = sample_weights[:, None] * forecasts[:, _MEMBERS:]
        self._moments *= _MOMENT_DECAY
        self._moments += weighted_differences[:, :, None] * forecasts[:, None, _PRIMARY:]
        if is_due[_ONE_HOUR_INDEX]:
            no_change_error = abs(co2 - forecasts[_ONE_HOUR_INDEX, _START])
            self._metric_sums *= _METRIC_DECAY
            self._metric_sums += 1, errors[_ONE_HOUR_INDEX], no_change_error, not is_outside[_ONE_HOUR_INDEX]

    def discard_pending(self) -> None:
        """Discard the forecasts that have not been scored yet."""
        self._pending_steps[:] = 0

    def fit_weights(self) -> None:
        """Solve the ridge regression for the members' weights, from all forecasts scored so far."""
        gram = self._moments[..., 1:] + _PRIOR_STRENGTH * np.eye(len(self._prior_weights))
        right_hand_side = self._moments[..., :1] + _PRIOR_STRENGTH * self._prior_weights[:, None]
        self._weights = np.linalg.solve(gram, right_hand_side)[..., 0].clip(*_WEIGHT_BOUNDS)
        self._log_interval_scales = self._log_interval_scales.clip(
            -_MAX_LOG_INTERVAL_SCALE, _MAX_LOG_INTERVAL_SCALE
        )

    def export_state(self) -> EnsembleState:
        """Return a copy of the state."""
        return EnsembleState(
            self._pending_forecasts.copy(),
            self._pending_steps.copy(),
            self._moments.copy(),
            self._weights.copy(),
            self._log_interval_scales.copy(),
            *self._metric_sums.tolist(),
        )

    def restore_state(self, state: EnsembleState) -> None:
        """Restore the result of `export_state`."""
        self._pending_forecasts = state.pending_forecasts.copy()
        self._pending_steps = state.pending_steps.copy()
        self._moments = state.moments.copy()
        self._weights = state.weights.copy()
        self._log_interval_scales = state.log_interval_scales.copy()
        self._metric_sums = np.array(
            [state.scored_count, state.error_sum_ppm, state.no_change_error_sum_ppm, state.covered_count]
        )
