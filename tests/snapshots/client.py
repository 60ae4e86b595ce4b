"""Operates and observes the integration through Home Assistant's public interfaces only."""

import json
from pathlib import Path

import probatio
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.components.persistent_notification import _async_get_or_create_notifications
from homeassistant.core import Context, SupportsResponse
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers.json import json_dumps
from homeassistant.helpers.translation import async_get_translations
from pytest_homeassistant_custom_component.common import CLIENT_ID

from tests.snapshots.comparison import read_columns, read_visible_text

DOMAIN = "unstuffy"


class Client:
    """An administrator's view of the integration. Rooms and buildings are addressed by name."""

    def __init__(self, home, user, create_websocket):
        self.home = home
        self.hass = home.hass
        self.user = user
        self.file_directory = Path(self.hass.config.path(DOMAIN))
        # The first form of each kind that a config flow has shown, by flow and step ID.
        self.forms = {}
        self._create_websocket = create_websocket

    @property
    def entries(self):
        return {entry.title: entry for entry in self.hass.config_entries.async_entries(DOMAIN)}

    @property
    def devices(self):
        registry = dr.async_get(self.hass)
        return {
            device.name: device
            for entry in self.entries.values()
            for device in dr.async_entries_for_config_entry(registry, entry.entry_id)
        }

    @property
    def rooms(self):
        """The config entry and the subentry of each room."""
        return {
            subentry.title: (entry, subentry)
            for entry in self.entries.values()
            for subentry in entry.get_subentries_of_type("room")
        }

    async def add_building(self, building):
        """Submit the form for a building, and cancel the room flow that follows it."""
        flows = self.hass.config_entries.flow
        result = await flows.async_init(DOMAIN, context={"source": "user"})
        result = await self._submit_forms("building", flows, result, [building])
        self.hass.config_entries.subentries.async_abort(result["next_flow"][1])

    async def add_room(self, building, *user_inputs):
        flows, handler = self.hass.config_entries.subentries, (self.entries[building].entry_id, "room")
        result = await flows.async_init(handler, context={"source": "user"})
        await self._submit_forms("room", flows, result, user_inputs)

    async def configure_building(self, building, step_id, user_input):
        flows = self.hass.config_entries.flow
        context = {"source": "reconfigure", "entry_id": self.entries[building].entry_id}
        result = await flows.async_init(DOMAIN, context=context)
        await self._submit_forms("building", flows, result, [{"next_step_id": step_id}, user_input])

    async def configure_room(self, room, step_id, user_input):
        flows, (entry, subentry) = self.hass.config_entries.subentries, self.rooms[room]
        context = {"source": "reconfigure", "subentry_id": subentry.subentry_id}
        result = await flows.async_init((entry.entry_id, "room"), context=context)
        await self._submit_forms("room", flows, result, [{"next_step_id": step_id}, user_input])

    async def _submit_forms(self, kind, flows, result, user_inputs):
        for user_input in user_inputs:
            self.forms.setdefault(f"{kind}.{result['step_id']}", serialize_form(result))
            result = await flows.async_configure(result["flow_id"], user_input)
        assert result["type"] == "create_entry" or result.get("reason") == "reconfigure_successful", result
        await self.home.wait_until_idle()
        return result

    async def enable_all_entities(self):
        registry = er.async_get(self.hass)
        for entry in self.entries.values():
            for entity in er.async_entries_for_config_entry(registry, entry.entry_id):
                registry.async_update_entity(entity.entity_id, disabled_by=None)
        # Home Assistant reloads the config entries 30 s after the last such change.
        await self.home.advance_time(0, 31)

    def expose_all_entities(self):
        """Expose all entities to Assist, as the `answer` action requires."""
        for entity_id in self.hass.states.async_entity_ids():
            async_expose_entity(self.hass, "conversation", entity_id, True)

    async def unload_entries(self):
        for entry in self.entries.values():
            assert await self.hass.config_entries.async_unload(entry.entry_id)
        await self.home.wait_until_idle()

    async def call_service(self, name, **data):
        """Call `domain.service` as the user, and return its response if it has one."""
        domain, service = name.split(".")
        has_response = self.hass.services.supports_response(domain, service) is not SupportsResponse.NONE
        response = await self.hass.services.async_call(
            domain, service, data, True, Context(user_id=self.user.id), return_response=has_response
        )
        await self.home.wait_until_idle()
        return response

    async def call_action(self, action, room=None, /, **data):
        """Return an action's response, or its error as the user reads it."""
        target = {"device_id": self.devices[room].id} if room else {}
        try:
            return await self.call_service(f"{DOMAIN}.{action}", **target, **data)
        except HomeAssistantError as error:
            return {"raised": await self._translate_error(error)}

    async def _translate_error(self, error):
        texts = await async_get_translations(self.hass, self.hass.config.language, "exceptions", [DOMAIN])
        template = texts[f"component.{DOMAIN}.exceptions.{error.translation_key}.message"]
        return template.format(**error.translation_placeholders or {})

    async def set_switch(self, device, service):
        """Call `turn_on` or `turn_off` on a device's only switch, whose ID depends on the language."""
        [entity_id] = [each.entity_id for each in self._get_entities(device) if each.domain == "switch"]
        await self.call_service(f"switch.{service}", entity_id=entity_id)

    async def export_history(self, room):
        response = await self.call_action("export_history", room, file="export.csv", overwrite=True)
        return {"response": response} | read_columns(self.file_directory / "export.csv")

    def read_report(self, name):
        return read_visible_text(self.file_directory / name)

    async def create_access_token(self):
        """Return a token that is valid at the frozen clock's present time."""
        refresh_token = await self.hass.auth.async_create_refresh_token(self.user, CLIENT_ID)
        return self.hass.auth.async_create_access_token(refresh_token)

    async def send_commands(self, commands):
        """Return each of `{name: message}`'s result, or the first event if it is a subscription."""
        websocket = await self._create_websocket(self.hass, await self.create_access_token())
        payloads = {}
        for name, message in commands.items():
            await websocket.send_json_auto_id(message)
            reply = await websocket.receive_json()
            assert reply["success"], reply
            is_subscription = "subscribe" in message["type"]
            payloads[name] = (await websocket.receive_json())["event"] if is_subscription else reply["result"]
        await websocket.close()
        await self.home.wait_until_idle()
        return payloads

    def get_registry_entries(self, device):
        return {
            entity.entity_id: {
                "unique_id": entity.unique_id,
                "entity_category": entity.entity_category,
                "disabled_by": entity.disabled_by,
                "options": entity.options.get("sensor"),
            }
            for entity in self._get_entities(device)
        }

    def get_states(self, device):
        states = (self.hass.states.get(entity.entity_id) for entity in self._get_entities(device))
        return {
            state.entity_id: {"state": state.state, "attributes": dict(state.attributes)}
            for state in states
            if state
        }

    def _get_entities(self, device):
        registry = er.async_get(self.hass)
        return er.async_entries_for_device(registry, self.devices[device].id, include_disabled_entities=True)

    def get_issues(self):
        return {
            issue_id: {"severity": issue.severity, "placeholders": issue.translation_placeholders}
            for (domain, issue_id), issue in ir.async_get(self.hass).issues.items()
            if domain == DOMAIN and issue.active
        }

    def get_persistent_notifications(self):
        notifications = _async_get_or_create_notifications(self.hass).values()
        return {each["title"]: each["message"] for each in notifications}

    def normalize_ids(self, value):
        """Return a value as JSON data, with names in place of random IDs and the temporary directory."""
        names = {self.hass.config.config_dir: "config"}
        names |= {device.id: f"device {name}" for name, device in self.devices.items()}
        for title, entry in self.entries.items():
            names[entry.entry_id] = f"entry {title}"
            names |= {key: f"subentry {subentry.title}" for key, subentry in entry.subentries.items()}
        text = json_dumps(value)
        for random_id, name in names.items():
            text = text.replace(random_id, f"<{name}>")
        return json.loads(text)


def serialize_form(result):
    """Return a flow step as the frontend receives it."""
    if result["type"] == "menu":
        return {"menu_options": list(result["menu_options"])}
    fields = probatio.to_field_list(result["data_schema"], custom_serializer=cv.custom_serializer)
    return {"fields": fields, "placeholders": result["description_placeholders"]}
