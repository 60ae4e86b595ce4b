"""The result of fault detection."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from ...core.quantities import Quantity
from ...core.quantity_names import QUANTITY_NAMES
from ...i18n.messages import Message, MessageKey


class FaultKind(StrEnum):
    """The kind of a sensor fault."""

    STUCK = "stuck"
    IMPOSSIBLE = "impossible"
    NOISY = "noisy"
    JUMPED = "jumped"
    LOW_FLOOR = "low_floor"
    DRIFTING = "drifting"
    ECO2 = "eco2"


FAULT_KIND_NAMES = {kind: MessageKey(f"faults.{kind}") for kind in FaultKind}
_DESCRIPTION = MessageKey("faults.description")


def describe_fault(quantity: Quantity, kind: str) -> Message:
    """Return a short description. `kind` is a `FaultKind`, or another name in the catalog's "faults"."""
    return _DESCRIPTION(quantity=QUANTITY_NAMES[quantity](), kind=MessageKey(f"faults.{kind}")())


@dataclass(frozen=True, slots=True)
class Faults:
    """A room's active sensor faults."""

    kinds: Mapping[Quantity, FaultKind] = field(default_factory=dict)
    # When each fault was detected, in seconds since the epoch.
    since: Mapping[Quantity, float] = field(default_factory=dict)
    # The quantities whose fault was detected in this step.
    new: frozenset[Quantity] = frozenset()

    @property
    def quantities(self) -> frozenset[Quantity]:
        """The quantities whose readings are excluded from learning, advice and control."""
        return frozenset(self.kinds)

    def get_message(self, quantity: Quantity) -> Message:
        """Return a short description of the fault of `quantity`."""
        return describe_fault(quantity, self.kinds[quantity])
