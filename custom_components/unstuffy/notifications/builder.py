"""Builds a room's current notifications from its state."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from ..engine.i18n.messages import Message, MessageKey
from ..engine.pipeline.state import RoomState
from ..engine.planning.advice import PROMPT_ACTIONS, Action, Advice
from ..room import RoomRuntime
from .options import NightReports, NotificationOptions

_ESTIMATED_ADVICE = MessageKey("notifications.estimated_advice")


class Topic(StrEnum):
    """A kind of message, in order of priority. A phone shows one message of each topic for all rooms."""

    URGENT = "urgent"
    CLOSE = "close"
    AIR = "air"
    EVENT = "event"
    BEDTIME = "bedtime"
    MORNING = "morning"


@dataclass(frozen=True, slots=True)
class Notification:
    """One room's line in a message."""

    room: RoomRuntime
    topic: Topic
    # Identifies the occurrence within the room and topic. A target receives each occurrence once.
    occurrence: object
    message: Message
    # The targets that may receive it now. Those that received it earlier keep it.
    eligible_targets: Collection[str]
    action: Action = Action.NONE
    # True if it only restores or rewords an earlier notification.
    is_silent: bool = False

    @property
    def key(self) -> str:
        """The stored ID of the occurrence."""
        return f"{self.room.id} {self.topic} {self.occurrence}"


def get_room_id(notification_key: str) -> str:
    """Return the room ID in a `Notification.key`."""
    return notification_key.partition(" ")[0]


@dataclass(frozen=True)
class NotificationBuilder:
    """The inputs of one room's notifications at the local time `now`."""

    room: RoomRuntime
    state: RoomState
    options: NotificationOptions
    now: datetime
    targets: Collection[str]
    present_targets: Collection[str]

    def build_notifications(self) -> list[Notification]:
        """Update the room's rate limiter, and return the notifications."""
        eligible = () if self.now in self.room.preferences.quiet_hours else self.present_targets
        return [*self._build_advice(eligible), *self._build_events(eligible), *self._build_nights(eligible)]

    def _build_advice(self, eligible: Collection[str]) -> Iterator[Notification]:
        room, advice, limiter = self.room, self.state.advice, self.room.rate_limiter
        if room.calibration.is_testing and not advice.is_urgent:
            # A guided test gives its own instructions.
            advice = Advice()
        quiet_hours = room.preferences.quiet_hours
        limiter.update(advice, self.now, quiet_hours, bool(self.present_targets), self.options.daily_cap)
        if limiter.shown_action is None or advice.action is None or advice.reason is None:
            return
        if limiter.shown_action in PROMPT_ACTIONS:
            message = _ESTIMATED_ADVICE(advice=advice.reason) if advice.is_estimated else advice.reason
            yield Notification(room, Topic.AIR, limiter.prompts.sent_at, message, eligible, advice.action)
            return
        reminder = limiter.reminder
        topic = Topic.URGENT if reminder.is_urgent else Topic.CLOSE
        eligible = self.targets if reminder.is_urgent else self.present_targets or self.targets
        is_silent = reminder.shown_at > reminder.alerted_at
        yield Notification(room, topic, reminder.shown_at, advice.reason, eligible, advice.action, is_silent)

    def _build_events(self, eligible: Collection[str]) -> Iterator[Notification]:
        for event in self.state.anomalies.running:
            if event.kind in self.options.events:
                occurrence = f"{event.kind} {event.start}"
                yield Notification(self.room, Topic.EVENT, occurrence, event.message, eligible)

    def _build_nights(self, eligible: Collection[str]) -> Iterator[Notification]:
        if self.options.nights is NightReports.NONE:
            return
        room, is_every_night = self.room, self.options.nights is NightReports.ALL
        if outlook := self.state.advice.night_outlook:
            needs_action = (
                outlook.plan is not None and outlook.plan.method not in room.preferences.automatic_methods
            )
            unsnoozed = () if room.rate_limiter.is_snoozed(self.now) else eligible
            if needs_action or is_every_night:
                yield Notification(room, Topic.BEDTIME, outlook.morning, outlook.message, unsnoozed)
        if (summary := self.state.advice.night_summary) and (summary.hours_above_limit or is_every_night):
            yield Notification(room, Topic.MORNING, summary.morning, summary.message, eligible)
