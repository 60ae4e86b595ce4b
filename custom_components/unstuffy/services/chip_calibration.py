"""The action that forces a CO₂ chip's calibration."""

from functools import partial
from typing import Any

import probatio
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant, ServiceCall, ServiceResponse, SupportsResponse, callback
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.service import async_extract_entity_ids, async_register_admin_service

from ..const import DOMAIN
from ..engine.core.quantities import Quantity
from ..engine.physics.mass_balance import OUTDOOR_CO2_PPM
from ..errors import create_validation_error
from ..hardware.i2c.drivers.co2_chip import Co2Chip
from ..runtime import UnstuffyConfigEntry

_SCHEMA = cv.make_entity_service_schema(
    {probatio.Optional("reference", default=OUTDOOR_CO2_PPM): probatio.Coerce(int)}
)


@callback
def async_register_actions(hass: HomeAssistant) -> None:
    """Register `calibrate_co2_chip`. An entity action would skip wrong or unavailable sensors silently."""
    async_register_admin_service(
        hass, DOMAIN, "calibrate_co2_chip", _async_calibrate, _SCHEMA, SupportsResponse.OPTIONAL
    )


async def _async_calibrate(call: ServiceCall) -> ServiceResponse:
    entity_ids, registry = await async_extract_entity_ids(call), er.async_get(call.hass)
    entries: list[UnstuffyConfigEntry] = call.hass.config_entries.async_loaded_entries(DOMAIN)
    response: dict[str, Any] = {}
    for poller in [each for entry in entries for bus in entry.runtime_data.buses for each in bus.pollers]:
        entity_id = registry.async_get_entity_id(Platform.SENSOR, DOMAIN, poller.get_unique_id(Quantity.CO2))
        if entity_id in entity_ids and isinstance(poller.chip, Co2Chip):
            correction_ppm = await poller.async_run(partial(poller.chip.calibrate, call.data["reference"]))
            response[entity_id] = {"correction_ppm": round(correction_ppm)}
    if not response:
        raise create_validation_error("not_a_chip")
    return response if call.return_response else None
