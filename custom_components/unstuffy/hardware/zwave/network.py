"""Keeps entities, repair issues and rooms up to date with the nodes of the Z-Wave network."""

import asyncio
import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from homeassistant.config_entries import SIGNAL_CONFIG_ENTRY_CHANGED, ConfigEntryState
from homeassistant.const import CONF_DEVICE
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers.debounce import Debouncer
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.event import async_track_state_change_event

from ...building import Building
from ...const import CONF_SOURCES, DOMAIN, LOGGER, SUBENTRY_ROOM
from ...engine.core.quantities import Quantity
from ...issues import async_create_fixable_issue, async_delete_fixable_issue
from ...monitors.dead_nodes import async_drop_dead_nodes, async_get_device_name
from ...room import async_get_rooms
from ...sources.zwave import (
    CONFIGURATION_CC,
    STATUS_DEAD,
    UNIQUE_ID_PREFIX,
    ZWAVE_DOMAIN,
    NodeValue,
    async_get_network_state,
    async_get_node,
    async_get_node_values,
)
from .entities import UNIT_SUFFIX, DiscoveredValue, NodeEntity
from .repairs import NEW_SENSOR, SLOW_REPORTS, async_get_node_issues
from .reporting import find_slow_interval

if TYPE_CHECKING:
    from zwave_js_server.model.node import Node

DEBOUNCE_SECONDS = 1
_NODE_EVENTS = ("dead", "ready")
_REVIVAL_EVENTS = ("alive", "sleep", "wake up")
_AIR_QUANTITIES = {Quantity.CO2, Quantity.PM1, Quantity.PM25, Quantity.PM10, Quantity.VOC}


class NetworkMonitor:
    """Scans all nodes after each change. Of several buildings, only the owner in `NetworkState` scans."""

    def __init__(self, building: Building) -> None:
        self._hass = building.hass
        self._building = building
        self._entry_id = building.entry.entry_id
        self._network = async_get_network_state(building.hass)
        self._debouncer = Debouncer(
            self._hass,
            LOGGER,
            cooldown=DEBOUNCE_SECONDS,
            immediate=False,
            function=self._async_scan_nodes,
            background=True,
        )
        self._entities: dict[str, list[NodeEntity]] = {}
        self._dead_device_ids: set[str] = set()
        self._subscriptions: dict[str, list[Callable[[], None]]] = {}

    @callback
    def async_schedule_scan(self, *_: Any) -> None:
        """Scan after the debounce delay."""
        if ZWAVE_DOMAIN in self._hass.config.components:
            self._debouncer.async_schedule_call()

    @callback
    def async_stop(self) -> None:
        """Stop scanning, and release the ownership."""
        if self._network.owner_entry_id == self._entry_id:
            self._network.owner_entry_id = None
        self._debouncer.async_shutdown()
        for device_id in list(self._subscriptions):
            self._unsubscribe(device_id)

    @property
    def _is_running(self) -> bool:
        return self._building.entry.state is ConfigEntryState.LOADED

    async def _async_scan_nodes(self) -> None:
        hass = self._hass
        if not self._is_running or self._network.owner_entry_id not in (None, self._entry_id):
            return
        self._network.owner_entry_id = self._entry_id
        used_quantities, previously_dead_ids = _get_used_quantities(hass), set(self._dead_device_ids)
        for device in list(_iter_devices(hass)):
            # The entities and issues of a disconnected node stay unchanged.
            if (node := async_get_node(hass, device.id)) and self._is_running:
                await self._async_update_node(device, node, used_quantities.get(device.id, set()))
            await asyncio.sleep(0)
        self._remove_orphans()
        for room in async_get_rooms(hass):
            if hass.config_entries.async_loaded_entries(ZWAVE_DOMAIN):
                async_drop_dead_nodes(room, room.source_listener, previously_dead_ids - self._dead_device_ids)
            await asyncio.sleep(0)

    async def _async_update_node(self, device: dr.DeviceEntry, node: Node, used_quantities: set[str]) -> None:
        is_dead = node.status == STATUS_DEAD
        (self._dead_device_ids.add if is_dead else self._dead_device_ids.discard)(device.id)
        values = async_get_node_values(self._hass, device.id, node)
        self._subscribe(device.id, node, values if is_dead else [])
        if node.ready:
            self._update_new_sensor_issue(
                device.id, not used_quantities and any(value.quantity in _AIR_QUANTITIES for value in values)
            )
            self._update_slow_reports_issue(device.id, node, Quantity.CO2 in used_quantities)
        for value in values:
            if value.unique_id is None:
                continue
            if value.unique_id not in self._entities:
                added = await self._building.discovery.async_add(DiscoveredValue(device, value, is_dead))
                self._entities[value.unique_id] = [each for each in added if isinstance(each, NodeEntity)]
            for entity in self._entities[value.unique_id]:
                entity.async_update_value(value, is_dead)

    def _subscribe(self, device_id: str, node: Node, stale_values: list[NodeValue]) -> None:
        def handle_value_update(event: dict[str, Any]) -> None:
            if event["value"].command_class == CONFIGURATION_CC:
                self.async_schedule_scan()

        events = _NODE_EVENTS + (_REVIVAL_EVENTS if node.status == STATUS_DEAD else ())
        self._unsubscribe(device_id)
        self._subscriptions[device_id] = [
            *(node.on(event, self.async_schedule_scan) for event in events),
            node.on("value updated", handle_value_update),
            # After a reconnection core shows a dead node's last values again.
            async_track_state_change_event(
                self._hass, [value.entity_id for value in stale_values], self.async_schedule_scan
            ),
        ]

    def _unsubscribe(self, device_id: str) -> None:
        for unsubscribe in self._subscriptions.pop(device_id, ()):
            unsubscribe()

    def _update_new_sensor_issue(self, device_id: str, is_needed: bool) -> None:
        if not is_needed:
            async_delete_fixable_issue(self._hass, NEW_SENSOR, device_id)
            return
        data = {CONF_DEVICE: device_id, "building": self._entry_id}
        async_create_fixable_issue(
            self._hass, NEW_SENSOR, device_id, data, device=async_get_device_name(self._hass, device_id)
        )

    def _update_slow_reports_issue(self, device_id: str, node: Node, is_co2_source: bool) -> None:
        slow = find_slow_interval(node) if is_co2_source else None
        pending_ids = self._network.pending_device_ids
        if slow is None:
            pending_ids.discard(device_id)
        if slow is None or device_id in pending_ids:
            async_delete_fixable_issue(self._hass, SLOW_REPORTS, device_id)
            return
        async_create_fixable_issue(
            self._hass,
            SLOW_REPORTS,
            device_id,
            {CONF_DEVICE: device_id},
            device=async_get_device_name(self._hass, device_id),
            parameter=f"{slow.parameter.property_} ({slow.parameter.metadata.label})",
            present=f"{slow.seconds / 60:.0f} min" if math.isfinite(slow.seconds) else "0",
            better=f"{slow.target_seconds / 60:.3g} min",
        )

    def _remove_orphans(self) -> None:
        """Remove the entities and repairs of values and nodes that core no longer has."""
        hass, registry = self._hass, er.async_get(self._hass)
        for entry in er.async_entries_for_config_entry(registry, self._entry_id):
            if entry.unique_id.startswith(UNIQUE_ID_PREFIX):
                unique_id = entry.unique_id.removesuffix(UNIT_SUFFIX)
                core_id = unique_id.removeprefix(UNIQUE_ID_PREFIX)
                if not any(
                    registry.async_get_entity_id(domain, ZWAVE_DOMAIN, core_id)
                    for domain in ("sensor", "binary_sensor")
                ):
                    self._entities.pop(unique_id, None)
                    registry.async_remove(entry.entity_id)
        for issue_id, device_id in async_get_node_issues(hass).items():
            if dr.async_get(hass).async_get(device_id) is None:
                ir.async_delete_issue(hass, DOMAIN, issue_id)


def _iter_devices(hass: HomeAssistant) -> Iterator[dr.DeviceEntry]:
    for network in hass.config_entries.async_loaded_entries(ZWAVE_DOMAIN):
        yield from dr.async_entries_for_config_entry(dr.async_get(hass), network.entry_id)


def _get_used_quantities(hass: HomeAssistant) -> dict[str | None, set[str]]:
    """Return the quantities for which each device is a source of any room or building, by device ID."""
    pairs: list[tuple[str, str]] = []
    for building in hass.config_entries.async_entries(DOMAIN):
        pairs += building.data.get(CONF_SOURCES, {}).items()
        for room in building.get_subentries_of_type(SUBENTRY_ROOM):
            pairs += [
                (quantity, each)
                for quantity, entity_ids in room.data[CONF_SOURCES].items()
                for each in entity_ids
            ]
    used_quantities: dict[str | None, set[str]] = {}
    for quantity, entity_id in pairs:
        if entry := er.async_get(hass).async_get(entity_id):
            used_quantities.setdefault(entry.device_id, set()).add(quantity)
    return used_quantities


async def async_monitor_network(building: Building) -> None:
    """Monitor the network until the building is unloaded."""
    monitor = NetworkMonitor(building)
    for unsubscribe in (
        monitor.async_stop,
        # Sent for each change of a room, and for each reconnection to the server.
        async_dispatcher_connect(building.hass, SIGNAL_CONFIG_ENTRY_CHANGED, monitor.async_schedule_scan),
        building.hass.bus.async_listen(er.EVENT_ENTITY_REGISTRY_UPDATED, monitor.async_schedule_scan),
    ):
        building.entry.async_on_unload(unsubscribe)
