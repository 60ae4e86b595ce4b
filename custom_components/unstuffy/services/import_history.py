"""The action `import_history`: add the readings of a CSV file to a room's history."""

from typing import Any

import probatio
from homeassistant.const import ATTR_UNIT_OF_MEASUREMENT
from homeassistant.core import HomeAssistant, ServiceCall, callback
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.typing import VolDictType
from homeassistant.util import dt as dt_util

from ..engine.core.aqi import AQI_SCALES
from ..engine.core.quantities import QUANTITY_SPECS, Quantity
from ..engine.io.headers import is_valid_unit
from ..engine.io.options import ACTION_SIZE_LIMIT, IGNORED_COLUMN, DateOrder, ReadOptions, load_time_zone
from ..engine.io.reader import read_recording
from ..engine.pipeline.backfill import Backfill
from ..errors import create_validation_error
from ..paths import async_resolve_path
from ..permissions import ADMIN
from ..room import RoomRuntime
from ..sources.source import Source
from .registration import async_register_room_action

_FIELDS: VolDictType = {
    probatio.Required("file"): cv.string,
    probatio.Optional("time_zone"): cv.string,
    probatio.Optional("date_order"): probatio.Coerce(DateOrder),
    probatio.Optional("match", default=""): cv.string,
    probatio.Optional("columns", default=dict): {cv.string: cv.string},
}
# Limits the duration of one executor job, so that an import does not delay a shutdown.
_STEPS_PER_JOB = 144


@callback
def async_register_actions(hass: HomeAssistant) -> None:
    """Register `import_history`."""
    async_register_room_action(
        hass, "import_history", _async_import_history, _FIELDS, access=ADMIN, one_room=True
    )


async def _async_import_history(room: RoomRuntime, call: ServiceCall) -> dict[str, Any]:
    """Read and replay the file in the executor. The room keeps running meanwhile."""
    hass, zone = room.hass, dt_util.get_default_time_zone()
    room.require_state()
    path = await async_resolve_path(hass, call.data["file"])
    options = await _async_build_read_options(room, call)
    async with room.building.learning_lock:
        recording = await hass.async_add_executor_job(read_recording, path, options)
        backfill = await room.async_run(lambda engine: Backfill(engine, recording, zone))
        while room.is_running and await hass.async_add_executor_job(backfill.advance, _STEPS_PER_JOB):
            pass
    if not room.is_running:
        raise create_validation_error("import_interrupted", room=room.name)
    added = await room.async_run(backfill.finish)
    if added.hours:
        await room.async_restart()
    return {
        "first": dt_util.utc_from_timestamp(recording.timestamps[0]).astimezone(zone).isoformat(),
        "last": dt_util.utc_from_timestamp(recording.timestamps[-1]).astimezone(zone).isoformat(),
        "hours_added": round(added.hours, 2),
        "relearned": added.relearned,
        "notes": [note.translate(hass.config.language) for note in backfill.notes],
    }


async def _async_build_read_options(room: RoomRuntime, call: ServiceCall) -> ReadOptions:
    zone_name = call.data.get("time_zone")
    return ReadOptions(
        zone=await room.hass.async_add_executor_job(load_time_zone, zone_name) if zone_name else None,
        default_zone=dt_util.get_default_time_zone(),
        date_order=call.data.get("date_order"),
        columns=call.data["columns"],
        known_entities={source.entity_id: _get_assignment(room.hass, source) for source in room.sources},
        corrections={source.entity_id: (source.slope, source.intercept) for source in room.sources},
        match=call.data["match"],
        limit=ACTION_SIZE_LIMIT,
    )


def _get_assignment(hass: HomeAssistant, source: Source) -> str:
    """Return the quantity and current unit of `source`, since a history download contains no units."""
    # The download contains only states. Fan speeds and weather values are attributes, and an AQI is not a
    # concentration.
    if (
        source.quantity in (Quantity.FAN, Quantity.PURIFIER, Quantity.RAIN)
        or source.entity_id.startswith("weather.")
        or source.pm_scale in AQI_SCALES
    ):
        return IGNORED_COLUMN
    state = hass.states.get(source.entity_id)
    unit = (state.attributes.get(ATTR_UNIT_OF_MEASUREMENT) if state else None) or ""
    if source.voc_kind and not unit:
        unit = source.voc_kind.unit or "index"
    if unit and not QUANTITY_SPECS[source.quantity].is_discrete and is_valid_unit(source.quantity, unit):
        return f"{source.quantity} ({unit})"
    return source.quantity
