"""Building blocks of the options steps in the reconfigure menus of rooms and buildings."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import probatio
from homeassistant.core import HomeAssistant
from homeassistant.helpers.selector import (
    NumberSelector,
    NumberSelectorConfig,
    NumberSelectorMode,
    SelectSelector,
    SelectSelectorConfig,
    SelectSelectorMode,
)

type Options = Mapping[str, Any]


@dataclass(frozen=True)
class OptionsStep:
    """A form whose values are saved in the entry or subentry data under `name`.

    Saving restarts the room or building. Entity IDs among the values follow renames.
    """

    name: str
    schema: Callable[[HomeAssistant], probatio.Schema]
    # Returns error keys by field name.
    validate: Callable[[HomeAssistant, Options], dict[str, str]] | None = None
    # Convert between the saved metric values and the form's values in the user's units.
    to_form: Callable[[HomeAssistant, Options], Options] | None = None
    from_form: Callable[[HomeAssistant, Options], Options] | None = None


def create_number_selector(
    minimum: float, maximum: float, unit: str, step: float | None = None
) -> NumberSelector:
    """Create a number box. Without `step`, it accepts any fraction."""
    return NumberSelector(
        NumberSelectorConfig(
            min=minimum,
            max=maximum,
            step=step or "any",
            unit_of_measurement=unit,
            mode=NumberSelectorMode.BOX,
        )
    )


def create_select_selector(
    translation_key: str, options: Iterable[str], mode: SelectSelectorMode = SelectSelectorMode.DROPDOWN
) -> SelectSelector:
    """Create a selector whose labels are under `selector.<translation_key>` in the translations."""
    return SelectSelector(
        SelectSelectorConfig(options=list(options), translation_key=translation_key, mode=mode)
    )
