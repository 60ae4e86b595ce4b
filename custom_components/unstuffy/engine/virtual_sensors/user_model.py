"""Runs a model that a user has trained with `unstuffy train virtual`."""

import math
from datetime import datetime

import numpy as np

from ..core.errors import UnstuffyError
from ..core.quantities import Quantity
from ..core.types import FloatArray
from ..i18n.messages import MessageKey
from ..inference.lstm import StatefulLstm
from ..inference.network import Network
from ..timeseries.calendar import is_workday
from ..timeseries.frame import STEPS_PER_DAY, Frame
from ..timeseries.history import History
from .metadata import INVALID_METADATA, parse_metadata
from .readings import POLLUTANTS, ModelOrigin, Prediction, Provenance

# Resource limits, which bound the cost of a room's step.
MAX_LOOKBACK_STEPS = 48
MAX_HIDDEN_SIZE = 128
# Gaps in an input of up to 15 minutes are filled with its last value, as in training.
MAX_GAP_STEPS = 3
CALENDAR_FEATURE_COUNT = 7

MODEL_TOO_LARGE = MessageKey("virtual_sensors.model_too_large")


def compute_calendar_features(frame: Frame, is_seasonal: bool) -> list[float]:
    """Return the sine and cosine of the time of day, week and year (as 0 to 1), and the workday flag."""
    day_phase = frame.step_of_day / STEPS_PER_DAY
    week_phase = (frame.time.weekday() + day_phase) / 7
    year_phase = frame.time.timetuple().tm_yday / 365.25 * is_seasonal
    features = [
        0.5 + 0.5 * function(math.tau * phase)
        for phase in (day_phase, week_phase, year_phase)
        for function in (math.sin, math.cos)
    ]
    return [*features, is_workday(frame)]


class UserModel:
    """Evaluates a network on a sliding window. A window starts at each step, and all run as one batch."""

    def __init__(self, network: Network, is_trained_here: bool) -> None:
        """Raise `UnstuffyError` if `network` is unusable. Its metrics apply only if `is_trained_here`."""
        self.metadata = metadata = parse_metadata(network.metadata)
        self.inputs = frozenset(scaler.quantity for scaler in metadata.inputs)
        self.pollutants = frozenset(output.scaler.quantity for output in metadata.outputs)
        self._is_trained_here = is_trained_here
        self._lstm = lstm = StatefulLstm(network)
        if metadata.lookback_steps > MAX_LOOKBACK_STEPS or lstm.hidden_size > MAX_HIDDEN_SIZE:
            raise UnstuffyError(MODEL_TOO_LARGE(hidden=MAX_HIDDEN_SIZE, steps=MAX_LOOKBACK_STEPS))
        if not (
            lstm.input_size == len(metadata.inputs) + CALENDAR_FEATURE_COUNT
            and lstm.output_size == len(metadata.outputs) == len(self.pollutants.intersection(POLLUTANTS))
            and self.inputs.isdisjoint(POLLUTANTS)
            and metadata.lookback_steps >= 1
        ):
            raise UnstuffyError(INVALID_METADATA())
        lstm.reset_state(metadata.lookback_steps)
        try:
            # Two trial steps check that the network accepts the batch size and its own state.
            for _ in range(2):
                lstm.step(np.zeros((metadata.lookback_steps, lstm.input_size)))
                lstm.state[:, -1] = 0
        except Exception as error:  # onnxruntime's errors have no common base class.
            raise UnstuffyError(INVALID_METADATA()) from error
        self._scaled_inputs = np.zeros(len(metadata.inputs))
        self._input_age_steps = np.full(len(metadata.inputs), np.inf)
        # The number of consecutive steps with complete inputs, or None before the first frame.
        self._complete_steps: int | None = None

    def step(self, frame: Frame, elapsed_steps: int, history: History) -> dict[Quantity, Prediction]:
        """Process `frame`, the last one in `history`. Without a complete window there are no estimates."""
        if self._complete_steps is None or elapsed_steps > 1:
            self._replay_history(frame, history)
        if (outputs := self._advance_windows(frame)) is None or not np.isfinite(outputs).all():
            return {}
        return {
            output.scaler.quantity: (
                output.create_estimate(value),
                Provenance(
                    ModelOrigin.LOADED_MODEL, self.inputs, output.metrics if self._is_trained_here else None
                ),
            )
            for output, value in zip(self.metadata.outputs, outputs.tolist(), strict=True)
        }

    def _replay_history(self, frame: Frame, history: History) -> None:
        """Fill the windows from the steps before `frame`."""
        self._input_age_steps[:], self._complete_steps = np.inf, 0
        step_count = self.metadata.lookback_steps + MAX_GAP_STEPS
        columns = {key: history.get_values(key, step_count) for key in (*self.inputs, Quantity.WORKDAY)}
        for row, timestamp in enumerate(history.get_timestamps(step_count)[:-1].tolist()):
            means: dict[str, float] = {
                key: column.item(row) for key, column in columns.items() if np.isfinite(column[row])
            }
            self._advance_windows(Frame(datetime.fromtimestamp(timestamp, frame.time.tzinfo), means))

    def _advance_windows(self, frame: Frame) -> FloatArray | None:
        """Add `frame` to all windows, and return the outputs of the one that it completes."""
        metadata, complete_steps = self.metadata, self._complete_steps or 0
        scaled = np.array(
            [scaler.scale(frame.means.get(scaler.quantity, np.nan)) for scaler in metadata.inputs]
        )
        is_missing = np.isnan(scaled)
        self._scaled_inputs = np.where(is_missing, self._scaled_inputs, scaled)
        self._input_age_steps = np.where(is_missing, self._input_age_steps + 1, 0)
        if (self._input_age_steps > MAX_GAP_STEPS).any():
            self._complete_steps = 0
            return None
        inputs = np.append(self._scaled_inputs, compute_calendar_features(frame, metadata.is_seasonal))
        window_count = metadata.lookback_steps
        self._lstm.state[:, complete_steps % window_count] = 0
        self._complete_steps = complete_steps + 1
        outputs = self._lstm.step(np.tile(inputs, (window_count, 1)))
        return outputs[self._complete_steps % window_count] if self._complete_steps >= window_count else None
