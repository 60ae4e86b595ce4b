"""Compares retrofits by simulating a room's history under each of them.

The mass balance is linear, so only the difference d from the measured concentration C is integrated:

    dd/dt = (new gain - old gain) - (new loss - old loss) × C - new loss × d

The room's occupants, cooking and airings therefore stay as they were, and need not be known.
"""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.errors import UnstuffyError
from ...core.quantities import Quantity
from ...core.quantity_names import QUANTITY_NAMES
from ...core.room_config import ASSUMED_AIR_CHANGES, ASSUMED_WATTS_PER_M3H, Purifier, Ventilator
from ...core.types import Estimate, FloatArray
from ...i18n.messages import Message, MessageKey
from ...physics.mass_balance import MassBalanceRates, Rate, integrate_concentration
from ...pipeline.aggregates import DEFAULT_HEATED_CELSIUS
from ...planning.energy import AIR_HEAT_CAPACITY, HEATING_THRESHOLD_CELSIUS, calculate_power_fraction
from ...timeseries.frame import STEP_HOURS
from .snapshot import HistorySnapshot, compute_moving_mean

_TOO_SHORT = MessageKey("retrofit.error_too_short")
_PARTIAL_COVERAGE = MessageKey("retrofit.note_partial_coverage")
_DEFAULT_CLOSED_RATE = MessageKey("retrofit.note_default_closed_rate")
_NEVER_OCCUPIED = MessageKey("retrofit.note_never_occupied")
_NO_OUTDOOR_PM25 = MessageKey("retrofit.note_no_outdoor_pm25")
_NO_OUTDOOR_TEMPERATURE = MessageKey("retrofit.note_no_outdoor_temperature")

_TRACERS = (Quantity.CO2, Quantity.PM25)

# Tuning parameters.
# Fractions of the recorded time. With less, a tracer gets a note, and an outdoor quantity is unknown.
_MIN_TRACER_COVERAGE = 0.9
_MIN_OUTDOOR_COVERAGE = 0.8
# The indoor temperature that is assumed for cooling in a room without a thermometer.
_DEFAULT_COOLED_CELSIUS = 25.0
# A new ventilator holds the CO₂ limit at this quantile of the generation rate, with a margin.
_SIZING_QUANTILE = 0.95
_SIZING_MARGIN = 1.1
_MIN_SIZING_EXCESS_PPM = 100
# A new purifier's CADR, in room volumes per hour.
_DEFAULT_PURIFIER_RATE = 1.5 * ASSUMED_AIR_CHANGES
_PURIFIER_WATTS_PER_M3H = 0.15


class Retrofit(StrEnum):
    """The changes that are compared. The values are the keys in JSON responses."""

    NONE = "none"
    TIGHTER = "tighter"
    VENTILATOR = "ventilator"
    FILTER = "filter"
    PURIFIER = "purifier"
    COMBINED = "combined"


@dataclass(frozen=True)
class RetrofitParameters:
    """The size of each retrofit. Equipment without a flow is sized for the room."""

    # Fractions from 0 to 1.
    remaining_leakage: float = 0.5
    heat_recovery: float = 0.8
    filter_efficiency: float = 0.85
    ventilator_m3h: float | None = None
    cadr_m3h: float | None = None


@dataclass(frozen=True)
class RetrofitOutcome:
    """The totals of the recorded time under one retrofit. Unknown values are None."""

    retrofit: Retrofit
    # Its interval is propagated from that of the closed room's air change rate.
    hours_above_limit: Estimate | None
    # While occupied: the mean in μg/m³, and its time integral in μg·h/m³.
    pm25_mean: float | None
    pm25_exposure: float | None
    # Sensible heat that ventilation removes in the heating season, and adds when it is warmer outdoors.
    heat_loss_kwh: float | None
    heat_gain_kwh: float | None
    electricity_kwh: float


@dataclass(frozen=True)
class RetrofitComparison:
    """The outcomes of all retrofits. The first is that of the unchanged room."""

    snapshot: HistorySnapshot
    parameters: RetrofitParameters
    recorded_hours: float
    occupied_hours: float
    outcomes: tuple[RetrofitOutcome, ...]
    notes: tuple[Message, ...]


def compare_retrofits(snapshot: HistorySnapshot, parameters: RetrofitParameters) -> RetrofitComparison:
    """Simulate each retrofit, with new equipment running while the room is occupied.

    Raises `UnstuffyError` if neither CO₂ nor PM2.5 has a day of readings.
    """
    masks = {tracer: np.isfinite(snapshot.get_column(tracer)) for tracer in _TRACERS}
    step_counts = {tracer: int(mask.sum()) for tracer, mask in masks.items()}
    if not any(map(snapshot.has_full_day, _TRACERS)):
        raise UnstuffyError(_TOO_SHORT(hours=max(step_counts.values()) * STEP_HOURS))
    is_recorded = np.logical_or(*masks.values())
    simulator = _CounterfactualSimulator(snapshot, is_recorded)
    parameters = replace(
        parameters,
        ventilator_m3h=parameters.ventilator_m3h or simulator.calculate_required_flow(),
        cadr_m3h=parameters.cadr_m3h or round(_DEFAULT_PURIFIER_RATE * snapshot.room_config.volume_m3, 1),
    )
    variants = simulator.build_variants(parameters)
    outcomes = tuple(simulator.simulate(retrofit, variant) for retrofit, variant in variants.items())
    coverage_notes = [
        _PARTIAL_COVERAGE(tracer=QUANTITY_NAMES[tracer](), hours=count * STEP_HOURS)
        for tracer, count in step_counts.items()
        if 0 < count < _MIN_TRACER_COVERAGE * is_recorded.sum()
    ]
    other_notes = {
        _DEFAULT_CLOSED_RATE: not snapshot.is_closed_rate_measured,
        _NEVER_OCCUPIED: not simulator.is_occupied.any(),
        _NO_OUTDOOR_PM25: outcomes[0].pm25_mean is not None and simulator.outdoor_pm25 is None,
        _NO_OUTDOOR_TEMPERATURE: outcomes[0].heat_loss_kwh is None,
    }
    return RetrofitComparison(
        snapshot,
        parameters,
        float(is_recorded.sum() * STEP_HOURS),
        float(simulator.is_occupied.sum() * STEP_HOURS),
        outcomes,
        (*coverage_notes, *(key() for key, applies in other_notes.items() if applies)),
    )


@dataclass(frozen=True)
class _RoomVariant:
    """The rates and the electric power at each step, with or without a retrofit."""

    rates: MassBalanceRates
    heat_recovery: float
    watts: FloatArray

    def replace_rates(self, **changes: Any) -> _RoomVariant:
        return replace(self, rates=replace(self.rates, **changes))


class _CounterfactualSimulator:
    """Simulates a history with other airflows."""

    def __init__(self, snapshot: HistorySnapshot, is_recorded: NDArray[np.bool_]) -> None:
        self._snapshot = snapshot
        self._config = snapshot.room_config
        self._is_recorded = is_recorded
        self._flows = snapshot.reconstruct_flows()
        self.is_occupied = snapshot.infer_occupancy(self._flows) & is_recorded
        self.outdoor_pm25 = self._interpolate_gaps(Quantity.OUTDOOR_PM25)

    def calculate_required_flow(self) -> float:
        """Calculate the flow in m³/h whose steady state holds the CO₂ limit."""
        generation_rates = compute_moving_mean(self._snapshot.compute_generation_rate(self._flows))
        generation_rates = generation_rates[self.is_occupied & (generation_rates > 0)]
        if not generation_rates.size:
            return ASSUMED_AIR_CHANGES * self._config.volume_m3
        max_excess = max(self._config.co2_limit_ppm - self._snapshot.co2_baseline_ppm, _MIN_SIZING_EXCESS_PPM)
        rate = _SIZING_MARGIN * np.quantile(generation_rates, _SIZING_QUANTILE) / max_excess
        return float(np.ceil(rate * self._config.volume_m3))

    def build_variants(self, parameters: RetrofitParameters) -> dict[Retrofit, _RoomVariant]:
        """Build the room's variant for each retrofit."""
        flows, volume = self._flows, self._config.volume_m3
        ventilator, purifier = (
            self._config.ventilator or Ventilator(0, 0),
            self._config.purifier or Purifier(0, 0),
        )
        watts = ventilator.power_w * self._get_power_fraction(Quantity.FAN)
        watts = watts + purifier.power_w * self._get_power_fraction(Quantity.PURIFIER)
        unchanged = _RoomVariant(flows, ventilator.heat_recovery, watts)
        flow_m3h = np.maximum(flows.ventilator * volume, (parameters.ventilator_m3h or 0) * self.is_occupied)
        ventilated = _RoomVariant(
            replace(flows, ventilator=flow_m3h / volume),
            max(parameters.heat_recovery, ventilator.heat_recovery),
            watts + ASSUMED_WATTS_PER_M3H * (flow_m3h - flows.ventilator * volume),
        )
        cadr_m3h = (parameters.cadr_m3h or 0) * self.is_occupied
        purified = unchanged.replace_rates(purifier=flows.purifier + cadr_m3h / volume)
        infiltration = flows.infiltration * parameters.remaining_leakage
        efficiency = max(parameters.filter_efficiency, flows.filter_efficiency)
        unfiltered = unchanged if self._config.ventilator else ventilated
        return {
            Retrofit.NONE: unchanged,
            Retrofit.TIGHTER: unchanged.replace_rates(infiltration=infiltration),
            Retrofit.VENTILATOR: ventilated,
            Retrofit.FILTER: unfiltered.replace_rates(filter_efficiency=efficiency),
            Retrofit.PURIFIER: replace(purified, watts=watts + _PURIFIER_WATTS_PER_M3H * cadr_m3h),
            Retrofit.COMBINED: ventilated.replace_rates(
                infiltration=infiltration, filter_efficiency=efficiency
            ),
        }

    def simulate(self, retrofit: Retrofit, variant: _RoomVariant) -> RetrofitOutcome:
        """Simulate the recorded time for one variant."""
        pm25 = self._simulate_pm25(variant.rates, retrofit)
        pm25 = pm25[self.is_occupied & np.isfinite(pm25)]
        return RetrofitOutcome(
            retrofit,
            self._simulate_hours_above_limit(variant.rates),
            float(pm25.mean()) if pm25.size else None,
            float(pm25.sum() * STEP_HOURS) if pm25.size else None,
            *self._calculate_heat_exchange(variant),
            float(variant.watts[self._is_recorded].sum() * STEP_HOURS / 1000),
        )

    def _simulate_hours_above_limit(self, flows: MassBalanceRates) -> Estimate | None:
        if not self._snapshot.has_full_day(Quantity.CO2):
            return None
        measured, baseline = self._snapshot.get_column(Quantity.CO2), self._snapshot.co2_baseline_ppm
        closed_rate, hours = self._snapshot.learned_rates.closed, []
        for factor in (1, closed_rate.low / closed_rate.value, closed_rate.high / closed_rate.value):
            old_flows = replace(self._flows, infiltration=self._flows.infiltration * factor)
            new_flows = replace(flows, infiltration=flows.infiltration * factor)
            co2 = _simulate_concentration(
                measured, old_flows.get_gas_terms(baseline), new_flows.get_gas_terms(baseline)
            )
            hours.append(float((co2 > self._config.co2_limit_ppm).sum() * STEP_HOURS))
        return Estimate(hours[0], min(hours), max(hours))

    def _simulate_pm25(self, flows: MassBalanceRates, retrofit: Retrofit) -> FloatArray:
        # The outdoor concentration cancels out if the flow of outdoor air is unchanged.
        needs_outdoor = retrofit not in (Retrofit.NONE, Retrofit.PURIFIER)
        if (needs_outdoor and self.outdoor_pm25 is None) or not self._snapshot.has_full_day(Quantity.PM25):
            return np.full(self._snapshot.step_count, np.nan)
        outdoor = 0.0 if self.outdoor_pm25 is None else self.outdoor_pm25
        measured = self._snapshot.get_column(Quantity.PM25)
        return _simulate_concentration(
            measured, self._flows.get_particle_terms(outdoor), flows.get_particle_terms(outdoor)
        )

    def _calculate_heat_exchange(self, variant: _RoomVariant) -> tuple[float | None, float | None]:
        """Calculate the ventilation's heat loss and heat gain in kWh."""
        if (outdoor := self._interpolate_gaps(Quantity.OUTDOOR_TEMPERATURE)) is None:
            return None, None
        indoor, flows = self._snapshot.get_column(Quantity.TEMPERATURE), variant.rates
        heating_k = (np.nan_to_num(indoor, nan=DEFAULT_HEATED_CELSIUS) - outdoor) * (
            outdoor < HEATING_THRESHOLD_CELSIUS
        )
        cooling_k = outdoor - np.nan_to_num(indoor, nan=_DEFAULT_COOLED_CELSIUS)
        unrecovered_rate = flows.infiltration + flows.window + (1 - variant.heat_recovery) * flows.ventilator
        kwh_per_k = (
            AIR_HEAT_CAPACITY * self._config.volume_m3 * STEP_HOURS * unrecovered_rate * self._is_recorded
        )
        return float(kwh_per_k @ heating_k.clip(0)), float(kwh_per_k @ cooling_k.clip(0))

    def _get_power_fraction(self, equipment: Quantity) -> FloatArray:
        return calculate_power_fraction(np.nan_to_num(self._snapshot.get_column(equipment)))

    def _interpolate_gaps(self, quantity: Quantity) -> FloatArray | None:
        """Interpolate an outdoor quantity linearly, or return None if its coverage is too low."""
        values = self._snapshot.get_column(quantity)
        if (is_known := np.isfinite(values))[self._is_recorded].mean() < _MIN_OUTDOOR_COVERAGE:
            return None
        return np.asarray(np.interp(np.arange(len(values)), np.flatnonzero(is_known), values[is_known]))


def _simulate_concentration(
    measured: FloatArray, old_terms: tuple[Rate, Rate], new_terms: tuple[Rate, Rate]
) -> FloatArray:
    """Return each step's mean concentration with the loss rate (1/h) and gain (per hour) of `new_terms`."""
    (old_loss, old_gain), (new_loss, new_gain) = old_terms, new_terms
    forcing = np.nan_to_num(new_gain - old_gain - (new_loss - old_loss) * measured)
    differences = integrate_concentration(0.0, new_loss, forcing, STEP_HOURS)
    return np.asarray(np.maximum(measured + (differences + np.append(0, differences[:-1])) / 2, 0))
