"""Humidity thresholds, and the effect of airing on a room's humidity."""

from collections.abc import Mapping

from ..core.quantities import Quantity
from ..physics.psychrometrics import calculate_absolute_humidity, calculate_relative_humidity
from .context import AdviceContext

# Standard: the temperature factor of the coldest wall surface. DIN 4108-2 requires at least 0.7.
WALL_TEMPERATURE_FACTOR = 0.75
# Standard: the surface humidity above which mould grows (ISO 13788).
MOULD_PERCENT = 80.0

# Tuning parameters, in % relative humidity unless stated otherwise.
DAMP_PERCENT = 65.0
# The threshold without outdoor readings is higher, because airing may be ineffective.
DAMP_UNCHECKED_PERCENT = 70.0
# The lower bound of the threshold, because the wall may be better insulated than assumed.
MIN_DAMP_PERCENT = 57.0
DAMP_HYSTERESIS_PERCENT = 6.0
DRY_PERCENT = 30.0
# A smaller difference of absolute humidity, in g/m³, is within the error of two low-cost sensors.
SIGNIFICANT_GRAMS = 1.0
DEFAULT_OUTDOOR_PERCENT = 75.0


def calculate_indoor_vapour(context: AdviceContext) -> float | None:
    """Return the room's absolute humidity, in g/m³."""
    percent = context.values.get(Quantity.HUMIDITY)
    return None if percent is None else calculate_absolute_humidity(context.temperature, percent)


def calculate_outdoor_vapour(context: AdviceContext) -> float:
    """Return the measured or assumed absolute humidity outside, in g/m³."""
    percent = context.values.get(Quantity.OUTDOOR_HUMIDITY, DEFAULT_OUTDOOR_PERCENT)
    return calculate_absolute_humidity(context.outdoor_temperature, percent)


def estimate_wall_humidity(values: Mapping[str, float]) -> float | None:
    """Return the relative humidity at the coldest wall in %, or None if `values` lacks an input."""
    try:
        room, outdoors = values[Quantity.TEMPERATURE], values[Quantity.OUTDOOR_TEMPERATURE]
        grams = calculate_absolute_humidity(room, values[Quantity.HUMIDITY])
    except KeyError:
        return None
    wall = room - (1 - WALL_TEMPERATURE_FACTOR) * max(room - outdoors, 0)
    # The vapour pressure is the same at the wall, where the air is denser.
    return min(calculate_relative_humidity(wall, grams * (273.15 + room) / (273.15 + wall)), 100.0)


def get_damp_threshold(context: AdviceContext) -> float:
    """Return the relative humidity in % above which the room counts as damp."""
    if not (wall := estimate_wall_humidity(context.values)):
        return DAMP_UNCHECKED_PERCENT
    mould_threshold = context.values[Quantity.HUMIDITY] * MOULD_PERCENT / wall if wall < 100 else 0.0
    return min(max(mould_threshold, MIN_DAMP_PERCENT), DAMP_PERCENT)


def calculate_drying_potential(context: AdviceContext) -> float:
    """Return indoor minus outdoor absolute humidity in g/m³, or 0 without an indoor humidity."""
    grams = calculate_indoor_vapour(context)
    return 0.0 if grams is None else grams - calculate_outdoor_vapour(context)


def is_airing_too_humid(context: AdviceContext, was_active: bool = False) -> bool:
    """Return whether the room is damp and outdoor air would raise its humidity."""
    wetter = calculate_drying_potential(context) < (0 if was_active else -SIGNIFICANT_GRAMS / 2)
    return (
        wetter and context.values[Quantity.HUMIDITY] >= get_damp_threshold(context) - DAMP_HYSTERESIS_PERCENT
    )


def is_outdoor_air_humid(context: AdviceContext) -> bool:
    """Return whether the measured outdoor air is humid enough to make a drier room damp."""
    if (
        Quantity.OUTDOOR_HUMIDITY not in context.values
        or calculate_drying_potential(context) > -SIGNIFICANT_GRAMS
    ):
        return False
    return (
        calculate_relative_humidity(context.temperature, calculate_outdoor_vapour(context))
        > DAMP_UNCHECKED_PERCENT
    )


def is_airing_too_dry(context: AdviceContext) -> bool:
    """Return whether the room is too dry and outdoor air would lower its humidity."""
    return (
        calculate_drying_potential(context) > SIGNIFICANT_GRAMS
        and context.values[Quantity.HUMIDITY] < DRY_PERCENT
    )
