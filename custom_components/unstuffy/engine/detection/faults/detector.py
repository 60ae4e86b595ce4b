"""Detects the faults of all sensors of a room."""

from ...core.quantities import Quantity
from ...core.room_config import RoomConfig
from ...timeseries.frame import STEP_SECONDS, STEPS_PER_DAY, Frame
from ...timeseries.history import History
from .co2_monitor import Co2SensorMonitor
from .monitor import FAULT_THRESHOLDS, SensorMonitor
from .sensor_faults import FaultKind, Faults
from .state import FaultDetectorState

# These do not depend on a sensor's statistics, so they would be detected again right after being cleared.
_SUPPRESSIBLE_KINDS = (FaultKind.LOW_FLOOR, FaultKind.ECO2)


class FaultDetector:
    """Monitors each measured quantity, and removes a faulty sensor's readings from the history."""

    def __init__(self, config: RoomConfig, history: History) -> None:
        self._config = config
        self._history = history
        self._suppressed_kinds: set[FaultKind] = set()
        self._monitors = {
            quantity: self._create_monitor(quantity)
            for quantity in FAULT_THRESHOLDS
            if quantity in config.measured_quantities
        }
        self._faults = Faults()

    def step(self, measured: Frame) -> Faults:
        """Process a frame before it is appended to the history, and return the active faults."""
        kinds, since = {}, {}
        previous = self._faults.since
        for quantity, monitor in self._monitors.items():
            if fault := monitor.step(measured):
                kinds[quantity], since[quantity] = fault.kind, previous.get(quantity, measured.timestamp)
                if quantity not in previous:
                    self._clear_history(quantity, fault.onset)
        if kinds or previous:
            self._faults = Faults(kinds, since, frozenset(kinds.keys() - previous.keys()))
        return self._faults

    def clear_faults(self) -> Faults:
        """Clear all active faults, and reset the statistics of the affected sensors."""
        for quantity, kind in self._faults.kinds.items():
            if kind in _SUPPRESSIBLE_KINDS:
                self._suppressed_kinds.add(kind)
            self._monitors[quantity] = self._create_monitor(quantity)
        self._faults = Faults()
        return self._faults

    def inherit(self, previous: FaultDetector) -> None:
        """Copy the kinds of fault that the user has dismissed, since a history does not contain them."""
        self._suppressed_kinds.update(previous._suppressed_kinds)
        if self._suppressed_kinds.intersection(self._faults.kinds.values()):
            self.clear_faults()

    def export_state(self) -> FaultDetectorState:
        """Return a copy of the state."""
        return FaultDetectorState(
            monitors={quantity: monitor.export_state() for quantity, monitor in self._monitors.items()},
            suppressed_kinds=tuple(sorted(self._suppressed_kinds)),
            active_kinds=dict(self._faults.kinds),
            active_since=dict(self._faults.since),
        )

    def restore_state(self, state: FaultDetectorState) -> None:
        """Restore the state of the quantities that are still measured."""
        self._suppressed_kinds.update(state.suppressed_kinds)
        for quantity in self._monitors.keys() & state.monitors.keys():
            self._monitors[quantity].restore_state(state.monitors[quantity])
        faulty = [quantity for quantity in self._monitors if quantity in state.active_kinds]
        self._faults = Faults(
            {quantity: state.active_kinds[quantity] for quantity in faulty},
            {quantity: state.active_since[quantity] for quantity in faulty},
        )

    def _create_monitor(self, quantity: Quantity) -> SensorMonitor:
        if quantity is Quantity.CO2:
            generation_rate = self._config.type_defaults.people * self._config.ppm_per_person_hour
            return Co2SensorMonitor(self._suppressed_kinds, generation_rate)
        return SensorMonitor(quantity)

    def _clear_history(self, quantity: Quantity, onset: float) -> None:
        if (end := self._history.end) is not None and end >= onset:
            self._history.clear_values(quantity, min(round((end - onset) / STEP_SECONDS) + 1, STEPS_PER_DAY))
