"""Arguments, options and validators that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from unstuffy.core.errors import UnstuffyError
from unstuffy.core.room_config import RoomType
from unstuffy.i18n.messages import MessageKey
from unstuffy.io.options import DateOrder

_MIN_VOLUME_M3, _MAX_VOLUME_M3 = 0.01, 1_000_000
_PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_INPUT_HELP_PANEL = "Reading the file"


def create_number_option(minimum: float, maximum: float, metavar: str, help_text: str) -> Any:
    """Create an option for a number in a closed range. Unlike Typer's `min` and `max`, it rejects `nan`."""

    def validate_range(value: float | None) -> float | None:
        if value is not None and not minimum <= value <= maximum:
            raise typer.BadParameter(f"it must be from {minimum:g} to {maximum:g}, not {value:g}")
        return value

    return typer.Option(metavar=metavar, callback=validate_range, help=help_text)


def validate_volume(volume_m3: float | None) -> float | None:
    """Reject a room volume that is out of range."""
    if volume_m3 is not None and not _MIN_VOLUME_M3 <= volume_m3 <= _MAX_VOLUME_M3:
        raise typer.BadParameter(
            f"a volume is from {_MIN_VOLUME_M3} to {_MAX_VOLUME_M3:,} m³, not {volume_m3:g}"
        )
    return volume_m3


def validate_html_path(path: Path | None) -> Path | None:
    """Reject a report path whose suffix indicates a format other than HTML."""
    if path and path.suffix.lower() not in ("", ".html", ".htm"):
        raise typer.BadParameter("the name must end in .html. A browser can print that page as PDF")
    return path


def validate_plot_path(path: Path | None) -> Path | None:
    """Reject a plot path whose suffix is not a supported image format."""
    if path and path.suffix.lower() not in _PLOT_SUFFIXES:
        raise typer.BadParameter(f"the name must end in {', '.join(_PLOT_SUFFIXES)}")
    return path


@contextmanager
def convert_to_usage_error(option: str, key: MessageKey) -> Iterator[None]:
    """Re-raise an `UnstuffyError` with the message `key` as an invalid value of `option` (exit status 2)."""
    try:
        yield
    except UnstuffyError as error:
        if error.message.key is not key:
            raise
        raise typer.BadParameter(str(error), param_hint=option) from error


_VOLUME_OPTION = typer.Option(
    "--volume", metavar="M3", callback=validate_volume, help="The room's volume in m³."
)

FileArgument = Annotated[
    Path, typer.Argument(metavar="FILE", help="A CSV file of one room's readings, plain or gzipped.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
ReportOption = Annotated[
    Path | None,
    typer.Option(metavar="OUT.html", callback=validate_html_path, help="Write a report with plots."),
]
VolumeOption = Annotated[float | None, _VOLUME_OPTION]
RequiredVolumeOption = Annotated[float, _VOLUME_OPTION]
RoomTypeOption = Annotated[
    RoomType,
    typer.Option(
        "--room-type",
        metavar="TYPE",
        case_sensitive=False,
        help=f"Sets the default volume, activity and limits: {', '.join(RoomType)}.",
    ),
]
TimezoneOption = Annotated[
    str | None,
    typer.Option(
        "--timezone",
        metavar="ZONE",
        help="The room's time zone, such as Europe/Berlin. Default: the file's, else this computer's.",
        rich_help_panel=_INPUT_HELP_PANEL,
    ),
]
DateOrderOption = Annotated[
    DateOrder | None,
    typer.Option(
        "--date-order",
        case_sensitive=False,
        help="The order of day, month and year, if the file's dates are ambiguous.",
        rich_help_panel=_INPUT_HELP_PANEL,
    ),
]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="NAME=READING",
        help="Content of a column or entity, such as 'T1=temperature (°F)' or 'T2=ignore'. May be repeated.",
        rich_help_panel=_INPUT_HELP_PANEL,
    ),
]
MatchOption = Annotated[
    str | None,
    typer.Option(
        "--match",
        metavar="TEXT",
        help="In a file of several rooms, read only the indoor columns or entities with this in their name.",
        rich_help_panel=_INPUT_HELP_PANEL,
    ),
]
