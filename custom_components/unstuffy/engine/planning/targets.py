"""The target of each issue, and the plans that can reach it."""

import numpy as np

from ..core.quantities import Quantity
from ..core.types import FloatArray
from ..timeseries.frame import STEPS_PER_HOUR
from .advice import AirQualityIssue, Plan, VentilationMethod
from .context import AdviceContext
from .issues import get_airing_target
from .moisture import DAMP_HYSTERESIS_PERCENT, get_damp_threshold
from .plans import SPEED_TOLERANCE, get_max_speed
from .prediction import Prediction

# The steps that equipment has to bring CO₂ or humidity, and particles, below the limit.
SETTLING_STEPS = 8
CLEANING_STEPS = 4
# Airing is used against particles only if indoor PM2.5 is this multiple of outdoor PM2.5.
MIN_PM25_RATIO = 1.8
# An excess of this many percentage points of humidity weighs as much as CO₂ at twice its limit.
HUMIDITY_SCALE = 20.0


def can_address_issue(context: AdviceContext, plan: Plan, issue: AirQualityIssue) -> bool:
    """Return whether the method of `plan` is suitable for `issue`."""
    if plan.method is VentilationMethod.PURIFIER:
        return issue is AirQualityIssue.PARTICLES
    if plan.method is VentilationMethod.DOOR:
        return issue in (AirQualityIssue.STUFFY, AirQualityIssue.STUFFY_SOON)
    if plan.method in (VentilationMethod.WAIT, VentilationMethod.REST):
        return False
    if issue is AirQualityIssue.PARTICLES:
        # A purifier admits no smoke, so it takes precedence.
        at_maximum = (
            context.positions.purifier >= get_max_speed(context, context.spec.purifier) - SPEED_TOLERANCE
        )
        is_exhausted = at_maximum and Quantity.OUTDOOR_PM25 in context.values
        return context.is_outdoor_air_cleaner(MIN_PM25_RATIO) and (is_exhausted or not context.spec.purifier)
    if issue is AirQualityIssue.HOT:
        recovers = context.spec.ventilator is not None and context.spec.ventilator.heat_recovery > 0
        return not recovers if plan.method is VentilationMethod.FAN else plan.minutes is None
    return True


def calculate_violation(prediction: Prediction, issue: AirQualityIssue) -> FloatArray:
    """Return the fraction by which each plan misses the target of `issue`. Airings have lower targets."""
    context, is_timed = prediction.context, prediction.is_timed
    if issue is AirQualityIssue.HOT:
        return (prediction.min_temperature - context.outdoor_temperature) / (
            context.temperature - context.outdoor_temperature
        )
    if issue is AirQualityIssue.PARTICLES:
        if prediction.pm25 is None:
            return np.array([0.5 - plan.positions.purifier for plan in prediction.plans])
        times_limit = _get_final_levels(prediction, prediction.pm25, CLEANING_STEPS) / context.spec.pm25_limit
        return np.asarray(np.log(times_limit.clip(min=1)))
    if issue is AirQualityIssue.DAMP:
        assert prediction.humidity is not None
        target = get_damp_threshold(context) - DAMP_HYSTERESIS_PERCENT * is_timed
        return (_get_final_levels(prediction, prediction.humidity, SETTLING_STEPS) - target) / HUMIDITY_SCALE
    assert prediction.co2 is not None
    ppm: FloatArray = np.where(is_timed, get_airing_target(context), context.spec.co2_limit_ppm)
    return (_get_final_levels(prediction, prediction.co2, SETTLING_STEPS) - ppm) / context.spec.co2_limit_ppm


def _get_final_levels(prediction: Prediction, curves: FloatArray, settling_steps: int) -> FloatArray:
    """Return the level at an airing's end, or else the first hour's maximum after `settling_steps`."""
    at_end = curves[np.arange(len(curves)), prediction.last_steps]
    return np.where(prediction.is_timed, at_end, curves[:, settling_steps:STEPS_PER_HOUR].max(-1))
