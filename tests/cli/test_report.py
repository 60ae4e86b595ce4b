from datetime import datetime, timedelta
from pathlib import Path

import pytest


def write_csv(name, values, day=14):
    start = datetime(2024, 3, day, 10)
    rows = (f"{start + timedelta(minutes=5 * row)},{value}" for row, value in enumerate(values))
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("\n".join(["time,co2", *rows]))
    return name


def test_files_are_reported_as_rooms_over_same_period(unstuffy):
    files = (
        write_csv("hall.csv", range(500, 620, 10)),
        write_csv("5b.csv", range(890, 1190, 10), 13),
        write_csv("old.csv", [900], 1),
    )
    report = unstuffy("report", *files, "--json").json
    assert (report["first_day"], report["last_day"]) == ("2024-03-08", "2024-03-14")
    hours = [(room["name"], room["co2"] and room["co2"]["hours_above"]) for room in report["rooms"]]
    assert hours == [("5b", 1.5), ("hall", 0), ("old", None)]


def test_tables_and_html_show_period_and_literal_names(unstuffy):
    files = write_csv("a/[red]x.csv", [1100, 1110, 1120]), write_csv("b/[red]x.csv", [500])
    outcome = unstuffy("report", *files, "--days", 2, "--last-day", "2024-03-15", "--out", "week.html")
    for text in (outcome.stdout, Path("week.html").read_text(encoding="utf-8")):
        assert "2024-03-14 to 2024-03-15" in text
        assert "a/[red]x.csv" in text


def test_empty_period_and_input_as_output_are_rejected(unstuffy):
    file = write_csv("hall.csv", [500])
    assert "No file has readings" in unstuffy("report", file, "--last-day", "2024-03-01").error
    assert "No file has readings" in unstuffy("report", file, "--last-day", "0001-01-01").error
    Path("link.html").symlink_to(file)
    assert "is also an input" in unstuffy("report", file, "--out", "link.html").error


def test_room_option_overrides_type_and_volume(unstuffy):
    values = range(1000, 1240, 10)
    files = write_csv("hall.csv", values), write_csv("5b.csv", values)
    rooms = unstuffy("report", *files, "--room", "hall=2200,gym", "--json").json["rooms"]
    assert {room["name"]: room["co2"]["limit"] for room in rooms} == {"5b": 1000, "hall": 1200}
    for invalid_value in ("attic=50", "hall=huge", "hall", "hall="):
        assert "with one of hall, 5b" in unstuffy("report", *files, "--room", invalid_value).error
    assert "a volume is from" in unstuffy("report", *files, "--room", "hall=0").error


def test_heat_cost_uses_price_options(unstuffy):
    rows = (f"2024-03-14 10:{minute:02},{900 + 9 * minute},0" for minute in range(0, 60, 5))
    Path("hall.csv").write_text("\n".join(["time,co2,outdoor_temperature", *rows]))
    options = "--room", "hall=900", "--heating", "electric", "--electricity-price", 2, "--json"
    [room] = unstuffy("report", "hall.csv", *options).json["rooms"]
    assert room["energy"]["heat_lost_kwh"] > 1
    assert room["energy"]["cost"] == pytest.approx(2 * room["energy"]["heat_lost_kwh"], abs=0.02)
