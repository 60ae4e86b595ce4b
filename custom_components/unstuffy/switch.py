"""The switches for a room's automatic mode, a building's smoke day and the I²C chips."""

from collections.abc import Iterator
from typing import Any, override

from homeassistant.components.switch import SwitchEntity, SwitchEntityDescription
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity import Entity
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.util import dt as dt_util

from .actuators.reconciler import ActuatorStatus
from .entity import BuildingEntity, RoomEntity
from .hardware.i2c.entities import create_chip_switches
from .hardware.i2c.poller import ChipPoller
from .room import RoomRuntime
from .runtime import UnstuffyConfigEntry

PARALLEL_UPDATES = 0


async def async_setup_entry(
    hass: HomeAssistant, entry: UnstuffyConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Set up the platform for a building."""
    async_add_entities([SmokeDaySwitch(entry.runtime_data, SwitchEntityDescription(key="smoke_day"))])
    entry.runtime_data.discovery.async_register(RoomRuntime, _create_room_switches, async_add_entities)
    entry.runtime_data.discovery.async_register(ChipPoller, create_chip_switches, async_add_entities)


def _create_room_switches(room: RoomRuntime) -> Iterator[Entity]:
    if room.control.allowed:
        yield AutomaticSwitch(room, SwitchEntityDescription(key="automatic"))


class AutomaticSwitch(RoomEntity, SwitchEntity):
    """The automatic mode of a room with an opt-in. Its attributes show the statuses and the applied plan."""

    @override
    async def async_added_to_hass(self) -> None:
        await super().async_added_to_hass()
        self.async_on_remove(self.coordinator.control.async_add_status_listener(self.async_write_ha_state))

    @property
    @override
    def is_on(self) -> bool:
        return self.coordinator.control.is_automatic

    @property
    @override
    def extra_state_attributes(self) -> dict[str, Any]:
        control = self.coordinator.control
        # Of several actuators of one quantity, a failing one is shown.
        sources = sorted(
            control.allowed, key=lambda source: control.get_status(source) is ActuatorStatus.FAILING
        )
        attributes = {source.quantity.value: control.get_status(source).value for source in sources}
        if plan := control.override:
            end = dt_util.utc_from_timestamp(plan.end_timestamp)
            attributes |= {"plan": plan.plan_id, "plan_end": end.isoformat(timespec="seconds")}
        return attributes

    @override
    async def async_turn_on(self, **kwargs: Any) -> None:
        await self.coordinator.control.async_set_automatic(True)

    @override
    async def async_turn_off(self, **kwargs: Any) -> None:
        await self.coordinator.control.async_set_automatic(False)


class SmokeDaySwitch(BuildingEntity, SwitchEntity):
    """Declares outdoor smoke where no sensor measures it."""

    @override
    async def async_added_to_hass(self) -> None:
        self.async_on_remove(self.building.hazards.async_add_listener(self.async_write_ha_state))

    @property
    @override
    def is_on(self) -> bool:
        return self.building.hazards.current.is_smoke_day

    @override
    async def async_turn_on(self, **kwargs: Any) -> None:
        await self.building.hazards.async_set_smoke_day(True)

    @override
    async def async_turn_off(self, **kwargs: Any) -> None:
        await self.building.hazards.async_set_smoke_day(False)
