"""Core's own Z-Wave integration and client models, with only the connection to the server faked."""

import asyncio
import copy
from unittest.mock import create_autospec

import pytest
from homeassistant.helpers import device_registry as dr
from pytest_homeassistant_custom_component.common import MockConfigEntry
from zwave_js_server.client import Client
from zwave_js_server.event import Event
from zwave_js_server.model.driver import Driver
from zwave_js_server.version import VersionInfo

HOME_ID = 77
URL = "ws://127.0.0.1:1"


class Network:
    def __init__(self, home):
        self.home = home
        self.hass = home.hass
        self.nodes = []
        self.entry = MockConfigEntry(domain="zwave_js", data={"url": URL}, unique_id=str(HOME_ID))
        self.entry.async_create_background_task = self._create_untracked_task
        self.client = create_autospec(Client, instance=True)
        self.client.configure_mock(
            connected=True,
            server_logging_enabled=False,
            ws_server_url=URL,
            version=VersionInfo("15.34.1", "3.12.0", HOME_ID, 0, 52),
        )
        self.client.listen.side_effect = self._listen
        self.client.async_send_command.return_value = {
            "result": {"status": 255},
            "entries": [],
            "updates": [],
        }
        self.client.async_send_command_no_wait.return_value = None

    async def start(self, *nodes):
        self.nodes = list(nodes)
        self.entry.add_to_hass(self.hass)
        assert await self.hass.config_entries.async_setup(self.entry.entry_id)
        await self.home.add_building()
        await self.wait_until_idle()

    async def wait_until_idle(self):
        await self.home.wait_until_idle()
        for _ in range(2):
            await self.home.advance_time(0, 1.5)

    def get_device_id(self, name="Meter"):
        devices = dr.async_entries_for_config_entry(dr.async_get(self.hass), self.entry.entry_id)
        return next(device.id for device in devices if device.name == name)

    async def send_event(self, node_id, event, source="node", **data):
        self.client.driver.receive_event(
            Event(event, {"source": source, "event": event, "nodeId": node_id, **data})
        )
        await self.wait_until_idle()

    async def report_value(self, node_id, name, reading):
        [value] = [
            v for v in self.client.driver.controller.nodes[node_id].values.values() if v.property_ == name
        ]
        address = {key: item for key, item in value.data.items() if key not in ("metadata", "value")}
        await self.send_event(
            node_id, "value updated", args={**address, "newValue": reading, "prevValue": value.value}
        )

    async def add_room(self, device="Meter"):
        """Add a room for a node with the suggested values, and return its sources."""
        flows = self.hass.config_entries.subentries
        form = await flows.async_init((self.home.entry.entry_id, "room"), context={"source": "user"})
        return await self.accept_suggestions(
            await flows.async_configure(
                form["flow_id"], {"name": "Study", "device": self.get_device_id(device)}
            )
        )

    async def accept_suggestions(self, form):
        def get_suggested_values(schema):
            return {
                str(key): get_suggested_values(field.schema)
                if key == "more"
                else key.description["suggested_value"]
                for key, field in schema.schema.items()
                if key.description or key == "more"
            }

        flows = self.hass.config_entries.subentries
        result = await flows.async_configure(form["flow_id"], get_suggested_values(form["data_schema"]))
        await self.wait_until_idle()
        return result["data"]["sources"]

    async def get_next_readings(self):
        """Advance by one frame, and return the room's latest readings."""
        await self.home.advance_time(5)
        return self.home.get_room().data.frame.latest

    async def _listen(self, ready):
        controller = {"homeId": HOME_ID, "ownNodeId": 1, "status": 0, "inclusionState": 0}
        state = {"driver": {}, "controller": controller, "nodes": copy.deepcopy(self.nodes)}
        self.client.driver = Driver(self.client, state, {"enabled": False, "level": "info"})
        ready.set()
        await asyncio.Event().wait()

    def _create_untracked_task(self, hass, coroutine, name):
        # The client listens indefinitely, so `wait_until_idle` must not wait for it.
        task = asyncio.create_task(coroutine)
        self.entry.async_on_unload(lambda: task.cancel() and None)
        return task


@pytest.fixture
async def network(home, monkeypatch):
    network = Network(home)
    monkeypatch.setattr("homeassistant.components.zwave_js.ZwaveClient", lambda *_, **__: network.client)
    # Its discovery would watch the host's serial ports.
    home.hass.config.components.add("usb")
    yield network
    for entry in home.hass.config_entries.async_entries():
        await home.hass.config_entries.async_unload(entry.entry_id)
