"""Converts between a pollutant's readings and a model's outputs, and adds a prediction interval."""

import math
from dataclasses import dataclass

import numpy as np

from ..core.quantities import QUANTITY_SPECS, Quantity
from ..core.types import Estimate, FloatArray

_LEVEL_COUNT = 16
# Tuning: errors are multiplicative. This offset, in the pollutant's unit, allows for a level of zero.
_LOG_OFFSETS = {Quantity.CO2: 0.0, Quantity.PM25: 1.0, Quantity.VOC: 20.0}
# Tuning: errors in later weeks exceed those on held-out days, most for PM2.5, which follows the weather.
# These quantiles and this extra log margin cover about 80% of later readings in the training rooms.
_RESIDUAL_QUANTILES = (0.07, 0.93)
_WEATHER_LOG_MARGINS = {Quantity.PM25: 0.4}


@dataclass(frozen=True, slots=True)
class TargetTransform:
    """The score asinh((reading − `median`) / `linear_range`) / `scale`.

    It compresses peaks, so that least squares approximates the conditional median.
    """

    median: float
    linear_range: float
    scale: float
    minimum: float
    maximum: float

    @classmethod
    def fit(cls, readings: FloatArray) -> TargetTransform:
        """Fit the transform that gives `readings` a standard deviation of 1."""
        minimum, median, maximum = np.quantile(readings, (0.005, 0.5, 0.998)).tolist()
        linear_range = max(0.5 * float(np.abs(readings - median).mean()), 1e-6)
        scale = max(float(np.arcsinh((readings - median) / linear_range).std()), 1e-6)
        return cls(median, linear_range, scale, minimum, maximum)

    def to_score(self, readings: FloatArray | float) -> FloatArray:
        """Transform `readings`."""
        return np.asarray(np.arcsinh((readings - self.median) / self.linear_range) / self.scale)

    def to_reading(self, score: float) -> float:
        """Invert the transform, and clip the result to the range of the training data."""
        reading = self.median + self.linear_range * math.sinh(min(max(score * self.scale, -50), 50))
        return min(max(reading, self.minimum), self.maximum)


@dataclass(frozen=True, slots=True)
class PredictionInterval:
    """The margins of an 80% interval at several levels of the estimate. All are natural logarithms."""

    log_levels: list[float]
    lower_margins: list[float]
    upper_margins: list[float]

    @classmethod
    def fit(cls, pollutant: Quantity, estimates: FloatArray, readings: FloatArray) -> PredictionInterval:
        """Fit the margins to the residuals of held-out `estimates`, for their lower and upper half."""
        log_estimates, log_readings = np.log(np.add([estimates, readings], _LOG_OFFSETS[pollutant]))
        halves = np.array_split(log_estimates.argsort(), min(len(log_estimates), 2))
        centers = [log_estimates[rows].mean() for rows in halves]
        residuals = log_readings - log_estimates
        bounds = np.transpose([np.quantile(residuals[rows], _RESIDUAL_QUANTILES) for rows in halves])
        levels = np.linspace(log_readings.min(), log_readings.max(), _LEVEL_COUNT)
        # Only the weather margin extends the interval beyond the observed range.
        low, high = (
            np.clip(levels + np.interp(levels, centers, bound), levels[0], levels[-1]) for bound in bounds
        )
        lower, upper = np.hypot(
            np.maximum([levels - low, high - levels], 0), _WEATHER_LOG_MARGINS.get(pollutant, 0)
        )
        return cls(levels.tolist(), lower.tolist(), upper.tolist())

    def create_estimate(self, pollutant: Quantity, value: float) -> Estimate:
        """Return `value` with its interval, within the pollutant's valid range."""
        shifted, spec = value + _LOG_OFFSETS[pollutant], QUANTITY_SPECS[pollutant]
        lower, upper = (
            np.interp(math.log(shifted), self.log_levels, margins)
            for margins in (self.lower_margins, self.upper_margins)
        )
        low, high = value + shifted * math.expm1(-lower), value + shifted * math.expm1(upper)
        return Estimate(value, max(low, spec.minimum), min(high, spec.maximum))
