"""Exponential smoothing of a room's input sensors on several time scales, frame by frame or in a batch.

The constants are tuning parameters. The bundled network and all stored models depend on them.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..core.quantities import Quantity
from ..core.types import FloatArray
from ..physics.psychrometrics import calculate_saturation_humidity
from ..timeseries.frame import STEP_HOURS, Frame
from .state import SmootherState

TIME_CONSTANT_HOURS = np.array([0.08, 0.3, 1.0, 3.0, 12.0, 72.0])
FEATURES_PER_SIGNAL = len(TIME_CONSTANT_HOURS) - 1
# Training uses every sixth frame, because neighboring frames are strongly correlated.
STEPS_PER_SAMPLE = 6
_FLUCTUATION_LAG_STEPS = 3
# The total weight of the fastest smoother falls below this 15 minutes after the last reading.
_MIN_AVAILABLE_WEIGHT = 0.02
# Converts a relative humidity that comes without a temperature.
_DEFAULT_CELSIUS = 21.0


@dataclass(frozen=True)
class Signal:
    """A series derived from one input, normalized as asinh(value / `linear_range`) / `scale`."""

    quantity: Quantity
    linear_range: float
    scale: float
    # Its level drifts with the seasons, so only its deviations from its moving averages are used.
    is_seasonal: bool = False
    # Its prior weight in the regression, relative to the other signals.
    relevance: float = 1.5


SIGNALS = (
    Signal(Quantity.TEMPERATURE, 1000, 0.0004, is_seasonal=True, relevance=1),
    Signal(Quantity.HUMIDITY, 1000, 0.0002, is_seasonal=True, relevance=1),  # in g/m³
    Signal(Quantity.OUTDOOR_TEMPERATURE, 1000, 0.002, is_seasonal=True, relevance=0.2),
    Signal(Quantity.OUTDOOR_HUMIDITY, 1000, 0.0005, is_seasonal=True, relevance=0.2),  # in g/m³
    # The absolute change of the first two in 15 minutes, which occupants increase.
    Signal(Quantity.TEMPERATURE, 0.1, 0.4, relevance=0.6),
    Signal(Quantity.HUMIDITY, 0.05, 0.4, relevance=0.6),
    Signal(Quantity.ILLUMINANCE, 20, 1.5),
    Signal(Quantity.NOISE, 1000, 0.003),
    Signal(Quantity.MOTION, 0.3, 0.5),
    Signal(Quantity.PRESENCE, 10, 0.04),
    Signal(Quantity.OCCUPANTS, 3, 0.5),
    Signal(Quantity.WINDOW, 0.2, 0.7),
    Signal(Quantity.DOOR, 10, 0.04),
    Signal(Quantity.FAN, 10, 0.03),
    Signal(Quantity.PURIFIER, 10, 0.03),
    Signal(Quantity.POWER, 50, 0.7),
    Signal(Quantity.OUTDOOR_PM25, 5, 0.4, relevance=0.2),
    Signal(Quantity.WIND_SPEED, 3, 0.4, relevance=0.2),
    Signal(Quantity.SOLAR, 200, 0.7, relevance=0.2),
)
INPUT_QUANTITIES = tuple(dict.fromkeys(signal.quantity for signal in SIGNALS))

_LINEAR_RANGES = np.array([signal.linear_range for signal in SIGNALS])
_SCALES = np.array([signal.scale for signal in SIGNALS])
_IS_SEASONAL = np.array([signal.is_seasonal for signal in SIGNALS])
_DECAY_FACTORS = np.exp(-STEP_HOURS / TIME_CONSTANT_HOURS)[:, None]
_TABLE_CELSIUS = np.arange(-70.0, 61)
_TABLE_GRAMS_PER_PERCENT = np.array(
    [calculate_saturation_humidity(celsius) / 100 for celsius in _TABLE_CELSIUS]
)


def get_signal_mask(quantities: Collection[Quantity]) -> NDArray[np.bool_]:
    """Return which of `SIGNALS` are derived from `quantities`."""
    return np.array([signal.quantity in quantities for signal in SIGNALS])


@dataclass(frozen=True, slots=True)
class SmoothedSignals:
    """The moving averages at one step or, with a leading axis, at many."""

    means: FloatArray  # (time constant, signal)
    is_available: NDArray[np.bool_]  # (signal,)

    @classmethod
    def from_sums(cls, sums: FloatArray) -> SmoothedSignals:
        """Normalize `sums`, whose last axis has the signals' weighted sums, then their total weights."""
        totals, weights = sums[..., : len(SIGNALS)], sums[..., len(SIGNALS) :]
        return cls(totals / np.maximum(weights, 1e-30), weights[..., 0, :] > _MIN_AVAILABLE_WEIGHT)

    def compute_features(self, is_centered: bool = False) -> FloatArray:
        """Return (`FEATURES_PER_SIGNAL`, signal). Centered levels are relative to the slowest average."""
        means = self.means
        levels = means[..., :-1, :] - means[..., -1:, :] if is_centered else means[..., :-1, :]
        return np.where(_IS_SEASONAL, means[..., :1, :] - means[..., 1:, :], levels)


class SignalSmoother:
    """Smooths the signals frame by frame."""

    def __init__(self) -> None:
        self._sums: FloatArray = np.zeros((len(TIME_CONSTANT_HOURS), 2 * len(SIGNALS)))
        self._recent_readings: FloatArray = np.full((_FLUCTUATION_LAG_STEPS, len(INPUT_QUANTITIES)), np.nan)

    def step(self, frame: Frame, elapsed_steps: int) -> SmoothedSignals:
        """Add `frame`, which is `elapsed_steps` after the previous one."""
        if elapsed_steps > 1:
            self._sums *= _DECAY_FACTORS ** (elapsed_steps - 1)
            self._recent_readings = np.roll(self._recent_readings, 1 - elapsed_steps, axis=0)
            self._recent_readings[1 - elapsed_steps :] = np.nan
        readings = np.array([frame.means.get(quantity, np.nan) for quantity in INPUT_QUANTITIES])
        _convert_humidities(readings)
        recent = self._recent_readings
        self._sums = _DECAY_FACTORS * self._sums + (1 - _DECAY_FACTORS) * _normalize_signals(
            readings, recent[0]
        )
        recent[:-1], recent[-1] = recent[1:], readings
        return SmoothedSignals.from_sums(self._sums)

    def export_state(self) -> SmootherState:
        """Return a copy of the state."""
        return SmootherState(self._sums.copy(), self._recent_readings.copy())

    def restore_state(self, state: SmootherState) -> None:
        """Restore the result of `export_state`."""
        self._sums, self._recent_readings = state.weighted_sums.copy(), state.recent_readings.copy()


def smooth_columns(get_column: Callable[[str], FloatArray]) -> SmoothedSignals:
    """Compute the output of a `SignalSmoother` at the last row, and every `STEPS_PER_SAMPLE` rows before."""
    table = np.column_stack([get_column(quantity) for quantity in INPUT_QUANTITIES])
    padding_count = _FLUCTUATION_LAG_STEPS + -len(table) % STEPS_PER_SAMPLE
    readings = np.pad(table, ((padding_count, 0), (0, 0)), constant_values=np.nan)
    _convert_humidities(readings)
    terms = _normalize_signals(readings[_FLUCTUATION_LAG_STEPS:], readings[:-_FLUCTUATION_LAG_STEPS])
    step_weights = (1 - _DECAY_FACTORS) * _DECAY_FACTORS ** np.arange(STEPS_PER_SAMPLE - 1, -1, -1)
    sums = step_weights @ terms.reshape(-1, STEPS_PER_SAMPLE, terms.shape[1])
    sample_decay = np.broadcast_to(_DECAY_FACTORS**STEPS_PER_SAMPLE, sums.shape[1:]).copy()
    for previous, current in pairwise(sums):
        current += sample_decay * previous
    return SmoothedSignals.from_sums(sums)


def _convert_humidities(readings: FloatArray) -> None:
    """Convert both relative humidities to g/m³ in place, which is what occupants and ventilation change."""
    celsius = readings[..., 0:4:2]
    celsius = np.where(np.isnan(celsius), _DEFAULT_CELSIUS, celsius)
    readings[..., 1:4:2] *= np.interp(celsius, _TABLE_CELSIUS, _TABLE_GRAMS_PER_PERCENT)


def _normalize_signals(readings: FloatArray, lagged_readings: FloatArray) -> FloatArray:
    """Return the normalized signals, with 0 for missing ones, followed by their weights of 1 or 0."""
    fluctuations = np.abs(readings[..., :2] - lagged_readings[..., :2])
    values = np.concatenate([readings[..., :4], fluctuations, readings[..., 4:]], -1)
    is_valid = ~np.isnan(values)
    return np.concatenate(
        [np.arcsinh(np.where(is_valid, values, 0) / _LINEAR_RANGES) / _SCALES, is_valid], -1
    )
