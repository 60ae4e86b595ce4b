"""Fits a linear correction from a sensor's readings to those of a collocated reference."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core.errors import UnstuffyError
from ..core.quantities import QUANTITY_SPECS, Quantity
from ..core.types import FloatArray
from ..fitting.statistics import calculate_rmse
from ..i18n.messages import MessageKey
from ..timeseries.resampler import Reading, Resampler

_TOO_FEW_PAIRS = MessageKey("cross_calibration.error_too_few_pairs")
_RANGE_TOO_NARROW = MessageKey("cross_calibration.error_range_too_narrow")
_UNCORRELATED = MessageKey("cross_calibration.error_uncorrelated")
_IMPLAUSIBLE_SLOPE = MessageKey("cross_calibration.error_implausible_slope")


@dataclass(frozen=True)
class AcceptanceCriteria:
    """What the data of one quantity must satisfy for a correction to be accepted."""

    # In the quantity's unit. It is several times a typical sensor's tolerance, to separate gain from offset.
    min_range: float
    # A slope beyond this factor indicates a defective sensor or another quantity.
    max_gain: float


# Tuning parameters.
ACCEPTANCE_CRITERIA: dict[Quantity, AcceptanceCriteria] = {
    Quantity.CO2: AcceptanceCriteria(min_range=300, max_gain=1.5),
    Quantity.PM1: AcceptanceCriteria(min_range=15, max_gain=5),
    Quantity.PM25: AcceptanceCriteria(min_range=15, max_gain=5),
    Quantity.PM10: AcceptanceCriteria(min_range=15, max_gain=5),
    Quantity.VOC: AcceptanceCriteria(min_range=100, max_gain=10),
    Quantity.TEMPERATURE: AcceptanceCriteria(min_range=3, max_gain=1.5),
    Quantity.HUMIDITY: AcceptanceCriteria(min_range=10, max_gain=1.5),
    Quantity.PRESSURE: AcceptanceCriteria(min_range=5, max_gain=1.5),
    Quantity.ILLUMINANCE: AcceptanceCriteria(min_range=100, max_gain=10),
    Quantity.NOISE: AcceptanceCriteria(min_range=10, max_gain=2),
}
_MIN_PAIR_COUNT = 24
_MIN_R_SQUARED = 0.9
# A moving median of this many frames removes a breath on one sensor, and preserves a linear relation.
_MEDIAN_WIDTH = 5


@dataclass(frozen=True)
class LinearCorrection:
    """reference = slope × reading + intercept, in the quantity's unit."""

    slope: float
    intercept: float
    r_squared: float
    rmse_before: float
    rmse_after: float
    # The range of the reference, outside which the correction is an extrapolation.
    reference_min: float
    reference_max: float
    pair_count: int


class CollocatedReadings:
    """The five-minute means of several sources of one quantity, at any reporting intervals."""

    def __init__(self, quantity: Quantity, source_keys: Iterable[str], start_timestamp: float) -> None:
        self._quantity = quantity
        self._resamplers = {key: Resampler({key: quantity}, UTC, start_timestamp) for key in source_keys}
        self._means: dict[str, dict[float, float]] = {key: {} for key in self._resamplers}

    def add_readings(self, readings: Iterable[Reading]) -> None:
        """Add `readings`, which must be in chronological order."""
        for reading in readings:
            for frame in self._resamplers[reading.source].feed([reading]):
                # A held value is older than the frame, so it is not comparable with the other sources.
                if self._quantity in frame.updated_quantities and self._quantity in frame.means:
                    self._means[reading.source][frame.timestamp] = frame.means[self._quantity]

    def has_readings(self, source_key: str) -> bool:
        """Return whether a source has at least one valid mean."""
        return bool(self._means[source_key])

    def fit_source(self, source_key: str, reference_key: str) -> LinearCorrection:
        """Fit a source's correction on the frames in which the reference has a mean too."""
        means, reference_means = self._means[source_key], self._means[reference_key]
        timestamps = [timestamp for timestamp in means if timestamp in reference_means]
        readings = np.array([means[timestamp] for timestamp in timestamps])
        reference = np.array([reference_means[timestamp] for timestamp in timestamps])
        return fit_correction(self._quantity, readings, reference)


def fit_correction(quantity: Quantity, readings: FloatArray, reference: FloatArray) -> LinearCorrection:
    """Fit simultaneous values in chronological order. Raises `UnstuffyError` if a criterion is not met.

    This is a reduced major axis regression. Ordinary least squares would bias the slope towards zero,
    because both sensors are noisy.
    """
    if len(readings) < _MIN_PAIR_COUNT:
        raise UnstuffyError(_TOO_FEW_PAIRS(count=len(readings), minimum=_MIN_PAIR_COUNT))
    criteria = ACCEPTANCE_CRITERIA[quantity]
    x, y = (np.median(sliding_window_view(values, _MEDIAN_WIDTH), axis=1) for values in (readings, reference))
    low, high = float(y.min()), float(y.max())
    if high - low < criteria.min_range:
        min_range = f"{criteria.min_range:g} {QUANTITY_SPECS[quantity].unit}".strip()
        raise UnstuffyError(_RANGE_TOO_NARROW(low=low, high=high, minimum=min_range))
    r_squared = max(float(np.corrcoef(x, y)[0, 1]), 0) ** 2 if np.ptp(x) else 0.0
    if r_squared < _MIN_R_SQUARED:
        raise UnstuffyError(_UNCORRELATED(r_squared=r_squared, minimum=_MIN_R_SQUARED))
    slope = float(y.std() / x.std())
    if not 1 / criteria.max_gain <= slope <= criteria.max_gain:
        raise UnstuffyError(_IMPLAUSIBLE_SLOPE(slope=slope))
    intercept = float(y.mean() - slope * x.mean())
    rmse_before = calculate_rmse(readings - reference)
    rmse_after = calculate_rmse(slope * readings + intercept - reference)
    return LinearCorrection(slope, intercept, r_squared, rmse_before, rmse_after, low, high, len(readings))
