"""Entities of Home Assistant's own integrations, each on a fake transport with fault injection."""

import json
import logging
from collections import defaultdict
from types import SimpleNamespace
from unittest.mock import MagicMock

from chip.clusters import Objects as clusters  # noqa: N813
from duco_connectivity.exceptions import DucoRateLimitError
from duco_connectivity.models import Node, NodeGeneralInfo, NodeType, NodeVentilationInfo, VentilationState
from homeassistant.components.duco.coordinator import DucoCoordinator, DucoData
from homeassistant.components.duco.fan import DucoVentilationFanEntity
from homeassistant.components.matter.fan import DISCOVERY_SCHEMAS, MatterFan
from homeassistant.components.vallox.coordinator import ValloxDataUpdateCoordinator
from homeassistant.components.vallox.fan import ValloxFanEntity
from homeassistant.components.velux.cover import VeluxCover
from homeassistant.components.xiaomi_miio.const import MODEL_AIRPURIFIER_V2
from homeassistant.components.xiaomi_miio.fan import XiaomiAirPurifier
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers.update_coordinator import DataUpdateCoordinator
from miio import AirPurifier, DeviceException
from miio.integrations.airpurifier.zhimi.airpurifier import AirPurifierStatus
from pytest_homeassistant_custom_component.common import MockConfigEntry, async_fire_mqtt_message
from pyvlx import Position, PyVLXException, Window
from pyvlx.api.command_send import CommandSend
from vallox_websocket_api import Vallox, ValloxApiException

from tests.home_assistant.actuators.equipment import add_test_entity


async def add_entity(home, entity, entity_id):
    entity.entity_id = entity_id
    return await add_test_entity(home, entity)


class ValloxUnit(Vallox):
    """The client library on a table of registers."""

    def __init__(self):
        super().__init__("127.0.0.1")
        self.is_reachable = True
        self.registers = {f"A_CYC_UUID{index}": index for index in range(8)} | {
            "A_CYC_MODE": 0,
            "A_CYC_STATE": 0,
            "A_CYC_BOOST_TIME": 30,
            "A_CYC_FIREPLACE_TIME": 15,
            "A_CYC_AWAY_SPEED_SETTING": 30,
            "A_CYC_HOME_SPEED_SETTING": 50,
            "A_CYC_BOOST_SPEED_SETTING": 80,
        }

    async def fetch_metrics(self, metric_keys=None):
        return dict(self.registers)

    async def set_values(self, dict_):
        if not self.is_reachable:
            raise ValloxApiException
        self.registers |= dict_

    async def add_to(self, home):
        entry = MockConfigEntry(domain="vallox", data={"name": "Unit", "host": "127.0.0.1"})
        self.coordinator = ValloxDataUpdateCoordinator(home.hass, entry, self)
        await self.coordinator.async_refresh()
        await add_entity(home, ValloxFanEntity("Unit", self.coordinator), "fan.unit")
        return self


class DucoBox:
    """The API of a Duco box, which has a daily limit on writes."""

    def __init__(self):
        self.state, self.writes, self.is_rate_limited = VentilationState.AUTO, [], False

    async def async_set_ventilation_state(self, node_id, state):
        self.writes.append(state)
        if self.is_rate_limited:
            raise DucoRateLimitError
        self.state = state

    async def async_get_node_info(self, node_id):
        general = NodeGeneralInfo(NodeType.BOX, 1, "VIRT", 0, 0, "Unit", 0)
        return Node(node_id, general, NodeVentilationInfo(self.state, "AUTO", 0, 0))

    async def add_to(self, home):
        entry = MockConfigEntry(domain="duco", unique_id="02:00:00:00:00:01")
        coordinator, node = DucoCoordinator(home.hass, entry, self), await self.async_get_node_info(1)
        coordinator.update_interval = None
        coordinator.board_info = SimpleNamespace(box_name="SILENT", serial_board_box="1")
        coordinator.data = DucoData(**dict.fromkeys(DucoData.__annotations__) | {"nodes": {1: node}})
        await add_entity(home, DucoVentilationFanEntity(coordinator, node), "fan.unit")
        return self


class XiaomiPurifier(AirPurifier):
    """An older Air Purifier, which has only the presets Auto, Silent, Favorite and Idle."""

    def __init__(self, mode):
        super().__init__("127.0.0.1", "0" * 32, model=MODEL_AIRPURIFIER_V2)
        self.properties, self.is_reachable = {"power": "on", "mode": mode}, True

    def send(self, command, parameters=None, **kwargs):
        if not self.is_reachable:
            raise DeviceException
        self.properties[command.removeprefix("set_")] = parameters[0]

    async def add_to(self, home):
        async def poll():
            return AirPurifierStatus(defaultdict(lambda: None, self.properties))

        entry = MockConfigEntry(
            domain="xiaomi_miio", unique_id="1", data={"model": MODEL_AIRPURIFIER_V2, "mac": None}
        )
        coordinator = DataUpdateCoordinator(
            home.hass, logging.getLogger(__name__), config_entry=None, name="Unit", update_method=poll
        )
        await coordinator.async_refresh()
        await add_entity(home, XiaomiAirPurifier(self, entry, "1", coordinator), "fan.unit")
        return self


class VeluxWindow:
    """A window behind a KLF 200 gateway."""

    def __init__(self, monkeypatch):
        self.node = Window(MagicMock(), 1, "Skylight", "1", Position(position_percent=100))
        self.commands, self.is_reachable = [], True

        async def send(command):
            self.commands.append(100 - command.parameter.position_percent)
            if not self.is_reachable:
                raise PyVLXException("No response")
            await self.report(self.commands[-1])

        monkeypatch.setattr(CommandSend, "send", send)

    async def report(self, position):
        """Report `position` in Home Assistant's percent, or an unknown position for None."""
        self.node.position = Position() if position is None else Position(position_percent=100 - position)
        await self.node.after_update()

    async def add_to(self, home):
        entry = MockConfigEntry(domain="velux")
        entry.add_to_hass(home.hass)
        dr.async_get(home.hass).async_get_or_create(
            config_entry_id=entry.entry_id, identifiers={("velux", f"gateway_{entry.entry_id}")}
        )
        await add_entity(home, VeluxCover(home.hass, self.node, entry.entry_id), "cover.skylight")
        return self


class MatterDevice:
    """A Fan Control cluster, which derives its mode from the percentage and reports each attribute alone."""

    ATTRIBUTES = clusters.FanControl.Attributes
    MODES = clusters.FanControl.Enums.FanModeEnum

    def __init__(self, mode, percentage):
        sequence = clusters.FanControl.Enums.FanModeSequenceEnum.kOffLowMedHighAuto
        self.values = {self.ATTRIBUTES.FeatureMap: 0, self.ATTRIBUTES.FanModeSequence: sequence}
        self.values |= {self.ATTRIBUTES.PercentCurrent: percentage, self.ATTRIBUTES.FanMode: mode}
        self.callbacks = []

    def report(self, mode, percentage):
        for attribute, value in (
            (self.ATTRIBUTES.PercentCurrent, percentage),
            (self.ATTRIBUTES.FanMode, mode),
        ):
            self.values[attribute] = value
            self.callbacks[0](None)

    async def write_attribute(self, node_id, attribute_path, value):
        modes = self.MODES
        if attribute_path.endswith(f"/{self.ATTRIBUTES.FanMode.attribute_id}"):
            self.report(
                value, {modes.kOff: 0, modes.kLow: 33, modes.kMedium: 66, modes.kHigh: 100}.get(value, 55)
            )
        else:
            self.report(modes.kLow if value <= 33 else modes.kMedium if value <= 66 else modes.kHigh, value)

    def subscribe_events(self, callback, **filters):
        self.callbacks.append(callback)
        return lambda: None

    async def add_to(self, home):
        self.server_info = SimpleNamespace(compressed_fabric_id=1)
        endpoint = MagicMock(endpoint_id=1, is_bridged_device=False)
        endpoint.node.configure_mock(node_id=1, available=True, endpoints={1: endpoint})
        endpoint.node.get_compose_parent.return_value = None
        endpoint.has_attribute.return_value = False
        endpoint.get_attribute_value = lambda cluster, attribute: self.values.get(attribute)
        schema = DISCOVERY_SCHEMAS[0]
        info = SimpleNamespace(
            entity_description=schema.entity_description,
            primary_attribute=schema.required_attributes[0],
            attributes_to_watch=schema.required_attributes,
        )
        await add_entity(home, MatterFan(self, endpoint, info), "fan.unit")
        return self


class MqttFan:
    """A device whose power, percentage and preset are three independent topics."""

    CONFIG = {  # noqa: RUF012
        "name": "Unit",
        "command_topic": "unit/power/set",
        "state_topic": "unit/power",
        "percentage_command_topic": "unit/percentage/set",
        "percentage_state_topic": "unit/percentage",
        "preset_mode_command_topic": "unit/preset/set",
        "preset_mode_state_topic": "unit/preset",
        "preset_modes": ["Auto", "Interval"],
    }

    async def add_to(self, home, mqtt_mock, **values):
        self.hass, self.values = home.hass, {}

        async def publish(topic, payload, *args, **kwargs):
            self.report(**{topic.split("/")[1]: str(payload)})

        mqtt_mock.async_publish.side_effect = publish
        async_fire_mqtt_message(home.hass, "homeassistant/fan/unit/config", json.dumps(self.CONFIG))
        await home.wait_until_idle()
        self.report(**values)
        await home.advance_time(1)
        return self

    def report(self, **values):
        self.values |= values
        for name, value in values.items():
            async_fire_mqtt_message(self.hass, f"unit/{name}", value)
