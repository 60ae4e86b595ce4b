"""Registers actions that target rooms, with target resolution and permission checks."""

from collections.abc import Awaitable, Callable
from typing import Any

import probatio
from homeassistant.core import HomeAssistant, ServiceCall, ServiceResponse, SupportsResponse, callback
from homeassistant.exceptions import ServiceValidationError, Unauthorized, UnknownUser
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.target import TargetSelection
from homeassistant.helpers.typing import VolDictType

from ..const import DOMAIN
from ..errors import create_validation_error, translate_errors
from ..permissions import async_has_access
from ..room import RoomRuntime
from ..targets import async_wait_for_rooms

type RoomHandler = Callable[[RoomRuntime, ServiceCall], Awaitable[dict[str, Any] | None]]
type RoomsHandler = Callable[[list[RoomRuntime], ServiceCall], Awaitable[ServiceResponse]]


def create_minutes_validator(minimum: int, maximum: int) -> probatio.All[Any]:
    """Create the validator of a field that is a number of minutes."""
    return probatio.All(probatio.Coerce(float), probatio.Range(min=minimum, max=maximum))


@callback
def async_register_rooms_action(
    hass: HomeAssistant,
    name: str,
    handler: RoomsHandler,
    fields: VolDictType | None = None,
    *,
    access: str,
    response: SupportsResponse = SupportsResponse.OPTIONAL,
    all_by_default: bool = False,
) -> None:
    """Register an action whose handler receives all targeted rooms at once."""

    async def async_handle_call(call: ServiceCall) -> ServiceResponse:
        is_targeted = TargetSelection(call.data).has_any_target or not all_by_default
        rooms = await async_wait_for_rooms(hass, call.data if is_targeted else None)
        if not rooms:
            raise create_validation_error("no_room")
        if user_id := call.context.user_id:
            if (user := await hass.auth.async_get_user(user_id)) is None:
                raise UnknownUser(context=call.context)
            if not all(async_has_access(user, room, access) for room in rooms):
                raise Unauthorized(context=call.context, user_id=user_id)
        with translate_errors(hass):
            result = await handler(rooms, call)
        return result if call.return_response else None

    schema = probatio.Schema(
        {**cv.TARGET_SERVICE_FIELDS, probatio.Remove("metadata"): dict, **(fields or {})}
    )
    hass.services.async_register(DOMAIN, name, async_handle_call, schema, response)


@callback
def async_register_room_action(
    hass: HomeAssistant,
    name: str,
    handler: RoomHandler,
    fields: VolDictType | None = None,
    *,
    access: str,
    response: SupportsResponse = SupportsResponse.OPTIONAL,
    one_room: bool = False,
) -> None:
    """Register an action that runs once for each targeted room, and responds with `{"rooms": [...]}`."""

    async def async_handle_rooms(rooms: list[RoomRuntime], call: ServiceCall) -> ServiceResponse:
        if one_room and len(rooms) > 1:
            raise create_validation_error("one_room_only", count=len(rooms))
        results: list[Any] = []
        errors = []
        for room in rooms:
            try:
                with translate_errors(hass):
                    result = await handler(room, call) or {}
            except ServiceValidationError as error:
                errors.append(error)
                result = {"error": str(error)}
            results.append({"name": room.name, "device_id": room.device_id, **result})
        # An error in one room does not stop the others. It is raised unless the response can report it.
        if errors and (len(errors) == len(rooms) or not call.return_response):
            raise errors[0]
        return {"rooms": results}

    async_register_rooms_action(hass, name, async_handle_rooms, fields, access=access, response=response)
