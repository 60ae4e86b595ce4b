"""The layout of the stored installations in this directory. See README.md."""

from pathlib import Path

from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import category_registry as cr
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers import label_registry as lr
from homeassistant.helpers import restore_state
from homeassistant.setup import async_setup_component

from tests.snapshots import scenario

STORED_DIRECTORY = Path(__file__).parent
INSTALLATION_FILE = "installation.json.gz"
# Where a stored installation's subdirectories belong in the configuration directory.
CONFIG_PATHS = {"rooms": ".storage/unstuffy", "user_files": "unstuffy"}
# Placeholder for the emulated I²C bus, whose path differs between test runs.
BUS_PATH = "/dev/i2c-1"


async def start_core(hass):
    """Load the registries from the mocked storage. The test must set `load_registries` to False."""
    dr.async_setup(hass)
    for module in (fr, lr, cr, ar, dr, er, ir, restore_state):
        await module.async_load(hass)
    await hass.config.async_set_time_zone(scenario.TIME_ZONE)
    for domain in ("homeassistant", "websocket_api"):
        assert await async_setup_component(hass, domain, {})
