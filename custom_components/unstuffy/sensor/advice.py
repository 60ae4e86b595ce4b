"""Sensors for a room's advice, its wall humidity, and a bedroom's nights."""

from collections.abc import Iterator

from homeassistant.components.sensor import SensorDeviceClass
from homeassistant.const import PERCENTAGE
from homeassistant.helpers.entity import Entity

from ..advice.serializers import serialize_advice, serialize_outlook, serialize_summary
from ..engine.core.quantities import PPM, Quantity
from ..engine.core.room_config import RoomType
from ..engine.planning.advice import Action
from ..engine.planning.moisture import estimate_wall_humidity
from ..room import RoomRuntime
from .entity import RoomSensor, RoomSensorDescription

WALL_HUMIDITY = RoomSensorDescription(
    key="wall_humidity",
    native_unit_of_measurement=PERCENTAGE,
    entity_registry_enabled_default=False,
    step=2,
    value_fn=lambda state: estimate_wall_humidity(state.frame.means),
)


def create_advice_sensors(room: RoomRuntime) -> Iterator[Entity]:
    """Yield the advice sensors that the room's type and sources support."""
    return (RoomSensor(room, description) for description in _generate_descriptions(room))


def _generate_descriptions(room: RoomRuntime) -> Iterator[RoomSensorDescription]:
    config, quantities = room.hass.config, room.spec.measured_quantities
    yield RoomSensorDescription(
        key="advice",
        device_class=SensorDeviceClass.ENUM,
        options=[action.value for action in Action],
        value_fn=lambda state: state.advice.action and state.advice.action.value,
        attributes_fn=lambda state: serialize_advice(state.advice, config.language),
    )
    if quantities >= {Quantity.HUMIDITY, Quantity.TEMPERATURE, Quantity.OUTDOOR_TEMPERATURE}:
        yield WALL_HUMIDITY
    if room.spec.type is RoomType.BEDROOM and Quantity.CO2 in quantities:
        yield RoomSensorDescription(
            key="night_outlook",
            native_unit_of_measurement=PPM,
            value_fn=lambda state: round(night.peak_ppm) if (night := state.advice.night_outlook) else None,
            attributes_fn=lambda state: (
                serialize_outlook(night, config.language) if (night := state.advice.night_outlook) else {}
            ),
        )
        yield RoomSensorDescription(
            key="last_night",
            native_unit_of_measurement=PPM,
            value_fn=lambda state: round(night.peak_ppm) if (night := state.advice.night_summary) else None,
            attributes_fn=lambda state: (
                serialize_summary(night, config.language) if (night := state.advice.night_summary) else {}
            ),
        )
