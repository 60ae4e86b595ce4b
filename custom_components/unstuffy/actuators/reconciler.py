"""The reconciliation loop of one actuator, without a clock or I/O.

The caller passes the time, the rooms' requests and the device's report, sends the setting that is returned,
and stores `state` whenever it has changed.
"""

from collections.abc import Collection
from dataclasses import replace
from enum import StrEnum
from typing import Any

from ..engine.planning.setpoints.rate_limiting import (
    LEVEL_TOLERANCE,
    ActuatorRateLimiter,
    ActuatorTiming,
    select_level,
)
from ..engine.planning.setpoints.setpoint_range import SetpointRange
from ..sources.equipment import get_rank_group, is_mode_in_group
from . import feedback
from .drivers import DeviceReport
from .requests import ControlRequest
from .state import ActuatorState, Command, CommandPurpose, DeviceSetting, ManualHold, SentSetting

# The write budget is a token bucket. Any 24 hours have at most 180 commands, under Duco's limit of 200.
BUDGET_CAPACITY = 60
BUDGET_REFILL_SECONDS = 86400 / 120
# Only commands that close a window or stop an intake use this last part of the capacity.
BUDGET_RESERVE = 20

# All further constants are tuning parameters.
ERROR_RETRY_SECONDS = 20.0
# Longer than `BUDGET_REFILL_SECONDS`, so that retries alone do not exhaust the budget.
MAX_RETRY_SECONDS = 900.0
# For a device at a level that may be its own minimum or rounding.
MAX_TOLERATED_RETRY_SECONDS = 6 * 3600.0
# A command that is unconfirmed for this long counts as failing.
FAILURE_SECONDS = 240.0
# A device that returns to the desired setting by itself within this time has only repeated a stale poll.
MAX_STALE_SECONDS = 360.0
# After it becomes available, a device may report its attributes one by one for this long.
RECONNECT_SECONDS = 10.0
# The upper bound of the option for the duration of a manual hold.
MAX_HOLD_SECONDS = 86400.0


class ActuatorStatus(StrEnum):
    """What determines an actuator's setting. The values are attributes of the automatic mode's switch."""

    OFF = "off"
    MODEL = "model"
    HYSTERESIS = "hysteresis"
    OVERRIDE = "order"
    MANUAL = "manual"
    NO_READINGS = "no_readings"
    TESTING = "testing"
    FAILING = "failing"


class Reconciler:
    """Selects an actuator's desired setting, and repeats the command until the device reports it."""

    def __init__(self, state: ActuatorState) -> None:
        self.state = state
        self.status = ActuatorStatus.OFF
        # The desired setting is overdue, or its last attempt raised an error.
        self.is_failing = False
        # The back-off does not apply to the first attempt after a start or a reconnection.
        self._skips_back_off = True
        self._reconnect_timestamp: float | None = None
        # The last setting that the device reported, which stands in while it is unknown or unavailable.
        self._last_setting: DeviceSetting | None = None

    @property
    def is_busy(self) -> bool:
        """Whether the passing of time alone can make a command due, or complete a restore."""
        desired = self.state.desired
        return desired is not None and (not desired.is_confirmed or desired.purpose is CommandPurpose.RESTORE)

    @property
    def has_unsent_command(self) -> bool:
        """Whether the desired setting has had no attempt, as when the write budget is exhausted."""
        desired = self.state.desired
        return desired is not None and not (desired.is_confirmed or desired.attempt_count)

    def reconcile(
        self, timestamp: float, requests: Collection[ControlRequest], report: DeviceReport
    ) -> DeviceSetting | None:
        """Update the state and the status, and return the setting to send now, if any."""
        request = self._merge_requests(requests, report)
        self._advance_time(timestamp, request)
        is_closed = report.setting is not None and not report.setting.level and not report.is_moving
        if report.is_window and not is_closed and not request.hazards <= set(self.state.hazards):
            self.end_hold()
        self._update(hazards=tuple(sorted(request.hazards)))
        self._last_setting = report.setting or self._last_setting

        self.state = feedback.apply_report(self.state, timestamp, report)
        if self.state.hold is None and report.levels:
            self._select_desired(timestamp, request, report)
        self.state = feedback.apply_report(self.state, timestamp, report)

        setting = self._take_due_setting(timestamp, report)
        self.is_failing = self._has_failed(timestamp, report)
        self.status = self._get_status(request, report)
        return setting

    def record_change(
        self,
        timestamp: float,
        requests: Collection[ControlRequest],
        old: DeviceReport,
        new: DeviceReport,
        is_external: bool,
    ) -> None:
        """Classify a change of the report. `is_external` means that a user or an automation caused it."""
        request = self._merge_requests(requests, old)
        self._advance_time(timestamp, request)
        if new.is_available and not old.is_available:
            self._skips_back_off = True
        if new.setting is None:
            return
        if old.setting is None:
            self._reconnect_timestamp = timestamp
            is_manual = is_external and old.is_available
        elif feedback.is_same_setting(old.setting, new.setting) and new.is_moving == old.is_moving:
            return
        else:
            if not is_external and self._revoke_stale_hold(timestamp, new):
                return
            is_manual = is_external or not self._is_own_change(timestamp, old, new)

        state = self.state
        if is_manual:
            hold = ManualHold(timestamp, timestamp + request.timing.manual_seconds)
            if not is_external:
                hold = replace(hold, desired=state.desired, former=state.former)
                if (earlier := state.hold) and timestamp - earlier.start_timestamp <= MAX_STALE_SECONDS:
                    # A device in transition reports several levels before it reaches the desired one.
                    hold = replace(earlier, end_timestamp=hold.end_timestamp)
            self._update(
                hold=hold if request.is_active else None, desired=None, former=None, stale_settings=()
            )
            return
        self.state = feedback.remove_arrived(state, new)
        has_arrived = len(self.state.in_flight) < len(state.in_flight)
        if has_arrived and not (state.desired and state.desired.setting.is_met_by(new.setting)):
            # A superseded command has taken effect late. If it replaced a manual setting, that is restored.
            self._skips_back_off = True
            if state.desired is None:
                self._update(hold=None, former=state.former or old.setting)

    def record_error(self, setting: DeviceSetting) -> None:
        """Record that sending `setting` raised an error."""
        if (desired := self.state.desired) and desired.setting == setting and not desired.is_confirmed:
            self._update(desired=replace(desired, has_error=True))

    def start_hold(
        self, timestamp: float, requests: Collection[ControlRequest], report: DeviceReport
    ) -> None:
        """Start a manual hold for an action that confirms the reported setting."""
        request = self._merge_requests(requests, report)
        hold = ManualHold(timestamp, timestamp + request.timing.manual_seconds)
        self._update(hold=hold if request.is_active else None, desired=None, former=None)

    def end_hold(self) -> None:
        """End a manual hold."""
        self._update(hold=None)

    def set_former(self, setting: DeviceSetting) -> None:
        """Replace the setting to restore."""
        self._update(former=setting)

    def _update(self, **changes: Any) -> None:
        if any(getattr(self.state, name) != value for name, value in changes.items()):
            self.state = replace(self.state, **changes)

    def _merge_requests(self, requests: Collection[ControlRequest], report: DeviceReport) -> ControlRequest:
        active = [request for request in requests if request.is_active]
        setpoints = [request.setpoint for request in requests if request.setpoint]
        if setpoints and len(setpoints) < len(requests):
            # A room without readings gets at least the level that it had without control.
            setting = self.state.former or report.setting
            setpoints.append(SetpointRange.from_level((setting and setting.level) or 0.0))
        return ControlRequest(
            is_active=bool(active),
            setpoint=SetpointRange.combine(setpoints) if active and setpoints else None,
            hazards=frozenset(hazard for request in requests for hazard in request.hazards),
            may_increase=any(request.may_increase for request in requests),
            is_testing=bool(active) and any(request.is_testing for request in requests),
            is_starting=all(request.is_starting for request in active or requests),
            timing=active[0].timing if active else ActuatorTiming(manual_seconds=MAX_HOLD_SECONDS),
        )

    def _advance_time(self, timestamp: float, request: ControlRequest) -> None:
        """Clamp all timestamps, in case the clock was set back, and remove what has expired."""
        state = self.state
        if (desired := state.desired) and max(desired.created_timestamp, desired.sent_timestamp) > timestamp:
            desired = replace(
                desired,
                created_timestamp=min(desired.created_timestamp, timestamp),
                sent_timestamp=min(desired.sent_timestamp, timestamp),
            )
        if hold := state.hold:
            max_seconds = min(hold.end_timestamp - hold.start_timestamp, request.timing.manual_seconds)
            end_timestamp = min(hold.end_timestamp, timestamp + max_seconds)
            hold = replace(
                hold, start_timestamp=min(hold.start_timestamp, timestamp), end_timestamp=end_timestamp
            )
        if (rate_limiter := state.rate_limiter).timestamp > timestamp:
            rate_limiter = replace(rate_limiter, timestamp=timestamp)
        self._update(
            desired=desired,
            hold=hold if hold and timestamp < hold.end_timestamp else None,
            in_flight=tuple(
                SentSetting(item.setting, min(item.timestamp, timestamp))
                for item in state.in_flight
                if timestamp - item.timestamp < feedback.MAX_RESPONSE_SECONDS
            ),
            rate_limiter=rate_limiter,
            write_timestamp=min(state.write_timestamp, timestamp),
        )

    def _is_own_change(self, timestamp: float, old: DeviceReport, new: DeviceReport) -> bool:
        reconnected = self._reconnect_timestamp
        if reconnected is not None and 0 <= timestamp - reconnected < RECONNECT_SECONDS:
            return True
        return feedback.is_own_change(self.state, timestamp, old, new)

    def _revoke_stale_hold(self, timestamp: float, report: DeviceReport) -> bool:
        """End a hold if the device has returned by itself to the setting that was desired before it."""
        hold = self.state.hold
        if not (hold and hold.desired and report.setting and hold.desired.setting.is_met_by(report.setting)):
            return False
        if report.is_moving or timestamp - hold.start_timestamp > MAX_STALE_SECONDS:
            return False
        self._update(hold=None, desired=hold.desired, former=hold.former)
        return True

    def _select_desired(self, timestamp: float, request: ControlRequest, report: DeviceReport) -> None:
        desired = self.state.desired
        if request.hazards and (request.is_active or self.state.former):
            self._select_safe_setting(timestamp, report)
            return
        if desired and not desired.is_confirmed:
            is_forbidden = desired.purpose is not CommandPurpose.SAFETY and (
                _is_blocked(desired.setting, request, report)
            )
            if is_forbidden or (request.is_testing and desired.purpose is CommandPurpose.CONTROL):
                self._update(desired=None)
        if request.is_testing or request.is_starting:
            return
        if request.setpoint is None:
            self._select_former_setting(timestamp, request, report)
        elif report.setting is not None and len(report.levels) >= 2:
            self._select_controlled_setting(timestamp, request, request.setpoint, report)

    def _select_safe_setting(self, timestamp: float, report: DeviceReport) -> None:
        """Close the window, or set the intake to its lowest level."""
        state, reported = self.state, report.setting if report.is_available else self._last_setting
        lowest_level, lowest = next(iter(report.levels.items()))
        level = reported.level if reported else None
        if level is None:
            # An unknown mode may be slower than the lowest known level, unless that is a slow one.
            is_slow = lowest_level <= feedback.MAX_OWN_MINIMUM or (
                get_rank_group(lowest.mode or "") in ("minimum", "low")
            )
            is_needed = is_slow and (report.is_available or bool(state.former))
        else:
            may_start = report.is_moving or any(
                not lowest.is_met_by(item.setting) for item in state.in_flight
            )
            is_needed = level > lowest_level + LEVEL_TOLERANCE or (
                may_start and level >= lowest_level - LEVEL_TOLERANCE
            )
        is_kept = state.desired is not None and state.desired.setting == lowest
        if not is_needed and not (is_kept and state.desired and state.desired.is_confirmed):
            self._update(desired=None)
            return
        if is_needed and is_kept and state.desired and state.desired.attempt_count:
            # The setting may have been unknown at the first attempt.
            self._record_former(lowest, report)
        if state.desired is None or not is_kept or state.desired.purpose is not CommandPurpose.SAFETY:
            self._update(
                desired=Command(lowest, CommandPurpose.SAFETY, report.setting, timestamp),
                rate_limiter=ActuatorRateLimiter(timestamp, True) if is_needed else state.rate_limiter,
            )

    def _select_former_setting(self, timestamp: float, request: ControlRequest, report: DeviceReport) -> None:
        state, reported = self.state, report.setting
        is_restoring = state.desired is not None and state.desired.purpose is CommandPurpose.RESTORE
        if (setting := state.former) is None:
            self._update(desired=state.desired if is_restoring else None)
            return
        if report.is_window:
            # A restore never opens a window, because nothing would close it afterwards.
            if reported is None and report.is_available:
                setting = report.levels[0.0]
            elif reported is not None and (reported.level or 0.0) < (setting.level or 0.0):
                setting = reported
        elif setting.is_automatic and not state.keeps_mode and not _is_speed_due(setting, state.desired):
            # The mode determines the speed, unless a percentage that is still in flight shows otherwise.
            if not any(feedback.is_percentage_only(item.setting) for item in state.in_flight):
                setting = replace(setting, value=None)
        elif setting.is_on is False and not request.may_increase:
            setting = replace(setting, mode=None, value=None)
        if _is_blocked(setting, request, report):
            self._update(desired=None)
        elif not (is_restoring and state.desired and state.desired.setting == setting):
            self._update(
                desired=Command(setting, CommandPurpose.RESTORE, self._get_previous(report), timestamp),
                former=setting if report.is_window else state.former,
                rate_limiter=ActuatorRateLimiter(),
            )

    def _select_controlled_setting(
        self, timestamp: float, request: ControlRequest, setpoint: SetpointRange, report: DeviceReport
    ) -> None:
        assert report.setting is not None
        desired, levels = self.state.desired, list(report.levels)
        if desired and desired.purpose is CommandPurpose.RESTORE:
            self._update(desired=desired if desired.is_confirmed else None)
            desired = None
        is_failed = self._has_failed(timestamp, report)
        # The commanded level stands for the reported one, which may be rounded or in transition.
        level = desired.setting.level if desired and not is_failed else report.setting.level
        target = select_level(setpoint, level, levels)
        if target is None or _is_blocked(report.levels[target], request, report):
            if is_failed:
                self._update(desired=None)
            return
        setting = report.levels[target]
        if desired and desired.setting == setting:
            return
        limiter = self.state.rate_limiter.limit_change(
            timestamp, setpoint, level, target, levels, request.timing
        )
        if limiter is not None:
            self._update(
                desired=Command(setting, CommandPurpose.CONTROL, self._get_previous(report), timestamp),
                rate_limiter=limiter,
            )

    def _get_previous(self, report: DeviceReport) -> DeviceSetting | None:
        # The effect of an earlier command must not be learned as the response to the next one.
        return None if self.state.in_flight else report.setting

    def _record_former(self, setting: DeviceSetting, report: DeviceReport) -> None:
        """Record the setting to restore, before `setting` replaces it."""
        former = self.state.former or self._last_setting
        if report.is_window and (former is None or (setting.level or 0.0) < (former.level or 0.0)):
            former = setting
        self._update(former=former)

    def _take_due_setting(self, timestamp: float, report: DeviceReport) -> DeviceSetting | None:
        """Record an attempt and return its setting, if the back-off and the write budget allow one."""
        state, desired = self.state, self.state.desired
        if not report.is_available:
            return None
        skips_back_off, self._skips_back_off = self._skips_back_off, False
        if desired is None or desired.is_confirmed:
            return None
        is_waiting = timestamp - desired.sent_timestamp < self._get_retry_seconds(desired, report)
        if desired.attempt_count and is_waiting and not skips_back_off:
            return None
        is_closing = report.is_window and not desired.setting.level
        reserve = 0 if desired.purpose is CommandPurpose.SAFETY or is_closing else BUDGET_RESERVE
        used = max(state.budget_used - (timestamp - state.write_timestamp) / BUDGET_REFILL_SECONDS, 0.0)
        if used + 1 > BUDGET_CAPACITY - reserve:
            return None
        if desired.purpose is not CommandPurpose.RESTORE:
            self._record_former(desired.setting, report)
        stale = state.stale_settings if feedback.is_settling(state, timestamp) else ()
        self._update(
            desired=replace(
                desired, sent_timestamp=timestamp, attempt_count=desired.attempt_count + 1, has_error=False
            ),
            in_flight=(*state.in_flight, SentSetting(desired.setting, timestamp)),
            budget_used=used + 1,
            write_timestamp=timestamp,
            stale_settings=tuple(dict.fromkeys((*stale, report.setting) if report.setting else stale)),
        )
        return desired.setting

    def _get_retry_seconds(self, desired: Command, report: DeviceReport) -> float:
        exponent = min(desired.attempt_count - 1, 16)
        if desired.has_error:
            return min(ERROR_RETRY_SECONDS * 2.0**exponent, MAX_RETRY_SECONDS)
        if desired.purpose is CommandPurpose.SAFETY:
            return min(feedback.SETTLING_SECONDS * 2.0**exponent, MAX_RETRY_SECONDS)
        timeout = feedback.get_response_timeout(self.state)
        if _is_tolerated(desired, report):
            return min(timeout * 4.0**exponent, MAX_TOLERATED_RETRY_SECONDS)
        return min(timeout * 2.0**exponent, MAX_RETRY_SECONDS)

    def _has_failed(self, timestamp: float, report: DeviceReport) -> bool:
        desired = self.state.desired
        if desired is None or desired.is_confirmed or _is_tolerated(desired, report):
            return False
        # A command that only waits for the write budget is not the device's failure.
        was_attempted = desired.attempt_count > 0 or not report.is_available
        timeout = max(FAILURE_SECONDS, feedback.get_response_timeout(self.state))
        is_overdue = was_attempted and timestamp - desired.created_timestamp >= timeout
        # A failure lasts through the next attempt, so that the repair issue does not flicker.
        return desired.has_error or is_overdue or (self.is_failing and desired.attempt_count > 1)

    def _get_status(self, request: ControlRequest, report: DeviceReport) -> ActuatorStatus:
        if self.is_failing:
            return ActuatorStatus.FAILING
        if not request.is_active:
            return ActuatorStatus.OFF
        if self.state.hold:
            return ActuatorStatus.MANUAL
        if request.is_testing and not request.hazards:
            return ActuatorStatus.TESTING
        if request.setpoint is None:
            return ActuatorStatus.NO_READINGS
        if report.setting is None or len(report.levels) < 2:
            return ActuatorStatus.FAILING
        return ActuatorStatus(request.setpoint.basis)


def _is_speed_due(former: DeviceSetting, desired: Command | None) -> bool:
    """Return whether to send the former speed with a preset, such as Nature, that may not control the speed.

    Retries leave it out, because a preset that does control the speed would never report it.
    """
    if is_mode_in_group(former.mode or "", "automatic"):
        return False
    if desired is None or desired.purpose is not CommandPurpose.RESTORE:
        return True
    return desired.setting == former and desired.attempt_count <= 1


def _is_tolerated(desired: Command, report: DeviceReport) -> bool:
    """Return whether the device's deviation from `desired` may be its own, and is harmless if it is not."""
    return (
        desired.purpose is CommandPurpose.CONTROL
        and not desired.has_error
        and feedback.is_plausible_response(desired.setting, report)
    )


def _is_blocked(setting: DeviceSetting, request: ControlRequest, report: DeviceReport) -> bool:
    """Return whether `setting` may let in more outdoor air although a hazard cannot be ruled out."""
    if (request.may_increase and not request.hazards) or setting.level == 0:
        return False
    level = report.setting.level if report.setting else None
    if report.is_window and not report.is_available:
        return True
    return (
        level is None
        or setting.level is None
        or setting.is_automatic
        or setting.level > level + LEVEL_TOLERANCE
    )
