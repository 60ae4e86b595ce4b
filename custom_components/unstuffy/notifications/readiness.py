"""Withholds transient room states from notifications and triggers."""

from homeassistant.const import STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.core import CoreState, State
from homeassistant.util import dt as dt_util

from ..engine.pipeline.state import RoomState
from ..room import RoomRuntime

# After a restart or a brief outage, most sources are available again within this time.
SOURCE_GRACE_SECONDS = 300


def get_settled_state(room: RoomRuntime) -> RoomState | None:
    """Return the room's state, or None while it starts, stops or has a source in its grace period."""
    hass, state = room.hass, room.data
    if state is None or hass.state is not CoreState.running or not room.is_running:
        return None
    source_states = (hass.states.get(source.entity_id) for source in room.sources)
    return state if state.advice.is_urgent or not any(map(_is_in_grace_period, source_states)) else None


def _is_in_grace_period(state: State | None) -> bool:
    if state is None or state.state not in (STATE_UNAVAILABLE, STATE_UNKNOWN):
        return False
    # The age is negative if the clock has been set back.
    return abs((dt_util.utcnow() - state.last_changed).total_seconds()) < SOURCE_GRACE_SECONDS
