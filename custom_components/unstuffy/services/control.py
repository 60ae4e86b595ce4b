"""The actions that apply a plan and cancel it."""

from typing import Any

import probatio
from homeassistant.core import HomeAssistant, ServiceCall, ServiceResponse, callback
from homeassistant.helpers import config_validation as cv

from ..advice.commands import async_get_recommendation
from ..engine.core.quantities import Quantity
from ..engine.physics.positions import TILTED, ActuatorPositions
from ..engine.planning.advice import Plan, VentilationMethod
from ..engine.planning.setpoints.rate_limiting import LEVEL_TOLERANCE
from ..errors import create_validation_error
from ..permissions import CONTROL
from ..room import RoomRuntime
from .registration import async_register_room_action, async_register_rooms_action, create_minutes_validator

# The duration of a plan that has none of its own.
DEFAULT_MINUTES = 60


@callback
def async_register_actions(hass: HomeAssistant) -> None:
    """Register `apply_ventilation` and `cancel_ventilation`."""
    async_register_rooms_action(
        hass,
        "apply_ventilation",
        _async_handle_apply,
        {
            probatio.Optional("plan"): cv.string,
            probatio.Optional("minutes"): create_minutes_validator(1, 720),
        },
        access=CONTROL,
    )
    async_register_room_action(hass, "cancel_ventilation", _async_handle_cancel, access=CONTROL)


async def _async_handle_apply(rooms: list[RoomRuntime], call: ServiceCall) -> ServiceResponse:
    # Nothing is switched unless the plan is valid in all rooms.
    plans = [await _async_select_plan(room, call.data.get("plan")) for room in rooms]
    results: list[Any] = [
        await _async_apply_plan(room, plan, call.data.get("minutes"))
        for room, plan in zip(rooms, plans, strict=True)
    ]
    return {"rooms": results}


async def _async_handle_cancel(room: RoomRuntime, call: ServiceCall) -> dict[str, Any]:
    override = room.control.override
    await room.control.async_cancel_plan()
    return {"plan": override.plan_id if override else None}


async def _async_select_plan(room: RoomRuntime, plan_id: str | None) -> Plan:
    """Return the plan `plan_id`, or the best one. Raises a validation error if it cannot be applied."""
    if not room.control.allowed:
        raise create_validation_error("control_not_allowed", room=room.name)
    recommendation = await async_get_recommendation(room)
    options = {option.plan.id: option for option in (*recommendation.alternatives, recommendation.best)}
    if (option := options.get(plan_id) if plan_id else recommendation.best) is None:
        raise create_validation_error(
            "unknown_plan", room=room.name, plan=plan_id, plans=", ".join(sorted(options))
        )
    if option.blocking_hazard:
        raise create_validation_error(
            "plan_ruled_out", room=room.name, reason=option.reason.translate(room.hass.config.language)
        )
    return option.plan


async def _async_apply_plan(room: RoomRuntime, plan: Plan, requested_minutes: float | None) -> dict[str, Any]:
    if not room.is_running:
        raise create_validation_error("room_not_ready", room=room.name)
    control, minutes = room.control, requested_minutes or plan.minutes or DEFAULT_MINUTES
    current = _get_levels(ActuatorPositions.from_values(room.data.frame.latest if room.data else {}))
    # What is off and stays off in the plan remains available to the automatic mode.
    planned = {
        quantity: level
        for quantity, level in _get_levels(plan.positions).items()
        if level or current[quantity]
    }
    levels = {source: planned[source.quantity] for source in control.allowed if source.quantity in planned}
    windows = [source for source in levels if source.quantity is Quantity.WINDOW]
    if plan.method is VentilationMethod.TILT and not all(
        TILTED in control.actuators[source].report.levels for source in windows
    ):
        levels = {source: level for source, level in levels.items() if source not in windows}

    ends_off = {Quantity.WINDOW} if plan.minutes else set()
    if plan.method is VentilationMethod.REST and requested_minutes is None:
        ends_off = {quantity for quantity, level in planned.items() if not level}
    applied = await control.async_apply_plan(plan.id, levels, minutes, ends_off)
    applied_quantities = {source.quantity for source in applied}
    return {
        "name": room.name,
        "device_id": room.device_id,
        "plan": plan.id,
        "minutes": minutes,
        "applied": [source.entity_id for source in applied],
        "left_to_you": [
            quantity.value
            for quantity, level in planned.items()
            if quantity not in applied_quantities and abs(level - current[quantity]) > LEVEL_TOLERANCE
        ],
    }


def _get_levels(positions: ActuatorPositions) -> dict[Quantity, float]:
    return {
        Quantity.WINDOW: positions.window,
        Quantity.DOOR: positions.door,
        Quantity.FAN: positions.fan,
        Quantity.PURIFIER: positions.purifier,
    }
