"""Excludes the stale values of dead nodes, which core's entities keep showing, from a room's readings."""

from collections.abc import Collection

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util

from ..coordinator import RoomCoordinator
from ..engine.core.quantities import QUANTITY_SPECS
from ..sources.zwave import async_is_node_dead
from .source_listener import SourceListener


@callback
def async_get_device_name(hass: HomeAssistant, device_id: str) -> str:
    """Return a device's display name."""
    device = dr.async_get(hass).async_get(device_id)
    return (device and (device.name_by_user or device.name)) or device_id


@callback
def async_drop_dead_nodes(
    room: RoomCoordinator, listener: SourceListener, revived_device_ids: Collection[str] = ()
) -> None:
    """Mark the sources on dead nodes as missing, and restore the discrete sources of revived nodes."""
    hass, now = room.hass, dt_util.utcnow().timestamp()
    dead_names = set()
    for source in room.sources:
        entry = er.async_get(hass).async_get(source.entity_id)
        if entry is None or entry.device_id is None:
            continue
        if async_is_node_dead(hass, entry.device_id):
            dead_names.add(async_get_device_name(hass, entry.device_id))
            listener.async_add_state(source.entity_id, None, now)
        elif entry.device_id in revived_device_ids and QUANTITY_SPECS[source.quantity].is_discrete:
            # A meter reports again soon, but a contact may not report for days.
            listener.async_add_state(source.entity_id, hass.states.get(source.entity_id), now)
    room.async_update_issue("zwave_dead_node", ", ".join(sorted(dead_names)) or None)
