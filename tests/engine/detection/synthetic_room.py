"""Synthetic five-minute readings of a bedroom, as arrays that tests can modify. Durations are in steps."""

from datetime import UTC, datetime

import numpy as np

from unstuffy.core.quantities import Quantity
from unstuffy.timeseries.recording import Recording

HOUR = 12
DAY = 24 * HOUR
MIDNIGHT = datetime(2031, 1, 6, tzinfo=UTC).timestamp()
NOON = 4 * DAY + 12 * HOUR


def simulate_co2(generation_rate, air_changes=1.0):
    """Return the exact solution of the mass balance for `generation_rate` in ppm/h."""
    ppm, concentrations = 430.0, []
    for gain, rate in np.broadcast(generation_rate, air_changes):
        plateau = 430 + gain / rate
        ppm = plateau + (ppm - plateau) * np.exp(-rate / HOUR)
        concentrations.append(ppm)
    return np.array(concentrations)


def build_night_mask(days):
    hours = np.arange(days * DAY) / HOUR % 24
    return (hours > 22) | (hours < 7)


def build_bedroom(days=6, seed=0):
    rng = np.random.default_rng(seed)
    steps = days * DAY
    wave = np.sin(np.arange(steps) * 2 * np.pi / DAY)
    return {
        "co2": (simulate_co2(600 * build_night_mask(days)) + rng.normal(0, 6, steps)).round(),
        "temperature": (21 + wave + rng.normal(0, 0.05, steps)).round(1),
        "humidity": (45 + 3 * wave + rng.normal(0, 0.3, steps)).round(1),
        "pm25": rng.lognormal(1.6, 0.2, steps).round(1),
        "voc": (200 + 50 * wave + rng.normal(0, 8, steps)).round(),
        "illuminance": np.where(build_night_mask(days), 0.0, 200.0),
    }


def build_recording(columns, stride=1):
    steps = len(next(iter(columns.values())))
    times = MIDNIGHT + 300.0 * np.arange(steps)
    return Recording(
        times[::stride], {Quantity(key): values[::stride] for key, values in columns.items()}, UTC
    )
