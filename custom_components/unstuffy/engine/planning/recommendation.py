"""Builds a recommendation: the advised plan and all alternatives, with their predictions."""

from ..core.quantities import Quantity
from ..core.types import FloatArray
from ..i18n.messages import Message, MessageKey
from . import reasons
from .advice import Advice, AirQualityIssue, Hazard, PlanOption, Recommendation, VentilationMethod
from .context import AdviceContext
from .evaluation import PlanEvaluation
from .moisture import DRY_PERCENT
from .plans import generate_plans

_OPTION_RULED_OUT = MessageKey("advice.option_ruled_out")
_OPTION_TOO_COLD = MessageKey("advice.option_too_cold")
_OPTION_REMOVES_NO_CO2 = MessageKey("advice.option_removes_no_co2")
_OPTION_NOT_NEEDED = MessageKey("advice.option_not_needed")
_OPTION_COSTLIER = MessageKey("advice.option_costlier")
_OPTION_STRONGER = MessageKey("advice.option_stronger")
_OPTION_TOO_DRYING = MessageKey("advice.option_too_drying")
_OPTION_SLOWER = MessageKey("advice.option_slower")
_FAILURES = {
    AirQualityIssue.STUFFY: MessageKey("advice.option_fails_stuffy"),
    AirQualityIssue.STUFFY_SOON: MessageKey("advice.option_fails_stuffy_soon"),
    AirQualityIssue.PARTICLES: MessageKey("advice.option_fails_particles"),
    AirQualityIssue.DAMP: MessageKey("advice.option_fails_damp"),
    AirQualityIssue.HOT: MessageKey("advice.option_fails_hot"),
}


def build_recommendation(context: AdviceContext, advice: Advice) -> Recommendation:
    """Simulate the plan of `advice` and all alternatives. This takes milliseconds and changes no state."""
    others = [
        plan
        for plan in generate_plans(context)
        if plan.method is VentilationMethod.WAIT
        or (plan.positions, plan.minutes) != (advice.plan.positions, advice.plan.minutes)
    ]
    evaluation = PlanEvaluation.from_context(
        context, [advice.plan, *(plan for plan in others if plan != advice.plan)]
    )
    rows = sorted(
        range(1, len(evaluation.prediction.plans)),
        key=lambda row: (
            bool(evaluation.blocking_hazards[row]),
            evaluation.constraint_violation[row],
            evaluation.cost[row],
        ),
    )
    best = _build_option(evaluation, 0, advice.reason or _describe_alternative(evaluation, 0))
    return Recommendation(
        advice,
        best,
        tuple(_build_option(evaluation, row, _describe_alternative(evaluation, row)) for row in rows),
    )


def _build_option(evaluation: PlanEvaluation, row: int, reason: Message) -> PlanOption:
    context, prediction = evaluation.context, evaluation.prediction
    kwh, cost = prediction.energy

    def get_curve(curves: FloatArray | None) -> FloatArray | None:
        return None if curves is None else curves[row]

    return PlanOption(
        plan=prediction.plans[row],
        name=reasons.describe_plan(prediction.plans[row]),
        reason=reason,
        is_effective=not evaluation.constraint_violation[row],
        # The advised plan may be a brief airing despite a hazard.
        blocking_hazard=evaluation.blocking_hazards[row] if row else None,
        co2=get_curve(prediction.co2),
        pm25=get_curve(prediction.pm25),
        humidity=get_curve(prediction.humidity),
        temperature=get_curve(prediction.temperature) if Quantity.TEMPERATURE in context.values else None,
        temperature_drop=max(context.temperature - float(prediction.min_temperature[row]), 0.0),
        r_event=None if prediction.r_event is None else float(prediction.r_event[row]),
        kwh=float(kwh[row]),
        cost=float(cost[row]),
    )


def _describe_alternative(evaluation: PlanEvaluation, row: int) -> Message:
    context, prediction = evaluation.context, evaluation.prediction
    method = prediction.plans[row].method
    if hazard := evaluation.blocking_hazards[row]:
        if hazard is not Hazard.COLD:
            return _OPTION_RULED_OUT(hazard=reasons.HAZARDS[hazard]())
        is_permanent = prediction.plans[row].minutes is None
        return (
            _OPTION_RULED_OUT(hazard=reasons.FROST())
            if context.is_freezing and is_permanent
            else _OPTION_TOO_COLD()
        )
    if not context.issues:
        return _OPTION_NOT_NEEDED()
    if evaluation.constraint_violation[row]:
        if method is VentilationMethod.PURIFIER and context.issues[0] in (
            AirQualityIssue.STUFFY,
            AirQualityIssue.STUFFY_SOON,
        ):
            return _OPTION_REMOVES_NO_CO2()
        return _FAILURES[max(context.issues, key=lambda issue: evaluation.violations_by_issue[issue][row])]()
    if method in (VentilationMethod.WAIT, VentilationMethod.REST):
        return _OPTION_SLOWER()
    if evaluation.constraint_violation[0]:
        return _OPTION_STRONGER()
    dries = prediction.humidity is not None and prediction.humidity[row].min() < DRY_PERCENT
    return _OPTION_TOO_DRYING() if dries else _OPTION_COSTLIER()
