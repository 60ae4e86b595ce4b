"""A room's air, simulated with incomplete mixing and with sensor lag and noise."""

from dataclasses import dataclass

import numpy as np

from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomConfig
from unstuffy.physics.airflows import AirChangeRates
from unstuffy.physics.mass_balance import PPM_PER_FRACTION, MassBalanceRates, step_concentration
from unstuffy.physics.positions import ActuatorPositions, Weather
from unstuffy.physics.psychrometrics import calculate_absolute_humidity, calculate_relative_humidity

from .environment import OutdoorConditions

# Physical constant: the volumetric heat capacity of air at room temperature.
AIR_WH_PER_M3K = 0.34

# Tuning parameters. They give plausible curves, and are not fitted to measurements.
VAPOR_GRAMS_PER_PERSON_HOUR = 45.0
WATTS_PER_PERSON = 80.0
# The heat and moisture capacity of the furnished room, as multiples of that of its air.
THERMAL_CAPACITY_FACTOR = 6.0
MOISTURE_CAPACITY_FACTOR = 3.0
# The rates at which the air approaches the wall temperature, and the walls their equilibrium, in 1/h.
AIR_RELAXATION_RATE = 1.5
WALL_RELAXATION_RATE = 0.04
HEATING_SETPOINT_CELSIUS = 21.0
SOLAR_GAIN_KELVIN = 5.0


@dataclass(frozen=True)
class Imperfections:
    """The deviations of a simulated room from the well-mixed mass balance that the engine assumes."""

    # The fraction of the volume that exchanges air only with the rest of the room, and its rate in 1/h.
    stagnant_fraction: float = 0.25
    stagnant_mixing_rate: float = 10.0
    sensor_lag_minutes: float = 3.0
    co2_noise_ppm: float = 8.0
    co2_offset_ppm: float = 0.0
    # The true CO₂ generation rate per person, as a multiple of the room type's default.
    generation_factor: float = 1.0


class SimulatedAir:
    """The true CO₂ (ppm), PM2.5 (μg/m³), temperature (°C) and absolute humidity (g/m³) of a room."""

    def __init__(
        self,
        spec: RoomConfig,
        airflows: AirChangeRates,
        seed: int,
        imperfections: Imperfections | None = None,
    ) -> None:
        self.spec = spec
        self.airflows = airflows
        self.imperfections = imperfections or Imperfections()
        self.co2 = self._stagnant_co2 = self._sensor_co2 = OutdoorConditions().co2
        self.pm25 = 4.0
        self.wall_temperature = self.temperature = HEATING_SETPOINT_CELSIUS
        self.absolute_humidity = calculate_absolute_humidity(self.temperature, 45)
        self.flows = MassBalanceRates(airflows.closed.value)
        self._rng = np.random.default_rng(seed)

    def advance(
        self,
        hours: float,
        people: float,
        setting: ActuatorPositions,
        outdoors: OutdoorConditions,
        pm25_emission_rate: float = 0.0,
    ) -> None:
        """Integrate over `hours`, which must not exceed a few minutes. `pm25_emission_rate` is in μg/h."""
        volume = self.spec.volume_m3
        self.flows = self.airflows.get_mass_balance_rates(
            setting, Weather(self.temperature - outdoors.temperature, outdoors.wind_speed)
        )
        self._advance_co2(hours, people, outdoors)
        loss, gain = self.flows.get_particle_terms(
            outdoors.pm25, pm25_emission_rate / volume, corridor=outdoors.pm25 / 2
        )
        self.pm25 = step_concentration(self.pm25, float(loss), float(gain), hours)
        loss, gain = self.flows.get_gas_terms(
            calculate_absolute_humidity(outdoors.temperature, outdoors.humidity),
            people * VAPOR_GRAMS_PER_PERSON_HOUR / volume,
            corridor=self.absolute_humidity,
        )
        self.absolute_humidity = step_concentration(
            self.absolute_humidity, float(loss), float(gain), hours / MOISTURE_CAPACITY_FACTOR
        )
        self._advance_temperature(hours, people, outdoors)

    def read_sensors(self) -> dict[Quantity, float]:
        """Return one noisy, rounded sample of each sensor."""
        imperfections = self.imperfections
        noise = self._rng.standard_normal(4).tolist()
        co2 = self._sensor_co2 + imperfections.co2_offset_ppm + imperfections.co2_noise_ppm * noise[0]
        humidity = (
            min(calculate_relative_humidity(self.temperature, self.absolute_humidity), 99) + 0.2 * noise[3]
        )
        return {
            Quantity.CO2: round(co2),
            Quantity.PM25: round(max(self.pm25 * (1 + 0.05 * noise[1]), 0), 1),
            Quantity.TEMPERATURE: round(self.temperature + 0.04 * noise[2], 1),
            Quantity.HUMIDITY: round(humidity, 1),
        }

    def _advance_co2(self, hours: float, people: float, outdoors: OutdoorConditions) -> None:
        """Ventilate the main zone, mix it with the stagnant zone, and apply a first-order sensor lag."""
        imperfections = self.imperfections
        generation_m3h = people * self.spec.co2_per_person_m3h * imperfections.generation_factor
        loss, gain = self.flows.get_gas_terms(
            outdoors.co2, generation_m3h * PPM_PER_FRACTION / self.spec.volume_m3
        )
        stagnant_fraction = imperfections.stagnant_fraction
        main_fraction = 1 - stagnant_fraction
        main_co2 = step_concentration(
            self.co2, float(loss) / main_fraction, float(gain) / main_fraction, hours
        )
        mean_co2 = main_fraction * main_co2 + stagnant_fraction * self._stagnant_co2
        difference = step_concentration(
            self._stagnant_co2 - main_co2, imperfections.stagnant_mixing_rate, 0, hours
        )
        self.co2 = mean_co2 - stagnant_fraction * difference
        self._stagnant_co2 = mean_co2 + main_fraction * difference
        response_rate = 60 / max(imperfections.sensor_lag_minutes, 1e-3)
        self._sensor_co2 = step_concentration(
            self._sensor_co2, response_rate, response_rate * self.co2, hours
        )

    def _advance_temperature(self, hours: float, people: float, outdoors: OutdoorConditions) -> None:
        heat_recovery = self.spec.ventilator.heat_recovery if self.spec.ventilator else 0.0
        flows = self.flows
        air_changes = float(flows.infiltration + flows.window + (1 - heat_recovery) * flows.ventilator)
        cooling_rate = air_changes / THERMAL_CAPACITY_FACTOR
        capacity_wh_per_k = AIR_WH_PER_M3K * self.spec.volume_m3 * THERMAL_CAPACITY_FACTOR
        occupant_gain = people * WATTS_PER_PERSON / capacity_wh_per_k
        gain = (
            cooling_rate * outdoors.temperature + AIR_RELAXATION_RATE * self.wall_temperature + occupant_gain
        )
        self.temperature = step_concentration(
            self.temperature, cooling_rate + AIR_RELAXATION_RATE, gain, hours
        )
        equilibrium = (self.temperature + outdoors.temperature + SOLAR_GAIN_KELVIN) / 2
        unheated_wall_temperature = step_concentration(
            self.wall_temperature, WALL_RELAXATION_RATE, WALL_RELAXATION_RATE * equilibrium, hours
        )
        self.wall_temperature = max(unheated_wall_temperature, HEATING_SETPOINT_CELSIUS)
