"""Resamples readings at any rate to five-minute frames."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime, tzinfo
from statistics import fmean
from typing import NamedTuple

from ..core.quantities import Quantity
from .frame import STEP_SECONDS, Frame
from .sample_hold import SampleHold

# How several sources of one quantity are combined. All other quantities use the weighted mean.
AGGREGATORS: dict[Quantity, Callable[[list[float]], float]] = {
    Quantity.MOTION: max,
    Quantity.PRESENCE: max,
    Quantity.RAIN: max,
    Quantity.POWER: sum,
}
# Their value is a fraction of the total flow of all devices, so an unavailable device counts as 0.
_FLOW_FRACTIONS = (Quantity.FAN, Quantity.PURIFIER)


class Reading(NamedTuple):
    """One report of one source, in the engine's unit. A value of None means unavailable."""

    timestamp: float
    source: str
    value: float | None
    # Read from the source's current state, so it may duplicate an earlier report.
    is_snapshot: bool = False


def get_frame_end(timestamp: float) -> float:
    """Return the end of the frame that contains `timestamp`."""
    return float(math.ceil(timestamp / STEP_SECONDS) * STEP_SECONDS)


def get_window_key(source: str) -> str:
    """Return the frame key of one window in a room that has several."""
    return f"{Quantity.WINDOW}:{source}"


class Resampler:
    """Collects the readings of a room's sources. `end` is the timestamp at which the current frame ends."""

    def __init__(
        self,
        sources: Mapping[str, Quantity],
        zone: tzinfo,
        start: float,
        weights: Mapping[str, float] | None = None,
    ) -> None:
        """`weights` maps sources to their weight in a mean, such as a fan's flow. The default is 1."""
        self._zone = zone
        self._holds = {source: SampleHold(quantity) for source, quantity in sources.items()}
        self._weights = {hold: (weights or {}).get(source, 1.0) for source, hold in self._holds.items()}
        self._groups: dict[str, list[SampleHold]] = {}
        for hold in self._holds.values():
            self._groups.setdefault(hold.quantity, []).append(hold)
        if len(self._groups.get(Quantity.WINDOW, ())) > 1:
            self._groups |= {
                get_window_key(source): [hold]
                for source, hold in self._holds.items()
                if hold.quantity is Quantity.WINDOW
            }
        self.skip_to(start)

    def add(self, reading: Reading) -> None:
        """Add a reading to the current frame. The caller closes the earlier frames first."""
        self._holds[reading.source].add(reading.timestamp, reading.value, reading.is_snapshot)

    def set_reference(self, key: str, timestamp: float, value: float) -> None:
        """Set the value that the first reading of each source of `key` is compared with."""
        for hold in self._groups.get(key, ()):
            hold.set_reference(timestamp, value)

    def close(self) -> Frame:
        """Return the completed current frame, and start the next."""
        frame = self.peek(self.end)
        self._start_frame(self.end + STEP_SECONDS)
        return frame

    def peek(self, timestamp: float) -> Frame:
        """Return the current frame up to `timestamp`, without closing it."""
        means: dict[str, float] = {}
        latest: dict[str, float] = {}
        for key, group in self._groups.items():
            if values := {hold: mean for hold in group if (mean := hold.get_mean(timestamp)) is not None}:
                means[key] = self._aggregate(values)
            if values := {hold: hold.value for hold in group if hold.value is not None}:
                latest[key] = self._aggregate(values)
        holds = self._holds.values()
        rejected: frozenset[str] = frozenset(hold.quantity for hold in holds if hold.is_invalid)
        if rejected:
            rejected -= {hold.quantity for hold in holds if hold.value is not None and not hold.is_invalid}
        return Frame(
            datetime.fromtimestamp(timestamp, self._zone),
            means,
            latest,
            updated_quantities=frozenset(hold.quantity for hold in holds if hold.is_updated),
            rejected=rejected,
            unavailable=frozenset(hold.quantity for hold in holds if hold.value is None),
        )

    def feed(self, readings: Iterable[Reading]) -> Iterator[Frame]:
        """Add chronologically ordered readings, and yield each frame that ends before the last of them."""
        for reading in readings:
            while self.end < reading.timestamp:
                yield self.close()
            self.add(reading)

    def skip_to(self, timestamp: float) -> None:
        """Discard the current frame, and continue with the one that contains `timestamp`."""
        self._start_frame(get_frame_end(timestamp))

    def _aggregate(self, values: dict[SampleHold, float]) -> float:
        first = next(iter(values))
        if first.quantity in _FLOW_FRACTIONS and len(group := self._groups[first.quantity]) > 1:
            return fmean([values.get(hold, 0.0) for hold in group], [self._weights[hold] for hold in group])
        if len(values) == 1:
            return values[first]
        if aggregator := AGGREGATORS.get(first.quantity):
            return aggregator(list(values.values()))
        return fmean(values.values(), [self._weights[hold] for hold in values])

    def _start_frame(self, end: float) -> None:
        self.end = end
        for hold in self._holds.values():
            hold.start_frame(end - STEP_SECONDS)
