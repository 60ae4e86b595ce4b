"""The schemas of a room's forms."""

import probatio
from homeassistant.const import CONF_DEVICE, CONF_NAME, CONF_TYPE
from homeassistant.core import HomeAssistant, State
from homeassistant.data_entry_flow import section
from homeassistant.helpers.selector import (
    AreaSelector,
    DeviceSelector,
    EntitySelector,
    SelectSelector,
    SelectSelectorConfig,
    SelectSelectorMode,
    TextSelector,
)

from ..const import CONF_AREA, CONF_CO2_LIMIT, CONF_FANS, CONF_VOLUME, CONF_WINDOW_AREA
from ..engine.core.quantities import Quantity
from ..engine.core.room_config import RoomType
from ..measures import MEASURES
from ..options import create_number_selector, create_select_selector
from ..sources.equipment import CONF_SPEED_LEVELS, FILTER_EFFICIENCY, FanRole, get_running_modes

# The collapsible section of the sources form.
SECTION_MORE = "more"

# The selectors filter by domain alone, because many sensors have no device class.
_NUMERIC_DOMAINS = ["sensor", "input_number"]
_BINARY_DOMAINS = ["binary_sensor", "input_boolean"]
_OPENING_DOMAINS = [*_BINARY_DOMAINS, "cover", "sensor", "input_select"]
_FAN_DOMAINS = [
    "fan",
    "switch",
    "select",
    "number",
    "input_select",
    "input_number",
    "sensor",
    *_BINARY_DOMAINS,
]
MAIN_SOURCE_DOMAINS = {
    Quantity.CO2: _NUMERIC_DOMAINS,
    Quantity.TEMPERATURE: _NUMERIC_DOMAINS,
    Quantity.HUMIDITY: _NUMERIC_DOMAINS,
    Quantity.PM25: _NUMERIC_DOMAINS,
    Quantity.WINDOW: _OPENING_DOMAINS,
}
MORE_SOURCE_DOMAINS = {
    Quantity.DOOR: _OPENING_DOMAINS,
    Quantity.MOTION: _BINARY_DOMAINS,
    Quantity.PRESENCE: _BINARY_DOMAINS,
    Quantity.OCCUPANTS: [*_NUMERIC_DOMAINS, "counter"],
    Quantity.VOC: _NUMERIC_DOMAINS,
    Quantity.PM1: _NUMERIC_DOMAINS,
    Quantity.PM10: _NUMERIC_DOMAINS,
    Quantity.ILLUMINANCE: _NUMERIC_DOMAINS,
    Quantity.NOISE: _NUMERIC_DOMAINS,
    Quantity.PRESSURE: _NUMERIC_DOMAINS,
    Quantity.POWER: _NUMERIC_DOMAINS,
}

ROOM_TYPE_SELECTOR = create_select_selector("room_type", [room_type.value for room_type in RoomType])


def create_room_schema(hass: HomeAssistant) -> probatio.Schema:
    """Create the schema of the first form of a new room."""
    return probatio.Schema(
        {
            probatio.Optional(CONF_AREA): AreaSelector(),
            probatio.Optional(CONF_DEVICE): DeviceSelector(),
            probatio.Optional(CONF_NAME): TextSelector(),
            probatio.Optional(CONF_TYPE): ROOM_TYPE_SELECTOR,
            probatio.Optional(CONF_VOLUME): MEASURES[CONF_VOLUME].create_selector(hass),
        }
    )


def create_details_schema(hass: HomeAssistant) -> probatio.Schema:
    """Create the schema of a room's name, type, size and CO₂ limit."""
    return probatio.Schema(
        {
            probatio.Required(CONF_NAME): TextSelector(),
            probatio.Required(CONF_TYPE): ROOM_TYPE_SELECTOR,
            probatio.Optional(CONF_VOLUME): MEASURES[CONF_VOLUME].create_selector(hass),
            probatio.Optional(CONF_CO2_LIMIT): create_number_selector(600, 5000, "ppm"),
            probatio.Optional(CONF_WINDOW_AREA): MEASURES[CONF_WINDOW_AREA].create_selector(hass),
        }
    )


def create_sources_schema(is_expanded: bool) -> probatio.Schema:
    """Create the schema of a room's entities, with the section of further sources open if `is_expanded`."""
    return probatio.Schema(
        {
            **_create_entity_fields(MAIN_SOURCE_DOMAINS),
            probatio.Optional(CONF_FANS): EntitySelector({"domain": _FAN_DOMAINS, "multiple": True}),
            probatio.Optional(SECTION_MORE): section(
                probatio.Schema(_create_entity_fields(MORE_SOURCE_DOMAINS)), {"collapsed": not is_expanded}
            ),
        }
    )


def create_fan_schema(hass: HomeAssistant, state: State) -> probatio.Schema:
    """Create the schema of the fan with this `state`. The role has no default, since it must be chosen."""
    roles = create_select_selector("fan_role", [role.value for role in FanRole], SelectSelectorMode.LIST)
    return probatio.Schema(
        {
            probatio.Optional("role"): roles,
            **create_speed_levels_field(state),
            probatio.Optional("filter"): create_select_selector("fan_filter", list(FILTER_EFFICIENCY)),
            probatio.Optional("heat_recovery_percent"): create_number_selector(0, 98, "%"),
            probatio.Optional("flow_m3h"): MEASURES["flow_m3h"].create_selector(hass),
            probatio.Optional("power_w"): create_number_selector(1, 50_000, "W"),
        }
    )


def create_speed_levels_field(state: State) -> dict[probatio.Optional, SelectSelector]:
    """Create the field that orders a fan's modes by speed, if it has any modes."""
    if not (modes := get_running_modes(state)):
        return {}
    # Unlike a list of checkboxes, a dropdown keeps the order of selection.
    config = SelectSelectorConfig(options=list(modes), multiple=True, mode=SelectSelectorMode.DROPDOWN)
    return {probatio.Optional(CONF_SPEED_LEVELS): SelectSelector(config)}


def _create_entity_fields(domains: dict[Quantity, list[str]]) -> dict[probatio.Optional, EntitySelector]:
    return {
        probatio.Optional(quantity.value): EntitySelector({"domain": domain, "multiple": True})
        for quantity, domain in domains.items()
    }
