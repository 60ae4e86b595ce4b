"""Trains the predictor of anomaly detection: `python -m models.anomalies DATA_DIRECTORY`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jax.numpy as jnp
import numpy as np
import optax
import typer

from unstuffy.core.types import FloatArray
from unstuffy.detection.anomalies.channels import CHANNELS
from unstuffy.detection.anomalies.predictor import (
    CONTEXT_STEPS,
    FEATURE_COUNT,
    HORIZON_STEPS,
    NETWORK_FILE,
    build_features,
    compress_change,
)
from unstuffy.timeseries.frame import STEP_SECONDS, STEPS_PER_DAY
from unstuffy.timeseries.recording import Recording
from unstuffy_cli.training import lstm
from unstuffy_cli.training.optimizer import OptimizerConfig, fit_weights

from .rooms import downsample_recording, load_measured_rooms, simulate_training_room

HIDDEN_SIZE = 16
BATCH_SIZE = 128
_MAX_HOLD_STEPS = 3


def forward_fill(values: FloatArray) -> FloatArray:
    """Hold each reading until the next one, as frames do, for fewer than `_MAX_HOLD_STEPS` steps."""
    rows = np.arange(len(values))
    last_rows = np.maximum.accumulate(np.where(np.isfinite(values), rows, 0))
    return np.where(rows - last_rows < _MAX_HOLD_STEPS, values[last_rows], np.nan)


def sample_examples(
    recording: Recording, rng: np.random.Generator, count: int
) -> Iterator[tuple[FloatArray, FloatArray]]:
    """Yield up to `count` pairs of features and targets for each quantity."""
    steps_of_day = (recording.timestamps // STEP_SECONDS % STEPS_PER_DAY).astype(int)
    for channel in CHANNELS:
        if channel.quantity not in recording.columns:
            continue
        values = forward_fill(recording.columns[channel.quantity])
        padded = np.concatenate([np.full(CONTEXT_STEPS - 1, np.nan), values])
        # Rows are weighted by their past change. Weighting by the target would bias the model towards events.
        activity = np.nan_to_num(np.abs(values - np.roll(values, HORIZON_STEPS)) / channel.min_error)
        weights = ((0.05 + activity.clip(0, 1)) * np.isfinite(values))[:-HORIZON_STEPS]
        for row in rng.choice(len(weights), count, p=weights / weights.sum()) if weights.any() else ():
            change = values[row + 1 : row + 1 + HORIZON_STEPS] - values[row]
            if np.isfinite(change).all():
                features = build_features(channel, padded[row : row + CONTEXT_STEPS], steps_of_day[row])
                yield features, compress_change(channel, change)


def calculate_loss(weights: lstm.Weights, batch: tuple[Any, Any], key: Any) -> Any:
    """Return the Huber loss, which the events in the training data cannot dominate."""
    inputs, changes = batch
    return optax.huber_loss(lstm.predict(weights, jnp.swapaxes(inputs, 0, 1))[-1], changes, delta=0.5).mean()


def main(data_directory: Path, out: Path = NETWORK_FILE, simulated: int = 120, steps: int = 8000) -> None:
    """Train on the `train` rooms of `data_directory` and on simulated ones."""
    rng = np.random.default_rng(0)
    pairs = [
        pair
        for room in load_measured_rooms(data_directory)
        for pair in sample_examples(room.recording, rng, 1000)
    ]
    for seed in range(simulated):
        recording = simulate_training_room(seed, days=14).recording
        pairs += sample_examples(recording if seed % 5 else downsample_recording(recording, rng, 3), rng, 100)
    inputs, changes = (np.stack(part).astype(np.float32) for part in zip(*pairs, strict=True))
    typer.echo(f"Training on {len(inputs)} windows")
    batches = ((inputs[rows], changes[rows]) for rows in rng.integers(len(inputs), size=(steps, BATCH_SIZE)))
    weights = fit_weights(
        lstm.initialize_weights(FEATURE_COUNT, HIDDEN_SIZE, HORIZON_STEPS),
        calculate_loss,
        batches,
        OptimizerConfig(steps),
    )
    out.write_bytes(lstm.export_onnx(weights, {"model": "anomalies", "version": "1"}))
    typer.echo(f"Wrote {out}")


if __name__ == "__main__":
    typer.run(main)
