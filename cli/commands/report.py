"""`unstuffy report`: the statistics of one or more rooms over a period."""

import json
from collections import deque
from contextlib import nullcontext
from datetime import date, datetime
from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Column, Table

from unstuffy.analysis.period import (
    DEFAULT_DAY_COUNT,
    MAX_DAY_COUNT,
    Period,
    PeriodStatistics,
    RoomStatistics,
    compute_room_statistics,
)
from unstuffy.analysis.serializers import serialize_period_statistics
from unstuffy.core.errors import UnstuffyError
from unstuffy.core.room_config import RoomType
from unstuffy.i18n.catalog import DEFAULT_LANGUAGE
from unstuffy.i18n.messages import MessageKey
from unstuffy.io.atomic_write import write_atomically
from unstuffy.io.layout import format_names
from unstuffy.pipeline.room import Room
from unstuffy.planning.preferences import Heating, Preferences
from unstuffy.reports.period import build_sections, render_period_report
from unstuffy.timeseries.recording import Recording

from ..options import (
    ColumnOption,
    DateOrderOption,
    JsonOption,
    MatchOption,
    RoomTypeOption,
    TimezoneOption,
    VolumeOption,
    create_number_option,
    validate_html_path,
    validate_volume,
)
from ..recordings import load_recording, replay_recording

# Each room's models are warmed up on this much of its file before the period.
WARM_UP_SECONDS = 14 * 86_400

_DEFAULTS = Preferences()
# A room's type, and its volume in m³ or None for the type's default.
type _RoomOptions = tuple[RoomType, float | None]

NO_READINGS = MessageKey("cli.no_readings")


def report(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="A CSV file for each room.")],
    last_day: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="By default, the newest reading's."),
    ] = None,
    days: Annotated[
        int, typer.Option(min=1, max=MAX_DAY_COUNT, help="How many days to cover.")
    ] = DEFAULT_DAY_COUNT,
    out: Annotated[
        Path | None,
        typer.Option(metavar="REPORT.html", callback=validate_html_path, help="Also write a page."),
    ] = None,
    as_json: JsonOption = False,
    volume: VolumeOption = None,
    room_type: RoomTypeOption = RoomType.OTHER,
    room: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=M3,TYPE", help="One room's own volume, type or both. May be repeated."),
    ] = None,
    heating: Annotated[Heating, typer.Option(help="What makes up for lost heat.")] = _DEFAULTS.heating,
    electricity_price: Annotated[
        float, create_number_option(0, 1e6, "PRICE", "Of a kWh.")
    ] = _DEFAULTS.electricity_price,
    fuel_price: Annotated[
        float | None,
        create_number_option(0, 1e6, "PRICE", "Of a kWh; by default a third of the electricity's."),
    ] = None,
    timezone: TimezoneOption = None,
    date_order: DateOrderOption = None,
    column: ColumnOption = None,
    match: MatchOption = None,
) -> None:
    """Report each room's hours above the limits, ventilation rates, energy and faults over a week."""
    paths = _name_rooms(files)
    options = dict.fromkeys(paths, (room_type, volume))
    options |= (_parse_room_option(text, options) for text in room or ())
    with write_atomically(out, files) if out else nullcontext() as output_path:
        recordings = {
            name: load_recording(path, timezone, date_order, column, match) for name, path in paths.items()
        }
        end_day = last_day.date() if last_day else max(map(_get_last_day, recordings.values()))
        period = Period(end_day, next(iter(recordings.values())).zone, days)
        if not 1970 < end_day.year < 2200 or not any(
            len(recording.select_period(period.start_timestamp, period.end_timestamp).timestamps)
            for recording in recordings.values()
        ):
            raise UnstuffyError(NO_READINGS(days=days, last=end_day))
        preferences = Preferences(electricity_price, fuel_price, heating)
        rooms = [
            _analyse_room(name, recording, options[name], preferences, Period(end_day, recording.zone, days))
            for name, recording in recordings.items()
        ]
        statistics = PeriodStatistics(period, rooms)
        if output_path:
            output_path.write_text(render_period_report(statistics), "utf-8")
    if as_json:
        typer.echo(json.dumps(serialize_period_statistics(statistics), indent=2))
    else:
        _print_statistics(statistics)


def _name_rooms(files: list[Path]) -> dict[str, Path]:
    """Name each room after its file's stem, or after the whole path if the stems are not unique."""
    paths = {Path(file.name.removesuffix(".gz")).stem: file for file in files}
    return paths if len(paths) == len(files) else {str(file): file for file in files}


def _parse_room_option(text: str, options: dict[str, _RoomOptions]) -> tuple[str, _RoomOptions]:
    """Parse a value of `--room` into the room's name and its updated entry of `options`."""
    name, _, values = text.rpartition("=")
    try:
        room_type, volume = options[name]
        for value in map(str.strip, values.lower().split(",")):
            if value in tuple(RoomType):
                room_type = RoomType(value)
            else:
                volume = validate_volume(float(value))
    except typer.BadParameter as error:
        raise typer.BadParameter(error.message, param_hint="--room") from None
    except KeyError, ValueError:
        message = (
            f"write NAME=M3, NAME=TYPE or NAME=M3,TYPE with one of {format_names(options)}, not {text!r}"
        )
        raise typer.BadParameter(message, param_hint="--room") from None
    return name, (room_type, volume)


def _get_last_day(recording: Recording) -> date:
    # A reading at midnight belongs to the previous day.
    return datetime.fromtimestamp(recording.timestamps[-1] - 1, recording.zone).date()


def _analyse_room(
    name: str, recording: Recording, options: _RoomOptions, preferences: Preferences, period: Period
) -> RoomStatistics:
    room = Room(recording.build_room_config(*options))
    room.advisor.preferences = preferences
    recording = recording.select_period(period.start_timestamp - WARM_UP_SECONDS, period.end_timestamp)
    if len(recording.timestamps):
        deque(replay_recording(room, recording, name), maxlen=0)
    return compute_room_statistics(room, name, period)


def _print_statistics(statistics: PeriodStatistics) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(f"Air report, {statistics.period.days[0]} to {statistics.period.last_day}", style="bold")
    for section in build_sections(statistics):
        console.print(f"\n{section.title.translate()}", style="bold")
        header, *rows = section.table.translate(DEFAULT_LANGUAGE)
        if rows:
            columns = (Column(heading, overflow="fold") for heading in header)
            table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
            for row in rows:
                table.add_row(*row)
            console.print(table)
        if section.footnote:
            console.print(section.footnote.translate(), style="dim")
