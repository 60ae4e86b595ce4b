"""The evidence of temperature and humidity for an open window."""

import math
from collections.abc import Mapping

from ..core.quantities import Quantity
from ..physics.psychrometrics import calculate_absolute_humidity
from .state import OpeningLikelihoodState

# The lower bounds of the typical change in one step, in K and g/m³.
_MIN_TYPICAL_CHANGES = (0.06, 0.04)
# An airing is detectable only with these indoor-outdoor differences, in K and g/m³.
_MIN_OUTDOOR_DIFFERENCES = (3.0, 1.0)
_MEMORY_STEPS = 200


def _read_climate(
    values: Mapping[str, float], temperature: Quantity, humidity: Quantity
) -> list[float | None]:
    celsius, percent = values.get(temperature), values.get(humidity)
    return [
        celsius,
        None if celsius is None or percent is None else calculate_absolute_humidity(celsius, percent),
    ]


class WindowOpeningLikelihood:
    """Tracks changes of temperature and absolute humidity towards or away from the outdoor values."""

    def __init__(self) -> None:
        self._last_values: list[float | None] = [None, None]
        self._typical_changes = list(_MIN_TYPICAL_CHANGES)

    def update(self, values: Mapping[str, float], after_gap: bool) -> float:
        """Process a frame's `values`, and return the likelihood ratio of an open to a closed window."""
        indoors = _read_climate(values, Quantity.TEMPERATURE, Quantity.HUMIDITY)
        outdoors = _read_climate(values, Quantity.OUTDOOR_TEMPERATURE, Quantity.OUTDOOR_HUMIDITY)
        evidence = 0.0
        for index, (value, previous, outside) in enumerate(
            zip(indoors, self._last_values, outdoors, strict=True)
        ):
            if value is None or previous is None or after_gap:
                continue
            typical_change = self._typical_changes[index]
            self._typical_changes[index] += (
                min(abs(value - previous), 4 * typical_change) * 1.25 - typical_change
            ) / _MEMORY_STEPS
            if outside is not None and abs(outside - value) < _MIN_OUTDOOR_DIFFERENCES[index]:
                continue
            # Without a sensor, outdoor air is assumed to be cooler and drier.
            direction = -1.0 if outside is None else math.copysign(1.0, outside - value)
            outwards = direction * (value - previous) / max(typical_change, _MIN_TYPICAL_CHANGES[index])
            evidence += math.copysign(min(max(abs(outwards) - 1.5, 0.0), 3.0), outwards)
        self._last_values = indoors
        return math.exp(evidence)

    def export_state(self) -> OpeningLikelihoodState:
        """Return a copy of the state to store."""
        (celsius, vapour), (celsius_change, vapour_change) = self._last_values, self._typical_changes
        return OpeningLikelihoodState(celsius, vapour, celsius_change, vapour_change)

    def restore_state(self, state: OpeningLikelihoodState) -> None:
        """Continue from the result of `export_state`."""
        self._last_values = [state.last_celsius, state.last_vapour]
        self._typical_changes = [state.typical_celsius_change, state.typical_vapour_change]
