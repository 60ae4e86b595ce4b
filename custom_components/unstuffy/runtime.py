"""The runtime data of a config entry. It starts and stops the subentries individually."""

import asyncio
from collections.abc import Container, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from homeassistant.config_entries import ConfigEntry, ConfigSubentry
from homeassistant.const import EVENT_CORE_CONFIG_UPDATE
from homeassistant.core import Event, HassJob, HomeAssistant, callback
from homeassistant.helpers.event import async_call_later
from homeassistant.util import dt as dt_util

from .actuators.registry import async_get_actuator_registry
from .advice.commands import async_track_price
from .building import Building
from .const import DOMAIN, LOGGER, SUBENTRY_ROOM
from .engine.timeseries.frame import STEP_SECONDS
from .hardware.i2c.bus_runtime import BusRuntime, async_remove_bus_store
from .hardware.zwave.network import async_monitor_network
from .issues import async_remove_from_issues, async_update_issue
from .notifications.dispatcher import NotificationDispatcher
from .room import RoomRuntime
from .sources.renames import async_follow_renames
from .storage import ArchiveFile

type UnstuffyConfigEntry = ConfigEntry[BuildingRuntime]


@dataclass
class _ActiveSubentry:
    """A subentry's runtime, and the title and data that it was created from."""

    title: str
    data: Mapping[str, Any]
    start_task: asyncio.Task[None]
    runtime: RoomRuntime | BusRuntime | None = None

    async def async_stop(self) -> None:
        """Stop the runtime. Further calls do nothing."""
        runtime, self.runtime = self.runtime, None
        try:
            if runtime:
                await runtime.async_stop()
        except Exception:
            LOGGER.exception("%s did not stop cleanly", self.title)


class BuildingRuntime(Building):
    """A building with its running rooms and I²C buses."""

    def __init__(self, hass: HomeAssistant, entry: UnstuffyConfigEntry) -> None:
        super().__init__(hass, entry)
        self._loaded_config = self._get_config()
        self._subentries: dict[str, _ActiveSubentry] = {}
        self._subentry_lock = asyncio.Lock()
        self._is_stopped = False
        self._notifications = NotificationDispatcher(self, lambda: self.rooms)

    @property
    def rooms(self) -> dict[str, RoomRuntime]:
        """The running rooms by subentry ID."""
        runtimes = (active.runtime for active in self._subentries.values())
        return {room.id: room for room in runtimes if isinstance(room, RoomRuntime) and room.is_running}

    @property
    def buses(self) -> list[BusRuntime]:
        """The I²C buses."""
        return [
            active.runtime for active in self._subentries.values() if isinstance(active.runtime, BusRuntime)
        ]

    async def async_start(self) -> None:
        """Start the building's components and, in the background, its subentries."""
        (await async_get_actuator_registry(self.hass)).async_add_building(self)
        await self._notifications.async_start()
        await async_monitor_network(self)
        async_track_price(self, lambda: self.rooms)
        self._schedule_tick()
        for unsubscribe in (
            self.entry.add_update_listener(self._async_handle_entry_update),
            self.hass.bus.async_listen(EVENT_CORE_CONFIG_UPDATE, self._async_reload_if_changed),
            async_follow_renames(self.hass, self.entry),
            lambda: self._cancel_tick(),
            # Shutdown jobs run while other integrations still respond, so that actuators can be restored.
            self.hass.async_add_shutdown_job(HassJob(self.async_stop)),
        ):
            self.entry.async_on_unload(unsubscribe)
        await self._async_sync_subentries()

    async def async_stop(self) -> None:
        """Stop all subentries."""
        self._is_stopped = True
        async with self._subentry_lock:
            # Concurrently, so that no room's actuator waits for the other rooms' saves.
            await asyncio.gather(*map(self._async_stop_subentry, list(self._subentries)))

    async def async_restart(self, subentry_id: str) -> None:
        """Stop a subentry and start it again."""
        async with self._subentry_lock:
            if subentry_id in self._subentries:
                await self._async_stop_subentry(subentry_id)
        await self._async_sync_subentries()

    async def async_wait_for_starts(self, subentry_ids: Container[str | None] | None) -> None:
        """Wait until `subentry_ids` (all if None) have started and caught up."""
        async with self._subentry_lock:
            tasks = [
                active.start_task
                for subentry_id, active in self._subentries.items()
                if not active.start_task.done() and (subentry_ids is None or subentry_id in subentry_ids)
            ]
        if tasks:
            await asyncio.wait(tasks)

    def _get_config(self) -> tuple[object, ...]:
        """Return everything whose change requires a reload of the entry."""
        return self.entry.title, self.entry.data, self.hass.config.time_zone

    def _schedule_tick(self) -> None:
        # One second after a frame's end, so that a reading at the very end belongs to the frame. This is a
        # delay, because a point in time would be postponed when the clock is set back.
        delay = STEP_SECONDS - (dt_util.utcnow().timestamp() - 1) % STEP_SECONDS
        job = HassJob(self._handle_tick, cancel_on_shutdown=True)
        self._cancel_tick = async_call_later(self.hass, delay, job)

    @callback
    def _handle_tick(self, now: datetime) -> None:
        self._schedule_tick()
        for room in self.rooms.values():
            room.async_schedule_step()

    @callback
    def _async_reload_if_changed(self, event: Event[Any] | None = None) -> None:
        if (config := self._get_config()) != self._loaded_config:
            self._loaded_config = config
            self.hass.config_entries.async_schedule_reload(self.entry.entry_id)

    async def _async_handle_entry_update(self, hass: HomeAssistant, entry: ConfigEntry) -> None:
        if self._get_config() == self._loaded_config:
            await self._async_sync_subentries()
        else:
            self._async_reload_if_changed()

    async def _async_sync_subentries(self) -> None:
        """Stop the subentries that were changed or removed, and start those that are not running."""
        async with self._subentry_lock:
            for subentry_id, active in list(self._subentries.items()):
                subentry = self.entry.subentries.get(subentry_id)
                if subentry is None or subentry.data is not active.data or subentry.title != active.title:
                    await self._async_stop_subentry(subentry_id)
            for subentry_id, subentry in self.entry.subentries.items():
                if subentry_id not in self._subentries and not self._is_stopped:
                    task = self.entry.async_create_background_task(
                        self.hass, self._async_start_subentry(subentry), f"{DOMAIN} start", eager_start=False
                    )
                    self._subentries[subentry_id] = _ActiveSubentry(subentry.title, subentry.data, task)

    async def _async_start_subentry(self, subentry: ConfigSubentry) -> None:
        active = self._subentries[subentry.subentry_id]
        try:
            if subentry.subentry_type == SUBENTRY_ROOM:
                restart = partial(self.async_restart, subentry.subentry_id)
                active.runtime = RoomRuntime(
                    self, subentry, restart, self._notifications.async_get_rate_limiter
                )
            else:
                active.runtime = BusRuntime(self, subentry)
            await active.runtime.async_start()
        except Exception:
            LOGGER.exception("%s could not start", subentry.title)
            await active.async_stop()
            async_update_issue(self.hass, "start_failed", subentry.subentry_id, subentry.title)

    async def _async_stop_subentry(self, subentry_id: str) -> None:
        active = self._subentries.pop(subentry_id)
        active.start_task.cancel()
        await asyncio.wait([active.start_task])
        await active.async_stop()
        async_remove_from_issues(self.hass, subentry_id)
        if not self._is_stopped:
            await self.discovery.async_remove(subentry_id)
        # Checked last, because the subentry may have been removed while it was stopping.
        if subentry_id not in self.entry.subentries:
            await async_remove_subentry_data(self.hass, subentry_id)


async def async_remove_subentry_data(hass: HomeAssistant, subentry_id: str) -> None:
    """Delete all that a room or an I²C bus has stored."""
    await ArchiveFile(hass, subentry_id).async_remove()
    await async_remove_bus_store(hass, subentry_id)
