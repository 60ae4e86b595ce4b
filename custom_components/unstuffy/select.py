"""The select platform."""

from collections.abc import Iterator
from typing import override

from homeassistant.components.select import SelectEntity, SelectEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity import Entity
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .engine.analysis.calibration.config import Scenario
from .entity import RoomEntity
from .hardware.zwave.entities import DiscoveredValue, create_node_selects
from .room import RoomRuntime
from .runtime import UnstuffyConfigEntry

PARALLEL_UPDATES = 0

TEST_SCENARIO = SelectEntityDescription(
    key="test_scenario",
    options=[scenario.value for scenario in Scenario],
    entity_category=EntityCategory.CONFIG,
    entity_registry_enabled_default=False,
)


async def async_setup_entry(
    hass: HomeAssistant, entry: UnstuffyConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Set up the platform for a building."""
    entry.runtime_data.discovery.async_register(RoomRuntime, _create_room_selects, async_add_entities)
    entry.runtime_data.discovery.async_register(DiscoveredValue, create_node_selects, async_add_entities)


def _create_room_selects(room: RoomRuntime) -> Iterator[Entity]:
    if room.calibration.is_supported:
        yield ScenarioSelect(room, TEST_SCENARIO)


class ScenarioSelect(RoomEntity, SelectEntity):
    """Selects the guided test that the start button runs."""

    @property
    @override
    def current_option(self) -> str:
        return self.coordinator.calibration.selected_scenario.value

    @override
    async def async_select_option(self, option: str) -> None:
        self.coordinator.calibration.selected_scenario = Scenario(option)
        self.async_write_ha_state()
