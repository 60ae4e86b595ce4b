"""ONNX regression models that predict the R-Event from readings: the published ones, and users' own."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from ..core.errors import UnstuffyError
from ..core.quantities import Quantity
from ..core.schema import Schema, SchemaError
from ..i18n.messages import MessageKey
from ..inference.network import Network, load_bundled_network
from ..timeseries.frame import Frame

PUBLISHED_MODEL_PATHS = {
    name: Path(__file__).with_name(f"{name}.onnx") for name in ("office_network", "office_curve")
}
_KMH_PER_METER_PER_SECOND = 3.6
_RANGE_TOLERANCE = 1e-6

INVALID_MODEL = MessageKey("risk.invalid_model")


@dataclass(frozen=True)
class RegressionMetadata(Schema):
    """The metadata of a model file. Users keep these files, so a change needs a new `format`."""

    # The minimum and maximum of each input in the training data, in the order of the input columns.
    ranges: dict[str, tuple[float, float]]
    format: Literal["r_event 1"] = "r_event 1"

    @classmethod
    def from_properties(cls, properties: Mapping[str, str]) -> Self:
        """Parse ONNX metadata properties. Raises `UnstuffyError` if they do not match the schema."""
        try:
            return cls.decode({"format": properties["format"], "ranges": json.loads(properties["ranges"])})
        except (KeyError, ValueError, RecursionError, SchemaError) as error:
            raise UnstuffyError(INVALID_MODEL()) from error

    def to_properties(self) -> dict[str, str]:
        """Return the ONNX metadata properties, whose values must be strings."""
        return {"format": self.format, "ranges": json.dumps(self.ranges)}


@dataclass(frozen=True, slots=True)
class OfficeConditions:
    """The inputs of the published models that are not among a room's quantities. None means unknown."""

    floor_area_m2: float | None = None
    # Of the fully open windows and doors. It is multiplied by the window position, if that is measured.
    opening_area_m2: float | None = None
    aqi: float | None = None
    fan_air_speed: float | None = None  # m/s
    air_conditioning: float | None = None  # 0 or 1


@dataclass(frozen=True, slots=True)
class Prediction:
    """A model's output. `r_event` is None if any input is missing or out of range."""

    r_event: float | None
    missing_inputs: list[str]
    out_of_range_inputs: list[str]


class RegressionModel:
    """A network with named inputs and their valid ranges."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self.input_ranges = RegressionMetadata.from_properties(network.metadata).ranges
        shapes = {name: tuple(shape) for name, shape in network.inputs.items()}
        if shapes != {"inputs": (0, len(self.input_ranges))}:
            raise UnstuffyError(INVALID_MODEL())

    @classmethod
    def from_file(cls, path: Path) -> Self:
        """Load a file that `unstuffy train r-event` wrote."""
        return cls(Network.read(path))

    @classmethod
    def load_published(cls, name: str) -> Self:
        """Load a model of `PUBLISHED_MODEL_PATHS`. The first call for each `name` reads its file."""
        return cls(load_bundled_network(PUBLISHED_MODEL_PATHS[name]))

    def predict(self, inputs: Mapping[str, float]) -> Prediction:
        """Run the model if all its inputs are present and in range. The output is clipped at 0."""
        missing = [name for name in self.input_ranges if name not in inputs]
        out_of_range = [
            name
            for name, (minimum, maximum) in self.input_ranges.items()
            if name in inputs and not minimum - _RANGE_TOLERANCE <= inputs[name] <= maximum + _RANGE_TOLERANCE
        ]
        if missing or out_of_range:
            return Prediction(None, missing, out_of_range)
        output = self._network.run(inputs=[[inputs[name] for name in self.input_ranges]])[0]
        return Prediction(max(float(output.flat[0]), 0.0), [], [])


def build_model_inputs(
    frame: Frame, volume_m3: float, people: int | None, office: OfficeConditions
) -> dict[str, float]:
    """Return the known inputs by their names in model files. Virtual sensors' values are excluded."""
    measured = {key: value for key, value in frame.means.items() if key not in frame.estimated}
    wind_speed, opening_area = measured.get(Quantity.WIND_SPEED), office.opening_area_m2
    derived = {
        Quantity.OCCUPANTS: people,
        "opening_area": None if opening_area is None else opening_area * measured.get(Quantity.WINDOW, 1.0),
        "area_per_person": office.floor_area_m2 / people if people and office.floor_area_m2 else None,
        "volume_per_person": volume_m3 / people if people else None,
        "wind_speed_kmh": None if wind_speed is None else wind_speed * _KMH_PER_METER_PER_SECOND,
        "aqi": office.aqi,
        "fan_air_speed": office.fan_air_speed,
        "air_conditioning": office.air_conditioning,
    }
    return {str(name): value for name, value in (measured | derived).items() if value is not None}
