"""Scores the detection of injected faults: `python -m benchmarks.faults DATA_DIRECTORY`."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import typer

from models.rooms import TrainingRoom, load_measured_rooms
from unstuffy.core.quantities import Quantity
from unstuffy.core.types import FloatArray
from unstuffy.detection.faults.detector import FaultDetector
from unstuffy.detection.faults.monitor import FAULT_THRESHOLDS
from unstuffy.detection.faults.sensor_faults import Faults
from unstuffy.io.reader import read_recording
from unstuffy.timeseries.frame import STEPS_PER_DAY, STEPS_PER_HOUR
from unstuffy.timeseries.history import History
from unstuffy.timeseries.recording import Recording

WEEK_STEPS = 7 * STEPS_PER_DAY
MIN_DETECTED_FRACTION, MAX_ALARMS_PER_WEEK, MAX_FLAGGED_FRACTION = 0.9, 0.25, 0.02
# A recording whose 5% quantile of CO₂ is lower already has a fault, and is excluded.
_MIN_VALID_BASELINE_PPM = 360
_CLEARING_STEPS = 3 * STEPS_PER_HOUR

# For each fault: the range of its duration in hours, and the function that modifies the readings.
FAULTS: dict[str, tuple[tuple[int, int], Callable[[FloatArray, np.random.Generator], FloatArray]]] = {
    "stuck": ((8, 16), lambda ppm, rng: np.full(len(ppm), ppm[0] + rng.uniform(0, 250))),
    "zero": ((1, 4), lambda ppm, _: 0 * ppm),
    "noisy": ((3, 6), lambda ppm, rng: rng.normal(ppm, rng.uniform(130, 280)).clip(rng.uniform(300, 400))),
    "jumped": ((5, 12), lambda ppm, rng: ppm + rng.uniform(350, 700)),
    "low floor": ((8, 16), lambda ppm, rng: ppm - ppm.min() + rng.uniform(170, 270)),
}


def select_first_month(room: TrainingRoom) -> Recording | None:
    """Return the first 28 days that have CO₂, if there are at least seven."""
    recording = room.recording
    days = recording.timestamps // 86400
    selected_days = np.unique(days[np.isfinite(recording.columns[Quantity.CO2])])[:28]
    rows = np.isin(days, selected_days)
    columns = {
        quantity: values[rows]
        for quantity, values in recording.columns.items()
        if quantity in FAULT_THRESHOLDS
    }
    return Recording(recording.timestamps[rows], columns, recording.zone) if len(selected_days) >= 7 else None


def pool_scores(scores: Mapping[str, Mapping[str, float]]) -> pd.Series:
    """Return the mean over sources of the mean over their rooms, so that no building dominates."""
    return pd.DataFrame(scores).T.astype(float).groupby(lambda name: name.split("/")[0]).mean().mean()


def detect_faults(room: Recording) -> dict[float, Faults]:
    """Return the faults at each frame's end."""
    detector = FaultDetector(room.build_room_config(), History())
    return {frame.timestamp: detector.step(frame) for frame in room.iter_frames()}


def _get_fault_flags(room: Recording, ppm: FloatArray) -> FloatArray:
    faults = detect_faults(replace(room, columns={**room.columns, Quantity.CO2: ppm.round()}))
    return np.array([Quantity.CO2 in faults[time].kinds for time in room.timestamps], float)


def score_room(room: Recording, rng: np.random.Generator) -> dict[str, float]:
    """A fault is detected if the flag is off before, on for half of it, and off within three hours after."""
    ppm = room.columns[Quantity.CO2]
    rows = np.flatnonzero(np.isfinite(ppm))
    faulty, spans = ppm.copy(), {}
    parts = np.array_split(rows[3 * STEPS_PER_DAY // int(np.median(np.diff(rows))) :], len(FAULTS))
    for name, part in zip(rng.permutation(list(FAULTS)).tolist(), parts, strict=True):
        hours, transform = FAULTS[name]
        start = rng.choice(part[: len(part) // 4])
        spans[name] = span = rows[(rows >= start) & (rows < start + rng.uniform(*hours) * STEPS_PER_HOUR)]
        faulty[span] = transform(ppm[span], rng)
    flags, original_flags = _get_fault_flags(room, faulty), _get_fault_flags(room, ppm)[rows]
    detected = {
        name: not flags[span[0] - 1]
        and flags[span].mean() >= 0.5
        and not flags[rows[rows > span[-1]][0] :][: _CLEARING_STEPS + 1].all()
        for name, span in spans.items()
    }
    drift = np.linspace(-1, 1, len(ppm)).clip(0) * rng.uniform(420, 600)
    detected["drifting"] = (_get_fault_flags(room, ppm + drift)[rows] > original_flags)[
        -len(rows) // 10 :
    ].mean() >= 0.5
    weeks = len(np.unique(room.timestamps[rows] // 86400)) / 7
    return {
        **{name: float(value) for name, value in detected.items()},
        "detected": float(np.mean(list(detected.values()))),
        "alarms a week": (np.diff(original_flags, prepend=0) > 0).sum() / weeks,
        "flagged": original_flags.mean(),
    }


def print_recorded_faults(data_directory: Path) -> None:
    """Print the faults in each complete, unmodified recording."""
    for path in sorted(data_directory.glob("*/*.csv.gz")):
        steps = list(detect_faults(read_recording(path)).values())
        lengths = Counter(pair for faults in steps for pair in faults.kinds.items())
        alarms = Counter((quantity, faults.kinds[quantity]) for faults in steps for quantity in faults.new)
        for (quantity, kind), length in lengths.items():
            typer.echo(
                f"{path.relative_to(data_directory)}: {quantity} {kind} for {length / STEPS_PER_HOUR:.1f} h "
                f"of {len(steps) / STEPS_PER_HOUR:.0f}, alarms: {alarms[quantity, kind]}"
            )


def main(data_directory: Path, use: str = "evaluate", rounds: int = 4, own: bool = False) -> None:
    """Score the first four weeks of each fault-free room. With --own, list the recorded faults instead."""
    if own:
        print_recorded_faults(data_directory)
        return
    results = {}
    for seed, room in enumerate(load_measured_rooms(data_directory, use)):
        if (month := select_first_month(room)) and np.nanquantile(
            month.columns[Quantity.CO2], 0.05
        ) >= _MIN_VALID_BASELINE_PPM:
            rng = np.random.default_rng(seed)
            results[room.name] = dict(pd.DataFrame(score_room(month, rng) for _ in range(rounds)).mean())
    total = pool_scores(results)
    typer.echo(f"{len(results)} fault-free rooms\n{total.round(3).to_string()}")
    meets_goal = total["alarms a week"] <= MAX_ALARMS_PER_WEEK and total["flagged"] <= MAX_FLAGGED_FRACTION
    raise typer.Exit(int(not meets_goal or total["detected"] < MIN_DETECTED_FRACTION))


if __name__ == "__main__":
    typer.run(main)
