"""Compares one quantity with its prediction and with its normal range in the room."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.schema import Schema
from ...core.types import FloatArray
from ...timeseries.frame import STEP_SECONDS, STEPS_PER_DAY, STEPS_PER_HOUR, Frame
from ...timeseries.history import HISTORY_STEPS, History
from .channels import CHANNELS, Channel
from .events import EventKind
from .predictor import CONTEXT_STEPS, HORIZON_STEPS, predict_values

# All constants are tuning parameters. A score is a prediction error divided by `Channel.min_error`.
_PEAK_RETENTION_SECONDS = HISTORY_STEPS * STEP_SECONDS
_EPISODE_SECONDS = 2 * 3600
_MAX_PEAK_COUNT = 40
_THRESHOLD_MARGIN_FACTOR = 1.25
# A learned score is limited to this multiple of the threshold, so that a few fires do not mask the next one.
_MAX_LEARNED_FACTOR = 2.0
# An event builds up, so each frame needs only this fraction of the last frame's error.
_ERROR_FRACTIONS = np.array([0.3, 0.65, 1.0])
# The prediction is skipped for a change below this fraction of `Channel.min_error`.
_MIN_CHANGE_FRACTION = 0.6
_WARM_UP_ROW_COUNT = 3 * STEPS_PER_DAY
_WARM_UP_THRESHOLD = 3.0
_RANGE_UPDATE_SECONDS = 6 * 3600
_RANGE_TAIL_FRACTION = 0.002
# The margin around the normal range, as multiples of `Channel.min_error` and of the range's width.
_MARGIN_PER_MIN_ERROR, _MARGIN_PER_WIDTH = 1.5, 0.25
# The reporting interval is estimated from at least this many updates within this many steps.
_MIN_UPDATE_COUNT, _INTERVAL_WINDOW_STEPS = 8, 2 * STEPS_PER_DAY
# Jitter puts up to this fraction of a ten-minute meter's updates into adjacent frames.
_MAX_ADJACENT_FRACTION = 0.2
_MIN_DARK_DAY_COUNT = 4
# A night light or a street lamp may give this much.
_MAX_DARK_LUX = 30


class Anomaly(NamedTuple):
    """A deviation of three consecutive frames in one direction. Values are in the quantity's unit."""

    kind: EventKind
    value: float
    expected: float


@dataclass(frozen=True)
class ScorePeak(Schema):
    """The highest score of the episode that began at `timestamp`."""

    timestamp: float
    score: float


@dataclass(frozen=True)
class ChannelMonitorState(Schema):
    """The stored state of a `ChannelMonitor`."""

    normal_low: float | None
    normal_high: float | None
    range_updated_at: float
    falling_peaks: tuple[ScorePeak, ...]
    rising_peaks: tuple[ScorePeak, ...]


class AdaptiveThreshold:
    """The score that an anomaly must exceed, learned from the room's episodes of the last four weeks."""

    def __init__(self, typical_count: int) -> None:
        """A score that `typical_count` episodes have reached is normal."""
        # Oldest first.
        self.peaks: list[ScorePeak] = []
        self._typical_count = typical_count

    def get_value(self, timestamp: float) -> float:
        """Return the threshold at `timestamp`. The current episode does not affect it."""
        scores = sorted(
            peak.score
            for peak in self.peaks
            if _EPISODE_SECONDS < timestamp - peak.timestamp < _PEAK_RETENTION_SECONDS
        )
        if len(scores) < self._typical_count:
            return 1.0
        return max(1.0, _THRESHOLD_MARGIN_FACTOR * scores[-self._typical_count])

    def add(self, timestamp: float, score: float) -> None:
        """Learn from `score`."""
        if score * _THRESHOLD_MARGIN_FACTOR <= 1:
            return
        score = min(score, _MAX_LEARNED_FACTOR * self.get_value(timestamp))
        if self.peaks and timestamp - (last := self.peaks[-1]).timestamp <= _EPISODE_SECONDS:
            self.peaks[-1] = ScorePeak(last.timestamp, max(last.score, score))
            return
        recent = [peak for peak in self.peaks if timestamp - peak.timestamp < _PEAK_RETENTION_SECONDS]
        highest = sorted(recent, key=lambda peak: peak.score)[1 - _MAX_PEAK_COUNT :]
        self.peaks = [*sorted(highest, key=lambda peak: peak.timestamp), ScorePeak(timestamp, score)]


class ChannelMonitor:
    """Detects anomalies of one quantity, whose values it reads from the history."""

    def __init__(self, channel: Channel, history: History, typical_count: int) -> None:
        self.channel = channel
        # The lower and upper bound, or None during the warm-up.
        self.normal_range: tuple[float, float] | None = None
        self._history = history
        self._range_updated_at = 0.0
        self._falling_threshold = AdaptiveThreshold(typical_count)
        self._rising_threshold = AdaptiveThreshold(typical_count)

    def step(self, frame: Frame, timestamp: float) -> Anomaly | None:
        """Process the history's newest frame, which ends at `timestamp`."""
        if timestamp - self._range_updated_at >= _RANGE_UPDATE_SECONDS:
            self.update_range(timestamp)
        previous, *recent = self._history.get_values(self.channel.quantity, HORIZON_STEPS + 1).tolist()
        if math.isnan(sum(recent)):
            return None
        change = recent[-1] - previous
        if abs(change) > _MIN_CHANGE_FRACTION * self.channel.min_error and (
            anomaly := self._detect_sudden_change(frame, is_rising=change > 0)
        ):
            return anomaly
        return self._detect_out_of_range(recent)

    def update_range(self, timestamp: float) -> None:
        """Set `normal_range` to the range that contains nearly all of the history."""
        values = self._history.get_values(self.channel.quantity)[:-HORIZON_STEPS]
        values = np.sort(values[np.isfinite(values)])
        tail = int(_RANGE_TAIL_FRACTION * len(values))
        is_warmed_up = len(values) >= _WARM_UP_ROW_COUNT
        self.normal_range = (float(values[tail]), float(values[-1 - tail])) if is_warmed_up else None
        self._range_updated_at = timestamp

    def export_state(self) -> ChannelMonitorState:
        """Return a copy of the state."""
        low, high = self.normal_range or (None, None)
        falling, rising = tuple(self._falling_threshold.peaks), tuple(self._rising_threshold.peaks)
        return ChannelMonitorState(low, high, self._range_updated_at, falling, rising)

    def restore_state(self, state: ChannelMonitorState) -> None:
        """Restore the result of `export_state`."""
        low, high = state.normal_low, state.normal_high
        self.normal_range = None if low is None or high is None else (low, high)
        self._range_updated_at = state.range_updated_at
        self._falling_threshold.peaks = list(state.falling_peaks)
        self._rising_threshold.peaks = list(state.rising_peaks)

    def _detect_sudden_change(self, frame: Frame, is_rising: bool) -> Anomaly | None:
        channel = self.channel
        if (kind := channel.rising_kind if is_rising else channel.falling_kind) is None:
            return None
        values = self._history.get_values(channel.quantity, CONTEXT_STEPS + HORIZON_STEPS)
        context, recent = values[:-HORIZON_STEPS], values[-HORIZON_STEPS:]
        sign, threshold = (1, self._rising_threshold) if is_rising else (-1, self._falling_threshold)
        # The frames before a slow sensor's next reading hold its old value, and cannot show the event.
        held_count = int((recent != context[-1]).argmax())
        scored = slice(held_count if held_count and self._is_slow_sensor() else 0, None)
        if sign * (recent[scored][0] - context[-1]) <= 0:
            return None
        if kind is EventKind.LIGHT and not _is_typically_dark(values):
            return None
        # One prediction covers all three frames, because a renewed one would follow the event.
        expected = predict_values(channel, context, frame.step_of_day - HORIZON_STEPS)
        score = float((sign * (recent - expected) / _ERROR_FRACTIONS)[scored].min()) / channel.min_error
        limit = max(threshold.get_value(frame.timestamp), 1.0 if self.normal_range else _WARM_UP_THRESHOLD)
        threshold.add(frame.timestamp, score)
        if score <= limit or recent[-1] < channel.min_ratio * expected[-1]:
            return None
        return Anomaly(kind, float(recent[-1]), float(expected[-1]))

    def _is_slow_sensor(self) -> bool:
        updates = self._history.get_update_flags(self.channel.quantity, _INTERVAL_WINDOW_STEPS)
        if updates.sum() <= _MIN_UPDATE_COUNT:
            # A value that stays at its minimum has no updates, so use the room's other quantities.
            columns = [
                self._history.get_update_flags(other.quantity, _INTERVAL_WINDOW_STEPS) for other in CHANNELS
            ]
            updates = np.any(columns, axis=0)
        intervals = np.diff(np.flatnonzero(updates))
        return len(intervals) >= _MIN_UPDATE_COUNT and bool((intervals == 1).mean() < _MAX_ADJACENT_FRACTION)

    def _detect_out_of_range(self, recent: list[float]) -> Anomaly | None:
        channel = self.channel
        if not self.normal_range or channel.rising_kind is EventKind.LIGHT:
            return None
        low, high = self.normal_range
        margin = max(_MARGIN_PER_MIN_ERROR * channel.min_error, _MARGIN_PER_WIDTH * (high - low))
        if min(recent) > max(high + margin, channel.min_ratio * high):
            return Anomaly(channel.rising_kind, recent[-1], high)
        if channel.falling_kind and max(recent) < low - margin:
            return Anomaly(channel.falling_kind, recent[-1], low)
        return None


def _is_typically_dark(lux: FloatArray) -> bool:
    """Return whether it was dark around this time of day on all but at most one of the last seven days."""
    rows = len(lux) - 1 - STEPS_PER_DAY * np.arange(1, 8)[:, None]
    maxima = lux[(rows + np.arange(-STEPS_PER_HOUR, STEPS_PER_HOUR + 1)).clip(0)].max(axis=1)
    maxima = maxima[np.isfinite(maxima)]
    return len(maxima) >= _MIN_DARK_DAY_COUNT and int((maxima > _MAX_DARK_LUX).sum()) <= 1
