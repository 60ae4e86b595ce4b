"""The output of a room's virtual sensors, with the origin and validation status of each estimate."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from ..core.quantities import Quantity
from ..core.types import Estimate

# In the order of the bundled network's outputs.
POLLUTANTS = (Quantity.CO2, Quantity.PM25, Quantity.VOC)

# Tuning: a model is verified if its error is below this fraction of the median's, over this many days.
MAX_RELATIVE_ERROR = 0.9
MIN_VALIDATION_DAYS = 4


class ModelOrigin(StrEnum):
    """The kind of model behind an estimate. The values are those of the sensors' attribute `basis`."""

    LEARNED = "learned"
    LOADED_MODEL = "loaded_model"
    SIMILAR_ROOM = "similar_room"
    OCCUPANCY = "occupancy"


class ValidationStatus(StrEnum):
    """The result of a model's validation. The values are those of the sensors' attribute `status`."""

    VERIFIED = "verified"
    UNVERIFIED = "unverified"
    NO_BETTER_THAN_TYPICAL = "no_better_than_typical"


@dataclass(frozen=True, slots=True)
class ValidationMetrics:
    """A model's mean absolute error on held-out days, in the pollutant's unit."""

    mae: float
    # The room's median, and the error of predicting it at all times.
    median: float
    median_mae: float
    day_count: float

    @property
    def status(self) -> ValidationStatus:
        """The status that follows from these metrics."""
        if self.day_count < MIN_VALIDATION_DAYS:
            return ValidationStatus.UNVERIFIED
        is_better = self.mae < MAX_RELATIVE_ERROR * self.median_mae
        return ValidationStatus.VERIFIED if is_better else ValidationStatus.NO_BETTER_THAN_TYPICAL


@dataclass(frozen=True, slots=True)
class Provenance:
    """The model and the inputs that an estimate comes from."""

    origin: ModelOrigin
    inputs: frozenset[Quantity]
    # None unless the model was validated in this room with these inputs.
    metrics: ValidationMetrics | None = None

    @property
    def status(self) -> ValidationStatus:
        """The validation status of the estimate."""
        return self.metrics.status if self.metrics else ValidationStatus.UNVERIFIED


type Prediction = tuple[Estimate, Provenance]


@dataclass(frozen=True, slots=True)
class VirtualReadings:
    """Estimates with 80% intervals. None of them uses the current frame's pollutant readings."""

    estimates: Mapping[Quantity, Estimate] = field(default_factory=dict)
    # The values of the verified estimates, which replace missing readings.
    fallback_values: Mapping[str, float] = field(default_factory=dict)
    provenance: Mapping[Quantity, Provenance] = field(default_factory=dict)
