"""Mock nodes behind the real zwave-js driver and server, in a real Home Assistant.

Each test continues from the state that the previous one left.
"""

import json
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from demo.client import TIMEOUT_SECONDS, wait_until

METER, FOUR_IN_ONE, CONTACT, EQUIVALENT_CO2 = 2, 3, 4, 5
PM25 = "sensor.9_in_1_multi_sensor_pm2_5"


class Network:
    """The process in zwave/network.mjs. Its commands are this object's methods."""

    def __init__(self, cache):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        script = Path(__file__).parent / "zwave/network.mjs"
        self.process = subprocess.Popen(
            ["node", script, str(self.port), cache], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self._reader = ThreadPoolExecutor(1)

    def read_response(self):
        return json.loads(self._reader.submit(self.process.stdout.readline).result(TIMEOUT_SECONDS))

    def __getattr__(self, command):
        def send(**fields):
            print(json.dumps({"command": command, **fields}), file=self.process.stdin, flush=True)
            return self.read_response()

        return send


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    network = Network(tmp_path_factory.mktemp("zwave"))
    with network.process:
        try:
            assert network.read_response() == "ready"
            yield network
        finally:
            network.process.kill()


@pytest.fixture(scope="module")
def devices(home, network):
    """The nodes' device IDs, once Home Assistant's Z-Wave integration is connected."""
    home.add_entry("zwave_js", {"url": f"ws://127.0.0.1:{network.port}"})

    def find_devices():
        found = {
            int(identifier.split("-")[1]): device["id"]
            for device in home.send_command("config/device_registry/list")
            for domain, identifier in device["identifiers"]
            if domain == "zwave_js"
        }
        return found if EQUIVALENT_CO2 in found else None

    return wait_until(find_devices, "the nodes")


@pytest.fixture(scope="module")
def building(home, devices):
    entry_id = home.add_entry("unstuffy", {"name": "Home"})
    home.wait_for_state(PM25)
    return entry_id


def get_suggested_values(fields):
    return {
        field["name"]: get_suggested_values(field["schema"])
        if "schema" in field
        else field["description"]["suggested_value"]
        for field in fields
        if "schema" in field or field.get("description", {}).get("suggested_value")
    }


def get_suggested_sources(home, building, device_id):
    """Return the suggested values of a new room's form for a device."""
    form = home.run_flow(
        "subentries/flow", {"handler": [building, "room"]}, {"name": "New", "device": device_id}
    )
    return get_suggested_values(form["data_schema"])


def get_quantities(user_input):
    return (user_input.keys() | user_input["more"].keys()) - {"more"}


def get_issue_ids(home):
    return {issue["issue_id"] for issue in home.send_command("repairs/list_issues")["issues"]}


def run_fix_flow(home, issue_id, user_input):
    wait_until(lambda: issue_id in get_issue_ids(home), issue_id)
    step = home.post("/api/repairs/issues/fix", {"handler": "unstuffy", "issue_id": issue_id})
    return home.post(f"/api/repairs/issues/fix/{step['flow_id']}", user_input)


def find_forecast_entity(home):
    [entry] = wait_until(
        lambda: home.get_entities(platform="unstuffy", translation_key="co2_forecast_30"), "the forecast"
    )
    return entry["entity_id"]


def skip_to_next_frame(home):
    home.skip_time(seconds=302 - home.now().timestamp() % 300)


def wait_for_forecast(home, network, co2, predicate):
    """Report `co2` for 15 minutes, and wait for a forecast that satisfies `predicate`."""
    for ppm in (co2 - 2, co2 - 1, co2):
        network.report(node=METER, co2=ppm)
        home.wait_for_state("sensor.9_in_1_multi_sensor_carbon_dioxide_co2_level", f"{ppm}.0")
        skip_to_next_frame(home)
    wait_until(
        lambda: predicate(float(home.wait_for_state(find_forecast_entity(home)))),
        f"the forecast to follow {co2} ppm",
    )


def test_nodes_are_mapped_by_types_and_scales(home, network, building, devices):
    assert get_quantities(get_suggested_sources(home, building, devices[FOUR_IN_ONE])) == {
        "temperature",
        "humidity",
        "motion",
    }
    assert get_quantities(get_suggested_sources(home, building, devices[EQUIVALENT_CO2])) == {"voc"}
    [window] = get_suggested_sources(home, building, devices[CONTACT])["window"]
    network.notify(node=CONTACT, type=6, event=22)
    home.wait_for_state(window, "on")


def test_multisensor_is_added_to_room_and_drives_forecast(home, network, building, devices):
    step = run_fix_flow(home, f"zwave_new_sensor_{devices[METER]}", {"next_step_id": "new_room"})
    room_flow = f"/api/config/config_entries/subentries/flow/{step['next_flow'][1]}"
    user_input = get_suggested_values(home.get(room_flow)["data_schema"])
    assert get_quantities(user_input) == {
        "co2",
        "pm25",
        "voc",
        "temperature",
        "humidity",
        "illuminance",
        "noise",
        "motion",
    }
    assert home.post(room_flow, user_input)["type"] == "create_entry"
    wait_until(lambda: f"zwave_new_sensor_{devices[METER]}" not in get_issue_ids(home), "the issue to close")
    wait_for_forecast(home, network, 600, lambda ppm: ppm < 900)
    wait_for_forecast(home, network, 1800, lambda ppm: ppm > 1200)
    assert network.count_clients() == 1


def test_pm25_has_statistics(home, network, building):
    network.report(node=METER, pm25=23)
    home.wait_for_state(PM25, "23.0")
    listed = {entry["statistic_id"]: entry for entry in home.send_command("recorder/list_statistic_ids")}
    assert listed[PM25]["statistics_unit_of_measurement"] == "μg/m³"


def test_repair_shortens_reporting_interval(home, network, building, devices):
    assert network.get_parameter(node=METER, number=13) == 1800
    step = run_fix_flow(home, f"zwave_slow_reports_{devices[METER]}", {"next_step_id": "shorten"})
    assert step["type"] == "create_entry"
    assert network.get_parameter(node=METER, number=13) == 120


def test_dead_node_stops_forecast(home, network, building):
    network.set_power(node=METER, on=False)
    home.wait_for_state(PM25, "unavailable")
    wait_until(lambda: "zwave_dead_node" in get_issue_ids(home), "the repair")
    for _ in range(2):
        skip_to_next_frame(home)
    home.wait_for_state(find_forecast_entity(home), "unknown", "unavailable")
    network.set_power(node=METER, on=True)
    wait_for_forecast(home, network, 1700, lambda ppm: ppm > 1200)
    assert "zwave_dead_node" not in get_issue_ids(home)


def test_room_recovers_after_server_restart_and_interview(home, network, building):
    network.stop_server()
    home.wait_for_state(PM25, "unavailable")
    network.start_server()
    home.skip_time(seconds=30)
    home.wait_for_state(PM25)
    network.interview(node=METER)
    network.report(node=METER, pm25=31)
    home.wait_for_state(PM25, "31.0")
    wait_for_forecast(home, network, 600, lambda ppm: ppm < 900)
