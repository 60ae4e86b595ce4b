"""Simulates the occupancy of a room and of the rest of its building."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from unstuffy.core.room_config import RoomType
from unstuffy.core.types import FloatArray
from unstuffy.timeseries.frame import STEPS_PER_DAY

from .sampler import Sampler


@dataclass(frozen=True)
class Occupancy:
    """The occupant counts at each step."""

    awake: FloatArray
    asleep: FloatArray
    # The occupancy of the rest of the building, from 0 to about 1.
    building_activity: FloatArray


def _simulate_home(sampler: Sampler, room_type: RoomType) -> Occupancy:
    rng, zeros = sampler.rng, np.zeros(sampler.step_count)
    jitter_hours, bedtime, sleep_hours = (
        sampler.draw_log_uniform(0.12, 1.0),
        rng.normal(-1, 0.9),
        rng.normal(7.9, 0.6),
    )
    extra_sleep_hours = sampler.is_day_off * rng.uniform(0, 2)
    bedtimes = sampler.draw_daily_times(bedtime + extra_sleep_hours / 2, jitter_hours)
    wake_times = sampler.draw_daily_times(
        bedtime + sleep_hours + extra_sleep_hours, jitter_hours * rng.uniform(0.3, 1)
    )
    is_in_town = np.floor(sampler.draw_drift(60)[::STEPS_PER_DAY] + rng.uniform(2, 4)).clip(0, 1)
    resident_count, dwelling_activity, sleeping, awake = int(rng.integers(1, 4)), zeros, zeros, zeros
    for resident in range(resident_count):
        is_present = is_in_town * sampler.draw_daily_flags(0.98, 0.92)
        asleep = sampler.sum_pulses(bedtimes, wake_times, is_present).clip(0, 1)
        departure_times = (
            wake_times + rng.uniform(0.5, 1.5) + rng.normal(0, jitter_hours / 3, sampler.day_count)
        )
        is_working = sampler.draw_daily_flags(rng.choice([0.95, 0.6, 0.1]), 0.05)
        away = sampler.sum_pulses(
            departure_times, sampler.draw_daily_times(rng.normal(17, 1.5), jitter_hours), is_working
        )
        away = away + sampler.draw_pulses((1 - asleep) * rng.uniform(0.02, 0.12), 1.8)
        awake_at_home = np.roll(is_present.repeat(STEPS_PER_DAY), -24) * (1 - asleep) * (1 - away.clip(0, 1))
        dwelling_activity = dwelling_activity + (awake_at_home + 0.7 * asleep) / resident_count
        if room_type is RoomType.BEDROOM and resident < 2:
            sleeping = sleeping + asleep
        awake = awake + awake_at_home * _simulate_room_presence(sampler, room_type, bedtimes)
        bedtimes = bedtimes + rng.normal(0, 0.4, sampler.day_count)
        wake_times = wake_times + rng.normal(0, 0.4, sampler.day_count)
    guests = (
        0
        if room_type is RoomType.BEDROOM
        else 2 * sampler.draw_pulses(0.008 * awake, 2.5, height_sigma=0.5).round()
    )
    return Occupancy(awake + guests, sleeping, dwelling_activity)


def _simulate_room_presence(sampler: Sampler, room_type: RoomType, bedtimes: FloatArray) -> FloatArray:
    rng, ones = sampler.rng, np.ones(sampler.step_count)
    if room_type is RoomType.BEDROOM:
        presence = sampler.draw_pulses(
            ones * sampler.draw_log_uniform(0.02, 0.4), sampler.draw_log_uniform(0.15, 0.9)
        )
        presence = presence + sampler.sum_pulses(
            bedtimes - rng.exponential(0.4, sampler.day_count), bedtimes + 1
        )
    elif room_type is RoomType.KITCHEN:
        presence = sampler.draw_pulses(0.3 * ones, 0.15)
        for meal_hour in rng.normal([7.5, 12.7, 18.7], 0.6):
            starts = sampler.draw_daily_times(meal_hour, 0.5)
            presence = presence + sampler.sum_pulses(
                starts, starts + rng.lognormal(-0.3, 0.5, sampler.day_count)
            )
    else:
        presence = sampler.draw_pulses(
            ones * sampler.draw_log_uniform(0.15, 1.5), sampler.draw_log_uniform(0.4, 2)
        )
        presence = presence + sampler.sum_pulses(
            bedtimes - rng.normal(3, 1, sampler.day_count), bedtimes, sampler.draw_daily_flags(0.8, 0.7)
        )
    return np.minimum(presence, 1)


def _simulate_office(sampler: Sampler, _: RoomType) -> Occupancy:
    rng, awake = sampler.rng, np.zeros(sampler.step_count)
    opening_hour, lunch_hour, working_hours = rng.normal(8.7, 0.8), rng.normal(12.6, 0.6), rng.normal(8.7, 1)
    jitter_hours, day_off_probability = (
        sampler.draw_log_uniform(0.12, 1.1),
        sampler.draw_log_uniform(0.01, 0.3),
    )
    for _desk in range(round(sampler.draw_log_uniform(0.7, 10))):
        arrival_hour = opening_hour + rng.normal(0, 0.5)
        is_attending = sampler.draw_daily_flags(rng.uniform(0.5, 1), day_off_probability)
        at_work = sampler.sum_pulses(
            sampler.draw_daily_times(arrival_hour, jitter_hours),
            sampler.draw_daily_times(arrival_hour + working_hours, 1.5 * jitter_hours),
            is_attending,
        )
        lunch_times = sampler.draw_daily_times(lunch_hour, jitter_hours / 2)
        absence = sampler.sum_pulses(
            lunch_times,
            lunch_times + rng.lognormal(-0.2, 0.4, sampler.day_count),
            sampler.draw_daily_flags(0.8, 0.8),
        )
        absence = absence + sampler.draw_pulses(
            at_work * rng.uniform(0.1, 0.5), sampler.draw_log_uniform(0.15, 0.9)
        )
        awake = awake + at_work * (1 - absence.clip(0, 1))
    visitors = sampler.draw_pulses(
        np.minimum(awake, 1) * sampler.draw_log_uniform(0.02, 0.3), 0.5, height_sigma=0.6
    ).round()
    return Occupancy(
        awake + visitors, 0 * awake, _simulate_building_activity(sampler, opening_hour, working_hours)
    )


def _simulate_timetable(sampler: Sampler, room_type: RoomType) -> Occupancy:
    rng, awake = sampler.rng, np.zeros(sampler.step_count)
    is_classroom, is_meeting_room = room_type is RoomType.CLASSROOM, room_type is RoomType.MEETING_ROOM
    group_size = (
        sampler.draw_log_uniform(3, 10)
        if is_meeting_room
        else sampler.draw_log_uniform(12, 30 if is_classroom else 100)
    )
    opening_hour = start_hour = rng.choice([7.75, 8, 8.25, 8.5, 8.75, 9]) + is_meeting_room
    closing_hour = rng.uniform(12.5, 16.5) if is_classroom else rng.uniform(16, 21)
    lesson_hours = rng.choice([0.75, 1, 1.5] if is_classroom else [1, 1.5, 2, 3])
    utilization = rng.uniform(0.65, 1) if is_classroom else rng.uniform(0.2, 0.8)
    regularity, size_sigma = 0.25 if is_meeting_room else rng.uniform(0.7, 1), 0.12 if is_classroom else 0.6
    had_lunch = False
    while start_hour < closing_hour:
        timetable = ((rng.random(7) < utilization) * rng.lognormal(0, size_sigma, 7))[sampler.weekdays]
        ad_hoc = sampler.draw_daily_flags(utilization, utilization) * rng.lognormal(
            0, size_sigma, sampler.day_count
        )
        counts = np.where(
            sampler.draw_daily_flags(regularity, regularity), timetable, ad_hoc
        ) * sampler.draw_daily_flags(1, 0.02)
        starts = sampler.draw_daily_times(start_hour, 0.2 if is_meeting_room else 0.04)
        ends = starts + lesson_hours * (1 + rng.normal(0, 0.03 if is_classroom else 0.2, sampler.day_count))
        awake = awake + sampler.sum_pulses(
            starts, ends, (group_size * counts * rng.normal(1, 0.08, sampler.day_count)).round()
        )
        start_hour += lesson_hours + rng.choice([0, 0.1, 0.25, 0.33] if is_classroom else [0, 0, 0, 0.25])
        if start_hour > 11.8 and not had_lunch:
            start_hour, had_lunch = start_hour + rng.choice([0.5, 1, 1]), True
    building_activity = _simulate_building_activity(sampler, opening_hour, closing_hour - opening_hour + 1)
    return Occupancy(
        awake + sampler.draw_pulses(0.3 * building_activity, 0.6, height_sigma=0.6).round(),
        0 * awake,
        building_activity,
    )


def _simulate_building_activity(sampler: Sampler, opening_hour: float, working_hours: float) -> FloatArray:
    daily_activity = sampler.rng.lognormal(0, 0.2, sampler.day_count) * np.where(sampler.is_day_off, 0.08, 1)
    shifts = (
        sampler.sum_pulses(
            sampler.draw_daily_times(opening_hour + offset, 0.3),
            sampler.draw_daily_times(opening_hour + working_hours + offset, 0.5),
            daily_activity,
        )
        for offset in (-0.7, 0, 0.7, 1.4)
    )
    return np.asarray(sum(shifts) / 4)


OCCUPANCY_SIMULATORS: dict[RoomType, Callable[[Sampler, RoomType], Occupancy]] = {
    RoomType.BEDROOM: _simulate_home,
    RoomType.LIVING_ROOM: _simulate_home,
    RoomType.KITCHEN: _simulate_home,
    RoomType.OFFICE: _simulate_office,
    RoomType.MEETING_ROOM: _simulate_timetable,
    RoomType.CLASSROOM: _simulate_timetable,
    RoomType.LECTURE_HALL: _simulate_timetable,
}
RESIDENTIAL_TYPES = (RoomType.BEDROOM, RoomType.LIVING_ROOM, RoomType.KITCHEN)
