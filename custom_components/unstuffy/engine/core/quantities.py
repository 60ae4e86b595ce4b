"""The measured quantities, with their units and valid ranges."""

from dataclasses import dataclass
from enum import StrEnum


class Quantity(StrEnum):
    """A measured quantity, named as in a recording's header."""

    CO2 = "co2"
    PM1 = "pm1"
    PM25 = "pm25"
    PM10 = "pm10"
    VOC = "voc"
    TEMPERATURE = "temperature"
    HUMIDITY = "humidity"
    ILLUMINANCE = "illuminance"
    NOISE = "noise"
    PRESSURE = "pressure"
    MOTION = "motion"
    PRESENCE = "presence"
    OCCUPANTS = "occupants"
    WINDOW = "window"
    DOOR = "door"
    FAN = "fan"
    PURIFIER = "purifier"
    POWER = "power"
    OUTDOOR_TEMPERATURE = "outdoor_temperature"
    OUTDOOR_HUMIDITY = "outdoor_humidity"
    OUTDOOR_CO2 = "outdoor_co2"
    OUTDOOR_PM25 = "outdoor_pm25"
    WIND_SPEED = "wind_speed"
    SOLAR = "solar"
    RAIN = "rain"
    WORKDAY = "workday"


@dataclass(frozen=True)
class QuantitySpec:
    """A quantity's unit in the engine, and its valid range in that unit."""

    unit: str
    minimum: float
    maximum: float
    # Readings up to this far outside the range are clamped to it. Those further out are invalid.
    tolerance: float = 0.0
    # The value changes in steps at the reported times, instead of being sampled from a continuous signal.
    is_discrete: bool = False
    # The value may be constant for many hours, so a lack of reports does not indicate a failure.
    may_be_constant: bool = False


PPM = "ppm"
MICROGRAMS_PER_M3 = "μg/m³"

_CO2 = QuantitySpec(PPM, 50, 40_000)
_PARTICLES = QuantitySpec(MICROGRAMS_PER_M3, 0, 10_000, tolerance=5, may_be_constant=True)
_HUMIDITY = QuantitySpec("%", 0, 100, tolerance=10)
_FRACTION = QuantitySpec("", 0, 1, tolerance=0.05, is_discrete=True, may_be_constant=True)

QUANTITY_SPECS: dict[Quantity, QuantitySpec] = {
    Quantity.CO2: _CO2,
    Quantity.PM1: _PARTICLES,
    Quantity.PM25: _PARTICLES,
    Quantity.PM10: _PARTICLES,
    # In the unit of the room's VOC kind: an index, ppb or μg/m³.
    Quantity.VOC: QuantitySpec("", 0, 60_000, may_be_constant=True),
    Quantity.TEMPERATURE: QuantitySpec("°C", -30, 60),
    Quantity.HUMIDITY: _HUMIDITY,
    Quantity.ILLUMINANCE: QuantitySpec("lx", 0, 200_000, tolerance=10, may_be_constant=True),
    Quantity.NOISE: QuantitySpec("dB", 0, 150, may_be_constant=True),
    Quantity.PRESSURE: QuantitySpec("hPa", 500, 1100),
    Quantity.MOTION: _FRACTION,
    Quantity.PRESENCE: _FRACTION,
    Quantity.OCCUPANTS: QuantitySpec("", 0, 5000, tolerance=5, is_discrete=True, may_be_constant=True),
    Quantity.WINDOW: _FRACTION,
    Quantity.DOOR: _FRACTION,
    Quantity.FAN: _FRACTION,
    Quantity.PURIFIER: _FRACTION,
    Quantity.POWER: QuantitySpec("W", 0, 1_000_000, tolerance=10, may_be_constant=True),
    Quantity.OUTDOOR_TEMPERATURE: QuantitySpec("°C", -70, 60),
    Quantity.OUTDOOR_HUMIDITY: QuantitySpec("%", 0, 100, tolerance=10, may_be_constant=True),
    Quantity.OUTDOOR_CO2: QuantitySpec(PPM, 200, 2000),
    Quantity.OUTDOOR_PM25: _PARTICLES,
    Quantity.WIND_SPEED: QuantitySpec("m/s", 0, 100, may_be_constant=True),
    Quantity.SOLAR: QuantitySpec("W/m²", 0, 2000, tolerance=20, may_be_constant=True),
    # 1 from a detector, or a rate in mm/h. Any value above 0 means precipitation.
    Quantity.RAIN: QuantitySpec("", 0, 1000, tolerance=0.05, is_discrete=True, may_be_constant=True),
    Quantity.WORKDAY: _FRACTION,
}


def validate_value(quantity: Quantity, value: float) -> float | None:
    """Return `value` clamped to the quantity's range, or None if it is beyond the tolerance or NaN."""
    spec = QUANTITY_SPECS[quantity]
    if not spec.minimum - spec.tolerance <= value <= spec.maximum + spec.tolerance:
        return None
    return float(min(max(value, spec.minimum), spec.maximum))
