"""Simulated sensors."""

from homeassistant.components.sensor import (
    SensorDeviceClass,
    SensorEntity,
    SensorEntityDescription,
    SensorStateClass,
)
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .coordinator import SimulatedEntity, SimulationConfigEntry

SENSORS = (
    *(
        SensorEntityDescription(
            key=key,
            name=name,
            device_class=device_class,
            native_unit_of_measurement=unit,
            state_class=SensorStateClass.MEASUREMENT,
        )
        for key, name, device_class, unit in (
            ("co2", "CO₂", SensorDeviceClass.CO2, "ppm"),
            ("pm25", "PM2.5", SensorDeviceClass.PM25, "μg/m³"),
            ("temperature", "Temperature", SensorDeviceClass.TEMPERATURE, "°C"),
            ("humidity", "Humidity", SensorDeviceClass.HUMIDITY, "%"),
            ("wind_speed", "Wind speed", SensorDeviceClass.WIND_SPEED, "m/s"),
            ("aqi", "AQI", SensorDeviceClass.AQI, None),
        )
    ),
    # The ground truth for Unstuffy's occupancy estimate.
    SensorEntityDescription(key="occupants", name="People", icon="mdi:account-group"),
)


async def async_setup_entry(
    hass: HomeAssistant, entry: SimulationConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the sensors."""
    coordinator = entry.runtime_data
    async_add_entities(
        SimulatedSensor(coordinator, location, sensor)
        for sensor in SENSORS
        for location in coordinator.get_locations_with(sensor.key)
    )


class SimulatedSensor(SimulatedEntity, SensorEntity):
    """A simulated sensor."""

    domain = "sensor"

    @property
    def native_value(self) -> float:
        """The reading."""
        return self.reading
