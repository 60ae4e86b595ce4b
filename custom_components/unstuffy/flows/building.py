"""The config flow that adds and reconfigures a building."""

from collections.abc import Mapping
from typing import Any

import probatio
from homeassistant.config_entries import SOURCE_USER, ConfigFlow, ConfigFlowResult, FlowType
from homeassistant.const import ATTR_UNIT_OF_MEASUREMENT, CONF_NAME
from homeassistant.core import State
from homeassistant.data_entry_flow import section
from homeassistant.helpers.selector import EntitySelector, SelectSelector, TextSelector

from ..advice.options import BUILDING_STEPS
from ..const import CONF_PM_SCALE, CONF_SOURCES, CONF_WEATHER, SUBENTRY_ROOM
from ..engine.core.aqi import AQI_SCALES
from ..engine.core.quantities import Quantity
from ..engine.core.units import UnknownUnitError, get_conversion
from ..notifications.options import BUILDING_NOTIFICATIONS_STEP
from ..sources.source import CONCENTRATION, OTHER_INDEX, Source, async_is_unsupported_index
from ..sources.suggestions import async_validate_source
from .options_flow import OptionsMenuFlow

_OUTDOOR_QUANTITIES = (
    Quantity.OUTDOOR_PM25,
    Quantity.OUTDOOR_TEMPERATURE,
    Quantity.OUTDOOR_HUMIDITY,
    Quantity.OUTDOOR_CO2,
    Quantity.WIND_SPEED,
    Quantity.SOLAR,
)
_SOURCE_FIELDS = {
    **{
        probatio.Optional(quantity.value): EntitySelector({"domain": ["sensor", "input_number"]})
        for quantity in _OUTDOOR_QUANTITIES
    },
    probatio.Optional(Quantity.RAIN.value): EntitySelector({"domain": ["binary_sensor", "sensor"]}),
    probatio.Optional(Quantity.WORKDAY.value): EntitySelector({"domain": ["binary_sensor", "input_boolean"]}),
}
_SCHEMA = probatio.Schema(
    {
        probatio.Required(CONF_NAME): TextSelector(),
        probatio.Optional(CONF_WEATHER): EntitySelector({"domain": "weather"}),
        probatio.Optional(CONF_SOURCES): section(probatio.Schema(_SOURCE_FIELDS), {"collapsed": True}),
    }
)
_SCALE_SCHEMA = probatio.Schema(
    {
        probatio.Required(CONF_PM_SCALE): SelectSelector(
            {"options": [CONCENTRATION, *AQI_SCALES, OTHER_INDEX], "translation_key": CONF_PM_SCALE}
        )
    }
)


class BuildingFlow(OptionsMenuFlow[ConfigFlowResult], ConfigFlow):
    """Asks for a name and the outdoor sources."""

    _title: str
    _data: dict[str, Any]

    async def async_step_user(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Add a building."""
        weather = self.hass.states.async_entity_ids("weather")
        suggested = {CONF_NAME: self.hass.config.location_name, CONF_WEATHER: next(iter(weather), None)}
        return await self._async_step_building("user", user_input, suggested)

    async def async_step_reconfigure(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Show the menu of settings."""
        return self.async_show_options_menu(["outdoors"], (*BUILDING_STEPS, BUILDING_NOTIFICATIONS_STEP))

    async def async_step_outdoors(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Change the name and the outdoor sources."""
        suggested = {**self.saved, CONF_NAME: self._get_reconfigure_entry().title}
        return await self._async_step_building("outdoors", user_input, suggested)

    async def async_step_pm_scale(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Ask for the scale of an outdoor PM2.5 source that has no unit of concentration."""
        errors = {"base": "unsupported_index"} if user_input == {CONF_PM_SCALE: OTHER_INDEX} else {}
        if user_input is None or errors:
            saved = {} if self.source == SOURCE_USER else self.saved
            schema = self.add_suggested_values_to_schema(_SCALE_SCHEMA, saved)
            return self.async_show_form(step_id="pm_scale", data_schema=schema, errors=errors)
        self._data |= user_input
        return self._async_finish()

    async def async_on_create_entry(self, result: ConfigFlowResult) -> ConfigFlowResult:
        """Continue with the flow for the first room."""
        room_flow = await self.hass.config_entries.subentries.async_init(
            (result["result"].entry_id, SUBENTRY_ROOM), context={"source": SOURCE_USER}
        )
        result["next_flow"] = (FlowType.CONFIG_SUBENTRIES_FLOW, room_flow["flow_id"])
        return result

    @property
    def saved(self) -> Mapping[str, Any]:
        """The building's data."""
        return self._get_reconfigure_entry().data

    def async_save(self, changes: Mapping[str, Any]) -> ConfigFlowResult:
        """Change the building's data and end the flow."""
        return self.async_update_and_abort(self._get_reconfigure_entry(), data_updates=changes)

    async def _async_step_building(
        self, step_id: str, user_input: dict[str, Any] | None, suggested: Mapping[str, Any]
    ) -> ConfigFlowResult:
        errors = {} if user_input is None else self._validate_input(user_input)
        if user_input is None or errors:
            schema = self.add_suggested_values_to_schema(_SCHEMA, user_input or suggested)
            return self.async_show_form(step_id=step_id, data_schema=schema, errors=errors)
        self._title = user_input.pop(CONF_NAME).strip()
        self._data = {CONF_WEATHER: None, CONF_SOURCES: {}, CONF_PM_SCALE: None} | user_input
        pm25_entity_id = self._data[CONF_SOURCES].get(Quantity.OUTDOOR_PM25)
        if pm25_entity_id and not self._is_concentration(pm25_entity_id):
            return await self.async_step_pm_scale()
        return self._async_finish()

    def _validate_input(self, user_input: Mapping[str, Any]) -> dict[str, str]:
        own_id = self.context.get("entry_id")
        titles = {entry.title for entry in self._async_current_entries() if entry.entry_id != own_id}
        if not (name := user_input[CONF_NAME].strip()) or name in titles:
            return {CONF_NAME: "name_taken" if name else "no_name"}
        for quantity, entity_id in user_input.get(CONF_SOURCES, {}).items():
            if error := async_validate_source(self.hass, entity_id, Quantity(quantity)):
                return {"base": error}
            if quantity == Quantity.OUTDOOR_PM25 and async_is_unsupported_index(self.hass, entity_id):
                return {"base": "unsupported_index"}
            if quantity == Quantity.RAIN and not self._is_supported_rain_source(entity_id):
                return {"base": "unsupported_rain"}
        return {}

    def _is_supported_rain_source(self, entity_id: str) -> bool:
        if (state := self.hass.states.get(entity_id)) is None:
            return True
        source = Source(entity_id, Quantity.RAIN, entity_id)
        try:
            # The state "0" checks the unit and state class even while the entity is unavailable.
            for value in (state.state, *(state.attributes.get("options") or ["0"])):
                source.read(State(entity_id, value, state.attributes))
        except UnknownUnitError:
            return False
        return True

    def _is_concentration(self, entity_id: str) -> bool:
        state = self.hass.states.get(entity_id)
        unit = state.attributes.get(ATTR_UNIT_OF_MEASUREMENT) if state else None
        try:
            get_conversion(Quantity.OUTDOOR_PM25, unit or "")
        except UnknownUnitError:
            return False
        return True

    def _async_finish(self) -> ConfigFlowResult:
        if self.source == SOURCE_USER:
            return self.async_create_entry(title=self._title, data=self._data)
        return self.async_update_and_abort(
            self._get_reconfigure_entry(), title=self._title, data_updates=self._data
        )
