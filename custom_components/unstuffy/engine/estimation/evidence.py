"""Collects the evidence on a room's rates, and detects degraded equipment."""

import math
import statistics
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from ..core.room_config import RoomConfig
from ..core.types import Estimate
from ..physics.airflows import AirChangeRates
from .pooling import RateObservation, pool_observations
from .rates import (
    CLOSED,
    FANS,
    Z90,
    RateDistribution,
    RateWeights,
    calculate_log_std,
    get_rate_weights,
    get_window_keys,
)
from .state import CalibrationState, Degradation, EvidenceState

CALIBRATABLE_RATES = (
    CLOSED,
    "tilted",
    "window",
    "door",
    "cross",
    "fan",
    "purifier",
    "deposition",
    "penetration",
)
_EQUIPMENT = {"fan": FANS, "purifier": ("purifier",)}
# The limit for each kind of observation, so that common positions do not displace rare ones.
_MAX_PER_KIND = 30
_MAX_OBSERVATIONS = 160
_MIN_CALIBRATION_LOG_STD = 0.02
# Equipment is degraded if this many consecutive observations are below this fraction of its rate.
_DEGRADED_COUNT = 4
_DEGRADED_FRACTION = 0.5
_RECOVERED_FRACTION = 0.7


@dataclass(frozen=True, slots=True)
class ExtractedSegments:
    """The evidence that one pass over the recent history yielded."""

    observations: list[RateObservation] = field(default_factory=list)
    # Ratios of indoor to outdoor PM2.5 in the closed room without indoor emission.
    particle_ratios: list[float] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.observations or self.particle_ratios)


class RateEvidence:
    """A room's recent observations and calibrations, and the rates fitted to them."""

    def __init__(self, spec: RoomConfig) -> None:
        self._spec = spec
        self._observations: list[RateObservation] = []
        self._particle_ratios: list[float] = []
        self._calibrations: dict[str, Estimate] = {}
        self._degradations: dict[str, Degradation] = {}
        self.windows = get_window_keys(())
        self._fit_rates()

    @property
    def degraded_equipment(self) -> frozenset[str]:
        """The equipment that delivers far less than before."""
        return frozenset(self._degradations)

    def register_windows(self, keys: Iterable[str]) -> bool:
        """Add a rate for each new window among the frame `keys`, and return whether there was one."""
        windows = get_window_keys(keys)
        if windows == get_window_keys(()) or set(windows) <= set(self.windows):
            return False
        self.windows = get_window_keys({*windows, *self.windows})
        self._fit_rates()
        return True

    def add(self, segments: ExtractedSegments) -> None:
        """Add new evidence, and drop the oldest of each kind."""
        self._particle_ratios = (self._particle_ratios + segments.particle_ratios)[-_MAX_PER_KIND:]
        observations = sorted(self._observations + segments.observations, key=lambda item: -item.timestamp)
        kind_counts: Counter[frozenset[str]] = Counter()
        ranked = []
        for item in observations:
            kind = frozenset(name for name, fraction in item.weights.items() if fraction > 0.2)
            kind_counts[kind] += 1
            if kind_counts[kind] <= _MAX_PER_KIND:
                ranked.append((kind_counts[kind], item))
        retained = sorted(ranked, key=lambda pair: pair[0])[:_MAX_OBSERVATIONS]
        self._observations = sorted((item for _, item in retained), key=lambda item: item.timestamp)
        for equipment in _EQUIPMENT:
            if any(self._uses_equipment(item, equipment) for item in segments.observations):
                self._check_degradation(equipment)
        self._fit_rates()

    def apply_calibration(self, rate: str, estimate: Estimate, is_new: bool) -> None:
        """Replace the calibration of `rate`. If `is_new`, a good result ends a degradation."""
        if rate not in CALIBRATABLE_RATES:
            raise KeyError(rate)
        self._calibrations[rate] = estimate
        if (
            is_new
            and rate in self._degradations
            and estimate.value > _RECOVERED_FRACTION * self._degradations[rate].healthy_rate
        ):
            del self._degradations[rate]
        self._fit_rates()

    def remove_calibration(self, rate: str) -> None:
        """Remove the calibration of `rate`, if there is one."""
        self._calibrations.pop(rate, None)
        self._fit_rates()

    def copy_calibrations(self, earlier: RateEvidence, latest: float) -> None:
        """Copy the calibrations and degradations of `earlier`, with timestamps limited to `latest`."""
        self._calibrations = dict(earlier._calibrations)
        for equipment, degradation in earlier._degradations.items():
            # `detected_at` is after the history's end if the clock was set back.
            self._degradations[equipment] = replace(
                degradation, detected_at=min(degradation.detected_at, latest)
            )
            self._drop_observations(equipment, until=degradation.detected_at)
        self._fit_rates()

    def reset_degradation(self, equipment: str) -> None:
        """Discard the evidence on `equipment` from before its degradation."""
        if degradation := self._degradations.pop(equipment, None):
            self._drop_observations(equipment, until=degradation.detected_at)
            self.remove_calibration(equipment)

    def replace_equipment(self, equipment: str) -> None:
        """Discard all evidence on `equipment`."""
        self._degradations.pop(equipment, None)
        self._drop_observations(equipment, until=math.inf)
        self.remove_calibration(equipment)

    def _count_observations(self, rate: str) -> int:
        names = get_rate_weights(rate, self.windows)
        observations = sum(
            any(item.weights.get(name, 0) > 0.2 for name in names) for item in self._observations
        )
        return (len(self._particle_ratios) if rate == "penetration" else observations) + (
            rate in self._calibrations
        )

    def export_state(self) -> EvidenceState:
        """Return a copy of the state to store."""
        return EvidenceState(
            observations=list(self._observations),
            particle_ratios=list(self._particle_ratios),
            calibrations={
                rate: CalibrationState(result.value, result.low, result.high)
                for rate, result in self._calibrations.items()
            },
            degradations=dict(self._degradations),
            windows=list(self.windows),
        )

    def restore_state(self, state: EvidenceState) -> None:
        """Continue from the result of `export_state`."""
        self._observations = list(state.observations)
        self._particle_ratios = list(state.particle_ratios)
        self._calibrations = {
            rate: Estimate(result.value, result.low, result.high)
            for rate, result in state.calibrations.items()
        }
        self.windows = list(state.windows)
        present = RateDistribution.from_defaults(self._spec, self.windows).names
        self._degradations = {name: value for name, value in state.degradations.items() if name in present}
        self._fit_rates()

    @staticmethod
    def _uses_equipment(item: RateObservation, equipment: str) -> bool:
        return sum(item.weights.get(name, 0.0) for name in _EQUIPMENT[equipment]) > 0.2

    def _drop_observations(self, equipment: str, until: float) -> None:
        self._observations = [
            item
            for item in self._observations
            if item.timestamp >= until or not self._uses_equipment(item, equipment)
        ]

    def _check_degradation(self, equipment: str) -> None:
        """Compare the last observations of `equipment` with its previous rate."""
        equipment_observations = [
            item for item in self._observations if self._uses_equipment(item, equipment)
        ]
        recent = equipment_observations[-_DEGRADED_COUNT:]
        if equipment not in self.rates.names or len(recent) < _DEGRADED_COUNT:
            return
        if equipment in self._degradations:
            healthy_fraction = self._degradations[equipment].healthy_rate / self.rates.get_loss_rate(
                {equipment: 1.0}
            )
            if all(
                self._get_delivered_fraction(item, equipment, self.rates)
                > _RECOVERED_FRACTION * healthy_fraction
                for item in recent[-2:]
            ):
                del self._degradations[equipment]
                self._drop_observations(equipment, until=recent[-2].timestamp)
            return
        previous_rates = self._pool_observations([item for item in self._observations if item not in recent])
        is_established = len(equipment_observations) >= 2 * _DEGRADED_COUNT or equipment in self._calibrations
        if is_established and all(
            self._get_delivered_fraction(item, equipment, previous_rates) < _DEGRADED_FRACTION
            for item in recent
        ):
            self._degradations[equipment] = Degradation(
                previous_rates.get_loss_rate({equipment: 1.0}), recent[0].timestamp
            )
            self._drop_observations(equipment, until=recent[0].timestamp)

    @staticmethod
    def _get_delivered_fraction(item: RateObservation, equipment: str, rates: RateDistribution) -> float:
        """Return the fraction of its rate that `equipment` delivered, plus one standard deviation."""
        equipment_rate = rates.get_loss_rate(
            {name: item.weights.get(name, 0.0) for name in _EQUIPMENT[equipment]}
        )
        return (
            item.loss_rate * math.exp(item.log_std) - rates.get_loss_rate(item.weights)
        ) / equipment_rate + 1

    def _pool_observations(self, observations: list[RateObservation]) -> RateDistribution:
        calibrations = [
            _convert_calibration(get_rate_weights(rate, self.windows), result)
            for rate, result in self._calibrations.items()
            if rate not in self._degradations
        ]
        return pool_observations(
            RateDistribution.from_defaults(self._spec, self.windows), observations, calibrations
        )

    def _fit_rates(self) -> None:
        self.rates = self._pool_observations(self._observations)
        self.counts = {rate: self._count_observations(rate) for rate in (*CALIBRATABLE_RATES, *FANS)}
        airflows = self.rates.to_air_change_rates(self._spec, self.windows)
        self.airflows = replace(airflows, penetration=self._estimate_penetration(airflows))

    def _estimate_penetration(self, airflows: AirChangeRates) -> Estimate:
        """Return the penetration P. The indoor-outdoor ratio is P × closed / (closed + deposition)."""
        if calibration := self._calibrations.get("penetration"):
            return calibration
        if len(self._particle_ratios) < 3 or not self.counts["deposition"] or not self.counts[CLOSED]:
            return airflows.penetration
        deposition_ratio = airflows.deposition.value / airflows.closed.value
        logs = [math.log(ratio * (1 + deposition_ratio)) for ratio in self._particle_ratios]
        log_std = math.hypot(
            statistics.stdev(logs) / math.sqrt(len(logs)),
            deposition_ratio
            / (1 + deposition_ratio)
            * (calculate_log_std(airflows.deposition) + calculate_log_std(airflows.closed)),
            # The typical disagreement of two particle sensors.
            0.15,
        )
        penetration = Estimate.within_factor(math.exp(statistics.median(logs)), math.exp(Z90 * log_std))
        return Estimate(min(penetration.value, 1.0), min(penetration.low, 0.9), min(penetration.high, 1.0))


def _convert_calibration(rate_weights: RateWeights, result: Estimate) -> RateObservation:
    # Zero has no logarithm, so a result near zero is represented by half of its upper bound.
    value = max(result.value, result.high / 2, 1e-3)
    log_std = calculate_log_std(replace(result, value=value, high=max(result.high, value)))
    return RateObservation(0.0, rate_weights, value, max(log_std, _MIN_CALIBRATION_LOG_STD))
