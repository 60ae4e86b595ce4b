"""A simulated room's boundary conditions: occupancy and weather. All numbers are tuning parameters."""

import math
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np

from unstuffy.core.room_config import ROOM_TYPE_DEFAULTS, RoomType

# (start hour, end hour, probability on a workday, probability on a weekend day)
_Period = tuple[float, float, float, float]
_LESSONS: tuple[_Period, ...] = (
    (8, 9.5, 0.95, 0),
    (9.8, 11.3, 0.9, 0),
    (11.6, 13.1, 0.85, 0),
    (14, 15.5, 0.5, 0),
)
_MEALS: tuple[_Period, ...] = ((7, 7.7, 0.9, 0.5), (12, 13, 0.4, 0.8), (18, 19.3, 0.9, 0.9))
_PERIODS: dict[RoomType, tuple[_Period, ...]] = {
    RoomType.BEDROOM: ((-1.3, 6.8, 0.97, 0.9), (14, 15, 0.05, 0.25)),
    RoomType.LIVING_ROOM: ((7, 7.8, 0.6, 0.2), (10, 15, 0.15, 0.7), (18, 22.5, 0.85, 0.8)),
    RoomType.KITCHEN: _MEALS,
    RoomType.BATHROOM: ((6.8, 7.3, 0.95, 0.6), (22, 22.4, 0.9, 0.9)),
    RoomType.OFFICE: ((8.5, 12.2, 0.9, 0.03), (13, 17.3, 0.85, 0.03)),
    RoomType.MEETING_ROOM: ((9, 10, 0.5, 0), (10.5, 12, 0.5, 0), (14, 15, 0.5, 0), (15.5, 17, 0.3, 0)),
    RoomType.DINING_ROOM: ((11.5, 13.5, 1, 0),),
    RoomType.OTHER: _MEALS,
}
_SCHOOL_ROOM_TYPES = (RoomType.PRIMARY_CLASSROOM, RoomType.CLASSROOM, RoomType.LECTURE_HALL, RoomType.GYM)


class OccupancySchedule:
    """A room type's typical occupancy, with a time offset for each seed and random jitter for each day."""

    def __init__(self, room_type: RoomType, seed: int, people: int | None = None) -> None:
        self._typical_periods = _LESSONS if room_type in _SCHOOL_ROOM_TYPES else _PERIODS[room_type]
        self._jitter_hours = 0.04 if room_type in _SCHOOL_ROOM_TYPES else 0.4
        self._max_occupants = people or ROOM_TYPE_DEFAULTS[room_type].people
        self._seed = seed
        self._offset_hours = np.random.default_rng(seed).normal(0, 0.5)
        self._periods_by_day: dict[int, list[tuple[float, float, int]]] = {}

    def get_occupants(self, time: datetime) -> int:
        """Return the number of occupants at the local `time`."""
        hour = time.hour + time.minute / 60
        today = time.toordinal()
        return sum(
            count
            # A period with a negative start hour begins on the previous evening.
            for day, hour_of_day in ((today, hour), (today + 1, hour - 24))
            for start, end, count in self._get_periods(day)
            if start <= hour_of_day < end
        )

    def _get_periods(self, day: int) -> list[tuple[float, float, int]]:
        """Return (start hour, end hour, occupants) for each occupied period of the ordinal `day`."""
        if day not in self._periods_by_day:
            rng = np.random.default_rng([self._seed, day])
            is_weekend = date.fromordinal(day).weekday() >= 5
            shift = self._offset_hours + is_weekend
            self._periods_by_day[day] = [
                (
                    start + shift + rng.normal(0, self._jitter_hours),
                    end + shift + rng.normal(0, self._jitter_hours),
                    max(1, int(rng.binomial(self._max_occupants, 0.88))),
                )
                for start, end, workday_probability, weekend_probability in self._typical_periods
                if rng.random() < (weekend_probability if is_weekend else workday_probability)
            ]
        return self._periods_by_day[day]


@dataclass(frozen=True, slots=True)
class OutdoorConditions:
    """The outdoor conditions at one time."""

    temperature: float = 11.0  # °C
    humidity: float = 75.0  # %
    wind_speed: float = 3.0  # m/s
    pm25: float = 8.0  # μg/m³
    co2: float = 430.0  # ppm


class Climate:
    """A temperate northern climate: annual and daily cycles, plus random sinusoids of 0.7 to 9 days."""

    def __init__(self, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self._periods = rng.uniform(0.7, 9, (4, 3)) * 86400 / math.tau
        self._phases = rng.uniform(0, math.tau, (4, 3))

    def get_conditions(self, time: datetime) -> OutdoorConditions:
        """Return the outdoor conditions at the local `time`."""
        anomalies = np.sin(time.timestamp() / self._periods + self._phases).mean(1).tolist()
        temperature_anomaly, humidity_anomaly, wind_anomaly, pm25_anomaly = anomalies
        season = -math.cos(math.tau * (time.timetuple().tm_yday - 20) / 365)
        daytime = -math.cos(math.tau * (time.hour + time.minute / 60 - 4) / 24)
        return OutdoorConditions(
            temperature=10.5 + 9 * season + (3.5 + 1.5 * season) * daytime + 6 * temperature_anomaly,
            humidity=min(75 - 8 * season - 12 * daytime + 15 * humidity_anomaly, 100),
            wind_speed=3 * math.exp(1.2 * wind_anomaly),
            pm25=8 * math.exp(1.3 * pm25_anomaly - 0.25 * season),
            co2=430 - 8 * daytime,
        )
