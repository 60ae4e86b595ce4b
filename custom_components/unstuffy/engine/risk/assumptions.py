"""Parameters of the Wells-Riley model that no sensor measures, and their presets."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from ..core.room_config import ROOM_TYPE_DEFAULTS, RoomType


class Activity(StrEnum):
    """The occupants' activity, which sets the emission rate and the breathing rate."""

    SLEEPING = "sleeping"
    QUIET_WORK = "quiet_work"
    LESSON = "lesson"
    CONVERSATION = "conversation"
    PARTY = "party"
    SINGING = "singing"
    EXERCISE = "exercise"


class Pathogen(StrEnum):
    """The infectiousness class, which scales the emission rate."""

    WEAK = "weak"
    TYPICAL = "typical"
    STRONG = "strong"


class Mask(StrEnum):
    """The mask type that all occupants wear."""

    NONE = "none"
    CLOTH = "cloth"
    SURGICAL = "surgical"
    FFP2 = "ffp2"


class _ActivityRates(NamedTuple):
    quanta_per_hour: float
    breathing_m3h: float


# Literature values: SARS-CoV-2 emission rates in quanta/h, as commonly quoted from Buonanno, Morawska and
# Stabile (2020). They were not checked against the original.
_RESTING_SILENT, _RESTING_SPEAKING, _RESTING_LOUD = 2.0, 9.4, 60.5
_ACTIVE_SILENT, _ACTIVE_SPEAKING = 5.6, 26.3
# Literature values: CAiMIRA's breathing rates in m³/h, and its inward mask efficiencies from 0 to 1.
_SEATED_M3H, _STANDING_M3H, _MODERATE_ACTIVITY_M3H = 0.51, 0.57, 1.78
MASK_EFFICIENCIES = {Mask.NONE: 0.0, Mask.CLOTH: 0.225, Mask.SURGICAL: 0.5, Mask.FFP2: 0.865}

# Standard: ASHRAE 241's equivalent clean airflow (outdoor air plus air cleaners) in L/s per person, as
# commonly quoted.
REQUIRED_CLEAN_AIR: dict[RoomType, float] = dict.fromkeys(RoomType, 15.0) | {
    RoomType.PRIMARY_CLASSROOM: 20.0,
    RoomType.CLASSROOM: 20.0,
    RoomType.LECTURE_HALL: 25.0,
    RoomType.DINING_ROOM: 30.0,
    RoomType.GYM: 40.0,
}

# Tuning parameters: the time fractions of speaking, and the breathing rate during sleep.
_ACTIVITY_RATES = {
    Activity.SLEEPING: _ActivityRates(_RESTING_SILENT, 0.3),
    Activity.QUIET_WORK: _ActivityRates(0.9 * _RESTING_SILENT + 0.1 * _RESTING_SPEAKING, _SEATED_M3H),
    Activity.LESSON: _ActivityRates(0.6 * _RESTING_SILENT + 0.4 * _RESTING_SPEAKING, _SEATED_M3H),
    Activity.CONVERSATION: _ActivityRates(_RESTING_SPEAKING, _SEATED_M3H),
    Activity.PARTY: _ActivityRates(0.7 * _RESTING_SPEAKING + 0.3 * _RESTING_LOUD, _STANDING_M3H),
    Activity.SINGING: _ActivityRates(_RESTING_LOUD, _STANDING_M3H),
    Activity.EXERCISE: _ActivityRates(0.7 * _ACTIVE_SILENT + 0.3 * _ACTIVE_SPEAKING, _MODERATE_ACTIVITY_M3H),
}
# Tuning parameters: other published emission rates are 15 times lower, and individuals can emit far more.
EMISSION_FACTORS = {Pathogen.WEAK: 1 / 15, Pathogen.TYPICAL: 1.0, Pathogen.STRONG: 5.0}
_DEFAULT_ACTIVITIES: dict[RoomType, Activity] = dict.fromkeys(RoomType, Activity.CONVERSATION) | {
    RoomType.BEDROOM: Activity.SLEEPING,
    RoomType.BATHROOM: Activity.QUIET_WORK,
    RoomType.OFFICE: Activity.QUIET_WORK,
    RoomType.LECTURE_HALL: Activity.QUIET_WORK,
    RoomType.PRIMARY_CLASSROOM: Activity.LESSON,
    RoomType.CLASSROOM: Activity.LESSON,
    RoomType.GYM: Activity.EXERCISE,
}


@dataclass(frozen=True, slots=True)
class Assumptions:
    """The numerical parameters of the Wells-Riley model."""

    quanta_per_hour: float  # emission rate of the one infectious person
    breathing_m3h: float
    hours: float  # exposure duration
    outward_mask_efficiency: float = 0.0  # 0 to 1
    inward_mask_efficiency: float = 0.0  # 0 to 1
    deposition_rate: float = 0.3  # 1/h
    decay_rate: float = 0.63  # 1/h, loss of infectivity

    @property
    def net_emission_rate(self) -> float:
        """The emission rate after the mask, in quanta/h."""
        return self.quanta_per_hour * (1 - self.outward_mask_efficiency)

    @property
    def net_breathing_m3h(self) -> float:
        """The breathing rate of one person, reduced by the fraction of quanta that the mask filters."""
        return self.breathing_m3h * (1 - self.inward_mask_efficiency)

    @property
    def natural_loss_rate(self) -> float:
        """The loss rate of quanta without ventilation or filtration, in 1/h."""
        return self.deposition_rate + self.decay_rate


def serialize_assumptions(assumptions: Assumptions) -> dict[str, float]:
    """Return the `assumptions` object of action responses and `--json` output."""
    return {
        "quanta": assumptions.quanta_per_hour,
        "breathing_m3h": assumptions.breathing_m3h,
        "hours": assumptions.hours,
        "mask_out": assumptions.outward_mask_efficiency,
        "mask_in": assumptions.inward_mask_efficiency,
        "deposition": assumptions.deposition_rate,
        "decay": assumptions.decay_rate,
    }


@dataclass(frozen=True, slots=True)
class Presets:
    """The user's selection. `activity` and `hours` default to the values of the room type."""

    activity: Activity | None = None
    pathogen: Pathogen = Pathogen.TYPICAL
    mask: Mask = Mask.NONE
    hours: float | None = None
    # Overrides the emission rate that `activity` and `pathogen` give.
    quanta_per_hour: float | None = None

    def get_activity(self, room_type: RoomType) -> Activity:
        """Return the selected activity, or the default of `room_type`."""
        return self.activity or _DEFAULT_ACTIVITIES[room_type]

    def build_assumptions(self, room_type: RoomType) -> Assumptions:
        """Resolve the selection to numerical parameters. A mask has the same efficiency both ways."""
        rates = _ACTIVITY_RATES[self.get_activity(room_type)]
        preset_quanta = rates.quanta_per_hour * EMISSION_FACTORS[self.pathogen]
        return Assumptions(
            quanta_per_hour=preset_quanta if self.quanta_per_hour is None else self.quanta_per_hour,
            breathing_m3h=rates.breathing_m3h,
            hours=ROOM_TYPE_DEFAULTS[room_type].stay_hours if self.hours is None else self.hours,
            outward_mask_efficiency=MASK_EFFICIENCIES[self.mask],
            inward_mask_efficiency=MASK_EFFICIENCIES[self.mask],
        )
