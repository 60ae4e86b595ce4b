"""Guided tests: instructions, hazards, the buffer of samples, progress, and the rates to adopt."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import UTC
from enum import StrEnum
from statistics import fmean

import numpy as np

from ...core.errors import UnstuffyError
from ...core.quantities import QUANTITY_SPECS, Quantity, validate_value
from ...core.types import Estimate, FloatArray
from ...fitting.samples import Samples
from ...i18n.messages import Message, MessageKey
from ...physics.positions import TILTED, Weather
from ...planning.advice import Hazard
from ...timeseries.recording import Recording
from .calibrate import calibrate
from .config import ACTIVE_ACTUATORS, ALL_ACTUATORS, CalibrationConfig, Scenario, match_scenario
from .decay_extraction import RISING_CURVE
from .decay_fit import ATYPICAL_RATE, DECAY_DISTURBED, HIGH_PLATEAU, REPEATED_DECAYS, is_sensor_on
from .derived import derive_room_rates
from .fit import Calibration

_CO2_INSTRUCTIONS = MessageKey("calibration.instructions_co2")
_PM25_INSTRUCTIONS = MessageKey("calibration.instructions_pm25")
_SETUP_STEPS = {scenario: MessageKey(f"calibration.setup_{scenario}")() for scenario in Scenario}
_HAZARD_DESCRIPTIONS = {hazard: MessageKey(f"calibration.hazard_{hazard}")() for hazard in Hazard}
_FROST = MessageKey("calibration.hazard_frost")
_WAITING = MessageKey("calibration.progress_waiting")
_MEASURING = MessageKey("calibration.progress_measuring")
_READY = MessageKey("calibration.progress_ready")
_WRONG_POSITION = MessageKey("calibration.progress_wrong_position")
_PRESENCE_DETECTED = MessageKey("calibration.progress_presence_detected")
_DISTURBANCE_KEYS = (DECAY_DISTURBED, RISING_CURVE, REPEATED_DECAYS, HIGH_PLATEAU)

# Tuning parameters.
# The quantities that a test records, each with the minimum time between two retained samples.
SAMPLE_INTERVAL_SECONDS = {
    **dict.fromkeys((Quantity.CO2, Quantity.PM25), 5.0),
    **dict.fromkeys((*ALL_ACTUATORS, Quantity.OCCUPANTS, Quantity.PRESENCE, Quantity.MOTION), 0.0),
    **dict.fromkeys((Quantity.OUTDOOR_CO2, Quantity.OUTDOOR_PM25), 600.0),
    **dict.fromkeys((Quantity.TEMPERATURE, Quantity.OUTDOOR_TEMPERATURE, Quantity.WIND_SPEED), 600.0),
}
MAX_BUFFERED_SAMPLE_COUNT = 600
# The time for setting the room up and leaving it.
_SETUP_HOURS = 10 / 60
# A test is ready when its rate's interval is within this factor, or after this many time constants.
_READY_INTERVAL_RATIO = 1.25
_READY_TIME_CONSTANT_COUNT = 3
# The minimum position that counts as fully open or as full speed.
_FULL_POSITION = 0.9
# A rate that changes by this factor after the test was ready has another cause, such as an airing.
_MAX_RATE_CHANGE_FACTOR = 2.0


class ProgressStatus(StrEnum):
    """The states of a room's test sensor."""

    IDLE = "idle"
    WAITING = "waiting"
    MEASURING = "measuring"
    DISTURBED = "disturbed"
    READY = "ready"


@dataclass(frozen=True)
class Progress:
    """The status of a running test, with its preliminary result."""

    status: ProgressStatus
    message: Message
    calibration: Calibration | None = None


INITIAL_PROGRESS = Progress(ProgressStatus.WAITING, _WAITING())


class SampleBuffer:
    """A test's samples in bounded memory. Several sources of one quantity are averaged."""

    def __init__(self, timeout_seconds: float, samples: Mapping[Quantity, FloatArray]) -> None:
        self.timeout_seconds = timeout_seconds
        self._rows: dict[Quantity, list[list[float]]] = {
            quantity: rows.tolist() for quantity, rows in samples.items()
        }
        self._source_values: dict[Quantity, dict[str, float]] = {}

    @property
    def duration_seconds(self) -> float:
        """The time from the test's start to the latest sample."""
        return max((rows[-1][0] for rows in self._rows.values()), default=0.0)

    def add_sample(self, quantity: Quantity, source_key: str, seconds: float, value: float | None) -> None:
        """Add a reading at `seconds` since the start, up to the timeout. Negative times count as 0."""
        if seconds > self.timeout_seconds:
            return
        source_values = self._source_values.setdefault(quantity, {})
        if value is None or (value := validate_value(quantity, value)) is None:
            source_values.pop(source_key, None)
            return
        source_values[source_key] = value
        seconds, mean = row = [max(seconds, 0.0), fmean(source_values.values())]
        rows = self._rows.setdefault(quantity, [row])
        last_seconds, last_mean = rows[-1]
        if seconds == last_seconds:
            rows[-1] = row
        elif QUANTITY_SPECS[quantity].is_discrete:
            if seconds > last_seconds and mean != last_mean and len(rows) < MAX_BUFFERED_SAMPLE_COUNT:
                rows.append(row)
        elif seconds - last_seconds >= max(
            SAMPLE_INTERVAL_SECONDS[quantity], seconds / MAX_BUFFERED_SAMPLE_COUNT
        ):
            rows.append(row)
            if len(rows) > MAX_BUFFERED_SAMPLE_COUNT:
                del rows[1:-1:2]

    def export_samples(self) -> dict[Quantity, FloatArray]:
        """Copy each quantity's samples, as rows of seconds since the start and value."""
        return {quantity: np.array(rows, np.float32) for quantity, rows in self._rows.items()}


def build_recording(samples: Mapping[Quantity, FloatArray]) -> Recording:
    """Convert exported samples to a recording that starts at 0, without the occupants during the setup."""
    seconds = np.unique(np.concatenate([[0.0], *(rows[:, 0] for rows in samples.values())]))
    columns: dict[Quantity, FloatArray] = {quantity: np.full(len(seconds), np.nan) for quantity in samples}
    for quantity, rows in samples.items():
        columns[quantity][np.searchsorted(seconds, rows[:, 0])] = rows[:, 1]
    return clear_setup_occupants(Recording(seconds, columns, UTC, dated=False))


def clear_setup_occupants(recording: Recording) -> Recording:
    """Set the occupant count during the setup time to zero, if everybody has left by its end."""
    occupants = Samples.from_recording(recording, Quantity.OCCUPANTS)
    if not occupants or occupants.interpolate_previous(np.array([_SETUP_HOURS]))[0] != 0:
        return recording
    hours = (recording.timestamps - recording.timestamps[0]) / 3600
    counts = np.where(hours <= _SETUP_HOURS, 0.0, recording.columns[Quantity.OCCUPANTS])
    return replace(recording, columns={**recording.columns, Quantity.OCCUPANTS: counts})


def get_instructions(scenario: Scenario, has_co2: bool) -> Message:
    """Return the instructions for a test. They never ask the user to pollute the room on purpose."""
    key = _CO2_INSTRUCTIONS if has_co2 and scenario is not Scenario.PURIFIER else _PM25_INSTRUCTIONS
    return key(setup=_SETUP_STEPS[scenario])


def get_timeout_seconds(scenario: Scenario) -> float:
    """Return the time after which a test finishes automatically."""
    return 3600 * (24 if scenario is Scenario.CLOSED else 4)


def find_blocking_hazard(
    scenario: Scenario, hazards: Collection[Hazard], is_freezing: bool
) -> Message | None:
    """Describe the most severe hazard that rules out `scenario`, or return None.

    A test leaves windows open in an empty room without a set end, so frost rules that out as well.
    """
    if Quantity.WINDOW in ACTIVE_ACTUATORS[scenario]:
        descriptions = (_HAZARD_DESCRIPTIONS[hazard] for hazard in Hazard if hazard in hazards)
        return next(descriptions, _FROST() if is_freezing else None)
    if Quantity.FAN in ACTIVE_ACTUATORS[scenario] and Hazard.SMOKE in hazards:
        return _HAZARD_DESCRIPTIONS[Hazard.SMOKE]
    return None


def assess_progress(recording: Recording, config: CalibrationConfig, elapsed_hours: float) -> Progress:
    """Fit the samples so far, and derive the status of the test."""
    try:
        calibration = calibrate(recording, config)
        fit = calibration.primary_fit
        messages = fit.notes if fit else ()
    except UnstuffyError as error:
        calibration, fit, messages = None, None, (error.message,)
    disturbance = _check_room_setup(recording, config.scenario, elapsed_hours) or next(
        (message for message in messages if message.key in _DISTURBANCE_KEYS), None
    )
    if disturbance and elapsed_hours > _SETUP_HOURS:
        return Progress(ProgressStatus.DISTURBED, disturbance, calibration)
    if fit is None:
        return INITIAL_PROGRESS
    is_precise = fit.rate.high < _READY_INTERVAL_RATIO * fit.rate.low
    if is_precise or fit.rate.low * fit.samples.duration_hours > _READY_TIME_CONSTANT_COUNT:
        return Progress(ProgressStatus.READY, _READY(), calibration)
    return Progress(ProgressStatus.MEASURING, _MEASURING(), calibration)


def is_typical(calibration: Calibration) -> bool:
    """Return whether all fitted rates are compatible with the scenario's typical range."""
    return all(note.key is not ATYPICAL_RATE for note in calibration.notes)


def is_consistent(later: Calibration, earlier: Calibration) -> bool:
    """Return whether a test that continued still has about the rate of its `earlier` result."""
    later_fit, earlier_fit = later.primary_fit, earlier.primary_fit
    if later_fit is None or earlier_fit is None or later_fit.tracer is not earlier_fit.tracer:
        return False
    rate = earlier_fit.rate
    return rate.low / _MAX_RATE_CHANGE_FACTOR < later_fit.rate.value < rate.high * _MAX_RATE_CHANGE_FACTOR


def select_adoptable_rates(recording: Recording, calibration: Calibration) -> dict[str, Estimate]:
    """Select the rates for the room to adopt. There are none for a partly open window or a partial speed."""
    hours = (calibration.primary_fit or calibration.fits[0]).samples.hours
    medians = {
        str(quantity): float(np.median(samples.interpolate_previous(hours)))
        for quantity in recording.columns
        if (samples := Samples.from_recording(recording, quantity))
    }
    rates, scenario = (
        derive_room_rates(calibration, Weather.from_values(medians)),
        calibration.config.scenario,
    )
    if (
        scenario is Scenario.WINDOW
        and "window" in rates
        and np.isclose(medians.get(Quantity.WINDOW, 1), TILTED)
    ):
        return {"tilted": rates["window"]}
    is_full = all(medians.get(actuator, 1) >= _FULL_POSITION for actuator in ACTIVE_ACTUATORS[scenario])
    return rates if is_full else {}


def _check_room_setup(recording: Recording, scenario: Scenario, elapsed_hours: float) -> Message | None:
    """Return a warning if the current positions or the current occupancy contradict the instructions."""
    hours = np.array([elapsed_hours])
    if not match_scenario(recording, scenario, ALL_ACTUATORS, hours)[0]:
        return _WRONG_POSITION()
    if Quantity.OCCUPANTS not in recording.columns and any(
        is_sensor_on(recording, quantity, hours)[0] for quantity in (Quantity.PRESENCE, Quantity.MOTION)
    ):
        return _PRESENCE_DETECTED()
    return None
