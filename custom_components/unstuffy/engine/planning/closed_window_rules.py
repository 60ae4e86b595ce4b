"""The decision rules while all windows are closed."""

from collections.abc import Iterator
from dataclasses import replace

from ..core.quantities import Quantity
from ..core.units import VOC_THRESHOLDS
from ..i18n.messages import Message, MessageKey
from ..timeseries.frame import STEPS_PER_HOUR
from . import reasons
from .advice import Action, Advice, AirQualityIssue, Hazard, Plan, VentilationMethod
from .context import AdviceContext
from .evaluation import LEVEL_TOLERANCE, PlanEvaluation
from .hazards import UNACCEPTABLE_PPM
from .issues import NEAR_LIMIT_FRACTION, interpolate_co2
from .moisture import (
    DRY_PERCENT,
    MOULD_PERCENT,
    estimate_wall_humidity,
    get_damp_threshold,
    is_airing_too_dry,
    is_airing_too_humid,
)
from .plans import WINDOW_MINUTES, get_idle_positions, get_max_speed
from .prediction import Prediction
from .reasons import build_reason, describe_plan
from .targets import SETTLING_STEPS

_ACTIONS = {
    VentilationMethod.FAN: Action.RUN_FAN,
    VentilationMethod.PURIFIER: Action.RUN_PURIFIER,
    VentilationMethod.DOOR: Action.OPEN_DOOR,
}


def advise_closed_window(context: AdviceContext, previous: Advice) -> Advice:
    """Return the advice for a room whose windows are closed."""
    if context.positions.fan and context.is_intake_blocked:
        reason = build_reason(describe_hazard(context), reasons.STOP_INTAKE())
        return Advice(
            Action.STOP_FAN,
            reason,
            is_urgent=True,
            plan=Plan(VentilationMethod.REST, get_idle_positions(context)),
        )
    if context.is_co2_critical and context.spec.window_area_m2 and not _can_fan_help(context):
        return _advise_brief_airing(context)
    if not context.issues:
        return _advise_without_issues(context, previous)
    evaluation = PlanEvaluation.from_context(context)
    if remedies := evaluation.find_remedies():
        return _advise_plan(context, evaluation.select_plan(remedies, previous.plan))
    if len(context.issues) > 1:
        return advise_closed_window(replace(context, issues=context.issues[1:]), previous)
    if context.hazards and context.spec.window_area_m2:
        return _advise_keeping_closed(context, Plan(VentilationMethod.WAIT, context.positions))
    is_outdoor_pm25_needed = (
        AirQualityIssue.PARTICLES in context.issues
        and context.spec.window_area_m2
        and Quantity.OUTDOOR_PM25 not in context.values
    )
    return _advise_no_action(
        context,
        describe_issue(context),
        reasons.OPEN_IF_OUTDOOR_AIR_CLEAN() if is_outdoor_pm25_needed else reasons.NO_EFFECTIVE_PLAN(),
    )


def describe_issue(context: AdviceContext) -> Message:
    """Return the message for the primary issue."""
    if context.is_co2_critical and Hazard.SMOKE in context.hazards and not context.spec.window_area_m2:
        return reasons.HAZARD_WITH_CRITICAL_CO2(hazard=describe_hazard(context))
    if (
        context.issues[0] is AirQualityIssue.DAMP
        and (estimate_wall_humidity(context.values) or 0.0) >= MOULD_PERCENT
    ):
        return reasons.MOULD_RISK()
    if context.issues[0] is AirQualityIssue.PARTICLES and context.pm25 is None:
        return describe_hazard(context)
    return reasons.ISSUES[context.issues[0]]()


def describe_hazard(context: AdviceContext) -> Message:
    """Return the message for the most severe hazard."""
    if context.hazards[0] is Hazard.SMOKE and context.is_smoke_suspected:
        return reasons.SMOKE_SUSPECTED()
    return reasons.HAZARDS[context.hazards[0]]()


def qualify_instruction(context: AdviceContext, step: Message) -> Message:
    """Return the instruction `step`, with a condition if the suspected smoke may have an indoor source."""
    return (
        reasons.UNLESS_INDOOR_SOURCE(step=step)
        if Hazard.SMOKE in context.hazards and context.is_smoke_suspected
        else step
    )


def list_unchecked_quantities(context: AdviceContext) -> tuple[str, ...]:
    """Return the quantities that the advice to ventilate depends on and that have no reading."""
    required: list[Quantity] = [
        key for key in (Quantity.OUTDOOR_PM25, Quantity.RAIN) if key in context.spec.measured_quantities
    ]
    if AirQualityIssue.PARTICLES in context.issues:
        required.append(Quantity.OUTDOOR_PM25)
    if AirQualityIssue.DAMP in context.issues:
        required.append(Quantity.OUTDOOR_HUMIDITY)
    if (
        AirQualityIssue.DAMP in context.issues
        or Quantity.OUTDOOR_TEMPERATURE in context.spec.measured_quantities
    ):
        required.append(Quantity.OUTDOOR_TEMPERATURE)
    missing = [key.value for key in dict.fromkeys(required) if key not in context.values]
    return (*missing, *([Quantity.WINDOW.value] if context.is_contact_unavailable else []))


def _is_fan_required(context: AdviceContext) -> bool:
    """Return whether CO₂ would approach its limit within an hour, with closed windows and no fan."""
    co2 = Prediction.from_context(
        context, [Plan(VentilationMethod.REST, get_idle_positions(context))], STEPS_PER_HOUR
    ).co2
    return co2 is not None and bool(co2.max() > interpolate_co2(context, NEAR_LIMIT_FRACTION))


def _can_fan_help(context: AdviceContext) -> bool:
    """Return whether the ventilator may run faster, or will end the critical CO₂ at its current speed."""
    if not context.spec.ventilator or context.is_intake_blocked:
        return False
    if context.positions.fan < get_max_speed(context, context.spec.ventilator) - LEVEL_TOLERANCE:
        return True
    co2 = Prediction.from_context(
        context, [Plan(VentilationMethod.WAIT, context.positions)], SETTLING_STEPS
    ).co2
    return co2 is not None and bool(co2[0, -1] < UNACCEPTABLE_PPM)


def _advise_plan(context: AdviceContext, plan: Plan) -> Advice:
    if plan.method is VentilationMethod.DOOR and context.hazards and context.spec.window_area_m2:
        if plan.positions.purifier > context.positions.purifier:
            return Advice(
                Action.RUN_PURIFIER,
                build_reason(describe_hazard(context), reasons.RUN_PURIFIER_AND_OPEN_DOOR()),
                plan=plan,
            )
        return _advise_keeping_closed(context, plan)
    step = (
        reasons.AUTOMATIC.get(plan.method) if plan.method in context.preferences.automatic_methods else None
    )
    step = step or describe_plan(plan)
    if plan.minutes and is_airing_too_dry(context):
        step = reasons.LIMIT_FOR_DRY_AIR(step=step)
    unchecked = (
        ()
        if plan.method in (VentilationMethod.PURIFIER, VentilationMethod.DOOR)
        else list_unchecked_quantities(context)
    )
    action = _ACTIONS.get(plan.method, Action.OPEN_WINDOW)
    reason = build_reason(describe_issue(context), step, unchecked)
    return Advice(action, reason, plan.minutes, plan=plan, unchecked=unchecked)


def _advise_brief_airing(context: AdviceContext) -> Advice:
    purifier = get_max_speed(context, context.spec.purifier) if Hazard.SMOKE in context.hazards else 0.0
    positions = replace(get_idle_positions(context), window=1.0, purifier=purifier)
    plan = Plan(VentilationMethod.WINDOW, positions, WINDOW_MINUTES[0])
    reason = build_reason(
        reasons.HAZARD_WITH_CRITICAL_CO2(hazard=describe_hazard(context)),
        reasons.LEAST_HARMFUL_PLAN(step=describe_plan(plan)),
    )
    return Advice(Action.AIR_BRIEFLY, reason, plan.minutes, plan=plan)


def _advise_keeping_closed(context: AdviceContext, plan: Plan) -> Advice:
    cause = describe_hazard(context)
    if AirQualityIssue.STUFFY in context.issues:
        cause = (
            reasons.HAZARD_OUTWEIGHS_CO2 if Hazard.SMOKE in context.hazards else reasons.HAZARD_WITH_HIGH_CO2
        )(hazard=cause)
    elif AirQualityIssue.DAMP in context.issues:
        cause = reasons.HAZARD_WITH_HIGH_HUMIDITY(hazard=cause)
    step = (
        reasons.KEEP_CLOSED_AND_OPEN_DOOR()
        if plan.method is VentilationMethod.DOOR
        else reasons.KEEP_CLOSED()
    )
    return Advice(Action.KEEP_CLOSED, build_reason(cause, qualify_instruction(context, step)), plan=plan)


def _advise_without_issues(context: AdviceContext, previous: Advice) -> Advice:
    wait_plan = Plan(VentilationMethod.WAIT, context.positions)
    if Hazard.SMOKE in context.hazards:
        return (
            _advise_keeping_closed(context, wait_plan)
            if context.spec.window_area_m2
            else _advise_no_action(context, describe_hazard(context))
        )
    if context.positions.fan and context.co2 is not None and not _is_background_ventilation(context):
        stopping = previous.action is Action.STOP_FAN and context.co2 < interpolate_co2(
            context, NEAR_LIMIT_FRACTION
        )
        if VentilationMethod.FAN in context.preferences.automatic_methods or (
            not stopping and _is_fan_required(context)
        ):
            return _advise_no_action(context, build_status_message(context), reasons.KEEP_FAN_RUNNING())
        reason = build_reason(build_status_message(context), reasons.STOP_FAN())
        return Advice(Action.STOP_FAN, reason, plan=Plan(VentilationMethod.REST, get_idle_positions(context)))
    was_active = previous.action is Action.KEEP_CLOSED
    if is_airing_too_humid(context, was_active) and (
        was_active or context.values[Quantity.HUMIDITY] >= get_damp_threshold(context)
    ):
        if not context.spec.window_area_m2:
            return _advise_no_action(
                context, reasons.ISSUES[AirQualityIssue.DAMP](), reasons.NO_EFFECTIVE_PLAN()
            )
        return Advice(
            Action.KEEP_CLOSED,
            build_reason(reasons.OUTDOOR_AIR_TOO_HUMID(), reasons.KEEP_CLOSED()),
            plan=wait_plan,
        )
    return _advise_no_action(context, build_status_message(context))


def build_status_message(context: AdviceContext) -> Message:
    """Return the message that describes the air when no action is advised."""
    if not context.has_air_readings:
        return reasons.STATUS_NO_READINGS()
    if context.is_co2_missing:
        return reasons.STATUS_CO2_UNKNOWN()
    if context.is_co2_extrapolated:
        return reasons.AIRING_PROBABLY_COMPLETE()
    is_pm25_missing = context.pm25 is None and Quantity.PM25 in context.spec.measured_quantities
    default = reasons.STATUS_PM25_UNKNOWN if is_pm25_missing else reasons.STATUS_GOOD
    return next(_find_minor_issues(context), default)()


def _find_minor_issues(context: AdviceContext) -> Iterator[MessageKey]:
    """Yield the messages for elevated readings that cause no advice."""
    if context.values.get(Quantity.VOC, 0.0) > VOC_THRESHOLDS[context.spec.voc_kind][1]:
        yield reasons.STATUS_HIGH_VOC
    if (context.pm25 or 0.0) > context.spec.pm25_limit:
        yield reasons.STATUS_ELEVATED_PM25
    if (percent := context.values.get(Quantity.HUMIDITY)) is not None:
        if percent >= get_damp_threshold(context):
            yield reasons.STATUS_HUMID
        elif percent < DRY_PERCENT:
            yield reasons.STATUS_DRY


def _is_background_ventilation(context: AdviceContext) -> bool:
    """Return whether a heat recovery unit runs at a low speed, which is its normal continuous mode."""
    return bool(
        context.spec.ventilator and context.spec.ventilator.heat_recovery and context.positions.fan <= 0.5
    )


def _advise_no_action(context: AdviceContext, cause: Message, remark: Message | None = None) -> Advice:
    return Advice(
        Action.NONE, build_reason(cause, remark), plan=Plan(VentilationMethod.WAIT, context.positions)
    )
