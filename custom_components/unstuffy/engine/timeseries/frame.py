"""Five minutes of a room's readings."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

STEP_SECONDS = 300
STEP_MINUTES = 5
STEP_HOURS = STEP_SECONDS / 3600
STEPS_PER_HOUR = 12
STEPS_PER_DAY = 288


@dataclass(frozen=True, slots=True)
class Frame:
    """The readings of the five minutes that end at `time`. A missing quantity has no key.

    Keys are quantities, plus `window:<source>` for each window of a room that has several.
    """

    # Aware local time. Compute durations from `timestamp`: subtracting local times ignores DST changes.
    time: datetime
    # Time-weighted means.
    means: Mapping[str, float]
    # The newest accepted readings. For a window or fan, this is its current position.
    latest: Mapping[str, float] = field(default_factory=dict)
    # The quantities that changed within the frame. The others are held values, not new observations.
    updated_quantities: frozenset[str] = frozenset()
    # The quantities whose newest reading was invalid, and that have no other valid source.
    rejected: frozenset[str] = frozenset()
    # The quantities whose values come from a virtual sensor. Models must not be trained on them.
    estimated: frozenset[str] = frozenset()
    # The quantities of which at least one source has no value.
    unavailable: frozenset[str] = frozenset()

    @property
    def timestamp(self) -> float:
        """Seconds since the epoch."""
        return self.time.timestamp()

    @property
    def step_of_day(self) -> int:
        """The step of the local day, from 0 to 287."""
        return self.time.hour * STEPS_PER_HOUR + self.time.minute // STEP_MINUTES

    def drop_quantities(self, quantities: Collection[str]) -> Frame:
        """Return a copy without the values of `quantities`."""
        if not quantities:
            return self
        return replace(
            self,
            means={key: value for key, value in self.means.items() if key not in quantities},
            latest={key: value for key, value in self.latest.items() if key not in quantities},
            updated_quantities=self.updated_quantities.difference(quantities),
        )

    def with_estimates(self, estimates: Mapping[str, float]) -> Frame:
        """Return a copy in which `estimates` fill in the missing quantities."""
        missing = {key: value for key, value in estimates.items() if key not in self.means}
        if not missing:
            return self
        return replace(
            self,
            means={**self.means, **missing},
            latest={**self.latest, **missing},
            estimated=frozenset(missing),
        )
