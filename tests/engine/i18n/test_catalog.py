"""Message catalogs: completeness, fallback, and localized numbers, dates and plurals."""

import json
import re
import shutil
from datetime import UTC, date, datetime
from pathlib import Path
from string import Formatter

import pytest

from unstuffy.i18n import catalog
from unstuffy.i18n.catalog import Catalog, get_keywords, load_catalogs, read_templates
from unstuffy.i18n.messages import MessageKey
from unstuffy.i18n.numbers import format_number, format_significant

ROOT = Path(__file__).parents[3]


def get_placeholders(template):
    variants = [template] if isinstance(template, str) else template.values()
    return {name for text in variants for _, name, _, _ in Formatter().parse(text) if name}


def clear_caches():
    for function in (catalog.load_catalogs, catalog.get_catalog, catalog.get_keywords):
        function.cache_clear()


@pytest.fixture
def french_catalog(tmp_path, monkeypatch):
    """A language that is added as one incomplete data file."""
    directory = shutil.copytree(catalog.CATALOG_DIRECTORY, tmp_path / "catalogs")
    (directory / "fr.json").write_text(json.dumps({"room_type_keywords": {"kitchen": "cuisine"}}))
    monkeypatch.setattr(catalog, "CATALOG_DIRECTORY", directory)
    clear_caches()
    yield
    clear_caches()


@pytest.mark.parametrize("language", sorted(load_catalogs().keys() - {"en"}))
def test_catalog_has_english_keys_and_placeholders(language):
    english, translated = read_templates("en"), read_templates(language)
    assert translated.keys() == english.keys()
    for key, template in translated.items():
        assert get_placeholders(template) == get_placeholders(english[key]), key


def test_literal_message_keys_exist():
    paths = [path for directory in ("custom_components", "cli") for path in (ROOT / directory).rglob("*.py")]
    keys = {key for path in paths for key in re.findall(r'MessageKey\(\s*"([\w.]+)"', path.read_text())}
    assert "common.number" in keys
    assert keys <= read_templates("en").keys()


@pytest.mark.parametrize(
    ("language", "expected"), [("en", "1,234.5"), ("de", "1.234,5"), ("de-CH", "1.234,5"), ("xx", "1,234.5")]
)
def test_numbers_use_symbols_of_language(language, expected):
    assert format_number(1234.5, ",.1f").translate(language) == expected


@pytest.mark.parametrize(("value", "expected"), [(0.012345, "0,0123"), (12345.0, "12300"), (2.0, "2")])
def test_significant_digits(value, expected):
    assert format_significant(value).translate("de") == expected


def test_dates_use_cldr_patterns():
    german = Catalog("de", {"key": "{day:EEEE, d. MMMM} {time:HH:mm}"})
    parameters = {"day": date(2031, 3, 3), "time": datetime(2031, 3, 3, 9, 5, tzinfo=UTC)}
    assert german.render("key", parameters) == "Montag, 3. März 09:05"


@pytest.mark.parametrize(("count", "expected"), [(1, "1 okno"), (2, "2 okna"), (5, "5 okien")])
def test_plural_category_follows_language(count, expected):
    polish = Catalog("pl", {"key": {"one": "{count} okno", "few": "{count} okna", "other": "{count} okien"}})
    assert polish.render("key", {"count": count}) == expected


def test_braces_in_parameters_stay_text():
    assert Catalog("en", {"key": "{name}"}).render("key", {"name": "{a.b} 1.5"}) == "{a.b} 1.5"


@pytest.mark.usefixtures("french_catalog")
def test_new_language_needs_only_data_and_falls_back_to_english():
    assert MessageKey("room_type_keywords.kitchen")().translate("fr") == "cuisine"
    assert MessageKey("room_type_keywords.gym")().translate("fr") == "sports hall"
    assert format_number(0.5, "g").translate("fr") == "0,5"
    assert set(get_keywords("room_type_keywords.kitchen")) == {"kitchen", "küche", "cuisine"}
