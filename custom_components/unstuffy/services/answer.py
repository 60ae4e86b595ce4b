"""The `answer` action, for sentence triggers, which cannot call an intent."""

import probatio
from homeassistant.core import HomeAssistant, ServiceCall, ServiceResponse, SupportsResponse, callback
from homeassistant.helpers import config_validation as cv

from ..const import DOMAIN
from ..voice.answers import Question, build_answer
from ..voice.request_context import RequestContext

ASSISTANT = "conversation"
_SCHEMA = probatio.Schema(
    {
        probatio.Required("question"): probatio.Coerce(Question),
        **{
            probatio.Optional(field): probatio.Any(None, cv.string)
            for field in ("room", "language", "asked_by", "heard_by")
        },
    }
)


async def _async_handle_answer(call: ServiceCall) -> ServiceResponse:
    # An automation runs without a user, so it passes `asked_by`. That can only restrict the access.
    user_ids = (call.context.user_id, call.data.get("asked_by"))
    context = await RequestContext.async_create(call.hass, ASSISTANT, user_ids, call.data.get("heard_by"))
    language = call.data.get("language") or call.hass.config.language
    answer = build_answer(context, call.data["question"], call.data.get("room"), language)
    return {"speech": answer.speech, "found": answer.is_found}


@callback
def async_register_actions(hass: HomeAssistant) -> None:
    """Register the action."""
    hass.services.async_register(DOMAIN, "answer", _async_handle_answer, _SCHEMA, SupportsResponse.ONLY)
