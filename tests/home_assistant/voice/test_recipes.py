"""Runs the automations in the manual."""

import asyncio
import re
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
import yaml
from homeassistant.util import dt as dt_util
from pytest_homeassistant_custom_component.common import async_fire_time_changed, async_mock_service

from custom_components.unstuffy.engine.core.quantities import Quantity
from custom_components.unstuffy.engine.detection.faults.sensor_faults import FaultKind, Faults
from custom_components.unstuffy.engine.risk.estimate import RiskLevel
from tests.home_assistant.actuators.equipment import Fan, add_test_entity
from tests.home_assistant.notifications.phones import (
    CONTACT,
    WINDOW,
    create_anomalies,
    patch_state,
    set_reading,
)
from tests.home_assistant.voice.automations import REPOSITORY, add_area_room, set_up_automations


def load_automations(page):
    text = (REPOSITORY / "docs/guides" / page).read_text(encoding="utf-8")
    blocks = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", text, re.DOTALL))
    return [block for block in blocks if "triggers" in block]


RECIPES = {recipe["alias"].lower().replace(" ", "_"): recipe for recipe in load_automations("recipes.md")}
[WEEKLY_PAGE] = load_automations("history.md")


@pytest.fixture
def recipe(request):
    """The recipe that the test is named after."""
    return RECIPES[request.node.originalname.removeprefix("test_")]


@pytest.fixture
def expected_lingering_timers():
    """Home Assistant leaves a time trigger's timer running when it stops."""
    return True


def test_every_recipe_has_a_test():
    assert {f"test_{name}" for name in RECIPES} <= set(globals())


def get_field(calls, field):
    return [call.data[field] for call in calls]


async def test_air_traffic_light(home, recipe):
    on, off = (async_mock_service(home.hass, "light", action) for action in ("turn_on", "turn_off"))
    home.set_state(WINDOW, "off")
    await add_area_room(home, "Classroom", co2=500, sources=CONTACT)
    await set_up_automations(home, recipe)
    await set_reading(home, "sensor.co2", 1500, minutes=10)
    await set_reading(home, WINDOW, "on")
    await home.feed_readings({"sensor.co2": [1100, 800, 600, 500, 470]})
    await set_reading(home, WINDOW, "off")
    assert (get_field(on, "color_name"), len(off)) == (["red", "blue"], 2)


async def test_warn_before_it_gets_stuffy(home, recipe):
    calls = async_mock_service(home.hass, "notify", "send_message")
    await add_area_room(home, "Classroom", co2=450)
    await set_up_automations(home, recipe)
    await home.feed_readings({"sensor.co2": range(450, 990, 75)})
    [message] = get_field(calls, "message")
    assert re.fullmatch(r"Classroom: It may get stuffy in about (5|10|15) minutes\.", message)


@pytest.mark.parametrize(("co2", "speed"), [(1200, 100), (430, 0)])
async def test_air_before_the_first_lesson(home, recipe, co2, speed):
    home.freezer.move_to("2031-01-07 07:38:00+00:00")
    fan = await add_test_entity(home, Fan())
    fans = [{"entity_id": "fan.unit", "role": "outdoor_air"}]
    await add_area_room(home, "Classroom", co2=co2, fans=fans, control={"fans": True})
    await set_up_automations(home, recipe)
    await home.advance_time(2, 1)
    assert fan.percentage == speed
    await home.advance_time(21)
    assert fan.percentage == 0


async def test_purify_at_high_risk(home, recipe):
    on, off = (async_mock_service(home.hass, "fan", action) for action in ("turn_on", "turn_off"))
    room = await add_area_room(home, "Classroom", co2=450)
    await set_up_automations(home, recipe)
    patch_state(room, risk=replace(room.data.risk, level=RiskLevel.HIGH))
    # `wait_until_idle` would wait for the delay.
    for _ in range(10):
        await asyncio.sleep(0)
    assert (len(on), len(off)) == (1, 0)
    async_fire_time_changed(home.hass, dt_util.utcnow() + timedelta(hours=2, seconds=1))
    await home.wait_until_idle()
    assert get_field(off, "entity_id") == [["fan.purifier"]]


async def test_unusual_air_in_an_empty_house(home, recipe):
    calls = async_mock_service(home.hass, "notify", "mobile_app_my_phone")
    room = await add_area_room(home, "Kitchen", co2=450)
    await set_up_automations(home, recipe)
    for people in (1, 0):
        home.set_state("zone.home", people)
        patch_state(room, anomalies=create_anomalies(start=people))
        await home.wait_until_idle()
    assert get_field(calls, "message") == ["Kitchen: Much dust."]


async def test_list_faulty_sensors(home, recipe):
    calls = async_mock_service(home.hass, "todo", "add_item")
    room = await add_area_room(home, "Gym", co2=450)
    await set_up_automations(home, recipe)
    for _ in range(2):
        patch_state(room, faults=Faults({Quantity.CO2: FaultKind.STUCK}))
        await home.wait_until_idle()
    assert get_field(calls, "item") == ["Gym: CO₂ sensor: stuck at one value"]


async def test_follow_the_smoke_warning(home, recipe):
    await add_area_room(home, "Study", co2=1500)
    await set_up_automations(home, recipe)
    for warning, advice in (("on", "keep_closed"), ("unavailable", "keep_closed"), ("off", "open_window")):
        await set_reading(home, "binary_sensor.smoke_warning", warning)
        assert home.get_state("sensor.study_advice") == advice


async def test_stuffiest_rooms_of_the_week(home, recipe):
    calls = async_mock_service(home.hass, "notify", "send_message")
    home.freezer.move_to("2031-01-10 14:25:00+00:00")
    await add_area_room(home, "Gym", co2=500, meter="sensor.gym_co2")
    await add_area_room(home, "Store", meter="sensor.missing")
    await add_area_room(home, "Classroom", co2=1500)
    await set_up_automations(home, recipe)
    # Fresh again well before 15:00, when the trigger and a room's step come in either order.
    await home.feed_readings({"sensor.co2": [1510, 1520, 1530, 1540, 1550, 800, 790]})
    assert get_field(calls, "message") == ["Classroom: 0.5 h"]


async def test_weekly_report_example(home):
    home.freezer.move_to("2031-01-10 15:55:00+00:00")
    await add_area_room(home, "Classroom", co2=1500)
    await set_up_automations(home, WEEKLY_PAGE)
    await home.advance_time(5, 1)
    page = Path(home.hass.config.path("unstuffy", "week.html"))
    assert "Classroom" in await home.hass.async_add_executor_job(page.read_text)
