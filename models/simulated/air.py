"""Simulates the ventilation of a room by occupants and fans, and the resulting CO₂."""

from dataclasses import dataclass

import numpy as np

from unstuffy.core.room_config import RoomConfig, RoomType
from unstuffy.core.types import FloatArray
from unstuffy.physics.mass_balance import (
    OUTDOOR_CO2_PPM,
    PPM_PER_FRACTION,
    MassBalanceRates,
    step_concentration,
)
from unstuffy.physics.positions import TILTED
from unstuffy.timeseries.frame import STEP_HOURS

from .occupancy import RESIDENTIAL_TYPES, Occupancy
from .sampler import Sampler, apply_lag

# The CO₂ generation rate of a sleeping occupant, relative to one who is awake.
SLEEP_GENERATION_FACTOR = 0.7


@dataclass(frozen=True)
class AirState:
    """The true state of a room at each step."""

    co2: FloatArray
    window: FloatArray
    door: FloatArray
    fan: FloatArray
    flows: MassBalanceRates
    # The occupants' CO₂ generation in ppm/h.
    generation: FloatArray


def simulate_air(sampler: Sampler, config: RoomConfig, occupancy: Occupancy) -> AirState:
    """Simulate a room with random infiltration, window use and mechanical ventilation."""
    rng, is_residential = sampler.rng, config.type in RESIDENTIAL_TYPES
    activity_level = np.exp(rng.uniform(0.05, 0.25) * sampler.draw_drift(sampler.draw_log_uniform(0.3, 2)))
    effective_occupants = (
        (occupancy.awake + SLEEP_GENERATION_FACTOR * occupancy.asleep)
        * activity_level
        * rng.lognormal(0, 0.15)
    )
    generation = effective_occupants * config.co2_per_person_m3h * PPM_PER_FRACTION / config.volume_m3
    urban_excess_ppm = sampler.draw_log_uniform(2, 30)
    outdoor = (
        OUTDOOR_CO2_PPM
        + urban_excess_ppm * (1 + sampler.compute_daily_cycle(5)) * np.exp(0.5 * sampler.draw_drift(20))
        + urban_excess_ppm / 2 * sampler.draw_drift(8)
    )
    building_excess_ppm = (
        sampler.draw_log_uniform(100, 700) if is_residential else sampler.draw_log_uniform(30, 400)
    )
    corridor = outdoor + building_excess_ppm * apply_lag(
        occupancy.building_activity * np.exp(0.3 * sampler.draw_drift(5)), sampler.draw_log_uniform(0.7, 5)
    )
    wind = np.exp(rng.uniform(0.1, 0.5) * sampler.draw_drift(sampler.draw_log_uniform(2, 20)))
    gusts = wind * np.exp(0.4 * sampler.draw_drift(0.7))

    has_fan = sampler.draw_bool(0.3 if is_residential else 0.55)
    fan = _simulate_fan(sampler, is_residential) * has_fan
    fan_rate = sampler.draw_log_uniform(0.4, 1.5) if is_residential else sampler.draw_log_uniform(1, 7)
    window = _simulate_window(sampler, config.type, occupancy) * sampler.draw_bool(
        0.3 if has_fan and not is_residential else 0.85
    )
    window_rate = sampler.draw_log_uniform(1.5, 12) * gusts
    door = _simulate_door(sampler, occupancy)
    infiltration_rate = sampler.draw_log_uniform(0.08, 0.9) * wind
    door_rate = (door * sampler.draw_log_uniform(0.5, 5) + sampler.draw_log_uniform(0.01, 0.5)) * np.sqrt(
        gusts
    )
    loss, gain = MassBalanceRates(
        infiltration_rate, window * window_rate, door_rate, fan * fan_rate
    ).get_gas_terms(outdoor, generation, corridor)

    boost_rate = fan_rate * (has_fan and sampler.draw_bool(0.4)) * (fan > 0)
    opening_rate = (1 - window) * window_rate
    co2, is_opened, boost_speed = _simulate_feedback(
        sampler, np.array([loss, gain, outdoor, opening_rate, boost_rate, occupancy.awake])
    )
    window, fan = window + (1 - window) * is_opened, (fan + boost_speed * (boost_rate > 0)) / 2
    return AirState(
        co2,
        window,
        door,
        fan,
        MassBalanceRates(infiltration_rate, window * window_rate, door_rate, 2 * fan * fan_rate),
        generation,
    )


def _simulate_feedback(sampler: Sampler, coefficients: FloatArray) -> FloatArray:
    """Integrate the mass balance with feedback: high CO₂ opens the window and speeds up the fan."""
    opening_threshold_ppm = sampler.draw_log_uniform(900, 2200) if sampler.draw_bool(0.45) else np.inf
    setpoint, proportional_band = sampler.rng.uniform(550, 950), sampler.draw_log_uniform(100, 400)
    mean_delay_steps = sampler.draw_log_uniform(2, 15)
    co2, remaining_open_steps, rows = OUTDOOR_CO2_PPM, 0.0, []
    for loss, gain, outdoor, opening_rate, boost_rate, awake, random_value in zip(
        *coefficients.tolist(), sampler.rng.random(sampler.step_count).tolist(), strict=True
    ):
        if (
            co2 > opening_threshold_ppm
            and awake
            and remaining_open_steps <= 0
            and random_value * mean_delay_steps < 1
        ):
            remaining_open_steps = 1 + 10 * (random_value * mean_delay_steps) ** 3
        is_opened, remaining_open_steps = remaining_open_steps > 0, remaining_open_steps - 1
        speed = min((co2 - setpoint) / proportional_band, 1.0) if co2 > setpoint else 0.0
        extra_rate = is_opened * opening_rate + speed * boost_rate
        co2 = step_concentration(co2, loss + extra_rate, gain + extra_rate * outdoor, STEP_HOURS)
        rows.append((co2, is_opened, speed))
    return np.array(rows).T


def _simulate_fan(sampler: Sampler, is_residential: bool) -> FloatArray:
    rng = sampler.rng
    if sampler.draw_bool(0.7 if is_residential else 0.25):
        return np.asarray(
            0.7
            + 0.3
            * sampler.draw_pulses(np.full(sampler.step_count, 0.1), 0.7).clip(0, 1)
            * sampler.draw_bool(0.5)
        )
    if is_residential:
        return sampler.draw_pulses(np.full(sampler.step_count, sampler.draw_log_uniform(0.1, 1.5)), 0.4).clip(
            0, 1
        )
    starts, stops = (
        sampler.draw_daily_times(int(rng.integers(*hours)), 0.01) for hours in ((5, 10), (16, 23))
    )
    running = sampler.sum_pulses(starts, stops, sampler.draw_daily_flags(1, rng.choice([0, 0, 1])))
    speed: FloatArray = running * (0.8 + 0.1 * sampler.draw_drift(1.5)).clip(0.3, 1)
    return speed.clip(min=rng.choice([0, 0, 0.25]))


def _simulate_window(sampler: Sampler, room_type: RoomType, occupancy: Occupancy) -> FloatArray:
    rng, presence = sampler.rng, np.minimum(occupancy.awake, 1)
    # The window is opened more often in periods of mild weather.
    mildness = np.exp(0.7 * sampler.draw_drift(70))
    wide = sampler.draw_pulses(
        presence * mildness * sampler.draw_log_uniform(0.02, 0.4), sampler.draw_log_uniform(0.12, 1.0)
    )
    tilted = sampler.draw_pulses(
        presence * mildness * sampler.draw_log_uniform(0.005, 0.2), sampler.draw_log_uniform(1, 6)
    )
    occupant_count = occupancy.asleep if room_type is RoomType.BEDROOM else occupancy.awake
    is_departure = np.diff(occupant_count, prepend=0) < -0.3 * np.maximum(np.roll(occupant_count, 1), 1)
    departure_opening = sampler.draw_pulses(
        is_departure * rng.uniform(0, 10) * sampler.draw_bool(0.6), sampler.draw_log_uniform(0.15, 0.8)
    )
    return np.asarray(
        np.maximum(
            (wide + np.roll(departure_opening, rng.integers(3))).clip(0, 1), TILTED * tilted.clip(0, 1)
        )
    )


def _simulate_door(sampler: Sampler, occupancy: Occupancy) -> FloatArray:
    rng, presence = sampler.rng, np.minimum(occupancy.awake + occupancy.asleep, 1)
    move_rate = (
        0.01
        + np.minimum(occupancy.awake, 1) * sampler.draw_log_uniform(0.1, 1)
        + 6 * np.abs(np.diff(presence, prepend=0)).clip(0, 1)
    )
    is_moved = rng.random(sampler.step_count) < move_rate * STEP_HOURS * 2
    occupied_probability, empty_probability = rng.beta(0.5, 0.8), rng.beta(0.5, 0.5)
    is_opened = rng.random(sampler.step_count) < np.where(
        np.roll(presence, -1) > 0.5, occupied_probability, empty_probability
    )
    last_move = np.maximum.accumulate(np.where(is_moved, np.arange(sampler.step_count), 0))
    return np.asarray((is_opened * rng.uniform(0.3, 1, sampler.step_count))[last_move])
