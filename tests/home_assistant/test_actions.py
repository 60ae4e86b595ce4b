"""Targets and permissions, which all actions share."""

import pytest
from homeassistant.core import Context
from homeassistant.exceptions import ServiceValidationError, Unauthorized, UnknownUser
from homeassistant.helpers import area_registry as ar


@pytest.fixture(autouse=True)
async def rooms(home):
    ar.async_get(home.hass).async_create("Upstairs")
    home.set_state("sensor.co2", 700)
    await home.add_room("Study", area="upstairs")
    await home.add_room("Hall")


@pytest.mark.parametrize(
    ("target", "names"),
    [
        ({"area_id": "upstairs"}, ["Study"]),
        ({"entity_id": "sensor.hall_advice"}, ["Hall"]),
        ({"area_id": "upstairs", "entity_id": "sensor.hall_advice"}, ["Study", "Hall"]),
    ],
)
async def test_target_resolves_area_and_entity(home, target, names):
    assert [
        room["name"] for room in (await home.call_action("get_forecast", None, **target))["rooms"]
    ] == names


async def test_target_without_room_raises(home):
    with pytest.raises(ServiceValidationError, match="no running Unstuffy room"):
        await home.call_action("get_forecast", None, entity_id="sensor.co2")


async def test_room_without_readings_raises(home):
    await home.add_room("Attic", {"co2": ["sensor.missing"]})
    with pytest.raises(ServiceValidationError, match="Attic has no readings"):
        await home.call_action("get_forecast", "Attic")


async def test_read_only_user_can_read_but_not_control(home, hass_read_only_user):
    assert await home.call_action("get_forecast", user=hass_read_only_user)
    with pytest.raises(Unauthorized):
        await home.call_action("apply_ventilation", user=hass_read_only_user)


async def test_unknown_user_raises(home):
    target = {"device_id": home.get_room().device_id}
    with pytest.raises(UnknownUser):
        await home.hass.services.async_call(
            "unstuffy",
            "get_forecast",
            target,
            blocking=True,
            context=Context(user_id="gone"),
            return_response=True,
        )


async def test_action_waits_for_restarting_room(home, hass):
    room = home.get_room()
    target = {"device_id": room.device_id}

    room.async_update_config(co2_limit=1400)
    response = await hass.services.async_call("unstuffy", "get_forecast", target, True, return_response=True)

    assert response["rooms"][0]["limit"] == 1400


async def test_error_in_one_room_does_not_stop_others(home):
    dead = await home.add_room("Cellar", {"co2": ["sensor.missing"]})
    live = await home.add_room("Loft")

    response = await home.call_action("get_forecast", room=None, device_id=[dead.device_id, live.device_id])

    cellar, loft = response["rooms"]
    assert "Cellar" in cellar["error"]
    assert len(loft["forecast"]) == 24
