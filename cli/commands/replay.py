"""`unstuffy replay`: step a new room through a recording, and write its outputs."""

import csv
import gzip
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomType
from unstuffy.io.atomic_write import write_atomically
from unstuffy.pipeline.room import Room
from unstuffy.pipeline.state import RoomState
from unstuffy.timeseries.frame import STEP_MINUTES

from ..options import (
    ColumnOption,
    DateOrderOption,
    FileArgument,
    MatchOption,
    RoomTypeOption,
    TimezoneOption,
    VolumeOption,
    validate_plot_path,
)
from ..recordings import load_recording, replay_recording
from ..replay_summary import ReplayLog, format_summary

_HORIZONS_MINUTES = (30, 60, 120)
_QUANTILE_SUFFIXES = ("", "_low", "_high")
_VIRTUAL_QUANTITIES = (Quantity.CO2, Quantity.PM25, Quantity.VOC)
_CSV_HEADERS = (
    "time",
    "co2",
    *(f"co2_{minutes}{suffix}" for minutes in _HORIZONS_MINUTES for suffix in _QUANTILE_SUFFIXES),
    *(f"virtual_{quantity}" for quantity in _VIRTUAL_QUANTITIES),
    "sensor_fault",
    "anomaly",
    "occupants",
    "air_changes",
    "r_event",
    "advice",
    "minutes_to_limit",
    "reason",
)


def replay(
    file: FileArgument,
    out: Annotated[
        Path | None, typer.Option(metavar="OUT.csv", help="Write a row for every five minutes.")
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(
            metavar="PLOT.png",
            callback=validate_plot_path,
            help="Plot CO₂ and its forecast as PNG, SVG or PDF.",
        ),
    ] = None,
    volume: VolumeOption = None,
    room_type: RoomTypeOption = RoomType.OTHER,
    timezone: TimezoneOption = None,
    date_order: DateOrderOption = None,
    column: ColumnOption = None,
    match: MatchOption = None,
) -> None:
    """Feed a recording through a new room, as live data would arrive."""
    if plot and out and plot.resolve() == out.resolve():
        raise typer.BadParameter("it must differ from --out", param_hint="--plot")
    with ExitStack() as stack:
        csv_path, plot_path = (
            path and stack.enter_context(write_atomically(path, [file])) for path in (out, plot)
        )
        recording = load_recording(file, timezone, date_order, column, match)
        room, log = Room(recording.build_room_config(room_type, volume)), ReplayLog(recording.zone)
        writer = None
        if csv_path:
            open_file = gzip.open if csv_path.suffix == ".gz" else open
            writer = csv.writer(stack.enter_context(open_file(csv_path, "wt", encoding="utf-8", newline="")))
            writer.writerow(_CSV_HEADERS)
        for state in replay_recording(room, recording):
            log.add_state(state)
            if writer:
                writer.writerow(_format_row(state))
        if plot_path:
            from ..replay_plot import save_plot

            save_plot(log, room.spec, file.name, plot_path)
    output_lines = [("Wrote", str(path)) for path in (out, plot) if path]
    # If the CSV goes to a pipe, the summary goes to standard error so that the two do not mix.
    is_piped = bool(out and not out.is_file())
    for label, text in (*format_summary(log, room.spec), *output_lines):
        typer.echo(f"{label:<17}{text}", err=is_piped)


def _format_row(state: RoomState) -> list[str]:
    """Return the cells of one step in the order of `_CSV_HEADERS`. Unknown values are empty."""
    forecast, estimates = state.forecast, state.virtual.estimates
    quantiles = (forecast.median, forecast.low, forecast.high) if forecast else (None, None, None)
    return [
        state.measured.time.isoformat(),
        _format_cell(state.measured.means.get(Quantity.CO2), 1),
        *(
            _format_cell(None if quantile is None else quantile[minutes // STEP_MINUTES - 1], 1)
            for minutes in _HORIZONS_MINUTES
            for quantile in quantiles
        ),
        *(
            _format_cell(estimates[quantity].value if quantity in estimates else None, 1)
            for quantity in _VIRTUAL_QUANTITIES
        ),
        " ".join(sorted(state.faults.quantities)),
        " ".join(sorted(state.anomalies.quantities)),
        _format_cell(state.estimate.occupants, 1),
        _format_cell(state.estimate.air_changes, 3),
        f"{state.risk.r_event:.4g}" if state.risk else "",
        state.advice.action or "",
        _format_cell(forecast.minutes_to_limit if forecast else None, 0),
        state.advice.reason.translate() if state.advice.reason else "",
    ]


def _format_cell(value: float | None, decimals: int) -> str:
    return "" if value is None else f"{value:.{decimals}f}"
