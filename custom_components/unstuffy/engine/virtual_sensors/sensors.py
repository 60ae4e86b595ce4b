"""The virtual sensor stage of a room: estimates of CO₂, PM2.5 and VOC."""

from dataclasses import dataclass, replace
from itertools import compress

from ..core.errors import UnstuffyError
from ..core.quantities import Quantity
from ..core.room_config import RoomConfig
from ..core.units import VocKind
from ..i18n.messages import MessageKey
from ..physics.airflows import AirChangeRates
from ..timeseries.frame import STEP_SECONDS, STEPS_PER_DAY, Frame
from ..timeseries.history import History
from .estimator import PollutantEstimator
from .features import build_frame_features, build_training_set, create_bundled_lstm
from .occupancy import OccupancyModel
from .readings import POLLUTANTS, Prediction, ValidationStatus, VirtualReadings
from .regression import RegressionModel
from .signals import SIGNALS, SignalSmoother, get_signal_mask
from .state import VirtualSensorsState
from .user_model import UserModel

# A token bucket limits the CPU time that intermittent inputs can cause, since each new input set needs a fit.
_FIT_TOKENS_PER_DAY, _MAX_FIT_TOKENS = 2.5, 8.0
_STATUS_RANKS = {
    ValidationStatus.NO_BETTER_THAN_TYPICAL: 0,
    ValidationStatus.UNVERIFIED: 1,
    ValidationStatus.VERIFIED: 2,
}

MISSING_INPUTS = MessageKey("virtual_sensors.missing_inputs")
VOC_KIND_MISMATCH = MessageKey("virtual_sensors.voc_kind_mismatch")
NO_MODELS_TO_IMPORT = MessageKey("virtual_sensors.no_models_to_import")
NO_IMPORTED_MODELS = MessageKey("virtual_sensors.no_imported_models")


@dataclass(frozen=True)
class ExportedModels:
    """A room's verified models, for use in a similar room."""

    models: dict[Quantity, list[RegressionModel]]
    voc_kind: VocKind


class VirtualSensors:
    """Learns from a room's pollutant sensors while they report, and replaces them when they do not."""

    def __init__(self, config: RoomConfig, history: History) -> None:
        # Inputs from the same device as the pollutant sensors. They are ignored while that device reports,
        # so that the estimates and their metrics show the accuracy after its removal.
        self.meter_inputs: frozenset[Quantity] = frozenset()
        self._config = config
        self._history = history
        self._voc_kind = config.voc_kind
        self._smoother = SignalSmoother()
        self._lstm = create_bundled_lstm()
        self._occupancy_model = OccupancyModel(config)
        self._estimators = {pollutant: PollutantEstimator(pollutant, history) for pollutant in POLLUTANTS}
        self._user_model: UserModel | None = None
        self._last_timestamp: float | None = None
        self._fit_tokens = _MAX_FIT_TOKENS

    @property
    def pollutants(self) -> frozenset[Quantity]:
        """The pollutants with a learned, imported or user-trained model."""
        pollutants = frozenset(name for name, estimator in self._estimators.items() if estimator.can_estimate)
        return pollutants | self._user_model.pollutants if self._user_model else pollutants

    @property
    def voc_kind(self) -> VocKind:
        """The kind of the VOC estimate, which persists after the room's VOC source is removed."""
        model = self._user_model
        return model.metadata.voc_kind if model and Quantity.VOC in model.pollutants else self._voc_kind

    def step(self, frame: Frame, rates: AirChangeRates) -> VirtualReadings:
        """Process `frame`, which must be the last one in the history."""
        previous_timestamp, self._last_timestamp = self._last_timestamp or frame.timestamp, frame.timestamp
        # A clock that was set back counts as one step.
        elapsed_steps = max(round((frame.timestamp - previous_timestamp) / STEP_SECONDS), 1)
        self._fit_tokens = min(
            self._fit_tokens + elapsed_steps * _FIT_TOKENS_PER_DAY / STEPS_PER_DAY, _MAX_FIT_TOKENS
        )
        predictions = self._step_estimators(frame, elapsed_steps)
        if Quantity.CO2 not in predictions and (
            co2 := self._occupancy_model.step(frame, elapsed_steps, rates)
        ):
            predictions[Quantity.CO2] = co2
        if self._user_model:
            for pollutant, prediction in self._user_model.step(frame, elapsed_steps, self._history).items():
                predictions[pollutant] = max(
                    prediction, predictions.get(pollutant, prediction), key=_rank_prediction
                )
        return VirtualReadings(
            {pollutant: estimate for pollutant, (estimate, _) in predictions.items()},
            {
                pollutant: estimate.value
                for pollutant, (estimate, provenance) in predictions.items()
                if provenance.status is ValidationStatus.VERIFIED
            },
            {pollutant: provenance for pollutant, (_, provenance) in predictions.items()},
        )

    def set_user_model(self, model: UserModel | None) -> None:
        """Replace the user-trained model. Raises `UnstuffyError` if it does not suit the room."""
        if model:
            if missing_inputs := model.inputs - self._config.measured_quantities:
                raise UnstuffyError(MISSING_INPUTS(inputs=", ".join(sorted(missing_inputs))))
            has_voc = (
                Quantity.VOC in self._config.measured_quantities or self._estimators[Quantity.VOC].models
            )
            if Quantity.VOC in model.pollutants and has_voc and model.metadata.voc_kind != self._voc_kind:
                raise UnstuffyError(VOC_KIND_MISMATCH(model=model.metadata.voc_kind, room=self._voc_kind))
        self._user_model = model

    def inherit(self, previous: VirtualSensors) -> None:
        """After relearning from a history, keep the models of `previous` that had more readings."""
        for pollutant, estimator in self._estimators.items():
            old = previous._estimators[pollutant]
            if old.models and all(model.metrics.day_count < old.required_days for model in estimator.models):
                estimator.restore_state(old.export_state())
                if pollutant is Quantity.VOC:
                    self._voc_kind = previous._voc_kind

    def export_models(self) -> ExportedModels:
        """Return the models of each pollutant for which one was verified in this room."""
        models = {
            pollutant: list(estimator.models)
            for pollutant, estimator in self._estimators.items()
            if not estimator.is_imported
            and any(model.metrics.status is ValidationStatus.VERIFIED for model in estimator.models)
        }
        return ExportedModels(models, self._voc_kind)

    def import_models(self, exported: ExportedModels) -> list[Quantity]:
        """Use another room's models for the pollutants that this one has not learned, and return those."""
        pollutants = [
            pollutant
            for pollutant in exported.models
            if pollutant not in self._config.measured_quantities
            and not (pollutant is Quantity.VOC and self._user_model and exported.voc_kind != self.voc_kind)
            and (self._estimators[pollutant].is_imported or not self._estimators[pollutant].models)
        ]
        if not pollutants:
            raise UnstuffyError(NO_MODELS_TO_IMPORT())
        for pollutant in pollutants:
            self._estimators[pollutant].set_models(list(exported.models[pollutant]), is_imported=True)
        if Quantity.VOC in pollutants:
            self._voc_kind = exported.voc_kind
        return pollutants

    def remove_imported_models(self) -> None:
        """Discard the models of another room. Raises `UnstuffyError` if there are none."""
        if not (
            estimators := [estimator for estimator in self._estimators.values() if estimator.is_imported]
        ):
            raise UnstuffyError(NO_IMPORTED_MODELS())
        for estimator in estimators:
            estimator.set_models([])

    def discard_recent(self, quantities: frozenset[Quantity], step_count: int) -> None:
        """Discard the last `step_count` steps of `quantities`, and the models fitted to them."""
        for quantity in quantities:
            self._history.clear_values(quantity, step_count)
        for pollutant in quantities.intersection(POLLUTANTS):
            self._estimators[pollutant].discard_recent(step_count)
        self._fit_tokens = _MAX_FIT_TOKENS

    def export_state(self) -> VirtualSensorsState:
        """Return a copy of the state, without the user-trained model."""
        return VirtualSensorsState(
            last_timestamp=self._last_timestamp,
            fit_tokens=self._fit_tokens,
            voc_kind=self._voc_kind,
            smoother=self._smoother.export_state(),
            lstm_state=self._lstm.state.copy(),
            occupancy_model=self._occupancy_model.export_state(),
            estimators={name: estimator.export_state() for name, estimator in self._estimators.items()},
        )

    def restore_state(self, state: VirtualSensorsState) -> None:
        """Restore the result of `export_state`. VOC data is discarded if the room's VOC kind has changed."""
        self._last_timestamp, self._fit_tokens = state.last_timestamp, state.fit_tokens
        self._smoother.restore_state(state.smoother)
        self._lstm.restore_state(state.lstm_state)
        self._occupancy_model.restore_state(state.occupancy_model)
        for pollutant, estimator_state in state.estimators.items():
            self._estimators[pollutant].restore_state(estimator_state)
        if Quantity.VOC not in self._config.measured_quantities:
            self._voc_kind = state.voc_kind
        elif state.voc_kind != self._voc_kind:
            self._history.clear_values(Quantity.VOC)
            self._estimators[Quantity.VOC].set_models([])

    def _step_estimators(self, frame: Frame, elapsed_steps: int) -> dict[Quantity, Prediction]:
        smoothed = self._smoother.step(frame, elapsed_steps)
        inputs = frozenset(signal.quantity for signal in compress(SIGNALS, smoothed.is_available.tolist()))
        if self.meter_inputs and all(
            pollutant in frame.means for pollutant, estimator in self._estimators.items() if estimator.models
        ):
            inputs -= self.meter_inputs
        for estimator in self._estimators.values():
            estimator.start_step(elapsed_steps)
        if self._fit_tokens >= 1:
            self._fit_models(frame, inputs)
        if due_estimators := [
            estimator for estimator in self._estimators.values() if estimator.is_update_due(frame)
        ]:
            if self.meter_inputs:
                smoothed = replace(smoothed, is_available=smoothed.is_available & get_signal_mask(inputs))
            features = build_frame_features(frame, smoothed, self._lstm)
            for estimator in due_estimators:
                estimator.update_estimate(frame, features, inputs)
        return {
            pollutant: prediction
            for pollutant, estimator in self._estimators.items()
            if (prediction := estimator.finish_step(frame, inputs))
        }

    def _fit_models(self, frame: Frame, inputs: frozenset[Quantity]) -> None:
        """Build at most one training set, and fit all estimators that request its inputs."""
        requests = {
            estimator: estimator.find_inputs_to_fit(frame, inputs) for estimator in self._estimators.values()
        }
        if (
            selected := next((request for request in requests.values() if request is not None), None)
        ) is None:
            return
        self._fit_tokens -= 1
        training_set = build_training_set(self._history, selected)
        for estimator, request in requests.items():
            if request == selected:
                estimator.fit(training_set, inputs)


def _rank_prediction(prediction: Prediction) -> int:
    _, provenance = prediction
    return _STATUS_RANKS[provenance.status]
