"""The Jinja2 environment of the reports, and the tables that they share with the command line."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..i18n.messages import Message, MessageKey
from ..i18n.numbers import format_number, format_significant

type Text = Message | str


@dataclass(frozen=True)
class TextTable:
    """A table of messages and literal text."""

    header: Sequence[Text]
    rows: Sequence[Sequence[Text]]

    def translate(self, language: str) -> list[list[str]]:
        """Return the header, followed by the rows, as plain text."""
        return [[_translate_text(cell, language) for cell in row] for row in (self.header, *self.rows)]


def _translate_text(value: Any, language: str) -> Any:
    """Translate `value` if it is a message, and return any other value unchanged."""
    return value.translate(language) if isinstance(value, Message) else value


def render_template(name: str, language: str, /, **context: Any) -> str:
    """Render `templates/<name>.html.jinja`. This reads files, so call it outside the event loop."""
    return _get_environment(language).get_template(f"{name}.html.jinja").render(context)


@cache
def _get_environment(language: str) -> Environment:
    """Return an environment that translates each message on output, and escapes all output."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates"), encoding="utf-8-sig"),
        autoescape=True,
        finalize=lambda value: _translate_text(value, language),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals |= {
        "language": language,
        "message": lambda key, /, **parameters: MessageKey(key)(**parameters),
    }
    environment.filters |= {"number": format_number, "significant": format_significant}
    return environment
