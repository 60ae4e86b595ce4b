"""Walk-forward evaluation: records each model's forecasts along a recording, and scores them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomConfig
from unstuffy.core.types import FloatArray
from unstuffy.estimation.estimator import RoomEstimator
from unstuffy.forecast.forecast import (
    HORIZONS,
    TREND_STEPS,
    compute_warning_curve,
    find_minutes_to_limit,
    interpolate_horizons,
)
from unstuffy.forecast.forecaster import Forecaster
from unstuffy.forecast.models import BASE_MODELS, LSTM_NAME, LstmModel
from unstuffy.timeseries.frame import STEP_MINUTES, STEP_SECONDS, Frame
from unstuffy.timeseries.history import History
from unstuffy.timeseries.recording import Recording

NO_CHANGE_NAME, ENSEMBLE_NAME = "No change", "Unstuffy"
MODEL_NAMES = (NO_CHANGE_NAME, *BASE_MODELS, LSTM_NAME, ENSEMBLE_NAME)
SCORED_MINUTES = (30, 60, 120)


@dataclass(frozen=True)
class ErrorMetrics:
    """The errors of one model. MAE and RMSE are in ppm, MAPE is in percent."""

    mae: float
    rmse: float
    mape: float
    # None if the observed CO₂ is constant.
    r2: float | None
    # The fraction of observations in the 80% interval, for a model that has one.
    coverage: float | None = None

    @classmethod
    def from_predictions(
        cls,
        observed: FloatArray,
        predicted: FloatArray,
        interval: tuple[FloatArray, FloatArray] | None = None,
    ) -> ErrorMetrics:
        """Compare `predicted` and its (low, high) `interval` with `observed`."""
        errors = np.abs(predicted - observed)
        mse, variance = float(np.mean(errors**2)), float(observed.var())
        return cls(
            mae=float(errors.mean()),
            rmse=mse**0.5,
            mape=float(100 * np.mean(errors / observed)),
            r2=1 - mse / variance if variance else None,
            coverage=float(np.mean((interval[0] <= observed) & (observed <= interval[1])))
            if interval
            else None,
        )


@dataclass(frozen=True)
class Backtest:
    """The forecasts at each step of a recording in ppm, with NaN where there was none."""

    timestamps: FloatArray
    # The forecaster's input, which includes the held values between a slow sensor's reports.
    co2: FloatArray
    # (step, horizon), by model name. `low` and `high` are the ensemble's interval.
    predictions: dict[str, FloatArray]
    low: FloatArray
    high: FloatArray

    def select_observations(self, recording: Recording, warm_up_days: float = 0.0) -> FloatArray:
        """Return `co2` at the steps after the warm-up in which `recording` has a reading, elsewhere NaN."""
        timestamps = recording.timestamps[np.isfinite(recording.columns[Quantity.CO2])]
        timestamps = timestamps[timestamps >= timestamps[:1].sum() + 86400 * warm_up_days]
        step_ends = np.ceil(timestamps / STEP_SECONDS) * STEP_SECONDS
        return np.where(np.isin(self.timestamps, step_ends), self.co2, np.nan)

    def compute_metrics(self, minutes: int, observations: FloatArray) -> dict[str, ErrorMetrics]:
        """Score each model `minutes` ahead, where both ends have an observation. Empty if there is none."""
        step_count, column = minutes // STEP_MINUTES, get_horizon_index(minutes)
        outcomes = np.concatenate([observations, np.full(step_count, np.nan)])[step_count:]
        rows = np.isfinite(observations + outcomes)
        interval = (self.low[rows, column], self.high[rows, column])
        return {
            name: ErrorMetrics.from_predictions(
                outcomes[rows], predicted[rows, column], interval if name == ENSEMBLE_NAME else None
            )
            for name, predicted in self.predictions.items()
            if rows.any()
        }

    def compute_minutes_to_limit(self, limit_ppm: float) -> FloatArray:
        """Return the announced time until `limit_ppm` at each step, or infinity where there was none."""
        previous_co2 = np.concatenate([np.full(TREND_STEPS, np.nan), self.co2])[:-TREND_STEPS]
        medians, highs = (
            interpolate_horizons(self.predictions[ENSEMBLE_NAME]),
            interpolate_horizons(self.high),
        )
        minutes = (
            find_minutes_to_limit(co2, compute_warning_curve(co2, previous, median, high), limit_ppm)
            for co2, previous, median, high in zip(self.co2, previous_co2, medians, highs, strict=True)
        )
        return np.array([np.inf if value is None else value for value in minutes])


def run_backtest(
    frames: Iterable[Frame], config: RoomConfig, lstm_model: LstmModel | None = None
) -> Backtest:
    """Run a new room's forecaster over consecutive `frames`, without fault detection."""
    history = History()
    estimator, forecaster = RoomEstimator(config, history), Forecaster(config, history, lstm_model)
    timestamps, rows = [], []
    empty_row = np.full((len(MODEL_NAMES) + 2, len(HORIZONS)), np.nan, np.float32)
    for frame in frames:
        history.append(frame)
        timestamps.append(frame.timestamp)
        if (forecast := forecaster.step(frame, frame, estimator.step(frame))) is None:
            rows.append(empty_row)
            continue
        quantiles = (curve[HORIZONS - 1] for curve in (forecast.median, forecast.low, forecast.high))
        no_change = np.full(len(HORIZONS), frame.means[Quantity.CO2])
        rows.append(np.array([no_change, *forecaster.member_predictions.values(), *quantiles], np.float32))
    *predictions, low, high = np.stack(rows, 1)
    co2 = predictions[0][:, 0]
    return Backtest(np.array(timestamps), co2, dict(zip(MODEL_NAMES, predictions, strict=True)), low, high)


def get_horizon_index(minutes: int) -> int:
    """Return the column of a backtest's predictions that is `minutes` ahead."""
    return list(HORIZONS).index(minutes // STEP_MINUTES)
