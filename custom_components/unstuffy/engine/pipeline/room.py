"""The pipeline that turns a frame into a room's state."""

import copy
from dataclasses import dataclass, replace

from ..core.quantities import Quantity
from ..core.room_config import RoomConfig
from ..core.schema import Schema
from ..detection.anomalies.detector import AnomalyDetector, AnomalyDetectorState
from ..detection.faults.detector import FaultDetector
from ..detection.faults.state import FaultDetectorState
from ..estimation.estimator import RoomEstimator
from ..estimation.state import EstimatorState
from ..forecast.forecaster import Forecaster, ForecasterState
from ..planning.advice import Action
from ..planning.advisor import Advisor
from ..planning.state import AdvisorState
from ..risk.tracker import RiskTracker, RiskTrackerState
from ..timeseries.frame import Frame
from ..timeseries.history import History, HistoryState
from ..virtual_sensors.sensors import VirtualSensors
from ..virtual_sensors.state import VirtualSensorsState
from .aggregates import AggregatesState, DailyAggregates
from .state import RoomState


@dataclass(frozen=True)
class StoredRoom(Schema):
    """The stored state of a `Room`, by stage."""

    history: HistoryState
    faults: FaultDetectorState
    virtual_sensors: VirtualSensorsState
    anomalies: AnomalyDetectorState
    estimation: EstimatorState
    forecast: ForecasterState
    risk: RiskTrackerState
    planning: AdvisorState
    aggregates: AggregatesState


class Room:
    """A room's history and models. It is not thread-safe: use it from one thread at a time."""

    def __init__(self, spec: RoomConfig) -> None:
        self.spec = spec
        self.state: RoomState | None = None
        self.history = History()
        self.fault_detector = FaultDetector(spec, self.history)
        self.virtual_sensors = VirtualSensors(spec, self.history)
        self.anomaly_detector = AnomalyDetector(spec, self.history)
        self.estimator = RoomEstimator(spec, self.history)
        self.forecaster = Forecaster(spec, self.history)
        self.risk_tracker = RiskTracker(spec)
        self.advisor = Advisor(spec, self.history)
        self.aggregates = DailyAggregates(spec)

    def step(self, measured: Frame) -> RoomState:
        """Run all stages on a frame that is later than the history, and return the new state."""
        faults = self.fault_detector.step(measured)
        valid = measured.drop_quantities(faults.quantities)
        self.history.append(valid)
        virtual = self.virtual_sensors.step(valid, self.estimator.airflows)
        is_airing = self.state is not None and self.state.advice.action is Action.KEEP_OPEN
        forecast = self.state.forecast if self.state else None
        co2_forecast = forecast.median if forecast and not forecast.is_unreliable else None
        anomalies = self.anomaly_detector.step(valid, co2_forecast, is_airing)
        frame = valid.with_estimates(virtual.fallback_values)
        estimate = self.estimator.step(frame)
        forecast = self.forecaster.step(frame, measured, estimate)
        risk = self.risk_tracker.step(frame, estimate)
        advice = self.advisor.step(frame, estimate, forecast, risk)
        self.state = RoomState(
            measured,
            frame,
            faults,
            virtual,
            anomalies,
            estimate,
            forecast,
            risk,
            advice,
            self.advisor.context,
        )
        self.aggregates.add_step(self.state, self.advisor.preferences)
        return self.state

    def preview(self, frame: Frame) -> None:
        """Set `state` to the result of a step with `frame`, without learning from it."""
        self.state = copy.deepcopy(self).step(frame)

    def update_advice(self, partial: Frame) -> RoomState | None:
        """Update the advice between steps from an incomplete frame, without learning from it."""
        if (state := self.state) is None:
            return None
        frame = partial.drop_quantities(state.faults.quantities).with_estimates(state.virtual.fallback_values)
        advice = self.advisor.update_advice(frame, state.estimate, state.forecast, state.risk)
        self.state = replace(
            state, measured=partial, frame=frame, advice=advice, context=self.advisor.context
        )
        return self.state

    def rescale(self, quantity: Quantity, slope: float, intercept: float, since: float) -> None:
        """Apply a changed sensor correction to the history of `quantity` after the timestamp `since`."""
        self.history.rescale(quantity, slope, intercept, since)
        if quantity is Quantity.CO2:
            self.estimator.reset_baseline()

    def inherit(self, previous: Room) -> None:
        """Copy from `previous` what cannot be relearned from a history, such as the user's input."""
        self.fault_detector.inherit(previous.fault_detector)
        self.virtual_sensors.inherit(previous.virtual_sensors)
        self.estimator.copy_calibrations(previous.estimator)

    def export_state(self) -> StoredRoom:
        """Return a copy of the history and of the state of all stages."""
        return StoredRoom(
            history=self.history.export_state(),
            faults=self.fault_detector.export_state(),
            virtual_sensors=self.virtual_sensors.export_state(),
            anomalies=self.anomaly_detector.export_state(),
            estimation=self.estimator.export_state(),
            forecast=self.forecaster.export_state(),
            risk=self.risk_tracker.export_state(),
            planning=self.advisor.export_state(),
            aggregates=self.aggregates.export_state(),
        )

    def restore_state(self, state: StoredRoom) -> None:
        """Restore the result of `export_state`, which may be from a different configuration."""
        self.history.restore_state(state.history)
        self.fault_detector.restore_state(state.faults)
        self.virtual_sensors.restore_state(state.virtual_sensors)
        self.anomaly_detector.restore_state(state.anomalies)
        self.estimator.restore_state(state.estimation)
        self.forecaster.restore_state(state.forecast)
        self.risk_tracker.restore_state(state.risk)
        self.advisor.restore_state(state.planning)
        self.aggregates.restore_state(state.aggregates)
