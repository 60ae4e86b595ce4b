"""Builds ONNX files that `unstuffy.inference` accepts."""

from collections.abc import Mapping, Sequence

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import helper, numpy_helper

OPSET_VERSION = 17
IR_VERSION = 8

# Shapes by tensor name. A string names a dynamic axis.
Shapes = Mapping[str, Sequence[int | str]]


class OnnxBuilder:
    """Collects the nodes and constants of a graph. Tensors are referred to by name."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def add_constant(self, values: ArrayLike) -> str:
        """Add a float32 tensor, or an int64 one if `values` are integers, and return its name."""
        array = np.asarray(values)
        name = f"weights{len(self._constants)}"
        dtype = np.int64 if array.dtype.kind == "i" else np.float32
        self._constants.append(numpy_helper.from_array(array.astype(dtype), name))
        return name

    def add_node(self, operator: str, *inputs: str, outputs: Sequence[str] = (), **attributes: int) -> str:
        """Add a node, and return the name of its first output."""
        names = list(outputs) or [f"{operator.lower()}{len(self._nodes)}"]
        self._nodes.append(helper.make_node(operator, inputs, names, None, None, None, None, **attributes))
        return names[0]

    def add_dense_layer(
        self, x: str, weights: ArrayLike, bias: ArrayLike, *, outputs: Sequence[str] = ()
    ) -> str:
        """Add the layer `x @ weights + bias`, and return the name of its output."""
        product = self.add_node("MatMul", x, self.add_constant(weights))
        return self.add_node("Add", product, self.add_constant(bias), outputs=outputs)

    def to_bytes(self, inputs: Shapes, outputs: Shapes, metadata: Mapping[str, str]) -> bytes:
        """Validate the model with ONNX's checker, and serialize it."""
        graph = helper.make_graph(
            self._nodes, "unstuffy", _describe_tensors(inputs), _describe_tensors(outputs), self._constants
        )
        model = helper.make_model(
            graph,
            producer_name="unstuffy",
            ir_version=IR_VERSION,
            opset_imports=[helper.make_opsetid("", OPSET_VERSION)],
        )
        helper.set_model_props(model, dict(metadata))
        onnx.checker.check_model(model, full_check=True)
        return bytes(model.SerializeToString())


def _describe_tensors(shapes: Shapes) -> list[onnx.ValueInfoProto]:
    return [
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape) for name, shape in shapes.items()
    ]
