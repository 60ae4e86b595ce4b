"""Forecast accuracy on measured rooms: `python -m benchmarks.forecast ahead|mornings DATA_DIRECTORY`."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer
from numpy.lib.stride_tricks import sliding_window_view

from models.rooms import load_measured_rooms
from unstuffy.core.quantities import Quantity
from unstuffy.core.types import FloatArray
from unstuffy.forecast.models import NETWORK_PATH, LstmModel
from unstuffy.inference.network import Network
from unstuffy.timeseries.frame import STEP_MINUTES
from unstuffy_cli.evaluation.backtest import (
    ENSEMBLE_NAME,
    NO_CHANGE_NAME,
    SCORED_MINUTES,
    Backtest,
    run_backtest,
)
from unstuffy_cli.evaluation.mornings import MIN_MORNING_COUNT, cross_validate_mornings, select_occupied_days

DAY_COUNT, WARM_UP_DAYS = 28, 2
# A sensor with a lower median is faulty.
MIN_MEDIAN_PPM = 250
# The lower limit adds crossings in rooms that rarely reach 1000 ppm.
LIMITS_PPM = (800.0, 1000.0)

# A warning is active while the predicted time until the limit is at most this.
WARNING_MINUTES = 60
# A crossing counts as detected if a warning was active at least this long before it.
MIN_LEAD_STEPS = 15 // STEP_MINUTES
# A warning is false if no crossing follows within this time.
OUTCOME_STEPS = 90 // STEP_MINUTES
# A crossing counts only after this long below the limit.
REARM_STEPS = 30 // STEP_MINUTES
TREND_MINUTES = 30

app = typer.Typer()


def extrapolate_minutes_to_limit(co2: FloatArray, limit_ppm: float) -> FloatArray:
    """Return the baseline for each step: the minutes until the linear trend reaches `limit_ppm`."""
    lag = TREND_MINUTES // STEP_MINUTES
    slope = (co2 - np.concatenate([np.full(lag, np.nan), co2[:-lag]])) / TREND_MINUTES
    return np.asarray(np.divide(limit_ppm - co2, slope, out=np.full(len(co2), np.inf), where=slope > 0))


def count_warnings(co2: FloatArray, minutes_to_limit: FloatArray, limit_ppm: float) -> Counter[str]:
    """Count crossings, detected crossings, warnings and false warnings. Consecutive steps are one warning."""
    is_below = np.concatenate([np.zeros(REARM_STEPS - 1, bool), co2 < limit_ppm])
    is_armed = np.asarray(sliding_window_view(is_below, REARM_STEPS).all(1))
    is_warning = is_armed & (minutes_to_limit <= WARNING_MINUTES)
    crossings = np.flatnonzero(is_armed[:-1] & (co2[1:] >= limit_ppm)) + 1
    starts = np.flatnonzero(is_warning & ~np.roll(is_warning, 1))
    outcomes = [
        window for step in starts if np.isfinite(window := co2[step + 1 : step + 1 + OUTCOME_STEPS]).all()
    ]
    return Counter(
        crossings=len(crossings),
        detected=sum(
            bool(is_warning[max(step - OUTCOME_STEPS, 0) : step - MIN_LEAD_STEPS + 1].any())
            for step in crossings
        ),
        warnings=len(outcomes),
        false=sum(bool((window < limit_ppm).all()) for window in outcomes),
    )


def compute_relative_errors(backtest: Backtest, observations: FloatArray) -> dict[tuple[str, int], float]:
    """Return each model's MAE divided by that of "no change", and the ensemble's coverage."""
    errors: dict[tuple[str, int], float] = {}
    for minutes in SCORED_MINUTES:
        if by_model := backtest.compute_metrics(minutes, observations):
            errors |= {
                (name, minutes): metrics.mae / by_model[NO_CHANGE_NAME].mae
                for name, metrics in by_model.items()
            }
            errors["In 80% range", minutes] = by_model[ENSEMBLE_NAME].coverage or 0.0
    return errors


@app.command("ahead")
def benchmark_horizons(
    data_directory: Path,
    use: Annotated[
        str, typer.Option(help="The manifest's data sets to use: evaluate or train.")
    ] = "evaluate",
    group: Annotated[list[str] | None, typer.Option(help="Only these building groups.")] = None,
    network: Path = NETWORK_PATH,
) -> None:
    """Backtest each room's first four weeks. Errors are averaged by building, then over buildings."""
    errors, shared_network = {}, Network.read(network)
    totals: dict[tuple[float, str], Counter[str]] = defaultdict(Counter)
    for room in load_measured_rooms(data_directory, use):
        start = room.recording.timestamps[np.isfinite(room.recording.columns[Quantity.CO2])][0]
        recording = room.recording.select_period(start, start + 86400 * DAY_COUNT)
        if (group and room.group not in group) or np.nanmedian(
            recording.columns[Quantity.CO2]
        ) < MIN_MEDIAN_PPM:
            continue
        backtest = run_backtest(
            recording.iter_frames(),
            recording.build_room_config(volume_m3=room.volume_m3),
            LstmModel(shared_network),
        )
        observations, co2 = backtest.select_observations(recording, WARM_UP_DAYS), backtest.co2
        errors[room.group, room.name] = compute_relative_errors(backtest, observations)
        for limit in LIMITS_PPM:
            totals[limit, ENSEMBLE_NAME] += count_warnings(
                co2, backtest.compute_minutes_to_limit(limit), limit
            )
            totals[limit, "Straight line"] += count_warnings(
                co2, extrapolate_minutes_to_limit(co2, limit), limit
            )
    mean_errors = pd.DataFrame(errors).T.groupby(level=0).mean().mean()
    typer.echo(f"{len(errors)} rooms\n{mean_errors.unstack().round(3)}")
    for (limit, name), counts in totals.items():
        typer.echo(
            f"{limit:.0f} ppm, {name}: "
            f"{counts['detected']} of {counts['crossings']} crossings announced in time "
            f"({counts['detected'] / max(counts['crossings'], 1):.0%}), "
            f"{counts['false']} of {counts['warnings']} announcements false "
            f"({counts['false'] / max(counts['warnings'], 1):.0%})"
        )


@app.command("mornings")
def benchmark_mornings(data_directory: Path) -> None:
    """Print the MAPE under the paper's protocol, for each room that has an occupant count."""
    results = {}
    for use in ("train", "evaluate"):
        for room in load_measured_rooms(data_directory, use):
            if Quantity.OCCUPANTS in room.recording.columns:
                days = select_occupied_days(room.recording.iter_frames())
                if len(days.co2) >= MIN_MORNING_COUNT:
                    results[use, room.name, len(days.co2)] = {
                        name: metrics.mape for name, metrics in cross_validate_mornings(days).items()
                    }
    mape = pd.DataFrame(results).T
    typer.echo(f"{mape.round(1).to_string()}\n\nMean\n{mape.mean().round(1).to_string()}")


if __name__ == "__main__":
    app()
