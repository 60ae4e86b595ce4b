"""A guided test in a real Home Assistant, across a restart."""

import math
from pathlib import Path

import pytest

from demo.building import wait_for_room


def report_co2(home, minute):
    ppm = round(430 + 1200 * math.exp(-4 * minute / 60))
    home.set_state("sensor.meter", ppm, unit_of_measurement="ppm", device_class="carbon_dioxide")


def simulate_decay(home, minutes):
    for minute in minutes:
        home.skip_time(minutes=minutes.step)
        report_co2(home, minute)


def test_guided_test_survives_restart_and_produces_report(home):
    report_co2(home, 0)
    building = home.add_entry("unstuffy", {"name": "Home"})
    user_inputs = {"name": "Study", "type": "office", "volume": 50}, {"co2": ["sensor.meter"], "more": {}}
    status = wait_for_room(home, home.add_subentry(building, "room", *user_inputs))["test_status"]
    home.call_action("unstuffy.start_test", entity_id=status, scenario="window")
    simulate_decay(home, range(4, 21, 4))
    home.restart()
    home.wait_for_state(status, "waiting", "measuring", "ready")
    simulate_decay(home, range(24, 49, 4))
    home.wait_for_state(status, "ready")

    [response] = home.call_action_with_response("unstuffy.finish_test", entity_id=status)["rooms"]
    assert response["air_changes_per_hour"]["value"] == pytest.approx(4, rel=0.1)
    [response] = home.call_action_with_response(
        "unstuffy.calibration_report", entity_id=status, guidance=True
    )["rooms"]
    assert "Ventilation report: Study" in Path(response["file"]).read_text()
