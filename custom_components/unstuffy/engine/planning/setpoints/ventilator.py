"""The setpoint range of a ventilator for one room."""

from dataclasses import replace

import numpy as np

from ...core.quantities import Quantity
from ...core.types import FloatArray
from ...physics.airflows import FAN_SPEEDS
from ...physics.positions import ActuatorPositions
from ...timeseries.frame import STEPS_PER_HOUR
from ..advice import AirQualityIssue, Hazard, Plan, VentilationMethod
from ..context import AdviceContext
from ..energy import calculate_conditioning_energy
from ..evaluation import LEVEL_TOLERANCE, PlanEvaluation
from ..hazards import UNACCEPTABLE_PPM
from ..prediction import Prediction
from ..targets import can_address_issue
from .setpoint_range import FORBIDDEN, SetpointBasis, SetpointRange, has_controlled_reading

# All constants are tuning parameters, chosen in simulated rooms (see benchmarks/control).
HYSTERESIS_PPM = 200.0
# The minimum, sustainable, target and maximum speeds are those that keep CO₂ this far under the limit:
# the first two after one step, the others at the control horizon.
LOW_COST_MARGINS_PPM = np.array([5.0, 45.0, 95.0, 190.0])
# The margins where heating or cooling outdoor air takes at least `HIGH_COST_KWH_PER_M3`.
HIGH_COST_MARGINS_PPM = np.array([5.0, 20.0, 45.0, 105.0])
HIGH_COST_KWH_PER_M3 = 0.004
# The control horizon is the time for this many air changes at full speed, within the given steps.
HORIZON_AIR_CHANGES = 1.5
HORIZON_STEP_RANGE = (3, 9)
STEADY_STATE_STEPS = 18
# While CO₂ rises by more than `NOISE_PPM` per step, its reading and trend lag by about this many steps.
SENSOR_LAG_STEPS = 2.0
NOISE_PPM = 40.0
# The highest minimum speed, as a multiple of the target speed.
MAX_MINIMUM_RATIO = 1.4
# A fan that exceeded the speed limit of a cold room returns to it under this CO₂.
COLD_RECOVERY_PPM = 1400.0

_SIMULATED_SPEEDS = np.linspace(0, 1, 7)


def compute_ventilator_setpoint(context: AdviceContext) -> SetpointRange | None:
    """Return the ventilator's range, or None if the room's controlled quantity has no reading."""
    if context.is_intake_blocked:
        return FORBIDDEN
    if not has_controlled_reading(context):
        return None
    context = _discard_reported_opening(context)
    if context.co2 is None:
        setpoint = SetpointRange.from_level(0.0)
    elif context.is_model_reliable and Quantity.FAN in context.values:
        setpoint = _compute_model_setpoint(context, context.co2)
    else:
        setpoint = _compute_hysteresis_setpoint(context.co2, context.spec.co2_limit_ppm)
    if speed := _compute_speed_for_other_issues(context):
        setpoint = SetpointRange.combine([setpoint, replace(SetpointRange.from_level(speed), maximum=1.0)])
    return replace(setpoint, limit=_get_speed_limit(context))


def _discard_reported_opening(context: AdviceContext) -> AdviceContext:
    """Remove a window opening that only the user reported, because the window may have been closed since."""
    if Quantity.WINDOW in context.values:
        window = ActuatorPositions.from_values(context.values).window
    else:
        window = context.estimate.positions.window
        if context.stale_co2 is not None:
            values = {**context.values, Quantity.CO2: context.stale_co2}
            context = replace(context, values=values, stale_co2=None)
    return replace(
        context, positions=replace(context.positions, window=min(context.positions.window, window))
    )


def _compute_hysteresis_setpoint(co2: float, limit: float) -> SetpointRange:
    if co2 > limit:
        return SetpointRange.from_level(1.0, basis=SetpointBasis.HYSTERESIS)
    return SetpointRange(maximum=float(co2 > limit - HYSTERESIS_PPM), basis=SetpointBasis.HYSTERESIS)


def _compute_model_setpoint(context: AdviceContext, co2: float) -> SetpointRange:
    """Simulate `_SIMULATED_SPEEDS` from `co2` in ppm, and interpolate the speeds that meet the margins."""
    plans = [
        Plan(VentilationMethod.FAN, replace(context.positions, fan=speed))
        for speed in _SIMULATED_SPEEDS.tolist()
    ]
    steps_per_air_change = STEPS_PER_HOUR / max(context.estimate.airflows.fan[-1].value, 0.1)
    horizon_steps = round(float(np.clip(HORIZON_AIR_CHANGES * steps_per_air_change, *HORIZON_STEP_RANGE)))
    predicted = Prediction.from_context(context, plans, STEADY_STATE_STEPS).co2
    assert predicted is not None
    next_step, at_horizon, steady_state = predicted[:, 0], predicted[:, horizon_steps - 1], predicted[:, -1]

    limit = context.spec.co2_limit_ppm
    rise = float(np.interp(context.positions.fan, _SIMULATED_SPEEDS, next_step)) - co2
    lag_ppm = SENSOR_LAG_STEPS * max(rise - NOISE_PPM, 0.0)
    minimum_ppm, sustainable_ppm, target_ppm, maximum_ppm = (limit - lag_ppm - _get_margins(context)).tolist()
    minimum = _interpolate_speed(next_step, minimum_ppm)
    # A target under the steady-state speed would only cause another increase.
    target = max(
        _interpolate_speed(at_horizon, target_ppm), _interpolate_speed(steady_state, sustainable_ppm)
    )
    # An on/off fan cannot hold a concentration, and would switch every few minutes within these margins.
    should_start = max(co2, (co2 + float(next_step[0])) / 2) > limit
    return SetpointRange(
        minimum=min(minimum, MAX_MINIMUM_RATIO * target),
        maximum=max(_interpolate_speed(at_horizon, maximum_ppm), minimum, target),
        target=target,
        sustainable=min(_interpolate_speed(next_step, sustainable_ppm), target),
        should_start=should_start,
        should_stay_on=should_start or (target > 0 and co2 > limit - HYSTERESIS_PPM),
    )


def _get_margins(context: AdviceContext) -> FloatArray:
    """Return the margins in ppm, interpolated by the energy that conditioning outdoor air takes."""
    heat_recovery = context.spec.ventilator.heat_recovery if context.spec.ventilator else 0.0
    weight = min(calculate_conditioning_energy(context)[0] * (1 - heat_recovery) / HIGH_COST_KWH_PER_M3, 1.0)
    return np.asarray(LOW_COST_MARGINS_PPM + weight * (HIGH_COST_MARGINS_PPM - LOW_COST_MARGINS_PPM))


def _interpolate_speed(predicted_ppm: FloatArray, target_ppm: float) -> float:
    """Return the lowest speed that reaches `target_ppm`, given the CO₂ at each of `_SIMULATED_SPEEDS`."""
    if predicted_ppm[0] <= target_ppm:
        return 0.0
    return float(np.interp(-target_ppm, -np.minimum.accumulate(predicted_ppm), _SIMULATED_SPEEDS))


def _compute_speed_for_other_issues(context: AdviceContext) -> float:
    """Return the highest speed that dampness, heat or particles require, where outdoor air helps."""
    excluded = {AirQualityIssue.STUFFY, AirQualityIssue.STUFFY_SOON}
    if context.spec.purifier:
        excluded.add(AirQualityIssue.PARTICLES)
    if not (issues := [issue for issue in context.issues if issue not in excluded]):
        return 0.0
    plans = [Plan(VentilationMethod.FAN, replace(context.positions, fan=speed)) for speed in FAN_SPEEDS]
    best_plans = (
        PlanEvaluation.from_context(replace(context, issues=(issue,)), plans).select_plan(
            list(range(len(plans)))
        )
        for issue in issues
        if can_address_issue(context, plans[0], issue)
    )
    return max((plan.positions.fan for plan in best_plans), default=0.0)


def _get_speed_limit(context: AdviceContext) -> float:
    """Return the limit of quiet hours, lowered in a cold room whose ventilator recovers no heat."""
    has_heat_recovery = context.spec.ventilator is not None and context.spec.ventilator.heat_recovery > 0
    is_above_cold_limit = context.positions.fan > FAN_SPEEDS[0] + LEVEL_TOLERANCE
    max_co2 = COLD_RECOVERY_PPM if is_above_cold_limit else UNACCEPTABLE_PPM
    if Hazard.COLD in context.hazards and not has_heat_recovery and (context.co2 or 0.0) < max_co2:
        return min(context.speed_limit, FAN_SPEEDS[0])
    return context.speed_limit
