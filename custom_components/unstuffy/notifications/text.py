"""Sanitizes names for messages that an app may interpret as HTML, Markdown, SSML or a template."""

import re
from functools import lru_cache

MAX_NAME_LENGTH = 60
# No escape sequence works in every app, so these characters are replaced by their full-width forms.
_MARKUP = re.compile(r"[<>\[\]{}*_`~|#@\\]|&(?=#?\w+;)")
_FULL_WIDTH_OFFSET = ord("＜") - ord("<")


@lru_cache(maxsize=512)
def sanitize_name(name: str) -> str:
    """Return `name` as one line of at most `MAX_NAME_LENGTH` characters, without markup."""
    line = " ".join(name.split())
    line = line if len(line) <= MAX_NAME_LENGTH else f"{line[: MAX_NAME_LENGTH - 1]}…"
    return _MARKUP.sub(lambda match: chr(ord(match[0]) + _FULL_WIDTH_OFFSET), line)
