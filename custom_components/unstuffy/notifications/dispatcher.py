"""Keeps each target's messages up to date with a building's rooms, and handles their buttons."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime
from typing import Any

from homeassistant.const import ATTR_DEVICE_ID
from homeassistant.core import CALLBACK_TYPE, CoreState, Event, HassJob, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.event import async_call_later
from homeassistant.helpers.start import async_at_started
from homeassistant.util import dt as dt_util

from ..building import Building
from ..const import DOMAIN, LOGGER
from ..coordinator import RoomCoordinator
from ..engine.planning.rate_limiter import NotificationRateLimiter, RateLimiterState
from ..issues import async_update_issue
from ..room import SIGNAL_ROOM_UPDATED, RoomRuntime
from .builder import Notification, NotificationBuilder, Topic
from .delivery_state import DeliveryState
from .options import STEP_NAME, NotificationOptions
from .payloads import BUTTONS
from .readiness import get_settled_state
from .sender import TargetSender
from .store import NotificationStore, StoredNotifications, migrate_rate_limiter
from .targets import TargetResolver

# Rooms step one after another. This delay combines their changes in one message.
BATCH_DELAY_SECONDS = 10
EVENT_BUTTON_PRESSED = "mobile_app_notification_action"

type NotificationsByTarget = defaultdict[str, defaultdict[Topic, list[Notification]]]


class NotificationDispatcher:
    """Sends a building's notifications. It owns the rooms' rate limiters, which outlive room restarts."""

    def __init__(self, building: Building, get_rooms: Callable[[], Mapping[str, RoomRuntime]]) -> None:
        self._building = building
        self._hass = building.hass
        self._get_rooms = get_rooms
        self._options = NotificationOptions.decode(building.get_options(STEP_NAME))
        self._store = NotificationStore(building.hass, building.entry.entry_id)
        self._tag_prefix = f"{DOMAIN}:{building.entry.entry_id}"
        self._rate_limiters: dict[str, NotificationRateLimiter] = {}
        self._senders: dict[str, TargetSender] = {}
        self._reported_targets: set[str] = set()
        self._dispatch_lock = asyncio.Lock()
        self._cancel_dispatch: CALLBACK_TYPE | None = None
        self._is_stopped = False

    async def async_start(self) -> None:
        """Load the stored state, and follow the rooms and the buttons until the building is unloaded."""
        hass, stored = self._hass, await self._store.async_load_state()
        self._rate_limiters = {key: NotificationRateLimiter(state) for key, state in stored.rooms.items()}
        self._senders = {name: self._create_sender(name, state) for name, state in stored.targets.items()}
        for unsubscribe in (
            async_dispatcher_connect(hass, SIGNAL_ROOM_UPDATED, self._handle_room_update),
            async_at_started(hass, self._schedule_dispatch),
            hass.bus.async_listen(EVENT_BUTTON_PRESSED, self._async_handle_button),
            hass.async_add_shutdown_job(HassJob(self._async_stop)),
            self._async_stop,
        ):
            self._building.entry.async_on_unload(unsubscribe)

    @callback
    def async_get_rate_limiter(self, room: RoomCoordinator) -> NotificationRateLimiter:
        """Return the rate limiter of a room that has loaded its archive."""
        # An archive of version 1 has one too. It is the only one for a room without targets.
        archived = room.persistent_data.pop("rate_limiter", None)
        if room.id not in self._rate_limiters:
            state = RateLimiterState.decode(migrate_rate_limiter(archived) if archived else {})
            self._rate_limiters[room.id] = NotificationRateLimiter(state)
        return self._rate_limiters[room.id]

    async def _async_stop(self) -> None:
        self._is_stopped = True
        if self._cancel_dispatch:
            self._cancel_dispatch()
        async with self._dispatch_lock:
            for sender in self._senders.values():
                sender.async_cancel_retry()
            self._report_failed_targets(set())
            await self._async_save()

    def _create_sender(self, name: str, state: DeliveryState) -> TargetSender:
        return TargetSender(self._hass, name, self._tag_prefix, state, self._schedule_dispatch)

    @callback
    def _handle_room_update(self, room: RoomRuntime) -> None:
        if room.building is not self._building or self._is_stopped:
            return
        saved_state = self._store.saved_state.rooms.get(room.id, RateLimiterState())
        if room.is_running:
            room.rate_limiter.follow_clock(dt_util.utcnow())
            if room.rate_limiter.snoozed_until != saved_state.snooze.end:
                self._building.entry.async_create_task(self._hass, self._async_save(), eager_start=False)
        if self._senders or saved_state.snooze.end or self._options.get_target_names(room):
            self._schedule_dispatch()

    @callback
    def _schedule_dispatch(self, _: object = None) -> None:
        if not (self._cancel_dispatch or self._is_stopped):
            job = HassJob(self._async_dispatch, cancel_on_shutdown=True)
            self._cancel_dispatch = async_call_later(self._hass, BATCH_DELAY_SECONDS, job)

    async def _async_dispatch(self, _: datetime) -> None:
        async with self._dispatch_lock:
            self._cancel_dispatch = None
            if self._is_stopped or self._hass.state is not CoreState.running:
                return
            rooms = list(self._get_rooms().values())
            configured = {name for room in rooms for name in self._options.get_target_names(room)}
            for name in configured - self._senders.keys():
                self._senders[name] = self._create_sender(name, DeliveryState())
            resolver = TargetResolver(self._hass)
            targets = {name: resolver.resolve(name) for name in self._senders}
            present = self._options.filter_present(self._hass, targets)
            notifications, unsettled_room_ids = await self._async_collect_notifications(rooms, present)
            await asyncio.gather(
                *(
                    sender.async_deliver(targets[name], notifications[name], unsettled_room_ids)
                    for name, sender in self._senders.items()
                )
            )
            self._report_failed_targets(
                {name for name in configured if not targets[name] or self._senders[name].failure_count}
            )
            await self._async_save()

    async def _async_collect_notifications(
        self, rooms: Sequence[RoomRuntime], present_targets: set[str]
    ) -> tuple[NotificationsByTarget, Collection[str]]:
        """Return the notifications, and the IDs of the rooms that have no settled state."""
        notifications: NotificationsByTarget = defaultdict(lambda: defaultdict(list))
        unsettled_room_ids = set(self._building.entry.subentries)
        for room in rooms:
            await asyncio.sleep(0)
            if not (names := self._options.get_target_names(room)):
                unsettled_room_ids.discard(room.id)
            elif state := get_settled_state(room):
                unsettled_room_ids.discard(room.id)
                present = names & present_targets
                builder = NotificationBuilder(room, state, self._options, dt_util.now(), names, present)
                for notification in builder.build_notifications():
                    for name in names:
                        notifications[name][notification.topic].append(notification)
        return notifications, unsettled_room_ids

    async def _async_save(self) -> None:
        """Save the states that are not empty, except those of removed rooms."""
        targets = {name: each.state for name, each in self._senders.items() if each.state != DeliveryState()}
        rooms = {
            room_id: state
            for room_id, limiter in self._rate_limiters.items()
            if room_id in self._building.entry.subentries
            and (state := limiter.export_state()) != RateLimiterState()
        }
        await self._store.async_save_state(StoredNotifications(targets, rooms))

    def _report_failed_targets(self, failed_targets: set[str]) -> None:
        for name in failed_targets | self._reported_targets:
            line = name if name in failed_targets else None
            async_update_issue(self._hass, "notification_failed", f"{self._tag_prefix}:{name}", line)
        self._reported_targets = failed_targets

    async def _async_handle_button(self, event: Event[Any]) -> None:
        match str(event.data.get("action")).rsplit(":", 3):
            case [self._tag_prefix, topic, button_name, target_name] if (
                topic in Topic and button_name in BUTTONS and target_name in self._senders
            ):
                button, rooms = BUTTONS[button_name], self._get_rooms()
            case _:
                return
        device_ids = [
            rooms[room_id].device_id
            for room_id, action in self._senders[target_name].state.get_room_actions(Topic(topic)).items()
            if room_id in rooms and button.is_applicable(rooms[room_id], action)
        ]
        if not device_ids:
            return
        data = {ATTR_DEVICE_ID: device_ids, **button.service_data}
        try:
            # The event's context has the phone's user, whose permissions apply.
            await self._hass.services.async_call(DOMAIN, button.service, data, True, event.context)
        except HomeAssistantError as error:
            LOGGER.warning("A button on %s was refused: %r", target_name, error)
