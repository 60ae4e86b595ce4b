"""The push coordinator that publishes a room's immutable state."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import replace
from typing import Any, override

from homeassistant.config_entries import ConfigSubentry
from homeassistant.core import callback
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers.update_coordinator import DataUpdateCoordinator
from homeassistant.util import dt as dt_util

from .building import Building
from .const import CONF_AREA, CONF_SOURCES, DOMAIN, LOGGER
from .engine.core.types import SerializedState
from .engine.pipeline.room import Room
from .engine.pipeline.state import RoomState
from .engine.planning.preferences import Preferences
from .engine.timeseries.resampler import Reading
from .engine_runner import EngineRunner
from .errors import create_validation_error
from .issues import CLOCK_BEHIND, async_update_issue
from .options import Options
from .sources.configuration import build_room_config, get_outdoor_sources, get_room_fans, get_room_sources
from .sources.source import Source
from .storage import RoomStorage

# A room with less than this to catch up on does not queue behind rooms that learn from a week.
SHORT_CATCH_UP_SECONDS = 86400


class RoomCoordinator(DataUpdateCoordinator[RoomState | None]):
    """Runs one room's engine. `data` is None before the first step and while the engine fails."""

    device_id: str
    _runner: EngineRunner

    def __init__(self, building: Building, subentry: ConfigSubentry) -> None:
        # With a config entry, each restart of the room would stay referenced until the entry is unloaded.
        super().__init__(building.hass, LOGGER, config_entry=None, name=subentry.title)
        self.building = building
        self.subentry = subentry
        self.id = subentry.subentry_id
        self.fans = get_room_fans(subentry.data)
        self.own_sources = get_room_sources(self.hass, subentry.data)
        self.sources = self.own_sources + get_outdoor_sources(self.hass, building.entry.data)
        self.spec = build_room_config(self.hass, subentry.data, self.sources)
        self.device_info = dr.DeviceInfo(identifiers={(DOMAIN, self.id)}, name=self.name, model="Room")
        # Sources that were moved to another area, so that their readings may be from another room.
        self.muted_entity_ids: set[str] = set()
        # JSON values that are saved with the room. Each component uses a key of its own.
        self.persistent_data: SerializedState = {}
        self._storage = RoomStorage(self.hass, self.id, self.spec, self.async_update_issue)
        self._stop_callbacks: list[Callable[[], Awaitable[None] | None]] = []
        self._is_live = False
        self._is_step_scheduled = False
        self._step_task: asyncio.Task[None] | None = None
        self._has_failed = False

    @property
    def area_id(self) -> str | None:
        """The area of the room's device."""
        device = dr.async_get(self.hass).async_get(self.device_id)
        return device.area_id if device else None

    @property
    def preferences(self) -> Preferences:
        """The preferences that the next advice is based on."""
        return self._runner.preferences

    @callback
    def async_update_preferences(self, preferences: Preferences | None = None, **changes: Any) -> None:
        """Replace the preferences, or some of their fields, from the next advice on."""
        self._runner.preferences = replace(preferences or self.preferences, **changes)

    def get_options(self, step_name: str) -> Options:
        """Return the values saved in one of the room's options steps."""
        options: Options = self.subentry.data.get(step_name, {})
        return options

    def require_state(self) -> RoomState:
        """Return the room's state, or raise a validation error if it has none."""
        if self.data is None:
            raise create_validation_error("room_not_ready", room=self.name)
        return self.data

    @callback
    def async_on_stop(self, stop_callback: Callable[[], Awaitable[None] | None]) -> None:
        """Call `stop_callback` when the room stops, before its final save. Later ones are called first."""
        self._stop_callbacks.append(stop_callback)

    @callback
    def async_update_issue(self, key: str, detail: str | None) -> None:
        """List the room with `detail` in the list issue `key`, or remove it if `detail` is None."""
        line = None if detail is None else f"{self.name}: {detail}" if detail else self.name
        async_update_issue(self.hass, key, self.id, line)

    @callback
    def async_add_reading(self, reading: Reading) -> None:
        """Queue a live reading for the next step."""
        self._runner.pending_readings.append(reading)

    @callback
    def async_schedule_step(self) -> None:
        """Refresh in the background. Requests that arrive while one is waiting are merged."""
        self._is_step_scheduled = True
        if self._is_live and (self._step_task is None or self._step_task.done()):
            self._step_task = self.building.entry.async_create_background_task(
                self.hass, self._async_run_scheduled_steps(), f"{DOMAIN} step", eager_start=False
            )

    async def async_run[ResultT](self, job: Callable[[Room], ResultT]) -> ResultT:
        """Run `job` on the engine's room in the executor. Steps wait meanwhile, so it must be short."""
        return await self._runner.async_run(job)

    async def async_save(self) -> None:
        """Save now. This writes the whole history, so reserve it for changes that the user made."""
        await self._storage.async_save(self._runner, self.persistent_data)

    async def async_rewind(self) -> None:
        """Discard all that was learned from frames later than the clock. The room must restart afterwards."""
        async with self.building.learning_lock:
            await self._runner.async_rewind(dt_util.utcnow().timestamp(), self._storage.async_load_backup)

    @callback
    def async_update_config(self, **changes: Any) -> None:
        """Change the subentry's data, which restarts the room."""
        data = {**self.subentry.data, **changes}
        self.hass.config_entries.async_update_subentry(self.building.entry, self.subentry, data=data)

    @callback
    def async_remove_sources(self, entity_ids: Collection[str]) -> None:
        """Remove sources from the subentry. The history and the learned models stay."""
        remaining = {
            quantity: [entity_id for entity_id in configured if entity_id not in entity_ids]
            for quantity, configured in self.subentry.data[CONF_SOURCES].items()
        }
        self.async_update_config(
            **{CONF_SOURCES: {quantity: ids for quantity, ids in remaining.items() if ids}}
        )

    async def async_load(self) -> None:
        """Load the archive and register the room's device."""
        room, self.persistent_data = await self._storage.async_load()
        self._runner = EngineRunner(self.hass, room, self.sources)
        area = ar.async_get(self.hass).async_get_area(self.subentry.data.get(CONF_AREA, ""))
        device = dr.async_get(self.hass).async_get_or_create(
            config_entry_id=self.building.entry.entry_id,
            config_subentry_id=self.id,
            identifiers={(DOMAIN, self.id)},
            name=self.name,
            suggested_area=area.name if area else None,
        )
        self.device_id = device.id

    async def async_catch_up(self, sources: Sequence[Source]) -> None:
        """Learn from the recorded readings of `sources`, then start to process live readings."""
        is_short = self._runner.catch_up_seconds <= SHORT_CATCH_UP_SECONDS
        try:
            async with self.building.start_lock if is_short else self.building.learning_lock:
                await self._runner.async_catch_up(sources)
        except Exception:
            LOGGER.exception("%s could not learn from the recorder's history", self.name)
        self._is_live = True
        await self.async_refresh()

    @override
    async def async_shutdown(self) -> None:
        """Stop stepping, call the stop callbacks, and save."""
        self._is_live = False
        await super().async_shutdown()
        if self._step_task:
            self._step_task.cancel()
            await asyncio.wait([self._step_task])
        while self._stop_callbacks:
            try:
                if inspect.isawaitable(result := self._stop_callbacks.pop()()):
                    await result
            except Exception:
                LOGGER.exception("A component of %s failed to stop", self.name)
        if hasattr(self, "_runner"):
            async with self.building.step_lock:
                await self.async_save()
        self._storage.close()

    @override
    async def _async_update_data(self) -> RoomState | None:
        if not self._is_live:
            return self.data
        timestamp = dt_util.utcnow().timestamp()
        try:
            state = await self._runner.async_advance(timestamp)
        except Exception:
            if not self._has_failed:
                LOGGER.exception("%s failed, and will retry with the next readings", self.name)
            state, self._has_failed = None, True
        else:
            self._has_failed = False
        if self._is_live:
            self.async_update_issue("room_failed", "" if self._has_failed else None)
            self.async_update_issue(CLOCK_BEHIND, "" if self._runner.is_ahead_of(timestamp) else None)
        return state

    async def _async_run_scheduled_steps(self) -> None:
        while self._is_step_scheduled:
            async with self.building.step_lock:
                self._is_step_scheduled = False
                await self.async_refresh()
                if self._storage.is_save_due:
                    await self.async_save()
