"""Recordings from closed-form curves."""

from datetime import UTC

import numpy as np

from unstuffy.analysis.calibration.calibrate import calibrate
from unstuffy.analysis.calibration.config import CalibrationConfig, Scenario
from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomConfig
from unstuffy.timeseries.recording import Recording

ROOM = RoomConfig.from_defaults(volume_m3=100)


def create_hours(duration_minutes, step_minutes=1.0):
    return np.arange(0, duration_minutes, step_minutes) / 60


def compute_decay(hours, rate, initial_value=1600, plateau=430):
    return plateau + (initial_value - plateau) * np.exp(-rate * hours)


def add_noise(values, std=8, seed=0):
    return np.random.default_rng(seed).normal(values, std)


def create_recording(hours, **columns):
    arrays = {Quantity(name): np.broadcast_to(values, hours.shape) * 1.0 for name, values in columns.items()}
    return Recording(3600 * hours, arrays, UTC, dated=False)


def create_config(scenario="closed", **options):
    return CalibrationConfig(Scenario(scenario), ROOM, **options)


def fit_columns(hours, scenario="closed", options=None, **columns):
    return calibrate(create_recording(hours, **columns), create_config(scenario, **options or {}))


def join_notes(calibration):
    return " ".join(note.translate() for note in calibration.notes)


def is_covered(estimate, true_value):
    return estimate.low <= true_value <= estimate.high
