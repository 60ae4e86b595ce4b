"""A simulated office with random occupancy, so that the time of day does not predict its CO₂."""

from datetime import UTC, datetime, timedelta

import numpy as np

from unstuffy.physics.mass_balance import integrate_concentration

START = datetime(2026, 3, 2, tzinfo=UTC)
STEPS_PER_DAY = 288


def simulate_office(day_count, seed=0):
    """Return the readings by quantity. PM2.5 is white noise."""
    rng = np.random.default_rng(seed)
    occupancy = np.repeat(rng.random(day_count * 12) < 0.45, 24).astype(float)
    noise = rng.standard_normal((4, len(occupancy)))
    co2 = integrate_concentration(430.0, 1.5, 1.5 * 430 + 1000 * occupancy, 1 / 12)
    return {
        "co2": (co2 + 8 * noise[0]).round(),
        "pm25": (8 + 2 * noise[1]).clip(0).round(1),
        "temperature": (21 + integrate_concentration(0.0, 1.0, occupancy, 1 / 12) + 0.03 * noise[2]).round(2),
        "humidity": (40 + integrate_concentration(0.0, 1.2, 6 * occupancy, 1 / 12) + 0.2 * noise[3]).round(1),
        "illuminance": 300 * occupancy,
    }


def get_step_time(step, start=START):
    return start + timedelta(minutes=5 * step)
