"""The evaluation protocol of the paper "Prediction of CO₂ in Public Buildings".

Each morning is simulated from its first CO₂ value and its true occupancy and actuator positions, by models
that are fitted to the other days (leave-one-out cross-validation).
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.optimize import least_squares

from unstuffy.core.quantities import Quantity
from unstuffy.core.types import FloatArray
from unstuffy.forecast.inputs import (
    COVARIATES,
    LOOKBACK_STEPS,
    Co2Balance,
    ForecastHistory,
    ForecastInput,
    RoomStatistics,
    fill_nan,
)
from unstuffy.forecast.models import KNN_COVARIATES, LSTM_NAME, NEIGHBOR_COUNT, LstmModel
from unstuffy.physics.mass_balance import MassBalanceRates, integrate_concentration
from unstuffy.timeseries.calendar import SATURDAY
from unstuffy.timeseries.frame import STEP_HOURS, STEPS_PER_DAY, STEPS_PER_HOUR, Frame

from .backtest import NO_CHANGE_NAME, ErrorMetrics

# The steps of the day at 8:30 and 12:30, the times of the paper's lessons.
START_STEP, END_STEP = 102, 150
MIN_MORNING_COUNT, MAX_MORNING_COUNT = 3, 60
_HALF_HOUR_STEPS = STEPS_PER_HOUR // 2


@dataclass(frozen=True)
class DailyData:
    """Whole days of a recording, with one row for each day."""

    co2: FloatArray
    # (day, step, quantity), in the order of `KNN_COVARIATES`: occupants, window, door and fan.
    covariates: FloatArray
    is_day_off: NDArray[np.bool_]

    def __getitem__(self, rows: NDArray[np.bool_] | slice) -> DailyData:
        return DailyData(self.co2[rows], self.covariates[rows], self.is_day_off[rows])

    @property
    def morning_co2(self) -> FloatArray:
        """The CO₂ of each morning, including its initial value."""
        return self.co2[:, START_STEP : END_STEP + 1]

    @property
    def morning_covariates(self) -> FloatArray:
        """The covariates during each step of each morning, with 0 where there is no sensor."""
        return fill_nan(self.covariates[:, START_STEP + 1 : END_STEP + 1])


def select_occupied_days(frames: Iterable[Frame]) -> DailyData:
    """Select the last days whose morning is occupied and has no gap in CO₂ or in the occupant count."""
    quantities = (Quantity.CO2, *KNN_COVARIATES)
    days: dict[date, FloatArray] = defaultdict(
        lambda: np.full((STEPS_PER_DAY, len(quantities)), np.nan, np.float32)
    )
    for frame in frames:
        days[frame.time.date()][frame.step_of_day] = [frame.means.get(name, np.nan) for name in quantities]
    table = np.array(list(days.values()))
    mornings = table[:, START_STEP : END_STEP + 1]
    is_usable = np.isfinite(mornings[..., :2]).all((1, 2)) & (mornings[..., 1] >= 1).any(1)
    is_day_off = np.array([day.weekday() >= SATURDAY for day in days])
    return DailyData(table[..., 0], table[..., 1:], is_day_off)[is_usable][-MAX_MORNING_COUNT:]


def cross_validate_mornings(days: DailyData) -> dict[str, ErrorMetrics]:
    """Score each model on all mornings, each of them predicted from the other days."""
    test_masks = np.eye(len(days.co2), dtype=bool)
    return {
        name: ErrorMetrics.from_predictions(
            days.morning_co2[:, 1:],
            np.array([predict(days[~mask], _mask_co2(days[mask])) for mask in test_masks]),
        )
        for name, predict in _MODELS.items()
    }


def _mask_co2(day: DailyData) -> DailyData:
    """Remove all CO₂ values except the morning's initial one."""
    co2 = np.full_like(day.co2, np.nan)
    co2[:, START_STEP] = day.co2[:, START_STEP]
    return DailyData(co2, day.covariates, day.is_day_off)


def _predict_mass_balance(training: DailyData, test: DailyData) -> FloatArray:
    def simulate_mornings(days: DailyData, parameters: FloatArray) -> FloatArray:
        baseline_ppm, ppm_per_person_hour, closed_rate, *rates = parameters
        occupants, *positions = days.morning_covariates.transpose(2, 0, 1)
        window, door, fan = (rate * position for rate, position in zip(rates, positions, strict=True))
        flows = MassBalanceRates(closed_rate, window, door, fan)
        return integrate_concentration(
            days.morning_co2[:, 0],
            *flows.get_gas_terms(baseline_ppm, ppm_per_person_hour * occupants),
            STEP_HOURS,
        )

    mean_occupants = max(training.morning_covariates[..., 0].mean(), 1)
    initial = np.array([training.morning_co2.min(), 300 / mean_occupants, 1, 1, 1, 1], float)

    def compute_residuals(parameters: FloatArray) -> FloatArray:
        relative_errors = simulate_mornings(training, parameters) / training.morning_co2[:, 1:] - 1
        # Weak regularization determines the rates of actuators whose position never changes.
        return np.concatenate([relative_errors.ravel(), 0.01 * (parameters / initial - 1)])

    solution = least_squares(compute_residuals, initial, bounds=(0, np.inf), x_scale=initial, ftol=1e-4)
    return simulate_mornings(test, solution.x)[0, :]


def _predict_nearest_neighbors(training: DailyData, test: DailyData) -> FloatArray:
    padded = np.pad(training.morning_co2[:, :-1], ((0, 0), (_HALF_HOUR_STEPS - 1, 0)), "edge")
    samples = np.concatenate(
        [sliding_window_view(padded, _HALF_HOUR_STEPS, 1), training.morning_covariates], 2
    )
    samples, changes = samples.reshape(-1, samples.shape[2]), np.diff(training.morning_co2).ravel()
    scales = samples.std(0) + 1e-3
    co2 = [test.morning_co2[0, 0]] * _HALF_HOUR_STEPS
    for covariates in test.morning_covariates[0]:
        distances = (((samples - [*co2[-_HALF_HOUR_STEPS:], *covariates]) / scales) ** 2).sum(1)
        co2.append(co2[-1] + changes[distances.argpartition(NEIGHBOR_COUNT)[:NEIGHBOR_COUNT]].mean())
    return np.array(co2[_HALF_HOUR_STEPS:])


def _predict_lstm(training: DailyData, test: DailyData) -> FloatArray:
    """Run the bundled network autoregressively, with the training days as the room's history."""
    co2 = np.concatenate(
        [np.full(LOOKBACK_STEPS, np.nan), training.co2.ravel(), test.co2[0]], dtype=np.float32
    )
    covariates = np.full((len(COVARIATES), len(co2)), np.nan, np.float32)
    indices = [COVARIATES.index(quantity) for quantity in KNN_COVARIATES]
    covariates[indices, LOOKBACK_STEPS:] = np.concatenate([*training.covariates, *test.covariates]).T
    step_of_day = (np.arange(-len(co2), 0) % STEPS_PER_DAY).astype(np.float32)
    is_day_off = np.concatenate([training.is_day_off, test.is_day_off]).repeat(STEPS_PER_DAY)
    history = ForecastHistory(
        co2, co2 != np.roll(co2, 1), step_of_day, np.pad(is_day_off, (LOOKBACK_STEPS, 0)), covariates
    )
    statistics, model = RoomStatistics(history.drop_last(STEPS_PER_DAY)), LstmModel()
    unused_balance = Co2Balance(1.0, statistics.baseline_ppm, 0.0)
    for remaining_steps in range(STEPS_PER_DAY - START_STEP - 1, STEPS_PER_DAY - END_STEP - 1, -1):
        inputs = ForecastInput(history.drop_last(remaining_steps), statistics, unused_balance, 0.0)
        _, median, _ = model.predict_quantiles(inputs)
        co2[-remaining_steps] = inputs.co2 + median[0]
    return co2[-STEPS_PER_DAY:][START_STEP + 1 : END_STEP + 1]


_MODELS: dict[str, Callable[[DailyData, DailyData], FloatArray]] = {
    NO_CHANGE_NAME: lambda training, test: np.full(END_STEP - START_STEP, test.morning_co2[0, 0]),
    "Mass balance": _predict_mass_balance,
    "Other days": lambda training, test: training.morning_co2[:, 1:].mean(0),
    "KNN": _predict_nearest_neighbors,
    LSTM_NAME: _predict_lstm,
}
