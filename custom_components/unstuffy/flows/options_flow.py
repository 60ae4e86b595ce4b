"""The base class of flows whose reconfigure menu offers options steps."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from homeassistant.data_entry_flow import FlowHandler, FlowResult

from ..options import OptionsStep


class OptionsMenuFlow[ResultT: FlowResult[Any, Any]](FlowHandler[Any, ResultT, Any], ABC):
    """Shows `OptionsStep` forms and saves their values."""

    @property
    @abstractmethod
    def saved(self) -> Mapping[str, Any]:
        """The data that is being reconfigured."""

    @abstractmethod
    def async_save(self, changes: Mapping[str, Any]) -> ResultT:
        """Merge `changes` into the saved data and finish the flow."""

    def async_show_options_menu(self, own_steps: list[str], steps: Iterable[OptionsStep]) -> ResultT:
        """Show the reconfigure menu, with the flow's `own_steps` first."""
        names = []
        for step in steps:
            setattr(self, f"async_step_{step.name}", partial(self._async_handle_step, step))
            names.append(step.name)
        return self.async_show_menu(step_id="reconfigure", menu_options=own_steps + names)

    async def _async_handle_step(
        self, step: OptionsStep, user_input: dict[str, Any] | None = None
    ) -> ResultT:
        errors = step.validate(self.hass, user_input) if step.validate and user_input is not None else {}
        if user_input is not None and not errors:
            values = step.from_form(self.hass, user_input) if step.from_form else user_input
            return self.async_save({step.name: dict(values)})
        saved = self.saved.get(step.name, {})
        suggested = user_input or (step.to_form(self.hass, saved) if step.to_form else saved)
        schema = self.add_suggested_values_to_schema(step.schema(self.hass), suggested)
        return self.async_show_form(step_id=step.name, data_schema=schema, errors=errors)
