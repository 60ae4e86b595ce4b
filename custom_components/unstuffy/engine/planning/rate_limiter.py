"""Decides which advice causes a notification.

A prompt asks the user to start ventilating. A reminder asks to close a window, and a warning is an urgent
reminder. All timestamps are in seconds since the epoch, and all constants are tuning parameters.
"""

from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta

from ..core.schema import Schema
from .advice import PROMPT_ACTIONS, Action, Advice
from .preferences import QuietHours

DEFAULT_DAILY_PROMPT_LIMIT = 4
# The minimum interval between prompts. It doubles with each consecutive ignored prompt.
PROMPT_INTERVAL_SECONDS = 3600.0
MAX_DOUBLINGS = 3
# Fewer doublings carry over to the next day, so that its first prompts are delayed but still sent.
MAX_CARRIED_DOUBLINGS = 2
# The minimum interval between audible reminders for one open window.
REMINDER_INTERVAL_SECONDS = 3600.0
# A timestamp further in the future than this was recorded while the clock was ahead.
CLOCK_TOLERANCE_SECONDS = 900.0


@dataclass(frozen=True)
class PromptState(Schema):
    """The history of a room's prompts."""

    # The ordinal of the local date that `daily_count` refers to.
    day: int = 0
    daily_count: int = 0
    sent_at: float = 0.0
    # The number of prompts since the user last acted on one.
    ignored_count: int = 0


@dataclass(frozen=True)
class ReminderState(Schema):
    """The history of the reminders and warnings since the window was opened."""

    alerted_at: float = 0.0
    # Later than `alerted_at` if the message has been replaced without a sound since.
    shown_at: float = 0.0
    is_urgent: bool = False
    warned_hazards: tuple[str, ...] = ()


@dataclass(frozen=True)
class Snooze(Schema):
    """A period without prompts."""

    start: float = 0.0
    end: float = 0.0
    # The last observed time, from which the remaining length follows when the clock is set back.
    observed_at: float = 0.0
    # How far the period has been moved back to follow the clock.
    offset_seconds: float = 0.0

    def follow_clock(self, timestamp: float) -> Snooze:
        """Return the snooze at `timestamp`, with its remaining length preserved if the clock has jumped."""
        if timestamp < self.start:
            shift = timestamp - self.observed_at
        elif 0 < self.offset_seconds <= timestamp - self.observed_at:
            # The earlier jump has been reversed, as after a boot without a real-time clock.
            shift = self.offset_seconds
        elif min(timestamp, self.observed_at) < self.end:
            shift = 0.0
        else:
            return self
        return Snooze(self.start + shift, self.end + shift, timestamp, self.offset_seconds - shift)


@dataclass(frozen=True)
class RateLimiterState(Schema):
    """The stored state of a `NotificationRateLimiter`."""

    shown_action: Action | None = None
    prompts: PromptState = PromptState()
    reminder: ReminderState = ReminderState()
    snooze: Snooze = Snooze()


class NotificationRateLimiter:
    """Limits one room's prompts and reminders."""

    def __init__(self, state: RateLimiterState | None = None) -> None:
        state = state or RateLimiterState()
        # The action of the message that should be displayed. None withdraws the message.
        self.shown_action = state.shown_action
        self.prompts = state.prompts
        self.reminder = state.reminder
        self._snooze = state.snooze

    @property
    def snoozed_until(self) -> float:
        """The end of the last snooze."""
        return self._snooze.end

    def export_state(self) -> RateLimiterState:
        """Return the state to store."""
        return RateLimiterState(self.shown_action, self.prompts, self.reminder, self._snooze)

    def update(
        self,
        advice: Advice,
        now: datetime,
        quiet_hours: QuietHours,
        is_anyone_present: bool = True,
        daily_limit: int = DEFAULT_DAILY_PROMPT_LIMIT,
    ) -> bool:
        """Process the advice at the local time `now`, and return whether it causes an audible notification.

        Reminders and warnings are exempt from presence, quiet hours, `daily_limit` and snoozes.
        """
        timestamp = now.timestamp()
        self._discard_future_timestamps(timestamp)
        if now.toordinal() != self.prompts.day:
            ignored_count = min(self.prompts.ignored_count, MAX_CARRIED_DOUBLINGS)
            self.prompts = PromptState(now.toordinal(), 0, self.prompts.sent_at, ignored_count)
        has_acted = advice.action in (Action.KEEP_OPEN, Action.CLOSE_WINDOW) or advice.is_in_progress
        if has_acted and self.shown_action in PROMPT_ACTIONS:
            self.prompts = replace(self.prompts, ignored_count=0)
        if (advice.action is Action.CLOSE_WINDOW or advice.is_urgent) and not advice.is_in_progress:
            return self._update_reminder(advice, timestamp, now in quiet_hours)
        if not advice.plan.positions.window or advice.action in PROMPT_ACTIONS:
            self.reminder = ReminderState()
        needs_prompt = advice.action in PROMPT_ACTIONS and not advice.is_in_progress and not advice.is_vacant
        if not needs_prompt or self.shown_action not in PROMPT_ACTIONS:
            self.shown_action = None
        if not needs_prompt or not is_anyone_present or now in quiet_hours or self.is_snoozed(now):
            return False
        prompts = self.prompts
        interval = PROMPT_INTERVAL_SECONDS * 2 ** min(prompts.ignored_count, MAX_DOUBLINGS)
        if prompts.daily_count >= daily_limit or timestamp - prompts.sent_at < interval:
            return False
        self.shown_action = advice.action
        self.prompts = PromptState(prompts.day, prompts.daily_count + 1, timestamp, prompts.ignored_count + 1)
        return True

    def follow_clock(self, now: datetime) -> None:
        """Track the snooze's remaining length. Call this every few minutes, also while there is no advice."""
        self._snooze = self._snooze.follow_clock(now.timestamp())

    def is_snoozed(self, now: datetime) -> bool:
        """Return whether prompts are suppressed."""
        return now.timestamp() < self._snooze.end

    def snooze(self, now: datetime, duration: timedelta) -> None:
        """Suppress prompts for `duration`, and allow one immediately afterwards. Zero ends a snooze."""
        timestamp = now.timestamp()
        self._snooze = Snooze(timestamp, timestamp + duration.total_seconds(), timestamp)
        self._reset_prompt()

    def snooze_until_midnight(self, now: datetime) -> None:
        """Suppress prompts until local midnight."""
        midnight = datetime.combine(now.date() + timedelta(days=1), time(), now.tzinfo)
        self.snooze(now, timedelta(seconds=midnight.timestamp() - now.timestamp()))

    def _reset_prompt(self) -> None:
        self.prompts = replace(self.prompts, sent_at=0.0, ignored_count=0)
        if self.shown_action in PROMPT_ACTIONS:
            self.shown_action = None

    def _discard_future_timestamps(self, timestamp: float) -> None:
        if self.prompts.sent_at > timestamp + CLOCK_TOLERANCE_SECONDS:
            self._reset_prompt()
        if self.reminder.shown_at > timestamp + CLOCK_TOLERANCE_SECONDS:
            self.reminder = ReminderState()
            if self.shown_action not in PROMPT_ACTIONS:
                self.shown_action = None

    def _update_reminder(self, advice: Advice, timestamp: float, is_quiet: bool) -> bool:
        reminder, hazard = self.reminder, str(advice.hazard or "frost")
        is_same_action = self.shown_action is advice.action
        is_shown = is_same_action and advice.is_urgent == reminder.is_urgent
        is_new = hazard not in reminder.warned_hazards or not (self.shown_action is None or is_same_action)
        is_redundant = not advice.is_urgent and (is_same_action or (is_quiet and reminder.alerted_at > 0))
        is_due = timestamp - reminder.alerted_at >= REMINDER_INTERVAL_SECONDS and not is_redundant
        should_alert = is_due or (advice.is_urgent and is_new)
        if should_alert:
            hazards = tuple(sorted({*reminder.warned_hazards, hazard})) if advice.is_urgent else ()
            self.reminder = ReminderState(timestamp, timestamp, advice.is_urgent, hazards)
            self.shown_action = advice.action
        elif not is_shown and (advice.is_urgent or is_same_action):
            # Intermittent rain changes the message without a sound.
            self.reminder = replace(reminder, shown_at=timestamp, is_urgent=advice.is_urgent)
            self.shown_action = advice.action
        elif not is_shown:
            self.shown_action = None
        return should_alert
