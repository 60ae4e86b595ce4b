"""Converts the states of a source entity to values of one quantity."""

import math
from dataclasses import dataclass

from homeassistant.const import (
    ATTR_UNIT_OF_MEASUREMENT,
    STATE_CLOSED,
    STATE_UNAVAILABLE,
    STATE_UNKNOWN,
    UnitOfPower,
    UnitOfPressure,
    UnitOfSpeed,
    UnitOfTemperature,
)
from homeassistant.core import HomeAssistant, State, callback
from homeassistant.helpers import entity_registry as er
from homeassistant.util.unit_conversion import (
    BaseUnitConverter,
    PowerConverter,
    PressureConverter,
    SpeedConverter,
    TemperatureConverter,
)

from ..engine.core.aqi import AQI_SCALES, convert_aqi_to_pm25
from ..engine.core.quantities import MICROGRAMS_PER_M3, QUANTITY_SPECS, Quantity, validate_value
from ..engine.core.units import UNKNOWN_UNIT, UnknownUnitError, VocKind, get_conversion, get_voc_kind
from ..engine.i18n.catalog import get_keywords
from ..engine.i18n.messages import MessageKey
from ..engine.physics.positions import TILTED
from ..engine.planning.hazards import HYSTERESIS_FRACTION, STORM_WIND_SPEED
from ..engine.timeseries.spike_filter import JUMP_LIMITS
from .equipment import read_speed

# Values of `Source.pm_scale` besides `AQI_SCALES`: a value in μg/m³, and an index without a conversion.
CONCENTRATION = "concentration"
OTHER_INDEX = "other"
# The attribute of a weather entity that holds each quantity.
WEATHER_ATTRIBUTES = {
    Quantity.OUTDOOR_TEMPERATURE: "temperature",
    Quantity.OUTDOOR_HUMIDITY: "humidity",
    Quantity.WIND_SPEED: "wind_speed",
}
# Tuning parameter: the assumed ratio of gust speed to mean wind speed.
GUST_FACTOR = 1.5
# Velux windows close to their ventilation flap, at 7%, in rain.
MAX_CLOSED_POSITION_PERCENT = 7

_WET_CONDITIONS = {"hail", "lightning", "lightning-rainy", "pouring", "rainy", "snowy", "snowy-rainy"}
_DRY_CONDITIONS = {"clear-night", "cloudy", "fog", "partlycloudy", "sunny", "windy", "windy-variant"}
# Integrations report tornadoes and hurricanes as this condition, but also haze and heat.
_EXCEPTIONAL_CONDITION = "exceptional"
# Their index numbers a few bands, such as 1 to 5, so its worst value is clean air on the supported scales.
_BANDED_INDEX_PLATFORMS = {"environment_canada", "homekit_controller", "openweathermap", "stookwijzer"}
# Quantities that sensors report in one unit only, so that a missing unit is unambiguous.
_SINGLE_UNIT_QUANTITIES = {
    Quantity.CO2,
    Quantity.OUTDOOR_CO2,
    Quantity.HUMIDITY,
    Quantity.OUTDOOR_HUMIDITY,
    Quantity.ILLUMINANCE,
    Quantity.NOISE,
}
_DISCRETE_STATES = {
    **dict.fromkeys(("off", "closed", "not_home"), 0.0),
    **dict.fromkeys(("on", "open", "opening", "closing", "home"), 1.0),
    **dict.fromkeys(("tilted", "tilt"), TILTED),
}
# Home Assistant's converters, by the engine's unit and the state's unit.
_CONVERTERS: dict[tuple[str, str], type[BaseUnitConverter]] = {
    (engine_unit, unit): converter
    for engine_unit, units, converter in (
        (UnitOfTemperature.CELSIUS, UnitOfTemperature, TemperatureConverter),
        (UnitOfSpeed.METERS_PER_SECOND, UnitOfSpeed, SpeedConverter),
        (UnitOfPressure.HPA, UnitOfPressure, PressureConverter),
        (UnitOfPower.WATT, UnitOfPower, PowerConverter),
    )
    for unit in units
    if unit in converter.VALID_UNITS
}

_UNSUPPORTED_INDEX = MessageKey("units.unsupported_index")
_RAIN_IS_NO_RATE = MessageKey("units.rain_is_no_rate")
_UNKNOWN_RAIN_STATE = MessageKey("units.unknown_rain_state")


class UnsupportedSourceError(UnknownUnitError):
    """The entity's states do not determine the quantity, as a daily total does not say whether it rains."""


@dataclass(frozen=True)
class Source:
    """An entity that provides one quantity."""

    entity_id: str
    quantity: Quantity
    # Identifies the source in the engine. It does not change when the entity is renamed.
    key: str
    # The correction from a cross-calibration, in the engine's unit: value × slope + intercept.
    slope: float = 1.0
    intercept: float = 0.0
    voc_kind: VocKind | None = None
    pm_scale: str | None = None
    # Its weight in the mean of a room's sources of the same quantity.
    weight: float = 1.0
    # The presets or options that the user confirmed as speeds, slowest first.
    speed_levels: tuple[str, ...] | None = None

    def read(self, state: State | None) -> float | None:
        """Return the corrected value, None if there is none, or NaN if the state cannot be parsed.

        Raises `UnknownUnitError` if the entity cannot provide the quantity.
        """
        value = self.read_uncorrected(state)
        if value is None or (self.slope, self.intercept) == (1, 0) or self._is_error_code(value):
            return value
        return max(value * self.slope + self.intercept, QUANTITY_SPECS[self.quantity].minimum)

    def read_uncorrected(self, state: State | None) -> float | None:
        """Return the value in the engine's unit, without the correction. Otherwise the same as `read`."""
        if state is None or state.state in (STATE_UNAVAILABLE, STATE_UNKNOWN, ""):
            return None
        try:
            return self._parse_state(state)
        except UnknownUnitError:
            raise
        except OverflowError, TypeError, ValueError:
            return math.nan

    def is_reading(self, value: float | None, previous: float | None) -> bool:
        """Return whether `value` is passed on. Repeats of a discrete state do not indicate an interval."""
        return value is None or value != previous or not QUANTITY_SPECS[self.quantity].is_discrete

    def _is_error_code(self, value: float) -> bool:
        """Return whether a correction of `value` could make a sensor's failure look like a valid reading."""
        limits = JUMP_LIMITS.get(self.quantity)
        is_zero_code = value == 0 and limits is not None and limits.is_zero_error_code
        return is_zero_code or validate_value(self.quantity, value) is None

    def _parse_state(self, state: State) -> float | None:
        if self.entity_id.startswith("weather."):
            return self._parse_weather(state)
        if self.quantity in (Quantity.FAN, Quantity.PURIFIER):
            return read_speed(state, self.quantity, self.speed_levels)
        if self.quantity is Quantity.RAIN:
            return _parse_rain(state)
        if QUANTITY_SPECS[self.quantity].is_discrete:
            position = state.attributes.get("current_position")
            if position is not None and state.state != STATE_CLOSED:
                return 0.0 if 0 <= float(position) <= MAX_CLOSED_POSITION_PERCENT else float(position) / 100
            if (value := _DISCRETE_STATES.get(state.state.lower())) is not None:
                return value
        return self._convert_unit(float(state.state), state.attributes.get(ATTR_UNIT_OF_MEASUREMENT) or "")

    def _parse_weather(self, state: State) -> float | None:
        is_exceptional = state.state == _EXCEPTIONAL_CONDITION
        if self.quantity is Quantity.RAIN:
            return None if is_exceptional else float(state.state in _WET_CONDITIONS)
        attribute = WEATHER_ATTRIBUTES[self.quantity]
        unit = state.attributes.get(f"{attribute}_unit") or ""
        raw_value = state.attributes.get(attribute)
        value = None if raw_value is None else self._convert_unit(float(raw_value), unit)
        if self.quantity is not Quantity.WIND_SPEED:
            return value
        # Gusts count as the mean wind that typically has them, but only where that affects the storm hazard.
        gust = state.attributes.get("wind_gust_speed")
        gust_wind = self._convert_unit(float(gust), unit) / GUST_FACTOR if gust else 0.0
        if gust_wind >= (STORM_WIND_SPEED if value is None else HYSTERESIS_FRACTION * STORM_WIND_SPEED):
            value = max(gust_wind, value or 0.0)
        return None if is_exceptional and (value or 0.0) < STORM_WIND_SPEED else value

    def _convert_unit(self, value: float, unit: str) -> float:
        if self.pm_scale == OTHER_INDEX:
            raise UnsupportedSourceError(_UNSUPPORTED_INDEX())
        if self.pm_scale in AQI_SCALES:
            return convert_aqi_to_pm25(self.pm_scale, value)
        if not unit and self.quantity in _SINGLE_UNIT_QUANTITIES:
            return value
        if self.voc_kind and get_voc_kind(unit) is not self.voc_kind:
            raise UnknownUnitError(UNKNOWN_UNIT(unit=unit, quantity=self.quantity))
        engine_unit = QUANTITY_SPECS[self.quantity].unit
        if self.quantity is Quantity.WIND_SPEED and unit.lower() in ("bft", "beaufort"):
            unit = UnitOfSpeed.BEAUFORT
        if converter := _CONVERTERS.get((engine_unit, unit)):
            return converter.convert(value, unit, engine_unit)
        # Entities without a device class may have any spelling of a unit, such as "ug/m3".
        factor, offset = get_conversion(
            self.quantity, MICROGRAMS_PER_M3 if self.pm_scale == CONCENTRATION else unit
        )
        return value * factor + offset


@callback
def async_is_unsupported_index(hass: HomeAssistant, entity_id: str) -> bool:
    """Return whether the entity is an air quality index that is known to match none of `AQI_SCALES`."""
    entry = er.async_get(hass).async_get(entity_id)
    if entry is None or entry.original_device_class != "aqi":
        return False
    is_reversed = (entry.platform, entry.translation_key) == ("google_air_quality", "uaqi")
    return is_reversed or entry.platform in _BANDED_INDEX_PLATFORMS


def _parse_rain(state: State) -> float | None:
    """Return 1 for precipitation and 0 for none, from a detector, a rate or a type of precipitation."""
    if (name := state.state.lower()) == _EXCEPTIONAL_CONDITION:
        return None
    try:
        rate = float(name)
    except ValueError:
        return _parse_precipitation_type(name)
    unit = state.attributes.get(ATTR_UNIT_OF_MEASUREMENT) or ""
    is_total = state.attributes.get("state_class") in ("total", "total_increasing")
    # A rate has a unit such as mm/h. A depth is a sum over some period, and a percentage is a probability.
    if "/" not in unit and (unit or is_total):
        raise UnsupportedSourceError(_RAIN_IS_NO_RATE())
    return float(rate > 0) if 0 <= rate < math.inf else math.nan


def _parse_precipitation_type(name: str) -> float:
    words = name.replace("_", " ").split()
    if name in _DRY_CONDITIONS or not set(words).isdisjoint(get_keywords("units.dry_keywords")):
        return 0.0
    if name in _WET_CONDITIONS or not set(words).isdisjoint(get_keywords("units.precipitation_keywords")):
        return 1.0
    raise UnsupportedSourceError(_UNKNOWN_RAIN_STATE(state=name))
