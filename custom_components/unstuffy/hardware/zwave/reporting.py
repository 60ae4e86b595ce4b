"""Finds the parameter that sets how often a node reports CO₂.

Parameters have no types, only the labels and units of the driver's device database.
"""

import math
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...sources.zwave import CONFIGURATION_CC

if TYPE_CHECKING:
    from zwave_js_server.model.node import Node
    from zwave_js_server.model.value import Value

# Tuning parameters. With a longer interval, most five-minute frames repeat the previous reading.
MAX_INTERVAL_SECONDS = 600
MAINS_INTERVAL_SECONDS = 120
BATTERY_INTERVAL_SECONDS = 300
# A node that reports changes this small needs no timer.
MAX_THRESHOLD_PPM = 50

_CO2 = re.compile(r"co[2₂]|carbon dioxide", re.I)
_INTERVAL = re.compile(r"(?=.*report).*(interval|timer|period|frequency)", re.I)
_COMMON_INTERVAL = re.compile(
    r"((auto(matic)?|periodic|sensor|timed)[ -])*report(s|ing)?:? (interval|period)", re.I
)
_THRESHOLD = re.compile(r"(?=.*report).*threshold", re.I)
_UNIT = re.compile(r"x? ?(\d*) ?(ppm|s|min|h)(ec|econds?|utes?|ours?)?", re.I)
_SECONDS_PER_UNIT = {"s": 1, "min": 60, "h": 3600}


@dataclass(frozen=True)
class SlowInterval:
    """A reporting interval that is too long, and its recommended value."""

    parameter: Value
    # Infinite if the timer is off.
    seconds: float
    target_value: int
    target_seconds: int


def find_slow_interval(node: Node) -> SlowInterval | None:
    """Return the timer to shorten, if the node reports CO₂ too rarely and supports a shorter interval."""
    parameters = [
        (value.metadata.label or "", value)
        for value in node.values.values()
        if value.command_class == CONFIGURATION_CC and value.metadata.writeable and value.value is not None
    ]
    co2_parameters = [(label, value) for label, value in parameters if _CO2.search(label)]
    for label, value in co2_parameters:
        if (
            _THRESHOLD.match(label)
            and 0 < (value.value or 0) * _parse_scale(value, {"ppm": 1}) <= MAX_THRESHOLD_PPM
        ):
            return None
    timers = [value for label, value in co2_parameters if _INTERVAL.match(label)]
    timers += [value for label, value in parameters if _COMMON_INTERVAL.fullmatch(label)]
    timer = next((value for value in timers if _parse_scale(value, _SECONDS_PER_UNIT)), None)
    target_seconds = BATTERY_INTERVAL_SECONDS if node.can_sleep else MAINS_INTERVAL_SECONDS
    return None if timer is None else _shorten_interval(timer, target_seconds)


def _shorten_interval(timer: Value, target_seconds: int) -> SlowInterval | None:
    scale = _parse_scale(timer, _SECONDS_PER_UNIT)
    seconds = (timer.value or math.inf) * scale
    value = max(target_seconds // scale, timer.metadata.min or 0, 1)
    value = min(value, timer.metadata.max or value)
    if seconds <= max(MAX_INTERVAL_SECONDS, value * scale):
        return None
    return SlowInterval(timer, seconds, value, value * scale)


def _parse_scale(parameter: Value, units: dict[str, int]) -> int:
    """Return the factor from the parameter's value to the base unit of `units`, or 0 for another unit."""
    match = _UNIT.fullmatch(parameter.metadata.unit or "")
    return int(match[1] or 1) * units.get(match[2].lower(), 0) if match else 0
