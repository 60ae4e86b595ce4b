"""Helpers that set up automations and blueprints, and send sentences to Assist."""

import shutil
from pathlib import Path

from homeassistant.components import conversation
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.core import Context
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.setup import async_setup_component

REPOSITORY = Path(__file__).parents[3]


async def set_up_automations(home, *automations):
    assert await async_setup_component(home.hass, "automation", {"automation": list(automations)})
    await home.wait_until_idle()
    assert [state.state for state in home.hass.states.async_all("automation")] == ["on"] * len(automations)


async def use_blueprint(home, name, **inputs):
    shutil.copytree(REPOSITORY / "blueprints", home.hass.config.path("blueprints"))
    await set_up_automations(home, {"use_blueprint": {"path": f"unstuffy/{name}.yaml", "input": inputs}})


async def add_area_room(home, area, name=None, co2=None, meter="sensor.co2", **data):
    if co2:
        home.set_state(meter, co2)
    area_id = ar.async_get(home.hass).async_get_or_create(area).id
    room = await home.add_room(name or area, **{"sources": {"co2": [meter]}} | data)
    # Moved afterwards, so that the area's name stays out of the entity IDs.
    dr.async_get(home.hass).async_update_device(room.device_id, area_id=area_id)
    return room


def expose_entities(home, *entity_ids, exposed=True):
    for entity_id in entity_ids:
        async_expose_entity(home.hass, "conversation", entity_id, exposed)


async def converse(home, text, language="en", user=None, device_id=None):
    context = Context(user_id=user and user.id)
    result = await conversation.async_converse(home.hass, text, None, context, language, device_id=device_id)
    return result.response.speech["plain"]["speech"]
