"""Message catalogs: one JSON file for each language, rendered with Babel.

A template uses `str.format` syntax. Numbers get the language's decimal and group symbols. The format
specification of a date is a CLDR pattern, as in `{day:dd.MM.y}`. Instead of one template, an entry may map
CLDR plural categories to templates; the parameter `count` then selects the category.
"""

import json
from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal
from functools import cache, lru_cache
from numbers import Real
from pathlib import Path
from string import Formatter
from typing import Any, override

from babel import Locale
from babel.dates import format_date, format_datetime
from babel.numbers import get_decimal_symbol, get_group_symbol

DEFAULT_LANGUAGE = "en"
CATALOG_DIRECTORY = Path(__file__).with_name("catalogs")

type Template = str | Mapping[str, str]


class Catalog(Formatter):
    """The templates and number formats of one language."""

    def __init__(self, language: str, templates: Mapping[str, Template]) -> None:
        self.templates = templates
        self._locale = Locale.parse(language, sep="-")
        self._number_symbols = str.maketrans(
            {".": get_decimal_symbol(self._locale), ",": get_group_symbol(self._locale)}
        )

    def render(self, key: str, parameters: Mapping[str, Any]) -> str:
        """Fill the template `key` with `parameters`."""
        template = self.templates[key]
        if not isinstance(template, str):
            template = template.get(self._locale.plural_form(parameters["count"]), template["other"])
        return self.vformat(template, (), parameters)

    @override
    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, datetime) and format_spec:
            return format_datetime(value, format_spec, value.tzinfo, self._locale)
        if isinstance(value, date) and format_spec:
            return format_date(value, format_spec, self._locale)
        text = format(value, format_spec)
        return text.translate(self._number_symbols) if isinstance(value, Real | Decimal) else text


def read_templates(language: str) -> dict[str, Template]:
    """Read the templates of one language by `<section>.<name>`, without the English fallback."""
    sections = json.loads((CATALOG_DIRECTORY / f"{language}.json").read_text(encoding="utf-8-sig"))
    return {
        f"{section}.{name}": template
        for section, templates in sections.items()
        for name, template in templates.items()
    }


@cache
def load_catalogs() -> dict[str, Catalog]:
    """Load the catalogs of all languages. The first call reads files, so make it outside the event loop."""
    fallback = read_templates(DEFAULT_LANGUAGE)
    languages = sorted(path.stem for path in CATALOG_DIRECTORY.glob("*.json"))
    return {language: Catalog(language, fallback | read_templates(language)) for language in languages}


@lru_cache
def get_catalog(language: str) -> Catalog:
    """Return the catalog of a language tag, else that of its primary language, else the English one."""
    catalogs = load_catalogs()
    primary_language = language.replace("_", "-").partition("-")[0]
    return catalogs.get(language) or catalogs.get(primary_language) or catalogs[DEFAULT_LANGUAGE]


@cache
def get_keywords(key: str) -> tuple[str, ...]:
    """Return the `|`-separated words or regular expressions of the entry `key`, from all languages.

    Such entries recognize users' input, whose language need not be that of the interface.
    """
    entries = (str(catalog.templates[key]) for catalog in load_catalogs().values())
    return tuple(dict.fromkeys(keyword for entry in entries for keyword in entry.split("|")))
