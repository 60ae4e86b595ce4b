"""Record what the checked-out code stores, into the directory `new`. See README.md."""

import copy
import json
import shutil

import pytest
from homeassistant.helpers import restore_state
from homeassistant.util import dt as dt_util
from pytest_homeassistant_custom_component.components.recorder.common import async_wait_recording_done

from tests.home_assistant.i2c.conftest import BusHarness
from tests.home_assistant.stored.installation import (
    BUS_PATH,
    CONFIG_PATHS,
    INSTALLATION_FILE,
    STORED_DIRECTORY,
    start_core,
)
from tests.i2c.emulated_chips import EmulatedScd4x, EmulatedSps30
from tests.snapshots import scenario
from tests.snapshots.client import Client
from tests.snapshots.comparison import write_json
from tests.snapshots.devices import PURIFIER, get_actuator_levels, set_up_actuators, set_up_phone

CORE_STORES = ("core.area_registry", "core.device_registry", "core.entity_registry", "core.restore_state")
ENTRY_FIELDS = ("entry_id", "title", "data", "options", "version", "minor_version")


async def set_up_installation(client):
    await set_up_actuators(client.hass, scenario.INITIAL_LEVELS)
    await scenario.set_up_buildings(client)
    await scenario.import_histories(client)
    await client.enable_all_entities()
    await call_action(client, "use_similar_room", "Hall", like=client.devices["Study"].id)
    await call_action(client, "load_virtual_model", "Library", file="virtual.onnx", trained_here=True)


async def run_day(client):
    await scenario.play_until(client.home, "15:30")
    await call_action(client, "start_test", "Classroom", scenario="window")
    await scenario.play_until(client.home, "16:15")
    await call_action(client, "finish_test", "Classroom")
    for room in ("Meeting room", "Attic"):
        await client.set_switch(room, "turn_on")
    await scenario.play_until(client.home, "19:00")
    await async_wait_recording_done(client.hass)
    await call_action(client, "cross_calibrate", reference="sensor.reference_co2", sensors="sensor.class_co2")
    await scenario.play_until(client.home, "19:30")
    await call_action(client, "start_test", "Classroom", scenario="closed")
    await scenario.play_until(client.home, "21:00")
    await client.call_service("select.select_option", entity_id="select.study_test_scenario", option="door")
    await client.call_service("fan.set_percentage", entity_id=PURIFIER, percentage=100)
    await client.set_switch("Cabin", "turn_on")
    await call_action(client, "window_opened", "Bedroom", minutes=30)
    await call_action(client, "snooze", "Study", minutes=90)
    await scenario.play_until(client.home, "21:05")


async def call_action(client, action, room=None, /, **fields):
    response = await client.call_action(action, room, **fields)
    assert "raised" not in (response or {}), response


async def add_chips(client, bus):
    client.home.entry = client.entries["Cabin"]
    for emulator in (EmulatedScd4x, EmulatedSps30):
        bus.plug(emulator)
    await bus.add("SCD4x", "SPS30", altitude=800)
    await bus.run(70, step=1)
    await client.set_switch("SCD4x", "toggle")
    await bus.run(15, step=1)


def serialize_entry(entry):
    fields = entry.as_dict()
    subentries = [subentry.as_dict() for subentry in entry.subentries.values()]
    return {key: fields[key] for key in ENTRY_FIELDS} | {"subentries_data": subentries}


@pytest.mark.parametrize("load_registries", [False])
async def test_record(async_test_recorder, home, hass, hass_storage, hass_admin_user, tmp_path, monkeypatch):
    home.freezer.move_to(scenario.START)
    await start_core(hass)
    client, bus = Client(home, hass_admin_user, None), BusHarness(home, tmp_path, monkeypatch)
    set_up_phone(hass)
    async with async_test_recorder(hass):
        await set_up_installation(client)
        await run_day(client)
        await add_chips(client, bus)
        await write_installation(client, hass_storage, bus.path)


async def write_installation(client, hass_storage, bus_path):
    hass = client.hass
    # Unloading restores the actuators, so the stores are copied before it, as a power cut leaves them.
    await restore_state.async_get(hass).async_dump_states()
    sources = scenario.get_readings(scenario.START)
    installation = {
        "time": dt_util.utcnow().isoformat(),
        "entries": [serialize_entry(entry) for entry in client.entries.values()],
        "storage": {
            key: copy.deepcopy(value)
            for key, value in hass_storage.items()
            if key.startswith("unstuffy") or key in CORE_STORES
        },
        "sources": {entity_id: hass.states.get(entity_id).state for entity_id in sources},
        "actuators": get_actuator_levels(hass),
    }
    # Unloading saves the rooms.
    await client.unload_entries()

    directory = STORED_DIRECTORY / "new"
    shutil.rmtree(directory, ignore_errors=True)
    shutil.copytree(hass.config.path(CONFIG_PATHS["rooms"]), directory / "rooms")
    (directory / "user_files").mkdir()
    shutil.copy(client.file_directory / "r_event.onnx", directory / "user_files")
    write_json(
        directory / INSTALLATION_FILE, json.loads(json.dumps(installation).replace(bus_path, BUS_PATH))
    )
