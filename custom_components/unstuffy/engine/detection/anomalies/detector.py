"""Converts anomalies to events with a start and an end, and warns early of unusual CO₂."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.quantities import Quantity
from ...core.room_config import RoomConfig
from ...core.schema import Schema
from ...core.types import FloatArray
from ...core.units import VocKind
from ...timeseries.frame import STEP_SECONDS, STEPS_PER_HOUR, Frame
from ...timeseries.history import History
from .channels import CHANNELS, VOC_INDEX_MIN_ERROR
from .events import AirEvent, Anomalies, EventKind
from .monitor import Anomaly, ChannelMonitor, ChannelMonitorState
from .predictor import HORIZON_STEPS

# All constants are tuning parameters.
_RETENTION_SECONDS = 24 * 3600
_MAX_RETAINED_COUNT = 24
# A deviation that lasts longer becomes part of the normal range.
_MAX_EVENT_SECONDS = 4 * 3600
_COOLDOWN_SECONDS = 2 * 3600
# An event ends when its deviation has decayed to this fraction of the initial one.
_END_FRACTION = 0.5
_WARNING_MARGIN_PPM = 150
_AFFECTED_BY_AIRING = (Quantity.TEMPERATURE, Quantity.HUMIDITY)
_STEPS_AFTER_AIRING = STEPS_PER_HOUR // 2
_STEPS_BEFORE_AIRING = 2 * STEPS_PER_HOUR
# Relative humidity follows temperature, the recovery from an event is not another event, and an early
# warning is too late after a surge.
_SUPPRESSED_BY = {
    EventKind.DAMP: (EventKind.COLD, EventKind.DRY),
    EventKind.DRY: (EventKind.COLD, EventKind.HEAT, EventKind.DAMP),
    EventKind.COLD: (EventKind.HEAT,),
    EventKind.HEAT: (EventKind.COLD,),
    EventKind.CO2_AHEAD: (EventKind.CO2_SURGE,),
}


@dataclass(frozen=True)
class AirEventState(Schema):
    """The stored form of an `AirEvent`."""

    kind: EventKind
    quantity: Quantity
    start: float
    value: float
    expected: float
    end: float | None


@dataclass(frozen=True)
class AnomalyDetectorState(Schema):
    """The stored state of an `AnomalyDetector`."""

    monitors: dict[Quantity, ChannelMonitorState]
    events: tuple[AirEventState, ...]
    high_forecast_count: int
    last_airing_at: float


class AnomalyDetector:
    """Detects air events in the readings of a room's working sensors."""

    def __init__(self, config: RoomConfig, history: History) -> None:
        self._co2_limit_ppm = config.co2_limit_ppm
        self._history = history
        self._monitors: dict[Quantity, ChannelMonitor] = {}
        channels = [channel for channel in CHANNELS if channel.quantity in config.measured_quantities]
        # With more kinds of sensor, each gets a higher threshold, so that the total alert rate is similar.
        typical_count = max(3, 8 - len({channel.rising_kind for channel in channels}))
        for channel in channels:
            is_index = channel.quantity is Quantity.VOC and config.voc_kind is VocKind.INDEX
            scaled = replace(channel, min_error=VOC_INDEX_MIN_ERROR) if is_index else channel
            self._monitors[channel.quantity] = ChannelMonitor(scaled, history, typical_count)
        self._events: list[AirEvent] = []
        # The number of consecutive steps whose forecast exceeded the normal range.
        self._high_forecast_count = 0
        self._last_airing_at = 0.0

    def step(self, frame: Frame, co2_forecast: FloatArray | None, is_airing: bool = False) -> Anomalies:
        """Process the history's newest frame.

        `co2_forecast` is the median forecast of the previous step in ppm, or None without a reliable one.
        `is_airing` means that a window is open as advised.
        """
        timestamp = frame.timestamp
        if is_airing:
            self._last_airing_at = timestamp
        warning = self._detect_high_forecast(frame, co2_forecast)
        self._events = [
            self._update_event(event, frame) if event.end is None else event
            for event in self._events[-_MAX_RETAINED_COUNT:]
            if event.end is None or timestamp - event.end < _RETENTION_SECONDS
        ]
        previous_count = len(self._events)
        for quantity, monitor in self._monitors.items():
            anomaly = monitor.step(frame, timestamp) if quantity in frame.means else None
            if anomaly and not self._is_caused_by_airing(quantity, anomaly, frame):
                self._add_event(quantity, anomaly, timestamp, start=timestamp - HORIZON_STEPS * STEP_SECONDS)
        if cooling := self._detect_cooling_after_airing(timestamp):
            self._add_event(Quantity.TEMPERATURE, cooling, timestamp, start=self._last_airing_at)
        if warning:
            self._add_event(Quantity.CO2, warning, timestamp, start=timestamp)
        events = tuple(self._events)
        active = tuple(event for event in events if event.end is None)
        return Anomalies(active, events[previous_count:], events[-_MAX_RETAINED_COUNT:])

    def export_state(self) -> AnomalyDetectorState:
        """Return a copy of the state."""
        return AnomalyDetectorState(
            monitors={quantity: monitor.export_state() for quantity, monitor in self._monitors.items()},
            events=tuple(
                AirEventState(event.kind, event.quantity, event.start, event.value, event.expected, event.end)
                for event in self._events
            ),
            high_forecast_count=self._high_forecast_count,
            last_airing_at=self._last_airing_at,
        )

    def restore_state(self, state: AnomalyDetectorState) -> None:
        """Restore the state of the quantities that are still measured."""
        for quantity in self._monitors.keys() & state.monitors.keys():
            self._monitors[quantity].restore_state(state.monitors[quantity])
        self._events = [
            replace(AirEvent.create(old.kind, old.quantity, old.start, old.value, old.expected), end=old.end)
            for old in state.events
            if old.quantity in self._monitors
        ]
        self._high_forecast_count, self._last_airing_at = state.high_forecast_count, state.last_airing_at

    def _count_steps_since_airing(self, timestamp: float) -> int:
        return round((timestamp - self._last_airing_at) / STEP_SECONDS)

    def _is_caused_by_airing(self, quantity: Quantity, anomaly: Anomaly, frame: Frame) -> bool:
        is_recent = self._count_steps_since_airing(frame.timestamp) <= _STEPS_AFTER_AIRING
        if quantity not in _AFFECTED_BY_AIRING or not is_recent:
            return False
        if anomaly.kind is not EventKind.HEAT:
            return True
        # Airing cannot raise the temperature above both its earlier value and the outdoor temperature.
        earlier = self._history.get_values(quantity, _STEPS_BEFORE_AIRING)[:-HORIZON_STEPS]
        maximum = np.fmax.reduce(earlier, initial=frame.means.get(Quantity.OUTDOOR_TEMPERATURE, -np.inf))
        return bool(anomaly.value <= maximum + self._monitors[quantity].channel.min_error)

    def _detect_cooling_after_airing(self, timestamp: float) -> Anomaly | None:
        """Detect a temperature that continues to fall after an airing, as with a window left open."""
        monitor = self._monitors.get(Quantity.TEMPERATURE)
        if not monitor or self._count_steps_since_airing(timestamp) != _STEPS_AFTER_AIRING:
            return None
        # The period starts one step after the airing, because the sensor lags.
        first, *_, last = self._history.get_values(Quantity.TEMPERATURE, _STEPS_AFTER_AIRING).tolist()
        return Anomaly(EventKind.COLD, last, first) if first - last > monitor.channel.min_error else None

    def _add_event(self, quantity: Quantity, anomaly: Anomaly, timestamp: float, start: float) -> None:
        suppressing_kinds = (anomaly.kind, *_SUPPRESSED_BY.get(anomaly.kind, ()))
        if not any(
            event.kind in suppressing_kinds and timestamp - (event.end or timestamp) < _COOLDOWN_SECONDS
            for event in self._events
        ):
            self._events.append(
                AirEvent.create(anomaly.kind, quantity, start, anomaly.value, anomaly.expected)
            )

    def _update_event(self, event: AirEvent, frame: Frame) -> AirEvent:
        timestamp, value = frame.timestamp, frame.means.get(event.quantity)
        if timestamp - event.start >= _MAX_EVENT_SECONDS:
            self._monitors[event.quantity].update_range(timestamp)
            return replace(event, end=event.start + _MAX_EVENT_SECONDS)
        if event.kind is EventKind.CO2_AHEAD:
            has_ended = not self._high_forecast_count
        else:
            initial_deviation = event.value - event.expected
            has_ended = value is None or (value - event.expected) / initial_deviation < _END_FRACTION
        return replace(event, end=timestamp) if has_ended else event

    def _detect_high_forecast(self, frame: Frame, co2_forecast: FloatArray | None) -> Anomaly | None:
        ppm, monitor = frame.means.get(Quantity.CO2), self._monitors.get(Quantity.CO2)
        if ppm is None or co2_forecast is None or not (monitor and monitor.normal_range):
            self._high_forecast_count = 0
            return None
        normal_high, peak = monitor.normal_range[1], float(co2_forecast[:STEPS_PER_HOUR].max())
        is_high = peak > max(normal_high + _WARNING_MARGIN_PPM, self._co2_limit_ppm)
        self._high_forecast_count = self._high_forecast_count + 1 if is_high else 0
        is_confirmed = self._high_forecast_count > 1 and peak > ppm + _WARNING_MARGIN_PPM
        return Anomaly(EventKind.CO2_AHEAD, peak, normal_high) if is_confirmed else None
