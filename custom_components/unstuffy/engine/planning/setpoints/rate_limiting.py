"""Selects one of a device's levels for a setpoint range, and limits how often the level changes."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...core.schema import Schema
from .setpoint_range import SetpointBasis, SetpointRange

# Devices round their levels, so levels that differ by at most this are equal.
LEVEL_TOLERANCE = 0.02
# Tuning: the delay from a decrease to the next increase, and from any change to a small increase, because
# no sensor shows the effect of the previous change before that.
INCREASE_DELAY_SECONDS = 240.0
SMALL_INCREASE = 0.25


@dataclass(frozen=True, slots=True)
class ActuatorTiming:
    """The user's timing options for one actuator."""

    # The delay from any change to a decrease.
    minimum_run_seconds: float = 600.0
    # The duration of a manual hold.
    manual_seconds: float = 7200.0


@dataclass(frozen=True)
class ActuatorRateLimiter(Schema):
    """The last change of an actuator's level, which delays the next one."""

    timestamp: float = 0.0
    was_decrease: bool = False

    def limit_change(
        self,
        timestamp: float,
        setpoint: SetpointRange,
        level: float | None,
        target: float,
        levels: Sequence[float],
        timing: ActuatorTiming,
    ) -> ActuatorRateLimiter | None:
        """Return the limiter after a change from `level` to `target`, or None if the change has to wait.

        Neither an override nor a level above the limit of `setpoint` waits.
        """
        is_decrease = level is not None and target < level
        is_small = level is not None and target - level < SMALL_INCREASE
        if (
            setpoint.basis is SetpointBasis.OVERRIDE
            or (level or 0.0) > _get_max_level(setpoint, levels) + LEVEL_TOLERANCE
        ):
            delay = 0.0
        elif is_decrease:
            delay = timing.minimum_run_seconds
        else:
            delay = INCREASE_DELAY_SECONDS if self.was_decrease or is_small else 0.0
        return ActuatorRateLimiter(timestamp, is_decrease) if timestamp - self.timestamp >= delay else None


def select_level(setpoint: SetpointRange, level: float | None, levels: Sequence[float]) -> float | None:
    """Return the one of the ascending `levels` to change to, or None if the current `level` is acceptable.

    A `level` of None stands for a mode with an unknown speed. Such a mode stays if no known level is fast
    enough, because it may be the faster one.
    """
    if level is None and levels[-1] < min(setpoint.minimum, setpoint.limit) - LEVEL_TOLERANCE:
        return None
    max_level = _get_max_level(setpoint, levels)
    if len(levels) == 2 and not levels[0]:
        target = max_level if setpoint.should_run(is_on=bool(level)) else 0.0
    elif (
        level is not None
        and setpoint.minimum - LEVEL_TOLERANCE <= level <= setpoint.maximum + LEVEL_TOLERANCE
    ):
        target = min(level, max_level)
    else:
        is_increase = level is None or level < setpoint.minimum
        min_level = min(setpoint.minimum if is_increase else setpoint.sustainable, max_level)
        candidates = [
            item
            for item in levels
            if min_level - LEVEL_TOLERANCE <= item <= max_level and (item or not min_level)
        ]
        if level is not None and not is_increase:
            candidates = [item for item in candidates if item < level - LEVEL_TOLERANCE] or candidates
        target = min(candidates, key=lambda item: abs(item - setpoint.target))
    return None if level is not None and abs(target - level) <= LEVEL_TOLERANCE else target


def _get_max_level(setpoint: SetpointRange, levels: Sequence[float]) -> float:
    """Return the highest allowed level. Any limit above 0 allows at least the lowest running level."""
    if not setpoint.limit:
        return levels[0]
    lowest_running = next((level for level in levels if level), 0.0)
    return max(level for level in levels if level <= max(setpoint.limit + LEVEL_TOLERANCE, lowest_running))
