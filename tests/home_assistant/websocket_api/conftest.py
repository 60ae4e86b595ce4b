import pytest
from homeassistant.setup import async_setup_component

from custom_components.unstuffy.websocket_api.subscription import DEBOUNCE_SECONDS


class CardClient:
    """A websocket client that merges events into `rooms`, as the cards' SubscriptionController does."""

    def __init__(self, home, websocket):
        self.home = home
        self.websocket = websocket
        self.rooms = {}

    async def send_command(self, command_type, **fields):
        await self.websocket.send_json_auto_id({"type": command_type, **fields})
        return await self.websocket.receive_json()

    async def receive_events(self):
        """Return the events that were sent since the last call."""
        for _ in range(2):
            await self.home.advance_time(0, DEBOUNCE_SECONDS)
        events = []
        message = await self.send_command("ping")
        while message["type"] != "pong":
            events.append(message["event"])
            for device_id, fields in message["event"].items():
                previous = self.rooms.pop(device_id, {})
                if fields is not None:
                    self.rooms[device_id] = previous | fields
            message = await self.websocket.receive_json()
        return events

    async def receive_room(self):
        """Apply the pending events, and return the only room."""
        await self.receive_events()
        [room] = self.rooms.values()
        return room


@pytest.fixture
async def connect(home, hass_ws_client, hass_access_token):
    assert await async_setup_component(home.hass, "websocket_api", {})

    async def connect():
        return CardClient(home, await hass_ws_client(home.hass, hass_access_token))

    return connect


@pytest.fixture
def subscribe_room(home, connect):
    async def subscribe(name="Study", **fields):
        card = await connect()
        device_id = home.get_room(name).device_id
        assert (await card.send_command("unstuffy/subscribe_room", device_id=device_id, **fields))["success"]
        return card

    return subscribe


@pytest.fixture
def subscribe_rooms(connect):
    async def subscribe():
        card = await connect()
        assert (await card.send_command("unstuffy/subscribe_rooms"))["success"]
        return card

    return subscribe


@pytest.fixture
def fetch_details(subscribe_room):
    """Return the room's payload from a new subscription."""

    async def fetch(**fields):
        return await (await subscribe_room(**fields)).receive_room()

    return fetch
