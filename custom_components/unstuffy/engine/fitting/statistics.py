"""Noise estimates and goodness-of-fit metrics."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.types import FloatArray

# Constants of the normal distribution: its 95% quantile, which bounds a two-sided 90% interval, and the
# ratio of its standard deviation to its median absolute deviation.
Z_90 = 1.6449
_STD_PER_MAD = 1.4826
# Keeps the variance of a constant series positive.
_EPSILON = 1e-12


def estimate_noise_std(values: FloatArray) -> float:
    """Estimate the standard deviation of white noise on a smooth series, in the unit of `values`.

    The second differences of white noise have six times its variance, and hardly depend on a trend. Their
    median ignores outliers. The result is 0 for fewer than three values.
    """
    second_differences = np.abs(np.diff(values, 2))
    return float(_STD_PER_MAD * np.median(second_differences) / 6**0.5) if len(second_differences) else 0.0


def estimate_error_variance(residuals: FloatArray, parameter_count: int) -> float:
    """Estimate the variance of independent errors that would leave a fit as uncertain as `residuals` do.

    Residuals are autocorrelated when the model is incomplete or a sensor smooths its output. The sample
    count is therefore divided by the integrated autocorrelation time, and Student's t widens the result
    for the remaining degrees of freedom. The unit is the square of the residuals' unit.
    """
    from scipy.special import stdtrit

    sample_count, sum_of_squares = len(residuals), float(residuals @ residuals)
    if not sum_of_squares:
        return 0.0
    spectrum = np.abs(np.fft.rfft(residuals, 2 * sample_count)) ** 2
    autocorrelations = np.fft.irfft(spectrum)[1:sample_count] / sum_of_squares
    # Sum the lags up to the first one within the standard error of white noise.
    is_significant = np.logical_and.accumulate(autocorrelations > 1 / sample_count**0.5)
    autocorrelation_time = 1 + 2 * float(autocorrelations[is_significant].sum())
    degrees_of_freedom = max(sample_count / autocorrelation_time - parameter_count, 2)
    return float(sum_of_squares / degrees_of_freedom * (stdtrit(degrees_of_freedom, 0.95) / Z_90) ** 2)


def calculate_rmse(errors: FloatArray) -> float:
    """Calculate the root mean square of `errors`, in their unit."""
    return float(np.sqrt(np.mean(errors**2)))


def calculate_cv_rmse(measured: FloatArray, modelled: FloatArray) -> FloatArray:
    """Calculate the root mean square error along the last axis, in % of the mean of `measured`."""
    return np.asarray(100 * np.sqrt(np.mean((modelled - measured) ** 2, -1)) / measured.mean())


@dataclass(frozen=True, slots=True)
class FitMetrics:
    """The error of a fit, and the statistics of ASTM D5157 for indoor air quality models."""

    # `rmse` and `intercept` are in the unit of the measurements.
    rmse: float
    cv_rmse_percent: float
    correlation: float
    # The regression of modelled on measured values.
    slope: float
    intercept: float
    # The intercept as a fraction of the measured mean.
    relative_intercept: float
    # Normalised mean square error.
    nmse: float
    # The fractional biases of the mean (FB) and of the variance (FS).
    mean_bias: float
    variance_bias: float

    @classmethod
    def from_series(cls, measured: FloatArray, modelled: FloatArray) -> Self:
        """Compare two series with the same timestamps and unit."""
        mean, modelled_mean = float(measured.mean()), float(modelled.mean())
        variance, modelled_variance = float(measured.var()) + _EPSILON, float(modelled.var()) + _EPSILON
        covariance = float(np.mean((measured - mean) * (modelled - modelled_mean)))
        mean_square_error = float(np.mean((modelled - measured) ** 2))
        intercept = modelled_mean - covariance / variance * mean
        return cls(
            rmse=mean_square_error**0.5,
            cv_rmse_percent=float(calculate_cv_rmse(measured, modelled)),
            correlation=min(covariance / (variance * modelled_variance) ** 0.5, 1.0),
            slope=covariance / variance,
            intercept=intercept,
            relative_intercept=intercept / mean,
            nmse=mean_square_error / (mean * modelled_mean),
            mean_bias=2 * (modelled_mean - mean) / (modelled_mean + mean),
            variance_bias=2 * (modelled_variance - variance) / (modelled_variance + variance),
        )

    @property
    def meets_d5157(self) -> bool:
        """Whether all statistics are within the guide values of ASTM D5157 for an adequate model."""
        return (
            self.correlation >= 0.9
            and 0.75 <= self.slope <= 1.25
            and abs(self.relative_intercept) <= 0.25
            and 0 <= self.nmse <= 0.25
            and abs(self.mean_bias) <= 0.25
            and abs(self.variance_bias) <= 0.5
        )
