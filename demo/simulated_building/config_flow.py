"""The config flow, which is driven by `demo.building.add_devices`."""

from typing import Any

import probatio
from homeassistant.config_entries import ConfigFlow, ConfigFlowResult
from homeassistant.helpers.selector import ObjectSelector

from .coordinator import DOMAIN


class SimulatedBuildingConfigFlow(ConfigFlow, domain=DOMAIN):
    """A single step that takes the whole configuration as one object."""

    async def async_step_user(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Create the entry from `config`."""
        if user_input:
            return self.async_create_entry(title="Simulated building", data=user_input["config"])
        return self.async_show_form(step_id="user", data_schema=probatio.Schema({"config": ObjectSelector()}))
