"""The action `export_history`: write a room's history to a CSV file."""

from functools import partial
from typing import Any

import probatio
from homeassistant.core import HomeAssistant, ServiceCall, callback
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.typing import VolDictType
from homeassistant.util import dt as dt_util
from homeassistant.util import slugify

from ..engine.io.csv_writer import convert_history, write_recording
from ..paths import async_write_file
from ..permissions import ADMIN
from ..room import RoomRuntime
from .registration import async_register_room_action

_FIELDS: VolDictType = {
    probatio.Optional("file"): cv.string,
    probatio.Optional("overwrite", default=False): cv.boolean,
}


@callback
def async_register_actions(hass: HomeAssistant) -> None:
    """Register `export_history`."""
    async_register_room_action(
        hass, "export_history", _async_export_history, _FIELDS, access=ADMIN, one_room=True
    )


async def _async_export_history(room: RoomRuntime, call: ServiceCall) -> dict[str, Any]:
    zone = dt_util.get_default_time_zone()
    recording = await room.async_run(lambda engine: convert_history(engine.history, room.spec.voc_kind, zone))
    file_name = call.data.get("file") or f"{slugify(room.name)}_{dt_util.now():%Y-%m-%d_%H%M%S}.csv"
    path = await async_write_file(
        room.hass, file_name, ".csv", partial(write_recording, recording), call.data["overwrite"]
    )
    return {"file": str(path), "rows": len(recording.timestamps)}
