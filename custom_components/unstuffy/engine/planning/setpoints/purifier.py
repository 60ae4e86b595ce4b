"""The setpoint range of a room's purifier."""

from dataclasses import replace

from ...core.quantities import Quantity
from ...physics.airflows import FAN_SPEEDS
from ..advice import AirQualityIssue, Plan, VentilationMethod
from ..context import AdviceContext
from ..evaluation import PlanEvaluation
from .setpoint_range import SetpointRange


def compute_purifier_setpoint(context: AdviceContext) -> SetpointRange | None:
    """Return the purifier's range, or None if there is neither a PM2.5 reading nor smoke."""
    if AirQualityIssue.PARTICLES not in context.issues:
        is_measured = context.pm25 is not None and Quantity.PM25 not in context.estimated
        return SetpointRange.from_level(0.0, context.speed_limit) if is_measured else None
    plans = [
        Plan(VentilationMethod.PURIFIER, replace(context.positions, purifier=speed)) for speed in FAN_SPEEDS
    ]
    evaluation = PlanEvaluation.from_context(replace(context, issues=(AirQualityIssue.PARTICLES,)), plans)
    speed = evaluation.select_plan(list(range(len(plans)))).positions.purifier
    # Above the limit the speed never decreases, because particles may still be emitted.
    is_above_limit = context.pm25 is not None and context.pm25 > context.spec.pm25_limit
    return replace(
        SetpointRange.from_level(speed, context.speed_limit), maximum=1.0 if is_above_limit else speed
    )
