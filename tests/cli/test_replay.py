"""The command `unstuffy replay`."""

import csv
import gzip
import os
import sys
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from unstuffy.pipeline.room import Room

DOCUMENTED_COLUMNS = (
    "time co2 co2_30 co2_30_low co2_30_high co2_60 co2_60_low co2_60_high co2_120 co2_120_low co2_120_high "
    "virtual_co2 virtual_pm25 virtual_voc sensor_fault anomaly occupants air_changes r_event advice"
)


def write_co2_file(values, minutes=5, start=datetime(2024, 3, 14, 10), name="room.csv"):
    rows = (f"{start + timedelta(minutes=minutes * row)},{value},x" for row, value in enumerate(values))
    Path(name).write_text("\n".join(["time,co2,comment", *rows]))
    return name


def read_output(path="out.csv"):
    with Path(path).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_output_has_documented_columns(unstuffy):
    result = unstuffy(
        "replay", write_co2_file(range(600, 1500, 30)), "--timezone", "Asia/Tokyo", "--out", "out.csv"
    )
    rows = read_output()
    assert (result.status, result.stderr) == (0, "room.csv: Ignored: comment\n")
    assert list(rows[0])[:20] == DOCUMENTED_COLUMNS.split()
    assert [row["time"] for row in rows[:2]] == ["2024-03-14T10:00:00+09:00", "2024-03-14T10:05:00+09:00"]
    assert [float(row["co2"]) for row in rows] == list(range(600, 1500, 30))
    assert all(float(row["co2_60_low"]) <= float(row["co2_60"]) <= float(row["co2_60_high"]) for row in rows)
    assert rows[-1]["advice"] != "none"
    assert "Above 1000 ppm   1.3 h" in result.stdout


def test_rows_do_not_depend_on_later_readings(unstuffy):
    values = [600 + 9 * minute + minute % 7 for minute in range(121)]
    unstuffy("replay", write_co2_file(values, minutes=1), "--out", "whole.csv")
    unstuffy("replay", write_co2_file(values[:61], minutes=1), "--out", "half.csv")
    assert read_output("half.csv") == read_output("whole.csv")[:13]


def test_invalid_values_and_gaps_give_empty_cells(unstuffy):
    unstuffy("replay", write_co2_file([65535, 500, *[""] * 60, 600]), "--out", "out.csv")
    rows = read_output()
    assert len(rows) == 63
    assert (rows[0]["co2"], rows[-2]["co2"], rows[-1]["co2"]) == ("", "", "600.0")


def test_advice_is_empty_without_readings(unstuffy):
    result = unstuffy("replay", write_co2_file([500, *[""] * 60, 600]), "--out", "out.csv")
    rows = read_output()
    assert (rows[0]["advice"], rows[-2]["advice"], rows[-1]["advice"]) == ("none", "", "none")
    assert "Advice           none\n" in result.stdout


def test_system_time_zone_is_default(unstuffy, monkeypatch):
    monkeypatch.setenv("TZ", "Europe/Berlin")
    Path("room.csv").write_text("time,co2\n2024-03-31 01:55,500\n2024-03-31 03:00,510")
    unstuffy("replay", "room.csv", "--out", "out.csv")
    assert [row["time"][11:] for row in read_output()] == ["01:55:00+01:00", "03:00:00+02:00"]


def test_options_are_passed_to_room_and_reader(unstuffy):
    Path("room.csv").write_text("time,probe\n01/02/2024 10:00,500")
    assert "--column" in unstuffy("replay", "room.csv").error
    assert "--date-order" in unstuffy("replay", "room.csv", "--column", "probe=co2").error
    options = ["--column", "probe=co2", "--date-order", "dmy", "--volume", 33, "--room-type", "bedroom"]
    summary = unstuffy("replay", "room.csv", *options).stdout
    assert "2024-02-01" in summary
    assert "33 m³, type bedroom" in summary


def test_plot_gzip_output_and_progress_bar(unstuffy, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    result = unstuffy(
        "replay", write_co2_file([500, 600], name="$a_$.csv"), "--plot", "a.png", "--out", "out.csv.gz"
    )
    assert "Replaying" in result.stderr
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert gzip.decompress(Path("out.csv.gz").read_bytes()).startswith(b"time,co2,")


def test_pipe_receives_only_csv(unstuffy):
    os.mkfifo("pipe")
    descriptor = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    assert unstuffy("replay", write_co2_file([500]), "--out", "pipe").stdout == ""
    assert os.read(descriptor, 9) == b"time,co2,"
    os.close(descriptor)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["replay"], "Missing argument 'FILE'"),
        (["rewind"], "No such command"),
        (["replay", "room.csv", "--loud"], "No such option"),
        (["replay", "gone.csv"], "gone.csv: No such file"),
        (["replay", "."], "Is a directory"),
        (["replay", "room.csv", "--volume", "0"], "--volume"),
        (["replay", "room.csv", "--volume", "nan"], "--volume"),
        (["replay", "room.csv", "--room-type", "shed"], "bedroom"),
        (["replay", "room.csv", "--timezone", "../Mars"], "is not a time zone"),
        (["replay", "room.csv", "--column", "co2"], "NAME=READING"),
        (["replay", "room.csv", "--plot", "a.doc"], ".png"),
        (["replay", "room.csv", "--plot", "a.png", "--out", "a.png"], "must differ"),
        (["replay", "room.csv", "--out", "./room.csv"], "is also an input"),
        (["replay", "room.csv", "--out", "link.csv"], "is also an input"),
        (["replay", "room.csv", "--out", "."], "is a folder"),
        (["replay", "room.csv", "--out", "gone/out.csv"], "does not exist"),
    ],
)
def test_error_is_one_line_and_changes_no_file(unstuffy, arguments, message):
    before = Path(write_co2_file([500])).read_text()
    Path("link.csv").symlink_to("room.csv")
    result = unstuffy(*arguments)
    assert message in result.error
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)
    assert Path("room.csv").read_text() == before
    assert len(list(Path().iterdir())) == 2


def test_interrupt_preserves_existing_output(unstuffy, monkeypatch):
    def interrupt(room, frame):
        raise KeyboardInterrupt

    Path("out.csv").write_text("earlier")
    monkeypatch.setattr(Room, "step", interrupt)
    assert unstuffy("replay", write_co2_file([500]), "--out", "out.csv").status == 130
    assert Path("out.csv").read_text() == "earlier"
    assert sorted(path.name for path in Path().iterdir()) == ["out.csv", "room.csv"]


def test_help_and_version(unstuffy):
    assert "replay" in unstuffy().stdout
    assert unstuffy("--version").stdout.startswith("unstuffy 0.")


def test_summary_distinguishes_default_and_estimated_air_changes(unstuffy):
    assert "usual rates are assumed" in unstuffy("replay", write_co2_file([500, 502, 501])).stdout
    night = [round(430 + 1200 * 0.96**step) for step in range(96)]
    assert "(estimated)" in unstuffy("replay", write_co2_file(night)).stdout


def test_workbook_and_unmatched_filter_are_reported(unstuffy):
    Path("room.xlsx").write_bytes(b"PK\x03\x04\x14\x00\x06\x00")
    assert "Save a workbook" in unstuffy("replay", "room.xlsx").error
    assert 'No reading has "attic"' in unstuffy("replay", write_co2_file([500]), "--match", "attic").error
