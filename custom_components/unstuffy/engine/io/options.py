"""Options of `read_recording`."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from enum import StrEnum
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from ..core.errors import UnstuffyError
from ..i18n.messages import MessageKey

# Values of `ReadOptions.columns` that are not quantities.
IGNORED_COLUMN = "ignore"
TIME_COLUMN = "time"

UNKNOWN_TIME_ZONE = MessageKey("io.unknown_time_zone")


class DateOrder(StrEnum):
    """The order of day, month and year in a date."""

    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"


@dataclass(frozen=True)
class SizeLimit:
    """The maximum size of a file after decompression."""

    # One year of one meter's readings at 10 s intervals is 3.2 million lines and 170 MB.
    max_lines: int = 4_000_000
    max_characters: int = 250_000_000


# For Home Assistant's actions. Reading needs about 200 bytes of memory per line, which a Raspberry Pi must
# have available.
ACTION_SIZE_LIMIT = SizeLimit(max_lines=1_000_000, max_characters=100_000_000)


@dataclass(frozen=True)
class ReadOptions:
    """Information about a file that the file itself may lack."""

    # The room's time zone. It applies to times for which neither the cell nor the header states a zone.
    zone: tzinfo | None = None
    # Applies if neither `zone` nor the file gives a zone.
    default_zone: tzinfo = UTC
    date_order: DateOrder | None = None
    # The content of a column by header or entity ID, such as "co2", "temperature (°F)", "time" or "ignore".
    columns: Mapping[str, str] = field(default_factory=dict)
    # Like `columns`, for entities that the file need not contain.
    known_entities: Mapping[str, str] = field(default_factory=dict)
    # The slope and the intercept (in the engine's unit) from cross-calibration, by entity ID.
    corrections: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    # Indoor columns and entities are read only if their name contains this text.
    match: str = ""
    # Whether to accept times without a date, such as elapsed seconds.
    allow_elapsed_time: bool = False
    limit: SizeLimit = SizeLimit()


def load_time_zone(name: str) -> ZoneInfo:
    """Load the IANA time zone `name`, ignoring letter case. Raises `UnstuffyError` if it does not exist."""
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(name)
    for key in available_timezones():
        if key.lower() == name.lower():
            return ZoneInfo(key)
    raise UnstuffyError(UNKNOWN_TIME_ZONE(name=name))
