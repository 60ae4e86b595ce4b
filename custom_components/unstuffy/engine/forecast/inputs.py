"""The inputs of the forecast models: a room's history, its statistics and its CO₂ mass balance.

`ForecastHistory` and `RoomStatistics` also produce the training data of the bundled network, so a change to
their constants requires retraining it (see models/forecast.md).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..core.quantities import QUANTITY_SPECS, Quantity
from ..core.types import FloatArray
from ..physics.mass_balance import OUTDOOR_CO2_PPM, PPM_PER_FRACTION, Rate, integrate_concentration
from ..timeseries.calendar import get_workday_flags
from ..timeseries.frame import STEP_HOURS, STEPS_PER_DAY, STEPS_PER_HOUR, Frame
from ..timeseries.history import STEP_OF_DAY, History

# Negative indices into a `ForecastHistory`.
Rows = NDArray[np.int_]
LATEST_ROW = np.array([-1])

RECENT_STEPS = 6 * STEPS_PER_HOUR
LOOKBACK_STEPS = 21 * STEPS_PER_DAY + 3 * RECENT_STEPS
# The interval at which a room's statistics are recomputed.
REFRESH_STEPS = 2 * STEPS_PER_HOUR
# The numbers of steps ahead at which the outcomes of earlier samples are looked up.
OUTCOME_HORIZONS = np.array([3, 6, 12, 24])

# Quantities that indicate occupancy or ventilation earlier than CO₂ does.
COVARIATES = (
    Quantity.TEMPERATURE,
    Quantity.HUMIDITY,
    Quantity.ILLUMINANCE,
    Quantity.NOISE,
    Quantity.VOC,
    Quantity.POWER,
    Quantity.MOTION,
    Quantity.PRESENCE,
    Quantity.OCCUPANTS,
    Quantity.WINDOW,
    Quantity.DOOR,
    Quantity.FAN,
)
_DISCRETE_COVARIATES = [
    (index, quantity) for index, quantity in enumerate(COVARIATES) if QUANTITY_SPECS[quantity].is_discrete
]
COVARIATE_STEPS = STEPS_PER_HOUR + 1
_COVARIATE_LAGS = np.array([0, 1, 3, COVARIATE_STEPS - 1])
_CO2_LAGS = np.array([1, 3, 6, 12, 24])
# A state vector starts with the CO₂ columns, the covariates' levels and the time of day. Distances use these.
CO2_COLUMN_COUNT = 1 + len(_CO2_LAGS)
DISTANCE_COLUMN_COUNT = CO2_COLUMN_COUNT + len(COVARIATES) + 2

# Tuning of `RoomStatistics`.
_STATISTICS_STEPS = 14 * STEPS_PER_DAY
_MAX_SAMPLE_COUNT = 900
# The prior of a room's mean hourly change, and its weight in samples.
_PRIOR_CHANGE_PPM, _PRIOR_SAMPLE_COUNT = 50.0, 24
_MIN_HOURLY_CHANGE_PPM = 4.0
_RIDGE_PENALTY = 30.0


def fill_nan(values: FloatArray) -> FloatArray:
    """Replace NaN by 0. For small arrays this is several times faster than `np.nan_to_num`."""
    return np.where(np.isnan(values), np.float32(0), values)


@dataclass(frozen=True, slots=True)
class ForecastHistory:
    """Time series that end at the same step, with NaN for missing values."""

    co2: FloatArray
    # Whether the step has a new CO₂ reading, as opposed to a held one.
    is_updated: NDArray[np.bool_]
    step_of_day: FloatArray
    is_day_off: NDArray[np.bool_]
    # (covariate, step). It may be shorter than the other series.
    covariates: FloatArray

    @classmethod
    def from_history(cls, history: History, covariate_steps: int = LOOKBACK_STEPS) -> ForecastHistory:
        """Copy the last `LOOKBACK_STEPS` steps of `history`, and `covariate_steps` of its covariates."""
        covariates = np.full((len(COVARIATES), covariate_steps), np.nan, np.float32)
        for index, quantity in enumerate(COVARIATES):
            if quantity in history:
                covariates[index] = history.get_values(quantity, covariate_steps)
        return cls(
            history.get_values(Quantity.CO2, LOOKBACK_STEPS).copy(),
            history.get_update_flags(Quantity.CO2, LOOKBACK_STEPS).copy(),
            history.get_values(STEP_OF_DAY, LOOKBACK_STEPS),
            np.concatenate([np.zeros(LOOKBACK_STEPS, bool), ~get_workday_flags(history)])[-LOOKBACK_STEPS:],
            covariates,
        )

    def drop_last(self, step_count: int) -> ForecastHistory:
        """Return a view without the last `step_count` steps."""
        rows = slice(-step_count or None)
        return ForecastHistory(
            self.co2[rows],
            self.is_updated[rows],
            self.step_of_day[rows],
            self.is_day_off[rows],
            self.covariates[:, rows],
        )

    def apply_latest(self, frame: Frame, untrusted_co2: Sequence[float]) -> None:
        """Write what `History` omits: the current state of discrete sensors, and untrusted CO₂ values."""
        for index, quantity in _DISCRETE_COVARIATES:
            if quantity in frame.latest and quantity not in frame.estimated:
                value = frame.latest[quantity]
                # A motion sensor is off most of the time, even in a full room.
                self.covariates[index, -1] = (
                    max(value, frame.means.get(quantity, 0)) if quantity is Quantity.MOTION else value
                )
        if count := len(untrusted_co2):
            self.co2[-count:] = untrusted_co2
            self.is_updated[-count:] = self.co2[-count:] != self.co2[-count - 1 : -1]

    def find_same_time_rows(self, rows: Rows, days_back: Rows) -> Rows:
        """Return the (row, day) indices with the same local time `days_back` earlier, allowing for DST."""
        earlier_rows = rows[:, None] - STEPS_PER_DAY * days_back
        half_day = STEPS_PER_DAY // 2
        offset = self.step_of_day[rows, None] - self.step_of_day[earlier_rows]
        shift = (offset + half_day) % STEPS_PER_DAY - half_day
        return np.asarray(earlier_rows + np.where(np.abs(shift) <= STEPS_PER_HOUR, shift, 0).astype(int))


class RoomStatistics:
    """Statistics of a room's last two weeks. A change of CO₂ is normalized as asinh(change / `unit_ppm`)."""

    def __init__(self, history: ForecastHistory) -> None:
        co2 = history.co2[-_STATISTICS_STEPS:]
        self.hourly_change_ppm = max(
            _estimate_mean_magnitude(_compute_changes(co2, STEPS_PER_HOUR)), _MIN_HOURLY_CHANGE_PPM
        )
        self.unit_ppm = self.hourly_change_ppm / 2
        last_day_quantiles = _compute_quantiles(co2[-STEPS_PER_DAY:], (0.05, 0.5, 0.95))
        self.quantiles_ppm = np.concatenate(
            [_compute_quantiles(co2, (0.02, 0.5, 0.9, 0.99)), last_day_quantiles]
        )
        self.baseline_ppm = float(self.quantiles_ppm[0])
        self._fit_covariate_scales(history.covariates[:, -_STATISTICS_STEPS::3])
        rows = np.flatnonzero(history.is_updated[-_STATISTICS_STEPS:] & np.isfinite(co2)) - _STATISTICS_STEPS
        fit_scores = self._fit_samples(history, rows[rows < -OUTCOME_HORIZONS[-1]])
        self.room_features = np.array([*self._compute_room_features(co2, rows), *fit_scores], np.float32)

    def normalize_covariates(self, history: ForecastHistory, rows: Rows) -> FloatArray:
        """Return (row, covariate, 4): the standardized level, and its change in 5, 15 and 60 minutes."""
        values = np.arcsinh(history.covariates.T[rows[:, None] - _COVARIATE_LAGS])
        changes = values[:, :1] - values
        changes[:, 0] = values[:, 0] - self._covariate_means
        return np.arcsinh(fill_nan(changes * self._covariate_gains)).transpose(0, 2, 1)

    def build_state_vectors(self, history: ForecastHistory, rows: Rows, covariates: FloatArray) -> FloatArray:
        """Return for each row: excess CO₂, its changes, covariate levels, time, covariate changes, and 1."""
        co2 = history.co2[rows, None]
        changes = fill_nan(
            np.concatenate([co2 - self.baseline_ppm, co2 - history.co2[rows[:, None] - _CO2_LAGS]], 1)
        )
        angle = history.step_of_day[rows, None] * np.float32(math.tau / STEPS_PER_DAY)
        columns = [np.arcsinh(changes / self.unit_ppm), covariates[..., 0], np.sin(angle), np.cos(angle)]
        return np.concatenate([*columns, covariates[..., 2], np.ones_like(co2)], 1)

    def compute_distances(self, state_vectors: FloatArray, column_weights: FloatArray) -> FloatArray:
        """Return the (row, metric, sample) squared distances to the samples, for (metric, column) weights."""
        queries = state_vectors[:, None, :DISTANCE_COLUMN_COUNT]
        weighted = queries * column_weights
        products = (weighted.reshape(-1, DISTANCE_COLUMN_COUNT) @ self._sample_states).reshape(
            *weighted.shape[:2], -1
        )
        return np.asarray(
            column_weights @ self._sample_states**2
            - 2 * products
            + (weighted * queries).sum(2, keepdims=True)
        )

    def _fit_covariate_scales(self, covariates: FloatArray) -> None:
        self._covariate_means = np.zeros(len(covariates), np.float32)
        self._covariate_gains = np.zeros((len(_COVARIATE_LAGS), len(covariates)), np.float32)
        for index, series in enumerate(covariates):
            values = np.arcsinh(series[np.isfinite(series)])
            if len(values) > 8 and (rms_change := np.sqrt(np.mean(np.diff(values) ** 2))):
                self._covariate_means[index] = values.mean()
                gains = 1 / values.std(), 2 / rms_change, 1.5 / rms_change, 1 / rms_change
                self._covariate_gains[:, index] = gains
        self.has_covariate = self._covariate_gains[0] > 0

    def _fit_samples(self, history: ForecastHistory, rows: Rows) -> list[float]:
        """Keep a subsample of `rows` with their outcomes, fit a ridge regression, and return its scores."""
        rows = rows[np.isfinite(history.co2[rows[:, None] + OUTCOME_HORIZONS].sum(1))]
        rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), _MAX_SAMPLE_COUNT)).astype(int)]
        states = self.build_state_vectors(history, rows, self.normalize_covariates(history, rows))
        changes = history.co2[rows[:, None] + OUTCOME_HORIZONS] - history.co2[rows, None]
        self.sample_outcomes = outcomes = np.arcsinh(changes / self.unit_ppm)
        self._sample_states = states[:, :DISTANCE_COLUMN_COUNT].T.copy()
        gram = (states.T @ states).astype(float) + _RIDGE_PENALTY * np.eye(states.shape[1])
        self.regression_weights = np.linalg.solve(gram, states.T @ outcomes).astype(np.float32)
        fitted = states @ self.regression_weights
        return [2 * _estimate_correlation(fitted[:, column], outcomes[:, column]) for column in (1, 3)]

    def _compute_room_features(self, co2: FloatArray, updated_rows: Rows) -> list[float]:
        """Describe the room and its sensor to the network. Each feature is scaled to about unit size."""
        half_hourly, hourly, two_hourly = (_compute_changes(co2, lag) for lag in (6, STEPS_PER_HOUR, 24))
        log_ratios = [
            math.log(_estimate_mean_magnitude(changes) / _estimate_mean_magnitude(hourly))
            for changes in (half_hourly, two_hourly)
        ]
        day_count = np.count_nonzero(np.isfinite(co2)) / STEPS_PER_DAY
        (interval_steps,) = _compute_quantiles(np.diff(updated_rows[-100:]), (0.3,), default=1)
        (noise_ppm,) = _compute_quantiles(np.abs(np.diff(co2[updated_rows], 2)), (0.5,), default=10)
        extreme_changes = _compute_quantiles(half_hourly, (0.02, 0.98), default=0)
        normalized = np.arcsinh(hourly / self.unit_ppm)
        return [
            math.log(self.hourly_change_ppm / _PRIOR_CHANGE_PPM),
            (self.baseline_ppm - OUTDOOR_CO2_PPM) / 200,
            3 * log_ratios[0] + 1,
            3 * log_ratios[1] - 1,
            math.log(_estimate_mean_magnitude(hourly[-STEPS_PER_DAY:]) / self.hourly_change_ppm),
            math.log1p(day_count) - 1,
            math.log(interval_steps),
            math.log(noise_ppm / self.hourly_change_ppm + 0.02) + 1,
            *np.arcsinh(extreme_changes / self.hourly_change_ppm),
            *(
                3 * _estimate_correlation(normalized[lag:], normalized[:-lag])
                for lag in (STEPS_PER_DAY, 7 * STEPS_PER_DAY)
            ),
        ]


@dataclass(frozen=True, slots=True)
class Co2Balance:
    """The single-zone mass balance dC/dt = G / V − air_changes × (C − baseline)."""

    volume_m3: float
    baseline_ppm: float
    air_changes: Rate  # 1/h

    def simulate(self, start_ppm: float, generation_m3h: FloatArray) -> FloatArray:
        """Return the CO₂ in ppm after each step. Ventilation never raises it, even below the baseline."""
        baseline_ppm = min(self.baseline_ppm, start_ppm)
        gain = generation_m3h * (PPM_PER_FRACTION / self.volume_m3)
        return baseline_ppm + integrate_concentration(
            start_ppm - baseline_ppm, self.air_changes, gain, STEP_HOURS
        )

    def infer_generation(self, co2: FloatArray, interval_hours: float) -> FloatArray:
        """Return the generation rates in m³/h that lead from each value of `co2` (ppm) to the next."""
        decay = np.maximum(self.air_changes * interval_hours, 1e-9)
        excess = co2 - self.baseline_ppm
        gain = (excess[1:] - excess[:-1] * np.exp(-decay)) * decay / -np.expm1(-decay) / interval_hours
        return np.asarray(np.maximum(gain, 0) * (self.volume_m3 / PPM_PER_FRACTION))


class ForecastInput:
    """The input of all models at the last step of `history`, which must have a CO₂ value."""

    def __init__(
        self, history: ForecastHistory, statistics: RoomStatistics, balance: Co2Balance, generation_m3h: float
    ) -> None:
        self.history = history
        self.statistics = statistics
        self.balance = balance
        self.generation_m3h = generation_m3h
        self.co2 = float(history.co2[-1])
        self.covariates = statistics.normalize_covariates(history, LATEST_ROW)
        self.state_vector = statistics.build_state_vectors(history, LATEST_ROW, self.covariates)


def _compute_changes(co2: FloatArray, lag_steps: int) -> FloatArray:
    return co2[lag_steps:] - co2[:-lag_steps]


def _estimate_mean_magnitude(changes: FloatArray) -> float:
    """Return the mean absolute change in ppm, shrunk towards the prior."""
    magnitudes = np.abs(changes[np.isfinite(changes)])
    total = float(magnitudes.sum()) + _PRIOR_CHANGE_PPM * _PRIOR_SAMPLE_COUNT
    return total / (len(magnitudes) + _PRIOR_SAMPLE_COUNT)


def _compute_quantiles(
    values: FloatArray | Rows, probabilities: tuple[float, ...], default: float = OUTDOOR_CO2_PPM
) -> FloatArray:
    ordered = np.sort(values[np.isfinite(values)])
    if not len(ordered):
        return np.full(len(probabilities), default, np.float32)
    return ordered[[int(probability * len(ordered)) for probability in probabilities]].astype(np.float32)


def _estimate_correlation(first: FloatArray, second: FloatArray) -> float:
    """Return the uncentered correlation, shrunk towards 0 while there are few pairs."""
    return float(np.nansum(first * second) / (np.nansum(first**2 + second**2) / 2 + _RIDGE_PENALTY))
