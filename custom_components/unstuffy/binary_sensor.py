"""The binary sensor that shows a room's sensor problems."""

from collections.abc import Iterator
from typing import Any, override

from homeassistant.components.binary_sensor import (
    BinarySensorEntity,
    BinarySensorEntityDescription,
)
from homeassistant.components.binary_sensor.const import BinarySensorDeviceClass
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity import Entity
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .engine.core.quantities import Quantity
from .engine.detection.faults.monitor import FAULT_THRESHOLDS
from .engine.detection.faults.sensor_faults import FaultKind, describe_fault
from .entity import RoomEntity
from .monitors.sensor_faults import has_monitored_sensors
from .monitors.source_listener import SourceProblem
from .room import RoomRuntime
from .runtime import UnstuffyConfigEntry

PARALLEL_UPDATES = 0

SENSOR_PROBLEM = BinarySensorEntityDescription(
    key="sensor_problem",
    device_class=BinarySensorDeviceClass.PROBLEM,
    entity_category=EntityCategory.DIAGNOSTIC,
)


async def async_setup_entry(
    hass: HomeAssistant, entry: UnstuffyConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Set up the platform for a building."""
    entry.runtime_data.discovery.async_register(RoomRuntime, _create_room_sensors, async_add_entities)


def _create_room_sensors(room: RoomRuntime) -> Iterator[Entity]:
    if has_monitored_sensors(room):
        yield ProblemSensor(room, SENSOR_PROBLEM)


class ProblemSensor(RoomEntity, BinarySensorEntity):
    """On while a sensor is faulty, or while a monitored quantity has no usable source."""

    @property
    @override
    def is_on(self) -> bool | None:
        if self._get_problems():
            return True
        return False if self.coordinator.data else None

    @property
    @override
    def extra_state_attributes(self) -> dict[str, Any]:
        problems = self._get_problems()
        messages = (describe_fault(quantity, kind) for quantity, kind in problems.items())
        return {
            "faults": {str(quantity): str(kind) for quantity, kind in problems.items()},
            "description": "; ".join(text.translate(self.hass.config.language) for text in messages) or None,
        }

    def _get_problems(self) -> dict[Quantity, FaultKind | SourceProblem]:
        room = self.coordinator
        source_problems = room.source_listener.problems
        usable = {source.quantity for source in room.own_sources if source not in source_problems}
        problems: dict[Quantity, FaultKind | SourceProblem] = dict(
            room.data.faults.kinds if room.data else {}
        )
        return problems | {
            source.quantity: problem
            for source, problem in source_problems.items()
            if source.quantity in FAULT_THRESHOLDS and source.quantity not in usable
        }
