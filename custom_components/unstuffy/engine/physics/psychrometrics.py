"""Converts between relative and absolute humidity, with the Magnus formula over water."""

import math

# Physical constants: the Magnus coefficients, and the reciprocal gas constant of water vapor in g·K/(m³·hPa).
_MAGNUS_HPA, _MAGNUS_SLOPE, _MAGNUS_CELSIUS = 6.112, 17.62, 243.12
_VAPOR_DENSITY_FACTOR = 216.7
_ZERO_CELSIUS_KELVIN = 273.15


def calculate_saturation_humidity(celsius: float) -> float:
    """Return the absolute humidity in g/m³ of saturated air at the temperature `celsius`."""
    vapor_pressure_hpa = _MAGNUS_HPA * math.exp(_MAGNUS_SLOPE * celsius / (_MAGNUS_CELSIUS + celsius))
    return _VAPOR_DENSITY_FACTOR * vapor_pressure_hpa / (_ZERO_CELSIUS_KELVIN + celsius)


def calculate_absolute_humidity(celsius: float, percent: float) -> float:
    """Return the absolute humidity in g/m³ for the relative humidity `percent` at `celsius`."""
    return calculate_saturation_humidity(celsius) * percent / 100


def calculate_relative_humidity(celsius: float, grams_per_m3: float) -> float:
    """Return the relative humidity in % for the absolute humidity `grams_per_m3` at `celsius`."""
    return 100 * grams_per_m3 / calculate_saturation_humidity(celsius)
