"""Outdoor hazards that forbid an open window. They depend on outdoor readings alone."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Self

from ..core.quantities import Quantity
from .advice import Hazard
from .state import SmokeTrackerState

# Standard: the lower bound of Beaufort 7, in m/s.
STORM_WIND_SPEED = 13.9
# Standard: the German Environment Agency rates CO₂ above this as unacceptable.
UNACCEPTABLE_PPM = 2000.0

# Tuning: smoke and storm end at this fraction of the threshold at which they began.
HYSTERESIS_FRACTION = 0.8
# Tuning: the outdoor PM2.5 assumed on a smoke day, in μg/m³.
SMOKE_DAY_PM25 = 100.0
# Tuning: how long smoke that was inferred from indoor PM2.5 remains a hazard.
SUSPECTED_SMOKE_SECONDS = 3600.0


@dataclass
class SmokeTracker:
    """Holds the outdoor smoke level while no sensor reports it. Concentrations are PM2.5 in μg/m³."""

    # The last outdoor reading, or None if it was clean.
    held_pm25: float | None = None
    # The outdoor level inferred from a rise of indoor PM2.5 at an open window, and its expiry.
    suspected_pm25: float = 0.0
    suspected_until: float = 0.0

    @classmethod
    def from_state(cls, state: SmokeTrackerState) -> Self:
        """Create an instance from the result of `export_state`."""
        return cls(state.held_pm25, state.suspected_pm25, state.suspected_until)

    def export_state(self) -> SmokeTrackerState:
        """Return the state to store."""
        return SmokeTrackerState(self.held_pm25, self.suspected_pm25, self.suspected_until)

    def update(self, values: Mapping[str, float], threshold: float) -> None:
        """Compare the outdoor PM2.5 in `values`, or else the held reading, with `threshold`."""
        reading = values.get(Quantity.OUTDOOR_PM25, self.held_pm25)
        limit = threshold if self.held_pm25 is None else HYSTERESIS_FRACTION * threshold
        self.held_pm25 = reading if reading is not None and reading > limit else None

    def suspect_smoke(self, timestamp: float, indoor_pm25: float) -> None:
        """Assume outdoor smoke of twice `indoor_pm25` for `SUSPECTED_SMOKE_SECONDS`."""
        self.suspected_pm25, self.suspected_until = 2 * indoor_pm25, timestamp + SUSPECTED_SMOKE_SECONDS

    def get_level(self, timestamp: float, is_smoke_day: bool) -> float | None:
        """Return the highest of the held, suspected and smoke day levels, or None if there is no smoke."""
        suspected = self.suspected_pm25 if timestamp < self.suspected_until else 0.0
        return max(self.held_pm25 or 0.0, suspected, SMOKE_DAY_PM25 * is_smoke_day) or None

    def clamp_timestamps(self, latest: float) -> None:
        """Limit the expiry of suspected smoke to its duration after `latest`."""
        self.suspected_until = min(self.suspected_until, latest + SUSPECTED_SMOKE_SECONDS)


def detect_outdoor_hazards(
    values: Mapping[str, float], smoke_pm25: float | None, previous: Collection[Hazard]
) -> Iterator[Hazard]:
    """Yield smoke, storm and rain, the most severe first. A storm in `previous` ends with hysteresis."""
    if smoke_pm25:
        yield Hazard.SMOKE
    storm_speed = STORM_WIND_SPEED * (HYSTERESIS_FRACTION if Hazard.STORM in previous else 1)
    if values.get(Quantity.WIND_SPEED, 0.0) >= storm_speed:
        yield Hazard.STORM
    if values.get(Quantity.RAIN):
        yield Hazard.RAIN


def detect_frost(values: Mapping[str, float]) -> bool:
    """Return whether `values` has an outdoor temperature at or below 0 °C."""
    return values.get(Quantity.OUTDOOR_TEMPERATURE, math.inf) <= 0
