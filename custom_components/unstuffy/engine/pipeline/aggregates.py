"""Daily totals of the estimates and faults, which a room's history does not contain."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from ..core.quantities import Quantity
from ..core.room_config import RoomConfig
from ..core.schema import Schema
from ..physics.positions import ActuatorPositions, Weather
from ..planning.energy import AIR_HEAT_CAPACITY, HEATING_THRESHOLD_CELSIUS, calculate_heating_energy
from ..planning.preferences import Preferences
from ..timeseries.frame import STEP_HOURS
from .state import RoomState

# The history's 28 days can span 29 dates.
RETAINED_DAY_COUNT = 29
# The indoor temperature that is assumed in the heating season for a room without a thermometer.
DEFAULT_HEATED_CELSIUS = 21.0
_MIN_OCCUPANT_COUNT = 0.5


@dataclass(frozen=True)
class Totals(Schema):
    """Time integrals over a step, a day or several days."""

    hours: float = 0.0
    # The integral of the electricity price, in price × hours.
    electricity_price_hours: float = 0.0
    # With a CO₂ or PM2.5 reading.
    measured_hours: float = 0.0
    # With an estimate of the air change rate, and that rate's integral in room volumes.
    rate_known_hours: float = 0.0
    air_changes: float = 0.0
    # Parts of `rate_known_hours` and `air_changes`.
    occupancy_known_hours: float = 0.0
    occupied_hours: float = 0.0
    occupied_air_changes: float = 0.0
    # Per m³ of the room, so that a later correction of its volume also corrects the past.
    has_heat_loss: bool = False
    heat_loss_kwh_per_m3: float = 0.0
    heat_cost_per_m3: float = 0.0
    # By quantity and kind of fault.
    fault_hours: dict[str, dict[str, float]] = field(default_factory=dict)

    def __add__(self, other: Totals) -> Totals:
        fault_hours = {quantity: dict(hours_by_kind) for quantity, hours_by_kind in self.fault_hours.items()}
        for quantity, hours_by_kind in other.fault_hours.items():
            sums = fault_hours.setdefault(quantity, {})
            sums |= {kind: sums.get(kind, 0.0) + hours for kind, hours in hours_by_kind.items()}
        return Totals(
            self.hours + other.hours,
            self.electricity_price_hours + other.electricity_price_hours,
            self.measured_hours + other.measured_hours,
            self.rate_known_hours + other.rate_known_hours,
            self.air_changes + other.air_changes,
            self.occupancy_known_hours + other.occupancy_known_hours,
            self.occupied_hours + other.occupied_hours,
            self.occupied_air_changes + other.occupied_air_changes,
            self.has_heat_loss or other.has_heat_loss,
            self.heat_loss_kwh_per_m3 + other.heat_loss_kwh_per_m3,
            self.heat_cost_per_m3 + other.heat_cost_per_m3,
            fault_hours,
        )


_ZERO = Totals()


@dataclass(frozen=True)
class AggregatesState(Schema):
    """The stored totals by local date, in ISO format."""

    daily_totals: dict[str, Totals]


class DailyAggregates:
    """Accumulates a room's steps by local date."""

    def __init__(self, config: RoomConfig) -> None:
        self._config = config
        self._daily_totals: dict[date, Totals] = {}

    def add_step(self, state: RoomState, preferences: Preferences) -> None:
        """Add one step, at the prices in `preferences`."""
        # The step that ends at midnight belongs to the previous day.
        day = (state.frame.time - timedelta(seconds=1)).date()
        if day not in self._daily_totals:
            retained_days = sorted(self._daily_totals)[1 - RETAINED_DAY_COUNT :]
            self._daily_totals = {key: self._daily_totals[key] for key in retained_days} | {day: _ZERO}
        self._daily_totals[day] += self._integrate_step(state, preferences)

    def sum_days(self, days: Iterable[date]) -> Totals:
        """Sum the totals of `days`. Days without data contribute nothing."""
        return sum((self._daily_totals.get(day, _ZERO) for day in days), _ZERO)

    def fill_from(self, other: DailyAggregates) -> None:
        """Replace the days for which `other` has more measured hours, but retain their recorded faults."""
        for day, imported in other._daily_totals.items():
            current = self._daily_totals.get(day, _ZERO)
            if imported.measured_hours > current.measured_hours:
                fault_hours = imported.fault_hours | {
                    quantity: imported.fault_hours.get(quantity, {}) | hours_by_kind
                    for quantity, hours_by_kind in current.fault_hours.items()
                }
                self._daily_totals[day] = replace(imported, fault_hours=fault_hours)

    def export_state(self) -> AggregatesState:
        """Return a copy of the state."""
        return AggregatesState({day.isoformat(): totals for day, totals in self._daily_totals.items()})

    def restore_state(self, state: AggregatesState) -> None:
        """Replace the state."""
        self._daily_totals = {date.fromisoformat(day): totals for day, totals in state.daily_totals.items()}

    def _integrate_step(self, state: RoomState, preferences: Preferences) -> Totals:
        means, occupants = state.frame.means, state.estimate.occupants
        is_measured = Quantity.CO2 in means or Quantity.PM25 in means
        rate = state.estimate.air_changes if is_measured else None
        air_changes = float(rate or 0) * STEP_HOURS
        is_occupancy_known = rate is not None and occupants is not None
        is_occupied = is_occupancy_known and float(occupants or 0) >= _MIN_OCCUPANT_COUNT
        heat_loss = None if rate is None else self._calculate_heat_loss(state, rate)
        input_per_heat, price = calculate_heating_energy(preferences)
        return Totals(
            hours=STEP_HOURS,
            electricity_price_hours=preferences.electricity_price * STEP_HOURS,
            measured_hours=is_measured * STEP_HOURS,
            rate_known_hours=(rate is not None) * STEP_HOURS,
            air_changes=air_changes,
            occupancy_known_hours=is_occupancy_known * STEP_HOURS,
            occupied_hours=is_occupied * STEP_HOURS,
            occupied_air_changes=is_occupied * air_changes,
            has_heat_loss=heat_loss is not None,
            heat_loss_kwh_per_m3=(heat_loss or 0) * STEP_HOURS,
            heat_cost_per_m3=(heat_loss or 0) * input_per_heat * price * STEP_HOURS,
            fault_hours={
                str(quantity): {str(kind): STEP_HOURS} for quantity, kind in state.faults.kinds.items()
            },
        )

    def _calculate_heat_loss(self, state: RoomState, total_rate: float) -> float | None:
        """Calculate the ventilation heat loss in kW/m³ at `total_rate` in 1/h. None if it is unknown."""
        if (outdoor_celsius := state.frame.means.get(Quantity.OUTDOOR_TEMPERATURE)) is None:
            return None
        if outdoor_celsius >= HEATING_THRESHOLD_CELSIUS:
            return 0.0
        setting, ventilator = state.estimate.positions, self._config.ventilator
        # Air from the corridor, and the recovered fraction of the ventilator's air, need no heating.
        flows = state.estimate.airflows.get_mass_balance_rates(
            ActuatorPositions(door=setting.door, fan=setting.fan), Weather()
        )
        unheated_rate = (
            total_rate - flows.door - flows.ventilator * (ventilator.heat_recovery if ventilator else 0)
        )
        difference_k = state.frame.means.get(Quantity.TEMPERATURE, DEFAULT_HEATED_CELSIUS) - outdoor_celsius
        return AIR_HEAT_CAPACITY * max(float(unheated_rate), 0) * max(float(difference_k), 0)
