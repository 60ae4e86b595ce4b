"""Spikes, and sources that provide no readings."""

from datetime import timedelta

import numpy as np
import pytest
from homeassistant.core import CoreState
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from pytest_homeassistant_custom_component.components.recorder.common import async_wait_recording_done

from tests.home_assistant.helpers import add_device

ADVICE = "sensor.study_advice"
PROBLEM = "binary_sensor.study_sensor_problem"


async def get_co2_history(home):
    return await home.get_room().async_run(lambda engine: engine.history.get_values("co2").copy())


async def report_co2(home, value):
    await home.advance_time(1)
    home.set_state("sensor.co2", value)
    await home.wait_until_idle()


def get_problems(home):
    state = home.hass.states.get(PROBLEM)
    return state.state, state.attributes["faults"]


@pytest.mark.parametrize(
    ("value", "spike", "advice"),
    [(560, 39_900, "none"), (560, 9000, "none"), (1500, 60, "open_window"), (1500, 0, "open_window")],
)
async def test_spike_changes_neither_advice_nor_history(home, value, spike, advice):
    home.set_state("sensor.co2", value)
    await home.add_room()
    await home.feed_readings({"sensor.co2": [value + 1, value + 2] * 3})
    for reading in (spike, value, value + 1, value + 2, value, value + 1):
        await report_co2(home, reading)
        assert home.get_state(ADVICE) == advice
    assert await get_co2_history(home) == pytest.approx(value, abs=3)


@pytest.mark.parametrize("second_value", [4000, 4010])
async def test_confirmed_jump_updates_advice_at_once(home, second_value):
    home.set_state("sensor.co2", 560)
    await home.add_room()
    await home.feed_readings({"sensor.co2": [561, 562]})
    await report_co2(home, 4000)
    assert home.get_state(ADVICE) == "none"
    await report_co2(home, second_value)
    assert home.get_state(ADVICE) == "open_window"


async def test_jump_confirmed_after_a_duplicate_updates_advice_at_once(home):
    home.set_state("sensor.co2", 560)
    await home.add_room()
    await home.feed_readings({"sensor.co2": [561, 562]})
    await report_co2(home, 4000)
    home.set_state("sensor.co2", 4000)
    await report_co2(home, 4010)
    assert home.get_state(ADVICE) == "open_window"


async def test_recorded_spikes_are_dropped_and_not_confirmed_by_the_current_state(with_recorder, home):
    await home.feed_readings({"sensor.co2": [560, 561, 9000, 562, 563, 39_900]})
    await async_wait_recording_done(home.hass)
    await home.advance_time(2)
    await home.add_room()
    assert home.get_state(ADVICE) == "none"
    await home.feed_readings({"sensor.co2": [564, 565]})
    history = await get_co2_history(home)
    assert len(history) >= 8
    assert np.abs(history - 560).max() < 6


async def test_restart_does_not_confirm_a_withheld_spike(with_recorder, home):
    home.set_state("sensor.co2", 560)
    await home.add_room()
    await home.feed_readings({"sensor.co2": [561, 562]})
    await report_co2(home, 4900)
    await home.advance_time(4)
    await async_wait_recording_done(home.hass)
    await home.reload()
    assert home.get_state(ADVICE) != "open_window"
    await home.feed_readings({"sensor.co2": [563]})
    assert np.nanmax(await get_co2_history(home)) < 570


async def test_correction_does_not_hide_a_zero_error_code(home):
    home.set_state("sensor.temperature", 21)
    corrections = {"sensor.temperature": {"slope": 1.0, "intercept": 0.5}}
    await home.add_room(sources={"temperature": ["sensor.temperature"]}, corrections=corrections)
    await home.feed_readings({"sensor.temperature": [0] * 5})
    assert get_problems(home) == ("on", {"temperature": "impossible"})


@pytest.mark.parametrize("should_reload", [False, True])
@pytest.mark.parametrize("kind", ["missing", "moved", "unknown_unit"])
async def test_only_sensor_without_readings_is_a_problem(home, hass, kind, should_reload):
    meter = add_device(hass, "meter", "Study", ("sensor.co2", "carbon_dioxide"))
    home.set_state("sensor.co2", 700)
    await home.add_room(area="study")
    assert get_problems(home) == ("off", {})

    if kind == "missing":
        hass.states.async_remove("sensor.co2")
    elif kind == "moved":
        dr.async_get(hass).async_update_device(meter.id, area_id=ar.async_get(hass).async_create("Hall").id)
    else:
        home.set_state("sensor.co2", 700, unit_of_measurement="°C")
    await (home.reload() if should_reload else home.wait_until_idle())
    assert get_problems(home) == ("on", {"co2": kind})
    assert hass.states.get(PROBLEM).attributes["description"].startswith("CO₂ sensor: ")

    dr.async_get(hass).async_update_device(meter.id, area_id="study")
    home.set_state("sensor.co2", 710)
    await home.wait_until_idle()
    assert get_problems(home) == ("off", {})


async def test_missing_sensor_is_no_problem_while_another_measures_its_quantity(home):
    home.set_state("sensor.co2", 700)
    await home.add_room(sources={"co2": ["sensor.co2", "sensor.deleted_co2"]})
    assert get_problems(home) == ("off", {})


async def test_sensor_is_not_missing_before_home_assistant_has_started(home, hass):
    hass.set_state(CoreState.starting)
    await home.add_room()
    assert get_problems(home) == ("unknown", {})
    hass.set_state(CoreState.running)
    hass.bus.async_fire("homeassistant_started")
    await home.wait_until_idle()
    assert get_problems(home) == ("on", {"co2": "missing"})


@pytest.mark.parametrize("state", ["unavailable", "unknown", "jammed"])
async def test_long_unavailable_contact_raises_a_repair(home, state):
    home.set_state("sensor.co2", 700)
    home.set_state("sensor.window", state)
    await home.add_room(sources={"co2": ["sensor.co2"], "window": ["sensor.window"]})
    await home.advance_time(5 * 60)
    assert home.get_issue("source_unavailable") is None
    await home.reload()
    await home.advance_time(65)
    assert home.get_issue("source_unavailable").translation_placeholders["items"] == "- Study: sensor.window"

    home.set_state("sensor.window", "closed")
    await home.wait_until_idle()
    assert home.get_issue("source_unavailable") is None


async def test_long_unavailable_meter_is_a_problem_after_the_clock_was_ahead(home):
    home.freezer.tick(timedelta(days=400))
    home.set_state("sensor.co2", "unavailable")
    home.freezer.tick(timedelta(days=-400))
    await home.add_room()
    await home.advance_time(16)
    assert get_problems(home)[1] == {}
    await home.advance_time(6 * 60)
    assert get_problems(home) == ("on", {"co2": "unavailable"})


@pytest.mark.parametrize(
    ("state", "position", "expected"),
    [("closed", 1, 0), ("closed", 9, 0), ("open", 7, 0), ("open", 8, 0.08), ("closing", 50, 0.5)],
)
async def test_cover_near_its_end_position_is_closed(home, state, position, expected):
    home.set_state("cover.window", state, current_position=position)
    room = await home.add_room(sources={"window": ["cover.window"]})
    assert room.data.measured.latest == {"window": expected}
