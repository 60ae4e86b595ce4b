"""Plots a backtest. It is imported on demand, because importing matplotlib is slow."""

from collections.abc import Mapping
from datetime import datetime, tzinfo
from pathlib import Path

import numpy as np
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure

from unstuffy.core.types import FloatArray
from unstuffy.timeseries.frame import STEPS_PER_DAY

from .backtest import ENSEMBLE_NAME, MODEL_NAMES, Backtest, ErrorMetrics, get_horizon_index

_PLOTTED_STEPS = 3 * STEPS_PER_DAY
_PLOTTED_HORIZON_MINUTES = 60
_COLORS = dict(
    zip(MODEL_NAMES, ("#999999", "#e69f00", "#cc79a7", "#009e73", "#56b4e9", "#0072b2"), strict=True)
)


def plot_backtest(
    backtest: Backtest,
    observations: FloatArray,
    metrics: Mapping[int, Mapping[str, ErrorMetrics]],
    time_zone: tzinfo,
    title: str,
    path: Path,
) -> None:
    """Save a figure of the last three days' one-hour forecasts, and of each model's MAE at each horizon."""
    figure = Figure(figsize=(11, 7), layout="constrained")
    curve_axes, bar_axes = figure.subplots(2, height_ratios=(3, 2))
    end = np.flatnonzero(np.isfinite(observations))[-1] + 1
    rows, column = slice(max(end - _PLOTTED_STEPS, 0), end), get_horizon_index(_PLOTTED_HORIZON_MINUTES)
    datetimes = [datetime.fromtimestamp(timestamp, time_zone) for timestamp in backtest.timestamps[rows]]
    times = date2num(datetimes)  # type: ignore[no-untyped-call]
    target_times = times + _PLOTTED_HORIZON_MINUTES / 1440
    color = _COLORS[ENSEMBLE_NAME]
    low, median, high = (
        values[rows, column] for values in (backtest.low, backtest.predictions[ENSEMBLE_NAME], backtest.high)
    )
    curve_axes.fill_between(target_times, low, high, color=color, alpha=0.2, lw=0, label="80% range")
    curve_axes.plot(target_times, median, color=color, lw=1, label="Forecast, made an hour before")
    curve_axes.plot(times, backtest.co2[rows], color="black", lw=1, label="Measured")
    curve_axes.xaxis.set_major_locator(locator := AutoDateLocator(time_zone))  # type: ignore[no-untyped-call]
    curve_axes.xaxis.set_major_formatter(ConciseDateFormatter(locator, time_zone))  # type: ignore[no-untyped-call]
    curve_axes.set_title(title, parse_math=False)
    curve_axes.set_ylabel("CO₂ (ppm)")
    curve_axes.legend(frameon=False, ncols=3)

    positions = np.arange(len(metrics))
    for offset, name in zip(np.linspace(-0.35, 0.35, len(MODEL_NAMES)), MODEL_NAMES, strict=True):
        errors = [by_model[name].mae for by_model in metrics.values()]
        bars = bar_axes.bar(positions + offset, errors, 0.13, color=_COLORS[name], label=name)
        bar_axes.bar_label(bars, fmt="%.0f", fontsize=8)
    bar_axes.set_xticks(positions, [f"{minutes} minutes ahead" for minutes in metrics])
    bar_axes.set_ylabel("Mean absolute error (ppm)")
    bar_axes.margins(y=0.3)
    bar_axes.legend(frameon=False, ncols=len(MODEL_NAMES), loc="upper center")
    figure.savefig(path, dpi=110)
