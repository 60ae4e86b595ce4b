"""The plot of `unstuffy replay`. It is a module of its own because matplotlib is slow to import."""

from pathlib import Path

import numpy as np
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from unstuffy.core.room_config import RoomConfig

from .replay_summary import HORIZON_MINUTES, ReplayLog


def save_plot(log: ReplayLog, config: RoomConfig, title: str, path: Path) -> None:
    """Plot CO₂ with each forecast at its target time, and the air change rate and occupancy below it."""
    figure = Figure(figsize=(12, 7), dpi=120, layout="constrained")
    co2_axes, rate_axes, occupancy_axes = figure.subplots(3, sharex=True, height_ratios=(3, 1, 1))
    times = log["time"].astype("datetime64[s]")
    target_times = times + np.timedelta64(HORIZON_MINUTES, "m")
    co2_axes.set_title(title, loc="left", parse_math=False)
    co2_axes.plot(times, log.valid_co2, color="black", linewidth=1, label="Measured", zorder=3)
    if log["co2_faulty"].any():
        faulty_co2 = np.where(log["co2_faulty"], log["co2"], np.nan)
        co2_axes.plot(times, faulty_co2, color="tab:orange", linewidth=1.5, label="Sensor fault", zorder=3)
    forecast_label = f"Forecast, made {HORIZON_MINUTES} minutes before"
    co2_axes.plot(target_times, log["median"], linewidth=1, label=forecast_label)
    co2_axes.fill_between(target_times, log["low"], log["high"], alpha=0.2, linewidth=0, label="80% range")
    co2_axes.axhline(config.co2_limit_ppm, color="tab:red", linestyle="--", linewidth=1, label="Limit")
    co2_axes.set_ylabel("CO₂ (ppm)")
    figure.legend(loc="outside lower center", ncols=5, frameon=False)
    for axes, name, label in (
        (rate_axes, "air_changes", "Air changes/h"),
        (occupancy_axes, "occupants", "People"),
    ):
        axes.plot(times, log[name], color="tab:green", linewidth=1)
        axes.set_ylabel(f"{label},\nestimated")
        axes.set_ylim(bottom=0)
    locator = AutoDateLocator(log.zone)  # type: ignore[no-untyped-call]
    formatter = ConciseDateFormatter(locator, log.zone)  # type: ignore[no-untyped-call]
    occupancy_axes.xaxis.set_major_locator(locator)
    occupancy_axes.xaxis.set_major_formatter(formatter)
    for axes in figure.axes:
        axes.grid(alpha=0.25)
        axes.margins(x=0)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path)
