"""The stored state of a `RoomEstimator`. The fields are documented on the classes that they belong to."""

from dataclasses import dataclass

import numpy as np

from ..core.schema import Schema
from .baseline import Co2Baseline
from .pooling import RateObservation


@dataclass(frozen=True)
class CalibrationState(Schema):
    """A guided test's result for one rate, with its 90% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Degradation(Schema):
    """A fan or purifier that delivers far less than it did before `detected_at`."""

    # Its previous rate at full speed, in 1/h.
    healthy_rate: float
    detected_at: float


@dataclass(frozen=True)
class EvidenceState(Schema):
    """The stored form of `RateEvidence`."""

    observations: list[RateObservation]
    particle_ratios: list[float]
    calibrations: dict[str, CalibrationState]
    degradations: dict[str, Degradation]
    windows: list[str]


@dataclass(frozen=True)
class ExtractorState(Schema):
    """The stored form of `SegmentExtractor`."""

    due_at: float
    processed_until: dict[str, float]
    airings: list[list[float]]


@dataclass(frozen=True)
class OccupancyState(Schema):
    """The stored form of `OccupancyEstimator`."""

    occupant_sum: float
    generation_sum: float


@dataclass(frozen=True)
class OpeningLikelihoodState(Schema):
    """The stored form of `WindowOpeningLikelihood`."""

    last_celsius: float | None
    last_vapour: float | None
    typical_celsius_change: float
    typical_vapour_change: float


@dataclass(frozen=True)
class ReferenceState(Schema):
    """The stored form of `ReferenceSample`."""

    timestamp: float
    co2: float
    air_change_sum: float
    frame_count: int


@dataclass(frozen=True)
class IntervalState(Schema):
    """The stored form of `SampleIntervalTracker`."""

    reference: ReferenceState | None
    typical_seconds: float
    updated_at: float
    air_changes: float


@dataclass(frozen=True)
class EstimatorState(Schema):
    """All that a `RoomEstimator` has learned."""

    baseline: Co2Baseline
    step_count: int
    change_count: int
    timestamp: float
    co2_at: float
    is_airing: bool
    # The state of `GenerationRateFilter`.
    probabilities: np.ndarray
    evidence: EvidenceState
    extractor: ExtractorState
    occupancy: OccupancyState
    opening_likelihood: OpeningLikelihoodState
    intervals: IntervalState
