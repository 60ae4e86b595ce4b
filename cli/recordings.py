"""Loading of a recording and its replay through a room, with progress output."""

import sys
from collections.abc import Iterable, Iterator
from datetime import UTC
from pathlib import Path
from typing import TYPE_CHECKING

import typer
from dateutil import tz
from rich.console import Console
from rich.markup import escape
from rich.progress import track

from unstuffy.core.errors import UnstuffyError
from unstuffy.i18n.messages import MessageKey
from unstuffy.io.assembly import DUPLICATE_TIMESTAMPS
from unstuffy.io.dates import AMBIGUOUS_DATE
from unstuffy.io.layout import DUPLICATE_QUANTITY, INVALID_UNIT, UNKNOWN_QUANTITY
from unstuffy.io.numbers import FRACTION_OUT_OF_RANGE
from unstuffy.io.options import UNKNOWN_TIME_ZONE, DateOrder, ReadOptions, load_time_zone
from unstuffy.io.reader import NO_RECOGNIZED_COLUMN, read_recording
from unstuffy.io.time_headers import UNKNOWN_TIME_UNIT
from unstuffy.io.times import AMBIGUOUS_CLOCK_UNIT
from unstuffy.timeseries.recording import Recording

from .options import convert_to_usage_error

if TYPE_CHECKING:
    from unstuffy.pipeline.room import Room
    from unstuffy.pipeline.state import RoomState

FILE_ERROR = MessageKey("cli.file_error")
# The options that resolve each error. The engine's messages omit them, since Home Assistant shows them too.
_OPTION_HINTS = {
    AMBIGUOUS_CLOCK_UNIT: "--column 'NAME=time (mm:ss)'",
    AMBIGUOUS_DATE: "--date-order",
    DUPLICATE_QUANTITY: "--match TEXT or --column NAME=READING",
    DUPLICATE_TIMESTAMPS: "name a clock's column with --column NAME=time",
    FRACTION_OUT_OF_RANGE: "--column '{name}={quantity} (%)' or --column '{name}=ignore'",
    INVALID_UNIT: "--column NAME=READING",
    NO_RECOGNIZED_COLUMN: "name one with --column NAME=READING",
    UNKNOWN_TIME_UNIT: "--column 'NAME=time (min)'",
}


def load_recording(
    path: Path,
    timezone: str | None = None,
    date_order: DateOrder | None = None,
    column_assignments: list[str] | None = None,
    match: str | None = None,
    *,
    elapsed: bool = False,
) -> Recording:
    """Read `path` with the shared reading options, and print the reader's notes to standard error."""
    with convert_to_usage_error("--timezone", UNKNOWN_TIME_ZONE):
        zone = load_time_zone(timezone) if timezone else None
    options = ReadOptions(
        zone=zone,
        default_zone=tz.gettz() or UTC,
        date_order=date_order,
        columns=dict(map(_split_assignment, column_assignments or ())),
        match=match or "",
        allow_elapsed_time=elapsed,
    )
    try:
        with convert_to_usage_error("--column", UNKNOWN_QUANTITY):
            recording = read_recording(path, options)
    except UnstuffyError as error:
        hint = _OPTION_HINTS.get(error.message.key, "").format(**error.message.parameters)
        raise UnstuffyError(FILE_ERROR(file=path, cause=error.message, hint=hint and f" ({hint})")) from error
    for note in recording.notes:
        typer.echo(f"{path.name}: {note.translate()}", err=True)
    return recording


def track_progress[T](items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Show a progress bar during the iteration over `items`, if standard error is a terminal."""
    if not sys.stderr.isatty():
        return items
    return track(items, escape(description), total, console=Console(stderr=True), transient=True)


def replay_recording(room: Room, recording: Recording, description: str = "Replaying") -> Iterator[RoomState]:
    """Lazily step `room` through the frames of `recording`, with a progress bar."""
    return map(room.step, track_progress(recording.iter_frames(), description, recording.frame_count))


def _split_assignment(text: str) -> tuple[str, str]:
    name, separator, content = text.rpartition("=")
    if not separator:
        raise typer.BadParameter(f"write NAME=READING, not {text!r}", param_hint="--column")
    return name.strip(), content.strip()
