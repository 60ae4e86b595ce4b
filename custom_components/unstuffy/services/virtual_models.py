"""Actions that give a room a virtual sensor model: a similar room's, or one from `unstuffy train virtual`."""

from typing import Any

import probatio
from homeassistant.core import HomeAssistant, ServiceCall, callback
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.typing import VolDictType

from ..engine.inference.network import Network
from ..engine.io.atomic_write import write_atomically
from ..engine.pipeline.room import Room
from ..engine.virtual_sensors.user_model import UserModel
from ..errors import create_validation_error
from ..paths import async_resolve_path
from ..permissions import ADMIN
from ..room import RoomRuntime
from ..virtual_sensors import TRAINED_HERE_KEY, get_model_path
from .meter import get_other_room
from .registration import async_register_room_action

_SIMILAR_ROOM_FIELDS: VolDictType = {probatio.Optional("like"): cv.string}
_LOAD_MODEL_FIELDS: VolDictType = {
    probatio.Required("file"): cv.string,
    probatio.Optional("trained_here", default=False): cv.boolean,
}


@callback
def async_register_actions(hass: HomeAssistant) -> None:
    """Register `use_similar_room`, `load_virtual_model` and `remove_virtual_model`."""
    async_register_room_action(
        hass, "use_similar_room", _async_use_similar_room, _SIMILAR_ROOM_FIELDS, access=ADMIN
    )
    async_register_room_action(
        hass, "load_virtual_model", _async_load_model, _LOAD_MODEL_FIELDS, access=ADMIN, one_room=True
    )
    async_register_room_action(hass, "remove_virtual_model", _async_remove_model, access=ADMIN, one_room=True)


async def _async_use_similar_room(room: RoomRuntime, call: ServiceCall) -> dict[str, Any]:
    """Import the models of the room `like`, or remove the imported ones if that field is absent."""
    pollutants = []
    if "like" in call.data:
        other_room = get_other_room(room, call.data["like"])
        models = await other_room.async_run(lambda engine: engine.virtual_sensors.export_models())
        pollutants = await room.async_run(lambda engine: engine.virtual_sensors.import_models(models))
    else:
        await room.async_run(lambda engine: engine.virtual_sensors.remove_imported_models())
    await room.async_restart()
    return {"pollutants": pollutants}


async def _async_load_model(room: RoomRuntime, call: ServiceCall) -> dict[str, Any]:
    """Validate a model file, and only then replace the room's model by a copy of it."""
    input_path, model_path = await async_resolve_path(room.hass, call.data["file"]), get_model_path(room)

    def read_model() -> tuple[bytes, UserModel]:
        if not input_path.is_file():
            raise create_validation_error("no_model_file", path=call.data["file"])
        network = Network.read(input_path)
        return network.data, UserModel(network, call.data["trained_here"])

    content, model = await room.hass.async_add_executor_job(read_model)

    def install_model(engine: Room) -> None:
        model_path.parent.mkdir(parents=True, exist_ok=True)
        with write_atomically(model_path) as temporary_path:
            temporary_path.write_bytes(content)
            engine.virtual_sensors.set_user_model(model)

    await room.async_run(install_model)
    room.persistent_data[TRAINED_HERE_KEY] = call.data["trained_here"]
    await room.async_restart()
    return {"pollutants": sorted(model.pollutants), "inputs": sorted(model.inputs)}


async def _async_remove_model(room: RoomRuntime, call: ServiceCall) -> None:
    await room.hass.async_add_executor_job(get_model_path(room).unlink, True)
    await room.async_restart()
