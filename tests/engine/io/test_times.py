"""Dates, time zones, daylight saving time and row order."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from unstuffy.core.errors import UnstuffyError
from unstuffy.io.options import DateOrder, load_time_zone

BERLIN = ZoneInfo("Europe/Berlin")


@pytest.fixture
def read_utc_times(read_csv):
    def read_times(*cells, header="time", **options):
        recording = read_csv(f"{header};co2", *(f"{cell};500" for cell in cells), **options)
        return [f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M}" for time in recording.timestamps]

    return read_times


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-14T13:05:00", "2024-03-14 13:05:00.250", "2024/3/14 13:05", "20240314T130500"),
        *(
            "2024-03-14T13:05:00Z",
            "2024-03-14 14:05+01:00",
            "2024-03-14 08:05:00 -0500",
            "2024-03-14 13:05 UTC",
        ),
        *(
            "14.03.2024 14:05 MEZ",
            "14.03.24, 13:05 Uhr",
            "14.3.2024 13.05.00",
            "14/03/2024 13:05",
            "14/03/24 13:05",
        ),
        *("3/14/2024 1:05:00 PM", "3/14/24 1:05\N{NARROW NO-BREAK SPACE}p.m.", "14-Mar-2024 13:05"),
        *("Thu, March 14, 2024 at 1:05 pm", "14. März 2024 13:05", "1710421500", "1710421500000"),
    ],
)
def test_datetime_formats(read_utc_times, cell):
    assert read_utc_times(cell) == ["2024-03-14 13:05"]


def test_midnight_and_noon(read_utc_times):
    assert read_utc_times("3/14/2024 12:05 AM", "3/14/2024 12:05 PM", "3/15/2024", "3/15/2024 24:00") == [
        "2024-03-14 00:05",
        "2024-03-14 12:05",
        "2024-03-15 00:00",
        "2024-03-16 00:00",
    ]


def test_spreadsheet_serial_days(read_utc_times):
    assert read_utc_times("45365,5", "45365,503472", zone=BERLIN) == ["2024-03-14 11:00", "2024-03-14 11:05"]


def test_date_and_time_in_two_columns(read_utc_times):
    assert read_utc_times("14.03.2024;13:05", header="Datum;Uhrzeit") == ["2024-03-14 13:05"]
    assert read_utc_times("2024-03-14;2024-03-14 13:05", header="date;time") == ["2024-03-14 13:05"]


@pytest.mark.parametrize(
    ("cells", "options", "day"),
    [
        (["01/02/2024 10:00"], {"date_order": DateOrder.MDY}, "2024-01-02"),
        (["01/02/2024 10:00"], {"header": "Time(DD/MM/YYYY H:mm:ss)"}, "2024-02-01"),
        (["01/02/2024 10:00"], {"header": "Time(mm/dd/yyyy)"}, "2024-01-02"),
        (["01.02.2024 10:00"], {}, "2024-02-01"),
        (["02/02/2024 10:00"], {}, "2024-02-02"),
        (["01/02/2024 10:00", "01/13/2024 10:00"], {}, "2024-01-02"),
        (["01/02/2024 23:55", "02/02/2024 00:00"], {}, "2024-02-01"),
        (["01/02/2024 23:55", "01/03/2024 00:00"], {"header": "Time(dd/mm/yyyy)"}, "2024-01-02"),
        (["24-03-14 23:55", "24-03-15 00:00"], {}, "2024-03-14"),
    ],
)
def test_date_order_is_resolved(read_utc_times, cells, options, day):
    assert read_utc_times(*cells, **options)[0].startswith(day)


def test_inferred_date_order_adds_note(read_csv):
    [note] = read_csv("time,co2", "1/5/2021 11:59 PM,500", "1/6/2021 12:00 AM,500").notes
    assert "month first" in note.translate()
    assert "2021-01-05" in note.translate()


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (
            ["01/02/2024 10:00", "02/02/2024 10:00"],
            {},
            "Line 2: '01/02/2024' may be 2024-01-02 or 2024-02-01",
        ),
        (["24-03-14 10:00"], {}, "may be 2014-03-24 or 2024-03-14"),
        (
            ["13/02/2024 10:00", "02/14/2024 10:00"],
            {},
            "Line 3: '02/14/2024' is not a date with the day first",
        ),
        (["13/02/2024 10:00"], {"date_order": DateOrder.MDY}, "not a date with the month first"),
        (["2024-02-30 10:00"], {}, "Line 2: '2024-02-30 10:00' is not a time"),
        (["2024-02-03 10:00", "2024-02-03 25:00"], {}, "Line 3"),
        (["2024-02-03 10:00", "17"], {}, "Line 3"),
        (["2024-02-03 10:00 CST"], {}, "is not a time"),
        (["0", "10"], {}, "has no date"),
        (["10:00"], {}, "has no date"),
        (["2024-02-03 10:00", "2000-01-01 00:00"], {}, "limit of 10 years.* lines 3 and 2"),
        (["2024-02-03 10:00"], {"header": "time (Europe/Atlantis)"}, "is not a time zone"),
    ],
)
def test_invalid_times_are_rejected(read_utc_times, cells, options, message):
    with pytest.raises(UnstuffyError, match=message):
        read_utc_times(*cells, **options)


@pytest.mark.parametrize(
    ("header", "hour"),
    [
        ("timestamp(Asia/Singapore)", "04"),
        ("TIMESTAMP(ASIA/SINGAPORE)", "04"),
        ("time (UTC-5)", "17"),
        ("time (CET)", "10"),
        ("time_utc", "12"),
        ("time", "10"),
    ],
)
def test_header_zone_overrides_configured_zone(read_utc_times, header, hour):
    assert read_utc_times("2024-07-01 12:00", header=header, zone=BERLIN) == [f"2024-07-01 {hour}:00"]


def test_recording_zone_precedence(read_csv):
    def read_utc_offset(header, cell, **options):
        recording = read_csv(f"{header},co2", f"2024-07-01 {cell},500", default_zone=BERLIN, **options)
        return f"{datetime.fromtimestamp(recording.timestamps[0], recording.zone):%z}"

    assert read_utc_offset("time", "12:00") == read_utc_offset("time", "12:00Z") == "+0200"
    assert read_utc_offset("time", "12:00-04:00") == "-0400"
    assert read_utc_offset("time(Asia/Tokyo)", "12:00") == "+0900"
    assert read_utc_offset("time(Asia/Tokyo)", "12:00-04:00", zone=load_time_zone("utc")) == "+0000"


@pytest.mark.parametrize("minutes", [5, 60])
@pytest.mark.parametrize(
    "order", [list, lambda rows: rows[::-1], sorted], ids=["logged", "reversed", "sorted"]
)
def test_repeated_hour_at_end_of_dst(read_csv, minutes, order):
    times = [
        datetime(2024, 10, 26, 22, tzinfo=UTC) + timedelta(minutes=offset)
        for offset in range(0, 360, minutes)
    ]
    rows = [f"{time.astimezone(BERLIN):%Y-%m-%d %H:%M},{500 + row}" for row, time in enumerate(times)]
    recording = read_csv("time,co2", *order(rows), zone=BERLIN)
    assert recording.timestamps.tolist() == [time.timestamp() for time in times]
    assert recording.columns["co2"].tolist() == list(range(500, 500 + len(rows)))
    assert not recording.notes


def test_clock_inconsistent_with_zone_adds_note(read_csv):
    rows = [f"2024-03-31 {clock},500" for clock in ("01:30", "02:30", "03:30")]
    spring = read_csv("time,co2", *rows, zone=BERLIN)
    assert len(spring.timestamps) == 2
    assert "hour that summer time leaves out: 1, first at 2024-03-31 02:30" in spring.notes[0].translate()
    autumn = read_csv(
        "time,co2", *(f"2024-10-27 {clock},500" for clock in ("02:30", "02:55", "02:00", "02:25"))
    )
    assert "goes back an hour" in autumn.notes[0].translate()


def test_rows_are_sorted_and_duplicates_merged(read_csv):
    rows = ["10:10,700,", "10:00,500,", "10:05,600,", "10:05,600,", "10:00,,40", "10:10,710,"]
    recording = read_csv("time,co2,humidity", *(f"2024-03-14 {row}" for row in rows))
    assert recording.columns["co2"].tolist() == [500, 600, 710]
    assert recording.columns["humidity"][0] == 40
    assert [note.translate() for note in recording.notes] == [
        'Times with two different values of "co2": 1. The later row counts'
    ]


@pytest.mark.parametrize(
    ("header", "cells", "seconds"),
    [
        ("time", ["0", "1.5"], [0, 1.5]),
        ("time", ["45000", "45010"], [45000, 45010]),
        *(("time", ["0", "960", f"1{mark}020"], [0, 960, 1020]) for mark in ".,’\N{NO-BREAK SPACE}"),
        ("time", ["960.5", "1,020.5", "1,000,000"], [960.5, 1020.5, 1e6]),
        ("time", ["0", "1,025", "2", "2,050"], [0, 1.025, 2, 2.05]),
        ("Time (min)", ["0", "1,5"], [0, 90]),
        ("hour_of_day", ["9.0", "9.25"], [32400, 33300]),
        ("time", ["23:59:30", "00:00:10"], [86370, 86410]),
    ],
)
def test_elapsed_time(read_csv, header, cells, seconds):
    recording = read_csv(f"{header};co2", *(f"{cell};500" for cell in cells), allow_elapsed_time=True)
    assert recording.timestamps.tolist() == seconds
    assert not recording.dated


@settings(derandomize=True, max_examples=80, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    start=st.datetimes(datetime(2015, 1, 1), datetime(2035, 1, 1)),
    minutes=st.sampled_from([5, 60, 180]),
    count=st.integers(1, 30),
    date_format=st.sampled_from(["%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%d.%m.%y %H:%M", "%d %b %Y %H:%M"]),
)
def test_dates_are_parsed_correctly_or_rejected(read_utc_times, start, minutes, count, date_format):
    times = [start + timedelta(minutes=minutes * row) for row in range(count)]
    cells = [time.strftime(date_format) for time in times]
    expected = [f"{time:%Y-%m-%d %H:%M}" for time in times]
    if "/" in date_format and start.date() == times[-1].date() and start.month != start.day <= 12:
        with pytest.raises(UnstuffyError, match="Give the date order"):
            read_utc_times(*cells)
    else:
        assert read_utc_times(*cells) == expected
