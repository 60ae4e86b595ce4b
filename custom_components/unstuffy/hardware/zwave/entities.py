"""Entities for the Z-Wave values to which core gives no device class. They mirror core's entities."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, override

from homeassistant.components.select import SelectEntity
from homeassistant.components.sensor import SensorDeviceClass, SensorEntity, SensorStateClass
from homeassistant.const import (
    ATTR_UNIT_OF_MEASUREMENT,
    STATE_OFF,
    STATE_ON,
    STATE_UNAVAILABLE,
    EntityCategory,
)
from homeassistant.core import CALLBACK_TYPE, Event, callback
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity import Entity
from homeassistant.helpers.event import async_track_state_change_event

from ...const import DOMAIN
from ...engine.core.quantities import MICROGRAMS_PER_M3, QUANTITY_SPECS, Quantity, validate_value
from ...engine.core.units import VocKind, get_conversion, get_voc_kind
from ...sources.zwave import OPTION_UNIT, NodeValue

UNIT_SUFFIX = "_unit"
AS_REPORTED = "as_reported"
_UNITS = {
    "ppb": "ppb",
    "ppm": "ppm",
    "micrograms": MICROGRAMS_PER_M3,
    "milligrams": "mg/m³",
    "index": "",
    "dba": "dBA",
}
_UNIT_OPTIONS = {Quantity.VOC: ["ppb", "ppm", "micrograms", "milligrams", "index"], Quantity.NOISE: ["dba"]}
_PARTICLE_UNIT_OPTIONS = ["micrograms", "milligrams"]
_DEVICE_CLASSES = {
    Quantity.PM1: SensorDeviceClass.PM1,
    Quantity.PM25: SensorDeviceClass.PM25,
    Quantity.PM10: SensorDeviceClass.PM10,
    Quantity.NOISE: SensorDeviceClass.SOUND_PRESSURE,
}
_VOC_DEVICE_CLASSES = {
    VocKind.PARTS: SensorDeviceClass.VOLATILE_ORGANIC_COMPOUNDS_PARTS,
    VocKind.MASS: SensorDeviceClass.VOLATILE_ORGANIC_COMPOUNDS,
}
MOLAR_UNIT = "mol/m³"
# An ideal gas at 20 °C and 1013 hPa has a molar volume of 24.055 L/mol.
PPB_PER_MOL_M3 = 24.055e6


@dataclass(frozen=True)
class DiscoveredValue:
    """A node's value that needs entities."""

    device: dr.DeviceEntry
    value: NodeValue
    is_dead: bool


class NodeEntity(Entity):
    """An entity on a Z-Wave node's device."""

    _attr_has_entity_name = True
    _attr_should_poll = False

    def __init__(self, discovered: DiscoveredValue, suffix: str = "") -> None:
        self.device_entry, value = discovered.device, discovered.value
        self._attr_unique_id = f"{value.unique_id}{suffix}"
        self._attr_translation_key = f"zwave_{value.quantity}{suffix}"
        self._value = value
        self._is_dead = discovered.is_dead
        self._unsubscribe: CALLBACK_TYPE | None = None

    @override
    async def async_added_to_hass(self) -> None:
        self._subscribe()
        self._update_attributes()

    @override
    async def async_will_remove_from_hass(self) -> None:
        if self._unsubscribe:
            self._unsubscribe()
            self._unsubscribe = None

    @callback
    def async_update_value(self, value: NodeValue, is_dead: bool) -> None:
        """Apply a change of core's entity ID, of the unit override, or of the node's status."""
        has_changed = value != self._value
        has_died, has_revived = is_dead and not self._is_dead, self._is_dead and not is_dead
        self._value, self._is_dead = value, is_dead
        if self._unsubscribe and (has_changed or has_died or (has_revived and self._is_current())):
            self._subscribe()
            self._handle_state_change()

    def _is_current(self) -> bool:
        """Return whether core's state is up to date after the node has revived."""
        return True

    def _update_attributes(self) -> None:
        """Set the attributes from core's entities."""

    def _subscribe(self) -> None:
        if self._unsubscribe:
            self._unsubscribe()
        entity_ids = filter(None, (self._value.entity_id, self._value.tilt_entity_id))
        self._unsubscribe = async_track_state_change_event(self.hass, entity_ids, self._handle_state_change)

    @callback
    def _handle_state_change(self, event: Event[Any] | None = None) -> None:
        self._update_attributes()
        self.async_write_ha_state()


class TypedSensor(NodeEntity, SensorEntity):
    """Particles, VOC or loudness, with a device class and statistics."""

    _attr_state_class = SensorStateClass.MEASUREMENT

    def __init__(self, discovered: DiscoveredValue) -> None:
        value = discovered.value
        super().__init__(discovered)
        self._attr_suggested_display_precision = 0
        self._reported_unit = "ppm" if value.quantity is Quantity.VOC else QUANTITY_SPECS[value.quantity].unit
        self._has_reported_while_dead = False
        self._update_type()

    def _is_current(self) -> bool:
        # Otherwise core's value is stale until the next report.
        return self._has_reported_while_dead

    @callback
    def _handle_state_change(self, event: Event[Any] | None = None) -> None:
        old_state = event and event.data["old_state"]
        self._has_reported_while_dead = bool(
            self._is_dead and old_state and old_state.state != STATE_UNAVAILABLE
        )
        super()._handle_state_change(event)

    def _update_attributes(self) -> None:
        state = self.hass.states.get(self._value.entity_id)
        self._attr_available = not self._is_dead and state is not None and state.state != STATE_UNAVAILABLE
        self._attr_native_value = None
        if state is None or not self._attr_available:
            return
        self._reported_unit = state.attributes.get(ATTR_UNIT_OF_MEASUREMENT) or ""
        try:
            self._update_type()
            value = validate_value(self._value.quantity, float(state.state) * self._get_factor())
        except ValueError:
            return
        self._attr_native_value = None if value is None else round(value, 1)

    @property
    def _unit(self) -> str:
        return _UNITS.get(self._value.unit or AS_REPORTED, self._reported_unit)

    def _get_factor(self) -> float:
        if (self._value.quantity, self._unit) == (Quantity.VOC, MOLAR_UNIT):
            return PPB_PER_MOL_M3
        return get_conversion(self._value.quantity, self._unit)[0]

    def _update_type(self) -> None:
        quantity = self._value.quantity
        if quantity is Quantity.VOC:
            kind = VocKind.PARTS if self._unit == MOLAR_UNIT else get_voc_kind(self._unit)
            self._attr_device_class = _VOC_DEVICE_CLASSES.get(kind)
            self._attr_native_unit_of_measurement = kind.unit or None
        else:
            self._attr_device_class = _DEVICE_CLASSES[quantity]
            self._attr_native_unit_of_measurement = (
                "dBA" if self._unit == "dBA" else QUANTITY_SPECS[quantity].unit
            )


class UnitSelect(NodeEntity, SelectEntity):
    """Overrides the unit that a node reports for a value."""

    _attr_entity_category = EntityCategory.CONFIG

    def __init__(self, discovered: DiscoveredValue) -> None:
        value = discovered.value
        super().__init__(discovered, UNIT_SUFFIX)
        self._attr_options = [AS_REPORTED, *_UNIT_OPTIONS.get(value.quantity, _PARTICLE_UNIT_OPTIONS)]
        # Z-Wave has no scale for the units that VOC sensors use.
        self._attr_entity_registry_enabled_default = value.quantity is Quantity.VOC

    def _update_attributes(self) -> None:
        self._attr_current_option = self._value.unit or AS_REPORTED

    @override
    async def async_select_option(self, option: str) -> None:
        # `NetworkMonitor` passes the registry change on to the sensor.
        er.async_get(self.hass).async_update_entity_options(
            self._value.entity_id, DOMAIN, {OPTION_UNIT: option}
        )


class WindowPositionSensor(NodeEntity, SensorEntity):
    """Closed, tilted or open, combined from two of core's entities."""

    _attr_device_class = SensorDeviceClass.ENUM
    _attr_options = ["closed", "tilted", "open"]  # noqa: RUF012

    def _update_attributes(self) -> None:
        opened, tilted = (
            state.state if (state := self.hass.states.get(entity_id or "")) else STATE_UNAVAILABLE
            for entity_id in (self._value.entity_id, self._value.tilt_entity_id)
        )
        self._attr_available = not self._is_dead and opened != STATE_UNAVAILABLE
        self._attr_native_value = (
            "tilted" if tilted == STATE_ON else {STATE_ON: "open", STATE_OFF: "closed"}.get(opened)
        )


def create_node_sensors(discovered: DiscoveredValue) -> Iterator[NodeEntity]:
    """Create the sensor of a value."""
    yield WindowPositionSensor(discovered) if discovered.value.tilt_entity_id else TypedSensor(discovered)


def create_node_selects(discovered: DiscoveredValue) -> Iterator[NodeEntity]:
    """Create the unit select of a measured value."""
    if not discovered.value.tilt_entity_id:
        yield UnitSelect(discovered)
