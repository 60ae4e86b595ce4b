"""The inputs of one planning decision."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from ..core.quantities import Quantity
from ..core.room_config import RoomConfig
from ..core.types import FloatArray
from ..estimation.estimate import RoomEstimate
from ..forecast.forecast import Forecast
from ..physics.positions import ActuatorPositions
from ..risk.estimate import Risk
from .advice import AirQualityIssue, Hazard
from .hazards import detect_frost
from .preferences import Preferences

# Several contacts are averaged, so one tilted window among many gives a small position.
MIN_OPEN_POSITION = 0.005
# The defaults for missing sensors describe a heated room on a mild day.
DEFAULT_ROOM_CELSIUS = 21.0
DEFAULT_TEMPERATURE_DIFFERENCE_K = 10.0


@dataclass(frozen=True, slots=True)
class AdviceContext:
    """An immutable snapshot of a room, from which plans can be simulated on any thread."""

    time: datetime
    spec: RoomConfig
    preferences: Preferences
    # The latest valid reading of each quantity.
    values: Mapping[str, float]
    # The quantities whose values come from a virtual sensor.
    estimated: frozenset[str]
    # The current positions, including a window opening that was reported or inferred.
    positions: ActuatorPositions
    estimate: RoomEstimate
    forecast: Forecast | None
    risk: Risk | None
    # The CO₂ generation in m³/h for each future step: the forecast, corrected by the observed trend.
    generation_m3h: FloatArray
    # The model's recent one-step predictions of CO₂ were accurate.
    is_model_reliable: bool
    # The measured, held or assumed outdoor PM2.5, in μg/m³.
    outdoor_pm25: float
    # The current or daily mean outdoor temperature is above the heating threshold.
    is_summer: bool
    # At least one of the room's window contacts has no current value.
    is_contact_unavailable: bool = False
    # A slow sensor's reading from before the last airing. If set, the CO₂ in `values` is extrapolated.
    stale_co2: float | None = None
    # The only evidence of smoke is a rise of indoor PM2.5 at an open window.
    is_smoke_suspected: bool = False
    # Both are in descending priority.
    hazards: tuple[Hazard, ...] = ()
    issues: tuple[AirQualityIssue, ...] = ()
    # CO₂ is so high that outdoor air is less harmful, despite the hazards.
    is_co2_critical: bool = False

    @property
    def co2(self) -> float | None:
        """The CO₂ concentration in ppm."""
        return self.values.get(Quantity.CO2)

    @property
    def is_co2_extrapolated(self) -> bool:
        """Whether `co2` is extrapolated instead of measured."""
        return self.stale_co2 is not None

    @property
    def pm25(self) -> float | None:
        """The indoor PM2.5 in μg/m³."""
        return self.values.get(Quantity.PM25)

    @property
    def temperature(self) -> float:
        """The measured or default room temperature in °C."""
        return self.values.get(Quantity.TEMPERATURE, DEFAULT_ROOM_CELSIUS)

    @property
    def outdoor_temperature(self) -> float:
        """The measured or default outdoor temperature in °C."""
        return self.values.get(
            Quantity.OUTDOOR_TEMPERATURE, self.temperature - DEFAULT_TEMPERATURE_DIFFERENCE_K
        )

    @property
    def has_air_readings(self) -> bool:
        """Whether CO₂, PM2.5 or humidity has a value, so that the air can be assessed."""
        return self.co2 is not None or self.pm25 is not None or Quantity.HUMIDITY in self.values

    @property
    def is_co2_missing(self) -> bool:
        """Whether the room has a CO₂ source without a current value."""
        return self.co2 is None and Quantity.CO2 in self.spec.measured_quantities

    @property
    def is_freezing(self) -> bool:
        """Whether the measured outdoor temperature is at or below 0 °C."""
        return detect_frost(self.values)

    @property
    def is_window_open(self) -> bool:
        """Whether any window is open or tilted."""
        return self.positions.window > MIN_OPEN_POSITION

    @property
    def speed_limit(self) -> float:
        """The current speed limit of fans and purifiers, from 0 to 1."""
        return self.preferences.quiet_speed if self.time in self.preferences.quiet_hours else 1.0

    @property
    def is_intake_blocked(self) -> bool:
        """Whether the ventilator must stop, because it would admit too much smoke."""
        if self.is_co2_critical and not self.spec.window_area_m2:
            return False
        passed = (1 - self.estimate.airflows.filter_efficiency) * self.outdoor_pm25
        unfiltered = not self.estimate.airflows.filter_efficiency
        return Hazard.SMOKE in self.hazards and (unfiltered or passed > self.preferences.smoke_threshold)

    def is_outdoor_air_cleaner(self, factor: float) -> bool:
        """Return whether indoor PM2.5 exceeds `factor` times the outdoor PM2.5."""
        return self.pm25 is not None and self.pm25 > factor * self.outdoor_pm25

    @property
    def is_vacant(self) -> bool:
        """Whether a presence sensor or occupant count reports an empty room."""
        signs = [self.values[key] for key in (Quantity.PRESENCE, Quantity.OCCUPANTS) if key in self.values]
        return bool(signs) and not any(signs)
