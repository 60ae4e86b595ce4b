"""Fix flows that add a new node to a room, and that shorten a reporting interval."""

from typing import Any

import probatio
from homeassistant.components.repairs import FlowType, RepairsFlow, RepairsFlowResult
from homeassistant.config_entries import SOURCE_USER
from homeassistant.const import CONF_DEVICE, CONF_NAME
from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers.selector import SelectOptionDict, SelectSelector

from ...const import CONF_AREA, CONF_SOURCES, CONF_VOC_KIND, DOMAIN, SUBENTRY_ROOM
from ...engine.core.quantities import Quantity
from ...monitors.dead_nodes import async_get_device_name
from ...room import RoomRuntime, async_get_rooms
from ...sources.suggestions import async_get_voc_kind
from ...sources.zwave import (
    STATUS_DEAD,
    ZWAVE_DOMAIN,
    async_get_network_state,
    async_get_node,
    async_get_node_quantities,
)
from .reporting import find_slow_interval

NEW_SENSOR = "zwave_new_sensor"
SLOW_REPORTS = "zwave_slow_reports"


@callback
def async_get_node_issues(hass: HomeAssistant) -> dict[str, str]:
    """Return the device ID of each open issue about a node, by issue ID."""
    return {
        issue.issue_id: str(issue.data[CONF_DEVICE])
        for issue in ir.async_get(hass).issues.values()
        if issue.domain == DOMAIN and issue.translation_key in (NEW_SENSOR, SLOW_REPORTS) and issue.data
    }


async def async_delete_zwave_issues(hass: HomeAssistant) -> None:
    """Delete all issues about nodes. An unload must not, since that would reset the ignored ones."""
    for issue_id in async_get_node_issues(hass):
        ir.async_delete_issue(hass, DOMAIN, issue_id)


class _NodeFlow(RepairsFlow):
    """The base class of the fix flows for one node."""

    async def async_step_ignore(self, user_input: dict[str, Any] | None = None) -> RepairsFlowResult:
        """Ignore the issue. The dialog of a fixable issue has no button for that."""
        ir.async_ignore_issue(self.hass, DOMAIN, self.issue_id, True)
        return self.async_abort(reason="ignored")

    def _show_menu(self, *options: str) -> RepairsFlowResult:
        return self.async_show_menu(
            step_id="init", menu_options=[*options, "ignore"], description_placeholders=self._placeholders
        )

    def _get_issue_data(self, key: str) -> str:
        assert self.data is not None
        return str(self.data[key])

    @property
    def _placeholders(self) -> dict[str, str] | None:
        issue = ir.async_get(self.hass).async_get_issue(DOMAIN, self.issue_id)
        return issue.translation_placeholders if issue else None


class NewSensorFlow(_NodeFlow):
    """Adds a node's sensors to a room."""

    async def async_step_init(self, user_input: dict[str, Any] | None = None) -> RepairsFlowResult:
        """Offer a new or an existing room."""
        return (
            self._show_menu("new_room", "known_room")
            if async_get_rooms(self.hass)
            else self._show_menu("new_room")
        )

    async def async_step_new_room(self, user_input: dict[str, Any] | None = None) -> RepairsFlowResult:
        """Continue in the flow that adds a room, prefilled with the node's sources."""
        device_id = self._get_issue_data(CONF_DEVICE)
        user_data = {CONF_DEVICE: device_id, CONF_NAME: async_get_device_name(self.hass, device_id)}
        if area := self._get_area():
            user_data |= {CONF_AREA: area.id, CONF_NAME: area.name}
        room_flow = await self.hass.config_entries.subentries.async_init(
            (self._get_issue_data("building"), SUBENTRY_ROOM), context={"source": SOURCE_USER}, data=user_data
        )
        # Aborting keeps the issue open until the room exists.
        return self.async_abort(
            reason="continued", next_flow=(FlowType.CONFIG_SUBENTRIES_FLOW, room_flow["flow_id"])
        )

    async def async_step_known_room(self, user_input: dict[str, Any] | None = None) -> RepairsFlowResult:
        """Ask for the room, and add the node to its sources."""
        rooms = {room.id: room for room in async_get_rooms(self.hass)}
        if user_input is not None and (room := rooms.get(user_input[SUBENTRY_ROOM])):
            if not (quantities := async_get_node_quantities(self.hass, self._get_issue_data(CONF_DEVICE))):
                return self.async_abort(reason="unreachable")
            self._add_sources(
                room, {entity_id: quantity for entity_id, quantity in quantities.items() if quantity}
            )
            return self.async_create_entry(data={})
        area = self._get_area()
        suggested_id = next((room.id for room in rooms.values() if area and room.area_id == area.id), None)
        options = [SelectOptionDict(value=room.id, label=room.name) for room in rooms.values()]
        schema = probatio.Schema(
            {probatio.Required(SUBENTRY_ROOM): SelectSelector({"options": options, "sort": True})}
        )
        return self.async_show_form(
            step_id="known_room",
            data_schema=self.add_suggested_values_to_schema(schema, {SUBENTRY_ROOM: suggested_id}),
            description_placeholders=self._placeholders,
        )

    def _get_area(self) -> ar.AreaEntry | None:
        device = dr.async_get(self.hass).async_get(self._get_issue_data(CONF_DEVICE))
        return ar.async_get(self.hass).async_get_area(device.area_id) if device and device.area_id else None

    def _add_sources(self, room: RoomRuntime, quantities: dict[str, Quantity]) -> None:
        sources = dict(room.subentry.data[CONF_SOURCES])
        changes: dict[str, Any] = {CONF_SOURCES: sources}
        for entity_id, quantity in quantities.items():
            if quantity is Quantity.VOC:
                kind = async_get_voc_kind(self.hass, entity_id)
                # Two kinds of VOC cannot be averaged.
                if kind is None or (quantity in sources and kind is not room.spec.voc_kind):
                    continue
                changes[CONF_VOC_KIND] = kind.value
            sources[quantity.value] = list(dict.fromkeys([*sources.get(quantity, ()), entity_id]))
        room.async_update_config(**changes)


class SlowReportsFlow(_NodeFlow):
    """Shortens a node's reporting interval."""

    async def async_step_init(self, user_input: dict[str, Any] | None = None) -> RepairsFlowResult:
        """Ask for confirmation."""
        return self._show_menu("shorten")

    async def async_step_shorten(self, user_input: dict[str, Any] | None = None) -> RepairsFlowResult:
        """Set the parameter through core's action."""
        device_id = self._get_issue_data(CONF_DEVICE)
        node = async_get_node(self.hass, device_id)
        if node is None or not node.ready or node.status == STATUS_DEAD:
            return self.async_abort(reason="unreachable")
        if slow := find_slow_interval(node):
            timer = slow.parameter
            data = {"device_id": device_id, "endpoint": timer.endpoint or 0, "parameter": timer.property_}
            data |= {"value": slow.target_value} | (
                {"bitmask": timer.property_key} if timer.property_key else {}
            )
            try:
                await self.hass.services.async_call(ZWAVE_DOMAIN, "set_config_parameter", data, blocking=True)
            except HomeAssistantError:
                return self.async_abort(reason="unreachable")
            if node.can_sleep:
                async_get_network_state(self.hass).pending_device_ids.add(device_id)
        return self.async_create_entry(data={})
