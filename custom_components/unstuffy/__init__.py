"""The Unstuffy integration: air quality estimates, forecasts, advice and control for rooms."""

from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.typing import ConfigType

from .actuators.registry import async_remove_actuator_store
from .const import DOMAIN, PLATFORMS
from .engine.i18n.catalog import load_catalogs
from .hardware.zwave.repairs import async_delete_zwave_issues
from .hazards import async_remove_hazard_store
from .lovelace_resource import async_register_resource, async_unregister_resource
from .notifications.store import async_remove_notification_store
from .runtime import BuildingRuntime, UnstuffyConfigEntry, async_remove_subentry_data
from .services import async_setup_services
from .websocket_api.commands import async_register_commands

CONFIG_SCHEMA = cv.config_entry_only_config_schema(DOMAIN)


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    """Load the message catalogs, and register the actions and websocket commands."""
    await hass.async_add_executor_job(load_catalogs)
    async_setup_services(hass)
    async_register_commands(hass)
    return True


async def async_setup_entry(hass: HomeAssistant, entry: UnstuffyConfigEntry) -> bool:
    """Set up a building. Its rooms start in the background."""
    building = entry.runtime_data = BuildingRuntime(hass, entry)
    await building.hazards.async_start()
    await hass.config_entries.async_forward_entry_setups(entry, PLATFORMS)
    await async_register_resource(hass)
    await building.async_start()
    return True


async def async_unload_entry(hass: HomeAssistant, entry: UnstuffyConfigEntry) -> bool:
    """Stop a building and save its rooms."""
    await entry.runtime_data.async_stop()
    return await hass.config_entries.async_unload_platforms(entry, PLATFORMS)


async def async_remove_entry(hass: HomeAssistant, entry: UnstuffyConfigEntry) -> None:
    """Delete a building's stored data and, with the last building, the shared data."""
    for subentry_id in entry.subentries:
        await async_remove_subentry_data(hass, subentry_id)
    await async_remove_hazard_store(hass, entry.entry_id)
    await async_remove_notification_store(hass, entry.entry_id)
    if not hass.config_entries.async_entries(DOMAIN):
        await async_remove_actuator_store(hass)
        await async_unregister_resource(hass)
        await async_delete_zwave_issues(hass)
