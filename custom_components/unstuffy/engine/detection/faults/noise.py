"""Distinguishes sensor noise from real fluctuations, which reverse their direction less often.

Values are in ppm of CO₂, or scaled to it with `FaultThresholds.noise_scale`.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

from .steps import Sample

# Tuning parameters.
MIN_REVERSAL_PPM = 30
# The excess over the baseline at which a room is probably occupied, and crowded.
OCCUPIED_EXCESS_PPM = 150
_CROWDED_EXCESS_PPM = 550
# In g/m³ per ppm. Occupants emit about 2.5 g of water per litre of CO₂, but surfaces absorb most of it.
_MIN_VAPOR_PER_PPM = 0.0003
# Logistic weights for `get_noise_features`. See `models/faults.md` for their origin.
NOISE_WEIGHTS = {
    "log_curvature": 2.5,
    "log_reversal": 2.7,
    "straightness": -1.0,
    "log_typical_reversal": -3.3,
    "log_excess": -1.6,
    "undershoot": 5.7,
    "intercept": -2.3,
}


def calculate_reversal_amplitude(earlier_change: float, later_change: float) -> float:
    """Return the smaller magnitude of two changes with opposite signs, and 0 for equal signs."""
    return min(abs(earlier_change), abs(later_change)) if earlier_change * later_change < 0 else 0.0


def count_reversals(changes: Sequence[float]) -> int:
    """Return the number of reversals with an amplitude above `MIN_REVERSAL_PPM`."""
    return sum(calculate_reversal_amplitude(*pair) > MIN_REVERSAL_PPM for pair in pairwise(changes))


def get_noise_features(changes: Sequence[float], typical_reversal: float, excess: float) -> dict[str, float]:
    """Return the features of the consecutive `changes` of a sensor's readings.

    `typical_reversal` is the sensor's usual large reversal amplitude. `excess` is the lowest of the readings
    minus the baseline: real fluctuations need a positive excess.
    """
    pairs = list(pairwise(changes))
    return {
        "log_curvature": fmean(math.log(abs(later - earlier) + 20) for earlier, later in pairs),
        "log_reversal": fmean(math.log(calculate_reversal_amplitude(*pair) + 20) for pair in pairs),
        "straightness": abs(sum(changes)) / (sum(map(abs, changes)) + 1),
        "log_typical_reversal": math.log(typical_reversal + 10),
        "log_excess": math.log(max(excess, -100) + 150),
        "undershoot": min(max(-excess / 60, 0), 1),
        "intercept": 1.0,
    }


def is_noise(values: Sequence[float], typical_reversal: float, excess: float, was_noisy: bool) -> bool:
    """Return whether the consecutive readings `values` are noise. `was_noisy` applies hysteresis."""
    changes = [later - earlier for earlier, later in pairwise(values)]
    reversal_count = count_reversals(changes)
    # A single reversal may be a breath on the meter, or a door.
    if reversal_count < (1 if was_noisy else 2):
        return False
    features = get_noise_features(changes, typical_reversal, excess)
    log_odds = sum(NOISE_WEIGHTS[name] * value for name, value in features.items())
    return log_odds > (-2.5 if was_noisy else 3.0 if reversal_count == 2 else 1.5)


def is_caused_by_occupants(samples: Sequence[Sample], baseline: float) -> bool:
    """Return whether CO₂ fluctuates slowly far above `baseline` (ppm), or together with the humidity."""
    changes = [later.value - earlier.value for earlier, later in pairwise(samples)]
    is_crowded = fmean(sample.value for sample in list(samples)[-5:]) > baseline + _CROWDED_EXCESS_PPM
    if is_crowded and count_reversals(changes) < 4:
        return True
    vapor = [sample.absolute_humidity for sample in samples if sample.absolute_humidity is not None]
    if len(vapor) < len(samples):
        return False
    vapor_changes = [later - earlier for earlier, later in pairwise(vapor)]
    norm = math.hypot(*changes)
    # Both the regression slope of vapor on CO₂ and the cosine similarity must be large enough.
    min_projection = max(_MIN_VAPOR_PER_PPM * norm, 0.6 * math.hypot(*vapor_changes))
    return math.sumprod(changes, vapor_changes) > min_projection * norm
