"""Reports the faulty sensors of all rooms in one repair issue."""

from dataclasses import replace

from homeassistant.core import callback

from ..coordinator import RoomCoordinator
from ..engine.detection.faults.monitor import FAULT_THRESHOLDS
from ..engine.pipeline.room import Room

SENSOR_FAULT = "sensor_fault"


@callback
def async_monitor_faults(room: RoomCoordinator) -> None:
    """Update the room's line in the repair issue after each step."""

    @callback
    def update_issue() -> None:
        messages = map(room.data.faults.get_message, room.data.faults.kinds) if room.data else ()
        description = "; ".join(message.translate(room.hass.config.language) for message in messages)
        room.async_update_issue(SENSOR_FAULT, description or None)

    room.async_on_stop(room.async_add_listener(update_issue))


def has_monitored_sensors(room: RoomCoordinator) -> bool:
    """Return whether the room measures any quantity that is checked for faults."""
    return not room.spec.measured_quantities.isdisjoint(FAULT_THRESHOLDS)


async def async_clear_faults(room: RoomCoordinator) -> None:
    """Clear all active faults, so that the sensors are used again."""

    def clear_faults(engine: Room) -> None:
        if engine.state:
            engine.state = replace(engine.state, faults=engine.fault_detector.clear_faults())

    if room.data and room.data.faults.kinds:
        await room.async_run(clear_faults)
        await room.async_refresh()
        await room.async_save()
