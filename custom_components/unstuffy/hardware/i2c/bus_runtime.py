"""A running I²C bus subentry."""

import asyncio

from homeassistant.config_entries import ConfigSubentry
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr

from ...building import Building
from ...const import CONF_AREA, CONF_BUS, CONF_CHIPS, DOMAIN
from .ambient import async_get_ambient
from .drivers.chip import AmbientConditions
from .drivers.models import MODELS
from .poller import ChipPoller
from .store import BusStore


class BusRuntime:
    """Creates a device, entities and a poller for each configured chip, and stores the chips' states."""

    def __init__(self, building: Building, subentry: ConfigSubentry) -> None:
        self.pollers: list[ChipPoller] = []
        self._hass = building.hass
        self._building = building
        self._id = subentry.subentry_id
        self._options = subentry.data
        self._store = BusStore(self._hass, self._id)

    async def async_start(self) -> None:
        """Start the configured chips, and remove the devices of other chips."""
        states = await self._store.async_load_states()
        self._remove_unused_devices()
        for model in self._options[CONF_CHIPS]:
            chip = MODELS[model](self._options[CONF_BUS], states.get(model))
            device = self._register_device(model)
            self.pollers.append(ChipPoller(self._building, chip, device, self._get_ambient, self._async_save))
        for poller in self.pollers:
            await self._building.discovery.async_add(poller, self._id)
            poller.async_start()

    async def async_stop(self) -> None:
        """Stop the chips."""
        await asyncio.gather(*(poller.async_stop() for poller in self.pollers))

    async def _async_save(self) -> None:
        await self._store.async_save_states({each.chip.model: each.chip.state for each in self.pollers})

    @callback
    def _get_ambient(self) -> AmbientConditions:
        return async_get_ambient(self._hass, self._options, [poller.values for poller in self.pollers])

    def _get_identifier(self, model: str) -> tuple[str, str]:
        # Not the serial number, so that a replaced chip keeps its entities and their history.
        return DOMAIN, f"{self._id}_{model}"

    def _register_device(self, model: str) -> dr.DeviceEntry:
        area = ar.async_get(self._hass).async_get_area(self._options.get(CONF_AREA, ""))
        return dr.async_get(self._hass).async_get_or_create(
            config_entry_id=self._building.entry.entry_id,
            config_subentry_id=self._id,
            identifiers={self._get_identifier(model)},
            manufacturer="Sensirion",
            model=model,
            name=model,
            suggested_area=area.name if area else None,
        )

    def _remove_unused_devices(self) -> None:
        registry = dr.async_get(self._hass)
        unused = {self._get_identifier(model) for model in MODELS if model not in self._options[CONF_CHIPS]}
        for device in dr.async_entries_for_config_entry(registry, self._building.entry.entry_id):
            if device.identifiers & unused:
                registry.async_remove_device(device.id)


async def async_remove_bus_store(hass: HomeAssistant, subentry_id: str) -> None:
    """Delete the store of a removed bus."""
    await BusStore(hass, subentry_id).async_remove()
