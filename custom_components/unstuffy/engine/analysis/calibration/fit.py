"""The output of a calibration, and its messages."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from ...core.types import Estimate, FloatArray
from ...fitting.samples import Samples
from ...fitting.statistics import FitMetrics
from ...i18n.messages import Message, MessageKey
from ...i18n.numbers import format_significant
from .config import Bounds, CalibrationConfig, FitParameter, Scenario, Tracer
from .error_surface import ErrorSurface

# The errors that both the empty room's and the occupied room's fit raise.
FLAT_CURVE = MessageKey("calibration.error_flat_curve")
UNIDENTIFIABLE_RATE = MessageKey("calibration.error_unidentifiable_rate")
SCENARIO_NOT_RECORDED = MessageKey("calibration.error_scenario_not_recorded")

_AT_BOUND = MessageKey("calibration.note_at_bound")
_FIXED_VALUE = MessageKey("calibration.note_fixed_value")
_VALUE_WITH_UNIT = MessageKey("calibration.value_with_unit")
_QUANTITY_WITH_INTERVAL = MessageKey("calibration.quantity_with_interval")


class DerivedQuantity(StrEnum):
    """What a test can determine. The values are the keys in JSON responses."""

    AIR_CHANGES = "air_changes_per_hour"
    AIRFLOW = "airflow_m3h"
    PM25_LOSS = "pm25_loss_per_hour"
    DEPOSITION = "deposition_per_hour"
    PENETRATION = "penetration"
    VENTILATOR_FLOW = "ventilator_flow_m3h"
    FILTER_EFFICIENCY = "filter_efficiency"
    CADR = "cadr_m3h"
    CO2_PER_PERSON = "co2_per_person_litres_per_hour"


DERIVED_UNITS = {
    DerivedQuantity.AIR_CHANGES: "/h",
    DerivedQuantity.AIRFLOW: "m³/h",
    DerivedQuantity.PM25_LOSS: "/h",
    DerivedQuantity.DEPOSITION: "/h",
    DerivedQuantity.PENETRATION: "",
    DerivedQuantity.VENTILATOR_FLOW: "m³/h",
    DerivedQuantity.FILTER_EFFICIENCY: "",
    DerivedQuantity.CADR: "m³/h",
    DerivedQuantity.CO2_PER_PERSON: "L/h",
}
DERIVED_NAMES = {quantity: MessageKey(f"calibration.quantity_{quantity}")() for quantity in DerivedQuantity}
PARAMETER_NAMES = {
    parameter: MessageKey(f"calibration.parameter_{parameter}")() for parameter in FitParameter
}
SCENARIO_TITLES = {scenario: MessageKey(f"calibration.title_{scenario}")() for scenario in Scenario}


@dataclass(frozen=True)
class Segment:
    """The time between two changes of ventilation in an occupied room, since the recording's first row."""

    start_hours: float
    end_hours: float
    # In 1/h, or None if the data do not identify it.
    rate: Estimate | None
    # The segment matches the scenario and contributes to the fit's rate.
    is_included: bool


@dataclass(frozen=True)
class TracerFit:
    """The fitted model of one tracer."""

    tracer: Tracer
    # The total loss rate, in 1/h.
    rate: Estimate
    # In the tracer's unit. For an occupied room, it is the sensor's reading in outdoor air.
    plateau: Estimate
    # The fitted samples, and the model's value at each.
    samples: Samples
    predictions: FloatArray
    notes: tuple[Message, ...]
    is_at_bound: bool
    # For a decay only.
    disturbance_hours: float | None = None
    error_surface: ErrorSurface | None = None
    # For an occupied room only.
    segments: tuple[Segment, ...] = ()
    generation_m3h_per_person: Estimate | None = None

    @property
    def metrics(self) -> FitMetrics:
        """The goodness of the fit."""
        return FitMetrics.from_series(self.samples.values, self.predictions)


@dataclass(frozen=True)
class Calibration:
    """The result of a test. At least one tracer has a fit."""

    config: CalibrationConfig
    co2: TracerFit | None
    pm25: TracerFit | None
    quantities: Mapping[DerivedQuantity, Estimate]
    notes: tuple[Message, ...]

    @property
    def fits(self) -> list[TracerFit]:
        """The available fits, CO₂ first."""
        return [fit for fit in (self.co2, self.pm25) if fit]

    @property
    def primary_fit(self) -> TracerFit | None:
        """The fit that the scenario is evaluated by. A purifier has no effect on CO₂."""
        return self.pm25 if self.config.scenario is Scenario.PURIFIER else self.fits[0]


def create_bound_notes(parameter: FitParameter, value: float, bounds: Bounds | None) -> list[Message]:
    """Create a note if `value` was fixed by equal `bounds`, or lies on one of them."""
    if bounds is None:
        return []
    (low, high), name = bounds, PARAMETER_NAMES[parameter]
    if low == high:
        return [_FIXED_VALUE(parameter=name, value=format_significant(value, 4))]
    if any(math.isclose(value, bound, rel_tol=1e-4) for bound in bounds):
        return [_AT_BOUND(parameter=name, low=format_significant(low), high=format_significant(high))]
    return []


def format_with_unit(value: float, unit: str, separator: str = "\N{NO-BREAK SPACE}") -> Message:
    """Format `value` with three significant digits, followed by `unit` unless that is empty."""
    return _VALUE_WITH_UNIT(value=format_significant(value), unit=unit and separator + unit)


def format_derived_quantity(quantity: DerivedQuantity, estimate: Estimate) -> Message:
    """Format a quantity's name, value and interval as one line."""
    return _QUANTITY_WITH_INTERVAL(
        name=DERIVED_NAMES[quantity],
        value=format_with_unit(estimate.value, DERIVED_UNITS[quantity], " "),
        low=format_significant(estimate.low),
        high=format_significant(estimate.high),
    )
