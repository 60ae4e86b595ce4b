"""Table structure, encoding, size limits, and Home Assistant's history download."""

import gzip
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from unstuffy.core.errors import UnstuffyError
from unstuffy.io import reader
from unstuffy.io.options import ReadOptions, SizeLimit
from unstuffy.io.reader import read_recording

PLAIN_CSV = "time,co2,Temperature (°C)\n2024-03-14 12:00,500,20\n2024-03-14 12:05,600,21\n"


def build_history_download(*entries):
    lines = (f"{entity},{state},2024-03-14T12:{minute:02}:00.000Z" for entity, state, minute in entries)
    return ["entity_id,state,last_changed", *lines]


@pytest.mark.parametrize(
    "text",
    [
        *(PLAIN_CSV.replace(",", separator) for separator in (";", "\t", "|", ", ")),
        *(PLAIN_CSV.replace("\n", end) for end in ("\r\n", "\r", ",\n", "\n\n", "\n,,\n", "\n  \n")),
        "\N{ZERO WIDTH NO-BREAK SPACE}" + PLAIN_CSV,
        "sep=,\n" + PLAIN_CSV,
        'Room 12, 24" sensor\nDate,2024-03-14\n\n' + PLAIN_CSV,
        PLAIN_CSV.upper(),
        PLAIN_CSV + "Average,550,20.5\n# exported 2024\n",
        PLAIN_CSV + PLAIN_CSV,
        PLAIN_CSV + "2024-03-14 12:05",
    ],
)
def test_separators_line_endings_and_extra_rows(read_csv, text):
    columns = {quantity: column.tolist() for quantity, column in read_csv(text).columns.items()}
    assert columns == {"co2": [500, 600], "temperature": [20, 21]}


def test_gzip_file_is_read_and_corruption_is_reported(tmp_path):
    path = tmp_path / "room.csv.gz"
    path.write_bytes(gzip.compress(PLAIN_CSV.encode()))
    assert read_recording(path).columns["co2"].tolist() == [500, 600]
    for corrupt_data in (path.read_bytes()[:-12], PLAIN_CSV.encode()):
        path.write_bytes(corrupt_data)
        with pytest.raises(UnstuffyError, match="damaged"):
            read_recording(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "is empty"),
        ("time,co2\n", "no rows"),
        ("co2,humidity\n500,40", 'no row of headings with "time"'),
        ("time,temperature\n2024-03-14 12:00,20,5", "Line 2 has 3 cells"),
        (PLAIN_CSV.replace(",500", ',"500'), "damaged at line 2"),
        ("x" * 30_000, "Line 1 is longer"),
    ],
    ids=range(6),
)
def test_invalid_table_is_rejected(read_csv, text, message):
    with pytest.raises(UnstuffyError, match=message):
        read_csv(text)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(
    "text", [PLAIN_CSV, "time;PM2.5 (µg/m³)\n2025-01-21 10:00;7"], ids=["degree", "micro"]
)
def test_other_encodings_are_rejected(read_csv, text, encoding):
    with pytest.raises(UnstuffyError, match=r"not text in UTF-8.*CSV UTF-8"):
        read_csv(text, encoding=encoding)


@pytest.mark.parametrize("name", ["room.csv", "room.csv.gz"])
def test_invalid_byte_at_end_of_long_file_is_rejected(tmp_path, name):
    data = PLAIN_CSV.encode() * 1000 + "# 20 °C\n".encode("cp1252")
    (path := tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    with pytest.raises(UnstuffyError, match="not text in UTF-8"):
        read_recording(path)


@pytest.mark.parametrize("limit", [SizeLimit(max_characters=2000), SizeLimit(max_lines=100)])
def test_size_limit_applies_to_plain_and_compressed_files(read_csv, tmp_path, limit):
    (path := tmp_path / "room.csv.gz").write_bytes(gzip.compress(PLAIN_CSV.encode() * 100))
    with pytest.raises(UnstuffyError, match="over the limit"):
        read_recording(path, ReadOptions(limit=limit))
    with pytest.raises(UnstuffyError, match="over the limit"):
        read_csv(PLAIN_CSV * 100, limit=limit)


def test_too_many_entities_are_rejected(read_csv, monkeypatch):
    monkeypatch.setattr(reader, "MAX_ENTITY_COUNT", 3)
    with pytest.raises(UnstuffyError, match="more than 3 entities"):
        read_csv(*build_history_download(*((f"sensor.s{number}", 1, 0) for number in range(4))))


def test_history_download_with_several_entities(read_csv):
    recording = read_csv(
        *build_history_download(
            ("sensor.study_carbon_dioxide", 500, 0),
            ("sensor.study_carbon_dioxide", 600, 10),
            ("sensor.study_temperature_2", 68, 5),
            ("sensor.outside_temperature", 32, 5),
            ("sensor.study_pm2_5", 4, 0),
            ("binary_sensor.study_window_contact", "on", 10),
            ("binary_sensor.study_occupancy", "off", 0),
            ("binary_sensor.study_light", "on", 0),
            ("sensor.study_eco2", 900, 0),
            ("sensor.study_co2_forecast_30", 900, 0),
            ("sensor.outdoor_pm25", 150, 0),
            ("fan.study_fan", "on", 0),
        )
    )
    nan = np.nan
    expected = {
        "co2": [500, nan, 600],
        "temperature": [nan, 20, nan],
        "outdoor_temperature": [nan, 0, nan],
        "pm25": [4, nan, nan],
        "window": [nan, nan, 1],
        "presence": [0, nan, nan],
    }
    np.testing.assert_equal(
        {quantity: column.round(6).tolist() for quantity, column in recording.columns.items()}, expected
    )


def test_unavailable_state_ends_previous_value(read_csv):
    states = [(500, 0), ("unavailable", 6), (700, 25)]
    recording = read_csv(
        *build_history_download(*(("sensor.co2", state, minute) for state, minute in states))
    )
    assert [frame.latest.get("co2") for frame in recording.iter_frames()] == [500, 500, None, None, None, 700]


def test_entities_of_several_rooms_require_selection(read_csv):
    lines = build_history_download(
        ("sensor.hall_co2", 500, 0), ("sensor.gym_co2", 900, 0), ("sensor.outdoor_temperature", 3, 0)
    )
    with pytest.raises(UnstuffyError, match=r"sensor\.hall_co2, sensor\.gym_co2 all hold co2"):
        read_csv(*lines)
    assert read_csv(*lines, match="Gym").columns == {"co2": [900], "outdoor_temperature": [3]}
    assert read_csv(*lines, columns={"sensor.hall_co2": "co2"}).columns["co2"] == [500]


@pytest.mark.parametrize(
    ("quantity", "values"), [("window", [1, 0.5, 0]), ("motion", [1, 1, 0]), ("power", [1, 1, 0])]
)
def test_entities_assigned_to_one_quantity_are_merged(read_csv, quantity, values):
    lines = build_history_download(("sensor.a", 1, 0), ("sensor.a", 0, 10), ("sensor.b", 0, 5))
    recording = read_csv(*lines, columns={"sensor.a": quantity, "sensor.b": quantity})
    assert recording.columns[quantity].tolist() == values


@settings(derandomize=True, max_examples=300, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    text=st.sampled_from(
        [PLAIN_CSV, "time;pm25\n0;1,5\n10;2\n", "\n".join(build_history_download(("sensor.co2", 500, 0)))]
    ),
    edits=st.lists(
        st.tuples(st.integers(0, 80), st.integers(0, 6), st.text('0189e-+.,;:/"()\n\0 TZ²٣', max_size=6)),
        max_size=3,
    ),
)
def test_mutated_file_is_read_or_rejected(read_csv, text, edits):
    for start, length, insert in edits:
        text = text[:start] + insert + text[start + length :]
    with suppress(UnstuffyError):
        recording = read_csv(text, allow_elapsed_time=True)
        assert np.all(np.diff(recording.timestamps) > 0)
        assert all(len(column) == len(recording.timestamps) for column in recording.columns.values())
        assert next(recording.iter_frames()).timestamp >= recording.timestamps[0]


def test_hourly_means_are_centered(read_csv):
    times = ("08:00:00.000", "09:00:00.000", "10:00:00.000", "10:12:00.000", "11:00:00.000")
    rows = [f"sensor.co2,{500 + row},2024-09-17T{time}Z" for row, time in enumerate(times)]
    recording = read_csv("entity_id,state,last_changed", *rows)
    assert (recording.timestamps % 86_400 / 3600).tolist() == pytest.approx([8.5, 9.5, 10.2, 11])
    assert recording.columns["co2"].tolist() == [500, 501, 503, 504]
    assert "hourly means" in recording.notes[-1].translate()


def test_correction_skips_out_of_range_values(read_csv):
    lines = build_history_download(("sensor.co2", 1000, 0), ("sensor.co2", 0, 5), ("sensor.humidity", 40, 0))
    recording = read_csv(*lines, corrections={"sensor.co2": (0.9, 80.0)})
    assert (recording.columns["co2"].tolist(), recording.columns["humidity"][0]) == ([980, 0], 40)


def test_truncated_last_line_is_dropped(read_csv):
    assert len(read_csv("time,co2", "2025-01-21 10:00,700", "2025-01-2").timestamps) == 1
