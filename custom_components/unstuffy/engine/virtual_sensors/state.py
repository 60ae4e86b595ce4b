"""The stored state of a room's virtual sensors. The classes that compute document the fields."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..core.quantities import Quantity
from ..core.schema import Schema
from ..core.types import FloatArray
from ..core.units import VocKind


@dataclass(frozen=True)
class RegressionModelState(Schema):
    """A `RegressionModel`, with the parameters of all its components."""

    available_inputs: list[Quantity]
    used_inputs: list[Quantity]
    reading_count: int
    feature_columns: NDArray[np.int64]
    feature_means: FloatArray
    feature_scales: FloatArray
    feature_relevance: FloatArray
    readout_weights: FloatArray
    exceedance_probabilities: FloatArray
    score_quantiles: FloatArray
    target_median: float
    target_linear_range: float
    target_scale: float
    target_minimum: float
    target_maximum: float
    interval_log_levels: list[float]
    interval_lower_margins: list[float]
    interval_upper_margins: list[float]
    validation_mae: float
    validation_median: float
    validation_median_mae: float
    validation_day_count: float


@dataclass(frozen=True)
class EstimateState(Schema):
    """An `Estimate`."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class PollutantEstimatorState(Schema):
    """A `PollutantEstimator`, with its `BiasCorrection`."""

    models: list[RegressionModelState]
    is_imported: bool
    reading_count: int
    steps_since_reading: int
    bias: float
    last_residual: float | None
    estimate: EstimateState | None


@dataclass(frozen=True)
class SmootherState(Schema):
    """A `SignalSmoother`."""

    weighted_sums: FloatArray
    recent_readings: FloatArray


@dataclass(frozen=True)
class OccupancyModelState(Schema):
    """An `OccupancyModel`."""

    scenario_co2_ppm: list[float]
    steps_since_motion: int


@dataclass(frozen=True)
class VirtualSensorsState(Schema):
    """`VirtualSensors`. A user's trained model is stored as a file of its own."""

    last_timestamp: float | None
    fit_tokens: float
    voc_kind: VocKind
    smoother: SmootherState
    lstm_state: FloatArray
    occupancy_model: OccupancyModelState
    estimators: dict[Quantity, PollutantEstimatorState]
