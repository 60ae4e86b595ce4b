"""The planner's pipeline stage, which holds all of its state."""

import math
from dataclasses import replace
from typing import NamedTuple

from ..core.quantities import Quantity
from ..core.room_config import RoomConfig, RoomType
from ..estimation.estimate import RoomEstimate
from ..forecast.forecast import Forecast
from ..physics.positions import ActuatorPositions
from ..risk.estimate import Risk
from ..timeseries.frame import STEP_SECONDS, Frame
from ..timeseries.history import History
from .advice import (
    PROMPT_ACTIONS,
    Action,
    Advice,
    AirQualityIssue,
    Hazard,
    NightOutlook,
    NightSummary,
    Plan,
    VentilationMethod,
)
from .closed_window_rules import advise_closed_window
from .context import AdviceContext
from .debouncer import AdviceDebouncer
from .disturbance import DisturbanceObserver, apply_rated_fan_flow
from .energy import HEATING_THRESHOLD_CELSIUS
from .extrapolation import Co2Extrapolator
from .hazards import SmokeTracker, detect_outdoor_hazards
from .issues import detect_critical_co2, detect_issues, is_arrival_expected, is_too_cold
from .night import get_night_hours, get_recent_night_end, is_night, predict_night, summarize_night
from .open_window_rules import advise_open_window
from .preferences import Preferences
from .state import AdvisorState, PlanState
from .window_opening import MAX_UNTIMED_MINUTES, WindowOpening, update_opening

DEFAULT_AIRING_MINUTES = 10
DEFAULT_OUTDOOR_PM25 = 8.0
# If a motorised window is still open this long after the advice to close, the user is notified.
MOTOR_TIMEOUT_SECONDS = 120.0
_MAIN_POLLUTANTS = (Quantity.CO2, Quantity.PM25)
_CRITICAL_AIRING_ACTIONS = (Action.AIR_BRIEFLY, Action.KEEP_OPEN)


class _ReportedOpening(NamedTuple):
    window: float
    minutes: float | None


class Advisor:
    """Derives one room's advice from its readings, estimate and forecast."""

    # The inputs of the latest advice. It is set by the first step.
    context: AdviceContext

    def __init__(self, spec: RoomConfig, history: History) -> None:
        self.preferences = Preferences()
        self._spec = spec
        self._history = history
        self._observer = DisturbanceObserver()
        self._extrapolator = Co2Extrapolator()
        self._smoke = SmokeTracker()
        self._debouncer = AdviceDebouncer()
        self._opening: WindowOpening | None = None
        self._reported_opening: _ReportedOpening | None = None
        self._advice = Advice()
        self._issues: tuple[AirQualityIssue, ...] = ()
        self._hazards: tuple[Hazard, ...] = ()
        self._outlook: NightOutlook | None = None
        self._outlook_key: tuple[object, ...] = ()
        self._summary: NightSummary | None = None

    def step(
        self, frame: Frame, estimate: RoomEstimate, forecast: Forecast | None, risk: Risk | None
    ) -> Advice:
        """Update the running means from a completed `frame`, and return the advice at its end."""
        self._observer.update(frame, self._adjust_estimate(estimate))
        return self.update_advice(frame, estimate, forecast, risk)

    def update_advice(
        self, frame: Frame, estimate: RoomEstimate, forecast: Forecast | None, risk: Risk | None
    ) -> Advice:
        """Return the advice for `frame`, which may be incomplete. The running means are not updated."""
        self._clamp_timestamps(frame.timestamp)
        context = self._build_context(frame, self._adjust_estimate(estimate), forecast, risk)
        context = self._add_opening(self._extrapolator.extrapolate_co2(context, self._history))
        self._extrapolator.update(context)
        context = self._add_issues(self._add_hazards(context))
        opening, previous = self._opening, self._advice
        if opening and opening.is_contradicted and not context.hazards:
            opening = None
        advice = (
            advise_open_window(context, opening, previous)
            if opening
            else advise_closed_window(context, previous)
        )
        advice = self._debouncer.delay_reopening(context, previous, advice)
        has_timer = opening is not None and opening.is_timed
        if self._debouncer.accept_change(context, previous, advice, has_timer):
            self._advice = self._annotate_advice(context, advice)
        if opening and self._advice.action is Action.CLOSE_WINDOW and opening.reminded_at is None:
            opening.reminded_at = frame.timestamp
        if (estimated := not context.estimated.isdisjoint(_MAIN_POLLUTANTS)) != self._advice.is_estimated:
            self._advice = replace(self._advice, is_estimated=estimated)
        if self._spec.type is RoomType.BEDROOM:
            self._advice = replace(
                self._advice,
                night_outlook=self._get_night_outlook(context),
                night_summary=self._get_night_summary(context),
            )
        self.context = context
        return _mark_missing_readings(context, self._advice)

    def report_window_opened(self, minutes: float | None = None) -> None:
        """Record that the user opened a window for `minutes`, by default the advised duration.

        The timer starts with the next `update_advice`.
        """
        plan = self._advice.plan
        minutes = minutes or plan.minutes
        if not minutes and plan.method in (VentilationMethod.WINDOW, VentilationMethod.TILT):
            self._reported_opening = _ReportedOpening(plan.positions.window, None)
        else:
            self._reported_opening = _ReportedOpening(1.0, minutes or DEFAULT_AIRING_MINUTES)

    def report_window_closed(self) -> None:
        """Record that the user closed the window."""
        self._opening = self._reported_opening = None

    def clear_smoke(self) -> None:
        """Discard the held smoke reading and any suspected smoke."""
        self._smoke = SmokeTracker()

    def export_state(self) -> AdvisorState:
        """Return the state to store."""
        plan, positions = self._advice.plan, self._advice.plan.positions
        return AdvisorState(
            observer=self._observer.export_state(),
            extrapolator=self._extrapolator.export_state(),
            smoke=self._smoke.export_state(),
            debouncer=self._debouncer.export_state(),
            opening=self._opening.export_state() if self._opening else None,
            action=self._advice.action,
            issue=self._advice.issue,
            plan=PlanState(
                plan.method, positions.window, positions.door, positions.fan, positions.purifier, plan.minutes
            ),
            issues=self._issues,
            hazards=self._hazards,
        )

    def restore_state(self, state: AdvisorState) -> None:
        """Continue from the result of `export_state`."""
        self._observer = DisturbanceObserver.from_state(state.observer)
        self._extrapolator = Co2Extrapolator.from_state(state.extrapolator)
        self._smoke = SmokeTracker.from_state(state.smoke)
        self._debouncer = AdviceDebouncer.from_state(state.debouncer)
        self._opening = WindowOpening.from_state(state.opening) if state.opening else None
        positions = ActuatorPositions(state.plan.window, state.plan.door, state.plan.fan, state.plan.purifier)
        plan = Plan(state.plan.method, positions, state.plan.minutes)
        self._advice = Advice(state.action, plan=plan, issue=state.issue)
        self._issues, self._hazards = state.issues, state.hazards

    def _clamp_timestamps(self, timestamp: float) -> None:
        # A frame that is closed early ends up to one step after the clock.
        for component in (self._extrapolator, self._smoke, self._debouncer):
            component.clamp_timestamps(timestamp + STEP_SECONDS)
        if self._opening:
            self._opening.clamp_timestamps(timestamp)

    def _adjust_estimate(self, estimate: RoomEstimate) -> RoomEstimate:
        automatic = VentilationMethod.FAN in self.preferences.automatic_methods
        return apply_rated_fan_flow(estimate, self._spec) if automatic else estimate

    def _build_context(
        self, frame: Frame, estimate: RoomEstimate, forecast: Forecast | None, risk: Risk | None
    ) -> AdviceContext:
        values = {**frame.means, **frame.latest}
        observer = self._observer
        # Fall back to the indoor PM2.5 baseline when no outdoor sensor is configured.
        assumed_pm25 = DEFAULT_OUTDOOR_PM25 if observer.background_pm25 is None else observer.background_pm25
        max_outdoor_temperature = max(
            values.get(Quantity.OUTDOOR_TEMPERATURE, -math.inf), observer.mean_outdoor_celsius or -math.inf
        )
        return AdviceContext(
            frame.time,
            self._spec,
            self.preferences,
            values,
            frame.estimated,
            ActuatorPositions.from_values(values),
            estimate,
            forecast,
            risk,
            generation_m3h=observer.predict_generation(forecast, self._spec.volume_m3),
            is_model_reliable=observer.is_reliable,
            outdoor_pm25=values.get(Quantity.OUTDOOR_PM25, assumed_pm25),
            is_summer=max_outdoor_temperature >= HEATING_THRESHOLD_CELSIUS,
            is_contact_unavailable=Quantity.WINDOW in self._spec.measured_quantities
            and (Quantity.WINDOW in frame.unavailable or Quantity.WINDOW not in values),
        )

    def _add_opening(self, context: AdviceContext) -> AdviceContext:
        if self._reported_opening is not None:
            minutes = self._reported_opening.minutes
            self._opening = WindowOpening.from_context(
                context, expires_at=context.time.timestamp() + 60 * (minutes or MAX_UNTIMED_MINUTES)
            )
            self._opening.untimed_position = None if minutes else self._reported_opening.window
            self._reported_opening = None
        self._opening = update_opening(self._opening, context, self._advice, self._observer.is_co2_falling)
        if self._opening is None or self._opening.is_contradicted or context.is_window_open:
            return context
        self._opening.update(context)
        window = (
            context.estimate.positions.window if self._opening.is_inferred else self._opening.untimed_position
        )
        return replace(context, positions=replace(context.positions, window=window or 1.0))

    def _add_hazards(self, context: AdviceContext) -> AdviceContext:
        smoke, timestamp = self._smoke, context.time.timestamp()
        if context.preferences.held_smoke_pm25 is not None:
            smoke.held_pm25 = context.preferences.held_smoke_pm25 or None
        smoke.update(context.values, context.preferences.smoke_threshold)
        if (
            self._opening
            and context.is_window_open
            and context.pm25 is not None
            and self._opening.is_admitting_smoke(context)
        ):
            smoke.suspect_smoke(timestamp, context.pm25)
        level = smoke.get_level(timestamp, context.preferences.is_smoke_day)
        cold = [Hazard.COLD] if is_too_cold(context, Hazard.COLD in self._hazards) else []
        self._hazards = (*detect_outdoor_hazards(context.values, level, self._hazards), *cold)
        if not self._hazards:
            return context
        suspected = smoke.held_pm25 is None and not context.preferences.is_smoke_day
        context = replace(
            context,
            hazards=self._hazards,
            outdoor_pm25=level or context.outdoor_pm25,
            is_smoke_suspected=suspected,
        )
        by_fan = bool(context.positions.fan) and not context.spec.window_area_m2
        return replace(
            context,
            is_co2_critical=detect_critical_co2(
                context, by_fan or self._advice.action in _CRITICAL_AIRING_ACTIONS
            ),
        )

    def _add_issues(self, context: AdviceContext) -> AdviceContext:
        self._issues = detect_issues(context, self._issues)
        if not self._issues:
            return context
        if self._opening:
            self._opening.was_needed = True
        return replace(context, issues=self._issues)

    def _annotate_advice(self, context: AdviceContext, advice: Advice) -> Advice:
        if not (context.issues or context.hazards or self._opening):
            return advice
        plan = advice.plan
        running = (
            context.positions.fan >= plan.positions.fan - 0.05
            and context.positions.purifier >= plan.positions.purifier - 0.05
        )
        # Motors never open during a hazard, so a brief airing always needs the user.
        automatic = (
            plan.method in context.preferences.automatic_methods and advice.action is not Action.AIR_BRIEFLY
        )
        is_handled = automatic or (
            running and plan.method in (VentilationMethod.FAN, VentilationMethod.PURIFIER)
        )
        return replace(
            advice,
            issue=context.issues[0] if context.issues else None,
            hazard=context.hazards[0] if context.hazards else None,
            # An opening that was only inferred must not override quiet hours.
            is_urgent=advice.is_urgent and not (self._opening and self._opening.is_inferred),
            is_in_progress=(advice.action in PROMPT_ACTIONS and is_handled)
            or self._is_motor_closing(context, advice),
            is_vacant=context.is_vacant and not is_arrival_expected(context),
        )

    def _is_motor_closing(self, context: AdviceContext, advice: Advice) -> bool:
        driven = context.preferences.has_window_motors and (
            context.hazards or VentilationMethod.WINDOW in context.preferences.automatic_methods
        )
        if advice.action is not Action.CLOSE_WINDOW or not driven:
            return False
        reminded_at = self._opening.reminded_at if self._opening else None
        return reminded_at is None or context.time.timestamp() - reminded_at < MOTOR_TIMEOUT_SECONDS

    def _get_night_outlook(self, context: AdviceContext) -> NightOutlook | None:
        if not is_night(context):
            return None
        morning = get_night_hours(context).get_next_end(context.time).date()
        switches = (context.is_window_open, bool(context.positions.door), bool(context.positions.fan))
        key = (
            morning,
            *switches,
            context.hazards,
            context.is_freezing,
            context.preferences.automatic_methods,
        )
        if self._outlook is None or key != self._outlook_key:
            self._outlook, self._outlook_key = predict_night(context, self._history), key
        return self._outlook

    def _get_night_summary(self, context: AdviceContext) -> NightSummary | None:
        if (morning := get_recent_night_end(context)) is None:
            return None
        if self._summary is None or self._summary.morning != morning.date():
            self._summary = summarize_night(context, self._history, morning)
        return self._summary


def _mark_missing_readings(context: AdviceContext, advice: Advice) -> Advice:
    """Apply the current availability of readings to `advice`, which may be held by the debouncer."""
    if context.is_contact_unavailable and Quantity.WINDOW not in advice.unchecked:
        advice = replace(advice, unchecked=(*advice.unchecked, Quantity.WINDOW.value))
    if advice.action is Action.NONE and (context.is_co2_missing or not context.has_air_readings):
        advice = replace(advice, action=None)
    return advice
