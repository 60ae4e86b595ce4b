"""Stores a building's delivery states and rate limiters.

They are not part of the rooms' archives, which are written too rarely to be current after a power cut.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, override

from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.storage import Store
from homeassistant.util import dt as dt_util

from ..const import DOMAIN, LOGGER
from ..engine.core.schema import Schema, SchemaError
from ..engine.planning.rate_limiter import RateLimiterState
from .delivery_state import DeliveryState

STORAGE_VERSION = 2


@dataclass(frozen=True)
class StoredNotifications(Schema):
    """The delivery states by target name, and the rate limiters by room ID."""

    targets: dict[str, DeliveryState] = field(default_factory=dict)
    rooms: dict[str, RateLimiterState] = field(default_factory=dict)


class NotificationStore(Store[dict[str, Any]]):
    """The file of one building."""

    def __init__(self, hass: HomeAssistant, entry_id: str) -> None:
        key = f"{DOMAIN}.notifications.{entry_id}"
        super().__init__(hass, STORAGE_VERSION, key, private=True, atomic_writes=True)
        self.saved_state = StoredNotifications()

    async def async_load_state(self) -> StoredNotifications:
        """Load the file. If it cannot be used, leave it unchanged: at worst, a message is sent again."""
        try:
            self.saved_state = StoredNotifications.decode(await self.async_load() or {})
        except (HomeAssistantError, SchemaError, AttributeError, LookupError, TypeError) as error:
            LOGGER.warning("%s is left unchanged and unused: %r", self.key, error)
            self.make_read_only()
        return self.saved_state

    async def async_save_state(self, state: StoredNotifications) -> None:
        """Write `state` if it differs from the saved one."""
        if state != self.saved_state:
            self.saved_state = state
            await self.async_save(state.to_dict())

    @override
    async def _async_migrate_func(
        self, old_major_version: int, old_minor_version: int, old_data: dict[str, Any]
    ) -> dict[str, Any]:
        if old_major_version > 1:
            raise SchemaError(f"Version {old_major_version}.{old_minor_version} is newer than this release")
        targets = {name: _migrate_target(data) for name, data in old_data["mailboxes"].items()}
        rooms = {room_id: migrate_rate_limiter(data) for room_id, data in old_data["prompters"].items()}
        # Validated here, because the result replaces the file.
        return StoredNotifications.decode({"targets": targets, "rooms": rooms}).to_dict()


def _migrate_target(data: Mapping[str, Any]) -> dict[str, Any]:
    messages = {
        topic: {key: action or None for key, action in lines.items()}
        for topic, lines in data["standing"].items()
    }
    return {"messages": messages, "ended_at": data["ended"]}


def migrate_rate_limiter(data: Mapping[str, Any]) -> dict[str, Any]:
    """Convert a rate limiter from version 1, which stored one in each room's archive too."""
    # A snooze lasts at most a week, so one that ends later was set while the clock was ahead.
    timestamp = dt_util.utcnow().timestamp()
    snooze_end = data["snoozed_until"] if data["snoozed_until"] <= timestamp + 7 * 86400 else 0.0
    snooze_start = min(timestamp, snooze_end)
    return {
        "shown_action": data["showing"],
        "prompts": {
            "day": data["day"],
            "daily_count": data["asked_today"],
            "sent_at": data["asked_at"],
            "ignored_count": data["unanswered"],
        },
        "reminder": {
            "alerted_at": data["reminded_at"],
            "shown_at": data["shown_at"],
            "is_urgent": data["reminded_urgently"],
            "warned_hazards": data["warned_of"],
        },
        "snooze": {"start": snooze_start, "end": snooze_end, "observed_at": snooze_start},
    }


async def async_remove_notification_store(hass: HomeAssistant, entry_id: str) -> None:
    """Delete the store of a removed building."""
    await NotificationStore(hass, entry_id).async_remove()
