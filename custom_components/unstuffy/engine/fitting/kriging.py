"""Kriging: Gaussian process regression with a Gaussian kernel, on the unit cube."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.types import FloatArray

# Added to the diagonal, so that the kernel matrix of a dense grid stays invertible.
NUGGET = 1e-10
# Tuning: the candidate length scales, as fractions of the cube's edge.
_LENGTH_SCALES = (0.08, 0.16, 0.32)


@dataclass(frozen=True)
class KrigingModel:
    """A smooth interpolant of `values` at the rows of `points`."""

    points: FloatArray
    values: FloatArray
    length_scale: float
    weights: FloatArray
    # Twice the negative log likelihood, up to a constant.
    deviance: float

    @classmethod
    def fit(cls, points: FloatArray, values: FloatArray) -> Self:
        """Fit a model with the candidate length scale of maximum likelihood."""
        from scipy.linalg import cho_factor, cho_solve

        centred, models = values - values.mean(), []
        for length_scale in _LENGTH_SCALES:
            factor = cho_factor(_compute_kernel(points, points, length_scale) + NUGGET * np.eye(len(points)))
            weights = cho_solve(factor, centred)
            log_determinant = 2 * np.log(factor[0].diagonal()).sum()
            deviance = len(points) * np.log(centred @ weights + 1e-300) + log_determinant
            models.append(cls(points, values, length_scale, weights, float(deviance)))
        return min(models, key=lambda model: model.deviance)

    def predict(self, points: FloatArray) -> FloatArray:
        """Predict the value at each row of `points`."""
        kernel = _compute_kernel(points, self.points, self.length_scale)
        return np.asarray(self.values.mean() + kernel @ self.weights)

    def find_minimum(self) -> FloatArray:
        """Find a local minimum in the unit cube with L-BFGS-B, starting from the lowest sample."""
        from scipy.optimize import minimize

        def compute_value_and_gradient(point: FloatArray) -> tuple[float, FloatArray]:
            terms = _compute_kernel(point[None], self.points, self.length_scale)[0] * self.weights
            gradient = terms @ (self.points - point) / self.length_scale**2
            return float(self.values.mean() + terms.sum()), gradient

        start = self.points[self.values.argmin()]
        bounds = [(0, 1)] * len(start)
        return minimize(compute_value_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds).x


def _compute_kernel(rows: FloatArray, columns: FloatArray, length_scale: float) -> FloatArray:
    from scipy.spatial.distance import cdist

    return np.exp(-cdist(rows, columns, "sqeuclidean") / (2 * length_scale**2))
