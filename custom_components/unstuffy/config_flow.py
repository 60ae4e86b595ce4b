"""The config flow. Its steps are in `flows/`."""

from homeassistant.config_entries import ConfigEntry, ConfigSubentryFlow
from homeassistant.core import callback

from .const import DOMAIN, SUBENTRY_BUS, SUBENTRY_ROOM
from .flows.areas import AreasFlow
from .flows.building import BuildingFlow
from .flows.i2c_bus import BusFlow
from .flows.room import RoomFlow


class UnstuffyConfigFlow(BuildingFlow, domain=DOMAIN):
    """A config entry is a building, with rooms and I²C buses as its subentries."""

    VERSION = 1

    @classmethod
    @callback
    def async_get_supported_subentry_types(
        cls, config_entry: ConfigEntry
    ) -> dict[str, type[ConfigSubentryFlow]]:
        """Return the flows that add subentries to a building."""
        return {SUBENTRY_ROOM: RoomFlow, "areas": AreasFlow, SUBENTRY_BUS: BusFlow}
