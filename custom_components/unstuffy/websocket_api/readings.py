"""Classifies a room's current readings into air quality levels."""

from bisect import bisect_left
from dataclasses import dataclass, replace

from ..engine.core.quantities import QUANTITY_SPECS, Quantity
from ..engine.core.room_config import RoomConfig
from ..engine.core.units import VOC_THRESHOLDS
from ..engine.pipeline.state import RoomState
from ..engine.planning.advice import AirQualityIssue
from ..engine.planning.moisture import DRY_PERCENT
from ..engine.virtual_sensors.readings import ValidationStatus
from .subscription import JsonObject

DISPLAYED_QUANTITIES = (Quantity.CO2, Quantity.PM25, Quantity.VOC, Quantity.HUMIDITY)
LEVELS = ("good", "fair", "poor", "bad")

# Thresholds between the levels, as multiples of the room's limit. 0.85 is a tuning parameter; twice the
# guide value is what the German Environment Agency rates as unacceptable.
_CO2_THRESHOLD_FACTORS = (0.85, 1.0, 2.0)
# With the WHO 2021 guideline of 15 μg/m³ as the limit, the last two are the WHO's interim targets 3 and 1.
_PM25_THRESHOLD_FACTORS = (1.0, 2.5, 5.0)
# Tuning parameters, in percent relative humidity.
_HUMIDITY_THRESHOLDS = (60.0, 70.0)

_ISSUE_QUANTITIES = {
    AirQualityIssue.STUFFY: Quantity.CO2,
    AirQualityIssue.STUFFY_SOON: Quantity.CO2,
    AirQualityIssue.PARTICLES: Quantity.PM25,
    AirQualityIssue.DAMP: Quantity.HUMIDITY,
}


@dataclass(frozen=True, slots=True)
class ClassifiedReading:
    """A quantity's current value. `value` and `level` are None if its sensor is unavailable or faulty."""

    quantity: Quantity
    unit: str
    limit: float | None
    value: float | None
    # One of `LEVELS`, or "dry".
    level: str | None
    is_estimated: bool
    is_faulty: bool


def serialize_reading(reading: ClassifiedReading) -> JsonObject:
    """Return the `Reading` payload."""
    return {
        "quantity": reading.quantity.value,
        "unit": reading.unit,
        "limit": reading.limit,
        "value": reading.value,
        "level": reading.level,
        "estimated": reading.is_estimated,
        "faulty": reading.is_faulty,
    }


def round_value(quantity: Quantity, value: float) -> float:
    """Round PM2.5 and humidity to one decimal, and other quantities to an integer."""
    return round(value, 1 if quantity in (Quantity.PM25, Quantity.HUMIDITY) else None)


def get_advice_quantity(state: RoomState) -> Quantity | None:
    """Return the quantity that triggered the advice."""
    return _ISSUE_QUANTITIES.get(state.advice.issue) if state.advice.issue else None


def classify_readings(spec: RoomConfig, state: RoomState) -> list[ClassifiedReading]:
    """Return a reading for each displayed quantity that the room measures or estimates."""
    readings = (_classify_reading(quantity, spec, state) for quantity in DISPLAYED_QUANTITIES)
    return [
        reading
        for reading in readings
        if reading.quantity in spec.measured_quantities or reading.is_estimated
    ]


def find_missing_pollutant(readings: list[ClassifiedReading]) -> Quantity | None:
    """Return CO₂ or PM2.5 if the room has a sensor for it, but no value."""
    missing = (reading.quantity for reading in readings if reading.value is None)
    return next((quantity for quantity in missing if quantity in (Quantity.CO2, Quantity.PM25)), None)


def select_verdict(readings: list[ClassifiedReading], state: RoomState) -> ClassifiedReading | None:
    """Return the reading that represents the room's air quality, or None if that is unknown.

    This is the reading with the worst level. An estimate counts only if the advice uses it. Dry or slightly
    humid air counts only if it triggered the advice or there is no other reading. The verdict is never
    "good" while a pollutant is missing.
    """
    advice_quantity, missing_pollutant = get_advice_quantity(state), find_missing_pollutant(readings)
    candidates = [
        reading
        for reading in readings
        if reading.level in LEVELS
        and (not reading.is_estimated or reading.quantity in state.frame.estimated)
        and (
            (reading.quantity, reading.level) != (Quantity.HUMIDITY, "fair")
            or reading.quantity is advice_quantity
        )
    ]
    if not candidates and not missing_pollutant:
        humidity = (
            reading for reading in readings if reading.quantity is Quantity.HUMIDITY and reading.level
        )
        return next((replace(reading, level="fair") for reading in humidity), None)
    worst = max(candidates, key=lambda reading: LEVELS.index(reading.level), default=None)
    return None if worst and worst.level == "good" and missing_pollutant else worst


def _classify_reading(quantity: Quantity, spec: RoomConfig, state: RoomState) -> ClassifiedReading:
    frame, virtual = state.frame, state.virtual
    value, is_estimated = frame.latest.get(quantity, frame.means.get(quantity)), quantity in frame.estimated
    if (
        value is None
        and quantity not in spec.measured_quantities
        and (estimate := virtual.estimates.get(quantity))
    ):
        is_estimated = virtual.provenance[quantity].status is not ValidationStatus.NO_BETTER_THAN_TYPICAL
        value = estimate.value if is_estimated else None
    return ClassifiedReading(
        quantity,
        unit=spec.voc_kind.unit if quantity is Quantity.VOC else QUANTITY_SPECS[quantity].unit,
        limit={Quantity.CO2: spec.co2_limit_ppm, Quantity.PM25: spec.pm25_limit}.get(quantity),
        value=None if value is None else round_value(quantity, value),
        level=None if value is None else _get_level(quantity, value, spec, state),
        is_estimated=is_estimated,
        is_faulty=quantity in state.faults.quantities,
    )


def _get_level(quantity: Quantity, value: float, spec: RoomConfig, state: RoomState) -> str:
    if quantity is Quantity.HUMIDITY and value < DRY_PERCENT:
        return "dry"
    thresholds = {
        Quantity.CO2: tuple(spec.co2_limit_ppm * factor for factor in _CO2_THRESHOLD_FACTORS),
        Quantity.PM25: tuple(spec.pm25_limit * factor for factor in _PM25_THRESHOLD_FACTORS),
        Quantity.VOC: VOC_THRESHOLDS[spec.voc_kind],
        Quantity.HUMIDITY: _HUMIDITY_THRESHOLDS,
    }[quantity]
    # Advice has hysteresis and continues below the limit. Until it ends, its quantity is at best "fair".
    min_index = 1 if quantity is get_advice_quantity(state) else 0
    return LEVELS[max(bisect_left(thresholds, value), min_index)]
