"""Simulated window contacts and presence sensors."""

from homeassistant.components.binary_sensor import (
    BinarySensorEntity,
    BinarySensorEntityDescription,
)
from homeassistant.components.binary_sensor.const import BinarySensorDeviceClass
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .coordinator import SimulatedEntity, SimulationConfigEntry

SENSORS = (
    BinarySensorEntityDescription(key="window", device_class=BinarySensorDeviceClass.WINDOW),
    BinarySensorEntityDescription(key="presence", device_class=BinarySensorDeviceClass.OCCUPANCY),
)


async def async_setup_entry(
    hass: HomeAssistant, entry: SimulationConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the sensors."""
    coordinator = entry.runtime_data
    async_add_entities(
        SimulatedBinarySensor(coordinator, location, sensor)
        for sensor in SENSORS
        for location in coordinator.get_locations_with(sensor.key)
    )


class SimulatedBinarySensor(SimulatedEntity, BinarySensorEntity):
    """A simulated window contact or presence sensor."""

    domain = "binary_sensor"

    @property
    def is_on(self) -> bool:
        """Whether the window is open, or the room is occupied."""
        return self.reading > 0
