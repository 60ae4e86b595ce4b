"""Writes the simulated history to the recorder."""

from collections.abc import Iterator

from homeassistant.const import EVENT_STATE_CHANGED
from homeassistant.core import EventStateChangedData, HomeAssistant, State
from homeassistant.helpers.recorder import get_instance
from homeassistant.util import dt as dt_util

from .coordinator import SimulationCoordinator
from .simulator import Snapshot

# The recorder stops at a backlog of 65,000 events.
MAX_BACKLOG = 10_000


async def async_record_history(
    hass: HomeAssistant, coordinator: SimulationCoordinator, history: list[Snapshot]
) -> None:
    """Fire a `state_changed` event for each past change. The recorder uses the state's timestamp."""
    recorder = get_instance(hass)
    previous_states: dict[str, State] = {}
    for snapshot in history:
        for new_state in list(_iter_states(hass, coordinator, snapshot)):
            old_state = previous_states.get(new_state.entity_id)
            if (
                not old_state
                or old_state.state != new_state.state
                or old_state.attributes != new_state.attributes
            ):
                previous_states[new_state.entity_id] = new_state
                change = EventStateChangedData(
                    entity_id=new_state.entity_id, old_state=old_state, new_state=new_state
                )
                hass.bus.async_fire(EVENT_STATE_CHANGED, change)
        if recorder.backlog > MAX_BACKLOG:
            await recorder.async_block_till_done()
    # The purge deletes nothing this recent. It makes the recorder refresh its cached oldest timestamp.
    await hass.services.async_call("recorder", "purge", blocking=True)
    await recorder.async_block_till_done()


def _iter_states(
    hass: HomeAssistant, coordinator: SimulationCoordinator, snapshot: Snapshot
) -> Iterator[State]:
    current_snapshot, coordinator.data = coordinator.data, snapshot
    time = dt_util.as_utc(snapshot.time)
    for entity in coordinator.entities:
        if current_state := hass.states.get(entity.entity_id):
            attributes = {**current_state.attributes, **(entity.state_attributes or {})}
            yield State(entity.entity_id, str(entity.state), attributes, time, time, time)
    coordinator.data = current_snapshot
