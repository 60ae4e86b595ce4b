"""A Home Assistant whose rooms each have six sources and four weeks of history."""

import json
import time
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from demo.client import wait_until
from demo.server import HomeAssistantServer
from models.rooms import simulate_training_room
from unstuffy.core.quantities import QUANTITY_SPECS, Quantity
from unstuffy.core.room_config import RoomType
from unstuffy.pipeline.archive import pack_archive
from unstuffy.pipeline.room import Room
from unstuffy.timeseries.resampler import get_frame_end

# CO₂ is above the limit, so that every room has options to simulate.
SENSOR_VALUES = {
    Quantity.CO2: 1150,
    Quantity.PM25: 8,
    Quantity.VOC: 200,
    Quantity.TEMPERATURE: 21,
    Quantity.HUMIDITY: 45,
}
READY_TIMEOUT_SECONDS = 900


@cache
def build_archive() -> bytes:
    """Return the archive of a classroom whose four weeks of history end now."""
    recording = simulate_training_room(1, 28, RoomType.CLASSROOM).recording
    recording = replace(
        recording,
        timestamps=recording.timestamps - recording.timestamps[-1] + get_frame_end(time.time()) - 600,
        columns={quantity: recording.columns[quantity] for quantity in (*SENSOR_VALUES, Quantity.WINDOW)},
    )
    room = Room(recording.build_room_config(RoomType.CLASSROOM))
    for frame in recording.iter_frames():
        room.step(frame)
    return pack_archive({"room": room.export_state().to_dict(), "persistent_data": {}})


def create_server(config_directory: Path, room_count: int) -> HomeAssistantServer:
    """Return a server that has the rooms' sensors but no Unstuffy entry, and is not started yet."""
    home = HomeAssistantServer(config_directory, yaml="probe:\n")
    home.install_integration(Path(__file__).with_name("probe"))
    sensors = {
        quantity: (value, QUANTITY_SPECS[quantity].unit or "ppb") for quantity, value in SENSOR_VALUES.items()
    }
    (config_directory / "probe.json").write_text(json.dumps({"rooms": room_count, "sensors": sensors}))
    return home


def add_rooms(home: HomeAssistantServer, room_count: int) -> list[str]:
    """Add a building and its rooms through their flows, and return the rooms' IDs."""
    entry_id = home.add_entry("unstuffy", {"name": "School"})
    for index in range(room_count):
        sensors = {quantity.value: [f"sensor.room_{index}_{quantity}"] for quantity in SENSOR_VALUES}
        sources = {"more": {"voc": sensors.pop("voc")}, "window": [f"binary_sensor.room_{index}_window"]}
        room_input = {"name": f"Room {index}", "type": "classroom"}
        home.run_flow("subentries/flow", {"handler": [entry_id, "room"]}, room_input, sensors | sources)
    wait_for_rooms(home, room_count)
    return list(home.get_subentries(entry_id))


def write_archives(home: HomeAssistantServer, room_ids: list[str]) -> None:
    """Replace the rooms' archives. Home Assistant must be stopped."""
    for room_id in room_ids:
        (home.config_directory / ".storage/unstuffy" / f"{room_id}.npz").write_bytes(build_archive())


def wait_for_rooms(home: HomeAssistantServer, room_count: int) -> None:
    """Wait until every room's advice sensor is available."""

    def is_available(entity_id: str) -> bool:
        return home.get_state(entity_id) not in (None, "unavailable")

    for index in reversed(range(room_count)):
        entity_id = f"sensor.room_{index}_advice"
        wait_until(partial(is_available, entity_id), entity_id, READY_TIMEOUT_SECONDS)
