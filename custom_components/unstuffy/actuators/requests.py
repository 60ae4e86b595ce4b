"""The request of one room to one of its actuators, derived from the room's state and the hazards."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from ..engine.core.quantities import Quantity
from ..engine.planning.advice import Advice, Hazard
from ..engine.planning.context import AdviceContext
from ..engine.planning.setpoints.purifier import compute_purifier_setpoint
from ..engine.planning.setpoints.rate_limiting import ActuatorTiming
from ..engine.planning.setpoints.setpoint_range import FORBIDDEN, SetpointBasis, SetpointRange
from ..engine.planning.setpoints.ventilator import compute_ventilator_setpoint
from ..engine.planning.setpoints.windows import compute_window_setpoint
from ..hazards import OutdoorHazards
from .options import ControlOptions

# A hazard for windows only.
NOBODY_HOME = "nobody_home"
# The minimum run time of a window, which is the duration of the shortest airing.
WINDOW_RUN_SECONDS = 240.0


@dataclass(frozen=True)
class ControlRequest:
    """One room's input to the decision about an actuator."""

    # The room has an opt-in, and either the automatic mode or an override.
    is_active: bool = False
    # None if the room has no readings to derive one from.
    setpoint: SetpointRange | None = None
    # While there are any, the window must be closed or the intake stopped.
    hazards: frozenset[str] = frozenset()
    # False while hazards cannot be ruled out: the window must not open and the intake must not speed up.
    may_increase: bool = False
    # A guided test runs, which any change would invalidate.
    is_testing: bool = False
    # The room has just started and has no state yet.
    is_starting: bool = False
    timing: ActuatorTiming = field(default_factory=ActuatorTiming)


@dataclass(frozen=True)
class RoomConditions:
    """All that a room's requests depend on, at one time."""

    options: ControlOptions
    is_automatic: bool
    outdoor: OutdoorHazards
    is_anyone_home: bool
    # The outdoor PM2.5 in μg/m³ above which the ventilator's filter lets too much through.
    max_intake_pm25: float
    # Both are None unless the room has a current state.
    context: AdviceContext | None
    advice: Advice | None
    is_testing: bool = False
    is_starting: bool = False

    def create_request(
        self, quantity: Quantity, override_level: float | None, is_shared: bool = False
    ) -> ControlRequest:
        """Create the request to an actuator of `quantity`, which other rooms also use if `is_shared`."""
        is_window = quantity is Quantity.WINDOW
        is_active = self.options.allows(quantity) and (self.is_automatic or override_level is not None)
        hazards = frozenset(map(str, self._get_hazards(quantity)))
        is_blind = is_window and not self.outdoor.is_weather_known
        if hazards:
            basis = SetpointBasis.OVERRIDE if override_level == 0 else SetpointBasis.MODEL
            setpoint: SetpointRange | None = replace(FORBIDDEN, basis=basis)
        elif is_blind and override_level != 0:
            setpoint = None
        elif override_level is not None:
            setpoint = SetpointRange.from_level(override_level, basis=SetpointBasis.OVERRIDE)
        else:
            setpoint = self._compute_setpoint(quantity) if is_active or is_shared else None
        return ControlRequest(
            is_active=is_active,
            setpoint=setpoint,
            hazards=hazards,
            may_increase=quantity is Quantity.PURIFIER or (self.context is not None and not is_blind),
            is_testing=self.is_testing and override_level is None,
            is_starting=self.is_starting and is_active,
            timing=ActuatorTiming(
                WINDOW_RUN_SECONDS if is_window else 60 * self.options.minimum_run_minutes,
                60 * self.options.manual_minutes,
            ),
        )

    def _get_hazards(self, quantity: Quantity) -> Collection[str]:
        context, outdoor = self.context, self.outdoor
        if quantity is Quantity.WINDOW:
            # Without the room's temperature, frost stands for a cold room.
            room_hazards = context.hazards if context else [Hazard.COLD] if outdoor.is_freezing else []
            return [*outdoor.active, *room_hazards, *([] if self.is_anyone_home else [NOBODY_HOME])]
        if quantity is Quantity.PURIFIER:
            return []
        if context and Hazard.SMOKE in context.hazards:
            # The room's state also weighs the smoke against very high CO₂.
            return [Hazard.SMOKE] if context.is_intake_blocked else []
        return [Hazard.SMOKE] if (outdoor.smoke_pm25 or 0.0) > self.max_intake_pm25 else []

    def _compute_setpoint(self, quantity: Quantity) -> SetpointRange | None:
        if self.context is None or self.advice is None:
            return None
        if quantity is Quantity.WINDOW:
            return compute_window_setpoint(self.context, self.advice)
        if quantity is Quantity.PURIFIER:
            return compute_purifier_setpoint(self.context)
        setpoint = compute_ventilator_setpoint(self.context)
        if setpoint and self.options.lowest_speed:
            return SetpointRange.combine(
                [setpoint, SetpointRange.from_level(self.options.lowest_speed / 100)]
            )
        return setpoint
