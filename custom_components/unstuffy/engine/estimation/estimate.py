"""The estimator's result."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..physics.airflows import AirChangeRates
from ..physics.positions import ActuatorPositions


@dataclass(frozen=True, slots=True)
class RoomEstimate:
    """A room's air change rates and occupancy at one time. Unknown values are None."""

    airflows: AirChangeRates
    # The current positions, including an inferred opening of a window without a contact. With several
    # windows, `window` is the common position that would give the same flow.
    positions: ActuatorPositions
    # The CO₂ sensor's reading in outdoor air.
    baseline_ppm: float
    air_changes: float | None = None  # 1/h
    generation_m3h: float | None = None  # of CO₂
    occupants: float | None = None
    # The open window in `positions` is inferred from the air instead of reported by a contact.
    is_airing_inferred: bool = False
    # "fan" and "purifier", if they deliver far less than before.
    degraded_equipment: frozenset[str] = frozenset()
    # The number of observations and calibrations of each rate. With 0, the rate is a default.
    evidence_counts: Mapping[str, int] = field(default_factory=dict)

    @property
    def occupant_count(self) -> int | None:
        """The rounded number of occupants, which is at least 1 in an occupied room."""
        if self.occupants is None:
            return None
        return max(round(self.occupants), 1) if self.occupants > 0 else 0
