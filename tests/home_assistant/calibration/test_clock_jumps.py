"""A running test keeps its time axis when the wall clock jumps."""

from datetime import timedelta

import pytest
from homeassistant.util import dt as dt_util

from tests.home_assistant.calibration.helpers import call_for_room, compute_co2, feed_decay, get_notification

JUMPS = [timedelta(days=-400), timedelta(minutes=-7), timedelta(minutes=7), timedelta(days=400)]


@pytest.fixture
def jump_clock(home, monkeypatch):
    """Move the wall clock only. The freezer alone would move the event loop's monotonic clock too."""

    def jump(offset):
        get_loop_time = home.hass.loop.time
        home.freezer.move_to(dt_util.utcnow() + offset)
        monkeypatch.setattr(home.hass.loop, "time", lambda: get_loop_time() - offset.total_seconds())

    return jump


async def start_window_test(home, end_minute):
    home.set_state("sensor.co2", compute_co2(0))
    await home.add_room()
    await home.call_action("start_test", scenario="window")
    await feed_decay(home, range(2, end_minute + 1, 2))
    await home.wait_until_idle()


async def assert_complete_decay(home):
    """Check that the test has lasted 40 minutes, and that it yields the true rate from all of them."""
    await home.wait_until_idle()
    test = (await call_for_room(home, "get_test"))["test"]
    assert dt_util.utcnow().timestamp() - test["started"] == pytest.approx(40 * 60)
    response = await call_for_room(home, "finish_test")
    assert response["air_changes_per_hour"]["value"] == pytest.approx(4, rel=0.02)
    assert (response["fits"]["co2"]["end_minutes"], response["notes"]) == (40, [])


@pytest.mark.parametrize("offset", JUMPS, ids=str)
async def test_jump_during_test_and_later_restart_do_not_affect_result(home, jump_clock, offset):
    await start_window_test(home, 10)
    jump_clock(offset)
    await feed_decay(home, range(12, 21, 2))
    await home.reload()
    await feed_decay(home, range(22, 41, 2))
    await assert_complete_decay(home)


@pytest.mark.parametrize("offset", JUMPS[:2], ids=str)
async def test_restart_with_clock_behind_continues_after_last_sample(home, jump_clock, offset):
    await start_window_test(home, 10)
    await home.hass.config_entries.async_unload(home.entry.entry_id)
    jump_clock(offset)
    await home.hass.config_entries.async_setup(home.entry.entry_id)
    await home.wait_until_idle()
    await feed_decay(home, range(12, 21, 2))
    jump_clock(-offset)
    await feed_decay(home, range(22, 41, 2))
    await assert_complete_decay(home)


async def test_restart_with_clock_far_ahead_finishes_with_stored_samples(home, jump_clock):
    await start_window_test(home, 40)
    await home.hass.config_entries.async_unload(home.entry.entry_id)
    jump_clock(timedelta(days=400))
    await home.hass.config_entries.async_setup(home.entry.entry_id)
    await home.wait_until_idle()
    await home.advance_time(1)
    assert "The room uses this result" in get_notification(home)
    response = await call_for_room(home, "calibrate", scenario="window")
    assert response["air_changes_per_hour"]["value"] == pytest.approx(4, rel=0.02)


async def test_timeout_is_not_postponed_by_backward_jump(home, jump_clock):
    await start_window_test(home, 2)
    jump_clock(timedelta(days=-400))
    await home.advance_time(240)
    assert not home.get_room().calibration.is_testing
    assert "ran out of time" in get_notification(home)
