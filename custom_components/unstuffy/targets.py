"""Resolves a target (devices, areas, floors, labels or entities) to rooms."""

import asyncio
from contextlib import suppress
from typing import Any

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.target import TargetSelection, async_extract_referenced_entity_ids

from .const import DOMAIN
from .room import RoomRuntime, async_get_rooms

START_TIMEOUT_SECONDS = 60


@callback
def async_get_targeted_rooms(hass: HomeAssistant, target: dict[str, Any]) -> list[RoomRuntime]:
    """Return the running rooms that `target` refers to."""
    device_ids = _get_targeted_device_ids(hass, target)
    return [room for room in async_get_rooms(hass) if room.device_id in device_ids]


async def async_wait_for_rooms(hass: HomeAssistant, target: dict[str, Any] | None) -> list[RoomRuntime]:
    """Return the rooms of `target` (all if None), after waiting for those that are still starting."""
    device_ids = subentry_ids = None
    if target is not None:
        device_ids = _get_targeted_device_ids(hass, target)
        devices = filter(None, map(dr.async_get(hass).async_get, device_ids))
        subentry_ids = {device.config_subentry_id for device in devices}
    with suppress(TimeoutError):
        async with asyncio.timeout(START_TIMEOUT_SECONDS):
            for entry in hass.config_entries.async_loaded_entries(DOMAIN):
                await entry.runtime_data.async_wait_for_starts(subentry_ids)
    return [room for room in async_get_rooms(hass) if device_ids is None or room.device_id in device_ids]


def _get_targeted_device_ids(hass: HomeAssistant, target: dict[str, Any]) -> set[str]:
    selected = async_extract_referenced_entity_ids(hass, TargetSelection(target), primary_entities_only=False)
    entity_ids = selected.referenced | selected.indirectly_referenced
    entries = filter(None, map(er.async_get(hass).async_get, entity_ids))
    return selected.referenced_devices | {entry.device_id for entry in entries if entry.device_id}
