"""Scores the detection of injected events: `python -m benchmarks.anomalies DATA_DIRECTORY`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import typer

from models.anomalies import forward_fill
from models.rooms import load_measured_rooms
from unstuffy.core.quantities import Quantity
from unstuffy.core.types import FloatArray
from unstuffy.detection.anomalies.channels import CHANNELS, Channel
from unstuffy.detection.anomalies.predictor import CONTEXT_STEPS, HORIZON_STEPS, predict_values
from unstuffy.pipeline.room import Room
from unstuffy.timeseries.frame import STEP_HOURS, STEP_SECONDS, STEPS_PER_DAY
from unstuffy.timeseries.recording import Recording

from .faults import WEEK_STEPS, pool_scores, select_first_month

MIN_DETECTED_FRACTION, MAX_ALERTS_PER_WEEK = 0.9, 2.0
DEADLINE_SECONDS = 15 * 60
_HOURS = STEP_HOURS * np.arange(1, 6 * 12 + 1)
_PAPER_THRESHOLD = 0.01
_COOLDOWN_SECONDS = 2 * 3600

# When each alert was raised, and for which quantity.
Alerts = list[tuple[float, Quantity]]


def _build_pulse(rise_hours: float, duration_hours: float, decay_hours: float) -> FloatArray:
    rise = 1 - np.exp(-np.minimum(_HOURS, duration_hours) / rise_hours)
    return np.asarray(rise * np.exp(-np.maximum(_HOURS - duration_hours, 0) / decay_hours))


# The quantity, the range of sizes, and the shape.
EVENTS = {
    "smoke": (Quantity.PM25, (50, 400), _build_pulse(0.1, 0.3, 1)),
    "solvent": (Quantity.VOC, (800, 5000), _build_pulse(0.15, 0.5, 1)),
    "frost": (Quantity.TEMPERATURE, (-4, -12), _build_pulse(0.4, 1.5, 0.7)),
    "steam": (Quantity.HUMIDITY, (18, 40), _build_pulse(0.15, 0.5, 0.7)),
    "flame": (Quantity.CO2, (2500, 7000), _build_pulse(1, 0.5, 1)),
    "light": (Quantity.ILLUMINANCE, (100, 500), (_HOURS < 1) * 1.0),
}
_NIGHT_STEPS = range(12, 48)


def inject_events(room: Recording, rng: np.random.Generator) -> tuple[Recording, list[tuple[str, float]]]:
    """Return the room with an event every two days from its fifth, and each one's name and start."""
    columns = {quantity: values.copy() for quantity, values in room.columns.items()}
    names = rng.permutation([name for name, event in EVENTS.items() if event[0] in columns]).tolist()
    starts = []
    for index, first in enumerate(range(4 * STEPS_PER_DAY, len(room.timestamps) - 400, 2 * STEPS_PER_DAY)):
        name = names[index % len(names)]
        quantity, sizes, shape = EVENTS[name]
        rows = first + np.arange(STEPS_PER_DAY)
        # Start at a reading, so that a meter that reports every 10 or 15 minutes has one by the deadline.
        has_reading = np.isfinite(columns[quantity])
        is_candidate = has_reading[rows] & (has_reading[rows + 2] | has_reading[rows + 3])
        if name == "light":
            is_candidate &= np.isin(room.timestamps[rows] // STEP_SECONDS % STEPS_PER_DAY, _NIGHT_STEPS)
        if is_candidate.any():
            row = rng.choice(rows[is_candidate])
            columns[quantity][row + 1 : row + 1 + len(shape)] += rng.uniform(*sorted(sizes)) * shape
            starts.append((name, room.timestamps[row]))
    if Quantity.HUMIDITY in columns:
        columns[Quantity.HUMIDITY] = columns[Quantity.HUMIDITY].clip(max=100)
    return replace(room, columns=columns), starts


def detect_with_unstuffy(recording: Recording) -> Alerts:
    """Return a whole room's alerts. They include early warnings, but not events classified as faults."""
    room = Room(recording.build_room_config())
    return [
        (frame.timestamp, event.quantity)
        for frame in recording.iter_frames()
        for event in room.step(frame).anomalies.new
    ]


def _create_peer(exceeds: Callable[[Channel, pd.Series], pd.Series]) -> Callable[[Recording], Alerts]:
    def iter_alerts(room: Recording) -> Iterator[tuple[float, Quantity]]:
        for channel in (channel for channel in CHANNELS if channel.quantity in room.columns):
            values = pd.Series(forward_fill(room.columns[channel.quantity]), room.timestamps)
            # As for Unstuffy, one reading of a slow meter stands for three frames.
            consecutive_count = 1 if _is_slow(room.columns[channel.quantity]) else HORIZON_STEPS
            times = room.timestamps[
                exceeds(channel, values).rolling(consecutive_count).sum() == consecutive_count
            ]
            yield from (
                (time, channel.quantity) for time in times[np.diff(times, prepend=0) > _COOLDOWN_SECONDS]
            )

    return lambda room: list(iter_alerts(room))


def _is_slow(values: FloatArray) -> bool:
    return bool(np.median(np.diff(np.flatnonzero(np.isfinite(values)))) > 1)


def _exceeds_z_score(_: Channel, values: pd.Series) -> pd.Series:
    week = values.shift().rolling(WEEK_STEPS, min_periods=STEPS_PER_DAY)
    return (values - week.mean()).abs() > 3 * week.std()


def _exceeds_fixed_threshold(channel: Channel, values: pd.Series) -> pd.Series:
    """Apply the paper's threshold to the one-step squared error, scaled by the range of earlier values."""
    span = (values.cummax() - values.cummin()).shift()
    padded = np.concatenate([np.full(CONTEXT_STEPS, np.nan), values])
    # Skip the prediction where the change is under a third of the error that the threshold allows.
    moved = values.diff().abs().rolling(2, min_periods=1).max() > span * _PAPER_THRESHOLD**0.5 / 3
    rows = np.flatnonzero(moved & values.shift().notna() & (np.arange(len(values)) > STEPS_PER_DAY))
    expected = values.shift()
    for row in rows:
        step_of_day = int(values.index[row - 1] // STEP_SECONDS % STEPS_PER_DAY)
        expected.iloc[row] = predict_values(channel, padded[row : row + CONTEXT_STEPS], step_of_day)[0]
    return ((values - expected) / span) ** 2 > _PAPER_THRESHOLD


METHODS = {
    "Unstuffy": detect_with_unstuffy,
    "paper's threshold": _create_peer(_exceeds_fixed_threshold),
    "z-score": _create_peer(_exceeds_z_score),
}


def score_room(room: Recording, method: Callable[[Recording], Alerts], seed: int) -> dict[str, float]:
    """Return the detected fraction of each event type, and the unmodified room's alerts per week."""
    changed, starts = inject_events(room, np.random.default_rng(seed))
    alerts = method(changed)
    detected = pd.DataFrame(
        (name, any(0 < time - start <= DEADLINE_SECONDS and q is EVENTS[name][0] for time, q in alerts))
        for name, start in starts
    )
    weeks = len(np.unique(room.timestamps[np.isfinite(room.columns[Quantity.CO2])] // 86400)) / 7
    fractions = {**detected.groupby(0)[1].mean(), "detected": detected[1].mean()} if starts else {}
    return fractions | {"alerts a week": len(method(room)) / weeks}


def main(data_directory: Path, use: str = "evaluate") -> None:
    """Score the first four weeks of each room."""
    rooms = {
        room.name: month
        for room in load_measured_rooms(data_directory, use)
        if (month := select_first_month(room))
    }
    table = pd.DataFrame(
        {
            label: pool_scores(
                {name: score_room(room, method, seed) for seed, (name, room) in enumerate(rooms.items())}
            )
            for label, method in METHODS.items()
        }
    )
    typer.echo(f"{len(rooms)} rooms\n{table.round(2)}")
    result = table["Unstuffy"]
    raise typer.Exit(
        int(result["detected"] < MIN_DETECTED_FRACTION or result["alerts a week"] > MAX_ALERTS_PER_WEEK)
    )


if __name__ == "__main__":
    typer.run(main)
