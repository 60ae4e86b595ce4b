"""Builds the spoken answer to a question about one or more rooms."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from math import inf

from homeassistant.const import UnitOfTemperature

from ..engine.core.quantities import Quantity
from ..engine.i18n.messages import Message, MessageKey
from ..engine.pipeline.state import RoomState
from ..engine.planning.advice import Action, Advice
from ..engine.timeseries.frame import STEP_MINUTES
from ..notifications.text import sanitize_name
from ..room import RoomRuntime
from .request_context import RequestContext

MAX_ANSWERED_ROOMS = 3
MAX_LISTED_NAMES = 10

_ROOM_NOT_FOUND = MessageKey("voice.room_not_found")
_NO_EXPOSED_ROOM = MessageKey("voice.no_exposed_room")
_ROOM_NOT_READY = MessageKey("voice.room_not_ready")
_MORE_ROOMS = MessageKey("voice.more_rooms")
_READINGS = {
    Quantity.CO2: MessageKey("voice.reading_co2"),
    Quantity.PM25: MessageKey("voice.reading_pm25"),
    Quantity.TEMPERATURE: MessageKey("voice.reading_temperature"),
    Quantity.HUMIDITY: MessageKey("voice.reading_humidity"),
}
_ESTIMATED_READING = MessageKey("voice.estimated_reading")
_SENSOR_FAULT = MessageKey("voice.sensor_fault")
_WINDOW_YES = MessageKey("voice.window_yes")
_WINDOW_NO = MessageKey("voice.window_no")
_WINDOW_NOT_NEEDED = MessageKey("voice.window_not_needed")
_WINDOW_ALREADY_OPEN = MessageKey("voice.window_already_open")
_NO_FORECAST = MessageKey("voice.no_forecast")
_LIMIT_EXCEEDED = MessageKey("voice.limit_exceeded")
_LIMIT_EXPECTED = MessageKey("voice.limit_expected")
_LIMIT_NOT_EXPECTED = MessageKey("voice.limit_not_expected")
_UNCERTAIN = MessageKey("voice.uncertain")


class Question(StrEnum):
    """The supported questions."""

    AIR = "air"
    WINDOW = "window"
    STUFFY = "stuffy"


@dataclass(frozen=True)
class Answer:
    """The text to speak, and whether any room matched the request."""

    speech: str
    is_found: bool


def build_answer(context: RequestContext, question: Question, name: str | None, language: str) -> Answer:
    """Answer for the rooms that match `name`, in order of priority. A hidden room counts as nonexistent."""
    if not (rooms := context.find_rooms(name)):
        names = [sanitize_name(room.name) for room in context.get_visible_rooms()]
        listed = ", ".join(names[:MAX_LISTED_NAMES]) + ", …" * (len(names) > MAX_LISTED_NAMES)
        error = _ROOM_NOT_FOUND(names=listed) if names else _NO_EXPOSED_ROOM()
        return Answer(error.translate(language), is_found=False)
    rooms.sort(key=lambda room: _rank_room(room, question))
    parts = []
    for room in rooms[:MAX_ANSWERED_ROOMS]:
        messages = (
            _SENTENCE_BUILDERS[question](room, room.data, context) if room.data else [_ROOM_NOT_READY()]
        )
        parts.append(f"{sanitize_name(room.name)}:")
        parts.extend(message.translate(language) for message in messages if message)
    if len(rooms) > MAX_ANSWERED_ROOMS:
        parts.append(_MORE_ROOMS(count=len(rooms) - MAX_ANSWERED_ROOMS).translate(language))
    # A speech engine may skip the subscript in CO₂.
    return Answer(" ".join(parts).replace("₂", "2"), is_found=True)


def get_known_action(room: RoomRuntime, state: RoomState) -> Action | None:
    """Return the advised action, or None if it is unknown or is `none` for lack of the primary reading."""
    primary = {Quantity.CO2} & room.spec.measured_quantities or _READINGS.keys()
    lacks_reading = state.advice.action is Action.NONE and state.frame.latest.keys().isdisjoint(primary)
    return None if lacks_reading else state.advice.action


def get_minutes_to_limit(room: RoomRuntime, state: RoomState) -> int | None:
    """Return the time to the CO₂ limit, rounded to steps: 0 above it, None if no crossing is forecast."""
    # A reading can be five minutes newer than the forecast.
    co2 = state.frame.latest.get(Quantity.CO2)
    if co2 is not None and co2 >= room.spec.co2_limit_ppm:
        return 0
    if state.forecast is None or (minutes := state.forecast.minutes_to_limit) is None:
        return None
    return STEP_MINUTES * max(round(minutes / STEP_MINUTES), 1)


def describe_time_to_limit(minutes: int | None) -> Message:
    """Describe a result of `get_minutes_to_limit`."""
    if minutes is None:
        return _LIMIT_NOT_EXPECTED()
    return _LIMIT_EXPECTED(minutes=minutes) if minutes else _LIMIT_EXCEEDED()


def _rank_room(room: RoomRuntime, question: Question) -> tuple[float, ...]:
    if (state := room.data) is None:
        return (inf, inf)
    minutes, advice = get_minutes_to_limit(room, state), state.advice
    # Unknown advice ranks before "nothing to do", so that a summary does not pass over the room.
    needs_nothing = get_known_action(room, state) is Action.NONE
    time_to_limit = inf if minutes is None else minutes
    if question is Question.STUFFY:
        return (time_to_limit,)
    return (not advice.is_urgent, advice.issue is None, needs_nothing, time_to_limit)


def _describe_air(room: RoomRuntime, state: RoomState, context: RequestContext) -> Iterator[Message | None]:
    yield state.advice.reason
    for event in state.anomalies.running:
        if context.can_read_quantity(room, event.quantity):
            yield event.message
    for quantity in state.faults.kinds:
        if context.can_read_quantity(room, quantity):
            yield _SENSOR_FAULT(fault=state.faults.get_message(quantity))
    for quantity, key in _READINGS.items():
        if (value := state.frame.latest.get(quantity)) is None or not context.can_read_quantity(
            room, quantity
        ):
            continue
        if quantity is Quantity.TEMPERATURE:
            value = room.hass.config.units.temperature(value, UnitOfTemperature.CELSIUS)
        reading = key(value=round(value, -1) if quantity is Quantity.CO2 else value)
        yield _ESTIMATED_READING(reading=reading) if quantity in state.frame.estimated else reading


def _describe_window(
    room: RoomRuntime, state: RoomState, context: RequestContext
) -> Iterator[Message | None]:
    if get_known_action(room, state):
        yield _select_window_answer(state.advice)()
    yield state.advice.reason
    if Quantity.CO2 in state.frame.estimated:
        yield _UNCERTAIN()


def _select_window_answer(advice: Advice) -> MessageKey:
    if advice.action in (Action.OPEN_WINDOW, Action.AIR_BRIEFLY):
        return _WINDOW_YES
    if advice.action is Action.KEEP_OPEN or (advice.action is Action.NONE and advice.plan.positions.window):
        return _WINDOW_ALREADY_OPEN
    is_air_fine = advice.action is Action.NONE and not (advice.issue or advice.hazard)
    return _WINDOW_NOT_NEEDED if is_air_fine else _WINDOW_NO


def _describe_forecast(
    room: RoomRuntime, state: RoomState, context: RequestContext
) -> Iterator[Message | None]:
    minutes = get_minutes_to_limit(room, state)
    # The forecast can outlast the readings by one step.
    if minutes is None and (state.forecast is None or get_known_action(room, state) is None):
        yield _NO_FORECAST()
        return
    yield describe_time_to_limit(minutes)
    if state.forecast and state.forecast.is_unreliable:
        yield _UNCERTAIN()
    if state.advice.night_outlook:
        yield state.advice.night_outlook.message


_SENTENCE_BUILDERS = {
    Question.AIR: _describe_air,
    Question.WINDOW: _describe_window,
    Question.STUFFY: _describe_forecast,
}
