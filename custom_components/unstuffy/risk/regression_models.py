"""Options, loading and inputs of a room's optional R-Event regression models."""

import probatio
from homeassistant.const import STATE_OFF, STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.selector import BooleanSelector, EntitySelector, EntitySelectorConfig, TextSelector

from ..const import CONF_WINDOW_AREA
from ..coordinator import RoomCoordinator
from ..engine.pipeline.state import RoomState
from ..engine.risk.regression import (
    PUBLISHED_MODEL_PATHS,
    OfficeConditions,
    RegressionModel,
    build_model_inputs,
)
from ..errors import translate_errors
from ..measures import MEASURES
from ..options import Options, OptionsStep, create_number_selector
from ..paths import async_resolve_path

# The option that holds the path of the user's model. It is also that model's name.
CONF_OWN_NETWORK = "own_network"
_AREA_OPTIONS = ("floor_area", "opening_area")
_PUBLISHED_MODEL_OPTIONS = (*_AREA_OPTIONS, "aqi", "fan_air_speed")
_AREA = MEASURES[CONF_WINDOW_AREA]
_ON_OFF_DOMAINS = ("switch", "binary_sensor", "input_boolean")
# A climate entity does not cool in the modes "heat" and "fan_only".
_INACTIVE_STATES = (STATE_OFF, "heat", "fan_only")


def _create_entity_selector(*domains: str) -> EntitySelector:
    return EntitySelector(EntitySelectorConfig(domain=list(domains)))


def _build_schema(hass: HomeAssistant) -> probatio.Schema:
    return probatio.Schema(
        {
            probatio.Required("published", default=False): BooleanSelector(),
            probatio.Optional("aqi"): _create_entity_selector("sensor", "number", "input_number"),
            **{probatio.Optional(key): _AREA.create_selector(hass) for key in _AREA_OPTIONS},
            probatio.Optional("fan_air_speed"): create_number_selector(0, 10, "m/s"),
            probatio.Optional("ceiling_fan"): _create_entity_selector("fan", *_ON_OFF_DOMAINS),
            probatio.Optional("air_conditioning"): _create_entity_selector("climate", *_ON_OFF_DOMAINS),
            probatio.Optional(CONF_OWN_NETWORK): TextSelector(),
        }
    )


def _validate_options(hass: HomeAssistant, options: Options) -> dict[str, str]:
    required_keys = _PUBLISHED_MODEL_OPTIONS if options["published"] else ()
    return {key: "office_input_needed" for key in required_keys if key not in options}


def _scale_areas(options: Options, factor: float) -> Options:
    return {
        key: round(value * factor, 3) if key in _AREA_OPTIONS else value for key, value in options.items()
    }


OFFICE_MODELS_STEP = OptionsStep(
    "office_models",
    _build_schema,
    _validate_options,
    to_form=lambda hass, options: _scale_areas(options, _AREA.get_factor(hass)),
    from_form=lambda hass, options: _scale_areas(options, 1 / _AREA.get_factor(hass)),
)


async def async_load_regression_models(room: RoomCoordinator) -> dict[str, RegressionModel]:
    """Load the enabled models by name. A user's file that fails to load creates a repair issue."""
    hass, options = room.hass, room.get_options(OFFICE_MODELS_STEP.name)
    models = {}
    for name in PUBLISHED_MODEL_PATHS if options.get("published") else ():
        models[name] = await hass.async_add_executor_job(RegressionModel.load_published, name)
    if file_name := options.get(CONF_OWN_NETWORK):
        try:
            with translate_errors(hass):
                path = await async_resolve_path(hass, file_name)
                models[CONF_OWN_NETWORK] = await hass.async_add_executor_job(RegressionModel.from_file, path)
        except HomeAssistantError as error:
            reason = (error.translation_placeholders or {}).get("reason", str(error))
            room.async_update_issue("r_event_model", reason)
    return models


def collect_model_inputs(
    room: RoomCoordinator, state: RoomState, people: int | None = None
) -> dict[str, float]:
    """Return the models' inputs from `state` and the configured entities. `people` overrides the count."""
    hass, options = room.hass, room.get_options(OFFICE_MODELS_STEP.name)
    air_speed = options.get("fan_air_speed")
    fan_state = _read_binary_state(hass, options["ceiling_fan"]) if "ceiling_fan" in options else 1.0
    office = OfficeConditions(
        floor_area_m2=options.get("floor_area"),
        opening_area_m2=options.get("opening_area"),
        aqi=_read_numeric_state(hass, options["aqi"]) if "aqi" in options else None,
        fan_air_speed=None if air_speed is None or fan_state is None else air_speed * fan_state,
        air_conditioning=(
            _read_binary_state(hass, options["air_conditioning"]) if "air_conditioning" in options else 0.0
        ),
    )
    if people is None and state.risk:
        people = state.risk.people
    return build_model_inputs(state.frame, room.spec.volume_m3, people, office)


def _read_binary_state(hass: HomeAssistant, entity_id: str) -> float | None:
    state = hass.states.get(entity_id)
    if state is None or state.state in (STATE_UNAVAILABLE, STATE_UNKNOWN):
        return None
    return float(state.state not in _INACTIVE_STATES)


def _read_numeric_state(hass: HomeAssistant, entity_id: str) -> float | None:
    try:
        return float(state.state) if (state := hass.states.get(entity_id)) else None
    except ValueError:
        return None
