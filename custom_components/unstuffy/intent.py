"""Intents for the three questions about a room's air."""

from typing import Any

import probatio
from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import intent

from .voice.answers import Question, build_answer
from .voice.request_context import RequestContext


class QuestionHandler(intent.IntentHandler):
    """Answers one question."""

    def __init__(self, intent_type: str, question: Question, title: str, description: str) -> None:
        self.intent_type = intent_type
        self.question = question
        self.title = title
        self.description = f"{description} Without a room it answers for where the user is, or for all rooms."

    @property
    def slot_schema(self) -> dict[Any, Any]:
        """An area or a floor from Assist's lists, or a room's name as free text."""
        return {probatio.Optional(slot): cv.string for slot in ("room", "area", "floor")}

    async def async_handle(self, intent_obj: intent.Intent) -> intent.IntentResponse:
        """Answer in the language of the question."""
        slots = self.async_validate_slots(intent_obj.slots)
        name = next((slots[slot]["value"] for slot in map(str, self.slot_schema) if slot in slots), None)
        context = await RequestContext.async_create(
            intent_obj.hass, intent_obj.assistant, [intent_obj.context.user_id], intent_obj.device_id
        )
        answer = build_answer(context, self.question, name, intent_obj.language)
        response = intent_obj.create_response()
        if answer.is_found:
            response.response_type = intent.IntentResponseType.QUERY_ANSWER
            response.async_set_speech(answer.speech)
        else:
            response.async_set_error(intent.IntentResponseErrorCode.NO_VALID_TARGETS, answer.speech)
        return response


HANDLERS = (
    QuestionHandler(
        "UnstuffyGetAir",
        Question.AIR,
        "Get a room's air",
        "Tells how a room's air is: CO2, fine dust, humidity, anything unusual, and what to do about it.",
    ),
    QuestionHandler(
        "UnstuffyGetWindowAdvice",
        Question.WINDOW,
        "Get advice on a window",
        "Tells whether to open or close a room's window, for how long and why. It moves no window.",
    ),
    QuestionHandler(
        "UnstuffyGetStuffyTime",
        Question.STUFFY,
        "Get the time until a room is stuffy",
        "Forecasts when a room will get stuffy, which is when its CO2 reaches the limit.",
    ),
)


async def async_setup_intents(hass: HomeAssistant) -> None:
    """Register the intents."""
    for handler in HANDLERS:
        intent.async_register(hass, handler)
