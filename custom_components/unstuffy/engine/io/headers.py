"""Parsing of column headers and entity IDs into a quantity and a unit."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from ..core.quantities import QUANTITY_SPECS, Quantity
from ..core.units import UnknownUnitError, get_conversion
from .keywords import get_name_keywords, normalize_name, split_words

_MAX_HEADER_LENGTH = 255

# The quantities that have a keyword list of alternative names.
_ALIASED_QUANTITIES = (
    *(Quantity.CO2, Quantity.PM1, Quantity.PM25, Quantity.PM10, Quantity.VOC),
    *(Quantity.TEMPERATURE, Quantity.HUMIDITY, Quantity.ILLUMINANCE, Quantity.NOISE, Quantity.PRESSURE),
    *(Quantity.MOTION, Quantity.PRESENCE, Quantity.OCCUPANTS, Quantity.WINDOW, Quantity.DOOR),
)
# The outdoor quantities whose names lack the prefix "outdoor_".
WEATHER_QUANTITIES = frozenset({Quantity.WIND_SPEED, Quantity.SOLAR, Quantity.RAIN})
# A history download does not state whether a fan supplies outdoor air, whether an outdoor "PM2.5" is an AQI,
# or the unit of wind speed. Such entities are read only if the user assigns them.
_AMBIGUOUS_ENTITY_QUANTITIES = (Quantity.FAN, Quantity.PURIFIER, Quantity.OUTDOOR_PM25, Quantity.WIND_SPEED)

# Chips that derive a CO₂ equivalent from VOC instead of measuring CO₂.
_ECO2_CHIP_PATTERN = re.compile(r"sgp ?30|ccs ?811|ens ?16\d|bme ?68\d|bsec|iaq ?core")
_BRACKETS_PATTERN = re.compile(r"(.*?)\s*[(\[](.*)[)\]]")
_UNIT_ALIASES = {
    "ugm3": "ug/m3",
    "ug_m3": "ug/m3",
    "pct": "%",
    "percent": "%",
    "celsius": "C",
    "degc": "C",
    "fahrenheit": "F",
    "degf": "F",
}


@dataclass(frozen=True)
class ColumnSpec:
    """The quantity of a column or entity, and its unit if one is stated."""

    quantity: Quantity
    unit: str | None = None


def split_header(header: str) -> tuple[str, str]:
    """Split `header` into its name and the text in brackets, so "CO₂ (ppm)" gives "CO2" and "ppm"."""
    normalized = unicodedata.normalize("NFKC", header[:_MAX_HEADER_LENGTH])
    match = _BRACKETS_PATTERN.fullmatch(normalized)
    return (match[1], match[2].strip()) if match else (normalized, "")


def parse_header(header: str, *, allow_prefix: bool = False) -> ColumnSpec | None:
    """Return the content that `header` states, or None. `allow_prefix` accepts a leading room name."""
    if _has_excluded_word(split_words(header[:_MAX_HEADER_LENGTH])):
        return None
    name, bracketed_text = split_header(header)
    unit = _normalize_unit(bracketed_text)
    if quantity := _find_quantity(split_words(name), allow_prefix):
        return ColumnSpec(quantity, unit or None)
    if split_words(name) == ["t"] and is_valid_unit(Quantity.TEMPERATURE, unit):
        return ColumnSpec(Quantity.TEMPERATURE, unit)
    # The unit can follow without brackets, as in "co2_ppm" or "CO2 in %".
    for delimiter in re.finditer(r"[\s_]+(?:in[\s_])?", name):
        quantity = _find_quantity(split_words(name[: delimiter.start()]), allow_prefix)
        unit = _normalize_unit(name[delimiter.end() :])
        if quantity and is_valid_unit(quantity, unit):
            return ColumnSpec(quantity, unit)
    return None


def parse_entity_id(entity_id: str) -> ColumnSpec | None:
    """Return the content that the end of `entity_id` states, or None."""
    domain, _, name = entity_id.rpartition(".")
    if domain not in ("", "sensor", "binary_sensor"):
        return None
    name = re.sub(r"_occupancy$", "_presence", name)
    # Home Assistant appends a number to the ID of an entity with a duplicate name.
    spec = parse_header(name, allow_prefix=True) or parse_header(re.sub(r"_\d$", "", name), allow_prefix=True)
    if spec is None or spec.quantity in _AMBIGUOUS_ENTITY_QUANTITIES:
        return None
    if domain == "binary_sensor" and not QUANTITY_SPECS[spec.quantity].is_discrete:
        return None
    return spec


def is_valid_unit(quantity: Quantity, unit: str) -> bool:
    """Return whether values of `quantity` can be converted from `unit`."""
    if QUANTITY_SPECS[quantity].is_discrete:
        return unit == "%"
    try:
        get_conversion(quantity, unit)
    except UnknownUnitError:
        return False
    return True


def _has_excluded_word(words: list[str]) -> bool:
    """Return whether `words` mark a value that is no measurement of the room's air, such as a setpoint."""
    excluded_words, excluded_prefixes = get_name_keywords("excluded"), get_name_keywords("excluded_prefixes")
    return any(word in excluded_words or word.startswith(excluded_prefixes) for word in words)


@cache
def _get_quantities_by_name() -> dict[str, Quantity]:
    return {normalize_name(quantity): quantity for quantity in Quantity} | {
        alias: quantity for quantity in _ALIASED_QUANTITIES for alias in get_name_keywords(quantity)
    }


def _find_quantity(words: list[str], allow_prefix: bool) -> Quantity | None:
    quantities, outdoor_words = _get_quantities_by_name(), get_name_keywords("outdoor")
    is_outdoor = any(word in outdoor_words for word in words)
    words = [word for word in words if word not in outdoor_words + get_name_keywords("indoor")]
    for start in range(len(words) if allow_prefix else 1):
        # Drop the decimal of "PM1.0", which would otherwise become "pm10".
        name = re.sub(r"(pm ?(?:1|10)) 0$", r"\1", " ".join(words[start:])).replace(" ", "")
        if quantity := quantities.get(name):
            if quantity is Quantity.CO2 and _ECO2_CHIP_PATTERN.search(" ".join(words)):
                return None
            if is_outdoor and quantity not in WEATHER_QUANTITIES:
                return quantities.get(f"outdoor{quantity}")
            return quantity
    return None


def _normalize_unit(text: str) -> str:
    return _UNIT_ALIASES.get(text.lower().replace(" ", ""), text)
