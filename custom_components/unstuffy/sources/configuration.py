"""Builds the sources and the engine's configuration from the data of config entries and subentries."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from homeassistant.const import CONF_TYPE
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er

from ..const import (
    CONF_CO2_LIMIT,
    CONF_CORRECTIONS,
    CONF_FANS,
    CONF_PM_SCALE,
    CONF_SOURCES,
    CONF_VOC_KIND,
    CONF_VOLUME,
    CONF_WEATHER,
    CONF_WINDOW_AREA,
)
from ..engine.core.quantities import Quantity
from ..engine.core.room_config import Purifier, RoomConfig, RoomType, Ventilator
from ..engine.core.units import VocKind
from .equipment import FILTER_EFFICIENCY, Fan, FanRole, get_speeds, get_state_or_capabilities
from .source import OTHER_INDEX, WEATHER_ATTRIBUTES, Source, async_is_unsupported_index

_QUANTITY_BY_ROLE = {FanRole.OUTDOOR_AIR: Quantity.FAN, FanRole.PURIFIER: Quantity.PURIFIER}


def get_room_fans(room_data: Mapping[str, Any]) -> list[Fan]:
    """Return a room's fans of all roles."""
    return [Fan.from_config(fan) for fan in room_data.get(CONF_FANS, ())]


def get_room_sources(hass: HomeAssistant, room_data: Mapping[str, Any]) -> list[Source]:
    """Return a room's own sources, including its ventilators and purifiers."""

    def create_source(entity_id: str, quantity: Quantity) -> Source:
        correction = room_data.get(CONF_CORRECTIONS, {}).get(entity_id, {})
        return Source(
            entity_id,
            quantity,
            _get_source_key(hass, entity_id, quantity),
            slope=correction.get("slope", 1.0),
            intercept=correction.get("intercept", 0.0),
            voc_kind=_get_voc_kind(room_data) if quantity is Quantity.VOC else None,
        )

    sensors = [
        create_source(entity_id, Quantity(name))
        for name, entity_ids in room_data[CONF_SOURCES].items()
        for entity_id in entity_ids
    ]
    fans = [
        replace(
            create_source(fan.entity_id, _QUANTITY_BY_ROLE[fan.role]),
            weight=fan.flow_m3h or _get_default_flow(room_data, fan.role),
            speed_levels=fan.speed_levels,
        )
        for fan in get_room_fans(room_data)
        if fan.role in _QUANTITY_BY_ROLE
    ]
    return sensors + fans


def get_outdoor_sources(hass: HomeAssistant, entry_data: Mapping[str, Any]) -> list[Source]:
    """Return a building's sources. The weather entity supplies the quantities that have no sensor."""
    weather = entry_data.get(CONF_WEATHER)
    entity_ids = dict.fromkeys([*WEATHER_ATTRIBUTES, Quantity.RAIN], weather) if weather else {}
    entity_ids |= {Quantity(name): entity_id for name, entity_id in entry_data.get(CONF_SOURCES, {}).items()}
    pm25_entity_id = entity_ids.get(Quantity.OUTDOOR_PM25)
    is_unsupported = pm25_entity_id is not None and async_is_unsupported_index(hass, pm25_entity_id)
    pm_scale = OTHER_INDEX if is_unsupported else entry_data.get(CONF_PM_SCALE)
    return [
        Source(
            entity_id,
            quantity,
            _get_source_key(hass, entity_id, quantity),
            pm_scale=pm_scale if quantity is Quantity.OUTDOOR_PM25 else None,
        )
        for quantity, entity_id in entity_ids.items()
    ]


def build_room_config(hass: HomeAssistant, room_data: Mapping[str, Any], sources: list[Source]) -> RoomConfig:
    """Build the engine's configuration of a room, with its type's defaults for what is not configured."""
    quantities = frozenset(source.quantity for source in sources)
    defaults = RoomConfig.from_defaults(
        RoomType(room_data[CONF_TYPE]), quantities, room_data.get(CONF_VOLUME)
    )
    fans = get_room_fans(room_data)
    ventilators = [fan for fan in fans if fan.role is FanRole.OUTDOOR_AIR]
    purifiers = [fan for fan in fans if fan.role is FanRole.PURIFIER]
    return replace(
        defaults,
        co2_limit_ppm=room_data.get(CONF_CO2_LIMIT, defaults.co2_limit_ppm),
        window_area_m2=room_data.get(CONF_WINDOW_AREA, defaults.window_area_m2),
        voc_kind=_get_voc_kind(room_data),
        ventilator=defaults.ventilator and _combine_ventilators(hass, ventilators, defaults.ventilator),
        purifier=defaults.purifier and _combine_purifiers(hass, purifiers, defaults.purifier),
    )


def _get_default_flow(room_data: Mapping[str, Any], role: FanRole) -> float:
    """Return the flow in m³/h that the room's type and volume imply for a fan of `role`."""
    defaults = RoomConfig.from_defaults(
        RoomType(room_data[CONF_TYPE]), frozenset(_QUANTITY_BY_ROLE.values()), room_data.get(CONF_VOLUME)
    )
    assert defaults.ventilator is not None
    assert defaults.purifier is not None
    return defaults.purifier.cadr_m3h if role is FanRole.PURIFIER else defaults.ventilator.flow_m3h


def _combine_ventilators(hass: HomeAssistant, fans: Sequence[Fan], default: Ventilator) -> Ventilator:
    flows = [fan.flow_m3h or default.flow_m3h for fan in fans]
    return Ventilator(
        flow_m3h=sum(flows),
        power_w=sum(
            fan.power_w or default.power_w * flow / default.flow_m3h
            for fan, flow in zip(fans, flows, strict=True)
        ),
        filter_efficiency=fmean([FILTER_EFFICIENCY[fan.filter_class] for fan in fans], flows),
        heat_recovery=fmean([fan.heat_recovery_percent / 100 for fan in fans], flows),
        levels=_get_common_levels(hass, fans),
    )


def _combine_purifiers(hass: HomeAssistant, fans: Sequence[Fan], default: Purifier) -> Purifier:
    return Purifier(
        cadr_m3h=sum(fan.flow_m3h or default.cadr_m3h for fan in fans),
        power_w=sum(fan.power_w or default.power_w for fan in fans),
        levels=_get_common_levels(hass, fans),
    )


def _get_common_levels(hass: HomeAssistant, fans: Sequence[Fan]) -> tuple[float, ...] | None:
    """Return the speeds that all `fans` have, or those of any if they share none. None means continuous."""
    speeds = (get_speeds(get_state_or_capabilities(hass, fan.entity_id), fan.speed_levels) for fan in fans)
    discrete = [set(item) for item in speeds if item is not None]
    return tuple(sorted(set.intersection(*discrete) or set.union(*discrete))) if discrete else None


def _get_voc_kind(room_data: Mapping[str, Any]) -> VocKind:
    return VocKind(room_data.get(CONF_VOC_KIND, VocKind.PARTS))


def _get_source_key(hass: HomeAssistant, entity_id: str, quantity: Quantity) -> str:
    entry = er.async_get(hass).async_get(entity_id)
    return f"{entry.id if entry else entity_id}:{quantity}"
