"""The actions `assess_event` and `get_risk_forecast`."""

from datetime import timedelta
from typing import Any

import probatio
from homeassistant.core import HomeAssistant, ServiceCall, SupportsResponse, callback
from homeassistant.helpers.typing import VolDictType
from homeassistant.util import dt as dt_util

from ..engine.physics.positions import Weather
from ..engine.risk.assumptions import Activity, Mask, Pathogen, serialize_assumptions
from ..engine.risk.event import DEFAULT_TARGET, Event, assess_event, serialize_assessment
from ..engine.risk.regression import Prediction
from ..engine.risk.tracker import forecast_risk
from ..engine.timeseries.frame import STEP_MINUTES
from ..errors import create_validation_error
from ..permissions import READ
from ..risk.options import get_presets
from ..risk.regression_models import collect_model_inputs
from ..room import RoomRuntime
from .forecast import PLAN_SCHEMA, async_simulate_plan
from .registration import async_register_room_action

_SIGNIFICANT_DIGITS = 4
_FLOAT = probatio.Coerce(float)
_ASSESS_EVENT_FIELDS: VolDictType = {
    probatio.Required("people"): probatio.All(_FLOAT, probatio.Range(min=0, max=1e9), probatio.Coerce(int)),
    **{probatio.Optional(name): _FLOAT for name in ("hours", "quanta", "air_changes", "cadr")},
    probatio.Optional("activity"): probatio.Coerce(Activity),
    probatio.Optional("pathogen"): probatio.Coerce(Pathogen),
    probatio.Optional("mask"): probatio.Coerce(Mask),
    probatio.Optional("target", default=DEFAULT_TARGET): _FLOAT,
}
_RISK_FORECAST_FIELDS: VolDictType = {
    probatio.Optional("plan"): PLAN_SCHEMA,
    probatio.Optional("purifier"): probatio.All(_FLOAT, probatio.Range(min=0, max=1)),
}


@callback
def async_register_actions(hass: HomeAssistant) -> None:
    """Register `assess_event` and `get_risk_forecast`."""
    for name, handler, fields in (
        ("assess_event", _async_assess_event, _ASSESS_EVENT_FIELDS),
        ("get_risk_forecast", _async_get_risk_forecast, _RISK_FORECAST_FIELDS),
    ):
        async_register_room_action(hass, name, handler, fields, access=READ, response=SupportsResponse.ONLY)


async def _async_assess_event(room: RoomRuntime, call: ServiceCall) -> dict[str, Any]:
    state = room.require_state()
    rates, weather = state.estimate.airflows, Weather.from_values(state.frame.means)
    event = Event(
        volume_m3=room.spec.volume_m3,
        people=call.data["people"],
        # The closed room is the default, so that each mitigation is shown with its full effect.
        air_changes=call.data.get("air_changes", rates.closed.value),
        assumptions=get_presets(room, call.data).build_assumptions(room.spec.type),
        cadr_m3h=call.data.get("cadr", 0.0),
    )
    response = serialize_assessment(assess_event(event, room.spec, rates, weather, call.data["target"])) | {
        "air_changes": event.air_changes,
        "air_changes_measured": "air_changes" not in call.data
        and bool(state.estimate.evidence_counts["closed"]),
    }
    if room.regression_models:
        inputs = collect_model_inputs(room, state, event.people)
        response["other_models"] = {
            name: _serialize_prediction(model.predict(inputs))
            for name, model in room.regression_models.items()
        }
    return dict(_round_floats(response))


async def _async_get_risk_forecast(room: RoomRuntime, call: ServiceCall) -> dict[str, Any]:
    state = room.require_state()
    if "purifier" in call.data and not room.spec.purifier:
        raise create_validation_error("risk_no_purifier", room=room.name)
    trajectory = None
    if "plan" in call.data and state.risk:
        trajectory = await async_simulate_plan(room, state, call.data["plan"])
    risk_forecast = forecast_risk(
        room.spec,
        state.frame,
        state.estimate,
        state.forecast,
        state.risk,
        trajectory=trajectory,
        purifier_speed=call.data.get("purifier"),
    )
    if risk_forecast is None or state.risk is None:
        raise create_validation_error("risk_unknown", room=room.name)
    start = dt_util.as_utc(state.frame.time).replace(microsecond=0)
    steps = zip(risk_forecast.people, risk_forecast.r_event.tolist(), strict=True)
    points = [
        {
            "datetime": (start + timedelta(minutes=STEP_MINUTES * step)).isoformat(),
            "people": int(people),
            "r_event": r_event,
        }
        for step, (people, r_event) in enumerate(steps, start=1)
    ]
    response = {
        "r_event": points[-1]["r_event"],
        "assumptions": serialize_assumptions(state.risk.assumptions)
        | {"hours": len(points) * STEP_MINUTES / 60},
        "forecast": points,
    }
    return dict(_round_floats(response))


def _serialize_prediction(prediction: Prediction) -> dict[str, Any]:
    return {
        "r_event": prediction.r_event,
        "missing": prediction.missing_inputs,
        "out_of_range": prediction.out_of_range_inputs,
    }


def _round_floats(value: Any) -> Any:
    """Round all floats in nested dictionaries and lists to `_SIGNIFICANT_DIGITS`."""
    if isinstance(value, dict):
        return {key: _round_floats(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_round_floats(item) for item in value]
    return float(f"{value:.{_SIGNIFICANT_DIGITS}g}") if isinstance(value, float) else value
