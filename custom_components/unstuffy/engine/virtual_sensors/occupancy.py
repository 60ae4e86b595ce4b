"""Estimates CO₂ from occupancy and actuator positions, for a room that has never had a CO₂ sensor."""

from ..core.quantities import QUANTITY_SPECS, Quantity
from ..core.room_config import ASSUMED_M3H_PER_PERSON, RoomConfig
from ..core.types import Estimate
from ..physics.airflows import AirChangeRates
from ..physics.mass_balance import OUTDOOR_CO2_PPM, step_concentration
from ..physics.positions import ActuatorPositions, Weather
from ..timeseries.frame import STEP_HOURS, STEPS_PER_HOUR, Frame
from .readings import ModelOrigin, Prediction, Provenance
from .state import OccupancyModelState

OCCUPANCY_QUANTITIES = (Quantity.OCCUPANTS, Quantity.PRESENCE, Quantity.MOTION)
_INPUTS = frozenset({*OCCUPANCY_QUANTITIES, Quantity.WINDOW, Quantity.DOOR, Quantity.FAN})

# Tuning: motion implies occupancy for this long, because seated occupants rarely trigger a motion sensor.
_MOTION_TIMEOUT_STEPS = 4
# Assumption: occupants cause ventilation that no sensor reports, at a third of their requirement.
_UNOBSERVED_M3H_PER_PERSON = ASSUMED_M3H_PER_PERSON / 3
# Tuning: factors on the air change rate and on the generation rate. The first scenario is the estimate. The
# others bound its interval: a room with an unknown ventilation system, and an airtight room.
_SCENARIOS = ((1.0, 1.0), (15.0, 0.5), (0.25, 1.3))
# Assumption: the typical disagreement between CO₂ sensors in the same air.
_SENSOR_TOLERANCE_PPM = 40


class OccupancyModel:
    """Integrates the CO₂ mass balance with the room's assumed or calibrated air change rates."""

    def __init__(self, config: RoomConfig) -> None:
        self._config = config
        self._scenario_co2 = [OUTDOOR_CO2_PPM] * len(_SCENARIOS)
        self._steps_since_motion = STEPS_PER_HOUR

    def step(self, frame: Frame, elapsed_steps: int, rates: AirChangeRates) -> Prediction | None:
        """Advance by `elapsed_steps` to `frame`. Returns None if it has no occupancy sensor's value."""
        means, config = frame.means, self._config
        self._steps_since_motion = (
            0 if means.get(Quantity.MOTION) else self._steps_since_motion + elapsed_steps
        )
        if not any(quantity in means for quantity in OCCUPANCY_QUANTITIES):
            return None
        presence = max(means.get(Quantity.PRESENCE, 0.0), self._steps_since_motion <= _MOTION_TIMEOUT_STEPS)
        occupant_count = means.get(Quantity.OCCUPANTS, presence * config.type_defaults.people)
        air_changes = float(
            rates.get_mass_balance_rates(
                ActuatorPositions.from_values(means), Weather.from_values(means)
            ).air_changes
        )
        air_changes += occupant_count * _UNOBSERVED_M3H_PER_PERSON / config.volume_m3
        generation_ppm_per_hour = occupant_count * config.ppm_per_person_hour
        outdoor_ppm = means.get(Quantity.OUTDOOR_CO2, OUTDOOR_CO2_PPM)
        scenario_co2 = self._scenario_co2
        for index, (ventilation_factor, generation_factor) in enumerate(_SCENARIOS):
            loss = ventilation_factor * air_changes
            gain = loss * outdoor_ppm + generation_ppm_per_hour * generation_factor
            co2 = step_concentration(scenario_co2[index], loss, gain, elapsed_steps * STEP_HOURS)
            scenario_co2[index] = min(co2, QUANTITY_SPECS[Quantity.CO2].maximum)
        low, high = min(scenario_co2) - _SENSOR_TOLERANCE_PPM, max(scenario_co2) + _SENSOR_TOLERANCE_PPM
        return Estimate(scenario_co2[0], low, high), Provenance(
            ModelOrigin.OCCUPANCY, _INPUTS.intersection(means)
        )

    def export_state(self) -> OccupancyModelState:
        """Return a copy of the state."""
        return OccupancyModelState(list(self._scenario_co2), self._steps_since_motion)

    def restore_state(self, state: OccupancyModelState) -> None:
        """Restore the result of `export_state`."""
        self._scenario_co2, self._steps_since_motion = list(state.scenario_co2_ppm), state.steps_since_motion
