"""Simulates the demo's rooms, their occupants and the weather."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from simulation.air import SimulatedAir
from simulation.environment import Climate, OccupancySchedule, OutdoorConditions
from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomConfig, RoomType
from unstuffy.physics.airflows import AirChangeRates
from unstuffy.physics.positions import ActuatorPositions

from .hot_office import HotOffice

OUTDOORS = "Outdoors"
CANDLE = "candle"
SMOKE = "smoke"
CANDLE_MICROGRAMS_PER_HOUR = 2500.0
SMOKE_PM25 = 150.0
# Below the WHO guideline, so that only the smoke switch rules out airing.
CLEAN_PM25 = 10.0

MAX_STEP = timedelta(seconds=100)
HISTORY_STEP = timedelta(minutes=5)
# The simulated occupants stop operating windows and fans this long before the start.
IDLE_PERIOD = timedelta(minutes=45)
WAKING_HOURS = range(7, 23)
REFERENCE_MONDAY = datetime.fromisoformat("2026-01-05")


@dataclass(frozen=True)
class Snapshot:
    """All sensor and control values at one time, by location and key."""

    time: datetime
    locations: dict[str, dict[str, float]]


class SimulatedRoom:
    """A room whose true air change rates differ from Unstuffy's priors."""

    def __init__(self, config: dict[str, Any], seed: int) -> None:
        room_type = RoomType(config["type"])
        equipment = frozenset(Quantity(name) for name in config["equipment"])
        spec = RoomConfig.from_defaults(room_type, equipment, config["volume_m3"])
        true_rates = AirChangeRates.from_defaults(replace(spec, window_area_m2=0.8 * spec.window_area_m2))
        self._air = SimulatedAir(
            spec, replace(true_rates, closed=replace(true_rates.closed, value=0.35)), seed
        )
        self._schedule = OccupancySchedule(room_type, seed)
        self._hour_at_start = config["hour_at_start"]
        self._people = 0
        self.controls: dict[str, float] = dict.fromkeys([Quantity.WINDOW, *equipment], 0.0)
        if Quantity.PURIFIER in equipment:
            self.controls[CANDLE] = 0.0

    def advance(
        self, hours: float, now: datetime, since_start: timedelta, outdoors: OutdoorConditions
    ) -> None:
        """Integrate over `hours`, up to the time `now`."""
        schedule_time = self._get_schedule_time(now, since_start)
        self._people = self._schedule.get_occupants(schedule_time)
        if since_start < timedelta():
            self._simulate_occupant_actions(-since_start, is_awake=schedule_time.hour in WAKING_HOURS)
        emission_rate = CANDLE_MICROGRAMS_PER_HOUR * self.controls.get(CANDLE, 0.0)
        self._air.advance(
            hours, self._people, ActuatorPositions.from_values(self.controls), outdoors, emission_rate
        )

    def read_values(self) -> dict[str, float]:
        """Return the sensor and control values."""
        readings = {str(quantity): value for quantity, value in self._air.read_sensors().items()}
        return readings | self.controls | {"occupants": self._people, "presence": self._people > 0}

    def _get_schedule_time(self, now: datetime, since_start: timedelta) -> datetime:
        """Map `now` to the occupancy schedule, shifted to `hour_at_start` and without weekends."""
        if self._hour_at_start is None:
            return now
        elapsed = since_start + timedelta(hours=self._hour_at_start)
        return REFERENCE_MONDAY + elapsed + timedelta(days=2 * (elapsed.days // 5))

    def _simulate_occupant_actions(self, until_start: timedelta, is_awake: bool) -> None:
        """Set the controls before the start, so that the history has airings, each fan speed and a candle."""
        controls, air = self.controls, self._air
        is_active = is_awake and until_start > IDLE_PERIOD
        needs_airing = air.co2 > (700 if controls[Quantity.WINDOW] else 1500)
        controls[Quantity.WINDOW] = float(is_active and needs_airing)
        if Quantity.FAN in controls:
            controls[Quantity.FAN] = until_start.days % 4 / 3 if is_active and self._people else 0.0
        if CANDLE in controls:
            controls[CANDLE] = float(until_start % timedelta(hours=23) < IDLE_PERIOD)
            needs_purifier = air.pm25 > (6 if controls[Quantity.PURIFIER] else 30)
            controls[Quantity.PURIFIER] = float(is_active and needs_purifier)


class BuildingSimulator:
    """The whole building. Its simulation begins `days` before `start`."""

    def __init__(self, rooms: list[dict[str, Any]], start: datetime, days: float) -> None:
        self._start = start
        self._time = start - timedelta(days=days)
        self._climate = Climate(seed=1)
        self._hot_office = HotOffice()
        self._rooms = {config["name"]: SimulatedRoom(config, seed) for seed, config in enumerate(rooms)}
        self.controls = {name: room.controls for name, room in self._rooms.items()} | {OUTDOORS: {SMOKE: 0.0}}

    def simulate_history(self) -> list[Snapshot]:
        """Simulate up to the start, and return a snapshot for each `HISTORY_STEP`."""
        snapshots = []
        while self._time + HISTORY_STEP < self._start:
            snapshots.append(self.advance_to(self._time + HISTORY_STEP))
        return snapshots

    def advance_to(self, time: datetime) -> Snapshot:
        """Simulate up to `time`, and return a snapshot."""
        while self._time < time:
            step = min(time - self._time, MAX_STEP)
            self._time += step
            outdoors = self._get_outdoor_conditions()
            self._hot_office.advance(step / timedelta(hours=1))
            for room in self._rooms.values():
                room.advance(step / timedelta(hours=1), self._time, self._time - self._start, outdoors)
        outdoors = self._get_outdoor_conditions()
        outdoor_values = {
            "temperature": round(outdoors.temperature, 1),
            "humidity": round(outdoors.humidity, 1),
            "wind_speed": round(outdoors.wind_speed, 1),
            "pm25": round(outdoors.pm25, 1),
            "co2": round(outdoors.co2, 1),
        }
        locations = {name: room.read_values() for name, room in self._rooms.items()}
        locations |= self._hot_office.read_locations()
        return Snapshot(time, locations | {OUTDOORS: outdoor_values | self.controls[OUTDOORS]})

    def _get_outdoor_conditions(self) -> OutdoorConditions:
        outdoors = self._climate.get_conditions(self._time)
        return replace(
            outdoors, pm25=SMOKE_PM25 if self.controls[OUTDOORS][SMOKE] else min(outdoors.pm25, CLEAN_PM25)
        )
