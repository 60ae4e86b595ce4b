"""Notifications and snoozes after clock jumps and power cuts."""

import copy
from datetime import timedelta

import pytest
from homeassistant.util import dt as dt_util

from tests.home_assistant.notifications.phones import (
    AIR,
    CLOSE,
    CONTACT,
    URGENT,
    WINDOW,
    Phone,
    set_reading,
    set_up_home,
    wait_for_delivery,
)

SMOKE = "sensor.outdoor_pm25"
DAYS_AHEAD = [1, 1096]


async def hold_co2(home, ppm, minutes):
    await home.feed_readings({"sensor.co2": [ppm + 7 * (step % 3) for step in range(minutes // 5)]})
    await wait_for_delivery(home)


async def set_clock_back(home, days):
    home.freezer.move_to(dt_util.utcnow() - timedelta(days=days))
    home.get_room().async_schedule_step()
    await home.wait_until_idle()
    await home.run_fix_flow("clock_behind_rooms", {})
    # Unlike a real monotonic clock, the frozen one moves back too, which postpones all running timers.
    await home.reload()


async def cut_power(home, hass_storage, clock_error=timedelta()):
    """Restart with only what was stored before the stop."""
    stored = copy.deepcopy(hass_storage)
    assert await home.hass.config_entries.async_unload(home.entry.entry_id)
    hass_storage.clear()
    hass_storage.update(stored)
    home.freezer.move_to(dt_util.utcnow() + clock_error)
    assert await home.hass.config_entries.async_setup(home.entry.entry_id)
    await home.wait_until_idle()


def get_snooze_minutes(home):
    return (home.get_room().rate_limiter.snoozed_until - dt_util.utcnow().timestamp()) / 60


async def cause_prompt(home):
    await hold_co2(home, 1500, 15)
    await hold_co2(home, 500, 15)


async def cause_reminder(home):
    home.set_state(WINDOW, "on")
    await hold_co2(home, 480, 25)
    await set_reading(home, WINDOW, "off")


async def cause_warning(home):
    home.set_state(WINDOW, "on")
    await set_reading(home, SMOKE, 200)
    home.set_state(WINDOW, "off")
    await set_reading(home, SMOKE, 5)


@pytest.mark.parametrize("days", DAYS_AHEAD)
@pytest.mark.parametrize(
    ("cause_alert", "title"), [(cause_prompt, AIR), (cause_reminder, CLOSE), (cause_warning, URGENT)]
)
async def test_alerts_resume_after_clock_was_ahead(home, days, cause_alert, title):
    phone = Phone(home)
    home.set_state(SMOKE, 5)
    home.set_state("sensor.outdoor_temperature", 8)
    building = {"sources": {"outdoor_pm25": SMOKE, "outdoor_temperature": "sensor.outdoor_temperature"}}
    await set_up_home(home, phone, co2=500, building=building, room={"sources": CONTACT})
    await home.advance_time(days * 1440)
    home.set_state("sensor.outdoor_temperature", 8.1)
    await hold_co2(home, 500, 10)
    await cause_alert(home)
    assert phone.alerts == [title]
    await set_clock_back(home, days)
    await hold_co2(home, 500, 10)
    await cause_alert(home)
    assert phone.alerts == [title] * 2


async def test_source_that_became_unavailable_while_clock_was_ahead_delays_nothing(home):
    phone = Phone(home)
    home.set_state("sensor.humidity", 45)
    await set_up_home(home, phone, co2=500, room={"sources": CONTACT | {"humidity": ["sensor.humidity"]}})
    await home.advance_time(1440)
    await set_reading(home, "sensor.humidity", "unavailable")
    await set_clock_back(home, 1)
    await hold_co2(home, 1500, 20)
    assert phone.alerts == [AIR]


@pytest.mark.parametrize("days", DAYS_AHEAD)
@pytest.mark.parametrize("is_set_while_ahead", [False, True])
async def test_snooze_keeps_remaining_length_after_clock_was_ahead(home, days, is_set_while_ahead):
    phone = Phone(home)
    await set_up_home(home, phone, co2=500)
    if not is_set_while_ahead:
        await home.call_action("snooze", minutes=60)
    await home.advance_time(days * 1440)
    if is_set_while_ahead:
        await home.call_action("snooze", minutes=60)
    await hold_co2(home, 500, 20)
    await set_clock_back(home, days)
    assert get_snooze_minutes(home) == pytest.approx(40, abs=1)
    await hold_co2(home, 1500, 35)
    assert phone.alerts == []
    await hold_co2(home, 1500, 10)
    assert phone.alerts == [AIR]


async def test_snooze_without_targets_survives_immediate_power_cut(home, hass_storage):
    await set_up_home(home)
    await home.call_action("snooze", minutes=120)
    await cut_power(home, hass_storage)
    assert get_snooze_minutes(home) == 120


async def test_snooze_survives_correction_during_power_cut(home, hass_storage):
    await set_up_home(home)
    await home.advance_time(1096 * 1440)
    await home.call_action("snooze", minutes=120)
    await hold_co2(home, 1500, 30)
    await cut_power(home, hass_storage, timedelta(days=-1096))
    assert get_snooze_minutes(home) == pytest.approx(90, abs=1)


async def test_snooze_survives_boot_with_clock_behind(home, hass_storage):
    await set_up_home(home)
    await home.call_action("snooze", minutes=120)
    await hold_co2(home, 1500, 30)
    await cut_power(home, hass_storage, timedelta(hours=-3))
    await home.advance_time(3 * 60 + 5)
    assert get_snooze_minutes(home) == pytest.approx(85, abs=1)


async def test_version_1_rate_limiter_of_room_archive_is_imported_once(home, hass_storage):
    await set_up_home(home)
    version_1 = {"showing": None, "snoozed_until": dt_util.utcnow().timestamp() + 5400, "warned_of": []}
    version_1 |= dict.fromkeys(("day", "asked_today", "asked_at", "unanswered", "reminded_at", "shown_at"), 0)
    # The archive's migration leaves it there.
    home.get_room().persistent_data["rate_limiter"] = version_1 | {"reminded_urgently": False}
    await home.reload()
    assert get_snooze_minutes(home) == 90
    await home.call_action("snooze", minutes=0)
    await cut_power(home, hass_storage)
    assert get_snooze_minutes(home) == 0
