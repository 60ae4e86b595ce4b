"""Detects the faults that a sensor of any quantity can have."""

import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

from ...core.quantities import Quantity
from ...timeseries.frame import STEP_SECONDS, STEPS_PER_DAY, STEPS_PER_HOUR, Frame
from ...timeseries.statistics import RunningQuantiles
from .indicators import AirflowChangeDetector, DropoutDetector, FlatlineDetector
from .noise import MIN_REVERSAL_PPM, OCCUPIED_EXCESS_PPM, calculate_reversal_amplitude, is_noise
from .sensor_faults import FaultKind
from .state import SensorMonitorState
from .steps import WINDOW_LENGTH, LevelStep, Sample, find_central_step

# Tuning parameters. A sensor's statistics are used once it has this many frames and reversals. Synthetic
# series without noise never reach the latter.
_WARM_UP_FRAME_COUNT = 2 * STEPS_PER_DAY
_WARM_UP_REVERSAL_COUNT = 30
_MIN_OFFSET_SHARPNESS = math.log(12)
_OFFSET_TIMEOUT_SECONDS = 3 * 86400
# Over a longer window, real changes of the air reverse as often as noise does.
_MAX_NOISE_WINDOW_SECONDS = 4 * 3600
# Noise has ended when the value is constant for this many frames.
_NOISE_END_FRAME_COUNT = STEPS_PER_HOUR + 3
# The excess, in scaled ppm, that the noise model assumes for quantities without a baseline.
_NEUTRAL_EXCESS = 100.0


@dataclass(frozen=True)
class FaultThresholds:
    """The tuning parameters of one quantity, in its unit. The defaults disable a check."""

    min_stuck_hours: float = math.inf
    # Working sensors may be constant for days at or beyond these values.
    constant_below: float = -math.inf
    constant_above: float = math.inf
    # The reversal amplitude that is equivalent to 1 ppm of CO₂.
    noise_scale: float = math.inf
    min_step: float = math.inf
    # The real value can rise in one step and stay there, as humidity does in a shower.
    allows_upward_steps: bool = False


_PARTICLE_THRESHOLDS = FaultThresholds(min_stuck_hours=12, constant_below=10)
FAULT_THRESHOLDS = {
    Quantity.CO2: FaultThresholds(min_stuck_hours=3, noise_scale=1, min_step=110),
    Quantity.TEMPERATURE: FaultThresholds(min_stuck_hours=18, noise_scale=0.015, min_step=4),
    # A cycling air conditioner moves the humidity by several percentage points.
    Quantity.HUMIDITY: FaultThresholds(
        min_stuck_hours=20, constant_above=99, noise_scale=0.15, min_step=15, allows_upward_steps=True
    ),
    Quantity.PM1: _PARTICLE_THRESHOLDS,
    Quantity.PM25: _PARTICLE_THRESHOLDS,
    Quantity.PM10: _PARTICLE_THRESHOLDS,
    # VOC indices converge to 100, and the iAQ-Core's minimum is 125 ppb.
    Quantity.VOC: FaultThresholds(min_stuck_hours=12, constant_below=125),
    Quantity.ILLUMINANCE: FaultThresholds(),
}


class Fault(NamedTuple):
    """A fault, and the timestamp of its first affected reading."""

    kind: FaultKind
    onset: float


class SensorMonitor:
    """Detects invalid, stuck and noisy readings, and offsets, in the frames of one quantity."""

    def __init__(self, quantity: Quantity) -> None:
        self._quantity = quantity
        self._thresholds = FAULT_THRESHOLDS[quantity]
        self._samples: deque[Sample] = deque(maxlen=WINDOW_LENGTH)
        self._reversals = RunningQuantiles(0.01, memory_length=14 * STEPS_PER_DAY)
        self._dropouts = DropoutDetector()
        self._flatline = FlatlineDetector()
        self._airflow = AirflowChangeDetector()
        self._offset: LevelStep | None = None
        self._frame_count = self._reversal_count = 0
        self._frames_per_reading = 1.0
        self._typical_change = self._typical_reversal = 0.0
        # The step that ends a fault must not be detected as an offset.
        self._last_fault_at = 0.0
        self._noisy_since = 0.0

    def step(self, frame: Frame) -> Fault | None:
        """Process `frame`, and return the sensor's active fault."""
        value, timestamp = frame.latest.get(self._quantity), frame.timestamp
        self._dropouts.update(self._quantity in frame.rejected, self._frames_per_reading)
        self._airflow.update(frame.means, self._frames_per_reading)
        if value is not None:
            self._frame_count += 1
            if self._samples and value == self._samples[-1].value:
                self._flatline.frame_count += 1
                if self._flatline.frame_count > _NOISE_END_FRAME_COUNT:
                    self._noisy_since = 0.0
            else:
                humidity = self._get_absolute_humidity(frame)
                self._add_sample(Sample(timestamp, value, humidity, self._airflow.has_changed))
                self._airflow.has_changed = False
        if self._dropouts.is_detected:
            return Fault(FaultKind.IMPOSSIBLE, timestamp)
        if not self._samples:
            return None
        if self._is_stuck():
            self._last_fault_at = timestamp
            return Fault(FaultKind.STUCK, self._samples[-1].timestamp)
        if self._noisy_since:
            self._last_fault_at = timestamp
            return Fault(FaultKind.NOISY, self._noisy_since)
        return self._detect_level_fault(frame)

    def export_state(self) -> SensorMonitorState:
        """Return a copy of the state."""
        return SensorMonitorState(
            samples=tuple(self._samples),
            reversal_histogram=self._reversals.histogram.copy(),
            offset=self._offset,
            frame_count=self._frame_count,
            reversal_count=self._reversal_count,
            frames_per_reading=self._frames_per_reading,
            typical_change=self._typical_change,
            typical_reversal=self._typical_reversal,
            last_fault_at=self._last_fault_at,
            noisy_since=self._noisy_since,
            invalid_frame_count=self._dropouts.invalid_frame_count,
            has_dropout=self._dropouts.is_detected,
            dropout_count=self._dropouts.dropout_count,
            valid_frame_count=self._dropouts.valid_frame_count,
            constant_frame_count=self._flatline.frame_count,
            longest_constant_runs=tuple(self._flatline.longest_runs),
            last_window=self._airflow.window,
            last_fan=self._airflow.fan,
            has_airflow_changed=self._airflow.has_changed,
            co2=None,
        )

    def restore_state(self, state: SensorMonitorState) -> None:
        """Restore the result of `export_state`."""
        self._samples = deque(state.samples, WINDOW_LENGTH)
        self._reversals.histogram = state.reversal_histogram.copy()
        self._offset = state.offset
        self._frame_count, self._reversal_count = state.frame_count, state.reversal_count
        self._frames_per_reading = state.frames_per_reading
        self._typical_change, self._typical_reversal = state.typical_change, state.typical_reversal
        self._last_fault_at, self._noisy_since = state.last_fault_at, state.noisy_since
        self._dropouts = DropoutDetector(
            state.invalid_frame_count, state.has_dropout, state.dropout_count, state.valid_frame_count
        )
        self._flatline = FlatlineDetector(state.constant_frame_count, list(state.longest_constant_runs))
        self._airflow = AirflowChangeDetector(state.last_window, state.last_fan, state.has_airflow_changed)

    @property
    def _is_warmed_up(self) -> bool:
        return self._frame_count >= _WARM_UP_FRAME_COUNT and self._has_enough_reversals

    @property
    def _has_enough_reversals(self) -> bool:
        return self._reversal_count >= _WARM_UP_REVERSAL_COUNT

    def _add_sample(self, sample: Sample) -> None:
        samples, min_step = self._samples, self._thresholds.min_step
        if samples:
            change = abs(sample.value - samples[-1].value)
            # A large change after a constant run shows that the sensor was stuck or silent.
            is_real = change <= 3 * self._typical_change and not self._may_be_constant()
            self._flatline.end_run(self._is_near_baseline(), is_real)
            interval = min((sample.timestamp - samples[-1].timestamp) / STEP_SECONDS, STEPS_PER_HOUR)
            self._frames_per_reading += (interval - self._frames_per_reading) / 20
            # This stochastic approximation converges to about the median.
            factor = 1.01 if change > self._typical_change else 0.99
            self._typical_change = self._typical_change * factor or change
        samples.append(sample)
        if len(samples) > 2:
            self._update_noise(samples[-2].value - samples[-3].value, sample.value - samples[-2].value)
        if len(samples) == WINDOW_LENGTH and min_step < math.inf:
            step = find_central_step(samples, min_step, self._typical_change + min_step / 30)
            if step and step.timestamp > self._last_fault_at + STEP_SECONDS:
                self._handle_step(step)

    def _update_noise(self, previous_change: float, change: float) -> None:
        samples, scale = self._samples, self._thresholds.noise_scale
        amplitude = calculate_reversal_amplitude(previous_change, change)
        self._reversal_count += 0 < amplitude < self._thresholds.min_step
        if scale == math.inf:
            return
        was_noisy = bool(self._noisy_since)
        # An occupied room's fluctuations are learned even during a fault, or a false alarm would recur.
        if not was_noisy or self._get_excess(min(sample.value for sample in samples)) > OCCUPIED_EXCESS_PPM:
            self._reversals.add(amplitude / scale)
        if was_noisy or (abs(change) > 2 * MIN_REVERSAL_PPM * scale and self._is_warmed_up):
            values = [sample.value / scale for sample in samples]
            is_sparse = samples[-1].timestamp - samples[1].timestamp > _MAX_NOISE_WINDOW_SECONDS
            excess = self._get_excess(min(values))
            if is_sparse or not is_noise(values, self._typical_reversal, excess, was_noisy):
                self._noisy_since = 0.0
            elif not was_noisy and not self._is_fluctuation_explained():
                self._noisy_since = samples[1].timestamp
                # The first change of the noise may have been detected as an offset.
                if self._offset and self._offset.timestamp >= samples[0].timestamp:
                    self._offset = None
        elif amplitude and not self._reversal_count % 16:
            self._typical_reversal = self._reversals.get_quantile(0.97)

    def _is_stuck(self) -> bool:
        min_frame_count = self._thresholds.min_stuck_hours * STEPS_PER_HOUR
        return (
            self._flatline.frame_count > min_frame_count
            and self._is_warmed_up
            and not self._may_be_constant()
            and self._flatline.is_too_long(self._is_near_baseline(), min_frame_count)
        )

    # The CO₂ monitor overrides the following methods.

    def _is_fluctuation_explained(self) -> bool:
        return any(sample.has_airflow_changed for sample in self._samples)

    def _get_excess(self, value: float) -> float:
        return _NEUTRAL_EXCESS

    def _may_be_constant(self) -> bool:
        return not self._thresholds.constant_below < self._samples[-1].value < self._thresholds.constant_above

    def _is_near_baseline(self) -> bool:
        return False

    def _get_absolute_humidity(self, frame: Frame) -> float | None:
        return None

    def _handle_step(self, step: LevelStep) -> None:
        if self._offset and step.reverts(self._offset):
            self._offset = None
        elif (
            self._is_warmed_up
            and not self._offset
            and not step.has_airflow_changed
            and min(step.sharpness, step.isolation) > _MIN_OFFSET_SHARPNESS
            and not self._may_be_constant()
        ):
            self._offset = step

    def _detect_level_fault(self, frame: Frame) -> Fault | None:
        if not (offset := self._offset):
            return None
        has_recovered = (self._samples[-1].value - offset.previous_value) / offset.size < 0.3
        if has_recovered or frame.timestamp - offset.timestamp > _OFFSET_TIMEOUT_SECONDS:
            self._offset, self._last_fault_at = None, frame.timestamp
            return None
        # An allowed step is tracked too, so that its reversal is not detected as an offset.
        if self._thresholds.allows_upward_steps and offset.size > 0:
            return None
        return Fault(FaultKind.JUMPED, offset.timestamp)
