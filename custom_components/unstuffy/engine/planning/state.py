"""The stored state of an `Advisor`. The fields are documented on the classes that they belong to."""

from dataclasses import dataclass

from ..core.schema import Schema
from .advice import Action, AirQualityIssue, Hazard, VentilationMethod


@dataclass(frozen=True)
class WindowOpeningState(Schema):
    """The stored form of `WindowOpening`."""

    opened_at: float
    initial_co2: float | None
    initial_pm25: float | None
    initial_vapour: float | None
    expires_at: float | None
    is_inferred: bool
    reminded_at: float | None
    was_needed: bool
    is_for_particles: bool
    untimed_position: float | None
    min_co2: float | None
    is_contradicted: bool
    is_short: bool
    unavailable_since: float | None


@dataclass(frozen=True)
class DisturbanceObserverState(Schema):
    """The stored form of `DisturbanceObserver`."""

    generation_ppm_h: float | None
    is_co2_falling: bool
    mean_outdoor_celsius: float | None
    background_pm25: float | None
    last_pm25: float
    last_co2: float
    last_co2_at: float
    retained_fraction: float
    unit_response: float
    air_changes: float
    mean_error_ppm: float


@dataclass(frozen=True)
class Co2ExtrapolatorState(Schema):
    """The stored form of `Co2Extrapolator`."""

    reading: float | None
    read_at: float
    co2: float | None
    co2_at: float
    loss: float
    gain: float


@dataclass(frozen=True)
class SmokeTrackerState(Schema):
    """The stored form of `SmokeTracker`."""

    held_pm25: float | None
    suspected_pm25: float
    suspected_until: float


@dataclass(frozen=True)
class AdviceDebouncerState(Schema):
    """The stored form of `AdviceDebouncer`."""

    changed_at: float
    discrete_key: str
    readings: dict[str, float]
    interrupted_at: float
    interrupted_by: str
    interrupted_humidity: float


@dataclass(frozen=True)
class PlanState(Schema):
    """The stored form of `Plan`."""

    method: VentilationMethod
    window: float
    door: float
    fan: float
    purifier: float
    minutes: int | None


@dataclass(frozen=True)
class AdvisorState(Schema):
    """All that an `Advisor` needs to continue after a restart."""

    observer: DisturbanceObserverState
    extrapolator: Co2ExtrapolatorState
    smoke: SmokeTrackerState
    debouncer: AdviceDebouncerState
    opening: WindowOpeningState | None
    # The last advice.
    action: Action | None
    issue: AirQualityIssue | None
    plan: PlanState
    # The active issues and hazards, for their hysteresis.
    issues: tuple[AirQualityIssue, ...]
    hazards: tuple[Hazard, ...]
