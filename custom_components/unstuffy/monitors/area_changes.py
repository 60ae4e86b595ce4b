"""Detects that a room's meter has been assigned to another area."""

from typing import Any

from homeassistant.core import Event, callback
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.event import (
    async_track_device_registry_updated_event,
    async_track_entity_registry_updated_event,
)

from ..coordinator import RoomCoordinator
from ..engine.core.quantities import QUANTITY_SPECS
from ..issues import async_create_fixable_issue, async_delete_fixable_issue
from .source_listener import SourceListener

SOURCE_MOVED = "source_moved"


class AreaChangeMonitor:
    """Mutes sources whose area has changed, until the user confirms where they are."""

    def __init__(self, room: RoomCoordinator, listener: SourceListener) -> None:
        self._room = room
        self._listener = listener
        self._meters = [
            source for source in room.own_sources if not QUANTITY_SPECS[source.quantity].is_discrete
        ]
        # The accepted area ID of each meter, by source key.
        stored = room.persistent_data.get("areas", {})
        self._areas = room.persistent_data["areas"] = {
            meter.key: stored[meter.key] for meter in self._meters if meter.key in stored
        }

    @callback
    def async_start(self) -> None:
        """Check now, and on each change of a source's entity or device."""
        hass, room = self._room.hass, self._room
        entity_ids = [meter.entity_id for meter in self._meters]
        entries = filter(None, map(er.async_get(hass).async_get, entity_ids))
        device_ids = {entry.device_id for entry in entries if entry.device_id}
        room.async_on_stop(async_track_entity_registry_updated_event(hass, entity_ids, self._check_areas))
        room.async_on_stop(async_track_device_registry_updated_event(hass, device_ids, self._check_areas))
        room.async_on_stop(lambda: async_delete_fixable_issue(hass, SOURCE_MOVED, room.id))
        self._check_areas()

    @property
    def moved_entity_ids(self) -> list[str]:
        """The entity IDs of the muted sources."""
        return sorted(self._room.muted_entity_ids)

    @callback
    def async_accept_areas(self) -> None:
        """Accept that the sources are still in the room."""
        self._areas.clear()
        self._check_areas()

    @callback
    def _check_areas(self, event: Event[Any] | None = None) -> None:
        hass, room = self._room.hass, self._room
        moved = set()
        for meter in self._meters:
            entry = er.async_get(hass).async_get(meter.entity_id)
            area = er.async_get_effective_area_id(hass, entry) if entry else None
            if area and area == room.area_id:
                self._areas[meter.key] = area
            if area and self._areas.setdefault(meter.key, area) != area:
                moved.add(meter.entity_id)
        changed, room.muted_entity_ids = moved ^ room.muted_entity_ids, moved
        for entity_id in changed:
            self._listener.async_add_current_state(entity_id)
        if moved:
            async_create_fixable_issue(
                hass,
                SOURCE_MOVED,
                room.id,
                {"room": room.id},
                room=room.name,
                sources=", ".join(self.moved_entity_ids),
            )
        else:
            async_delete_fixable_issue(hass, SOURCE_MOVED, room.id)
