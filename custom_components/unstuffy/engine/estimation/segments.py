"""Extracts rate observations from a room's recent history."""

import math
from collections.abc import Mapping

import numpy as np

from ..core.quantities import Quantity
from ..core.room_config import RoomConfig
from ..core.types import FloatArray
from ..timeseries.frame import STEP_SECONDS
from ..timeseries.history import History
from .airing_fit import AFTER_STEPS, BEFORE_STEPS, MAX_AIRING_STEPS, find_measured_airings, fit_airing
from .baseline import Co2Baseline, find_calibration_jumps, get_compensated_co2
from .decay_fit import MIN_RANGE_PPM, AsymptotePrior, fit_decay_rate
from .evidence import ExtractedSegments
from .history_window import WINDOW_STEPS, HistoryWindow
from .particles import QUIET_ROWS, calculate_background_ratio, fit_particle_decays
from .pooling import RateObservation
from .rates import RateDistribution
from .state import ExtractorState

_INTERVAL_SECONDS = 3 * 3600
# The additional error of a rising segment, whose shape is distorted by gradual arrivals.
_RISE_LOG_STD = 0.25
# The additional error for each 1/h, because the tail of a fast decay mostly reflects mixing.
_MIXING_HOURS = 0.04


class SegmentExtractor:
    """Processes each part of the history exactly once."""

    def __init__(self, spec: RoomConfig, history: History) -> None:
        self._spec = spec
        self._history = history
        self._due_at = 0.0
        # The timestamp up to which each kind of evidence has been extracted.
        self._processed_until = dict.fromkeys(("co2", "pm25", "airings", "ratio"), 0.0)
        # The timestamps of the first and last frame of each inferred airing.
        self._airings: list[list[float]] = []

    def record_airing(self, timestamp: float) -> None:
        """Record that an open window was inferred in the frame that ends at `timestamp`."""
        if self._airings and timestamp - self._airings[-1][1] <= 2 * STEP_SECONDS:
            self._airings[-1][1] = timestamp
        else:
            self._airings.append([timestamp, timestamp])

    def extract_segments(
        self, baseline: Co2Baseline, rates: RateDistribution, windows: list[str]
    ) -> ExtractedSegments | None:
        """Return the new evidence every `_INTERVAL_SECONDS`, and None in between."""
        if (timestamp := self._history.end or 0.0) < self._due_at:
            return None
        self._due_at = timestamp + _INTERVAL_SECONDS
        recent = HistoryWindow(self._spec, self._history, windows)
        self._airings = [period for period in self._airings if period[1] >= recent.timestamps[0]]
        segments = ExtractedSegments()
        if Quantity.CO2 in self._history:
            excess = self._get_co2_excess(baseline)
            segments.observations.extend(self._fit_co2_segments(recent, excess, baseline))
            segments.observations.extend(self._fit_airings(recent, excess, baseline, rates))
        if Quantity.PM25 in self._history:
            self._add_particle_evidence(recent, segments)
        return segments

    def skip_history(self) -> None:
        """Exclude the history so far from further extraction."""
        self._processed_until = dict.fromkeys(self._processed_until, self._history.end or 0.0)

    def export_state(self) -> ExtractorState:
        """Return a copy of the state to store."""
        return ExtractorState(self._due_at, dict(self._processed_until), list(map(list, self._airings)))

    def restore_state(self, state: ExtractorState) -> None:
        """Continue from the result of `export_state`."""
        self._due_at, self._processed_until = state.due_at, dict(state.processed_until)
        self._airings = list(map(list, state.airings))

    def _get_co2_excess(self, baseline: Co2Baseline) -> FloatArray:
        fresh = self._history.get_update_flags(Quantity.CO2, WINDOW_STEPS)
        excess = np.where(fresh, get_compensated_co2(self._history, WINDOW_STEPS) - baseline.ppm, np.nan)
        if steps := find_calibration_jumps(excess, baseline.noise_ppm):
            # The baseline differs on the two sides of a jump, and it is unknown which side it fits.
            excess[: steps[-1]] = np.nan
        return excess

    def _fit_co2_segments(
        self, recent: HistoryWindow, excess: FloatArray, baseline: Co2Baseline
    ) -> list[RateObservation]:
        curves, self._processed_until["co2"] = recent.find_segments(
            excess, self._processed_until["co2"], recent.openings, baseline.noise_ppm, MIN_RANGE_PPM
        )
        observations = []
        for rows in curves:
            values = recent.get_means(rows)
            vacancy_probability = _get_vacancy_probability(values)
            if recent.is_after_position_change(rows):
                # A short decay with occupants resembles a slower one without. `_fit_airings` distinguishes
                # them by the adjacent readings.
                if rows.stop - rows.start < MAX_AIRING_STEPS:
                    continue
                vacancy_probability = (
                    vacancy_probability if vacancy_probability > 0.9 else vacancy_probability / 2
                )
            asymptote = AsymptotePrior(vacancy_probability, baseline.uncertainty_ppm)
            if (rate_weights := recent.get_weights(values)) and (
                fit := fit_decay_rate(excess[rows], baseline.noise_ppm, asymptote)
            ):
                observed = excess[rows][np.isfinite(excess[rows])]
                log_std = math.hypot(
                    fit[1], _RISE_LOG_STD * (observed[-1] > observed[0]), _MIXING_HOURS * fit[0]
                )
                observations.append(
                    recent.create_observation(
                        rows, rate_weights, (fit[0], log_std), recent.has_unmonitored_window
                    )
                )
        return observations

    def _fit_airings(
        self, recent: HistoryWindow, excess: FloatArray, baseline: Co2Baseline, rates: RateDistribution
    ) -> list[RateObservation]:
        runs = [(start, end, False) for start, end in find_measured_airings(recent)]
        runs += [(recent.find_row(first - 1), recent.find_row(last), True) for first, last in self._airings]
        observations = []
        for start, end, is_inferred in sorted(runs):
            rows = slice(start - BEFORE_STEPS, min(end, start + MAX_AIRING_STEPS) + AFTER_STEPS)
            if (
                rows.start < 0
                or rows.stop > WINDOW_STEPS
                or recent.timestamps[start] <= self._processed_until["airings"]
            ):
                continue
            self._processed_until["airings"] = float(recent.timestamps[start])
            if observation := fit_airing(recent, rows, excess[rows], baseline, rates, is_inferred):
                observations.append(observation)
        return observations

    def _add_particle_evidence(self, recent: HistoryWindow, segments: ExtractedSegments) -> None:
        pm25 = self._history.get_values(Quantity.PM25, WINDOW_STEPS).astype(np.float64)
        fresh = np.where(self._history.get_update_flags(Quantity.PM25, WINDOW_STEPS), pm25, np.nan)
        observations, self._processed_until["pm25"] = fit_particle_decays(
            recent, fresh, self._processed_until["pm25"]
        )
        segments.observations.extend(observations)
        undisturbed_since = max([self._processed_until["ratio"], *(last for _, last in self._airings)])
        if undisturbed_since < recent.timestamps[QUIET_ROWS.start] and (
            ratio := calculate_background_ratio(recent, pm25)
        ):
            self._processed_until["ratio"] = float(recent.timestamps[-1])
            segments.particle_ratios.append(ratio)


def _get_vacancy_probability(values: Mapping[str, float]) -> float:
    if (present := values.get(Quantity.OCCUPANTS, values.get(Quantity.PRESENCE))) is not None:
        return 0.97 if present < 0.1 else 0.05
    return 0.2 if values.get(Quantity.MOTION, 0.0) > 0.1 else 0.6
