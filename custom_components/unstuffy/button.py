"""The button platform."""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from typing import override

from homeassistant.components.button import ButtonEntity, ButtonEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity import Entity
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .advice.commands import async_report_window_opened
from .engine.core.quantities import Quantity
from .entity import BuildingEntity, RoomEntity
from .errors import translate_errors
from .hardware.i2c.entities import create_chip_buttons
from .hardware.i2c.poller import ChipPoller
from .monitors.sensor_faults import async_clear_faults, has_monitored_sensors
from .permissions import async_require_admin
from .room import RoomRuntime
from .runtime import UnstuffyConfigEntry

PARALLEL_UPDATES = 0


@dataclass(frozen=True, kw_only=True)
class RoomButtonDescription(ButtonEntityDescription):
    """Describes a room's button."""

    exists_fn: Callable[[RoomRuntime], bool]
    press_fn: Callable[[RoomRuntime], Awaitable[object]]
    requires_admin: bool = False


def _describe_test_button(
    key: str, press_fn: Callable[[RoomRuntime], Awaitable[object]]
) -> RoomButtonDescription:
    # A guided test changes the room's calibration, so it is reserved for administrators.
    return RoomButtonDescription(
        key=key,
        entity_category=EntityCategory.CONFIG,
        entity_registry_enabled_default=False,
        exists_fn=lambda room: room.calibration.is_supported,
        press_fn=press_fn,
        requires_admin=True,
    )


ROOM_BUTTONS = (
    RoomButtonDescription(
        key="window_opened",
        exists_fn=lambda room: (
            room.spec.window_area_m2 > 0 and Quantity.WINDOW not in room.spec.measured_quantities
        ),
        press_fn=async_report_window_opened,
    ),
    RoomButtonDescription(
        key="trust_sensors",
        entity_category=EntityCategory.CONFIG,
        exists_fn=has_monitored_sensors,
        press_fn=async_clear_faults,
    ),
    _describe_test_button(
        "start_test", lambda room: room.calibration.async_start(room.calibration.selected_scenario)
    ),
    _describe_test_button("finish_test", lambda room: room.calibration.async_finish()),
    _describe_test_button("reject_test", lambda room: room.calibration.async_reject()),
)
CLEAR_SMOKE = ButtonEntityDescription(key="clear_smoke", entity_category=EntityCategory.CONFIG)


async def async_setup_entry(
    hass: HomeAssistant, entry: UnstuffyConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Set up the platform for a building."""
    async_add_entities([ClearSmokeButton(entry.runtime_data, CLEAR_SMOKE)])
    entry.runtime_data.discovery.async_register(RoomRuntime, _create_room_buttons, async_add_entities)
    entry.runtime_data.discovery.async_register(ChipPoller, create_chip_buttons, async_add_entities)


def _create_room_buttons(room: RoomRuntime) -> Iterator[Entity]:
    return (RoomButton(room, description) for description in ROOM_BUTTONS if description.exists_fn(room))


class RoomButton(RoomEntity, ButtonEntity):
    """A button of a room's device."""

    entity_description: RoomButtonDescription

    @override
    async def async_press(self) -> None:
        if self.entity_description.requires_admin:
            await async_require_admin(self.hass, self._context)
        with translate_errors(self.hass):
            await self.entity_description.press_fn(self.coordinator)


class ClearSmokeButton(BuildingEntity, ButtonEntity):
    """Discards the last smoke reading of a sensor that has become unavailable."""

    @override
    async def async_press(self) -> None:
        await self.building.hazards.async_clear_smoke()
        for room in self.building.rooms.values():
            await room.async_run(lambda engine: engine.advisor.clear_smoke())
            room.async_schedule_step()
