"""Extracts evidence on deposition, purifier and penetration from PM2.5."""

import math

import numpy as np

from ..core.quantities import Quantity
from ..core.types import FloatArray
from .baseline import estimate_noise
from .decay_fit import MAX_SEGMENT_STEPS, AsymptotePrior, fit_decay_rate
from .history_window import WINDOW_STEPS, HistoryWindow
from .pooling import RateObservation
from .rates import CLOSED

QUIET_ROWS = slice(WINDOW_STEPS - MAX_SEGMENT_STEPS, WINDOW_STEPS)
# In μg/m³. Below the first, a low-cost sensor's offset dominates the indoor-outdoor ratio.
_MIN_OUTDOOR_PM25 = 5.0
_MIN_RANGE_PM25 = 4.0
_ASYMPTOTE = AsymptotePrior(zero_probability=0.5, uncertainty=3.0)


def fit_particle_decays(
    recent: HistoryWindow, pm25: FloatArray, since: float
) -> tuple[list[RateObservation], float]:
    """Fit the decays after `since`, as after cooking. Also return the timestamp processed up to."""
    # A particle counter's noise grows with its reading.
    noise = math.hypot(estimate_noise(pm25, 0.2), 0.01 * float(np.nan_to_num(pm25).max()))
    keys = [*recent.openings, Quantity.PURIFIER]
    curves, reached = recent.find_segments(pm25, since, keys, noise, max(_MIN_RANGE_PM25, 12 * noise))
    observations = []
    for rows in curves:
        values, observed = recent.get_means(rows), pm25[rows][np.isfinite(pm25[rows])]
        unknown = Quantity.PURIFIER in recent.spec.measured_quantities and Quantity.PURIFIER not in values
        # A fall by less than half may be caused by outdoor PM2.5.
        if observed[-1] > observed[0] / 2 or unknown or not (rate_weights := recent.get_weights(values)):
            continue
        if fit := fit_decay_rate(pm25[rows], noise, _ASYMPTOTE):
            rate_weights["deposition"] = 1.0
            if speed := round(values.get(Quantity.PURIFIER, 0.0), 3):
                rate_weights["purifier"] = speed
            observations.append(
                recent.create_observation(rows, rate_weights, fit, recent.has_unmonitored_window)
            )
    return observations, reached


def calculate_background_ratio(recent: HistoryWindow, pm25: FloatArray) -> float | None:
    """Return indoor over outdoor PM2.5, if the room was closed and without emission in `QUIET_ROWS`."""
    values, indoors = recent.get_means(QUIET_ROWS), pm25[QUIET_ROWS]
    outdoors = values.get(Quantity.OUTDOOR_PM25, 0.0)
    if (
        recent.get_weights(values) != {CLOSED: 1.0}
        or values.get(Quantity.PURIFIER)
        or outdoors < _MIN_OUTDOOR_PM25
    ):
        return None
    first, second = indoors.reshape(2, -1).mean(1).tolist()
    level = abs(first - second) < 0.2 * second and float(indoors.max()) < 2 * second
    return round(second / outdoors, 3) if level and 0.01 < second / outdoors < 1.2 else None
