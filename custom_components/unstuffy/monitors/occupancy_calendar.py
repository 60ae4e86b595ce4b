"""Reads a room's expected occupancy from a calendar or schedule entity."""

import asyncio
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

import probatio
from homeassistant.const import ATTR_ENTITY_ID, STATE_UNAVAILABLE
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import selector
from homeassistant.helpers.event import async_track_state_change_event, async_track_time_interval
from homeassistant.util import dt as dt_util

from ..const import DOMAIN, LOGGER
from ..coordinator import RoomCoordinator
from ..engine.forecast.generation import CALENDAR_LOOKAHEAD_HOURS, Booking
from ..engine.i18n.catalog import get_keywords
from ..options import OptionsStep

CONF_OCCUPANCY, CONF_ENTITY = "occupancy", "entity"
UPDATE_INTERVAL = timedelta(minutes=15)
TIMEOUT_SECONDS = 30
# The keys of the response of `schedule.get_schedule`.
_WEEKDAY_KEYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

OCCUPANCY_STEP = OptionsStep(
    CONF_OCCUPANCY,
    lambda hass: probatio.Schema(
        {
            probatio.Optional(CONF_ENTITY): selector.EntitySelector(
                selector.EntitySelectorConfig(domain=["calendar", "schedule"])
            )
        }
    ),
)


@callback
def async_track_calendar(room: RoomCoordinator) -> None:
    """Keep the forecaster's bookings up to date, if the room has a calendar or schedule."""
    if entity_id := room.get_options(CONF_OCCUPANCY).get(CONF_ENTITY):
        poller = _BookingPoller(room, entity_id)
        room.async_on_stop(poller.async_stop)
        room.async_on_stop(
            async_track_time_interval(room.hass, poller.async_schedule_update, UPDATE_INTERVAL)
        )
        room.async_on_stop(async_track_state_change_event(room.hass, entity_id, poller.async_schedule_update))
        poller.async_schedule_update()


class _BookingPoller:
    """Fetches bookings in a background task, because a calendar may be slow or remote."""

    def __init__(self, room: RoomCoordinator, entity_id: str) -> None:
        self._room = room
        self._entity_id = entity_id
        self._task: asyncio.Task[None] | None = None
        self._has_failed = False

    @callback
    def async_schedule_update(self, _: object = None) -> None:
        if self._task is None or self._task.done():
            self._task = self._room.building.entry.async_create_background_task(
                self._room.hass, self._async_update(), f"{DOMAIN} calendar"
            )

    @callback
    def async_stop(self) -> None:
        if self._task:
            self._task.cancel()

    async def _async_update(self) -> None:
        room, now = self._room, dt_util.now()
        state = room.hass.states.get(self._entity_id)
        if state is None or state.state == STATE_UNAVAILABLE:
            return
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                bookings = await _async_fetch_bookings(room.hass, self._entity_id, now)
        except Exception as error:  # Calendar integrations propagate their libraries' exceptions.
            if not self._has_failed:
                LOGGER.warning("%s could not read %s, and will retry: %r", room.name, self._entity_id, error)
            self._has_failed = True
            return
        self._has_failed = False
        await room.async_run(
            lambda engine: engine.forecaster.booking_model.set_bookings(bookings, now.timestamp())
        )


async def _async_fetch_bookings(hass: HomeAssistant, entity_id: str, now: datetime) -> list[Booking]:
    async def async_call_action(domain: str, action: str, **data: Any) -> Any:
        data[ATTR_ENTITY_ID] = entity_id
        response = await hass.services.async_call(domain, action, data, blocking=True, return_response=True)
        return (response or {})[entity_id]

    if entity_id.startswith("schedule."):
        return list(_parse_schedule(await async_call_action("schedule", "get_schedule"), now))
    response = await async_call_action(
        "calendar",
        "get_events",
        start_date_time=now - UPDATE_INTERVAL,
        end_date_time=now + timedelta(hours=CALENDAR_LOOKAHEAD_HOURS),
    )
    # All-day events, such as birthdays and holidays, do not indicate occupancy.
    return [_parse_event(event) for event in response["events"] if "T" in event["start"]]


def _parse_event(event: dict[str, str]) -> Booking:
    start, end = (datetime.fromisoformat(event[key]).timestamp() for key in ("start", "end"))
    # In "Year 7 pupils" the number names a class, and "1,200 guests" is one number.
    lookbehinds = "".join(f"(?<!{keyword} )" for keyword in get_keywords("forecast.class_name_keywords"))
    nouns = "|".join(get_keywords("forecast.occupant_keywords"))
    text = f"{event.get('summary', '')}\n{event.get('description', '')}"
    match = re.search(rf"{lookbehinds}\b(\d[,.]\d{{3}}|\d{{1,4}}) ?(?:{nouns})\b", text, re.IGNORECASE)
    return Booking(start, end, match and int(re.sub("[,.]", "", match[1])))


def _parse_schedule(week: dict[str, list[dict[str, Any]]], now: datetime) -> Iterator[Booking]:
    for day in (now.date() + timedelta(days=offset) for offset in range(3)):
        for block in week[_WEEKDAY_KEYS[day.weekday()]]:
            start, end = (datetime.combine(day, block[key], now.tzinfo).timestamp() for key in ("from", "to"))
            match = re.fullmatch(r"\d{1,4}", str(block.get("data", {}).get("people")))
            yield Booking(start, end, match and int(match[0]))
