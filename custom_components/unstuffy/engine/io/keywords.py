"""Keywords that identify the headers and cells of a CSV file, in all languages of the catalogs.

A keyword list `name` is the catalog entry `io.keywords_<name>`. It may be empty in a language.
"""

import re
import unicodedata
from functools import cache

from ..i18n.catalog import get_keywords


def split_words(text: str) -> list[str]:
    """Return the alphanumeric words of `text` in lowercase ASCII, so that "CO₂" becomes "co2"."""
    ascii_text = unicodedata.normalize("NFKD", text).casefold().encode("ascii", "ignore").decode()
    return re.findall(r"[a-z0-9]+", ascii_text)


def normalize_name(text: str) -> str:
    """Return `text` in lowercase ASCII, without spaces and punctuation."""
    return "".join(split_words(text))


def get_cell_keywords(name: str) -> list[str]:
    """Return a keyword list in lowercase, for comparison with lowercase cells."""
    return [keyword.lower() for keyword in get_keywords(f"io.keywords_{name}") if keyword]


@cache
def get_name_keywords(name: str) -> tuple[str, ...]:
    """Return a keyword list for comparison with the output of `split_words` or `normalize_name`."""
    return tuple(filter(None, map(normalize_name, get_cell_keywords(name))))
