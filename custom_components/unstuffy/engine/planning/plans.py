"""Generates the plans that a room's openings and equipment allow."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..core.quantities import Quantity
from ..core.room_config import Purifier, Ventilator
from ..physics.airflows import FAN_SPEEDS
from ..physics.positions import TILTED, ActuatorPositions
from .advice import AirQualityIssue, Hazard, Plan, VentilationMethod
from .context import AdviceContext

WINDOW_MINUTES = (5, 10, 15, 20, 30)
CROSS_MINUTES = (5, 10)
# Below this outdoor temperature, airings are limited to this duration for comfort.
COLD_DAY_CELSIUS = 5.0
COLD_DAY_MINUTES = 15
# Devices round their speeds, so speeds that differ by at most this are equal.
SPEED_TOLERANCE = 0.02
# For a device with more levels, plans use only the levels nearest to `FAN_SPEEDS`.
MAX_PLANNED_LEVELS = 6


def get_max_airing_minutes(context: AdviceContext) -> int:
    """Return the maximum duration of an advised airing."""
    cold = context.values.get(Quantity.OUTDOOR_TEMPERATURE, COLD_DAY_CELSIUS) < COLD_DAY_CELSIUS
    return COLD_DAY_MINUTES if cold else WINDOW_MINUTES[-1]


def get_allowed_levels(levels: Sequence[float], limit: float) -> list[float]:
    """Return those of a device's ascending non-zero `levels` that do not exceed `limit`.

    The lowest level is allowed under any `limit` except 0, because the device cannot run more slowly.
    """
    return [level for level in levels if limit and level <= max(limit + SPEED_TOLERANCE, levels[0])]


def get_speeds(context: AdviceContext, device: Ventilator | Purifier | None) -> list[float]:
    """Return the ascending non-zero speeds, from 0 to 1, that plans may use for `device` now."""
    if device is None:
        return []
    if device.levels is None:
        return sorted({min(speed, context.speed_limit) for speed in FAN_SPEEDS} - {0.0})
    levels = get_allowed_levels(device.levels, context.speed_limit)
    if len(levels) <= MAX_PLANNED_LEVELS:
        return levels
    return sorted({min(levels, key=lambda level: abs(level - speed)) for speed in FAN_SPEEDS})


def get_max_speed(context: AdviceContext, device: Ventilator | Purifier | None) -> float:
    """Return the highest of `get_speeds`, or 0 if `device` must not run."""
    return max(get_speeds(context, device), default=0.0)


def get_idle_positions(context: AdviceContext) -> ActuatorPositions:
    """Return the current positions with the windows closed and the ventilator off."""
    return replace(context.positions, window=0.0, fan=0.0)


def generate_plans(context: AdviceContext) -> list[Plan]:
    """Return all candidate plans. The first one retains the current positions."""
    plans = [Plan(VentilationMethod.WAIT, context.positions)]
    if get_idle_positions(context) != context.positions:
        plans.append(Plan(VentilationMethod.REST, get_idle_positions(context)))
    airings = list(_generate_ventilation_plans(context))
    plans += airings
    if allowed := get_speeds(context, context.spec.purifier):
        closed = replace(
            context.positions, window=0.0, fan=0.0 if context.is_intake_blocked else context.positions.fan
        )
        plans += [Plan(VentilationMethod.PURIFIER, replace(closed, purifier=speed)) for speed in allowed]
        if (
            AirQualityIssue.PARTICLES in context.issues or Hazard.SMOKE in context.hazards
        ) and context.positions.purifier < allowed[-1]:
            plans += [
                replace(plan, positions=replace(plan.positions, purifier=allowed[-1])) for plan in airings
            ]
    return plans


def _generate_ventilation_plans(context: AdviceContext) -> Iterator[Plan]:
    door, purifier = context.positions.door, context.positions.purifier
    fan = 0.0 if context.is_intake_blocked else context.positions.fan
    if context.spec.window_area_m2:
        for minutes in (*WINDOW_MINUTES, *([None] if AirQualityIssue.HOT in context.issues else [])):
            yield Plan(VentilationMethod.WINDOW, ActuatorPositions(1.0, door, fan, purifier), minutes)
        yield Plan(VentilationMethod.TILT, ActuatorPositions(TILTED, door, fan, purifier))
        if not door:
            for minutes in CROSS_MINUTES:
                yield Plan(VentilationMethod.CROSS, ActuatorPositions(1.0, 1.0, fan, purifier), minutes)
    if not door:
        yield Plan(VentilationMethod.DOOR, ActuatorPositions(0.0, 1.0, fan, purifier))
    for speed in get_speeds(context, context.spec.ventilator):
        yield Plan(VentilationMethod.FAN, ActuatorPositions(0.0, door, speed, purifier))
