"""A room's configuration, and the defaults of each room type."""

from dataclasses import dataclass
from enum import StrEnum

from .quantities import Quantity
from .units import VocKind

# Persily and de Jonge (2017): L/s of CO₂ per MJ/day of basal metabolic rate and per met, corrected to 20 °C.
_CO2_LITRES_PER_SECOND = 0.000484 * 1.073
# Basal metabolic rates in MJ/day from the same paper, averaged over both sexes: ages 6-10, 11-15 and 21-39.
CHILD_BMR = (5.14 + 4.73) / 2
TEENAGER_BMR = (7.02 + 6.03) / 2
ADULT_BMR = (8.24 + 6.49 + 7.83 + 6.08) / 4


def calculate_co2_generation(bmr: float, met: float) -> float:
    """Return one person's CO₂ generation rate in m³/h, after Persily and de Jonge (2017).

    `bmr` is the basal metabolic rate in MJ/day, and `met` the activity as a multiple of it.
    """
    return _CO2_LITRES_PER_SECOND * bmr * met * 3.6


class RoomType(StrEnum):
    """What a room is used for."""

    BEDROOM = "bedroom"
    LIVING_ROOM = "living_room"
    KITCHEN = "kitchen"
    BATHROOM = "bathroom"
    OFFICE = "office"
    MEETING_ROOM = "meeting_room"
    PRIMARY_CLASSROOM = "primary_classroom"
    CLASSROOM = "classroom"
    LECTURE_HALL = "lecture_hall"
    DINING_ROOM = "dining_room"
    GYM = "gym"
    OTHER = "other"


@dataclass(frozen=True)
class RoomTypeDefaults:
    """The default parameters of a room type. Except for the limit, they are this project's assumptions."""

    volume_m3: float
    people: int
    # The occupants' activity, as a multiple of the basal metabolic rate `bmr` (MJ/day).
    met: float
    stay_hours: float
    bmr: float = ADULT_BMR
    # Standard: the German Environment Agency's guide value.
    co2_limit_ppm: float = 1000.0


ROOM_TYPE_DEFAULTS: dict[RoomType, RoomTypeDefaults] = {
    RoomType.BEDROOM: RoomTypeDefaults(35, people=2, met=1.0, stay_hours=8),
    RoomType.LIVING_ROOM: RoomTypeDefaults(70, people=3, met=1.3, stay_hours=3),
    RoomType.KITCHEN: RoomTypeDefaults(35, people=2, met=1.8, stay_hours=1),
    RoomType.BATHROOM: RoomTypeDefaults(18, people=1, met=1.6, stay_hours=0.5),
    RoomType.OFFICE: RoomTypeDefaults(50, people=2, met=1.4, stay_hours=8),
    RoomType.MEETING_ROOM: RoomTypeDefaults(80, people=8, met=1.4, stay_hours=1),
    RoomType.PRIMARY_CLASSROOM: RoomTypeDefaults(180, people=25, met=1.5, stay_hours=5, bmr=CHILD_BMR),
    RoomType.CLASSROOM: RoomTypeDefaults(190, people=26, met=1.4, stay_hours=6, bmr=TEENAGER_BMR),
    RoomType.LECTURE_HALL: RoomTypeDefaults(900, people=100, met=1.3, stay_hours=1.5),
    RoomType.DINING_ROOM: RoomTypeDefaults(450, people=50, met=1.5, stay_hours=1),
    RoomType.GYM: RoomTypeDefaults(2200, people=25, met=4.0, stay_hours=1.5, co2_limit_ppm=1200),
    RoomType.OTHER: RoomTypeDefaults(60, people=2, met=1.3, stay_hours=4),
}

# Tuning parameters: the assumed size of equipment whose flow is neither configured nor measured yet.
ASSUMED_M3H_PER_PERSON = 30.0
ASSUMED_AIR_CHANGES = 2.5
ASSUMED_WATTS_PER_M3H = 0.3


@dataclass(frozen=True)
class Ventilator:
    """A fan that supplies outdoor air. Flow and power are those at full speed."""

    flow_m3h: float
    power_w: float
    # Fractions from 0 to 1.
    filter_efficiency: float = 0.0
    heat_recovery: float = 0.0
    # The device's non-zero speeds from 0 to 1, ascending. None means that the speed is continuous.
    levels: tuple[float, ...] | None = None


@dataclass(frozen=True)
class Purifier:
    """An air cleaner. The clean air delivery rate and power are those at full speed."""

    cadr_m3h: float
    power_w: float
    # The device's non-zero speeds from 0 to 1, ascending. None means that the speed is continuous.
    levels: tuple[float, ...] | None = None


@dataclass(frozen=True)
class RoomConfig:
    """The configuration of a room."""

    type: RoomType
    volume_m3: float
    co2_limit_ppm: float
    # The quantities that have a source.
    measured_quantities: frozenset[Quantity] = frozenset()
    # The total opening area with all windows wide open; 0 if none can be opened.
    window_area_m2: float = 0.5
    ventilator: Ventilator | None = None
    purifier: Purifier | None = None
    voc_kind: VocKind = VocKind.PARTS
    # Standard: the WHO's 2021 guideline for the 24-hour mean, in μg/m³.
    pm25_limit: float = 15.0

    @classmethod
    def from_defaults(
        cls,
        room_type: RoomType = RoomType.OTHER,
        measured_quantities: frozenset[Quantity] = frozenset(),
        volume_m3: float | None = None,
    ) -> RoomConfig:
        """Return the defaults of `room_type`, with a fan or purifier if `measured_quantities` has one."""
        defaults = ROOM_TYPE_DEFAULTS[room_type]
        volume = volume_m3 or defaults.volume_m3
        occupant_flow = ASSUMED_M3H_PER_PERSON * defaults.people * volume / defaults.volume_m3
        flow = max(ASSUMED_AIR_CHANGES * volume, occupant_flow)
        watts = ASSUMED_WATTS_PER_M3H * flow
        return cls(
            room_type,
            volume,
            defaults.co2_limit_ppm,
            measured_quantities,
            window_area_m2=volume / 70,
            ventilator=Ventilator(flow, watts) if Quantity.FAN in measured_quantities else None,
            purifier=Purifier(1.5 * flow, watts) if Quantity.PURIFIER in measured_quantities else None,
        )

    @property
    def type_defaults(self) -> RoomTypeDefaults:
        """The defaults of the room's type."""
        return ROOM_TYPE_DEFAULTS[self.type]

    @property
    def co2_per_person_m3h(self) -> float:
        """One occupant's CO₂ generation rate in m³/h."""
        return calculate_co2_generation(self.type_defaults.bmr, self.type_defaults.met)

    @property
    def ppm_per_person_hour(self) -> float:
        """One occupant's CO₂ generation rate in ppm/h of the room's volume."""
        return self.co2_per_person_m3h * 1e6 / self.volume_m3
