"""Interprets a device's reports: confirmations, its own deviations, stale polls and external changes."""

from dataclasses import replace

from ..engine.planning.setpoints.rate_limiting import LEVEL_TOLERANCE
from .drivers import DeviceReport
from .state import ActuatorState, Command, CommandPurpose, DeviceSetting, SentSetting

# All constants are tuning parameters.
# For this long after a command, a device may repeat a stale poll or settle at a nearby level.
SETTLING_SECONDS = 90.0
# The longest time that a command may take to be reported.
MAX_RESPONSE_SECONDS = 600.0
# A device may round a level to the nearest of three speeds. One that claims to be continuous may round up.
MAX_ROUNDING = 0.17
MAX_ROUNDING_UP = 0.34
MIN_CONTINUOUS_LEVEL_COUNT = 10
# The highest level at which a device that cannot stop may keep running.
MAX_OWN_MINIMUM = 0.34
# Some devices end a boost by their own timer, after at least this time.
MIN_BOOST_SECONDS = 600.0


def get_response_timeout(state: ActuatorState) -> float:
    """Return the seconds to wait for a confirmation, from the device's learned delay."""
    return min(max(2 * state.response_seconds, SETTLING_SECONDS), MAX_RESPONSE_SECONDS)


def is_same_setting(first: DeviceSetting, second: DeviceSetting) -> bool:
    """Return whether two reported settings are equal, apart from rounding."""
    is_same_level = (
        first.is_on is False or abs((first.level or 0.0) - (second.level or 0.0)) <= LEVEL_TOLERANCE
    )
    return is_same_level and first.is_met_by(second) and second.is_met_by(first)


def is_plausible_response(commanded: DeviceSetting, report: DeviceReport) -> bool:
    """Return whether rounding or the device's own minimum explains that `report` differs from `commanded`."""
    reported = report.setting
    if reported is None or reported.level is None or commanded.level is None or report.is_moving:
        return False
    if report.is_window:
        return (
            bool(commanded.level and reported.level) and abs(reported.level - commanded.level) <= MAX_ROUNDING
        )
    if commanded.level and (commanded.value is None or commanded.mode not in (None, reported.mode)):
        return False
    is_continuous = len(report.levels) >= MIN_CONTINUOUS_LEVEL_COUNT
    max_level = max(commanded.level + (MAX_ROUNDING_UP if is_continuous else MAX_ROUNDING), MAX_OWN_MINIMUM)
    return commanded.level - MAX_ROUNDING <= reported.level <= max_level


def is_settling(state: ActuatorState, timestamp: float) -> bool:
    """Return whether a command was sent so recently that the device's reports are not final."""
    return timestamp - state.write_timestamp < SETTLING_SECONDS


def is_own_change(state: ActuatorState, timestamp: float, old: DeviceReport, new: DeviceReport) -> bool:
    """Return whether a command or the device itself explains a change that names no user or automation."""
    assert old.setting is not None
    assert new.setting is not None
    desired = state.desired
    if state.in_flight and (
        new.is_moving or any(_is_response(item.setting, new) for item in state.in_flight)
    ):
        return True
    if is_settling(state, timestamp) and not new.is_moving and _is_stale(state, new.setting):
        return True
    is_same_mode = (old.setting.mode, old.setting.is_on) == (new.setting.mode, new.setting.is_on)
    if old.setting.is_automatic and is_same_mode and (desired is None or desired.setting.value is None):
        # The percentage is the device's own, because no command has set it.
        return True
    if desired is None:
        return False
    if new.is_window and not desired.setting.level and _is_partial_opening(state, old.setting, new.setting):
        return True
    if not desired.is_confirmed and state.in_flight and not desired.has_error:
        # A transition, such as power before speed.
        return True
    if new.is_moving:
        return False
    if desired.setting.is_met_by(new.setting):
        return True
    if is_settling(state, timestamp):
        return is_plausible_response(desired.setting, new)
    is_boost = old.is_timed and desired.setting.is_met_by(old.setting)
    return is_boost and bool(new.setting.level) and timestamp - desired.sent_timestamp >= MIN_BOOST_SECONDS


def remove_arrived(state: ActuatorState, report: DeviceReport) -> ActuatorState:
    """Remove the oldest in-flight setting that explains `report`."""
    # With a desired setting, a nearby level may be a transition to it.
    is_exact = state.desired is not None
    arrived = next((item for item in state.in_flight if _is_response(item.setting, report, is_exact)), None)
    state = _learn_mode_independence(state, report)
    return replace(state, in_flight=tuple(item for item in state.in_flight if item is not arrived))


def is_percentage_only(setting: DeviceSetting) -> bool:
    """Return whether `setting` commands a speed without a mode."""
    return bool(setting.value) and not setting.mode


def apply_report(state: ActuatorState, timestamp: float, report: DeviceReport) -> ActuatorState:
    """Confirm the desired setting or withdraw its confirmation, and learn from the device's response."""
    state = _learn_mode_independence(state, report)
    desired, reported = state.desired, report.setting
    if desired is None or reported is None or report.is_moving:
        return state
    is_exact = desired.setting.is_met_by(reported)
    if desired.attempt_count == 0 and not desired.is_confirmed:
        # An earlier command may still arrive, so the device must get this one although it matches now.
        is_overtaken = any(not desired.setting.is_met_by(item.setting) for item in state.in_flight)
        is_learned = desired.purpose is not CommandPurpose.SAFETY and _is_learned(state, desired, report)
        return _confirm(state, desired) if (is_exact or is_learned) and not is_overtaken else state

    key = _get_response_key(desired.setting)
    is_final = timestamp - desired.sent_timestamp >= get_response_timeout(state)
    if is_exact and is_final and key in state.responses:
        state = replace(state, responses={k: level for k, level in state.responses.items() if k != key})
    elif not is_exact and is_final and _is_repeated_response(desired, report):
        state = replace(state, responses={**state.responses, key: reported.level or 0.0})

    if not (is_exact or _is_learned(state, desired, report)):
        return _withdraw_confirmation(state, timestamp, reported) if desired.is_confirmed else state
    if is_percentage_only(desired.setting) and state.former and state.former.is_automatic:
        state = replace(state, keeps_mode=reported.mode == state.former.mode)
    if not desired.is_confirmed:
        if not is_final or (is_exact and state.in_flight):
            state = replace(state, response_seconds=timestamp - desired.sent_timestamp)
        return _confirm(state, desired)
    if desired.purpose is CommandPurpose.RESTORE and not (state.in_flight or is_settling(state, timestamp)):
        return replace(state, desired=None)
    return state


def _learn_mode_independence(state: ActuatorState, report: DeviceReport) -> ActuatorState:
    """Record that a commanded percentage appears beside an automatic mode, even while the fan is off."""
    if state.keeps_mode or report.setting is None or not report.setting.is_automatic:
        return state
    percentages = [item.setting.value for item in state.in_flight if is_percentage_only(item.setting)]
    return replace(state, keeps_mode=True) if report.setting.value in percentages else state


def _is_response(commanded: DeviceSetting, report: DeviceReport, is_exact: bool = False) -> bool:
    is_met = report.setting is not None and not report.is_moving and commanded.is_met_by(report.setting)
    return is_met or (not is_exact and is_plausible_response(commanded, report))


def _is_partial_opening(state: ActuatorState, old: DeviceSetting, new: DeviceSetting) -> bool:
    """Return whether the move from `old` to `new` is a part of an in-flight opening."""
    old_level, new_level = old.level or 0.0, new.level or 0.0
    return any(old_level < new_level <= (item.setting.level or 0.0) for item in state.in_flight)


def _is_stale(state: ActuatorState, reported: DeviceSetting) -> bool:
    return any(is_same_setting(setting, reported) for setting in state.stale_settings)


def _get_response_key(setting: DeviceSetting) -> str:
    return str(round(100 * (setting.level or 0.0)))


def _is_learned(state: ActuatorState, desired: Command, report: DeviceReport) -> bool:
    level = state.responses.get(_get_response_key(desired.setting))
    if level is None or report.setting is None or not is_plausible_response(desired.setting, report):
        return False
    return abs((report.setting.level or 0.0) - level) <= LEVEL_TOLERANCE


def _is_repeated_response(desired: Command, report: DeviceReport) -> bool:
    """Return whether the device moved to a plausible level, and stayed there after a second attempt."""
    return (
        desired.attempt_count >= 2
        and not (desired.has_error or desired.is_confirmed)
        and report.setting is not None
        and desired.previous is not None
        and not is_same_setting(desired.previous, report.setting)
        and is_plausible_response(desired.setting, report)
    )


def _confirm(state: ActuatorState, desired: Command) -> ActuatorState:
    desired = replace(desired, is_confirmed=True, has_error=False)
    if desired.purpose is CommandPurpose.RESTORE:
        return replace(state, desired=replace(desired, restored=state.former), former=None)
    return replace(state, desired=desired)


def _withdraw_confirmation(state: ActuatorState, timestamp: float, reported: DeviceSetting) -> ActuatorState:
    """Handle a device that left the confirmed setting without an external change."""
    desired = state.desired
    assert desired is not None
    is_restore = desired.purpose is CommandPurpose.RESTORE
    is_recent = is_settling(state, timestamp)
    if not (is_recent or state.in_flight or (is_restore and _is_stale(state, reported))):
        # For example after the device's own restart. The requests decide again.
        return replace(state, desired=None)
    # If the confirmation was optimistic, the command itself may still arrive.
    resent = (
        (SentSetting(desired.setting, desired.sent_timestamp),) if is_recent and desired.attempt_count else ()
    )
    return replace(
        state,
        desired=replace(desired, is_confirmed=False),
        former=desired.restored if is_restore else state.former,
        in_flight=state.in_flight + resent,
    )
