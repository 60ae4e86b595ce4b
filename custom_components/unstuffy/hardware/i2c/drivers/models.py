"""The supported chip models, and their discovery on a bus."""

from collections.abc import Collection

from .chip import Chip
from .scd4x import Scd4x
from .scd30 import Scd30
from .sgp30 import Sgp30
from .sps30 import Sps30

MODELS: dict[str, type[Chip]] = {chip.model: chip for chip in (Scd30, Scd4x, Sps30, Sgp30)}


def find_chips(bus: str, known: Collection[str] = ()) -> list[str]:
    """Return the models on `bus`, probing only their own addresses. Those in `known` are not probed."""
    return [model for model, chip in MODELS.items() if model in known or chip(bus).is_present()]
