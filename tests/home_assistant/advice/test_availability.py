"""Advice while sources are missing, after restarts, and when the clock or the time zone changes."""

from datetime import timedelta

import pytest
from homeassistant.util import dt as dt_util

ADVICE = "sensor.study_advice"
CO2, RAIN, WINDOW = "sensor.co2", "binary_sensor.rain", "binary_sensor.window"


def get_attribute(home, name):
    return home.hass.states.get(ADVICE).attributes[name]


async def add_room_with_contact(home, co2):
    for entity_id, state in ((CO2, co2), (RAIN, "off"), (WINDOW, "off")):
        home.set_state(entity_id, state)
    await home.add_building(sources={"rain": RAIN})
    await home.add_room(sources={"co2": [CO2], "window": [WINDOW]})


async def open_window_in_rain(home):
    home.set_state(WINDOW, "on")
    home.set_state(RAIN, "on")
    await home.wait_until_idle()


@pytest.mark.parametrize(
    "break_sensor",
    [
        pytest.param(lambda home: home.hass.states.async_remove(CO2), id="deleted"),
        pytest.param(lambda home: home.set_state(CO2, "unavailable"), id="unavailable"),
        pytest.param(lambda home: home.set_state(CO2, 600, unit_of_measurement="°C"), id="unknown_unit"),
    ],
)
async def test_advice_is_unknown_without_usable_readings(home, break_sensor):
    await add_room_with_contact(home, 600)
    assert home.get_state(ADVICE) == "none"
    break_sensor(home)
    await home.advance_time(10, 2)
    assert home.get_state(ADVICE) == "unknown"
    assert get_attribute(home, "reason") == "There are no readings to judge the air by."
    assert (await home.call_action("recommend_ventilation"))["rooms"][0]["advice"] is None

    await open_window_in_rain(home)
    assert (home.get_state(ADVICE), get_attribute(home, "urgent")) == ("close_window", True)
    home.set_state(WINDOW, "off")
    home.set_state(CO2, 600)
    await home.wait_until_idle()
    assert home.get_state(ADVICE) == "none"


async def test_unavailable_contact_is_unchecked(home):
    await add_room_with_contact(home, 600)
    home.set_state(WINDOW, "unavailable")
    await home.feed_readings({CO2: [605, 600]})
    assert (home.get_state(ADVICE), get_attribute(home, "unchecked")) == ("none", ["window"])
    home.set_state(WINDOW, "off")
    await home.wait_until_idle()
    assert get_attribute(home, "unchecked") == []


async def test_one_unavailable_contact_of_several_is_unchecked(home):
    contacts = [WINDOW, "binary_sensor.skylight"]
    for entity_id in contacts:
        home.set_state(entity_id, "off")
    home.set_state(CO2, 600)
    await home.add_room(sources={"co2": [CO2], "window": contacts})
    assert get_attribute(home, "unchecked") == []
    home.set_state(WINDOW, "unavailable")
    await home.wait_until_idle()
    assert get_attribute(home, "unchecked") == ["window"]


@pytest.mark.parametrize("frame_count", [0, 2])
async def test_advice_is_available_at_once_after_quick_restarts(home, frame_count):
    await add_room_with_contact(home, 1500)
    await home.feed_readings({CO2: [1510, 1520][:frame_count]})
    for _ in range(3):
        await home.hass.config_entries.async_unload(home.entry.entry_id)
        await home.advance_time(1)
        await home.hass.config_entries.async_setup(home.entry.entry_id)
        await home.wait_until_idle()
        assert home.get_state(ADVICE) == "open_window"
    await open_window_in_rain(home)
    assert home.get_state(ADVICE) == "close_window"


async def test_rain_warning_is_immediate_after_restart_without_co2(home):
    await add_room_with_contact(home, 600)
    await home.feed_readings({CO2: [610, 620]})
    home.set_state(CO2, "unavailable")
    await home.reload()
    await open_window_in_rain(home)
    assert home.get_state(ADVICE) == "close_window"


@pytest.mark.parametrize("outage_days", [None, 2])
async def test_rain_warning_is_immediate_without_co2_or_recent_history(home, outage_days):
    await home.advance_time(0, 10)
    await add_room_with_contact(home, 600 if outage_days else "unavailable")
    if outage_days:
        await home.hass.config_entries.async_unload(home.entry.entry_id)
        await home.advance_time(outage_days * 1440)
        home.set_state(CO2, "unavailable")
        await home.hass.config_entries.async_setup(home.entry.entry_id)
    await open_window_in_rain(home)
    assert home.get_state(ADVICE) == "close_window"


async def test_quiet_hours_follow_time_zone(home):
    async def get_max_fan_percentage():
        response = (await home.call_action("recommend_ventilation"))["rooms"][0]
        return max(option["fan"] for option in (response["best"], *response["alternatives"]))

    home.set_state(CO2, 1800)
    home.set_state("fan.supply", "off", percentage=0, percentage_step=1, supported_features=1)
    await home.add_room(fans=[{"entity_id": "fan.supply", "role": "outdoor_air"}])
    assert await get_max_fan_percentage() == 100
    # 09:00 UTC is 23:00 in Honolulu.
    await home.hass.config.async_update(time_zone="Pacific/Honolulu")
    await home.wait_until_idle()
    assert await get_max_fan_percentage() == 67


@pytest.mark.parametrize("days", [1, 1096])
async def test_advice_resumes_after_clock_was_ahead(home, days):
    home.set_state(CO2, 1500)
    await home.add_room()
    await home.advance_time(days * 1440)
    await home.feed_readings({CO2: [1510]})
    await home.call_action("window_opened", minutes=10)
    assert home.get_state(ADVICE) == "keep_open"

    home.freezer.move_to(dt_util.utcnow() - timedelta(days=days))
    home.get_room().async_schedule_step()
    await home.wait_until_idle()
    await home.run_fix_flow("clock_behind_rooms", {})
    await home.feed_readings({CO2: [1520, 1530]})
    assert home.get_state(ADVICE) == "open_window"
