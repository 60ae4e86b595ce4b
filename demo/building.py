"""Sets up the simulated devices and their Unstuffy rooms through the config flows."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .client import TIMEOUT_SECONDS, ApiClient, JsonObject, wait_until
from .server import REPOSITORY, HomeAssistantServer

INTEGRATION_DIRECTORY = Path(__file__).with_name("simulated_building")
BUILDING_NAME = "Simulated building"
WEATHER_ENTITY_ID = "weather.simulated_outdoors_weather"
OUTDOOR_PM25_ENTITY_ID = "sensor.simulated_outdoors_pm25"
SMOKE_ENTITY_ID = "switch.simulated_outdoors_smoke"

# Entity IDs by entity description key.
RoomEntities = dict[str, str]

FAN_STEP_INPUTS: dict[str, JsonObject] = {
    "fan": {"role": "outdoor_air", "heat_recovery_percent": 75},
    "purifier": {"role": "purifier"},
}


@dataclass(frozen=True)
class RoomDefinition:
    """A simulated room. Each has an air quality sensor, a presence sensor and a window contact."""

    name: str
    type: str
    volume_m3: float
    # Keys of `FAN_STEP_INPUTS`. A room with a purifier also has a candle, which is lit at the start.
    equipment: tuple[str, ...]
    # The hour of the occupancy schedule at the start. With None, the schedule follows the real clock.
    hour_at_start: float | None

    @property
    def slug(self) -> str:
        """The ID of the room's area."""
        return self.name.lower().replace(" ", "_")

    def get_entity_id(self, domain: str, key: str) -> str:
        """Return the ID of one of the room's simulated entities."""
        return f"{domain}.simulated_{self.slug}_{key}"


BEDROOM = RoomDefinition("Bedroom", "bedroom", 35, ("purifier",), hour_at_start=None)
OFFICE = RoomDefinition("Office", "office", 50, ("fan",), hour_at_start=9.6)
CLASSROOM = RoomDefinition("Classroom", "classroom", 190, (), hour_at_start=8.3)
ROOMS = (BEDROOM, OFFICE, CLASSROOM)


def create_simulated_server(config_directory: Path, **options: Any) -> HomeAssistantServer:
    """Return a server that has the `simulated_building` integration installed, and is not started yet."""
    options["core"] = {"location_name": BUILDING_NAME} | options.get("core", {})
    home = HomeAssistantServer(config_directory, **options)
    home.install_integration(INTEGRATION_DIRECTORY)
    home.link_package("simulation", REPOSITORY / "simulation")
    home.link_package("unstuffy", REPOSITORY / "custom_components/unstuffy/engine")
    return home


def add_devices(
    home: HomeAssistantServer,
    rooms: Sequence[RoomDefinition] = ROOMS,
    days: float = 4,
    report_seconds: float = 20,
) -> None:
    """Add the simulated devices, and return when `days` of their history are in the recorder."""
    for area in home.send_command("config/area_registry/list"):
        home.send_command("config/area_registry/delete", area_id=area["area_id"])
    room_configs = [
        {
            "name": room.name,
            "type": room.type,
            "volume_m3": room.volume_m3,
            "equipment": room.equipment,
            "hour_at_start": room.hour_at_start,
        }
        for room in rooms
    ]
    config = {"rooms": room_configs, "days": days, "report_seconds": report_seconds}
    home.add_entry(INTEGRATION_DIRECTORY.name, {"config": config})


def add_building(home: HomeAssistantServer) -> str:
    """Add Unstuffy with the simulated outdoor sources, and return its entry's ID."""
    user_input = {
        "name": BUILDING_NAME,
        "weather": WEATHER_ENTITY_ID,
        "sources": {"outdoor_pm25": OUTDOOR_PM25_ENTITY_ID},
    }
    return home.add_entry("unstuffy", user_input)


def add_room(home: HomeAssistantServer, entry_id: str, room: RoomDefinition) -> str:
    """Add a simulated room to Unstuffy, and return its subentry's ID."""
    sources = {key: [room.get_entity_id("sensor", key)] for key in ("co2", "pm25", "temperature", "humidity")}
    return home.add_subentry(
        entry_id,
        "room",
        {"area": room.slug, "name": room.name, "type": room.type, "volume": room.volume_m3},
        {
            **sources,
            "window": [room.get_entity_id("binary_sensor", "window")],
            "fans": [room.get_entity_id("fan", key) for key in room.equipment],
            "more": {"presence": [room.get_entity_id("binary_sensor", "presence")]},
        },
        *(FAN_STEP_INPUTS[key] for key in room.equipment),
    )


def set_up_building(
    home: HomeAssistantServer, rooms: Sequence[RoomDefinition] = ROOMS, days: float = 4
) -> dict[RoomDefinition, RoomEntities]:
    """Add the devices, the building and its rooms. Return each room's entities once it has advice."""
    add_devices(home, rooms, days)
    entry_id = add_building(home)
    subentry_ids = {room: add_room(home, entry_id, room) for room in rooms}
    return {room: wait_for_room(home, subentry_id) for room, subentry_id in subentry_ids.items()}


def wait_for_room(home: ApiClient, subentry_id: str) -> RoomEntities:
    """Return a room's enabled entities once its advice is known."""

    def get_room_entities() -> RoomEntities:
        return {
            entry["unique_id"].removeprefix(f"{subentry_id}_"): entry["entity_id"]
            for entry in home.get_entities(config_subentry_id=subentry_id)
            if not entry["disabled_by"]
        }

    advice = wait_until(lambda: get_room_entities().get("advice"), "the room's advice entity")
    home.wait_for_state(advice, timeout=3 * TIMEOUT_SECONDS)
    return get_room_entities()
