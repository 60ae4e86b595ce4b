"""Parsing of numeric columns in any locale, and inference of units that a file does not state."""

import math
import re
import unicodedata
from array import array

import numpy as np
from numpy.typing import NDArray

from ..core.errors import UnstuffyError
from ..core.quantities import QUANTITY_SPECS, Quantity
from ..core.types import FloatArray
from ..core.units import get_conversion
from ..i18n.messages import Message, MessageKey
from ..physics.positions import TILTED
from .headers import is_valid_unit
from .keywords import get_cell_keywords

# The value of an "unavailable" or "unknown" cell, which ends the previous value. An empty cell is NaN, and
# lets the previous value hold.
UNAVAILABLE = -math.inf

_SPECIAL_CELLS = {
    **dict.fromkeys(("", "-", "--", "–", "—", "?", "nan", "null"), math.nan),
    **dict.fromkeys(("unavailable", "unknown"), UNAVAILABLE),
}
_DISCRETE_STATES = {"on": 1.0, "off": 0.0, "tilted": TILTED}
# A number, and an optional unit.
_NUMBER_PATTERN = re.compile(r"([-+]?[\d.,]*\d[.,]?(?:e[-+]?\d+)?)([^\d.,:/-].*)?", re.IGNORECASE)
# A number in which the mark can be a thousands separator.
_GROUPED_PATTERNS = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+") for mark in ".,"}
_SYMBOL_TRANSLATION = str.maketrans("\N{MINUS SIGN}", "-", " '’")
_MAX_QUOTED_LENGTH = 40

_TEMPERATURE_QUANTITIES = (Quantity.TEMPERATURE, Quantity.OUTDOOR_TEMPERATURE)
_FRACTION_QUANTITIES = (
    *(Quantity.WINDOW, Quantity.DOOR, Quantity.FAN, Quantity.PURIFIER),
    *(Quantity.MOTION, Quantity.PRESENCE),
)
# Tuning parameters: the medians that are plausible for a room in °F but not in °C, the plausible median
# pressures, and the fraction of rows up to which isolated out-of-range values count as outliers.
_MIN_FAHRENHEIT, _MAX_FAHRENHEIT = 45.0, 110.0
_MIN_PRESSURE_HPA, _MAX_PRESSURE_HPA = 750, 1080
_MAX_OUTLIER_FRACTION = 0.02

COLUMN_NOT_NUMERIC = MessageKey("io.column_not_numeric")
CELLS_SKIPPED = MessageKey("io.cells_skipped")
AMBIGUOUS_NUMBER = MessageKey("io.ambiguous_number")
UNIT_INFERRED = MessageKey("io.unit_inferred")
FRACTION_OUT_OF_RANGE = MessageKey("io.fraction_out_of_range")


def is_in_range(quantity: Quantity, values: FloatArray) -> NDArray[np.bool_]:
    """Return a mask of the `values`, in the engine's unit, that are in the valid range of `quantity`."""
    spec = QUANTITY_SPECS[quantity]
    return (values >= spec.minimum - spec.tolerance) & (values <= spec.maximum + spec.tolerance)


def compute_valid_fraction(quantity: Quantity, values: FloatArray) -> float:
    """Return the fraction of the finite `values` that are in range, or 1 if none is finite."""
    finite_values = values[np.isfinite(values)]
    return float(is_in_range(quantity, finite_values).mean()) if len(finite_values) else 1.0


class NumberColumn:
    """Parses the cells of one column or entity. Cells such as "1,234" are resolved after the last row."""

    def __init__(self, name: str, quantity: Quantity, unit: str | None) -> None:
        self.name = name
        self.quantity = quantity
        self.unit = unit
        # The marks that have occurred unambiguously as the decimal separator.
        self.decimal_marks: set[str] = set()
        self._keyword_values = _SPECIAL_CELLS | dict.fromkeys(get_cell_keywords("missing"), math.nan)
        if QUANTITY_SPECS[quantity].is_discrete:
            for state, value in _DISCRETE_STATES.items():
                self._keyword_values |= dict.fromkeys(get_cell_keywords(state), value)
        self._values = array("d")
        # By mark, the rows in which it can be a decimal or a thousands separator, and the first error.
        self._ambiguous_rows = {mark: array("I") for mark in ".,"}
        self._ambiguity_errors: dict[str, Message] = {}
        self._invalid_count = 0
        self._first_invalid = ("", 0)

    def add_cell(self, cell: str, line_number: int) -> None:
        """Parse the next cell."""
        integer_part, point, decimals = cell.partition(".")
        if not cell:
            self._values.append(math.nan)
        elif integer_part.isdecimal() and (not point or (len(decimals) != 3 and decimals.isdecimal())):
            # Fast path for plain, unambiguous numbers.
            if point:
                self.decimal_marks.add(point)
            self._values.append(float(cell))
        else:
            self._values.append(self._parse_cell(cell.strip(), line_number))

    def accept_unit(self, unit: str) -> bool:
        """Use `unit` if the column has none yet. Returns whether it is equivalent to the column's unit."""
        if unit == self.unit:
            return True
        if not unit or not is_valid_unit(self.quantity, unit):
            return False
        self.unit = self.unit or unit
        return get_conversion(self.quantity, unit) == get_conversion(self.quantity, self.unit)

    def build_values(self, file_decimal_marks: set[str], separator: str, notes: list[Message]) -> FloatArray:
        """Return all values in the engine's unit. `separator` is the file's cell separator."""
        values = np.array(self._values)
        if self._invalid_count:
            cell, line_number = self._first_invalid
            if self._invalid_count > np.isfinite(values).sum():
                raise UnstuffyError(COLUMN_NOT_NUMERIC(name=self.name, cell=cell, line=line_number))
            notes.append(
                CELLS_SKIPPED(count=self._invalid_count, name=self.name, cell=cell, line=line_number)
            )
        for mark, rows in self._ambiguous_rows.items():
            if rows and self._is_thousands_separator(mark, values[rows], file_decimal_marks, separator):
                values[rows] = np.round(values[rows] * 1000)
        return self._convert_unit(values)

    def _convert_unit(self, values: FloatArray) -> FloatArray:
        factor, offset = (1.0, 0.0) if self.unit is None else get_conversion(self.quantity, self.unit)
        return values * factor + offset

    def _is_thousands_separator(
        self, mark: str, values: FloatArray, file_decimal_marks: set[str], separator: str
    ) -> bool:
        """Decide by the column's other cells, then by the quantity's range, then by the other columns."""
        if self.decimal_marks:
            return mark not in self.decimal_marks
        valid_as_decimal, valid_as_thousands = (
            compute_valid_fraction(self.quantity, self._convert_unit(values * factor)) for factor in (1, 1000)
        )
        if valid_as_decimal != valid_as_thousands:
            return valid_as_thousands > valid_as_decimal
        if file_decimal_marks:
            return mark not in file_decimal_marks
        if mark == "." and separator != ";":
            return False
        raise UnstuffyError(self._ambiguity_errors[mark])

    def _parse_cell(self, cell: str, line_number: int) -> float:
        if (value := self._keyword_values.get(cell.lower())) is not None:
            return value
        match = _NUMBER_PATTERN.fullmatch(unicodedata.normalize("NFKC", cell).translate(_SYMBOL_TRANSLATION))
        try:
            if match and (not match[2] or self.accept_unit(match[2])):
                return self._parse_number(match[1], line_number)
        except ValueError:
            pass
        if not self._invalid_count:
            self._first_invalid = (cell[:_MAX_QUOTED_LENGTH], line_number)
        self._invalid_count += 1
        return math.nan

    def _parse_number(self, text: str, line_number: int) -> float:
        last_mark = max(".,", key=text.rfind)
        if last_mark not in text:
            return float(text)
        if _GROUPED_PATTERNS[last_mark].fullmatch(text):
            if text.count(last_mark) > 1:
                return float(text.replace(last_mark, ""))
            self._ambiguous_rows[last_mark].append(len(self._values))
            if last_mark not in self._ambiguity_errors:
                self._ambiguity_errors[last_mark] = AMBIGUOUS_NUMBER(
                    name=self.name, cell=text, line=line_number
                )
            return float(text.replace(last_mark, "."))
        thousands_separator = "," if last_mark == "." else "."
        value = float(text.replace(thousands_separator, "").replace(last_mark, "."))
        self.decimal_marks.add(last_mark)
        return value


def convert_inferred_units(
    columns: list[NumberColumn], column_values: list[FloatArray], notes: list[Message]
) -> list[FloatArray]:
    """Convert the columns that state no unit and whose values are implausible in the engine's unit."""
    finite_values = [values[np.isfinite(values)] for values in column_values]
    # A column whose header is exactly the quantity's name is in °C or hPa, even if its sensor is faulty.
    medians = {
        index: float(np.median(finite_values[index]))
        for index, column in enumerate(columns)
        if column.unit is None and column.name != column.quantity and len(finite_values[index])
    }
    temperatures = [medians[index] for index in medians if columns[index].quantity in _TEMPERATURE_QUANTITIES]
    uses_fahrenheit = _MIN_FAHRENHEIT < max(temperatures, default=0) < _MAX_FAHRENHEIT
    converted = list(column_values)
    for index, column in enumerate(columns):
        if column.quantity in _FRACTION_QUANTITIES:
            unit = "%" if _is_percentage(column, finite_values[index]) else None
        else:
            unit = _infer_unit(column.quantity, medians[index], uses_fahrenheit) if index in medians else None
        if unit:
            factor, offset = get_conversion(column.quantity, unit)
            converted[index] = converted[index] * factor + offset
            notes.append(UNIT_INFERRED(name=column.name, unit=unit))
    return converted


def _infer_unit(quantity: Quantity, median: float, uses_fahrenheit: bool) -> str | None:
    if quantity is Quantity.PRESSURE:
        for unit in ("inHg", "kPa", "Pa", "psi"):
            if _MIN_PRESSURE_HPA < median * get_conversion(quantity, unit)[0] < _MAX_PRESSURE_HPA:
                return unit
    if quantity is Quantity.TEMPERATURE and median <= _MIN_FAHRENHEIT:
        return None
    return "°F" if uses_fahrenheit and quantity in _TEMPERATURE_QUANTITIES else None


def _is_percentage(column: NumberColumn, values: FloatArray) -> bool:
    """Return whether a column of fractions is in percent. Raises `UnstuffyError` if it has another scale.

    Without the error, speed steps would be dropped as out of range, and only the "off" rows would remain.
    """
    is_too_high = (values > 1) & ~is_in_range(column.quantity, values)
    if not is_too_high.any():
        return False
    is_mostly_too_high = is_too_high.sum() > np.sum((values > 0) & ~is_too_high)
    if is_mostly_too_high and values.max() == 100 and column.unit is None:
        return True
    are_outliers = is_too_high.mean() <= _MAX_OUTLIER_FRACTION and not np.any(
        is_too_high[1:] & is_too_high[:-1]
    )
    are_error_codes = not is_mostly_too_high and (values[is_too_high].min() > 100 or column.unit is not None)
    if are_outliers or are_error_codes:
        return False
    raise UnstuffyError(
        FRACTION_OUT_OF_RANGE(name=column.name, quantity=column.quantity, maximum=values.max())
    )
