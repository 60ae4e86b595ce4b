"""Form fields that are shown in the user's unit system and saved in metric units."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from homeassistant.const import UnitOfArea, UnitOfVolume, UnitOfVolumeFlowRate
from homeassistant.core import HomeAssistant
from homeassistant.helpers.selector import NumberSelector
from homeassistant.util.unit_conversion import (
    AreaConverter,
    BaseUnitConverter,
    VolumeConverter,
    VolumeFlowRateConverter,
)
from homeassistant.util.unit_system import METRIC_SYSTEM

from .const import CONF_VOLUME, CONF_WINDOW_AREA
from .engine.i18n.numbers import format_number
from .options import create_number_selector


@dataclass(frozen=True)
class Measure:
    """The units of a numeric field, and its range in the metric unit."""

    converter: type[BaseUnitConverter]
    metric_unit: str
    imperial_unit: str
    minimum: float
    maximum: float

    def get_unit(self, hass: HomeAssistant) -> str:
        """Return the unit in the user's unit system."""
        return str(self.metric_unit if hass.config.units is METRIC_SYSTEM else self.imperial_unit)

    def get_factor(self, hass: HomeAssistant) -> float:
        """Return the factor from the metric unit to the user's unit."""
        return self.converter.convert(1.0, self.metric_unit, self.get_unit(hass))

    def format_value(self, hass: HomeAssistant, metric_value: float) -> str:
        """Format `metric_value` in the user's unit and language."""
        number = format_number(round(metric_value * self.get_factor(hass), 1), "g")
        return f"{number.translate(hass.config.language)} {self.get_unit(hass)}"

    def create_selector(self, hass: HomeAssistant) -> NumberSelector:
        """Create the form field."""
        factor = self.get_factor(hass)
        return create_number_selector(
            round(self.minimum * factor), round(self.maximum * factor), self.get_unit(hass)
        )


# By field name.
MEASURES = {
    CONF_VOLUME: Measure(VolumeConverter, UnitOfVolume.CUBIC_METERS, UnitOfVolume.CUBIC_FEET, 2, 100_000),
    CONF_WINDOW_AREA: Measure(AreaConverter, UnitOfArea.SQUARE_METERS, UnitOfArea.SQUARE_FEET, 0, 200),
    "flow_m3h": Measure(
        VolumeFlowRateConverter,
        UnitOfVolumeFlowRate.CUBIC_METERS_PER_HOUR,
        UnitOfVolumeFlowRate.CUBIC_FEET_PER_MINUTE,
        2,
        100_000,
    ),
}


def convert_to_form(hass: HomeAssistant, saved: Mapping[str, Any]) -> dict[str, Any]:
    """Convert the measures among `saved` to the user's units."""
    return {
        name: round(value * MEASURES[name].get_factor(hass), 2) if name in MEASURES else value
        for name, value in saved.items()
    }


def convert_from_form(hass: HomeAssistant, user_input: Mapping[str, Any]) -> dict[str, Any]:
    """Convert the measures among `user_input` to metric units."""
    return {
        name: value / MEASURES[name].get_factor(hass) if name in MEASURES else value
        for name, value in user_input.items()
    }
