"""Repair issues for a fan or purifier that delivers far less than before."""

from homeassistant.core import callback

from ..coordinator import RoomCoordinator
from ..issues import async_create_fixable_issue, async_delete_fixable_issue

# The equipment by issue key.
DEGRADED_EQUIPMENT_ISSUES = {"fan_weakened": "fan", "purifier_weakened": "purifier"}


@callback
def async_monitor_equipment(room: RoomCoordinator) -> None:
    """Create and delete the issues as the room's estimate changes, until the room stops."""
    reported: frozenset[str] = frozenset()

    @callback
    def update_issues(degraded: frozenset[str]) -> None:
        nonlocal reported
        for key, equipment in DEGRADED_EQUIPMENT_ISSUES.items():
            if equipment in degraded - reported:
                data = {"room": room.id, "equipment": equipment}
                async_create_fixable_issue(room.hass, key, room.id, data, room=room.name)
            elif equipment in reported - degraded:
                async_delete_fixable_issue(room.hass, key, room.id)
        reported = degraded

    @callback
    def handle_update() -> None:
        if room.data:
            update_issues(room.data.estimate.degraded_equipment)

    room.async_on_stop(room.async_add_listener(handle_update))
    room.async_on_stop(lambda: update_issues(frozenset()))


async def async_relearn_equipment(room: RoomCoordinator, equipment: str) -> None:
    """Discard the learned rate of `equipment` ("fan" or "purifier")."""
    await room.async_run(lambda engine: engine.estimator.reset_degradation(equipment))
    await room.async_save()
