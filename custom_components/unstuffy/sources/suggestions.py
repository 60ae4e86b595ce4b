"""Suggests entities as sources, and validates the user's choice."""

import re

from homeassistant.const import ATTR_UNIT_OF_MEASUREMENT
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er

from ..const import DOMAIN, SUBENTRY_ROOM
from ..engine.core.quantities import Quantity
from ..engine.core.units import UnknownUnitError, VocKind, get_voc_kind
from ..engine.i18n.catalog import get_keywords
from .zwave import async_get_node_quantities

# Power is omitted, because an area's power sensor is as likely to measure a fridge as to indicate occupancy.
_QUANTITY_BY_DEVICE_CLASS = {
    ("sensor", "carbon_dioxide"): Quantity.CO2,
    ("sensor", "pm1"): Quantity.PM1,
    ("sensor", "pm25"): Quantity.PM25,
    ("sensor", "pm10"): Quantity.PM10,
    ("sensor", "volatile_organic_compounds"): Quantity.VOC,
    ("sensor", "volatile_organic_compounds_parts"): Quantity.VOC,
    ("sensor", "temperature"): Quantity.TEMPERATURE,
    ("sensor", "humidity"): Quantity.HUMIDITY,
    ("sensor", "illuminance"): Quantity.ILLUMINANCE,
    ("sensor", "sound_pressure"): Quantity.NOISE,
    ("sensor", "atmospheric_pressure"): Quantity.PRESSURE,
    ("binary_sensor", "motion"): Quantity.MOTION,
    ("binary_sensor", "occupancy"): Quantity.PRESENCE,
    ("binary_sensor", "presence"): Quantity.PRESENCE,
    ("binary_sensor", "window"): Quantity.WINDOW,
    ("cover", "window"): Quantity.WINDOW,
    ("binary_sensor", "door"): Quantity.DOOR,
}
# For sensors that have no device class.
_QUANTITY_BY_NAME = {
    re.compile(r"(^|[._])(co2|carbon_dioxide)(_\d+)?$"): Quantity.CO2,
    re.compile(r"(^|[._])pm_?2_?5(_\d+)?$"): Quantity.PM25,
    re.compile(r"(^|[._])t?voc(_index)?(_\d+)?$"): Quantity.VOC,
}
# All entities of these quantities are suggested. For the others, a second one is often a radiator valve's.
_MULTI_SOURCE_QUANTITIES = {Quantity.WINDOW, Quantity.DOOR, Quantity.MOTION, Quantity.PRESENCE}


@callback
def async_validate_source(hass: HomeAssistant, entity_id: str, quantity: Quantity) -> str | None:
    """Return the key of a form error if `entity_id` cannot be a source of `quantity`, otherwise None."""
    entry = er.async_get(hass).async_get(entity_id)
    if entry and entry.platform == DOMAIN and entry.config_entry_id and entry.config_subentry_id:
        building = hass.config_entries.async_get_known_entry(entry.config_entry_id)
        if building.subentries[entry.config_subentry_id].subentry_type == SUBENTRY_ROOM:
            return "own_estimate"
    state = hass.states.get(entity_id)
    names = f"{entity_id}, {state.name if state else ''}, {entry.original_name if entry else ''}"
    by_node = async_get_node_quantities(hass, entry.device_id) if entry and entry.device_id else {}
    if quantity is Quantity.CO2 and (_is_equivalent_co2(names) or by_node.get(entity_id, quantity) is None):
        return "equivalent_co2"
    return None


@callback
def async_get_voc_kind(hass: HomeAssistant, entity_id: str) -> VocKind | None:
    """Return which of the three VOC quantities an entity quantities, or None if its unit is unknown."""
    state, entry = hass.states.get(entity_id), er.async_get(hass).async_get(entity_id)
    unit = state.attributes.get(ATTR_UNIT_OF_MEASUREMENT) if state else entry and entry.unit_of_measurement
    try:
        return get_voc_kind(unit or "")
    except UnknownUnitError:
        return None


@callback
def async_get_candidate_entities(
    hass: HomeAssistant, area_id: str | None, device_id: str | None
) -> list[er.RegistryEntry]:
    """Return the enabled entities of a device, followed by those of an area."""
    registry = er.async_get(hass)
    entries = er.async_entries_for_device(registry, device_id) if device_id else []
    if area_id:
        entries += er.async_entries_for_area(registry, area_id)
        for device in dr.async_entries_for_area(dr.async_get(hass), area_id):
            entries += [
                entry for entry in er.async_entries_for_device(registry, device.id) if not entry.area_id
            ]
    return list({entry.id: entry for entry in entries if not entry.disabled}.values())


@callback
def async_suggest_sources(hass: HomeAssistant, entries: list[er.RegistryEntry]) -> dict[str, list[str]]:
    """Return the entity IDs among `entries` to suggest as sources, by quantity."""
    device_ids = {entry.entity_id: entry.device_id for entry in entries}
    quantities = {entry.entity_id: _infer_quantity(entry) for entry in entries}
    for device_id in filter(None, set(device_ids.values())):
        quantities |= {
            key: quantity
            for key, quantity in async_get_node_quantities(hass, device_id).items()
            if key in device_ids
        }
    usable = {
        entity_id: quantity
        for entity_id, quantity in quantities.items()
        if quantity and not async_validate_source(hass, entity_id, quantity)
    }
    meter_ids = {
        device_ids.get(entity_id) for entity_id, quantity in usable.items() if quantity is Quantity.CO2
    }
    sources: dict[str, list[str]] = {}
    # Prefer the CO₂ meter's own temperature and humidity, because it is placed in the occupied zone.
    for entity_id, quantity in sorted(
        usable.items(), key=lambda item: device_ids.get(item[0]) not in meter_ids
    ):
        if quantity in _MULTI_SOURCE_QUANTITIES or quantity not in sources:
            sources.setdefault(quantity.value, []).append(entity_id)
    return sources


def _infer_quantity(entry: er.RegistryEntry) -> Quantity | None:
    if entry.entity_category:
        return None
    if device_class := entry.device_class or entry.original_device_class:
        return _QUANTITY_BY_DEVICE_CLASS.get((entry.domain, device_class))
    matches = (quantity for pattern, quantity in _QUANTITY_BY_NAME.items() if pattern.search(entry.entity_id))
    return next(matches, None) if entry.domain == "sensor" else None


def _is_equivalent_co2(names: str) -> bool:
    # A lone "e" beside "CO2" is no keyword, since it is more often the room's name, as in "Class 5e CO2".
    return any(re.search(pattern, names, re.IGNORECASE) for pattern in get_keywords("source_keywords.eco2"))
