"""Change point detection in exponential decays and in piecewise linear relations."""

from dataclasses import dataclass

import numpy as np

from ..core.types import FloatArray
from .samples import Samples
from .statistics import estimate_error_variance

# Tuning parameters.
_MAX_SAMPLE_COUNT = 150
_MIN_SEGMENT_SAMPLE_COUNT = 4
# Two exponentials must reduce the sum of squares by this many error variances.
_MIN_IMPROVEMENT = 30
_MIN_SLOPE_RATIO = 1.8
# The candidate rates, as the number of time constants within the whole decay.
_CANDIDATE_RATES = np.geomspace(0.02, 150, 160)


@dataclass(frozen=True)
class ChangePoint:
    """An abrupt change in the slope or the level of a decay."""

    hours: float
    # How far the value fell on each side, in the unit of the samples.
    drop_before: float
    drop_after: float
    is_acceleration: bool


def find_decay_change_point(
    decay: Samples, *, noise_offset: float, resolution: float, min_jump: float
) -> ChangePoint | None:
    """Compare one exponential with the best two consecutive ones, by weighted least squares.

    The noise is assumed to be proportional to the value plus `noise_offset`, and at least that of rounding
    to `resolution`. A step in the level counts from `min_jump`. All three are in the unit of `decay`.
    """
    samples = decay.downsample(_MAX_SAMPLE_COUNT)
    if len(samples) < 2 * _MIN_SEGMENT_SAMPLE_COUNT + 2:
        return None
    hours, values = samples.hours, samples.values
    weights = 1 / (np.maximum(samples.compute_moving_median(), 0) + noise_offset) ** 2
    bases = np.exp(-_CANDIDATE_RATES[:, None] * (hours - hours[0]) / samples.duration_hours)
    prefix_costs = _compute_prefix_costs(bases, values, weights)
    suffix_costs = _compute_prefix_costs(bases[:, ::-1], values[::-1], weights[::-1])[:, ::-1]
    splits = np.arange(_MIN_SEGMENT_SAMPLE_COUNT, len(samples) - _MIN_SEGMENT_SAMPLE_COUNT + 1)
    costs = prefix_costs.min(0)[splits - 1] + suffix_costs.min(0)[splits]
    split = int(splits[costs.argmin()])
    before = _fit_basis(bases[prefix_costs[:, split - 1].argmin(), :split], values[:split], weights[:split])
    after = _fit_basis(bases[suffix_costs[:, split].argmin(), split:], values[split:], weights[split:])
    # Each exponential has three parameters, and the split is the seventh.
    variance = estimate_error_variance((values - np.append(before, after)) * weights**0.5, 7)
    variance = max(variance, resolution**2 / 12 * weights.mean())
    slope_before = (before[-2] - before[-1]) / (hours[split - 1] - hours[split - 2])
    slope_after = (after[0] - after[1]) / (hours[split + 1] - hours[split])
    has_slope_change = max(slope_before, slope_after) > _MIN_SLOPE_RATIO * min(slope_before, slope_after)
    # A sensor's self-calibration changes the level and not the slope.
    has_jump = abs(before[-1] - after[0]) > min_jump + 3 * abs(before[-2] - before[-1])
    improvement = prefix_costs[:, -1].min() - costs.min()
    if improvement < _MIN_IMPROVEMENT * variance or not (has_slope_change or has_jump):
        return None
    is_acceleration = bool(has_slope_change and slope_after > slope_before)
    return ChangePoint(float(hours[split - 1]), before[0] - before[-1], after[0] - after[-1], is_acceleration)


def find_turning_points(values: list[float], threshold: float) -> list[int]:
    """Find the indexes of alternating peaks and troughs, ignoring reversals of at most `threshold`."""
    turning_points: list[int] = []
    peak = trough = direction = 0
    for index, value in enumerate(values):
        peak = index if value >= values[peak] else peak
        trough = index if value <= values[trough] else trough
        if direction >= 0 and values[peak] - value > threshold:
            turning_points.append(peak)
            direction, trough = -1, index
        elif direction <= 0 and value - values[trough] > threshold:
            turning_points.append(trough)
            direction, peak = 1, index
    return [*turning_points, trough if direction < 0 else peak]


def partition_decreasing_lines(
    hours: FloatArray,
    predictor: FloatArray,
    responses: FloatArray,
    *,
    response_costs: FloatArray,
    penalty: float,
    min_segment_hours: float,
) -> FloatArray:
    """Find the hours at which a falling linear relation to `predictor` changes, by optimal partitioning.

    Each row of `responses` is an alternative series, with a prior cost in `response_costs`. The result
    belongs to the row with the lowest sum of that cost, the squared residuals, and `penalty` for each
    segment. The costs and the penalty are in the squared unit of `responses`.
    """
    moments = np.broadcast_arrays(
        1.0, predictor, predictor**2, responses, responses**2, responses * predictor
    )
    prefix_sums = np.pad(np.cumsum(moments, -1), ((0, 0), (0, 0), (1, 0)))
    costs = np.full((len(responses), len(hours) + 1), np.inf)
    costs[:, 0] = response_costs
    best_starts = np.zeros(costs.shape, int)
    for end in range(_MIN_SEGMENT_SAMPLE_COUNT, len(hours) + 1):
        max_start = min(
            end - _MIN_SEGMENT_SAMPLE_COUNT, np.searchsorted(hours, hours[end - 1] - min_segment_hours)
        )
        count, x, xx, y, yy, xy = prefix_sums[..., end, None] - prefix_sums[..., : max_start + 1]
        # A positive slope is clipped to zero.
        explained = np.minimum(xy - x * y / count, 0) ** 2 / np.maximum(xx - x**2 / count, 1e-9)
        candidates = costs[:, : max_start + 1] + yy - y**2 / count - explained + penalty
        costs[:, end], best_starts[:, end] = candidates.min(1), candidates.argmin(1)
    path, change_hours, start = best_starts[costs[:, -1].argmin()], [], len(hours)
    while start := path[start]:
        change_hours.append((hours[start - 1] + hours[start]) / 2)
    return np.array(change_hours[::-1])


def _compute_prefix_costs(bases: FloatArray, values: FloatArray, weights: FloatArray) -> FloatArray:
    """Compute the residual sum of squares of regressing each prefix of `values` on each row of `bases`."""
    bases, values = bases - bases[:, :1], values - values[0]
    weight_sums = weights.cumsum()
    basis_sums, value_sums = (weights * bases).cumsum(1), (weights * values).cumsum()
    basis_squares = (weights * bases**2).cumsum(1) - basis_sums**2 / weight_sums
    products = (weights * bases * values).cumsum(1) - basis_sums * value_sums / weight_sums
    explained = np.divide(products**2, basis_squares, out=np.zeros_like(products), where=basis_squares > 0)
    return np.asarray((weights * values**2).cumsum() - value_sums**2 / weight_sums - explained)


def _fit_basis(basis: FloatArray, values: FloatArray, weights: FloatArray) -> FloatArray:
    """Return the fitted values of a weighted regression on a constant and `basis`."""
    design = np.column_stack([np.ones_like(basis), basis / basis[0]])
    root_weights = weights**0.5
    return np.asarray(design @ np.linalg.lstsq(design * root_weights[:, None], values * root_weights)[0])
