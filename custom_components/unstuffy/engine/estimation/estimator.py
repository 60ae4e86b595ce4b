"""The estimator's pipeline stage, which holds all of its state."""

import math
from dataclasses import replace

import numpy as np

from ..core.quantities import Quantity
from ..core.room_config import RoomConfig
from ..core.types import Estimate
from ..physics.mass_balance import OUTDOOR_CO2_PPM, PPM_PER_FRACTION
from ..physics.positions import TILTED, ActuatorPositions, Weather
from ..timeseries.frame import STEP_SECONDS, STEPS_PER_HOUR, Frame
from ..timeseries.history import History
from .baseline import Co2Baseline, estimate_baseline
from .estimate import RoomEstimate
from .evidence import RateEvidence
from .generation_filter import GenerationRateFilter
from .occupancy import OccupancyEstimator
from .opening_likelihood import WindowOpeningLikelihood
from .rates import CLOSED, get_ventilation_weights
from .sample_interval import SampleIntervalTracker
from .segments import SegmentExtractor
from .state import EstimatorState

_BASELINE_INTERVAL_STEPS = STEPS_PER_HOUR
_MAX_GAP_SECONDS = 2 * 3600
# The probability in each step that unmeasured ventilation begins.
_OPENING_WITHOUT_CONTACT = 0.006
_OPENING_BESIDE_CONTACT = 0.001
# With a smaller excess over the baseline, CO₂ does not identify the air change rate.
_SIGNIFICANT_EXCESS_PPM = 60.0
# An airing is inferred only after this excess in half of the last steps. A fall from a lower level may be the
# sensor's self-calibration, and one from a brief peak may be exhaled air.
_ELEVATED_EXCESS_PPM = 100.0
_ELEVATED_STEPS = 6
# Above this likelihood ratio, temperature and humidity alone indicate an open window; below it, the cause may
# be a thermostat. It needs the outdoor temperature, since air conditioning also cools and dries.
_DECISIVE_ODDS = 100.0
# The airing probabilities at which a window counts as open, and as closed again.
_OPEN_ABOVE = 0.85
_CLOSED_BELOW = 0.4
# With elevated CO₂, a room is not reported as empty before this many concentration changes.
_MIN_CHANGE_COUNT = 3


def _has_significant_excess(frame: Frame, baseline_ppm: float) -> bool:
    return frame.means.get(Quantity.CO2, 0.0) > baseline_ppm + _SIGNIFICANT_EXCESS_PPM


class RoomEstimator:
    """Estimates a room's baseline, rates, CO₂ generation and occupancy from its frames."""

    def __init__(self, spec: RoomConfig, history: History) -> None:
        self._spec = spec
        self._history = history
        self._baseline = Co2Baseline()
        self._evidence = RateEvidence(spec)
        self._extractor = SegmentExtractor(spec, history)
        self._occupancy = OccupancyEstimator(spec)
        self._filter = GenerationRateFilter(self._occupancy.typical_generation_rate)
        self._opening_likelihood = WindowOpeningLikelihood()
        self._intervals = SampleIntervalTracker()
        self._step_count = 0
        self._change_count = 0
        self._timestamp = self._co2_at = 0.0
        self._is_airing = False
        self._apply_rates()

    def step(self, frame: Frame) -> RoomEstimate:
        """Learn from `frame`, which the history must already contain, and return the estimate."""
        measured = frame.drop_quantities(frame.estimated)
        gap = frame.timestamp - self._timestamp
        self._timestamp = frame.timestamp
        if Quantity.CO2 in measured.means:
            if frame.timestamp - self._co2_at > _MAX_GAP_SECONDS:
                self._filter.reset()
                self._change_count = 0
            self._co2_at = frame.timestamp
        self._update_evidence(measured)
        drive = Weather.from_values(frame.means).window_drive
        outdoor_offset = frame.means.get(Quantity.OUTDOOR_CO2, OUTDOOR_CO2_PPM) - OUTDOOR_CO2_PPM
        baseline_ppm = self._baseline.ppm + outdoor_offset
        self._update_filter(measured, baseline_ppm, drive, after_gap=gap > STEP_SECONDS)
        return self._build_estimate(frame, baseline_ppm, drive)

    @property
    def baseline_ppm(self) -> float:
        """The CO₂ sensor's reading in outdoor air of `OUTDOOR_CO2_PPM`."""
        return self._baseline.ppm

    def has_measured(self, rate: str) -> bool:
        """Return whether the field `rate` of `AirChangeRates` has an observation or a calibration."""
        return self._evidence.counts[rate] > 0

    def apply_calibration(self, rate: str, estimate: Estimate, is_new: bool = True) -> None:
        """Use a guided test's `estimate` for the field `rate` of `AirChangeRates`. "fan" is full speed."""
        self._evidence.apply_calibration(rate, estimate, is_new)
        self._apply_rates()

    def remove_calibration(self, rate: str) -> None:
        """Remove the calibration of `rate`, if there is one."""
        self._evidence.remove_calibration(rate)
        self._apply_rates()

    def copy_calibrations(self, earlier: RoomEstimator) -> None:
        """Copy the calibrations and degradations of `earlier`, after relearning from a history."""
        self._evidence.copy_calibrations(earlier._evidence, self._history.end or 0.0)
        self._apply_rates()

    def reset_degradation(self, equipment: str) -> None:
        """Discard the evidence on `equipment` ("fan" or "purifier") from before its degradation."""
        self._evidence.reset_degradation(equipment)
        self._apply_rates()

    def replace_equipment(self, equipment: str) -> None:
        """Discard all evidence on `equipment` ("fan" or "purifier")."""
        self._evidence.replace_equipment(equipment)
        self._extractor.skip_history()
        self._apply_rates()

    def reset_baseline(self) -> None:
        """Estimate the baseline again, after the history's CO₂ was rescaled."""
        self._baseline = estimate_baseline(self._history)
        self._intervals = SampleIntervalTracker()

    def export_state(self) -> EstimatorState:
        """Return a copy of the state to store."""
        return EstimatorState(
            baseline=self._baseline,
            step_count=self._step_count,
            change_count=self._change_count,
            timestamp=self._timestamp,
            co2_at=self._co2_at,
            is_airing=self._is_airing,
            probabilities=self._filter.export_state(),
            evidence=self._evidence.export_state(),
            extractor=self._extractor.export_state(),
            occupancy=self._occupancy.export_state(),
            opening_likelihood=self._opening_likelihood.export_state(),
            intervals=self._intervals.export_state(),
        )

    def restore_state(self, state: EstimatorState) -> None:
        """Continue from the result of `export_state`."""
        self._baseline, self._is_airing = state.baseline, state.is_airing
        self._step_count, self._change_count = state.step_count, state.change_count
        self._timestamp, self._co2_at = state.timestamp, state.co2_at
        self._filter.restore_state(state.probabilities)
        self._evidence.restore_state(state.evidence)
        self._extractor.restore_state(state.extractor)
        self._occupancy.restore_state(state.occupancy)
        self._opening_likelihood.restore_state(state.opening_likelihood)
        self._intervals.restore_state(state.intervals)
        self._apply_rates()

    def _apply_rates(self) -> None:
        self.airflows = self._evidence.airflows
        contact = Quantity.WINDOW in self._spec.measured_quantities
        opening = _OPENING_BESIDE_CONTACT if contact else _OPENING_WITHOUT_CONTACT
        self._filter.set_airing_prior(opening, self.airflows.window.value)

    def _update_evidence(self, frame: Frame) -> None:
        self._step_count += 1
        co2 = frame.means.get(Quantity.CO2, math.inf)
        is_below_baseline = co2 < self._baseline.ppm - 3 * self._baseline.uncertainty_ppm
        if co2 < math.inf and self._step_count % (2 if is_below_baseline else _BASELINE_INTERVAL_STEPS) == 0:
            self._baseline = estimate_baseline(self._history)
        changed = self._evidence.register_windows(frame.means)
        if segments := self._extractor.extract_segments(
            self._baseline, self._evidence.rates, self._evidence.windows
        ):
            self._evidence.add(segments)
        if changed or segments:
            self._apply_rates()

    def _update_filter(self, frame: Frame, baseline_ppm: float, drive: float, after_gap: bool) -> None:
        odds = self._opening_likelihood.update(frame.means, after_gap)
        is_decisive = odds >= _DECISIVE_ODDS and Quantity.OUTDOOR_TEMPERATURE in frame.means
        if Quantity.WINDOW in frame.means:
            odds = 1.0
        elif not (is_decisive or self._is_airing or _has_significant_excess(frame, baseline_ppm)):
            odds = min(odds, 1.0)
        self._filter.predict(self._occupancy.get_state_weights(frame), odds)
        known_rate = self._evidence.rates.get_loss_rate(
            get_ventilation_weights(frame.means, self._evidence.windows, drive)
        )
        if change := self._intervals.measure_change(frame, known_rate, baseline_ppm, self._baseline):
            self._filter.update(change)
            self._change_count += 1
        self._is_airing = self._detect_airing(frame, baseline_ppm, is_decisive)

    def _detect_airing(self, frame: Frame, baseline_ppm: float, is_decisive: bool) -> bool:
        if Quantity.WINDOW in frame.latest or not self._spec.window_area_m2:
            return False
        if self._is_airing:
            return self._filter.airing_probability > _CLOSED_BELOW
        return self._filter.airing_probability > _OPEN_ABOVE and (
            is_decisive or self._was_co2_elevated(baseline_ppm)
        )

    def _was_co2_elevated(self, baseline_ppm: float) -> bool:
        is_elevated = (
            self._history.get_values(Quantity.CO2, _ELEVATED_STEPS) > baseline_ppm + _ELEVATED_EXCESS_PPM
        )
        return bool(is_elevated.mean() >= 0.5)

    def _build_estimate(self, frame: Frame, baseline_ppm: float, drive: float) -> RoomEstimate:
        extra = (
            self._filter.extra_air if self._is_airing or _has_significant_excess(frame, baseline_ppm) else 0.0
        )
        if self._is_airing:
            self._extractor.record_airing(frame.timestamp)
        known_rate = self._evidence.rates.get_loss_rate(
            get_ventilation_weights(frame.latest, self._evidence.windows, drive)
        )
        has_co2 = Quantity.CO2 in frame.means and Quantity.CO2 not in frame.estimated
        generation_rate = self._filter.generation_rate if has_co2 else None
        if generation_rate is None and Quantity.CO2 in frame.estimated:
            generation_rate = max(frame.means[Quantity.CO2] - baseline_ppm, 0.0) * (known_rate + extra)
        occupants = self._occupancy.estimate_count(frame, generation_rate, known_rate + extra)
        if not occupants and self._is_warming_up(frame, baseline_ppm):
            occupants = None
        return RoomEstimate(
            self.airflows,
            self._estimate_positions(frame, extra / drive),
            baseline_ppm,
            air_changes=known_rate + extra
            if generation_rate is not None or self.has_measured(CLOSED)
            else None,
            generation_m3h=None
            if generation_rate is None
            else generation_rate * self._spec.volume_m3 / PPM_PER_FRACTION,
            occupants=occupants,
            is_airing_inferred=self._is_airing,
            degraded_equipment=self._evidence.degraded_equipment,
            evidence_counts=self._evidence.counts,
        )

    def _is_warming_up(self, frame: Frame, baseline_ppm: float) -> bool:
        is_elevated = frame.means.get(Quantity.CO2, 0.0) > baseline_ppm + _ELEVATED_EXCESS_PPM
        return (
            is_elevated and self._change_count < _MIN_CHANGE_COUNT and Quantity.OCCUPANTS not in frame.latest
        )

    def _estimate_positions(self, frame: Frame, extra_on_mild_day: float) -> ActuatorPositions:
        positions = ActuatorPositions.from_values(frame.latest)
        tilted, wide = self.airflows.tilted.value, self.airflows.window.value
        if self._is_airing:
            return replace(positions, window=1.0 if extra_on_mild_day**2 > tilted * wide else TILTED)
        if positions.window and len(self._evidence.windows) > 1:
            window_values = {key: frame.latest.get(key, 0.0) for key in self._evidence.windows}
            rate = (
                self._evidence.rates.get_loss_rate(
                    get_ventilation_weights(window_values, list(window_values), 1.0)
                )
                - self.airflows.closed.value
            )
            return replace(positions, window=float(np.interp(rate, (0, tilted, wide), (0, TILTED, 1))))
        return positions
