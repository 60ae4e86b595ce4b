"""Parses and validates an ONNX graph, and executes it with numpy."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError

from ..core.errors import UnstuffyError
from ..i18n.messages import MessageKey
from .onnx_proto import ModelProto
from .operators import ELEMENTWISE_OPERATORS, MATRIX_OPERATORS, OPERATORS, Tensor, supports_types

# Resource limits for users' files. The tensor size is in elements, for a batch of one.
MAX_NODE_COUNT = 200
MAX_TENSOR_SIZE = 1_000_000
# In older operator sets, Split and Squeeze take attributes instead of inputs.
MIN_OPSET = 13
# Values of TensorProto.DataType in onnx.proto.
_FLOAT, _INT64 = 1, 7

NOT_ONNX = MessageKey("inference.not_onnx")
UNSUPPORTED_FEATURE = MessageKey("inference.unsupported_feature")
TOO_COMPLEX = MessageKey("inference.too_complex")
INVALID_TENSOR = MessageKey("inference.invalid_tensor")
EXECUTION_FAILED = MessageKey("inference.execution_failed")

# A size of 0 marks a dynamic axis, such as time or batch.
Shape = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Node:
    """One operation of a graph. An omitted optional input has an empty name."""

    operator: str
    compute: Callable[..., Any]
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]

    def run(self, tensors: dict[str, Any]) -> None:
        """Read the node's inputs from `tensors`, and add its outputs."""
        result = self.compute(*[tensors[name] for name in self.inputs])
        if isinstance(result, tuple):
            tensors.update(zip(self.outputs, result, strict=False))
        else:
            tensors[self.outputs[0]] = result


class Graph:
    """The nodes and weights of a model that has passed a trial run."""

    def __init__(self, data: bytes) -> None:
        model = _parse_model(data)
        graph = model.graph
        self.metadata: dict[str, str] = {entry.key: entry.value for entry in model.metadata_props}
        self._nodes = [_parse_node(node) for node in graph.node]
        self._weights = {"": None} | {tensor.name: _parse_tensor(tensor) for tensor in graph.initializer}
        self.inputs = {
            info.name: _parse_shape(info) for info in graph.input if info.name not in self._weights
        }
        self.outputs = {info.name: _parse_shape(info) for info in graph.output}
        try:
            self._validate()
        except UnstuffyError:
            raise
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise UnstuffyError(EXECUTION_FAILED(reason=repr(error))) from error

    def run(self, inputs: Mapping[str, Tensor]) -> list[Tensor]:
        """Compute the outputs, in the order in which the file declares them."""
        tensors: dict[str, Any] = {**self._weights, **inputs}
        for node in self._nodes:
            node.run(tensors)
        return [tensors[name] for name in self.outputs]

    def create_sample_inputs(self) -> dict[str, Tensor]:
        """Create inputs of ones, with a size of 1 on each dynamic axis."""
        shapes = {name: [size or 1 for size in shape] for name, shape in self.inputs.items()}
        _check_tensor_size(sum(math.prod(shape) for shape in shapes.values()))
        return {name: np.ones(shape, np.float32) for name, shape in shapes.items()}

    def _validate(self) -> None:
        """Run the graph on sample inputs, checking the types and sizes at each node."""
        tensors: dict[str, Any] = {**self._weights, **self.create_sample_inputs()}
        with np.errstate(all="ignore"):
            for node in self._nodes:
                arguments = [tensors[name] for name in node.inputs if name]
                if not supports_types(node.operator, arguments):
                    types = ", ".join(argument.dtype.name for argument in arguments)
                    raise UnstuffyError(UNSUPPORTED_FEATURE(feature=f"{node.operator}({types})"))
                _check_tensor_size(_estimate_output_size(node.operator, arguments))
                node.run(tensors)
        for name, declared_shape in self.outputs.items():
            if tensors[name].dtype != np.float32:
                raise UnstuffyError(INVALID_TENSOR(name=name))
            shape = tensors[name].shape
            if any(declared not in (0, size) for declared, size in zip(declared_shape, shape, strict=True)):
                raise ValueError(f"{name} has the shape {shape}, not {declared_shape}")


def _parse_model(data: bytes) -> Any:
    try:
        model = ModelProto.FromString(data)
    except DecodeError as error:
        raise UnstuffyError(NOT_ONNX()) from error
    if not (model.graph.node and model.graph.output and model.opset_import):
        raise UnstuffyError(NOT_ONNX())
    if len(model.graph.node) > MAX_NODE_COUNT:
        raise UnstuffyError(TOO_COMPLEX(nodes=MAX_NODE_COUNT, values=MAX_TENSOR_SIZE))
    for opset in model.opset_import:
        if not opset.domain and opset.version < MIN_OPSET:
            raise UnstuffyError(UNSUPPORTED_FEATURE(feature=f"opset {opset.version}"))
    return model


def _parse_node(node: Any) -> Node:
    operator = f"{node.domain}.{node.op_type}" if node.domain else node.op_type
    if operator not in OPERATORS:
        raise UnstuffyError(UNSUPPORTED_FEATURE(feature=operator))
    supported_attributes = inspect.getfullargspec(OPERATORS[operator]).kwonlyargs
    attributes = {attribute.name: attribute.i for attribute in node.attribute}
    for name in attributes:
        if name not in supported_attributes:
            raise UnstuffyError(UNSUPPORTED_FEATURE(feature=f"{operator}({name})"))
    outputs = tuple(output or "unused" for output in node.output)
    return Node(operator, partial(OPERATORS[operator], **attributes), tuple(node.input), outputs)


def _parse_tensor(tensor: Any) -> Tensor:
    if tensor.data_type not in (_FLOAT, _INT64) or tensor.data_location:
        raise UnstuffyError(INVALID_TENSOR(name=tensor.name))
    dtype, values = ("<f4", tensor.float_data) if tensor.data_type == _FLOAT else ("<i8", tensor.int64_data)
    try:
        flat = np.frombuffer(tensor.raw_data, dtype) if tensor.raw_data else np.array(values, dtype)
        return np.asarray_chkfinite(flat).reshape(tuple(tensor.dims))
    except ValueError as error:
        raise UnstuffyError(INVALID_TENSOR(name=tensor.name)) from error


def _parse_shape(value_info: Any) -> Shape:
    tensor_type = value_info.type.tensor_type
    if tensor_type.elem_type != _FLOAT:
        raise UnstuffyError(INVALID_TENSOR(name=value_info.name))
    return tuple(max(dimension.dim_value, 0) for dimension in tensor_type.shape.dim)


def _estimate_output_size(operator: str, arguments: list[Tensor]) -> int:
    """Return an upper bound of the element count, so that a small file cannot allocate gigabytes."""
    if operator in ELEMENTWISE_OPERATORS:
        return math.prod(np.broadcast_shapes(*(argument.shape for argument in arguments)))
    if operator in MATRIX_OPERATORS:
        return int(arguments[0].size * arguments[1].size // arguments[0].shape[-1] ** 2)
    return sum(argument.size for argument in arguments)


def _check_tensor_size(element_count: int) -> None:
    if element_count > MAX_TENSOR_SIZE:
        raise UnstuffyError(TOO_COMPLEX(nodes=MAX_NODE_COUNT, values=MAX_TENSOR_SIZE))
