"""Switches for the simulation's inputs: the window, the candle and outdoor smoke."""

from typing import Any

from homeassistant.components.switch import SwitchEntity, SwitchEntityDescription
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .coordinator import SimulatedEntity, SimulationConfigEntry
from .simulator import CANDLE, SMOKE

SWITCHES = (
    SwitchEntityDescription(key="window", name="Open the window", icon="mdi:window-open-variant"),
    SwitchEntityDescription(key=CANDLE, name="Light a candle", icon="mdi:candle"),
    SwitchEntityDescription(key=SMOKE, name="Wildfire smoke", icon="mdi:smoke"),
)


async def async_setup_entry(
    hass: HomeAssistant, entry: SimulationConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the switches."""
    coordinator = entry.runtime_data
    async_add_entities(
        SimulatedSwitch(coordinator, location, switch)
        for switch in SWITCHES
        for location in coordinator.get_locations_with(switch.key)
    )


class SimulatedSwitch(SimulatedEntity, SwitchEntity):
    """A binary input of the simulation."""

    domain = "switch"

    @property
    def is_on(self) -> bool:
        """Whether it is on."""
        return self.reading > 0

    async def async_turn_on(self, **kwargs: Any) -> None:
        """Switch on."""
        await self.async_set_control(1)

    async def async_turn_off(self, **kwargs: Any) -> None:
        """Switch off."""
        await self.async_set_control(0)
