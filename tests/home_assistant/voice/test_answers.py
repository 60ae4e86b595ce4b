import re
from dataclasses import replace

import pytest
from homeassistant.core import Context
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers import intent, llm
from homeassistant.setup import async_setup_component
from homeassistant.util.unit_system import US_CUSTOMARY_SYSTEM
from pytest_homeassistant_custom_component.common import MockUser

from custom_components.unstuffy.engine.core.quantities import Quantity
from custom_components.unstuffy.engine.detection.faults.sensor_faults import FaultKind, Faults
from tests.home_assistant.helpers import add_device
from tests.home_assistant.notifications.phones import CONTACT, WINDOW, create_anomalies, patch_state
from tests.home_assistant.voice.automations import add_area_room, converse, expose_entities, use_blueprint


@pytest.fixture
async def house(home):
    """A stuffy bedroom and a fresh study, both exposed."""
    assert await async_setup_component(home.hass, "homeassistant", {})
    assert await async_setup_component(home.hass, "conversation", {})
    home.set_state(WINDOW, "off")
    await add_area_room(home, "Bedroom", co2=1500, sources=CONTACT)
    await add_area_room(home, "Office", "Study", co2=450, meter="sensor.study_co2")
    expose_entities(home, "sensor.bedroom_advice", "sensor.study_advice", "sensor.co2")
    return home


async def get_answer(home, question, room=None, user=None, **data):
    context = Context(user_id=user and user.id)
    data = {"question": question, "room": room, **data}
    return (await home.hass.services.async_call("unstuffy", "answer", data, True, context, None, True))[
        "speech"
    ]


async def test_blueprint_sentences_are_answered(house):
    await use_blueprint(house, "assist")
    for language, sentence, expected in (
        ("en", "How is the air in the bedroom?", r"Bedroom: The air is stuffy: open .*\. CO2 is 1500 ppm\."),
        ("en", "how's the air quality in my office", r"Study: The air is fine\."),
        ("en", "Should I open a window?", r"Bedroom: Yes\. .* Study: There is no need\. The air is fine\."),
        ("en", "should we open the bedroom window", r"Bedroom: Yes\. The air is stuffy: [^:]*"),
        ("en", "When will it get stuffy?", r"Bedroom: It is stuffy already\. Study: .*"),
        ("en", "when will the study get stuffy", r"Study: It should not get stuffy in the next two hours\."),
        ("en", "how is the air in the cellar", r"I know of no such room\. .*: Bedroom, Study\."),
        (
            "de",
            "Wie ist die Luft im Bedroom?",
            r"Bedroom: Die Luft ist verbraucht.* CO2 liegt bei 1500 ppm\.",
        ),
        ("de", "Soll ich in der Study lüften?", r"Study: Das ist nicht nötig\. Die Luft ist in Ordnung\."),
        ("de", "Soll ich das Fenster im Bedroom öffnen?", r"Bedroom: Ja\. .*"),
        ("de", "Wann wird es stickig?", r"Bedroom: Die Luft ist schon verbraucht\. Study: .*"),
    ):
        assert re.fullmatch(expected, answer := await converse(house, sentence, language)), answer


async def test_blueprint_passes_device_and_user(house):
    await add_area_room(house, "1.10")
    await add_area_room(house, "{{ 7 * 7 }} <b>")
    expose_entities(house, "sensor.1_10_advice", "sensor.7_7_b_advice")
    await use_blueprint(house, "assist")
    satellite = add_device(house.hass, "satellite", "Office")
    assert (
        await converse(house, "how is the air in here", device_id=satellite.id) == "Study: The air is fine."
    )
    assert (await converse(house, "how is the air in 1.10")).startswith("1.10: ")
    all_rooms = await converse(house, "how is the air")
    assert "｛｛ 7 ＊ 7 ｝｝ ＜b＞: " in all_rooms
    assert all_rooms.endswith("Other rooms, none of them more pressing: 1.")
    guest = MockUser().add_to_hass(house.hass)
    guest.mock_policy({"entities": {"entity_ids": {"sensor.study_advice": True}}})
    assert await converse(house, "how is the air", user=guest) == "Study: The air is fine."


async def test_hidden_room_is_answered_like_missing_room(house):
    expose_entities(house, "sensor.bedroom_advice", exposed=False)
    assert await get_answer(house, "air", "bedroom") == await get_answer(house, "air", "cellar")
    assert "Bedroom" not in await get_answer(house, "air", "cellar") + await get_answer(house, "window")
    expose_entities(house, "sensor.study_advice", exposed=False)
    assert (await get_answer(house, "air")).startswith("I cannot see any room")


async def test_asked_by_grants_no_additional_access(house, hass_admin_user):
    guest = MockUser().add_to_hass(house.hass)
    guest.mock_policy({"entities": {"entity_ids": {"sensor.bedroom_advice": True}}})
    answer = await get_answer(house, "air", user=guest, asked_by=hass_admin_user.id)
    assert answer.startswith("Bedroom: ")
    assert "Study" not in answer
    assert "ppm" not in answer
    assert (await get_answer(house, "air", asked_by="nobody")).startswith("I cannot see any room")


async def test_rooms_match_aliases_floors_and_device_names(house):
    hass = house.hass
    floor = fr.async_get(hass).async_create("Top floor")
    ar.async_get(hass).async_update("office", aliases={"Den"}, floor_id=floor.floor_id)
    dr.async_get(hass).async_update_device(house.get_room().device_id, name_by_user="Library")
    er.async_get(hass).async_update_entity("sensor.study_advice", aliases=["Cave"])
    for name in ("den", "the den", "the top floor", "LIBRARY", "cave"):
        assert await get_answer(house, "air", name) == "Study: The air is fine."


async def test_readings_events_and_faults_require_exposed_sources(house):
    house.hass.config.units = US_CUSTOMARY_SYSTEM
    for entity_id, value in (("sensor.temperature", 20), ("sensor.humidity", 45), ("sensor.pm25", 4)):
        house.set_state(entity_id, value)
    room = await house.add_room(
        "Hall", {name: [f"sensor.{name}"] for name in ("temperature", "humidity", "pm25")}
    )
    patch_state(room, anomalies=create_anomalies(), faults=Faults({Quantity.PM25: FaultKind.STUCK}))
    expose_entities(house, "sensor.hall_advice", "sensor.temperature")
    assert re.fullmatch(r"Hall: [^.]*\. It is 68 degrees\.", await get_answer(house, "air", "hall"))
    expose_entities(house, "sensor.pm25")
    assert "Much dust. PM2.5 sensor: stuck at one value." in await get_answer(house, "air", "hall")
    assert await get_answer(house, "stuffy", "hall") == "Hall: I cannot tell without a CO2 reading."


async def test_estimates_and_uncertainty_are_stated(house):
    room = house.get_room("Bedroom")
    state = room.data
    patch_state(
        room,
        frame=state.frame.drop_quantities(["co2"]).with_estimates({"co2": 903}),
        forecast=replace(state.forecast, minutes_to_limit=23, is_unreliable=True),
    )
    assert (await get_answer(house, "air", "bedroom")).endswith("CO2 is 900 ppm. That is an estimate.")
    assert (await get_answer(house, "stuffy", "bedroom")).startswith(
        "Bedroom: It may get stuffy in about 25 minutes. That is uncertain"
    )
    room.data = None
    assert (await get_answer(house, "air")).endswith("Bedroom: There is nothing to tell yet.")


async def test_window_answer_follows_advice(house):
    house.set_state(WINDOW, "on")
    await house.wait_until_idle()
    assert (await get_answer(house, "window", "bedroom")).startswith("Bedroom: It is open already. ")
    await house.hass.services.async_call("switch", "turn_on", {"entity_id": "switch.home_smoke_day"}, True)
    await house.wait_until_idle()
    assert (await get_answer(house, "window", "study")).startswith("Study: No. There is smoke")
    await house.hass.services.async_call("switch", "turn_off", {"entity_id": "switch.home_smoke_day"}, True)
    house.set_state("sensor.study_co2", "unavailable")
    await house.advance_time(20)
    assert await get_answer(house, "window", "study") == "Study: There are no readings to judge the air by."


async def test_intents_answer_directly_and_as_llm_tools(house):
    hass = house.hass
    slots = {"area": {"value": "Office"}}
    response = await intent.async_handle(hass, "test", "UnstuffyGetAir", slots, language="de")
    assert response.speech["plain"]["speech"] == "Study: Die Luft ist in Ordnung. CO2 liegt bei 450 ppm."

    assert await async_setup_component(hass, "llm", {})
    context = llm.LLMContext("test", Context(), "en", "conversation", None)

    async def get_tools():
        api = await llm.async_get_api(hass, "assist", context)
        return {tool.name: tool for tool in api.tools if tool.integration == "unstuffy"}

    async def call_tool(name, **arguments):
        return (
            await (await get_tools())[name].async_call(hass, llm.ToolInput(name, arguments), context)
        ).data

    assert [tool.annotations.read_only for tool in (await get_tools()).values()] == [True] * 3
    result = await call_tool("unstuffy__UnstuffyGetWindowAdvice", room="Bedroom", area="")
    assert result["speech"]["plain"]["speech"].startswith("Bedroom: Yes.")
    expose_entities(house, "sensor.bedroom_advice", exposed=False)
    assert (await call_tool("unstuffy__UnstuffyGetStuffyTime", room="Bedroom"))["data"][
        "code"
    ] == "no_valid_targets"
    expose_entities(house, "sensor.study_advice", exposed=False)
    assert await get_tools() == {}


@pytest.mark.parametrize("has_readings", [False, True])
async def test_unknown_advice_is_never_answered_as_fine(house, has_readings):
    house.set_state("sensor.temperature", 21)
    if has_readings:
        await house.add_room("Hall", {"temperature": ["sensor.temperature"]})
    else:
        await add_area_room(house, "Hall", co2=450, meter="sensor.hall_co2")
        house.hass.states.async_remove("sensor.hall_co2")
        await house.advance_time(20)
    expose_entities(house, "sensor.hall_advice")
    assert house.get_state("sensor.hall_advice") == "unknown"
    for question in ("air", "window", "stuffy"):
        assert not re.search(r"fine|no need|No\.|should not", await get_answer(house, question, "hall"))
    assert re.findall(r"Bedroom|Hall|Study", await get_answer(house, "air")) == ["Bedroom", "Hall", "Study"]
