"""The planner's enumerations and results."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum

from ..core.types import FloatArray
from ..i18n.messages import Message
from ..physics.positions import ActuatorPositions


class Action(StrEnum):
    """The action that the user is advised to take."""

    NONE = "none"
    OPEN_WINDOW = "open_window"
    KEEP_OPEN = "keep_open"
    CLOSE_WINDOW = "close_window"
    KEEP_CLOSED = "keep_closed"
    RUN_FAN = "run_fan"
    STOP_FAN = "stop_fan"
    RUN_PURIFIER = "run_purifier"
    OPEN_DOOR = "open_door"
    # A short airing despite an active hazard, because CO₂ is critical.
    AIR_BRIEFLY = "air_briefly"


# The actions that ask the user to start something.
PROMPT_ACTIONS = frozenset(
    {Action.OPEN_WINDOW, Action.AIR_BRIEFLY, Action.OPEN_DOOR, Action.RUN_FAN, Action.RUN_PURIFIER}
)


class AirQualityIssue(StrEnum):
    """A problem of the indoor air, in descending priority."""

    STUFFY = "stuffy"
    PARTICLES = "particles"
    DAMP = "damp"
    STUFFY_SOON = "stuffy_soon"
    HOT = "hot"


class Hazard(StrEnum):
    """A condition that forbids an open window, in descending severity."""

    SMOKE = "smoke"
    STORM = "storm"
    RAIN = "rain"
    COLD = "cold"


class VentilationMethod(StrEnum):
    """The primary action of a plan."""

    WAIT = "wait"
    REST = "rest"
    WINDOW = "window"
    TILT = "tilt"
    CROSS = "cross"
    DOOR = "door"
    FAN = "fan"
    PURIFIER = "purifier"


@dataclass(frozen=True, slots=True)
class Plan:
    """Target positions of a room's openings and equipment."""

    method: VentilationMethod = VentilationMethod.WAIT
    positions: ActuatorPositions = field(default_factory=ActuatorPositions)
    # The duration after which the window is closed. None means that the positions are permanent.
    minutes: int | None = None

    @property
    def id(self) -> str:
        """The public identifier, such as `window_10`, `fan_67` or `door_purifier_100` (minutes, percent)."""
        if self.method in (VentilationMethod.WAIT, VentilationMethod.REST):
            return self.method.value
        amount = round(100 * self.positions.fan) if self.method is VentilationMethod.FAN else self.minutes
        parts: list[object] = [] if self.method is VentilationMethod.PURIFIER else [self.method, amount]
        if self.positions.purifier:
            parts += [VentilationMethod.PURIFIER, round(100 * self.positions.purifier)]
        return "_".join(str(part) for part in parts if part)


@dataclass(frozen=True, slots=True)
class NightOutlook:
    """The CO₂ prediction for a bedroom's coming night, and the plan that lowers its peak."""

    # The day on which the night ends.
    morning: date
    peak_ppm: float
    hours_above_limit: float
    # None if no plan is necessary, or none lowers the peak.
    plan: Plan | None
    peak_with_plan_ppm: float | None
    message: Message


@dataclass(frozen=True, slots=True)
class NightSummary:
    """The measured CO₂ statistics of a bedroom's last night."""

    morning: date
    peak_ppm: float
    mean_ppm: float
    hours_above_limit: float
    message: Message


@dataclass(frozen=True, slots=True)
class Advice:
    """The planner's decision and its reason."""

    # None if no action is advised and the CO₂ source, or every air source, has no usable reading.
    action: Action | None = Action.NONE
    reason: Message | None = None
    # The advised or remaining duration of the airing.
    minutes: int | None = None
    # A hazard or frost at an open window or intake. Urgent advice overrides quiet hours.
    is_urgent: bool = False
    plan: Plan = Plan()
    issue: AirQualityIssue | None = None
    hazard: Hazard | None = None
    # The quantities that this advice depends on and that have no reading.
    unchecked: tuple[str, ...] = ()
    # The CO₂ or PM2.5 value comes from a virtual sensor.
    is_estimated: bool = False
    # The window has been open for `ASSESSMENT_MINUTES` without a significant improvement.
    is_ineffective: bool = False
    # The equipment is already in the advised position, or automatic control will move it.
    is_in_progress: bool = False
    # A presence sensor or occupant count reports an empty room, and no arrival is forecast.
    is_vacant: bool = False
    # Only in bedrooms: from an hour before the quiet hours until their end, and for five hours after it.
    night_outlook: NightOutlook | None = None
    night_summary: NightSummary | None = None


@dataclass(frozen=True, slots=True)
class PlanOption:
    """A plan with its predicted effects over the next two hours."""

    plan: Plan
    name: Message
    reason: Message
    # The plan resolves all active issues.
    is_effective: bool
    # The hazard that forbids the plan.
    blocking_hazard: Hazard | None
    # Five-minute steps; index 0 is five minutes ahead. None if the quantity has no initial value.
    co2: FloatArray | None  # ppm
    pm25: FloatArray | None  # μg/m³
    humidity: FloatArray | None  # %
    temperature: FloatArray | None  # °C
    temperature_drop: float  # K
    r_event: float | None
    # Fan electricity, plus the energy to heat or cool the incoming air.
    kwh: float
    cost: float


@dataclass(frozen=True, slots=True)
class Recommendation:
    """The advice with its plan, and the alternative plans from best to worst."""

    advice: Advice
    best: PlanOption
    alternatives: tuple[PlanOption, ...]
