"""The decision rules while a window is open."""

import math
from dataclasses import replace

from ..core.quantities import Quantity
from ..core.room_config import RoomType
from ..i18n.messages import Message
from ..timeseries.frame import STEP_MINUTES
from . import reasons
from .advice import Action, Advice, AirQualityIssue, Hazard, Plan, VentilationMethod
from .closed_window_rules import (
    advise_closed_window,
    build_status_message,
    describe_hazard,
    describe_issue,
    qualify_instruction,
)
from .context import AdviceContext
from .energy import is_heating_season
from .evaluation import PlanEvaluation
from .issues import HOT_CELSIUS, is_airing_too_hot
from .moisture import is_airing_too_dry, is_airing_too_humid
from .night import is_night
from .plans import WINDOW_MINUTES, get_max_airing_minutes
from .reasons import build_reason
from .window_opening import WindowOpening

# A window that was opened without an active issue causes no reminder for this long.
GRACE_MINUTES = 10
MIN_PM25_RATIO_WHILE_OPEN = 1.2
# In frost, a reminder to close becomes urgent after this duration.
FROST_WARNING_SECONDS = 600.0
# Without an outdoor temperature, a room temperature below this indicates heat loss.
HEAT_LOSS_CELSIUS = 20.0


def advise_open_window(context: AdviceContext, opening: WindowOpening, previous: Advice) -> Advice:
    """Return the advice for a room with an open window."""
    advice = (
        _advise_during_hazard(context, opening)
        if context.hazards
        else _advise_without_hazard(context, opening, previous)
    )
    if (
        context.is_freezing
        and advice.action is Action.CLOSE_WINDOW
        and not advice.is_urgent
        and _is_overdue(context, opening)
    ):
        return _advise_closing(context, reasons.FROST(), is_urgent=True)
    return advice


def _is_overdue(context: AdviceContext, opening: WindowOpening) -> bool:
    """Return whether the opening was unnecessary, or its reminder has been ignored."""
    reminded_at = opening.reminded_at or math.inf
    return not opening.was_needed or context.time.timestamp() >= reminded_at + FROST_WARNING_SECONDS


def _advise_during_hazard(context: AdviceContext, opening: WindowOpening) -> Advice:
    cause = describe_hazard(context)
    if context.is_co2_critical and opening.get_elapsed_minutes(context) < WINDOW_MINUTES[0]:
        return _advise_keeping_open(
            context, reasons.HAZARD_WITH_CRITICAL_CO2(hazard=cause), WINDOW_MINUTES[0]
        )
    return _advise_closing(
        context, cause, is_urgent=context.hazards[0] is not Hazard.COLD or context.is_freezing
    )


def _advise_without_hazard(context: AdviceContext, opening: WindowOpening, previous: Advice) -> Advice:
    if opening.expires_at is not None and opening.is_timed:
        return _advise_by_timer(context, opening, opening.expires_at)
    if not any(_can_window_help(context, issue) for issue in context.issues):
        return _advise_unneeded_opening(context, opening, previous)
    if opening.get_elapsed_minutes(context) >= get_max_airing_minutes(context):
        if context.is_freezing:
            return _advise_closing(context, reasons.FROST())
        over_limit = context.co2 is not None and context.co2 > context.spec.co2_limit_ppm
        if is_heating_season(context) and not over_limit and not _is_open_for_night(context, opening):
            return _advise_closing(context, reasons.MAX_DURATION_REACHED())
    if opening.is_ineffective(context):
        return _advise_wider_opening(context)
    return _advise_keeping_open(context, describe_issue(context), _predict_remaining_minutes(context))


def _advise_by_timer(context: AdviceContext, opening: WindowOpening, expires_at: float) -> Advice:
    remaining_minutes = STEP_MINUTES * math.ceil((expires_at - context.time.timestamp()) / 60 / STEP_MINUTES)
    if opening.was_needed and not context.issues and context.has_air_readings and not context.is_co2_missing:
        return _advise_closing(context, _build_completion_message(context))
    if remaining_minutes <= 0:
        return replace(
            _advise_closing(context, reasons.TIMER_EXPIRED()), is_ineffective=opening.is_ineffective(context)
        )
    if opening.is_ineffective(context):
        return _advise_wider_opening(context)
    return _advise_keeping_open(
        context,
        describe_issue(context) if context.issues else build_status_message(context),
        remaining_minutes,
    )


def _can_window_help(context: AdviceContext, issue: AirQualityIssue) -> bool:
    return issue is not AirQualityIssue.PARTICLES or context.is_outdoor_air_cleaner(MIN_PM25_RATIO_WHILE_OPEN)


def _predict_remaining_minutes(context: AdviceContext) -> int | None:
    if AirQualityIssue.HOT in context.issues:
        return None
    plans = [Plan(VentilationMethod.WINDOW, context.positions, minutes) for minutes in WINDOW_MINUTES]
    evaluation = PlanEvaluation.from_context(context, plans)
    return evaluation.select_plan(
        [row for row, hazard in enumerate(evaluation.blocking_hazards) if not hazard]
    ).minutes


def _advise_unneeded_opening(context: AdviceContext, opening: WindowOpening, previous: Advice) -> Advice:
    cause = _find_closing_cause(context, opening)
    is_in_grace_period = not opening.was_needed and opening.get_elapsed_minutes(context) < GRACE_MINUTES
    if cause and not is_in_grace_period:
        return _advise_closing(context, cause)
    if context.issues and context.spec.purifier:
        return advise_closed_window(context, previous)
    if context.issues:
        return _advise_closing(context, describe_issue(context))
    is_silent = _is_open_for_night(context, opening) and is_heating_season(context)
    may_stay_open = not (cause or is_silent) and Quantity.OUTDOOR_TEMPERATURE in context.values
    return Advice(
        Action.NONE,
        build_reason(build_status_message(context), reasons.MAY_STAY_OPEN() if may_stay_open else None),
        plan=Plan(VentilationMethod.WAIT, context.positions),
    )


def _find_closing_cause(context: AdviceContext, opening: WindowOpening) -> Message | None:
    if context.is_freezing:
        return reasons.FROST()
    if _is_open_for_night(context, opening):
        return None
    if is_airing_too_humid(context):
        return reasons.OUTDOOR_AIR_TOO_HUMID()
    if is_airing_too_hot(context):
        return reasons.OUTDOOR_AIR_TOO_HOT()
    warm = context.temperature >= HOT_CELSIUS - 1
    # The outdoor temperature may be a default, which must not cause reminders throughout the summer.
    is_losing_heat = context.temperature < HEAT_LOSS_CELSIUS or (opening.was_needed and not warm)
    if not is_heating_season(context) or not (
        Quantity.OUTDOOR_TEMPERATURE in context.values or is_losing_heat
    ):
        return None
    if context.is_co2_missing:
        return reasons.CO2_UNKNOWN()
    if not context.has_air_readings:
        return reasons.STATUS_NO_READINGS()
    return reasons.OUTDOOR_AIR_TOO_DRY() if is_airing_too_dry(context) else _build_completion_message(context)


def _build_completion_message(context: AdviceContext) -> Message:
    return reasons.AIRING_PROBABLY_COMPLETE() if context.is_co2_extrapolated else reasons.AIRING_COMPLETE()


def _is_open_for_night(context: AdviceContext, opening: WindowOpening) -> bool:
    """Return whether a bedroom's window is intentionally open for the night."""
    at_rest = context.spec.type is RoomType.BEDROOM and is_night(context)
    return at_rest and not context.is_freezing and not opening.is_short_airing(context)


def _advise_wider_opening(context: AdviceContext) -> Advice:
    plan = Plan(VentilationMethod.CROSS, replace(context.positions, window=1.0, door=1.0))
    reason = build_reason(reasons.AIRING_INEFFECTIVE(), reasons.OPEN_WIDER())
    return Advice(Action.KEEP_OPEN, reason, plan=plan, is_ineffective=True)


def _advise_keeping_open(context: AdviceContext, cause: Message, minutes: int | None) -> Advice:
    step = reasons.KEEP_OPEN_FOR(minutes=minutes) if minutes else reasons.KEEP_OPEN()
    return Advice(
        Action.KEEP_OPEN,
        build_reason(cause, step),
        minutes,
        plan=Plan(VentilationMethod.WINDOW, context.positions, minutes),
    )


def _advise_closing(context: AdviceContext, cause: Message, is_urgent: bool = False) -> Advice:
    closed = replace(
        context.positions, window=0.0, fan=0.0 if context.is_intake_blocked else context.positions.fan
    )
    step = (
        reasons.CLOSE_WINDOW() if closed.fan == context.positions.fan else reasons.CLOSE_WINDOW_AND_STOP_FAN()
    )
    plan = Plan(VentilationMethod.FAN if closed.fan else VentilationMethod.REST, closed)
    return Advice(
        Action.CLOSE_WINDOW,
        build_reason(cause, qualify_instruction(context, step)),
        is_urgent=is_urgent,
        plan=plan,
    )
