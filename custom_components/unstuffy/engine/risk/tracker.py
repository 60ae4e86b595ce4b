"""The infection risk along a CO₂ time series: the measured one, and a forecast or simulated one."""

import math
from dataclasses import dataclass

import numpy as np

from ..core.quantities import Quantity
from ..core.room_config import RoomConfig
from ..core.schema import Schema
from ..core.types import FloatArray
from ..estimation.estimate import RoomEstimate
from ..forecast.forecast import Forecast
from ..forecast.plan import Trajectory
from ..physics.mass_balance import PPM_PER_FRACTION
from ..timeseries.frame import STEP_HOURS, STEP_SECONDS, Frame
from .assumptions import REQUIRED_CLEAN_AIR, Presets
from .estimate import Risk, classify_relative_dose
from .wells_riley import (
    EXHALED_CO2_PPM,
    MIN_EXCESS_PPM,
    accumulate_r_event,
    compute_dose,
    compute_r_event,
    step_quanta_ratio,
)

_M3H_PER_LITER_PER_SECOND = 3.6

# Tuning parameter: a shorter vacancy does not end an occupancy period, and a shorter gap in the readings is
# integrated as one step.
_MAX_GAP_SECONDS = 1800
# Tuning parameter: the estimated CO₂ generation per person is limited to this factor around the default.
_MAX_GENERATION_FACTOR = 3


@dataclass(frozen=True)
class RiskTrackerState(Schema):
    """The running sums of the current occupancy period."""

    # Unix times. 0 means never.
    last_step_time: float
    last_occupied_time: float
    # Quanta/m³ per volume fraction of excess CO₂.
    quanta_ratio: float
    accumulated_dose: float  # quanta
    # None if the period has a gap in the CO₂ readings.
    accumulated_r_event: float | None


class RiskTracker:
    """The pipeline stage that computes the current R-Event and accumulates it over an occupancy period."""

    def __init__(self, config: RoomConfig) -> None:
        self._config = config
        self._state = RiskTrackerState(0.0, 0.0, 0.0, 0.0, 0.0)
        self.set_presets(Presets())

    def set_presets(self, presets: Presets) -> None:
        """Apply `presets` from the next step on."""
        self._assumptions = presets.build_assumptions(self._config.type)

    def step(self, frame: Frame, estimate: RoomEstimate) -> Risk | None:
        """Return the current risk, or None if CO₂, the air change rate or the occupancy is unknown."""
        co2, air_changes, people = _get_measured_co2(frame), estimate.air_changes, estimate.occupant_count
        if co2 is None or air_changes is None or people is None:
            return None
        volume_m3 = self._config.volume_m3
        estimated_generation_m3h = estimate.generation_m3h or 0.0
        generation_m3h = people * self._config.co2_per_person_m3h
        if Quantity.OCCUPANTS in frame.latest and 0 < generation_m3h < estimated_generation_m3h:
            # If the counted occupants cannot explain the CO₂, the air change rate is overestimated.
            air_changes *= generation_m3h / estimated_generation_m3h
        excess_ppm = max(co2 - estimate.baseline_ppm, 0.0)
        purifier_rate = estimate.airflows.purifier.value * estimate.positions.purifier
        self._accumulate_dose(frame.timestamp, people, excess_ppm, generation_m3h, purifier_rate)

        dose = compute_dose(self._assumptions, volume_m3, air_changes + purifier_rate)
        relative_dose = dose / self._compute_reference_dose(people) if people > 1 else None
        outdoor_air_rate = max(air_changes - estimate.airflows.door.value * estimate.positions.door, 0.0)
        clean_air_liters_per_second = (
            (outdoor_air_rate + purifier_rate) * volume_m3 / _M3H_PER_LITER_PER_SECOND
        )
        return Risk(
            compute_r_event(people, dose),
            self._assumptions,
            volume_m3,
            people,
            accumulated_r_event=self._state.accumulated_r_event,
            relative_dose=relative_dose,
            level=classify_relative_dose(relative_dose),
            rebreathed_fraction=excess_ppm / EXHALED_CO2_PPM,
            clean_air_per_person=clean_air_liters_per_second / people if people else None,
            quanta_m3=self._state.quanta_ratio * excess_ppm / PPM_PER_FRACTION,
        )

    def export_state(self) -> RiskTrackerState:
        """Return the state to store."""
        return self._state

    def restore_state(self, state: RiskTrackerState) -> None:
        """Continue from a stored state."""
        self._state = state

    def _compute_reference_dose(self, people: int) -> float:
        """Return the dose in quanta at ASHRAE 241's clean airflow for `people` occupants."""
        volume_m3 = self._config.volume_m3
        required_m3h = people * REQUIRED_CLEAN_AIR[self._config.type] * _M3H_PER_LITER_PER_SECOND
        return compute_dose(self._assumptions, volume_m3, required_m3h / volume_m3)

    def _accumulate_dose(
        self, timestamp: float, people: int, excess_ppm: float, generation_m3h: float, purifier_rate: float
    ) -> None:
        state = self._state
        ratio, total_dose, total_r_event = (
            state.quanta_ratio,
            state.accumulated_dose,
            state.accumulated_r_event,
        )
        elapsed_seconds = timestamp - state.last_step_time
        if elapsed_seconds > _MAX_GAP_SECONDS:
            # The dose during a gap is unknown. The room's first reading does not follow a gap.
            total_r_event = None if people and state.last_step_time else 0.0
            ratio = total_dose = 0.0
            elapsed_seconds = STEP_SECONDS
        ratio, dose = step_quanta_ratio(
            ratio,
            self._assumptions,
            self._config.volume_m3,
            excess_ppm=excess_ppm,
            generation_m3h=generation_m3h,
            purifier_rate=purifier_rate,
            hours=elapsed_seconds / 3600,
        )
        last_occupied_time = timestamp if people else state.last_occupied_time
        if timestamp - last_occupied_time >= _MAX_GAP_SECONDS:
            total_dose = total_r_event = 0.0
        if people > 1 and total_r_event is not None:
            total_r_event += math.exp(-total_dose) * compute_r_event(people, dose)
            total_dose += dose
        self._state = RiskTrackerState(timestamp, last_occupied_time, ratio, total_dose, total_r_event)


@dataclass(frozen=True, slots=True)
class RiskForecast:
    """The occupant count and the cumulative R-Event, with one element for each five-minute step from now."""

    people: FloatArray
    r_event: FloatArray


def forecast_risk(
    config: RoomConfig,
    frame: Frame,
    estimate: RoomEstimate,
    forecast: Forecast | None,
    risk: Risk | None,
    *,
    trajectory: Trajectory | None = None,
    purifier_speed: float | None = None,
) -> RiskForecast | None:
    """Integrate the risk along `trajectory`, or else along `forecast`. Returns None if an input is unknown.

    `purifier_speed` is from 0 to 1, and defaults to the current speed.
    """
    # `frame` can be newer than `risk`, so CO₂ may have become unavailable since.
    current_co2 = _get_measured_co2(frame)
    if risk is None or forecast is None or current_co2 is None:
        return None
    co2 = trajectory.co2 if trajectory else forecast.median
    generation_m3h = trajectory.generation_m3h if trajectory else forecast.generation_m3h[: co2.size]
    per_person_m3h = default_m3h = config.co2_per_person_m3h
    if not trajectory and risk.people and estimate.generation_m3h:
        # If the occupants are counted, their generation rate can differ from the default.
        per_person_m3h = min(
            max(estimate.generation_m3h / risk.people, default_m3h / _MAX_GENERATION_FACTOR),
            _MAX_GENERATION_FACTOR * default_m3h,
        )
    people = np.rint(generation_m3h / per_person_m3h)
    if purifier_speed is None:
        purifier_speed = estimate.positions.purifier
    excess_ppm = np.maximum(np.append(current_co2, co2) - estimate.baseline_ppm, MIN_EXCESS_PPM)
    step_means_ppm = (excess_ppm[1:] + excess_ppm[:-1]) / 2
    ratio = risk.quanta_m3 * PPM_PER_FRACTION / float(excess_ppm[0])
    doses = []
    for mean_excess_ppm, occupant_count in zip(step_means_ppm.tolist(), people.tolist(), strict=True):
        ratio, dose = step_quanta_ratio(
            ratio,
            risk.assumptions,
            config.volume_m3,
            excess_ppm=mean_excess_ppm,
            generation_m3h=occupant_count * default_m3h,
            purifier_rate=estimate.airflows.purifier.value * purifier_speed,
            hours=STEP_HOURS,
        )
        doses.append(dose)
    return RiskForecast(people, accumulate_r_event(people, np.array(doses)))


def _get_measured_co2(frame: Frame) -> float | None:
    """Return the mean CO₂ in ppm. A virtual sensor's value is rejected, as it could understate the risk."""
    return None if Quantity.CO2 in frame.estimated else frame.means.get(Quantity.CO2)
