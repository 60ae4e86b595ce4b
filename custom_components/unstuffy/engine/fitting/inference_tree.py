"""The conditional inference tree of Hothorn, Hornik and Zeileis (2006), for numeric variables."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..core.types import FloatArray

# From the calibration paper that docs/validation/papers.md cites.
_SIGNIFICANCE_LEVEL = 0.005
# The defaults of `ctree` in R's package party.
_MIN_SPLIT_SIZE = 20
_MIN_LEAF_SIZE = 7


@dataclass(frozen=True)
class Split:
    """A binary split. Rows whose variable is at most `threshold` go left."""

    variable_index: int
    threshold: float
    statistic: float
    p_value: float
    left: TreeNode
    right: TreeNode


@dataclass(frozen=True)
class TreeNode:
    """A subset of the rows, with their mean response and their bounding box."""

    row_count: int
    mean: float
    lower_bounds: tuple[float, ...]
    upper_bounds: tuple[float, ...]
    split: Split | None

    def iter_nodes(self) -> Iterator[TreeNode]:
        """Yield this node and its descendants in pre-order."""
        yield self
        if self.split:
            yield from self.split.left.iter_nodes()
            yield from self.split.right.iter_nodes()

    def get_leaves(self) -> list[TreeNode]:
        """Return the leaves, in ascending order of their mean response."""
        return sorted((node for node in self.iter_nodes() if not node.split), key=lambda leaf: leaf.mean)


def fit_tree(points: FloatArray, response: FloatArray) -> TreeNode:
    """Split recursively on the column of `points` most associated with `response`, while significant."""
    return TreeNode(
        len(response),
        float(response.mean()),
        tuple(points.min(0).tolist()),
        tuple(points.max(0).tolist()),
        _find_split(points, response) if len(response) >= _MIN_SPLIT_SIZE else None,
    )


def _find_split(points: FloatArray, response: FloatArray) -> Split | None:
    centred, deviations = points - points.mean(0), response - response.mean()
    norms = np.where(np.ptp(points, axis=0) > 0, (centred**2).sum(0), 0) * (deviations @ deviations)
    # The permutation test's quadratic statistic, which is χ² with one degree of freedom.
    statistics = (len(response) - 1) * (deviations @ centred) ** 2 / np.where(norms > 0, norms, np.inf)
    index = int(statistics.argmax())
    # The exponent adjusts for testing each column.
    p_value = 1 - math.erf(math.sqrt(statistics[index] / 2)) ** points.shape[1]
    if p_value >= _SIGNIFICANCE_LEVEL or (threshold := _find_threshold(points[:, index], deviations)) is None:
        return None
    is_left = points[:, index] <= threshold
    children = (fit_tree(points[mask], response[mask]) for mask in (is_left, ~is_left))
    return Split(index, threshold, float(statistics[index]), p_value, *children)


def _find_threshold(values: FloatArray, deviations: FloatArray) -> float | None:
    order = np.argsort(values)
    left_counts = np.arange(1, len(values))
    right_counts = len(values) - left_counts
    is_valid = (np.diff(values[order]) > 0) & (np.minimum(left_counts, right_counts) >= _MIN_LEAF_SIZE)
    contrast = deviations[order].cumsum()[:-1] ** 2 / (left_counts * right_counts)
    return float(values[order][np.where(is_valid, contrast, -1).argmax()]) if is_valid.any() else None
