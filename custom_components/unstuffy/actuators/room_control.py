"""A room's automatic mode and applied plan, which it turns into requests to its actuators."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from homeassistant.const import STATE_HOME, STATE_ON
from homeassistant.core import CALLBACK_TYPE, Event, callback
from homeassistant.helpers.event import async_call_later, async_track_state_change_event
from homeassistant.util import dt as dt_util

from ..calibration.session import CalibrationSession
from ..coordinator import RoomCoordinator
from ..engine.core.quantities import Quantity
from ..engine.planning.advice import Action, VentilationMethod
from ..engine.planning.advisor import MOTOR_TIMEOUT_SECONDS
from ..engine.timeseries.frame import STEP_SECONDS
from ..sources.source import Source
from .actuator import Actuator
from .drivers import is_controllable
from .options import CONTROL_STEP, ControlOptions
from .reconciler import ActuatorStatus
from .registry import ActuatorRegistry, async_get_actuator_registry
from .requests import RoomConditions
from .speed_levels import async_monitor_speed_levels
from .state import Override

# An older state is that of a room which is catching up, and a later one is from before a clock jump.
MAX_STATE_AGE_SECONDS = 3 * STEP_SECONDS
# For this long after its start, a room without a state leaves its actuators as they are, except in a hazard.
START_SECONDS = 120

_AUTOMATIC_KEY = "automatic"
_METHODS = {
    Quantity.FAN: (VentilationMethod.FAN,),
    Quantity.PURIFIER: (VentilationMethod.PURIFIER,),
    Quantity.WINDOW: (VentilationMethod.WINDOW, VentilationMethod.TILT),
}


class RoomControl:
    """Keeps a room's requests up to date, from its start to its stop."""

    def __init__(
        self, room: RoomCoordinator, registry: ActuatorRegistry, calibration: CalibrationSession
    ) -> None:
        self.room = room
        self.options = ControlOptions.from_options(room.get_options(CONTROL_STEP.name))
        # Also those without an opt-in, because another room may control a ventilator that this one shares.
        self.actuators: dict[Source, Actuator] = {
            source: registry.async_get_actuator(room.building, source)
            for source in room.own_sources
            if is_controllable(source.entity_id, source.quantity)
        }
        self.allowed = [source for source in self.actuators if self.options.allows(source.quantity)]
        self._registry = registry
        self._calibration = calibration
        self._is_starting = True
        self._is_stopped = False
        self._status_listeners: list[CALLBACK_TYPE] = []
        self._timers: dict[str, CALLBACK_TYPE] = {}

    @property
    def is_automatic(self) -> bool:
        """Whether the automatic mode is on."""
        return bool(self.room.persistent_data.get(_AUTOMATIC_KEY))

    @property
    def override(self) -> Override | None:
        """The applied plan, until it ends."""
        return self._registry.overrides.get(self.room.id)

    def get_status(self, source: Source) -> ActuatorStatus:
        """Return what determines the setting of the actuator of `source`."""
        return self.actuators[source].reconciler.status

    @callback
    def async_add_status_listener(self, listener: CALLBACK_TYPE) -> CALLBACK_TYPE:
        """Call `listener` when an actuator's status changes, until the returned function is called."""
        self._status_listeners.append(listener)
        return lambda: self._status_listeners.remove(listener)

    @callback
    def async_start(self) -> None:
        """Follow the room's state, the hazards and the presence entity until the room stops."""
        room = self.room
        room.async_on_stop(self._async_stop)
        if not self.allowed:
            # A later opt-in must not find the automatic mode on.
            room.persistent_data.pop(_AUTOMATIC_KEY, None)
        if (override := self.override) and not override.levels.keys() <= {
            source.key for source in self.allowed
        }:
            self._registry.async_set_override(room.id, None)
        if not self.actuators:
            return
        for actuator in self.actuators.values():
            actuator.status_listeners[room.id] = self._publish_statuses
        room.async_on_stop(room.async_add_listener(self._update_requests))
        room.async_on_stop(room.building.hazards.async_add_listener(self._update_requests))
        if any(source.quantity is Quantity.WINDOW for source in self.allowed):
            room.async_on_stop(
                async_track_state_change_event(
                    room.hass, self.options.presence_entity_id, self._update_requests
                )
            )
            room.async_update_issue(
                "window_needs_rain", None if Quantity.RAIN in room.spec.measured_quantities else ""
            )
        self._set_timer("start", START_SECONDS, self._end_start)
        self._update_requests()

    async def async_set_automatic(self, is_automatic: bool) -> None:
        """Turn the automatic mode on or off. Both end the applied plan and any manual hold."""
        self.room.persistent_data[_AUTOMATIC_KEY] = is_automatic
        self._registry.async_set_override(self.room.id, None)
        for source in self.allowed:
            self.actuators[source].reconciler.end_hold()
        self._update_requests()
        await self.room.async_refresh()
        await self.room.async_save()
        await self._async_wait_for_commands()

    async def async_apply_plan(
        self, plan_id: str, levels: Mapping[Source, float], minutes: float, ends_off: set[Quantity]
    ) -> list[Source]:
        """Hold the allowed sources at `levels` for `minutes`, and return those that accepted their level.

        The others are not set later either. Afterwards, the quantities in `ends_off` stay off or closed.
        """
        sources = [source for source in levels if self._can_apply(source, levels[source])]
        end_timestamp = dt_util.utcnow().timestamp() + 60 * minutes
        override = Override(
            plan_id, {source.key: levels[source] for source in sources}, 60 * minutes, end_timestamp
        )
        for source in sources:
            self.actuators[source].reconciler.end_hold()
        await self._async_set_override(override)
        if self.override is None or self.override.end_timestamp != end_timestamp:
            # It was canceled or replaced while its commands were sent.
            return []
        applied = [
            source
            for source in sources
            if self.get_status(source) is ActuatorStatus.OVERRIDE
            and not self.actuators[source].reconciler.has_unsent_command
        ]
        for source in applied:
            if source.quantity in ends_off:
                actuator = self.actuators[source]
                actuator.reconciler.set_former(next(iter(actuator.report.levels.values())))
        await self._async_set_override(
            replace(override, levels={source.key: levels[source] for source in applied})
        )
        return applied

    async def async_cancel_plan(self) -> None:
        """End the applied plan now."""
        await self._async_set_override(None)

    def _can_apply(self, source: Source, level: float) -> bool:
        """Return whether the device is known, and neither a hazard nor another room rules out `level`."""
        actuator = self.actuators[source]
        if actuator.report.setting is None:
            return False
        if level:
            return not any(request.hazards for request in actuator.requests.values())
        return not any(
            request.setpoint and request.setpoint.minimum
            for room_id, request in actuator.requests.items()
            if room_id != self.room.id
        )

    async def _async_set_override(self, override: Override | None) -> None:
        self._registry.async_set_override(self.room.id, override if override and override.levels else None)
        self.room.async_update_listeners()
        await self._async_wait_for_commands()

    async def _async_wait_for_commands(self) -> None:
        await asyncio.gather(*(actuator.async_wait_for_commands() for actuator in self.actuators.values()))

    async def _async_stop(self) -> None:
        """Withdraw the requests, which restores the actuators. An applied plan resumes at the next start."""
        self._is_stopped = True
        while self._timers:
            self._timers.popitem()[1]()
        for actuator in self.actuators.values():
            actuator.async_remove_room(self.room.id)
        await self._async_wait_for_commands()

    @callback
    def _update_requests(self, event: Event[Any] | None = None) -> None:
        if self._is_stopped:
            return
        timestamp = dt_util.utcnow().timestamp()
        override = self.override and self.override.advance_to(timestamp)
        self._registry.async_set_override(self.room.id, override)
        if override:
            self._set_timer("override", override.end_timestamp - timestamp, self.room.async_update_listeners)
        conditions = self._get_conditions(timestamp)
        for source, actuator in self.actuators.items():
            level = override.levels.get(source.key) if override else None
            is_shared = bool(actuator.requests.keys() - {self.room.id})
            actuator.requests[self.room.id] = conditions.create_request(source.quantity, level, is_shared)
            actuator.async_reconcile()
        self._publish_statuses()
        advice = conditions.advice
        if (
            advice
            and advice.action is Action.CLOSE_WINDOW
            and advice.is_in_progress
            and "motor" not in self._timers
        ):
            # The advice asks the user to close the window if the motor has not done so by then.
            self._set_timer("motor", MOTOR_TIMEOUT_SECONDS, self.room.async_schedule_step)

    def _get_conditions(self, timestamp: float) -> RoomConditions:
        room, state = self.room, self.room.data
        if state and abs(timestamp - state.context.time.timestamp()) > MAX_STATE_AGE_SECONDS:
            state = None
        self._is_starting &= state is None
        efficiency = room.spec.ventilator.filter_efficiency if room.spec.ventilator else 0.0
        presence = room.hass.states.get(self.options.presence_entity_id)
        return RoomConditions(
            options=self.options,
            is_automatic=self.is_automatic,
            outdoor=room.building.hazards.current,
            # The state of a zone is its number of persons.
            is_anyone_home=presence is not None
            and (presence.state in (STATE_ON, STATE_HOME) or presence.state.strip("0").isdigit()),
            max_intake_pm25=room.preferences.smoke_threshold / (1 - efficiency) if efficiency else 0.0,
            context=state.context if state else None,
            advice=state.advice if state else None,
            is_testing=self._calibration.is_testing,
            is_starting=self._is_starting,
        )

    @callback
    def _publish_statuses(self) -> None:
        """Tell the advice which ventilation methods need no prompt, and notify the listeners."""
        automatic_methods = frozenset(
            method
            for source in self.actuators
            if self.get_status(source) in (ActuatorStatus.MODEL, ActuatorStatus.HYSTERESIS)
            for method in _METHODS[source.quantity]
        )
        windows = {source for source in self.room.own_sources if source.quantity is Quantity.WINDOW}
        are_windows_driven = self.is_automatic and bool(windows) and windows.issubset(self.allowed)
        self.room.async_update_preferences(
            automatic_methods=automatic_methods, has_window_motors=are_windows_driven
        )
        for listener in self._status_listeners:
            listener()

    @callback
    def _end_start(self) -> None:
        if self._is_starting:
            self._is_starting = False
            self._update_requests()

    def _set_timer(self, name: str, delay_seconds: float, action: CALLBACK_TYPE) -> None:
        """Call `action` after `delay_seconds`, in place of any earlier timer with this `name`."""

        @callback
        def fire(now: datetime) -> None:
            del self._timers[name]
            action()

        if cancel := self._timers.get(name):
            cancel()
        self._timers[name] = async_call_later(self.room.hass, delay_seconds, fire)


async def async_start_control(room: RoomCoordinator, calibration: CalibrationSession) -> RoomControl:
    """Start the control of a room's actuators, as far as the user has opted in."""
    registry = await async_get_actuator_registry(room.hass)
    async_monitor_speed_levels(room)
    control = RoomControl(room, registry, calibration)
    control.async_start()
    return control
