"""Detects the faults of a CO₂ sensor.

These checks use the baseline: no room has less CO₂ than outdoor air, and most rooms approach it at times.
"""

from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from typing import override

from ...core.quantities import QUANTITY_SPECS, Quantity
from ...physics.psychrometrics import calculate_absolute_humidity
from ...timeseries.frame import STEP_HOURS, Frame
from .baseline import MIN_VALID_BASELINE, BaselineDriftDetector, LowReadingDetector
from .indicators import Eco2Detector
from .monitor import Fault, SensorMonitor
from .noise import is_caused_by_occupants
from .sensor_faults import FaultKind
from .state import Co2MonitorState, SensorMonitorState
from .steps import LevelStep, calculate_offset_log_odds

# Self-calibrating sensors clamp their readings to one of these minima, in ppm.
_CLAMP_VALUES = (400, 410)
# Tuning parameters.
_NEAR_BASELINE_PPM = 100.0
_AT_BASELINE_PPM = 60.0
# The log odds at which a step is tracked, is a fault, and is a fault after `_PERSISTENT_SECONDS`.
_TRACKED_LOG_ODDS, _FAULT_LOG_ODDS, _PERSISTENT_FAULT_LOG_ODDS = -2.0, 2.0, 1.0
_PERSISTENT_SECONDS = 2 * 3600
_MAX_LEARNED_LOG_ODDS = 5.0
# A sensor with a negative offset would not stay at the normal baseline for this long.
_SETTLING_SECONDS = 2.5 * 3600


class Co2SensorMonitor(SensorMonitor):
    """Also detects a low baseline, drift and eCO₂."""

    def __init__(self, suppressed_kinds: Collection[FaultKind], generation_rate: float) -> None:
        """`generation_rate` is that of the room's typical occupancy, in ppm/h."""
        super().__init__(Quantity.CO2)
        self._generation_rate = generation_rate
        self._suppressed_kinds = suppressed_kinds
        self._drift = BaselineDriftDetector()
        self._low = LowReadingDetector()
        self._eco2 = Eco2Detector()
        self._offset_log_odds = 0.0
        # The highest log odds that real rises in this room have reached. An offset must exceed them.
        self._min_offset_log_odds = 0.0
        self._last_off_baseline_at = 0.0
        self._lowest_reading = QUANTITY_SPECS[Quantity.CO2].maximum

    @override
    def export_state(self) -> SensorMonitorState:
        co2 = Co2MonitorState(
            baseline=self._drift.baseline,
            block_minima=tuple(self._drift.block_minima),
            block_frame_count=self._drift.block_frame_count,
            drift_origin=self._drift.drift_origin,
            low_since=self._low.since,
            last_low_at=self._low.last_low_at,
            low_deficit=self._low.deficit,
            may_be_recalibrated=self._low.may_be_recalibrated,
            last_reading_at=self._low.last_timestamp,
            last_reading=self._low.last_ppm,
            offset_log_odds=self._offset_log_odds,
            min_offset_log_odds=self._min_offset_log_odds,
            last_off_baseline_at=self._last_off_baseline_at,
            lowest_reading=self._lowest_reading,
            voc_agreement=self._eco2.agreement,
            is_eco2=self._eco2.is_detected,
            last_co2=self._eco2.co2,
            last_voc=self._eco2.voc,
            last_co2_change=self._eco2.co2_change,
            last_voc_change=self._eco2.voc_change,
        )
        return replace(super().export_state(), co2=co2)

    @override
    def restore_state(self, state: SensorMonitorState) -> None:
        super().restore_state(state)
        if (co2 := state.co2) is None:
            return
        self._drift = BaselineDriftDetector(
            co2.baseline, list(co2.block_minima), co2.block_frame_count, co2.drift_origin
        )
        self._low = LowReadingDetector(
            co2.low_since,
            co2.last_low_at,
            co2.low_deficit,
            co2.may_be_recalibrated,
            co2.last_reading_at,
            co2.last_reading,
        )
        self._eco2 = Eco2Detector(
            co2.voc_agreement,
            co2.is_eco2,
            co2.last_co2,
            co2.last_voc,
            co2.last_co2_change,
            co2.last_voc_change,
        )
        self._offset_log_odds, self._min_offset_log_odds = co2.offset_log_odds, co2.min_offset_log_odds
        self._last_off_baseline_at, self._lowest_reading = co2.last_off_baseline_at, co2.lowest_reading

    @override
    def _may_be_constant(self) -> bool:
        ppm = self._samples[-1].value
        is_at_minimum = self._is_near_baseline() and MIN_VALID_BASELINE < ppm <= self._lowest_reading + 1
        return is_at_minimum or ppm in _CLAMP_VALUES

    @override
    def _is_near_baseline(self) -> bool:
        return self._get_excess(self._samples[-1].value) < _NEAR_BASELINE_PPM

    @override
    def _get_excess(self, value: float) -> float:
        return value - self._drift.baseline

    @override
    def _get_absolute_humidity(self, frame: Frame) -> float | None:
        celsius, percent = frame.latest.get(Quantity.TEMPERATURE), frame.latest.get(Quantity.HUMIDITY)
        return None if celsius is None or percent is None else calculate_absolute_humidity(celsius, percent)

    @override
    def _is_fluctuation_explained(self) -> bool:
        return super()._is_fluctuation_explained() or is_caused_by_occupants(
            self._samples, self._drift.baseline
        )

    @override
    def _handle_step(self, step: LevelStep) -> None:
        if (self._offset and step.reverts(self._offset)) or self._low.is_corrected_by(step):
            self._offset, self._low.since = None, 0.0
        elif self._is_warmed_up and not self._low.since and not self._is_step_explained(step):
            log_odds = calculate_offset_log_odds(step)
            if log_odds > (self._offset_log_odds if self._offset else _TRACKED_LOG_ODDS):
                self._offset, self._offset_log_odds = step, log_odds

    @override
    def _detect_level_fault(self, frame: Frame) -> Fault | None:
        timestamp = frame.timestamp
        if Quantity.CO2 in frame.latest:
            self._update_level(frame, timestamp)
        if self._low.since:
            return Fault(FaultKind.LOW_FLOOR, self._low.since)
        if self._offset and self._has_offset_fault(timestamp):
            return Fault(FaultKind.JUMPED, self._offset.timestamp)
        if self._eco2.is_detected and FaultKind.ECO2 not in self._suppressed_kinds:
            return Fault(FaultKind.ECO2, timestamp)
        return None if self._drift.drift_origin is None else Fault(FaultKind.DRIFTING, timestamp)

    def _is_step_explained(self, step: LevelStep) -> bool:
        # Any drop may be a short airing between two readings. A negative offset shows as a low baseline.
        hours = min(step.duration_seconds / 3600, self._frames_per_reading * STEP_HOURS)
        max_real_rise = self._generation_rate * hours
        return step.size < max_real_rise or step.has_airflow_changed or self._drift.is_valid_after(step)

    def _update_level(self, frame: Frame, timestamp: float) -> None:
        samples, constant_frame_count = self._samples, self._flatline.frame_count
        ppm = newest = samples[-1].value
        if len(samples) > 2 and constant_frame_count <= self._frames_per_reading + 1:
            ppm = sorted([samples[-3].value, samples[-2].value, newest])[1]
        elif constant_frame_count < 3:
            return
        if abs(self._get_excess(ppm)) > _AT_BASELINE_PPM:
            self._last_off_baseline_at = timestamp
        if FaultKind.LOW_FLOOR not in self._suppressed_kinds:
            self._update_low_readings(timestamp, ppm)
        if self._offset and self._get_excess(ppm) < 0.7 * self._offset.size:
            self._end_offset(self._offset, timestamp)
        if not self._low.since and not self._has_offset_fault(timestamp):
            self._drift.update(ppm)
            if MIN_VALID_BASELINE < newest < self._lowest_reading:
                self._lowest_reading = newest
        if not constant_frame_count and Quantity.VOC in frame.latest:
            self._eco2.update(newest, frame.latest[Quantity.VOC])

    def _update_low_readings(self, timestamp: float, ppm: float) -> None:
        low = self._low
        low.update(timestamp, ppm, self._drift.baseline if self._is_warmed_up else None)
        is_settled = timestamp - max(self._last_off_baseline_at, low.last_low_at) > _SETTLING_SECONDS
        is_new_sensor_valid = not self._has_enough_reversals and ppm > MIN_VALID_BASELINE
        if (is_settled and low.may_be_recalibrated) or is_new_sensor_valid:
            low.since = 0.0

    def _end_offset(self, offset: LevelStep, timestamp: float) -> None:
        # A rise that decayed without a reverse step was real, and can recur in this room.
        drops = (earlier.value - later.value for earlier, later in pairwise(self._samples))
        if not any(drop / offset.size > 0.7 for drop in drops):
            learned = min(self._offset_log_odds + 0.5, _MAX_LEARNED_LOG_ODDS)
            self._min_offset_log_odds = max(self._min_offset_log_odds, learned)
        self._offset, self._last_fault_at = None, timestamp

    def _has_offset_fault(self, timestamp: float) -> bool:
        if not self._offset:
            return False
        is_persistent = timestamp - self._offset.timestamp > _PERSISTENT_SECONDS
        threshold = _PERSISTENT_FAULT_LOG_ODDS if is_persistent else _FAULT_LOG_ODDS
        return self._offset_log_odds >= max(threshold, self._min_offset_log_odds)
