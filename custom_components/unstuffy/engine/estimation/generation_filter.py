"""A hidden Markov model of a room's CO₂ generation and its unmeasured ventilation."""

import math
from dataclasses import dataclass

import numpy as np

from ..core.types import FloatArray

# The states: a generation rate in ppm/h, and air changes in 1/h in addition to the known ones.
GENERATION_RATES = np.concatenate([[0.0], np.geomspace(20, 30_000, 41)])
EXTRA_AIR = np.array([0.0, 0.7, 1.8, 3.5, 6.5, 12.0])
_FIRST_AIRING = 2

# Transition probabilities in each step.
_ARRIVAL = 0.012
_DEPARTURE = 0.012
_REGROUPING = 0.04
_DRIFT = 0.2
_CLOSING = 0.12
_AIR_DRIFT = 0.05

# The relative errors of the ventilation and generation terms of the mass balance.
_AIR_ERROR = 0.2
_GENERATION_ERROR = 0.12
_TAIL = 5.0  # degrees of freedom
_LOG_EXTRA_AIR = np.log(EXTRA_AIR[1:])
_LOG_GENERATION_RATES = np.log(np.maximum(GENERATION_RATES, 1.0))


@dataclass(frozen=True, slots=True)
class ConcentrationChange:
    """The excess CO₂ over the baseline at two consecutive readings, in ppm."""

    before: float
    after: float
    hours: float
    air_changes: float  # 1/h, at the known positions
    error_ppm: float


def calculate_rate_likelihood(ppm_per_hour: float, log_std: float) -> FloatArray:
    """Return a log-normal weight around `ppm_per_hour` for each of `GENERATION_RATES`."""
    weights: FloatArray = np.exp(-0.5 * ((_LOG_GENERATION_RATES - math.log(ppm_per_hour)) / log_std) ** 2) * (
        GENERATION_RATES > 0
    )
    return weights


def _normalize_on_diagonal(transitions: FloatArray) -> FloatArray:
    np.fill_diagonal(transitions, transitions.diagonal() + 1 - transitions.sum(1))
    return transitions


def _build_generation_transitions(typical_ppm_per_hour: float) -> FloatArray:
    arrival_weights = calculate_rate_likelihood(typical_ppm_per_hour, 1.5)
    arrival_weights /= arrival_weights.sum()
    count = GENERATION_RATES.size
    transitions = _REGROUPING * np.tile(arrival_weights, (count, 1)) + _DRIFT / 2 * (
        np.eye(count, k=1) + np.eye(count, k=-1)
    )
    transitions[0] = _ARRIVAL * arrival_weights
    transitions[1:, 0] = _DEPARTURE
    return _normalize_on_diagonal(transitions)


def _build_air_transitions(opening: float, window_rate: float) -> FloatArray:
    count = EXTRA_AIR.size
    transitions = _AIR_DRIFT * (np.eye(count, k=1) + np.eye(count, k=-1))
    likely = 0.15 + np.exp(-(np.log(EXTRA_AIR[1:] / max(window_rate, 0.1)) ** 2))
    transitions[0, 1:] = opening * likely / likely.sum()
    transitions[1:, 0] = _CLOSING
    return _normalize_on_diagonal(transitions)


class GenerationRateFilter:
    """The joint probabilities of extra air changes (rows) and generation rate (columns)."""

    def __init__(self, typical_ppm_per_hour: float) -> None:
        self._generation_transitions = _build_generation_transitions(typical_ppm_per_hour)
        self._air_transitions = _build_air_transitions(0.0, 1.0)
        self._probabilities: FloatArray = np.zeros((EXTRA_AIR.size, GENERATION_RATES.size))
        self.reset()

    def set_airing_prior(self, opening: float, window_rate: float) -> None:
        """Set the probability `opening` that extra air begins in a step, and its typical rate in 1/h."""
        self._air_transitions = _build_air_transitions(opening, window_rate)

    def reset(self) -> None:
        """Reset the probabilities to the prior."""
        self._probabilities[:] = 0
        self._probabilities[0] = np.linalg.matrix_power(self._generation_transitions, 64)[0]

    def predict(self, state_weights: FloatArray | None, opening_odds: float) -> None:
        """Advance by one step, and apply the evidence of the occupancy and climate sensors."""
        probabilities = self._air_transitions.T @ self._probabilities @ self._generation_transitions
        if state_weights is not None:
            probabilities *= state_weights
        probabilities[_FIRST_AIRING:] *= opening_odds
        self._probabilities = probabilities / probabilities.sum()

    def update(self, change: ConcentrationChange) -> None:
        """Apply the likelihood of the CO₂ `change` under each state."""
        rates = (EXTRA_AIR + change.air_changes)[:, None]
        flushed = -np.expm1(rates * -change.hours)
        removed = flushed * change.before
        added = flushed / rates * GENERATION_RATES
        variance = (_GENERATION_ERROR * added) ** 2 + ((_AIR_ERROR * removed) ** 2 + change.error_ppm**2)
        residual = added - (removed + (change.after - change.before))
        probabilities = (
            self._probabilities
            * (_TAIL + residual * residual / variance) ** (-(_TAIL + 1) / 2)
            / np.sqrt(variance)
        )
        self._probabilities = probabilities / probabilities.sum()

    @property
    def generation_rate(self) -> float:
        """The median generation rate, in ppm/h."""
        below = self._probabilities.sum(0).cumsum()
        index = int(below.searchsorted(0.5))
        if index == 0:
            return 0.0
        within = (0.5 - below[index - 1]) / (below[index] - below[index - 1])
        return float(GENERATION_RATES[index] * (GENERATION_RATES[2] / GENERATION_RATES[1]) ** (within - 0.5))

    @property
    def extra_air(self) -> float:
        """The geometric mean of the extra air changes in 1/h, or 0 if none is more probable."""
        probabilities = self._probabilities.sum(1)
        return (
            math.exp(probabilities[1:] @ _LOG_EXTRA_AIR / (1 - probabilities[0]))
            if probabilities[0] < 0.5
            else 0.0
        )

    @property
    def airing_probability(self) -> float:
        """The probability that the extra air changes are those of an airing."""
        return float(self._probabilities[_FIRST_AIRING:].sum())

    def export_state(self) -> FloatArray:
        """Return a copy of the state to store."""
        return self._probabilities.copy()

    def restore_state(self, state: FloatArray) -> None:
        """Continue from the result of `export_state`."""
        self._probabilities = np.array(state, np.float64)
