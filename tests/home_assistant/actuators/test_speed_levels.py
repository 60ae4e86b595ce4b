"""Modes count as speed levels only if their names are unambiguous or the user has confirmed them."""

import pytest
from homeassistant.components.fan import FanEntityFeature
from homeassistant.core import State
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component
from hypothesis import given, settings
from hypothesis import strategies as st

from custom_components.unstuffy.actuators.drivers import read_report
from tests.home_assistant.actuators.equipment import (
    SMOKE_DAY,
    Fan,
    add_room,
    add_test_entity,
    call_entity_action,
    get_status,
    hold_reading,
)

SELECT = "input_select.unit"
ISSUE_ID = f"ambiguous_modes_{SELECT}"
FLEXIT = ["Home", "Away", "High", "Fireplace"]
KOMFOVENT = ["standby", "away", "normal", "intensive", "boost", "kitchen", "fireplace", "holiday", "off"]
SYSTEMAIR = ["auto", "manual", "crowded", "refresh", "fireplace", "away", "holiday"]


async def add_select(home, options, initial):
    config = {"input_select": {"unit": {"options": options, "initial": initial}}}
    assert await async_setup_component(home.hass, "input_select", config)


def get_suggested_levels(form):
    (key,) = (key for key in form["data_schema"].schema if key == "speed_levels")
    return key.description["suggested_value"]


@pytest.mark.parametrize(
    ("options", "initial", "fastest", "slowest", "is_ambiguous"),
    [
        (FLEXIT, "Home", "High", "Away", True),
        (KOMFOVENT, "normal", "boost", "off", True),
        (SYSTEMAIR, "manual", "refresh", "away", True),
        (["Stufe 3", "Aus", "Stufe 10", "Stufe 1", "Automatik"], "Stufe 1", "Stufe 10", "Aus", False),
    ],
)
async def test_only_known_modes_are_selected(home, options, initial, fastest, slowest, is_ambiguous):
    await add_select(home, options, initial)
    await add_room(home, co2=1800, entity_id=SELECT)
    assert home.get_state(SELECT) == fastest
    await call_entity_action(home, SMOKE_DAY, "turn_on")
    assert home.get_state(SELECT) == slowest
    assert bool(home.get_issue(ISSUE_ID)) == is_ambiguous


@pytest.mark.parametrize(("options", "initial"), [(FLEXIT, "Away"), (["Cozy", "High"], "Cozy")])
async def test_smoke_never_selects_a_faster_mode(home, options, initial):
    await add_select(home, options, initial)
    await home.add_building()
    await call_entity_action(home, SMOKE_DAY, "turn_on")
    await add_room(home, co2=600, entity_id=SELECT)
    await hold_reading(home, "sensor.co2", 600)
    assert home.get_state(SELECT) == initial


async def test_repair_saves_levels_in_all_rooms(home):
    await add_select(home, ["Breeze", "Gale", "Low", "Fireplace"], "Fireplace")
    await add_room(home, co2=1800, entity_id=SELECT)
    await home.add_room("Den", fans=[{"entity_id": SELECT, "role": "outdoor_air"}])
    assert (home.get_state(SELECT), get_status(home)) == ("Fireplace", "failing")
    assert "fan" not in home.get_room().data.frame.latest
    assert get_suggested_levels(await home.run_fix_flow(ISSUE_ID)) == ["Low"]

    await home.run_fix_flow(ISSUE_ID, {"speed_levels": ["Low", "Breeze", "Gale"]})
    assert home.get_state(SELECT) == "Gale"
    assert home.get_room("Den").spec.ventilator.levels == pytest.approx((1 / 3, 2 / 3, 1))
    assert not home.get_issue(ISSUE_ID)

    await call_entity_action(home, SELECT, "set_options", options=["Low", "Breeze", "Storm"])
    await hold_reading(home, "sensor.co2", 1800, steps=1)
    assert home.get_issue(ISSUE_ID)


async def test_fan_form_suggests_and_saves_levels(home):
    await add_select(home, FLEXIT, "Home")
    await add_room(home, entity_id=SELECT, automatic=False)
    sources = {"co2": ["sensor.co2"], "fans": [SELECT]}
    assert get_suggested_levels(await home.reconfigure("sources", sources)) == ["Away", "Home", "High"]
    form = await home.reconfigure("sources", sources, {"speed_levels": ["Home", "High"]})
    assert (form["errors"], get_suggested_levels(form)) == ({"role": "no_role"}, ["Home", "High"])

    await home.reconfigure("sources", sources, {"role": "outdoor_air", "speed_levels": ["Home", "High"]})
    assert home.get_room().data.frame.latest["fan"] == 0.5
    assert not home.get_issue(ISSUE_ID)
    assert get_suggested_levels(await home.reconfigure("sources", sources)) == ["Home", "High"]


async def test_unknown_preset_has_no_speed(home):
    await add_test_entity(home, Fan(3, ["auto", "pet"], None, "pet"))
    await add_room(home, automatic=False)
    assert "fan" not in home.get_room().data.frame.latest


@pytest.mark.parametrize(
    ("speed_count", "expected"), [(0, ["purifier_100"]), (2, ["purifier_100", "purifier_50"])]
)
async def test_plans_use_only_real_levels(home, speed_count, expected):
    await add_test_entity(home, Fan(speed_count))
    home.set_state("sensor.pm25", 40)
    await add_room(home, co2=500, role="purifier", automatic=False, sources={"pm25": ["sensor.pm25"]})
    (result,) = (await home.call_action("recommend_ventilation"))["rooms"]
    plans = [option["plan"] for option in (result["best"], *result["alternatives"])]
    assert sorted(plan for plan in plans if plan.startswith("purifier")) == expected


async def test_levels_of_missing_entity_come_from_registry(home):
    er.async_get(home.hass).async_get_or_create(
        "fan",
        "test",
        "unit",
        suggested_object_id="unit",
        capabilities={"preset_modes": ["high", "low", "pet"]},
        supported_features=FanEntityFeature.PRESET_MODE,
    )
    await add_room(home, automatic=False)
    assert home.get_room().spec.ventilator.levels == (0.5, 1.0)
    assert home.get_issue("ambiguous_modes_fan.unit")


async def test_kitchen_with_only_pm25_controls_its_ventilator(home):
    fan = await add_test_entity(home, Fan())
    home.set_state("sensor.pm25", 4)
    await add_room(home, type="kitchen", sources={"pm25": ["sensor.pm25"]})
    await home.feed_readings({"sensor.pm25": [5, 4, 5, 150, 160]})
    assert (fan.is_on, get_status(home)) == (True, "model")
    await home.feed_readings({"sensor.pm25": [80, 40, 20, 8, 4, 3, 4]})
    assert not fan.is_on


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(
        st.sampled_from([*FLEXIT, *KOMFOVENT, *SYSTEMAIR]) | st.text(max_size=4), unique=True, min_size=1
    )
)
def test_each_level_reads_back_as_itself(options):
    levels = read_report(State(SELECT, "unknown", {"options": options}), None).levels
    for level, setting in levels.items():
        assert setting.mode.lower() not in ("fireplace", "holiday", "auto", "kitchen")
        assert read_report(State(SELECT, setting.mode, {"options": options}), None).setting.level == level
