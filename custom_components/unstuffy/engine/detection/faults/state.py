"""The stored state of fault detection. Timestamps are seconds since the epoch, with 0 for "never"."""

from dataclasses import dataclass

import numpy as np

from ...core.quantities import Quantity
from ...core.schema import Schema
from .sensor_faults import FaultKind
from .steps import LevelStep, Sample


@dataclass(frozen=True)
class Co2MonitorState(Schema):
    """The state that only a CO₂ sensor's monitor has. Concentrations are in ppm."""

    baseline: float
    block_minima: tuple[float, ...]
    block_frame_count: int
    drift_origin: float | None
    low_since: float
    last_low_at: float
    low_deficit: float
    may_be_recalibrated: bool
    last_reading_at: float
    last_reading: float
    offset_log_odds: float
    min_offset_log_odds: float
    last_off_baseline_at: float
    lowest_reading: float
    voc_agreement: float
    is_eco2: bool
    last_co2: float
    last_voc: float
    last_co2_change: float
    last_voc_change: float


@dataclass(frozen=True)
class SensorMonitorState(Schema):
    """The state of one quantity's monitor."""

    samples: tuple[Sample, ...]
    reversal_histogram: np.ndarray
    offset: LevelStep | None
    frame_count: int
    reversal_count: int
    frames_per_reading: float
    typical_change: float
    typical_reversal: float
    last_fault_at: float
    noisy_since: float
    invalid_frame_count: int
    has_dropout: bool
    dropout_count: int
    valid_frame_count: int
    constant_frame_count: int
    longest_constant_runs: tuple[float, ...]
    last_window: float | None
    last_fan: float | None
    has_airflow_changed: bool
    co2: Co2MonitorState | None


@dataclass(frozen=True)
class FaultDetectorState(Schema):
    """The state of a room's `FaultDetector`."""

    monitors: dict[Quantity, SensorMonitorState]
    suppressed_kinds: tuple[FaultKind, ...]
    active_kinds: dict[Quantity, FaultKind]
    active_since: dict[Quantity, float]
