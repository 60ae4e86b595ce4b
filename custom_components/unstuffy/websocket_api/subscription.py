"""A websocket subscription that sends the changed fields of rooms."""

from collections.abc import Awaitable, Callable
from typing import Any

from homeassistant.components.websocket_api.connection import ActiveConnection
from homeassistant.components.websocket_api.messages import event_message
from homeassistant.core import Event, HomeAssistant, callback
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers.debounce import Debouncer
from homeassistant.helpers.dispatcher import async_dispatcher_connect

from ..const import LOGGER
from ..engine.pipeline.state import RoomState
from ..permissions import READ, async_has_access
from ..room import SIGNAL_ROOM_UPDATED, RoomRuntime, async_get_rooms

type JsonObject = dict[str, Any]
type RoomSerializer = Callable[[RoomRuntime, RoomState], Awaitable[JsonObject]]

# The minimum interval between two events.
DEBOUNCE_SECONDS = 1.0


class RoomSubscription:
    """Sends events of the form `{device ID: changed fields}`, with None for a removed room.

    The first event has all fields of every room that the user may read, and is sent even if it is empty.
    `device_id` restricts the subscription to one room.
    """

    def __init__(
        self,
        hass: HomeAssistant,
        connection: ActiveConnection,
        message_id: int,
        serializer: RoomSerializer,
        device_id: str | None = None,
    ) -> None:
        self._hass = hass
        self._connection = connection
        self._message_id = message_id
        self._serializer = serializer
        self._device_id = device_id
        self._rooms: dict[str, RoomRuntime] = {}
        self._dirty_device_ids: set[str] = set()
        self._sent_payloads: dict[str, JsonObject] = {}
        self._is_first_event = True
        self._debouncer = Debouncer(
            hass,
            LOGGER,
            cooldown=DEBOUNCE_SECONDS,
            immediate=True,
            function=self._async_send_changes,
            background=True,
        )

    @callback
    def async_start(self) -> None:
        """Confirm the subscription, and send events until the client unsubscribes."""
        cleanup_callbacks = (
            async_dispatcher_connect(self._hass, SIGNAL_ROOM_UPDATED, self._handle_room_update),
            self._hass.bus.async_listen(dr.EVENT_DEVICE_REGISTRY_UPDATED, self._handle_device_update),
            self._debouncer.async_shutdown,
        )

        @callback
        def unsubscribe() -> None:
            for cleanup in cleanup_callbacks:
                cleanup()

        self._connection.subscriptions[self._message_id] = unsubscribe
        self._connection.send_result(self._message_id)
        self._rooms = {room.device_id: room for room in async_get_rooms(self._hass) if self._matches(room)}
        self._mark_dirty(*self._rooms)

    def _matches(self, room: RoomRuntime) -> bool:
        return self._device_id in (None, room.device_id)

    @callback
    def _handle_room_update(self, room: RoomRuntime) -> None:
        # A room that was stopped before it finished starting may have no `device_id`.
        if (room.is_running or room in self._rooms.values()) and self._matches(room):
            self._rooms[room.device_id] = room
            self._mark_dirty(room.device_id)

    @callback
    def _handle_device_update(self, event: Event[dr.EventDeviceRegistryUpdatedData]) -> None:
        if event.data["device_id"] in self._rooms:
            self._mark_dirty(event.data["device_id"])

    def _mark_dirty(self, *device_ids: str) -> None:
        self._dirty_device_ids.update(device_ids)
        self._debouncer.async_schedule_call()

    async def _async_send_changes(self) -> None:
        device_ids, self._dirty_device_ids = self._dirty_device_ids, set()
        changes: dict[str, JsonObject | None] = {}
        for device_id in device_ids:
            payload = await self._async_build_payload(device_id)
            previous = self._sent_payloads.pop(device_id, {})
            if payload is not None:
                self._sent_payloads[device_id] = payload
                if fields := {k: v for k, v in payload.items() if k not in previous or previous[k] != v}:
                    changes[device_id] = fields
            elif previous:
                changes[device_id] = None
        if (changes or self._is_first_event) and self._message_id in self._connection.subscriptions:
            self._connection.send_message(event_message(self._message_id, changes))
        self._is_first_event = False
        # The debouncer drops a call that becomes due while this coroutine is running.
        if self._dirty_device_ids:
            self._debouncer.async_schedule_call()

    async def _async_build_payload(self, device_id: str) -> JsonObject | None:
        """Return all fields of a room, or None if it was removed or the user may not read it."""
        room, device = self._rooms.get(device_id), dr.async_get(self._hass).async_get(device_id)
        if room is None or device is None:
            self._rooms.pop(device_id, None)
            return None
        if not async_has_access(self._connection.user, room, READ):
            return None
        identity = {"name": device.name_by_user or room.name, "building": room.building.entry.entry_id}
        if not room.is_running:
            return identity | {"status": "stopped"}
        if room.data is None:
            return identity | {"status": "starting"}
        try:
            return identity | {"status": "ready"} | await self._serializer(room, room.data)
        except Exception:
            # An error must not affect the other rooms. It is expected if the room stopped during the await.
            if room.is_running and self._sent_payloads.get(device_id, {}).get("status") != "failed":
                LOGGER.exception("%s could not be shown on a card", room.name)
            return identity | {"status": "failed" if room.is_running else "stopped"}
