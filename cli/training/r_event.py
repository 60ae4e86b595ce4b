"""Training and ONNX export of R-Event regressions: networks of 3 to 17 hidden neurons, and a linear fit."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression
from sklearn.neural_network import MLPRegressor

from unstuffy.core.types import FloatArray
from unstuffy.inference.network import Network
from unstuffy.risk.regression import RegressionMetadata

from .onnx_builder import OnnxBuilder

type Range = tuple[float, float]

# From the paper (see models/r_event.md): the hidden layer's sizes, and the 70/15/15 split.
_NEURON_COUNTS = range(3, 18)
_SPLIT_FRACTIONS = (0.7, 0.85)
# Tuning parameters.
_SCALED_RANGE = (-1.0, 1.0)
_MAX_ITERATIONS = 300
_L2_PENALTY = 0.01


@dataclass(frozen=True)
class RegressionMetrics:
    """The paper's performance indices."""

    correlation: float  # Pearson's R
    mae: float
    mape: float  # %
    rmse: float
    nash_sutcliffe: float
    # The fraction of predictions within 20% of the target.
    a20: float


@dataclass(frozen=True)
class TrainingResult:
    """The selected network, with its metrics and those of the linear fit for each split."""

    onnx_model: bytes
    neuron_count: int
    # By neuron count.
    validation_rmse: dict[int, float]
    network_metrics: dict[str, RegressionMetrics]
    linear_metrics: dict[str, RegressionMetrics]


def compute_metrics(targets: FloatArray, predictions: FloatArray) -> RegressionMetrics:
    """Score `predictions` against positive `targets`. R and Nash-Sutcliffe are 0 if either is constant."""
    residuals = predictions - targets
    relative_errors = np.abs(residuals / targets)
    mean_squared_error = (residuals**2).mean()
    has_variance = bool(targets.std() > 0 and predictions.std() > 0)
    return RegressionMetrics(
        correlation=float(np.corrcoef(targets, predictions)[0, 1]) if has_variance else 0.0,
        mae=float(np.abs(residuals).mean()),
        mape=float(100 * relative_errors.mean()),
        rmse=float(np.sqrt(mean_squared_error)),
        nash_sutcliffe=float(1 - mean_squared_error / targets.var()) if has_variance else 0.0,
        a20=float((relative_errors <= 0.2).mean()),
    )


def train_regression(
    input_names: list[str],
    inputs: FloatArray,
    targets: FloatArray,
    *,
    shuffle: bool,
    progress_wrapper: Callable[[range], Iterable[int]] = iter,
) -> TrainingResult:
    """Train a network of each size, and select the one with the lowest validation RMSE.

    `inputs` has a row for each target and a column for each name. The rows are split in order unless
    `shuffle` is set. All metrics are computed with the exported ONNX models.
    """
    indices = np.random.default_rng(0).permutation(len(inputs)) if shuffle else np.arange(len(inputs))
    boundaries = [round(fraction * len(indices)) for fraction in _SPLIT_FRACTIONS]
    splits = dict(zip(("training", "validation", "test"), np.split(indices, boundaries), strict=True))
    minima, maxima = inputs.min(0), inputs.max(0)
    input_ranges = dict(zip(input_names, zip(minima.tolist(), maxima.tolist(), strict=True), strict=True))
    output_range = (float(targets.min()), float(targets.max()))
    x_train = (2 * (inputs - minima) / (maxima - minima) - 1)[splits["training"]]
    y_train = (2 * (targets - output_range[0]) / (output_range[1] - output_range[0]) - 1)[splits["training"]]

    def evaluate_model(onnx_model: bytes) -> dict[str, RegressionMetrics]:
        predictions = np.maximum(Network(onnx_model).run(inputs=inputs)[0][:, 0], 0)
        return {split: compute_metrics(targets[rows], predictions[rows]) for split, rows in splits.items()}

    networks = {}
    for neuron_count in progress_wrapper(_NEURON_COUNTS):
        regressor = MLPRegressor(
            hidden_layer_sizes=(neuron_count,),
            activation="tanh",
            solver="lbfgs",
            alpha=_L2_PENALTY,
            max_iter=_MAX_ITERATIONS,
            random_state=0,
        )
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            regressor.fit(x_train, y_train)
        layers = list(zip(regressor.coefs_, regressor.intercepts_, strict=True))
        networks[neuron_count] = export_regression(input_ranges, output_range, _SCALED_RANGE, layers)
    metrics = {neuron_count: evaluate_model(network) for neuron_count, network in networks.items()}
    validation_rmse = {
        neuron_count: by_split["validation"].rmse for neuron_count, by_split in metrics.items()
    }
    best_count = min(validation_rmse, key=validation_rmse.__getitem__)

    linear_fit = LinearRegression().fit(x_train, y_train)
    linear_layer = (linear_fit.coef_[:, None], [linear_fit.intercept_])
    linear_model = export_regression(input_ranges, output_range, _SCALED_RANGE, [linear_layer])
    return TrainingResult(
        networks[best_count], best_count, validation_rmse, metrics[best_count], evaluate_model(linear_model)
    )


def export_regression(
    input_ranges: Mapping[str, Range],
    output_range: Range,
    scaled_range: Range,
    layers: Sequence[tuple[ArrayLike, ArrayLike]],
) -> bytes:
    """Return an ONNX model of dense `layers` (weights, bias) with tanh between them.

    The layers work on values that are scaled linearly from `input_ranges` and `output_range` to
    `scaled_range`. The model includes that scaling, so its inputs and its output are in physical units.
    """
    minima, maxima = np.array(list(input_ranges.values()), float).T
    scaled_width = scaled_range[1] - scaled_range[0]
    file = OnnxBuilder()
    tensor = file.add_node("Sub", "inputs", file.add_constant(minima))
    tensor = file.add_node("Mul", tensor, file.add_constant(scaled_width / (maxima - minima)))
    tensor = file.add_node("Add", tensor, file.add_constant([float(scaled_range[0])]))
    for index, (weights, bias) in enumerate(layers):
        tensor = file.add_dense_layer(file.add_node("Tanh", tensor) if index else tensor, weights, bias)
    output_scale = (output_range[1] - output_range[0]) / scaled_width
    output_offset = output_range[0] - output_scale * scaled_range[0]
    file.add_dense_layer(tensor, [[output_scale]], [output_offset], outputs=["r_event"])
    return file.to_bytes(
        {"inputs": ["rows", len(input_ranges)]},
        {"r_event": ["rows", 1]},
        RegressionMetadata(dict(input_ranges)).to_properties(),
    )
