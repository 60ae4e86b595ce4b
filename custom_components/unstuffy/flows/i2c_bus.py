"""The subentry flow that adds and reconfigures an I²C bus."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import probatio
from homeassistant.config_entries import SOURCE_USER, ConfigSubentryFlow, SubentryFlowResult
from homeassistant.helpers.selector import (
    AreaSelector,
    BooleanSelector,
    EntitySelector,
    SelectOptionDict,
    SelectSelector,
)

from ..const import CONF_AREA, CONF_BUS, CONF_CHIPS, DOMAIN, SUBENTRY_BUS
from ..engine.core.quantities import Quantity
from ..hardware.i2c.ambient import CONF_ALTITUDE, CONF_AT_SEA_LEVEL
from ..hardware.i2c.drivers.bus import BusError, BusErrorCode, list_buses
from ..hardware.i2c.drivers.co2_chip import Co2Chip
from ..hardware.i2c.drivers.models import MODELS, find_chips
from ..hardware.i2c.drivers.sgp30 import Sgp30
from ..options import create_number_selector

RASPBERRY_PI_BUS = "/dev/i2c-1"


def _create_sensor_selector(*device_classes: str) -> EntitySelector:
    return EntitySelector({"domain": "sensor", "device_class": list(device_classes)})


_CO2_FIELDS = {
    probatio.Optional(CONF_ALTITUDE): create_number_selector(-500, 5000, "m"),
    probatio.Optional(Quantity.PRESSURE.value): _create_sensor_selector("atmospheric_pressure", "pressure"),
    probatio.Optional(CONF_AT_SEA_LEVEL): BooleanSelector(),
}
_VOC_FIELDS = {
    probatio.Optional(Quantity.TEMPERATURE.value): _create_sensor_selector("temperature"),
    probatio.Optional(Quantity.HUMIDITY.value): _create_sensor_selector("humidity"),
}


class BusFlow(ConfigSubentryFlow):
    """Probes only the bus that the user selects, and asks for the compensation options of its chips."""

    _bus: str
    _models: list[str]

    async def async_step_user(self, user_input: dict[str, Any] | None = None) -> SubentryFlowResult:
        """Ask for the bus."""
        buses = await self.hass.async_add_executor_job(list_buses)
        options = [
            SelectOptionDict(value=path, label=f"{path} {adapter}".strip())
            for path, adapter in buses.items()
            if not self._is_configured(path)
        ]
        if not options:
            return self.async_abort(reason="all_added" if buses else BusErrorCode.NO_BUS.value)
        # The form preselects the first option.
        options.sort(key=lambda option: option["value"] != RASPBERRY_PI_BUS)
        errors = {}
        if user_input is not None:
            self._bus = user_input[CONF_BUS]
            if not (error := await self._async_discover_chips()):
                return await self.async_step_chips()
            errors["base"] = error
        schema = probatio.Schema({probatio.Required(CONF_BUS): SelectSelector({"options": options})})
        return self.async_show_form(
            step_id="user",
            data_schema=self.add_suggested_values_to_schema(schema, user_input),
            errors=errors,
            last_step=False,
        )

    async def async_step_reconfigure(self, user_input: dict[str, Any] | None = None) -> SubentryFlowResult:
        """Probe for additional chips."""
        saved = self._get_reconfigure_subentry().data
        self._bus, self._models = saved[CONF_BUS], saved[CONF_CHIPS]
        # The options stay editable while the bus is unavailable. A repair issue reports the cause.
        with suppress(BusError):
            self._models = await self.hass.async_add_executor_job(find_chips, self._bus, self._models)
        return await self.async_step_chips()

    async def async_step_chips(self, user_input: dict[str, Any] | None = None) -> SubentryFlowResult:
        """Show the chips that were found, and ask for their options."""
        errors = {} if user_input is None else _validate_chips(user_input)
        if user_input is not None and not errors:
            return self._save_subentry({CONF_BUS: self._bus, **user_input})
        saved = {} if self.source == SOURCE_USER else self._get_reconfigure_subentry().data
        suggested = user_input or {**saved, CONF_CHIPS: self._models}
        schema = self.add_suggested_values_to_schema(self._create_chips_schema(), suggested)
        return self.async_show_form(step_id="chips", data_schema=schema, errors=errors)

    async def _async_discover_chips(self) -> str | None:
        if self._is_configured(self._bus):
            return "taken"
        try:
            self._models = await self.hass.async_add_executor_job(find_chips, self._bus)
        except BusError as error:
            return error.code.value
        return None if self._models else BusErrorCode.NO_CHIP.value

    def _create_chips_schema(self) -> probatio.Schema:
        fields: dict[Any, Any] = {
            probatio.Required(CONF_CHIPS): SelectSelector({"options": self._models, "multiple": True})
        }
        if self.source == SOURCE_USER:
            fields[probatio.Optional(CONF_AREA)] = AreaSelector()
        if any(issubclass(MODELS[model], Co2Chip) for model in self._models):
            fields |= _CO2_FIELDS
        if Sgp30.model in self._models:
            fields |= _VOC_FIELDS
        return probatio.Schema(fields)

    def _save_subentry(self, data: dict[str, Any]) -> SubentryFlowResult:
        if self.source != SOURCE_USER:
            return self.async_update_and_abort(self._get_entry(), self._get_reconfigure_subentry(), data=data)
        if self._is_configured(self._bus):
            return self.async_abort(reason="taken")
        return self.async_create_entry(title=Path(self._bus).name, data=data)

    def _is_configured(self, bus: str) -> bool:
        return any(
            subentry.data[CONF_BUS] == bus
            for building in self.hass.config_entries.async_entries(DOMAIN)
            for subentry in building.get_subentries_of_type(SUBENTRY_BUS)
        )


def _validate_chips(user_input: dict[str, Any]) -> dict[str, str]:
    if not user_input[CONF_CHIPS]:
        return {CONF_CHIPS: "none_chosen"}
    if (Quantity.TEMPERATURE in user_input) != (Quantity.HUMIDITY in user_input):
        return {"base": "both_or_neither"}
    return {}
