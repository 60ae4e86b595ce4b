"""Fits the decay of CO₂ in an empty room, and the decay of PM2.5."""

import numpy as np
from numpy.typing import NDArray

from ...core.errors import UnstuffyError
from ...core.quantities import Quantity
from ...core.types import Estimate, FloatArray
from ...fitting.samples import Samples
from ...i18n.messages import Message, MessageKey
from ...i18n.numbers import format_significant
from ...timeseries.recording import Recording
from .config import (
    ALL_ACTUATORS,
    CO2,
    MIN_SAMPLE_COUNT,
    PM25,
    VENTILATION_ACTUATORS,
    Bounds,
    CalibrationConfig,
    FitMethod,
    PriorComponent,
    Scenario,
    Tracer,
    create_co2_plateau_prior,
    create_pm25_plateau_prior,
    match_scenario,
)
from .decay_extraction import Decay, extract_decay, validate_sample_count
from .error_surface import ErrorSurface
from .fit import PARAMETER_NAMES, SCENARIO_NOT_RECORDED, UNIDENTIFIABLE_RATE, TracerFit, create_bound_notes
from .posterior import Posterior, compute_posterior

ATYPICAL_RATE = MessageKey("calibration.note_atypical_rate")
DECAY_DISTURBED = MessageKey("calibration.note_decay_disturbed")
HIGH_PLATEAU = MessageKey("calibration.error_high_plateau")
REPEATED_DECAYS = MessageKey("calibration.error_repeated_decays")
_ROOM_OCCUPIED = MessageKey("calibration.error_room_occupied")

# Tuning parameters.
_MAX_SAMPLE_COUNT = 240
# A rate is unidentifiable if the ends of its interval differ by more than this factor.
_MAX_INTERVAL_RATIO = 5.0
# Without bounds, the search extends this factor beyond the posterior's interval.
_SEARCH_MARGIN = 2.0
# A plateau further above outdoor air indicates occupants. An open door may admit stale air from a corridor.
_MAX_PLATEAU_EXCESS_PPM = 100.0
_MAX_DOOR_PLATEAU_EXCESS_PPM = 250.0
# Motion at a larger fraction of a decay's samples indicates occupants.
_MAX_MOTION_FRACTION = 0.15


def fit_co2_decay(
    recording: Recording, co2: Samples, outdoor_ppm: float, config: CalibrationConfig
) -> TracerFit:
    """Fit the decay in `co2`. Without an occupant count, signs of occupancy raise `UnstuffyError`."""
    has_occupant_count = bool(Samples.from_recording(recording, Quantity.OCCUPANTS))
    outdoor_samples = Samples.from_recording(recording, Quantity.OUTDOOR_CO2)
    is_usable = match_scenario(recording, config.scenario, VENTILATION_ACTUATORS, co2.hours)
    if not has_occupant_count:
        is_usable = _exclude_presence(recording, co2.hours, is_usable)
    decay = _select_decay(co2, is_usable, CO2, outdoor_ppm, config)
    if not has_occupant_count:
        _validate_vacancy(recording, decay)
    outdoor_ppm = config.outdoor_co2_ppm or average_during(outdoor_samples, decay.samples) or outdoor_ppm
    # Readings below the outdoor value show that the sensor's baseline is lower.
    min_reading = float(np.quantile(co2.values, 0.02)) + 2 * co2.noise_std
    outdoor_ppm = min(outdoor_ppm, max(min_reading, CO2.min_plateau))
    prior = create_co2_plateau_prior(outdoor_ppm, config.scenario)
    posterior = _compute_decay_posterior(decay, CO2, outdoor_samples, prior)
    is_door_open = config.scenario is Scenario.DOOR
    max_plateau = outdoor_ppm + (_MAX_DOOR_PLATEAU_EXCESS_PPM if is_door_open else _MAX_PLATEAU_EXCESS_PPM)
    # The truncation was wrong if its part levels off high while the whole decay reaches outdoor air.
    untruncated = decay.untruncated
    if (
        untruncated
        and posterior.plateau.value > max_plateau > untruncated.samples.compute_moving_median()[-1]
    ):
        decay = untruncated
        posterior = _compute_decay_posterior(decay, CO2, outdoor_samples, prior)
    is_plateau_free = CO2.plateau_parameter not in config.bounds
    if not has_occupant_count and is_plateau_free and posterior.plateau.low > max_plateau:
        raise UnstuffyError(HIGH_PLATEAU(plateau=posterior.plateau.value, outdoor=outdoor_ppm))
    return _fit_within_bounds(decay, posterior, CO2, config)


def fit_pm25_decay(recording: Recording, pm25: Samples, config: CalibrationConfig) -> TracerFit:
    """Fit the decay in `pm25`."""
    is_usable = match_scenario(recording, config.scenario, ALL_ACTUATORS, pm25.hours)
    decay = _select_decay(pm25, is_usable, PM25, 0, config)
    outdoor_samples = Samples.from_recording(recording, Quantity.OUTDOOR_PM25)
    prior = create_pm25_plateau_prior(average_during(outdoor_samples, decay.samples), config.scenario)
    posterior = _compute_decay_posterior(decay, PM25, outdoor_samples, prior)
    return _fit_within_bounds(decay, posterior, PM25, config)


def average_during(samples: Samples, reference: Samples) -> float | None:
    """Average `samples`, linearly interpolated at the times of `reference`. None if there are none."""
    return float(np.interp(reference.hours, samples.hours, samples.values).mean()) if samples else None


def is_sensor_on(recording: Recording, quantity: Quantity, hours: FloatArray) -> NDArray[np.bool_]:
    """Return for each of `hours` whether a binary sensor was on. False if it was not recorded."""
    states = Samples.from_recording(recording, quantity)
    return states.interpolate_previous(hours) > 0 if states else np.zeros(len(hours), np.bool_)


def _exclude_presence(
    recording: Recording, hours: FloatArray, is_usable: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Exclude the times with presence, and the initial motion of people who are leaving."""
    is_leaving = np.logical_and.accumulate(is_sensor_on(recording, Quantity.MOTION, hours))
    is_vacant = is_usable & ~is_sensor_on(recording, Quantity.PRESENCE, hours) & ~is_leaving
    if is_usable.sum() >= MIN_SAMPLE_COUNT > is_vacant.sum():
        raise UnstuffyError(_ROOM_OCCUPIED())
    return np.asarray(is_vacant)


def _validate_vacancy(recording: Recording, decay: Decay) -> None:
    if is_sensor_on(recording, Quantity.MOTION, decay.samples.hours).mean() > _MAX_MOTION_FRACTION:
        raise UnstuffyError(_ROOM_OCCUPIED())
    if decay.is_repeated and not Samples.from_recording(recording, Quantity.PRESENCE):
        raise UnstuffyError(REPEATED_DECAYS())


def _select_decay(
    samples: Samples,
    is_usable: NDArray[np.bool_],
    tracer: Tracer,
    background: float,
    config: CalibrationConfig,
) -> Decay:
    """Extract the decay from the contiguous run of usable samples with the largest drop."""
    validate_sample_count(samples, tracer)
    if not is_usable.any():
        raise UnstuffyError(SCENARIO_NOT_RECORDED(scenario=config.scenario))
    spans = np.flatnonzero(np.diff(is_usable, prepend=False, append=False)).reshape(-1, 2)
    best_run = max(
        (samples[start:end] for start, end in spans),
        key=lambda run: (
            len(run) >= MIN_SAMPLE_COUNT,
            (np.maximum.accumulate(run.values) - run.values).max(),
        ),
    )
    is_purified = tracer is PM25 and config.scenario is Scenario.PURIFIER
    return extract_decay(best_run, tracer, background, prefer_faster=config.is_ventilated or is_purified)


def _compute_decay_posterior(
    decay: Decay, tracer: Tracer, outdoor_samples: Samples, plateau_prior: tuple[PriorComponent, ...]
) -> Posterior:
    samples = decay.samples.downsample(_MAX_SAMPLE_COUNT)
    outdoor_profile = np.ones(len(samples))
    if outdoor_samples:
        outdoor = np.interp(samples.hours, outdoor_samples.hours, outdoor_samples.values)
        outdoor_profile = outdoor / outdoor.mean() if outdoor.mean() > 0 else outdoor_profile
    return compute_posterior(samples, outdoor_profile, tracer, plateau_prior)


def _fit_within_bounds(
    decay: Decay, posterior: Posterior, tracer: Tracer, config: CalibrationConfig
) -> TracerFit:
    """Find the point estimates within the bounds. The bounds do not narrow the posterior's intervals."""
    rate_bounds, notes = _select_rate_bounds(posterior.rate, tracer, config)
    margin = max(posterior.plateau.high - posterior.plateau.low, 2 * posterior.plateau_component.std)
    min_plateau = max(posterior.plateau.low - margin, tracer.min_plateau)
    max_plateau = max(posterior.plateau.high, min_plateau) + margin
    plateau_bounds = config.bounds.get(tracer.plateau_parameter)
    surface = ErrorSurface(posterior, rate_bounds, plateau_bounds or (min_plateau, max_plateau))
    use_kriging = config.method is FitMethod.KRIGING
    rate, plateau = surface.minimise_kriging() if use_kriging else surface.minimise_least_squares()
    bound_notes = create_bound_notes(tracer.rate_parameter, rate, rate_bounds)
    bound_notes += create_bound_notes(tracer.plateau_parameter, plateau, plateau_bounds)
    if decay.disturbance_hours is not None:
        notes.append(DECAY_DISTURBED(tracer=tracer.name, minutes=60 * decay.disturbance_hours))
    return TracerFit(
        tracer,
        _extend_interval(posterior.rate, rate),
        _extend_interval(posterior.plateau, plateau),
        posterior.model.samples,
        surface.predict(np.array(rate), np.array(plateau)),
        (*bound_notes, *notes),
        is_at_bound=bool(bound_notes),
        disturbance_hours=decay.disturbance_hours,
        error_surface=surface,
    )


def _select_rate_bounds(
    rate: Estimate, tracer: Tracer, config: CalibrationConfig
) -> tuple[Bounds, list[Message]]:
    """Select the user's bounds, else the paper's unless the interval of `rate` lies outside them."""
    if tracer.rate_parameter in config.bounds:
        return config.bounds[tracer.rate_parameter], []
    if rate.high > _MAX_INTERVAL_RATIO * rate.low:
        raise UnstuffyError(UNIDENTIFIABLE_RATE(tracer=tracer.name))
    wide_bounds = (rate.low / _SEARCH_MARGIN, rate.high * _SEARCH_MARGIN)
    if (typical_bounds := config.get_typical_bounds(tracer.rate_parameter)) is None:
        return wide_bounds, []
    if rate.high < typical_bounds[0] or rate.low > typical_bounds[1]:
        low, high = map(format_significant, typical_bounds)
        return wide_bounds, [
            ATYPICAL_RATE(parameter=PARAMETER_NAMES[tracer.rate_parameter], low=low, high=high)
        ]
    return typical_bounds, []


def _extend_interval(interval: Estimate, value: float) -> Estimate:
    return Estimate(value, min(interval.low, value), max(interval.high, value))
