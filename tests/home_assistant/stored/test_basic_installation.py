"""A study with a ventilator, a phone and an SGP30, as version 0.1.0 stored it, opens without loss."""

import json
import logging
import shutil
from dataclasses import dataclass
from datetime import datetime

import pytest
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import MockConfigEntry
from pytest_homeassistant_custom_component.components.diagnostics import get_diagnostics_for_config_entry

from tests.home_assistant.i2c.conftest import BusHarness
from tests.home_assistant.stored.installation import BUS_PATH, CONFIG_PATHS, STORED_DIRECTORY
from tests.i2c.emulated_chips import EmulatedSgp30
from tests.snapshots.client import DOMAIN, Client
from tests.snapshots.devices import MockFan, set_up_phone, set_up_platform
from tests.snapshots.scenario import RESTART_DURATION

DIRECTORY = STORED_DIRECTORY / "0.1.0"


@dataclass
class Installation:
    stored: dict
    client: Client
    phone_calls: list
    fan: MockFan
    chip: EmulatedSgp30


@pytest.fixture
def start_co2():
    """The CO₂ in ppm after the restart. None continues the stored readings."""


@pytest.fixture
async def installation(home, hass, hass_storage, hass_admin_user, tmp_path, monkeypatch, start_co2):
    """The installation after a power cut and an update, and one more reading."""
    bus = BusHarness(home, tmp_path, monkeypatch)
    stored = json.loads((DIRECTORY / "house.json").read_text().replace(BUS_PATH, bus.path))
    shutil.copytree(DIRECTORY, tmp_path / CONFIG_PATHS["rooms"], ignore=shutil.ignore_patterns("*.json"))
    hass_storage.update(stored["storage"])
    home.freezer.move_to(datetime.fromisoformat(stored["time"]) + RESTART_DURATION)
    chip, phone_calls, fan = bus.plug(EmulatedSgp30), set_up_phone(hass), MockFan("Unit", 100, unique_id=None)
    await set_up_platform(hass, "fan", [fan])
    for entity_id, state in stored["sources"].items():
        home.set_state(entity_id, state)
    if start_co2:
        home.set_state("sensor.co2", start_co2)
    entry = MockConfigEntry(domain=DOMAIN, **stored["entry"])
    entry.add_to_hass(hass)
    assert await hass.config_entries.async_setup(entry.entry_id)
    await bus.run(20, step=1)
    # Notifications are sent after a delay of 10 s.
    await home.advance_time(0, 11)
    await home.feed_readings({"sensor.co2": [start_co2 or 1540]})
    client = Client(home, hass_admin_user, None)
    yield Installation(stored, client, phone_calls, fan, chip)
    await client.unload_entries()


async def test_room_keeps_history_and_learned_rates(installation, home, caplog):
    history = await installation.client.export_history("Study")

    co2 = [round(float(cell)) for cell in history["columns"]["co2"] if cell]
    assert co2[: len(installation.stored["co2"])] == installation.stored["co2"]
    for entity_id, value in installation.stored["learned"].items():
        assert float(home.get_state(entity_id)) == pytest.approx(value, rel=0.1)
    assert float(home.get_state("sensor.study_forecast_error")) > 0
    assert installation.client.get_issues() == {}
    records = caplog.get_records("setup")
    assert [each for each in records if DOMAIN in each.name and each.levelno >= logging.WARNING] == []


async def test_room_keeps_type_and_volume(installation, hass, hass_client):
    assert await async_setup_component(hass, "diagnostics", {})
    token, entry = await installation.client.create_access_token(), installation.client.entries["Home"]
    [room] = (await get_diagnostics_for_config_entry(hass, lambda: hass_client(token), entry))["rooms"]
    assert (room["spec"]["type"], room["spec"]["volume_m3"]) == ("office", 50)


async def test_control_stays_on_and_restores_former_fan_setting(installation, home):
    assert home.get_state("switch.study_automatic_ventilation") == "on"
    await installation.client.set_switch("Study", "turn_off")
    assert installation.fan.percentage == 0


# At the stored CO₂, a new prompt would be due, because the fan already runs at full speed.
@pytest.mark.parametrize("start_co2", [900])
async def test_notification_from_before_restart_is_cleared(installation, home):
    await home.feed_readings({"sensor.co2": [780, 680, 610]})
    await home.advance_time(0, 11)
    assert [call.data["message"] for call in installation.phone_calls] == ["clear_notification"]


async def test_chip_baseline_is_restored(installation):
    assert installation.chip.restored == installation.chip.LEARNED
