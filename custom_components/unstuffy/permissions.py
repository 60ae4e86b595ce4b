"""Checks of a user's access to rooms."""

from homeassistant.auth.models import User
from homeassistant.auth.permissions.const import POLICY_CONTROL, POLICY_READ
from homeassistant.core import Context, HomeAssistant, callback
from homeassistant.exceptions import Unauthorized
from homeassistant.helpers import entity_registry as er

from .coordinator import RoomCoordinator

# Access levels: users who may read or control any of the room's entities, or administrators.
READ, CONTROL, ADMIN = POLICY_READ, POLICY_CONTROL, "admin"


@callback
def async_has_access(user: User, room: RoomCoordinator, access: str) -> bool:
    """Return whether `user` has the access level `access` to `room`."""
    if user.is_admin or access == ADMIN:
        return user.is_admin
    entries = er.async_entries_for_device(er.async_get(room.hass), room.device_id)
    return any(user.permissions.check_entity(entry.entity_id, access) for entry in entries)


async def async_require_admin(hass: HomeAssistant, context: Context | None) -> None:
    """Raise `Unauthorized` if `context` belongs to a user who is not an administrator."""
    if context and context.user_id:
        user = await hass.auth.async_get_user(context.user_id)
        if user is None or not user.is_admin:
            raise Unauthorized(context=context, user_id=context.user_id)
