"""The actions that fit, apply and remove the corrections of sensors."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import probatio
from homeassistant.const import ATTR_UNIT_OF_MEASUREMENT
from homeassistant.core import HomeAssistant, ServiceCall, ServiceResponse, SupportsResponse, callback
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.service import async_register_admin_service
from homeassistant.util import dt as dt_util

from ..const import CONF_CORRECTIONS, DOMAIN
from ..engine.analysis.cross_calibration import ACCEPTANCE_CRITERIA, CollocatedReadings, LinearCorrection
from ..engine.analysis.serializers import serialize_correction
from ..engine.core.errors import UnstuffyError
from ..engine.core.quantities import QUANTITY_SPECS
from ..engine.core.units import UnknownUnitError
from ..errors import create_validation_error
from ..room import async_get_rooms
from ..sources.recorded import async_iter_recorded_readings
from ..sources.source import Source
from ..sources.suggestions import async_validate_source
from ..targets import async_wait_for_rooms

DAY_SECONDS = 86_400
MAX_DAY_COUNT = 14
MAX_SENSOR_COUNT = 200

_SENSORS_FIELD = {
    probatio.Required("sensors"): probatio.All(cv.entity_ids, probatio.Length(min=1, max=MAX_SENSOR_COUNT))
}
_CROSS_CALIBRATE_SCHEMA = probatio.Schema(
    {
        probatio.Required("reference"): cv.entity_id,
        **_SENSORS_FIELD,
        probatio.Optional("start"): cv.datetime,
        probatio.Optional("end"): cv.datetime,
        probatio.Optional("apply", default=True): cv.boolean,
    }
)


@callback
def async_register_actions(hass: HomeAssistant) -> None:
    """Register `cross_calibrate` and `undo_cross_calibration`."""
    async_register_admin_service(
        hass,
        DOMAIN,
        "cross_calibrate",
        _async_cross_calibrate,
        _CROSS_CALIBRATE_SCHEMA,
        SupportsResponse.OPTIONAL,
    )
    async_register_admin_service(
        hass, DOMAIN, "undo_cross_calibration", _async_remove_corrections, probatio.Schema(_SENSORS_FIELD)
    )


async def _async_cross_calibrate(call: ServiceCall) -> ServiceResponse:
    hass = call.hass
    # An earlier correction may still be restarting its rooms.
    await async_wait_for_rooms(hass, None)
    reference, sensors = _resolve_sources(hass, call.data["reference"], call.data["sensors"])
    start, end = _resolve_period(call.data)
    if "recorder" not in hass.config.components:
        raise create_validation_error("cross_no_recorder")
    sources = [reference, *sensors]
    collocated = CollocatedReadings(reference.quantity, [source.key for source in sources], start)
    async for _, readings in async_iter_recorded_readings(hass, sources, start, end):
        await hass.async_add_executor_job(collocated.add_readings, readings)
    if not collocated.has_readings(reference.key):
        raise create_validation_error("cross_no_reference", entity=reference.entity_id)
    corrections: dict[str, LinearCorrection] = {}
    for sensor in sensors:
        try:
            corrections[sensor.entity_id] = await hass.async_add_executor_job(
                collocated.fit_source, sensor.key, reference.key
            )
        except UnstuffyError as error:
            reason = error.message.translate(hass.config.language)
            raise create_validation_error("cross_refused", entity=sensor.entity_id, reason=reason) from error
    if call.data["apply"]:
        await async_wait_for_rooms(hass, None)
        _set_corrections(hass, corrections)
    if not call.return_response:
        return None
    return {
        "quantity": reference.quantity.value,
        "unit": reference.voc_kind.unit if reference.voc_kind else QUANTITY_SPECS[reference.quantity].unit,
        "applied": call.data["apply"],
        "sensors": {entity_id: serialize_correction(fit) for entity_id, fit in corrections.items()},
    }


async def _async_remove_corrections(call: ServiceCall) -> None:
    rooms = await async_wait_for_rooms(call.hass, None)
    corrected_ids = {
        entity_id for room in rooms for entity_id in room.subentry.data.get(CONF_CORRECTIONS, {})
    }
    for entity_id in call.data["sensors"]:
        if entity_id not in corrected_ids:
            raise create_validation_error("cross_not_corrected", entity=entity_id)
    _set_corrections(call.hass, dict.fromkeys(call.data["sensors"]))


def _resolve_sources(
    hass: HomeAssistant, reference_id: str, sensor_ids: list[str]
) -> tuple[Source, list[Source]]:
    """Return the reference with its current correction, and the sensors without theirs."""
    sources = {source.entity_id: source for room in async_get_rooms(hass) for source in room.own_sources}
    for entity_id in sensor_ids:
        if entity_id == reference_id:
            raise create_validation_error("cross_own_reference", entity=entity_id)
        if entity_id not in sources or sources[entity_id].quantity not in ACCEPTANCE_CRITERIA:
            raise create_validation_error("cross_not_in_room", entity=entity_id)
    sensors = [replace(sources[entity_id], slope=1, intercept=0) for entity_id in dict.fromkeys(sensor_ids)]
    reference = sources.get(reference_id) or replace(sensors[0], entity_id=reference_id, key=reference_id)
    if len({(source.quantity, source.voc_kind) for source in (reference, *sensors)}) > 1:
        raise create_validation_error("cross_mixed")
    _validate_reference(hass, reference)
    return reference, sensors


def _validate_reference(hass: HomeAssistant, reference: Source) -> None:
    if async_validate_source(hass, reference.entity_id, reference.quantity):
        raise create_validation_error("cross_estimate", entity=reference.entity_id)
    if state := hass.states.get(reference.entity_id):
        try:
            reference.read(state)
        except UnknownUnitError as error:
            unit = state.attributes.get(ATTR_UNIT_OF_MEASUREMENT) or "–"
            raise create_validation_error("cross_unit", entity=reference.entity_id, unit=unit) from error


def _resolve_period(data: Mapping[str, Any]) -> tuple[float, float]:
    """Return the timestamps of the start and the end, by default those of the last 24 hours."""
    now = dt_util.utcnow()
    end = min(dt_util.as_utc(data.get("end", now)).timestamp(), now.timestamp())
    start = dt_util.as_utc(data["start"]).timestamp() if "start" in data else end - DAY_SECONDS
    if not 0 < start < end <= start + MAX_DAY_COUNT * DAY_SECONDS:
        raise create_validation_error("cross_period", days=MAX_DAY_COUNT)
    return start, end


def _set_corrections(hass: HomeAssistant, corrections: Mapping[str, LinearCorrection | None]) -> None:
    """Store `corrections` in every room that reads their entities. None removes a correction."""
    for room in async_get_rooms(hass):
        current = room.subentry.data.get(CONF_CORRECTIONS, {})
        updated = {entity_id: stored for entity_id, stored in current.items() if entity_id not in corrections}
        for source in room.own_sources:
            if correction := corrections.get(source.entity_id):
                updated[source.entity_id] = {"slope": correction.slope, "intercept": correction.intercept}
        if updated != current:
            room.async_update_config(**{CONF_CORRECTIONS: updated})
