"""A view of the last hours of a room's history, for segment extraction."""

import math
from collections.abc import Mapping

import numpy as np

from ..core.quantities import Quantity
from ..core.room_config import RoomConfig
from ..core.types import FloatArray
from ..physics.positions import Weather
from ..timeseries.history import History
from .decay_fit import MAX_SEGMENT_STEPS, calculate_range, segment_series
from .pooling import RateObservation
from .rates import RateWeights, get_ventilation_weights

WINDOW_STEPS = 2 * MAX_SEGMENT_STEPS
# How much a fan's speed or an open fraction may vary within one segment.
POSITION_TOLERANCE = 0.12
# The fraction of updated frames for a sensor that reports every 30 minutes.
_SLOW_SENSOR = 1 / 6
_EQUIPMENT = (Quantity.DOOR, Quantity.FAN, Quantity.WINDOW)
_WEATHER = (Quantity.TEMPERATURE, Quantity.OUTDOOR_TEMPERATURE, Quantity.WIND_SPEED, Quantity.OUTDOOR_PM25)
_PEOPLE = (Quantity.OCCUPANTS, Quantity.PRESENCE, Quantity.MOTION)


class HistoryWindow:
    """The positions, weather and occupancy of the last `WINDOW_STEPS`."""

    def __init__(self, spec: RoomConfig, history: History, windows: list[str]) -> None:
        self.spec = spec
        self.windows = windows
        self.timestamps = history.get_timestamps(WINDOW_STEPS)
        keys = (*_EQUIPMENT, Quantity.PURIFIER, *windows, *_WEATHER, *_PEOPLE)
        columns = {key: history.get_values(key, WINDOW_STEPS) for key in keys if key in history}
        self.columns = {key: column for key, column in columns.items() if not np.isnan(column).all()}
        # The columns that affect the air change rate.
        self.openings = [key for key in self.columns if key in _EQUIPMENT or key in windows]
        self.has_unmonitored_window = (
            Quantity.WINDOW not in spec.measured_quantities and spec.window_area_m2 > 0
        )

    def find_row(self, timestamp: float) -> int:
        """Return the first row that ends after `timestamp`."""
        return int(np.searchsorted(self.timestamps, timestamp, side="right"))

    def get_means(self, rows: slice) -> dict[str, float]:
        """Return the mean of each column that has no gap in `rows`."""
        means = {key: float(column[rows].mean()) for key, column in self.columns.items()}
        return {key: mean for key, mean in means.items() if not math.isnan(mean)}

    def get_weights(self, values: Mapping[str, float]) -> RateWeights | None:
        """Return the rate weights for `values`, or None if a contact or the fan was unavailable."""
        if any(
            key not in values
            for key in (*self.spec.measured_quantities.intersection(_EQUIPMENT), *self.openings)
        ):
            return None
        rate_weights = get_ventilation_weights(values, self.windows, Weather.from_values(values).window_drive)
        return {str(name): round(fraction, 3) for name, fraction in rate_weights.items() if fraction > 0.01}

    def create_observation(
        self, rows: slice, rate_weights: RateWeights, fit: tuple[float, float], may_be_aired: bool
    ) -> RateObservation:
        """Create the observation of `rows`. `fit` is the loss rate and its log standard deviation."""
        end = float(self.timestamps[rows.stop - 1])
        return RateObservation(end, rate_weights, round(fit[0], 4), round(fit[1], 3), may_be_aired)

    def find_segments(
        self, values: FloatArray, since: float, keys: list[str], noise: float, min_range: float
    ) -> tuple[list[slice], float]:
        """Return the completed segments with a range of `min_range`, and the timestamp processed up to.

        No segment spans a change in one of the columns `keys`.
        """
        curves = []
        for start, end in self._split_at_position_changes(self.find_row(since), keys):
            has_range = calculate_range(values[start:end]) >= min_range
            pieces = segment_series(values[start:end], noise) if has_range else [(0, end - start)]
            curves += [(start + first, start + last) for first, last in pieces]
        # The last segment may continue, so it is deferred unless it has the maximum length.
        processed_rows = WINDOW_STEPS if WINDOW_STEPS - curves[-1][0] >= MAX_SEGMENT_STEPS else curves[-1][0]
        # A segment's first frame contains the transition. It is skipped unless the sensor is slow.
        skip = int(np.isfinite(values).mean() > _SLOW_SENSOR)
        finished = [slice(start + skip, end) for start, end in curves if end <= processed_rows]
        high = [rows for rows in finished if calculate_range(values[rows]) >= min_range]
        return high, float(self.timestamps[processed_rows - 1])

    def is_after_position_change(self, rows: slice) -> bool:
        """Return whether a contact or the fan changed just before `rows`."""
        before = slice(max(rows.start - 3, 0), rows.start + 1)
        return any(np.ptp(self.columns[key][before]) > POSITION_TOLERANCE for key in self.openings)

    def _split_at_position_changes(self, start: int, keys: list[str]) -> list[tuple[int, int]]:
        columns = [np.nan_to_num(self.columns[key], nan=-1).tolist() for key in keys if key in self.columns]
        starts = [start]
        for row in range(start + 1, WINDOW_STEPS if columns else 0):
            if any(abs(column[row] - column[starts[-1]]) > POSITION_TOLERANCE for column in columns):
                starts.append(row)
        return list(zip(starts, [*starts[1:], WINDOW_STEPS], strict=True))
