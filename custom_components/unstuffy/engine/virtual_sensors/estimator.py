"""Manages a room's regression models of one pollutant: which one to use, and when to fit another.

All constants are tuning parameters.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..core.quantities import Quantity
from ..core.types import Estimate
from ..timeseries.frame import STEP_HOURS, STEPS_PER_DAY, STEPS_PER_HOUR, Frame
from ..timeseries.history import History
from .features import SAMPLES_PER_DAY, FeatureSet, TrainingSet, get_targets, is_sample_frame
from .readings import ModelOrigin, Prediction, Provenance
from .regression import DRIFT_TIME_CONSTANT_HOURS, MIN_TRAINING_DAYS, RegressionModel, fit_model
from .signals import STEPS_PER_SAMPLE
from .state import EstimateState, PollutantEstimatorState

_MAX_MODEL_COUNT = 4
# A model is refitted once the number of readings has grown by this fraction, within these bounds.
_REFIT_GROWTH, _MIN_REFIT_STEPS, _MAX_REFIT_STEPS = 0.3, STEPS_PER_DAY // 4, 4 * STEPS_PER_DAY
# A new model needs this fraction of the days of the best existing one, but never more than this many.
_REQUIRED_DAY_FRACTION, _MAX_REQUIRED_DAYS = 0.7, 7
# The steps without a new reading after which a sensor counts as stale, and as removed.
_STALE_STEPS, _REMOVED_STEPS = 6, 12 * STEPS_PER_HOUR
# Inputs that usually come from the same device as the pollutant.
_COLOCATED_INPUTS = frozenset({Quantity.TEMPERATURE, Quantity.HUMIDITY})
# The steps between estimates without a sensor. Only CO₂ responds to the inputs within minutes.
_UPDATE_INTERVAL_STEPS = {Quantity.CO2: 1, Quantity.PM25: 3, Quantity.VOC: 3}

# The fraction of a bias that persists. PM2.5 follows the weather, which changes more slowly than occupancy.
_PERSISTENT_BIAS_FRACTION = {Quantity.CO2: 0.6, Quantity.PM25: 1.0, Quantity.VOC: 0.6}
# A larger bias, as a score, indicates a transient event.
_MAX_PERSISTENT_BIAS = 1.5
_BIAS_TIME_CONSTANT_HOURS, _TRANSIENT_TIME_CONSTANT_HOURS = 8.0, 2.0
_BIAS_SMOOTHING_FACTOR = -math.expm1(-STEPS_PER_SAMPLE * STEP_HOURS / _BIAS_TIME_CONSTANT_HOURS)


@dataclass(slots=True)
class BiasCorrection:
    """Extrapolates a model's recent residuals, as scores, into the time after the sensor's last reading."""

    bias: float = 0.0
    # The residual of the last reading. It is None while the sensor reports.
    last_residual: float | None = None

    def add_residual(self, residual: float) -> None:
        """Update the moving average with one sample."""
        self.bias += _BIAS_SMOOTHING_FACTOR * (residual - self.bias)

    def compute_offset(self, pollutant: Quantity, elapsed_steps: int) -> float:
        """Return the correction of a score at `elapsed_steps` after the last reading."""
        hours = elapsed_steps * STEP_HOURS
        persistent = (
            _PERSISTENT_BIAS_FRACTION[pollutant]
            * _MAX_PERSISTENT_BIAS
            * math.tanh(self.bias / _MAX_PERSISTENT_BIAS)
        )
        transient = 0.0 if self.last_residual is None else self.last_residual - persistent
        persistent_decay = math.exp(-hours / DRIFT_TIME_CONSTANT_HOURS[pollutant])
        return persistent * persistent_decay + transient * math.exp(-hours / _TRANSIENT_TIME_CONSTANT_HOURS)


class PollutantEstimator:
    """Estimates one pollutant with the model that best matches the available inputs."""

    def __init__(self, pollutant: Quantity, history: History) -> None:
        self._pollutant = pollutant
        self._history = history
        self._reading_count = 0
        self._steps_since_reading = 0
        self.set_models([])

    @property
    def can_estimate(self) -> bool:
        """Whether it has a model, or enough readings to fit one."""
        return bool(self.models) or self._has_enough_history()

    @property
    def required_days(self) -> float:
        """The days of readings that a new model needs."""
        best_days = (
            0 if self.is_imported else max((model.metrics.day_count for model in self.models), default=0)
        )
        return max(MIN_TRAINING_DAYS, min(_REQUIRED_DAY_FRACTION * best_days, _MAX_REQUIRED_DAYS))

    def set_models(self, models: list[RegressionModel], is_imported: bool = False) -> None:
        """Replace all models, and reset the estimate. `is_imported` marks them as another room's."""
        # Ordered from the least to the most recently used.
        self.models, self.is_imported = models, is_imported
        self._correction = BiasCorrection()
        self._estimate: Estimate | None = None

    def start_step(self, elapsed_steps: int) -> None:
        """Advance the time to a new frame."""
        self._steps_since_reading += elapsed_steps

    def find_inputs_to_fit(self, frame: Frame, inputs: frozenset[Quantity]) -> frozenset[Quantity] | None:
        """Return the input set of a missing or outdated model, if the history is long enough to fit one."""
        if not self._reading_count:
            return None
        is_measured = self._pollutant in frame.means
        candidates = [inputs]
        if not is_measured and self._steps_since_reading >= _REMOVED_STEPS:
            # Fit fallback models while the readings are still in the history, since any input may fail later.
            candidates += [inputs - _COLOCATED_INPUTS, frozenset()]
        max_age = (
            min(max(_REFIT_GROWTH * self._reading_count, _MIN_REFIT_STEPS), _MAX_REFIT_STEPS)
            if is_measured
            else _MIN_REFIT_STEPS
        )
        own_models = [] if self.is_imported else self.models
        fitted = [
            model.available_inputs
            for model in own_models
            if self._reading_count - model.reading_count < max_age
        ]
        missing = next((candidate for candidate in candidates if candidate not in fitted), None)
        return missing if missing is not None and self._has_enough_history() else None

    def fit(self, training_set: TrainingSet, inputs: frozenset[Quantity]) -> None:
        """Fit a model to `training_set`, whose inputs are the currently available `inputs` or a subset."""
        model, drift = fit_model(training_set, self._pollutant, get_targets(self._history, self._pollutant))
        own_models = [] if self.is_imported else self.models
        retained = [other for other in own_models if other.available_inputs != model.available_inputs]
        if len(retained) >= _MAX_MODEL_COUNT:
            # The model without inputs is the final fallback, so it is never evicted.
            retained.pop(0 if retained[0].available_inputs else 1)
        self.models, self.is_imported = [*retained, replace(model, reading_count=self._reading_count)], False
        self._estimate = None
        if training_set.inputs == inputs:
            self._correction.bias = drift

    def is_update_due(self, frame: Frame) -> bool:
        """Return whether to update the estimate. While the sensor reports, that is every half hour."""
        if not self.models:
            return False
        if self._estimate is None or is_sample_frame(frame):
            return True
        return self._is_sensor_missing(frame) and (
            self._correction.last_residual is None
            or not frame.step_of_day % _UPDATE_INTERVAL_STEPS[self._pollutant]
        )

    def update_estimate(self, frame: Frame, features: FeatureSet, inputs: frozenset[Quantity]) -> None:
        """Compute a new estimate. The bias correction is applied only while the sensor is missing."""
        index = max(range(len(self.models)), key=lambda index: _rank_model(self.models[index], inputs))
        self.models.append(model := self.models.pop(index))
        score = model.predict_score(features)
        if self._is_sensor_missing(frame):
            if self._correction.last_residual is None:
                self._correction.last_residual = self._compute_last_residual(model, score)
            score += self._correction.compute_offset(self._pollutant, self._steps_since_reading)
        elif is_sample_frame(frame):
            self._correction.add_residual(
                float(model.transform.to_score(frame.means[self._pollutant])) - score
            )
        self._estimate = model.interval.create_estimate(self._pollutant, model.transform.to_reading(score))

    def finish_step(self, frame: Frame, inputs: frozenset[Quantity]) -> Prediction | None:
        """Count the reading in `frame`, and return the current estimate, if there is one."""
        if self._pollutant in frame.means:
            self._reading_count += 1
            if self._pollutant in frame.updated_quantities:
                self._steps_since_reading, self._correction.last_residual = 0, None
        if self._estimate is None:
            return None
        model = self.models[-1]
        metrics = model.metrics if model.used_inputs <= inputs and not self.is_imported else None
        origin = ModelOrigin.SIMILAR_ROOM if self.is_imported else ModelOrigin.LEARNED
        return self._estimate, Provenance(origin, model.used_inputs & inputs, metrics)

    def discard_recent(self, step_count: int) -> None:
        """Discard the models that were fitted to readings from the last `step_count` steps."""
        self._reading_count = max(self._reading_count - max(step_count - self._steps_since_reading, 0), 0)
        self._steps_since_reading = max(self._steps_since_reading, step_count)
        if not self.is_imported:
            self.set_models([model for model in self.models if model.reading_count <= self._reading_count])

    def export_state(self) -> PollutantEstimatorState:
        """Return a copy of the state."""
        estimate = self._estimate
        return PollutantEstimatorState(
            models=[model.export_state() for model in self.models],
            is_imported=self.is_imported,
            reading_count=self._reading_count,
            steps_since_reading=self._steps_since_reading,
            bias=self._correction.bias,
            last_residual=self._correction.last_residual,
            estimate=EstimateState(estimate.value, estimate.low, estimate.high) if estimate else None,
        )

    def restore_state(self, state: PollutantEstimatorState) -> None:
        """Restore the result of `export_state`."""
        self.set_models([RegressionModel.from_state(model) for model in state.models], state.is_imported)
        self._reading_count, self._steps_since_reading = state.reading_count, state.steps_since_reading
        self._correction = BiasCorrection(state.bias, state.last_residual)
        if estimate := state.estimate:
            self._estimate = Estimate(estimate.value, estimate.low, estimate.high)

    def _is_sensor_missing(self, frame: Frame) -> bool:
        return self._pollutant not in frame.means or self._steps_since_reading > _STALE_STEPS

    def _compute_last_residual(self, model: RegressionModel, score: float) -> float:
        # Read from the history, from which readings that turned out to be faulty have been removed.
        readings = self._history.get_values(self._pollutant, 2 * _STALE_STEPS)[:-1]
        readings = readings[np.isfinite(readings)]
        return float(model.transform.to_score(float(readings[-1]))) - score if len(readings) else 0.0

    def _has_enough_history(self) -> bool:
        days = self.required_days
        if self._reading_count < days * STEPS_PER_DAY:
            return False
        return bool(np.isfinite(get_targets(self._history, self._pollutant)).sum() >= days * SAMPLES_PER_DAY)


def _rank_model(model: RegressionModel, inputs: frozenset[Quantity]) -> tuple[bool, bool, int, int]:
    """Rank by: fitted for `inputs`, no input missing, the number of inputs used, and recency."""
    return (
        model.available_inputs == inputs,
        model.used_inputs <= inputs,
        len(model.used_inputs & inputs),
        model.reading_count,
    )
