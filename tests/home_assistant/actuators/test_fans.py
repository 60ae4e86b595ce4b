import pytest
from homeassistant.exceptions import ServiceValidationError
from homeassistant.setup import async_setup_component

from tests.home_assistant.actuators.equipment import (
    AUTOMATIC,
    Fan,
    add_room,
    add_test_entity,
    call_entity_action,
    get_status,
    hold_reading,
)


async def test_control_requires_opt_in_and_switch(home):
    fan = await add_test_entity(home, Fan())
    await add_room(home, automatic=False, control={})
    assert home.hass.states.get(AUTOMATIC) is None
    with pytest.raises(ServiceValidationError, match="may not drive"):
        await home.call_action("apply_ventilation")
    await home.reconfigure("control", {"fans": True})
    await hold_reading(home, "sensor.co2", 1500)
    assert (home.get_state(AUTOMATIC), fan.percentage) == ("off", 0)


async def test_fan_runs_for_minimum_time_then_stops(home):
    fan = await add_test_entity(home, Fan())
    await add_room(home)
    assert (fan.percentage, get_status(home)) == (100, "hysteresis")
    await hold_reading(home, "sensor.co2", 500, steps=1)
    assert fan.percentage == 100
    assert home.get_state("sensor.study_advice") == "none"
    await hold_reading(home, "sensor.co2", 480)
    assert (fan.percentage, get_status(home)) == (0, "model")


@pytest.mark.parametrize("ending", ["unload", "switch", "sensor", "opt_out"])
@pytest.mark.parametrize("former", [(33, None), (0, None), (None, "auto")])
async def test_former_setting_is_restored(home, ending, former):
    fan = await add_test_entity(home, Fan(3, ["auto"], *former))
    await add_room(home)
    assert fan.percentage == 100
    if ending == "unload":
        await home.hass.config_entries.async_unload(home.entry.entry_id)
    elif ending == "switch":
        await call_entity_action(home, AUTOMATIC, "turn_off")
    elif ending == "opt_out":
        await home.reconfigure("control", {"fans": False})
    else:
        home.set_state("sensor.co2", "unavailable")
        await home.advance_time(11)
        assert get_status(home) == "no_readings"
    assert (fan.percentage, fan.preset_mode) == former


async def test_intake_stays_off_after_unload_in_smoke(home):
    fan = await add_test_entity(home, Fan(percentage=33))
    await add_room(home)
    await call_entity_action(home, "switch.home_smoke_day", "turn_on")
    assert fan.percentage == 0
    await home.hass.config_entries.async_unload(home.entry.entry_id)
    assert fan.percentage == 0


@pytest.mark.parametrize("at_the_device", [True, False])
async def test_manual_hold_survives_reload(home, hass_admin_user, at_the_device):
    fan = await add_test_entity(home, Fan())
    await add_room(home, control={"fans": True, "manual_minutes": 30})
    if at_the_device:
        fan.report(33)
    else:
        await call_entity_action(home, "fan.unit", "set_percentage", hass_admin_user, percentage=33)
    await home.reload()
    await hold_reading(home, "sensor.co2", 1500)
    assert (fan.percentage, get_status(home)) == (33, "manual")
    await hold_reading(home, "sensor.co2", 1600)
    assert fan.percentage == 100
    await call_entity_action(home, AUTOMATIC, "turn_off")
    assert fan.percentage == 33


async def test_former_setting_is_migrated_from_version_1(home, hass_storage):
    fan = await add_test_entity(home, Fan(percentage=100))
    before = {"level": 0.33, "command": ["set_percentage", {"percentage": 33}]}
    hass_storage["unstuffy.control"] = {"version": 1, "data": {"fan.unit:fan": {"before": before}}}
    await add_room(home, automatic=False)
    assert fan.percentage == 33
    await call_entity_action(home, AUTOMATIC, "turn_on")
    await home.advance_time(5)
    assert fan.percentage == 100
    assert hass_storage["unstuffy.control"]["version"] == 2
    assert (
        hass_storage["unstuffy.control"]["data"]["actuators"]["fan.unit:fan"]["state"]["former"]["value"]
        == 33
    )
    await home.hass.config_entries.async_remove(home.entry.entry_id)
    assert "unstuffy.control" not in hass_storage


async def test_migrated_former_setting_of_unused_fan_switches_nothing(home, hass_storage):
    fan = await add_test_entity(home, Fan(percentage=100))
    before = {"level": 0.0, "command": ["turn_off", {}]}
    hass_storage["unstuffy.control"] = {"version": 1, "data": {"fan.unit:fan": {"before": before}}}
    await home.add_room()
    await hold_reading(home, "sensor.co2", 600)
    assert (fan.percentage, fan.command_count) == (100, 0)


async def test_restore_includes_speed_under_preset_that_is_no_speed(home):
    class PresetKeepsSpeed(Fan):
        async def async_set_preset_mode(self, preset_mode):
            self.execute(self.percentage, preset_mode)

    fan = await add_test_entity(home, PresetKeepsSpeed(3, ["Nature"], 33, "Nature"))
    await add_room(home)
    assert (fan.percentage, fan.preset_mode) == (100, None)
    await call_entity_action(home, AUTOMATIC, "turn_off")
    await hold_reading(home, "sensor.co2", 1500)
    assert (fan.percentage, fan.preset_mode) == (33, "Nature")
    assert home.get_issue("control_failed") is None


async def test_shared_ventilator_follows_highest_demand(home):
    fan = await add_test_entity(home, Fan())
    home.set_state("sensor.den_co2", 1600)
    await add_room(home, co2=500)
    assert fan.percentage == 0
    await home.add_room(
        "Den", {"co2": ["sensor.den_co2"]}, fans=[{"entity_id": "fan.unit", "role": "outdoor_air"}]
    )
    for step in range(4):
        await home.feed_readings({"sensor.co2": [500 + step], "sensor.den_co2": [1600 + step]})
        assert fan.percentage == 100
    home.set_state("sensor.den_co2", "unavailable")
    await hold_reading(home, "sensor.co2", 500)
    assert fan.percentage == 0


async def test_quiet_limit_and_lowest_speed(home):
    fan = await add_test_entity(home, Fan(100))
    await home.add_building(quiet_hours={"start": "08:00:00", "end": "12:00:00"})
    await add_room(home, comfort={"quiet_speed": 40}, control={"fans": True, "lowest_speed": 20})
    assert fan.percentage == 40
    await hold_reading(home, "sensor.co2", 480, steps=5)
    assert fan.percentage == 20


@pytest.mark.parametrize(
    ("domain", "config", "states"),
    [
        ("input_boolean", {}, ("on", "off")),
        ("input_select", {"options": ["Auto", "High", "Off", "Low"]}, ("High", "Off")),
        ("input_select", {"options": ["Away", "Home", "Boost"]}, ("Boost", "Away")),
        ("input_number", {"min": 0, "max": 4, "step": 1}, ("4.0", "0.0")),
    ],
)
async def test_helper_domains(home, domain, config, states):
    assert await async_setup_component(home.hass, domain, {domain: {"unit": config}})
    entity_id = f"{domain}.unit"
    former = home.get_state(entity_id)
    await add_room(home, entity_id=entity_id)
    assert home.get_state(entity_id) == states[0]
    await hold_reading(home, "sensor.co2", 480, steps=5)
    assert home.get_state(entity_id) == states[1]
    await call_entity_action(home, AUTOMATIC, "turn_off")
    assert home.get_state(entity_id) == former


@pytest.mark.parametrize("presets", [["sleep", "turbo", "auto"], None])
async def test_fan_without_percentage(home, presets):
    fan = await add_test_entity(home, Fan(0, presets))
    await add_room(home)
    assert (fan.is_on, fan.preset_mode) == (True, presets and "turbo")


async def test_purifier_is_controlled_and_circulation_fan_is_not(home):
    fan = await add_test_entity(home, Fan())
    await add_room(home, role="circulation", automatic=False, name="Den")
    home.set_state("sensor.pm25", 3)
    await add_room(home, role="purifier", sources={"co2": ["sensor.co2"], "pm25": ["sensor.pm25"]})
    assert fan.percentage == 0
    await hold_reading(home, "sensor.pm25", 150, steps=1)
    assert fan.percentage == 100


async def test_failing_command_raises_issue_and_is_retried(home):
    fan = await add_test_entity(home, Fan())
    fan.fault = "error"
    await add_room(home)
    await home.advance_time(5)
    assert home.get_issue("control_failed")
    assert get_status(home) == "failing"
    fan.fault = None
    await hold_reading(home, "sensor.co2", 1500, steps=2)
    assert fan.percentage == 100
    assert not home.get_issue("control_failed")


async def test_apply_ventilation(home):
    fan = await add_test_entity(home, Fan())
    await add_room(home, automatic=False)
    result = (await home.call_action("apply_ventilation", plan="fan_67", minutes=12))["rooms"][0]
    assert (result["applied"], result["left_to_you"], fan.percentage) == (["fan.unit"], [], 66)
    await home.advance_time(11)
    assert fan.percentage == 66
    await home.advance_time(1, 1)
    assert fan.percentage == 0
    result = (await home.call_action("apply_ventilation", plan="window_10"))["rooms"][0]
    assert (result["applied"], result["left_to_you"]) == ([], ["window"])
    with pytest.raises(ServiceValidationError, match="fan_33"):
        await home.call_action("apply_ventilation", plan="magic")
    await call_entity_action(home, "switch.home_smoke_day", "turn_on")
    with pytest.raises(ServiceValidationError, match="smoke"):
        await home.call_action("apply_ventilation", plan="fan_67")


async def test_fan_is_unchanged_during_guided_test(home):
    fan = await add_test_entity(home, Fan())
    await add_room(home, co2=500)
    await home.call_action("start_test", scenario="closed")
    await hold_reading(home, "sensor.co2", 1500, steps=2)
    assert (fan.percentage, get_status(home)) == (0, "testing")
