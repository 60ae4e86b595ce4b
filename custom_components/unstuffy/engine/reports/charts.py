"""The geometry of line charts. templates/macros.html.jinja draws them as inline SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.types import FloatArray
from .rendering import Text

# The size of the SVG view box, and the edges of the plot area within it.
WIDTH, HEIGHT = 760, 280
LEFT, RIGHT, TOP, BOTTOM = 56, 744, 24, 236
_MAX_TICK_INTERVAL_COUNT = 6


@dataclass(frozen=True)
class Series:
    """A line that is interrupted where `y` is NaN, or a scatter plot. `x` is ascending."""

    label: Text
    x: FloatArray
    y: FloatArray
    is_scatter: bool = False


@dataclass(frozen=True)
class Axis:
    """A linear map from the data range `low` to `high` to the SVG coordinates `start` to `end`."""

    label: Text
    low: float
    high: float
    start: float
    end: float
    ticks: list[float]

    def project(self, value: float) -> float:
        """Convert a data value to an SVG coordinate."""
        return round(self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start), 1)


class LineChart:
    """Several series on common axes."""

    width, height = WIDTH, HEIGHT

    def __init__(self, series: Sequence[Series], x_label: Text, y_label: Text) -> None:
        self.series = series
        x_range = _get_range(np.concatenate([item.x for item in series]))
        self.x_axis = Axis(x_label, *x_range, LEFT, RIGHT, _compute_ticks(*x_range, extend=False))
        y_ticks = _compute_ticks(*_get_range(np.concatenate([item.y for item in series])), extend=True)
        self.y_axis = Axis(y_label, y_ticks[0], y_ticks[-1], BOTTOM, TOP, y_ticks)

    def build_path(self, series: Series) -> str:
        """Build the data of an SVG path. An isolated point is a segment of zero length."""
        commands = []
        is_connected = False
        for index in _decimate_series(series):
            x, y = float(series.x[index]), float(series.y[index])
            if math.isnan(y):
                is_connected = False
                continue
            point = f"{self.x_axis.project(x)} {self.y_axis.project(y)}"
            commands.append(f"L{point}" if is_connected else f"M{point}h0")
            is_connected = not series.is_scatter
        return "".join(commands)


def _get_range(values: FloatArray) -> tuple[float, float]:
    """Return the range of the finite values, widened if it is degenerate."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    return (low, high) if high - low > 1e-9 * abs(high) else (low, low + max(abs(low) / 10, 1))


def _compute_ticks(low: float, high: float, extend: bool) -> list[float]:
    """Compute ticks at a round step, within the range or, with `extend`, enclosing it."""
    min_step = (high - low) / _MAX_TICK_INTERVAL_COUNT
    magnitude = 10.0 ** math.floor(math.log10(min_step))
    step = next(magnitude * factor for factor in (1, 2, 5, 10) if magnitude * factor >= min_step)
    round_low, round_high = (math.floor, math.ceil) if extend else (math.ceil, math.floor)
    return [index * step for index in range(round_low(low / step), round_high(high / step) + 1)]


def _decimate_series(series: Series) -> list[int]:
    """Select the indexes of the minimum and the maximum in each pixel column, which preserves peaks."""
    if len(series.x) <= 2 * WIDTH:
        return list(range(len(series.x)))
    indexes = set()
    for column in np.array_split(np.arange(len(series.x)), WIDTH):
        # NaN sorts last, so a gap is preserved too.
        order = column[np.argsort(series.y[column])]
        finite = order[np.isfinite(series.y[order])]
        indexes.update([order[0], order[-1], *finite[-1:]])
    return sorted(indexes)
