"""Predicts a quantity's next three frames from its last 16, with a stacked LSTM."""

from pathlib import Path

import numpy as np

from ...core.types import FloatArray
from ...inference.lstm import StatefulLstm
from ...inference.network import load_bundled_network
from ...timeseries.frame import STEPS_PER_DAY
from .channels import CHANNELS, Channel

# The following define the network's interface. A change requires retraining with `models/anomalies.py`.
NETWORK_FILE = Path(__file__).with_name("anomalies.onnx")
WINDOW_STEPS = 16
HORIZON_STEPS = 3
CONTEXT_STEPS = 7 * STEPS_PER_DAY + 1
_CHANNEL_KINDS = list(dict.fromkeys(channel.rising_kind for channel in CHANNELS))
FEATURE_COUNT = 6 + len(_CHANNEL_KINDS)
_UNITS_PER_MIN_ERROR = 5
_MAX_OUTPUT = 6.0


def compress_change(channel: Channel, change: FloatArray) -> FloatArray:
    """Convert `change` from the quantity's unit to the network's asinh scale."""
    return np.asarray(np.arcsinh(change * (_UNITS_PER_MIN_ERROR / channel.min_error)))


def build_features(channel: Channel, context: FloatArray, step_of_day: int) -> FloatArray:
    """Return the network's input, of shape (`WINDOW_STEPS`, `FEATURE_COUNT`).

    `context` has `CONTEXT_STEPS` values in the quantity's unit. The last is finite, and is at `step_of_day`.
    """
    window = context[-WINDOW_STEPS - 1 :]
    # The change over the horizon at this time on each earlier day.
    daily_changes = context[HORIZON_STEPS::STEPS_PER_DAY] - context[:-1:STEPS_PER_DAY]
    daily_changes = np.sort(daily_changes[np.isfinite(daily_changes)])
    last_day = context[-STEPS_PER_DAY:]
    angle = (step_of_day + np.arange(1 - WINDOW_STEPS, 1)) * (2 * np.pi / STEPS_PER_DAY)
    features = np.zeros((WINDOW_STEPS, FEATURE_COUNT), np.float32)
    features[:, 0] = window[1:] - window[:-1]
    features[:, 1] = window[1:] - window[-1]
    features[:, 2] = (window[1:] - last_day[np.isfinite(last_day)].mean()) / 4
    features[:, 3] = daily_changes[len(daily_changes) // 2] if len(daily_changes) > 2 else 0
    features[:, :4] = compress_change(channel, np.where(np.isnan(features[:, :4]), 0, features[:, :4]))
    features[:, 4], features[:, 5] = np.sin(angle), np.cos(angle)
    features[:, 6 + _CHANNEL_KINDS.index(channel.rising_kind)] = 1
    return features


def predict_values(channel: Channel, context: FloatArray, step_of_day: int) -> FloatArray:
    """Return the `HORIZON_STEPS` values that follow `context`. The parameters are as in `build_features`."""
    features = build_features(channel, context, step_of_day)
    outputs = StatefulLstm(load_bundled_network(NETWORK_FILE)).run(features)[-1]
    change = np.sinh(outputs.clip(-_MAX_OUTPUT, _MAX_OUTPUT)) * channel.min_error / _UNITS_PER_MIN_ERROR
    return np.asarray(context[-1] + change)
