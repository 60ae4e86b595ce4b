"""Converts the units of sensors and files to the engine's units."""

import unicodedata
from enum import StrEnum
from functools import lru_cache

from ..i18n.messages import MessageKey
from .errors import UnstuffyError
from .quantities import MICROGRAMS_PER_M3, QUANTITY_SPECS, Quantity

UNKNOWN_UNIT = MessageKey("units.unknown_unit")


class VocKind(StrEnum):
    """The three quantities that are all called VOC. None converts to another."""

    INDEX = "index"
    PARTS = "ppb"
    MASS = "mass"

    @property
    def unit(self) -> str:
        """The engine's unit for this kind."""
        return {VocKind.INDEX: "", VocKind.PARTS: "ppb", VocKind.MASS: MICROGRAMS_PER_M3}[self]


# Standards: the lower bounds of fair, poor and bad VOC. Mass has the German Environment Agency's levels 3
# to 5, ppb has Sensirion's conversion of them, and the index has Sensirion's bands.
VOC_THRESHOLDS = {
    VocKind.MASS: (1000.0, 3000.0, 10_000.0),
    VocKind.PARTS: (220.0, 660.0, 2200.0),
    VocKind.INDEX: (150.0, 250.0, 400.0),
}

# Physical constants: for each of the engine's units, the factors from other units, by normalized spelling.
_FACTORS: dict[str, dict[str, float]] = {
    "ppm": {"ppm": 1, "ppb": 1e-3, "%": 1e4},
    "ppb": {"ppb": 1, "ppm": 1e3},
    MICROGRAMS_PER_M3: {"ug/m3": 1, "mg/m3": 1e3, "ug/ft3": 35.3147},
    "°C": {"c": 1, "f": 5 / 9, "k": 1},
    "%": {"%": 1, "%rh": 1, "rh%": 1},
    "lx": {"lx": 1, "lux": 1, "fc": 10.764},
    "dB": {"db": 1, "dba": 1, "db(a)": 1},
    "hPa": {
        "hpa": 1,
        "mbar": 1,
        "pa": 0.01,
        "kpa": 10,
        "cbar": 10,
        "bar": 1e3,
        "atm": 1013.25,
        "mmhg": 1.333224,
        "inhg": 33.86389,
        "psi": 68.94757,
    },
    "W": {"w": 1, "kw": 1e3, "btu/h": 0.293071},
    "m/s": {"m/s": 1, "km/h": 1 / 3.6, "mph": 0.44704, "kn": 0.514444, "ft/s": 0.3048},
    "W/m²": {"w/m2": 1, "btu/(h⋅ft2)": 3.154591},
}
_ZERO_CELSIUS = {"f": 32.0, "k": 273.15}
_RAIN_RATE_FACTORS = {
    "mm/h": 1.0,
    "mm/hr": 1.0,
    "in/h": 25.4,
    "in/hr": 25.4,
    "mm/d": 1 / 24,
    "in/d": 25.4 / 24,
}
_INDEX_SPELLINGS = {"", "index", "vocindex", "iaq", "points"}


class UnknownUnitError(UnstuffyError):
    """A unit cannot be converted to the engine's unit of the quantity."""


@lru_cache
def _normalize_unit(unit: str) -> str:
    # NFKC folds both mu signs into one, and superscripts into digits.
    folded = unicodedata.normalize("NFKC", unit).lower()
    return folded.translate({ord("μ"): "u", ord("°"): None, ord(" "): None, ord("^"): None})


def get_voc_kind(unit: str) -> VocKind:
    """Return the kind of VOC that a unit measures."""
    spelling = _normalize_unit(unit)
    if spelling in _INDEX_SPELLINGS:
        return VocKind.INDEX
    for kind in (VocKind.PARTS, VocKind.MASS):
        if spelling in _FACTORS[kind.unit]:
            return kind
    raise UnknownUnitError(UNKNOWN_UNIT(unit=unit, quantity=Quantity.VOC))


def get_conversion(quantity: Quantity, unit: str) -> tuple[float, float]:
    """Return the factor and offset that convert a value in `unit` to the engine's unit."""
    engine_unit = get_voc_kind(unit).unit if quantity is Quantity.VOC else QUANTITY_SPECS[quantity].unit
    spelling = _normalize_unit(unit)
    if quantity is Quantity.RAIN and spelling in _RAIN_RATE_FACTORS:
        return _RAIN_RATE_FACTORS[spelling], 0.0
    if not engine_unit and (quantity in (Quantity.VOC, Quantity.OCCUPANTS) or unit.strip() in ("", "%")):
        return (0.01 if spelling == "%" else 1.0), 0.0
    if spelling not in _FACTORS.get(engine_unit, ()):
        raise UnknownUnitError(UNKNOWN_UNIT(unit=unit, quantity=quantity))
    factor = _FACTORS[engine_unit][spelling]
    return factor, -_ZERO_CELSIUS.get(spelling, 0.0) * factor
