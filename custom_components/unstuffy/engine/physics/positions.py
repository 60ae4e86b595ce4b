"""The positions of a room's openings and equipment, and the weather that drives the airflow."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from ..core.quantities import Quantity

# Tuning parameters. The position of a tilted window, on the scale from 0 (closed) to 1 (wide open).
TILTED = 0.15
_WINDOW_HEIGHT_M = 1.2
_DEFAULT_INDOOR_CELSIUS = 21.0
# In m²/s². Turbulence moves some air even without wind or a temperature difference.
_MIN_SQUARED_VELOCITY = 0.001
# Standard: the coefficients of EN 16798-7 for single-sided ventilation. The second is in m/(s²·K).
_WIND_COEFFICIENT = 0.001
_STACK_COEFFICIENT = 0.0035


@dataclass(frozen=True, slots=True)
class ActuatorPositions:
    """Positions from 0 (closed, off) to 1 (wide open, full speed)."""

    window: float = 0.0
    door: float = 0.0
    fan: float = 0.0
    purifier: float = 0.0

    @classmethod
    def from_values(cls, values: Mapping[str, float]) -> ActuatorPositions:
        """Read a frame's means or latest values. A missing quantity counts as closed or off."""
        keys = (Quantity.WINDOW, Quantity.DOOR, Quantity.FAN, Quantity.PURIFIER)
        return cls(*(values.get(key, 0.0) for key in keys))


@dataclass(frozen=True, slots=True)
class Weather:
    """The forces that drive air through a window. The defaults are a mild day."""

    temperature_difference: float = 10.0  # K, either sign
    wind_speed: float = 3.0  # m/s

    @classmethod
    def from_values(cls, values: Mapping[str, float]) -> Weather:
        """Read a frame's values, with the defaults for missing quantities."""
        default, outdoor = cls(), values.get(Quantity.OUTDOOR_TEMPERATURE)
        indoor = values.get(Quantity.TEMPERATURE, _DEFAULT_INDOOR_CELSIUS)
        difference = default.temperature_difference if outdoor is None else indoor - outdoor
        return cls(difference, values.get(Quantity.WIND_SPEED, default.wind_speed))

    def calculate_window_flow(self, area_m2: float) -> float:
        """Return the single-sided flow in m³/h through an opening of `area_m2`, after EN 16798-7."""
        wind = _WIND_COEFFICIENT * self.wind_speed**2
        buoyancy = _STACK_COEFFICIENT * _WINDOW_HEIGHT_M * abs(self.temperature_difference)
        return 3600 * area_m2 / 2 * math.sqrt(max(wind, buoyancy, _MIN_SQUARED_VELOCITY))

    @property
    def window_drive(self) -> float:
        """A window's flow in this weather, divided by its flow in the default weather."""
        return self.calculate_window_flow(1.0) / _MILD_DAY_FLOW


_MILD_DAY_FLOW = Weather().calculate_window_flow(1.0)
