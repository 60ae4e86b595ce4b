"""A room's regression model of one pollutant: a Gaussian process, approximated by random Fourier features.

A pollutant's level drifts over days for reasons that no input shows. The fit has separate terms for that
drift, so that it is not attributed to the inputs. All constants are tuning parameters, whose effect
`benchmarks.virtual` measures.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..core.quantities import Quantity
from ..core.types import FloatArray
from .features import KERNEL_TIME_COLUMNS, SAMPLES_PER_DAY, FeatureSet, TrainingSet
from .readings import POLLUTANTS, ValidationMetrics
from .signals import FEATURES_PER_SIGNAL, SIGNALS
from .state import RegressionModelState
from .transforms import PredictionInterval, TargetTransform

MIN_TRAINING_DAYS = 2
_MAX_SAMPLE_COUNT = 672
_FOLD_COUNT = 4
# An input is used only if it overlaps with the pollutant's readings for this long.
_MIN_OVERLAP_DAYS = 1.5
# Added to each feature's standard deviation, so that a nearly constant one is not amplified.
_MIN_FEATURE_SCALE = 0.03
# Predictions shrink to the median as the validation error exceeds the median's by up to this fraction.
_MAX_EXCESS_ERROR = 0.1

# Prior standard deviations and variances, relative to those of the transformed pollutant.
_LINEAR_SCALE, _TIME_SCALE, _KERNEL_SCALE = 0.6, 0.25, 0.75
_NOISE_VARIANCE, _THRESHOLD_NOISE_VARIANCE = 0.7, 4.0
_DRIFT_VARIANCE, _UNCORRELATED_DRIFT_VARIANCE = 1.5, 0.15
DRIFT_TIME_CONSTANT_HOURS = {Quantity.CO2: 72.0, Quantity.PM25: 30.0, Quantity.VOC: 36.0}
_DRIFT_KNOT_HOURS = 8

# The relevance of the LSTM's output for the same pollutant, and of those for the other two.
_OWN_LSTM_RELEVANCE, _OTHER_LSTM_RELEVANCE = 0.45, 0.15
_RELEVANCE_OVERRIDES: dict[Quantity, dict[Quantity, float]] = {
    Quantity.CO2: {Quantity.OUTDOOR_PM25: 0, Quantity.PURIFIER: 0},
    Quantity.PM25: {Quantity.OUTDOOR_PM25: 2.5},
    Quantity.VOC: {},
}

# The probabilities of the ordinal readout's thresholds, and of its table of quantiles.
_THRESHOLD_PROBABILITIES = (np.arange(8) + 0.5) / 8
_QUANTILE_PROBABILITIES = np.linspace(0.02, 0.98, 25)
_THRESHOLD_SHARPNESS = 6.0

# The random features are not trained. Stored models depend on them, and RandomState's stream never changes.
_RANDOM_FEATURE_COUNT = 112
_LENGTH_SCALE = 0.7
_RNG = np.random.RandomState(0)
_SIGNAL_FREQUENCIES = (
    _RNG.standard_normal((FEATURES_PER_SIGNAL * len(SIGNALS) + len(POLLUTANTS), _RANDOM_FEATURE_COUNT))
    / _LENGTH_SCALE
).astype(np.float32)
_TIME_FREQUENCIES = (
    _RNG.standard_normal((len(KERNEL_TIME_COLUMNS), _RANDOM_FEATURE_COUNT)) * 0.65 / _LENGTH_SCALE
)
_PHASES = _RNG.uniform(0, 2 * np.pi, _RANDOM_FEATURE_COUNT)


@dataclass(frozen=True, slots=True)
class BasisExpansion:
    """Expands features into linear terms, time terms and random Fourier features."""

    columns: NDArray[np.int64]
    means: FloatArray
    scales: FloatArray
    relevance: FloatArray

    def compute_terms(self, features: FeatureSet) -> FloatArray:
        """Return the regressors. Outliers saturate, and a missing signal is imputed by its mean."""
        standardized = (features.signals[..., self.columns] - self.means) / self.scales
        x = np.where(np.isnan(standardized), 0, np.tanh(0.5 * standardized)) * (2 * self.relevance)
        time = features.time
        angles = (
            x @ _SIGNAL_FREQUENCIES[self.columns]
            + time[..., KERNEL_TIME_COLUMNS] @ _TIME_FREQUENCIES
            + _PHASES
        )
        kernel_terms = np.cos(angles, dtype=np.float32) * (_KERNEL_SCALE * (2 / _RANDOM_FEATURE_COUNT) ** 0.5)
        return np.concatenate([_LINEAR_SCALE * x, _TIME_SCALE * time, kernel_terms], -1, dtype=np.float32)


@dataclass(frozen=True, slots=True)
class Readout:
    """Averages a ridge regression and an ordinal regression, whose errors differ.

    The ordinal one estimates the probability of exceeding each threshold. That finds the median of a bimodal
    distribution, as in a room that is either full or empty.
    """

    # One column for the ridge regression, and one for each threshold.
    weights: FloatArray
    exceedance_probabilities: FloatArray
    score_quantiles: FloatArray

    def predict_scores(self, terms: FloatArray) -> FloatArray:
        """Return the transformed estimates for the regressors `terms`."""
        outputs = terms @ self.weights
        votes = np.tanh(
            _THRESHOLD_SHARPNESS * (outputs[..., 1:] + (self.exceedance_probabilities - 0.5))
        ).sum(-1)
        rank = 0.5 + votes * (0.5 / len(_THRESHOLD_PROBABILITIES))
        return np.asarray(
            0.5 * (outputs[..., 0] + np.interp(rank, _QUANTILE_PROBABILITIES, self.score_quantiles))
        )


@dataclass(frozen=True, slots=True)
class RegressionModel:
    """A fitted model of one pollutant for one set of inputs, with its cross-validation results."""

    # The inputs that it was fitted for, and those among them with enough data.
    available_inputs: frozenset[Quantity]
    used_inputs: frozenset[Quantity]
    expansion: BasisExpansion
    readout: Readout
    transform: TargetTransform
    interval: PredictionInterval
    metrics: ValidationMetrics
    # The number of frames with this pollutant that the room had processed at the time of the fit.
    reading_count: int = 0

    def predict_score(self, features: FeatureSet) -> float:
        """Return one sample's transformed estimate. It is 0, the median, if the model is worse than that."""
        excess_error = self.metrics.mae / max(self.metrics.median_mae, 1e-9) - 1
        weight = min(max(1 - excess_error / _MAX_EXCESS_ERROR, 0), 1)
        return weight * float(self.readout.predict_scores(self.expansion.compute_terms(features)))

    def export_state(self) -> RegressionModelState:
        """Return the parameters. The arrays are shared, since they are never modified."""
        return RegressionModelState(
            available_inputs=sorted(self.available_inputs),
            used_inputs=sorted(self.used_inputs),
            reading_count=self.reading_count,
            feature_columns=self.expansion.columns,
            feature_means=self.expansion.means,
            feature_scales=self.expansion.scales,
            feature_relevance=self.expansion.relevance,
            readout_weights=self.readout.weights,
            exceedance_probabilities=self.readout.exceedance_probabilities,
            score_quantiles=self.readout.score_quantiles,
            target_median=self.transform.median,
            target_linear_range=self.transform.linear_range,
            target_scale=self.transform.scale,
            target_minimum=self.transform.minimum,
            target_maximum=self.transform.maximum,
            interval_log_levels=self.interval.log_levels,
            interval_lower_margins=self.interval.lower_margins,
            interval_upper_margins=self.interval.upper_margins,
            validation_mae=self.metrics.mae,
            validation_median=self.metrics.median,
            validation_median_mae=self.metrics.median_mae,
            validation_day_count=self.metrics.day_count,
        )

    @classmethod
    def from_state(cls, state: RegressionModelState) -> RegressionModel:
        """Create the model from the result of `export_state`."""
        return cls(
            frozenset(state.available_inputs),
            frozenset(state.used_inputs),
            BasisExpansion(
                state.feature_columns, state.feature_means, state.feature_scales, state.feature_relevance
            ),
            Readout(state.readout_weights, state.exceedance_probabilities, state.score_quantiles),
            TargetTransform(
                state.target_median,
                state.target_linear_range,
                state.target_scale,
                state.target_minimum,
                state.target_maximum,
            ),
            PredictionInterval(
                state.interval_log_levels, state.interval_lower_margins, state.interval_upper_margins
            ),
            ValidationMetrics(
                state.validation_mae,
                state.validation_median,
                state.validation_median_mae,
                state.validation_day_count,
            ),
            state.reading_count,
        )


def fit_model(
    training_set: TrainingSet, pollutant: Quantity, targets: FloatArray
) -> tuple[RegressionModel, float]:
    """Fit and cross-validate a model. Returns it, and the drift at the last reading as a score.

    `targets` has the pollutant's reading or NaN for each sample, and must span `MIN_TRAINING_DAYS`.
    """
    rows = np.flatnonzero(np.isfinite(targets))
    day_count = len(rows) / SAMPLES_PER_DAY
    rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), _MAX_SAMPLE_COUNT)).round().astype(int)]
    features, readings = training_set.features.select_rows(rows), targets[rows]
    used_inputs, expansion = _fit_expansion(features.signals, day_count, training_set.inputs, pollutant)
    terms = expansion.compute_terms(features)
    drift_terms = _build_drift_terms(
        (rows[-1] - rows) * 24 / SAMPLES_PER_DAY, DRIFT_TIME_CONSTANT_HOURS[pollutant]
    )
    design = np.hstack([terms, drift_terms], dtype=np.float32)
    gram = design.T @ design
    estimates, medians = np.empty((2, len(rows)))
    for is_test in _split_folds(training_set.day_indices[rows]):
        transform = TargetTransform.fit(readings[~is_test])
        fold_gram = gram - design[is_test].T @ design[is_test]
        readout, _ = _fit_readout(
            fold_gram, design[~is_test], transform.to_score(readings[~is_test]), terms.shape[1]
        )
        # Without the drift terms, as when the sensor has been absent for days.
        estimates[is_test] = list(map(transform.to_reading, readout.predict_scores(terms[is_test]).tolist()))
        medians[is_test] = transform.median
    transform = TargetTransform.fit(readings)
    readout, drift_weights = _fit_readout(gram, design, transform.to_score(readings), terms.shape[1])
    mae, median_mae = np.abs([estimates - readings, medians - readings]).mean(1).tolist()
    interval = PredictionInterval.fit(pollutant, estimates, readings)
    metrics = ValidationMetrics(mae, transform.median, median_mae, day_count)
    model = RegressionModel(
        training_set.inputs, used_inputs, expansion, readout, transform, interval, metrics
    )
    return model, float(drift_terms[-1] @ drift_weights)


def _fit_readout(
    gram: FloatArray, design: FloatArray, scores: FloatArray, term_count: int
) -> tuple[Readout, FloatArray]:
    """Return the readout of the first `term_count` columns of `design`, and the drift weights."""
    weights = np.linalg.solve(
        gram + _NOISE_VARIANCE * np.eye(len(gram), dtype=np.float32), np.float32(scores) @ design
    )
    is_exceeded = scores[:, None] > np.quantile(scores, _THRESHOLD_PROBABILITIES)
    probabilities = is_exceeded.mean(0)
    threshold_weights = np.linalg.solve(
        gram[:term_count, :term_count] + _THRESHOLD_NOISE_VARIANCE * np.eye(term_count, dtype=np.float32),
        design[:, :term_count].T @ np.float32(is_exceeded - probabilities),
    )
    readout_weights = np.column_stack([weights[:term_count], threshold_weights]).astype(np.float16)
    return Readout(readout_weights, probabilities, np.quantile(scores, _QUANTILE_PROBABILITIES)), weights[
        term_count:
    ]


def _fit_expansion(
    signals: FloatArray, day_count: float, available_inputs: frozenset[Quantity], pollutant: Quantity
) -> tuple[frozenset[Quantity], BasisExpansion]:
    """Select the inputs that have enough data, and standardize their columns."""
    overlap_days = np.isfinite(signals[:, : len(SIGNALS)]).mean(0) * day_count
    relevance = np.array(
        [
            _RELEVANCE_OVERRIDES[pollutant].get(signal.quantity, signal.relevance)
            * (signal.quantity in available_inputs and days >= _MIN_OVERLAP_DAYS)
            for signal, days in zip(SIGNALS, overlap_days, strict=True)
        ]
    )
    used_inputs = frozenset(
        signal.quantity for signal, weight in zip(SIGNALS, relevance, strict=True) if weight
    )
    relevance = np.tile(relevance, FEATURES_PER_SIGNAL)
    lstm_relevance = [
        _OWN_LSTM_RELEVANCE if other is pollutant else _OTHER_LSTM_RELEVANCE for other in POLLUTANTS
    ]
    relevance = np.append(
        relevance / max(np.linalg.norm(relevance), 2.0), np.multiply(lstm_relevance, bool(used_inputs))
    )
    columns = np.flatnonzero(relevance)
    values = signals[:, columns]
    parameters = [np.nanmean(values, 0), np.nanstd(values, 0) + _MIN_FEATURE_SCALE, relevance[columns]]
    return used_inputs, BasisExpansion(columns, *np.array(parameters, np.float32))


def _build_drift_terms(age_hours: FloatArray, time_constant_hours: float) -> FloatArray:
    """Return the basis of a piecewise linear Ornstein-Uhlenbeck process, for weights with a unit prior."""
    knot_indices = age_hours // _DRIFT_KNOT_HOURS
    knots = np.unique(np.append(knot_indices, knot_indices + 1)) * _DRIFT_KNOT_HOURS
    covariance = _DRIFT_VARIANCE * np.exp(-np.abs(knots[:, None] - knots) / time_constant_hours)
    interpolation = np.maximum(1 - np.abs(age_hours[:, None] - knots) / _DRIFT_KNOT_HOURS, 0)
    return np.asarray(
        interpolation @ np.linalg.cholesky(covariance + _UNCORRELATED_DRIFT_VARIANCE * np.eye(len(knots)))
    )


def _split_folds(day_indices: NDArray[np.int64]) -> list[NDArray[np.bool_]]:
    """Return the test masks of folds that consist of consecutive whole days and have about equal sizes."""
    _, inverse, sizes = np.unique(day_indices, return_inverse=True, return_counts=True)
    folds = ((sizes.cumsum() - sizes / 2) * _FOLD_COUNT // len(day_indices))[inverse]
    return [folds == fold for fold in np.unique(folds)]
