"""The setpoint range of a room's motorized windows."""

from dataclasses import replace

from ...core.quantities import Quantity
from ...physics.positions import TILTED
from ..advice import Action, Advice, AirQualityIssue
from ..context import AdviceContext
from .setpoint_range import FORBIDDEN, SetpointRange, has_controlled_reading


def compute_window_setpoint(context: AdviceContext, advice: Advice) -> SetpointRange | None:
    """Return the range that follows `advice`, or None without a reading of rain or of the room's air."""
    if context.hazards:
        return FORBIDDEN
    if Quantity.RAIN not in context.values or not has_controlled_reading(context):
        return None
    is_quiet = context.time in context.preferences.quiet_hours and AirQualityIssue.HOT not in context.issues
    limit = TILTED if is_quiet else 1.0
    if advice.action is Action.CLOSE_WINDOW:
        return SetpointRange.from_level(0.0, limit)
    if advice.action is Action.OPEN_WINDOW or advice.is_ineffective:
        return replace(SetpointRange.from_level(advice.plan.positions.window, limit), maximum=1.0)
    return SetpointRange(limit=limit)
