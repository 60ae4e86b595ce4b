"""Four emulated chips on one bus, in a real Home Assistant."""

from pathlib import Path
from statistics import median

import pytest

from demo.server import REPOSITORY


@pytest.fixture(scope="module")
def home_options():
    return {"yaml": f"emulated_i2c:\n  repository: '{REPOSITORY}'\n"}


@pytest.fixture(scope="module")
def new_home(new_home):
    new_home.install_integration(Path(__file__).parent / "emulated_i2c")
    return new_home


def test_chips_are_found_read_and_calibrated_without_protocol_violations(home):
    building = home.add_entry("unstuffy", {"name": "Home"})
    chips = {"chips": ["SCD30", "SCD4x", "SPS30", "SGP30"]}
    home.add_subentry(building, "i2c_bus", {"bus": str(home.config_directory / "i2c-1")}, chips)
    home.wait_for_state("switch.scd4x_self_calibration", "on")
    home.call_action("switch.turn_off", entity_id="switch.scd4x_self_calibration")
    home.wait_for_state("sensor.sgp30_voc", "87")
    intervals = home.call_action_with_response("emulated_i2c.inspect")["sgp30_intervals"]
    assert median(intervals) == pytest.approx(1, abs=0.1)
    home.skip_time(minutes=3)
    for entity_id, state in {"scd30_co2": "612", "scd4x_co2": "612", "sps30_pm2_5": "7.5"}.items():
        home.wait_for_state(f"sensor.{entity_id}", state)
    response = home.call_action_with_response(
        "unstuffy.calibrate_co2_chip", entity_id="sensor.scd4x_co2", reference=450
    )
    assert response == {"sensor.scd4x_co2": {"correction_ppm": -162}}
    inspection = home.call_action_with_response("emulated_i2c.inspect")
    assert (inspection["violations"], inspection["collisions"], inspection["on_event_loop"]) == ([], 0, False)
