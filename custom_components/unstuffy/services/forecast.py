"""The action `get_forecast`: a room's expected CO₂, or its CO₂ under a plan."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import probatio
from homeassistant.core import HomeAssistant, ServiceCall, SupportsResponse, callback
from homeassistant.util import dt as dt_util

from ..engine.core.quantities import QUANTITY_SPECS, Quantity
from ..engine.core.types import FloatArray
from ..engine.forecast.forecast import PLAN_STEPS, find_minutes_to_limit
from ..engine.forecast.plan import MAX_PLAN_MINUTES, ScheduleSegment, Trajectory, simulate_schedule
from ..engine.physics.positions import TILTED
from ..engine.pipeline.state import RoomState
from ..engine.timeseries.frame import STEP_SECONDS
from ..errors import create_validation_error
from ..permissions import READ
from ..room import RoomRuntime
from .registration import async_register_room_action

NAMED_POSITIONS = {"closed": 0.0, "off": 0.0, "tilted": TILTED, "open": 1.0, "on": 1.0}


def _create_range_validator(minimum: float, maximum: float) -> probatio.All[float]:
    return probatio.All(probatio.Coerce(float), probatio.Range(min=minimum, max=maximum))


_POSITION_SCHEMA = probatio.Any(
    _create_range_validator(0, 1),
    probatio.All(str, probatio.In(NAMED_POSITIONS), NAMED_POSITIONS.get),
    msg=f"expected a number from 0 to 1, or one of {', '.join(NAMED_POSITIONS)}",
)
_SEGMENT_SCHEMA = probatio.Schema(
    {
        probatio.Required("minutes"): _create_range_validator(1, MAX_PLAN_MINUTES),
        probatio.Optional("people"): _create_range_validator(0, QUANTITY_SPECS[Quantity.OCCUPANTS].maximum),
        **{probatio.Optional(actuator): _POSITION_SCHEMA for actuator in ("window", "door", "fan")},
    }
)
PLAN_SCHEMA = probatio.All(probatio.Length(min=1, max=PLAN_STEPS), [_SEGMENT_SCHEMA])


@callback
def async_register_actions(hass: HomeAssistant) -> None:
    """Register `get_forecast`."""
    async_register_room_action(
        hass,
        "get_forecast",
        _async_get_forecast,
        {probatio.Optional("plan"): PLAN_SCHEMA},
        access=READ,
        response=SupportsResponse.ONLY,
    )


async def async_simulate_plan(
    room: RoomRuntime, state: RoomState, plan: Sequence[Mapping[str, float]]
) -> Trajectory:
    """Simulate the validated `plan` field of an action call, starting from `state`."""
    segments = [
        ScheduleSegment(
            minutes=segment["minutes"],
            people=segment.get("people"),
            window=segment.get("window"),
            door=segment.get("door"),
            fan=segment.get("fan"),
        )
        for segment in plan
    ]
    return await room.hass.async_add_executor_job(
        simulate_schedule, segments, room.spec, state.frame, state.measured, state.estimate, state.forecast
    )


async def _async_get_forecast(room: RoomRuntime, call: ServiceCall) -> dict[str, Any]:
    state, limit_ppm = room.require_state(), room.spec.co2_limit_ppm
    if (forecast := state.forecast) is None:
        raise create_validation_error("no_forecast", room=room.name)
    if "plan" in call.data:
        trajectory = await async_simulate_plan(room, state, call.data["plan"])
        start, curves = state.frame.timestamp, (trajectory.co2, trajectory.low, trajectory.high)
        minutes = find_minutes_to_limit(trajectory.start_ppm, trajectory.co2, limit_ppm)
    else:
        start, curves = forecast.start_timestamp, (forecast.median, forecast.low, forecast.high)
        minutes = forecast.minutes_to_limit
    return {
        "limit": round(limit_ppm),
        "minutes_to_limit": None if minutes is None else math.ceil(minutes),
        "peak": round(float(curves[0].max())),
        "doubtful": forecast.is_unreliable,
        "forecast": _serialize_curves(round(start), curves),
    }


def _serialize_curves(start_timestamp: int, curves: Sequence[FloatArray]) -> list[dict[str, Any]]:
    return [
        {
            "datetime": dt_util.utc_from_timestamp(start_timestamp + STEP_SECONDS * step).isoformat(),
            "co2": co2,
            "low": low,
            "high": high,
        }
        for step, (co2, low, high) in enumerate(np.rint(curves).astype(int).T.tolist(), 1)
    ]
