"""Random sequences of hazards, faults, manual changes, restarts and clock jumps against the control loop.

The requests, the reconciler, the drivers and the stored schema are the real ones. Only Home Assistant and the
room's model are replaced. `CONTROL_SEQUENCES=10000` sets the number of sequences.
"""

import json
import os
from dataclasses import dataclass
from types import SimpleNamespace

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from custom_components.unstuffy.actuators.drivers import build_action_calls
from custom_components.unstuffy.actuators.options import ControlOptions
from custom_components.unstuffy.actuators.reconciler import Reconciler
from custom_components.unstuffy.actuators.requests import RoomConditions
from custom_components.unstuffy.actuators.state import ActuatorState, Override, StoredActuator, StoredControl
from custom_components.unstuffy.engine.core.quantities import Quantity
from custom_components.unstuffy.engine.planning.advice import Hazard
from custom_components.unstuffy.engine.planning.setpoints.setpoint_range import SetpointRange
from custom_components.unstuffy.hazards import OutdoorHazards
from tests.home_assistant.actuators.simulated_devices import MODELS, get_state_and_report

HOUR = 3600
LEVELS = st.sampled_from([1.0, 0.0, 0.35, 0.66])
DURATIONS = st.sampled_from([10, 60, 100, 300, 700, 3 * HOUR])


@dataclass(frozen=True)
class FixedSetpointConditions(RoomConditions):
    level: float | None = None

    def _compute_setpoint(self, quantity):
        return None if self.context is None or self.level is None else SetpointRange.from_level(self.level)


class ControlMachine(RuleBasedStateMachine):
    @initialize(model=st.sampled_from(MODELS), index=st.integers(0, 4), is_on=st.booleans(), level=LEVELS)
    def set_up(self, model, index, is_on, level):
        self.model, self.is_window = model, model.entity_id.startswith("cover")
        self.actual = self.reported = model.settings[index % len(model.settings)]
        self.state_override = self.fault = self.override = None
        # Real time, the clock's offset from it, and the sum of the clock's forward jumps.
        self.time, self.clock_offset, self.skipped_seconds = 0.0, 2e9, 0.0
        self.queue, self.write_times = [], []
        self.reconciler = Reconciler(ActuatorState())
        self.is_allowed, self.is_automatic, self.level = True, is_on, level
        self.has_state = self.is_weather_known = self.is_anyone_home = True
        self.hazards = frozenset()
        # What a restore may end at. There are several after a change at the device that could be its own.
        self.acceptable = [self.actual]
        self.may_restore = self.may_be_manual = False
        self.reconcile()

    @property
    def timestamp(self):
        return self.time + self.clock_offset

    @property
    def report(self):
        return get_state_and_report(self.model, self.reported, self.state_override)[1]

    @property
    def is_active(self):
        return self.is_allowed and (self.is_automatic or self.override is not None)

    @property
    def is_hazard(self):
        return (
            bool(self.hazards or not self.is_anyone_home) if self.is_window else Hazard.SMOKE in self.hazards
        )

    def get_level(self, setting):
        return get_state_and_report(self.model, setting)[1].setting.level

    def get_requests(self):
        is_smoke = Hazard.SMOKE in self.hazards
        conditions = FixedSetpointConditions(
            options=ControlOptions.from_options({"fans": self.is_allowed, "windows": self.is_allowed}),
            is_automatic=self.is_automatic,
            outdoor=OutdoorHazards(
                self.hazards, 200 if is_smoke else None, is_weather_known=self.is_weather_known
            ),
            is_anyone_home=self.is_anyone_home,
            max_intake_pm25=0,
            context=SimpleNamespace(hazards=(), intake_is_smoky=False) if self.has_state else None,
            advice=None,
            level=self.level,
        )
        self.override = self.override and self.override.advance_to(self.timestamp)
        level = self.override.levels["key"] if self.override else None
        return [conditions.create_request(Quantity.WINDOW if self.is_window else Quantity.FAN, level)]

    def reconcile(self):
        setting = self.reconciler.reconcile(self.timestamp, self.get_requests(), self.report)
        assert self.may_be_manual or self.reconciler.state.hold is None, "Manual without a person"
        if setting is None:
            return
        self.check_command(setting)
        calls = build_action_calls(
            get_state_and_report(self.model, self.reported, self.state_override)[0], setting
        )
        if self.fault == "error":
            self.reconciler.record_error(setting)
            self.reconcile()
        elif self.fault == "optimistic":
            self.publish(self.execute(self.reported, calls), self.state_override)
            self.queue.append((self.time + 30, []))
        elif self.fault != "lost":
            # Commands arrive in the order in which they were sent.
            self.queue.append((self.time + (self.fault or 0), calls))
            self.deliver_commands()

    def check_command(self, setting):
        assert self.is_active or self.may_restore, "Switched without an opt-in"
        self.may_restore = True
        is_unsafe = self.is_hazard or not self.has_state or (self.is_window and not self.is_weather_known)
        if is_unsafe or (self.is_window and not self.is_active):
            level = self.report.setting.level if self.report.setting else None
            max_level = min(self.report.levels) if level is None else level
            assert setting.level <= max_level + 0.02, "More outdoor air although that is not known to be safe"
        self.write_times.append(self.time + self.skipped_seconds)
        for count, time in enumerate(reversed(self.write_times), 1):
            assert count <= 60 + (self.write_times[-1] - time) / 720 + 1e-6, "Write budget exceeded"

    def execute(self, setting, calls):
        for action, data in calls:
            setting = self.model.execute(setting, action, data)
        return setting

    def deliver_commands(self):
        while self.queue and self.queue[0][0] <= self.time:
            self.actual = self.execute(self.actual, self.queue.pop(0)[1])
            self.publish(self.actual, self.state_override if self.state_override == "unavailable" else None)

    def publish(self, setting, state_override, is_external=False):
        old = self.report
        self.reported, self.state_override = setting, state_override
        if self.report is not old:
            self.reconciler.record_change(self.timestamp, self.get_requests(), old, self.report, is_external)
            self.reconcile()

    @rule(seconds=DURATIONS)
    def advance_time(self, seconds):
        end, interval = self.time + seconds, 10
        while self.time < end:
            self.time = max(self.time, min(end, self.time + interval, *(time for time, _ in self.queue[:1])))
            interval = min(2 * interval, HOUR / 2)
            self.deliver_commands()
            self.reconcile()

    @rule(level=LEVELS | st.none())
    def set_demand(self, level):
        self.level = level
        self.reconcile()

    @rule(hazard=st.sampled_from([Hazard.SMOKE, Hazard.RAIN, Hazard.STORM, None]))
    def set_hazard(self, hazard):
        self.hazards = self.hazards | {hazard} if hazard else frozenset()
        self.reconcile()

    @rule(name=st.sampled_from(["has_state", "is_weather_known", "is_anyone_home"]))
    def toggle_condition(self, name):
        setattr(self, name, not getattr(self, name))
        self.reconcile()

    @rule(is_automatic=st.booleans())
    def set_automatic(self, is_automatic):
        self.is_automatic, self.override = is_automatic and self.is_allowed, None
        self.reconciler.end_hold()
        self.reconcile()

    @rule(level=LEVELS, repeat_count=st.sampled_from([1, 1, 1, 70]))
    def apply_plan(self, level, repeat_count):
        for index in range(repeat_count if self.is_allowed and self.report.setting else 0):
            self.override = Override(
                "plan", {"key": 1 - level if index % 2 else level}, 600, self.timestamp + 600
            )
            self.reconciler.end_hold()
            self.reconcile()

    @rule(fault=st.sampled_from([None, "error", "lost", "optimistic", 45, 200, 500]))
    def set_fault(self, fault):
        # An optimistic report is corrected by the next poll, which must not wait behind late commands.
        self.fault = "lost" if fault == "optimistic" and self.queue else fault

    @rule(state=st.sampled_from([None, "unavailable", "unknown"]))
    def set_availability(self, state):
        self.publish(self.actual, state)

    @precondition(lambda self: self.state_override is None and self.actual == self.reported)
    @rule(index=st.integers(0, 4), is_external=st.booleans())
    def change_manually(self, index, is_external):
        setting = self.model.settings[index % len(self.model.settings)]
        if self.model.is_same(setting, self.actual):
            return
        is_certain = is_external and not self.queue and not self.reconciler.state.in_flight
        self.acceptable = [setting] if is_certain else [*self.acceptable, setting]
        self.may_restore &= not is_certain
        self.actual, self.may_be_manual = setting, True
        self.publish(setting, None, is_external)

    @rule(is_allowed=st.booleans())
    def reload(self, is_allowed):
        is_automatic, override = self.is_automatic, self.override
        self.is_automatic, self.override = False, None
        self.reconcile()
        self.is_allowed = is_allowed
        self.is_automatic, self.override = (is_automatic, override) if is_allowed else (False, None)
        self.reconcile()

    @rule(downtime=st.sampled_from([20, HOUR]))
    def cut_power(self, downtime):
        overrides = {"room": self.override} if self.override else {}
        content = json.dumps(
            StoredControl({"key": StoredActuator(self.reconciler.state)}, overrides).to_dict()
        )
        stored = StoredControl.decode(json.loads(content))
        assert stored.actuators["key"].state == self.reconciler.state
        self.reconciler, self.override = (
            Reconciler(stored.actuators["key"].state),
            stored.overrides.get("room"),
        )
        self.time += downtime
        if self.state_override == "unknown":
            # A device that has not reported its setting since the start stays stopped after a hazard.
            self.acceptable.append(self.get_response(min(self.report.levels)))
        self.queue, self.reported, had_state, self.has_state = [], self.actual, self.has_state, False
        self.reconcile()
        self.has_state = had_state
        self.reconcile()

    @precondition(lambda self: not self.queue)
    @rule(seconds=st.sampled_from([-1000 * 24 * HOUR, -HOUR, HOUR, 1000 * 24 * HOUR]))
    def jump_clock(self, seconds):
        self.clock_offset += seconds
        self.skipped_seconds += max(seconds, 0)
        self.reconcile()

    @rule()
    def end_faults(self):
        """Without further faults, the device must reach its desired or its former setting."""
        self.fault, self.has_state = None, True
        self.publish(self.actual, None)
        self.advance_time(12 * HOUR)
        self.may_be_manual = False
        self.reconcile()
        levels, level = self.report.levels, self.get_level(self.actual)
        is_blind = self.is_window and not self.is_weather_known
        if self.is_active and self.is_hazard:
            assert self.model.is_same(self.actual, self.get_response(min(levels))), "Not stopped in a hazard"
        elif self.is_active and self.level is not None and not is_blind:
            target = next((item for item in levels if item >= self.level - 0.02), max(levels))
            target = target if target or not self.level else min(item for item in levels if item)
            expected = self.get_level(self.get_response(target))
            assert level in (expected, self.level) or abs(level - self.level) <= 0.02, (
                "Desired level not reached"
            )
        elif self.is_window:
            assert level <= max(map(self.get_level, self.acceptable)), "Window left open"
        elif not self.is_hazard:
            assert any(self.model.is_same(self.actual, item) for item in self.acceptable), "Not restored"
            self.acceptable, self.may_restore = [self.actual], False
        assert self.is_hazard or not self.reconciler.is_failing

    def get_response(self, level):
        state = get_state_and_report(self.model, self.actual)[0]
        return self.execute(self.actual, build_action_calls(state, self.report.levels[level]))

    def teardown(self):
        if hasattr(self, "model"):
            self.end_faults()
            self.hazards, self.is_anyone_home = frozenset(), True
            self.set_automatic(False)
            self.end_faults()


TestControlMachine = ControlMachine.TestCase
TestControlMachine.settings = settings(
    max_examples=int(os.environ.get("CONTROL_SEQUENCES", "100")),
    stateful_step_count=25,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
