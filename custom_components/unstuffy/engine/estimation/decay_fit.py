"""Segments a series into exponential curves, and fits their rates."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core.types import FloatArray
from ..timeseries.frame import STEP_HOURS

MAX_SEGMENT_STEPS = 72
# A CO₂ segment with a smaller range is dominated by the baseline's uncertainty.
MIN_RANGE_PPM = 80.0
# The grid of candidate rates, in 1/h.
RATES = np.geomspace(0.03, 40, 96)
LOG_RATES = np.log(RATES)
_COARSE_CURVES = np.exp(-np.outer(np.geomspace(0.05, 12, 10), np.arange(MAX_SEGMENT_STEPS) * STEP_HOURS))
# The approximation error of the coarse grid, as a fraction of a segment's standard deviation.
_COARSE_ERROR = 0.05
# The penalty for each segment, in units of the noise variance.
_SEGMENT_PENALTY = 40.0
_MIN_READING_COUNT = 4
# The minimum model error, as a fraction of a segment's range.
_SHAPE_ERROR = 0.01
_MAX_LOG_STD = 0.5


@dataclass(frozen=True, slots=True)
class AsymptotePrior:
    """The prior of a curve's asymptote, in the unit of the series."""

    # The probability of no emission, in which case the asymptote is zero within `uncertainty`.
    zero_probability: float
    uncertainty: float


def calculate_range(values: FloatArray) -> float:
    """Return the range of the finite `values`, or 0 if they are too few for a fit."""
    observed = values[np.isfinite(values)]
    return float(np.ptp(observed)) if observed.size >= _MIN_READING_COUNT else 0.0


def segment_series(values: FloatArray, noise: float) -> list[tuple[int, int]]:
    """Return the start and end indices of the optimal segments of `values`. NaN means no reading."""
    longest = min(MAX_SEGMENT_STEPS, values.size)
    padded = np.concatenate([values, np.full(longest - 1, np.nan)])
    rows = sliding_window_view(padded, longest)
    known = np.isfinite(rows)
    rows = np.where(known, rows, 0.0)
    count = np.maximum(known.cumsum(1), 1)
    mean = rows.cumsum(1) / count
    curves = _COARSE_CURVES[:, None, :longest] * known
    curve_sum = curves.cumsum(2)
    covariance = (curves * rows).cumsum(2) - curve_sum * mean
    variance = (curves * curves).cumsum(2) - curve_sum * curve_sum / count
    explained = (covariance * covariance / (variance + 1e-9)).max(0)
    scatter = (rows * rows).cumsum(1) - count * mean * mean
    costs = (scatter - explained) / (noise**2 + _COARSE_ERROR**2 * scatter / count) + _SEGMENT_PENALTY
    # A curve through so few readings always fits, and is not informative.
    costs += _SEGMENT_PENALTY / 2 * (count < _MIN_READING_COUNT)
    best = np.full(padded.size + 1, np.inf)
    best[0] = 0.0
    start_indices = np.zeros(padded.size + 1, int)
    for start in range(values.size):
        ends = slice(start + 1, start + longest + 1)
        total_costs = costs[start] + best[start]
        start_indices[ends][total_costs < best[ends]] = start
        np.minimum(best[ends], total_costs, out=best[ends])
    segments, end = [], values.size
    while end:
        segments.append((int(start_indices[end]), end))
        end = segments[-1][0]
    return segments[::-1]


def summarize_likelihood(log_likelihood: FloatArray) -> tuple[float, float] | None:
    """Return the rate and its log standard deviation from a likelihood over `RATES`, unless too wide."""
    weights = np.exp(log_likelihood - log_likelihood.max())
    weights /= weights.sum()
    mean = float(weights @ LOG_RATES)
    log_std = math.sqrt(weights @ (LOG_RATES - mean) ** 2)
    return (math.exp(mean), log_std) if log_std < _MAX_LOG_STD else None


def fit_decay_rate(values: FloatArray, noise: float, asymptote: AsymptotePrior) -> tuple[float, float] | None:
    """Return a segment's rate in 1/h and its log standard deviation, or None if it is not identifiable."""
    steps = np.flatnonzero(np.isfinite(values))
    if steps.size < _MIN_READING_COUNT:
        return None
    observed = values[steps]
    curves = np.exp(-np.outer(RATES, (steps - steps[0]) * STEP_HOURS))
    centred = curves - curves.mean(1, keepdims=True)
    variance = (centred * centred).sum(1)
    heights = centred @ observed / variance
    levels = observed.mean() - heights * curves.mean(1)
    residuals = observed - observed.mean() - heights[:, None] * centred
    squares = (residuals * residuals).sum(1)
    error = _estimate_error_variance(residuals[squares.argmin()], noise, float(np.ptp(observed)))
    level_variance = error * (1 / observed.size + curves.mean(1) ** 2 / variance) + asymptote.uncertainty**2
    at_zero = np.exp(-0.5 * levels**2 / level_variance) / np.sqrt(math.tau * level_variance)
    # With emission, the prior of a positive asymptote is log-uniform.
    positive = 0.5 + 0.5 * np.tanh(levels / np.sqrt(level_variance))
    elsewhere = positive / (5 * (np.abs(levels) + 4 * asymptote.uncertainty))
    prior = asymptote.zero_probability * at_zero + (1 - asymptote.zero_probability) * elsewhere
    return summarize_likelihood(np.log(prior + 1e-12) - 0.5 * squares / error - 0.5 * np.log(variance))


def _estimate_error_variance(residuals: FloatArray, noise: float, size: float) -> float:
    # Autocorrelated residuals reduce the effective sample size.
    squares = float(residuals @ residuals)
    autocorrelation = min(max(float(residuals[1:] @ residuals[:-1]) / (squares + 1e-12), 0.0), 0.9)
    variance = max(squares / (residuals.size - 3), noise**2) * (1 + autocorrelation) / (1 - autocorrelation)
    return variance + (_SHAPE_ERROR * size) ** 2
