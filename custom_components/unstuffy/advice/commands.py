"""Keeps the advice preferences current, and handles the user's responses to advice."""

from collections.abc import Callable, Mapping
from typing import Any

from homeassistant.core import Event, callback
from homeassistant.helpers.event import async_track_state_change_event

from ..building import Building
from ..coordinator import RoomCoordinator
from ..engine.planning.advice import Recommendation
from ..engine.planning.recommendation import build_recommendation
from .options import CONF_PRICE_ENTITY, STEP_ENERGY, get_building_preferences, get_room_preferences


async def async_get_recommendation(room: RoomCoordinator) -> Recommendation:
    """Return the room's advice with all alternative plans. Raises a validation error if it has no state."""
    state = room.require_state()
    return await room.hass.async_add_executor_job(build_recommendation, state.context, state.advice)


async def async_report_window_opened(room: RoomCoordinator, minutes: float | None = None) -> None:
    """Start the airing timer of a window that has no contact."""
    room.require_state()
    await room.async_run(lambda engine: engine.advisor.report_window_opened(minutes))
    await room.async_refresh()


async def async_report_window_closed(room: RoomCoordinator) -> None:
    """End the airing timer of a window that has no contact."""
    await room.async_run(lambda engine: engine.advisor.report_window_closed())
    await room.async_refresh()


@callback
def async_track_price(building: Building, get_rooms: Callable[[], Mapping[str, RoomCoordinator]]) -> None:
    """Pass each change of the building's price entity on to its rooms."""

    @callback
    def update_price(event: Event[Any]) -> None:
        price = get_building_preferences(building).electricity_price
        for room in get_rooms().values():
            room.async_update_preferences(electricity_price=price)

    if entity_id := building.get_options(STEP_ENERGY).get(CONF_PRICE_ENTITY):
        building.entry.async_on_unload(async_track_state_change_event(building.hass, entity_id, update_price))


@callback
def async_track_preferences(room: RoomCoordinator) -> None:
    """Set the room's preferences from its options, and follow the building's smoke state."""
    monitor = room.building.hazards

    @callback
    def update_smoke() -> None:
        previous, hazards = room.preferences, monitor.current
        room.async_update_preferences(
            is_smoke_day=hazards.is_smoke_day, held_smoke_pm25=hazards.held_smoke_pm25
        )
        # A change of the level alone is a reading, which the room's source listener handles.
        was_cleared = previous.held_smoke_pm25 and not hazards.held_smoke_pm25
        if was_cleared or hazards.is_smoke_day != previous.is_smoke_day:
            room.async_schedule_step()

    room.async_update_preferences(
        get_room_preferences(room),
        is_smoke_day=monitor.current.is_smoke_day,
        held_smoke_pm25=monitor.current.held_smoke_pm25,
    )
    room.async_on_stop(monitor.async_add_listener(update_smoke))
