"""Diagnostics. They omit names, entity IDs, areas and the location, which can be personal data."""

from typing import Any

import numpy as np
from homeassistant.const import ATTR_UNIT_OF_MEASUREMENT
from homeassistant.core import HomeAssistant, split_entity_id

from .engine.core.quantities import Quantity
from .engine.core.room_config import RoomConfig
from .engine.core.types import Estimate
from .engine.pipeline.room import Room
from .room import RoomRuntime
from .runtime import UnstuffyConfigEntry
from .sources.source import Source


async def async_get_config_entry_diagnostics(
    hass: HomeAssistant, entry: UnstuffyConfigEntry
) -> dict[str, Any]:
    """Return the configuration and state of each room."""
    return {"rooms": [await _async_describe_room(room) for room in list(entry.runtime_data.rooms.values())]}


async def _async_describe_room(room: RoomRuntime) -> dict[str, Any]:
    return {
        "spec": _describe_config(room.spec),
        "sources": [_describe_source(room.hass, source) for source in room.sources],
        **await room.async_run(_describe_engine),
    }


def _describe_config(config: RoomConfig) -> dict[str, Any]:
    ventilator, purifier = config.ventilator, config.purifier
    return {
        "type": config.type,
        "volume_m3": config.volume_m3,
        "co2_limit_ppm": config.co2_limit_ppm,
        "sensed": sorted(config.measured_quantities),
        "window_area_m2": config.window_area_m2,
        "ventilator": ventilator
        and {
            "flow_m3h": ventilator.flow_m3h,
            "power_w": ventilator.power_w,
            "filter_efficiency": ventilator.filter_efficiency,
            "heat_recovery": ventilator.heat_recovery,
        },
        "purifier": purifier and {"cadr_m3h": purifier.cadr_m3h, "power_w": purifier.power_w},
        "voc_kind": config.voc_kind,
        "pm25_limit": config.pm25_limit,
    }


def _describe_estimate(estimate: Estimate) -> dict[str, float]:
    return {"value": estimate.value, "low": estimate.low, "high": estimate.high}


def _describe_source(hass: HomeAssistant, source: Source) -> dict[str, Any]:
    state = hass.states.get(source.entity_id)
    return {
        "quantity": source.quantity,
        "domain": split_entity_id(source.entity_id)[0],
        "exists": state is not None,
        "unit": state.attributes.get(ATTR_UNIT_OF_MEASUREMENT) if state else None,
        "correction": [source.slope, source.intercept],
    }


def _describe_engine(room: Room) -> dict[str, Any]:
    history, state = room.history, room.state
    return {
        "history_steps": {q: int(np.isfinite(history.get_values(q)).sum()) for q in Quantity if q in history},
        "state": state
        and {
            "readings": {q: state.measured.means[q] for q in Quantity if q in state.measured.means},
            "estimated": sorted(state.frame.estimated),
            "faults": dict(state.faults.kinds),
            "air_changes": state.estimate.air_changes,
            "occupants": state.estimate.occupants,
            "floor_ppm": state.estimate.baseline_ppm,
            "closed_air_changes": _describe_estimate(state.estimate.airflows.closed),
            "forecast": state.forecast and state.forecast.median.round().tolist(),
            "advice": state.advice.action,
        },
    }
