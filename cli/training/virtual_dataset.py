"""Cleans a room's recordings, and splits them into the data sets of the virtual sensor LSTM.

The method is that of "LSTM Deep Learning Models for Virtual Sensing of Indoor Air Pollutants".
docs/validation/papers.md lists the departures.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unstuffy.core.errors import UnstuffyError
from unstuffy.core.quantities import Quantity
from unstuffy.core.types import FloatArray
from unstuffy.i18n.messages import MessageKey
from unstuffy.timeseries.frame import STEP_SECONDS, STEPS_PER_DAY
from unstuffy.timeseries.recording import Recording
from unstuffy.virtual_sensors.metadata import MinMaxScaler
from unstuffy.virtual_sensors.readings import POLLUTANTS
from unstuffy.virtual_sensors.user_model import (
    CALENDAR_FEATURE_COUNT,
    MAX_GAP_STEPS,
    MAX_LOOKBACK_STEPS,
    compute_calendar_features,
)

# From the paper: the last quarter is the test set, and a quarter of the rest is the validation set.
TEST_FRACTION = VALIDATION_FRACTION = 0.25

MIN_TRAINING_DAYS = 7
# An input is used if it is present at this fraction of the pollutant readings.
MIN_INPUT_COVERAGE = 0.8
# A pollutant is used if it has this many readings in each of the three sets.
MIN_READING_COUNT = STEPS_PER_DAY // 2
# These sensors are inaccurate for 15 minutes after their power returns.
SENSOR_WARM_UP_STEPS = 3
_WARM_UP_QUANTITIES = (*POLLUTANTS, Quantity.TEMPERATURE, Quantity.HUMIDITY)
_EXCLUDED_INPUTS = {*POLLUTANTS, Quantity.PM1, Quantity.PM10, Quantity.WORKDAY}
_CALENDAR_COLUMNS = [f"calendar{index}" for index in range(CALENDAR_FEATURE_COUNT)]

NO_POLLUTANT = MessageKey("training.no_pollutant")
TOO_FEW_DAYS = MessageKey("training.too_few_training_days")

Rows = NDArray[np.int64]


@dataclass(frozen=True)
class Dataset:
    """A room's scaled inputs, and its pollutant readings in their own units."""

    inputs: FloatArray  # (step, input)
    readings: FloatArray  # (step, pollutant), with NaN for missing ones
    # The steps that have a reading, and complete inputs for the longest lookback.
    usable_rows: Rows

    @classmethod
    def from_table(
        cls, table: pd.DataFrame, scalers: Sequence[MinMaxScaler], pollutants: Sequence[Quantity]
    ) -> Dataset:
        """Select and scale the columns of a table from `clean_recordings`."""
        scaled = [scaler.scale(table[scaler.quantity].to_numpy()) for scaler in scalers]
        inputs = np.column_stack([*scaled, table[_CALENDAR_COLUMNS].to_numpy()]).astype(np.float32)
        readings = table.reindex(columns=list(pollutants)).to_numpy(float)
        return cls(
            inputs, readings, _find_usable_rows(table, [scaler.quantity for scaler in scalers], pollutants)
        )

    def get_windows(self, rows: Rows, lookback_steps: int) -> FloatArray:
        """Return the (time, window, input) inputs of the windows that end at `rows`."""
        return self.inputs[rows + np.arange(1 - lookback_steps, 1)[:, None]]


@dataclass(frozen=True)
class DatasetSplit:
    """A data set in three consecutive parts. The scalers are fitted to the training rows alone."""

    dataset: Dataset
    input_scalers: tuple[MinMaxScaler, ...]
    output_scalers: tuple[MinMaxScaler, ...]
    training_rows: Rows
    validation_rows: Rows
    test_rows: Rows


def clean_recordings(recordings: Sequence[Recording], is_seasonal: bool) -> pd.DataFrame:
    """Return five-minute means and calendar features, indexed by step. In an overlap, the first file wins."""
    table = (
        pd.concat([_build_table(recording, is_seasonal) for recording in recordings]).groupby(level=0).first()
    )
    table = table.reindex(range(table.index[0], table.index[-1] + 1))
    for name in table.columns.intersection(list(_WARM_UP_QUANTITIES)):
        follows_outage = table[name].isna().rolling(MAX_GAP_STEPS + 1).min().shift().fillna(0).eq(1)
        is_restart = table[name].notna() & follows_outage
        table[name] = table[name].mask(is_restart.rolling(SENSOR_WARM_UP_STEPS, min_periods=1).max().eq(1))
    for name in table.columns.intersection(list(POLLUTANTS)):
        table[name] = table[name].rolling(3, center=True, min_periods=1).median().where(table[name].notna())
    input_columns = table.columns.difference(list(POLLUTANTS))
    table[input_columns] = table[input_columns].ffill(limit=MAX_GAP_STEPS)
    return table


def split_table(table: pd.DataFrame, excluded: Collection[Quantity]) -> DatasetSplit:
    """Select the inputs and pollutants that have enough data in `table`, and split its rows by time."""
    pollutants = [name for name in POLLUTANTS if name in table and name not in excluded]
    if not pollutants:
        raise UnstuffyError(NO_POLLUTANT())
    coverage = table[table[pollutants].notna().any(axis=1)].notna().mean()
    inputs = [
        quantity
        for quantity in Quantity
        if quantity not in {*_EXCLUDED_INPUTS, *excluded} and coverage.get(quantity, 0) >= MIN_INPUT_COVERAGE
    ]
    rows = _find_usable_rows(table, inputs, pollutants)
    if len(rows) < MIN_TRAINING_DAYS * STEPS_PER_DAY:
        raise UnstuffyError(TOO_FEW_DAYS(days=len(rows) / STEPS_PER_DAY, needed=MIN_TRAINING_DAYS))
    test_start = round(len(rows) * (1 - TEST_FRACTION))
    parts = np.split(rows, [round(test_start * (1 - VALIDATION_FRACTION)), test_start])
    min_counts = pd.concat([table.iloc[part].count() for part in parts], axis=1).min(axis=1)
    training_table = table.iloc[parts[0]]
    output_scalers = _fit_scalers(
        training_table, [name for name in pollutants if min_counts[name] >= MIN_READING_COUNT]
    )
    if not output_scalers:
        raise UnstuffyError(NO_POLLUTANT())
    input_scalers = _fit_scalers(training_table, inputs)
    dataset = Dataset.from_table(table, input_scalers, [scaler.quantity for scaler in output_scalers])
    return DatasetSplit(dataset, input_scalers, output_scalers, *parts)


def _build_table(recording: Recording, is_seasonal: bool) -> pd.DataFrame:
    quantities = list(recording.columns)
    pollutants = [quantity for quantity in POLLUTANTS if quantity in recording.columns]
    values = np.empty((recording.frame_count, len(quantities) + CALENDAR_FEATURE_COUNT))
    steps, update_flags = [], []
    for row, frame in zip(values, recording.iter_frames(), strict=True):
        row[:] = [
            *(frame.means.get(quantity, np.nan) for quantity in quantities),
            *compute_calendar_features(frame, is_seasonal),
        ]
        steps.append(round(frame.timestamp / STEP_SECONDS))
        update_flags.append([quantity in frame.updated_quantities for quantity in pollutants])
    table = pd.DataFrame(values, steps, [*quantities, *_CALENDAR_COLUMNS])
    # A held value is valid only if an update follows it, as opposed to the source's timeout.
    is_updated = pd.DataFrame(update_flags, steps, pollutants, dtype=bool)
    is_valid = is_updated.astype(float).where(is_updated | table[pollutants].isna()).bfill().ne(0)
    table[pollutants] = table[pollutants].where(is_valid)
    return table


def _find_usable_rows(
    table: pd.DataFrame, inputs: Sequence[Quantity], pollutants: Sequence[Quantity]
) -> Rows:
    has_window = (
        table[[*inputs, *_CALENDAR_COLUMNS]].notna().all(axis=1).rolling(MAX_LOOKBACK_STEPS).min().eq(1)
    )
    return np.flatnonzero(has_window & table.reindex(columns=list(pollutants)).notna().any(axis=1))


def _fit_scalers(table: pd.DataFrame, quantities: Sequence[Quantity]) -> tuple[MinMaxScaler, ...]:
    """Fit a scaler to each of `quantities` that is not constant."""
    ranges = (
        (quantity, float(table[quantity].min()), float(table[quantity].max())) for quantity in quantities
    )
    return tuple(MinMaxScaler(quantity, low, high - low) for quantity, low, high in ranges if high > low)
