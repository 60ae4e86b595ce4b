"""A room's frames of the last four weeks, stored by column."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, tzinfo

import numpy as np
from numpy.typing import NDArray

from ..core.schema import Schema
from ..core.types import FloatArray
from .frame import STEP_SECONDS, STEPS_PER_DAY, Frame

HISTORY_STEPS = 28 * STEPS_PER_DAY
# The keys of the calendar columns. They are part of the stored format.
STEP_OF_DAY = "slot"
WEEKDAY = "weekday"


@dataclass(frozen=True)
class HistoryState(Schema):
    """The stored state of a `History`. All arrays have the same length."""

    end: float | None
    values: dict[str, np.ndarray]
    update_flags: dict[str, np.ndarray]


class History:
    """One row for each step up to the timestamp `end`, with NaN for a missing value.

    Besides the frames' keys, it has the columns `STEP_OF_DAY` (local time) and `WEEKDAY` (0 is Monday).
    Returned arrays are views, which the next `append` may overwrite.
    """

    def __init__(self, steps: int = HISTORY_STEPS) -> None:
        self.end: float | None = None
        self._max_length = steps
        # With a spare day, the rows are shifted once a day instead of at each append.
        self._capacity = steps + STEPS_PER_DAY
        self._row_count = 0
        self._values: dict[str, NDArray[np.float32]] = {}
        self._update_flags: dict[str, NDArray[np.bool_]] = {}

    def __len__(self) -> int:
        return min(self._row_count, self._max_length)

    def __contains__(self, key: str) -> bool:
        return key in self._values

    @property
    def keys(self) -> list[str]:
        """The keys of the measured columns."""
        return [key for key in self._values if key not in (STEP_OF_DAY, WEEKDAY)]

    def get_values(self, key: str, steps: int | None = None) -> FloatArray:
        """Return a column, oldest first: all rows, or exactly the last `steps`, padded with NaN."""
        return self._get_tail(self._values.get(key), steps, np.float32(np.nan))

    def get_update_flags(self, key: str, steps: int | None = None) -> NDArray[np.bool_]:
        """Return for the same rows whether the value was updated, as opposed to held."""
        return self._get_tail(self._update_flags.get(key), steps, np.False_)

    def get_timestamps(self, steps: int | None = None) -> FloatArray:
        """Return the ends of the same rows, in seconds since the epoch."""
        count = len(self) if steps is None else steps
        return (self.end or 0.0) - STEP_SECONDS * np.arange(count - 1, -1, -1.0)

    def append(self, frame: Frame) -> None:
        """Add a frame that is later than `end`, preceded by empty rows for any skipped steps."""
        end, zone = frame.timestamp, frame.time.tzinfo
        skipped_count = 0 if self.end is None else round((end - self.end) / STEP_SECONDS) - 1
        for offset in range(min(skipped_count, self._max_length), 0, -1):
            self._add_row(Frame(datetime.fromtimestamp(end - offset * STEP_SECONDS, zone), {}))
        self._add_row(frame)
        self.end = end

    def clear_values(self, key: str, steps: int | None = None) -> None:
        """Set the last `steps` rows of a column to NaN, or all of them."""
        if key in self:
            start = 0 if steps is None else max(self._row_count - steps, 0)
            self._values[key][start:] = np.nan
            self._update_flags[key][start:] = False

    def rescale(self, key: str, slope: float, intercept: float, since: float) -> None:
        """Replace a column's values after the timestamp `since` by `slope × value + intercept`."""
        if key in self:
            values, is_selected = self.get_values(key), self.get_timestamps() > since
            values[is_selected] = slope * values[is_selected] + intercept

    def iter_frames(self, zone: tzinfo) -> Iterator[Frame]:
        """Return an iterator of frames over a copy of the rows. Their `latest` values equal their means."""
        timestamps = self.get_timestamps().tolist()
        columns = {key: self.get_values(key).copy() for key in self.keys}
        update_flags = {key: self.get_update_flags(key).copy() for key in self.keys}

        def build_frame(row: int) -> Frame:
            means = {key: value for key in columns if not math.isnan(value := columns[key].item(row))}
            updated = frozenset(key for key in means if update_flags[key][row])
            return Frame(datetime.fromtimestamp(timestamps[row], zone), means, means, updated)

        return map(build_frame, range(len(timestamps)))

    def export_state(self) -> HistoryState:
        """Return a copy of all rows."""
        return HistoryState(
            self.end,
            {str(key): self.get_values(key).copy() for key in self._values},
            {str(key): self.get_update_flags(key).copy() for key in self._values},
        )

    def restore_state(self, state: HistoryState) -> None:
        """Restore the result of `export_state`, without the empty columns of removed sources."""
        self.end = state.end
        for key, values in state.values.items():
            self._row_count = len(values)
            if not np.isnan(values).all():
                self._add_column(key)
                self._values[key][: self._row_count] = values
                self._update_flags[key][: self._row_count] = state.update_flags[key]

    def _get_tail[ScalarT: np.generic](
        self, column: NDArray[ScalarT] | None, steps: int | None, fill_value: ScalarT
    ) -> NDArray[ScalarT]:
        count = len(self) if steps is None else steps
        if column is None:
            return np.full(count, fill_value)
        available = min(count, len(self))
        rows = column[self._row_count - available : self._row_count]
        return rows if available == count else np.concatenate([np.full(count - available, fill_value), rows])

    def _add_column(self, key: str) -> None:
        self._values[key] = np.full(self._capacity, np.nan, np.float32)
        self._update_flags[key] = np.zeros(self._capacity, np.bool_)

    def _add_row(self, frame: Frame) -> None:
        if self._row_count == self._capacity:
            self._drop_oldest_day()
        row = {**frame.means, STEP_OF_DAY: frame.step_of_day, WEEKDAY: frame.time.weekday()}
        for key, value in row.items():
            if key not in self._values:
                self._add_column(key)
            self._values[key][self._row_count] = value
            self._update_flags[key][self._row_count] = key in frame.updated_quantities
        self._row_count += 1

    def _drop_oldest_day(self) -> None:
        self._row_count = count = self._max_length
        for key, values in self._values.items():
            flags = self._update_flags[key]
            values[:count], flags[:count] = values[STEPS_PER_DAY:], flags[STEPS_PER_DAY:]
            values[count:], flags[count:] = np.nan, False
