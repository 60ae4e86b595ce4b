"""Trains the bundled forecast network: `python -m models.forecast DATA_DIRECTORY`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from pathlib import Path
from typing import Annotated, Any

import jax
import jax.numpy as jnp
import numpy as np
import typer

from unstuffy.core.quantities import Quantity
from unstuffy.forecast.forecast import HORIZONS
from unstuffy.forecast.inputs import REFRESH_STEPS
from unstuffy.forecast.models import MAX_NETWORK_OUTPUT, NETWORK_PATH, QUANTILES
from unstuffy.timeseries.frame import STEPS_PER_DAY
from unstuffy_cli.training.lstm import Weights, export_onnx, initialize_weights, predict
from unstuffy_cli.training.optimizer import OptimizerConfig, fit_weights

from .forecast_examples import Examples, augment_recording, sample_examples
from .rooms import TrainingRoom, load_measured_rooms, simulate_training_room

DENSE_SIZE, HIDDEN_SIZE = 160, 32
MEASURED_FRACTION = 0.4
# (sequence length, batch size), in rotation. Short sequences are less correlated; long ones train the state.
_BATCH_SHAPES = ((3, 128), (3, 128), (3, 128), (REFRESH_STEPS, 16))
# The entities show the horizons of 30, 60 and 120 minutes.
_HORIZON_WEIGHTS = np.where(np.isin(HORIZONS, (6, 12, 24)), 1.0, 0.4)
# The loss is logarithmic in changes above this many units, which stabilizes the gradients.
_LINEAR_LOSS_RANGE = 8.0
# The assumed probability of each reporting interval, in steps.
_INTERVAL_PROBABILITIES = {1: 0.67, 2: 0.07, 3: 0.23, 6: 0.02, 12: 0.01}


def sample_measured_examples(
    rooms: Sequence[TrainingRoom], rng: np.random.Generator, variant_factor: float
) -> Iterator[Examples]:
    """Sample variants of each room. Their number grows sublinearly with its days and its group's size."""
    for room in rooms:
        rows = np.flatnonzero(np.isfinite(room.recording.columns[Quantity.CO2]))
        interval_steps = np.median(np.diff(rows))
        group_size = sum(other.group == room.group for other in rooms)
        day_count = len(rows) * interval_steps / STEPS_PER_DAY
        for _ in range(max(1, round(variant_factor * day_count**0.6 / group_size**0.4))):
            recording = augment_recording(room.recording, rng, is_measured=True)
            yield from sample_examples(recording, rng, 12, _draw_interval(rng) if interval_steps == 1 else 1)


def sample_simulated_examples(room_count: int, rng: np.random.Generator) -> Iterator[Examples]:
    """Sample one variant of each of `room_count` simulated rooms."""
    for seed in range(room_count):
        room = simulate_training_room(seed, days=rng.choice([8, 14, 24]))
        recording = augment_recording(room.recording, rng, is_measured=False)
        yield from sample_examples(recording, rng, 14, _draw_interval(rng))


def compute_loss(weights: Weights, batch: Examples, random_key: Any) -> Any:
    """Return the weighted quantile loss."""
    inputs, targets, loss_weights = (jnp.swapaxes(array, 0, 1).astype(jnp.float32) for array in batch)
    lower, median, upper = jnp.split(predict(weights, inputs), len(QUANTILES), -1)
    outputs = jnp.stack([median - jax.nn.softplus(lower), median, median + jax.nn.softplus(upper)], -1)
    predicted = jnp.sinh(outputs.clip(-MAX_NETWORK_OUTPUT, MAX_NETWORK_OUTPUT))
    errors = _LINEAR_LOSS_RANGE * (
        jnp.arcsinh(targets[..., None] / _LINEAR_LOSS_RANGE) - jnp.arcsinh(predicted / _LINEAR_LOSS_RANGE)
    )
    quantiles = np.array(QUANTILES)
    losses = jnp.maximum(quantiles * errors, (quantiles - 1) * errors).sum(-1)
    return (losses * loss_weights * _HORIZON_WEIGHTS).mean()


def train_network(
    measured: Examples, simulated: Examples, rng: np.random.Generator, config: OptimizerConfig
) -> Weights:
    """Train on batches that mix measured and simulated examples."""

    def draw_sequences(examples: Examples, length: int, count: int) -> list[Any]:
        indices = rng.integers(len(examples.inputs), size=(count, 1))
        rows = rng.integers(REFRESH_STEPS - length + 1, size=(count, 1)) + np.arange(length)
        return [array[indices, rows] for array in examples]

    def generate_batches() -> Iterator[Examples]:
        for length, batch_size in cycle(_BATCH_SHAPES):
            measured_count = round(MEASURED_FRACTION * batch_size)
            first = draw_sequences(measured, length, measured_count)
            second = draw_sequences(simulated, length, batch_size - measured_count)
            yield Examples(*map(np.concatenate, zip(first, second, strict=True)))

    input_size, output_size = simulated.inputs.shape[-1], len(QUANTILES) * len(HORIZONS)
    weights = initialize_weights(input_size, HIDDEN_SIZE, output_size, int(rng.integers(1000)), DENSE_SIZE)
    return fit_weights(weights, compute_loss, generate_batches(), config)


def _draw_interval(rng: np.random.Generator) -> int:
    return int(rng.choice(list(_INTERVAL_PROBABILITIES), p=list(_INTERVAL_PROBABILITIES.values())))


def _stack_examples(examples: Iterable[Examples]) -> Examples:
    return Examples(*map(np.stack, zip(*examples, strict=True)))


def main(
    data_directory: Path,
    out: Path = NETWORK_PATH,
    hold_out: Annotated[list[str] | None, typer.Option(help="A building group to exclude.")] = None,
    simulated: Annotated[int, typer.Option(help="The number of simulated rooms.")] = 2400,
    steps: Annotated[int, typer.Option(help="The number of batches.")] = 24_000,
) -> None:
    """Train on the rooms that the directory's manifest marks with "train", and on simulated rooms."""
    rooms = [room for room in load_measured_rooms(data_directory) if room.group not in (hold_out or ())]
    measured_set = _stack_examples(sample_measured_examples(rooms, np.random.default_rng(0), simulated / 120))
    simulated_set = _stack_examples(sample_simulated_examples(simulated, np.random.default_rng(1)))
    typer.echo(
        f"Training on {len(measured_set.inputs)} measured and {len(simulated_set.inputs)} simulated sequences"
    )
    config = OptimizerConfig(steps, learning_rate=2e-3, weight_decay=0.45, validation_count=8)
    weights = train_network(measured_set, simulated_set, np.random.default_rng(2), config)
    out.write_bytes(export_onnx(weights, {"model": "forecast", "version": "1"}))
    typer.echo(f"Wrote {out}")


if __name__ == "__main__":
    typer.run(main)
