"""The action `meter_moved`: removes a device's sensors from a room, and optionally adds them to another."""

from typing import Any

import probatio
from homeassistant.core import HomeAssistant, ServiceCall, callback
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.typing import VolDictType

from ..const import CONF_CORRECTIONS, CONF_SOURCES, CONF_VOC_KIND
from ..engine.core.quantities import Quantity
from ..engine.timeseries.frame import STEPS_PER_HOUR
from ..errors import create_validation_error
from ..permissions import ADMIN
from ..room import RoomRuntime, async_get_rooms
from ..sources.source import Source
from ..virtual_sensors import get_device_id, get_device_sources, get_meter_devices
from .registration import async_register_room_action

_FIELDS: VolDictType = {
    probatio.Optional("meter"): cv.entity_ids,
    probatio.Optional("hours_ago", default=0): probatio.All(probatio.Coerce(int), probatio.Range(0, 168)),
    probatio.Optional("to"): cv.string,
}


@callback
def async_register_actions(hass: HomeAssistant) -> None:
    """Register `meter_moved`."""
    async_register_room_action(hass, "meter_moved", _async_move_meter, _FIELDS, access=ADMIN, one_room=True)


def get_other_room(room: RoomRuntime, device_id: str) -> RoomRuntime:
    """Return the room with `device_id`. Raises a validation error if there is none, or if it is `room`."""
    for other_room in async_get_rooms(room.hass):
        if other_room.device_id == device_id and other_room.id != room.id:
            return other_room
    raise create_validation_error("not_another_room")


async def _async_move_meter(room: RoomRuntime, call: ServiceCall) -> dict[str, Any]:
    """Remove the meter's sources. The room keeps its learned models."""
    if meter_entity_ids := call.data.get("meter"):
        device_ids = {get_device_id(room, entity_id) for entity_id in meter_entity_ids}
    elif len(device_ids := get_meter_devices(room)) > 1:
        raise create_validation_error("which_meter", room=room.name)
    if not (sources := get_device_sources(room, device_ids)):
        raise create_validation_error("no_meter", room=room.name)
    destination = get_other_room(room, call.data["to"]) if "to" in call.data else None
    # This can raise, so it precedes all changes.
    config_changes = _build_destination_config(room, destination, sources) if destination else {}
    if step_count := call.data["hours_ago"] * STEPS_PER_HOUR:
        quantities = frozenset(source.quantity for source in sources)
        await room.async_run(lambda engine: engine.virtual_sensors.discard_recent(quantities, step_count))
    entity_ids = sorted({source.entity_id for source in sources})
    room.async_remove_sources(entity_ids)
    if destination:
        destination.async_update_config(**config_changes)
    return {"removed": entity_ids}


def _build_destination_config(
    origin: RoomRuntime, destination: RoomRuntime, sources: list[Source]
) -> dict[str, Any]:
    """Return the changes to the subentry of `destination` that add `sources` with their corrections."""
    entity_ids = dict(destination.subentry.data[CONF_SOURCES])
    corrections = dict(destination.subentry.data.get(CONF_CORRECTIONS, {}))
    origin_corrections = origin.subentry.data.get(CONF_CORRECTIONS, {})
    for source in sources:
        key = source.quantity.value
        entity_ids[key] = list(dict.fromkeys([*entity_ids.get(key, ()), source.entity_id]))
        if source.entity_id in origin_corrections:
            corrections[source.entity_id] = origin_corrections[source.entity_id]
    changes: dict[str, Any] = {CONF_SOURCES: entity_ids, CONF_CORRECTIONS: corrections}
    if any(source.quantity is Quantity.VOC for source in sources):
        voc_kind = origin.spec.voc_kind
        if Quantity.VOC in destination.spec.measured_quantities and destination.spec.voc_kind is not voc_kind:
            raise create_validation_error("other_voc_kind", room=destination.name)
        changes[CONF_VOC_KIND] = voc_kind.value
    return changes
