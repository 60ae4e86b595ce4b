"""Simulated tests with known rates. The simulation shares no code with the fit."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC
from typing import Any

import numpy as np

from unstuffy.analysis.calibration.config import CalibrationConfig, Scenario
from unstuffy.analysis.calibration.fit import DerivedQuantity
from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomConfig
from unstuffy.core.types import FloatArray
from unstuffy.timeseries.recording import Recording

STEP_SECONDS = 5
# Total rates in 1/h. The closed room's range exceeds the paper's, as those of real rooms do.
RATE_RANGES = {
    Scenario.CLOSED: (0.1, 1.0),
    Scenario.DOOR: (1.2, 8.0),
    Scenario.WINDOW: (1.5, 14.0),
    Scenario.CROSS: (4.0, 22.0),
    Scenario.VENTILATOR: (1.0, 6.0),
    Scenario.PURIFIER: (2.0, 10.0),
}


@dataclass(frozen=True)
class SimulatedCase:
    """A recording, with the true value of one derived quantity."""

    recording: Recording
    config: CalibrationConfig
    quantity: DerivedQuantity
    true_value: float


def simulate_sensor(
    initial_value: float, loss: FloatArray, gain: FloatArray, lag_seconds: float
) -> FloatArray:
    """Simulate a first-order sensor by the trapezoidal rule. `loss` is in 1/h, and `gain` per hour."""
    concentration = reading = initial_value
    readings = []
    response = STEP_SECONDS / lag_seconds
    for step_loss, step_gain in zip(
        (loss * STEP_SECONDS / 3600).tolist(), (gain * STEP_SECONDS / 3600).tolist(), strict=True
    ):
        readings.append(reading)
        previous = concentration
        concentration = (previous * (1 - step_loss / 2) + step_gain) / (1 + step_loss / 2)
        reading = (reading * (1 - response / 2) + response * (previous + concentration) / 2) / (
            1 + response / 2
        )
    return np.array(readings)


def simulate_decay(seed: int, is_weak: bool = False, is_pm25: bool = False) -> SimulatedCase:
    """Simulate a decay whose noise, sensor lag and plateau are unknown to the fit."""
    rng = np.random.default_rng([seed, is_weak, is_pm25])
    scenarios = list(Scenario) if is_pm25 else list(Scenario)[:-1]
    scenario = scenarios[seed % len(scenarios)]
    rate = _draw_log_uniform(rng, *RATE_RANGES[scenario])
    delay_hours = rng.choice([0, 0, 0.1, 0.3])
    time_constant_count = rng.uniform(0.6, 2) if is_weak else rng.uniform(1, 4)
    hours = _create_time_axis(delay_hours + np.clip(time_constant_count / rate, 0.4, 12))
    loss = np.where(hours < delay_hours, min(rate, 0.3), rate)
    if is_pm25:
        initial_value = rng.uniform(60, 400)
        plateau = rng.uniform(0, 3 if scenario is Scenario.PURIFIER else 15)
    else:
        plateau = rng.normal(430, 25)
        initial_value = plateau + (rng.uniform(200, 400) if is_weak else rng.uniform(600, 2000))
    lag_seconds = rng.uniform(5, 60) if is_pm25 else rng.uniform(20, 180)
    signal = simulate_sensor(initial_value, loss, loss * plateau, lag_seconds)
    noise_std = rng.uniform(0.5, 2) + rng.uniform(0.01, 0.06) * signal if is_pm25 else rng.uniform(4, 20)
    readings = (signal + noise_std * rng.standard_normal(len(signal))).round()
    interval_seconds = rng.choice([10, 30, 60, 120] if rate > 3 else [30, 60, 120, 300])
    recording = _sample_columns(
        hours, {Quantity.PM25 if is_pm25 else Quantity.CO2: readings}, interval_seconds
    )
    quantity = DerivedQuantity.PM25_LOSS if is_pm25 else DerivedQuantity.AIR_CHANGES
    return SimulatedCase(recording, CalibrationConfig(scenario, RoomConfig.from_defaults()), quantity, rate)


def simulate_occupied_room(seed: int, has_contact: bool = True) -> SimulatedCase:
    """Simulate four hours with two airings. The occupants' CO₂ generation rate is unknown to the fit."""
    rng = np.random.default_rng(seed)
    room_config = RoomConfig.from_defaults(volume_m3=rng.uniform(40, 200))
    hours, volume = _create_time_axis(4), room_config.volume_m3
    window = np.searchsorted(np.array([1.2, 1.7, 3, 3.5]) + rng.integers(-2, 3, 4) / 30, hours, "right") % 2
    occupants = rng.integers(2, int(volume / 12) + 1, 2)[(hours >= 2.2).astype(int)] * 1.0
    closed_rate, open_rate = _draw_log_uniform(rng, 0.3, 1.5), _draw_log_uniform(rng, 3, 10)
    loss, outdoor_ppm = np.where(window, open_rate, closed_rate), rng.normal(430, 25)
    generation_rate = occupants * room_config.co2_per_person_m3h * rng.lognormal(0, 0.2) * 1e6 / volume
    gain = loss * outdoor_ppm + generation_rate
    signal = simulate_sensor(outdoor_ppm + rng.uniform(0, 300), loss, gain, rng.uniform(20, 180))
    columns = {Quantity.CO2: rng.normal(signal, rng.uniform(4, 20)).round(), Quantity.OCCUPANTS: occupants}
    columns |= {Quantity.WINDOW: window} if has_contact else {}
    recording = _sample_columns(hours, columns, rng.choice([30, 60, 120]))
    scenario, rate = (Scenario.WINDOW, open_rate) if seed % 2 else (Scenario.CLOSED, closed_rate)
    return SimulatedCase(
        recording, CalibrationConfig(scenario, room_config), DerivedQuantity.AIR_CHANGES, rate
    )


def _create_time_axis(duration_hours: float) -> FloatArray:
    return np.arange(0, duration_hours * 3600, STEP_SECONDS) / 3600


def _draw_log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _sample_columns(hours: FloatArray, columns: Mapping[Quantity, Any], interval_seconds: int) -> Recording:
    rows = slice(None, None, interval_seconds // STEP_SECONDS)
    return Recording(hours[rows] * 3600, {key: values[rows] * 1.0 for key, values in columns.items()}, UTC)
