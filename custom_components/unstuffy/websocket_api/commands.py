"""The command handlers. All of them only read, so an open card has no effect on a room."""

from collections.abc import Iterable
from functools import partial

import probatio
from homeassistant.auth.models import User
from homeassistant.components.websocket_api import async_register_command
from homeassistant.components.websocket_api.connection import ActiveConnection
from homeassistant.components.websocket_api.decorators import websocket_command
from homeassistant.core import HomeAssistant, callback

from ..const import DOMAIN
from ..permissions import READ, async_has_access
from ..room import async_get_rooms
from ..sources.source import Source
from .room_details import async_serialize_details
from .room_summary import async_serialize_row
from .subscription import JsonObject, RoomSubscription

MAX_HISTORY_HOURS = 24


@callback
def async_register_commands(hass: HomeAssistant) -> None:
    """Register the websocket commands."""
    for handler in (_handle_subscribe_room, _handle_subscribe_rooms, _handle_sources):
        async_register_command(hass, handler)


@websocket_command(
    {
        probatio.Required("type"): f"{DOMAIN}/subscribe_room",
        probatio.Required("device_id"): str,
        probatio.Optional("hours", default=3): probatio.All(
            int, probatio.Range(min=1, max=MAX_HISTORY_HOURS)
        ),
        probatio.Optional("language", default="en"): str,
    }
)
@callback
def _handle_subscribe_room(hass: HomeAssistant, connection: ActiveConnection, message: JsonObject) -> None:
    """Subscribe to the details of one room."""
    serializer = partial(
        async_serialize_details, user=connection.user, hours=message["hours"], language=message["language"]
    )
    RoomSubscription(hass, connection, message["id"], serializer, message["device_id"]).async_start()


@websocket_command({probatio.Required("type"): f"{DOMAIN}/subscribe_rooms"})
@callback
def _handle_subscribe_rooms(hass: HomeAssistant, connection: ActiveConnection, message: JsonObject) -> None:
    """Subscribe to a row for each room."""
    RoomSubscription(hass, connection, message["id"], async_serialize_row).async_start()


@websocket_command({probatio.Required("type"): f"{DOMAIN}/sources"})
@callback
def _handle_sources(hass: HomeAssistant, connection: ActiveConnection, message: JsonObject) -> None:
    """Send the source entities of each room, and the outdoor sources of each building."""
    user = connection.user
    rooms = [room for room in async_get_rooms(hass) if async_has_access(user, room, READ)]
    # All rooms of a building have the same outdoor sources.
    room_by_entry_id = {room.building.entry.entry_id: room for room in rooms}
    outdoors = {
        entry_id: _serialize_sources(
            user, (source for source in room.sources if source not in room.own_sources)
        )
        for entry_id, room in room_by_entry_id.items()
    }
    indoors = {room.device_id: _serialize_sources(user, room.own_sources) for room in rooms}
    connection.send_result(message["id"], {"rooms": indoors, "outdoors": outdoors})


def _serialize_sources(user: User, sources: Iterable[Source]) -> dict[str, str]:
    """Return the quantity of each source that `user` may read, by entity ID."""
    return {
        source.entity_id: source.quantity.value
        for source in sources
        if user.permissions.check_entity(source.entity_id, READ)
    }
