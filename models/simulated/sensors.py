"""Simulates the readings of a room's sensors."""

import numpy as np

from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomConfig, RoomType
from unstuffy.core.types import FloatArray
from unstuffy.physics.mass_balance import integrate_concentration
from unstuffy.physics.psychrometrics import calculate_saturation_humidity
from unstuffy.timeseries.frame import STEP_HOURS, STEPS_PER_DAY

from .air import AirState
from .occupancy import RESIDENTIAL_TYPES, Occupancy
from .sampler import Sampler, apply_lag


def simulate_sensors(
    sampler: Sampler, config: RoomConfig, occupancy: Occupancy, air: AirState
) -> dict[Quantity, FloatArray]:
    """Return the readings of each supported sensor at each step."""
    sun = (sampler.compute_daily_cycle(13) + sampler.rng.uniform(-0.3, 0.3)).clip(0) * np.exp(
        0.6 * sampler.draw_drift(5)
    )
    cooking = sampler.draw_pulses(
        np.minimum(occupancy.awake, 1) * (0.6 if config.type is RoomType.KITCHEN else 0.08),
        0.25,
        height_sigma=1,
    )
    return {
        Quantity.CO2: _simulate_co2_sensor(sampler, air),
        **_simulate_climate_sensors(sampler, air, sun, cooking * (config.type in RESIDENTIAL_TYPES)),
        **_simulate_pollutant_sensors(
            sampler, air, cooking * (1 if config.type in RESIDENTIAL_TYPES else 0.1)
        ),
        **_simulate_occupancy_sensors(sampler, occupancy, air, sun),
        Quantity.WINDOW: air.window.round(2) if sampler.draw_bool(0.3) else np.ceil(air.window - 0.05) + 0.0,
        Quantity.DOOR: np.ceil(air.door),
        Quantity.FAN: air.fan.round(2),
    }


def _simulate_co2_sensor(sampler: Sampler, air: AirState) -> FloatArray:
    rng = sampler.rng
    unmixed_fraction = rng.uniform(0, 0.5)
    mixed = (1 - unmixed_fraction) * air.co2 + unmixed_fraction * apply_lag(
        air.co2, sampler.draw_log_uniform(0.2, 1.5)
    )
    # Plumes of exhaled air reach the sensor before they have mixed.
    plumes = (
        air.generation
        * sampler.draw_log_uniform(0.004, 0.08)
        * np.exp(0.7 * sampler.draw_drift(sampler.draw_log_uniform(0.05, 0.3)))
    )
    reading = apply_lag(mixed + plumes, sampler.draw_log_uniform(0.02, 0.25))
    reading = reading + sampler.draw_log_uniform(1, 10) * sampler.draw_drift(sampler.draw_log_uniform(0.2, 3))
    reading = reading + sampler.draw_log_uniform(1, 16) * sampler.draw_noise() * (reading / 500).clip(
        0.1
    ) ** rng.uniform(0, 0.7)
    # Cycling ventilation equipment, and the sensor's dependence on the daily temperature.
    cycles = np.sin(sampler.hours * sampler.draw_log_uniform(3, 15) + 2 * sampler.draw_drift(3))
    daily_error = np.resize(apply_lag(sampler.draw_drift(2), 0.5)[:STEPS_PER_DAY], sampler.step_count)
    reading = (
        reading
        + cycles * sampler.draw_log_uniform(3, 25) * sampler.draw_bool(0.12)
        + daily_error * sampler.draw_log_uniform(1, 20)
    )
    calibration_offsets = (
        rng.normal(0, 25, sampler.day_count) * sampler.draw_daily_flags(0.06, 0.06)
    ).cumsum()
    reading = reading + rng.normal(0, 35) + calibration_offsets.repeat(STEPS_PER_DAY)
    return np.asarray(np.maximum(reading, 400 if sampler.draw_bool(0.15) else 260).round())


def _simulate_climate_sensors(
    sampler: Sampler, air: AirState, sun: FloatArray, cooking: FloatArray
) -> dict[Quantity, FloatArray]:
    rng = sampler.rng
    outdoor = rng.uniform(0, 27) + 4 * sampler.compute_daily_cycle(15) + 3 * sampler.draw_drift(50)
    heating = sampler.sum_pulses(
        sampler.draw_daily_times(6.5, 0.05), sampler.draw_daily_times(rng.uniform(17, 23), 0.05)
    ) * rng.normal(0.5, 1)
    cycling = (
        np.sin(sampler.hours * sampler.draw_log_uniform(3, 12) + 2 * sampler.draw_drift(2))
        * 0.3
        * sampler.draw_bool(0.3)
    )
    window_cooling = np.minimum(air.flows.window, 8) * (outdoor - 22) * sampler.draw_log_uniform(0.01, 0.06)
    heat_gain = air.generation * sampler.draw_log_uniform(0.3, 2) / max(
        air.generation.max(), 1
    ) + 0.4 * np.minimum(cooking, 3)
    fast_response = apply_lag(
        heat_gain + window_cooling + cycling + air.fan * rng.normal(0, 1), sampler.draw_log_uniform(0.15, 0.8)
    )
    slow_response = apply_lag(
        heat_gain + heating + sun * sampler.draw_log_uniform(0.1, 3), sampler.draw_log_uniform(0.8, 4)
    )
    celsius = (
        rng.normal(22, 2)
        + fast_response
        + slow_response
        + 0.7 * sampler.draw_drift(40)
        + sampler.draw_log_uniform(0.01, 0.06) * sampler.draw_noise()
    )
    outdoor_vapour = (
        calculate_saturation_humidity(float(outdoor.mean())) * 0.65 * np.exp(0.15 * sampler.draw_drift(25))
    )
    # Occupants emit about 2.5 g of water for each litre of CO₂.
    loss, gain = air.flows.get_gas_terms(outdoor_vapour, 0.0025 * air.generation + 3 * cooking)
    vapour = integrate_concentration(float(outdoor_vapour[0]), loss, gain, STEP_HOURS)
    unbuffered_fraction = rng.uniform(0.15, 0.6)
    vapour = (
        unbuffered_fraction * apply_lag(vapour, 0.1)
        + (1 - unbuffered_fraction) * apply_lag(vapour, 20)
        + 0.05 * sampler.draw_drift(1)
    )
    humidity = (
        100 * vapour / calculate_saturation_humidity(22) * np.exp(-0.06 * (celsius - 22))
        + 0.1 * sampler.draw_noise()
    )
    return {
        Quantity.TEMPERATURE: celsius.round(rng.integers(1, 3)),
        Quantity.HUMIDITY: humidity.clip(5, 99).round(rng.integers(3)),
        Quantity.OUTDOOR_TEMPERATURE: outdoor.round(1),
    }


def _simulate_pollutant_sensors(
    sampler: Sampler, air: AirState, cooking: FloatArray
) -> dict[Quantity, FloatArray]:
    presence = np.minimum(air.generation, 1)
    voc_emission = air.generation * sampler.draw_log_uniform(0.05, 0.6) + sampler.draw_log_uniform(
        10, 150
    ) * np.exp(0.5 * sampler.draw_drift(6))
    voc_emission = (
        voc_emission + 400 * cooking + 1500 * sampler.draw_pulses(0.1 * presence, 0.1, height_sigma=1)
    )
    loss, gain = air.flows.get_gas_terms(20.0, voc_emission)
    voc = integrate_concentration(100.0, loss + 0.1, gain, STEP_HOURS) * np.exp(
        0.3 * sampler.draw_drift(15) + sampler.draw_log_uniform(0.01, 0.1) * sampler.draw_noise()
    )
    loss, gain = air.flows.get_particle_terms(
        sampler.draw_log_uniform(3, 25) * np.exp(0.6 * sampler.draw_drift(20)), 60 * cooking + presence
    )
    pm25 = integrate_concentration(5.0, loss + 0.3, gain, STEP_HOURS) * np.exp(0.08 * sampler.draw_noise())
    return {Quantity.VOC: voc.clip(0, 30_000).round(), Quantity.PM25: pm25.clip(0, 1000).round(1)}


def _simulate_occupancy_sensors(
    sampler: Sampler, occupancy: Occupancy, air: AirState, sun: FloatArray
) -> dict[Quantity, FloatArray]:
    rng, occupant_count = sampler.rng, occupancy.awake + occupancy.asleep
    presence = np.minimum(occupancy.awake, 1)
    lights_left_on = sampler.draw_pulses(presence * sampler.draw_log_uniform(0.01, 0.3), 1.5).clip(0, 1)
    lamps = np.maximum(
        np.maximum(presence, lights_left_on), (occupancy.building_activity > 0.3) * sampler.draw_bool(0.15)
    )
    lamps = lamps * (sun < sampler.draw_log_uniform(0.3, 10)) * sampler.draw_log_uniform(30, 500)
    daylight = sun * sampler.draw_log_uniform(3, 800) * np.exp(0.2 * sampler.draw_drift(0.3))
    speech_power = occupancy.awake * sampler.draw_log_uniform(2, 60) * np.exp(1.2 * sampler.draw_drift(0.2))
    sound_power = (
        1
        + speech_power
        + sampler.draw_log_uniform(0.3, 8) * air.fan
        + (occupancy.building_activity + 3 * air.window) * np.exp(sampler.draw_drift(0.2))
    )
    motion_probability = 1 - np.exp(
        -occupancy.awake * sampler.draw_log_uniform(0.1, 3) * np.exp(sampler.draw_drift(0.15))
        - 0.01 * occupancy.asleep
    )
    noisy_count = np.maximum(
        occupant_count * np.exp(sampler.draw_log_uniform(0.01, 0.3) * sampler.draw_drift(1)), 0
    )
    return {
        Quantity.ILLUMINANCE: (lamps + daylight).round(),
        Quantity.NOISE: (rng.uniform(30, 48) + 10 * np.log10(sound_power) + 0.2 * sampler.draw_noise()).round(
            1
        ),
        Quantity.MOTION: rng.binomial(sample_count := rng.choice([1, 5, 20]), motion_probability)
        / sample_count,
        Quantity.PRESENCE: np.minimum(occupant_count, 1).round(),
        Quantity.OCCUPANTS: (
            noisy_count + sampler.draw_pulses(presence * 0.03, 2) * sampler.draw_bool(0.4)
        ).round(),
        Quantity.POWER: (
            20
            + 50 * occupancy.awake * np.exp(0.4 * sampler.draw_drift(1))
            + 40 * lights_left_on
            + 3 * sampler.draw_drift(0.3)
        )
        .clip(0)
        .round(),
    }
