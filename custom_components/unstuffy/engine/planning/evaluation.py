"""Evaluates plans, and selects the cheapest effective one or else the one with the smallest violation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.quantities import Quantity
from ..core.types import FloatArray
from ..physics.positions import ActuatorPositions
from .advice import AirQualityIssue, Hazard, Plan, VentilationMethod
from .context import AdviceContext
from .plans import WINDOW_MINUTES, generate_plans, get_max_airing_minutes, get_max_speed
from .prediction import Prediction
from .targets import calculate_violation, can_address_issue

# All constants are tuning parameters. The user's effort for a method is in kWh of electricity for each m³ of
# room volume, which makes it independent of the currency.
EFFORT_KWH_PER_M3 = {
    VentilationMethod.WINDOW: 0.004,
    VentilationMethod.TILT: 0.016,
    VentilationMethod.CROSS: 0.012,
    VentilationMethod.DOOR: 0.012,
}
# A lower bound of the price, so that energy and effort count even when electricity is free.
MIN_PRICE = 1e-3
# Methods under automatic control are preferred by this factor.
AUTOMATIC_COST_FACTOR = 0.1
# The weight of all issues except the primary one.
SECONDARY_ISSUE_WEIGHT = 0.25
# Violations that differ by less than this fraction are equal.
LEVEL_TOLERANCE = 0.05
# If no plan reaches its target, each minute of airing adds this to the violation.
PENALTY_PER_MINUTE = 0.005
# The previous method is retained unless another has a violation smaller by this, or half the cost.
METHOD_HYSTERESIS = 0.15
# The previous duration or speed is retained unless its cost is higher by this factor.
COST_HYSTERESIS_FACTOR = 1.3
# While the ratio of its rate's upper and lower bound exceeds this, the door is the last choice.
MAX_DOOR_INTERVAL_RATIO = 3.0


@dataclass(frozen=True)
class PlanEvaluation:
    """The costs and constraint violations of the plans in `prediction`, indexed by their rows."""

    context: AdviceContext
    prediction: Prediction

    @classmethod
    def from_context(cls, context: AdviceContext, plans: list[Plan] | None = None) -> PlanEvaluation:
        """Simulate `plans`, by default all that the room allows."""
        return cls(context, Prediction.from_context(context, plans or generate_plans(context)))

    @cached_property
    def blocking_hazards(self) -> list[Hazard | None]:
        """For each plan, the hazard that forbids it."""
        return [self._find_blocking_hazard(row, plan) for row, plan in enumerate(self.prediction.plans)]

    @cached_property
    def violations_by_issue(self) -> dict[AirQualityIssue, FloatArray]:
        """For each active issue, the weighted fraction by which each plan misses its target."""
        return {
            issue: np.maximum(calculate_violation(self.prediction, issue), 0)
            * (SECONDARY_ISSUE_WEIGHT if rank else 1)
            for rank, issue in enumerate(self.context.issues)
        }

    @cached_property
    def constraint_violation(self) -> FloatArray:
        """Each plan's sum of `violations_by_issue`. 0 means that the plan is effective."""
        return sum(self.violations_by_issue.values(), np.zeros(len(self.prediction.plans)))

    @cached_property
    def cost(self) -> FloatArray:
        """Each plan's energy cost and effort. An airing counts as often as it would have to be repeated."""
        prediction, spec, preferences = self.prediction, self.context.spec, self.context.preferences
        kwh, cost = prediction.energy
        effort = spec.volume_m3 * np.array(
            [EFFORT_KWH_PER_M3.get(plan.method, 0.0) for plan in prediction.plans]
        )
        single_cost: FloatArray = (
            np.maximum(cost, MIN_PRICE * kwh) + max(preferences.electricity_price, MIN_PRICE) * effort
        )
        if preferences.automatic_methods:
            single_cost *= [
                AUTOMATIC_COST_FACTOR if plan.method in preferences.automatic_methods else 1
                for plan in prediction.plans
            ]
        if prediction.co2 is None:
            return single_cost
        fraction_below_limit = (prediction.co2 <= spec.co2_limit_ppm).mean(-1)
        return np.where(
            prediction.is_timed, single_cost / np.maximum(fraction_below_limit, 0.25), single_cost
        )

    def find_remedies(self) -> list[int]:
        """Return the rows of the allowed plans that address the primary issue."""
        context, plans = self.context, self.prediction.plans
        rows = [
            row
            for row, plan in enumerate(plans)
            if can_address_issue(context, plan, context.issues[0]) and not self.blocking_hazards[row]
        ]
        door = context.estimate.airflows.door
        sufficient = [row for row in rows if not self._is_insufficient(row)]
        if door.high > MAX_DOOR_INTERVAL_RATIO * door.low:
            sufficient = [
                row for row in sufficient if plans[row].method is not VentilationMethod.DOOR
            ] or sufficient
        return sufficient or [row for row in rows if not self._is_slowing_fan(row)]

    def select_plan(self, rows: list[int], advised: Plan | None = None) -> Plan:
        """Return the best plan among `rows`, with hysteresis in favour of the plan `advised` before."""
        rows = self._drop_excessive_durations(rows)
        plans = [self.prediction.plans[row] for row in rows]
        violation = self.constraint_violation[rows]
        if violation.all() and AirQualityIssue.HOT not in self.context.issues:
            open_minutes = [plan.minutes or 60 * bool(plan.positions.window) for plan in plans]
            violation = violation + PENALTY_PER_MINUTE * np.array(open_minutes)
        min_violation = violation.min()
        is_acceptable = violation <= (
            min_violation + LEVEL_TOLERANCE * (1 + min_violation) if min_violation else 0.0
        )
        is_same_method = np.array([advised is not None and plan.method is advised.method for plan in plans])
        if (
            is_same_method.any()
            and (closest := violation[is_same_method].min()) <= min_violation + METHOD_HYSTERESIS
        ):
            is_acceptable |= is_same_method & (violation == closest)
        weighted_cost = self.cost[rows] * np.where(is_same_method, 0.5, 1)
        best = int(np.where(is_acceptable, weighted_cost, np.inf).argmin())
        if advised in plans and is_same_method[best]:
            advised_index = plans.index(advised)
            if (
                violation[advised_index] <= violation[best] + LEVEL_TOLERANCE
                and weighted_cost[advised_index] <= COST_HYSTERESIS_FACTOR * weighted_cost[best]
            ):
                return plans[advised_index]
        return plans[best]

    def _drop_excessive_durations(self, rows: list[int]) -> list[int]:
        """Drop airings that exceed the maximum duration or the shortest effective one."""
        plans, max_minutes = self.prediction.plans, get_max_airing_minutes(self.context)
        sufficient_minutes: dict[ActuatorPositions, int] = {}
        for row in rows:
            if (minutes := plans[row].minutes) and not self.constraint_violation[row]:
                sufficient_minutes[plans[row].positions] = min(
                    minutes, sufficient_minutes.get(plans[row].positions, max_minutes)
                )
        return [
            row
            for row in rows
            if (plans[row].minutes or 0) <= sufficient_minutes.get(plans[row].positions, max_minutes)
        ]

    def _is_insufficient(self, row: int) -> bool:
        """Return whether a plan misses its target and only tilts the window or keeps the fan's speed."""
        plan = self.prediction.plans[row]
        is_exhausted = (
            plan.method is VentilationMethod.FAN
            and plan.positions.fan <= self.context.positions.fan + LEVEL_TOLERANCE
        )
        return (is_exhausted or plan.method is VentilationMethod.TILT) and bool(
            self.constraint_violation[row] > LEVEL_TOLERANCE
        )

    def _is_slowing_fan(self, row: int) -> bool:
        plan, context = self.prediction.plans[row], self.context
        return (
            plan.method is VentilationMethod.FAN
            and plan.positions.fan
            < min(context.positions.fan, get_max_speed(context, context.spec.ventilator)) - LEVEL_TOLERANCE
        )

    def _find_blocking_hazard(self, row: int, plan: Plan) -> Hazard | None:
        context = self.context
        if plan.positions.fan and context.is_intake_blocked:
            return Hazard.SMOKE
        if not plan.positions.window:
            return None
        if context.hazards:
            return context.hazards[0]
        # In frost, a permanently open window can cause mould on its reveal and burst a pipe.
        if context.is_freezing and plan.minutes is None:
            return Hazard.COLD
        # The shortest airing hardly cools the walls, so the temperature recovers within minutes.
        shortest = plan.method is VentilationMethod.WINDOW and plan.minutes == WINDOW_MINUTES[0]
        if shortest or Quantity.TEMPERATURE not in context.values:
            return None
        lowest = min(context.preferences.minimum_temperature, context.temperature - 0.1)
        return Hazard.COLD if self.prediction.min_temperature[row] < lowest else None
