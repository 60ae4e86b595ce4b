"""The actuators of all buildings and the rooms' overrides, with their store."""

import asyncio
from datetime import datetime, timedelta
from typing import Any, override

from homeassistant.core import HassJob, HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.event import async_call_later, async_track_time_interval
from homeassistant.helpers.singleton import singleton
from homeassistant.helpers.storage import Store
from homeassistant.util.hass_dict import HassKey

from ..building import Building
from ..const import DOMAIN, LOGGER
from ..engine.core.quantities import Quantity
from ..engine.core.schema import SchemaError
from ..engine.planning.advice import Hazard
from ..issues import async_update_issue
from ..sources.source import Source
from .actuator import Actuator
from .requests import ControlRequest
from .state import Override, StoredActuator, StoredControl, migrate_from_version_1

STORE_KEY = f"{DOMAIN}.control"
STORE_VERSION = 2
# The time after a building's start in which its rooms and other integrations' entities may still appear.
START_GRACE_SECONDS = 300

_REGISTRY_KEY: HassKey[ActuatorRegistry] = HassKey(f"{DOMAIN}_actuators")


class _ControlStore(Store[dict[str, Any]]):
    @override
    async def _async_migrate_func(
        self, old_major_version: int, old_minor_version: int, old_data: dict[str, Any]
    ) -> dict[str, Any]:
        if (old_major_version, old_minor_version) != (1, 1):
            raise SchemaError(f"Version {old_major_version}.{old_minor_version} is not supported")
        try:
            return StoredControl.decode(migrate_from_version_1(old_data)).to_dict()
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise SchemaError(f"The data does not match version 1: {error!r}") from error


class ActuatorRegistry:
    """Holds one actuator for each source key, however many rooms use it."""

    def __init__(self, hass: HomeAssistant) -> None:
        # By room ID.
        self.overrides: dict[str, Override] = {}
        self._hass = hass
        self._store = _ControlStore(hass, STORE_VERSION, STORE_KEY, atomic_writes=True)
        self._is_writable = True
        self._actuators: dict[str, Actuator] = {}
        self._next_save: asyncio.Task[None] | None = None

    async def async_load(self) -> None:
        """Load the store and resume its commands. A store that cannot be used is never overwritten."""
        try:
            stored = StoredControl.decode(await self._store.async_load() or {})
        except (HomeAssistantError, SchemaError) as error:
            LOGGER.warning("%s is left unchanged and unused: %s", STORE_KEY, error)
            async_update_issue(self._hass, "control_store_unusable", STORE_KEY, STORE_KEY)
            self._is_writable = False
            return
        entries = self._hass.config_entries.async_entries(DOMAIN)
        room_ids = {subentry_id for entry in entries for subentry_id in entry.subentries}
        self.overrides = {room_id: item for room_id, item in stored.overrides.items() if room_id in room_ids}
        for key, item in stored.actuators.items():
            if entity_id := er.async_resolve_entity_id(er.async_get(self._hass), key.rpartition(":")[0]):
                actuator = self._actuators[key] = Actuator(self._hass, key, entity_id, item, self.async_save)
                # Until its rooms have started, it only continues what protects against a hazard.
                actuator.fallback_request = ControlRequest(
                    hazards=frozenset(item.state.hazards), is_starting=True
                )
                actuator.async_reconcile()

    @callback
    def async_add_building(self, building: Building) -> None:
        """Restore the building's actuators that no room uses any longer, as far as its hazards allow."""
        entry = building.entry
        is_started = False

        @callback
        def update_unused(now: datetime | None = None) -> None:
            nonlocal is_started
            is_started = is_started or now is not None
            self._update_unused_actuators(building, is_started)

        @callback
        def allow_restores(now: datetime) -> None:
            # A room that is removed without a state leaves a request that allows no increase.
            is_smoke = Hazard.SMOKE in building.hazards.current.active
            for actuator in self._actuators.values():
                request = actuator.fallback_request
                is_unused = actuator.entry_id == entry.entry_id and not actuator.requests
                if is_unused and not (is_smoke or request.hazards or request.may_increase):
                    actuator.async_set_fallback_smoke(False)

        interval = timedelta(seconds=START_GRACE_SECONDS)
        entry.async_on_unload(
            async_track_time_interval(self._hass, allow_restores, interval, cancel_on_shutdown=True)
        )
        job = HassJob(update_unused, cancel_on_shutdown=True)
        entry.async_on_unload(async_call_later(self._hass, START_GRACE_SECONDS, job))
        entry.async_on_unload(building.hazards.async_add_listener(update_unused))
        update_unused()

    @callback
    def async_get_actuator(self, building: Building, source: Source) -> Actuator:
        """Return the actuator of `source`, and create it on first use."""
        if (actuator := self._actuators.get(source.key)) is None:
            actuator = Actuator(self._hass, source.key, source.entity_id, StoredActuator(), self.async_save)
            self._actuators[source.key] = actuator
        elif actuator.entity_id != source.entity_id:
            actuator.async_set_entity_id(source.entity_id)
        actuator.entry_id = building.entry.entry_id
        if source.speed_levels is not None or not actuator.requests:
            actuator.speed_levels = source.speed_levels
        return actuator

    @callback
    def async_set_override(self, room_id: str, item: Override | None) -> None:
        """Set or remove a room's override, and save that."""
        if item == self.overrides.get(room_id):
            return
        if item is None:
            del self.overrides[room_id]
        else:
            self.overrides[room_id] = item
        self.async_save()

    @callback
    def async_save(self) -> asyncio.Task[None]:
        """Start saving, and return the task. Changes in one iteration of the event loop share a write."""
        if self._next_save is None:
            self._next_save = self._hass.async_create_task(self._async_write(), eager_start=False)
        return self._next_save

    async def async_remove(self) -> None:
        """Stop all actuators and delete the store."""
        actuators, self._actuators, self.overrides = self._actuators, {}, {}
        for actuator in actuators.values():
            actuator.async_stop()
            await actuator.async_wait_for_commands()
        await self._store.async_remove()
        self._is_writable = True
        async_update_issue(self._hass, "control_store_unusable", STORE_KEY, None)

    async def _async_write(self) -> None:
        self._next_save = None
        if self._is_writable:
            actuators = {key: actuator.export_state() for key, actuator in self._actuators.items()}
            await self._store.async_save(StoredControl(actuators, self.overrides).to_dict())

    def _update_unused_actuators(self, building: Building, is_started: bool) -> None:
        is_smoke = Hazard.SMOKE in building.hazards.current.active
        for key, actuator in list(self._actuators.items()):
            # Only its own building knows its hazards, unless that was deleted. An actuator without a building
            # is a migrated one that no room has claimed, and has no opt-in.
            if actuator.requests or actuator.entry_id is None:
                continue
            if self._hass.config_entries.async_get_entry(actuator.entry_id) not in (None, building.entry):
                continue
            entity_id, is_blocked = actuator.entity_id, is_smoke and key.endswith(f":{Quantity.FAN}")
            if is_started and not (
                self._hass.states.get(entity_id) or er.async_get(self._hass).async_get(entity_id)
            ):
                self._actuators.pop(key).async_stop()
                self.async_save()
            elif is_started or is_blocked:
                actuator.async_set_fallback_smoke(is_blocked)


@singleton(_REGISTRY_KEY, async_=True)
async def async_get_actuator_registry(hass: HomeAssistant) -> ActuatorRegistry:
    """Return the registry, and load it on first use."""
    registry = ActuatorRegistry(hass)
    await registry.async_load()
    return registry


async def async_remove_actuator_store(hass: HomeAssistant) -> None:
    """Stop all actuators and delete their store."""
    await (await async_get_actuator_registry(hass)).async_remove()
