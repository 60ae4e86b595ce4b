"""Risk assessment of a planned event, with the limits and mitigation measures that reduce its R-Event."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from ..core.errors import UnstuffyError
from ..core.quantities import Quantity
from ..core.room_config import RoomConfig
from ..i18n.messages import MessageKey
from ..physics.airflows import AirChangeRates
from ..physics.positions import Weather
from .assumptions import (
    EMISSION_FACTORS,
    MASK_EFFICIENCIES,
    Assumptions,
    Mask,
    Pathogen,
    serialize_assumptions,
)
from .wells_riley import compute_dose, compute_infection_probability, compute_r_event

# Tuning parameter: an outbreak shrinks below 1. Half of that is reserved for the person's other contacts.
DEFAULT_TARGET = 0.5

# Limits of the inputs, and of the searches for a value that meets the target.
_MAX_HOURS = 24.0 * 14
_MAX_PEOPLE = 100_000
_MAX_AIR_CHANGES = 1000.0  # 1/h
_BISECTION_STEPS = 50

PARAMETER_OUT_OF_RANGE = MessageKey("risk.parameter_out_of_range")


@dataclass(frozen=True, slots=True)
class Event:
    """A gathering that lasts `assumptions.hours` and starts with no quanta in the air."""

    volume_m3: float
    people: int
    air_changes: float  # 1/h
    assumptions: Assumptions
    cadr_m3h: float = 0.0

    @property
    def dose(self) -> float:
        """The quanta that each person inhales."""
        clean_air_rate = self.air_changes + self.cadr_m3h / self.volume_m3
        return compute_dose(self.assumptions, self.volume_m3, clean_air_rate)

    @property
    def r_event(self) -> float:
        """The expected number of new infections."""
        return compute_r_event(self.people, self.dose)

    def replace_assumptions(self, **changes: float) -> Event:
        """Return a copy with the given fields of `assumptions` replaced."""
        return replace(self, assumptions=replace(self.assumptions, **changes))


@dataclass(frozen=True, slots=True)
class Mitigation:
    """One mitigation measure, and the R-Event if only that measure is applied."""

    name: str
    r_event: float
    added_m3h: float | None = None
    # False if the room lacks the equipment. `added_m3h` is then a default for the room's size.
    is_available: bool = True


@dataclass(frozen=True, slots=True)
class EventAssessment:
    """The risk of an event, and the changes that would meet a target R-Event."""

    r_event: float
    # With the emission factors of the weak and the strong pathogen.
    r_event_low: float
    r_event_high: float
    infection_probability: float
    target: float
    # Each of these meets the target with the other inputs unchanged. None means unlimited.
    max_people: int | None
    max_hours: float | None
    # None if no airflow up to `_MAX_AIR_CHANGES` is sufficient.
    required_clean_air_m3h: float | None
    clean_air_m3h: float
    mitigations: list[Mitigation]
    assumptions: Assumptions

    @property
    def meets_target(self) -> bool:
        """Whether the event meets the target unchanged."""
        return self.r_event <= self.target


def assess_event(
    event: Event, config: RoomConfig, rates: AirChangeRates, weather: Weather, target: float
) -> EventAssessment:
    """Assess `event` against the R-Event `target`. `config`, `rates` and `weather` size the mitigations."""
    _validate_parameters(event, target)
    probability = compute_infection_probability(event.dose)
    quanta_per_hour = event.assumptions.quanta_per_hour
    r_event_low, r_event_high = (
        event.replace_assumptions(quanta_per_hour=quanta_per_hour * EMISSION_FACTORS[pathogen]).r_event
        for pathogen in (Pathogen.WEAK, Pathogen.STRONG)
    )
    max_hours = _find_threshold(
        lambda hours: event.replace_assumptions(hours=hours).r_event > target, _MAX_HOURS
    )
    required_rate = _find_threshold(
        lambda rate: replace(event, air_changes=rate, cadr_m3h=0).r_event <= target, _MAX_AIR_CHANGES
    )
    return EventAssessment(
        r_event=event.r_event,
        r_event_low=r_event_low,
        r_event_high=r_event_high,
        infection_probability=probability,
        target=target,
        max_people=1 + math.floor(target / probability) if probability * _MAX_PEOPLE > target else None,
        max_hours=max_hours,
        required_clean_air_m3h=None if required_rate is None else required_rate * event.volume_m3,
        clean_air_m3h=event.air_changes * event.volume_m3 + event.cadr_m3h,
        mitigations=_evaluate_airflows(event, config, rates, weather) + _evaluate_masks(event),
        assumptions=event.assumptions,
    )


def serialize_assessment(assessment: EventAssessment) -> dict[str, Any]:
    """Return the output of `unstuffy risk --json`, which the action `assess_event` extends."""
    return {
        "r_event": assessment.r_event,
        "r_event_low": assessment.r_event_low,
        "r_event_high": assessment.r_event_high,
        "infection_probability": assessment.infection_probability,
        "target": assessment.target,
        "meets_target": assessment.meets_target,
        "most_people": assessment.max_people,
        "longest_hours": assessment.max_hours,
        "clean_air_needed_m3h": assessment.required_clean_air_m3h,
        "clean_air_m3h": assessment.clean_air_m3h,
        "measures": [
            {
                "name": mitigation.name,
                "r_event": mitigation.r_event,
                "added_m3h": mitigation.added_m3h,
                "available": mitigation.is_available,
            }
            for mitigation in assessment.mitigations
        ],
        "assumptions": serialize_assumptions(assessment.assumptions),
    }


def _find_threshold(predicate: Callable[[float], bool], maximum: float) -> float | None:
    """Bisect for the value above which the monotonic `predicate` is true. None if that exceeds `maximum`."""
    if not predicate(maximum):
        return None
    low, high = 0.0, maximum
    for _ in range(_BISECTION_STEPS):
        midpoint = (low + high) / 2
        low, high = (low, midpoint) if predicate(midpoint) else (midpoint, high)
    return low


def _evaluate_airflows(
    event: Event, config: RoomConfig, rates: AirChangeRates, weather: Weather
) -> list[Mitigation]:
    equipment = frozenset({Quantity.FAN, Quantity.PURIFIER})
    default_rates = AirChangeRates.from_defaults(
        RoomConfig.from_defaults(config.type, equipment, event.volume_m3)
    )
    has_fan, has_purifier = bool(config.ventilator), bool(config.purifier)
    return [
        Mitigation(
            name,
            replace(event, air_changes=event.air_changes + added_rate).r_event,
            added_rate * event.volume_m3,
            is_available,
        )
        for name, added_rate, is_available in (
            ("window_tilted", rates.tilted.value * weather.window_drive, True),
            ("window_open", rates.window.value * weather.window_drive, True),
            ("fan", (rates if has_fan else default_rates).fan[-1].value, has_fan),
            ("purifier", (rates if has_purifier else default_rates).purifier.value, has_purifier),
        )
        if added_rate
    ]


def _evaluate_masks(event: Event) -> list[Mitigation]:
    return [
        Mitigation(
            f"{mask}_masks",
            event.replace_assumptions(
                outward_mask_efficiency=efficiency, inward_mask_efficiency=efficiency
            ).r_event,
        )
        for mask in (Mask.SURGICAL, Mask.FFP2)
        if (efficiency := MASK_EFFICIENCIES[mask]) > event.assumptions.inward_mask_efficiency
    ]


def _validate_parameters(event: Event, target: float) -> None:
    assumptions = event.assumptions
    for name, value, minimum, maximum in (
        ("people", event.people, 1, _MAX_PEOPLE),
        ("hours", assumptions.hours, 0.01, _MAX_HOURS),
        ("air changes", event.air_changes, 0, _MAX_AIR_CHANGES),
        ("CADR", event.cadr_m3h, 0, 1e7),
        ("quanta", assumptions.quanta_per_hour, 0, 1e5),
        ("breathing", assumptions.breathing_m3h, 0.01, 10),
        ("deposition", assumptions.deposition_rate, 0, 100),
        ("decay", assumptions.decay_rate, 0, 100),
        ("mask out", assumptions.outward_mask_efficiency, 0, 1),
        ("mask in", assumptions.inward_mask_efficiency, 0, 1),
        ("target", target, 0.001, 1000),
    ):
        if not minimum <= value <= maximum:
            raise UnstuffyError(
                PARAMETER_OUT_OF_RANGE(name=name, minimum=minimum, maximum=maximum, value=value)
            )
