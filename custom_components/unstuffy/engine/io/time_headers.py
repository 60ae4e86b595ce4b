"""Parsing of the time zone, date order and unit of elapsed time that the headers of time columns state."""

import math
import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, timedelta, timezone, tzinfo
from functools import cache, lru_cache

from ..core.errors import UnstuffyError
from ..i18n.messages import MessageKey
from .dates import DAY_SECONDS, HOUR_SECONDS
from .keywords import get_name_keywords, split_words
from .options import DateOrder, load_time_zone

_UNIT_SECONDS = {"milliseconds": 0.001, "seconds": 1.0, "minutes": 60.0, "hours": float(HOUR_SECONDS)}
# One comma- or semicolon-separated item in brackets.
_ANNOTATION_PATTERN = re.compile(r"[^()\[\],;]+(?=[^(\[]*[)\]])")
_OFFSET_PATTERN = re.compile(r"z|(?:utc|gmt)?(?:([-+])(0?\d|1[0-4])(?::?([0-5]\d))?)?")
_EMBEDDED_OFFSET_PATTERN = re.compile(r"(?:utc|gmt)[-+][\d:]+")
_ZONE_NAME_PATTERN = re.compile(r"[A-Za-z]{2,}(/[A-Za-z][\w+-]+)+")
_DATE_FORMAT_PATTERN = re.compile(r"\b(d+|m+|y+)[/.-](d+|m+)[/.-](d+|y+)\b")

UNKNOWN_TIME_UNIT = MessageKey("io.unknown_time_unit")


@cache
def get_time_units() -> dict[str, float]:
    """Return the seconds per unit by unit name. Days are excluded, since "time of day" is not in days."""
    return {name: seconds for unit, seconds in _UNIT_SECONDS.items() for name in get_name_keywords(unit)}


@cache
def get_named_offsets() -> dict[str, int]:
    """Return the UTC offset in seconds for each abbreviation of Central European (Summer) Time."""
    offsets = {"cet": HOUR_SECONDS, "cest": 2 * HOUR_SECONDS}
    return {name: offset for zone, offset in offsets.items() for name in get_name_keywords(zone)}


@lru_cache(maxsize=64)
def parse_utc_offset(text: str) -> float:
    """Return the seconds east of UTC for a lowercase `text` such as "z", "+01:00" or "cet", else NaN."""
    if not text or not (match := _OFFSET_PATTERN.fullmatch(text)):
        return get_named_offsets().get(text, math.nan)
    sign, hours, minutes = match.groups("0")
    return (-1 if sign == "-" else 1) * (int(hours) * HOUR_SECONDS + int(minutes) * 60)


class TimeHeaders:
    """The format information in the headers of the time columns. The first header takes precedence."""

    def __init__(self, headers: Iterable[str]) -> None:
        headers = [unicodedata.normalize("NFKC", header).replace("\N{MINUS SIGN}", "-") for header in headers]
        text = " ".join(headers).lower()
        self._annotations = [item for header in headers for item in _find_annotations(header) if item]
        self._named_units = [get_time_units()[word] for word in split_words(text) if word in get_time_units()]
        self.has_time_unit = bool(self._named_units)
        self.zone = next(filter(None, map(_parse_zone, headers)), None)
        self.date_order = _parse_date_order(text)
        # The seconds per unit of the first field of "12:30", if a format such as mm:ss states it.
        self.clock_unit_seconds: int | None = None
        if clock_format := re.search(r"(?<!:)\b(h+|m+|min):(m|s)", text):
            self.clock_unit_seconds = HOUR_SECONDS if clock_format[1][0] == "h" else 60

    def get_elapsed_unit_seconds(self) -> float:
        """Return the seconds per unit of elapsed time, by default 1. An unknown unit in brackets raises."""
        units = get_time_units() | dict.fromkeys(get_name_keywords("days"), float(DAY_SECONDS))
        for annotation in self._annotations:
            first_word = re.sub(r"^(elapsed |in )+", "", annotation.lower()).split()[0].rstrip(".")
            if first_word in units:
                return units[first_word]
        if self._annotations:
            raise UnstuffyError(UNKNOWN_TIME_UNIT(unit=self._annotations[0]))
        return self._named_units[0] if self._named_units else 1.0


def _find_annotations(header: str) -> list[str]:
    return [annotation.strip() for annotation in _ANNOTATION_PATTERN.findall(header)]


def _parse_date_order(text: str) -> DateOrder | None:
    """Return the order of a lowercase format such as "dd/mm/yyyy" in `text`."""
    match = _DATE_FORMAT_PATTERN.search(text)
    initials = "".join(field[0] for field in match.groups()) if match else ""
    return next((order for order in DateOrder if order == initials), None)


def _parse_zone(header: str) -> tzinfo | None:
    for text in _find_annotations(header) + _EMBEDDED_OFFSET_PATTERN.findall(header.lower().replace(" ", "")):
        if _ZONE_NAME_PATTERN.fullmatch(text) and not _is_date_field(text.partition("/")[0].lower()):
            return load_time_zone(text)
        # A header with "CET" describes the whole file, including the rows in summer time.
        if text.lower() in get_named_offsets():
            return load_time_zone("Europe/Berlin")
        if not math.isnan(offset := parse_utc_offset(text.lower().replace(" ", ""))):
            return timezone(timedelta(seconds=offset))
    return UTC if "utc" in split_words(header) else None


def _is_date_field(word: str) -> bool:
    """Return whether `word` starts a date format such as "dd/mm/yyyy" or "day/month", not a zone name."""
    return len(set(word)) == 1 or word in get_name_keywords("date_fields")
