"""Small incremental detectors that the sensor monitors combine. All constants are tuning parameters."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from ...core.quantities import Quantity
from ...timeseries.frame import STEPS_PER_DAY, STEPS_PER_HOUR

_PROBATION_FRAME_COUNT = 6 * STEPS_PER_HOUR
# The longest constant run has a half-life of 14 days.
_RUN_DECAY_PER_FRAME = 0.5 ** (1 / (14 * STEPS_PER_DAY))
_RUN_MARGIN_FACTOR = 1.8
_MAX_RUN_FRAME_COUNT = 4 * STEPS_PER_DAY
_SLOW_FRAMES_PER_READING = 1.5
_MIN_POSITION_CHANGE = 0.05
_ECO2_ON_AGREEMENT, _ECO2_OFF_AGREEMENT = 0.8, 0.5
# The eCO₂ of the CCS811, SGP30 and ENS160 is never below 400 ppm.
_MIN_ECO2_PPM = 399


@dataclass(slots=True)
class DropoutDetector:
    """Detects invalid readings that last longer than a power-on glitch."""

    invalid_frame_count: int = 0
    is_detected: bool = False
    # After a second dropout, the fault stays until `_PROBATION_FRAME_COUNT` consecutive frames are valid.
    dropout_count: int = 0
    valid_frame_count: int = 0

    def update(self, is_invalid: bool, frames_per_reading: float) -> None:
        """Process one frame."""
        threshold, count = max(4, round(frames_per_reading) + 2), self.invalid_frame_count
        self.invalid_frame_count = min(count + 1, threshold) if is_invalid else count // 2
        self.valid_frame_count = 0 if is_invalid else self.valid_frame_count + 1
        if self.valid_frame_count >= _PROBATION_FRAME_COUNT:
            self.dropout_count = 0
        if self.is_detected:
            self.is_detected = self.invalid_frame_count > 0 or self.dropout_count > 1
        elif self.invalid_frame_count >= threshold:
            self.is_detected, self.dropout_count = True, self.dropout_count + 1


@dataclass(slots=True)
class FlatlineDetector:
    """Detects a constant value that lasts much longer than the sensor's earlier constant runs."""

    frame_count: int = 0
    # In frames, indexed by `is_near_baseline`, because the air changes least near the baseline.
    longest_runs: list[float] = field(default_factory=lambda: [0.0, 0.0])

    def is_too_long(self, is_near_baseline: bool, min_frame_count: float) -> bool:
        """Return whether the current run exceeds both `min_frame_count` and the learned limit."""
        learned_limit = min(_RUN_MARGIN_FACTOR * self.longest_runs[is_near_baseline], _MAX_RUN_FRAME_COUNT)
        return self.frame_count > max(min_frame_count * (1.5 if is_near_baseline else 1), learned_limit)

    def end_run(self, is_near_baseline: bool, is_real: bool) -> None:
        """End the current run. Its length is learned only if the air really was constant (`is_real`)."""
        decayed = self.longest_runs[is_near_baseline] * _RUN_DECAY_PER_FRAME ** (self.frame_count + 1)
        self.longest_runs[is_near_baseline] = max(decayed, self.frame_count if is_real else 0)
        self.frame_count = 0


@dataclass(slots=True)
class AirflowChangeDetector:
    """Detects that a window or fan has changed since the sensor's last sample."""

    window: float | None = None
    fan: float | None = None
    has_changed: bool = False

    def update(self, means: Mapping[str, float], frames_per_reading: float) -> None:
        """Process a frame's means, which also show a window that was closed again before the frame's end."""
        window, fan = means.get(Quantity.WINDOW), means.get(Quantity.FAN)
        # A fan's effect is a step only for a slow sensor. A fast sensor's noise may have switched the fan.
        is_slow = frames_per_reading > _SLOW_FRAMES_PER_READING
        self.has_changed |= _has_moved(window, self.window) or (is_slow and _has_moved(fan, self.fan))
        self.window, self.fan = window, fan


def _has_moved(position: float | None, previous: float | None) -> bool:
    return position is not None and previous is not None and abs(position - previous) > _MIN_POSITION_CHANGE


@dataclass(slots=True)
class Eco2Detector:
    """Detects "CO₂" that a metal-oxide sensor derives from its VOC signal.

    Two independent sensors share trends, but not the sign of each second difference.
    """

    # The moving average, over about a day of samples, of +1 for equal signs and -1 for opposite ones.
    agreement: float = 0.0
    is_detected: bool = False
    co2: float = 0.0
    voc: float = 0.0
    co2_change: float = 0.0
    voc_change: float = 0.0

    def update(self, co2: float, voc: float) -> None:
        """Process a frame in which CO₂ changed."""
        co2_change, voc_change = co2 - self.co2, voc - self.voc
        product = (co2_change - self.co2_change) * (voc_change - self.voc_change)
        self.co2, self.voc, self.co2_change, self.voc_change = co2, voc, co2_change, voc_change
        if co2 < _MIN_ECO2_PPM:
            self.agreement = 0.0
        elif product:
            self.agreement += (math.copysign(1, product) - self.agreement) / STEPS_PER_DAY
        self.is_detected = self.agreement > (_ECO2_OFF_AGREEMENT if self.is_detected else _ECO2_ON_AGREEMENT)
