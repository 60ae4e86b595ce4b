"""Quantiles of a stream of values, in constant memory."""

import math

import numpy as np

_BINS_PER_DECADE = 16
_DECADE_COUNT = 6


class RunningQuantiles:
    """Quantiles of magnitudes, to within 8%, from a logarithmic histogram with exponential forgetting."""

    def __init__(self, minimum: float, memory_length: float) -> None:
        """Resolve magnitudes from `minimum` to a million times that, over about `memory_length` values."""
        self.histogram = np.zeros(_BINS_PER_DECADE * _DECADE_COUNT)
        self._minimum = minimum
        self._decay_factor = 1 - 1 / memory_length

    def add(self, value: float) -> None:
        """Add the magnitude of a finite `value`."""
        index = int(_BINS_PER_DECADE * math.log10(max(abs(value) / self._minimum, 1.0)))
        self.histogram *= self._decay_factor
        self.histogram[min(index, len(self.histogram) - 1)] += 1

    def get_quantile(self, fraction: float) -> float:
        """Return the magnitude that `fraction` of the values stay below, or `minimum` without values."""
        totals = self.histogram.cumsum()
        position = int(totals.searchsorted(fraction * totals[-1])) + 0.5 if totals[-1] else 0
        return float(self._minimum * 10 ** (position / _BINS_PER_DECADE))
