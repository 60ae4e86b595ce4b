"""Resolves notify targets, and sends to them."""

import asyncio
from dataclasses import dataclass
from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.const import ATTR_ENTITY_ID, STATE_UNAVAILABLE, Platform
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er
from homeassistant.util import slugify

from .push_errors import PUSH_ERROR_FILTER, ErrorHandler

NOTIFY, SEND_MESSAGE, MOBILE_APP = Platform.NOTIFY.value, "send_message", "mobile_app"
SEND_TIMEOUT_SECONDS = 30

type Payload = dict[str, Any]


@dataclass(frozen=True)
class Target:
    """A notify action, or a notify entity."""

    action: str
    entity_id: str | None = None
    # The `mobile_app` config entry of a phone.
    registration: ConfigEntry | None = None

    @property
    def is_phone(self) -> bool:
        """Whether it is the Companion app, which shows buttons and can replace or withdraw a message."""
        return self.action.startswith(f"{MOBILE_APP}_")

    @property
    def user_id(self) -> str | None:
        """The user who registered the phone."""
        return self.registration.data.get("user_id") if self.registration else None

    async def async_send(self, hass: HomeAssistant, payload: Payload, on_late_error: ErrorHandler) -> None:
        """Send `payload`, and raise if that fails.

        If a phone does not confirm a local push, `mobile_app` tries the push service after this has returned.
        An error of that attempt is passed to `on_late_error`.
        """
        errors: list[HomeAssistantError] = []
        report_error: ErrorHandler = errors.append

        def handle_error(error: HomeAssistantError) -> None:
            # Automations that the call triggers inherit the context, and may notify other phones.
            device_name = (error.translation_placeholders or {}).get("device_name")
            if self.registration and device_name == self.registration.title:
                report_error(error)

        data = payload | ({ATTR_ENTITY_ID: self.entity_id} if self.entity_id else {})
        with PUSH_ERROR_FILTER.capture_errors(handle_error):
            async with asyncio.timeout(SEND_TIMEOUT_SECONDS):
                await hass.services.async_call(NOTIFY, self.action, data, blocking=True)
        if errors:
            raise errors[0]
        report_error = on_late_error


class TargetResolver:
    """Looks up the current targets. A target's name is an entity ID, or an action such as `notify.family`."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        entries = hass.config_entries.async_entries(MOBILE_APP)
        self._registrations = {_get_phone_action(entry): entry for entry in entries}

    def resolve(self, name: str) -> Target | None:
        """Return the target `name`, or None if it is missing or unavailable."""
        action = self._find_phone_action(name) or name.removeprefix(f"{NOTIFY}.")
        if action != SEND_MESSAGE and self._hass.services.has_service(NOTIFY, action):
            return Target(action, registration=self._registrations.get(action))
        state = self._hass.states.get(name)
        return Target(SEND_MESSAGE, name) if state and state.state != STATE_UNAVAILABLE else None

    def get_labels(self) -> dict[str, str]:
        """Return each target's label by name. A phone is listed by its entity, whose renames are followed."""
        labels = {state.entity_id: state.name for state in self._hass.states.async_all(NOTIFY)}
        listed_actions = {SEND_MESSAGE, *map(self._find_phone_action, labels)}
        actions = sorted(self._hass.services.async_services_for_domain(NOTIFY).keys() - listed_actions)
        return labels | {f"{NOTIFY}.{action}": f"{NOTIFY}.{action}" for action in actions}

    def _find_phone_action(self, entity_id: str) -> str | None:
        entity = er.async_get(self._hass).async_get(entity_id)
        if entity is None or entity.platform != MOBILE_APP:
            return None
        entry = self._hass.config_entries.async_get_entry(entity.config_entry_id or "")
        return _get_phone_action(entry) if entry else None


def _get_phone_action(registration: ConfigEntry) -> str:
    return slugify(f"{MOBILE_APP}_{registration.data.get('device_name')}")
