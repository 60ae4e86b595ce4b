"""Estimates a CO₂ sensor's baseline (its reading in outdoor air) and its noise."""

from dataclasses import dataclass

import numpy as np

from ..core.quantities import Quantity
from ..core.schema import Schema
from ..core.types import FloatArray
from ..physics.mass_balance import OUTDOOR_CO2_PPM
from ..timeseries.frame import STEPS_PER_DAY
from ..timeseries.history import History

_LOOKBACK_STEPS = 7 * STEPS_PER_DAY
_BLOCK_STEPS = 6
# A stable minimum above this means that the room never reached outdoor CO₂.
_MAX_BASELINE_PPM = 620.0
_SETTLED_WITHIN_PPM = 12.0
_SETTLED_BLOCKS = 6
_SETTLED_UNCERTAINTY_PPM = 15.0
_MIN_NOISE_PPM = 3.0
# A slower or larger change is an airing instead of a self-calibration.
_MAX_JUMP_STEPS = 6
_MAX_JUMP_PPM = 400.0
# The median absolute second difference of white noise, in standard deviations.
_MEDIAN_SECOND_DIFFERENCE = 0.6745 * 6**0.5


@dataclass(frozen=True)
class Co2Baseline(Schema):
    """A sensor's reading in air of `OUTDOOR_CO2_PPM`. Uncertainty and noise are standard deviations."""

    ppm: float = OUTDOOR_CO2_PPM
    uncertainty_ppm: float = 40.0
    noise_ppm: float = 8.0


def get_compensated_co2(history: History, steps: int) -> FloatArray:
    """Return the last `steps` CO₂ values in ppm, minus any measured variation of outdoor CO₂."""
    swings = np.nan_to_num(history.get_values(Quantity.OUTDOOR_CO2, steps) - OUTDOOR_CO2_PPM)
    levelled: FloatArray = history.get_values(Quantity.CO2, steps).astype(np.float64) - swings
    return levelled


def estimate_noise(values: FloatArray, minimum: float) -> float:
    """Return the standard deviation of the noise in `values`, but at least `minimum`."""
    second_differences = np.abs(np.diff(values[np.isfinite(values)], 2))
    return (
        max(float(np.median(second_differences)) / _MEDIAN_SECOND_DIFFERENCE, minimum)
        if second_differences.size
        else minimum
    )


def estimate_baseline(history: History) -> Co2Baseline:
    """Estimate the baseline from the last week of `history`."""
    co2 = get_compensated_co2(history, _LOOKBACK_STEPS)
    blocks = co2.reshape(-1, _BLOCK_STEPS).mean(1)
    blocks = np.sort(blocks[np.isfinite(blocks)])
    if not blocks.size:
        return Co2Baseline()
    recent = co2[history.get_update_flags(Quantity.CO2, _LOOKBACK_STEPS)][-STEPS_PER_DAY:]
    noise = estimate_noise(recent, _MIN_NOISE_PPM)
    lowest = float(blocks[blocks.size // 25])
    settled = (
        blocks.size * _BLOCK_STEPS >= STEPS_PER_DAY / 2
        and np.count_nonzero(np.abs(blocks - lowest) < _SETTLED_WITHIN_PPM) >= _SETTLED_BLOCKS
    )
    if settled and lowest < _MAX_BASELINE_PPM:
        return Co2Baseline(lowest, _SETTLED_UNCERTAINTY_PPM, noise)
    # CO₂ may still have been falling at its minimum.
    return Co2Baseline(min(float(blocks[0]), OUTDOOR_CO2_PPM), noise_ppm=noise)


def find_calibration_jumps(co2: FloatArray, noise_ppm: float) -> list[int]:
    """Return the indices at which `co2` jumps between two stable levels, as in a self-calibration."""
    known = np.flatnonzero(np.isfinite(co2))
    changes = np.diff(co2[known])
    if changes.size < 6:
        return []
    # A jump within a frame shows in two frames' means.
    around = np.lib.stride_tricks.sliding_window_view(changes, 6)
    jump = np.abs(around[:, 2] + around[:, 3])
    calm = np.abs(around[:, [0, 1, 4, 5]]).max(1)
    sudden = known[4:-2] - known[2:-4] <= _MAX_JUMP_STEPS
    steps = sudden & (jump > np.maximum(8 * noise_ppm, 6 * calm)) & (jump < _MAX_JUMP_PPM)
    return [int(known[index + 4]) for index in np.flatnonzero(steps)]
