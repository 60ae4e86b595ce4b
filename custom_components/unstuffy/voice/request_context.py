"""The origin of a question, which determines the rooms and readings that its answer may include."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from homeassistant.auth.models import User
from homeassistant.auth.permissions.const import POLICY_READ
from homeassistant.components.homeassistant.exposed_entities import async_should_expose
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr

from ..const import DOMAIN
from ..engine.core.quantities import Quantity
from ..engine.i18n.catalog import get_keywords
from ..notifications.text import sanitize_name
from ..room import RoomRuntime, async_get_rooms


@dataclass(frozen=True)
class RequestContext:
    """An assistant, the users on whose behalf it asks, and the device that received the question."""

    hass: HomeAssistant
    # None when an intent is called directly. Exposure is not checked then.
    assistant: str | None
    # None stands for an unknown user ID, which has no permissions.
    users: Sequence[User | None]
    device_id: str | None

    @classmethod
    async def async_create(
        cls, hass: HomeAssistant, assistant: str | None, user_ids: Iterable[str | None], device_id: str | None
    ) -> RequestContext:
        """Create the context from user IDs. A voice satellite has none."""
        users = [await hass.auth.async_get_user(user_id) for user_id in user_ids if user_id]
        return cls(hass, assistant, users, device_id)

    def can_read_quantity(self, room: RoomRuntime, quantity: Quantity) -> bool:
        """Return whether all of the room's sources of `quantity` may be read."""
        return all(self._can_read(source.entity_id) for source in room.sources if source.quantity is quantity)

    def get_visible_rooms(self) -> list[RoomRuntime]:
        """Return the rooms whose advice sensor may be read."""
        rooms = async_get_rooms(self.hass)
        return [
            room for room in rooms if (entity_id := _get_advice_entity(room)) and self._can_read(entity_id)
        ]

    def find_rooms(self, name: str | None) -> list[RoomRuntime]:
        """Return the rooms with this name, area or floor. Without `name`: those at the device, or all."""
        rooms = self.get_visible_rooms()
        if not name:
            device = dr.async_get(self.hass).async_get(self.device_id or "")
            area_id = dr.async_get_effective_area_id(self.hass, device) if device else None
            return [room for room in rooms if area_id and room.area_id == area_id] or rooms
        # A sentence's wildcard includes the article before the name.
        first_word, _, remainder = (name := _normalize_name(name)).partition(" ")
        for candidate in (name, remainder) if first_word in get_keywords("voice.articles") else (name,):
            for iter_names in (_iter_room_names, _iter_location_names):
                if matches := [room for room in rooms if candidate in map(_normalize_name, iter_names(room))]:
                    return matches
        return []

    def _can_read(self, entity_id: str) -> bool:
        if self.assistant and not async_should_expose(self.hass, self.assistant, entity_id):
            return False
        return all(user and user.permissions.check_entity(entity_id, POLICY_READ) for user in self.users)


def _get_advice_entity(room: RoomRuntime) -> str | None:
    return er.async_get(room.hass).async_get_entity_id(Platform.SENSOR, DOMAIN, f"{room.id}_advice")


def _normalize_name(name: str) -> str:
    return sanitize_name(name).casefold().strip("?!. ")


def _iter_room_names(room: RoomRuntime) -> Iterator[str]:
    yield room.name
    if (device := dr.async_get(room.hass).async_get(room.device_id)) and device.name_by_user:
        yield device.name_by_user
    if entity := er.async_get(room.hass).async_get(_get_advice_entity(room) or ""):
        yield from (alias for alias in entity.aliases if isinstance(alias, str))


def _iter_location_names(room: RoomRuntime) -> Iterator[str]:
    if area := ar.async_get(room.hass).async_get_area(room.area_id or ""):
        yield from (area.name, area.id, *area.aliases)
        if floor := fr.async_get(room.hass).async_get_floor(area.floor_id or ""):
            yield from (floor.name, *floor.aliases)
