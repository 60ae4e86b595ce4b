"""Withholds an implausible reading of an indoor sensor until the next reading confirms or refutes it."""

import math
from collections import deque
from dataclasses import dataclass
from statistics import median

from ..core.quantities import Quantity

# A timestamp in s and a value. The value is None for an unavailable source and NaN for an invalid reading.
type Sample = tuple[float, float | None]


@dataclass(frozen=True, slots=True)
class JumpLimits:
    """The largest plausible change between two readings, in the quantity's unit.

    It is `base + per_minute × interval`, at most `maximum`. The interval is the source's, in minutes.
    """

    base: float
    per_minute: float
    maximum: float
    # Exclusive bounds of the values that are plausible without an earlier reading to compare with.
    typical_range: tuple[float, float]
    # Sensors of this quantity report exactly 0 on a failure, so a jump to 0 is invalid however long it lasts.
    is_zero_error_code: bool = False


# Tuning parameters, checked on measured rooms with `benchmarks/faults_spikes.py`.
_PARTICLE_LIMITS = JumpLimits(150, 50, 500, (-math.inf, 500))
# Outdoor quantities have no limits, so that hazards are never delayed. Light, noise and power really jump.
JUMP_LIMITS = {
    Quantity.CO2: JumpLimits(500, 120, 3000, (150, 5000)),
    Quantity.PM1: _PARTICLE_LIMITS,
    Quantity.PM25: _PARTICLE_LIMITS,
    Quantity.PM10: JumpLimits(300, 100, 1000, (-math.inf, 1000)),
    Quantity.VOC: JumpLimits(1500, 300, 5000, (-math.inf, 10_000)),
    Quantity.TEMPERATURE: JumpLimits(3, 0.6, 10, (5, 40), is_zero_error_code=True),
    Quantity.HUMIDITY: JumpLimits(25, 5, 50, (5, math.inf), is_zero_error_code=True),
    Quantity.PRESSURE: JumpLimits(20, 0, 20, (-math.inf, math.inf)),
}
# The fraction of the limit that applies to a change from inside the typical range to outside it.
_ATYPICAL_LIMIT_FRACTION = 0.25
# A change may be this multiple of the change just before it, so that a steep rise is delayed only once.
_MAX_CHANGE_GROWTH = 2.0
# The next reading confirms a jump if it retains this fraction of it.
_MIN_RETAINED_FRACTION = 0.5
# An equal value that follows sooner is a duplicate of the message, not another measurement.
_MIN_REPEAT_SECONDS = 5.0
# A source that repeated this many values in a row is polled faster than it measures. Its repeats are
# duplicates for 1.5 intervals, up to the maximum.
_OVERSAMPLED_VALUE_COUNT = 3
_MAX_DUPLICATE_SECONDS = 900.0
_DEFAULT_INTERVAL_SECONDS = 600.0
_INTERVAL_SAMPLE_COUNT = 9
# With fewer intervals, the timeout assumes that the time since the last change is one, up to the maximum.
_MIN_INTERVAL_SAMPLE_COUNT = 3
_MAX_ASSUMED_INTERVAL_SECONDS = 3600.0
# A source that reports only changes confirms by silence. The timeout is 1.5 intervals plus this margin.
_TIMEOUT_MARGIN_SECONDS = 300.0


def may_be_withheld(quantity: Quantity, value: float, previous: float | None) -> bool:
    """Return whether a `SpikeFilter` could withhold `value` after `previous`, at any reporting interval."""
    if (limits := JUMP_LIMITS.get(quantity)) is None:
        return False
    return previous is None or not abs(value - previous) <= _ATYPICAL_LIMIT_FRACTION * limits.base


class SpikeFilter:
    """Filters the readings of one source.

    The interval is measured between changes of the value, because the recorder does not store repeats.
    """

    def __init__(self, limits: JumpLimits) -> None:
        # The newest reading was invalid, whether or not it is withheld.
        self.is_invalid = False
        self._limits = limits
        self._min_limit = _ATYPICAL_LIMIT_FRACTION * limits.base
        self._pending: tuple[float, float] | None = None
        self._is_available = False
        # The last accepted value. It outlasts invalid readings and unavailability.
        self._reference: float | None = None
        self._is_reference_repeated = False
        self._repeated_value_count = 0
        self._last_change = 0.0
        self._changed_at = -math.inf
        self._intervals = deque([_DEFAULT_INTERVAL_SECONDS], maxlen=_INTERVAL_SAMPLE_COUNT)

    def add(self, timestamp: float, value: float | None, is_snapshot: bool = False) -> list[Sample]:
        """Process one reading, and return the samples that it releases, oldest first.

        With `is_snapshot`, the value may have been delivered before, so it cannot confirm itself.
        """
        # The common case, a small change, is checked first for speed.
        reference = None if self._pending else self._reference
        if value and reference is not None and abs(value - reference) <= self._min_limit:
            self.is_invalid = False
            return [self._accept(timestamp, value)]
        released = self.release_expired(timestamp)
        if value == 0 and self._limits.is_zero_error_code and self._is_implausible(timestamp, value):
            value = math.nan
        self.is_invalid = value is not None and math.isnan(value)
        pending, self._pending = self._pending, None
        if value is None:
            return [*released, self._accept(timestamp, None)]
        if pending:
            is_equal = value == pending[1] or (self.is_invalid and math.isnan(pending[1]))
            if is_equal and (is_snapshot or timestamp - pending[0] < self._get_duplicate_seconds()):
                self._pending = pending
                return []
            if is_equal or self._retains_jump(pending[1], value):
                return [self._accept(*pending), self._accept(timestamp, value)]
            if self.is_invalid or self._is_on_same_side(pending[1], value):
                return [self._accept(timestamp, value)]
        if self._is_available if self.is_invalid else self._is_implausible(timestamp, value):
            self._pending = timestamp, value
            return released
        return [*released, self._accept(timestamp, value)]

    def set_reference(self, timestamp: float, value: float) -> None:
        """Compare the first reading with `value`, which was accepted at `timestamp` before a restart."""
        self._reference, self._changed_at = value, timestamp

    def release_expired(self, timestamp: float) -> list[Sample]:
        """Return the withheld sample if no reading has followed it within the timeout."""
        if self._pending is None or timestamp - self._pending[0] <= self._get_timeout():
            return []
        pending, self._pending = self._pending, None
        return [self._accept(*pending)]

    def _accept(self, timestamp: float, value: float | None) -> Sample:
        self._is_available = value is not None and not math.isnan(value)
        if value is not None and self._is_available and value != self._reference:
            if self._reference is not None:
                self._last_change = abs(value - self._reference)
                if timestamp > self._changed_at:
                    self._intervals.append(timestamp - self._changed_at)
            self._reference, self._changed_at = value, timestamp
            self._repeated_value_count = self._repeated_value_count + 1 if self._is_reference_repeated else 0
            self._is_reference_repeated = False
        elif self._is_available and timestamp - self._changed_at >= _MIN_REPEAT_SECONDS:
            self._is_reference_repeated = True
        return timestamp, value

    def _get_duplicate_seconds(self) -> float:
        if self._repeated_value_count < _OVERSAMPLED_VALUE_COUNT:
            return _MIN_REPEAT_SECONDS
        return min(1.5 * median(self._intervals), _MAX_DUPLICATE_SECONDS)

    def _get_timeout(self) -> float:
        interval = median(self._intervals)
        if self._pending and len(self._intervals) < _MIN_INTERVAL_SAMPLE_COUNT:
            interval = max(interval, min(self._pending[0] - self._changed_at, _MAX_ASSUMED_INTERVAL_SECONDS))
        return 1.5 * interval + _TIMEOUT_MARGIN_SECONDS

    def _is_implausible(self, timestamp: float, value: float) -> bool:
        limits = self._limits
        low, high = limits.typical_range
        if self._reference is None:
            return not low < value < high
        change = abs(value - self._reference)
        limit = min(limits.base + limits.per_minute * median(self._intervals) / 60, limits.maximum)
        if low < self._reference < high and not low < value < high:
            limit *= _ATYPICAL_LIMIT_FRACTION
        if timestamp - self._changed_at <= self._get_timeout():
            limit = max(limit, _MAX_CHANGE_GROWTH * self._last_change)
        return change > limit

    def _get_origin(self, withheld: float) -> float:
        """Return the value that the jump to `withheld` is measured from."""
        if self._reference is not None:
            return self._reference
        low, high = self._limits.typical_range
        # For a first reading, a value just inside the typical range.
        return low + self._limits.base if withheld <= low else high - self._limits.base

    def _retains_jump(self, withheld: float, value: float) -> bool:
        origin = self._get_origin(withheld)
        return (value - origin) / (withheld - origin) >= _MIN_RETAINED_FRACTION

    def _is_on_same_side(self, withheld: float, value: float) -> bool:
        origin = self._get_origin(withheld)
        return (value - origin) * (withheld - origin) > 0
