"""Sample-and-hold integration of one source, with a timeout that adapts to its reporting interval."""

import math
from collections import deque

from ..core.quantities import QUANTITY_SPECS, Quantity, validate_value
from .frame import STEP_SECONDS
from .spike_filter import JUMP_LIMITS, SpikeFilter

# Tuning parameters: the minimum time for which a value is held without a report, by the kind of source.
# A source that repeats unchanged values.
POLLED_HOLD_SECONDS = 0.5 * 3600
# A source with a new value at regular intervals. It may still be one that reports only changes.
_REGULAR_HOLD_SECONDS = 1.25 * 3600
_ON_CHANGE_HOLD_SECONDS = 3.0 * 3600
_MAX_HOLD_SECONDS = 24.0 * 3600
# Sources that report only changes may also send an occasional repeat.
_MIN_POLLED_REPEAT_COUNT = 3
_STATISTICS_REPORT_COUNT = 32
_REGULAR_REPORT_COUNT = 12


def get_initial_hold_seconds(quantity: Quantity) -> float:
    """Return how long a value is held while its source's reporting interval is unknown."""
    spec = QUANTITY_SPECS[quantity]
    if not spec.may_be_constant:
        return _ON_CHANGE_HOLD_SECONDS
    return math.inf if spec.is_discrete else _MAX_HOLD_SECONDS


class SampleHold:
    """Validates and filters the readings of one source, and integrates them over the current frame."""

    def __init__(self, quantity: Quantity) -> None:
        self.quantity = quantity
        self.value: float | None = None
        # The newest reading was invalid. After a single one, `value` is still the reading before it.
        self.is_invalid = False
        # The value has changed within the current frame.
        self.is_updated = False
        self._spec = QUANTITY_SPECS[quantity]
        self._spike_filter = SpikeFilter(JUMP_LIMITS[quantity]) if quantity in JUMP_LIMITS else None
        self._reported_at = -math.inf
        self._changed_at = -math.inf
        self._repeat_flags: deque[bool] = deque(maxlen=_STATISTICS_REPORT_COUNT)
        self._report_intervals: deque[float] = deque(maxlen=_STATISTICS_REPORT_COUNT)
        self._change_intervals: deque[float] = deque(maxlen=_STATISTICS_REPORT_COUNT)
        self._change_sizes: deque[float] = deque(maxlen=_STATISTICS_REPORT_COUNT)
        # The value that timed out, and its age in s at that time.
        self._expired: tuple[float, float] | None = None
        self._integrated_until = -math.inf
        self._integral = 0.0
        self._integrated_seconds = 0.0

    def start_frame(self, frame_start: float) -> None:
        """Reset the integral for a frame that begins at `frame_start`."""
        self._integrated_until = frame_start
        self._integral = self._integrated_seconds = 0.0
        self.is_updated = False

    def add(self, timestamp: float, raw_value: float | None, is_snapshot: bool = False) -> None:
        """Process a reading. A `raw_value` of None means that the source is unavailable."""
        value = None if raw_value is None else validate_value(self.quantity, raw_value)
        self.is_invalid = raw_value is not None and value is None
        if self._spike_filter is None:
            self._apply(timestamp, value)
            return
        for sample in self._spike_filter.add(timestamp, math.nan if self.is_invalid else value, is_snapshot):
            self._apply(*sample)
        self.is_invalid = self._spike_filter.is_invalid

    def set_reference(self, timestamp: float, value: float) -> None:
        """Set the value that the spike filter compares the first reading with."""
        if self._spike_filter:
            self._spike_filter.set_reference(timestamp, value)

    def get_mean(self, end: float) -> float | None:
        """Return the time-weighted mean of the current frame up to `end`, after applying timeouts."""
        for sample in self._spike_filter.release_expired(end) if self._spike_filter else ():
            self._apply(*sample)
        self._expire(end)
        seconds = self._integrated_seconds
        if self.value is None:
            return self._integral / seconds if seconds and self.is_updated else None
        if not seconds:
            return self.value
        held_seconds = max(end - self._integrated_until, 0.0)
        return (self._integral + self.value * held_seconds) / (seconds + held_seconds)

    def _apply(self, timestamp: float, value: float | None) -> None:
        if value is not None and math.isnan(value):
            value = None
        self._expire(timestamp)
        self._record_resumption(value)
        if self.value is not None and timestamp > self._reported_at:
            self._report_intervals.append(timestamp - self._reported_at)
            self._repeat_flags.append(value == self.value)
        if value != self.value:
            self._change_value(timestamp, value)
        self._reported_at = timestamp

    def _change_value(self, timestamp: float, value: float | None) -> None:
        start = timestamp
        if value is not None:
            if 0 < timestamp - self._changed_at < math.inf:
                self._change_intervals.append(timestamp - self._changed_at)
            if self.value is not None:
                self._change_sizes.append(abs(value - self.value))
            if not self._spec.is_discrete:
                # A sample represents the interval before it. Integrating it from its arrival would make
                # each frame lag by one sampling interval.
                start -= min(self._change_intervals, default=STEP_SECONDS)
            self._changed_at = timestamp
            self.is_updated = True
        self._integrate_until(start)
        self.value = value
        self._integrate_until(timestamp)

    def _integrate_until(self, timestamp: float) -> None:
        seconds = timestamp - self._integrated_until
        if seconds <= 0:
            return
        if self.value is not None:
            self._integral += self.value * seconds
            self._integrated_seconds += seconds
        self._integrated_until = timestamp

    def _expire(self, timestamp: float) -> None:
        age = timestamp - self._reported_at
        if self.value is not None and age > POLLED_HOLD_SECONDS and age > self._get_hold_seconds():
            self._expired, self.value = (self.value, age), None

    def _record_resumption(self, value: float | None) -> None:
        """Count a timeout as a reporting interval if the source resumes near the expired value."""
        if self._expired and value is not None:
            expired_value, age = self._expired
            if abs(value - expired_value) <= 1.5 * max(self._change_sizes, default=math.inf):
                self._report_intervals.append(age)
        self._expired = None

    def _is_regular(self) -> bool:
        intervals = list(self._report_intervals)[-_REGULAR_REPORT_COUNT:]
        return len(intervals) == _REGULAR_REPORT_COUNT and max(intervals) < 1.5 * min(intervals)

    def _get_hold_seconds(self) -> float:
        if sum(self._repeat_flags) >= _MIN_POLLED_REPEAT_COUNT:
            minimum = POLLED_HOLD_SECONDS
        elif self._spec.may_be_constant:
            return get_initial_hold_seconds(self.quantity)
        else:
            minimum = _REGULAR_HOLD_SECONDS if self._is_regular() else _ON_CHANGE_HOLD_SECONDS
        return min(max(minimum, 3 * max(self._report_intervals, default=0.0)), _MAX_HOLD_SECONDS)
