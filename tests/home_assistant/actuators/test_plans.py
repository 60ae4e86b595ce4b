"""Applied plans: their stored state, their end and their cancellation."""

import pytest

from tests.home_assistant.actuators.equipment import (
    AUTOMATIC,
    Fan,
    Window,
    add_building,
    add_room,
    add_test_entity,
    add_window_room,
    call_entity_action,
    cut_power,
    hold_reading,
)


def get_plan(home):
    attributes = home.hass.states.get(AUTOMATIC).attributes
    return attributes.get("plan"), attributes.get("plan_end")


@pytest.mark.parametrize("restart", ["reload", "power_cut"])
async def test_plan_survives_restart_until_its_end(home, hass_storage, restart):
    fan = await add_test_entity(home, Fan(percentage=33))
    await add_room(home, automatic=False)
    await home.call_action("apply_ventilation", plan="fan_100", minutes=30)
    await hold_reading(home, "sensor.co2", 1500, steps=2)
    await (home.reload() if restart == "reload" else cut_power(home, hass_storage, [fan]))
    await hold_reading(home, "sensor.co2", 1500, steps=3)
    assert (fan.percentage, get_plan(home)) == (100, ("fan_100", "2031-01-06T09:30:00+00:00"))
    await home.advance_time(5)
    assert (fan.percentage, get_plan(home)) == (33, (None, None))


async def test_window_closes_at_start_if_airing_ended_during_power_cut(home, hass_storage):
    await add_building(home)
    window = await add_test_entity(home, Window())
    await add_window_room(home, automatic=False)
    await home.call_action("apply_ventilation", plan="window_10", minutes=1)
    assert not window.is_closed
    await cut_power(home, hass_storage, [window])
    assert window.is_closed


async def test_cancel_restores_former_setting(home):
    fan = await add_test_entity(home, Fan(percentage=33))
    await add_room(home, automatic=False)
    await home.call_action("apply_ventilation", plan="fan_100")
    assert (await home.call_action("cancel_ventilation"))["rooms"][0]["plan"] == "fan_100"
    assert (fan.percentage, get_plan(home)) == (33, (None, None))
    assert (await home.call_action("cancel_ventilation"))["rooms"][0]["plan"] is None


@pytest.mark.parametrize(("fields", "expected"), [({}, 0), ({"minutes": 20}, 66)])
async def test_stop_is_permanent_unless_it_has_a_duration(home, fields, expected):
    fan = await add_test_entity(home, Fan(percentage=66))
    await add_room(home, co2=500, automatic=False)
    await home.call_action("apply_ventilation", plan="rest", **fields)
    assert fan.percentage == 0
    await hold_reading(home, "sensor.co2", 500, steps=14)
    assert fan.percentage == expected


@pytest.mark.parametrize("fault", ["unavailable", "error"])
async def test_plan_that_was_not_applied_does_not_start_later(home, fault):
    fan = await add_test_entity(home, Fan())
    await add_room(home, automatic=False)
    fan.fault = "error"
    fan.set_available(fault != "unavailable")
    (result,) = (await home.call_action("apply_ventilation", plan="fan_100"))["rooms"]
    assert (result["applied"], result["left_to_you"], get_plan(home)) == ([], ["fan"], (None, None))
    fan.fault = None
    fan.set_available(True)
    await hold_reading(home, "sensor.co2", 1500, steps=5)
    assert not any(fan.percentages)
    assert not home.get_issue("control_failed")


async def test_withdrawn_opt_in_ends_plan(home):
    fan = await add_test_entity(home, Fan())
    await add_room(home, automatic=False)
    await home.call_action("apply_ventilation", plan="fan_100")
    for is_allowed in (False, True):
        await home.reconfigure("control", {"fans": is_allowed})
    assert (fan.percentage, get_plan(home)) == (0, (None, None))


async def test_automatic_mode_resumes_after_plan(home):
    fan = await add_test_entity(home, Fan())
    await add_room(home)
    await home.call_action("apply_ventilation", plan="fan_33", minutes=10)
    assert fan.percentage == 33
    await hold_reading(home, "sensor.co2", 1500, steps=3)
    assert fan.percentage == 100
    await call_entity_action(home, AUTOMATIC, "turn_off")
    assert fan.percentage == 0
