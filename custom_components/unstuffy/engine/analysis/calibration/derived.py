"""What is derived from the fitted rates: flows and efficiencies, the room's rates, and CONTAM parameters."""

import math
from dataclasses import dataclass

import numpy as np

from ...core.types import Estimate, FloatArray
from ...fitting.statistics import Z_90
from ...i18n.messages import Message, MessageKey
from ...physics.airflows import AirChangeRates
from ...physics.positions import Weather
from .config import MAX_DEPOSITION_RATE, CalibrationConfig, Scenario
from .fit import DERIVED_NAMES, Calibration, DerivedQuantity, TracerFit

_UNDETERMINED = MessageKey("calibration.note_undetermined")
# What each scenario is meant to determine from PM2.5, with the requirements that a note names otherwise.
_PM25_TARGETS = {
    Scenario.CLOSED: {
        DerivedQuantity.DEPOSITION: MessageKey("calibration.requirement_deposition"),
        DerivedQuantity.PENETRATION: MessageKey("calibration.requirement_penetration"),
    },
    Scenario.VENTILATOR: {
        DerivedQuantity.FILTER_EFFICIENCY: MessageKey("calibration.requirement_filter_efficiency")
    },
    Scenario.PURIFIER: {DerivedQuantity.CADR: MessageKey("calibration.requirement_cadr")},
}

# Physical constant: dry air at 20 °C and sea level.
_AIR_DENSITY_KG_M3 = 1.204
# By convention, the discharge coefficient of an effective leakage area at 4 Pa.
_DISCHARGE_COEFFICIENT = 1.0
# Paths in CONTAM's menus, which are in English only.
_FILTER_PATH = "Constant efficiency filtration model → Filter efficiency"
_POWER_LAW_PATH = "Airflow path element → One-way flow using power law"
_OPENING_PATH = "Airflow path element → Two-way flow → One opening model: flow to compare with"

# Tuning parameters.
_DRAW_COUNT = 4000
# The widest interval that still identifies a fraction between 0 and 1.
_MAX_FRACTION_INTERVAL = 0.5
# Two optical sensors in the same air differ by about this factor.
_OUTDOOR_PM25_ERROR_FACTOR = 1.15


class _MonteCarloDraws:
    """Seeded draws of the fitted and the prior rates (1/h), to propagate their intervals."""

    def __init__(self, config: CalibrationConfig, co2: TracerFit | None, pm25: TracerFit | None) -> None:
        self._rng = np.random.default_rng(0)
        self.prior_rates = config.prior_rates or AirChangeRates.from_defaults(config.room_config)
        self.closed_rate = self.draw(self.prior_rates.closed)
        self.deposition_rate = self.draw(self.prior_rates.deposition)
        self.co2_rate = self.draw(co2.rate) if co2 else None
        # The plateau and the loss rate are positively correlated, so they share their random numbers.
        z_scores = self._rng.standard_normal(_DRAW_COUNT)
        self.pm25_rate = self.draw(pm25.rate, z_scores) if pm25 else None
        self.pm25_plateau = self.draw(pm25.plateau, z_scores) if pm25 else None

    def draw(self, estimate: Estimate, z_scores: FloatArray | None = None) -> FloatArray:
        """Draw positive values from the split normal distribution with the interval of `estimate`."""
        z_scores = self._rng.standard_normal(_DRAW_COUNT) if z_scores is None else z_scores
        half_width = np.where(z_scores < 0, estimate.value - estimate.low, estimate.high - estimate.value)
        return np.asarray(np.maximum(estimate.value + z_scores * half_width / Z_90, 1e-6))

    @property
    def total_rate(self) -> FloatArray:
        """The air change rate, from PM2.5 if CO₂ has no fit."""
        return (
            self.co2_rate if self.co2_rate is not None else np.asarray(self.pm25_rate) - self.deposition_rate
        )

    @property
    def added_rate(self) -> FloatArray:
        """The air change rate in excess of the closed room's."""
        return self.total_rate - self.closed_rate


def derive_quantities(
    config: CalibrationConfig, co2: TracerFit | None, pm25: TracerFit | None, outdoor_pm25: float | None
) -> tuple[dict[DerivedQuantity, Estimate], list[Message]]:
    """Derive all identifiable quantities, and a note for each target of the scenario that is not.

    `outdoor_pm25` is the mean during the PM2.5 decay in μg/m³, or None if it was not measured.
    """
    volume, draws = config.room_config.volume_m3, _MonteCarloDraws(config, co2, pm25)
    estimates: dict[DerivedQuantity, Estimate | None] = {}
    if co2:
        estimates[DerivedQuantity.AIR_CHANGES] = co2.rate
        estimates[DerivedQuantity.AIRFLOW] = _scale_estimate(co2.rate, volume)
        estimates[DerivedQuantity.CO2_PER_PERSON] = _scale_estimate(co2.generation_m3h_per_person, 1000)
    if config.scenario is Scenario.VENTILATOR:
        estimates[DerivedQuantity.VENTILATOR_FLOW] = _summarise_if_positive(draws.added_rate * volume)
    if pm25:
        estimates[DerivedQuantity.PM25_LOSS] = pm25.rate
        estimates |= _derive_pm25_quantities(config, draws, outdoor_pm25)
    targets = _PM25_TARGETS.get(config.scenario, {}) if pm25 or config.scenario is Scenario.PURIFIER else {}
    notes = [
        _UNDETERMINED(quantity=DERIVED_NAMES[target], requirement=requirement())
        for target, requirement in targets.items()
        if not estimates.get(target)
    ]
    return {
        quantity: estimate for quantity in DerivedQuantity if (estimate := estimates.get(quantity))
    }, notes


def derive_room_rates(calibration: Calibration, weather: Weather) -> dict[str, Estimate]:
    """Derive the values that the room's estimator can adopt, by their stored names.

    Each rate is in 1/h and additional to the others. Window rates are converted from `weather` to a mild day.
    """
    config, quantities = calibration.config, calibration.quantities
    draws = _MonteCarloDraws(config, calibration.co2, calibration.pm25)
    rates = {
        "deposition": quantities.get(DerivedQuantity.DEPOSITION),
        "penetration": quantities.get(DerivedQuantity.PENETRATION),
    }
    match config.scenario:
        case Scenario.CLOSED:
            rates["closed"] = quantities.get(DerivedQuantity.AIR_CHANGES) or _summarise_if_positive(
                draws.total_rate
            )
        case Scenario.DOOR:
            rates["door"] = _summarise_if_positive(draws.added_rate)
        case Scenario.WINDOW:
            rates["window"] = _summarise_if_positive(draws.added_rate / weather.window_drive)
        case Scenario.CROSS:
            window_rate = (draws.added_rate - draws.draw(draws.prior_rates.door)) / weather.window_drive
            rates["cross"] = _summarise_draws(window_rate - draws.draw(draws.prior_rates.window))
        case Scenario.VENTILATOR:
            rates["fan"] = _summarise_if_positive(draws.added_rate)
        case Scenario.PURIFIER:
            cadr = quantities.get(DerivedQuantity.CADR)
            rates["purifier"] = _scale_estimate(cadr, 1 / config.room_config.volume_m3)
    return {name: rate for name, rate in rates.items() if rate}


def _derive_pm25_quantities(
    config: CalibrationConfig, draws: _MonteCarloDraws, outdoor_pm25: float | None
) -> dict[DerivedQuantity, Estimate | None]:
    co2_rate, loss_rate = draws.co2_rate, np.asarray(draws.pm25_rate)
    estimates: dict[DerivedQuantity, Estimate | None] = {}
    if config.scenario is Scenario.PURIFIER:
        natural_rate = (draws.closed_rate if co2_rate is None else co2_rate) + draws.deposition_rate
        given_rate = config.natural_loss_rate
        purifier_rate = loss_rate - (natural_rate if given_rate is None else given_rate)
        estimates[DerivedQuantity.CADR] = _summarise_if_positive(purifier_rate * config.room_config.volume_m3)
    if config.scenario is Scenario.CLOSED and co2_rate is not None:
        estimates[DerivedQuantity.DEPOSITION] = _summarise_if_narrow(
            loss_rate - co2_rate, MAX_DEPOSITION_RATE
        )
    if not outdoor_pm25:
        return estimates
    # At the plateau, the inflow of particles equals their loss. It is expressed as unfiltered air changes.
    outdoor = draws.draw(Estimate.within_factor(outdoor_pm25, _OUTDOOR_PM25_ERROR_FACTOR))
    unfiltered_rate = draws.pm25_plateau * loss_rate / outdoor
    if config.scenario is Scenario.CLOSED and co2_rate is not None:
        penetration = unfiltered_rate / co2_rate
        estimates[DerivedQuantity.PENETRATION] = _summarise_if_narrow(penetration, _MAX_FRACTION_INTERVAL, 1)
    if config.scenario is Scenario.VENTILATOR:
        transmitted_rate = unfiltered_rate - draws.draw(draws.prior_rates.penetration) * draws.closed_rate
        efficiency = 1 - transmitted_rate / np.maximum(draws.added_rate, 1e-6)
        estimates[DerivedQuantity.FILTER_EFFICIENCY] = _summarise_if_narrow(
            efficiency, _MAX_FRACTION_INTERVAL, 1
        )
    return estimates


def _summarise_draws(draws: FloatArray, maximum: float = np.inf) -> Estimate:
    return Estimate(*np.clip(np.quantile(draws, (0.5, 0.05, 0.95)), 0, maximum).tolist())


def _summarise_if_positive(draws: FloatArray) -> Estimate | None:
    estimate = _summarise_draws(draws)
    return estimate if estimate.value > 0 else None


def _summarise_if_narrow(draws: FloatArray, max_width: float, maximum: float = np.inf) -> Estimate | None:
    """Summarise `draws` if their interval is narrower than `max_width` and overlaps 0 to `maximum`."""
    low, high = np.quantile(draws, (0.05, 0.95))
    return _summarise_draws(draws, maximum) if high - low < max_width and high > 0 and low < maximum else None


def _scale_estimate(estimate: Estimate | None, factor: float) -> Estimate | None:
    return estimate and Estimate(estimate.value * factor, estimate.low * factor, estimate.high * factor)


@dataclass(frozen=True)
class ContamParameter:
    """An input of a CONTAM model, and the quantity that it is derived from."""

    quantity: DerivedQuantity
    menu_path: str
    value: float
    unit: str


def calculate_leakage_area_cm2(flow_m3h: float, pressure_pa: float) -> float:
    """Calculate the effective leakage area by the orifice equation, A = Q √(ρ / 2Δp) / Cd."""
    return 1e4 * flow_m3h / 3600 * math.sqrt(_AIR_DENSITY_KG_M3 / (2 * pressure_pa)) / _DISCHARGE_COEFFICIENT


def derive_contam_parameters(calibration: Calibration) -> list[ContamParameter]:
    """Map the derived quantities to CONTAM's inputs, following the paper's Table 7."""
    pressure_pa = calibration.config.pressure_pa
    parameters: list[ContamParameter] = []
    for quantity, estimate in calibration.quantities.items():
        value = estimate.value
        rows: list[tuple[str, float, str]] = []
        match quantity, calibration.config.scenario:
            case DerivedQuantity.AIRFLOW, Scenario.CLOSED:
                name = f"Leakage area per item (at {pressure_pa:g} Pa, Cd = {_DISCHARGE_COEFFICIENT:g})"
                rows = [
                    (f"{_POWER_LAW_PATH} → {name}", calculate_leakage_area_cm2(value, pressure_pa), "cm²")
                ]
            case DerivedQuantity.AIRFLOW, Scenario.DOOR | Scenario.WINDOW | Scenario.CROSS:
                rows = [(_OPENING_PATH, value, "m³/h")]
            case DerivedQuantity.PENETRATION, _:
                rows = [(f"{_POWER_LAW_PATH} → Filter → {_FILTER_PATH}", 1 - value, "")]
            case DerivedQuantity.DEPOSITION, _:
                rows = [("Source/sink element → Deposition rate sink model → Deposition rate", value, "/h")]
            case DerivedQuantity.VENTILATOR_FLOW, _:
                rows = [("Simple air handling system → Minimum OA flow", value, "m³/h")]
            case DerivedQuantity.FILTER_EFFICIENCY, _:
                rows = [(f"Simple air handling system → Outdoor air filter → {_FILTER_PATH}", value, "")]
            case DerivedQuantity.CADR, _:
                # A decay identifies only the product of flow and efficiency, so the efficiency is set to 1.
                rows = [
                    ("Duct flow element → Constant volume flow → Design maximum flow rate", value, "m³/h"),
                    (f"Simple air handling system → Recirculation air filter → {_FILTER_PATH}", 1.0, ""),
                ]
        parameters += [ContamParameter(quantity, *row) for row in rows]
    return parameters
