"""The rates that a room learns, and their weights at given positions."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from ..core.quantities import Quantity
from ..core.room_config import RoomConfig
from ..core.types import Estimate, FloatArray
from ..physics.airflows import FAN_SPEEDS, AirChangeRates
from ..physics.positions import TILTED

CLOSED = "closed"
FANS = ("fan_low", "fan_medium", "fan")
PARTICLE_RATES = ("purifier", "deposition")
# The 95th percentile of the standard normal distribution, which bounds a 90% interval.
Z90 = 1.645
# The relative error of a single sensor, which averaging does not reduce, by rate (1/h). It grows with the
# rate, because the air is then less well mixed.
_SYSTEMATIC_ERROR = ((0.5, 6.0), (0.05, 0.15))
# That error mostly biases a rate low, so the upper bound is raised by this factor.
_MIXING_BIAS = ((0.5, 4.0), (1.0, 1.15))

# A weight for each rate name. The weighted sum of the rates is the loss rate in 1/h.
RateWeights = dict[str, float]


def get_window_keys(keys: Iterable[str]) -> list[str]:
    """Return the per-window keys among `keys`, or the combined key if there are none."""
    return sorted(key for key in keys if key.startswith(f"{Quantity.WINDOW}:")) or [Quantity.WINDOW.value]


def get_tilted_rate_name(window: str) -> str:
    """Return the name of the tilted rate of `window`. The fully open rate is named by its key."""
    return window.replace(Quantity.WINDOW, "tilted", 1)


def _interpolate_weights(position: float, stops: tuple[float, ...], names: tuple[str, ...]) -> RateWeights:
    below, name_below = 0.0, None
    for stop, name in zip(stops, names, strict=True):
        if position <= stop:
            fraction = (position - below) / (stop - below)
            return {name: fraction} if name_below is None else {name_below: 1 - fraction, name: fraction}
        below, name_below = stop, name
    return {names[-1]: 1.0}


def get_ventilation_weights(values: Mapping[str, float], windows: list[str], drive: float) -> RateWeights:
    """Return the weights of the air change rates for a frame's `values` and the weather's `drive`."""
    door = values.get(Quantity.DOOR, 0.0)
    rate_weights = {CLOSED: 1.0, "door": door, "cross": door * values.get(Quantity.WINDOW, 0.0) * drive}
    for window in windows:
        if position := values.get(window):
            fractions = _interpolate_weights(position, (TILTED, 1.0), (get_tilted_rate_name(window), window))
            rate_weights |= {name: fraction * drive for name, fraction in fractions.items()}
    if speed := values.get(Quantity.FAN):
        rate_weights |= _interpolate_weights(speed, FAN_SPEEDS, FANS)
    return {name: fraction for name, fraction in rate_weights.items() if fraction > 0}


def calculate_log_std(estimate: Estimate) -> float:
    """Return the standard deviation of a positive estimate's logarithm, from its upper bound."""
    return math.log(estimate.high / estimate.value) / Z90


def get_default_rates(spec: RoomConfig, windows: list[str]) -> dict[str, Estimate]:
    """Return the prior of each rate that the room has."""
    assumed = AirChangeRates.from_defaults(spec)
    rates = {name: getattr(assumed, name) for name in (CLOSED, "door", "cross", *PARTICLE_RATES)}
    rates |= zip(FANS, assumed.fan, strict=True)
    for window in windows:
        for name, total in ((window, assumed.window), (get_tilted_rate_name(window), assumed.tilted)):
            rates[name] = Estimate(*(end / len(windows) for end in (total.value, total.low, total.high)))
    return {name: rate for name, rate in rates.items() if rate.value > 0}


def get_rate_weights(rate: str, windows: list[str]) -> RateWeights:
    """Return the weights of the field `rate` of `AirChangeRates`. Window rates include all `windows`."""
    if rate == Quantity.WINDOW:
        return dict.fromkeys(windows, 1.0)
    return dict.fromkeys(map(get_tilted_rate_name, windows), 1.0) if rate == "tilted" else {rate: 1.0}


class RateDistribution:
    """A joint normal distribution of the logarithms of a room's rates."""

    def __init__(self, names: list[str], logs: FloatArray, covariance: FloatArray) -> None:
        self.names = names
        self.logs = logs
        self.covariance = covariance
        self._values = dict(zip(names, np.exp(logs).tolist(), strict=True))

    @classmethod
    def from_defaults(cls, spec: RoomConfig, windows: list[str]) -> RateDistribution:
        """Return the prior, in which the fan's rates are correlated, and so are the windows' rates."""
        rates = get_default_rates(spec, windows)
        log_stds = np.array([calculate_log_std(rate) for rate in rates.values()])
        fans = np.array([name in FANS for name in rates])
        window_values = np.array([name.startswith(("window", "tilted")) for name in rates])
        correlation = 0.85 * np.outer(fans, fans) + 0.5 * np.outer(window_values, window_values)
        np.fill_diagonal(correlation, 1.0)
        logs = np.log([rate.value for rate in rates.values()])
        return cls(list(rates), logs, correlation * np.outer(log_stds, log_stds))

    def get_loss_rate(self, rate_weights: RateWeights) -> float:
        """Return the weighted sum of the rates, in 1/h."""
        return sum(fraction * self._values.get(name, 0.0) for name, fraction in rate_weights.items())

    def estimate_loss_rate(self, rate_weights: RateWeights) -> Estimate:
        """Return the weighted sum of the rates in 1/h, with its 90% interval."""
        parts = np.array([rate_weights.get(name, 0.0) * value for name, value in self._values.items()])
        if not (total := float(parts.sum())):
            return Estimate(0.0, 0.0, 0.0)
        log_std = math.hypot(
            math.sqrt(parts @ self.covariance @ parts) / total, np.interp(total, *_SYSTEMATIC_ERROR)
        )
        factor = math.exp(Z90 * log_std)
        return Estimate(total, total / factor, total * factor * float(np.interp(total, *_MIXING_BIAS)))

    def to_air_change_rates(self, spec: RoomConfig, windows: list[str]) -> AirChangeRates:
        """Convert the distribution to the input of the mass balance."""

        def estimate_total(rate: str) -> Estimate:
            return self.estimate_loss_rate(get_rate_weights(rate, windows))

        return replace(
            AirChangeRates.from_defaults(spec),
            closed=estimate_total(CLOSED),
            tilted=estimate_total("tilted"),
            window=estimate_total("window"),
            door=estimate_total("door"),
            cross=estimate_total("cross"),
            fan=tuple(map(estimate_total, FANS)),
            purifier=estimate_total("purifier"),
            deposition=estimate_total("deposition"),
            windows={key: self.estimate_loss_rate({key: 1.0}) for key in windows if key != Quantity.WINDOW},
        )
