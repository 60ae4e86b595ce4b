from pathlib import Path

import numpy as np
import pytest

from tests.engine.analysis.calibration.curves import compute_decay, create_hours, create_recording

HOURS = create_hours(25 * 60, 5)
CO2 = np.where(HOURS < 10, compute_decay(HOURS, 0.5, 430, 1600), compute_decay(HOURS - 10, 0.5, 1592))


def test_json_and_report_compare_retrofits(unstuffy, save):
    file = save(create_recording(HOURS + 500_000, co2=CO2))
    options = ("--air-changes", 0.5, "--outdoor-temperature", 1, "--report", "out.html", "--json")
    measures = unstuffy("retrofit", file, "--volume", 50, *options).json["measures"]
    hours = {name: outcome["hours_above_limit"]["value"] for name, outcome in measures.items()}
    assert hours["none"] == pytest.approx((CO2 > 1000).sum() / 12, abs=0.2)
    assert hours["tighter"] > hours["none"] == hours["purifier"] > hours["ventilator"]
    assert measures["tighter"]["heat_kwh"] == pytest.approx(measures["none"]["heat_kwh"] / 2, rel=0.02)
    assert measures["none"]["pm25_mean"] is None
    assert Path("out.html").read_text().count("<svg") == 3


def test_table_notes_unknown_values(unstuffy, save):
    text = unstuffy("retrofit", save(create_recording(HOURS + 500_000, co2=CO2)), "--volume", 50).stdout
    assert "Tighter envelope" in text
    assert "outdoor temperature is unknown" in text
