"""A room with one CO₂ meter, in a Home Assistant that has only the integration's directory installed."""

import subprocess

import pytest

from demo.building import wait_for_room
from demo.client import wait_until
from demo.server import PYTHON

METER = "sensor.study_co2"
WINDOW = "binary_sensor.study_window"
FORECAST = "co2_forecast_30"


@pytest.fixture
def building(home, request):
    # Each test starts at 10:01, outside the quiet hours.
    home.skip_time(seconds=(10 * 3600 + 60 - home.now().timestamp()) % 86400)
    entry_id = home.add_entry("unstuffy", {"name": request.node.name})
    yield entry_id
    home.request("DELETE", f"/api/config/config_entries/entry/{entry_id}").raise_for_status()


def report_co2(home, meter, *values):
    """Report a value every five minutes."""
    for ppm in values:
        home.skip_time(minutes=5)
        home.set_state(meter, ppm, unit_of_measurement="ppm", device_class="carbon_dioxide")


def add_room(home, building, name, **sources):
    source_lists = {quantity: [entity_id] for quantity, entity_id in sources.items()}
    subentry_id = home.add_subentry(building, "room", {"name": name, "type": "office"}, source_lists)
    return wait_for_room(home, subentry_id)


def get_forecast_ppm(home, room):
    return float(home.wait_for_state(room[FORECAST]))


def count_recorded_states(home, entity_id):
    return sum(map(len, home.get(f"/api/history/period?filter_entity_id={entity_id}")))


def count_history_steps(home, building):
    [room] = home.get(f"/api/diagnostics/config_entry/{building}")["data"]["rooms"]
    return room["history_steps"]["co2"]


def test_home_assistant_has_no_machine_learning_packages():
    for package in ("onnx", "onnxruntime", "sklearn", "unstuffy"):
        process = subprocess.run([PYTHON, "-I", "-c", f"import {package}"], capture_output=True, text=True)
        assert f"No module named '{package}'" in process.stderr


def test_forecast_and_advice_follow_sensor(home, building):
    report_co2(home, METER, 480)
    home.set_state(WINDOW, "off", device_class="window")
    room = add_room(home, building, "Study", co2=METER, window=WINDOW)
    assert 400 < get_forecast_ppm(home, room) < 700
    assert home.get_state(room["advice"]) == "none"

    report_co2(home, METER, *range(540, 1400, 60))
    wait_until(lambda: get_forecast_ppm(home, room) > 1300, "the forecast to rise")
    home.wait_for_state(room["advice"], "open_window")

    # The clock does not skip here: advice must not wait for the next five-minute step.
    home.set_state(WINDOW, "on", device_class="window")
    home.wait_for_state(room["advice"], "keep_open", timeout=30)

    report_co2(home, METER, 1050, 830, 690, 600, 540, 500, 480, 465)
    wait_until(lambda: get_forecast_ppm(home, room) < 700, "the forecast to fall")
    home.wait_for_state(room["advice"], "close_window")
    assert home.get_log_warnings() == []


def test_advice_extrapolates_airing_between_slow_readings(home, building):
    meter, window = "sensor.slow_co2", "binary_sensor.slow_window"
    home.set_state(window, "off", device_class="window")
    report_co2(home, meter, 900)
    room = add_room(home, building, "Slow room", co2=meter, window=window)
    for ppm in range(930, 1100, 30):
        home.skip_time(minutes=25)
        report_co2(home, meter, ppm)
    home.wait_for_state(room["advice"], "open_window")
    home.set_state(window, "on", device_class="window")
    home.wait_for_state(room["advice"], "keep_open")

    home.skip_time(minutes=20)
    home.wait_for_state(room["advice"], "close_window")
    home.set_state(window, "off", device_class="window")
    home.wait_for_state(room["advice"], "none")
    assert "the meter has yet to show it" in home.get_attributes(room["advice"])["reason"]


def test_new_room_learns_from_recorder(home, building):
    report_co2(home, "sensor.attic_co2", *range(500, 950, 45))
    wait_until(lambda: count_recorded_states(home, "sensor.attic_co2") == 10, "the recorder to commit")
    room = add_room(home, building, "Attic", co2="sensor.attic_co2")
    assert count_history_steps(home, building) >= 9
    assert get_forecast_ppm(home, room) > 800


@pytest.mark.parametrize("shutdown_method", ["stop", "kill"])
def test_room_resumes_after_restart(home, building, shutdown_method):
    meter = f"sensor.{shutdown_method}_co2"
    report_co2(home, meter, 500)
    room = add_room(home, building, f"Room to {shutdown_method}", co2=meter)
    report_co2(home, meter, *range(545, 950, 45))
    wait_until(lambda: count_recorded_states(home, meter) == 10, "the recorder to commit")
    wait_until(lambda: count_history_steps(home, building) >= 9, "the room to step")
    registry = home.config_directory / ".storage/core.entity_registry"
    wait_until(lambda: room["advice"] in registry.read_text(), "the registry to be written")
    if shutdown_method == "stop":
        # After a stop, the history must come from the room's archive. After a kill, from the recorder.
        home.call_action("recorder.purge_entities", entity_id=meter)
        wait_until(lambda: count_recorded_states(home, meter) == 0, "the recorder to purge")

    getattr(home, shutdown_method)()
    home.start()
    report_co2(home, meter, 1050, 1150, 1250)

    wait_until(lambda: get_forecast_ppm(home, room) > 1100, "the forecast to follow again")
    home.wait_for_state(room["advice"], "open_window", "air_briefly")
    assert count_history_steps(home, building) >= 11
    issues = home.send_command("repairs/list_issues")["issues"]
    assert [issue for issue in issues if issue["domain"] == "unstuffy"] == []
    assert home.get_log_warnings() == []
