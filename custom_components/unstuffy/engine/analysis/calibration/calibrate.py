"""The entry point of a calibration: validates the input, and selects the model for each tracer."""

from dataclasses import replace

import numpy as np

from ...core.errors import UnstuffyError
from ...core.quantities import Quantity
from ...fitting.samples import Samples
from ...i18n.messages import Message, MessageKey
from ...physics.mass_balance import OUTDOOR_CO2_PPM
from ...timeseries.recording import Recording
from .config import (
    CO2,
    MIN_SAMPLE_COUNT,
    OUTDOOR_CO2_STD_PPM,
    PM25,
    CalibrationConfig,
    FitParameter,
    Scenario,
    Tracer,
)
from .decay_fit import average_during, fit_co2_decay, fit_pm25_decay
from .derived import derive_quantities
from .fit import Calibration, TracerFit
from .occupied_fit import fit_occupied_room

INVALID_BOUNDS = MessageKey("calibration.error_invalid_bounds")
_CHANGE_OUT_OF_RANGE = MessageKey("calibration.error_change_out_of_range")
_CHANGE_WITHOUT_OCCUPANTS = MessageKey("calibration.error_change_without_occupants")
_NO_TRACER = MessageKey("calibration.error_no_tracer")

# Many CO₂ sensors clip their output at this lower limit.
_CLIPPING_LEVEL_PPM = 400
_MIN_CLIPPED_SAMPLE_COUNT = 3
# The limits of the user's bounds, in each parameter's unit.
_PARAMETER_LIMITS = {
    FitParameter.AIR_CHANGES: (0.001, 200.0),
    FitParameter.PM25_LOSS: (0.001, 5000.0),
    FitParameter.CO2_PLATEAU: (0.0, 10_000.0),
    FitParameter.PM25_PLATEAU: (0.0, 1000.0),
}


def calibrate(recording: Recording, config: CalibrationConfig) -> Calibration:
    """Fit each tracer in `recording`. Raises `UnstuffyError` with the cause if none yields a rate."""
    _validate_config(recording, config)
    fits: dict[Tracer, TracerFit] = {}
    errors: list[Message] = []
    for tracer, fit_tracer in ((CO2, _fit_co2), (PM25, fit_pm25_decay)):
        if samples := Samples.from_recording(recording, tracer.quantity):
            try:
                fits[tracer] = fit_tracer(recording, samples.remove_spikes(tracer.resolution), config)
            except UnstuffyError as error:
                errors.append(error.message)
    if not fits:
        primary_index = -1 if config.scenario is Scenario.PURIFIER else 0
        raise UnstuffyError(errors[primary_index] if errors else _NO_TRACER())
    co2, pm25 = fits.get(CO2), fits.get(PM25)
    outdoor_samples = Samples.from_recording(recording, Quantity.OUTDOOR_PM25)
    outdoor_pm25 = average_during(outdoor_samples, pm25.samples) if pm25 else None
    quantities, quantity_notes = derive_quantities(config, co2, pm25, outdoor_pm25)
    fit_notes = [note for fit in fits.values() for note in fit.notes]
    return Calibration(config, co2, pm25, quantities, (*fit_notes, *errors, *quantity_notes))


def override_occupants(recording: Recording, occupant_count: float) -> Recording:
    """Return a copy of `recording` with a constant `occupant_count`."""
    counts = np.full(len(recording.timestamps), occupant_count, np.float64)
    return replace(recording, columns={**recording.columns, Quantity.OCCUPANTS: counts})


def _validate_config(recording: Recording, config: CalibrationConfig) -> None:
    for parameter, (low, high) in config.bounds.items():
        minimum, maximum = _PARAMETER_LIMITS[parameter]
        if not minimum <= low <= high <= maximum:
            raise UnstuffyError(INVALID_BOUNDS(parameter=parameter, minimum=minimum, maximum=maximum))
    duration_hours = np.diff(recording.timestamps).sum() / 3600
    for hours in config.change_hours:
        if not 0 <= hours <= duration_hours:
            raise UnstuffyError(_CHANGE_OUT_OF_RANGE(minute=60 * hours, minutes=60 * duration_hours))
    if config.change_hours and not Samples.from_recording(recording, Quantity.OCCUPANTS).values.any():
        raise UnstuffyError(_CHANGE_WITHOUT_OCCUPANTS())


def _fit_co2(recording: Recording, co2: Samples, config: CalibrationConfig) -> TracerFit:
    is_unclipped = co2.values > _CLIPPING_LEVEL_PPM
    max_unclipped_count = len(co2) - _MIN_CLIPPED_SAMPLE_COUNT
    if (
        co2.values.min() == _CLIPPING_LEVEL_PPM
        and MIN_SAMPLE_COUNT <= is_unclipped.sum() <= max_unclipped_count
    ):
        # A sensor that stays at its clipping level has a baseline below it.
        baseline = min(
            config.outdoor_co2_ppm or _CLIPPING_LEVEL_PPM, _CLIPPING_LEVEL_PPM - OUTDOOR_CO2_STD_PPM
        )
        co2, config = co2[is_unclipped], replace(config, outdoor_co2_ppm=baseline)
    outdoor_samples = Samples.from_recording(recording, Quantity.OUTDOOR_CO2)
    outdoor_ppm = config.outdoor_co2_ppm or average_during(outdoor_samples, co2) or OUTDOOR_CO2_PPM
    occupants = Samples.from_recording(recording, Quantity.OCCUPANTS)
    if occupants and (occupants.interpolate_previous(co2.hours) > 0).sum() >= min(MIN_SAMPLE_COUNT, len(co2)):
        return fit_occupied_room(recording, co2, outdoor_ppm, config)
    return fit_co2_decay(recording, co2, outdoor_ppm, config)
