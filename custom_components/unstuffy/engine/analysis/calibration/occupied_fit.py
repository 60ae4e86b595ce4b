"""Fits the CO₂ mass balance of an occupied room, with one rate for each segment of constant ventilation."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ...core.errors import UnstuffyError
from ...core.quantities import Quantity
from ...core.types import Estimate, FloatArray
from ...fitting.change_points import partition_decreasing_lines
from ...fitting.samples import Samples
from ...fitting.statistics import Z_90, estimate_error_variance
from ...i18n.messages import MessageKey
from ...physics.mass_balance import PPM_PER_FRACTION, MassBalanceRates, integrate_concentration
from ...timeseries.recording import Recording
from .config import (
    CO2,
    LAG_LOG_STD,
    MAX_LAG_HOURS,
    OUTDOOR_CO2_STD_PPM,
    POSITION_STEP,
    VENTILATION_ACTUATORS,
    CalibrationConfig,
    FitMethod,
    match_scenario,
)
from .decay_extraction import validate_duration, validate_sample_count
from .fit import (
    FLAT_CURVE,
    SCENARIO_NOT_RECORDED,
    UNIDENTIFIABLE_RATE,
    Segment,
    TracerFit,
    create_bound_notes,
)

_CHANGES_DETECTED = MessageKey("calibration.note_changes_detected")
_KRIGING_UNAVAILABLE = MessageKey("calibration.note_kriging_unavailable")
_TOO_LONG = MessageKey("calibration.error_too_long")

# Limits on the computing time.
_MAX_DAYS = 14
_MAX_CHANGE_COUNT = 100
_MAX_SAMPLE_COUNT = 2000
_MAX_DETECTION_SAMPLE_COUNT = 500

# Indexes into the parameter vector. These four and the shift of each inner segment edge are in standard
# deviations of their priors. They are followed by the segments' rates in 1/h.
_GENERATION, _OUTDOOR, _INITIAL_VALUE, _LAG, _FIRST_SHIFT = range(5)

# Tuning: priors and bounds.
# The CO₂ generation rate per person, around that of the room type.
_GENERATION_LOG_STD = 0.3
_INITIAL_VALUE_STD_PPM = 200.0
_RECORDED_CHANGE_STD_HOURS = 1 / 60
_DETECTED_CHANGE_STD_HOURS = 4 / 60
_MAX_STD_COUNT = 6.0
_MAX_RATE = 200.0
_FINITE_DIFFERENCE_STEP = 1e-5
# Segments whose rates differ by less than this factor are taken to have the same ventilation.
_MIN_RATE_CONTRAST = 1.3

# Tuning: the detection of changes.
_MIN_SEGMENT_HOURS = 0.15
# The candidate multiples of the expected generation rate.
_GENERATION_FACTORS = np.geomspace(0.5, 2.4, 9)
# A change must explain this many noise variances, and this many hours of the recording's variance.
_NOISE_PENALTY = 40
_VARIANCE_PENALTY_HOURS = 0.02


@dataclass(frozen=True)
class _OccupiedModel:
    """The CO₂ samples of a room with a known occupant count, divided into segments."""

    samples: Samples
    # The expected generation rate in each interval between samples, in ppm/h.
    generation_rates: FloatArray
    outdoor_ppm: float
    # The segments' boundaries, and the uncertainty of the inner ones.
    edge_hours: FloatArray
    edge_std_hours: float

    @property
    def rate_slice(self) -> slice:
        """The indexes of the segments' rates in the parameter vector."""
        return slice(_FIRST_SHIFT + len(self.edge_hours) - 2, None)

    def create_bounds(self) -> FloatArray:
        """Create the default lower (row 0) and upper (row 1) bounds of the parameters."""
        prior_bounds = np.outer((-_MAX_STD_COUNT, _MAX_STD_COUNT), np.ones(self.rate_slice.start))
        prior_bounds[1, _LAG] = np.log(MAX_LAG_HOURS / CO2.lag_hours) / LAG_LOG_STD
        return np.hstack([prior_bounds, np.outer((0, _MAX_RATE), np.ones(len(self.edge_hours) - 1))])

    def predict(self, parameters: FloatArray) -> FloatArray:
        """Predict the sensor's readings in ppm, for each row of `parameters`."""
        hours, step_hours = self.samples.hours, np.diff(self.samples.hours)
        edges = np.tile(self.edge_hours, (len(parameters), 1))
        edges[:, 1:-1] += self.edge_std_hours * parameters[:, _FIRST_SHIFT : self.rate_slice.start]
        edges.sort()
        integrals = np.zeros_like(edges)
        integrals[:, 1:] = np.cumsum(parameters[:, self.rate_slice] * np.diff(edges), 1)
        rates = np.diff([np.interp(hours, *row) for row in zip(edges, integrals, strict=True)]) / step_hours
        loss, gain = MassBalanceRates(rates).get_gas_terms(
            self.outdoor_ppm + OUTDOOR_CO2_STD_PPM * parameters[:, [_OUTDOOR]],
            self.generation_rates * np.exp(_GENERATION_LOG_STD * parameters[:, [_GENERATION]]),
        )
        initial = self.samples.values[0] + _INITIAL_VALUE_STD_PPM * parameters[:, _INITIAL_VALUE]
        co2 = np.column_stack([initial, integrate_concentration(initial, loss, gain, step_hours)])
        # Subtract the tracking error of a first-order sensor.
        sensor_rate = 1 / (CO2.lag_hours * np.exp(LAG_LOG_STD * parameters[:, [_LAG]]))
        slopes = np.diff(co2) / step_hours
        co2[:, 1:] -= integrate_concentration(np.zeros(len(co2)), sensor_rate, slopes, step_hours)
        return co2

    def fit(self, bounds: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the maximum a posteriori parameters within `bounds`, and their covariance."""
        from scipy.optimize import least_squares

        def compute_residuals(parameters: FloatArray) -> FloatArray:
            rows = np.atleast_2d(parameters)
            residuals = (self.predict(rows) - self.samples.values) / error_std
            return np.hstack([residuals, rows[:, : self.rate_slice.start]]).reshape(
                *parameters.shape[:-1], -1
            )

        def compute_jacobian(parameters: FloatArray) -> FloatArray:
            offsets = _FINITE_DIFFERENCE_STEP * np.eye(len(parameters) + 1, len(parameters), -1)
            residuals = compute_residuals(parameters + offsets)
            return np.asarray((residuals[1:] - residuals[0]).T / _FINITE_DIFFERENCE_STEP)

        lower, upper = bounds
        best = np.clip(np.where(np.arange(len(lower)) < self.rate_slice.start, 0.0, 2.0), lower, upper)
        # The solver rejects equal bounds.
        open_bounds = (lower, upper + _FINITE_DIFFERENCE_STEP)
        error_std = max(3 * self.samples.noise_std, 60.0)
        # The first pass estimates the errors, which determine the weight of the priors in the second.
        for tolerance in (1e-2, 1e-3):
            best = least_squares(
                compute_residuals, best, compute_jacobian, open_bounds, x_scale="jac", ftol=tolerance
            ).x
            residuals = self.predict(best[None])[0] - self.samples.values
            variance = estimate_error_variance(residuals, len(self.edge_hours) + 1)
            error_std = max(variance**0.5, CO2.resolution)
        jacobian = compute_jacobian(best)
        return best, np.linalg.inv(jacobian.T @ jacobian + np.eye(len(best)) / _MAX_RATE**2)


def fit_occupied_room(
    recording: Recording, co2: Samples, outdoor_ppm: float, config: CalibrationConfig
) -> TracerFit:
    """Fit all segments. The result's rate is the time-weighted mean of those that match the scenario."""
    positions = [Samples.from_recording(recording, actuator) for actuator in VENTILATION_ACTUATORS]
    recorded_hours = np.unique(np.concatenate([_find_position_changes(samples) for samples in positions]))
    needs_detection = not config.change_hours and not any(positions)
    change_hours = None if needs_detection else np.append(recorded_hours, config.change_hours)
    occupants = Samples.from_recording(recording, Quantity.OCCUPANTS)
    model = _build_model(co2, occupants, change_hours, outdoor_ppm, config)
    midpoints = (model.edge_hours[1:] + model.edge_hours[:-1]) / 2
    is_included = match_scenario(recording, config.scenario, VENTILATION_ACTUATORS, midpoints)
    if not is_included.any():
        raise UnstuffyError(SCENARIO_NOT_RECORDED(scenario=config.scenario))
    bounds = model.create_bounds()
    parameters, covariance = model.fit(bounds)
    if not recorded_hours.size:
        is_included = _classify_segments(_extract_rates(model, parameters, covariance), config.is_ventilated)
    if rate_bounds := config.bounds.get(CO2.rate_parameter):
        bounds[:, model.rate_slice][:, is_included] = np.array(rate_bounds)[:, None]
    if plateau_bounds := config.bounds.get(CO2.plateau_parameter):
        bounds[:, _OUTDOOR] = (np.array(plateau_bounds) - outdoor_ppm) / OUTDOOR_CO2_STD_PPM
    if config.bounds:
        parameters, covariance = model.fit(bounds)
    fit = _build_fit(model, parameters, covariance, is_included, config)
    notes = {
        _CHANGES_DETECTED: needs_detection and len(is_included) > 1,
        _KRIGING_UNAVAILABLE: config.method is FitMethod.KRIGING,
    }
    return replace(fit, notes=(*fit.notes, *(key() for key, applies in notes.items() if applies)))


def _find_position_changes(positions: Samples) -> FloatArray:
    return np.asarray(positions.hours[1:][np.diff(np.round(positions.values / POSITION_STEP)) != 0])


def _build_model(
    co2: Samples,
    occupants: Samples,
    change_hours: FloatArray | None,
    outdoor_ppm: float,
    config: CalibrationConfig,
) -> _OccupiedModel:
    """Validate `co2` and divide it at `change_hours`, or at the detected changes if that is None."""
    samples = co2.downsample(_MAX_SAMPLE_COUNT)
    validate_sample_count(samples, CO2)
    validate_duration(samples, CO2, outdoor_ppm)
    # A steady state identifies the rate only if its excess over outdoor air exceeds the sensor's error.
    median = samples.compute_moving_median()
    if median.max() - min(outdoor_ppm, median.min()) < 2 * CO2.min_drop:
        raise UnstuffyError(FLAT_CURVE(tracer=CO2.name))
    room_config = config.room_config
    generation_per_person = room_config.co2_per_person_m3h * PPM_PER_FRACTION / room_config.volume_m3
    edge_std_hours = max(
        _DETECTED_CHANGE_STD_HOURS if change_hours is None else _RECORDED_CHANGE_STD_HOURS,
        samples.duration_hours / len(samples) / 2,
    )
    if change_hours is None:
        change_hours = _detect_changes(samples, occupants, generation_per_person, outdoor_ppm)
    edge_hours = _compute_segment_edges(change_hours, samples.hours)
    if samples.duration_hours > 24 * _MAX_DAYS or len(edge_hours) > _MAX_CHANGE_COUNT + 2:
        raise UnstuffyError(_TOO_LONG(days=_MAX_DAYS, changes=_MAX_CHANGE_COUNT))
    generation_rates = occupants.average_intervals(samples.hours) * generation_per_person
    return _OccupiedModel(samples, generation_rates, outdoor_ppm, edge_hours, edge_std_hours)


def _detect_changes(
    co2: Samples, occupants: Samples, generation_per_person: float, outdoor_ppm: float
) -> FloatArray:
    """Detect the hours at which the air change rate changes. `generation_per_person` is in ppm/h.

    By the integrated mass balance, CO₂ minus the cumulative generation is linear in the cumulative excess
    over outdoor air, and the slope is the negative air change rate.
    """
    samples = co2.downsample(_MAX_DETECTION_SAMPLE_COUNT)
    hours, values, step_hours = samples.hours, samples.values, np.diff(samples.hours)
    person_hours = np.append(0, np.cumsum(occupants.average_intervals(hours) * step_hours))
    excess_integral = np.append(0, np.cumsum(((values[1:] + values[:-1]) / 2 - outdoor_ppm) * step_hours))
    penalty = max(
        _NOISE_PENALTY * samples.noise_std**2, _VARIANCE_PENALTY_HOURS * values.var() / step_hours.mean(), 1
    )
    return partition_decreasing_lines(
        hours,
        excess_integral,
        values - _GENERATION_FACTORS[:, None] * (person_hours * generation_per_person),
        response_costs=penalty * np.log(_GENERATION_FACTORS) ** 2,
        penalty=penalty,
        min_segment_hours=_MIN_SEGMENT_HOURS,
    )


def _compute_segment_edges(change_hours: FloatArray, hours: FloatArray) -> FloatArray:
    """Return the ends of `hours` with those changes between them that leave a sample in each segment."""
    inner = np.sort(change_hours[(change_hours >= hours[1]) & (change_hours <= hours[-2])])
    _, first_indexes = np.unique(np.searchsorted(hours, inner), return_index=True)
    return np.concatenate([hours[:1], inner[first_indexes], hours[-1:]])


def _extract_rates(
    model: _OccupiedModel, parameters: FloatArray, covariance: FloatArray
) -> list[Estimate | None]:
    """Return each segment's rate, or None if its interval is too wide to identify it."""
    variances = covariance.diagonal()[model.rate_slice]
    rates = map(_create_rate_estimate, parameters[model.rate_slice], variances, strict=True)
    return [rate if rate.high - rate.low < max(1.8 * rate.value, 4) else None for rate in rates]


def _classify_segments(rates: list[Estimate | None], is_ventilated: bool) -> NDArray[np.bool_]:
    """Without recorded positions, select the faster segments if `is_ventilated`, else the slower ones."""
    log_rates = np.log([1 + rate.value if rate else np.nan for rate in rates])
    identified = log_rates[np.isfinite(log_rates)]
    if not identified.size or np.ptp(identified) < np.log(_MIN_RATE_CONTRAST):
        return np.ones(len(rates), np.bool_)
    return np.asarray((log_rates > (identified.min() + identified.max()) / 2) == is_ventilated)


def _build_fit(
    model: _OccupiedModel,
    parameters: FloatArray,
    covariance: FloatArray,
    is_included: NDArray[np.bool_],
    config: CalibrationConfig,
) -> TracerFit:
    rates = _extract_rates(model, parameters, covariance)
    is_included = is_included & np.array([rate is not None for rate in rates])
    if not is_included.any():
        raise UnstuffyError(UNIDENTIFIABLE_RATE(tracer=CO2.name))
    durations, indexes = np.diff(model.edge_hours), model.rate_slice
    weights = durations * is_included / (durations @ is_included)
    rate = _create_rate_estimate(
        weights @ parameters[indexes], weights @ covariance[indexes, indexes] @ weights
    )
    intervals = parameters[:, None] + Z_90 * np.outer(covariance.diagonal() ** 0.5, (0, -1, 1))
    plateau = Estimate(*(model.outdoor_ppm + OUTDOOR_CO2_STD_PPM * intervals[_OUTDOOR]).tolist())
    generation = config.room_config.co2_per_person_m3h * np.exp(_GENERATION_LOG_STD * intervals[_GENERATION])
    bound_notes = tuple(
        note
        for parameter, estimate in ((CO2.rate_parameter, rate), (CO2.plateau_parameter, plateau))
        for note in create_bound_notes(parameter, estimate.value, config.bounds.get(parameter))
    )
    edges = model.edge_hours.tolist()
    return TracerFit(
        CO2,
        rate,
        plateau,
        model.samples,
        model.predict(parameters[None])[0],
        bound_notes,
        is_at_bound=bool(bound_notes),
        segments=tuple(map(Segment, edges[:-1], edges[1:], rates, is_included.tolist(), strict=True)),
        generation_m3h_per_person=Estimate(*generation.tolist()),
    )


def _create_rate_estimate(rate: float, variance: float) -> Estimate:
    """Create an interval that is symmetric in log units, or nearly linear for a rate close to zero."""
    std = variance**0.5
    scale = max(rate, 3 * std)
    low, high = rate + scale * np.expm1(np.array([-1, 1]) * Z_90 * std / scale)
    return Estimate(float(rate), max(float(low), 0.0), float(high))
