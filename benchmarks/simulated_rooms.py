"""Simulates rooms with known air change rates, whose occupants ventilate at random times."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import numpy as np

from simulation.air import Imperfections, SimulatedAir
from simulation.environment import Climate, OccupancySchedule
from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomConfig, RoomType
from unstuffy.core.types import Estimate
from unstuffy.estimation.estimate import RoomEstimate
from unstuffy.estimation.estimator import RoomEstimator
from unstuffy.physics.airflows import AirChangeRates
from unstuffy.physics.positions import TILTED, ActuatorPositions
from unstuffy.timeseries.frame import Frame
from unstuffy.timeseries.history import History
from unstuffy.timeseries.resampler import Reading, Resampler

TYPES = (RoomType.BEDROOM, RoomType.OFFICE, RoomType.CLASSROOM, RoomType.LIVING_ROOM)
CO2_ALONE = frozenset({Quantity.CO2})
METER = CO2_ALONE | {Quantity.TEMPERATURE, Quantity.HUMIDITY}
WEATHER = METER | {Quantity.OUTDOOR_TEMPERATURE, Quantity.WIND_SPEED}
CONTACT = WEATHER | {Quantity.WINDOW}
EVERYTHING = CONTACT | {Quantity.DOOR, Quantity.FAN, Quantity.PURIFIER, Quantity.PM25, Quantity.OUTDOOR_PM25}


@dataclass(frozen=True)
class SimulationRun:
    """A room's frames, with the true occupancy and window position at the end of each."""

    spec: RoomConfig
    truth: AirChangeRates
    frames: list[Frame]
    people: list[int]
    window: list[float]


def _sample_true_rates(spec: RoomConfig, rng: np.random.Generator) -> AirChangeRates:
    def perturb_rate(rate: float, log_std: float) -> Estimate:
        return Estimate.within_factor(rate * float(np.exp(rng.normal(0, log_std))), 1)

    assumed = AirChangeRates.from_defaults(spec)
    window, fan = perturb_rate(assumed.window.value, 0.4), perturb_rate(1, 0.4).value
    return replace(
        assumed,
        closed=perturb_rate(0.4, 0.55),
        window=window,
        tilted=perturb_rate(TILTED * window.value, 0.3),
        door=perturb_rate(assumed.door.value, 0.4),
        cross=perturb_rate(assumed.cross.value, 0.4),
        fan=tuple(perturb_rate(fan * speed.value, 0.1) for speed in assumed.fan),
        purifier=perturb_rate(assumed.purifier.value, 0.4),
        deposition=perturb_rate(0.35, 0.4),
        penetration=Estimate.within_factor(rng.uniform(0.5, 0.95), 1),
    )


def _sample_ventilation(rng: np.random.Generator, equipped: bool) -> tuple[ActuatorPositions, float]:
    """Return the occupants' random response to high CO₂, and its duration in minutes."""
    if not equipped:
        return ActuatorPositions(window=1), rng.uniform(8, 35)
    choices = [
        ActuatorPositions(window=1),
        ActuatorPositions(window=1, door=1),
        ActuatorPositions(window=TILTED),
        ActuatorPositions(door=1),
    ]
    choices += [ActuatorPositions(fan=speed) for speed in (1 / 3, 2 / 3, 1)]
    positions = choices[rng.integers(len(choices))]
    return positions, rng.uniform(8, 30) if positions.window == 1 else rng.uniform(30, 100)


def simulate_room(seed: int, days: int = 7, equipped: bool = False, every_minutes: int = 2) -> SimulationRun:
    """Simulate one room. An `equipped` one also has a door, a fan, a purifier and particle emissions."""
    rng = np.random.default_rng(seed)
    spec = RoomConfig.from_defaults(TYPES[seed % len(TYPES)], EVERYTHING if equipped else CONTACT)
    imperfections = Imperfections(
        stagnant_fraction=rng.uniform(0.1, 0.3),
        stagnant_mixing_rate=rng.uniform(6, 15),
        sensor_lag_minutes=rng.uniform(1, 5),
        co2_noise_ppm=rng.uniform(4, 15),
        co2_offset_ppm=rng.normal(0, 35),
        generation_factor=rng.uniform(0.8, 1.25),
    )
    air = SimulatedAir(spec, _sample_true_rates(spec, rng), seed, imperfections)
    routine, climate = OccupancySchedule(spec.type, seed), Climate(seed)
    start = datetime(2030, 1, 7, tzinfo=UTC) + timedelta(weeks=int(rng.integers(-10, 16)))
    resampler = Resampler(
        {quantity: quantity for quantity in spec.measured_quantities}, UTC, start.timestamp() + 1
    )
    run = SimulationRun(spec, air.airflows, [], [], [])
    positions, end_minute, purifier, airing_threshold = ActuatorPositions(), 0.0, 0.0, rng.uniform(900, 1600)
    for minute in range(1, days * 1440 + 1):
        time = start + timedelta(minutes=minute)
        people, outdoors = routine.get_occupants(time), climate.get_conditions(time)
        if minute >= end_minute:
            positions = ActuatorPositions()
            if (
                air.co2 > airing_threshold
                and 6 <= time.hour < 23
                and rng.random() < (0.02 if people else 0.004)
            ):
                positions, minutes = _sample_ventilation(rng, equipped)
                end_minute = minute + minutes
        emission_rate = 0.0
        if equipped and minute % 700 < 10:
            emission_rate, purifier = 400 * spec.volume_m3, float(minute // 700 % 2)
        positions = replace(positions, purifier=purifier * (10 <= minute % 700 < 120))
        air.advance(1 / 60, people, positions, outdoors, emission_rate)
        values = {
            Quantity.WINDOW: positions.window,
            Quantity.DOOR: positions.door,
            Quantity.FAN: positions.fan,
            Quantity.PURIFIER: positions.purifier,
            Quantity.OUTDOOR_TEMPERATURE: outdoors.temperature,
            Quantity.WIND_SPEED: outdoors.wind_speed,
            Quantity.OUTDOOR_PM25: outdoors.pm25,
        }
        # Contacts report at the start of the minute, and sensors at its end.
        readings = [Reading(time.timestamp() - 60, key, value) for key, value in values.items()]
        if minute % every_minutes == 0:
            readings += [Reading(time.timestamp(), key, value) for key, value in air.read_sensors().items()]
        for reading in readings:
            if reading.source in spec.measured_quantities:
                resampler.add(reading)
        if minute % 5 == 0:
            run.frames.append(resampler.close())
            run.people.append(people)
            run.window.append(positions.window)
    return run


def run_estimator(spec: RoomConfig, frames: list[Frame]) -> Iterator[RoomEstimate]:
    """Yield a new estimator's result for each of `frames`, using only the quantities in `spec`."""
    history = History()
    estimator = RoomEstimator(spec, history)
    for frame in frames:
        visible_frame = frame.drop_quantities(
            [key for key in frame.means if key.partition(":")[0] not in spec.measured_quantities]
        )
        history.append(visible_frame)
        yield estimator.step(visible_frame)
