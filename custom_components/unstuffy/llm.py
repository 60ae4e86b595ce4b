"""The intents as tools for a language model."""

from homeassistant.components.llm import LLMTools
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import intent
from homeassistant.helpers.llm import LLM_API_ASSIST, IntentTool, LLMContext, Tool, ToolAnnotations

from .const import DOMAIN
from .intent import QuestionHandler
from .voice.request_context import RequestContext

_READ_ONLY = ToolAnnotations(read_only=True, destructive=False, idempotent=True, open_world=False)


@callback
def async_get_tools(hass: HomeAssistant, llm_context: LLMContext, api_id: str) -> LLMTools | None:
    """Return the tools if a room is exposed. The prompt contains no user-defined name."""
    context = RequestContext(hass, llm_context.assistant, (), None)
    if api_id != LLM_API_ASSIST or not context.get_visible_rooms():
        return None
    tools: list[Tool] = [
        IntentTool(
            f"{DOMAIN}__{handler.intent_type}",
            handler,
            title=handler.title,
            integration=DOMAIN,
            annotations=_READ_ONLY,
        )
        for handler in intent.async_get(hass)
        if isinstance(handler, QuestionHandler)
    ]
    return LLMTools(tools=tools)
