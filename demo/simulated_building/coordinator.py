"""Runs the simulation on Home Assistant's clock."""

import logging
from datetime import timedelta

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant
from homeassistant.helpers.device_registry import DeviceInfo
from homeassistant.helpers.entity import EntityDescription
from homeassistant.helpers.update_coordinator import CoordinatorEntity, DataUpdateCoordinator
from homeassistant.util import dt as dt_util
from homeassistant.util import slugify

from .simulator import OUTDOORS, BuildingSimulator, Snapshot

DOMAIN = "simulated_building"
SimulationConfigEntry = ConfigEntry["SimulationCoordinator"]


class SimulationCoordinator(DataUpdateCoordinator[Snapshot]):
    """Advances the simulator at the sensors' reporting interval."""

    def __init__(self, hass: HomeAssistant, entry: SimulationConfigEntry) -> None:
        interval = timedelta(seconds=entry.data["report_seconds"])
        super().__init__(
            hass, logging.getLogger(__package__), config_entry=entry, name=DOMAIN, update_interval=interval
        )
        self.simulator = BuildingSimulator(
            entry.data["rooms"], dt_util.as_local(entry.created_at), entry.data["days"]
        )
        self.entities: list[SimulatedEntity] = []

    def get_locations_with(self, key: str) -> list[str]:
        """Return the locations that have this reading or control."""
        return [location for location, values in self.data.locations.items() if key in values]

    async def _async_update_data(self) -> Snapshot:
        return await self.hass.async_add_executor_job(self.simulator.advance_to, dt_util.now())


class SimulatedEntity(CoordinatorEntity[SimulationCoordinator]):
    """One reading or control of one location."""

    _attr_attribution = "Simulated"
    _attr_has_entity_name = True
    domain: str

    def __init__(
        self, coordinator: SimulationCoordinator, location: str, description: EntityDescription
    ) -> None:
        super().__init__(coordinator)
        self.location = location
        self.entity_description = description
        self.entity_id = f"{self.domain}.simulated_{slugify(location)}_{description.key}"
        self._attr_unique_id = self.entity_id
        self._attr_device_info = DeviceInfo(
            identifiers={(DOMAIN, location)},
            name=f"Simulated {location.lower()}",
            model="Simulation",
            suggested_area=None if location == OUTDOORS else location,
        )
        coordinator.entities.append(self)

    @property
    def values(self) -> dict[str, float]:
        """All of the location's readings and controls."""
        return self.coordinator.data.locations[self.location]

    @property
    def reading(self) -> float:
        """This entity's own value."""
        return self.values[self.entity_description.key]

    async def async_set_control(self, value: float) -> None:
        """Set this entity's control value in the simulator."""
        self.coordinator.simulator.controls[self.location][self.entity_description.key] = value
        await self.coordinator.async_refresh()
