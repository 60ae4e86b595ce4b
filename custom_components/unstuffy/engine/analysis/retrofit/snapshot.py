"""A copy of a room's history, and the airflows and the occupancy that are reconstructed from it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...core.quantities import Quantity
from ...core.room_config import RoomConfig
from ...core.types import FloatArray
from ...estimation.occupancy import BASELINE_DRIFT_PPM
from ...estimation.rates import CLOSED
from ...physics.airflows import AirChangeRates
from ...physics.mass_balance import MassBalanceRates
from ...physics.positions import ActuatorPositions, Weather
from ...pipeline.room import Room
from ...timeseries.frame import STEP_HOURS, STEPS_PER_DAY

# Tuning parameters.
# An unrecorded airing is inferred if CO₂ falls this much faster than the known flows explain, in ppm/h,
# while it is at least this far above the baseline.
_MIN_UNEXPLAINED_LOSS = 150.0
_MIN_EXCESS_PPM = 80.0
# The room is occupied while its smoothed generation rate exceeds this fraction of one person's.
_OCCUPIED_GENERATION_FRACTION = 0.4
_SMOOTHING_STEP_COUNT = 7


@dataclass(frozen=True)
class HistorySnapshot:
    """A room's five-minute means and learned parameters, usable without access to the room."""

    room_config: RoomConfig
    learned_rates: AirChangeRates
    co2_baseline_ppm: float
    step_count: int
    columns: Mapping[str, FloatArray]
    # False while the closed room's rate is only the default.
    is_closed_rate_measured: bool = True

    @classmethod
    def from_room(cls, room: Room) -> Self:
        """Copy the data from `room`."""
        history = room.history
        return cls(
            room.spec,
            room.estimator.airflows,
            room.estimator.baseline_ppm,
            len(history),
            {key: history.get_values(key).astype(np.float64) for key in history.keys},
            room.estimator.has_measured(CLOSED),
        )

    def get_column(self, quantity: Quantity) -> FloatArray:
        """Return the values of `quantity` at each step, with NaN where it is missing."""
        return self.columns.get(quantity, np.full(self.step_count, np.nan))

    def has_full_day(self, quantity: Quantity) -> bool:
        """Return whether `quantity` has 24 hours of readings, the minimum for a comparison."""
        return int(np.isfinite(self.get_column(quantity)).sum()) >= STEPS_PER_DAY

    def fill_missing(self, quantity: Quantity, value: float | None) -> Self:
        """Return a copy with `value` wherever `quantity` is missing. None changes nothing."""
        if value is None:
            return self
        column = np.nan_to_num(self.get_column(quantity), nan=value)
        return replace(self, columns={**self.columns, quantity: column})

    def reconstruct_flows(self) -> MassBalanceRates:
        """Reconstruct the rates in 1/h at each step, including the airings that only CO₂ reveals."""
        steps = []
        for row in np.column_stack(list(self.columns.values())).tolist():
            values = {
                key: value for key, value in zip(self.columns, row, strict=True) if not math.isnan(value)
            }
            steps.append(
                self.learned_rates.get_mass_balance_rates(
                    ActuatorPositions.from_values(values), Weather.from_values(values)
                )
            )
        window, door, ventilator, purifier = np.array(
            [(step.window, step.door, step.ventilator, step.purifier) for step in steps]
        ).T
        flows = replace(steps[0], window=window, door=door, ventilator=ventilator, purifier=purifier)
        unexplained_loss = -self.compute_generation_rate(flows)
        is_aired = (unexplained_loss > _MIN_UNEXPLAINED_LOSS) & (self._excess_ppm > _MIN_EXCESS_PPM)
        airing_rate = np.divide(unexplained_loss, self._excess_ppm, np.zeros(self.step_count), where=is_aired)
        return replace(flows, window=window + airing_rate)

    def compute_generation_rate(self, flows: MassBalanceRates) -> FloatArray:
        """Solve the CO₂ mass balance for the generation rate at each step, in ppm/h."""
        return np.asarray(np.gradient(self._excess_ppm, STEP_HOURS) + flows.air_changes * self._excess_ppm)

    def infer_occupancy(self, flows: MassBalanceRates) -> NDArray[np.bool_]:
        """Infer when the room was occupied, from the first available of count, presence, CO₂ and motion.

        A room without any of them is taken to be always occupied.
        """
        generation_rate = self.compute_generation_rate(flows) - BASELINE_DRIFT_PPM * flows.air_changes
        threshold = _OCCUPIED_GENERATION_FRACTION * self.room_config.ppm_per_person_hour
        indicators = (
            self.get_column(Quantity.OCCUPANTS),
            self.get_column(Quantity.PRESENCE),
            compute_moving_mean(generation_rate) - threshold,
            compute_moving_mean(self.get_column(Quantity.MOTION)),
        )
        combined = np.full(self.step_count, float(np.isnan(indicators).all()))
        for indicator in reversed(indicators):
            combined = np.where(np.isnan(indicator), combined, indicator)
        return combined > 0

    @property
    def _excess_ppm(self) -> FloatArray:
        return self.get_column(Quantity.CO2) - self.co2_baseline_ppm


def compute_moving_mean(values: FloatArray) -> FloatArray:
    """Compute the centred mean over about half an hour of five-minute steps."""
    return np.convolve(values, np.full(_SMOOTHING_STEP_COUNT, 1 / _SMOOTHING_STEP_COUNT), "same")
