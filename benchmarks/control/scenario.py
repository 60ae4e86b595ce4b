"""Simulated rooms with measured occupant counts, and the metrics of a controller in them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from simulation.air import AIR_WH_PER_M3K, Imperfections, SimulatedAir
from simulation.environment import Climate, OutdoorConditions
from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import ROOM_TYPE_DEFAULTS, RoomConfig, RoomType, Ventilator
from unstuffy.core.types import Estimate, FloatArray
from unstuffy.physics.airflows import FAN_SPEEDS, AirChangeRates
from unstuffy.physics.mass_balance import PPM_PER_FRACTION
from unstuffy.physics.positions import ActuatorPositions
from unstuffy.timeseries.frame import STEP_MINUTES, STEPS_PER_DAY

# A Monday. Each of the four weeks has the weather of another season.
START = datetime(2031, 1, 6, tzinfo=UTC)
SEASON_COUNT, DAYS_PER_SEASON = 4, 7
LIMIT_PPM = 1000.0
# The fan holds this excess over outdoors in a nearly full room, so that hysteresis reaches its lower level.
DESIGN_EXCESS_PPM = 370.0
LEVELS = tuple(step / 10 for step in range(11))
MEASURED_QUANTITIES = frozenset(
    {Quantity.CO2, Quantity.FAN, Quantity.TEMPERATURE, Quantity.OUTDOOR_TEMPERATURE}
)


@dataclass(frozen=True)
class Case:
    """A room, and how its configuration differs from the truth."""

    type: RoomType
    occupancy_file: str
    heat_recovery: float
    watts_per_m3h: float
    leakage: float  # 1/h
    # The configured values as multiples of the true ones.
    volume_factor: float
    flow_factor: float
    imperfections: Imperfections


CASES = (
    Case(
        RoomType.OFFICE,
        "robod/room3",
        0.0,
        0.25,
        0.25,
        0.8,
        1.3,
        Imperfections(0.2, 8, 4, 8, generation_factor=1.1),
    ),
    Case(RoomType.CLASSROOM, "sdu_2017/22-511-2", 0.8, 0.45, 0.3, 1.2, 0.8, Imperfections(0.3, 12, 3, 10)),
    Case(
        RoomType.LECTURE_HALL,
        "sdu_2018/room1",
        0.7,
        0.45,
        0.15,
        0.9,
        1.25,
        Imperfections(0.25, 6, 2, 8, 0, 0.9),
    ),
)


@dataclass(frozen=True)
class Metrics:
    """A controller's totals over the four weeks."""

    ppm_hours: float
    kwh: float
    switches: int


class Meter:
    """Holds each reading until the next one is due."""

    def __init__(self, air: SimulatedAir, interval_minutes: int) -> None:
        self.air = air
        self._interval_minutes = interval_minutes
        self._report_index = -1
        self._readings: dict[Quantity, float] = {}

    def read(self, minute: int) -> dict[Quantity, float]:
        """Return the readings at `minute`."""
        # The offset keeps the reports out of phase with the five-minute steps.
        if (index := (minute + 2) // self._interval_minutes) != self._report_index:
            self._report_index, self._readings = index, self.air.read_sensors()
        return self._readings


# Takes the minute, the meter and the fan's level, and returns the new level.
Controller = Callable[[int, Meter, float], float]


def load_occupant_counts(path: Path) -> FloatArray:
    """Return four weeks of five-minute counts: a recording's occupied days in turn, and empty weekends."""
    table = pd.read_csv(path, usecols=["time", "occupants"], parse_dates=["time"], index_col="time")
    counts, days = table["occupants"], []
    for _, day in counts.dropna().groupby(lambda time: time.date()):
        times = pd.DatetimeIndex(day.index)
        step_means = day.groupby((times.hour * 60 + times.minute) // STEP_MINUTES).mean()
        occupants = step_means.reindex(range(STEPS_PER_DAY), fill_value=0).round().to_numpy(copy=True)
        # Counting cameras leave residual counts, which would penalize only the occupancy controller.
        occupants[occupants <= 0.05 * counts.max()] = 0
        occupants[: 6 * 12] = occupants[22 * 12 :] = 0
        if np.count_nonzero(occupants) >= 24:
            days.append(occupants)
    day_count = SEASON_COUNT * DAYS_PER_SEASON
    workdays = (days[index % len(days)] for index in range(day_count))
    return np.concatenate(
        [next(workdays) if day % 7 < 5 else np.zeros(STEPS_PER_DAY) for day in range(day_count)]
    )


class Scenario:
    """The occupancy, weather and equipment of one case, which are the same for all controllers."""

    def __init__(self, case: Case, directory: Path, meter_minutes: int = 1, on_off: bool = False) -> None:
        self.case = case
        self.meter_minutes = meter_minutes
        self.levels = (0.0, 1.0) if on_off else LEVELS
        self.occupants = load_occupant_counts(directory / f"{case.occupancy_file}.csv.gz")
        design_occupants = float(np.quantile(self.occupants[self.occupants > 0], 0.95))
        defaults, factor = ROOM_TYPE_DEFAULTS[case.type], case.imperfections.generation_factor
        volume = design_occupants * defaults.volume_m3 / defaults.people
        config = RoomConfig.from_defaults(case.type, MEASURED_QUANTITIES, volume)
        self.generation_m3h = self.occupants * config.co2_per_person_m3h * factor
        flow = design_occupants * config.co2_per_person_m3h * factor * PPM_PER_FRACTION / DESIGN_EXCESS_PPM
        self.fan = Ventilator(flow, case.watts_per_m3h * flow, heat_recovery=case.heat_recovery)
        self.true_config = replace(config, ventilator=self.fan)
        self.user_config = replace(
            config,
            volume_m3=case.volume_factor * config.volume_m3,
            ventilator=replace(self.fan, flow_m3h=case.flow_factor * flow),
        )
        self.airflows = replace(
            AirChangeRates.from_defaults(self.true_config),
            closed=Estimate.within_factor(case.leakage, 1),
            fan=tuple(
                Estimate.within_factor(flow / config.volume_m3 * speed**0.9, 1) for speed in FAN_SPEEDS
            ),
        )
        self.air_changes = {
            level: float(np.interp(level, (0, *FAN_SPEEDS), (0, *(rate.value for rate in self.airflows.fan))))
            for level in LEVELS
        }
        climate = Climate(1)
        self.weather = [_get_weather(climate, step) for step in range(len(self.occupants))]

    def get_step(self, minute: int) -> int:
        """Return the index of the step that contains `minute`, or the last one."""
        return min(minute // STEP_MINUTES, len(self.occupants) - 1)

    def compute_power_kw(self, level: float, step: int) -> float:
        """Return the fan's power plus the heat that its air removes from a room at 21 °C."""
        outdoor = self.weather[step].temperature
        loss_wh_per_m3 = (
            AIR_WH_PER_M3K * (21 - outdoor) * (1 - self.fan.heat_recovery) if outdoor < 15 else 0.0
        )
        watts = (
            self.fan.power_w * (0.08 + 0.92 * level**2.6)
            + loss_wh_per_m3 * self.air_changes[level] * self.true_config.volume_m3
        )
        return watts / 1000 if level else 0.0

    def run(self, controller: Controller) -> Metrics:
        """Simulate the four weeks minute by minute, with `controller` setting the fan."""
        air = SimulatedAir(self.true_config, self.airflows, 1, self.case.imperfections)
        meter = Meter(air, self.meter_minutes)
        level = ppm_hours = kwh = 0.0
        switches = 0
        for step, occupants in enumerate(self.occupants.tolist()):
            # An empty room with low CO₂ needs no control, so it is simulated in whole steps.
            minutes = 1 if occupants or level or air.co2 > 700 else STEP_MINUTES
            for elapsed in range(minutes, STEP_MINUTES + 1, minutes):
                air.advance(minutes / 60, occupants, ActuatorPositions(fan=level), self.weather[step])
                ppm_hours += max(air.co2 - LIMIT_PPM, 0) * minutes / 60
                kwh += self.compute_power_kw(level, step) * minutes / 60
                new_level = controller(step * STEP_MINUTES + elapsed, meter, level)
                switches += new_level != level
                level = new_level
        return Metrics(ppm_hours, kwh, switches)


def _get_weather(climate: Climate, step: int) -> OutdoorConditions:
    season = step // (DAYS_PER_SEASON * STEPS_PER_DAY)
    return climate.get_conditions(START + timedelta(days=84 * season, minutes=STEP_MINUTES * step))
