"""Language-independent messages: a key and its parameters."""

from dataclasses import dataclass, field
from typing import Any

from .catalog import DEFAULT_LANGUAGE, get_catalog


@dataclass(frozen=True)
class MessageKey:
    """Identifies a template in the catalogs, as `<section>.<name>`."""

    name: str

    def __call__(self, **parameters: Any) -> Message:
        """Create a message with values for the template's placeholders."""
        return Message(self, parameters)


@dataclass(frozen=True)
class Message:
    """A message key with its parameters, which may be messages themselves."""

    key: MessageKey
    parameters: dict[str, Any] = field(default_factory=dict)

    def translate(self, language: str = DEFAULT_LANGUAGE) -> str:
        """Render the message in `language`, such as "de" or "de-CH", with English as the fallback."""
        parameters = {
            name: value.translate(language) if isinstance(value, Message) else value
            for name, value in self.parameters.items()
        }
        return get_catalog(language).render(self.key.name, parameters)
