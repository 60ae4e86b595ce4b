"""The mass balance of a well-mixed room: dC/dt = gain - loss × C."""

import math
from dataclasses import dataclass

import numpy as np

from ..core.types import FloatArray

# The default for a building without an outdoor CO₂ sensor.
OUTDOOR_CO2_PPM = 430.0
PPM_PER_FRACTION = 1e6
# exp() of more than about 700 overflows a float.
_MAX_EXPONENT = 500.0

Rate = float | FloatArray


def step_concentration(concentration: float, loss: float, gain: float, hours: float) -> float:
    """Return the exact solution after `hours`, for constant `loss` (1/h) and `gain` (concentration/h)."""
    decay = loss * hours
    retained_fraction = -math.expm1(-decay) / decay if decay else 1.0
    return concentration * math.exp(-decay) + gain * hours * retained_fraction


def integrate_concentration(start: Rate, loss: Rate, gain: Rate, hours: Rate) -> FloatArray:
    """Return the concentration at the end of each step along the last axis, as `step_concentration` does.

    `loss` (1/h), `gain` (concentration/h) and `hours` are broadcast together. `start` has their shape
    without the last axis.
    """
    decay = np.maximum(np.multiply(loss, hours, dtype=np.float64), 1e-12)
    added = gain * (hours * -np.expm1(-decay) / decay)
    decay = np.broadcast_to(np.minimum(decay, _MAX_EXPONENT), added.shape)
    return _accumulate(np.asarray(start, np.float64)[..., None], decay, added)


def _accumulate(start: FloatArray, decay: FloatArray, added: FloatArray) -> FloatArray:
    total = decay.cumsum(-1)
    if total.size and total[..., -1].max() > _MAX_EXPONENT:
        half = decay.shape[-1] // 2
        first = _accumulate(start, decay[..., :half], added[..., :half])
        return np.concatenate([first, _accumulate(first[..., -1:], decay[..., half:], added[..., half:])], -1)
    growth = np.exp(total)
    concentrations: FloatArray = (start + (added * growth).cumsum(-1)) / growth
    return concentrations


@dataclass(frozen=True, slots=True)
class MassBalanceRates:
    """The airflows of a room in room volumes per hour (1/h), as scalars or as arrays over time."""

    infiltration: Rate
    window: Rate = 0.0
    door: Rate = 0.0
    ventilator: Rate = 0.0
    purifier: Rate = 0.0
    # The fraction of outdoor particles that pass through the building envelope.
    penetration: float = 1.0
    # The fraction of outdoor particles that the ventilator's filter removes.
    filter_efficiency: float = 0.0
    # The rate at which particles deposit on surfaces, in 1/h.
    deposition: float = 0.0

    @property
    def air_changes(self) -> Rate:
        """The total air change rate in 1/h. A purifier does not contribute."""
        return self.infiltration + self.window + self.door + self.ventilator

    def get_gas_terms(
        self, outdoor: Rate, source: Rate = 0.0, corridor: Rate | None = None
    ) -> tuple[Rate, Rate]:
        """Return the loss (1/h) and gain (concentration/h) of CO₂ or water vapor.

        `source` is the generation rate in concentration/h. The concentration `corridor` behind the door
        defaults to `outdoor`.
        """
        from_outdoors = (self.infiltration + self.window + self.ventilator) * outdoor
        through_door = self.door * (outdoor if corridor is None else corridor)
        return self.air_changes, from_outdoors + through_door + source

    def get_particle_terms(
        self, outdoor: Rate, source: Rate = 0.0, corridor: Rate = 0.0
    ) -> tuple[Rate, Rate]:
        """Return the loss (1/h) and gain (μg/m³/h) of particles.

        `outdoor` and `corridor` are in μg/m³, and the generation rate `source` is in μg/m³/h.
        """
        unfiltered = (
            self.penetration * self.infiltration
            + self.window
            + (1 - self.filter_efficiency) * self.ventilator
        )
        loss = self.air_changes + self.purifier + self.deposition
        return loss, unfiltered * outdoor + self.door * corridor + source
