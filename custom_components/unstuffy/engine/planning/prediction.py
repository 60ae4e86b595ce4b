"""Simulates a room's mass and heat balance, vectorized over plans."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..core.types import FloatArray
from ..forecast.forecast import FORECAST_STEPS
from ..physics.mass_balance import PPM_PER_FRACTION, MassBalanceRates, integrate_concentration
from ..physics.positions import Weather
from ..physics.psychrometrics import calculate_saturation_humidity
from ..timeseries.frame import STEP_HOURS, STEP_MINUTES
from .advice import Plan
from .context import AdviceContext
from .energy import calculate_conditioning_energy, calculate_power_fraction
from .issues import is_arrival_expected
from .moisture import calculate_indoor_vapour, calculate_outdoor_vapour

# Assumptions. Furnishings store heat and moisture, which slows the air's response by these factors.
HEAT_STORAGE_FACTOR = 5.0
MOISTURE_STORAGE_FACTOR = 2.0
# The rate at which walls and heating restore the air temperature, in 1/h.
REWARMING_RATE = 2.0
# A person gives off about 45 g of water for each 0.016 m³ of CO₂.
GRAMS_PER_M3_CO2 = 2800.0
# The assumed excess over the baseline of the CO₂ behind the door, which is not measured.
CORRIDOR_EXCESS_PPM = 150.0


@dataclass(frozen=True)
class Prediction:
    """Simulated trajectories, with a row for each plan and a column for each five-minute step.

    Each quantity is computed on first access.
    """

    context: AdviceContext
    plans: Sequence[Plan]
    # The expected CO₂ generation in m³/h, for each step.
    generation_m3h: FloatArray

    @classmethod
    def from_context(
        cls, context: AdviceContext, plans: Sequence[Plan], steps: int = FORECAST_STEPS
    ) -> Prediction:
        """Create a prediction over `steps` with the CO₂ generation of `context`."""
        return cls(context, plans, context.generation_m3h[:steps])

    @cached_property
    def last_steps(self) -> list[int]:
        """The column in which each plan's airing ends."""
        steps = len(self.generation_m3h)
        return [(plan.minutes // STEP_MINUTES if plan.minutes else steps) - 1 for plan in self.plans]

    @cached_property
    def is_timed(self) -> FloatArray:
        """1 for each plan that has a duration, otherwise 0."""
        return np.array([float(plan.minutes is not None) for plan in self.plans])

    @cached_property
    def flows(self) -> MassBalanceRates:
        """The air change rates of each plan in each step."""
        airflows, weather = self.context.estimate.airflows, Weather.from_values(self.context.values)
        settings = [plan.positions for plan in self.plans]
        known = {
            positions: airflows.get_mass_balance_rates(positions, weather)
            for positions in {*settings, self.context.positions}
        }
        rates = [(f.window, f.door, f.ventilator, f.purifier) for f in map(known.__getitem__, settings)]
        window, door, ventilator, purifier = np.array(rates).T[..., None]
        airing = np.arange(len(self.generation_m3h)) <= np.array(self.last_steps)[:, None]
        current_flows = known[self.context.positions]
        return replace(
            current_flows,
            window=window * airing,
            door=np.where(airing, door, current_flows.door),
            ventilator=ventilator,
            purifier=purifier,
        )

    @cached_property
    def co2(self) -> FloatArray | None:
        """The CO₂ concentration in ppm."""
        if self.context.co2 is None:
            return None
        floor = self.context.estimate.baseline_ppm
        source = self.generation_m3h * (PPM_PER_FRACTION / self.context.spec.volume_m3)
        corridor = min(floor + CORRIDOR_EXCESS_PPM, self.context.co2)
        return integrate_concentration(
            self.context.co2, *self.flows.get_gas_terms(floor, source, corridor), STEP_HOURS
        )

    @cached_property
    def pm25(self) -> FloatArray | None:
        """The PM2.5 in μg/m³, assuming that indoor emission has ended."""
        if self.context.pm25 is None:
            return None
        corridor = min(self.context.pm25, self.context.outdoor_pm25)
        return integrate_concentration(
            self.context.pm25,
            *self.flows.get_particle_terms(self.context.outdoor_pm25, 0.0, corridor),
            STEP_HOURS,
        )

    @cached_property
    def humidity(self) -> FloatArray | None:
        """The relative humidity in %, at the current room temperature."""
        if (grams := calculate_indoor_vapour(self.context)) is None:
            return None
        outdoors = calculate_outdoor_vapour(self.context)
        # Plants, laundry and damp walls are assumed to replace the moisture that infiltration removes.
        min_generation = max(self.context.estimate.airflows.closed.value * (grams - outdoors), 0.0)
        source = np.maximum(
            self.generation_m3h * (GRAMS_PER_M3_CO2 / self.context.spec.volume_m3), min_generation
        )
        vapour = integrate_concentration(
            grams, *self.flows.get_gas_terms(outdoors, source, grams), STEP_HOURS / MOISTURE_STORAGE_FACTOR
        )
        return (vapour * (100 / calculate_saturation_humidity(self.context.temperature))).clip(max=100.0)

    @cached_property
    def temperature(self) -> FloatArray:
        """The room temperature in °C."""
        indoors = self.context.temperature
        cooling = self._unconditioned_air_changes / HEAT_STORAGE_FACTOR
        gain = cooling * self.context.outdoor_temperature + REWARMING_RATE * indoors
        return integrate_concentration(indoors, cooling + REWARMING_RATE, gain, STEP_HOURS)

    @cached_property
    def min_temperature(self) -> FloatArray:
        """Each plan's lowest temperature, in °C."""
        return np.asarray(self.temperature.min(-1))

    @cached_property
    def r_event(self) -> FloatArray | None:
        """Each plan's expected number of infections among the current or arriving occupants."""
        context = self.context
        if context.risk is None:
            return None
        people = (
            np.round(self.generation_m3h / context.spec.co2_per_person_m3h)
            if is_arrival_expected(context)
            else None
        )
        return context.risk.predict_r_event(np.asarray(self.flows.air_changes + self.flows.purifier), people)

    @cached_property
    def energy(self) -> tuple[FloatArray, FloatArray]:
        """Each plan's energy use in kWh, and its cost."""
        spec = self.context.spec
        watts = np.array(
            [
                spec.ventilator.power_w if spec.ventilator else 0.0,
                spec.purifier.power_w if spec.purifier else 0.0,
            ]
        )
        speeds = np.array([(plan.positions.fan, plan.positions.purifier) for plan in self.plans])
        electricity = (
            calculate_power_fraction(speeds) @ watts * (len(self.generation_m3h) * STEP_HOURS / 1000)
        )
        kwh_per_m3, price = calculate_conditioning_energy(self.context)
        tempering = self._unconditioned_air_changes.sum(-1) * (STEP_HOURS * spec.volume_m3 * kwh_per_m3)
        return (
            electricity + tempering,
            electricity * self.context.preferences.electricity_price + tempering * price,
        )

    @cached_property
    def _unconditioned_air_changes(self) -> FloatArray:
        """The outdoor air changes in 1/h, reduced by the heat recovery."""
        recovered = self.context.spec.ventilator.heat_recovery if self.context.spec.ventilator else 0.0
        return np.asarray(self.flows.window + (1 - recovered) * self.flows.ventilator)
