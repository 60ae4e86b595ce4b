"""Triggers for advice, the CO₂ limit, infection risk, unusual events and sensor faults."""

from collections.abc import Hashable
from typing import Any, ClassVar, override

from homeassistant.core import CALLBACK_TYPE, Event, HomeAssistant, callback
from homeassistant.helpers.area_registry import EVENT_AREA_REGISTRY_UPDATED
from homeassistant.helpers.device_registry import EVENT_DEVICE_REGISTRY_UPDATED
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.entity_registry import EVENT_ENTITY_REGISTRY_UPDATED
from homeassistant.helpers.trigger import (
    Trigger,
    TriggerActionRunner,
    TriggerConfig,
    TriggerNotTriggeredReporter,
)
from homeassistant.helpers.typing import ConfigType
from homeassistant.util import dt as dt_util

from .automation.checks import CHECKS, Check, TriggerMatch, async_resolve_rooms
from .notifications.readiness import get_settled_state
from .notifications.text import sanitize_name
from .room import SIGNAL_ROOM_UPDATED, RoomRuntime, async_get_rooms


class RoomTrigger(Trigger):
    """Fires for each new match of a check. The matches in a room's first state do not fire."""

    check: ClassVar[Check]

    @classmethod
    @override
    async def async_validate_config(cls, hass: HomeAssistant, config: ConfigType) -> ConfigType:
        validated: ConfigType = cls.check.create_schema()(config)
        return validated

    def __init__(self, hass: HomeAssistant, config: TriggerConfig) -> None:
        super().__init__(hass, config)
        self._config = config
        # When each key last matched, by room ID, so that it outlives a room's restart.
        self._matched_at: dict[str, dict[Hashable, float]] = {}
        self._unknown_room_ids: set[str] = set()
        # Resolving a floor with hundreds of rooms takes milliseconds, so the result is cached by room ID.
        self._target_cache: dict[str, bool] = {}

    @override
    async def async_attach_runner(
        self, run_action: TriggerActionRunner, did_not_trigger: TriggerNotTriggeredReporter | None = None
    ) -> CALLBACK_TYPE:
        @callback
        def handle_room_update(room: RoomRuntime) -> None:
            for match in self._find_new_matches(room):
                if self._is_targeted(room):
                    description = f"{self._config.key} in {sanitize_name(room.name)}"
                    run_action(_build_variables(room, match), description)

        @callback
        def clear_target_cache(event: Event[Any]) -> None:
            self._target_cache.clear()

        for room in async_get_rooms(self._hass):
            self._find_new_matches(room)
        subscriptions = [
            async_dispatcher_connect(self._hass, SIGNAL_ROOM_UPDATED, handle_room_update),
            self._hass.bus.async_listen(EVENT_AREA_REGISTRY_UPDATED, clear_target_cache),
            self._hass.bus.async_listen(EVENT_DEVICE_REGISTRY_UPDATED, clear_target_cache),
            self._hass.bus.async_listen(EVENT_ENTITY_REGISTRY_UPDATED, clear_target_cache),
        ]

        @callback
        def detach_runner() -> None:
            for unsubscribe in subscriptions:
                unsubscribe()

        return detach_runner

    def _find_new_matches(self, room: RoomRuntime) -> list[TriggerMatch]:
        if (state := get_settled_state(room)) is None:
            return []
        if (matches := self.check.find_matches(room, state, self._config.options or {})) is None:
            self._unknown_room_ids.add(room.id)
            return []
        was_unknown = room.id in self._unknown_room_ids
        self._unknown_room_ids.discard(room.id)
        now, previous = dt_util.utcnow().timestamp(), self._matched_at.get(room.id)
        recent = {key: at for key, at in (previous or {}).items() if 0 <= now - at < self.check.rearm_seconds}
        self._matched_at[room.id] = recent | {match.key: now for match in matches}
        return [
            match
            for match in matches
            if (previous is not None and match.key not in previous)
            or (was_unknown and match.is_always_detected)
        ]

    def _is_targeted(self, room: RoomRuntime) -> bool:
        if room.id not in self._target_cache:
            targeted_ids = {each.id for each in async_resolve_rooms(self._hass, self._config.target)}
            self._target_cache = {each.id: each.id in targeted_ids for each in async_get_rooms(self._hass)}
        return self._target_cache.get(room.id, False)


def _build_variables(room: RoomRuntime, match: TriggerMatch) -> dict[str, Any]:
    now = dt_util.now()
    return {
        "room": sanitize_name(room.name),
        "device_id": room.device_id,
        "area_id": room.area_id,
        "message": match.message.translate(room.hass.config.language) if match.message else "",
        "quiet_hours": now in room.preferences.quiet_hours,
        "snoozed": room.rate_limiter.is_snoozed(now),
        **match.variables,
    }


TRIGGERS: dict[str, type[Trigger]] = {
    check.trigger: type(check.trigger, (RoomTrigger,), {"check": check}) for check in CHECKS
}


async def async_get_triggers(hass: HomeAssistant) -> dict[str, type[Trigger]]:
    """Return the triggers by name."""
    return TRIGGERS
