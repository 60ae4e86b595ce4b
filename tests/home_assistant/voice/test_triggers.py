from dataclasses import replace

import probatio
import pytest
from homeassistant.core import State
from homeassistant.helpers import condition, trigger
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers.translation import async_get_translations
from pytest_homeassistant_custom_component.common import async_mock_service, mock_restore_cache

from custom_components.unstuffy.automation.checks import CHECKS
from custom_components.unstuffy.engine.core.quantities import Quantity
from custom_components.unstuffy.engine.detection.anomalies.events import Anomalies, EventKind
from custom_components.unstuffy.engine.detection.faults.sensor_faults import FaultKind, Faults
from custom_components.unstuffy.engine.planning.advice import Action
from custom_components.unstuffy.engine.risk.estimate import RiskLevel
from tests.home_assistant.notifications.phones import (
    CONTACT,
    WINDOW,
    create_anomalies,
    patch_state,
    set_reading,
)
from tests.home_assistant.voice.automations import add_area_room, set_up_automations, use_blueprint


async def attach_trigger(home, name, variables, target=None, **options):
    """Return the calls of an automation that passes on some of its trigger's variables."""
    calls = async_mock_service(home.hass, "test", "fired")
    config = {"trigger": f"unstuffy.{name}", "options": options} | ({"target": target} if target else {})
    action = {"action": "test.fired", "data": {key: f"{{{{ trigger.{key} }}}}" for key in variables.split()}}
    await set_up_automations(home, {"triggers": [config], "actions": [action], "mode": "queued"})
    return calls


def get_variables(calls):
    return [tuple(call.data.values()) for call in calls]


async def check_condition(home, name, target=None, **options):
    config = {"condition": f"unstuffy.{name}", "options": options} | ({"target": target} if target else {})
    validated = await condition.async_validate_condition_config(home.hass, config)
    return (await condition.async_from_config(home.hass, validated)).async_check()


async def test_advice_fires_once_per_change_in_targeted_rooms(home):
    home.set_state(WINDOW, "off")
    await add_area_room(home, "Study", co2=500, sources=CONTACT)
    den = await add_area_room(home, "Den", sources=CONTACT)
    calls = await attach_trigger(home, "advice_changed", "room advice", {"area_id": "study"})
    await set_reading(home, "sensor.co2", 1500, minutes=10)
    await set_reading(home, "sensor.co2", 1510, minutes=5)
    assert get_variables(calls) == [("Study", "open_window")]
    dr.async_get(home.hass).async_update_device(den.device_id, area_id="study")
    await set_reading(home, WINDOW, "on")
    assert sorted(get_variables(calls)[1:]) == [("Den", "keep_open"), ("Study", "keep_open")]


async def test_start_reload_and_outage_do_not_fire(home):
    await home.add_building()
    calls = await attach_trigger(home, "advice_changed", "advice")
    await add_area_room(home, "Study", co2=1500)
    await home.reload()
    await set_reading(home, "sensor.co2", "unavailable")
    await set_reading(home, "sensor.co2", 1500, minutes=20)
    await set_reading(home, "sensor.co2", 1510, minutes=10)
    assert calls == []
    await home.call_action("window_opened")
    await home.hass.services.async_call("automation", "turn_off", {"entity_id": "all"}, True)
    await home.call_action("window_closed")
    assert get_variables(calls) == [("keep_open",)]


async def test_only_urgent_filters_advice(home):
    home.set_state(WINDOW, "on")
    await add_area_room(home, "Study", co2=1500, sources=CONTACT)
    calls = await attach_trigger(home, "advice_changed", "advice hazard", only_urgent=True)
    assert not await check_condition(home, "is_advised", only_urgent=True)
    await home.hass.services.async_call("switch", "turn_on", {"entity_id": "switch.home_smoke_day"}, True)
    await home.wait_until_idle()
    assert get_variables(calls) == [("close_window", "smoke")]
    assert await check_condition(home, "is_advised", advice="close_window", only_urgent=True)


async def test_limit_fires_once_before_crossing(home):
    await add_area_room(home, "Study", co2=450)
    await home.feed_readings({"sensor.co2": [452, 449, 451]})
    calls = await attach_trigger(home, "limit_approaching", "minutes limit")
    assert not await check_condition(home, "is_limit_near")
    await home.feed_readings({"sensor.co2": range(520, 990, 70)})
    [(minutes, limit)] = get_variables(calls)
    assert 0 < minutes <= 30
    assert limit == 1000
    await home.feed_readings({"sensor.co2": [1020, 1080]})
    assert len(calls) == 1
    assert await check_condition(home, "is_limit_near", minutes=0)


async def test_risk_rearms_only_after_delay(home):
    room = await add_area_room(home, "Study", co2=450)
    calls = await attach_trigger(home, "risk_rose", "level", level="elevated")
    for level in (RiskLevel.ELEVATED, RiskLevel.LOW, RiskLevel.HIGH):
        patch_state(room, risk=replace(room.data.risk, level=level))
        assert await check_condition(home, "is_risk_raised") == (level is RiskLevel.HIGH)
    await home.advance_time(20)
    patch_state(room, risk=replace(room.data.risk, level=RiskLevel.HIGH))
    await home.wait_until_idle()
    assert get_variables(calls) == [("elevated",), ("high",)]


async def test_each_selected_event_fires_once(home):
    room = await add_area_room(home, "Study", "<i>Study</i>", co2=450)
    calls = await attach_trigger(home, "air_event", "room kind message", kinds=["particles"])
    for anomalies in (
        create_anomalies(EventKind.LIGHT),
        create_anomalies(),
        create_anomalies(),
        Anomalies(),
        create_anomalies(start=2000),
    ):
        patch_state(room, anomalies=anomalies)
    await home.wait_until_idle()
    assert get_variables(calls) == [("＜i＞Study＜/i＞", "particles", "Much dust.")] * 2
    assert await check_condition(home, "has_air_event")
    assert not await check_condition(home, "has_air_event", kinds="fumes")


async def test_condition_behavior_and_unknown_rooms(home):
    study = await add_area_room(home, "Study", co2=450)
    await add_area_room(home, "Den", meter="sensor.missing")
    patch_state(study, faults=Faults({Quantity.CO2: FaultKind.STUCK}))
    assert await check_condition(home, "has_sensor_fault")
    assert not await check_condition(home, "has_sensor_fault", behavior="all")
    assert await check_condition(
        home, "has_sensor_fault", {"entity_id": "sensor.study_advice"}, behavior="all"
    )
    assert not await check_condition(home, "has_sensor_fault", {"area_id": "nowhere"}, behavior="all")
    for name in ("is_advised", "is_limit_near", "is_risk_raised"):
        assert not await check_condition(home, name, {"area_id": "den"})


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("advice_changed", {"advice": "dance"}),
        ("limit_approaching", {"minutes": 500}),
        ("risk_rose", {"x": 1}),
    ],
)
async def test_invalid_options_are_rejected(home, name, options):
    with pytest.raises(probatio.Invalid):
        await trigger.async_validate_trigger_config(
            home.hass, [{"platform": f"unstuffy.{name}", "options": options}]
        )


async def test_editor_describes_every_option(home):
    await home.add_building()
    for helper, kind, extra_fields in ((trigger, "trigger", set()), (condition, "condition", {"behavior"})):
        described = await helper.async_get_all_descriptions(home.hass)
        texts = await async_get_translations(home.hass, "de", f"{kind}s", ["unstuffy"])
        for check in CHECKS:
            name = getattr(check, kind)
            fields = described[f"unstuffy.{name}"]["fields"]
            assert set(fields) == set(map(str, check.options)) | extra_fields
            assert all(f"component.unstuffy.{kind}s.{name}.fields.{field}.name" in texts for field in fields)
    for name, field, choices in (("is_advised", "advice", Action), ("has_air_event", "kinds", EventKind)):
        assert set(described[f"unstuffy.{name}"]["fields"][field]["selector"]["select"]["options"]) == set(
            choices
        )


async def test_announcement_blueprint_keeps_its_pause(home):
    spoken = async_mock_service(home.hass, "tts", "speak")
    announced = async_mock_service(home.hass, "assist_satellite", "announce")
    home.set_state(WINDOW, "off")
    await add_area_room(home, "Study", co2=500, sources=CONTACT)
    await use_blueprint(
        home, "announce", speakers=["media_player.a"], voice="tts.piper", satellites=["assist_satellite.b"]
    )
    await set_reading(home, "sensor.co2", 1500, minutes=10)
    await set_reading(home, WINDOW, "on")
    await set_reading(home, WINDOW, "off")
    assert home.get_state("sensor.study_advice") == "open_window"
    [call] = spoken
    assert call.data["message"].startswith("Study: The air is stuffy: open ")
    assert (call.data["entity_id"], call.data["media_player_entity_id"]) == (
        ["tts.piper"],
        ["media_player.a"],
    )
    assert [each.data["message"] for each in announced] == [call.data["message"]]


async def test_only_urgent_advice_is_announced_in_quiet_hours(home):
    announced = async_mock_service(home.hass, "assist_satellite", "announce")
    home.set_state(WINDOW, "off")
    await home.add_building(quiet_hours={"start": "08:00", "end": "12:00"})
    await add_area_room(home, "Study", co2=500, sources=CONTACT)
    await use_blueprint(home, "announce", rooms={"area_id": "study"}, satellites=["assist_satellite.b"])
    await set_reading(home, "sensor.co2", 1500, minutes=10)
    await set_reading(home, WINDOW, "on")
    await home.hass.services.async_call("switch", "turn_on", {"entity_id": "switch.home_smoke_day"}, True)
    await home.wait_until_idle()
    assert [each.data["message"] for each in announced] == [
        "Study: There is smoke or smog outside: close the window."
    ]


async def test_unknown_advice_neither_fires_nor_passes_as_none(home):
    await add_area_room(home, "Study", co2=1500)
    calls = await attach_trigger(home, "advice_changed", "advice")
    home.hass.states.async_remove("sensor.co2")
    await home.advance_time(20)
    assert home.get_state("sensor.study_advice") == "unknown"
    assert calls == []
    assert not await check_condition(home, "is_advised", advice="none")
    assert not await check_condition(home, "is_advised")


async def test_announcements_resume_after_clock_was_ahead(home):
    announced = async_mock_service(home.hass, "assist_satellite", "announce")
    await add_area_room(home, "Study", co2=500)
    last_run = State("automation.automation_0", "on", {"last_triggered": "2034-01-06T09:00:00+00:00"})
    mock_restore_cache(home.hass, [last_run])
    await use_blueprint(home, "announce", satellites=["assist_satellite.b"])
    assert home.hass.states.get(last_run.entity_id).attributes["last_triggered"].year == 2034
    await set_reading(home, "sensor.co2", 1500, minutes=10)
    assert len(announced) == 1


async def test_each_warning_fires_in_room_with_otherwise_unknown_advice(home):
    home.set_state(WINDOW, "off")
    home.set_state("binary_sensor.rain", "off")
    await home.add_building(sources={"rain": "binary_sensor.rain"})
    await home.add_room(sources={"window": [WINDOW]})
    calls = await attach_trigger(home, "advice_changed", "advice hazard", only_urgent=True)
    for _ in range(2):
        assert home.get_state("sensor.study_advice") == "unknown"
        home.set_state("binary_sensor.rain", "on")
        await set_reading(home, WINDOW, "on", minutes=5)
        home.set_state("binary_sensor.rain", "off")
        await set_reading(home, WINDOW, "off", minutes=5)
    assert get_variables(calls) == [("close_window", "rain")] * 2
