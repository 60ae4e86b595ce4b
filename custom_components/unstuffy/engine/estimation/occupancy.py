"""Converts CO₂ generation to occupants, using an occupant count, presence or motion where available."""

import math

import numpy as np

from ..core.quantities import Quantity
from ..core.room_config import RoomConfig
from ..core.types import FloatArray
from ..timeseries.frame import Frame
from .generation_filter import GENERATION_RATES, calculate_rate_likelihood
from .state import OccupancyState

_OCCUPIED_WEIGHTS = np.where(GENERATION_RATES > 0, 1.0, 0.1)
_VACANT_WEIGHTS = np.where(GENERATION_RATES > 0, 0.3, 1.0)
# Sleeping or seated occupants do not trigger a motion sensor.
_NO_MOTION_WEIGHTS = np.where(GENERATION_RATES > 0, 0.95, 1.0)
_MEMORY_STEPS = 1000
# Less generation than this many occupants' is a baseline error or air from an adjacent room.
_MIN_OCCUPANTS = 0.35
# An empty room's CO₂ drifts this far above the baseline, with the outdoor air and the building.
BASELINE_DRIFT_PPM = 45.0


class OccupancyEstimator:
    """Learns the CO₂ generation of one occupant in this room."""

    def __init__(self, spec: RoomConfig) -> None:
        self._default_per_person = spec.ppm_per_person_hour
        self.typical_generation_rate = self._default_per_person * spec.type_defaults.people
        # Exponentially weighted sums over the steps with an occupant count.
        self._occupant_sum = 0.0
        self._generation_sum = 0.0

    @property
    def _per_person(self) -> float:
        prior_steps = 12
        return (self._generation_sum + prior_steps * self._default_per_person) / (
            self._occupant_sum + prior_steps
        )

    def get_state_weights(self, frame: Frame) -> FloatArray | None:
        """Return the likelihood of each of `GENERATION_RATES`, or None without an occupancy sensor."""
        values = frame.means
        if (counted := values.get(Quantity.OCCUPANTS)) is not None:
            return (
                0.3 + calculate_rate_likelihood(counted * self._per_person, 0.4)
                if counted
                else _VACANT_WEIGHTS
            )
        if values.get(Quantity.PRESENCE) or values.get(Quantity.MOTION):
            return _OCCUPIED_WEIGHTS
        if Quantity.PRESENCE in values:
            return _VACANT_WEIGHTS
        return _NO_MOTION_WEIGHTS if Quantity.MOTION in values else None

    def estimate_count(self, frame: Frame, generation_rate: float | None, air_changes: float) -> float | None:
        """Return the number of occupants, given `generation_rate` in ppm/h and `air_changes` in 1/h."""
        if (counted := frame.latest.get(Quantity.OCCUPANTS)) is not None:
            if counted and generation_rate and Quantity.CO2 not in frame.estimated:
                decay_factor = math.exp(-1 / _MEMORY_STEPS)
                self._occupant_sum = decay_factor * self._occupant_sum + counted
                self._generation_sum = decay_factor * self._generation_sum + generation_rate
            return counted
        if generation_rate is None:
            return None
        # Generation that the drift explains counts as zero, while large generation counts almost fully.
        drift_rate = BASELINE_DRIFT_PPM * air_changes
        people = (
            (generation_rate - drift_rate**2 / generation_rate) / self._per_person
            if generation_rate > drift_rate
            else 0.0
        )
        if frame.means.get(Quantity.PRESENCE) or frame.means.get(Quantity.MOTION):
            return max(people, 1.0)
        return people if people >= _MIN_OCCUPANTS else 0.0

    def export_state(self) -> OccupancyState:
        """Return a copy of the state to store."""
        return OccupancyState(self._occupant_sum, self._generation_sum)

    def restore_state(self, state: OccupancyState) -> None:
        """Continue from the result of `export_state`."""
        self._occupant_sum, self._generation_sum = state.occupant_sum, state.generation_sum
