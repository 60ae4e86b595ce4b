"""The output of the risk stage, which the planner and the entities read."""

from dataclasses import dataclass
from enum import StrEnum

from ..core.types import FloatArray
from ..physics.mass_balance import Rate
from ..timeseries.frame import STEP_HOURS
from .assumptions import Assumptions
from .wells_riley import accumulate_r_event, compute_step_doses

# Tuning parameters: the upper limits of the relative dose for the levels.
_MAX_LOW_DOSE = 1.5
_MAX_ELEVATED_DOSE = 3.0


class RiskLevel(StrEnum):
    """The class of the relative dose, in ascending order."""

    NONE = "none"
    LOW = "low"
    ELEVATED = "elevated"
    HIGH = "high"


def classify_relative_dose(relative_dose: float | None) -> RiskLevel:
    """Return the level of a `Risk.relative_dose`."""
    if relative_dose is None:
        return RiskLevel.NONE
    if relative_dose > _MAX_ELEVATED_DOSE:
        return RiskLevel.HIGH
    return RiskLevel.ELEVATED if relative_dose > _MAX_LOW_DOSE else RiskLevel.LOW


@dataclass(frozen=True, slots=True)
class Risk:
    """The airborne infection risk of a room, given that one occupant is infectious."""

    # Expected new infections over `assumptions.hours` at the current conditions.
    r_event: float
    assumptions: Assumptions
    volume_m3: float
    people: int
    # Since the start of the occupancy period. None if the period has a gap in the CO₂ readings.
    accumulated_r_event: float | None = None
    # The dose divided by the dose at ASHRAE 241's clean airflow. None with fewer than two occupants.
    relative_dose: float | None = None
    level: RiskLevel = RiskLevel.NONE
    # The fraction of the inhaled air that has been exhaled before.
    rebreathed_fraction: float = 0.0
    # Outdoor plus purified air in L/s. None in an empty room.
    clean_air_per_person: float | None = None
    # The current concentration.
    quanta_m3: float = 0.0

    def predict_r_event(self, clean_air_rates: FloatArray, people: Rate | None = None) -> FloatArray:
        """Return the R-Event from now to the end of each candidate schedule.

        `clean_air_rates` is air changes plus CADR / volume in 1/h, with five-minute steps on the last axis.
        `people` broadcasts against it, and defaults to the current occupant count.
        """
        people = self.people if people is None else people
        doses = compute_step_doses(
            self.assumptions, self.volume_m3, clean_air_rates, people, STEP_HOURS, self.quanta_m3
        )
        return accumulate_r_event(people, doses)[..., -1]
