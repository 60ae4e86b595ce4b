"""Converts message updates to the data of notify actions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..engine.core.quantities import Quantity
from ..engine.i18n.messages import MessageKey
from ..engine.planning.advice import Action
from ..room import RoomRuntime
from .builder import Notification, Topic
from .delivery_state import MessageUpdate
from .targets import Payload
from .text import sanitize_name

CLEAR_NOTIFICATION = "clear_notification"
# A push message is limited to 4 kB.
MAX_LISTED_ROOMS = 10
_TITLES = {
    Topic.URGENT: MessageKey("notifications.title_urgent"),
    Topic.CLOSE: MessageKey("notifications.title_close"),
    Topic.AIR: MessageKey("notifications.title_air"),
    Topic.EVENT: MessageKey("notifications.title_event"),
    Topic.BEDTIME: MessageKey("notifications.title_bedtime"),
    Topic.MORNING: MessageKey("notifications.title_morning"),
}
_MORE_ROOMS = MessageKey("notifications.more_rooms")
# These report past events, so they are never withdrawn.
_REPORT_TOPICS = (Topic.EVENT, Topic.MORNING)

# Options of the Companion app: `push` is for iOS, and the others are for Android.
_IMMEDIATE_OPTIONS = {"priority": "high", "ttl": 0}
_DEFAULT_OPTIONS = {"channel": "Unstuffy", **_IMMEDIATE_OPTIONS}
_URGENT_OPTIONS = {
    "channel": "Unstuffy urgent",
    "importance": "high",
    "push": {"interruption-level": "time-sensitive"},
    **_IMMEDIATE_OPTIONS,
}
_SILENT_OPTIONS = {
    "channel": "Unstuffy silent",
    "importance": "low",
    "alert_once": True,
    "push": {"interruption-level": "passive", "sound": "none"},
}


@dataclass(frozen=True)
class Button:
    """A button that calls one of the integration's actions on the rooms of a message."""

    # Its parameter `count` is the number of rooms.
    title: MessageKey
    topics: Collection[Topic]
    service: str
    service_data: dict[str, Any] = field(default_factory=dict)
    # If not empty, the button reports the window state of rooms with this advice and without a contact.
    confirmed_actions: Collection[Action] = ()

    def is_applicable(self, room: RoomRuntime, action: Action) -> bool:
        """Return whether the button affects `room`, whose advice is `action`."""
        return not self.confirmed_actions or (
            action in self.confirmed_actions and Quantity.WINDOW not in room.spec.measured_quantities
        )


# Android shows at most three buttons in a message.
BUTTONS = {
    "opened": Button(
        MessageKey("notifications.button_opened"),
        (Topic.AIR,),
        "window_opened",
        confirmed_actions=(Action.OPEN_WINDOW, Action.AIR_BRIEFLY),
    ),
    "snooze": Button(MessageKey("notifications.button_snooze"), (Topic.AIR,), "snooze", {"minutes": 60}),
    "not_today": Button(
        MessageKey("notifications.button_not_today"), (Topic.AIR,), "snooze", {"rest_of_today": True}
    ),
    "closed": Button(
        MessageKey("notifications.button_closed"),
        (Topic.CLOSE, Topic.URGENT),
        "window_closed",
        confirmed_actions=(Action.CLOSE_WINDOW,),
    ),
}


def is_audible(update: MessageUpdate) -> bool:
    """Return whether `update` should make a sound on a phone."""
    return update.topic is not Topic.MORNING and not all(each.is_silent for each in update.added)


def build_text_payload(update: MessageUpdate, language: str) -> Payload | None:
    """Build the payload for a target that cannot replace a message. Return None if nothing is new."""
    notifications = [each for each in update.added if not each.is_silent]
    return _build_text(update.topic, notifications, language) if notifications else None


def build_phone_payload(
    update: MessageUpdate, language: str, tag_prefix: str, target: str, is_muted: bool = False
) -> Payload | None:
    """Build the payload that replaces or withdraws a phone's message. Return None if the message may stay."""
    topic, notifications = update.topic, [*update.added, *update.retained]
    data: dict[str, Any] = {"tag": f"{tag_prefix}:{topic}"}
    if not update.added and topic in _REPORT_TOPICS:
        return None
    if not notifications:
        return {"message": CLEAR_NOTIFICATION, "data": data}
    if is_muted or not is_audible(update):
        data |= _SILENT_OPTIONS
    else:
        data |= _URGENT_OPTIONS if topic is Topic.URGENT else _DEFAULT_OPTIONS
    for name, button in BUTTONS.items():
        # The user cannot confirm the window state of rooms that the message does not list.
        if topic not in button.topics or (button.confirmed_actions and len(notifications) > MAX_LISTED_ROOMS):
            continue
        if any(button.is_applicable(each.room, each.action) for each in notifications):
            title = button.title(count=len(notifications)).translate(language)
            data.setdefault("actions", []).append(
                {"action": f"{data['tag']}:{name}:{target}", "title": title}
            )
    return _build_text(topic, notifications, language) | {"data": data}


def _build_text(topic: Topic, notifications: Sequence[Notification], language: str) -> Payload:
    names_by_text: dict[str, list[str]] = {}
    for each in notifications[:MAX_LISTED_ROOMS]:
        names_by_text.setdefault(each.message.translate(language), []).append(sanitize_name(each.room.name))
    lines = [f"{', '.join(names)} – {text}" for text, names in names_by_text.items()]
    if len(notifications) > MAX_LISTED_ROOMS:
        lines.append(_MORE_ROOMS(count=len(notifications) - MAX_LISTED_ROOMS).translate(language))
    return {"title": _TITLES[topic]().translate(language), "message": "\n".join(lines)}
