"""Unstuffy's automatic mode and the reference controllers."""

from dataclasses import replace
from datetime import UTC

import numpy as np

from unstuffy.core.quantities import Quantity
from unstuffy.physics.mass_balance import PPM_PER_FRACTION
from unstuffy.pipeline.room import Room
from unstuffy.planning.advice import VentilationMethod
from unstuffy.planning.preferences import Preferences
from unstuffy.planning.setpoints.rate_limiting import ActuatorRateLimiter, ActuatorTiming, select_level
from unstuffy.planning.setpoints.ventilator import compute_ventilator_setpoint
from unstuffy.timeseries.frame import STEP_HOURS, STEP_MINUTES
from unstuffy.timeseries.resampler import Reading, Resampler

from .scenario import LEVELS, LIMIT_PPM, MEASURED_QUANTITIES, START, Controller, Meter, Scenario

# In Home Assistant, a CO₂ change of this size or a crossing of the limit updates the advice between steps.
UPDATE_THRESHOLD_PPM = 100.0


def create_hysteresis_controller(on_ppm: float, off_ppm: float, speed: float = 1.0) -> Controller:
    """Create a two-point controller that acts on each reading."""

    def get_level(minute: int, meter: Meter, level: float) -> float:
        co2 = meter.read(minute)[Quantity.CO2]
        return speed if co2 > on_ppm else 0.0 if co2 < off_ppm else level

    return get_level


def create_occupancy_controller(scenario: Scenario) -> Controller:
    """Create a controller that runs at full speed while the room is occupied."""
    return lambda minute, meter, level: float(scenario.occupants[scenario.get_step(minute)] > 0)


def create_optimal_controller(scenario: Scenario, kwh_per_ppm_hour: float) -> Controller:
    """Create the optimal controller for a known room and future, by dynamic programming over CO₂."""
    grid = np.arange(400.0, 1400.0, 10.0)
    rates = scenario.case.leakage + np.array([scenario.air_changes[level] for level in LEVELS])[:, None]
    decay = np.exp(-rates * STEP_HOURS)
    cost_to_go = np.zeros_like(grid)
    policy = np.empty((len(scenario.occupants), len(grid)), np.int8)
    for step in reversed(range(len(scenario.occupants))):
        generation = scenario.generation_m3h[step] * PPM_PER_FRACTION / scenario.true_config.volume_m3
        steady_state = scenario.weather[step].co2 + generation / rates
        next_co2 = steady_state + (grid - steady_state) * decay
        power_kw = np.array([scenario.compute_power_kw(level, step) for level in LEVELS])[:, None]
        # The margin covers the imperfect mixing, which this model omits.
        penalty = kwh_per_ppm_hour * np.maximum(next_co2 - (LIMIT_PPM - 15), 0)
        costs = (power_kw + penalty) * STEP_HOURS + np.interp(next_co2, grid, cost_to_go)
        policy[step], cost_to_go = costs.argmin(0), costs.min(0)

    def get_level(minute: int, meter: Meter, level: float) -> float:
        if minute % STEP_MINUTES:
            return level
        return LEVELS[int(policy[scenario.get_step(minute), np.abs(grid - meter.air.co2).argmin()])]

    return get_level


class UnstuffyController:
    """A new room in the automatic mode, which receives its readings as in Home Assistant."""

    def __init__(self, scenario: Scenario, limit_ppm: float = LIMIT_PPM) -> None:
        self.room = Room(replace(scenario.user_config, co2_limit_ppm=limit_ppm))
        # The reference controllers do no night cooling.
        self.room.advisor.preferences = Preferences(
            night_cooling=False, automatic_methods=frozenset({VentilationMethod.FAN})
        )
        self._scenario = scenario
        quantities = {quantity.value: quantity for quantity in MEASURED_QUANTITIES}
        self._resampler = Resampler(quantities, UTC, START.timestamp() + 1)
        self._rate_limiter = ActuatorRateLimiter()
        self._last_update_ppm = 0.0

    def __call__(self, minute: int, meter: Meter, level: float) -> float:
        """Process the readings of `minute`, and return the fan's new level."""
        timestamp, resampler, scenario = START.timestamp() + 60 * minute, self._resampler, self._scenario
        readings = meter.read(minute) | {
            Quantity.FAN: level,
            Quantity.OUTDOOR_TEMPERATURE: scenario.weather[scenario.get_step(minute)].temperature,
        }
        for quantity in MEASURED_QUANTITIES:
            resampler.add(Reading(timestamp, quantity, readings[quantity]))
        co2, limit, last = readings[Quantity.CO2], self.room.spec.co2_limit_ppm, self._last_update_ppm
        is_update_due = abs(co2 - last) >= UPDATE_THRESHOLD_PPM or (co2 > limit) != (last > limit)
        self._last_update_ppm = co2 if is_update_due else last
        if timestamp == resampler.end:
            self.room.step(resampler.close())
        elif not (is_update_due and self.room.update_advice(resampler.peek(timestamp))):
            return level
        # Without readings, the fan returns to its former setting, which is off.
        if (setpoint := compute_ventilator_setpoint(self.room.advisor.context)) is None:
            return 0.0
        if (target := select_level(setpoint, level, scenario.levels)) is None:
            return level
        limiter = self._rate_limiter.limit_change(
            timestamp, setpoint, level, target, scenario.levels, ActuatorTiming()
        )
        if limiter is None:
            return level
        self._rate_limiter = limiter
        resampler.add(Reading(timestamp, Quantity.FAN, target))
        return target
