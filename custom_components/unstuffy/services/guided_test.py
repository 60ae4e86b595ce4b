"""The actions that run a guided test."""

from typing import Any

import probatio
from homeassistant.core import HomeAssistant, ServiceCall, SupportsResponse, callback

from ..calibration.serializers import serialize_running_test
from ..engine.analysis.calibration.config import Scenario
from ..engine.analysis.serializers import serialize_calibration, serialize_estimate
from ..permissions import ADMIN, READ
from ..room import RoomRuntime
from .registration import async_register_room_action


@callback
def async_register_actions(hass: HomeAssistant) -> None:
    """Register the four actions of a test, and those that fit and report its data."""
    register, scenario = async_register_room_action, probatio.Coerce(Scenario)
    register(hass, "start_test", _async_start_test, {probatio.Required("scenario"): scenario}, access=ADMIN)
    register(hass, "get_test", _async_get_test, access=READ, response=SupportsResponse.ONLY)
    register(hass, "finish_test", _async_finish_test, access=ADMIN)
    register(hass, "reject_test", _async_reject_test, {probatio.Optional("scenario"): scenario}, access=ADMIN)


async def _async_start_test(room: RoomRuntime, call: ServiceCall) -> dict[str, Any]:
    await room.calibration.async_start(call.data["scenario"])
    instructions = room.calibration.get_instructions(call.data["scenario"])
    return {"instructions": instructions.translate(room.hass.config.language)}


async def _async_get_test(room: RoomRuntime, call: ServiceCall) -> dict[str, Any]:
    return {"test": serialize_running_test(room.calibration, room.hass.config.language)}


async def _async_finish_test(room: RoomRuntime, call: ServiceCall) -> dict[str, Any]:
    fitted = await room.calibration.async_finish()
    adopted = {name: serialize_estimate(rate) for name, rate in fitted.rates.items()}
    return serialize_calibration(fitted.calibration, room.hass.config.language) | {"adopted": adopted}


async def _async_reject_test(room: RoomRuntime, call: ServiceCall) -> None:
    await room.calibration.async_reject(call.data.get("scenario"))
