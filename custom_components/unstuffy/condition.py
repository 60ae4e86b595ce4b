"""Conditions for advice, the CO₂ limit, infection risk, unusual events and sensor faults."""

from typing import ClassVar, Unpack, override

import probatio
from homeassistant.core import HomeAssistant
from homeassistant.helpers.condition import Condition, ConditionCheckParams, ConditionConfig
from homeassistant.helpers.typing import ConfigType

from .automation.checks import CHECKS, Check, async_resolve_rooms

_BEHAVIORS = {"any": any, "all": all}


class RoomCondition(Condition):
    """Passes if a check matches in any or all rooms. A room whose state is unknown does not match."""

    check: ClassVar[Check]

    @classmethod
    @override
    async def async_validate_config(cls, hass: HomeAssistant, config: ConfigType) -> ConfigType:
        schema = cls.check.create_schema(
            {probatio.Optional("behavior", default="any"): probatio.In(list(_BEHAVIORS))}
        )
        validated: ConfigType = schema(config)
        return validated

    def __init__(self, hass: HomeAssistant, config: ConditionConfig) -> None:
        super().__init__(hass, config)
        self._target = config.target
        self._options = config.options or {}

    @override
    def _async_check(self, **kwargs: Unpack[ConditionCheckParams]) -> bool:
        rooms = async_resolve_rooms(self._hass, self._target)
        matches = (room.data and self.check.find_matches(room, room.data, self._options) for room in rooms)
        return bool(rooms) and _BEHAVIORS[self._options["behavior"]](matches)


CONDITIONS: dict[str, type[Condition]] = {
    check.condition: type(check.condition, (RoomCondition,), {"check": check}) for check in CHECKS
}


async def async_get_conditions(hass: HomeAssistant) -> dict[str, type[Condition]]:
    """Return the conditions by name."""
    return CONDITIONS
