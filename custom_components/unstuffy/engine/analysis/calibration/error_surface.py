"""A decay's error as a function of its rate and plateau: its minimum, and a sensitivity analysis."""

from dataclasses import dataclass

import numpy as np

from ...core.types import FloatArray
from ...fitting.inference_tree import TreeNode, fit_tree
from ...fitting.kriging import KrigingModel
from ...fitting.statistics import calculate_cv_rmse
from .config import Bounds
from .posterior import MAX_RATE_LAG_PRODUCT, Posterior

# The paper's number of sampling steps for each parameter.
_GRID_SIZE = 30
_UNIT_GRID = np.stack(np.meshgrid(*[np.linspace(0, 1, _GRID_SIZE)] * 2, indexing="ij"), -1).reshape(-1, 2)
# Tuning: the half-widths of Kriging's second grid for the rate and the plateau, in steps of the first grid.
_REFINEMENT_STEPS = (2, 15)
_REPORTED_LEAF_COUNT = 5


@dataclass(frozen=True)
class SensitivityProfile:
    """The minimum CV-RMSE, in %, at each sampled value of one parameter."""

    values: FloatArray
    sample_errors: FloatArray
    # As predicted by the tree's leaves.
    leaf_errors: FloatArray


@dataclass(frozen=True)
class SensitivityAnalysis:
    """A guide for setting parameters manually. It is not an estimator: a leaf can exclude the true value."""

    tree: TreeNode
    # For the rate and the plateau, which is also the order of the tree's variables.
    profiles: tuple[SensitivityProfile, ...]

    @property
    def best_leaves(self) -> list[TreeNode]:
        """The leaves with the lowest mean errors."""
        return self.tree.get_leaves()[:_REPORTED_LEAF_COUNT]


@dataclass(frozen=True)
class ErrorSurface:
    """The decay model within bounds on the rate (1/h) and the plateau, at the posterior's sensor lag."""

    posterior: Posterior
    rate_bounds: Bounds
    plateau_bounds: Bounds

    def predict(self, rates: FloatArray, plateaus: FloatArray) -> FloatArray:
        """Predict the readings for each pair of rate and plateau, with the best-fitting initial excess."""
        model = self.posterior.model
        basis = model.compute_basis(rates, np.minimum(self.posterior.lag_hours, MAX_RATE_LAG_PRODUCT / rates))
        baseline = plateaus[..., None] * basis[..., 0, :]
        decay = basis[..., 1, :] + self.posterior.transient_fraction * basis[..., 2, :]
        weighted = decay / model.error_stds**2
        excess = (weighted * (model.samples.values - baseline)).sum(-1) / (weighted * decay).sum(-1)
        return np.asarray(baseline + excess[..., None] * decay)

    def minimise_least_squares(self) -> tuple[float, float]:
        """Find the best rate and plateau by bounded least squares, starting from the posterior's medians."""
        from scipy.optimize import least_squares

        start = [
            float(np.interp(np.log(self.posterior.rate.value), np.log(self.rate_bounds), (0, 1))),
            float(np.interp(self.posterior.plateau.value, self.plateau_bounds, (0, 1))),
        ]
        best = least_squares(self._compute_residuals, start, bounds=(0, 1), ftol=1e-12).x
        rate, plateau = self._denormalise(best)
        return float(rate), float(plateau)

    def minimise_kriging(self) -> tuple[float, float]:
        """Find the best rate and plateau from a Kriging model of a grid, then of a finer one."""
        low, high = np.zeros(2), np.ones(2)
        for _ in range(2):
            errors = (self._compute_residuals(low + _UNIT_GRID * (high - low)) ** 2).sum(-1)
            best = low + KrigingModel.fit(_UNIT_GRID, errors).find_minimum() * (high - low)
            low, high = np.clip(best + np.outer((-1, 1), _REFINEMENT_STEPS) / _GRID_SIZE, 0, 1)
        rate, plateau = self._denormalise(best)
        return float(rate), float(plateau)

    def analyse_sensitivity(self) -> SensitivityAnalysis:
        """Fit a conditional inference tree to the CV-RMSE on a full factorial grid."""
        points = np.column_stack(self._denormalise(_UNIT_GRID))
        errors = calculate_cv_rmse(self.posterior.model.samples.values, self.predict(*points.T))
        tree, leaf_errors = fit_tree(points, errors), np.empty(len(points))
        for leaf in tree.get_leaves():
            leaf_errors[((points >= leaf.lower_bounds) & (points <= leaf.upper_bounds)).all(1)] = leaf.mean
        profiles = []
        for column in points.T:
            values = np.unique(column)
            minima = (np.where(column == values[:, None], y, np.inf).min(1) for y in (errors, leaf_errors))
            profiles.append(SensitivityProfile(values, *minima))
        return SensitivityAnalysis(tree, tuple(profiles))

    def _compute_residuals(self, unit_points: FloatArray) -> FloatArray:
        """Compute the standardised residuals, followed by the plateau's deviation from its prior."""
        model, prior = self.posterior.model, self.posterior.plateau_component
        rates, plateaus = self._denormalise(unit_points)
        residuals = (self.predict(rates, plateaus) - model.samples.values) / model.error_stds
        return np.concatenate([residuals, (plateaus[..., None] - prior.mean) / prior.std], -1)

    def _denormalise(self, unit_points: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Map points of the unit square to rates, logarithmically, and to plateaus, linearly."""
        (min_rate, max_rate), (min_plateau, max_plateau) = self.rate_bounds, self.plateau_bounds
        rates = min_rate * (max_rate / min_rate) ** unit_points[..., 0]
        return np.asarray(rates), np.asarray(min_plateau + (max_plateau - min_plateau) * unit_points[..., 1])
