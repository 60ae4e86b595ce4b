"""Assembly of parsed columns into a recording with sorted, unique timestamps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..core.errors import UnstuffyError
from ..core.quantities import QUANTITY_SPECS, Quantity
from ..core.types import FloatArray
from ..core.units import VocKind, get_voc_kind
from ..i18n.messages import Message, MessageKey
from ..timeseries.recording import Recording
from ..timeseries.resampler import AGGREGATORS
from .dates import HOUR_SECONDS
from .numbers import UNAVAILABLE, NumberColumn, compute_valid_fraction, convert_inferred_units, is_in_range
from .times import TimeColumn

# Tuning parameter: one meter's values differ within a minute by at most this multiple of their change between
# minutes. The values of two rooms differ by much more.
_MAX_DUPLICATE_DIFFERENCE_RATIO = 3

NO_READINGS = MessageKey("io.no_readings")
HOURLY_MEANS_CENTERED = MessageKey("io.hourly_means_centered")
CONFLICTING_VALUES = MessageKey("io.conflicting_values")
DUPLICATE_TIMESTAMPS = MessageKey("io.duplicate_timestamps")
VALUES_OUT_OF_RANGE = MessageKey("io.values_out_of_range")


@dataclass(frozen=True)
class Series:
    """The parsed cells of one column or entity."""

    column: NumberColumn
    # An entity's rows in the time column. None for a column, which has all rows.
    row_indices: Sequence[int] | None = None
    # Slope and intercept.
    correction: tuple[float, float] | None = None


def assemble_recording(
    time_column: TimeColumn, all_series: list[Series], separator: str, notes: list[Message]
) -> Recording:
    """Align `all_series` on common timestamps, and merge the series of the same quantity."""
    row_timestamps = time_column.build_timestamps(notes)
    number_columns = [series.column for series in all_series]
    decimal_marks = {mark for column in number_columns for mark in column.decimal_marks}
    all_values = [column.build_values(decimal_marks, separator, notes) for column in number_columns]
    all_values = convert_inferred_units(number_columns, all_values, notes)
    all_timestamps = [_get_series_timestamps(series, row_timestamps, notes) for series in all_series]
    timestamps = np.unique(np.concatenate(all_timestamps) if all_series[0].row_indices else row_timestamps)
    timestamps = timestamps[np.isfinite(timestamps)]

    aligned_values: dict[Quantity, list[FloatArray]] = {}
    for series, series_timestamps, values in zip(all_series, all_timestamps, all_values, strict=True):
        _check_range(series.column, values, notes)
        aligned_values.setdefault(series.column.quantity, []).append(
            _align_values(
                series.column.name, _apply_correction(series, values), series_timestamps, timestamps, notes
            )
        )
    columns = {quantity: _merge_series(quantity, values) for quantity, values in aligned_values.items()}
    if not any(np.isfinite(values).any() for values in columns.values()):
        raise UnstuffyError(NO_READINGS())
    outages = {
        quantity: mask for quantity, values in columns.items() if (mask := values == UNAVAILABLE).any()
    }
    for values in columns.values():
        values[np.isinf(values)] = np.nan
    voc_unit = next((column.unit for column in number_columns if column.quantity is Quantity.VOC), None)
    voc_kind = get_voc_kind(voc_unit) if voc_unit else VocKind.PARTS
    return Recording(
        timestamps, columns, time_column.zone, voc_kind, outages, time_column.has_dates, tuple(notes)
    )


def _get_series_timestamps(series: Series, row_timestamps: FloatArray, notes: list[Message]) -> FloatArray:
    """Return the timestamp of each value, with NaN for a value to drop.

    In a history download, an entity's rows start with hourly means that are dated at the start of their hour.
    These are moved to the middle of the hour, and dropped where they overlap the recorded states.
    """
    if series.row_indices is None:
        return row_timestamps
    timestamps = row_timestamps[series.row_indices]
    hourly_count = int(np.logical_and.accumulate(timestamps % HOUR_SECONDS == 0).sum())
    # A single row on the hour is the state at the start of the downloaded range.
    if hourly_count < 2 or QUANTITY_SPECS[series.column.quantity].is_discrete:
        return timestamps
    if HOURLY_MEANS_CENTERED() not in notes:
        notes.append(HOURLY_MEANS_CENTERED())
    midpoints, state_timestamps = timestamps[:hourly_count] + HOUR_SECONDS / 2, timestamps[hourly_count:]
    midpoints[midpoints >= np.nanmin(state_timestamps, initial=np.inf)] = np.nan
    return np.append(midpoints, state_timestamps)


def _check_range(column: NumberColumn, values: FloatArray, notes: list[Message]) -> None:
    if compute_valid_fraction(column.quantity, values) < 0.5:
        finite_values = values[np.isfinite(values)]
        minimum, maximum = finite_values.min(), finite_values.max()
        notes.append(
            VALUES_OUT_OF_RANGE(name=column.name, quantity=column.quantity, minimum=minimum, maximum=maximum)
        )


def _apply_correction(series: Series, values: FloatArray) -> FloatArray:
    if series.correction is None:
        return values
    (slope, intercept), quantity = series.correction, series.column.quantity
    corrected = np.maximum(values * slope + intercept, QUANTITY_SPECS[quantity].minimum)
    # An out-of-range value stays uncorrected, so that it is still rejected later.
    return np.where(is_in_range(quantity, values), corrected, values)


def _align_values(
    name: str, values: FloatArray, value_timestamps: FloatArray, timestamps: FloatArray, notes: list[Message]
) -> FloatArray:
    """Return one value for each of the sorted `timestamps`: the last one with that timestamp, or NaN."""
    is_present = ~np.isnan(values) & ~np.isnan(value_timestamps)
    values = values[is_present]
    rows = np.searchsorted(timestamps, value_timestamps[is_present])
    unique_rows, last_indices = np.unique(rows[::-1], return_index=True)
    aligned = np.full(len(timestamps), np.nan)
    aligned[unique_rows] = values[::-1][last_indices]
    is_overwritten = aligned[rows] != values
    conflict_count = len(np.unique(rows[is_overwritten]))
    if (
        conflict_count > len(unique_rows) / 2
        and is_overwritten.sum() > 2
        and not _has_truncated_seconds(timestamps, aligned, rows, values)
    ):
        raise UnstuffyError(DUPLICATE_TIMESTAMPS(name=name, rows=len(rows), times=len(unique_rows)))
    if conflict_count and not any(note.key is CONFLICTING_VALUES for note in notes):
        notes.append(CONFLICTING_VALUES(name=name, count=conflict_count))
    return aligned


def _has_truncated_seconds(
    timestamps: FloatArray, aligned: FloatArray, rows: NDArray[np.intp], values: FloatArray
) -> bool:
    """Return whether `values` come from one meter, and share `rows` only because the times lack seconds."""
    is_finite = np.isfinite(aligned)
    if is_finite.sum() < 2 or np.median(np.diff(timestamps[is_finite])) > 60:
        return False
    is_comparable = is_finite[rows] & np.isfinite(values)
    difference_within_minute = np.abs(aligned[rows[is_comparable]] - values[is_comparable]).mean()
    difference_between_minutes = np.abs(np.diff(aligned[is_finite])).mean()
    return bool(difference_within_minute <= _MAX_DUPLICATE_DIFFERENCE_RATIO * difference_between_minutes)


def _merge_series(quantity: Quantity, aligned_values: list[FloatArray]) -> FloatArray:
    """Forward-fill each series of `quantity`, and aggregate them as the resampler aggregates sources."""
    if len(aligned_values) == 1:
        return aligned_values[0]
    stacked = np.array(aligned_values)
    latest_indices = np.maximum.accumulate(
        np.where(np.isnan(stacked), 0, np.arange(stacked.shape[1])), axis=1
    )
    filled = np.take_along_axis(stacked, latest_indices, axis=1)
    is_finite = np.isfinite(filled)
    if AGGREGATORS.get(quantity) is max:
        merged = filled.max(axis=0, where=is_finite, initial=0)
    else:
        divisor = 1 if AGGREGATORS.get(quantity) is sum else np.maximum(is_finite.sum(axis=0), 1)
        merged = filled.sum(axis=0, where=is_finite) / divisor
    return np.select([np.isnan(stacked).all(axis=0), is_finite.any(axis=0)], [np.nan, merged], UNAVAILABLE)
