"""The expected CO₂ generation rate of the next twelve hours, from a calendar or from earlier days."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.quantities import Quantity
from ..core.room_config import RoomConfig
from ..core.schema import Schema
from ..core.types import FloatArray
from ..physics.airflows import AirChangeRates
from ..physics.positions import ActuatorPositions, Weather
from ..timeseries.calendar import SATURDAY
from ..timeseries.frame import STEP_HOURS, STEP_SECONDS, STEPS_PER_DAY, STEPS_PER_HOUR
from ..timeseries.history import WEEKDAY, History
from .forecast import FORECAST_STEPS, HORIZONS, PLAN_STEPS
from .inputs import (
    LATEST_ROW,
    LOOKBACK_STEPS,
    REFRESH_STEPS,
    Co2Balance,
    ForecastHistory,
    ForecastInput,
    Rows,
    fill_nan,
)

# A calendar is read this far ahead, so its bookings stay valid for twelve hours if it becomes unreadable.
CALENDAR_LOOKAHEAD_HOURS = 24
_MAX_BOOKING_AGE_SECONDS = 3600 * CALENDAR_LOOKAHEAD_HOURS - PLAN_STEPS * STEP_SECONDS
# The midpoints of the step that has just ended and of the following ones.
_STEP_MIDPOINT_SECONDS = STEP_SECONDS * (np.arange(PLAN_STEPS + 1) - 0.5)
_HALF_HOUR_STEPS, _QUARTER_HOUR_STEPS = STEPS_PER_HOUR // 2, STEPS_PER_HOUR // 4
_PROFILE_OFFSETS = np.arange(0, PLAN_STEPS + REFRESH_STEPS + 1, _HALF_HOUR_STEPS)
_HOURS_AFTER_FORECAST = STEP_HOURS * np.arange(1, PLAN_STEPS - FORECAST_STEPS + 1)

# Tuning: the learning rates per step of the generation rate outside and during bookings.
_IDLE_LEARNING_RATE = 2 / STEPS_PER_DAY
_BOOKED_LEARNING_RATE = 4 * _IDLE_LEARNING_RATE
# Tuning: the weights of earlier days in the profile, and the time constant of the return to it.
_DAYS_BACK = np.arange(1, 15)
_DAILY_DECAY = 0.9
_OTHER_DAY_TYPE_WEIGHT = 0.03
_RELAXATION_HOURS = 0.75


@dataclass(frozen=True, slots=True)
class Booking:
    """A period of expected occupancy, in seconds since the epoch."""

    start: float
    end: float
    # None for the room's typical number.
    occupant_count: float | None = None


@dataclass(frozen=True)
class BookingModelState(Schema):
    """The stored state of a `BookingModel`. The bookings are not stored, as they are read at each start."""

    idle_generation_m3h: float
    # Relative to the default of the room's type, so that it follows a change of the configuration.
    relative_booked_generation: float


class BookingModel:
    """Learns the room's generation rate during and outside bookings, and predicts it from a calendar."""

    def __init__(self, config: RoomConfig) -> None:
        self._bookings: Sequence[Booking] = ()
        self._read_timestamp = -math.inf
        self._per_person_m3h = config.co2_per_person_m3h
        self._idle_m3h = 0.0
        self._default_m3h = self._booked_m3h = config.type_defaults.people * config.co2_per_person_m3h

    def set_bookings(self, bookings: Sequence[Booking], read_timestamp: float) -> None:
        """Set all bookings within `CALENDAR_LOOKAHEAD_HOURS` after `read_timestamp`."""
        self._bookings, self._read_timestamp = bookings, read_timestamp

    def step(self, timestamp: float, generation_m3h: float | None) -> FloatArray | None:
        """Learn from the current rate, and predict it in m³/h for this and the next `PLAN_STEPS` steps.

        Returns None if the bookings are outdated, or were read after `timestamp`.
        """
        if not -STEP_SECONDS <= timestamp - self._read_timestamp <= _MAX_BOOKING_AGE_SECONDS:
            return None
        midpoints = timestamp + _STEP_MIDPOINT_SECONDS
        counted_m3h, is_booked, is_uncounted = np.zeros((3, len(midpoints)))
        for booking in self._bookings:
            steps = slice(*midpoints.searchsorted((booking.start, booking.end)))
            is_booked[steps] = 1
            if booking.occupant_count is None:
                is_uncounted[steps] = 1
            else:
                counted_m3h[steps] += booking.occupant_count * self._per_person_m3h
        if generation_m3h is not None and not is_booked[0]:
            self._idle_m3h += _IDLE_LEARNING_RATE * (generation_m3h - self._idle_m3h)
        elif generation_m3h is not None and is_uncounted[0]:
            self._booked_m3h += _BOOKED_LEARNING_RATE * (generation_m3h - self._booked_m3h)
        return np.where(is_booked, np.maximum(counted_m3h, is_uncounted * self._booked_m3h), self._idle_m3h)

    def export_state(self) -> BookingModelState:
        """Return the learned rates."""
        return BookingModelState(self._idle_m3h, self._booked_m3h / self._default_m3h)

    def restore_state(self, state: BookingModelState) -> None:
        """Restore the result of `export_state`."""
        self._idle_m3h = state.idle_generation_m3h
        self._booked_m3h = state.relative_booked_generation * self._default_m3h


def apply_bookings(inputs: ForecastInput, changes: FloatArray, booked_m3h: FloatArray | None) -> FloatArray:
    """Replace `changes` (ppm at `HORIZONS`) by the mass balance from the next change in `booked_m3h` on."""
    if booked_m3h is None:
        return changes
    generation_m3h = booked_m3h[1 : FORECAST_STEPS + 1]
    constant_steps = int(np.cumprod(generation_m3h == booked_m3h[0]).sum())
    if constant_steps == FORECAST_STEPS:
        return changes
    start_ppm = inputs.co2 + float(np.interp(constant_steps, (0, *HORIZONS), (0, *changes)))
    curve = inputs.balance.simulate(start_ppm, generation_m3h[constant_steps:]) - inputs.co2
    return np.where(constant_steps < HORIZONS, curve[np.maximum(HORIZONS - 1 - constant_steps, 0)], changes)


def estimate_generation_profile(history: History, rates: AirChangeRates, balance: Co2Balance) -> FloatArray:
    """Return the generation rate in m³/h that reproduces the mean CO₂ of similar days, or NaN if unknown.

    The result covers the next `PLAN_STEPS + REFRESH_STEPS` steps, and is constant within each half hour.
    """
    series = ForecastHistory.from_history(history, covariate_steps=0)
    rows = series.find_same_time_rows(LATEST_ROW, _DAYS_BACK).T + _PROFILE_OFFSETS
    is_tomorrow_off = (history.get_values(WEEKDAY, 1)[0] + 1) % 7 >= SATURDAY
    is_today = series.step_of_day[-1] + _PROFILE_OFFSETS < STEPS_PER_DAY
    is_same_day_type = series.is_day_off[rows] == np.where(is_today, series.is_day_off[-1], is_tomorrow_off)
    day_weights = np.where(is_same_day_type, 1, _OTHER_DAY_TYPE_WEIGHT) * _DAILY_DECAY ** _DAYS_BACK[:, None]
    co2 = series.co2[rows]
    weights = day_weights[:, 1:] * np.isfinite(co2[:, 1:] + co2[:, :-1])
    with np.errstate(invalid="ignore"):
        weights = weights / weights.sum(0)

    def average_days(values: FloatArray, day_rows: Rows) -> FloatArray:
        return np.asarray((fill_nan(values[day_rows]) * weights).sum(0))

    positions = [
        fill_nan(
            average_days(history.get_values(quantity, LOOKBACK_STEPS), rows[:, 1:] - _QUARTER_HOUR_STEPS)
        )
        for quantity in (Quantity.WINDOW, Quantity.DOOR, Quantity.FAN)
    ]
    air_changes = [
        rates.get_mass_balance_rates(ActuatorPositions(window, door, fan), Weather()).air_changes
        for window, door, fan in zip(*positions, strict=True)
    ]
    endpoints = np.array([average_days(series.co2, rows[:, :-1]), average_days(series.co2, rows[:, 1:])])
    generation_m3h = replace(balance, air_changes=np.array(air_changes)).infer_generation(endpoints, 0.5)
    return generation_m3h[0, :].repeat(_HALF_HOUR_STEPS)


def predict_generation(
    inputs: ForecastInput,
    median: FloatArray,
    profile_m3h: FloatArray,
    stay_hours: float,
    is_window_open: bool,
) -> FloatArray:
    """Return the generation rate in m³/h for the next `PLAN_STEPS` steps.

    For two hours it reproduces `median` (ppm). Then it relaxes to `profile_m3h`, or, where that is NaN,
    to zero with the time constant `stay_hours`.
    """
    co2 = np.concatenate([[inputs.co2], median[_QUARTER_HOUR_STEPS - 1 :: _QUARTER_HOUR_STEPS]])
    near_m3h = inputs.balance.infer_generation(co2, 0.25).repeat(_QUARTER_HOUR_STEPS)
    if is_window_open:
        # The median rises because the window is expected to close, which is not an increase in generation.
        near_m3h = np.minimum(near_m3h, np.fmax(profile_m3h[:FORECAST_STEPS], inputs.generation_m3h))
    far_m3h = profile_m3h[FORECAST_STEPS:]
    decay = np.exp(-_HOURS_AFTER_FORECAST / np.where(np.isnan(far_m3h), stay_hours, _RELAXATION_HOURS))
    return np.concatenate([near_m3h, decay * near_m3h[-1] + (1 - decay) * fill_nan(far_m3h)])
