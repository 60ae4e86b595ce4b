"""Fits a room's rates to its observed loss rates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.schema import Schema
from .rates import RateDistribution, RateWeights

# The prior log standard deviation between observations at equal positions, from wind and mixing.
_PRIOR_SCATTER = 0.2
_SCATTER_PRIOR_COUNT = 4
_MIN_SCATTER = 0.08
_TAIL = 4.0  # degrees of freedom
# The scatter is annealed, so that the fit converges to the majority of the observations.
_EXTRA_SCATTERS = (1.0, 0.7, 0.5, 0.35, 0.2, 0.1, 0.0, 0.0, 0.0, 0.0)


@dataclass(frozen=True)
class RateObservation(Schema):
    """The loss rate of CO₂ or particles that was fitted to one segment of the history."""

    timestamp: float
    weights: RateWeights
    loss_rate: float  # 1/h
    # Standard deviation of the logarithm of the loss.
    log_std: float
    # A window without a contact may have been open, so `loss_rate` may be too high for `weights`.
    may_be_aired: bool = False


def pool_observations(
    prior: RateDistribution,
    observations: Sequence[RateObservation],
    calibrations: Sequence[RateObservation] = (),
) -> RateDistribution:
    """Return the posterior by robust Gauss-Newton iteration. `calibrations` are never outliers."""
    evidence = [
        observation
        for observation in (*observations, *calibrations)
        if prior.get_loss_rate(observation.weights) > 0
    ]
    if not evidence:
        return prior
    design = np.array(
        [[observation.weights.get(name, 0.0) for name in prior.names] for observation in evidence]
    )
    observed = np.log([observation.loss_rate for observation in evidence])
    own_variance = np.square([observation.log_std for observation in evidence])
    may_be_aired = np.array([observation.may_be_aired for observation in evidence])
    is_passive = np.array([observation not in calibrations for observation in evidence])
    prior_precision = np.linalg.inv(prior.covariance)
    logs, scatter = prior.logs, _PRIOR_SCATTER
    for extra in _EXTRA_SCATTERS:
        parts = design * np.exp(logs)
        totals = parts.sum(1)
        slopes = parts / totals[:, None]
        residuals = observed - np.log(totals)
        variance = own_variance + is_passive * (scatter**2 + extra**2)
        normalized_squares = residuals**2 / variance
        robust_weights = np.where(is_passive, (_TAIL + 1) / (_TAIL + normalized_squares), 1.0)
        robust_weights *= np.where(
            may_be_aired & (residuals > 0), 1 / (1 + (normalized_squares / 4) ** 2), 1.0
        )
        precision = prior_precision + slopes.T @ (slopes * (robust_weights / variance)[:, None])
        gradient = slopes.T @ (robust_weights * residuals / variance) - prior_precision @ (logs - prior.logs)
        logs = logs + np.clip(np.linalg.solve(precision, gradient), -1.0, 1.0)
        weights = is_passive * robust_weights * (scatter**2 / variance) ** 2
        excess = weights @ (residuals**2 - own_variance) + _SCATTER_PRIOR_COUNT * _PRIOR_SCATTER**2
        scatter = math.sqrt(max(excess / (weights.sum() + _SCATTER_PRIOR_COUNT), _MIN_SCATTER**2))
    return RateDistribution(prior.names, logs, np.linalg.inv(precision))
