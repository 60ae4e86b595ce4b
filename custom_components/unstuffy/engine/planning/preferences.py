"""The user's settings that affect advice."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from enum import StrEnum

from .advice import VentilationMethod


@dataclass(frozen=True, slots=True)
class QuietHours:
    """A daily period in local time. It is empty if `start` equals `end`."""

    start: time = time(22)
    end: time = time(7)

    def __contains__(self, local_time: datetime) -> bool:
        time_of_day = local_time.time()
        if self.start <= self.end:
            return self.start <= time_of_day < self.end
        return time_of_day >= self.start or time_of_day < self.end

    def get_next_end(self, local_time: datetime) -> datetime:
        """Return the first end of the period after `local_time`."""
        end = datetime.combine(local_time.date(), self.end, local_time.tzinfo)
        return end if end > local_time else end + timedelta(days=1)


class Heating(StrEnum):
    """The heating system that replaces the heat lost by ventilation."""

    FUEL = "fuel"
    HEAT_PUMP = "heat_pump"
    ELECTRIC = "electric"
    NONE = "none"


@dataclass(frozen=True, slots=True)
class Preferences:
    """A room's settings for advice, combined with those of its building."""

    # The price of 1 kWh, in the user's currency.
    electricity_price: float = 0.30
    # The price of 1 kWh of gas, oil or district heat. None means a third of the electricity price.
    fuel_price: float | None = None
    heating: Heating = Heating.FUEL
    air_conditioned: bool = False
    quiet_hours: QuietHours = QuietHours()
    # The highest speed of a fan or purifier in quiet hours, from 0 to 1.
    quiet_speed: float = 2 / 3
    minimum_temperature: float = 16.0  # °C
    # Outdoor PM2.5 in μg/m³. Above it the US AQI passes 100: unhealthy for sensitive groups.
    smoke_threshold: float = 35.0
    is_smoke_day: bool = False
    # The building's last outdoor PM2.5 if it was smoke, otherwise 0. It replaces the room's own last
    # reading, which is saved less often. None if the building has no record.
    held_smoke_pm25: float | None = None
    night_cooling: bool = True
    # The methods that automatic control carries out, so that the user is not prompted.
    automatic_methods: frozenset[VentilationMethod] = frozenset()
    # All windows are motorised, and automatic control closes them during a hazard.
    has_window_motors: bool = False
