"""A room with a ventilator and a motorized window, through smoke, a kill and a failed close."""

from pathlib import Path

import pytest

from demo.building import wait_for_room
from demo.client import wait_until
from demo.server import HomeAssistantServer

FAN, WINDOW, OUTDOOR_PM25 = "fan.ventilator", "cover.skylight", "sensor.outdoor_pm25"
YAML = """
fan: [platform: test_actuators_devices]
cover: [platform: test_actuators_devices]
input_boolean: {occupied: {initial: true}}
"""


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("config")


@pytest.fixture(scope="module")
def home(directory, starts_at):
    """Unlike the shared fixture, this one allows the warning about the failed close."""
    home = HomeAssistantServer(directory, skipping_clock=True, yaml=YAML)
    home.install_integration(Path(__file__).with_name("test_actuators_devices"))
    (directory / "ventilator.levels").write_text("66")
    (directory / "skylight.levels").write_text("0")
    home.skip_time(seconds=(starts_at - home.now()).total_seconds())
    with home:
        yield home
    assert [record for record in home.get_log_warnings() if "could not be set" not in record] == []


def set_readings(home, outdoor_pm25=None):
    home.set_state("sensor.co2", 1500, unit_of_measurement="ppm")
    home.set_state("binary_sensor.rain", "off")
    if outdoor_pm25 is not None:
        home.set_state(OUTDOOR_PM25, outdoor_pm25, unit_of_measurement="μg/m³")


def has_failure_issue(home):
    return any(
        issue["issue_id"] == "control_failed" for issue in home.send_command("repairs/list_issues")["issues"]
    )


def test_smoke_kill_and_failed_close(home, directory):
    def get_levels(name):
        return [int(level) for level in (directory / f"{name}.levels").read_text().split()]

    set_readings(home, outdoor_pm25=5)
    sources = {"outdoor_pm25": OUTDOOR_PM25, "rain": "binary_sensor.rain"}
    building = home.add_entry("unstuffy", {"name": "Home", "sources": sources})
    room_sources = {"co2": ["sensor.co2"], "window": [WINDOW], "fans": [FAN]}
    subentry = home.add_subentry(building, "room", {"name": "Study"}, room_sources, {"role": "outdoor_air"})
    wait_for_room(home, subentry)
    options = {"fans": True, "windows": True, "presence": "input_boolean.occupied"}
    home.reconfigure_subentry(building, "room", subentry, {"next_step_id": "control"}, options)
    switch = wait_until(lambda: wait_for_room(home, subentry).get("automatic"), "the switch")
    home.wait_for_state(switch, "off")
    # Home Assistant saves its config entries and registries with a delay of up to three minutes.
    home.skip_time(minutes=4)
    entries_file = directory / ".storage/core.config_entries"
    wait_until(lambda: "input_boolean.occupied" in entries_file.read_text(), "the options to be saved")
    set_readings(home, outdoor_pm25=5)
    home.call_action("switch.turn_on", entity_id=switch)
    [result] = home.call_action_with_response(
        "unstuffy.apply_ventilation", entity_id=switch, plan="window_30"
    )["rooms"]
    assert WINDOW in result["applied"]
    assert (home.get_state(FAN), home.get_state(WINDOW)) == ("on", "open")

    (directory / "skylight.jammed").touch()
    set_readings(home, outdoor_pm25=200)
    home.wait_for_state(FAN, "off")
    wait_until(lambda: has_failure_issue(home), "the repair issue")
    assert (home.get_state(WINDOW), home.get_attributes(switch)["window"]) == ("open", "failing")

    # The outdoor sensor does not come back with the restart.
    home.kill()
    fan_levels = get_levels("ventilator")
    home.start()
    set_readings(home)
    wait_until(lambda: has_failure_issue(home), "the repair issue after the restart")
    (directory / "skylight.jammed").unlink()
    home.skip_time(minutes=16)
    home.wait_for_state(WINDOW, "closed")
    wait_until(lambda: not has_failure_issue(home), "the repair issue to clear")
    assert (home.get_state(switch), get_levels("ventilator")) == ("on", fan_levels)

    home.call_action("switch.turn_off", entity_id=switch)
    assert home.get_state(FAN) == "off"
    set_readings(home, outdoor_pm25=5)
    home.wait_for_state(FAN, "on")
    assert (get_levels("ventilator")[-1], get_levels("skylight")) == (66, [0, 100, 0])
