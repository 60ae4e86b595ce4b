"""Scores estimated occupants against true counts: `python -m benchmarks.occupants ROOMS_DIRECTORY`."""

import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from models.rooms import load_measured_rooms
from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomConfig, RoomType
from unstuffy.core.types import FloatArray
from unstuffy.physics.mass_balance import OUTDOOR_CO2_PPM, PPM_PER_FRACTION
from unstuffy.physics.positions import ActuatorPositions, Weather
from unstuffy.timeseries.frame import STEPS_PER_DAY, Frame

from .simulated_rooms import METER, run_estimator, simulate_room

DAYS = 14
SIMULATED_SEEDS = range(5000, 5012)
# The room type by name prefix. All other rooms are offices.
TYPES = {"robod": RoomType.MEETING_ROOM, "sdu": RoomType.MEETING_ROOM}
COLUMNS = ("Unstuffy", "steady, learned", "steady, assumed", "always empty")


def calculate_errors(spec: RoomConfig, frames: list[Frame]) -> FloatArray:
    """Return the mean count, and the mean absolute error of each of `COLUMNS`, after the first day.

    The steady state is occupants = air changes × volume × excess CO₂ / generation per person. It is computed
    with the learned baseline and rates, and with 430 ppm and the default rates.
    """
    per_ppm = spec.volume_m3 / PPM_PER_FRACTION / spec.co2_per_person_m3h
    rows, assumed = [], None
    for index, (frame, state) in enumerate(zip(frames, run_estimator(spec, frames), strict=True)):
        assumed = assumed or state.airflows
        counted, co2 = frame.means.get(Quantity.OCCUPANTS), frame.means.get(Quantity.CO2)
        if index < STEPS_PER_DAY or counted is None or co2 is None or state.occupants is None:
            continue
        fan = frame.means.get(Quantity.FAN, 0.0) if spec.ventilator else 0.0
        steady = [
            max(co2 - baseline, 0)
            * per_ppm
            * float(airflows.get_mass_balance_rates(ActuatorPositions(fan=fan), Weather()).air_changes)
            for airflows, baseline in ((state.airflows, state.baseline_ppm), (assumed, OUTDOOR_CO2_PPM))
        ]
        rows.append([counted, *(abs(estimate - counted) for estimate in (state.occupants, *steady, 0))])
    return np.mean(rows, 0) if rows else np.full(1 + len(COLUMNS), np.nan)


def print_report(rooms: list[tuple[str, float | None, list[Frame]]]) -> None:
    """Print the errors from the meter alone, and with the fan's speed where it was recorded."""
    for label, quantities in (("The meter alone", METER), ("With the fan's speed", METER | {Quantity.FAN})):
        print(f"{label:<26}{'people':>8}" + "".join(f"{column:>17}" for column in COLUMNS))
        table = []
        for name, volume, frames in rooms:
            if Quantity.FAN in quantities and not any(Quantity.FAN in frame.means for frame in frames):
                continue
            room_type = next((kind for key, kind in TYPES.items() if name.startswith(key)), RoomType.OFFICE)
            if np.isnan(
                room_errors := calculate_errors(
                    RoomConfig.from_defaults(room_type, quantities, volume), frames
                )
            ).any():
                continue
            table.append(room_errors)
            print(f"{name:<26}{table[-1][0]:8.2f}" + "".join(f"{error:17.2f}" for error in table[-1][1:]))
        _print_relative_errors("Mean relative to “always empty”", table)


def print_simulated_report() -> None:
    """Print the relative errors for simulated rooms of known volume with window ventilation."""
    table = []
    for run in map(simulate_room, SIMULATED_SEEDS):
        counted = [
            replace(frame, means={**frame.means, Quantity.OCCUPANTS: people})
            for frame, people in zip(run.frames, run.people, strict=True)
        ]
        table.append(calculate_errors(replace(run.spec, measured_quantities=METER), counted))
    _print_relative_errors("Simulated, the meter alone", table)


def _print_relative_errors(label: str, table: list[FloatArray]) -> None:
    ratios = np.mean(np.array(table)[:, 1:] / np.array(table)[:, -1:], 0)
    print(f"{label:<34}" + "".join(f"{ratio:17.2f}" for ratio in ratios))


def main(rooms_directory: str) -> None:
    """Score the first `DAYS` of each room that has occupant counts."""
    rooms = []
    for room in (
        *load_measured_rooms(Path(rooms_directory)),
        *load_measured_rooms(Path(rooms_directory), "evaluate"),
    ):
        if Quantity.OCCUPANTS in room.recording.columns:
            frames = (frame for frame in room.recording.iter_frames() if Quantity.CO2 in frame.means)
            rooms.append((room.name, room.volume_m3, list(islice(frames, DAYS * STEPS_PER_DAY))))
    print_report(rooms)
    print_simulated_report()


if __name__ == "__main__":
    main(sys.argv[1])
