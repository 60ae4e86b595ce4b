"""Adds the demo room whose conditions are within the input ranges of the published R-Event model_options."""

from .building import RoomEntities, wait_for_room
from .server import HomeAssistantServer

BUILDING_NAME = "Simulated hot climate"
INDOOR_PREFIX, OUTDOOR_PREFIX = "sensor.simulated_hot_office", "sensor.simulated_hot_yard"


def add_hot_office(home: HomeAssistantServer) -> RoomEntities:
    """Add the room with the model_options enabled. It needs its own building, because its climate differs."""
    outdoors = {
        "outdoor_temperature": f"{OUTDOOR_PREFIX}_temperature",
        "outdoor_humidity": f"{OUTDOOR_PREFIX}_humidity",
        "wind_speed": f"{OUTDOOR_PREFIX}_wind_speed",
    }
    entry_id = home.add_entry("unstuffy", {"name": BUILDING_NAME, "sources": outdoors})
    sources = {key: [f"{INDOOR_PREFIX}_{key}"] for key in ("co2", "temperature", "humidity")}
    room_id = home.add_subentry(
        entry_id,
        "room",
        {"area": "hot_office", "type": "office", "volume": 84},
        {**sources, "more": {"occupants": [f"{INDOOR_PREFIX}_occupants"]}},
    )
    model_options = {
        "published": True,
        "aqi": f"{OUTDOOR_PREFIX}_aqi",
        "floor_area": 24,
        "opening_area": 2.4,
        "fan_air_speed": 1.8,
    }
    home.reconfigure_subentry(entry_id, "room", room_id, {"next_step_id": "office_models"}, model_options)
    return wait_for_room(home, room_id)
