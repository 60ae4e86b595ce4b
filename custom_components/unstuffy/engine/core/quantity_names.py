"""The translated names of the quantities that are monitored for faults and anomalies."""

from ..i18n.messages import MessageKey
from .quantities import Quantity

QUANTITY_NAMES = {
    Quantity(name): MessageKey(f"quantities.{name}")
    for name in ("co2", "pm1", "pm25", "pm10", "voc", "temperature", "humidity", "illuminance")
}
