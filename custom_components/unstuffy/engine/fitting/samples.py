"""Irregularly spaced samples of one quantity."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..core.quantities import QUANTITY_SPECS, Quantity
from ..core.types import FloatArray
from ..timeseries.recording import Recording
from .statistics import estimate_noise_std

# Tuning: a spike deviates from the moving median by this many standard deviations of the noise, plus this
# fraction of the median. Shorter series are not checked.
_SPIKE_STD_COUNT = 6
_SPIKE_FRACTION = 0.15
_SPIKE_MIN_SAMPLE_COUNT = 10


@dataclass(frozen=True)
class Samples:
    """Values at strictly increasing times, in hours since a recording's first row."""

    hours: FloatArray
    values: FloatArray

    @classmethod
    def from_recording(cls, recording: Recording, quantity: Quantity) -> Samples:
        """Extract the valid values of `quantity`, the last for each timestamp. Empty without its column."""
        if quantity not in recording.columns:
            return cls(np.empty(0), np.empty(0))
        values, limits = recording.columns[quantity], QUANTITY_SPECS[quantity]
        low, high = limits.minimum - limits.tolerance, limits.maximum + limits.tolerance
        is_valid = (values >= low) & (values <= high)
        hours = (recording.timestamps[is_valid] - recording.timestamps[:1]) / 3600
        return cls(hours, values[is_valid].astype(np.float64))[np.diff(hours, append=np.inf) > 0]

    def __len__(self) -> int:
        return len(self.hours)

    def __getitem__(self, index: slice | NDArray[np.bool_]) -> Samples:
        return Samples(self.hours[index], self.values[index])

    @property
    def duration_hours(self) -> float:
        """The time from the first sample to the last."""
        return float(self.hours[-1] - self.hours[0]) if len(self) else 0.0

    @property
    def noise_std(self) -> float:
        """The standard deviation of the measurement noise."""
        return estimate_noise_std(self.values)

    def select_span(self, start_hours: float, end_hours: float) -> Samples:
        """Select the samples from `start_hours` to `end_hours`, both inclusive."""
        return self[(self.hours >= start_hours) & (self.hours <= end_hours)]

    def interpolate_previous(self, hours: FloatArray) -> FloatArray:
        """Evaluate the zero-order hold at `hours`. The first value also applies before the first sample."""
        return np.asarray(self.values[np.maximum(np.searchsorted(self.hours, hours, "right") - 1, 0)])

    def average_intervals(self, hours: FloatArray) -> FloatArray:
        """Average the zero-order hold over each interval between consecutive `hours`."""
        knots = np.union1d(self.hours, hours)
        integral = np.append(0, np.cumsum(self.interpolate_previous(knots[:-1]) * np.diff(knots)))
        return np.asarray(np.diff(np.interp(hours, knots, integral)) / np.diff(hours))

    def compute_moving_median(self, width: int = 5) -> FloatArray:
        """Compute the median of `width` samples (odd) around each. A monotonic series is unchanged."""
        windows = sliding_window_view(np.pad(self.values, width // 2, "edge"), width)
        return np.asarray(np.median(windows, axis=1))

    def remove_spikes(self, resolution: float) -> Samples:
        """Remove isolated outliers, such as a breath on the sensor. `resolution` is the minimum noise."""
        if len(self) < _SPIKE_MIN_SAMPLE_COUNT:
            return self
        median = self.compute_moving_median()
        tolerance = _SPIKE_STD_COUNT * max(self.noise_std, resolution) + _SPIKE_FRACTION * median
        return self[np.abs(self.values - median) <= tolerance]

    def downsample(self, max_count: int) -> Samples:
        """Average equal blocks of consecutive samples, so that at most `max_count` remain."""
        block_size = -(-len(self) // max_count)
        if block_size <= 1:
            return self
        end = len(self) // block_size * block_size
        return Samples(*(axis[:end].reshape(-1, block_size).mean(1) for axis in (self.hours, self.values)))
