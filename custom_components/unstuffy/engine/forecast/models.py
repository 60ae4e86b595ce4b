"""The four forecast models of the paper "Prediction of CO₂ in Public Buildings".

Each returns the change of CO₂ in ppm at each of `HORIZONS`.
docs/validation/papers.md lists the departures.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from ..core.quantities import Quantity
from ..core.types import FloatArray
from ..inference.lstm import StatefulLstm
from ..inference.network import Network, load_bundled_network
from .features import build_features
from .forecast import FORECAST_STEPS, HORIZONS
from .inputs import (
    CO2_COLUMN_COUNT,
    COVARIATES,
    DISTANCE_COLUMN_COUNT,
    LATEST_ROW,
    OUTCOME_HORIZONS,
    ForecastInput,
    fill_nan,
)

NETWORK_PATH = Path(__file__).with_name("forecast.onnx")
QUANTILES = (0.1, 0.5, 0.9)
# The network's outputs are asinh(change / unit). This bound keeps sinh() finite.
MAX_NETWORK_OUTPUT = 7.0

# From the paper: its KNN has k = 10, and compares the last half hour of CO₂ and these four quantities.
NEIGHBOR_COUNT = 10
KNN_COVARIATES = (Quantity.OCCUPANTS, Quantity.WINDOW, Quantity.DOOR, Quantity.FAN)
_KNN_COLUMN_WEIGHTS = np.zeros((1, DISTANCE_COLUMN_COUNT), np.float32)
_KNN_COLUMN_WEIGHTS[
    0, [0, 1, 2, 3, *(CO2_COLUMN_COUNT + COVARIATES.index(name) for name in KNN_COVARIATES)]
] = 1
_DAYS_BACK = np.arange(1, 15)


def predict_mass_balance(inputs: ForecastInput) -> FloatArray:
    """Assume that the generation rate and the air change rate stay constant."""
    curve = inputs.balance.simulate(inputs.co2, np.full(FORECAST_STEPS, inputs.generation_m3h))
    return np.asarray(curve[HORIZONS - 1] - inputs.co2)


def predict_daily_mean(inputs: ForecastInput) -> FloatArray:
    """Predict the mean at the same time on the last 14 days (the paper's "regression"), else no change."""
    history = inputs.history
    changes = history.co2[history.find_same_time_rows(LATEST_ROW, _DAYS_BACK).T + HORIZONS] - inputs.co2
    return np.asarray(fill_nan(changes).sum(0) / np.maximum(np.isfinite(changes).sum(0), 1))


def predict_nearest_neighbors(inputs: ForecastInput) -> FloatArray:
    """Predict the mean outcome of the `NEIGHBOR_COUNT` nearest samples, or no change with too few samples."""
    statistics = inputs.statistics
    if len(statistics.sample_outcomes) <= NEIGHBOR_COUNT:
        return np.zeros(len(HORIZONS))
    distances = statistics.compute_distances(inputs.state_vector, _KNN_COLUMN_WEIGHTS)[0, 0]
    nearest = distances.argpartition(NEIGHBOR_COUNT)[:NEIGHBOR_COUNT]
    changes = np.sinh(statistics.sample_outcomes[nearest]).sum(0) * (statistics.unit_ppm / NEIGHBOR_COUNT)
    return np.asarray(np.interp(HORIZONS, (0, *OUTCOME_HORIZONS), (0, *changes)))


# By the names that `unstuffy evaluate` shows. The stored ensemble weights are in this order.
BASE_MODELS: dict[str, Callable[[ForecastInput], FloatArray]] = {
    "Mass balance": predict_mass_balance,
    "Earlier days": predict_daily_mean,
    "KNN": predict_nearest_neighbors,
}
LSTM_NAME = "LSTM"


class LstmModel:
    """The pretrained quantile LSTM. It is stateful, so call `predict_quantiles` once at each step."""

    def __init__(self, network: Network | None = None) -> None:
        self.lstm = StatefulLstm(network or load_bundled_network(NETWORK_PATH))

    def predict_quantiles(self, inputs: ForecastInput) -> FloatArray:
        """Return the (quantile, horizon) changes in ppm, for `QUANTILES`."""
        statistics = inputs.statistics
        features = build_features(
            inputs.history, LATEST_ROW, statistics, inputs.state_vector, inputs.covariates
        )
        lower, median, upper = self.lstm.step(features[0]).reshape(len(QUANTILES), -1)
        # The margins pass through softplus, so that the quantiles cannot cross.
        outputs = np.array([median - np.logaddexp(0, lower), median, median + np.logaddexp(0, upper)], float)
        return np.asarray(
            np.sinh(outputs.clip(-MAX_NETWORK_OUTPUT, MAX_NETWORK_OUTPUT)) * statistics.unit_ppm
        )
