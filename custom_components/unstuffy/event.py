"""The event entity that fires once for each unusual event in a room's air."""

from typing import Any, override

from homeassistant.components.event import EventEntity, EventEntityDescription
from homeassistant.const import UnitOfTemperature
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.util import dt as dt_util

from .engine.core.quantities import QUANTITY_SPECS, Quantity
from .engine.detection.anomalies.channels import CHANNELS
from .engine.detection.anomalies.events import AirEvent, EventKind
from .engine.pipeline.stream import CLOCK_TOLERANCE_SECONDS
from .entity import RoomEntity
from .room import RoomRuntime
from .runtime import UnstuffyConfigEntry

PARALLEL_UPDATES = 0

AIR_EVENT = EventEntityDescription(key="air_event", event_types=[str(kind) for kind in EventKind])
# Older events come from the recorder's history or from an import, and are not fired.
_MAX_EVENT_AGE_SECONDS = 45 * 60


async def async_setup_entry(
    hass: HomeAssistant, entry: UnstuffyConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Set up the platform for a building."""
    entry.runtime_data.discovery.async_register(RoomRuntime, _create_room_events, async_add_entities)


class AirEventEntity(RoomEntity, EventEntity):
    """Fires a room's air events, each with a translated description."""

    @callback
    @override
    def _handle_coordinator_update(self) -> None:
        """Fire the active events that have not been fired yet, whether before or after a restart."""
        if self.coordinator.data is None:
            return
        now = dt_util.utcnow().timestamp()
        # The start of the last fired event of each kind. A future one predates a correction of the clock.
        last_starts = self.coordinator.persistent_data["air_events"] = {
            kind: start
            for kind, start in self.coordinator.persistent_data.get("air_events", {}).items()
            if start <= now + CLOCK_TOLERANCE_SECONDS
        }
        for event in self.coordinator.data.anomalies.running:
            if event.start > max(last_starts.get(event.kind, 0), now - _MAX_EVENT_AGE_SECONDS):
                last_starts[str(event.kind)] = event.start
                self._trigger_event(str(event.kind), self._get_event_attributes(event))
                self.async_write_ha_state()

    def _get_event_attributes(self, event: AirEvent) -> dict[str, Any]:
        values, unit = [event.value, event.expected], QUANTITY_SPECS[event.quantity].unit
        if event.quantity is Quantity.VOC:
            unit = self.coordinator.spec.voc_kind.unit
        elif event.quantity is Quantity.TEMPERATURE:
            units = self.hass.config.units
            values = [units.temperature(value, UnitOfTemperature.CELSIUS) for value in values]
            unit = units.temperature_unit
        return {
            "description": event.message.translate(self.hass.config.language),
            "quantity": str(event.quantity),
            "value": round(values[0], 1),
            "expected": round(values[1], 1),
            "unit": unit,
        }


def _create_room_events(room: RoomRuntime) -> list[RoomEntity]:
    is_monitored = any(channel.quantity in room.spec.measured_quantities for channel in CHANNELS)
    return [AirEventEntity(room, AIR_EVENT)] if is_monitored else []
