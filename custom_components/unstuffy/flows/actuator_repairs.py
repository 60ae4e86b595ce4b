"""Fix flows of the actuators' repair issues."""

from collections.abc import Callable
from typing import Any

import probatio
from homeassistant.components.repairs import RepairsFlow, RepairsFlowResult
from homeassistant.const import CONF_ENTITY_ID

from ..actuators.speed_levels import AMBIGUOUS_MODES
from ..const import CONF_FANS, DOMAIN
from ..issues import escape_markdown
from ..sources.equipment import CONF_SPEED_LEVELS, get_state_or_capabilities, suggest_speed_levels
from .room_forms import create_speed_levels_field


class AmbiguousModesFlow(RepairsFlow):
    """Asks which of a fan's modes are speeds, and saves the answer in all rooms that have the fan."""

    async def async_step_init(self, user_input: dict[str, Any] | None = None) -> RepairsFlowResult:
        """Show the modes, with the unambiguous ones preselected."""
        assert self.data is not None
        state = get_state_or_capabilities(self.hass, str(self.data[CONF_ENTITY_ID]))
        schema = self.add_suggested_values_to_schema(
            probatio.Schema(create_speed_levels_field(state)),
            {CONF_SPEED_LEVELS: list(suggest_speed_levels(state))},
        )
        placeholders = {"fan": escape_markdown(state.name)}
        return self.async_show_form(
            step_id="confirm", data_schema=schema, description_placeholders=placeholders
        )

    async def async_step_confirm(self, user_input: dict[str, Any] | None = None) -> RepairsFlowResult:
        """Save the levels, which restarts the rooms."""
        assert self.data is not None
        entity_id = self.data[CONF_ENTITY_ID]
        levels = list(dict.fromkeys((user_input or {}).get(CONF_SPEED_LEVELS, ())))
        for entry in self.hass.config_entries.async_entries(DOMAIN):
            for subentry in entry.subentries.values():
                fans = subentry.data.get(CONF_FANS, ())
                if any(fan[CONF_ENTITY_ID] == entity_id for fan in fans):
                    fans = [
                        {**fan, CONF_SPEED_LEVELS: levels} if fan[CONF_ENTITY_ID] == entity_id else fan
                        for fan in fans
                    ]
                    self.hass.config_entries.async_update_subentry(
                        entry, subentry, data={**subentry.data, CONF_FANS: fans}
                    )
        return self.async_create_entry(data={})


# By the issue's translation key.
ACTUATOR_FIX_FLOWS: dict[str, Callable[[], RepairsFlow]] = {AMBIGUOUS_MODES: AmbiguousModesFlow}
