"""Trains a room's virtual sensor LSTM with a Bayesian hyperparameter search, and tests the exported file."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
import optuna

from unstuffy.core.types import FloatArray
from unstuffy.inference.lstm import StatefulLstm
from unstuffy.inference.network import Network
from unstuffy.timeseries.frame import STEPS_PER_DAY
from unstuffy.virtual_sensors.metadata import MinMaxScaler, OutputMetadata
from unstuffy.virtual_sensors.readings import ValidationMetrics
from unstuffy.virtual_sensors.transforms import PredictionInterval
from unstuffy.virtual_sensors.user_model import MAX_LOOKBACK_STEPS

from .lstm import Weights, export_onnx, initialize_weights, predict
from .optimizer import OptimizerConfig, fit_weights
from .virtual_dataset import Dataset, DatasetSplit, Rows

# Long recordings are subsampled, since neighboring windows are nearly identical.
MAX_WINDOWS_PER_EPOCH = 8192
INFERENCE_BATCH_SIZE = 1024
RANDOM_TRIAL_COUNT = 4
BALANCE_BIN_COUNT = 10
# In mean absolute deviations of the pollutant.
HUBER_DELTA = 0.5
_FIRST_TRIAL = {"learning_rate": 5e-3, "batch_size": 64, "lookback": 24, "units": 32, "balance": 0.0}


@dataclass(frozen=True)
class Hyperparameters:
    """The parameters that the search optimizes."""

    learning_rate: float
    batch_size: int
    lookback_steps: int
    hidden_size: int
    # At 0 all windows are equally likely to be sampled, and at 1 all levels of the pollutants.
    balance_exponent: float


@dataclass(frozen=True)
class TrainedModel:
    """A network, with its validation error in mean absolute deviations of each pollutant."""

    weights: Weights
    hyperparameters: Hyperparameters
    validation_error: float


@dataclass(frozen=True)
class Evaluation:
    """One pollutant's readings and estimates on held-out data."""

    scaler: MinMaxScaler
    readings: FloatArray
    estimates: FloatArray
    training_median: float

    def compute_metrics(self) -> ValidationMetrics:
        """Compare the model's error with that of the training data's median."""
        mae = float(np.abs(self.readings - self.estimates).mean())
        median_mae = float(np.abs(self.readings - self.training_median).mean())
        return ValidationMetrics(mae, self.training_median, median_mae, len(self.readings) / STEPS_PER_DAY)

    def build_metadata(self) -> OutputMetadata:
        """Return the pollutant's entry in the model file."""
        interval = PredictionInterval.fit(self.scaler.quantity, self.estimates, self.readings)
        return OutputMetadata(self.scaler, self.compute_metrics(), interval)


def search_hyperparameters(
    split: DatasetSplit, trials: Iterable[int], epoch_count: int, seed: int
) -> TrainedModel:
    """Train a model for each item of `trials`, and return the one with the lowest validation error."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIAL_COUNT, seed=seed)
    study = optuna.create_study(sampler=sampler)
    study.enqueue_trial(_FIRST_TRIAL)
    models = []
    for _ in trials:
        trial = study.ask()
        models.append(_train_model(split, _suggest_hyperparameters(trial), epoch_count, seed))
        study.tell(trial, models[-1].validation_error)
        # Each trial compiles for different shapes, so the cache would only grow.
        jax.clear_caches()  # type: ignore[no-untyped-call]
    return min(models, key=lambda model: model.validation_error)


def evaluate_model(
    model: TrainedModel, split: DatasetSplit, dataset: Dataset, rows: Rows
) -> list[Evaluation]:
    """Run the ONNX export of `model`, trained on `split`, for each pollutant that `dataset` has at `rows`."""
    lstm = StatefulLstm(Network(export_onnx(model.weights, {})))

    def run_lstm(windows: FloatArray) -> FloatArray:
        lstm.reset_state(windows.shape[1])
        return lstm.run(windows)

    outputs = _predict_in_batches(run_lstm, dataset, rows, model.hyperparameters.lookback_steps).astype(float)
    readings, medians = dataset.readings[rows], np.nanmedian(split.dataset.readings[split.training_rows], 0)
    return [
        Evaluation(
            scaler, readings[is_valid, index], scaler.unscale(outputs[is_valid, index]), float(medians[index])
        )
        for index, scaler in enumerate(split.output_scalers)
        if (is_valid := np.isfinite(readings[:, index])).any()
    ]


def _suggest_hyperparameters(trial: optuna.Trial) -> Hyperparameters:
    return Hyperparameters(
        trial.suggest_float("learning_rate", 1e-3, 2e-2, log=True),
        trial.suggest_int("batch_size", 32, 128, step=32),
        trial.suggest_int("lookback", 6, MAX_LOOKBACK_STEPS, step=6),
        trial.suggest_int("units", 8, 48, step=8),
        trial.suggest_float("balance", 0, 0.5),
    )


def _predict_in_batches(
    run_network: Callable[[FloatArray], Any], dataset: Dataset, rows: Rows, lookback_steps: int
) -> FloatArray:
    """Return the final outputs of the windows that end at `rows`. All batches are padded to one shape."""
    batches = np.resize(rows, (-(-len(rows) // INFERENCE_BATCH_SIZE), INFERENCE_BATCH_SIZE))
    outputs: FloatArray = np.concatenate(
        [np.asarray(run_network(dataset.get_windows(batch, lookback_steps)))[-1] for batch in batches]
    )
    return outputs[: len(rows)]


def _train_model(
    split: DatasetSplit, parameters: Hyperparameters, epoch_count: int, seed: int
) -> TrainedModel:
    dataset, training_rows = split.dataset, split.training_rows
    scaled = np.column_stack(
        [scaler.scale(dataset.readings[:, index]) for index, scaler in enumerate(split.output_scalers)]
    )
    medians = np.nanmedian(scaled[training_rows], 0)
    deviations = np.nanmean(np.abs(scaled[training_rows] - medians), 0)
    targets = ((scaled - medians) / deviations).astype(np.float32)
    validation_rows = split.validation_rows[:: 1 + len(split.validation_rows) // MAX_WINDOWS_PER_EPOCH]
    run_network = jax.jit(predict)

    def compute_validation_error(weights: Weights) -> float:
        outputs = _predict_in_batches(
            lambda windows: run_network(weights, windows), dataset, validation_rows, parameters.lookback_steps
        )
        return float(np.nanmean(np.abs(outputs - targets[validation_rows]), 0).mean())

    batches_per_epoch = min(len(training_rows), MAX_WINDOWS_PER_EPOCH) // parameters.batch_size
    weights = fit_weights(
        initialize_weights(dataset.inputs.shape[1], parameters.hidden_size, len(split.output_scalers), seed),
        _compute_loss,
        _generate_batches(split, targets, parameters, seed),
        OptimizerConfig(
            max(batches_per_epoch * epoch_count, 20), parameters.learning_rate, validation_count=epoch_count
        ),
        compute_validation_error,
    )
    # The output layer absorbs the standardization, so that the exported network's outputs are from 0 to 1.
    matrix, bias = weights["output"]
    output_layer = (matrix * deviations, bias * deviations + medians)
    return TrainedModel(weights | {"output": output_layer}, parameters, compute_validation_error(weights))


def _generate_batches(
    split: DatasetSplit, targets: FloatArray, parameters: Hyperparameters, seed: int
) -> Iterator[tuple[FloatArray, FloatArray]]:
    rng = np.random.default_rng(seed)
    levels = np.nan_to_num(targets[split.training_rows]).max(1)
    bins = np.digitize(levels, np.linspace(levels.min(), levels.max(), BALANCE_BIN_COUNT))
    weights = np.bincount(bins)[bins] ** -parameters.balance_exponent
    while True:
        for rows in rng.choice(split.training_rows, (100, parameters.batch_size), p=weights / weights.sum()):
            yield split.dataset.get_windows(rows, parameters.lookback_steps), targets[rows]


def _compute_loss(weights: Weights, batch: tuple[Any, Any], random_key: Any) -> Any:
    windows, targets = batch
    losses = optax.huber_loss(predict(weights, windows)[-1], jnp.nan_to_num(targets), delta=HUBER_DELTA)
    return (losses * jnp.isfinite(targets)).mean()
