"""Parsing of dates, inference of their order of day and month, and conversion of local times to Unix times.

A wall time is a local date and time, counted in seconds since 1970-01-01 00:00 as if it were in UTC.
"""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, tzinfo

import numpy as np
from numpy.typing import NDArray

from ..core.errors import UnstuffyError
from ..core.types import FloatArray
from ..i18n.messages import Message, MessageKey
from .keywords import get_name_keywords, split_words
from .options import DateOrder

HOUR_SECONDS = 3600
DAY_SECONDS = 86_400
# All zones change their UTC offset at a multiple of 15 minutes, so it is looked up once for each interval.
_OFFSET_INTERVAL_SECONDS = 900
# Tuning parameter: readings that are this close across midnight indicate that two dates are consecutive.
_MAX_MIDNIGHT_GAP_SECONDS = 3 * HOUR_SECONDS

_ORDER_NAMES = {
    DateOrder.DMY: MessageKey("io.date_order_dmy"),
    DateOrder.MDY: MessageKey("io.date_order_mdy"),
    DateOrder.YMD: MessageKey("io.date_order_ymd"),
}
AMBIGUOUS_DATE = MessageKey("io.ambiguous_date")
DATE_ORDER_MISMATCH = MessageKey("io.date_order_mismatch")
DATE_ORDER_INFERRED = MessageKey("io.date_order_inferred")
NONEXISTENT_TIMES_SKIPPED = MessageKey("io.nonexistent_times_skipped")
CLOCK_SET_BACK = MessageKey("io.clock_set_back")


class ParsedDate:
    """The text of a date, and its value in each date order in which it is valid."""

    def __init__(self, text: str, line_number: int) -> None:
        self.text = text
        self.line_number = line_number
        self.by_order: dict[DateOrder, date] = {}
        for order, (year, month, day) in _split_date(text).items():
            if year < 100 or 1970 <= year < 2200:
                try:
                    self.by_order[order] = date(year if year > 99 else 2000 + year, month, day)
                except ValueError, OverflowError:
                    continue


def compute_wall_times(
    dates: Sequence[ParsedDate],
    date_indices: NDArray[np.uint32],
    seconds_of_day: FloatArray,
    configured_order: DateOrder | None,
    header_order: DateOrder | None,
    notes: list[Message],
) -> FloatArray:
    """Return each row's wall time, from the index of its date in `dates` and its time of day.

    The date order is the first of these that is unambiguous: `configured_order`, the orders in which all
    dates are valid, those with the most midnight crossings, `header_order`, and the convention for the
    delimiter. Raises `UnstuffyError` if none is.
    """
    wall_times: dict[DateOrder, FloatArray] = {}
    for order in _find_valid_orders(dates, configured_order):
        day_numbers = np.array([(parsed.by_order[order] - date(1970, 1, 1)).days for parsed in dates])
        wall_times[order] = day_numbers[date_indices] * DAY_SECONDS + seconds_of_day
    first_times, *other_times = wall_times.values()
    if all(np.array_equal(first_times, times) for times in other_times):
        return first_times

    crossings = {order: _count_midnight_crossings(times) for order, times in wall_times.items()}
    best_orders = [order for order in wall_times if crossings[order] == max(crossings.values())]
    if header_order in best_orders:
        return wall_times[header_order]
    example = next(parsed for parsed in dates if len({parsed.by_order[order] for order in wall_times}) > 1)
    if len(best_orders) == 1:
        [order] = best_orders
        notes.append(
            DATE_ORDER_INFERRED(order=_ORDER_NAMES[order](), text=example.text, day=example.by_order[order])
        )
    conventional_orders = _filter_by_delimiter(best_orders, example.text)
    if len({wall_times[order].tobytes() for order in conventional_orders}) == 1:
        return wall_times[conventional_orders[0]]
    first, second, *_ = sorted({example.by_order[order] for order in wall_times})
    raise UnstuffyError(
        AMBIGUOUS_DATE(
            line=example.line_number,
            text=example.text,
            first=first,
            second=second,
            orders=", ".join(best_orders),
        )
    )


def localize_wall_times(wall_times: FloatArray, zone: tzinfo, notes: list[Message]) -> FloatArray:
    """Convert `wall_times`, in the file's row order, from `zone` to Unix times.

    A time that the start of daylight saving time skips becomes NaN. The row order disambiguates the hour that
    repeats at its end.
    """
    if np.sum(np.sign(np.diff(wall_times))) < 0:
        return localize_wall_times(wall_times[::-1], zone, notes)[::-1]
    intervals, interval_indices = np.unique(wall_times // _OFFSET_INTERVAL_SECONDS, return_inverse=True)
    offsets = [_get_utc_offsets(start, zone) for start in (intervals * _OFFSET_INTERVAL_SECONDS).tolist()]
    first_offsets, second_offsets = np.array(offsets)[interval_indices].T
    timestamps: FloatArray = wall_times - first_offsets
    ambiguous_rows = np.flatnonzero(first_offsets > second_offsets)
    for rows in np.split(ambiguous_rows, np.flatnonzero(np.diff(ambiguous_rows) > 1) + 1):
        folded_rows = rows[_find_second_fold(wall_times[rows])]
        timestamps[folded_rows] = wall_times[folded_rows] - second_offsets[folded_rows]

    if len(skipped := wall_times[np.isnan(timestamps)]):
        notes.append(
            NONEXISTENT_TIMES_SKIPPED(count=len(skipped), time=datetime.fromtimestamp(skipped[0], UTC))
        )
    steps = np.diff(timestamps)
    backward_rows = np.flatnonzero(steps < 0)
    if len(backward_rows) == 1 and -HOUR_SECONDS <= steps[backward_rows[0]] <= -HOUR_SECONDS / 2:
        notes.append(CLOCK_SET_BACK(time=datetime.fromtimestamp(wall_times[backward_rows[0]], UTC)))
    return timestamps


def _split_date(text: str) -> dict[DateOrder, tuple[int, int, int]]:
    """Return year, month and day for each date order that fits the format of `text`."""
    digit_groups = re.findall(r"\d+", re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text))
    numbers = [int(digits[:9]) for digits in digit_groups]
    named_months = [
        month
        for word in split_words(re.sub(r"\d", " ", text))
        for month in range(1, 13)
        if word.startswith(get_name_keywords(f"month_{month}"))
    ]
    if len(named_months) == 1 and len(numbers) == 2:
        day, year = numbers[::-1] if len(digit_groups[0]) == 4 else numbers
        return dict.fromkeys(DateOrder, (year, named_months[0], day))
    if len(numbers) != 3:
        return {}
    first, second, third = numbers
    if len(digit_groups[0]) == 4:
        return dict.fromkeys(DateOrder, (first, second, third))
    fields = {DateOrder.DMY: (third, second, first), DateOrder.MDY: (third, first, second)}
    return fields | ({DateOrder.YMD: (first, second, third)} if len(digit_groups[2]) == 2 else {})


def _find_valid_orders(dates: Sequence[ParsedDate], configured_order: DateOrder | None) -> list[DateOrder]:
    orders = [configured_order] if configured_order else list(DateOrder)
    for parsed in dates:
        if not (valid_orders := [order for order in orders if order in parsed.by_order]):
            raise UnstuffyError(
                DATE_ORDER_MISMATCH(
                    line=parsed.line_number, text=parsed.text, order=_ORDER_NAMES[orders[0]]()
                )
            )
        orders = valid_orders
    return orders


def _filter_by_delimiter(orders: list[DateOrder], text: str) -> list[DateOrder]:
    """Apply two conventions: dots imply day first, and a two-digit year comes first only with hyphens."""
    if "." in text and DateOrder.DMY in orders:
        return [DateOrder.DMY]
    return [order for order in orders if order is not DateOrder.YMD or "-" in text] or orders


def _count_midnight_crossings(wall_times: FloatArray) -> int:
    sorted_times = np.sort(wall_times)
    is_next_day = np.diff(sorted_times // DAY_SECONDS) == 1
    return int(np.sum(is_next_day & (np.diff(sorted_times) <= _MAX_MIDNIGHT_GAP_SECONDS)))


def _get_utc_offsets(wall_time: float, zone: tzinfo) -> tuple[float, float]:
    """Return the UTC offsets in seconds for `fold` 0 and 1, or NaN if `zone` skips `wall_time`."""
    local_time = datetime.fromtimestamp(wall_time, UTC).replace(tzinfo=zone)
    if datetime.fromtimestamp(local_time.timestamp(), zone) != local_time:
        return np.nan, np.nan
    return wall_time - local_time.timestamp(), wall_time - local_time.replace(fold=1).timestamp()


def _find_second_fold(wall_times: FloatArray) -> slice:
    """Return the rows of a repeated hour that were recorded after the clock was set back."""
    steps = np.diff(wall_times)
    if np.any(steps < 0):
        return slice(int(np.argmin(steps)) + 1, None)
    # Hourly rows, and rows that are sorted by wall time, form pairs of equal times.
    if len(wall_times) % 2 == 0 and not np.any(steps[::2]):
        return slice(1, None, 2)
    return slice(0)
