"""A bedroom's night outlook and morning summary."""

from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from ..core.quantities import Quantity
from ..core.types import FloatArray
from ..forecast.forecast import PLAN_STEPS
from ..i18n.messages import MessageKey
from ..physics.positions import TILTED
from ..timeseries.frame import STEP_HOURS, STEP_SECONDS, STEPS_PER_DAY
from ..timeseries.history import History
from .advice import NightOutlook, NightSummary, Plan, VentilationMethod
from .context import AdviceContext
from .evaluation import PlanEvaluation
from .plans import get_idle_positions, get_speeds
from .prediction import Prediction
from .preferences import QuietHours
from .reasons import describe_plan

OUTLOOK_LEAD_TIME = timedelta(hours=1)
SUMMARY_DURATION = timedelta(hours=5)
# With a shorter history, the forecast has not learned the nightly occupancy.
MIN_HISTORY_STEPS = 3 * STEPS_PER_DAY
# A summary needs readings for this fraction of the night.
MIN_COVERAGE = 0.5

_NIGHT_BELOW_LIMIT = MessageKey("advice.night_below_limit")
_NIGHT_PEAK = MessageKey("advice.night_peak")
_NIGHT_PEAK_AVOIDABLE = MessageKey("advice.night_peak_avoidable")
_NIGHT_PEAK_REDUCIBLE = MessageKey("advice.night_peak_reducible")
_NIGHT_PEAK_UNAVOIDABLE = MessageKey("advice.night_peak_unavoidable")
_LAST_NIGHT_BELOW_LIMIT = MessageKey("advice.last_night_below_limit")
_LAST_NIGHT_ABOVE_LIMIT = MessageKey("advice.last_night_above_limit")


def get_night_hours(context: AdviceContext) -> QuietHours:
    """Return the quiet hours, or the default ones if they are disabled."""
    hours = context.preferences.quiet_hours
    return QuietHours() if hours.start == hours.end else hours


def is_night(context: AdviceContext) -> bool:
    """Return whether it is night, or at most `OUTLOOK_LEAD_TIME` before it."""
    hours = get_night_hours(context)
    return context.time in hours or context.time + OUTLOOK_LEAD_TIME in hours


def predict_night(context: AdviceContext, history: History) -> NightOutlook | None:
    """Predict the night's CO₂ with the current positions, and find the cheapest plan that lowers it."""
    morning = get_night_hours(context).get_next_end(context.time)
    steps = min(max(round((morning.timestamp() - context.time.timestamp()) / STEP_SECONDS), 1), PLAN_STEPS)
    prediction = Prediction(
        context, _generate_night_plans(context), _predict_night_generation(context, history)[:steps]
    )
    if prediction.co2 is None:
        return None
    limit = context.spec.co2_limit_ppm
    # The first quarter is excluded, because no plan can change the initial concentration.
    peaks = prediction.co2[:, steps // 4 :].max(-1)
    hours = float((prediction.co2[0] > limit).sum() * STEP_HOURS)
    outlook = NightOutlook(morning.date(), float(peaks[0]), hours, None, None, _NIGHT_BELOW_LIMIT())
    if peaks[0] <= limit:
        return outlook
    peak_message = _NIGHT_PEAK(peak=round(peaks[0], -2) if peaks[0] > limit + 100 else round(peaks[0], -1))
    evaluation = PlanEvaluation(context, prediction)
    allowed = [row for row, hazard in enumerate(evaluation.blocking_hazards) if row and not hazard]
    best = min(allowed, key=lambda row: (max(peaks[row], limit), evaluation.cost[row]), default=0)
    if peaks[best] >= peaks[0]:
        return replace(outlook, message=_NIGHT_PEAK_UNAVOIDABLE(outlook=peak_message))
    plan = prediction.plans[best]
    key = _NIGHT_PEAK_AVOIDABLE if peaks[best] <= limit else _NIGHT_PEAK_REDUCIBLE
    message = key(outlook=peak_message, step=describe_plan(plan), reduced_peak=round(peaks[best], -1))
    return replace(outlook, plan=plan, peak_with_plan_ppm=float(peaks[best]), message=message)


def get_recent_night_end(context: AdviceContext) -> datetime | None:
    """Return the end of the last night, or None if that is more than `SUMMARY_DURATION` ago."""
    end = get_night_hours(context).get_next_end(context.time) - timedelta(days=1)
    return end if context.time - end < SUMMARY_DURATION else None


def summarize_night(context: AdviceContext, history: History, morning: datetime) -> NightSummary | None:
    """Return the CO₂ statistics of the night that ended at `morning`, or None for too few readings."""
    start = datetime.combine(morning.date(), get_night_hours(context).start, morning.tzinfo)
    start -= timedelta(days=start >= morning)
    times = history.get_timestamps(2 * STEPS_PER_DAY)
    night = history.get_values(Quantity.CO2, 2 * STEPS_PER_DAY)[
        (times > start.timestamp()) & (times <= morning.timestamp())
    ]
    co2 = night[~np.isnan(night)]
    if co2.size <= MIN_COVERAGE * night.size:
        return None
    peak, hours = float(co2.max()), float((co2 > context.spec.co2_limit_ppm).sum() * STEP_HOURS)
    whole, minutes = divmod(round(60 * hours), 60)
    message = (_LAST_NIGHT_ABOVE_LIMIT if hours else _LAST_NIGHT_BELOW_LIMIT)(
        peak=round(peak, -1), hours=whole, minutes=minutes
    )
    return NightSummary(morning.date(), peak, float(co2.mean()), hours, message)


def _generate_night_plans(context: AdviceContext) -> list[Plan]:
    closed = get_idle_positions(context)
    # A window that the advice is about to close does not stay open for the night.
    current = (
        replace(context.positions, window=0.0)
        if context.hazards or context.is_freezing
        else context.positions
    )
    plans = [Plan(VentilationMethod.WAIT, current)]
    if not closed.door:
        plans.append(Plan(VentilationMethod.DOOR, replace(closed, door=1.0)))
    if context.spec.window_area_m2:
        plans.append(Plan(VentilationMethod.TILT, replace(closed, window=TILTED)))
        plans.append(Plan(VentilationMethod.WINDOW, replace(closed, window=1.0)))
    if context.spec.ventilator:
        night_context = replace(
            context, time=get_night_hours(context).get_next_end(context.time) - timedelta(minutes=1)
        )
        plans += [
            Plan(VentilationMethod.FAN, replace(closed, fan=speed))
            for speed in get_speeds(night_context, context.spec.ventilator)
        ]
    return plans


def _predict_night_generation(context: AdviceContext, history: History) -> FloatArray:
    if len(history) >= MIN_HISTORY_STEPS:
        return context.generation_m3h
    return np.maximum(
        context.generation_m3h, context.spec.type_defaults.people * context.spec.co2_per_person_m3h
    )
