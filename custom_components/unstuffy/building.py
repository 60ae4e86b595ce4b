"""The state that all rooms of a building share."""

import asyncio

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant
from homeassistant.helpers.device_registry import DeviceEntryType, DeviceInfo

from .const import DOMAIN
from .discovery import EntityDiscovery
from .hazards import HazardMonitor
from .options import Options


class Building:
    """A config entry's options, hazards and locks."""

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry) -> None:
        self.hass = hass
        self.entry = entry
        self.device_info = DeviceInfo(
            identifiers={(DOMAIN, entry.entry_id)}, name=entry.title, entry_type=DeviceEntryType.SERVICE
        )
        self.discovery = EntityDiscovery()
        self.hazards = HazardMonitor(hass, entry)
        # Rooms step, start and learn one at a time, so that few threads compete with the event loop.
        self.step_lock = asyncio.Lock()
        self.start_lock = asyncio.Lock()
        self.learning_lock = asyncio.Lock()

    def get_options(self, step_name: str) -> Options:
        """Return the values saved in one of the building's options steps."""
        options: Options = self.entry.data.get(step_name, {})
        return options
