"""The metadata in the ONNX files that `unstuffy train virtual` writes.

It is a JSON object under `METADATA_KEY`. Users keep these files, so its keys are written out here, and any
change to them or to their meaning needs a new `FORMAT_VERSION`.
docs/reference/model-files.md describes the format.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.errors import UnstuffyError
from ..core.quantities import QUANTITY_SPECS, Quantity
from ..core.types import Estimate, FloatArray
from ..core.units import VocKind
from ..i18n.messages import MessageKey
from .readings import ValidationMetrics
from .transforms import PredictionInterval

METADATA_KEY = "unstuffy.virtual"
FORMAT_VERSION = 1
# Inputs are clipped at this fraction of the training range beyond either of its ends.
_MAX_EXTRAPOLATION = 0.25
# The logarithm of a factor that exceeds the valid range of every pollutant.
_MAX_LOG_MARGIN = 12

INVALID_METADATA = MessageKey("virtual_sensors.invalid_metadata")
UNSUPPORTED_VERSION = MessageKey("virtual_sensors.unsupported_version")


@dataclass(frozen=True)
class MinMaxScaler:
    """Maps a quantity's range in the training data to 0 to 1."""

    quantity: Quantity
    minimum: float
    width: float

    def scale(self, readings: FloatArray | float) -> FloatArray:
        """Convert `readings` to the network's scale."""
        return np.asarray(
            np.clip((readings - self.minimum) / self.width, -_MAX_EXTRAPOLATION, 1 + _MAX_EXTRAPOLATION)
        )

    def unscale(self, outputs: FloatArray | float) -> FloatArray:
        """Convert the network's `outputs` to readings within the training range."""
        return np.asarray(self.minimum + self.width * np.clip(outputs, 0, 1))


@dataclass(frozen=True)
class OutputMetadata:
    """One estimated pollutant, with its results on the test set."""

    scaler: MinMaxScaler
    metrics: ValidationMetrics
    interval: PredictionInterval

    def create_estimate(self, output: float) -> Estimate:
        """Convert the network's `output` to an estimate within the pollutant's valid range."""
        pollutant = self.scaler.quantity
        value, spec = float(self.scaler.unscale(output)), QUANTITY_SPECS[pollutant]
        return self.interval.create_estimate(pollutant, min(max(value, spec.minimum), spec.maximum))


@dataclass(frozen=True)
class ModelMetadata:
    """The description of a trained network's inputs and outputs, in the order of its columns."""

    inputs: tuple[MinMaxScaler, ...]
    outputs: tuple[OutputMetadata, ...]
    lookback_steps: int
    voc_kind: VocKind
    # Whether the time of year is an input.
    is_seasonal: bool


def serialize_metadata(metadata: ModelMetadata) -> dict[str, str]:
    """Return the ONNX metadata properties for `metadata`."""
    data = {
        "format": FORMAT_VERSION,
        "inputs": [_serialize_scaler(scaler) for scaler in metadata.inputs],
        "outputs": [_serialize_output(output) for output in metadata.outputs],
        "lookback": metadata.lookback_steps,
        "voc_kind": metadata.voc_kind,
        "seasonal": metadata.is_seasonal,
    }
    return {METADATA_KEY: json.dumps(data)}


def parse_metadata(properties: Mapping[str, str]) -> ModelMetadata:
    """Parse an ONNX file's metadata properties. Raises `UnstuffyError` if they are invalid or unsupported."""
    try:
        data = json.loads(properties[METADATA_KEY])
        if data["format"] == FORMAT_VERSION:
            return ModelMetadata(
                tuple(map(_parse_scaler, data["inputs"])),
                tuple(map(_parse_output, data["outputs"])),
                int(data["lookback"]),
                VocKind(data["voc_kind"]),
                bool(data["seasonal"]),
            )
    except (ArithmeticError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise UnstuffyError(INVALID_METADATA()) from error
    raise UnstuffyError(UNSUPPORTED_VERSION())


def _serialize_scaler(scaler: MinMaxScaler) -> dict[str, Any]:
    return {"quantity": scaler.quantity, "lowest": scaler.minimum, "width": scaler.width}


def _parse_scaler(data: Mapping[str, Any]) -> MinMaxScaler:
    if (width := _parse_number(data["width"])) <= 0:
        raise ValueError(f"width must be positive, not {width}")
    return MinMaxScaler(Quantity(data["quantity"]), _parse_number(data["lowest"]), width)


def _serialize_output(output: OutputMetadata) -> dict[str, Any]:
    metrics, interval = output.metrics, output.interval
    return {
        "span": _serialize_scaler(output.scaler),
        "trial": {
            "error": metrics.mae,
            "typical": metrics.median,
            "typical_error": metrics.median_mae,
            "days": metrics.day_count,
        },
        "ranges": {
            "levels": interval.log_levels,
            "below": interval.lower_margins,
            "above": interval.upper_margins,
        },
    }


def _parse_output(data: Mapping[str, Any]) -> OutputMetadata:
    metrics = (_parse_number(data["trial"][key]) for key in ("error", "typical", "typical_error", "days"))
    levels, lower, upper = (
        list(map(_parse_number, data["ranges"][key])) for key in ("levels", "below", "above")
    )
    if not 0 < len(levels) == len(lower) == len(upper):
        raise ValueError("levels, below and above must have the same positive length")
    interval = PredictionInterval(levels, *np.clip([lower, upper], 0, _MAX_LOG_MARGIN).tolist())
    return OutputMetadata(_parse_scaler(data["span"]), ValidationMetrics(*metrics), interval)


def _parse_number(value: Any) -> float:
    if not math.isfinite(number := float(value)):
        raise ValueError(f"{number} is not finite")
    return number
