"""Outdoor hazards of a building, evaluated from their source entities and independent of any room's state."""

import math
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any, override

from homeassistant.config_entries import ConfigEntry
from homeassistant.const import STATE_ON, Platform
from homeassistant.core import CALLBACK_TYPE, Event, HomeAssistant, callback, split_entity_id
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import restore_state
from homeassistant.helpers.event import (
    async_track_state_change_event,
    async_track_state_report_event,
    async_track_time_interval,
)
from homeassistant.helpers.storage import Store
from homeassistant.util import dt as dt_util

from .const import DOMAIN, LOGGER
from .engine.core.quantities import Quantity
from .engine.core.schema import Schema, SchemaError
from .engine.core.units import UnknownUnitError
from .engine.planning.advice import Hazard
from .engine.planning.hazards import SmokeTracker, detect_frost, detect_outdoor_hazards
from .engine.planning.preferences import Preferences
from .engine.timeseries.resampler import Reading, Resampler
from .issues import async_remove_from_issues, async_update_issue
from .sources.configuration import get_outdoor_sources
from .sources.source import Source
from .sources.zwave import async_is_on_dead_node

# The building's options step that holds the smoke threshold.
STEP_SMOKE = "smoke"
# A source becomes stale, or its Z-Wave node dead, without a state change.
CHECK_INTERVAL = timedelta(minutes=1)
# Weather entities are polled, so unlike a rain sensor's, their condition expires.
WEATHER_TIMEOUT = timedelta(hours=3)
# To limit writes, the held smoke reading is saved only when it has changed by this fraction.
SAVE_TOLERANCE = 0.25

_QUANTITIES = (Quantity.OUTDOOR_PM25, Quantity.OUTDOOR_TEMPERATURE, Quantity.RAIN, Quantity.WIND_SPEED)


@dataclass(frozen=True)
class OutdoorHazards:
    """The result of one evaluation of the outdoor sources."""

    # A subset of smoke, storm and rain. Cold depends on the room, and is in its state.
    active: frozenset[Hazard] = frozenset()
    # The outdoor PM2.5 in μg/m³ while smoke is active.
    smoke_pm25: float | None = None
    is_smoke_day: bool = False
    # The outdoor temperature is at or below 0 °C.
    is_freezing: bool = False
    # Rain has a current reading, and so has the wind if it has a source. A motor must not open otherwise.
    is_weather_known: bool = False
    # The last outdoor PM2.5 in μg/m³ if it was smoke, 0 if it was clean or cleared, None before the first.
    held_smoke_pm25: float | None = None


@dataclass(frozen=True)
class StoredHazards(Schema):
    """The fields of `OutdoorHazards` that survive a restart."""

    is_smoke_day: bool = False
    held_smoke_pm25: float | None = None


class _HazardStore(Store[dict[str, Any]]):
    def __init__(self, hass: HomeAssistant, entry_id: str) -> None:
        super().__init__(hass, 1, f"{DOMAIN}.hazards.{entry_id}", atomic_writes=True)

    @override
    async def _async_migrate_func(
        self, old_major_version: int, old_minor_version: int, old_data: dict[str, Any]
    ) -> dict[str, Any]:
        # By default, `Store` would rewrite a file with a newer minor version.
        raise SchemaError(f"Version {old_major_version}.{old_minor_version} is not supported")


class HazardMonitor:
    """Keeps `current` up to date, from before the first room starts."""

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry) -> None:
        self.current = OutdoorHazards()
        self._hass = hass
        self._entry = entry
        self._sources = [s for s in get_outdoor_sources(hass, entry.data) if s.quantity in _QUANTITIES]
        # It validates readings and expires stale ones by the same rules as in a room.
        self._resampler = Resampler(
            {source.key: source.quantity for source in self._sources}, UTC, dt_util.utcnow().timestamp()
        )
        self._threshold = entry.data.get(STEP_SMOKE, {}).get("threshold", Preferences().smoke_threshold)
        self._store = _HazardStore(hass, entry.entry_id)
        self._state = self._saved_state = StoredHazards()
        self._listeners: list[CALLBACK_TYPE] = []

    async def async_start(self) -> None:
        """Load the stored state, and evaluate the sources until the entry is unloaded."""
        hass, entity_ids = self._hass, {source.entity_id for source in self._sources}
        await self._async_load()
        for unsubscribe in (
            async_track_state_change_event(hass, entity_ids, self._handle_state),
            async_track_state_report_event(hass, entity_ids, self._handle_state),
            async_track_time_interval(hass, self._update_hazards, CHECK_INTERVAL, cancel_on_shutdown=True),
            lambda: async_remove_from_issues(hass, self._store.key),
        ):
            self._entry.async_on_unload(unsubscribe)
        for source in self._sources:
            self._add_reading(source)
        self._update_hazards()

    @callback
    def async_add_listener(self, listener: CALLBACK_TYPE) -> CALLBACK_TYPE:
        """Call `listener` when `current` changes, until the returned function is called."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    async def async_set_smoke_day(self, is_smoke_day: bool) -> None:
        """Begin or end a smoke day, and save that."""
        await self._async_set_state(replace(self._state, is_smoke_day=is_smoke_day))

    async def async_clear_smoke(self) -> None:
        """Discard the held smoke reading, and save that. A current reading of smoke stays in effect."""
        await self._async_set_state(replace(self._state, held_smoke_pm25=0.0))

    async def _async_load(self) -> None:
        try:
            if (data := await self._store.async_load()) is not None:
                self._state = self._saved_state = StoredHazards.decode(data)
            elif self._read_restored_switch():
                await self.async_set_smoke_day(True)
        except (HomeAssistantError, SchemaError) as error:
            LOGGER.error("%s is left unchanged and unused: %s", self._store.key, error)
            self._store.make_read_only()
            async_update_issue(self._hass, "hazard_store_unusable", self._store.key, self._store.key)

    def _read_restored_switch(self) -> bool:
        """Return the smoke day as release 0.1.0 stored it, in the switch's restore state."""
        unique_id = f"{self._entry.entry_id}_smoke_day"
        entity_id = er.async_get(self._hass).async_get_entity_id(Platform.SWITCH, DOMAIN, unique_id)
        return any(
            stored.state.entity_id == entity_id and stored.state.state == STATE_ON
            for stored in restore_state.async_get(self._hass).async_get_stored_states()
        )

    async def _async_set_state(self, state: StoredHazards) -> None:
        self._state = self._saved_state = state
        self._update_hazards()
        await self._async_save()

    async def _async_save(self) -> None:
        await self._store.async_save(self._saved_state.to_dict())

    @callback
    def _handle_state(self, event: Event[Any]) -> None:
        for source in self._sources:
            if source.entity_id == event.data["entity_id"]:
                self._add_reading(source)
        self._update_hazards()

    def _add_reading(self, source: Source) -> None:
        state = self._hass.states.get(source.entity_id)
        try:
            value = source.read(state)
        except UnknownUnitError:
            value = None
        reported_at = state.last_reported if state else dt_util.utcnow()
        self._resampler.add(Reading(reported_at.timestamp(), source.key, value))

    def _is_responding(self, entity_id: str) -> bool:
        """Return whether an entity exists, and is neither a stale weather entity nor on a dead node."""
        if (state := self._hass.states.get(entity_id)) is None:
            return False
        if split_entity_id(entity_id)[0] == Platform.WEATHER:
            return dt_util.utcnow() - state.last_reported <= WEATHER_TIMEOUT
        return not async_is_on_dead_node(self._hass, entity_id)

    @callback
    def _update_hazards(self, now: datetime | None = None) -> None:
        timestamp = dt_util.utcnow().timestamp()
        latest = self._resampler.peek(timestamp).latest
        values: dict[str, float] = {
            source.quantity: latest[source.quantity]
            for source in self._sources
            if source.quantity in latest and self._is_responding(source.entity_id)
        }
        smoke = SmokeTracker(self._state.held_smoke_pm25 or None)
        smoke.update(values, self._threshold)
        if Quantity.OUTDOOR_PM25 in values or self._state.held_smoke_pm25:
            self._hold_smoke(smoke.held_pm25 or 0.0)
        smoke_pm25 = smoke.get_level(timestamp, self._state.is_smoke_day)
        has_wind_source = any(source.quantity is Quantity.WIND_SPEED for source in self._sources)
        hazards = OutdoorHazards(
            active=frozenset(detect_outdoor_hazards(values, smoke_pm25, self.current.active)),
            smoke_pm25=smoke_pm25,
            is_smoke_day=self._state.is_smoke_day,
            is_freezing=detect_frost(values),
            is_weather_known=Quantity.RAIN in values
            and (Quantity.WIND_SPEED in values or not has_wind_source),
            held_smoke_pm25=self._state.held_smoke_pm25,
        )
        if hazards != self.current:
            self.current = hazards
            for listener in list(self._listeners):
                listener()

    def _hold_smoke(self, pm25: float) -> None:
        self._state = replace(self._state, held_smoke_pm25=pm25)
        saved_pm25 = self._saved_state.held_smoke_pm25
        if saved_pm25 is None or not math.isclose(pm25, saved_pm25, rel_tol=SAVE_TOLERANCE):
            self._saved_state = self._state
            self._entry.async_create_task(self._hass, self._async_save())


async def async_remove_hazard_store(hass: HomeAssistant, entry_id: str) -> None:
    """Delete what the monitor of a removed building has stored."""
    await _HazardStore(hass, entry_id).async_remove()
