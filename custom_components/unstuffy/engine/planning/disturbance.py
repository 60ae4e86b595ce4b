"""Running estimates that correct the planner's model: CO₂ generation, PM2.5 baseline, outdoor temperature."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..core.quantities import Quantity
from ..core.room_config import RoomConfig
from ..core.types import FloatArray
from ..estimation.estimate import RoomEstimate
from ..forecast.forecast import PLAN_STEPS, Forecast
from ..physics.airflows import AirChangeRates
from ..physics.mass_balance import PPM_PER_FRACTION, step_concentration
from ..physics.positions import ActuatorPositions, Weather
from ..timeseries.frame import STEP_HOURS, STEPS_PER_DAY, STEPS_PER_HOUR, Frame
from .state import DisturbanceObserverState

# All constants are tuning parameters. A reading this far below the prediction (ppm) is smoothed with these
# time constants: slowly if it may be noise, so that a fan does not oscillate, otherwise fast.
UNDERCUT_PPM = (25.0, 60.0)
SMOOTHING_HOURS = (0.2, 0.07)
MAX_GAP_HOURS = 1.1
# The fraction of a frame's CO₂ change that still reflects the previous frame's air change rate.
SENSOR_LAG = 0.85
MAX_RELIABLE_ERROR_PPM = 100.0
# The observed correction of the forecast's generation decays with a time constant of two hours.
_DECAY_FACTORS = np.exp(-np.arange(PLAN_STEPS) * STEP_HOURS / 2.0)
# CO₂ counts as falling if its excess decays at this rate, in 1/h.
FALLING_PER_HOUR = 0.6
# The time constant in steps with which the PM2.5 baseline rises towards the current level.
BACKGROUND_STEPS = 48
# Infiltration raises PM2.5 by less than this many μg/m³ a step. A faster rise has an indoor source.
MAX_INFILTRATION_PM25 = 10.0


def apply_rated_fan_flow(estimate: RoomEstimate, spec: RoomConfig) -> RoomEstimate:
    """Return `estimate` with the fan's rates raised to its rating, if they are lower.

    A fan that speeds up with occupancy appears weaker than it is. Underestimating it makes control oscillate,
    whereas overestimating it only makes control settle more slowly.
    """
    rated = AirChangeRates.from_defaults(spec).fan
    if estimate.airflows.fan[-1].value >= rated[-1].value:
        return estimate
    return replace(estimate, airflows=replace(estimate.airflows, fan=rated))


@dataclass
class DisturbanceObserver:
    """Tracks the CO₂ generation that explains the readings under the room's model.

    Plans that are simulated with it agree with the readings even if the model's rates are wrong.
    """

    generation_ppm_h: float | None = None
    is_co2_falling: bool = False
    mean_outdoor_celsius: float | None = None
    background_pm25: float | None = None
    last_pm25: float = 0.0
    last_co2: float = 0.0
    last_co2_at: float = 0.0
    # Since `last_co2_at`: the remaining fraction of the excess CO₂, and the response in ppm to 1 ppm/h.
    retained_fraction: float = 1.0
    unit_response: float = 0.0
    air_changes: float = 0.0
    # The running mean of the absolute one-step prediction error.
    mean_error_ppm: float = 0.0

    @classmethod
    def from_state(cls, state: DisturbanceObserverState) -> Self:
        """Create an instance from the result of `export_state`."""
        return cls(
            state.generation_ppm_h,
            state.is_co2_falling,
            state.mean_outdoor_celsius,
            state.background_pm25,
            state.last_pm25,
            state.last_co2,
            state.last_co2_at,
            state.retained_fraction,
            state.unit_response,
            state.air_changes,
            state.mean_error_ppm,
        )

    def export_state(self) -> DisturbanceObserverState:
        """Return the state to store."""
        return DisturbanceObserverState(
            self.generation_ppm_h,
            self.is_co2_falling,
            self.mean_outdoor_celsius,
            self.background_pm25,
            self.last_pm25,
            self.last_co2,
            self.last_co2_at,
            self.retained_fraction,
            self.unit_response,
            self.air_changes,
            self.mean_error_ppm,
        )

    @property
    def is_reliable(self) -> bool:
        """Whether the prediction error is small enough for model-based fan control."""
        return self.generation_ppm_h is not None and self.mean_error_ppm < MAX_RELIABLE_ERROR_PPM

    def update(self, frame: Frame, estimate: RoomEstimate) -> None:
        """Update all estimates from a completed `frame`."""
        if (outdoors := frame.means.get(Quantity.OUTDOOR_TEMPERATURE)) is not None:
            mean = outdoors if self.mean_outdoor_celsius is None else self.mean_outdoor_celsius
            self.mean_outdoor_celsius = mean + (outdoors - mean) / STEPS_PER_DAY
        if (pm25 := frame.means.get(Quantity.PM25)) is not None:
            self._update_pm25(pm25)
        if (co2 := frame.means.get(Quantity.CO2)) is None:
            self.generation_ppm_h, self.is_co2_falling, self.last_co2_at = None, False, 0.0
        else:
            self._update_co2(frame, estimate, co2)

    def predict_generation(self, forecast: Forecast | None, volume_m3: float) -> FloatArray:
        """Return the CO₂ generation in m³/h for each future step."""
        expected = forecast.generation_m3h if forecast else np.zeros(PLAN_STEPS)
        if self.generation_ppm_h is None:
            return expected
        observed = self.generation_ppm_h * volume_m3 / PPM_PER_FRACTION
        return np.asarray(np.maximum(expected + (observed - expected[0]) * _DECAY_FACTORS, 0.0))

    def _update_pm25(self, pm25: float) -> None:
        background = pm25 if self.background_pm25 is None else self.background_pm25
        rise, self.last_pm25 = pm25 - self.last_pm25, pm25
        infiltrated = rise if 0 < rise < MAX_INFILTRATION_PM25 else 0.0
        self.background_pm25 = min(pm25, background + infiltrated + (pm25 - background) / BACKGROUND_STEPS)

    def _update_co2(self, frame: Frame, estimate: RoomEstimate, co2: float) -> None:
        positions = ActuatorPositions.from_values(frame.means)
        if Quantity.WINDOW not in frame.means:
            positions = replace(positions, window=estimate.positions.window)
        air_changes = float(
            estimate.airflows.get_mass_balance_rates(positions, Weather.from_values(frame.means)).air_changes
        )
        lagged_air_changes = air_changes + SENSOR_LAG * (self.air_changes - air_changes)
        self.retained_fraction = step_concentration(
            self.retained_fraction, lagged_air_changes, 0.0, STEP_HOURS
        )
        self.unit_response = step_concentration(self.unit_response, lagged_air_changes, 1.0, STEP_HOURS)
        self.air_changes = air_changes
        # After the clock was set back, the interval is unknown and counts as a gap.
        hours = (
            (frame.timestamp - self.last_co2_at) / 3600 if frame.timestamp >= self.last_co2_at else math.inf
        )
        if hours <= MAX_GAP_HOURS and Quantity.CO2 not in frame.updated_quantities:
            return
        if hours <= MAX_GAP_HOURS:
            previous_excess, excess = self.last_co2 - estimate.baseline_ppm, co2 - estimate.baseline_ppm
            observed = max((excess - self.retained_fraction * previous_excess) / self.unit_response, 0.0)
            smoothed = observed if self.generation_ppm_h is None else self.generation_ppm_h
            error = abs(observed - smoothed) * self.unit_response
            undercut = error if observed < smoothed else math.inf
            smoothing = float(np.interp(undercut, UNDERCUT_PPM, SMOOTHING_HOURS))
            self.generation_ppm_h = observed + (smoothed - observed) * math.exp(-hours / smoothing)
            self.mean_error_ppm += (error - self.mean_error_ppm) / STEPS_PER_HOUR
            self.is_co2_falling = (
                previous_excess - excess
                > FALLING_PER_HOUR * max((previous_excess + excess) / 2, 50.0) * hours
            )
        else:
            self.generation_ppm_h, self.is_co2_falling = None, False
        self.last_co2, self.last_co2_at, self.retained_fraction, self.unit_response = (
            co2,
            frame.timestamp,
            1.0,
            0.0,
        )
