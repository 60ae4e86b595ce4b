"""An integration with simulated devices, whose windows and fans affect the simulated air."""

from homeassistant.const import Platform
from homeassistant.core import HomeAssistant

from .coordinator import SimulationConfigEntry, SimulationCoordinator
from .history import async_record_history

PLATFORMS = (Platform.BINARY_SENSOR, Platform.FAN, Platform.SENSOR, Platform.SWITCH, Platform.WEATHER)


async def async_setup_entry(hass: HomeAssistant, entry: SimulationConfigEntry) -> bool:
    """Simulate the days before the entry was created, and write them to the recorder at the first setup."""
    coordinator = entry.runtime_data = SimulationCoordinator(hass, entry)
    history = await hass.async_add_executor_job(coordinator.simulator.simulate_history)
    await coordinator.async_config_entry_first_refresh()
    await hass.config_entries.async_forward_entry_setups(entry, PLATFORMS)
    if not entry.data.get("recorded"):
        await async_record_history(hass, coordinator, history)
        hass.config_entries.async_update_entry(entry, data={**entry.data, "recorded": True})
    return True


async def async_unload_entry(hass: HomeAssistant, entry: SimulationConfigEntry) -> bool:
    """Unload the platforms."""
    return await hass.config_entries.async_unload_platforms(entry, PLATFORMS)
