"""The actions that fit a file, a span of history or a stored test, and that report on the stored tests."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import probatio
from homeassistant.core import HomeAssistant, ServiceCall, callback
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.typing import VolDictType
from homeassistant.util import dt as dt_util
from homeassistant.util import slugify

from ..engine.analysis.calibration.calibrate import calibrate, override_occupants
from ..engine.analysis.calibration.config import (
    REFERENCE_PRESSURE_PA,
    CalibrationConfig,
    FitMethod,
    FitParameter,
    Scenario,
)
from ..engine.analysis.calibration.guided import build_recording
from ..engine.analysis.serializers import serialize_calibration
from ..engine.io.csv_writer import convert_history
from ..engine.io.options import ACTION_SIZE_LIMIT, DateOrder, ReadOptions
from ..engine.io.reader import read_recording
from ..engine.reports.calibration import ReportEntry, render_calibration_report
from ..engine.timeseries.recording import Recording
from ..errors import create_validation_error
from ..paths import async_resolve_path
from ..permissions import ADMIN
from ..room import RoomRuntime
from .registration import async_register_room_action
from .report import OVERWRITE_FIELD, async_write_report, create_number_validator

_GUIDANCE_FIELD: VolDictType = {probatio.Optional("guidance", default=False): cv.boolean}
_CALIBRATE_FIELDS: VolDictType = {
    probatio.Required("scenario"): probatio.Coerce(Scenario),
    probatio.Exclusive("file", "samples"): cv.string,
    probatio.Exclusive("start", "samples"): cv.datetime,
    probatio.Optional("end"): cv.datetime,
    probatio.Optional("date_order"): probatio.Coerce(DateOrder),
    probatio.Optional("columns", default=dict): {cv.string: cv.string},
    probatio.Optional("occupants"): create_number_validator(0, 5000),
    probatio.Optional("changes", default=list): probatio.All(cv.ensure_list, [probatio.Coerce(float)]),
    probatio.Optional("outdoor_co2"): create_number_validator(200, 2000),
    probatio.Optional("rated_flow"): create_number_validator(1, 1e6),
    probatio.Optional("natural_loss"): create_number_validator(0, 1000),
    probatio.Optional("pressure", default=REFERENCE_PRESSURE_PA): create_number_validator(0.1, 200),
    probatio.Optional("method", default=FitMethod.LEAST_SQUARES): probatio.Coerce(FitMethod),
    probatio.Optional("ranges", default=dict): {
        probatio.Coerce(FitParameter): probatio.All(
            [probatio.Coerce(float)], probatio.Length(2, 2), probatio.Coerce(tuple)
        )
    },
    probatio.Optional("values", default=dict): {probatio.Coerce(FitParameter): probatio.Coerce(float)},
    **_GUIDANCE_FIELD,
    probatio.Optional("report"): cv.string,
    **OVERWRITE_FIELD,
}
_REPORT_FIELDS: VolDictType = {probatio.Optional("file"): cv.string, **_GUIDANCE_FIELD, **OVERWRITE_FIELD}


@callback
def async_register_actions(hass: HomeAssistant) -> None:
    """Register `calibrate` and `calibration_report`. Each takes one room, since it can write a file."""
    register = partial(async_register_room_action, hass, access=ADMIN, one_room=True)
    register("calibrate", _async_calibrate, _CALIBRATE_FIELDS)
    register("calibration_report", _async_report_tests, _REPORT_FIELDS)


async def _async_calibrate(room: RoomRuntime, call: ServiceCall) -> dict[str, Any]:
    """Respond as `unstuffy calibrate --json` does, without changing the room's rates."""
    hass, language, with_sensitivity = room.hass, room.hass.config.language, call.data["guidance"]
    recording, config = await _async_load_input(room, call.data)
    if "occupants" in call.data:
        recording = override_occupants(recording, call.data["occupants"])
    calibration = await hass.async_add_executor_job(calibrate, recording, config)
    response = await hass.async_add_executor_job(
        serialize_calibration, calibration, language, with_sensitivity
    )
    if "report" in call.data:
        entries = [ReportEntry(calibration)]
        render = partial(render_calibration_report, room.name, entries, language, with_sensitivity)
        response["report"] = await async_write_report(call, call.data["report"], render)
    return response


async def _async_report_tests(room: RoomRuntime, call: ServiceCall) -> dict[str, Any]:
    """Write the latest result of each scenario into one report."""
    session = room.calibration
    results = [result for scenario in Scenario if (result := session.store.get_latest_result(scenario))]
    if not results:
        raise create_validation_error("no_test", room=room.name)
    configs = [session.create_config(result.scenario, outdoor_co2_ppm=result.floor) for result in results]

    def render_report() -> str:
        entries = [
            ReportEntry(
                calibrate(build_recording(result.samples), config),
                dt_util.as_local(dt_util.utc_from_timestamp(result.started)),
            )
            for result, config in zip(results, configs, strict=True)
        ]
        return render_calibration_report(room.name, entries, room.hass.config.language, call.data["guidance"])

    name = call.data.get("file") or f"{slugify(room.name)}_ventilation_{dt_util.now():%Y-%m-%d_%H%M%S}.html"
    return {"file": await async_write_report(call, name, render_report)}


async def _async_load_input(
    room: RoomRuntime, data: Mapping[str, Any]
) -> tuple[Recording, CalibrationConfig]:
    """Load the file, the span of history, or else the scenario's latest test."""
    if "end" in data and "start" not in data:
        raise create_validation_error("end_without_start")
    session, scenario, zone = room.calibration, data["scenario"], dt_util.get_default_time_zone()
    options = {
        "method": data["method"],
        "rated_flow_m3h": data.get("rated_flow"),
        "natural_loss_rate": data.get("natural_loss"),
        "pressure_pa": data["pressure"],
        "change_hours": tuple(minutes / 60 for minutes in data["changes"]),
        "bounds": data["ranges"] | {parameter: (value, value) for parameter, value in data["values"].items()},
    } | ({"outdoor_co2_ppm": data["outdoor_co2"]} if "outdoor_co2" in data else {})
    if "file" in data:
        path = await async_resolve_path(room.hass, data["file"])
        read_options = ReadOptions(
            default_zone=zone,
            date_order=data.get("date_order"),
            columns=data["columns"],
            allow_elapsed_time=True,
            limit=ACTION_SIZE_LIMIT,
        )
        recording = await room.hass.async_add_executor_job(read_recording, path, read_options)
        # A file may be from another sensor, so the room's learned baseline and rates do not apply.
        return recording, CalibrationConfig(scenario, room.spec, **options)
    if "start" in data:
        history = await room.async_run(
            lambda engine: convert_history(engine.history, room.spec.voc_kind, zone)
        )
        start, end = data["start"], data.get("end", dt_util.now())
        recording = history.select_period(dt_util.as_utc(start).timestamp(), dt_util.as_utc(end).timestamp())
        if not len(recording.timestamps):
            raise create_validation_error(
                "no_history_in_span",
                room=room.name,
                start=f"{start:%Y-%m-%d %H:%M}",
                end=f"{end:%Y-%m-%d %H:%M}",
            )
        return recording, session.create_config(scenario, **options)
    if (result := session.store.get_latest_result(scenario)) is None:
        raise create_validation_error("nothing_to_calibrate", room=room.name)
    config = session.create_config(scenario, **{"outdoor_co2_ppm": result.floor, **options})
    return build_recording(result.samples), config
