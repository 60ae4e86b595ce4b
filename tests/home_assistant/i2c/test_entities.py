"""The chips' entities and actions, down to the bytes on an emulated bus."""

import threading

import numpy as np
import pytest
from homeassistant.core import Context
from homeassistant.exceptions import ServiceValidationError, Unauthorized
from pytest_homeassistant_custom_component.common import async_capture_events

from custom_components.unstuffy.storage import ArchiveFile
from tests.i2c.emulated_chips import EmulatedScd4x, EmulatedScd30, EmulatedSgp30, EmulatedSps30

CO2, SWITCH = "sensor.scd4x_co2", "switch.scd4x_self_calibration"


async def test_four_chips_are_polled_in_executor_and_publish_only_settled_values(bus, home, hass):
    changes = async_capture_events(hass, "state_changed")
    for emulator in (EmulatedScd30, EmulatedScd4x, EmulatedSps30, EmulatedSgp30):
        bus.plug(emulator)
    await bus.add("SCD30", "SCD4x", "SPS30", "SGP30")
    await bus.run(70, step=1)
    published = {
        (change.data["entity_id"], change.data["new_state"].state)
        for change in changes
        if change.data["new_state"].attributes.get("state_class")
        and change.data["new_state"].state[0].isdigit()
    }
    co2_chip = {"co2": "612", "temperature": "21.5", "humidity": "45.0"}
    assert published == {
        *((f"sensor.{chip}_{key}", value) for chip in ("scd30", "scd4x") for key, value in co2_chip.items()),
        ("sensor.sps30_pm1", "4.2"),
        ("sensor.sps30_pm2_5", "7.5"),
        ("sensor.sps30_pm10", "11.8"),
        ("sensor.sgp30_voc", "87"),
    }
    assert threading.main_thread() not in bus.threads
    assert bus.collisions == 0
    # Air at 21.5 °C and 45% holds 8.5 g/m³.
    assert bus.chips[0x58].humidity / 256 == pytest.approx(8.5, abs=0.05)


async def test_sgp30_is_polled_each_second_and_published_each_minute(bus, home):
    emulated = bus.plug(EmulatedSgp30)
    await bus.add("SGP30")
    await bus.run(25, step=1)
    emulated.tvoc = 287
    await bus.run(50, step=1)
    assert home.get_state("sensor.sgp30_voc") == "87"
    await bus.run(10, step=1)
    assert 260 < int(home.get_state("sensor.sgp30_voc")) < 287
    assert np.diff(emulated.measured_at) == pytest.approx(np.ones(84), abs=0.05)


@pytest.mark.parametrize("error_code", ["no_chip", "no_permission", "no_bus"])
async def test_unreachable_chip_raises_issue_and_recovers(bus, home, caplog, error_code):
    emulated = bus.plug(EmulatedScd4x)
    await bus.add("SCD4x")
    await bus.run(70)
    emulated.plugged, bus.permitted = error_code != "no_chip", error_code != "no_permission"
    if error_code == "no_bus":
        bus.file.unlink()
    await bus.run(70)
    assert home.get_state(CO2) == "unavailable"
    assert "SCD4x" in home.get_issue(f"i2c_{error_code}").translation_placeholders["items"]
    assert caplog.text.count("is unavailable") == 1
    emulated.plugged = bus.permitted = True
    emulated.power_on()
    bus.file.touch()
    await bus.run(35)
    assert (home.get_state(CO2), home.get_issue(f"i2c_{error_code}")) == ("unknown", None)
    await bus.run(60)
    assert home.get_state(CO2) == "612"


@pytest.mark.parametrize(
    ("options", "state", "expected"),
    [
        ({}, "", 955),
        ({"altitude": 1500}, "", 846),
        ({"pressure": "sensor.barometer"}, "27.76", 940),
        ({"pressure": "sensor.barometer", "at_sea_level": True}, "30.42", 971),
        ({"pressure": "sensor.barometer"}, "unavailable", 955),
    ],
)
async def test_pressure_comes_from_sensor_or_altitude(bus, home, hass, options, state, expected):
    hass.config.elevation = 500
    home.set_state("sensor.barometer", state, unit_of_measurement="inHg")
    emulated = bus.plug(EmulatedScd4x)
    await bus.add("SCD4x", **options)
    assert emulated.pressure == expected


async def test_self_calibration_requires_admin_and_is_stored(bus, home, hass, hass_admin_user):
    emulated = bus.plug(EmulatedScd4x)
    await bus.add("SCD4x")
    member = await hass.auth.async_create_user("Member", group_ids=["system-users"])

    async def set_switch(action, user):
        await hass.services.async_call(
            "switch", action, {"entity_id": SWITCH}, True, Context(user_id=user.id)
        )

    with pytest.raises(Unauthorized):
        await set_switch("turn_off", member)
    assert home.get_state(SWITCH) == "on"
    await set_switch("turn_off", hass_admin_user)
    emulated.power_on()
    await home.reload()
    assert (home.get_state(SWITCH), emulated.self_calibration) == ("off", 0)
    await set_switch("turn_on", hass_admin_user)
    assert (home.get_state(SWITCH), emulated.self_calibration) == ("on", 1)


async def test_forced_calibration(bus, home, hass_read_only_user):
    bus.plug(EmulatedScd4x)
    await bus.add("SCD4x")
    with pytest.raises(ServiceValidationError, match="three minutes"):
        await home.call_action("calibrate_co2_chip", room=None, entity_id=CO2)
    await bus.run(190)
    with pytest.raises(Unauthorized):
        await home.call_action("calibrate_co2_chip", room=None, entity_id=CO2, user=hass_read_only_user)
    assert await home.call_action("calibrate_co2_chip", room=None, entity_id=CO2) == {
        CO2: {"correction_ppm": -182}
    }
    await bus.run(70)
    assert home.get_state(CO2) == "430"


async def test_forced_calibration_rejects_other_sensors(bus, home, hass):
    bus.plug(EmulatedScd4x)
    await bus.add("SCD4x")
    for entity_id in ("sensor.other_makers_co2", "sensor.scd4x_temperature"):
        with pytest.raises(ServiceValidationError, match="no CO₂ sensor of an SCD30"):
            await hass.services.async_call(
                "unstuffy", "calibrate_co2_chip", {"entity_id": entity_id}, blocking=True
            )


async def test_fan_failure_sets_status_and_suppresses_values(bus, home, hass):
    emulated = bus.plug(EmulatedSps30)
    await bus.add("SPS30")
    await bus.run(40)
    emulated.faults = 1 << 4
    await bus.run(5)
    assert (home.get_state("sensor.sps30_status"), home.get_state("sensor.sps30_pm2_5")) == (
        "fan_failure",
        "unknown",
    )
    await hass.services.async_call("button", "press", {"entity_id": "button.sps30_clean_fan"}, blocking=True)
    emulated.faults = 0
    await bus.run(50)
    assert emulated.cleanings == 1
    assert (home.get_state("sensor.sps30_status"), home.get_state("sensor.sps30_pm2_5")) == ("ok", "7.5")


async def test_sgp30_baseline_survives_restart_and_is_removed_with_bus(bus, home, hass, hass_storage):
    emulated = bus.plug(EmulatedSgp30)
    await bus.add("SGP30")
    await bus.run(20, step=1)
    await home.advance_time(12 * 60)
    emulated.power_on()
    await home.reload()
    assert emulated.restored == emulated.LEARNED
    [subentry_id] = home.entry.subentries
    assert f"unstuffy.i2c.{subentry_id}" in hass_storage
    hass.config_entries.async_remove_subentry(home.entry, subentry_id)
    await home.wait_until_idle()
    assert f"unstuffy.i2c.{subentry_id}" not in hass_storage


@pytest.mark.parametrize(("version", "data"), [(1, {"chips": {"SGP30": {"unknown_field": 1}}}), (2, {})])
async def test_unusable_store_is_left_unchanged(bus, home, hass_storage, caplog, version, data):
    bus.plug(EmulatedSgp30)
    await bus.add("SGP30")
    [key] = (f"unstuffy.i2c.{subentry_id}" for subentry_id in home.entry.subentries)
    hass_storage[key] = {"version": version, "data": data}
    await home.reload()
    await bus.run(25, step=1)
    assert home.get_state("sensor.sgp30_voc") == "87"
    assert (hass_storage[key]["version"], hass_storage[key]["data"]) == (version, data)
    assert "left unchanged and unused" in caplog.text


@pytest.mark.parametrize("is_damaged", [False, True])
async def test_archive_of_first_release_is_migrated(bus, home, hass, hass_storage, is_damaged):
    co2_chip, particle_chip = bus.plug(EmulatedScd4x), bus.plug(EmulatedSps30)
    await bus.add("SCD4x", "SPS30")
    [subentry_id] = home.entry.subentries
    archive = ArchiveFile(hass, subentry_id)
    archive.write(
        {"SCD4x": {"self_calibration": False}, "SPS30": {"cleaned_at": bus.clock.time() - 8 * 86400}}
    )
    if is_damaged:
        archive.path.write_text("damaged")
    del hass_storage[f"unstuffy.i2c.{subentry_id}"]
    await home.reload()
    await bus.run(70)
    assert (co2_chip.self_calibration, particle_chip.cleanings) == ((1, 0) if is_damaged else (0, 1))
    assert home.get_state(CO2) == "612"
    stored = hass_storage[f"unstuffy.i2c.{subentry_id}"]["data"]["chips"]["SCD4x"]
    assert stored["self_calibration"] is (None if is_damaged else False)
