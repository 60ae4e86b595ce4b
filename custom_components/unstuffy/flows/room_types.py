"""Suggests a room's type from its name."""

import re

from ..engine.core.room_config import RoomType
from ..engine.i18n.catalog import get_keywords

# In order of precedence: "Guest bathroom" is a bathroom.
_RECOGNIZED_TYPES = (
    RoomType.BATHROOM,
    RoomType.BEDROOM,
    RoomType.LIVING_ROOM,
    RoomType.KITCHEN,
    RoomType.MEETING_ROOM,
    RoomType.OFFICE,
    RoomType.LECTURE_HALL,
    RoomType.CLASSROOM,
    RoomType.DINING_ROOM,
    RoomType.GYM,
)


def guess_room_type(*names: str) -> RoomType:
    """Return the type of the first of `names` that contains a keyword, or `RoomType.OTHER`."""
    for name in names:
        for room_type in _RECOGNIZED_TYPES:
            if re.search("|".join(get_keywords(f"room_type_keywords.{room_type}")), name.lower()):
                return room_type
    return RoomType.OTHER
