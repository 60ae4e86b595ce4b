"""Fans and purifiers: their configuration, their speed levels and their current speed.

A mode is a preset of a fan or an option of a select. It is a speed level only if the user confirmed it as
one, or if its name is unambiguous.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Any

from homeassistant.components.fan.const import FanEntityFeature
from homeassistant.const import (
    ATTR_SUPPORTED_FEATURES,
    ATTR_UNIT_OF_MEASUREMENT,
    CONF_ENTITY_ID,
    PERCENTAGE,
    STATE_OFF,
    STATE_ON,
    STATE_UNAVAILABLE,
)
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import entity_registry as er

from ..engine.core.quantities import Quantity
from ..engine.core.units import UNKNOWN_UNIT, UnknownUnitError
from ..engine.i18n.catalog import get_keywords

CONF_SPEED_LEVELS = "speed_levels"
# The fraction of PM2.5 that each class of filter retains, after the ePM2.5 ratings of ISO 16890.
FILTER_EFFICIENCY = {"none": 0.0, "coarse": 0.15, "fine": 0.7, "hepa": 0.98}
# A device with at least this many speeds counts as continuous, and is controlled in this many steps.
MAX_STEP_COUNT = 20

# Keyword groups of mode names, slowest first, with the speed assumed where no other mode gives a scale.
_RANK_SPEEDS = {"minimum": 0.15, "low": 0.33, "medium": 0.66, "high": 1.0, "maximum": 1.0}
_RANKS = tuple(_RANK_SPEEDS)
# Numbered modes such as "Level 2" lie between the minimum and the maximum.
_NUMBERED_RANK = _RANKS.index("medium")
# A Vallox unit reports the commissioned percentage of each profile in these attributes.
_PROFILE_ATTRIBUTES = {"Away": "fan_speed_away", "Home": "fan_speed_home", "Boost": "fan_speed_boost"}


class FanRole(StrEnum):
    """The effect of a fan on the room's air."""

    OUTDOOR_AIR = "outdoor_air"
    PURIFIER = "purifier"
    CIRCULATION = "circulation"


@dataclass(frozen=True)
class Fan:
    """A fan of a room. Flow and power are this room's part at full speed, or None if not configured."""

    entity_id: str
    role: FanRole
    filter_class: str
    heat_recovery_percent: float
    flow_m3h: float | None
    power_w: float | None
    # The modes that the user confirmed as speeds, slowest first. None before the confirmation.
    speed_levels: tuple[str, ...] | None

    @classmethod
    def from_config(cls, data: Mapping[str, Any]) -> Fan:
        """Read one item of the list of fans in a room's subentry data."""
        speed_levels = data.get(CONF_SPEED_LEVELS)
        return cls(
            entity_id=data[CONF_ENTITY_ID],
            role=FanRole(data["role"]),
            filter_class=data.get("filter", "none"),
            heat_recovery_percent=data.get("heat_recovery_percent", 0.0),
            flow_m3h=data.get("flow_m3h"),
            power_w=data.get("power_w"),
            speed_levels=None if speed_levels is None else tuple(speed_levels),
        )


def get_state_or_capabilities(hass: HomeAssistant, entity_id: str) -> State:
    """Return an entity's state. Without one, return an unavailable state with its registered capabilities."""
    if state := hass.states.get(entity_id):
        return state
    if (entry := er.async_get(hass).async_get(entity_id)) is None:
        return State(entity_id, STATE_UNAVAILABLE)
    attributes = {**(entry.capabilities or {}), ATTR_SUPPORTED_FEATURES: entry.supported_features}
    return State(entity_id, STATE_UNAVAILABLE, attributes)


def is_mode_in_group(mode: str, group: str) -> bool:
    """Return whether `mode` is one of the names in the catalog entry `fan_mode_keywords.<group>`."""
    return mode.lower() in get_keywords(f"fan_mode_keywords.{group}")


def get_modes(state: State) -> tuple[str, ...]:
    """Return an entity's options or presets."""
    return tuple(state.attributes.get("options") or state.attributes.get("preset_modes") or ())


def get_running_modes(state: State) -> tuple[str, ...]:
    """Return the modes that could be speeds: all except those that mean off or automatic."""
    return tuple(
        mode
        for mode in get_modes(state)
        if not is_mode_in_group(mode, "off") and not is_mode_in_group(mode, "automatic")
    )


def has_profile_speeds(state: State) -> bool:
    """Return whether setting a percentage would overwrite the commissioned speed of the current preset."""
    return all(attribute in state.attributes for attribute in _PROFILE_ATTRIBUTES.values())


def has_percentage(state: State) -> bool:
    """Return whether the entity is a fan with a percentage."""
    features = state.attributes.get(ATTR_SUPPORTED_FEATURES, 0)
    return state.domain == "fan" and (
        "percentage" in state.attributes or bool(features & FanEntityFeature.SET_SPEED)
    )


def suggest_speed_levels(state: State) -> tuple[str, ...]:
    """Return the modes whose names identify them as speeds, slowest first. A percentage takes precedence."""
    if has_profile_speeds(state):
        return tuple(_PROFILE_ATTRIBUTES)
    return () if has_percentage(state) else _sort_known_modes(get_running_modes(state))


def has_ambiguous_modes(state: State, speed_levels: tuple[str, ...] | None) -> bool:
    """Return whether the user has to confirm which modes are speeds, or to replace ones that are gone."""
    if speed_levels is not None:
        return bool(modes := get_modes(state)) and not set(speed_levels) <= set(modes)
    return not has_percentage(state) and len(suggest_speed_levels(state)) < len(get_running_modes(state))


def get_mode_speeds(state: State, speed_levels: tuple[str, ...] | None) -> dict[str, float]:
    """Return the speed, above 0 and up to 1, of each mode that is a level."""
    if has_profile_speeds(state):
        return {
            mode: percentage / 100
            for mode in speed_levels or _PROFILE_ATTRIBUTES
            if (percentage := state.attributes.get(_PROFILE_ATTRIBUTES.get(mode, "")))
        }
    levels = suggest_speed_levels(state) if speed_levels is None else speed_levels
    # The fastest known mode is not full speed if it is a slow one by its name.
    fastest_group = get_rank_group(levels[-1]) if levels else None
    scale = _RANK_SPEEDS[fastest_group] if fastest_group in ("minimum", "low") else 1.0
    modes = get_modes(state)
    return {mode: scale * step / len(levels) for step, mode in enumerate(levels, 1) if mode in modes}


def get_speed_count(state: State) -> int | None:
    """Return the number of speeds of a fan with a percentage. An unavailable fan does not report it."""
    step = state.attributes.get("percentage_step")
    return round(100 / step) if step else None


def get_number_values(state: State) -> list[float]:
    """Return evenly spaced non-negative values of a number entity, from its minimum to its maximum."""
    minimum, maximum = state.attributes.get("min", 0), state.attributes.get("max", 100)
    step = state.attributes.get("step") or 1
    step_count = int((maximum - minimum) / step + 1e-9)
    if maximum <= 0 or step_count < 1:
        return []
    indices = {round(step_count * part / MAX_STEP_COUNT) for part in range(MAX_STEP_COUNT + 1)}
    return sorted(value for index in indices if (value := round(minimum + step * index, 6)) >= 0)


def get_speeds(state: State, speed_levels: tuple[str, ...] | None) -> list[float] | None:
    """Return a device's non-zero speeds up to 1, or None if they are continuous or not reported yet."""
    if state.domain in ("switch", "input_boolean", "binary_sensor"):
        return [1.0]
    if state.domain in ("number", "input_number"):
        speeds = [value / state.attributes.get("max", 100) for value in get_number_values(state) if value]
        return speeds if 0 < len(speeds) < MAX_STEP_COUNT else None
    if mode_speeds := get_mode_speeds(state, speed_levels):
        return list(mode_speeds.values())
    if has_percentage(state):
        count = get_speed_count(state)
        return [step / count for step in range(1, count + 1)] if count and count < MAX_STEP_COUNT else None
    if state.domain == "fan":
        return [1.0] if ATTR_SUPPORTED_FEATURES in state.attributes else None
    return [] if get_modes(state) else None


def read_speed(state: State, quantity: Quantity, speed_levels: tuple[str, ...] | None = None) -> float | None:
    """Return the speed from 0 to 1 of a fan, switch, select, number or sensor, or None in an unknown mode.

    Raises `UnknownUnitError` for a number without a scale, and `ValueError` for a state that is no number.
    """
    attributes = state.attributes
    if state.state == STATE_OFF:
        return 0.0
    if attributes.get("options"):
        return _get_mode_speed(state, state.state, speed_levels)
    if state.state != STATE_ON:
        unit = attributes.get(ATTR_UNIT_OF_MEASUREMENT)
        if not (maximum := attributes.get("max") or (100 if unit == PERCENTAGE else None)):
            raise UnknownUnitError(UNKNOWN_UNIT(unit=unit, quantity=quantity))
        return float(state.state) / maximum
    percentage, preset = attributes.get("percentage"), attributes.get("preset_mode")
    if percentage and (preset not in (speed_levels or ()) or has_profile_speeds(state)):
        return float(percentage) / 100
    if preset:
        return _get_mode_speed(state, preset, speed_levels)
    if percentage == 0:
        return 0.0
    # A fan with presets that reports none of them runs at an unknown speed.
    return None if get_modes(state) else 1.0


def _get_mode_speed(state: State, mode: str, speed_levels: tuple[str, ...] | None) -> float | None:
    if is_mode_in_group(mode, "off"):
        return 0.0
    # Beside a percentage, the presets do not span the fan's range: the only one may be a sleep mode.
    if has_percentage(state) and not speed_levels and (group := get_rank_group(mode)):
        return _RANK_SPEEDS[group]
    return get_mode_speeds(state, speed_levels).get(mode)


def get_rank_group(mode: str) -> str | None:
    """Return the keyword group, from "minimum" to "maximum", that contains `mode`."""
    return next((group for group in _RANKS if is_mode_in_group(mode, group)), None)


def _get_sort_key(mode: str) -> tuple[int, int] | None:
    if group := get_rank_group(mode):
        return _RANKS.index(group), 0
    prefixes = "|".join(get_keywords("fan_mode_keywords.number_prefix"))
    match = re.fullmatch(rf"(?:(?:{prefixes})[ _-]?)*([0-9]{{1,3}}) ?%?", mode.lower())
    return (_NUMBERED_RANK, int(match[1])) if match and int(match[1]) else None


@lru_cache
def _sort_known_modes(modes: tuple[str, ...]) -> tuple[str, ...]:
    """Return the modes that have a known rank, slowest first. Of several with one rank, use the first."""
    by_key: dict[tuple[int, int], str] = {}
    for mode in modes:
        if key := _get_sort_key(mode):
            by_key.setdefault(key, mode)
    return tuple(mode for _, mode in sorted(by_key.items()))
