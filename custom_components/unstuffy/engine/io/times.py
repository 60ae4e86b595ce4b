"""Parsing of a time column: dates with times of day, Unix times, spreadsheet serial days or elapsed time."""

import math
import re
from array import array
from datetime import UTC, datetime, timedelta, timezone
from enum import Enum, auto
from functools import cache

import numpy as np

from ..core.errors import UnstuffyError
from ..core.types import FloatArray
from ..i18n.messages import Message, MessageKey
from .dates import DAY_SECONDS, HOUR_SECONDS, ParsedDate, compute_wall_times, localize_wall_times
from .keywords import get_cell_keywords
from .options import ReadOptions
from .time_headers import TimeHeaders, get_named_offsets, parse_utc_offset

_MAX_SPAN_YEARS = 10
_MAX_SPAN_DAYS = _MAX_SPAN_YEARS * 366
_MAX_CELL_LENGTH = 60

# The years 2000 and 2100 as Unix times, and as serial days, which spreadsheets count from 1900.
_MIN_UNIX_TIME, _MAX_UNIX_TIME = 946_684_800, 4_102_444_800
_MIN_SERIAL_DAY, _MAX_SERIAL_DAY = 36_526, 73_051
_UNIX_EPOCH_SERIAL_DAY = 25_569
# Tuning parameter: numbers with more rows per unit than this are serial days, not elapsed seconds.
_MAX_ROWS_PER_SECOND = 20

# ISO 8601's basic format, such as 20250131T140500.
_COMPACT_PATTERN = re.compile(r"^(\d{8})[t _]?([0-2]\d)([0-5]\d)([0-5]\d)(?=$|[-+z])")
_DECIMAL_PATTERN = re.compile(r"[-+]?\d+(?:[.,]\d*)?(?:e[-+]?\d\d?)?")
_GROUPED_PATTERN = re.compile(r"[1-9]\d{0,2}(?P<mark>[.,\s'’])\d{3}(?P<rest>(?:\1\d{3})*(?:(?!\1)[.,]\d+)?)")
_MINUTES_SECONDS_PATTERN = re.compile(r"(\d+):([0-5]\d(?:[.,]\d+)?)")

INVALID_TIME = MessageKey("io.invalid_time")
DATE_MISSING = MessageKey("io.date_missing")
AMBIGUOUS_CLOCK_UNIT = MessageKey("io.ambiguous_clock_unit")
CLOCK_FORMAT_MISMATCH = MessageKey("io.clock_format_mismatch")
TIME_SPAN_TOO_LONG = MessageKey("io.time_span_too_long")


class _CellFormat(Enum):
    DATETIME = auto()
    # A time of day or a stopwatch's reading, without a date.
    CLOCK = auto()
    NUMBER = auto()


@cache
def _compile_clock_pattern() -> re.Pattern[str]:
    """Return the pattern of a lowercase time of day, with an optional date before it and zone after it."""
    prefixes, suffixes = ("|".join(map(re.escape, get_cell_keywords(name))) for name in ("at", "oclock"))
    return re.compile(
        rf"(?:(?P<date>.*?\d)(?:t|[\s,_]+(?:(?:{prefixes}|-) )?))??"
        r"(?P<hour>\d{1,2})(?P<mark>[:.])(?P<minute>[0-5]\d)(?:(?P=mark)(?P<second>[0-5]\d(?:[.,]\d+)?))?"
        rf"\s*(?:(?P<meridiem>[ap])\.?\s?m\.?|{suffixes})?"
        rf"\s*(?P<zone>z|(?:utc|gmt)?(?:[-+]\d\d?(?::?\d\d)?)?|{'|'.join(get_named_offsets())})"
    )


def _expand_compact_format(text: str) -> str:
    return _COMPACT_PATTERN.sub(r"\1 \2:\3:\4", text)


def is_datetime(cell: str) -> bool:
    """Return whether `cell` holds both a date and a time of day."""
    if len(text := cell.strip().lower()) > _MAX_CELL_LENGTH:
        return False
    if _DECIMAL_PATTERN.fullmatch(text):
        number = float(text.replace(",", "."))
        return number >= _MIN_UNIX_TIME or (_MIN_SERIAL_DAY <= number < _MAX_SERIAL_DAY and number % 1 > 0)
    match = _compile_clock_pattern().fullmatch(_expand_compact_format(text))
    return bool(match and match["date"] and ParsedDate(match["date"], 0).by_order)


class TimeColumn:
    """Parses the cells of the time column, which must all have the same format.

    `zone` and `has_dates` are final after `build_timestamps`.
    """

    def __init__(self, headers: TimeHeaders, options: ReadOptions) -> None:
        self.has_dates = True
        self.zone = options.zone or headers.zone or options.default_zone
        self._headers = headers
        self._options = options
        self._clock_pattern = _compile_clock_pattern()
        self._is_minutes_seconds = headers.clock_unit_seconds == 60
        self._first_cell = ""
        self._format: _CellFormat | None = None
        # The distinct dates, and their indices by text.
        self._dates: list[ParsedDate] = []
        self._indices_by_date: dict[str, int] = {}
        # One element for each row. A value is the number in the cell, or else its time of day in seconds.
        self._line_numbers = array("I")
        self._values = array("d")
        self._date_indices = array("I")
        self._utc_offsets = array("d")
        # Rows such as "1,020", whose mark can be a decimal or a thousands separator.
        self._ambiguous_rows = array("I")

    def __len__(self) -> int:
        return len(self._line_numbers)

    def add_cell(self, cell: str, line_number: int) -> None:
        """Parse the next cell. Raises `UnstuffyError` if it is invalid or in another format."""
        text = cell.strip().lower()
        cell_format = self._parse_cell(text, line_number) if len(text) <= _MAX_CELL_LENGTH else None
        if not self._line_numbers:
            self._first_cell, self._format = cell.strip(), cell_format
        if cell_format is None or cell_format is not self._format:
            raise UnstuffyError(INVALID_TIME(line=line_number, text=cell[:_MAX_CELL_LENGTH]))
        self._line_numbers.append(line_number)

    def build_timestamps(self, notes: list[Message]) -> FloatArray:
        """Return each row's Unix time or elapsed seconds, with NaN for a local time that does not exist."""
        values = np.array(self._values)
        if self._format is _CellFormat.DATETIME:
            return self._convert_datetimes(values, notes)
        if self._format is _CellFormat.CLOCK:
            return self._convert_clock_times(values)
        return self._convert_numbers(values, notes)

    def _parse_cell(self, text: str, line_number: int) -> _CellFormat | None:
        """Append the value of `text` and return its format, or None if it is invalid."""
        if text[:8].isdecimal():
            text = _expand_compact_format(text)
        if grouped := _GROUPED_PATTERN.fullmatch(text):
            if grouped["rest"] or grouped["mark"] not in ".,":
                text = text.replace(grouped["mark"], "")
            else:
                self._ambiguous_rows.append(len(self._values))
        if _DECIMAL_PATTERN.fullmatch(text):
            self._values.append(float(text.replace(",", ".")))
            return _CellFormat.NUMBER
        if self._is_minutes_seconds and (fields := _MINUTES_SECONDS_PATTERN.fullmatch(text)):
            self._values.append(60 * int(fields[1]) + float(fields[2].replace(",", ".")))
            return _CellFormat.CLOCK
        match = self._clock_pattern.fullmatch(text)
        if not match or (not match["date"] and match["mark"] == "."):
            # Spreadsheets omit the time of day at midnight.
            return self._add_datetime(text, 0.0, math.nan, line_number) if ":" not in text else None
        date_text, hour, _, minute, second, meridiem, zone = match.groups("")
        hours = int(hour) % 12 + 12 * (meridiem == "p") if meridiem else int(hour)
        seconds = hours * HOUR_SECONDS + int(minute) * 60 + float(second.replace(",", ".") or 0)
        if not date_text:
            if self._is_minutes_seconds:
                raise UnstuffyError(CLOCK_FORMAT_MISMATCH(line=line_number, text=text))
            self._values.append(seconds)
            return _CellFormat.CLOCK
        utc_offset = parse_utc_offset(zone)
        if seconds > DAY_SECONDS or (zone and math.isnan(utc_offset)):
            return None
        return self._add_datetime(date_text, seconds, utc_offset, line_number)

    def _add_datetime(
        self, date_text: str, seconds_of_day: float, utc_offset: float, line_number: int
    ) -> _CellFormat | None:
        if date_text not in self._indices_by_date:
            if not (parsed := ParsedDate(date_text, line_number)).by_order:
                return None
            if len(self._dates) > _MAX_SPAN_DAYS:
                raise UnstuffyError(
                    TIME_SPAN_TOO_LONG(years=_MAX_SPAN_YEARS, first=self._line_numbers[0], last=line_number)
                )
            self._indices_by_date[date_text] = len(self._dates)
            self._dates.append(parsed)
        self._date_indices.append(self._indices_by_date[date_text])
        self._values.append(seconds_of_day)
        self._utc_offsets.append(utc_offset)
        return _CellFormat.DATETIME

    def _convert_datetimes(self, seconds_of_day: FloatArray, notes: list[Message]) -> FloatArray:
        options, headers, offsets = self._options, self._headers, np.array(self._utc_offsets)
        wall_times = compute_wall_times(
            self._dates,
            np.array(self._date_indices),
            seconds_of_day,
            options.date_order,
            headers.date_order,
            notes,
        )
        timestamps: FloatArray = self._validate_span(wall_times) - offsets
        if (is_naive := np.isnan(offsets)).any():
            timestamps[is_naive] = localize_wall_times(wall_times[is_naive], headers.zone or self.zone, notes)
        # An offset of 0 does not indicate the room's zone, since programs commonly write UTC.
        elif offsets[0] and not (options.zone or headers.zone):
            offset = timedelta(seconds=float(offsets[0]))
            if datetime.fromtimestamp(float(timestamps[0]), self.zone).utcoffset() != offset:
                self.zone = timezone(offset)
        return timestamps

    def _convert_clock_times(self, seconds: FloatArray) -> FloatArray:
        self._switch_to_elapsed_time(seconds)
        is_stopwatch = (
            0 in (seconds[0], seconds[-1]) or seconds.max() > DAY_SECONDS or self._headers.has_time_unit
        )
        if is_stopwatch and self._first_cell.count(":") == 1 and self._headers.clock_unit_seconds is None:
            raise UnstuffyError(AMBIGUOUS_CLOCK_UNIT(line=self._line_numbers[0], text=self._first_cell))
        period = HOUR_SECONDS if self._is_minutes_seconds and seconds.max() < HOUR_SECONDS else DAY_SECONDS
        rollover_counts = np.cumsum(np.diff(seconds, prepend=seconds[0]) < -period / 2)
        return self._validate_span(seconds + period * rollover_counts)

    def _convert_numbers(self, numbers: FloatArray, notes: list[Message]) -> FloatArray:
        as_thousands = numbers.copy()
        as_thousands[self._ambiguous_rows] = np.round(1000 * numbers[self._ambiguous_rows])
        numbers = min(numbers, as_thousands, key=_count_reversals)
        median = np.median(numbers)
        for units_per_second in (1, 1e3, 1e6, 1e9):
            if _MIN_UNIX_TIME <= median / units_per_second < _MAX_UNIX_TIME:
                return self._validate_span(numbers / units_per_second)
        if _MIN_SERIAL_DAY <= median < _MAX_SERIAL_DAY and len(numbers) > _MAX_ROWS_PER_SECOND * np.ptp(
            numbers
        ):
            wall_times = self._validate_span(np.round((numbers - _UNIX_EPOCH_SERIAL_DAY) * DAY_SECONDS))
            return localize_wall_times(wall_times, self._headers.zone or self.zone, notes)
        self._switch_to_elapsed_time(numbers)
        return self._validate_span(numbers * self._headers.get_elapsed_unit_seconds())

    def _switch_to_elapsed_time(self, values: FloatArray) -> None:
        if not self._options.allow_elapsed_time or np.abs(values).max() > _MIN_UNIX_TIME:
            raise UnstuffyError(DATE_MISSING(line=self._line_numbers[0], text=self._first_cell))
        self.has_dates, self.zone = False, UTC

    def _validate_span(self, seconds: FloatArray) -> FloatArray:
        if np.ptp(seconds) > _MAX_SPAN_DAYS * DAY_SECONDS:
            first, last = self._line_numbers[seconds.argmin()], self._line_numbers[seconds.argmax()]
            raise UnstuffyError(TIME_SPAN_TOO_LONG(years=_MAX_SPAN_YEARS, first=first, last=last))
        return seconds


def _count_reversals(values: FloatArray) -> int:
    """Count the steps of `values` that run against their predominant direction."""
    steps = np.diff(values)
    return int(min((steps > 0).sum(), (steps < 0).sum()))
