"""Variants of a file give the same result as the plain format, or an error that names the cause."""

from datetime import datetime, timedelta
from math import exp
from pathlib import Path

import pytest

START = datetime(2025, 1, 20, 14)
DATETIME = "{time:%Y-%m-%d %H:%M:%S}"
CALIBRATE = ("calibrate", "room.csv", "--scenario", "closed", "--volume", 40, "--json")
REPLAY = ("replay", "room.csv", "--out", "steps.csv")


def write_decay(headers, row, seconds=120):
    """Write a CO₂ decay to room.csv. `row` is a format string, and `seconds` the sampling interval."""
    lines = [headers]
    for step in range(40):
        elapsed = step * seconds
        cells = {
            "time": START + timedelta(seconds=elapsed),
            "upload": START + timedelta(days=1, seconds=step),
            "s": elapsed,
            "min": elapsed / 60,
            "h": elapsed / 3600,
            "mmss": f"{elapsed // 60:02}:{elapsed % 60:02}",
            "co2": round(430 + 1200 * exp(-step / 15)) + step % 3,
            "on": int(step >= 30),
        }
        lines.append(row.format(**cells))
    Path("room.csv").write_text("\n".join(lines), encoding="utf-8")


@pytest.fixture
def replay_decay(unstuffy):
    def replay(headers, row, *options):
        write_decay(headers, row)
        result = unstuffy(*REPLAY, *options)
        assert result.status == 0, result.stderr
        return Path("steps.csv").read_text(encoding="utf-8")

    return replay


@pytest.fixture
def calibrate_decay(unstuffy):
    def calibrate(headers, row, *options):
        write_decay(headers, row, seconds=180)
        return unstuffy(*CALIBRATE, *options).json["air_changes_per_hour"]["value"]

    return calibrate


@pytest.mark.parametrize("name", ["fan", "window"])
def test_percentage_is_converted_to_fraction(replay_decay, name):
    headers, row = f"time,co2,{name}", DATETIME + ",{co2},{on}"
    assert replay_decay(headers, row + "00") == replay_decay(headers, row)


def test_ambiguous_fraction_scale_requires_unit(unstuffy, replay_decay):
    write_decay("time,co2,fan", DATETIME + ",{co2},{on}0")
    assert "--column 'fan=fan (%)'" in unstuffy(*REPLAY).error
    assigned = replay_decay("time,co2,fan", DATETIME + ",{co2},{on}0", "--column", "fan=fan (%)")
    assert assigned == replay_decay("time,co2,fan", DATETIME + ",{co2},0.{on}")


@pytest.mark.parametrize(
    ("headers", "row", "options"),
    [
        ("time,co2\nmin,ppm", "{min},{co2}", ()),
        ("time,co2\n\n[h],[ppm]", "{h},{co2}", ()),
        ("time (hr),co2", "{h},{co2}", ()),
        ("time (mm:ss),co2", "{mmss},{co2}", ()),
        ("time (mm:ss),co2", "{time:%M:%S}.0,{co2}", ()),
        ("time (ticks),co2", "{min},{co2}", ("--column", "time (ticks)=time (min)")),
        ("time,co2,created_at", "{s},{co2},{upload}", ()),
        ("date,time,co2", "2025-01-20,{s},{co2}", ()),
    ],
)
def test_elapsed_time_units(calibrate_decay, headers, row, options):
    assert calibrate_decay(headers, row, *options) == pytest.approx(
        calibrate_decay("time,co2", "{s},{co2}"), rel=1e-3
    )


@pytest.mark.parametrize(
    ("headers", "row", "cause"),
    [
        ("time (ticks),co2", "{s},{co2}", '"ticks" is not a unit'),
        ("time (µs),co2", "{s},{co2}", "is not a unit"),
        ("time,co2\nticks,ppm", "{s},{co2}", '"ticks" is not a unit'),
        ("time,co2\n分,ppm", "{min},{co2}", "is not a unit"),
        ("time,co2", "{mmss},{co2}", "hours or minutes"),
        ("time (min),co2", "{time:%H:%M},{co2}", "hours or minutes"),
    ],
)
def test_ambiguous_elapsed_time_unit_is_rejected(unstuffy, headers, row, cause):
    write_decay(headers, row)
    error = unstuffy(*CALIBRATE).error
    assert cause in error
    assert "--column" in error


def test_wind_entity_is_read_only_if_assigned(unstuffy):
    write_decay("entity_id,state,last_changed", "sensor.co2,{co2},{time}\nsensor.home_wind_speed,25,{time}")
    assert "Ignored: sensor.home_wind_speed" in unstuffy(*REPLAY).stderr
    assigned = unstuffy(*REPLAY, "--column", "sensor.home_wind_speed=wind_speed (km/h)")
    assert "Read sensor.home_wind_speed as wind_speed" in assigned.stderr


@pytest.mark.parametrize(
    ("headers", "row", "options"),
    [
        ("time,created_at", DATETIME + ",{upload}", ()),
        ("timestamp,time", "{upload}," + DATETIME, ()),
        ("time,date", DATETIME + ",{time:%d.%m.%Y}", ()),
        ("Date,Time", DATETIME + ",{time:%H:%M}", ()),
        ("Date,T", DATETIME + ",21.50", ()),
        ("Date,Time,created_at", "{time:%Y-%m-%d,%H.%M},{upload}", ()),
        ("Date,Time of day", "{time:%Y-%m-%d,%H:%M}", ()),
        ("Date,Heure", "{time:%Y-%m-%d,%H:%M}", ("--column", "Heure=time")),
        ("Jour,Time", "{time:%Y-%m-%d,%H:%M}", ("--column", "Jour=time")),
        ("Heure,Jour", "{time:%H:%M,%Y-%m-%d}", ("--column", "Heure=time", "--column", "Jour=time")),
    ],
)
def test_time_column_selection(replay_decay, headers, row, options):
    assert replay_decay(headers + ",co2", row + ",{co2}", *options) == replay_decay(
        "time,co2", DATETIME + ",{co2}"
    )


@pytest.mark.parametrize(
    ("headers", "row", "seconds"),
    [
        ("Date,Heure,co2", "{time:%Y-%m-%d,%H:%M},{co2}", 120),
        ("time,room,co2", "{time},hall,{co2}\n{time},gym,2500", 60),
    ],
)
def test_duplicate_timestamps_are_rejected(unstuffy, headers, row, seconds):
    write_decay(headers, row, seconds)
    assert 'Most times have several different values of "co2"' in unstuffy(*REPLAY).error


def test_times_without_seconds_are_read(unstuffy):
    write_decay("time,co2", "{time:%Y-%m-%d %H:%M},{co2}", seconds=10)
    assert unstuffy(*REPLAY).status == 0


@pytest.mark.parametrize(
    "headers",
    [
        "Date (DD/MM/YYYY),Time (UTC+8)",
        "Date (DD/MM/YYYY),Time (Asia/Singapore)",
        "Date (TT/MM/JJJJ),Time (hh:mm) (GMT+08:00)",
    ],
)
def test_zone_in_one_of_two_headers(replay_decay, headers):
    expected = replay_decay("time,co2", DATETIME + "+08:00,{co2}", "--timezone", "Europe/Berlin")
    assert (
        replay_decay(headers + ",co2", "{time:%d/%m/%Y,%H:%M},{co2}", "--timezone", "Europe/Berlin")
        == expected
    )


@pytest.mark.parametrize(
    ("headers", "row", "options"),
    [
        ("time,Bedroom CO2,Bedroom temperature,Outdoor temperature", "", ()),
        ("time,Bedroom CO2,Bedroom temperature,Outdoor temperature,CO2", ",500", ("--match", "bedroom")),
        ("Date,CO2 (ppm),T (°C),Outdoor temperature", "", ()),
    ],
)
def test_prefixed_room_columns_with_outdoor_column(replay_decay, headers, row, options):
    cells = DATETIME + ",{co2},21.5,4"
    assert replay_decay(headers, cells + row, *options) == replay_decay(
        "time,co2,temperature,outdoor_temperature", cells
    )
