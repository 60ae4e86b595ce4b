"""Suppresses changes of the advice while the conditions are unchanged."""

from dataclasses import dataclass, field
from typing import Self

from ..core.quantities import Quantity
from . import reasons
from .advice import Action, Advice, AirQualityIssue, Plan, VentilationMethod
from .context import AdviceContext
from .moisture import MOULD_PERCENT
from .state import AdviceDebouncerState

DEBOUNCE_SECONDS = 600.0
# Moisture that remains after a full airing is stored in walls and laundry, and is released slowly.
DAMP_PAUSE_SECONDS = 7200.0
# A change is significant if it exceeds both this fraction and this absolute amount.
_SIGNIFICANT_CHANGES = {
    Quantity.CO2: (0.2, 0.0),
    Quantity.PM25: (0.5, 15.0),
    Quantity.HUMIDITY: (0.0, 8.0),
    Quantity.TEMPERATURE: (0.0, 2.0),
}


@dataclass
class AdviceDebouncer:
    """The time and the conditions of the last change of the advised action."""

    changed_at: float = 0.0
    discrete_key: str = ""
    readings: dict[str, float] = field(default_factory=dict)
    # When closing was last advised with an issue still active, and the hazards and humidity then.
    interrupted_at: float = 0.0
    interrupted_by: str = ""
    interrupted_humidity: float = 0.0

    @classmethod
    def from_state(cls, state: AdviceDebouncerState) -> Self:
        """Create an instance from the result of `export_state`."""
        return cls(
            state.changed_at,
            state.discrete_key,
            dict(state.readings),
            state.interrupted_at,
            state.interrupted_by,
            state.interrupted_humidity,
        )

    def export_state(self) -> AdviceDebouncerState:
        """Return the state to store."""
        return AdviceDebouncerState(
            self.changed_at,
            self.discrete_key,
            dict(self.readings),
            self.interrupted_at,
            self.interrupted_by,
            self.interrupted_humidity,
        )

    def delay_reopening(self, context: AdviceContext, previous: Advice, advice: Advice) -> Advice:
        """Return `advice`, or the advice to wait if it would reopen a window that was just closed."""
        timestamp, hazards = context.time.timestamp(), " ".join(context.hazards)
        # Without a contact, the window is assumed to be closed at the first reminder.
        still_open = Quantity.WINDOW in context.values or previous.action is not Action.CLOSE_WINDOW
        if advice.action is Action.CLOSE_WINDOW and context.issues and still_open:
            self.interrupted_at, self.interrupted_by = timestamp, hazards
            self.interrupted_humidity = context.values.get(Quantity.HUMIDITY, 0.0)
        opens = advice.action in (Action.OPEN_WINDOW, Action.AIR_BRIEFLY)
        if not opens or hazards != self.interrupted_by:
            return advice
        if timestamp - self.interrupted_at < DAMP_PAUSE_SECONDS and self._is_only_unchanged_dampness(context):
            reason = reasons.build_reason(reasons.ISSUES[AirQualityIssue.DAMP](), reasons.WAIT_HOURS())
        elif timestamp - self.interrupted_at < DEBOUNCE_SECONDS:
            reason = reasons.build_reason(reasons.RECENTLY_AIRED(), reasons.WAIT_MINUTES())
        else:
            return advice
        return Advice(Action.KEEP_CLOSED, reason, plan=Plan(VentilationMethod.WAIT, context.positions))

    def accept_change(
        self, context: AdviceContext, previous: Advice, advice: Advice, has_timer: bool
    ) -> bool:
        """Return whether `advice` may replace `previous`, and record the conditions if it changes."""
        if advice.action is previous.action:
            return True
        recent = context.time.timestamp() - self.changed_at <= DEBOUNCE_SECONDS
        finished = (previous.action, advice.action) == (Action.KEEP_OPEN, Action.CLOSE_WINDOW)
        is_exempt = previous.reason is None or has_timer or finished or advice.is_urgent
        if recent and not is_exempt and not self._has_significant_change(context):
            return False
        self.changed_at = context.time.timestamp()
        self.discrete_key = _build_discrete_key(context)
        self.readings = {
            key.value: context.values[key] for key in _SIGNIFICANT_CHANGES if key in context.values
        }
        return True

    def clamp_timestamps(self, latest: float) -> None:
        """Limit the timestamps to `latest`."""
        self.changed_at, self.interrupted_at = min(self.changed_at, latest), min(self.interrupted_at, latest)

    def _is_only_unchanged_dampness(self, context: AdviceContext) -> bool:
        threshold = min(self.interrupted_humidity + _SIGNIFICANT_CHANGES[Quantity.HUMIDITY][1], MOULD_PERCENT)
        return context.issues == (AirQualityIssue.DAMP,) and context.values[Quantity.HUMIDITY] < threshold

    def _has_significant_change(self, context: AdviceContext) -> bool:
        for key, (fraction, amount) in _SIGNIFICANT_CHANGES.items():
            previous_value, value = self.readings.get(key), context.values.get(key)
            if previous_value is None or value is None:
                if previous_value is not value:
                    return True
            elif abs(value - previous_value) > max(fraction * previous_value, amount):
                return True
        return _build_discrete_key(context) != self.discrete_key


def _build_discrete_key(context: AdviceContext) -> str:
    flags = (context.is_window_open, bool(context.positions.fan), bool(context.positions.purifier))
    return " ".join(map(str, (*flags, *context.hazards)))
