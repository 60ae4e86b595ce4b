"""What one target has received, so that nothing is repeated and obsolete messages are withdrawn."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from ..engine.core.schema import Schema
from ..engine.planning.advice import Action
from ..engine.planning.rate_limiter import CLOCK_TOLERANCE_SECONDS
from .builder import Notification, Topic, get_room_id

DAY_SECONDS = 86400

# The action of each notification in a message, by the notification's key. It is None if the message was
# replaced while the room had no settled state, and so lacks its line.
type MessageLines = dict[str, Action | None]


@dataclass(frozen=True)
class MessageUpdate:
    """A change of a target's message on one topic."""

    topic: Topic
    added: Sequence[Notification]
    retained: Sequence[Notification]
    lines: MessageLines


@dataclass(frozen=True)
class DeliveryState(Schema):
    """The stored state of one target. Timestamps are in seconds since the epoch."""

    messages: dict[Topic, dict[str, Action | None]] = field(default_factory=dict)
    # When each notification of the last day ended, by its key. A night's report can reappear in that time.
    ended_at: dict[str, float] = field(default_factory=dict)
    # The topics whose last update failed, so that the displayed message is unknown.
    failed_topics: frozenset[Topic] = frozenset()
    # The number of pushes on the UTC day `push_day`, which is counted from the epoch.
    push_day: int = 0
    push_count: int = 0

    def compute_update(
        self, target: str, topic: Topic, notifications: Sequence[Notification], unsettled: Collection[str]
    ) -> MessageUpdate | None:
        """Return the update that `notifications` require, if any. The rooms `unsettled` keep their lines."""
        previous = self.messages.get(topic, {})
        held = {key: action for key, action in previous.items() if get_room_id(key) in unsettled}
        retained = [each for each in notifications if each.key in previous]
        added = [
            each
            for each in notifications
            if each.key not in previous and each.key not in self.ended_at and target in each.eligible_targets
        ]
        lines: MessageLines = {each.key: each.action for each in (*retained, *added)}
        if held | lines == previous and (held or topic not in self.failed_topics):
            return None
        return MessageUpdate(topic, added, retained, dict.fromkeys(held) | lines)

    def apply_update(self, update: MessageUpdate, timestamp: float) -> DeliveryState:
        """Return the state after `update` has been delivered."""
        ended_keys = self.messages.get(update.topic, {}).keys() - update.lines.keys()
        messages = self.messages | {update.topic: update.lines}
        return replace(
            self,
            messages={topic: lines for topic, lines in messages.items() if lines},
            ended_at=self.ended_at | dict.fromkeys(ended_keys, timestamp),
            failed_topics=self.failed_topics - {update.topic},
        )

    def mark_failed(self, update: MessageUpdate) -> DeliveryState:
        """Return the state in which `update` has to be sent again, even if it has been applied."""
        added_keys = {each.key for each in update.added}
        messages = {
            topic: {key: action for key, action in lines.items() if key not in added_keys}
            for topic, lines in self.messages.items()
        }
        return replace(self, messages=messages, failed_topics=self.failed_topics | {update.topic})

    def count_push(self, timestamp: float) -> DeliveryState:
        """Return the state after one more push."""
        return replace(self, push_day=int(timestamp // DAY_SECONDS), push_count=self.push_count + 1)

    def prune(self, timestamp: float) -> DeliveryState:
        """Return the state without entries that have expired, or were made while the clock was ahead."""
        ended_at = {
            key: end
            for key, end in self.ended_at.items()
            if -CLOCK_TOLERANCE_SECONDS <= timestamp - end < DAY_SECONDS
        }
        state = replace(self, ended_at=ended_at)
        is_same_day = self.push_day == timestamp // DAY_SECONDS
        return state if is_same_day else replace(state, push_day=0, push_count=0)

    def get_room_actions(self, topic: Topic) -> dict[str, Action]:
        """Return the action that the message on `topic` requests, by room ID."""
        return {get_room_id(key): action for key, action in self.messages.get(topic, {}).items() if action}
