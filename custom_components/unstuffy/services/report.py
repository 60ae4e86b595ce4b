"""The actions that analyse rooms' histories: `weekly_report` and `compare_retrofits`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import probatio
from homeassistant.core import HomeAssistant, ServiceCall, ServiceResponse, callback
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.typing import VolDictType
from homeassistant.util import dt as dt_util

from ..engine.analysis.period import (
    DEFAULT_DAY_COUNT,
    MAX_DAY_COUNT,
    Period,
    PeriodStatistics,
    compute_room_statistics,
)
from ..engine.analysis.retrofit.comparison import RetrofitParameters, compare_retrofits
from ..engine.analysis.retrofit.snapshot import HistorySnapshot
from ..engine.analysis.serializers import serialize_period_statistics, serialize_retrofits
from ..engine.core.quantities import Quantity
from ..engine.reports.period import render_period_report
from ..engine.reports.retrofit import render_retrofit_report
from ..errors import create_validation_error
from ..paths import async_write_file
from ..permissions import ADMIN, READ, async_require_admin
from ..room import RoomRuntime
from .registration import async_register_room_action, async_register_rooms_action


def create_number_validator(minimum: float, maximum: float) -> probatio.All[Any]:
    """Create the validator of a field that is a number from `minimum` to `maximum`."""
    return probatio.All(probatio.Coerce(float), probatio.Range(minimum, maximum))


OVERWRITE_FIELD: VolDictType = {probatio.Optional("overwrite", default=False): cv.boolean}
_PERIOD_FIELDS: VolDictType = {
    probatio.Optional("last_day"): cv.date,
    probatio.Optional("days", default=DEFAULT_DAY_COUNT): probatio.All(
        probatio.Coerce(int), probatio.Range(1, MAX_DAY_COUNT)
    ),
    probatio.Optional("file"): cv.string,
    **OVERWRITE_FIELD,
}
_DEFAULTS, _FRACTION = RetrofitParameters(), create_number_validator(0, 1)
_RETROFIT_FIELDS: VolDictType = {
    probatio.Optional("leakage", default=_DEFAULTS.remaining_leakage): _FRACTION,
    probatio.Optional("heat_recovery", default=_DEFAULTS.heat_recovery): _FRACTION,
    probatio.Optional("filter_efficiency", default=_DEFAULTS.filter_efficiency): _FRACTION,
    probatio.Optional("ventilator_flow"): create_number_validator(1, 1e6),
    probatio.Optional("cadr"): create_number_validator(1, 1e6),
    probatio.Optional("outdoor_pm25"): create_number_validator(0, 1000),
    probatio.Optional("outdoor_temperature"): create_number_validator(-70, 60),
    probatio.Optional("report"): cv.string,
    **OVERWRITE_FIELD,
}


@callback
def async_register_actions(hass: HomeAssistant) -> None:
    """Register both actions."""
    async_register_rooms_action(
        hass, "weekly_report", _async_report_period, _PERIOD_FIELDS, access=READ, all_by_default=True
    )
    async_register_room_action(
        hass, "compare_retrofits", _async_compare_retrofits, _RETROFIT_FIELDS, access=ADMIN, one_room=True
    )


async def async_write_report(call: ServiceCall, name: str, render: Callable[[], str]) -> str:
    """Run `render` in the executor, write its HTML to the file `name`, and return the path."""
    path = await async_write_file(
        call.hass, name, ".html", lambda target: target.write_text(render(), "utf-8"), call.data["overwrite"]
    )
    return str(path)


async def _async_report_period(rooms: list[RoomRuntime], call: ServiceCall) -> ServiceResponse:
    """Respond as `unstuffy report --json` does."""
    hass, today = call.hass, dt_util.now().date()
    period = Period(call.data.get("last_day", today), dt_util.get_default_time_zone(), call.data["days"])
    if not 0 <= (today - period.last_day).days <= MAX_DAY_COUNT - period.day_count:
        raise create_validation_error("report_period_unavailable", days=MAX_DAY_COUNT)
    if "file" in call.data:
        await async_require_admin(hass, call.context)
    statistics = PeriodStatistics(
        period,
        [
            await room.async_run(partial(compute_room_statistics, name=room.name, period=period))
            for room in rooms
        ],
    )
    response = await hass.async_add_executor_job(serialize_period_statistics, statistics)
    if "file" in call.data:
        render = partial(render_period_report, statistics, hass.config.language)
        response["file"] = await async_write_report(call, call.data["file"], render)
    return response


async def _async_compare_retrofits(room: RoomRuntime, call: ServiceCall) -> dict[str, Any]:
    """Respond as `unstuffy retrofit --json` does."""
    data, language = call.data, room.hass.config.language
    snapshot = await room.async_run(HistorySnapshot.from_room)
    snapshot = snapshot.fill_missing(Quantity.OUTDOOR_PM25, data.get("outdoor_pm25"))
    snapshot = snapshot.fill_missing(Quantity.OUTDOOR_TEMPERATURE, data.get("outdoor_temperature"))
    parameters = RetrofitParameters(
        remaining_leakage=data["leakage"],
        heat_recovery=data["heat_recovery"],
        filter_efficiency=data["filter_efficiency"],
        ventilator_m3h=data.get("ventilator_flow"),
        cadr_m3h=data.get("cadr"),
    )
    comparison = await room.hass.async_add_executor_job(compare_retrofits, snapshot, parameters)
    response = serialize_retrofits(comparison, language)
    if "report" in data:
        render = partial(render_retrofit_report, room.name, comparison, language)
        response["report"] = await async_write_report(call, data["report"], render)
    return response
