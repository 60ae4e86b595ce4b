"""Trains the bundled virtual sensor network: `python -m models.virtual DATA_DIRECTORY`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import jax.numpy as jnp
import numpy as np
import pandas as pd
import typer

from unstuffy.core.quantities import Quantity
from unstuffy.core.types import FloatArray
from unstuffy.timeseries.calendar import SATURDAY
from unstuffy.timeseries.frame import STEP_SECONDS, STEPS_PER_DAY
from unstuffy.timeseries.history import HISTORY_STEPS
from unstuffy.virtual_sensors.features import NETWORK_PATH, build_lstm_inputs
from unstuffy.virtual_sensors.readings import POLLUTANTS
from unstuffy.virtual_sensors.signals import STEPS_PER_SAMPLE, get_signal_mask, smooth_columns
from unstuffy.virtual_sensors.transforms import TargetTransform
from unstuffy_cli.training.lstm import Weights, export_onnx, initialize_weights, predict
from unstuffy_cli.training.optimizer import OptimizerConfig, fit_weights

from .rooms import (
    TrainingRoom,
    downsample_recording,
    drop_random_sensors,
    load_measured_rooms,
    simulate_training_room,
)

MEASURED_VARIANT_COUNT, SIMULATED_VARIANT_COUNT = 10, 2
MEASURED_FRACTION = 0.35
HIDDEN_SIZE, DENSE_SIZE = 24, 48
BATCH_SIZE = 32
# In half-hour samples. The warm-up at the start of a sequence is not scored.
SEQUENCE_LENGTH, WARM_UP_LENGTH = 72, 12
DROPOUT = 0.1
# Few training rooms have these sensors, so the network would use them to identify the room.
EXCLUDED_INPUTS = {Quantity.OUTDOOR_HUMIDITY, Quantity.OUTDOOR_PM25, Quantity.WIND_SPEED, Quantity.SOLAR}


@dataclass(frozen=True)
class Segment:
    """Up to four weeks of one room with one set of sensors, with a sample every half hour."""

    group: str
    inputs: FloatArray
    targets: FloatArray  # (sample, pollutant), transformed, with NaN for missing readings


def build_segments(rooms: Iterable[TrainingRoom], rng: np.random.Generator) -> Iterator[Segment]:
    """Split each room's recording into segments, with a random subset of sensors and a random interval."""
    for room in rooms:
        recording = room.recording
        variant = downsample_recording(drop_random_sensors(recording, rng), rng, rng.choice([1, 1, 1, 2, 3]))
        table = pd.DataFrame(variant.columns).ffill(limit=STEPS_PER_SAMPLE)
        readings = pd.DataFrame(recording.columns).reindex(columns=POLLUTANTS).ffill(limit=2).to_numpy()
        for start in range(0, len(table), HISTORY_STEPS):
            steps = np.arange(start, min(start + HISTORY_STEPS, len(table)) - rng.integers(STEPS_PER_SAMPLE))
            rows = steps[::-STEPS_PER_SAMPLE][::-1]
            if np.isfinite(readings[rows, 0]).sum() > 2 * SEQUENCE_LENGTH:
                columns = {quantity: table[quantity].to_numpy()[steps] for quantity in variant.columns}
                inputs = _build_inputs(columns, len(steps), recording.timestamps[rows])
                targets = np.column_stack([_transform_readings(column) for column in readings[rows].T])
                yield Segment(room.group, inputs, targets)


def train_network(measured: list[Segment], simulated: list[Segment], step_count: int) -> Weights:
    """Train on both kinds of segments, with equal weight for each measured building."""
    segments = measured + simulated
    weights = initialize_weights(
        segments[0].inputs.shape[1], HIDDEN_SIZE, len(POLLUTANTS), dense_size=DENSE_SIZE
    )
    # An input that is always zero gets no gradient, so its random initial weights are removed.
    is_used = np.any([segment.inputs.any(0) for segment in segments], axis=0)
    weights["before"] = (weights["before"][0] * is_used[:, None], weights["before"][1])
    group_sizes = Counter(segment.group for segment in measured)
    probabilities = [
        MEASURED_FRACTION / len(group_sizes) / group_sizes[segment.group] for segment in measured
    ]
    probabilities += [(1 - MEASURED_FRACTION) / len(simulated)] * len(simulated)
    config = OptimizerConfig(step_count, learning_rate=5e-3, weight_decay=0.1)
    return fit_weights(weights, _compute_loss, _generate_batches(segments, probabilities), config)


def _build_inputs(columns: Mapping[Any, FloatArray], step_count: int, timestamps: FloatArray) -> FloatArray:
    smoothed = smooth_columns(lambda key: columns.get(key, np.full(step_count, np.nan)))
    workday = pd.to_datetime(timestamps, unit="s").weekday < SATURDAY
    step_of_day = timestamps // STEP_SECONDS % STEPS_PER_DAY
    signal_mask = get_signal_mask(set(columns) - EXCLUDED_INPUTS)
    return build_lstm_inputs(smoothed, signal_mask, step_of_day, workday).astype(np.float16)


def _transform_readings(readings: FloatArray) -> FloatArray:
    valid_readings = readings[np.isfinite(readings)]
    return TargetTransform.fit(valid_readings).to_score(readings) if len(valid_readings) else readings


def _generate_batches(
    segments: list[Segment], probabilities: list[float]
) -> Iterator[tuple[FloatArray, FloatArray]]:
    rng = np.random.default_rng(1)
    valid_starts = [
        np.flatnonzero(np.isfinite(segment.targets[WARM_UP_LENGTH : WARM_UP_LENGTH - SEQUENCE_LENGTH, 0]))
        for segment in segments
    ]
    while True:
        inputs, targets = [], []
        for index in rng.choice(len(segments), BATCH_SIZE, p=probabilities):
            rows = rng.choice(valid_starts[index]) + np.arange(SEQUENCE_LENGTH)
            inputs.append(segments[index].inputs[rows])
            targets.append(segments[index].targets[rows])
        yield np.stack(inputs, 1, dtype=np.float32), np.stack(targets, 1, dtype=np.float32)


def _compute_loss(weights: Weights, batch: tuple[Any, Any], random_key: Any) -> Any:
    inputs, targets = batch
    is_valid = jnp.isfinite(targets[WARM_UP_LENGTH:])
    errors = (predict(weights, inputs, DROPOUT, random_key) - jnp.nan_to_num(targets))[
        WARM_UP_LENGTH:
    ] * is_valid
    # Each room's regression corrects the level, so most of a sequence's mean error is not penalized.
    mean_errors = errors.sum(0) / jnp.maximum(is_valid.sum(0), 1)
    return jnp.sqrt(((errors - 0.6 * mean_errors) * is_valid) ** 2 + 0.25).mean()


def main(
    data_directory: Path,
    out: Path = NETWORK_PATH,
    hold_out: Annotated[list[str] | None, typer.Option(help="A building group to exclude.")] = None,
    simulated: Annotated[int, typer.Option(help="The number of simulated rooms.")] = 500,
    steps: Annotated[int, typer.Option(help="The number of batches.")] = 4000,
) -> None:
    """Train on the rooms that the directory's manifest marks with "train", and on simulated rooms."""
    rooms = [room for room in load_measured_rooms(data_directory) if room.group not in (hold_out or ())]
    measured_set = list(build_segments(rooms * MEASURED_VARIANT_COUNT, np.random.default_rng(0)))
    variants = (
        room
        for seed in range(simulated)
        for room in [simulate_training_room(seed, days=14)] * SIMULATED_VARIANT_COUNT
    )
    simulated_set = list(build_segments(variants, np.random.default_rng(0)))
    out.write_bytes(
        export_onnx(train_network(measured_set, simulated_set, steps), {"purpose": "virtual hints"})
    )
    typer.echo(f"Wrote {out}")


if __name__ == "__main__":
    typer.run(main)
