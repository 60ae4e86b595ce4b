"""The demo's dashboard: Unstuffy's strategy, with the simulation's controls as extra cards."""

from collections.abc import Collection

from .building import SMOKE_ENTITY_ID, RoomDefinition, wait_for_room
from .client import JsonObject
from .server import HomeAssistantServer

URL_PATH = "simulated-building"
TITLE = "Simulated building"
INTRODUCTION = (
    "**Everything here is simulated**: the rooms, their people and the weather. "
    "Unstuffy sees only the sensors. Open a window, run a fan or bring smoke, and watch the advice."
)


def add_dashboard(home: HomeAssistantServer, rooms: Collection[RoomDefinition]) -> str:
    """Add the dashboard, make it the default, and return its path."""
    _enable_fan_control(home, {room.name for room in rooms if room.equipment})
    home.send_command("lovelace/dashboards/create", url_path=URL_PATH, title=TITLE, icon="mdi:weather-windy")
    smoke = {
        "type": "entity",
        "entity": SMOKE_ENTITY_ID,
        "name": "Simulate wildfire smoke",
        "show_name": True,
    }
    strategy = {
        "type": "custom:unstuffy",
        "title": TITLE,
        "intro": INTRODUCTION,
        "badges": [smoke | {"tap_action": {"action": "toggle"}}],
        "room_cards": {room.name: _build_control_cards(room) for room in rooms},
    }
    home.send_command("lovelace/config/save", url_path=URL_PATH, config={"strategy": strategy})
    home.send_command("frontend/set_system_data", key="core", value={"default_panel": URL_PATH})
    return f"/{URL_PATH}"


def _enable_fan_control(home: HomeAssistantServer, room_names: Collection[str]) -> None:
    for building in home.send_command("config_entries/get", domain="unstuffy"):
        for room_id, room in home.get_subentries(building["entry_id"]).items():
            if room["title"] in room_names:
                user_inputs = ({"next_step_id": "control"}, {"fans": True})
                home.reconfigure_subentry(building["entry_id"], "room", room_id, *user_inputs)
                wait_for_room(home, room_id)


def _build_control_cards(room: RoomDefinition) -> list[JsonObject]:
    toggle = {
        "action": "perform-action",
        "perform_action": "switch.toggle",
        "target": {"entity_id": room.get_entity_id("switch", "window")},
    }
    window = {
        "entity": room.get_entity_id("binary_sensor", "window"),
        "name": "Window",
        "tap_action": toggle,
        "icon_tap_action": toggle,
    }
    tiles = {room.get_entity_id("sensor", "occupants"): "People"}
    tiles |= {room.get_entity_id("fan", key): key.capitalize() for key in room.equipment}
    if "purifier" in room.equipment:
        tiles[room.get_entity_id("switch", "candle")] = "Candle"
    return [
        {"type": "heading", "heading": "Simulation", "heading_style": "subtitle"},
        {"type": "tile"} | window,
        *({"type": "tile", "entity": entity_id, "name": name} for entity_id, name in tiles.items()),
    ]
