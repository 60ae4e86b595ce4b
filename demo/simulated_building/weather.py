"""Simulated weather."""

from homeassistant.components.weather import (
    ATTR_CONDITION_CLOUDY,
    ATTR_CONDITION_PARTLYCLOUDY,
    WeatherEntity,
    WeatherEntityDescription,
)
from homeassistant.const import UnitOfSpeed, UnitOfTemperature
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .coordinator import SimulatedEntity, SimulationConfigEntry
from .simulator import OUTDOORS

CLOUDY_HUMIDITY = 80


async def async_setup_entry(
    hass: HomeAssistant, entry: SimulationConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the weather."""
    description = WeatherEntityDescription(key="weather", name="Weather")
    async_add_entities([SimulatedWeather(entry.runtime_data, OUTDOORS, description)])


class SimulatedWeather(SimulatedEntity, WeatherEntity):
    """The simulated weather."""

    domain = "weather"
    _attr_native_temperature_unit = UnitOfTemperature.CELSIUS
    _attr_native_wind_speed_unit = UnitOfSpeed.METERS_PER_SECOND

    @property
    def condition(self) -> str:
        """The condition, derived from the humidity."""
        return ATTR_CONDITION_CLOUDY if self.humidity > CLOUDY_HUMIDITY else ATTR_CONDITION_PARTLYCLOUDY

    @property
    def native_temperature(self) -> float:
        """In °C."""
        return self.values["temperature"]

    @property
    def humidity(self) -> float:
        """In %."""
        return self.values["humidity"]

    @property
    def native_wind_speed(self) -> float:
        """In m/s."""
        return self.values["wind_speed"]
