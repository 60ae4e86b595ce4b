"""The accuracy of the virtual sensors on measured rooms: `python -m benchmarks.virtual DATA_DIRECTORY`."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import typer

from models.rooms import TrainingRoom, load_measured_rooms
from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomType
from unstuffy.core.types import FloatArray
from unstuffy.inference.network import force_numpy_executor
from unstuffy.physics.airflows import AirChangeRates
from unstuffy.timeseries.history import History
from unstuffy.timeseries.recording import Recording
from unstuffy.virtual_sensors.occupancy import OccupancyModel
from unstuffy.virtual_sensors.readings import POLLUTANTS
from unstuffy.virtual_sensors.sensors import VirtualSensors

# A pollutant whose mean distance from its median is at most this is not scored.
NOISE_LEVELS = {Quantity.CO2: 10, Quantity.PM25: 1, Quantity.VOC: 5}
REMOVED_SENSORS = {
    "pollutants": set(POLLUTANTS),
    "whole meter": {*POLLUTANTS, Quantity.TEMPERATURE, Quantity.HUMIDITY},
}
MIN_PERIOD_DAYS, MAX_PERIOD_DAYS = 7, 28


def split_periods(recording: Recording) -> Iterator[Recording]:
    """Split `recording` into periods of four weeks, and yield those with CO₂ on at least seven days."""
    timestamps = recording.timestamps[np.isfinite(recording.columns[Quantity.CO2])]
    while len(timestamps):
        end = timestamps[0] + MAX_PERIOD_DAYS * 86400
        if len(np.unique(timestamps[timestamps <= end] // 86400)) >= MIN_PERIOD_DAYS:
            yield recording.select_period(timestamps[0], end)
        timestamps = timestamps[timestamps > end]


def predict_hourly_profile(timestamps: FloatArray, readings: FloatArray) -> FloatArray:
    """Return a baseline: the median for each row's hour and type of day, or else the overall median."""
    times = pd.to_datetime(timestamps, unit="s")
    medians = pd.Series(readings).groupby([times.hour, times.weekday < 5]).transform("median")
    return np.asarray(medians.fillna(np.nanmedian(readings)))


def score_period(recording: Recording, removed: set[Quantity]) -> Iterator[dict[str, object]]:
    """Hide the sensors `removed` during the last quarter of `recording`, and score each pollutant there."""
    co2_timestamps = recording.timestamps[np.isfinite(recording.columns[Quantity.CO2])]
    is_test = recording.timestamps >= co2_timestamps[len(co2_timestamps) * 3 // 4]
    visible = {
        quantity: np.where(is_test & (quantity in removed), np.nan, values)
        for quantity, values in recording.columns.items()
    }
    history, rates = History(), AirChangeRates.from_defaults(recording.build_room_config())
    sensors, results, cpu_seconds = VirtualSensors(recording.build_room_config(), history), [], 0.0
    for frame in replace(recording, columns=visible).iter_frames():
        history.append(frame)
        start = time.process_time()
        results.append(sensors.step(frame, rates))
        cpu_seconds += time.process_time() - start
    for pollutant in NOISE_LEVELS.keys() & visible.keys():
        rows = np.flatnonzero(is_test & np.isfinite(recording.columns[pollutant]))
        if not len(rows):
            continue
        observed = recording.columns[pollutant][rows]
        median_mae = np.abs(observed - np.nanmedian(visible[pollutant])).mean()
        if median_mae <= NOISE_LEVELS[pollutant]:
            continue
        estimates = [results[row].estimates[pollutant] for row in rows]
        value, low, high = np.transpose(
            [(estimate.value, estimate.low, estimate.high) for estimate in estimates]
        )
        profile = predict_hourly_profile(recording.timestamps, visible[pollutant])[rows]
        yield {
            "pollutant": pollutant,
            "error": np.abs(observed - value).mean() / median_mae,
            "profile": np.abs(observed - profile).mean() / median_mae,
            "r2": 1 - np.mean((observed - value) ** 2) / observed.var(),
            "coverage": np.mean((low <= observed) & (observed <= high)),
            "verified": np.mean([pollutant in results[row].fallback_values for row in rows]),
            "ms per step": 1000 * cpu_seconds / len(results),
        }


def score_occupancy_model(room: TrainingRoom) -> Iterator[dict[str, object]]:
    """Score CO₂ from occupancy alone, in the occupied steps of the first two weeks of `room`."""
    start = room.recording.timestamps[0]
    recording = room.recording.select_period(start, start + 14 * 86400)
    if room.volume_m3 is None or Quantity.OCCUPANTS not in recording.columns:
        return
    config = recording.build_room_config(RoomType.OFFICE, room.volume_m3)
    model, rates, rows = OccupancyModel(config), AirChangeRates.from_defaults(config), []
    for frame in recording.iter_frames():
        prediction = model.step(frame, 1, rates)
        if prediction and Quantity.CO2 in frame.means and frame.means.get(Quantity.OCCUPANTS):
            estimate, _ = prediction
            rows.append((frame.means[Quantity.CO2], estimate.value, estimate.low, estimate.high))
    if rows:
        observed, value, low, high = np.transpose(rows)
        yield {
            "dataset": room.name.split("/")[0],
            "error ppm": np.abs(observed - value).mean(),
            "bias ppm": (value - observed).mean(),
            "coverage": np.mean((low <= observed) & (observed <= high)),
        }


def main(data_directory: Path) -> None:
    """Print errors relative to the median's, averaged within each data set and then over data sets."""
    rooms = list(load_measured_rooms(data_directory, "evaluate"))
    with force_numpy_executor():
        table = pd.DataFrame(
            {"removed": name, "dataset": room.name.split("/")[0], "is_first": not index, **row}
            for name, removed in REMOVED_SENSORS.items()
            for room in rooms
            for index, recording in enumerate(split_periods(room.recording))
            for row in score_period(recording, removed)
        )
    keys = ["removed", "pollutant"]
    summary = table.groupby([*keys, "dataset"]).mean().groupby(keys).mean()
    by_period = table.groupby(keys).agg(
        periods=("error", "size"), worst=("error", "max"), median_r2=("r2", "median"), best_r2=("r2", "max")
    )
    print(summary.drop(columns=["r2", "is_first"]).join(by_period).round(2).to_string())
    print(table[table.removed == "pollutants"].pivot_table("coverage", "dataset", "pollutant").round(2))
    first_coverage = table[table.is_first].groupby([*keys, "dataset"])["coverage"].mean().groupby(keys).mean()
    print("Coverage in each room's first period:", first_coverage.round(2).to_string(), sep="\n")
    verified_errors = table[table.verified > 0.5]["error"].agg(["size", "mean", "max"])
    print("Errors of verified estimates:", verified_errors.round(2).to_dict())
    occupancy = pd.DataFrame(
        row for room in load_measured_rooms(data_directory) for row in score_occupancy_model(room)
    )
    print("CO₂ from occupancy alone:", occupancy.groupby("dataset").mean().round(2), sep="\n")


if __name__ == "__main__":
    typer.run(main)
