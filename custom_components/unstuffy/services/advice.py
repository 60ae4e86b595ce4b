"""Actions that return a room's recommendation, report its window's state, or snooze its prompts."""

from datetime import timedelta
from functools import partial
from typing import Any

import probatio
from homeassistant.core import HomeAssistant, ServiceCall, SupportsResponse, callback
from homeassistant.helpers import config_validation as cv
from homeassistant.util import dt as dt_util

from ..advice.commands import async_get_recommendation, async_report_window_closed, async_report_window_opened
from ..advice.serializers import serialize_recommendation
from ..permissions import CONTROL, READ
from ..room import RoomRuntime
from .registration import async_register_room_action, create_minutes_validator

DEFAULT_SNOOZE_MINUTES = 60


async def _async_recommend_ventilation(room: RoomRuntime, call: ServiceCall) -> dict[str, Any]:
    return serialize_recommendation(
        room.hass, await async_get_recommendation(room), curves=call.data["curves"]
    )


async def _async_report_window_opened(room: RoomRuntime, call: ServiceCall) -> None:
    await async_report_window_opened(room, call.data.get("minutes"))


async def _async_report_window_closed(room: RoomRuntime, call: ServiceCall) -> None:
    await async_report_window_closed(room)


async def _async_snooze_prompts(room: RoomRuntime, call: ServiceCall) -> None:
    if call.data["rest_of_today"]:
        room.rate_limiter.snooze_until_midnight(dt_util.now())
    else:
        room.rate_limiter.snooze(dt_util.now(), timedelta(minutes=call.data["minutes"]))
    room.async_update_listeners()


@callback
def async_register_actions(hass: HomeAssistant) -> None:
    """Register the advice actions."""
    async_register_room_action(
        hass,
        "recommend_ventilation",
        _async_recommend_ventilation,
        {probatio.Optional("curves", default=False): cv.boolean},
        access=READ,
        response=SupportsResponse.ONLY,
    )
    register_command = partial(
        async_register_room_action, hass, access=CONTROL, response=SupportsResponse.NONE
    )
    register_command(
        "window_opened",
        _async_report_window_opened,
        {probatio.Optional("minutes"): create_minutes_validator(1, 720)},
    )
    register_command("window_closed", _async_report_window_closed)
    register_command(
        "snooze",
        _async_snooze_prompts,
        {
            probatio.Optional("minutes", default=DEFAULT_SNOOZE_MINUTES): create_minutes_validator(
                0, 7 * 1440
            ),
            probatio.Optional("rest_of_today", default=False): cv.boolean,
        },
    )
