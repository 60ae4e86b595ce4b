"""An installation with non-default values in all its stores opens as it did in the release that wrote it."""

import json
import logging
import shutil
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import pytest
from homeassistant.util import slugify
from pytest_homeassistant_custom_component.common import MockConfigEntry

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
from tests.snapshots.client import DOMAIN, Client
from tests.snapshots.comparison import assert_snapshots, read_json
from tests.snapshots.devices import (
    PURIFIER,
    SKYLIGHT,
    VENTILATOR,
    get_actuator_levels,
    set_up_actuators,
    set_up_phone,
)
from tests.snapshots.observations import observe_installation

DIRECTORIES = sorted(path.parent for path in STORED_DIRECTORY.glob(f"*/{INSTALLATION_FILE}"))


@dataclass
class Installation:
    directory: Path
    stored: dict
    client: Client
    phone_calls: list


@pytest.fixture
def load_registries():
    return False


@pytest.fixture(params=DIRECTORIES, ids=lambda directory: directory.name)
async def installation(
    request, home, hass, hass_storage, hass_admin_user, hass_ws_client, tmp_path, monkeypatch
):
    """The installation after a power cut and an update, at 21:17 local time."""
    directory, bus = request.param, BusHarness(home, tmp_path, monkeypatch)
    stored = json.loads(json.dumps(read_json(directory / INSTALLATION_FILE)).replace(BUS_PATH, bus.path))
    for name, config_path in CONFIG_PATHS.items():
        shutil.copytree(directory / name, tmp_path / config_path)
    hass_storage.update(json.loads(json.dumps(stored["storage"])))
    home.freezer.move_to(datetime.fromisoformat(stored["time"]) + scenario.RESTART_DURATION)
    for fields in stored["entries"]:
        MockConfigEntry(domain=DOMAIN, **fields).add_to_hass(hass)
    await start_core(hass)
    await set_up_actuators(hass, stored["actuators"])
    scenario.set_up_calendar(hass)
    scenario.set_readings(hass, stored["sources"])
    bus.plug(EmulatedScd4x)
    bus.plug(EmulatedSps30)
    client, phone_calls = Client(home, hass_admin_user, hass_ws_client), set_up_phone(hass)
    assert await hass.config_entries.async_setup(stored["entries"][0]["entry_id"])
    await home.wait_until_idle()
    client.expose_all_entities()
    yield Installation(directory, stored, client, phone_calls)
    await client.unload_entries()


async def test_opens_without_warning_or_repair_and_keeps_entity_ids(installation, caplog, tmp_path):
    client = installation.client
    await scenario.play_until(client.home, "21:20")

    records = caplog.get_records("setup") + caplog.records
    assert [each for each in records if DOMAIN in each.name and each.levelno >= logging.WARNING] == []
    # The lounge's sensor was faulty when the installation was stored.
    assert list(client.get_issues()) == ["sensor_fault"]
    assert not list((tmp_path / CONFIG_PATHS["rooms"]).glob("*.damaged*"))
    stored_entities = installation.stored["storage"]["core.entity_registry"]["data"]["entities"]
    entity_ids = {entity_id for device in client.devices for entity_id in client.get_states(device)}
    assert entity_ids >= {
        each["entity_id"]
        for each in stored_entities
        if each["platform"] == DOMAIN and not each["disabled_by"]
    }


async def test_rooms_continue_as_in_the_release(installation):
    client = installation.client
    await scenario.play_until(client.home, "21:25")
    values = await observe_installation(client)
    for room in client.rooms:
        values[room]["history"] = await client.export_history(room)
    values["Buildings"]["weekly_report"] = await client.call_action("weekly_report")
    values["Chips"] = {name: client.get_states(name) for name in ("SCD4x", "SPS30")}
    values["Classroom"]["adopted_test"] = await client.call_action(
        "calibrate", "Classroom", scenario="window"
    )
    values["Classroom"]["finish_test"] = await client.call_action("finish_test", "Classroom")
    # The bedroom's airing and the kitchen's smoke end in this hour.
    await scenario.play_until(client.home, "22:25")
    for room in client.rooms:
        values[room]["states an hour later"] = client.get_states(room)
    values["Notifications"] = [dict(call.data) for call in installation.phone_calls]

    snapshots = {slugify(name): client.normalize_ids(value) for name, value in values.items()}
    assert_snapshots(snapshots, installation.directory / "expected")


async def test_actuators_keep_former_settings_and_manual_hold(installation):
    client = installation.client
    # Control had set the ventilator and the skylight, and the user had set the purifier.
    assert installation.stored["actuators"] == {VENTILATOR: 100, SKYLIGHT: 100, PURIFIER: 100}
    await scenario.play_until(client.home, "21:30")
    assert get_actuator_levels(client.hass)[PURIFIER] == 100

    for room in ("Meeting room", "Attic"):
        await client.set_switch(room, "turn_off")
    assert get_actuator_levels(client.hass) == scenario.INITIAL_LEVELS | {PURIFIER: 100}
