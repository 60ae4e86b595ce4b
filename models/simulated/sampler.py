"""Random numbers and random processes on the five-minute grid."""

import math

import numpy as np

from unstuffy.core.types import FloatArray
from unstuffy.physics.mass_balance import integrate_concentration
from unstuffy.timeseries.frame import STEP_HOURS, STEPS_PER_DAY, STEPS_PER_HOUR


def apply_lag(series: FloatArray, time_constant_hours: float) -> FloatArray:
    """Pass `series` through a first-order low-pass filter."""
    return integrate_concentration(
        float(series[0]), 1 / time_constant_hours, series / time_constant_hours, STEP_HOURS
    )


class Sampler:
    """The random generator and the calendar of one room. Times are hours since the first midnight."""

    def __init__(self, rng: np.random.Generator, day_count: int) -> None:
        self.rng = rng
        self.day_count = day_count
        self.step_count = day_count * STEPS_PER_DAY
        self.hours = np.arange(self.step_count) * STEP_HOURS
        self.weekdays = (np.arange(day_count) + rng.integers(7)) % 7
        self.is_day_off = (self.weekdays >= 5) | (rng.random(day_count) < 0.03)

    def draw_bool(self, probability: float) -> bool:
        """Return True with `probability`."""
        return bool(self.rng.random() < probability)

    def draw_log_uniform(self, low: float, high: float) -> float:
        """Draw a number whose logarithm is uniformly distributed."""
        return math.exp(self.rng.uniform(math.log(low), math.log(high)))

    def draw_daily_times(self, mean_hour: float | FloatArray, scale_hours: float) -> FloatArray:
        """Draw one time for each day, with heavy-tailed deviations from `mean_hour`."""
        return (
            24 * np.arange(self.day_count) + mean_hour + scale_hours * self.rng.standard_t(5, self.day_count)
        )

    def draw_daily_flags(self, workday_probability: float, day_off_probability: float) -> FloatArray:
        """Draw 1 or 0 for each day."""
        probabilities = np.where(self.is_day_off, day_off_probability, workday_probability)
        return (self.rng.random(self.day_count) < probabilities).astype(float)

    def draw_pulses(
        self, rate_per_hour: FloatArray, median_hours: float, height_sigma: float = 0.0
    ) -> FloatArray:
        """Draw a Poisson process of rectangular pulses, with lognormal durations and heights."""
        starts = self.hours[self.rng.random(self.step_count) < rate_per_hour * STEP_HOURS]
        starts = starts + self.rng.uniform(0, STEP_HOURS, len(starts))
        durations = median_hours * self.rng.lognormal(0, 0.8, len(starts))
        return self.sum_pulses(starts, starts + durations, self.rng.lognormal(0, height_sigma, len(starts)))

    def draw_noise(self) -> FloatArray:
        """Draw white noise with a standard deviation of 1."""
        return self.rng.standard_normal(self.step_count)

    def draw_drift(self, time_constant_hours: float) -> FloatArray:
        """Draw an Ornstein-Uhlenbeck process with a standard deviation of 1."""
        innovations = self.draw_noise() / math.sqrt(math.tanh(STEP_HOURS / time_constant_hours / 2))
        return integrate_concentration(
            self.rng.normal(), 1 / time_constant_hours, innovations / time_constant_hours, STEP_HOURS
        )

    def sum_pulses(
        self, starts: FloatArray, ends: FloatArray, heights: FloatArray | float = 1.0
    ) -> FloatArray:
        """Return each step's mean of a sum of rectangular pulses."""
        edges = np.clip(
            np.concatenate([starts, np.maximum(starts, ends)]) * STEPS_PER_HOUR, 0, self.step_count
        )
        heights = np.broadcast_to(heights, starts.shape)
        jumps, fractions = np.concatenate([heights, -heights]), edges % 1
        steps = np.concatenate([edges, edges + 1]).astype(int)
        changes = np.bincount(
            steps, np.concatenate([jumps * (1 - fractions), jumps * fractions]), self.step_count + 2
        )
        return np.asarray(changes.cumsum()[: self.step_count].round(6).clip(0))

    def compute_daily_cycle(self, peak_hour: float) -> FloatArray:
        """Return a cosine from -1 to 1 with a period of one day."""
        return np.cos(math.tau * (self.hours - peak_hour) / 24)
