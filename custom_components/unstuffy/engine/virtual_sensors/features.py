"""The features of a room's regression models: smoothed signals, the bundled LSTM's outputs, and the time."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..core.quantities import Quantity
from ..core.types import FloatArray
from ..inference.lstm import StatefulLstm
from ..inference.network import load_bundled_network
from ..timeseries.calendar import get_workday_flags, is_workday
from ..timeseries.frame import STEPS_PER_DAY, Frame
from ..timeseries.history import STEP_OF_DAY, History
from .signals import STEPS_PER_SAMPLE, SmoothedSignals, get_signal_mask, smooth_columns

NETWORK_PATH = Path(__file__).with_name("virtual.onnx")
SAMPLES_PER_DAY = STEPS_PER_DAY // STEPS_PER_SAMPLE
# The LSTM processes a history as a batch of overlapping chunks, which is many times faster than one sequence.
_CHUNK_SAMPLES = 64
_WARM_UP_SAMPLES = 24

_HARMONICS = np.arange(1, 5).repeat(2)
_ANGLES = np.outer(np.arange(STEPS_PER_DAY), _HARMONICS) * 2 * np.pi / STEPS_PER_DAY
# A constant, then the cosine and sine of each daily harmonic. Higher harmonics have a smaller prior.
_FOURIER_TERMS = np.insert(np.cos(_ANGLES - np.tile([0, np.pi / 2], 4)) / _HARMONICS**0.7, 0, 1, axis=1)
# (is workday, step of day, feature): the Fourier terms for all days, for days off and for workdays.
_TIME_FEATURES = np.array(
    [np.hstack([0.8 * _FOURIER_TERMS, (1 - flag) * _FOURIER_TERMS, flag * _FOURIER_TERMS]) for flag in (0, 1)]
)
# The time features that enter the nonlinear kernel: the first harmonic, and the workday flag.
KERNEL_TIME_COLUMNS = [1, 2, 2 * _FOURIER_TERMS.shape[1]]


@dataclass(frozen=True, slots=True)
class FeatureSet:
    """The features of one sample or, with a leading axis, of many."""

    # The smoothed signals, with NaN for missing ones, followed by the LSTM's output for each pollutant.
    signals: FloatArray
    time: FloatArray

    def select_rows(self, rows: NDArray[np.int64]) -> FeatureSet:
        """Return the samples at `rows`."""
        return FeatureSet(self.signals[rows], self.time[rows])


@dataclass(frozen=True)
class TrainingSet:
    """The features of a room's history for one set of inputs, with a sample every half hour."""

    inputs: frozenset[Quantity]
    features: FeatureSet
    day_indices: NDArray[np.int64]


def create_bundled_lstm() -> StatefulLstm:
    """Create a zero state of the pretrained network, which advances by half an hour at each step."""
    return StatefulLstm(load_bundled_network(NETWORK_PATH))


def is_sample_frame(frame: Frame) -> bool:
    """Return whether `frame` ends on the hour or half hour."""
    return not frame.step_of_day % STEPS_PER_SAMPLE


def build_lstm_inputs(
    smoothed: SmoothedSignals,
    signal_mask: NDArray[np.bool_],
    step_of_day: FloatArray | NDArray[np.int64] | int,
    workday: NDArray[np.bool_] | bool,
) -> FloatArray:
    """Return the bundled network's inputs. Signals outside `signal_mask` are treated as missing."""
    is_used = smoothed.is_available & signal_mask
    features = np.arcsinh(smoothed.compute_features(is_centered=True)) * is_used[..., None, :]
    angle = step_of_day * (2 * np.pi / STEPS_PER_DAY)
    time = np.array([np.sin(angle), np.cos(angle), workday]).T
    return np.concatenate([features.reshape(*is_used.shape[:-1], -1), is_used, time], -1, dtype=np.float32)


def build_frame_features(frame: Frame, smoothed: SmoothedSignals, lstm: StatefulLstm) -> FeatureSet:
    """Return the features of a live frame. The state of `lstm` advances only at sample frames."""
    workday, previous_state = is_workday(frame), lstm.state
    lstm_outputs = lstm.step(build_lstm_inputs(smoothed, smoothed.is_available, frame.step_of_day, workday))
    if not is_sample_frame(frame):
        lstm.state = previous_state
    return _combine_features(smoothed, lstm_outputs, frame.step_of_day, workday)


def build_training_set(history: History, inputs: frozenset[Quantity]) -> TrainingSet:
    """Compute the features of all of `history`, with only `inputs` visible to the LSTM."""
    smoothed, rows = smooth_columns(history.get_values), _get_sample_rows(history)
    step_of_day, workday = history.get_values(STEP_OF_DAY)[rows].astype(int), get_workday_flags(history)[rows]
    lstm_outputs = _run_lstm_in_chunks(
        build_lstm_inputs(smoothed, get_signal_mask(inputs), step_of_day, workday)
    )
    is_new_day = np.diff(step_of_day, prepend=step_of_day[0]) < -STEPS_PER_DAY / 2
    return TrainingSet(
        inputs, _combine_features(smoothed, lstm_outputs, step_of_day, workday), is_new_day.cumsum()
    )


def get_targets(history: History, pollutant: Quantity) -> FloatArray:
    """Return `pollutant` at a training set's samples. A value held after the last report becomes NaN."""
    is_updated, rows = history.get_update_flags(pollutant), _get_sample_rows(history)
    end_row = len(is_updated) - int(is_updated[::-1].argmax()) if is_updated.any() else 0
    return np.where(rows < end_row, history.get_values(pollutant)[rows].astype(float), np.nan)


def _get_sample_rows(history: History) -> NDArray[np.int64]:
    return np.arange((len(history) - 1) % STEPS_PER_SAMPLE, len(history), STEPS_PER_SAMPLE)


def _run_lstm_in_chunks(inputs: FloatArray) -> FloatArray:
    padded = np.pad(inputs, ((_WARM_UP_SAMPLES, -len(inputs) % _CHUNK_SAMPLES), (0, 0)))
    chunks = sliding_window_view(padded, _WARM_UP_SAMPLES + _CHUNK_SAMPLES, axis=0)[::_CHUNK_SAMPLES]
    lstm = create_bundled_lstm()
    lstm.reset_state(len(chunks))
    outputs = lstm.run(chunks.transpose(2, 0, 1))[_WARM_UP_SAMPLES:]
    return outputs.swapaxes(0, 1).reshape(-1, lstm.output_size)[: len(inputs)]


def _combine_features(
    smoothed: SmoothedSignals,
    lstm_outputs: FloatArray,
    step_of_day: NDArray[np.int64] | int,
    workday: NDArray[np.bool_] | bool,
) -> FeatureSet:
    signals = np.where(smoothed.is_available[..., None, :], smoothed.compute_features(), np.nan)
    signals = signals.reshape(*lstm_outputs.shape[:-1], -1)
    return FeatureSet(np.concatenate([signals, lstm_outputs], -1), _TIME_FEATURES[1 * workday, step_of_day])
