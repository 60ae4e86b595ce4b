"""The Bayesian posterior of a decay's rate, with an uncertain sensor lag and plateau.

A sensor with the time constant τ (h), in a room with the loss rate λ (1/h), reads at the time t (h)

    plateau + excess × exp(-λt) + transient × λ (exp(-λt) - exp(-t/τ)) / (1/τ - λ)

The transient equals the excess if the decay begins at t = 0, and is 0 if the sensor has settled by then.
For each λ and τ on a grid, the model is linear in the three amplitudes, which are integrated out exactly.
"""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ...core.types import Estimate, FloatArray
from ...fitting.samples import Samples
from ...fitting.statistics import estimate_error_variance
from ...physics.mass_balance import integrate_concentration
from .config import LAG_LOG_STD, MAX_LAG_HOURS, PriorComponent, Tracer

# Exchanging λ and 1/τ leaves the curve unchanged. This bound on λτ assigns the slower rate to the room.
MAX_RATE_LAG_PRODUCT = 0.95

# Tuning parameters.
# The transient as a fraction of the excess: the decay began long before t = 0, at t = 0, or in between.
_TRANSIENT_PRIOR = (
    PriorComponent(0.4, 0.0, 0.02),
    PriorComponent(0.35, 1.0, 0.08),
    PriorComponent(0.25, 0.6, 0.35),
)
_LAG_COUNT = 14
_RATE_COUNT = 40
_REFINEMENT_COUNT = 3
_PLATEAU_DRAW_COUNT = 2000
# A component of the plateau's prior is narrow up to this fraction of the largest standard deviation.
_NARROW_STD_FRACTION = 0.25
# Added to the rate's interval in log units, for the grid's resolution and the downsampling.
_DISCRETISATION_ERROR = 0.008


@dataclass(frozen=True)
class DecayModel:
    """A decay's samples, with the standard deviation of each one's error."""

    samples: Samples
    error_stds: FloatArray
    # The outdoor concentration at each sample, as a multiple of its mean.
    outdoor_profile: FloatArray

    def compute_basis(self, rates: FloatArray, lag_hours: FloatArray) -> FloatArray:
        """Compute the curves of a unit plateau, excess and transient (axis -2) for `rates` in 1/h."""
        hours = self.samples.hours - self.samples.hours[0]
        rates, lag_hours = rates[..., None], lag_hours[..., None]
        plateau = 1 + integrate_concentration(
            np.zeros(rates.shape[:-1]), rates, rates * (self.outdoor_profile - 1), np.diff(hours, prepend=0)
        )
        excess = np.exp(-rates * hours)
        rate_difference = np.maximum(1 / lag_hours - rates, 1e-6)
        transient = -excess * np.expm1(-rate_difference * hours) * rates / rate_difference
        return np.stack(np.broadcast_arrays(plateau, excess, transient), -2)


@dataclass(frozen=True)
class Posterior:
    """The medians and intervals of the rate (1/h) and the plateau, with the nuisance parameters' means."""

    model: DecayModel
    rate: Estimate
    plateau: Estimate
    lag_hours: float
    transient_fraction: float
    # The most probable component of the plateau's prior.
    plateau_component: PriorComponent


@dataclass(frozen=True)
class _Grid:
    """The posterior on the axes prior component, rate and lag. `amplitudes` has a fourth axis."""

    rates: FloatArray
    lag_hours: FloatArray
    probabilities: FloatArray
    amplitudes: FloatArray
    plateau_stds: FloatArray
    best_curve: FloatArray


def compute_posterior(
    samples: Samples, outdoor_profile: FloatArray, tracer: Tracer, plateau_prior: tuple[PriorComponent, ...]
) -> Posterior:
    """Refine a grid around the probable rates, and estimate the errors from the residuals of each pass."""
    initial_std = max(samples.noise_std, float(np.ptp(samples.values)) / 30)
    model = DecayModel(samples, np.full(len(samples), initial_std), outdoor_profile)
    rates = np.geomspace(0.005, 60, _RATE_COUNT) / samples.duration_hours
    for _ in range(_REFINEMENT_COUNT):
        grid = _evaluate_grid(model, rates, tracer, plateau_prior)
        model = replace(model, error_stds=_estimate_error_stds(samples.values, grid.best_curve, tracer))
        support = np.flatnonzero(grid.probabilities.sum((0, 2)) > 1e-6)
        margin = (rates[1] / rates[0]) ** 3
        rates = np.geomspace(rates[support[0]] / margin, rates[support[-1]] * margin, _RATE_COUNT)
    return _summarise_grid(model, _evaluate_grid(model, rates, tracer, plateau_prior), plateau_prior)


def _evaluate_grid(
    model: DecayModel, rates: FloatArray, tracer: Tracer, plateau_prior: tuple[PriorComponent, ...]
) -> _Grid:
    from scipy.special import log_ndtr

    values = model.samples.values
    max_lags = np.minimum(MAX_LAG_HOURS, MAX_RATE_LAG_PRODUCT / rates)
    lag_hours = max_lags[:, None] * np.geomspace(0.02, 1, _LAG_COUNT)
    basis = model.compute_basis(rates[:, None], lag_hours)
    design, targets = basis / model.error_stds, values / model.error_stds
    excess = max(values[0] - min(plateau_prior[0].mean, values.min()), 1.0)
    prior_design, prior_targets, prior_deviance = _build_prior_observations(plateau_prior, excess)
    prior_precision = prior_design.swapaxes(-1, -2) @ prior_design
    precision = design @ design.swapaxes(-1, -2) + prior_precision[:, None, None]
    information = design @ targets + (prior_targets[:, None] @ prior_design)[:, None]
    amplitudes = np.linalg.solve(precision, information[..., None])[..., 0]
    log_determinant = np.linalg.slogdet(precision)[1]
    # Twice the negative log posterior, up to a constant.
    deviance = (prior_deviance + (prior_targets**2).sum(-1))[:, None, None]
    deviance = deviance - (information * amplitudes).sum(-1) + log_determinant
    deviance += (np.log(lag_hours / tracer.lag_hours) / LAG_LOG_STD) ** 2
    plateau_stds = np.sqrt(np.abs(np.linalg.det(precision[..., 1:, 1:])) * np.exp(-log_determinant))
    deviance -= 2 * log_ndtr((amplitudes[..., 0] - tracer.min_plateau) / plateau_stds)
    weights = np.exp((deviance.min() - deviance) / 2)
    # The errors are estimated from the best curve among the wide components only. A wrong narrow one would
    # bias the curve, and its residuals would inflate the errors and so increase that component's weight.
    prior_stds = np.repeat([component.std for component in plateau_prior], len(_TRANSIENT_PRIOR))
    is_wide = (prior_stds > _NARROW_STD_FRACTION * prior_stds.max())[:, None, None]
    best = np.unravel_index(np.where(is_wide, deviance, np.inf).argmin(), deviance.shape)
    best_curve = amplitudes[best] @ basis[best[1:]]
    return _Grid(rates, lag_hours, weights / weights.sum(), amplitudes, plateau_stds, best_curve)


def _build_prior_observations(
    plateau_prior: tuple[PriorComponent, ...], excess: float
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Express each pair of prior components as a design matrix, targets and a constant deviance."""
    pairs = list(product(plateau_prior, _TRANSIENT_PRIOR))
    design = np.array([[(1, 0, 0), (0, 1, 0), (0, -transient.mean, 1)] for _, transient in pairs])
    targets = np.array([(plateau.mean, excess, 0) for plateau, _ in pairs])
    stds = np.array([(plateau.std, 10 * excess, transient.std * excess) for plateau, transient in pairs])
    weights = np.array([plateau.weight * transient.weight for plateau, transient in pairs])
    return design / stds[..., None], targets / stds, 2 * np.log(stds.prod(-1) / weights)


def _estimate_error_stds(values: FloatArray, curve: FloatArray, tracer: Tracer) -> FloatArray:
    """Scale the tracer's noise model of maximum likelihood to the residuals."""
    residuals = values - curve
    scales = min(
        (np.maximum(curve, 0) + offset for offset in tracer.noise_offsets),
        key=lambda scale: np.log(np.mean((residuals / scale) ** 2) + 1e-30) + 2 * np.log(scale).mean(),
    )
    stds = scales * estimate_error_variance(residuals / scales, 3) ** 0.5
    return np.asarray(np.maximum(stds, tracer.resolution / 3))


def _summarise_grid(model: DecayModel, grid: _Grid, plateau_prior: tuple[PriorComponent, ...]) -> Posterior:
    marginal = grid.probabilities.sum((0, 2))
    low, median, high = np.interp((0.05, 0.5, 0.95), marginal.cumsum() - marginal / 2, np.log(grid.rates))
    below, above = np.hypot((median - low, high - median), _DISCRETISATION_ERROR)
    rng = np.random.default_rng(0)
    cells = rng.choice(grid.probabilities.size, _PLATEAU_DRAW_COUNT, p=grid.probabilities.ravel())
    plateaus = np.abs(rng.normal(grid.amplitudes[..., 0].ravel()[cells], grid.plateau_stds.ravel()[cells]))
    # The lag and the transient are correlated with the rate, so they are conditioned on its median.
    median_index = np.searchsorted(marginal.cumsum(), 0.5)
    conditional = grid.probabilities[:, median_index] / marginal[median_index]
    _, excess, transient = np.tensordot(conditional, grid.amplitudes[:, median_index], 2)
    return Posterior(
        model,
        rate=Estimate(*np.exp([median, median - below, median + above]).tolist()),
        plateau=Estimate(*np.quantile(plateaus, (0.5, 0.05, 0.95)).tolist()),
        lag_hours=float((conditional * grid.lag_hours[median_index]).sum()),
        transient_fraction=float(transient / excess),
        plateau_component=plateau_prior[grid.probabilities.reshape(len(plateau_prior), -1).sum(1).argmax()],
    )
