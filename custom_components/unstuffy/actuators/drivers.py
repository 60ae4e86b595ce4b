"""Translates entity states to device reports, and settings to action calls, for each supported domain."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from homeassistant.components.cover import CoverEntityFeature, CoverState
from homeassistant.components.fan.const import FanEntityFeature
from homeassistant.const import ATTR_SUPPORTED_FEATURES, STATE_ON, STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.core import State

from ..engine.core.quantities import Quantity
from ..engine.physics.positions import TILTED
from ..sources.equipment import (
    MAX_STEP_COUNT,
    get_mode_speeds,
    get_modes,
    get_number_values,
    get_rank_group,
    get_speed_count,
    has_percentage,
    has_profile_speeds,
    is_mode_in_group,
    read_speed,
)
from .state import DeviceSetting

# A Velux window that closes itself in rain stops at its vent position, which it reports as 7%.
MAX_CLOSED_POSITION = 7

_SELECT_DOMAINS = ("select", "input_select")
_NUMBER_DOMAINS = ("number", "input_number")
_FAN_DOMAINS = ("fan", "switch", "input_boolean", *_SELECT_DOMAINS, *_NUMBER_DOMAINS)
_OFF, _ON = DeviceSetting(0.0, is_on=False), DeviceSetting(1.0, is_on=True)

# An action of the entity's domain, and its data without the target.
type ActionCall = tuple[str, dict[str, Any]]


@dataclass(frozen=True)
class DeviceReport:
    """An entity's state, independent of its domain."""

    # The setting of each level that can be commanded, in ascending order.
    levels: Mapping[float, DeviceSetting]
    # None while the entity is unknown or unavailable.
    setting: DeviceSetting | None = None
    # An entity in an unknown state is available, and accepts commands.
    is_available: bool = True
    is_window: bool = False
    is_moving: bool = False
    # The device may end its current mode by its own timer, as with a boost.
    is_timed: bool = False


def is_controllable(entity_id: str, quantity: Quantity) -> bool:
    """Return whether a source of `quantity` is an actuator in a supported domain."""
    domain = entity_id.partition(".")[0]
    if quantity is Quantity.WINDOW:
        return domain == "cover"
    return quantity in (Quantity.FAN, Quantity.PURIFIER) and domain in _FAN_DOMAINS


def read_report(state: State, speed_levels: tuple[str, ...] | None) -> DeviceReport:
    """Read the state of a controllable entity. `speed_levels` are the modes confirmed as speeds."""
    levels = {item.level or 0.0: item for item in _list_levels(state, speed_levels)}
    setting = None
    if state.state not in (STATE_UNAVAILABLE, STATE_UNKNOWN):
        # A state that cannot be parsed counts as unknown.
        with contextlib.suppress(ValueError):
            setting = _read_setting(state, speed_levels)
    return DeviceReport(
        levels=dict(sorted(levels.items())),
        setting=setting,
        is_available=state.state != STATE_UNAVAILABLE,
        is_window=state.domain == "cover",
        is_moving=state.state in (CoverState.OPENING, CoverState.CLOSING),
        is_timed=bool(setting and setting.mode and is_mode_in_group(setting.mode, "timed")),
    )


def build_action_calls(state: State, setting: DeviceSetting) -> list[ActionCall]:
    """Return the calls that take an entity from `state` to `setting`."""
    if state.domain in _SELECT_DOMAINS:
        return [("select_option", {"option": setting.mode})]
    if state.domain in _NUMBER_DOMAINS:
        return [("set_value", {"value": setting.value})]
    if state.domain == "fan":
        return _build_fan_calls(state, setting)
    if state.domain != "cover":
        return [("turn_on" if setting.is_on else "turn_off", {})]
    if setting.value == 100:
        return [("open_cover", {})]
    if setting.value and _has_feature(state, CoverEntityFeature.SET_POSITION):
        return [("set_cover_position", {"position": round(setting.value)})]
    return [("close_cover", {})]


def _has_feature(state: State, feature: int) -> bool:
    return bool(state.attributes.get(ATTR_SUPPORTED_FEATURES, 0) & feature)


def _list_levels(state: State, speed_levels: tuple[str, ...] | None) -> list[DeviceSetting]:
    if state.domain == "cover":
        can_tilt = _has_feature(state, CoverEntityFeature.SET_POSITION)
        return [_create_position(position) for position in (0, *[round(100 * TILTED)] * can_tilt, 100)]
    if state.domain in _NUMBER_DOMAINS:
        maximum = state.attributes.get("max", 100)
        return [DeviceSetting(value / maximum, value=value) for value in get_number_values(state)]
    if state.domain in _SELECT_DOMAINS:
        off_modes = [mode for mode in get_modes(state) if is_mode_in_group(mode, "off")]
        # A true "off" has precedence over a standby mode.
        off_modes.sort(key=lambda mode: mode.lower() != "off")
        speeds = dict.fromkeys(off_modes[:1], 0.0) | get_mode_speeds(state, speed_levels)
        return [DeviceSetting(level, mode=mode) for mode, level in speeds.items()]
    if state.domain != "fan":
        return [_OFF, _ON]
    # Without this feature, 0% is not a stop: on a Duco unit it selects the automatic mode.
    off = [_OFF] if _has_feature(state, FanEntityFeature.TURN_OFF) else []
    if mode_speeds := get_mode_speeds(state, speed_levels):
        return off + [DeviceSetting(level, is_on=True, mode=mode) for mode, level in mode_speeds.items()]
    if has_profile_speeds(state):
        return off
    if not has_percentage(state):
        return [*off, _ON]
    step_count = min(get_speed_count(state) or MAX_STEP_COUNT, MAX_STEP_COUNT)
    # Rounded down, because Home Assistant maps 67% to the third of three speeds.
    percentages = [100 * step // step_count for step in range(1, step_count + 1)]
    return off + [DeviceSetting(percentage / 100, is_on=True, value=percentage) for percentage in percentages]


def _read_setting(state: State, speed_levels: tuple[str, ...] | None) -> DeviceSetting:
    if state.domain == "cover":
        position = state.attributes.get("current_position")
        return _create_position(
            (0 if state.state == CoverState.CLOSED else 100) if position is None else position
        )
    level = read_speed(state, Quantity.FAN, speed_levels)
    if state.domain in _NUMBER_DOMAINS:
        return DeviceSetting(level, value=float(state.state))
    if state.domain in _SELECT_DOMAINS:
        return DeviceSetting(level, mode=state.state)
    mode = state.attributes.get("preset_mode")
    is_speed = (
        not mode
        or mode in (speed_levels or ())
        or get_rank_group(mode) is not None
        or is_mode_in_group(mode, "manual")
    )
    return DeviceSetting(
        level,
        is_on=state.state == STATE_ON,
        mode=mode,
        # A profile's percentage belongs to the unit's commissioning, so it is never written back.
        value=None if has_profile_speeds(state) else state.attributes.get("percentage") or None,
        is_automatic=not is_speed,
    )


def _create_position(position: float) -> DeviceSetting:
    position = 0 if position <= MAX_CLOSED_POSITION else position
    return DeviceSetting(position / 100, value=position)


def _build_fan_calls(state: State, setting: DeviceSetting) -> list[ActionCall]:
    percentage = {"percentage": round(setting.value)} if setting.value else {}
    preset = {"preset_mode": setting.mode} if setting.mode else {}
    is_on = state.state == STATE_ON
    # Many fans do not switch on when a percentage or a preset is set.
    if (
        setting.is_on
        and not (is_on and percentage | preset)
        and _has_feature(state, FanEntityFeature.TURN_ON)
    ):
        return [("turn_on", percentage | preset)]
    calls: list[ActionCall] = [("set_percentage", percentage)] if percentage else []
    # The preset comes last, because on many fans a percentage clears it.
    if preset and (setting.mode != state.attributes.get("preset_mode") or (setting.is_on and not percentage)):
        calls.append(("set_preset_mode", preset))
    if setting.is_on:
        return calls or [("turn_on", {})]
    # A fan that was off gets its speed and preset back first, for the next time that it is switched on.
    return [*(calls if is_on else []), ("turn_off", {})]
