"""Scores inferred airings against logged windows: `python -m benchmarks.airing_detection DIRECTORY`."""

import sys
from itertools import islice
from pathlib import Path

import numpy as np

from models.rooms import load_measured_rooms
from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomConfig, RoomType
from unstuffy.timeseries.frame import STEPS_PER_DAY

from .rates import count_airings
from .simulated_rooms import METER, run_estimator

DAYS = 21


def main(rooms_directory: str) -> None:
    """Score the first `DAYS` of each room with a window log, from CO₂, temperature and humidity alone."""
    print(f"{'Room':<28}  days  airings  recognised    false")
    for room in (
        *load_measured_rooms(Path(rooms_directory)),
        *load_measured_rooms(Path(rooms_directory), "evaluate"),
    ):
        if Quantity.WINDOW not in room.recording.columns:
            continue
        logged = (
            f for f in room.recording.iter_frames() if {Quantity.CO2, Quantity.WINDOW} <= f.means.keys()
        )
        frames = list(islice(logged, DAYS * STEPS_PER_DAY))
        estimates = list(
            run_estimator(RoomConfig.from_defaults(RoomType.OFFICE, METER, room.volume_m3), frames)
        )
        airing_count, detected_count, false_count = count_airings(
            np.array([f.means[Quantity.WINDOW] for f in frames]), estimates
        )
        days = len(frames) / STEPS_PER_DAY
        print(f"{room.name:<28}{days:6.0f}{airing_count:9}{detected_count:12}{false_count:9}")


if __name__ == "__main__":
    main(sys.argv[1])
