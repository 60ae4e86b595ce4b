"""The input features of the forecast network, for many rows at once in training and for one in a live room.

All constants here are tuning parameters that define the features. None is fitted by the training recipe, and
a change to any of them requires retraining the network (see models/forecast.md).
"""

import math

import numpy as np

from ..core.types import FloatArray
from ..timeseries.frame import STEPS_PER_DAY, STEPS_PER_HOUR
from .inputs import OUTCOME_HORIZONS, RECENT_STEPS, ForecastHistory, RoomStatistics, Rows, fill_nan

_MAX_FEATURE_MAGNITUDE = 8
# In cycles per day. The hourly one is there because lessons and meetings start on the hour.
_TIME_FREQUENCIES = np.array([1, 2, 3, 24], np.float32) * np.float32(math.tau / STEPS_PER_DAY)

# Linear filters over the last six hours: single lags, followed by moving averages.
_RECENT_OFFSETS = -np.arange(RECENT_STEPS + 1)
_RECENT_LAGS = (1, 2, 3, 4, 5, 6, 9, 12, 15, 18, 24, 36, 48, 72)
_MEAN_FILTERS = np.stack(
    [(np.abs(_RECENT_OFFSETS) < width) / width for width in (3, 6, 12, 24, 72)], 1
).astype(np.float32)
_RECENT_FILTERS = np.concatenate(
    [np.eye(len(_RECENT_OFFSETS), dtype=np.float32)[:, _RECENT_LAGS], _MEAN_FILTERS], 1
)

# The candidate analogs from earlier days: the same local time, shifted by up to an hour.
_DAYS_BACK = np.array([*range(1, 15), 21])
_SHIFT_STEPS = np.array([-12, -6, -3, 0, 3, 6, 12])
_LOOKBACK_OFFSETS = np.array([0, -3, -6, -12, -24, -48, -72])
_ANALOG_OFFSETS = np.concatenate([_LOOKBACK_OFFSETS, OUTCOME_HORIZONS])
_MISSING_VALUE_DISTANCE = np.float32(0.7)
# A row for each kernel. An analog's weight is exp(-penalties @ differences), with the differences in:
# level, change in the last half hour, earlier levels, type of day, time (hours), weekday, and age (days).
_DAY_KERNEL_PENALTIES = np.array(
    [
        [0.0, 0.0, 0.0, 3.0, 30.0, 0.0, 1.5],  # the last day of the same type
        [0.0, 0.0, 0.0, 4.0, 10.0, 0.0, 0.05],  # all days of the same type
        [0.3, 0.2, 0.0, 2.0, 10.0, 5.0, 0.05],  # the same weekday
        [1.2, 0.6, 1.5, 1.0, 3.0, 0.4, 0.05],  # days with a similar trajectory
        [2.5, 2.0, 0.6, 0.7, 1.2, 0.2, 0.03],  # a similar state at a similar time
    ],
    np.float32,
)
_CALENDAR_PENALTIES = (
    (
        _DAY_KERNEL_PENALTIES[:, 4, None, None] * np.abs(_SHIFT_STEPS) / STEPS_PER_HOUR
        + _DAY_KERNEL_PENALTIES[:, 5, None, None] * (_DAYS_BACK[:, None] % 7 > 0)
        + _DAY_KERNEL_PENALTIES[:, 6, None, None] * _DAYS_BACK[:, None]
    )
    .reshape(len(_DAY_KERNEL_PENALTIES), -1)
    .astype(np.float32)
)
# The weights of a state vector's columns in two kernels: CO₂ alone, and CO₂ with covariates and time of day.
_STATE_KERNEL_WEIGHTS = np.array(
    [[5, 0.3, 1.5, 1, 1.5, 0.3, *[0] * 14], [2.5, 0.2, 0.8, 0.5, 0.5, 0.2, *[0.2] * 2, *[0.7] * 10, 3, 3]],
    np.float32,
)
# The weight of a prior outcome of "no change", which dominates if no analog is close.
_PRIOR_WEIGHT = 1e-4


def build_features(
    history: ForecastHistory,
    rows: Rows,
    statistics: RoomStatistics,
    state_vectors: FloatArray,
    covariates: FloatArray,
) -> FloatArray:
    """Return the (row, feature) inputs of the network. No row depends on later data."""
    angles = history.step_of_day[rows, None] * _TIME_FREQUENCIES
    row_count = len(rows)
    blocks = [
        _build_recent_features(history, rows, statistics),
        state_vectors @ statistics.regression_weights,
        _average_day_analogs(history, rows, statistics).reshape(row_count, -1),
        _average_state_analogs(state_vectors, statistics).reshape(row_count, -1),
        covariates.reshape(row_count, -1),
        np.isfinite(history.covariates.T[rows]) & statistics.has_covariate,
        np.sin(angles),
        np.cos(angles),
        history.is_day_off[rows, None],
        statistics.room_features[None].repeat(row_count, 0),
    ]
    return np.concatenate(blocks, 1, dtype=np.float32).clip(-_MAX_FEATURE_MAGNITUDE, _MAX_FEATURE_MAGNITUDE)


def _build_recent_features(history: ForecastHistory, rows: Rows, statistics: RoomStatistics) -> FloatArray:
    window_rows = rows[:, None] + _RECENT_OFFSETS
    window = history.co2[window_rows]
    co2 = window[:, :1]
    rises: FloatArray = (co2 - window) / statistics.unit_ppm
    is_missing = np.isnan(rises)
    rises = fill_nan(rises)
    increments = fill_nan(window[:, :-1] - window[:, 1:]) / statistics.unit_ppm
    activity = np.abs(increments) @ _MEAN_FILTERS[:-1]
    jitter = np.abs(increments[:, :-3] - increments[:, 3:]) @ _MEAN_FILTERS[:-4, 2:]
    excesses = (co2 - statistics.quantiles_ppm) / statistics.unit_ppm
    last_hour = rises[:, : STEPS_PER_HOUR + 1]
    extremes = np.stack([last_hour.min(1), last_hour.max(1), rises.min(1), rises.max(1)], 1)
    changes = rises @ _RECENT_FILTERS
    blocks = [
        np.arcsinh(np.concatenate([changes, excesses, extremes], 1)),
        # The last hour's shape, independent of its amplitude.
        changes[:, :8] / (3 * activity[:, 2:3] + 0.05),
        # The changes relative to the excess over the baseline, which approximate a decay rate.
        np.arcsinh(8 * changes[:, (2, 5)] / (np.abs(excesses[:, :1]) + 1)),
        np.log(np.concatenate([activity, jitter], 1) + 0.02) / 2 + 1,
        np.log(co2 / 700),
        is_missing @ _MEAN_FILTERS[:, 1::3],
        history.is_updated[window_rows[:, :3]],
    ]
    return np.concatenate(blocks, 1, dtype=np.float32)


def _average_day_analogs(history: ForecastHistory, rows: Rows, statistics: RoomStatistics) -> FloatArray:
    """Return (row, kernel, feature): the outcomes at this time on earlier days, and how those differed."""
    analog_rows = (history.find_same_time_rows(rows, _DAYS_BACK)[..., None] + _SHIFT_STEPS).reshape(
        len(rows), -1
    )
    # (row, offset, analog), in units above the baseline.
    baseline_ppm, unit_ppm = statistics.baseline_ppm, statistics.unit_ppm
    analogs = (history.co2[analog_rows[:, None] + _ANALOG_OFFSETS[:, None]] - baseline_ppm) / unit_ppm
    current = (history.co2[rows[:, None] + _LOOKBACK_OFFSETS, None] - baseline_ppm) / unit_ppm
    lookback_count = len(_LOOKBACK_OFFSETS)
    changes = np.arcsinh(analogs - analogs[:, :1])
    level_errors = np.arcsinh(analogs[:, :lookback_count] / 2) - np.arcsinh(current / 2)
    change_errors = changes[:, 1:3] - np.arcsinh(current[:, 1:3] - current[:, :1])
    errors = np.abs(np.concatenate([level_errors, change_errors], 1))
    errors = np.where(np.isnan(errors), _MISSING_VALUE_DISTANCE, errors)
    differences = np.stack(
        [
            errors[:, 0],
            errors[:, lookback_count:].mean(1),
            errors[:, 2:lookback_count].mean(1),
            history.is_day_off[analog_rows] != history.is_day_off[rows, None],
        ],
        1,
    )
    outcomes = changes[:, lookback_count:]
    has_outcomes = np.isfinite(outcomes.sum(1, keepdims=True))
    weights = np.exp(-_DAY_KERNEL_PENALTIES[:, :4] @ differences - _CALENDAR_PENALTIES) * has_outcomes
    level_offsets = np.arcsinh(analogs[:, :1] - current[:, :1])
    values = [outcomes, outcomes[:, 2:3] ** 2, level_offsets, changes[:, 2:4], differences[:, 2:3]]
    return _average_analogs(weights, fill_nan(np.concatenate(values, 1)).transpose(0, 2, 1))


def _average_state_analogs(state_vectors: FloatArray, statistics: RoomStatistics) -> FloatArray:
    """Return (row, kernel, feature): the outcomes of similar states at any time."""
    weights = np.exp(-np.minimum(statistics.compute_distances(state_vectors, _STATE_KERNEL_WEIGHTS), 50))
    outcomes = statistics.sample_outcomes
    return _average_analogs(weights, np.concatenate([outcomes, outcomes[:, 2:3] ** 2], 1))


def _average_analogs(weights: FloatArray, values: FloatArray) -> FloatArray:
    """Return the weighted means of `values`, followed by the logarithm of the total weight.

    `values` starts with the outcomes and the squared one-hour outcome, which becomes a standard deviation.
    """
    total_weight = weights.sum(2, keepdims=True) + _PRIOR_WEIGHT
    means = weights @ values / total_weight
    square_column = len(OUTCOME_HORIZONS)
    means[..., square_column] = np.sqrt(np.maximum(means[..., square_column] - means[..., 2] ** 2, 0))
    return np.concatenate([means, np.log(total_weight) / 3], 2)
