"""The levels of one actuator that are acceptable to a room."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from ...core.quantities import Quantity
from ..context import AdviceContext

# Control follows the first of these quantities that a room measures.
CONTROLLED_QUANTITIES = (Quantity.CO2, Quantity.HUMIDITY, Quantity.PM25, Quantity.TEMPERATURE, Quantity.VOC)


class SetpointBasis(StrEnum):
    """The origin of a setpoint range, in ascending precedence."""

    MODEL = "model"
    HYSTERESIS = "hysteresis"
    # A plan that the user applied.
    OVERRIDE = "order"


@dataclass(frozen=True, slots=True)
class SetpointRange:
    """Levels from 0 (off, closed) to 1. The level changes only when it is outside `minimum` to `maximum`."""

    minimum: float = 0.0
    maximum: float = 1.0
    # The level to select when a change is due.
    target: float = 0.0
    # The lower bound of a decrease. Under it, the next increase would follow soon.
    sustainable: float = 0.0
    # The highest allowed level, whatever other rooms need. 0 forbids running.
    limit: float = 1.0
    basis: SetpointBasis = SetpointBasis.MODEL
    # For an on/off device: whether to start it, and whether to keep it on. None derives this from the levels.
    should_start: bool | None = None
    should_stay_on: bool | None = None

    @classmethod
    def from_level(
        cls, level: float, limit: float = 1.0, basis: SetpointBasis = SetpointBasis.MODEL
    ) -> SetpointRange:
        """Create a range that contains only `level`."""
        return cls(level, level, level, level, limit, basis)

    @classmethod
    def combine(cls, ranges: Sequence[SetpointRange]) -> SetpointRange:
        """Combine the ranges of several rooms or needs, with the highest levels and the lowest limit."""
        bases = {item.basis for item in ranges}
        return cls(
            minimum=max(item.minimum for item in ranges),
            maximum=max(item.maximum for item in ranges),
            target=max(item.target for item in ranges),
            sustainable=max(item.sustainable for item in ranges),
            limit=min(item.limit for item in ranges),
            basis=next(basis for basis in reversed(SetpointBasis) if basis in bases),
            should_start=any(item.should_run(is_on=False) for item in ranges),
            should_stay_on=any(item.should_run(is_on=True) for item in ranges),
        )

    def should_run(self, is_on: bool) -> bool:
        """Return whether an on/off device that is currently `is_on` should run."""
        if not is_on:
            return self.minimum > 0 if self.should_start is None else self.should_start
        if self.should_stay_on is None:
            return self.sustainable > 0 or self.maximum >= 1
        return self.should_stay_on


FORBIDDEN = SetpointRange.from_level(0.0, limit=0.0)


def has_controlled_reading(context: AdviceContext) -> bool:
    """Return whether the room's controlled quantity has a reading from a real sensor."""
    quantity = next(
        (item for item in CONTROLLED_QUANTITIES if item in context.spec.measured_quantities), None
    )
    return quantity is not None and quantity in context.values and quantity not in context.estimated
