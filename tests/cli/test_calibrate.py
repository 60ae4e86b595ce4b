from pathlib import Path

import numpy as np
import pytest

from benchmarks.calibration_cases import simulate_occupied_room
from tests.engine.analysis.calibration.curves import add_noise, compute_decay, create_hours

HOURS = create_hours(120)
CLOSED = ("--scenario", "closed", "--volume", 80)


def write_csv(name="decay.csv", hours=HOURS, **columns):
    table = np.column_stack([3600 * hours, *columns.values()])
    np.savetxt(name, table, "%.1f", ",", header=",".join(["time", *columns]), comments="")
    return name


@pytest.fixture
def csv_file(unstuffy):
    return write_csv(
        co2=add_noise(compute_decay(HOURS, 0.5)), pm25=add_noise(compute_decay(HOURS, 0.8, 150, 4), 1)
    )


def test_json_has_both_rates_with_intervals(unstuffy, csv_file):
    response = unstuffy("calibrate", csv_file, *CLOSED, "--json").json
    for name, expected in (("air_changes_per_hour", 0.5), ("pm25_loss_per_hour", 0.8)):
        assert list(response[name]) == ["value", "low", "high"]
        assert response[name]["low"] < expected < response[name]["high"] < 1.15 * expected
    assert response["fits"]["co2"]["meets_d5157"]
    assert [row["unit"] for row in response["contam"]] == ["cm²", "/h"]


def test_text_output_with_guidance_and_fixed_value(unstuffy, csv_file):
    options = ("--guidance", "--set", "air_changes=0.2", "--range", "pm25_plateau=0:10")
    text = unstuffy("calibrate", csv_file, *CLOSED, *options).stdout
    assert "Air changes: 0.2 /h" in text
    assert "does not meet ASTM D5157" in text
    assert text.count("The tree's best regions") == 2


def test_json_guidance_has_tree_and_profiles(unstuffy, csv_file):
    guidance = unstuffy("calibrate", csv_file, *CLOSED, "--guidance", "--json").json["fits"]["co2"][
        "guidance"
    ]
    assert guidance["tree"]["at_most"]["samples"] + guidance["tree"]["above"]["samples"] == 900
    assert len(guidance["profiles"]["co2_plateau"]["in_tree"]) == 30


def test_report_is_self_contained(unstuffy, csv_file):
    name = Path(csv_file).rename("<b>.csv")
    assert unstuffy("calibrate", name, *CLOSED, "--report", "out.html", "--guidance").status == 0
    html = Path("out.html").read_text()
    assert html.count("<svg") == 6
    assert "Leakage area per item" in html
    assert not any(text in html for text in ("<b>", "http:", "https:", "src="))


def test_occupied_room_has_rate_for_each_segment(unstuffy, save):
    case = simulate_occupied_room(1)
    arguments = (
        "calibrate",
        save(case.recording),
        "--scenario",
        "window",
        "--volume",
        case.config.room_config.volume_m3,
    )
    response = unstuffy(*arguments, "--json", "--report", "out.html").json
    assert response["air_changes_per_hour"]["value"] == pytest.approx(case.true_value, rel=0.1)
    assert [segment["counted"] for segment in response["stretches"]] == [False, True, False, True, False]
    assert unstuffy(*arguments).stdout.count("counted") == 2
    assert "Counts towards the result" in Path("out.html").read_text()


def test_rising_co2_requires_occupant_count(unstuffy):
    csv_file = write_csv(co2=add_noise(compute_decay(HOURS, 0.5, 450, 1400)))
    assert "rising" in unstuffy("calibrate", csv_file, *CLOSED, "--json").error
    response = unstuffy("calibrate", csv_file, *CLOSED, "--json", "--occupants", 2).json
    assert response["air_changes_per_hour"]["value"] == pytest.approx(0.5, rel=0.1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--set", "speed=1"), "NAME=VALUE"),
        (("--range", "air_changes=1"), "NAME=LOW:HIGH"),
        (("--range", "air_changes=2:1"), "lower one first"),
        (("--outdoor-co2", "nan"), "from 200 to 2000"),
        (("--change", "9999"), "outside the recording"),
        (("--report", "link.html"), "also an input"),
    ],
)
def test_invalid_options_report_cause(unstuffy, csv_file, options, cause):
    Path("link.html").symlink_to(csv_file)
    assert cause in unstuffy("calibrate", csv_file, *CLOSED, *options).error


def test_change_in_empty_room_is_rejected(unstuffy, csv_file):
    assert "only in an occupied room" in unstuffy("calibrate", csv_file, *CLOSED, "--change", 30).error
