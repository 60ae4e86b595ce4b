"""The options steps for advice, and their conversion to `Preferences`."""

import math
from dataclasses import replace
from datetime import time

import probatio
from homeassistant.const import ATTR_UNIT_OF_MEASUREMENT, PERCENTAGE, UnitOfTemperature
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import selector
from homeassistant.util import dt as dt_util
from homeassistant.util.unit_conversion import TemperatureConverter

from ..building import Building
from ..coordinator import RoomCoordinator
from ..engine.core.quantities import MICROGRAMS_PER_M3
from ..engine.planning.preferences import Heating, Preferences, QuietHours
from ..hazards import STEP_SMOKE
from ..options import Options, OptionsStep, create_number_selector

STEP_ENERGY = "energy"
STEP_QUIET_HOURS = "quiet_hours"
STEP_COMFORT = "comfort"
CONF_PRICE_ENTITY = "price_entity"
CONF_MINIMUM_TEMPERATURE = "minimum_temperature"
_DEFAULTS = Preferences()

_KWH_BY_UNIT = {"kwh": 1.0, "mwh": 1e3, "wh": 1e-3}
# Currency units that are a hundredth of the main unit.
_MINOR_CURRENCY_UNITS = {"c", "ct", "cent", "cents", "¢", "p", "øre", "öre", "rp", "gr"}


def parse_price(state: State | None) -> float | None:
    """Return a price entity's price of 1 kWh in the main currency unit, or None if it is not a price."""
    if state is None:
        return None
    currency, _, energy_unit = (state.attributes.get(ATTR_UNIT_OF_MEASUREMENT) or "").lower().partition("/")
    try:
        price = float(state.state) / _KWH_BY_UNIT[energy_unit.strip() or "kwh"]
    except ValueError, KeyError:
        return None
    if not math.isfinite(price):
        return None
    return price / 100 if currency.strip(" .") in _MINOR_CURRENCY_UNITS else price


def get_building_preferences(building: Building) -> Preferences:
    """Return the preferences that all rooms of a building share."""
    energy, quiet = building.get_options(STEP_ENERGY), building.get_options(STEP_QUIET_HOURS)
    entity_id = energy.get(CONF_PRICE_ENTITY)
    entity_price = parse_price(building.hass.states.get(entity_id)) if entity_id else None
    configured_price = energy.get("price", _DEFAULTS.electricity_price)
    return Preferences(
        electricity_price=configured_price if entity_price is None else entity_price,
        fuel_price=energy.get("fuel_price"),
        heating=Heating(energy.get("heating", _DEFAULTS.heating)),
        air_conditioned=energy.get("air_conditioned", _DEFAULTS.air_conditioned),
        quiet_hours=QuietHours(time.fromisoformat(quiet["start"]), time.fromisoformat(quiet["end"]))
        if quiet
        else _DEFAULTS.quiet_hours,
        smoke_threshold=building.get_options(STEP_SMOKE).get("threshold", _DEFAULTS.smoke_threshold),
    )


def get_room_preferences(room: RoomCoordinator) -> Preferences:
    """Return the preferences from the options of a room and of its building."""
    comfort = room.get_options(STEP_COMFORT)
    return replace(
        get_building_preferences(room.building),
        minimum_temperature=comfort.get(CONF_MINIMUM_TEMPERATURE, _DEFAULTS.minimum_temperature),
        night_cooling=comfort.get("night_cooling", _DEFAULTS.night_cooling),
        quiet_speed=comfort.get("quiet_speed", 100 * _DEFAULTS.quiet_speed) / 100,
    )


def _build_energy_schema(hass: HomeAssistant) -> probatio.Schema:
    price = create_number_selector(0, 100_000, f"{hass.config.currency}/kWh")
    heating = selector.SelectSelectorConfig(
        options=[kind.value for kind in Heating], translation_key="heating"
    )
    return probatio.Schema(
        {
            probatio.Required("price", default=_DEFAULTS.electricity_price): price,
            probatio.Optional(CONF_PRICE_ENTITY): selector.EntitySelector(
                selector.EntitySelectorConfig(domain=["sensor", "number", "input_number"])
            ),
            probatio.Required("heating", default=_DEFAULTS.heating.value): selector.SelectSelector(heating),
            probatio.Optional("fuel_price"): price,
            probatio.Required(
                "air_conditioned", default=_DEFAULTS.air_conditioned
            ): selector.BooleanSelector(),
        }
    )


def _validate_price_entity(hass: HomeAssistant, values: Options) -> dict[str, str]:
    if CONF_PRICE_ENTITY in values and parse_price(hass.states.get(values[CONF_PRICE_ENTITY])) is None:
        return {CONF_PRICE_ENTITY: "not_a_price"}
    return {}


def _build_quiet_hours_schema(hass: HomeAssistant) -> probatio.Schema:
    return probatio.Schema(
        {
            probatio.Required(
                "start", default=_DEFAULTS.quiet_hours.start.isoformat()
            ): selector.TimeSelector(),
            probatio.Required("end", default=_DEFAULTS.quiet_hours.end.isoformat()): selector.TimeSelector(),
        }
    )


def _normalize_times(hass: HomeAssistant, values: Options) -> Options:
    return {key: str(dt_util.parse_time(text)) for key, text in values.items()}


def _build_smoke_schema(hass: HomeAssistant) -> probatio.Schema:
    return probatio.Schema(
        {
            probatio.Required("threshold", default=_DEFAULTS.smoke_threshold): create_number_selector(
                5, 500, MICROGRAMS_PER_M3, 1
            )
        }
    )


def _convert_to_user_unit(hass: HomeAssistant, celsius: float) -> float:
    return round(hass.config.units.temperature(celsius, UnitOfTemperature.CELSIUS), 1)


def _build_comfort_schema(hass: HomeAssistant) -> probatio.Schema:
    temperature = create_number_selector(
        _convert_to_user_unit(hass, 0), _convert_to_user_unit(hass, 25), hass.config.units.temperature_unit
    )
    return probatio.Schema(
        {
            probatio.Required(
                CONF_MINIMUM_TEMPERATURE, default=_convert_to_user_unit(hass, _DEFAULTS.minimum_temperature)
            ): temperature,
            probatio.Required("night_cooling", default=_DEFAULTS.night_cooling): selector.BooleanSelector(),
            probatio.Required(
                "quiet_speed", default=round(100 * _DEFAULTS.quiet_speed)
            ): create_number_selector(0, 100, PERCENTAGE, 1),
        }
    )


def _convert_comfort_to_form(hass: HomeAssistant, values: Options) -> Options:
    celsius = values.get(CONF_MINIMUM_TEMPERATURE, _DEFAULTS.minimum_temperature)
    return {**values, CONF_MINIMUM_TEMPERATURE: _convert_to_user_unit(hass, celsius)}


def _convert_comfort_from_form(hass: HomeAssistant, values: Options) -> Options:
    unit = hass.config.units.temperature_unit
    celsius = TemperatureConverter.convert(values[CONF_MINIMUM_TEMPERATURE], unit, UnitOfTemperature.CELSIUS)
    return {**values, CONF_MINIMUM_TEMPERATURE: celsius}


BUILDING_STEPS = (
    OptionsStep(STEP_ENERGY, _build_energy_schema, _validate_price_entity),
    OptionsStep(STEP_QUIET_HOURS, _build_quiet_hours_schema, from_form=_normalize_times),
    OptionsStep(STEP_SMOKE, _build_smoke_schema),
)
ROOM_STEPS = (
    OptionsStep(
        STEP_COMFORT,
        _build_comfort_schema,
        to_form=_convert_comfort_to_form,
        from_form=_convert_comfort_from_form,
    ),
)
