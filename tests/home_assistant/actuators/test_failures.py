"""Control under failed, lost and late commands, unavailability, restarts and clock jumps."""

import copy
from datetime import timedelta

import pytest
from homeassistant.core import Context
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util

from tests.home_assistant.actuators.equipment import (
    AUTOMATIC,
    OUTDOOR_PM25,
    RAIN,
    SMOKE_DAY,
    STORE_KEY,
    Fan,
    Window,
    add_building,
    add_room,
    add_test_entity,
    add_window_room,
    call_entity_action,
    cut_power,
    get_status,
    hold_reading,
)

FAULTS = pytest.mark.parametrize("fault", ["error", "lost"])


async def set_up_fan(home, fan=None, **room):
    await add_building(home)
    fan = await add_test_entity(home, fan or Fan())
    await add_room(home, **room)
    return fan


async def set_up_window(home, **room):
    await add_building(home)
    window = await add_test_entity(home, Window())
    await add_window_room(home, **room)
    return window


async def set_clock_back(home, **delta):
    home.freezer.move_to(dt_util.utcnow() - timedelta(**delta))
    home.get_room().async_schedule_step()
    await home.wait_until_idle()
    await home.run_fix_flow("clock_behind_rooms", {})
    await home.reload()


@FAULTS
async def test_close_after_airing_is_retried_with_issue(home, fault):
    window = await set_up_window(home, automatic=False)
    await home.call_action("apply_ventilation", plan="window_10")
    window.fault = fault
    await hold_reading(home, "sensor.co2", 1500, steps=4)
    assert not window.is_closed
    assert home.get_issue("control_failed")
    window.fault = None
    await hold_reading(home, "sensor.co2", 1500, steps=3)
    assert window.is_closed
    assert not home.get_issue("control_failed")


@FAULTS
@pytest.mark.parametrize("ending", ["switch", "unload", "room_removal"])
async def test_restore_is_retried(home, fault, ending):
    fan = await set_up_fan(home, Fan(percentage=33))
    fan.fault = fault
    if ending == "switch":
        await call_entity_action(home, AUTOMATIC, "turn_off")
    elif ending == "unload":
        await home.hass.config_entries.async_unload(home.entry.entry_id)
    else:
        home.hass.config_entries.async_remove_subentry(home.entry, home.get_room().id)
        await home.wait_until_idle()
    await home.advance_time(5)
    assert home.get_issue("control_failed")
    fan.fault = None
    await home.advance_time(5)
    assert fan.percentage == 33
    assert not home.get_issue("control_failed")


async def test_manual_change_ends_a_failing_restore(home, hass_admin_user):
    fan = await set_up_fan(home)
    fan.fault = "error"
    await call_entity_action(home, AUTOMATIC, "turn_off")
    fan.fault = None
    await call_entity_action(home, "fan.unit", "set_percentage", hass_admin_user, percentage=66)
    await home.advance_time(20)
    assert fan.percentage == 66
    assert not home.get_issue("control_failed")


@pytest.mark.parametrize("has_restart", [False, True])
async def test_fan_removed_while_unavailable_is_restored(home, hass_storage, has_restart):
    fan = await set_up_fan(home, Fan(percentage=33))
    fan.set_available(False)
    await home.reconfigure("sources", {"co2": ["sensor.co2"]})
    if has_restart:
        await cut_power(home, hass_storage, [fan])
    await home.advance_time(60)
    fan.set_available(True)
    await home.wait_until_idle()
    assert fan.percentage == 33


async def test_unavailable_open_window_raises_issue_in_rain_and_closes_on_return(home):
    window = await set_up_window(home)
    window.set_available(False)
    home.set_state(RAIN, "on")
    await hold_reading(home, "sensor.co2", 1500, steps=2)
    assert home.get_issue("control_failed")
    window.set_available(True)
    await home.wait_until_idle()
    assert window.is_closed


async def test_external_close_in_rain_does_not_end_the_retries(home, hass_admin_user):
    window = await set_up_window(home)
    await home.advance_time(3)
    window.fault = "lost"
    home.set_state(RAIN, "on")
    await home.wait_until_idle()
    await call_entity_action(home, "cover.skylight", "close_cover", hass_admin_user)
    window.move_to(60)
    window.fault = None
    await home.advance_time(2)
    assert window.is_closed


async def test_late_opening_in_rain_is_closed_at_once(home):
    window = await set_up_window(home, automatic=False)
    window.fault = "lost"
    await call_entity_action(home, AUTOMATIC, "turn_on")
    home.set_state(RAIN, "on")
    await home.advance_time(3)
    window.fault = None
    window.move_to(100)
    await home.wait_until_idle()
    assert window.is_closed


async def test_opening_that_the_close_command_only_stops_is_closed(home):
    window = await set_up_window(home, automatic=False)
    window.fault = "lost"
    await call_entity_action(home, AUTOMATIC, "turn_on")
    await home.advance_time(0, 10)
    home.set_state(RAIN, "on")
    await home.advance_time(0, 2)
    window.fault = None
    window.move_to(40)
    await home.advance_time(2)
    assert window.is_closed


class FanWithMinimum(Fan):
    """Reports each command at first. The next poll shows its real speed: at least 20%, in steps of `step`."""

    step = 1

    async def poll(self, home):
        await home.advance_time(0, 8)
        self._context = None
        self.report(max(-(-self.percentage // self.step) * self.step, 20))
        await home.wait_until_idle()


@pytest.mark.parametrize(("initial", "step", "lowest_speed"), [(20, 1, 0), (100, 1, 0), (100, 25, 35)])
async def test_own_minimum_and_rounding_are_neither_manual_nor_repeated(home, initial, step, lowest_speed):
    fan = FanWithMinimum(100, percentage=initial)
    fan.step = step
    await set_up_fan(home, fan, co2=480, control={"fans": True, "lowest_speed": lowest_speed})
    for index in range(48):
        await fan.poll(home)
        await home.feed_readings({"sensor.co2": [480 + index % 3]})
        assert get_status(home) == "model" or index < 2
    assert fan.command_count <= 5
    assert not home.get_issue("control_failed")
    await fan.poll(home)
    await home.feed_readings({"sensor.co2": [800, 1200, 1600, 1700]})
    assert fan.percentage == 100


@pytest.mark.parametrize("delay_seconds", [2, 60, 200])
async def test_stale_poll_is_not_manual(home, delay_seconds):
    fan = await set_up_fan(home, Fan(percentage=33))
    for seconds, percentage in ((delay_seconds, 33), (30, 100)):
        await home.advance_time(0, seconds)
        fan.report(percentage)
        await home.wait_until_idle()
    assert get_status(home) != "manual"
    await call_entity_action(home, AUTOMATIC, "turn_off")
    assert fan.percentage == 33


async def test_confirmation_in_child_context_is_not_manual(home):
    class ForwardingFan(Fan):
        def execute(self, percentage, preset=None):
            self.async_set_context(Context(parent_id=self._context.id))
            super().execute(percentage, preset)

    fan = await set_up_fan(home, ForwardingFan(percentage=33))
    assert get_status(home) != "manual"
    await call_entity_action(home, AUTOMATIC, "turn_off")
    assert fan.percentage == 33


@pytest.mark.parametrize("delay_seconds", [45, 200, 500])
async def test_late_confirmation_is_not_manual(home, delay_seconds):
    fan = Fan()
    fan.fault = "lost"
    await set_up_fan(home, fan)
    await home.advance_time(0, delay_seconds)
    fan.report(100)
    await hold_reading(home, "sensor.co2", 1500, steps=1)
    assert get_status(home) in ("model", "hysteresis")
    assert not home.get_issue("control_failed")


async def test_positions_after_optimistic_confirmation_are_not_manual(home):
    window = await set_up_window(home, automatic=False)
    await home.call_action("apply_ventilation", plan="window_10")
    for position in (30, 60, 100):
        await home.advance_time(0, 10)
        window._attr_current_cover_position = position
        window.async_write_ha_state()
        await home.wait_until_idle()
    await home.advance_time(10)
    assert window.is_closed


async def test_ramp_after_optimistic_confirmation_is_not_manual(home):
    fan = await set_up_fan(home, Fan(100, percentage=10))
    for percentage in (40, 60, 100):
        await home.advance_time(0, 10)
        fan.report(percentage)
        await home.wait_until_idle()
    await call_entity_action(home, SMOKE_DAY, "turn_on")
    assert (fan.percentage, get_status(home)) == (0, "model")


async def test_device_restart_in_smoke_is_not_manual(home):
    fan = await set_up_fan(home)
    await call_entity_action(home, SMOKE_DAY, "turn_on")
    await hold_reading(home, "sensor.co2", 1500)
    fan.set_available(False)
    fan.report(66)
    fan.set_available(True)
    await home.wait_until_idle()
    assert (fan.percentage, get_status(home)) == (0, "model")


async def test_speed_set_at_device_in_manual_preset_is_manual(home):
    fan = await set_up_fan(home, Fan(3, ["Auto", "Manual"], 100, "Manual"))
    fan.report(33, "Manual")
    await hold_reading(home, "sensor.co2", 1500, steps=2)
    assert (fan.percentage, get_status(home)) == (33, "manual")


async def test_automation_without_user_is_manual_during_settling(home):
    fan = await set_up_fan(home)
    await call_entity_action(home, "fan.unit", "turn_off")
    await hold_reading(home, "sensor.co2", 1500)
    assert (fan.percentage, get_status(home)) == (0, "manual")


async def test_turning_off_a_stopped_fan_is_manual(home, hass_admin_user):
    fan = await set_up_fan(home, co2=500)
    await call_entity_action(home, "fan.unit", "turn_off", hass_admin_user)
    await hold_reading(home, "sensor.co2", 1500)
    assert (fan.percentage, get_status(home)) == (0, "manual")


async def test_closing_a_closed_window_ends_a_failing_opening(home, hass_admin_user):
    window = await set_up_window(home, automatic=False)
    window.fault = "error"
    await call_entity_action(home, AUTOMATIC, "turn_on")
    window.fault = "lost"
    await call_entity_action(home, "cover.skylight", "close_cover", hass_admin_user)
    window.fault = None
    await home.advance_time(1)
    assert window.is_closed


@pytest.mark.parametrize("source", ["smoke_day", "sensor", "dead_sensor"])
@pytest.mark.parametrize("clock_hours", [0, -1])
async def test_intake_stays_off_after_power_cut_in_smoke(home, hass_storage, source, clock_hours):
    fan = await set_up_fan(home, Fan(percentage=66))
    if source == "smoke_day":
        await call_entity_action(home, SMOKE_DAY, "turn_on")
    else:
        await hold_reading(home, OUTDOOR_PM25, 200, steps=2)
    await hold_reading(home, "sensor.co2", 1500, steps=1)
    assert fan.percentage == 0
    if source == "dead_sensor":
        home.set_state(OUTDOOR_PM25, "unavailable")
    fan.percentages.clear()
    await cut_power(home, hass_storage, [fan], timedelta(hours=clock_hours))
    await hold_reading(home, "sensor.co2", 1500, steps=3)
    assert not any(fan.percentages)


async def test_hazards_act_without_room_state(home):
    await add_building(home)
    fan, window = await add_test_entity(home, Fan()), await add_test_entity(home, Window())
    await add_window_room(
        home, fans=[{"entity_id": "fan.unit", "role": "outdoor_air"}], control={"fans": True, "windows": True}
    )
    await home.hass.config_entries.async_unload(home.entry.entry_id)
    fan.report(66)
    await call_entity_action(home, "cover.skylight", "open_cover")
    home.freezer.move_to(dt_util.utcnow() - timedelta(hours=3))
    await home.hass.config_entries.async_setup(home.entry.entry_id)
    await home.wait_until_idle()
    assert (home.get_room().data, fan.percentage, window.is_closed) == (None, 66, False)
    await call_entity_action(home, SMOKE_DAY, "turn_on")
    assert (fan.percentage, window.is_closed) == (0, True)


async def test_smoke_selects_the_lower_of_two_levels_from_an_automatic_mode(home):
    config = {"unit": {"options": ["Auto", "Low", "High"], "initial": "Auto"}}
    assert await async_setup_component(home.hass, "input_select", {"input_select": config})
    await add_building(home)
    await call_entity_action(home, SMOKE_DAY, "turn_on")
    await add_room(home, entity_id="input_select.unit")
    assert home.get_state("input_select.unit") == "Low"


async def test_former_setting_survives_reload_in_smoke(home):
    fan = await set_up_fan(home, Fan(percentage=66), co2=600)
    await call_entity_action(home, SMOKE_DAY, "turn_on")
    await home.reload()
    assert fan.percentage == 0
    await call_entity_action(home, SMOKE_DAY, "turn_off")
    await call_entity_action(home, AUTOMATIC, "turn_off")
    assert fan.percentage == 66


async def test_airing_plan_in_empty_building_does_not_close_the_window(home):
    window = await set_up_window(home, automatic=False)
    await call_entity_action(home, "cover.skylight", "set_cover_position", position=50)
    home.set_state("zone.home", 0)
    await hold_reading(home, "sensor.co2", 1500, steps=1)
    response = await home.call_action("apply_ventilation")
    assert (window.current_cover_position, response["rooms"][0]["applied"]) == (50, [])


async def test_stop_plan_does_not_raise_a_shared_ventilator(home):
    fan = await set_up_fan(home, Fan(percentage=33), co2=450, automatic=False)
    home.set_state("sensor.hall_co2", 1500)
    fans = [{"entity_id": "fan.unit", "role": "outdoor_air"}]
    await home.add_room("Hall", {"co2": ["sensor.hall_co2"]}, fans=fans)
    await home.feed_readings({"sensor.co2": [450, 451], "sensor.hall_co2": [1500, 1501]})
    response = await home.call_action("apply_ventilation", plan="rest")
    assert (fan.command_count, response["rooms"][0]["left_to_you"]) == (0, ["fan"])


async def test_restore_of_removed_room_waits_for_end_of_smoke(home):
    fan = await set_up_fan(home, Fan(percentage=66))
    await call_entity_action(home, SMOKE_DAY, "turn_on")
    home.hass.config_entries.async_remove_subentry(home.entry, home.get_room().id)
    await home.advance_time(30)
    assert fan.percentage == 0
    await call_entity_action(home, SMOKE_DAY, "turn_off")
    assert fan.percentage == 66


async def test_hold_of_closed_window_survives_a_hazard(home, hass_admin_user):
    window = await set_up_window(home)
    await call_entity_action(home, "cover.skylight", "close_cover", hass_admin_user)
    for person_count in (0, 1):
        home.set_state("zone.home", person_count)
        await home.advance_time(1)
    await hold_reading(home, "sensor.co2", 1500, steps=2)
    assert (window.is_closed, get_status(home, "window")) == (True, "manual")


async def test_end_of_manual_hold_is_persisted(home, hass_storage, hass_admin_user):
    fan = await set_up_fan(home, Fan(percentage=33))
    for percentage in (0, 100):
        await call_entity_action(home, "fan.unit", "set_percentage", hass_admin_user, percentage=percentage)
    for action in ("turn_off", "turn_on"):
        await call_entity_action(home, AUTOMATIC, action)
    await cut_power(home, hass_storage, [fan])
    await call_entity_action(home, SMOKE_DAY, "turn_on")
    assert fan.percentage == 0


async def test_fan_of_room_removed_without_state_is_restored(home):
    fan = await set_up_fan(home, Fan(percentage=66), co2=450)
    await hold_reading(home, "sensor.co2", 450)
    assert fan.percentage == 0
    room = home.get_room()
    room.data = None
    room.async_update_listeners()
    home.hass.config_entries.async_remove_subentry(home.entry, room.id)
    await home.wait_until_idle()
    await home.advance_time(5)
    assert fan.percentage == 66


@pytest.mark.parametrize("days", [1, 1096])
async def test_control_resumes_after_clock_was_ahead(home, days):
    fan = await set_up_fan(home, co2=500)
    await home.advance_time(days * 1440)
    await hold_reading(home, "sensor.co2", 1500)
    await hold_reading(home, "sensor.co2", 450, steps=12)
    assert (max(fan.percentages), fan.percentage) == (100, 0)
    await set_clock_back(home, days=days)
    await hold_reading(home, "sensor.co2", 1800)
    assert fan.percentage


async def test_manual_hold_ends_after_clock_was_ahead(home, hass_admin_user):
    fan = await set_up_fan(home, co2=500, control={"fans": True, "manual_minutes": 30})
    await home.advance_time(1096 * 1440)
    await hold_reading(home, "sensor.co2", 500)
    await call_entity_action(home, "fan.unit", "set_percentage", hass_admin_user, percentage=100)
    await set_clock_back(home, days=1096)
    await call_entity_action(home, SMOKE_DAY, "turn_on")
    assert get_status(home) == "manual"
    await hold_reading(home, "sensor.co2", 500, steps=7)
    assert fan.percentage == 0


async def test_plan_is_not_applied_without_write_budget(home):
    fan = await set_up_fan(home, automatic=False)
    for plan in ["fan_33", "fan_100"] * 20:
        await home.call_action("apply_ventilation", plan=plan)
    response = await home.call_action("apply_ventilation", plan="fan_33")
    assert (fan.percentage, response["rooms"][0]["applied"]) == (100, [])


async def test_quiet_limit_follows_time_zone(home):
    fan = await set_up_fan(home, co2=1800)
    assert fan.percentage == 100
    # 09:00 UTC is 23:00 there.
    await home.hass.config.async_update(time_zone="Pacific/Honolulu")
    await hold_reading(home, "sensor.co2", 1800, steps=2)
    assert fan.percentage == 66


@pytest.mark.parametrize(
    "content",
    [
        {"version": 3, "data": {"future": 1}},
        {"version": 2, "minor_version": 2, "data": {"future": 1}},
        {"version": 2, "data": {"future": 1}},
        {"version": 1, "minor_version": 2, "data": {"fan.unit:fan": {"governor": {"new": 1}}}},
        {"version": 1, "data": {"fan.unit:fan": []}},
    ],
)
async def test_unusable_store_is_reported_and_not_overwritten(home, hass_storage, content):
    hass_storage[STORE_KEY] = copy.deepcopy(content)
    fan = await set_up_fan(home, Fan(percentage=33))
    assert fan.percentage == 100
    await call_entity_action(home, AUTOMATIC, "turn_off")
    assert fan.percentage == 33
    assert home.get_issue("control_store_unusable")
    assert {key: hass_storage[STORE_KEY][key] for key in content} == content


@pytest.mark.parametrize(
    ("condition", "attributes", "is_open"),
    [
        ("sunny", {"wind_speed": 10, "wind_speed_unit": "km/h"}, True),
        ("sunny", {"wind_speed": 10, "wind_speed_unit": "Beaufort"}, False),
        ("sunny", {"wind_speed": 20, "wind_gust_speed": 95, "wind_speed_unit": "km/h"}, False),
        ("exceptional", {"wind_speed": 10, "wind_speed_unit": "km/h"}, False),
        ("sunny", {"wind_speed": 10, "wind_speed_unit": "furlongs"}, False),
        ("unavailable", {}, False),
    ],
)
async def test_motor_opens_only_in_known_calm_weather(home, condition, attributes, is_open):
    home.set_state(
        "weather.home", condition, temperature=15, temperature_unit="°C", humidity=60, **attributes
    )
    await add_building(home, sources={}, weather="weather.home")
    window = await add_test_entity(home, Window())
    await add_window_room(home)
    await hold_reading(home, "sensor.co2", 1500, steps=1)
    assert bool(window.command_count) == is_open


@pytest.mark.parametrize("spike", [9_000, 39_900])
async def test_single_spike_moves_no_fan_or_motor(home, spike):
    await add_building(home)
    fan, window = await add_test_entity(home, Fan()), await add_test_entity(home, Window())
    fans = [{"entity_id": "fan.unit", "role": "outdoor_air"}]
    await add_window_room(home, co2=560, fans=fans, control={"fans": True, "windows": True})
    await hold_reading(home, "sensor.co2", 560, steps=12)
    await home.advance_time(1)
    home.set_state("sensor.co2", spike)
    await home.advance_time(0, 10)
    await hold_reading(home, "sensor.co2", 560)
    assert (fan.command_count, window.command_count) == (0, 0)
