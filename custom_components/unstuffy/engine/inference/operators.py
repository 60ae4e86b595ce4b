"""The supported ONNX operators in numpy. An operator's attributes are its keyword-only arguments."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Tensor = NDArray[Any]


def _divide(x: Tensor, y: Tensor) -> Tensor:
    if x.dtype.kind == "f":
        return x / y
    # Integer division truncates towards zero in ONNX, whereas `//` rounds down.
    with np.errstate(all="raise"):
        return np.asarray((x - np.fmod(x, y)) // y)


def _sigmoid(x: Tensor) -> Tensor:
    # Unlike exp(), tanh() cannot overflow.
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * x))


def _matmul(x: Tensor, weights: Tensor) -> Tensor:
    if weights.ndim != 2:
        return np.asarray(x @ weights)
    # One matrix product is many times faster than a batched one.
    return np.asarray(x.reshape(-1, x.shape[-1]) @ weights).reshape(*x.shape[:-1], weights.shape[1])


def _gemm(x: Tensor, weights: Tensor, bias: Tensor | float = 0.0, *, transB: int = 0) -> Tensor:  # noqa: N803
    return np.asarray(x @ (weights.T if transB else weights) + bias)


def _split(x: Tensor, sizes: Tensor, *, axis: int = 0) -> tuple[Tensor, ...]:
    leading_axes, start, parts = (slice(None),) * (axis % x.ndim), 0, []
    for size in sizes.tolist():
        parts.append(x[(*leading_axes, slice(start, start + size))])
        start += size
    if start != x.shape[axis]:
        raise ValueError(f"Split sizes add up to {start}, not {x.shape[axis]}")
    return tuple(parts)


def _run_lstm(
    x: Tensor,
    input_weights: Tensor,
    recurrent_weights: Tensor,
    biases: Tensor | None = None,
    sequence_lengths: None = None,
    initial_hidden: Tensor | None = None,
    initial_cell: Tensor | None = None,
    *,
    hidden_size: int,
) -> tuple[Tensor, Tensor, Tensor]:
    """Run a forward LSTM over `x` (time, batch, input). The gate order is input, output, forget, cell."""
    if sequence_lengths is not None:
        raise ValueError("The LSTM input sequence_lens is not supported")
    size = hidden_size
    projected_inputs = _matmul(x, input_weights[0].T)
    if biases is not None:
        projected_inputs += biases[0, : 4 * size] + biases[0, 4 * size :]
    zero_state = np.zeros((x.shape[1], size), np.float32)
    hidden = zero_state if initial_hidden is None else initial_hidden[0]
    cell = zero_state if initial_cell is None else initial_cell[0]
    recurrent = recurrent_weights[0].T
    outputs = np.empty((len(x), 1, *zero_state.shape), np.float32)
    for step, projected_input in enumerate(projected_inputs):
        logits = projected_input + hidden @ recurrent
        gates = _sigmoid(logits[:, : 3 * size])
        cell = gates[:, 2 * size :] * cell + gates[:, :size] * np.tanh(logits[:, 3 * size :])
        outputs[step, 0] = hidden = gates[:, size : 2 * size] * np.tanh(cell)
    return outputs, hidden[None], cell[None]


ELEMENTWISE_OPERATORS: dict[str, Callable[..., Tensor]] = {
    "Add": lambda x, y: x + y,
    "Sub": lambda x, y: x - y,
    "Mul": lambda x, y: x * y,
    "Div": _divide,
    # The result has the type of the base. numpy would promote it to float64 for an integer exponent.
    "Pow": lambda x, y: (x**y).astype(x.dtype),
    "Exp": lambda x: np.exp(x),
    "Log": lambda x: np.log(x),
    "Tanh": lambda x: np.tanh(x),
    "Sigmoid": _sigmoid,
    "Relu": lambda x: np.maximum(x, 0),
    "Identity": lambda x: x,
}
MATRIX_OPERATORS: dict[str, Callable[..., Any]] = {"MatMul": _matmul, "Gemm": _gemm, "LSTM": _run_lstm}
_SHAPE_OPERATORS: dict[str, Callable[..., Any]] = {
    "Concat": lambda *parts, axis: np.concatenate(parts, axis),
    "Split": _split,
    "Squeeze": lambda x, axes: x.squeeze(tuple(axes.tolist())),
}
OPERATORS = ELEMENTWISE_OPERATORS | MATRIX_OPERATORS | _SHAPE_OPERATORS
# None of these makes an integer from a float, so integer tensors are constant and a trial run checks them.
_INTEGER_OPERATORS = {"Add", "Sub", "Mul", "Div", "Identity", "MatMul", *_SHAPE_OPERATORS}


def supports_types(operator: str, arguments: Sequence[Tensor]) -> bool:
    """Return whether numpy and onnxruntime both compute `operator` for the element types of `arguments`."""
    kinds = [argument.dtype.kind for argument in arguments]
    if operator == "Pow":
        return kinds[0] == "f"
    if operator in ("Split", "Squeeze"):
        return "f" not in kinds[1:]
    return "i" not in kinds or (operator in _INTEGER_OPERATORS and "f" not in kinds)
