"""Looks up nodes, and maps their entities to quantities by the type and scale of their Z-Wave values."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from homeassistant.const import Platform
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.singleton import singleton

from ..const import DOMAIN
from ..engine.core.quantities import Quantity

if TYPE_CHECKING:
    from zwave_js_server.model.node import Node
    from zwave_js_server.model.value import Value

ZWAVE_DOMAIN = "zwave_js"
UNIQUE_ID_PREFIX = "zwave_"
# The key of the user's unit override, in the registry options of core's entity.
OPTION_UNIT = "unit"
# The client library's `NodeStatus.DEAD`. That library is only installed where Z-Wave is set up.
STATUS_DEAD = 3

# All numbers are those of the Z-Wave specification.
BINARY_SENSOR_CC, MULTILEVEL_SENSOR_CC, CONFIGURATION_CC, NOTIFICATION_CC = 48, 49, 112, 113
# (sensor type, scale). Light in percent and absolute humidity have other scales, and are excluded.
_MULTILEVEL_QUANTITIES = {
    **dict.fromkeys([(1, 0), (1, 1)], Quantity.TEMPERATURE),
    (3, 1): Quantity.ILLUMINANCE,
    (5, 0): Quantity.HUMIDITY,
    **dict.fromkeys([(8, 0), (8, 1), (9, 0), (9, 1)], Quantity.PRESSURE),
    (17, 0): Quantity.CO2,
    **dict.fromkeys([(30, 0), (30, 1)], Quantity.NOISE),
    **dict.fromkeys([(35, 0), (35, 1)], Quantity.PM25),
    **dict.fromkeys([(39, 0), (39, 1)], Quantity.VOC),
    **dict.fromkeys([(59, 0), (59, 1)], Quantity.PM10),
    **dict.fromkeys([(86, 0), (86, 1)], Quantity.PM1),
}
_BINARY_QUANTITIES = {10: Quantity.WINDOW, 12: Quantity.MOTION}
# (notification type, state). Z-Wave does not distinguish windows from doors.
_NOTIFICATION_QUANTITIES = {(6, "22"): Quantity.WINDOW, (7, "7"): Quantity.MOTION, (7, "8"): Quantity.MOTION}
# The driver's combined state of a contact.
_OPENING_STATE, _OPEN, _TILTED = "Opening state", "1", "2"
# (manufacturer, product type) whose CO₂ is estimated from VOC: Eurotronic's air quality sensor.
_ECO2_PRODUCTS = {(0x0148, 0x0005)}
_UNTYPED_BY_CORE = {Quantity.PM1, Quantity.PM25, Quantity.PM10, Quantity.VOC, Quantity.NOISE}


@dataclass(frozen=True)
class NodeValue:
    """One of core's entities, with the quantity that it measures."""

    entity_id: str
    quantity: Quantity
    # The unique ID of this integration's typed entity, if core's lacks a device class or the tilt.
    unique_id: str | None = None
    unit: str | None = None
    tilt_entity_id: str | None = None


@dataclass
class NetworkState:
    """The state of the Z-Wave nodes, which all buildings share."""

    # The last known status, since core restores old values during a reconnection before the nodes exist.
    dead_device_ids: set[str] = field(default_factory=set)
    # Sleeping nodes that will apply a new reporting interval when they wake up.
    pending_device_ids: set[str] = field(default_factory=set)
    # The config entry of the one building that provides the nodes' entities and repair issues.
    owner_entry_id: str | None = None


@callback
@singleton(f"{DOMAIN}_zwave")
def async_get_network_state(hass: HomeAssistant) -> NetworkState:
    """Return the shared state."""
    return NetworkState()


@callback
def async_get_node(hass: HomeAssistant, device_id: str) -> Node | None:
    """Return a device's node while the server is connected. Each connection creates new node objects."""
    if ZWAVE_DOMAIN not in hass.config.components:
        return None
    # Imported late, so that it is not loaded without Z-Wave.
    from homeassistant.components.zwave_js.helpers import async_get_node_from_device_id

    try:
        return async_get_node_from_device_id(hass, device_id)
    except ValueError:
        return None


@callback
def async_get_node_values(hass: HomeAssistant, device_id: str, node: Node) -> list[NodeValue]:
    """Return those of a node's enabled entities that a room can use."""
    entries = [
        e for e in er.async_entries_for_device(er.async_get(hass), device_id) if e.platform == ZWAVE_DOMAIN
    ]
    values: dict[tuple[Quantity, int], NodeValue] = {}
    parsed = [(entry, *parts) for entry in entries if (parts := _parse_unique_id(entry, node))]
    # Contacts and motion sensors often report one state in several command classes. The newest is used.
    parsed.sort(key=lambda item: (item[1].property_key != _OPENING_STATE, -item[1].command_class))
    for entry, value, state in parsed:
        if quantity := _get_quantity(entry, value, state):
            values.setdefault((quantity, value.endpoint or 0), _create_node_value(entry, quantity, entries))
    if (node.manufacturer_id, node.product_type) in _ECO2_PRODUCTS:
        return [value for value in values.values() if value.quantity is not Quantity.CO2]
    return list(values.values())


@callback
def async_get_node_quantities(hass: HomeAssistant, device_id: str) -> dict[str, Quantity | None]:
    """Return the quantity of each sensor entity, or None if it is unusable or replaced by a typed one."""
    if (node := async_get_node(hass, device_id)) is None or not node.ready:
        return {}
    registry = er.async_get(hass)
    entries = er.async_entries_for_device(registry, device_id)
    typed_entity_ids = {entry.unique_id: entry.entity_id for entry in entries if entry.platform == DOMAIN}
    quantities: dict[str, Quantity | None] = {
        entry.entity_id: None for entry in entries if entry.platform == DOMAIN or _is_measurement(entry, node)
    }
    for value in async_get_node_values(hass, device_id, node):
        quantities[typed_entity_ids.get(value.unique_id or "", value.entity_id)] = value.quantity
    return quantities


def _is_measurement(entry: er.RegistryEntry, node: Node) -> bool:
    parts = _parse_unique_id(entry, node) if entry.platform == ZWAVE_DOMAIN else None
    return parts is not None and parts[0].command_class in (MULTILEVEL_SENSOR_CC, NOTIFICATION_CC)


def _parse_unique_id(entry: er.RegistryEntry, node: Node) -> tuple[Value, str] | None:
    # A unique ID is "<home>.<value>[.<state>]", and a value's ID may have dots of its own: "…Matter 2.5".
    suffix = entry.unique_id.partition(".")[2]
    if suffix in node.values:
        return node.values[suffix], ""
    value_id, _, state = suffix.rpartition(".")
    return (node.values[value_id], state) if value_id in node.values else None


def _get_quantity(entry: er.RegistryEntry, value: Value, state: str) -> Quantity | None:
    cc_specific = value.metadata.cc_specific
    if value.command_class == MULTILEVEL_SENSOR_CC:
        return _MULTILEVEL_QUANTITIES.get((cc_specific.get("sensorType", 0), cc_specific.get("scale", 0)))
    quantity = None
    if value.command_class == BINARY_SENSOR_CC:
        quantity = _BINARY_QUANTITIES.get(cc_specific.get("sensorType", 0))
    elif value.command_class == NOTIFICATION_CC and entry.domain == Platform.BINARY_SENSOR:
        is_open = (value.property_key, state) == (_OPENING_STATE, _OPEN)
        quantity = (
            Quantity.WINDOW
            if is_open
            else _NOTIFICATION_QUANTITIES.get((cc_specific.get("notificationType", 0), state))
        )
    # Core's default class of every contact is "door", so only the user's override counts.
    return Quantity.DOOR if quantity is Quantity.WINDOW and entry.device_class == "door" else quantity


def _create_node_value(
    entry: er.RegistryEntry, quantity: Quantity, siblings: list[er.RegistryEntry]
) -> NodeValue:
    value = NodeValue(entry.entity_id, quantity)
    unique_id = UNIQUE_ID_PREFIX + entry.unique_id
    if quantity in _UNTYPED_BY_CORE and entry.original_device_class is None:
        unit = entry.options[DOMAIN].get(OPTION_UNIT) if DOMAIN in entry.options else None
        return replace(value, unique_id=unique_id, unit=unit)
    tilt_id = f"{entry.unique_id.removesuffix(_OPEN)}{_TILTED}"
    if quantity is Quantity.WINDOW and (tilt := next((e for e in siblings if e.unique_id == tilt_id), None)):
        return replace(value, unique_id=unique_id, tilt_entity_id=tilt.entity_id)
    return value


@callback
def async_is_node_dead(hass: HomeAssistant, device_id: str) -> bool:
    """Return whether the driver has marked a node as dead. A sleeping node is not dead."""
    dead_ids = async_get_network_state(hass).dead_device_ids
    if (node := async_get_node(hass, device_id)) is not None:
        (dead_ids.add if node.status == STATUS_DEAD else dead_ids.discard)(device_id)
    return device_id in dead_ids


@callback
def async_is_on_dead_node(hass: HomeAssistant, entity_id: str) -> bool:
    """Return whether an entity belongs to a dead node, so that its state is stale."""
    entry = er.async_get(hass).async_get(entity_id)
    return entry is not None and entry.device_id is not None and async_is_node_dead(hass, entry.device_id)
