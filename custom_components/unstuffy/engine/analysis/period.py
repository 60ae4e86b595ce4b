"""Statistics of rooms over a period of whole local days."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

import numpy as np

from ..core.quantities import Quantity
from ..core.types import Estimate, FloatArray
from ..pipeline.aggregates import Totals
from ..pipeline.room import Room
from ..planning.energy import calculate_power_fraction
from ..timeseries.frame import STEP_HOURS
from ..timeseries.history import History

DEFAULT_DAY_COUNT = 7
# The length of a room's history.
MAX_DAY_COUNT = 28


@dataclass(frozen=True)
class Period:
    """The `day_count` days up to and including `last_day`."""

    last_day: date
    zone: tzinfo
    day_count: int = DEFAULT_DAY_COUNT

    @property
    def days(self) -> list[date]:
        """The dates in chronological order."""
        return [self.last_day - timedelta(days=offset) for offset in reversed(range(self.day_count))]

    @property
    def start_timestamp(self) -> float:
        """The midnight at which the first day begins."""
        return datetime.combine(self.days[0], time(), self.zone).timestamp()

    @property
    def end_timestamp(self) -> float:
        """The midnight at which the last day ends."""
        return datetime.combine(self.last_day + timedelta(days=1), time(), self.zone).timestamp()


@dataclass(frozen=True)
class ExposureStatistics:
    """One pollutant in its own unit, excluding the readings of faulty sensors."""

    limit: float
    measured_hours: float
    hours_above_limit: float
    # None for a day without readings.
    daily_hours_above_limit: list[float | None]
    mean: float
    maximum: float


@dataclass(frozen=True)
class VentilationStatistics:
    """Estimated air change rates in 1/h. Unknown values are None."""

    mean_rate: float | None
    occupied_rate: float | None
    occupied_hours: float | None
    # The rates that the room has observed so far, with 90% intervals. Each is additional to "closed".
    learned_rates: dict[str, Estimate]


@dataclass(frozen=True)
class EnergyStatistics:
    """The energy used in the measured hours. A value without a source is None."""

    heat_loss_kwh: float | None
    fan_kwh: float | None
    purifier_kwh: float | None
    metered_kwh: float | None
    # Of the heat, the fan and the purifier, in the currency of the configured prices.
    cost: float | None


@dataclass(frozen=True, order=True)
class FaultDuration:
    """The total duration of one kind of fault of one quantity's sensor."""

    quantity: str
    kind: str
    hours: float


@dataclass(frozen=True)
class RoomStatistics:
    """The statistics of one room."""

    name: str
    volume_m3: float
    co2: ExposureStatistics | None
    pm25: ExposureStatistics | None
    ventilation: VentilationStatistics
    energy: EnergyStatistics
    faults: list[FaultDuration]
    # "fan" and "purifier", if their current delivery is far below their earlier one.
    degraded_equipment: list[str]


@dataclass(frozen=True)
class PeriodStatistics:
    """The statistics of several rooms over the same period."""

    period: Period
    rooms: list[RoomStatistics]

    @property
    def ranked_rooms(self) -> list[RoomStatistics]:
        """The rooms by descending hours above their CO₂ limit. Rooms without CO₂ readings come last."""
        return sorted(
            self.rooms, key=lambda room: (-room.co2.hours_above_limit if room.co2 else 1, room.name)
        )


def compute_room_statistics(room: Room, name: str, period: Period) -> RoomStatistics:
    """Compute the statistics of `period` from the history and the daily aggregates of `room`."""
    totals = room.aggregates.sum_days(period.days)
    return RoomStatistics(
        name,
        room.spec.volume_m3,
        _compute_exposure(room.history, Quantity.CO2, room.spec.co2_limit_ppm, period),
        _compute_exposure(room.history, Quantity.PM25, room.spec.pm25_limit, period),
        _compute_ventilation(room, totals),
        _compute_energy(room, totals, period),
        sorted(
            FaultDuration(quantity, kind, hours)
            for quantity, hours_by_kind in totals.fault_hours.items()
            for kind, hours in hours_by_kind.items()
        ),
        sorted(room.state.estimate.degraded_equipment) if room.state else [],
    )


def calculate_hours_above(history: History, quantity: str, limit: float, period: Period) -> float | None:
    """Calculate the hours in which `quantity` exceeded `limit`. None if `period` has no readings."""
    values = _select_values(history, quantity, period)
    return float(np.sum(values > limit) * STEP_HOURS) if values.size else None


def _select_values(history: History, quantity: str, period: Period) -> FloatArray:
    """Select the available five-minute means in `period`."""
    start, end = np.searchsorted(
        history.get_timestamps(), (period.start_timestamp, period.end_timestamp), "right"
    )
    values = history.get_values(quantity)[start:end].astype(np.float64)
    return np.asarray(values[np.isfinite(values)])


def _compute_exposure(
    history: History, quantity: Quantity, limit: float, period: Period
) -> ExposureStatistics | None:
    if (total_hours := calculate_hours_above(history, quantity, limit, period)) is None:
        return None
    values = _select_values(history, quantity, period)
    daily_hours = [
        calculate_hours_above(history, quantity, limit, Period(day, period.zone, 1)) for day in period.days
    ]
    return ExposureStatistics(
        limit, len(values) * STEP_HOURS, total_hours, daily_hours, float(values.mean()), float(values.max())
    )


def _compute_ventilation(room: Room, totals: Totals) -> VentilationStatistics:
    airflows, evidence = room.estimator.airflows, room.state.estimate.evidence_counts if room.state else {}
    rates = {
        "closed": airflows.closed,
        "tilted": airflows.tilted,
        "window": airflows.window,
        "door": airflows.door,
        "fan": airflows.fan[-1],
        "purifier": airflows.purifier,
    }
    return VentilationStatistics(
        totals.air_changes / totals.rate_known_hours if totals.rate_known_hours else None,
        totals.occupied_air_changes / totals.occupied_hours if totals.occupied_hours else None,
        totals.occupied_hours if totals.occupancy_known_hours else None,
        {name: rate for name, rate in rates.items() if evidence.get(name)},
    )


def _compute_energy(room: Room, totals: Totals, period: Period) -> EnergyStatistics:
    def integrate_kwh(quantity: Quantity, scale_watts: float) -> float | None:
        if not (values := _select_values(room.history, quantity, period)).size:
            return None
        power = values if quantity is Quantity.POWER else calculate_power_fraction(values)
        return float(power.sum()) * scale_watts * STEP_HOURS / 1000

    ventilator, purifier = room.spec.ventilator, room.spec.purifier
    fan_kwh = integrate_kwh(Quantity.FAN, ventilator.power_w) if ventilator else None
    purifier_kwh = integrate_kwh(Quantity.PURIFIER, purifier.power_w) if purifier else None
    heat_loss_kwh, costs = None, []
    if totals.has_heat_loss:
        heat_loss_kwh = room.spec.volume_m3 * totals.heat_loss_kwh_per_m3
        costs.append(room.spec.volume_m3 * totals.heat_cost_per_m3)
    if totals.hours:
        mean_price = totals.electricity_price_hours / totals.hours
        costs += [kwh * mean_price for kwh in (fan_kwh, purifier_kwh) if kwh is not None]
    metered_kwh = integrate_kwh(Quantity.POWER, 1.0)
    return EnergyStatistics(heat_loss_kwh, fan_kwh, purifier_kwh, metered_kwh, sum(costs) if costs else None)
