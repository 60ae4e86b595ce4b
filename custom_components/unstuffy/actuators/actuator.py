"""Connects a reconciler to an entity: state changes, timers, action calls and the repair issue."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from datetime import datetime
from typing import Any

from homeassistant.const import (
    ATTR_DOMAIN,
    ATTR_ENTITY_ID,
    ATTR_SERVICE,
    ATTR_SERVICE_DATA,
    EVENT_CALL_SERVICE,
)
from homeassistant.core import (
    CALLBACK_TYPE,
    Context,
    Event,
    EventStateChangedData,
    HassJob,
    HomeAssistant,
    State,
    callback,
)
from homeassistant.helpers.event import async_call_later, async_track_state_change_event
from homeassistant.util import dt as dt_util

from ..const import DOMAIN, LOGGER
from ..issues import async_update_issue
from ..sources.equipment import get_state_or_capabilities
from .drivers import DeviceReport, build_action_calls, read_report
from .feedback import SETTLING_SECONDS
from .reconciler import Reconciler
from .requests import ControlRequest
from .state import CommandPurpose, DeviceSetting, StoredActuator

COMMAND_TIMEOUT_SECONDS = 15
# The interval of the loop while a command is unconfirmed. As a delay, it is immune to clock jumps.
POLL_SECONDS = 10


class Actuator:
    """One fan, purifier or window, for all rooms that it serves. It outlives them until it is restored."""

    def __init__(
        self,
        hass: HomeAssistant,
        key: str,
        entity_id: str,
        stored: StoredActuator,
        async_save: Callable[[], Awaitable[None]],
    ) -> None:
        self.entity_id = entity_id
        self.reconciler = Reconciler(stored.state)
        self.entry_id = stored.entry_id
        self.speed_levels = stored.speed_levels
        # By room ID.
        self.requests: dict[str, ControlRequest] = {}
        self.status_listeners: dict[str, CALLBACK_TYPE] = {}
        # Stands for the rooms while there are none. It never allows more than a restore.
        self.fallback_request = ControlRequest(hazards=frozenset(stored.state.hazards))
        self._hass = hass
        self._key = key
        self._async_save = async_save
        self._saved_state = stored.state
        self._context = Context()
        self._external_call_timestamp: float | None = None
        # The context of an external call that only repeats the close command in a hazard.
        self._redundant_context_id: str | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._cancel_poll: CALLBACK_TYPE | None = None
        self._unsubscribes: list[CALLBACK_TYPE] = []
        self._is_error_logged = False
        self.async_set_entity_id(entity_id)

    @property
    def report(self) -> DeviceReport:
        """The device's current report."""
        return read_report(get_state_or_capabilities(self._hass, self.entity_id), self.speed_levels)

    def export_state(self) -> StoredActuator:
        """Return the data to store."""
        return StoredActuator(self.reconciler.state, self.entry_id, self.speed_levels)

    @callback
    def async_set_entity_id(self, entity_id: str) -> None:
        """Listen to the entity under `entity_id`, which changes with a rename."""
        self._unsubscribe()
        self.entity_id = entity_id
        self._unsubscribes = [
            async_track_state_change_event(self._hass, entity_id, self._handle_state_change),
            self._hass.bus.async_listen(
                EVENT_CALL_SERVICE, self._handle_external_call, self._is_external_call
            ),
        ]

    @callback
    def async_remove_room(self, room_id: str) -> None:
        """Remove a room's request. Its assessment of the hazards stays in effect for the restore."""
        self.status_listeners.pop(room_id, None)
        if request := self.requests.pop(room_id, None):
            self.fallback_request = ControlRequest(hazards=request.hazards, may_increase=request.may_increase)
        self.async_reconcile()

    @callback
    def async_set_fallback_smoke(self, is_smoke: bool) -> None:
        """Tell an intake without rooms whether there is smoke, which postpones its restore."""
        hazards = self.fallback_request.hazards if is_smoke else frozenset()
        self.fallback_request = ControlRequest(hazards=hazards, may_increase=not is_smoke)
        self.async_reconcile()

    @callback
    def async_reconcile(self) -> None:
        """Run the loop once: send the command that is due, and save any change of the state."""
        if not self._unsubscribes:
            return
        reconciler, old_status = self.reconciler, self.reconciler.status
        setting = reconciler.reconcile(dt_util.utcnow().timestamp(), self._get_requests(), self.report)
        if reconciler.state != self._saved_state:
            self._saved_state = reconciler.state
            task = self._hass.async_create_task(
                self._async_save_and_send(self._async_save(), setting), f"{DOMAIN} command", eager_start=False
            )
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        if reconciler.is_busy and self._cancel_poll is None:
            job = HassJob(self._handle_poll, cancel_on_shutdown=True)
            self._cancel_poll = async_call_later(self._hass, POLL_SECONDS, job)
        async_update_issue(
            self._hass, "control_failed", self._key, self.entity_id if reconciler.is_failing else None
        )
        if reconciler.status is not old_status:
            for listener in list(self.status_listeners.values()):
                listener()

    async def async_wait_for_commands(self) -> None:
        """Wait until the current commands have been sent and the state has been saved."""
        while tasks := [task for task in self._tasks if not task.done()]:
            await asyncio.wait(tasks)

    @callback
    def async_stop(self) -> None:
        """Stop the loop for good."""
        self._unsubscribe()
        if self._cancel_poll:
            self._cancel_poll()
        async_update_issue(self._hass, "control_failed", self._key, None)

    def _unsubscribe(self) -> None:
        while self._unsubscribes:
            self._unsubscribes.pop()()

    def _get_requests(self) -> list[ControlRequest]:
        return list(self.requests.values()) or [self.fallback_request]

    @callback
    def _handle_poll(self, now: datetime) -> None:
        self._cancel_poll = None
        self.async_reconcile()

    async def _async_save_and_send(self, saving: Awaitable[None], setting: DeviceSetting | None) -> None:
        # The former setting must be on disk before a command replaces it.
        await saving
        if setting is None:
            return
        state = get_state_or_capabilities(self._hass, self.entity_id)
        try:
            async with asyncio.timeout(COMMAND_TIMEOUT_SECONDS):
                for action, data in build_action_calls(state, setting):
                    desired = self.reconciler.state.desired
                    if desired is None or desired.setting != setting:
                        return
                    self._context, self._external_call_timestamp = Context(), None
                    await self._hass.services.async_call(
                        state.domain, action, {ATTR_ENTITY_ID: self.entity_id, **data}, True, self._context
                    )
        # Another integration's code may raise any exception.
        except Exception as error:
            if not self._is_error_logged:
                LOGGER.warning("%s could not be set: %r", self.entity_id, error)
            self._is_error_logged = True
            self.reconciler.record_error(setting)
            self.async_reconcile()
        else:
            self._is_error_logged = False

    @callback
    def _is_external_call(self, data: Mapping[str, Any]) -> bool:
        if data[ATTR_DOMAIN] != self.entity_id.partition(".")[0]:
            return False
        targets = data[ATTR_SERVICE_DATA].get(ATTR_ENTITY_ID)
        return self.entity_id in (targets if isinstance(targets, list) else [targets])

    @callback
    def _handle_external_call(self, event: Event[Any]) -> None:
        # A time-triggered automation has neither a user nor a parent context, and a slow device reports
        # the change after the call's context has expired.
        if event.context.id == self._context.id:
            return
        action, desired = event.data[ATTR_SERVICE], self.reconciler.state.desired
        if action == "close_cover" and desired and desired.purpose is CommandPurpose.SAFETY:
            self._redundant_context_id, self._external_call_timestamp = event.context.id, None
            return
        report = self.report
        is_stopped = report.setting is not None and report.setting.level == 0 and not report.is_moving
        if action in ("turn_off", "close_cover") and is_stopped:
            # No state change will follow.
            self._external_call_timestamp = None
            self.reconciler.start_hold(event.time_fired_timestamp, self._get_requests(), report)
            self.async_reconcile()
            return
        self._external_call_timestamp = event.time_fired_timestamp

    @callback
    def _handle_state_change(self, event: Event[EventStateChangedData]) -> None:
        timestamp, context, called = event.time_fired_timestamp, event.context, self._external_call_timestamp
        # An automation that forwards a command to the device has the command's context as its parent.
        has_origin = bool(context.user_id) or context.parent_id not in (None, self._context.id)
        is_external = (has_origin and context.id != self._redundant_context_id) or (
            called is not None and 0 <= timestamp - called < SETTLING_SECONDS
        )
        old, new = (self._read_report(event.data["old_state"]), self._read_report(event.data["new_state"]))
        self.reconciler.record_change(timestamp, self._get_requests(), old, new, is_external)
        self.async_reconcile()

    def _read_report(self, state: State | None) -> DeviceReport:
        return read_report(state, self.speed_levels) if state else DeviceReport({}, is_available=False)
