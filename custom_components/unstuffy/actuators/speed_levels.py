"""The repair issue of a fan whose modes the user has not confirmed as speeds."""

from homeassistant.core import callback
from homeassistant.helpers import issue_registry as ir

from ..const import DOMAIN
from ..coordinator import RoomCoordinator
from ..issues import async_create_fixable_issue, async_delete_fixable_issue
from ..sources.equipment import FanRole, get_state_or_capabilities, has_ambiguous_modes

AMBIGUOUS_MODES = "ambiguous_modes"


@callback
def async_monitor_speed_levels(room: RoomCoordinator) -> None:
    """Keep one issue for each fan with ambiguous modes, however many rooms share it, until the room stops."""
    hass = room.hass
    fans = [fan for fan in room.fans if fan.role is not FanRole.CIRCULATION]
    reported_entity_ids: set[str] = set()

    @callback
    def update_issues() -> None:
        for fan in fans:
            entity_id, state = fan.entity_id, get_state_or_capabilities(hass, fan.entity_id)
            if has_ambiguous_modes(state, fan.speed_levels):
                reported_entity_ids.add(entity_id)
                if ir.async_get(hass).async_get_issue(DOMAIN, f"{AMBIGUOUS_MODES}_{entity_id}") is None:
                    async_create_fixable_issue(
                        hass, AMBIGUOUS_MODES, entity_id, {"entity_id": entity_id}, fan=state.name
                    )
            elif entity_id in reported_entity_ids:
                reported_entity_ids.remove(entity_id)
                async_delete_fixable_issue(hass, AMBIGUOUS_MODES, entity_id)

    @callback
    def delete_issues() -> None:
        for entity_id in reported_entity_ids:
            async_delete_fixable_issue(hass, AMBIGUOUS_MODES, entity_id)

    room.async_on_stop(delete_issues)
    room.async_on_stop(room.async_add_listener(update_issues))
