"""Detects steps in the level of a sensor's readings.

An emission that starts or a window that opens changes the slope of the readings. A sensor offset changes
their level once, and leaves the slope as it was.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from ...core.schema import Schema
from ...timeseries.frame import STEP_SECONDS

# Tuning parameters. A step is evaluated from this many changes on each side of it.
_SIDE_LENGTH = 3
WINDOW_LENGTH = 2 * _SIDE_LENGTH + 2
_MAX_STEP_SECONDS = 4000
MIN_CORRECTION_SHARPNESS = 0.4
# Logistic weights for `get_offset_features`. See `models/faults.md` for their origin.
OFFSET_WEIGHTS = {
    "sharpness": 2.4,
    "isolation": 1.1,
    "relative_vapor_change": -2.5,
    "is_small": -2.0,
    "continuation": -2.5,
    "log_size": 2.3,
    "log_interval": 0.7,
    "intercept": -4.7,
}


@dataclass(frozen=True)
class Sample(Schema):
    """A reading that differs from the previous one. This class is part of the stored format."""

    timestamp: float
    value: float
    absolute_humidity: float | None  # g/m³
    # A window or fan has changed since the previous sample.
    has_airflow_changed: bool


@dataclass(frozen=True)
class LevelStep(Schema):
    """A sudden change of level, in the quantity's unit. This class is part of the stored format."""

    timestamp: float
    duration_seconds: float
    previous_value: float
    size: float
    # The natural logarithm of its size over that of the two adjacent changes, and of the other changes.
    sharpness: float
    isolation: float
    # The next change as a fraction of its size, from -1 to 1.
    next_change_fraction: float
    absolute_humidity_change: float  # g/m³
    has_airflow_changed: bool

    def reverts(self, earlier: LevelStep) -> bool:
        """Return whether this step approximately cancels the step `earlier`."""
        return 0.6 < -self.size / earlier.size < 1.6 and self.sharpness > MIN_CORRECTION_SHARPNESS


def find_central_step(samples: Sequence[Sample], min_size: float, noise: float) -> LevelStep | None:
    """Return the change in the middle of `WINDOW_LENGTH` samples, if it is large and persists.

    `min_size` and the typical change `noise` are in the quantity's unit.
    """
    before, after, next_sample = samples[_SIDE_LENGTH], samples[_SIDE_LENGTH + 1], samples[_SIDE_LENGTH + 2]
    duration = after.timestamp - before.timestamp
    if abs(after.value - before.value) < 0.7 * min_size or duration > _MAX_STEP_SECONDS:
        return None
    changes = [later.value - earlier.value for earlier, later in pairwise(samples)]
    previous_change, change, next_change = changes[_SIDE_LENGTH - 1 : _SIDE_LENGTH + 2]
    # Subtract the trend that both adjacent changes share.
    size = change - sorted([previous_change, next_change, 0.0])[1]
    if abs(size) < min_size or any(later / size < -0.65 for later in changes[_SIDE_LENGTH + 1 :]):
        return None
    distant_change = fmean(map(abs, changes[: _SIDE_LENGTH - 1] + changes[_SIDE_LENGTH + 2 :]))
    start_vapor, end_vapor = before.absolute_humidity, next_sample.absolute_humidity
    return LevelStep(
        after.timestamp,
        max(duration, STEP_SECONDS),
        before.value,
        size,
        sharpness=math.log(abs(size) / ((abs(previous_change) + abs(next_change)) / 2 + noise)),
        isolation=math.log(abs(size) / (distant_change + noise)),
        next_change_fraction=min(max(next_change / size, -1.0), 1.0),
        absolute_humidity_change=0.0 if start_vapor is None or end_vapor is None else end_vapor - start_vapor,
        # Ventilation that starts right after a real rise makes it look like a step.
        has_airflow_changed=after.has_airflow_changed or next_sample.has_airflow_changed,
    )


def get_offset_features(rise: LevelStep) -> dict[str, float]:
    """Return the features of a step of CO₂ whose size, in ppm, is positive."""
    return {
        "sharpness": rise.sharpness,
        "isolation": rise.isolation,
        # Occupants emit water vapor together with CO₂, which indicates a real rise.
        "relative_vapor_change": min(max(rise.absolute_humidity_change * 500 / rise.size, -0.5), 0.5),
        "is_small": float(rise.size < 150),
        # A rise that continues indicates an emission.
        "continuation": max(rise.next_change_fraction - 0.3, 0),
        "log_size": math.log(min(rise.size, 800) / 300),
        "log_interval": math.log(min(rise.duration_seconds / STEP_SECONDS, 3)),
        "intercept": 1.0,
    }


def calculate_offset_log_odds(rise: LevelStep) -> float:
    """Return the log odds that an upward step of CO₂ is a sensor offset."""
    return sum(OFFSET_WEIGHTS[name] * value for name, value in get_offset_features(rise).items())
