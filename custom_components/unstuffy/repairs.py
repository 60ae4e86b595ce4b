"""Fix flows of repair issues."""

from collections.abc import Callable
from typing import Any

from homeassistant.components.repairs import RepairsFlow, RepairsFlowResult
from homeassistant.core import HomeAssistant
from homeassistant.helpers import issue_registry as ir

from .const import DOMAIN
from .flows.actuator_repairs import ACTUATOR_FIX_FLOWS
from .hardware.zwave.repairs import NEW_SENSOR, SLOW_REPORTS, NewSensorFlow, SlowReportsFlow
from .issues import CLOCK_BEHIND
from .monitors.area_changes import SOURCE_MOVED
from .monitors.degraded_equipment import DEGRADED_EQUIPMENT_ISSUES, async_relearn_equipment
from .room import RoomRuntime, async_get_rooms


class RoomRepairFlow(RepairsFlow):
    """Base class for an issue whose data names a room."""

    def _get_room(self) -> RoomRuntime | None:
        room_id = self.data and self.data["room"]
        return next((room for room in async_get_rooms(self.hass) if room.id == room_id), None)

    def _get_placeholders(self) -> dict[str, str] | None:
        issue = ir.async_get(self.hass).async_get_issue(DOMAIN, self.issue_id)
        return issue.translation_placeholders if issue else None


class SourceMovedFlow(RoomRepairFlow):
    """Asks whether a meter whose area changed has left its room."""

    async def async_step_init(self, user_input: dict[str, Any] | None = None) -> RepairsFlowResult:
        """Offer both answers."""
        return self.async_show_menu(
            step_id="init",
            menu_options=["moved", "stayed"],
            description_placeholders=self._get_placeholders(),
        )

    async def async_step_moved(self, user_input: dict[str, Any] | None = None) -> RepairsFlowResult:
        """Remove the meter from the room."""
        if room := self._get_room():
            room.async_remove_sources(room.area_monitor.moved_entity_ids)
        return self.async_create_entry(data={})

    async def async_step_stayed(self, user_input: dict[str, Any] | None = None) -> RepairsFlowResult:
        """Use the meter again."""
        if room := self._get_room():
            room.area_monitor.async_accept_areas()
        return self.async_create_entry(data={})


class DegradedEquipmentFlow(RoomRepairFlow):
    """Confirms that a degraded fan or purifier has been serviced, or is meant to deliver less."""

    async def async_step_init(self, user_input: dict[str, Any] | None = None) -> RepairsFlowResult:
        """Show what to check."""
        return self.async_show_form(step_id="confirm", description_placeholders=self._get_placeholders())

    async def async_step_confirm(self, user_input: dict[str, Any] | None = None) -> RepairsFlowResult:
        """Reset the equipment's learned rate."""
        if self.data and (room := self._get_room()):
            await async_relearn_equipment(room, str(self.data["equipment"]))
        return self.async_create_entry(data={})


class ClockBehindFlow(RepairsFlow):
    """Discards the history that was recorded while the clock was ahead."""

    async def async_step_init(self, user_input: dict[str, Any] | None = None) -> RepairsFlowResult:
        """Ask for confirmation."""
        return self.async_show_form(step_id="confirm")

    async def async_step_confirm(self, user_input: dict[str, Any] | None = None) -> RepairsFlowResult:
        """Rewind and restart each room that the issue lists."""
        issue = ir.async_get(self.hass).async_get_issue(DOMAIN, self.issue_id)
        for room in async_get_rooms(self.hass):
            if issue and room.id in (issue.data or ()):
                await room.async_rewind()
                await room.async_restart()
        return self.async_create_entry(data={})


# By the issue's translation key.
FIX_FLOWS: dict[str, Callable[[], RepairsFlow]] = {
    SOURCE_MOVED: SourceMovedFlow,
    CLOCK_BEHIND: ClockBehindFlow,
    NEW_SENSOR: NewSensorFlow,
    SLOW_REPORTS: SlowReportsFlow,
    **dict.fromkeys(DEGRADED_EQUIPMENT_ISSUES, DegradedEquipmentFlow),
    **ACTUATOR_FIX_FLOWS,
}


async def async_create_fix_flow(
    hass: HomeAssistant, issue_id: str, data: dict[str, Any] | None
) -> RepairsFlow:
    """Create the fix flow of an issue."""
    issue = ir.async_get(hass).async_get_issue(DOMAIN, issue_id)
    assert issue is not None
    return FIX_FLOWS[str(issue.translation_key)]()
