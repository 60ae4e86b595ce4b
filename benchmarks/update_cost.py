"""Times a room's step against one Chronos-2 forecast: `python -m benchmarks.update_cost PEER_PYTHON`."""

import json
import subprocess
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import fmean

import typer

from models.rooms import simulate_training_room
from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomType
from unstuffy.inference.network import force_numpy_executor
from unstuffy.pipeline.room import Room
from unstuffy.timeseries.frame import STEPS_PER_DAY, Frame

MIN_SPEED_RATIO = 100
WARM_UP_DAYS, TIMED_DAYS, CONTEXT_DAYS = 14, 2, 7
ROUND_COUNT = 16
_METER_QUANTITIES = (Quantity.CO2, Quantity.TEMPERATURE, Quantity.HUMIDITY)
CASES = {
    "Bedroom with a CO₂ meter": (RoomType.BEDROOM, _METER_QUANTITIES),
    "Classroom with 15 sensors": (RoomType.CLASSROOM, tuple(Quantity)),
}


def warm_up_room(room_type: RoomType, sensors: tuple[Quantity, ...]) -> tuple[Room, Iterator[Frame]]:
    """Step a simulated room for `WARM_UP_DAYS`, and return it with its remaining frames."""
    # This seed begins on a Thursday, so the timed days are school days.
    simulated = simulate_training_room(1, WARM_UP_DAYS + TIMED_DAYS, room_type)
    columns = {
        quantity: values for quantity, values in simulated.recording.columns.items() if quantity in sensors
    }
    recording = replace(simulated.recording, columns=columns)
    room, frames = Room(recording.build_room_config(room_type, simulated.volume_m3)), recording.iter_frames()
    for frame in islice(frames, WARM_UP_DAYS * STEPS_PER_DAY):
        room.step(frame)
    return room, frames


def time_room_step(room: Room, frames: Iterator[Frame], step_count: int) -> float:
    """Return the mean CPU seconds for resampling a frame and stepping `room`."""
    start = time.process_time()
    for frame in islice(frames, step_count):
        room.step(frame)
    return (time.process_time() - start) / step_count


def main(peer_python: Path) -> None:
    """Time both alternately on one thread, so under the same load. Exits with 1 below `MIN_SPEED_RATIO`."""
    command = [peer_python, Path(__file__).with_name("chronos_peer.py")]
    with (
        force_numpy_executor(),
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer,
    ):

        def time_peer_forecast(room: Room) -> float:
            assert peer.stdout
            context = room.history.get_values(Quantity.CO2, CONTEXT_DAYS * STEPS_PER_DAY)
            print(json.dumps(context.tolist()), file=peer.stdin, flush=True)
            return float(peer.stdout.readline())

        ratios = []
        for name, case in CASES.items():
            room, frames = warm_up_room(*case)
            time_peer_forecast(room)
            rounds = [
                (
                    time_room_step(room, frames, TIMED_DAYS * STEPS_PER_DAY // ROUND_COUNT),
                    time_peer_forecast(room),
                )
                for _ in range(ROUND_COUNT)
            ]
            room_seconds, peer_seconds = map(fmean, zip(*rounds, strict=True))
            ratios.append(peer_seconds / room_seconds)
            typer.echo(
                f"{name}: {1000 * room_seconds:.2f} ms, Chronos-2 {1000 * peer_seconds:.0f} ms, "
                f"1/{peer_seconds / room_seconds:.0f} (goal 1/{MIN_SPEED_RATIO})"
            )
    raise typer.Exit(min(ratios) < MIN_SPEED_RATIO)


if __name__ == "__main__":
    typer.run(main)
