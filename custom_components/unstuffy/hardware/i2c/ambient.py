"""The pressure and humidity that a bus's chips compensate for."""

from collections.abc import Iterable
from contextlib import suppress

from homeassistant.core import HomeAssistant, callback

from ...engine.core.quantities import Quantity, validate_value
from ...engine.core.units import UnknownUnitError
from ...engine.physics.psychrometrics import calculate_absolute_humidity
from ...options import Options
from ...sources.source import Source
from .drivers.chip import SEA_LEVEL_PRESSURE_HPA, AmbientConditions, Sample

CONF_ALTITUDE = "altitude"
CONF_AT_SEA_LEVEL = "at_sea_level"


@callback
def async_get_ambient(hass: HomeAssistant, options: Options, samples: Iterable[Sample]) -> AmbientConditions:
    """Read the sensors in the bus's `options`. The fallbacks are the altitude and the chips' `samples`."""
    readings: Sample = {
        quantity: value
        for quantity in (Quantity.PRESSURE, Quantity.TEMPERATURE, Quantity.HUMIDITY)
        if quantity in options and (value := _read_sensor(hass, options[quantity], quantity)) is not None
    }
    pressure_hpa = readings.get(Quantity.PRESSURE, SEA_LEVEL_PRESSURE_HPA)
    if Quantity.PRESSURE not in readings or options.get(CONF_AT_SEA_LEVEL):
        # The barometric formula of the International Standard Atmosphere, with the altitude in m.
        pressure_hpa *= (1 - 2.25577e-5 * options.get(CONF_ALTITUDE, hass.config.elevation)) ** 5.25588
    absolute_humidities = (
        calculate_absolute_humidity(sample[Quantity.TEMPERATURE], sample[Quantity.HUMIDITY])
        for sample in (readings, *samples)
        if Quantity.TEMPERATURE in sample and Quantity.HUMIDITY in sample
    )
    return AmbientConditions(pressure_hpa, next(absolute_humidities, None))


def _read_sensor(hass: HomeAssistant, entity_id: str, quantity: Quantity) -> float | None:
    with suppress(UnknownUnitError):
        if (value := Source(entity_id, quantity, entity_id).read(hass.states.get(entity_id))) is not None:
            return validate_value(quantity, value)
    return None
