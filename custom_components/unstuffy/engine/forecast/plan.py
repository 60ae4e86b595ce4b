"""Simulates a room's CO₂ for a schedule of occupancy and actuator positions."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from operator import attrgetter

import numpy as np

from ..core.errors import UnstuffyError
from ..core.quantities import Quantity
from ..core.room_config import RoomConfig
from ..core.types import Estimate, FloatArray
from ..estimation.estimate import RoomEstimate
from ..i18n.messages import MessageKey
from ..physics.airflows import AirChangeRates
from ..physics.positions import ActuatorPositions, Weather
from ..timeseries.frame import STEP_MINUTES, Frame
from .forecast import PLAN_STEPS, Forecast
from .inputs import Co2Balance

MAX_PLAN_MINUTES = PLAN_STEPS * STEP_MINUTES

NO_CO2 = MessageKey("forecast.no_co2")
INVALID_DURATION = MessageKey("forecast.invalid_duration")
NO_WINDOW = MessageKey("forecast.no_window")
NO_FAN = MessageKey("forecast.no_fan")


@dataclass(frozen=True, slots=True)
class ScheduleSegment:
    """A period of a schedule. A field that is None keeps its value from the previous segment.

    Before the first segment, occupancy is as forecast and the positions are the current ones.
    """

    minutes: float
    people: float | None = None
    # From 0 (closed or off) to 1 (fully open or full speed).
    window: float | None = None
    door: float | None = None
    fan: float | None = None


@dataclass(frozen=True, slots=True)
class Trajectory:
    """The result of a schedule at each step, with CO₂ in ppm. Index 0 is five minutes ahead."""

    start_ppm: float
    co2: FloatArray
    # With all air change rates at the upper (`low`) and at the lower (`high`) bound of their intervals.
    low: FloatArray
    high: FloatArray
    air_changes: FloatArray  # 1/h
    generation_m3h: FloatArray


def simulate_schedule(
    segments: Sequence[ScheduleSegment],
    config: RoomConfig,
    frame: Frame,
    measured: Frame,
    estimate: RoomEstimate,
    forecast: Forecast | None,
) -> Trajectory:
    """Integrate the mass balance over `segments`, starting from `frame`.

    `measured` supplies the CO₂ if its sensor is faulty. Raises `UnstuffyError` if the room cannot follow the
    schedule, or has no CO₂ value.
    """
    _validate_schedule(segments, config)
    start_ppm = frame.means.get(Quantity.CO2, measured.means.get(Quantity.CO2))
    if start_ppm is None or forecast is None:
        raise UnstuffyError(NO_CO2())
    fractions = _compute_step_fractions(segments)
    segments = list(accumulate(segments, _fill_segment, initial=_get_current_segment(frame, estimate)))[1:]
    forecast_m3h = forecast.generation_m3h[: fractions.shape[1]]
    segment_m3h = [
        forecast_m3h
        if segment.people is None
        else np.full_like(forecast_m3h, segment.people * config.co2_per_person_m3h)
        for segment in segments
    ]
    generation_m3h = (fractions * segment_m3h).sum(0)
    positions = [
        ActuatorPositions(segment.window or 0.0, segment.door or 0.0, segment.fan or 0.0)
        for segment in segments
    ]
    weather = Weather.from_values(frame.means)

    def compute_air_changes(select_bound: Callable[[Estimate], float]) -> FloatArray:
        rates = _make_monotonic(estimate.airflows, select_bound)
        return np.asarray(
            np.array([rates.get_mass_balance_rates(each, weather).air_changes for each in positions])
            @ fractions
        )

    air_changes = [compute_air_changes(attrgetter(bound)) for bound in ("value", "high", "low")]
    co2, low, high = (
        Co2Balance(config.volume_m3, estimate.baseline_ppm, rate).simulate(start_ppm, generation_m3h)
        for rate in air_changes
    )
    return Trajectory(start_ppm, co2, low, high, air_changes[0], generation_m3h)


def _validate_schedule(segments: Sequence[ScheduleSegment], config: RoomConfig) -> None:
    minutes = sum(segment.minutes for segment in segments)
    if not 1 <= minutes <= MAX_PLAN_MINUTES:
        raise UnstuffyError(INVALID_DURATION(minutes=minutes))
    if not config.window_area_m2 and any(segment.window for segment in segments):
        raise UnstuffyError(NO_WINDOW())
    if not config.ventilator and any(segment.fan for segment in segments):
        raise UnstuffyError(NO_FAN())


def _compute_step_fractions(segments: Sequence[ScheduleSegment]) -> FloatArray:
    """Return the (segment, step) fractions of time. The last segment is extended to a whole step."""
    boundaries = np.cumsum([0.0, *(segment.minutes / STEP_MINUTES for segment in segments)])
    boundaries[-1] = step_count = math.ceil(round(boundaries[-1], 9))
    return np.diff((boundaries[:, None] - np.arange(step_count)).clip(0, 1), axis=0)


def _get_current_segment(frame: Frame, estimate: RoomEstimate) -> ScheduleSegment:
    window = estimate.positions.window
    # The estimate also covers multiple windows and those without a contact, but a contact's state is newer.
    if bool(contact := frame.latest.get(Quantity.WINDOW, window)) != bool(window):
        window = contact
    positions = ActuatorPositions.from_values(frame.latest)
    return ScheduleSegment(0, None, window, positions.door, positions.fan)


def _fill_segment(previous: ScheduleSegment, segment: ScheduleSegment) -> ScheduleSegment:
    return ScheduleSegment(
        segment.minutes,
        previous.people if segment.people is None else segment.people,
        previous.window if segment.window is None else segment.window,
        previous.door if segment.door is None else segment.door,
        previous.fan if segment.fan is None else segment.fan,
    )


def _make_monotonic(rates: AirChangeRates, select_bound: Callable[[Estimate], float]) -> AirChangeRates:
    """Fix each rate at one bound, such that a wider opening or a higher speed never gives less airflow."""

    def accumulate_maximum(*estimates: Estimate) -> list[Estimate]:
        values = accumulate((max(select_bound(estimate), 0.0) for estimate in estimates), max)
        return [Estimate(value, value, value) for value in values]

    tilted, window = accumulate_maximum(rates.tilted, rates.window)
    closed, door, cross = (accumulate_maximum(rate)[0] for rate in (rates.closed, rates.door, rates.cross))
    fan = tuple(accumulate_maximum(*rates.fan))
    return replace(rates, closed=closed, tilted=tilted, window=window, door=door, cross=cross, fan=fan)
