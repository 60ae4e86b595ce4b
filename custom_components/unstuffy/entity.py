"""Base entities of room and building devices."""

import asyncio
from typing import override

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers.entity import Entity, EntityDescription
from homeassistant.helpers.entity_platform import EntityPlatform
from homeassistant.helpers.update_coordinator import CoordinatorEntity
from homeassistant.util import slugify

from .room import RoomRuntime
from .runtime import BuildingRuntime


class RoomEntity(CoordinatorEntity[RoomRuntime]):
    """An entity of a room's device. The description's key is the default translation key."""

    _attr_has_entity_name = True

    def __init__(self, coordinator: RoomRuntime, description: EntityDescription) -> None:
        super().__init__(coordinator)
        self.entity_description = description
        self._attr_translation_key = description.translation_key or description.key
        self._attr_unique_id = f"{coordinator.id}_{description.key}"
        self._attr_device_info = coordinator.device_info

    @callback
    @override
    def add_to_platform_start(
        self, hass: HomeAssistant, platform: EntityPlatform, parallel_updates: asyncio.Semaphore | None
    ) -> None:
        """Suggest `sensor.study_advice`, not `sensor.study_study_advice`, for a room named after its area."""
        super().add_to_platform_start(hass, platform, parallel_updates)
        area = ar.async_get(hass).async_get_area(self.coordinator.area_id or "")
        if area and slugify(area.name) == slugify(self.coordinator.name):
            self.entity_id = f"{platform.domain}.{slugify(f'{area.name} {self.suggested_object_id}')}"


class BuildingEntity(Entity):
    """An entity of a building's device. The description's key is its translation key."""

    _attr_has_entity_name = True
    _attr_should_poll = False

    def __init__(self, building: BuildingRuntime, description: EntityDescription) -> None:
        self.building = building
        self.entity_description = description
        self._attr_translation_key = description.key
        self._attr_unique_id = f"{building.entry.entry_id}_{description.key}"
        self._attr_device_info = building.device_info
