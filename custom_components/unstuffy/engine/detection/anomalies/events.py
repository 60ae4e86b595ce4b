"""The result of anomaly detection."""

from dataclasses import dataclass
from enum import StrEnum

from ...core.quantities import Quantity
from ...core.quantity_names import QUANTITY_NAMES
from ...i18n.messages import Message, MessageKey


class EventKind(StrEnum):
    """The kind of an air event."""

    PARTICLES = "particles"
    FUMES = "fumes"
    CO2_SURGE = "co2_surge"
    COLD = "cold"
    HEAT = "heat"
    DAMP = "damp"
    DRY = "dry"
    LIGHT = "light"
    # An early warning: the forecast exceeds the room's normal range.
    CO2_AHEAD = "co2_ahead"


@dataclass(frozen=True, slots=True)
class AirEvent:
    """One unusual event. `start` and `end` are seconds since the epoch."""

    kind: EventKind
    quantity: Quantity
    start: float
    # The reading (for an early warning, the forecast) and the expected value, in the engine's unit.
    value: float
    expected: float
    # A description that does not name the room.
    message: Message
    # None while the event is active.
    end: float | None = None

    @classmethod
    def create(
        cls, kind: EventKind, quantity: Quantity, start: float, value: float, expected: float
    ) -> AirEvent:
        """Create an active event with its description."""
        digits = -1 if quantity is Quantity.CO2 else 0
        # The templates omit temperatures, because the engine does not know the user's unit.
        message = MessageKey(f"anomalies.{kind}")(
            quantity=QUANTITY_NAMES[quantity](),
            value=round(value, digits),
            expected=round(max(expected, 0.0), digits),
        )
        return cls(kind, quantity, start, value, expected, message)


@dataclass(frozen=True, slots=True)
class Anomalies:
    """A room's air events, oldest first."""

    # The active events, including early warnings.
    running: tuple[AirEvent, ...] = ()
    # The events that were detected in this step. States that are updated between steps repeat them.
    new: tuple[AirEvent, ...] = ()
    # The events that were active within the last day, 24 at most.
    recent: tuple[AirEvent, ...] = ()

    @property
    def quantities(self) -> frozenset[Quantity]:
        """The quantities that have an active event other than an early warning."""
        return frozenset(event.quantity for event in self.running if event.kind is not EventKind.CO2_AHEAD)
