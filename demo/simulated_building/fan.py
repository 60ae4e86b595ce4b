"""Simulated ventilators and purifiers."""

from typing import Any

from homeassistant.components.fan import FanEntity, FanEntityDescription
from homeassistant.components.fan.const import FanEntityFeature
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .coordinator import SimulatedEntity, SimulationConfigEntry

FANS = (
    FanEntityDescription(key="fan", name="Ventilator"),
    FanEntityDescription(key="purifier", name="Purifier", icon="mdi:air-purifier"),
)


async def async_setup_entry(
    hass: HomeAssistant, entry: SimulationConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the fans."""
    coordinator = entry.runtime_data
    async_add_entities(
        SimulatedFan(coordinator, location, fan)
        for fan in FANS
        for location in coordinator.get_locations_with(fan.key)
    )


class SimulatedFan(SimulatedEntity, FanEntity):
    """A simulated fan with three speeds."""

    domain = "fan"
    _attr_speed_count = 3
    _attr_supported_features = (
        FanEntityFeature.SET_SPEED | FanEntityFeature.TURN_ON | FanEntityFeature.TURN_OFF
    )

    @property
    def percentage(self) -> int:
        """The speed."""
        return round(100 * self.reading)

    async def async_set_percentage(self, percentage: int) -> None:
        """Change the speed."""
        await self.async_set_control(percentage / 100)

    async def async_turn_on(
        self, percentage: int | None = None, preset_mode: str | None = None, **kwargs: Any
    ) -> None:
        """Switch on, at full speed unless one is given."""
        await self.async_set_percentage(percentage or 100)

    async def async_turn_off(self, **kwargs: Any) -> None:
        """Switch off."""
        await self.async_set_percentage(0)
