"""Types that all packages of the engine share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.floating[Any]]
# JSON values and numpy arrays, nested in lists and in dictionaries with text keys.
SerializedState = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value with its uncertainty interval."""

    value: float
    low: float
    high: float

    @classmethod
    def within_factor(cls, value: float, factor: float) -> Estimate:
        """Return an estimate whose interval is `value` divided and multiplied by `factor`."""
        return cls(value, value / factor, value * factor)
