"""`unstuffy retrofit`: what a tighter envelope, a ventilator, a filter or a purifier would have changed."""

import json
from collections import deque
from dataclasses import replace
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Column, Table

from unstuffy.analysis.retrofit.comparison import RetrofitParameters, compare_retrofits
from unstuffy.analysis.retrofit.snapshot import HistorySnapshot
from unstuffy.analysis.serializers import serialize_retrofits
from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomType
from unstuffy.core.types import Estimate
from unstuffy.i18n.catalog import DEFAULT_LANGUAGE
from unstuffy.io.atomic_write import write_atomically
from unstuffy.pipeline.room import Room
from unstuffy.reports.retrofit import (
    build_outcome_table,
    build_subtitle,
    list_assumptions,
    render_retrofit_report,
)
from unstuffy.timeseries.frame import STEP_SECONDS
from unstuffy.timeseries.history import HISTORY_STEPS

from ..options import (
    ColumnOption,
    DateOrderOption,
    FileArgument,
    JsonOption,
    MatchOption,
    ReportOption,
    RequiredVolumeOption,
    RoomTypeOption,
    TimezoneOption,
    create_number_option,
)
from ..recordings import load_recording, replay_recording

_DEFAULTS = RetrofitParameters()


def retrofit(
    file: FileArgument,
    volume: RequiredVolumeOption,
    as_json: JsonOption = False,
    report: ReportOption = None,
    room_type: RoomTypeOption = RoomType.OTHER,
    leakage: Annotated[
        float, create_number_option(0, 1, "SHARE", "What a tighter envelope leaves.")
    ] = _DEFAULTS.remaining_leakage,
    ventilator_flow: Annotated[
        float | None, create_number_option(1, 1e6, "M3H", "By default, what holds the limit.")
    ] = None,
    heat_recovery: Annotated[
        float, create_number_option(0, 1, "SHARE", "Of the new ventilator.")
    ] = _DEFAULTS.heat_recovery,
    filter_efficiency: Annotated[
        float, create_number_option(0, 1, "SHARE", "For PM2.5.")
    ] = _DEFAULTS.filter_efficiency,
    cadr: Annotated[float | None, create_number_option(1, 1e6, "M3H", "Of the new purifier.")] = None,
    air_changes: Annotated[
        float | None, create_number_option(0.01, 50, "RATE", "Of the closed room, from a test.")
    ] = None,
    outdoor_pm25: Annotated[
        float | None, create_number_option(0, 1000, "UG/M3", "Assumed where the file has none.")
    ] = None,
    outdoor_temperature: Annotated[
        float | None, create_number_option(-70, 60, "°C", "Assumed where the file has none.")
    ] = None,
    timezone: TimezoneOption = None,
    date_order: DateOrderOption = None,
    column: ColumnOption = None,
    match: MatchOption = None,
) -> None:
    """Replay a recording's last four weeks with a tighter envelope, a ventilator, a filter or a purifier."""
    recording = load_recording(file, timezone, date_order, column, match)
    end = recording.timestamps[-1]
    recording = recording.select_period(end - HISTORY_STEPS * STEP_SECONDS, end)
    room = Room(recording.build_room_config(room_type, volume))
    deque(replay_recording(room, recording, "Learning the room"), maxlen=0)
    snapshot = HistorySnapshot.from_room(room).fill_missing(Quantity.OUTDOOR_PM25, outdoor_pm25)
    snapshot = snapshot.fill_missing(Quantity.OUTDOOR_TEMPERATURE, outdoor_temperature)
    if air_changes:
        rates = replace(snapshot.learned_rates, closed=Estimate.within_factor(air_changes, 1))
        snapshot = replace(snapshot, learned_rates=rates, is_closed_rate_measured=True)
    parameters = RetrofitParameters(leakage, heat_recovery, filter_efficiency, ventilator_flow, cadr)
    comparison = compare_retrofits(snapshot, parameters)
    if report:
        with write_atomically(report, [file]) as path:
            path.write_text(render_retrofit_report(file.stem, comparison), "utf-8")
    if as_json:
        typer.echo(json.dumps(serialize_retrofits(comparison), indent=2))
        return
    header, *rows = build_outcome_table(comparison).translate(DEFAULT_LANGUAGE)
    table = Table(Column(header[0], no_wrap=True), *header[1:], box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    assumptions = (f"{assumption.translate()}." for assumption in list_assumptions(comparison))
    Console(highlight=False).print(build_subtitle(comparison).translate(), table, *assumptions, sep="\n")
