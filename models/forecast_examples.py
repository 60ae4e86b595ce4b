"""Converts recordings into training examples for the forecast network."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from unstuffy.core.quantities import QUANTITY_SPECS, Quantity
from unstuffy.core.types import FloatArray
from unstuffy.forecast.features import build_features
from unstuffy.forecast.forecast import HORIZONS
from unstuffy.forecast.inputs import (
    COVARIATES,
    LOOKBACK_STEPS,
    REFRESH_STEPS,
    ForecastHistory,
    RoomStatistics,
)
from unstuffy.timeseries.calendar import SATURDAY
from unstuffy.timeseries.frame import STEP_SECONDS, STEPS_PER_DAY
from unstuffy.timeseries.recording import Recording
from unstuffy.timeseries.sample_hold import POLLED_HOLD_SECONDS

from .rooms import add_outages, downsample_recording, drop_random_sensors, perturb_co2

_EPOCH_WEEKDAY = 3  # 1 January 1970 was a Thursday.
_MAX_RECORDING_STEPS = 28 * STEPS_PER_DAY
_EXAMPLE_ROWS = np.arange(-REFRESH_STEPS, 0)
# A held value is no new evidence, so a forecast from it has this weight in the loss.
_HELD_VALUE_WEIGHT = 0.3


class Examples(NamedTuple):
    """One sequence of two hours with a row for each step or, with a leading axis, many."""

    inputs: FloatArray
    # The changes of CO₂ at `HORIZONS`, divided by the room's `unit_ppm`.
    targets: FloatArray
    # The loss weights, inversely proportional to the room's mean change, and 0 for an unknown target.
    weights: FloatArray


def augment_recording(recording: Recording, rng: np.random.Generator, is_measured: bool) -> Recording:
    """Return a random variant of up to four weeks of `recording`."""
    if is_measured:
        center = rng.choice(np.flatnonzero(np.isfinite(recording.columns[Quantity.CO2])))
        start = max(center - _MAX_RECORDING_STEPS // 2, 0)
        rows = slice(start + rng.integers(STEPS_PER_DAY), start + _MAX_RECORDING_STEPS)
        columns = {quantity: values[rows] for quantity, values in recording.columns.items()}
        recording = replace(recording, timestamps=recording.timestamps[rows], columns=columns)
        recording = perturb_co2(_warp_time(recording, rng), rng)
    recording = _mix_other_days(recording, rng, is_measured)
    # Daily routines differ by an hour or two, and some clocks and calendars are wrong.
    shift_hours = rng.integers(168) if rng.random() < 0.12 else rng.integers(-1, 2) * is_measured
    recording = replace(recording, timestamps=recording.timestamps + 3600 * shift_hours)
    recording = drop_random_sensors(recording, rng, min_keep_probability=0.5 * is_measured)
    return add_outages(recording, rng, rng.choice([0, 0, 0, 2, 8]))


def sample_examples(
    recording: Recording, rng: np.random.Generator, count: int, interval_steps: int = 1
) -> Iterator[Examples]:
    """Sample up to `count` sequences, as from a sensor that reports every `interval_steps`."""
    if interval_steps > 1:
        recording = downsample_recording(recording, rng, interval_steps)
    history, changes = build_history(recording), _compute_targets(recording)
    is_valid = np.isfinite(changes) & np.isfinite(history.co2[LOOKBACK_STEPS:, None])
    block_count = len(changes) // REFRESH_STEPS
    changes = np.where(is_valid, changes, 0)
    if is_valid.sum(0).min() < STEPS_PER_DAY:
        return
    mean_change = np.abs(changes).sum(0) / is_valid.sum(0) + 1
    # Importance sampling: blocks with small changes are drawn less often and weighted up.
    # Block 0 is the latest.
    activity = np.sqrt(np.abs(changes[-block_count * REFRESH_STEPS :, -3]).reshape(block_count, -1).mean(1))[
        ::-1
    ]
    # The first days have twice the weight of the last, because users judge the forecast by them.
    priorities = (activity > 0) * np.linspace(1, 2, block_count)
    probabilities = activity * priorities / (activity @ priorities)
    for block in rng.choice(block_count, min(count, int(np.count_nonzero(probabilities))), p=probabilities):
        offset = int(block) * REFRESH_STEPS
        inputs, unit_ppm = build_inputs(history.drop_last(offset))
        rows = _EXAMPLE_ROWS - offset
        block_weight = priorities[block] / priorities.sum() / probabilities[block]
        mean_step_weight = 1 + _HELD_VALUE_WEIGHT * (interval_steps - 1) / interval_steps
        step_weights = (
            np.where(history.is_updated[rows, None], interval_steps, _HELD_VALUE_WEIGHT) / mean_step_weight
        )
        yield Examples(
            inputs.astype(np.float16),
            (changes[rows] / unit_ppm).astype(np.float32),
            (is_valid[rows] * step_weights * block_weight * unit_ppm / mean_change).astype(np.float32),
        )


def build_inputs(history: ForecastHistory) -> tuple[FloatArray, float]:
    """Return the features of the last two hours and `unit_ppm`, with the statistics from before them."""
    statistics = RoomStatistics(history.drop_last(REFRESH_STEPS))
    covariates = statistics.normalize_covariates(history, _EXAMPLE_ROWS)
    state_vectors = statistics.build_state_vectors(history, _EXAMPLE_ROWS, covariates)
    features = build_features(history, _EXAMPLE_ROWS, statistics, state_vectors, covariates)
    return np.where(np.isfinite(history.co2[_EXAMPLE_ROWS, None]), features, 0), statistics.unit_ppm


def build_history(recording: Recording) -> ForecastHistory:
    """Return the history that a live room would have, without the cost of resampling frame by frame."""
    padding = recording.timestamps[0] + STEP_SECONDS * np.arange(-LOOKBACK_STEPS, 0)
    steps = (np.concatenate([padding, recording.timestamps]) // STEP_SECONDS).astype(int)
    missing = np.full(len(recording.timestamps), np.nan)
    co2, *covariates = (
        np.pad(
            _hold_samples(recording.columns.get(quantity, missing)),
            (LOOKBACK_STEPS, 0),
            constant_values=np.nan,
        )
        for quantity in (Quantity.CO2, *COVARIATES)
    )
    return ForecastHistory(
        co2,
        np.isfinite(co2) & (co2 != np.roll(co2, 1)),
        (steps % STEPS_PER_DAY).astype(np.float32),
        (steps // STEPS_PER_DAY + _EPOCH_WEEKDAY) % 7 >= SATURDAY,
        np.array(covariates),
    )


def _warp_time(recording: Recording, rng: np.random.Generator) -> Recording:
    """Compress some hours of each day, and stretch others."""
    steps = np.arange(len(recording.timestamps))
    frequency = math.tau * rng.integers(1, 3) / STEPS_PER_DAY
    warped_steps = steps + rng.choice([0, 0.2, 0.4]) / frequency * np.sin(
        frequency * steps + rng.uniform(0, math.tau)
    )
    nearest_rows = warped_steps.round().astype(int).clip(0, steps[-1])
    columns = {quantity: values[nearest_rows] for quantity, values in recording.columns.items()}
    co2 = np.interp(warped_steps, steps, recording.columns[Quantity.CO2])
    columns[Quantity.CO2] = np.where(np.isfinite(co2), co2, columns[Quantity.CO2])
    return replace(recording, columns=columns)


def _mix_other_days(recording: Recording, rng: np.random.Generator, is_measured: bool) -> Recording:
    """Blend each column with a shifted copy, which imitates the influence of an adjacent room."""
    columns = dict(recording.columns)
    for quantity, values in recording.columns.items():
        if rng.random() < (0.4 if quantity is Quantity.CO2 else 0.3 if is_measured else 0.7):
            shifted = np.roll(values, STEPS_PER_DAY * rng.choice([1, 2, 3, 7]) + rng.integers(-12, 13))
            shifted = np.where(np.isfinite(shifted), shifted, values)
            max_fraction = 0.4 if quantity is Quantity.CO2 or QUANTITY_SPECS[quantity].is_discrete else 0.9
            columns[quantity] = values + rng.uniform(0, max_fraction) * (shifted - values)
    return replace(recording, columns=columns)


def _compute_targets(recording: Recording) -> FloatArray:
    """Return the (step, horizon) changes from the held CO₂ to the interpolation of later readings."""
    co2 = recording.columns[Quantity.CO2]
    held, steps, has_reading = _hold_samples(co2), np.arange(len(co2)), np.isfinite(co2)
    if has_reading.any():
        is_short_gap = np.isfinite(held) & np.isfinite(_hold_samples(co2[::-1])[::-1])
        co2 = np.where(
            is_short_gap | has_reading, np.interp(steps, steps[has_reading], co2[has_reading]), np.nan
        )
    padded = np.pad(co2, (0, HORIZONS[-1]), constant_values=np.nan)
    return np.asarray(padded[steps[:, None] + HORIZONS] - held[:, None])


def _hold_samples(samples: FloatArray) -> FloatArray:
    """Fill gaps with the last sample, until it times out."""
    steps = np.arange(len(samples))
    last_rows = np.maximum.accumulate(np.where(np.isfinite(samples), steps, 0))
    is_held = (steps - last_rows) * STEP_SECONDS <= 2 * POLLED_HOLD_SECONDS
    return np.where(is_held, samples[last_rows], np.nan).astype(np.float32)
