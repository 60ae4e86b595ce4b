"""Pairs consecutive CO₂ readings, at any reporting interval."""

import math
from dataclasses import dataclass

from ..core.quantities import Quantity
from ..timeseries.frame import STEP_SECONDS, Frame
from .baseline import Co2Baseline
from .generation_filter import ConcentrationChange
from .state import IntervalState, ReferenceState

_MAX_INTERVAL_SECONDS = 2 * 3600
# The noise from turbulent mixing, as a fraction of the excess CO₂.
_TURBULENCE_FRACTION = 0.008


@dataclass(slots=True)
class ReferenceSample:
    """The last CO₂ reading that was used, in ppm."""

    timestamp: float
    co2: float
    # Accumulated over the frames since `timestamp`.
    air_change_sum: float = 0.0
    frame_count: int = 0


class SampleIntervalTracker:
    """Skips held values, until the time without a report implies a constant concentration."""

    def __init__(self) -> None:
        self._reference: ReferenceSample | None = None
        self._typical_seconds = float(STEP_SECONDS)
        self._updated_at = 0.0
        self._air_changes = 0.0

    def measure_change(
        self, frame: Frame, air_changes: float, baseline_ppm: float, baseline: Co2Baseline
    ) -> ConcentrationChange | None:
        """Return the change since the reference sample, or None if `frame` has no usable reading."""
        # Because of frame averaging and sensor lag, the earlier frame's rate has more weight.
        earlier, self._air_changes = self._air_changes or air_changes, air_changes
        if (co2 := frame.means.get(Quantity.CO2)) is None:
            return None
        timestamp, reference = frame.timestamp, self._reference
        if fresh := Quantity.CO2 in frame.updated_quantities:
            self._typical_seconds += (min(timestamp - self._updated_at, 3600) - self._typical_seconds) / 8
            self._updated_at = timestamp
        if reference is None or timestamp - reference.timestamp > _MAX_INTERVAL_SECONDS:
            self._reference = ReferenceSample(timestamp, co2)
            return None
        reference.air_change_sum += 0.75 * earlier + 0.25 * air_changes
        reference.frame_count += 1
        if not fresh and timestamp - self._updated_at < 2 * self._typical_seconds:
            return None
        self._reference = ReferenceSample(timestamp, co2)
        hours, rate = (
            (timestamp - reference.timestamp) / 3600,
            reference.air_change_sum / reference.frame_count,
        )
        before = reference.co2 - baseline_ppm
        error = math.hypot(
            math.sqrt(2) * baseline.noise_ppm,
            _TURBULENCE_FRACTION * before,
            2 * baseline.uncertainty_ppm * -math.expm1(-rate * hours),
            0.5 * (air_changes - earlier) * STEP_SECONDS / 3600 * before,
        )
        return ConcentrationChange(before, co2 - baseline_ppm, hours, rate, error)

    def export_state(self) -> IntervalState:
        """Return a copy of the state to store."""
        reference = None
        if sample := self._reference:
            reference = ReferenceState(
                sample.timestamp, sample.co2, sample.air_change_sum, sample.frame_count
            )
        return IntervalState(reference, self._typical_seconds, self._updated_at, self._air_changes)

    def restore_state(self, state: IntervalState) -> None:
        """Continue from the result of `export_state`."""
        self._reference = None
        if sample := state.reference:
            self._reference = ReferenceSample(
                sample.timestamp, sample.co2, sample.air_change_sum, sample.frame_count
            )
        self._typical_seconds, self._updated_at = state.typical_seconds, state.updated_at
        self._air_changes = state.air_changes
