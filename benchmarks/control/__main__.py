"""The control benchmark: `python -m benchmarks.control ROOMS_DIRECTORY --plot docs/images/control.png`."""

from collections.abc import Iterator
from dataclasses import astuple
from itertools import product
from pathlib import Path

import pandas as pd
import typer
from matplotlib.figure import Figure

from .controllers import (
    UnstuffyController,
    create_hysteresis_controller,
    create_occupancy_controller,
    create_optimal_controller,
)
from .scenario import CASES, LIMIT_PPM, Controller, Scenario

UNSTUFFY, BASELINE, OCCUPANCY = "Unstuffy", "On at 1000, off at 800", "Full power while occupied"
OTHER_LIMITS, TUNED, OPTIMAL = "Unstuffy, other limits", "Tuned hysteresis", "Perfect foresight"
METRICS = ["ppm_hours", "kwh", "switches"]


def create_controllers(scenario: Scenario, with_curves: bool) -> Iterator[tuple[str, Controller]]:
    """Yield each controller with the name of its family."""
    yield BASELINE, create_hysteresis_controller(1000, 800)
    yield OCCUPANCY, create_occupancy_controller(scenario)
    yield UNSTUFFY, UnstuffyController(scenario)
    if with_curves:
        for offset in (-50, 40):
            yield OTHER_LIMITS, UnstuffyController(scenario, LIMIT_PPM + offset)
        for on_ppm, band, speed in product((880, 930, 970, 1000, 1040), (50, 100, 200), (0.6, 0.8, 1.0)):
            yield TUNED, create_hysteresis_controller(on_ppm, on_ppm - band, speed)
        for kwh_per_m3_ppm_hour in (4e-6, 8e-6, 2e-5, 1e-3):
            yield (
                OPTIMAL,
                create_optimal_controller(scenario, kwh_per_m3_ppm_hour * scenario.true_config.volume_m3),
            )


def get_pareto_front(runs: pd.DataFrame) -> pd.DataFrame:
    """Return the runs that no other run beats in both energy and ppm-hours."""
    ordered = runs.sort_values("ppm_hours")
    return ordered[ordered["kwh"] <= ordered["kwh"].cummin()]


def plot_runs(runs: pd.DataFrame, path: Path) -> None:
    """Plot energy against ppm-hours, both relative to the baseline."""
    figure = Figure(figsize=(12, 4.4), layout="constrained")
    panels = figure.subplots(1, len(CASES), sharey=True)
    for axes, (room, table) in zip(panels, runs.groupby("room", sort=False), strict=True):
        family = table["controller"]
        ratios = table[METRICS] / table.loc[family == BASELINE, METRICS].iloc[0]
        is_hysteresis = family.isin([TUNED, BASELINE])
        for label, mask, style in (
            (f"{TUNED}, no more switching", is_hysteresis & (ratios["switches"] <= 1), "s-C1"),
            (f"{TUNED}, any switching", is_hysteresis, "s:C1"),
            (OTHER_LIMITS, family.isin([UNSTUFFY, OTHER_LIMITS]), "o-C0"),
            (OPTIMAL, family == OPTIMAL, "^-C2"),
        ):
            axes.plot(
                "ppm_hours", "kwh", style, data=get_pareto_front(ratios[mask]), label=label, markersize=4
            )
        axes.plot("ppm_hours", "kwh", "*C0", data=ratios[family == UNSTUFFY], label=UNSTUFFY, markersize=15)
        axes.plot(1, 1, "Xk", label=BASELINE, markersize=9)
        axes.set(title=str(room).replace("_", " ").capitalize(), xlim=(-0.05, 2), ylim=(0.4, 1.4))
        axes.set_xlabel("ppm-hours above 1000 ppm, as a share")
        axes.grid(alpha=0.3)
    panels[0].set_ylabel("Energy, as a share")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path, dpi=100)


def main(directory: Path, plot: Path | None = None, meter_minutes: int = 1, on_off: bool = False) -> None:
    """Print each room's metrics. With `plot`, also run the controllers of the trade-off curves."""
    scenarios = [Scenario(case, directory, meter_minutes, on_off) for case in CASES]
    rows = [
        (scenario.case.type.value, name, *astuple(scenario.run(controller)))
        for scenario in scenarios
        for name, controller in create_controllers(scenario, with_curves=plot is not None)
    ]
    runs = pd.DataFrame(rows, columns=["room", "controller", *METRICS])
    table = runs[runs["controller"].isin([BASELINE, OCCUPANCY, UNSTUFFY])].set_index(["controller", "room"])
    print(table.round(1).to_string())
    for reference_name, metrics in ((BASELINE, METRICS), (OCCUPANCY, ["kwh"])):
        result, reference = table.loc[UNSTUFFY][metrics], table.loc[reference_name][metrics]
        ratios = result / reference
        ratios.loc["mean of the rooms"] = ratios.mean()
        ratios.loc["all rooms summed"] = result.sum() / reference.sum()
        print(f"\n{UNSTUFFY} relative to: {reference_name}\n{ratios.round(2).to_string()}")
    if plot:
        plot_runs(runs, plot)


if __name__ == "__main__":
    typer.run(main)
