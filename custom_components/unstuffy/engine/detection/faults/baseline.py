"""Tracks the baseline that a room's CO₂ returns to, and detects drift and readings far below it.

This baseline is separate from the estimator's on purpose, since that one follows a drifting sensor. All
concentrations are in ppm, and all constants are tuning parameters.
"""

from dataclasses import dataclass, field

import numpy as np

from ...core.types import FloatArray
from ...physics.mass_balance import OUTDOOR_CO2_PPM
from ...timeseries.frame import STEPS_PER_HOUR
from .steps import MIN_CORRECTION_SHARPNESS, LevelStep

_FRAMES_PER_BLOCK = 3 * STEPS_PER_HOUR
_BLOCKS_PER_DAY = 8
_RETAINED_DAYS = 42
_MIN_DRIFT_DAYS = 4
_STEADY_BLOCK_COUNT = 12
# The range in which working sensors measure outdoor air.
MIN_VALID_BASELINE, _MAX_VALID_BASELINE = 330.0, 600.0
_MIN_POSSIBLE_READING = 300.0
_LOW_READING_TIMEOUT_SECONDS = 86400
_MIN_OUTAGE_SECONDS = 1800
# Pairs of a number of days, and the rise of their lowest reading that counts as drift.
_DRIFT_THRESHOLDS = ((1, 260), (2, 210), (4, 170))
# A reading this close to the earlier baseline ends a drift.
_RECOVERY_MARGIN = 130.0


@dataclass(slots=True)
class BaselineDriftDetector:
    """Estimates the baseline from the minimum of each three-hour block of frames that have readings."""

    baseline: float = OUTDOOR_CO2_PPM
    block_minima: list[float] = field(default_factory=list)
    block_frame_count: int = 0
    # The baseline before the drift, while one is detected.
    drift_origin: float | None = None

    def is_valid_after(self, step: LevelStep) -> bool:
        """Return whether the baseline is in the valid range after `step`, as it is after a calibration."""
        # The newest blocks may already contain the step.
        earlier = min(self.block_minima[-_BLOCKS_PER_DAY - 2 : -2], default=self.baseline)
        shifted = (self.baseline + step.size, earlier + step.size)
        return any(MIN_VALID_BASELINE < baseline < _MAX_VALID_BASELINE for baseline in shifted)

    def update(self, ppm: float) -> None:
        """Process one frame's median-filtered reading."""
        if not self.block_frame_count:
            self.block_minima = [*self.block_minima[1 - _RETAINED_DAYS * _BLOCKS_PER_DAY :], ppm]
        minima = self.block_minima
        minima[-1] = min(minima[-1], ppm)
        self.baseline = min(self.baseline, ppm + _RECOVERY_MARGIN)
        self.block_frame_count = (self.block_frame_count + 1) % _FRAMES_PER_BLOCK
        if self.drift_origin is not None and ppm < self.drift_origin + _RECOVERY_MARGIN:
            self.drift_origin = None
        if self.block_frame_count or len(minima) < _BLOCKS_PER_DAY:
            return
        daily = np.array(minima[len(minima) % _BLOCKS_PER_DAY :]).reshape(-1, _BLOCKS_PER_DAY).min(axis=1)
        last_week = np.sort(daily[-7:])
        self.baseline = float(last_week[len(last_week) // 4])
        if self.drift_origin is None and len(daily) >= _MIN_DRIFT_DAYS:
            recent_minima = minima[-_STEADY_BLOCK_COUNT:]
            self.drift_origin = _find_daily_drift(daily) or _find_steady_drift(daily, recent_minima)


@dataclass(slots=True)
class LowReadingDetector:
    """Detects readings far below outdoor air. Occupants mask such an offset, so the fault lasts for a day."""

    since: float = 0.0
    last_low_at: float = 0.0
    deficit: float = 0.0
    # Since the last low reading, there was an outage or a sudden rise by much of the deficit.
    may_be_recalibrated: bool = False
    last_timestamp: float = 0.0
    last_ppm: float = 0.0

    def update(self, timestamp: float, ppm: float, baseline: float | None) -> None:
        """Process a median-filtered reading. `baseline` is None while it is not yet known."""
        had_outage = timestamp - self.last_timestamp > _MIN_OUTAGE_SECONDS
        self.may_be_recalibrated |= had_outage or ppm - self.last_ppm > 0.4 * self.deficit
        self.last_timestamp, self.last_ppm = timestamp, ppm
        if ppm < _MIN_POSSIBLE_READING or (baseline and ppm < min(baseline - 110, MIN_VALID_BASELINE)):
            deficit = max(baseline or 0, OUTDOOR_CO2_PPM) - ppm
            self.deficit = max(self.deficit, deficit) if self.since else deficit
            self.since, self.last_low_at, self.may_be_recalibrated = self.since or timestamp, timestamp, False
        elif timestamp - self.last_low_at > _LOW_READING_TIMEOUT_SECONDS:
            self.since = 0.0

    def is_corrected_by(self, step: LevelStep) -> bool:
        """Return whether `step` compensates for most of the deficit."""
        if (
            step.timestamp - self.last_low_at > _LOW_READING_TIMEOUT_SECONDS
            or step.sharpness < MIN_CORRECTION_SHARPNESS
            or step.next_change_fraction > 0.4
        ):
            return False
        return step.size > 0.6 * self.deficit and (bool(self.since) or step.size < 1.6 * self.deficit)


def _get_older_half(daily_minima: FloatArray) -> FloatArray:
    return daily_minima[: max(len(daily_minima) // 2, 3)]


def _find_daily_drift(daily_minima: FloatArray) -> float | None:
    """Return the earlier baseline if `daily_minima` have risen from it in small daily increments.

    A room that stays closed or occupied reaches its higher level within a day or two instead.
    """
    if daily_minima[-1] < _MAX_VALID_BASELINE:
        return None
    older = np.sort(_get_older_half(daily_minima))
    baseline, upper_quantile = older[len(older) // 2], older[len(older) * 4 // 5]
    # Element i is the lowest reading of the last i + 1 days.
    trailing_minima = np.maximum(np.minimum.accumulate(daily_minima[::-1]), baseline)
    increments = trailing_minima - np.append(trailing_minima[1:], baseline)
    for day_count, min_rise in _DRIFT_THRESHOLDS:
        rise = trailing_minima[day_count - 1] - baseline
        is_gradual = increments[day_count - 1 :].max() < 0.5 * rise
        if is_gradual and rise > min_rise + 0.6 * (upper_quantile - baseline):
            return float(baseline)
    return None


def _find_steady_drift(daily_minima: FloatArray, block_minima: list[float]) -> float | None:
    """Return the earlier baseline if `block_minima` are nearly constant far above it, and still rising.

    The CO₂ of an empty room decays, and that of an occupied room follows a daily cycle.
    """
    baseline, lowest = float(np.quantile(_get_older_half(daily_minima), 0.25)), min(block_minima)
    is_steady = max(block_minima) - lowest < 100 and lowest > max(baseline + 250, _MAX_VALID_BASELINE)
    return baseline if is_steady and min(block_minima[-4:]) > max(block_minima[:4]) + 5 else None
