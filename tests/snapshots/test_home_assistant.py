"""Snapshots of everything that the integration shows in Home Assistant, in each language."""

from collections import defaultdict

import pytest
from homeassistant.core import callback
from homeassistant.helpers import trigger
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from homeassistant.util import slugify
from pytest_homeassistant_custom_component.components.diagnostics import get_diagnostics_for_config_entry
from pytest_homeassistant_custom_component.components.recorder.common import async_wait_recording_done

from tests.home_assistant.i2c.conftest import BusHarness
from tests.i2c.emulated_chips import EmulatedScd4x, EmulatedScd30, EmulatedSgp30, EmulatedSps30
from tests.snapshots import scenario
from tests.snapshots.client import Client
from tests.snapshots.comparison import assert_snapshots
from tests.snapshots.devices import PURIFIER, set_up_actuators, set_up_phone
from tests.snapshots.observations import observe_installation

TRIGGERS = ("advice_changed", "limit_approaching", "risk_rose", "air_event", "sensor_fault")


class Transcript:
    """What a run of the scenario has shown, as `{snapshot name: {label: value}}`."""

    def __init__(self, client):
        self.client = client
        self.snapshots = defaultdict(dict)

    def add_value(self, name, label, value):
        label = f"{dt_util.now():%H:%M} {label}"
        assert label not in self.snapshots[name]
        self.snapshots[name][label] = self.client.normalize_ids(value)

    async def add_observations(self):
        for name, observation in (await observe_installation(self.client)).items():
            self.add_value(name, "observation", observation)

    async def add_response(self, action, room, **fields):
        response = await self.client.call_action(action, room, **fields)
        self.add_value(room or "Buildings", " ".join([action, *fields]), response)

    async def add_report(self, action, room, field, **fields):
        """Add the response and the text of an action that writes HTML to the file named by `field`."""
        await self.add_response(action, room, **{field: "report.html"}, overwrite=True, **fields)
        self.add_value(room or "Buildings", f"{action} text", self.client.read_report("report.html"))
        (self.client.file_directory / "report.html").unlink()

    def assert_snapshots(self):
        __tracebackhide__ = True
        language = self.client.hass.config.language
        assert_snapshots({f"{language}/{slugify(name)}": value for name, value in self.snapshots.items()})


@pytest.fixture(params=["en", "de"])
async def client(request, home, hass, hass_admin_user, hass_ws_client):
    home.freezer.move_to(scenario.START)
    hass.config.language = request.param
    await hass.config.async_set_time_zone(scenario.TIME_ZONE)
    for domain in ("homeassistant", "diagnostics", "websocket_api"):
        assert await async_setup_component(hass, domain, {})
    client = Client(home, hass_admin_user, hass_ws_client)
    yield client
    await client.unload_entries()


async def attach_triggers(hass):
    """Return `{room: {trigger: [variables]}}`, which fills as the triggers fire."""
    fired = defaultdict(lambda: defaultdict(list))

    @callback
    def collect_variables(run_variables, context=None):
        variables = dict(run_variables["trigger"], time=f"{dt_util.now():%H:%M}")
        fired[variables["room"]][variables.pop("platform")].append(variables)

    configs = await trigger.async_validate_trigger_config(
        hass, [{"platform": f"unstuffy.{name}"} for name in TRIGGERS]
    )
    return fired, await trigger.async_initialize_triggers(
        hass, configs, collect_variables, "test", "test", print
    )


async def run_setup(client, transcript):
    await set_up_actuators(client.hass, scenario.INITIAL_LEVELS)
    await scenario.set_up_buildings(client)
    for room, response in (await scenario.import_histories(client)).items():
        transcript.add_value(room, "import_history", response)
    await transcript.add_response("use_similar_room", "Hall", like=client.devices["Study"].id)
    await transcript.add_response("load_virtual_model", "Library", file="virtual.onnx", trained_here=True)
    for name, device in client.devices.items():
        transcript.add_value("Registry", name, client.get_registry_entries(name))
        transcript.add_value("Registry", f"{name} device", [device.model, device.area_id, device.entry_type])
    for step_id, form in client.forms.items():
        transcript.add_value("Forms", step_id, form)
    await client.enable_all_entities()
    await scenario.restart_entries(client)
    client.expose_all_entities()


async def run_afternoon(client, transcript):
    await scenario.play_until(client.home, "15:25")
    await transcript.add_response("apply_ventilation", "Meeting room", minutes=20)
    await transcript.add_response("apply_ventilation", "Study")
    await transcript.add_observations()
    await scenario.play_until(client.home, "15:30")
    await transcript.add_response("start_test", "Classroom", scenario="window")
    await transcript.add_response("finish_test", "Classroom")
    await scenario.play_until(client.home, "16:15")
    await transcript.add_response("get_test", "Classroom")
    await transcript.add_response("finish_test", "Classroom")
    await transcript.add_response("calibrate", "Classroom", scenario="window")
    await transcript.add_report("calibration_report", "Classroom", "file", guidance=True)
    await transcript.add_report("calibrate", "Study", "report", scenario="closed", file="decay_closed.csv.gz")
    await transcript.add_report("compare_retrofits", "Study", "report", ventilator_flow=150)
    for room in ("Meeting room", "Attic"):
        await client.set_switch(room, "turn_on")


async def run_evening(client, transcript):
    await scenario.play_until(client.home, "19:30")
    await transcript.add_response("start_test", "Classroom", scenario="closed")
    await scenario.play_until(client.home, "21:00")
    await client.call_service("fan.set_percentage", entity_id=PURIFIER, percentage=100)
    await client.set_switch("Cabin", "turn_on")
    await transcript.add_response("window_opened", "Bedroom", minutes=20)
    await transcript.add_response("snooze", "Study", minutes=90)
    await scenario.play_until(client.home, "21:10")
    await transcript.add_observations()
    await transcript.add_response("window_closed", "Bedroom")
    await transcript.add_response("reject_test", "Classroom")
    await scenario.play_until(client.home, "21:30")


async def run_morning(client, transcript):
    await scenario.play_until(client.home, "07:00", interval_minutes=30)
    await transcript.add_observations()
    await transcript.add_report("weekly_report", None, "file")
    transcript.add_value("Study", "export_history", await client.export_history("Study"))
    transcript.add_value(
        "Buildings", "sources", await client.send_commands({"": {"type": "unstuffy/sources"}})
    )


async def run_removals(client, transcript):
    await transcript.add_response("remove_virtual_model", "Library")
    await transcript.add_response("use_similar_room", "Hall")
    # The meter is unplugged while it is carried to the library.
    scenario.set_readings(client.hass, dict.fromkeys(scenario.METER_SOURCES, "unavailable"))
    await transcript.add_response("meter_moved", "Study", to=client.devices["Library"].id, hours_ago=1)
    await scenario.restart_entries(client)
    await scenario.play_until(client.home, "07:20")
    for room in ("Study", "Hall", "Library"):
        transcript.add_value(room, "states", client.get_states(room))


async def test_scenario(client, hass, hass_client):
    transcript, phone_calls = Transcript(client), set_up_phone(hass)
    await run_setup(client, transcript)
    fired, detach_triggers = await attach_triggers(hass)
    await run_afternoon(client, transcript)
    await run_evening(client, transcript)
    await run_morning(client, transcript)
    detach_triggers()
    for room, variables in fired.items():
        transcript.add_value("Triggers", room, variables)
    transcript.add_value("Notifications", "sent", [dict(call.data) for call in phone_calls])
    token = await client.create_access_token()
    for name, entry in client.entries.items():
        diagnostics = await get_diagnostics_for_config_entry(hass, lambda: hass_client(token), entry)
        transcript.add_value("Diagnostics", name, sorted(diagnostics["rooms"], key=get_sort_key))
    await run_removals(client, transcript)
    transcript.assert_snapshots()


def get_sort_key(room_diagnostics):
    """Order the rooms' diagnostics, which have no names and come in the order in which the rooms started."""
    return room_diagnostics["spec"]["type"], len(room_diagnostics["sources"]), str(room_diagnostics["state"])


async def test_cross_calibration(with_recorder, client, home, hass):
    transcript = Transcript(client)
    reference_co2 = range(450, 1500, 30)
    await home.feed_readings(
        {
            "sensor.reference_co2": reference_co2,
            "sensor.co2": [round((co2 + 100) / 1.1) + co2 % 7 for co2 in reference_co2],
        }
    )
    await async_wait_recording_done(hass)
    await client.add_building({"name": "Home"})
    await client.add_room("Home", {"name": "Study"}, {"co2": ["sensor.co2"]})
    for action, fields in (
        ("cross_calibrate", {"reference": "sensor.reference_co2"}),
        ("undo_cross_calibration", {}),
    ):
        response = await client.call_action(action, sensors=["sensor.co2"], **fields)
        history = await client.export_history("Study")
        transcript.add_value("Cross-calibration", action, {"response": response, "history": history})
    transcript.assert_snapshots()


async def test_i2c_chips(client, home, tmp_path, monkeypatch):
    transcript, bus = Transcript(client), BusHarness(home, tmp_path, monkeypatch)
    await client.add_building({"name": "Home"})
    home.entry = client.entries["Home"]
    for emulator in (EmulatedScd30, EmulatedScd4x, EmulatedSps30, EmulatedSgp30):
        bus.plug(emulator)
    await bus.add("SCD30", "SCD4x", "SPS30", "SGP30")
    for name in client.devices:
        transcript.add_value("I2C", f"{name} registry", client.get_registry_entries(name))
    await client.enable_all_entities()
    await bus.run(200)
    for name in client.devices:
        transcript.add_value("I2C", f"{name} states", client.get_states(name))
    response = await client.call_action("calibrate_co2_chip", "SCD4x", reference=420)
    transcript.add_value("I2C", "calibrate_co2_chip", response)
    transcript.assert_snapshots()
