"""`unstuffy evaluate`: compares the forecast models on a recording."""

import json
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from unstuffy.core.errors import UnstuffyError
from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomType
from unstuffy.i18n.messages import MessageKey
from unstuffy.io.atomic_write import write_atomically
from unstuffy.timeseries.frame import STEPS_PER_DAY
from unstuffy.timeseries.recording import Recording

from ..evaluation.backtest import SCORED_MINUTES, ErrorMetrics, run_backtest
from ..options import (
    ColumnOption,
    DateOrderOption,
    FileArgument,
    JsonOption,
    MatchOption,
    RoomTypeOption,
    TimezoneOption,
    VolumeOption,
    validate_plot_path,
)
from ..recordings import load_recording, track_progress

# The warm-up is not scored. In a short recording it is limited to this fraction.
WARM_UP_DAYS, MAX_WARM_UP_FRACTION = 2.0, 1 / 3

NO_CO2 = MessageKey("training.no_co2")
TOO_FEW_READINGS = MessageKey("training.too_few_co2_readings")


def evaluate(
    file: FileArgument,
    plot: Annotated[
        Path | None,
        typer.Option(
            metavar="PLOT.png",
            callback=validate_plot_path,
            help="Draw forecasts and errors, as PNG, SVG or PDF.",
        ),
    ] = None,
    as_json: JsonOption = False,
    volume: VolumeOption = None,
    room_type: RoomTypeOption = RoomType.OTHER,
    timezone: TimezoneOption = None,
    date_order: DateOrderOption = None,
    column: ColumnOption = None,
    match: MatchOption = None,
) -> None:
    """Compare all forecast models on a recording, walking forward in time."""
    with write_atomically(plot, [file]) if plot else nullcontext() as plot_path:
        recording = load_recording(file, timezone, date_order, column, match)
        if not np.isfinite(recording.columns.get(Quantity.CO2, np.nan)).any():
            raise UnstuffyError(NO_CO2(file=file))
        frames = track_progress(recording.iter_frames(), "Forecasting", recording.frame_count)
        backtest = run_backtest(frames, recording.build_room_config(room_type, volume))
        warm_up_days = min(
            WARM_UP_DAYS, MAX_WARM_UP_FRACTION * np.isfinite(backtest.co2).sum() / STEPS_PER_DAY
        )
        observations = backtest.select_observations(recording, warm_up_days)
        metrics = {
            minutes: by_model
            for minutes in SCORED_MINUTES
            if (by_model := backtest.compute_metrics(minutes, observations))
        }
        if not metrics:
            raise UnstuffyError(TOO_FEW_READINGS(file=file))
        if plot_path:
            from ..evaluation.plot import plot_backtest

            plot_backtest(backtest, observations, metrics, recording.zone, file.name, plot_path)
    morning_count, morning_metrics = _evaluate_mornings(recording)
    if as_json:
        report = {
            "minutes_ahead": {minutes: _serialize_metrics(by_model) for minutes, by_model in metrics.items()},
            "mornings": {"count": morning_count, "models": _serialize_metrics(morning_metrics)},
        }
        typer.echo(json.dumps(report))
        return
    typer.echo(
        f"Forecasts from {np.isfinite(observations).sum():,} moments, "
        f"after {24 * warm_up_days:.0f} hours of learning. Errors in ppm."
    )
    for minutes, by_model in metrics.items():
        _print_table(f"{minutes} minutes ahead", by_model)
    if morning_metrics:
        typer.echo(
            f"\n{morning_count} mornings (8:30 to 12:30) from their first value and the true head count, "
            "each left out in turn."
        )
        _print_table("Whole morning", morning_metrics)
    else:
        typer.echo(
            "\nThe paper's test of whole mornings needs a head count, with people on three mornings or more."
        )


def _evaluate_mornings(recording: Recording) -> tuple[int, dict[str, ErrorMetrics]]:
    """Return the number of usable mornings, and each model's metrics if there are enough."""
    if Quantity.OCCUPANTS not in recording.columns:
        return 0, {}
    from ..evaluation.mornings import MIN_MORNING_COUNT, cross_validate_mornings, select_occupied_days

    days = select_occupied_days(recording.iter_frames())
    return len(days.co2), cross_validate_mornings(days) if len(days.co2) >= MIN_MORNING_COUNT else {}


def _serialize_metrics(by_model: Mapping[str, ErrorMetrics]) -> dict[str, dict[str, float | None]]:
    return {
        name: {
            "mae": metrics.mae,
            "rmse": metrics.rmse,
            "mape": metrics.mape,
            "r2": metrics.r2,
            "coverage": metrics.coverage,
        }
        for name, metrics in by_model.items()
    }


def _print_table(title: str, by_model: Mapping[str, ErrorMetrics]) -> None:
    has_coverage = any(metrics.coverage is not None for metrics in by_model.values())
    typer.echo(f"\n{title:<18}{'MAE':>7}{'RMSE':>7}{'MAPE':>8}{'R²':>8}{'  In 80% range' * has_coverage}")
    for name, metrics in by_model.items():
        r2 = "" if metrics.r2 is None else f"{metrics.r2:.2f}"
        coverage = "" if metrics.coverage is None else f"{metrics.coverage:14.0%}"
        typer.echo(f"{name:<18}{metrics.mae:7.1f}{metrics.rmse:7.1f}{metrics.mape:7.1f}% {r2:>7}{coverage}")
