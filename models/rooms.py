"""The rooms that the models are trained on, measured and simulated, and augmentations of their recordings."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd

from unstuffy.core.quantities import QUANTITY_SPECS, Quantity
from unstuffy.core.room_config import ROOM_TYPE_DEFAULTS, RoomConfig, RoomType
from unstuffy.core.types import FloatArray
from unstuffy.timeseries.frame import STEP_SECONDS
from unstuffy.timeseries.recording import Recording

from .simulated.air import simulate_air
from .simulated.occupancy import OCCUPANCY_SIMULATORS
from .simulated.sampler import Sampler
from .simulated.sensors import simulate_sensors

_SIMULATED_GROUP = "simulated"
_MONDAY_TIMESTAMP = datetime(2026, 1, 5, tzinfo=UTC).timestamp()
# Homes are weighted up, because most users have one and most measured rooms are not in one.
_ROOM_TYPE_PROBABILITIES = {
    RoomType.BEDROOM: 0.3,
    RoomType.LIVING_ROOM: 0.15,
    RoomType.KITCHEN: 0.04,
    RoomType.OFFICE: 0.25,
    RoomType.MEETING_ROOM: 0.05,
    RoomType.CLASSROOM: 0.13,
    RoomType.LECTURE_HALL: 0.08,
}
# The assumed probability that a user's room has each sensor.
_SENSOR_PROBABILITIES = {
    Quantity.CO2: 1.0,
    Quantity.TEMPERATURE: 0.85,
    Quantity.HUMIDITY: 0.8,
    Quantity.VOC: 0.45,
    Quantity.ILLUMINANCE: 0.4,
    Quantity.NOISE: 0.3,
    Quantity.MOTION: 0.25,
}
_DEFAULT_SENSOR_PROBABILITY = 0.15


@dataclass(frozen=True)
class TrainingRoom:
    """A recording with a row every five minutes. Its timestamps are local times, labeled as UTC."""

    name: str
    # The rooms of one building are correlated, so validation must hold out whole groups.
    group: str
    recording: Recording
    volume_m3: float | None = None
    type: RoomType = RoomType.OTHER


def load_measured_rooms(data_directory: Path, use: str = "train") -> Iterator[TrainingRoom]:
    """Load the rooms that `manifest.json` in `data_directory` marks with `use`, as five-minute means."""
    for dataset_name, dataset in json.loads(
        (data_directory / "manifest.json").read_text("utf-8-sig")
    ).items():
        for name, room in dataset["rooms"].items() if dataset["use"] == use else ():
            table = pd.read_csv(
                data_directory / dataset_name / f"{name}.csv.gz", index_col="time", parse_dates=True
            )
            quantities = [Quantity(column) for column in table if column in QUANTITY_SPECS]
            for quantity in quantities:
                spec = QUANTITY_SPECS[quantity]
                table[quantity] = table[quantity].where(table[quantity].between(spec.minimum, spec.maximum))
            means = table.resample(f"{STEP_SECONDS}s", closed="right", label="right").mean()
            recording = Recording(
                means.index.to_numpy("datetime64[s]").astype(float),
                {quantity: means[quantity].to_numpy(float) for quantity in quantities},
                UTC,
            )
            yield TrainingRoom(
                f"{dataset_name}/{name}", dataset["building_group"], recording, room["volume_m3"]
            )


def simulate_training_room(seed: int, days: int = 21, room_type: RoomType | None = None) -> TrainingRoom:
    """Simulate a room with all sensors. `seed` determines its size, use, equipment and sensor errors."""
    sampler = Sampler(np.random.default_rng(seed), days)
    room_types, probabilities = zip(*_ROOM_TYPE_PROBABILITIES.items(), strict=True)
    room_type = room_type or room_types[sampler.rng.choice(len(room_types), p=probabilities)]
    occupancy = OCCUPANCY_SIMULATORS[room_type](sampler, room_type)
    defaults = ROOM_TYPE_DEFAULTS[room_type]
    peak_occupants = max(float(np.quantile(occupancy.awake + occupancy.asleep, 0.95)), defaults.people / 2)
    # Many sensors are in a large or open space, and mostly measure the building's air.
    volume_factor = sampler.draw_log_uniform(*((3, 12) if sampler.draw_bool(0.2) else (0.7, 3)))
    volume_m3 = defaults.volume_m3 * (peak_occupants / defaults.people) ** 0.7 * volume_factor
    config = RoomConfig.from_defaults(room_type, volume_m3=volume_m3)
    columns = simulate_sensors(sampler, config, occupancy, simulate_air(sampler, config, occupancy))
    start = _MONDAY_TIMESTAMP + 86400 * sampler.weekdays[0]
    recording = Recording(start + STEP_SECONDS * np.arange(1.0, sampler.step_count + 1), columns, UTC)
    return TrainingRoom(
        f"{_SIMULATED_GROUP}/{seed}", _SIMULATED_GROUP, recording, config.volume_m3, room_type
    )


def drop_random_sensors(
    recording: Recording, rng: np.random.Generator, min_keep_probability: float = 0.0
) -> Recording:
    """Keep each column with the probability that a user has that sensor."""
    columns = {
        quantity: values
        for quantity, values in recording.columns.items()
        if rng.random()
        < max(_SENSOR_PROBABILITIES.get(quantity, _DEFAULT_SENSOR_PROBABILITY), min_keep_probability)
    }
    return replace(recording, columns=columns)


def downsample_recording(recording: Recording, rng: np.random.Generator, interval_steps: int) -> Recording:
    """Reduce the continuous columns to one report every `interval_steps`, which is a sample or a mean."""
    is_reported = (recording.timestamps // STEP_SECONDS) % interval_steps == 0
    window = np.ones(rng.choice([1, interval_steps]))

    def downsample(values: FloatArray) -> FloatArray:
        return np.where(is_reported, np.convolve(values, window / len(window))[: len(values)], np.nan)

    columns = {
        quantity: values if QUANTITY_SPECS[quantity].is_discrete else downsample(values)
        for quantity, values in recording.columns.items()
    }
    return replace(recording, columns=columns)


def add_outages(recording: Recording, rng: np.random.Generator, outage_count: int) -> Recording:
    """Add outages of all sensors, lasting from minutes to days."""
    mask = np.ones(len(recording.timestamps))
    for start in rng.integers(len(mask), size=outage_count):
        mask[start : start + int(rng.lognormal(4, 1.3))] = np.nan
    return replace(
        recording, columns={quantity: values * mask for quantity, values in recording.columns.items()}
    )


def perturb_co2(recording: Recording, rng: np.random.Generator) -> Recording:
    """Randomize the amplitude and the baseline of CO₂, and add noise to half of the recordings."""
    co2 = recording.columns[Quantity.CO2]
    excess = (co2 - np.nanquantile(co2, 0.05)) * rng.lognormal(0.25, 0.5)
    noise = rng.choice([0, rng.uniform(0, 15)]) * rng.standard_normal(len(co2))
    co2 = np.round(rng.normal(430, 35) + excess + noise).clip(200)
    return replace(recording, columns={**recording.columns, Quantity.CO2: co2})
