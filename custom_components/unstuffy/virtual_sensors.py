"""Sets up a room's virtual sensors, and identifies the devices that measure its pollutants."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from homeassistant.helpers import entity_registry as er

from .coordinator import RoomCoordinator
from .engine.core.errors import UnstuffyError
from .engine.core.quantities import Quantity
from .engine.core.schema import Schema
from .engine.core.units import VocKind
from .engine.inference.network import Network
from .engine.pipeline.room import Room
from .engine.virtual_sensors.readings import POLLUTANTS
from .engine.virtual_sensors.user_model import UserModel
from .sources.source import Source
from .storage import ArchiveFile

# Keys of a room's persistent data.
CAPABILITIES_KEY = "virtual"
TRAINED_HERE_KEY = "virtual_model_trained_here"

ISSUE_MODEL_UNUSED = "virtual_model_unused"


@dataclass(frozen=True)
class VirtualSensorCapabilities(Schema):
    """What a room's virtual sensors could estimate at its start, which determines its entities."""

    pollutants: list[Quantity]
    voc_kind: VocKind


async def async_prepare_virtual_sensors(room: RoomCoordinator) -> None:
    """Load the user's model, identify the meter's own inputs, and record the capabilities."""
    try:
        await room.async_run(lambda engine: engine.virtual_sensors.set_user_model(_load_user_model(room)))
    except UnstuffyError as error:
        room.async_update_issue(ISSUE_MODEL_UNUSED, error.message.translate(room.hass.config.language))
    except OSError as error:
        room.async_update_issue(ISSUE_MODEL_UNUSED, str(error))
    meter_inputs = _get_meter_only_quantities(room)

    def configure_sensors(engine: Room) -> VirtualSensorCapabilities:
        sensors = engine.virtual_sensors
        sensors.meter_inputs = meter_inputs
        return VirtualSensorCapabilities(sorted(sensors.pollutants), sensors.voc_kind)

    room.persistent_data[CAPABILITIES_KEY] = (await room.async_run(configure_sensors)).to_dict()


def get_model_path(room: RoomCoordinator) -> Path:
    """Return the path of the room's copy of a user-trained model."""
    return ArchiveFile(room.hass, room.id).path.with_suffix(".virtual.onnx")


def get_device_id(room: RoomCoordinator, entity_id: str) -> str:
    """Return the ID of an entity's device, or `entity_id` if it has none."""
    entry = er.async_get(room.hass).async_get(entity_id)
    return (entry and entry.device_id) or entity_id


def get_meter_devices(room: RoomCoordinator) -> set[str]:
    """Return the IDs of the devices that measure CO₂, or else PM2.5, or else VOC."""
    for pollutant in POLLUTANTS:
        if sources := [source for source in room.own_sources if source.quantity is pollutant]:
            return {get_device_id(room, source.entity_id) for source in sources}
    return set()


def get_device_sources(room: RoomCoordinator, device_ids: Collection[str]) -> list[Source]:
    """Return the room's sources on these devices, except fans."""
    fan_entity_ids = {fan.entity_id for fan in room.fans}
    return [
        source
        for source in room.own_sources
        if source.entity_id not in fan_entity_ids and get_device_id(room, source.entity_id) in device_ids
    ]


def _load_user_model(room: RoomCoordinator) -> UserModel | None:
    if not (path := get_model_path(room)).exists():
        return None
    return UserModel(Network.read(path), room.persistent_data.get(TRAINED_HERE_KEY, False))


def _get_meter_only_quantities(room: RoomCoordinator) -> frozenset[Quantity]:
    meter_sources = get_device_sources(room, get_meter_devices(room))
    other_quantities = {source.quantity for source in room.sources if source not in meter_sources}
    return frozenset(source.quantity for source in meter_sources) - other_quantities
