"""A room's memory use and archive size over a simulated year: `python -m benchmarks.year`."""

import gc
import sys
from types import FunctionType, ModuleType

import typer

from models.rooms import simulate_training_room
from unstuffy.core.room_config import RoomType
from unstuffy.inference.network import Network
from unstuffy.pipeline.archive import pack_archive
from unstuffy.pipeline.room import Room
from unstuffy.timeseries.frame import STEPS_PER_DAY

LIMIT_MB = 2.0
REPORTED_DAYS = (30, 90, 180, 365)
_SHARED_TYPES = (type, ModuleType, FunctionType, Network)


def measure_megabytes(root: object) -> float:
    """Return the size of all objects reachable from `root`, except those that rooms share."""
    visited: dict[int, object] = {}
    pending = [root]
    while pending:
        item = pending.pop()
        if id(item) not in visited and not isinstance(item, _SHARED_TYPES):
            visited[id(item)] = item
            pending += [*gc.get_referents(item), getattr(item, "base", None)]
    return sum(map(sys.getsizeof, visited.values())) / 1e6


def main() -> None:
    """Step a classroom with all sensors. Exits with 1 if its memory use exceeds `LIMIT_MB`."""
    simulated = simulate_training_room(1, REPORTED_DAYS[-1], RoomType.CLASSROOM)
    room = Room(simulated.recording.build_room_config(RoomType.CLASSROOM, simulated.volume_m3))
    sizes = []
    for step, frame in enumerate(simulated.recording.iter_frames(), 1):
        room.step(frame)
        if step / STEPS_PER_DAY in REPORTED_DAYS:
            sizes.append(measure_megabytes(room))
            archive_mb = len(pack_archive(room.export_state().to_dict())) / 1e6
            typer.echo(
                f"Day {step // STEPS_PER_DAY}: {sizes[-1]:.2f} MB in memory, {archive_mb:.2f} MB stored"
            )
    raise typer.Exit(max(sizes) > LIMIT_MB)


if __name__ == "__main__":
    typer.run(main)
