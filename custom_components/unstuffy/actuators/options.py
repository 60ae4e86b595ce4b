"""The options step with a room's opt-ins and control settings."""

from dataclasses import dataclass

import probatio
from homeassistant.const import PERCENTAGE, UnitOfTime
from homeassistant.core import HomeAssistant
from homeassistant.helpers.selector import BooleanSelector, EntitySelector, EntitySelectorConfig

from ..engine.core.quantities import Quantity
from ..options import Options, OptionsStep, create_number_selector

_PRESENCE_DOMAINS = ["zone", "person", "group", "binary_sensor", "input_boolean", "schedule", "calendar"]


@dataclass(frozen=True)
class ControlOptions:
    """The values of the options step."""

    allows_fans: bool
    allows_windows: bool
    # Tells whether anybody is in the building.
    presence_entity_id: str
    # In percent.
    lowest_speed: float
    minimum_run_minutes: float
    manual_minutes: float

    @classmethod
    def from_options(cls, options: Options) -> ControlOptions:
        """Read the saved values, with defaults for missing ones."""
        return cls(
            allows_fans=options.get("fans", False),
            allows_windows=options.get("windows", False),
            presence_entity_id=options.get("presence", "zone.home"),
            lowest_speed=options.get("lowest_speed", 0.0),
            minimum_run_minutes=options.get("minimum_run_minutes", 10.0),
            manual_minutes=options.get("manual_minutes", 120.0),
        )

    def allows(self, quantity: Quantity) -> bool:
        """Return whether the user has opted in to control of the actuators of `quantity`."""
        return self.allows_windows if quantity is Quantity.WINDOW else self.allows_fans


def _create_schema(hass: HomeAssistant) -> probatio.Schema:
    defaults = ControlOptions.from_options({})
    return probatio.Schema(
        {
            probatio.Required("fans", default=defaults.allows_fans): BooleanSelector(),
            probatio.Required("windows", default=defaults.allows_windows): BooleanSelector(),
            probatio.Required("presence", default=defaults.presence_entity_id): EntitySelector(
                EntitySelectorConfig(domain=_PRESENCE_DOMAINS)
            ),
            probatio.Required("lowest_speed", default=defaults.lowest_speed): create_number_selector(
                0, 100, PERCENTAGE, 1
            ),
            probatio.Required(
                "minimum_run_minutes", default=defaults.minimum_run_minutes
            ): create_number_selector(1, 240, UnitOfTime.MINUTES, 1),
            probatio.Required("manual_minutes", default=defaults.manual_minutes): create_number_selector(
                5, 1440, UnitOfTime.MINUTES, 1
            ),
        }
    )


CONTROL_STEP = OptionsStep("control", _create_schema)
