"""The quantities that are monitored for air events."""

from dataclasses import dataclass

from ...core.quantities import Quantity
from .events import EventKind


@dataclass(frozen=True)
class Channel:
    """One monitored quantity and its tuning parameters."""

    quantity: Quantity
    # The smallest prediction error within 15 minutes that can be an event, in the quantity's unit.
    min_error: float
    rising_kind: EventKind
    falling_kind: EventKind | None = None
    # A rise must also reach this multiple of the expected value.
    min_ratio: float = 0.0


# Earlier channels suppress later ones: temperature precedes humidity, and PM2.5 the other particle sizes.
CHANNELS = (
    Channel(Quantity.TEMPERATURE, 1.2, EventKind.HEAT, EventKind.COLD),
    Channel(Quantity.HUMIDITY, 8, EventKind.DAMP, EventKind.DRY),
    Channel(Quantity.CO2, 300, EventKind.CO2_SURGE),
    Channel(Quantity.PM25, 20, EventKind.PARTICLES, min_ratio=1.5),
    Channel(Quantity.PM1, 20, EventKind.PARTICLES, min_ratio=1.5),
    Channel(Quantity.PM10, 40, EventKind.PARTICLES, min_ratio=1.5),
    Channel(Quantity.VOC, 250, EventKind.FUMES, min_ratio=1.3),
    Channel(Quantity.ILLUMINANCE, 40, EventKind.LIGHT),
)
# A VOC index ranges from 1 to 500, and averages 100.
VOC_INDEX_MIN_ERROR = 80.0
