"""A two-layer LSTM in jax, and its export in the format of `unstuffy.inference.lstm`."""

from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from unstuffy.inference.lstm import STATE_ROW_COUNT

from .onnx_builder import OnnxBuilder

# A weight matrix and a bias vector by layer name. Without "before" and "after" it is a plain stacked LSTM.
Weights = dict[str, Any]
_LSTM_LAYERS = ("lower", "upper")


def initialize_weights(
    input_size: int, hidden_size: int, output_size: int, seed: int = 0, dense_size: int = 0
) -> Weights:
    """Create random weights.

    A `dense_size` above 0 adds dense layers of that width before and after the LSTM, and a skip connection.
    """
    rng = np.random.default_rng(seed)

    def create_layer(row_count: int, column_count: int, gain: float = 1.0) -> tuple[Any, Any]:
        return rng.normal(0, gain / np.sqrt(row_count), (row_count, column_count)), np.zeros(column_count)

    weights = {
        "lower": create_layer((dense_size or input_size) + hidden_size, 4 * hidden_size),
        "upper": create_layer(2 * hidden_size, 4 * hidden_size),
        "output": create_layer(dense_size or hidden_size, output_size, gain=0.1),
    }
    for name in _LSTM_LAYERS:
        # A forget gate bias of 1 lets gradients propagate through time from the first step on.
        weights[name][1][2 * hidden_size : 3 * hidden_size] = 1.0
    if dense_size:
        weights["before"] = create_layer(input_size, dense_size)
        weights["after"] = create_layer(dense_size + hidden_size, dense_size)
    return dict(jax.tree.map(lambda array: jnp.asarray(array, jnp.float32), weights))


def predict(weights: Weights, x: Any, dropout: float = 0.0, random_key: Any = None) -> jax.Array:
    """Map `x` (time, batch, input) to (time, batch, output), from zero state. Dropout needs `random_key`."""
    keys = iter(jax.random.split(random_key, 3)) if dropout else iter(())

    def apply_dropout(values: Any) -> Any:
        # One mask for a whole sequence, as in Gal and Ghahramani (2016).
        if not dropout:
            return values
        return values * jax.random.bernoulli(next(keys), 1 - dropout, values.shape[1:]) / (1 - dropout)

    if "before" in weights:
        x = apply_dropout(jax.nn.relu(_apply_dense_layer(weights["before"], x)))
    activations = x
    for name in _LSTM_LAYERS:
        activations = apply_dropout(_apply_lstm_layer(weights[name], activations))
    if "after" in weights:
        activations = jax.nn.relu(_apply_dense_layer(weights["after"], jnp.concatenate([x, activations], -1)))
    return _apply_dense_layer(weights["output"], activations)


def export_onnx(weights: Weights, metadata: Mapping[str, str]) -> bytes:
    """Serialize `predict` as an ONNX file that has the recurrent state as an input and as an output."""
    weights = jax.tree.map(np.asarray, weights)
    hidden_size = len(weights["upper"][1]) // 4
    builder = OnnxBuilder()
    state_names = [f"{name}_{part}" for name in _LSTM_LAYERS for part in ("hidden", "cell")]
    builder.add_node("Split", "state", builder.add_constant([1] * STATE_ROW_COUNT), outputs=state_names)
    x = (
        builder.add_node("Relu", builder.add_dense_layer("x", *weights["before"]))
        if "before" in weights
        else "x"
    )
    activations = x
    for name in _LSTM_LAYERS:
        matrix, bias = weights[name]
        constants = (matrix[:-hidden_size].T, matrix[-hidden_size:].T, np.concatenate([bias, 0 * bias]))
        layer_state = (f"{name}_hidden", f"{name}_cell")
        builder.add_node(
            "LSTM",
            activations,
            *(builder.add_constant(array[None]) for array in constants),
            "",
            *layer_state,
            outputs=[name, *(f"next_{part}" for part in layer_state)],
            hidden_size=hidden_size,
        )
        activations = builder.add_node("Squeeze", name, builder.add_constant([1]))
    if "after" in weights:
        concatenated = builder.add_node("Concat", x, activations, axis=2)
        activations = builder.add_node("Relu", builder.add_dense_layer(concatenated, *weights["after"]))
    builder.add_dense_layer(activations, *weights["output"], outputs=["y"])
    builder.add_node("Concat", *(f"next_{part}" for part in state_names), outputs=["next_state"], axis=0)
    input_size = len(weights["before"][0]) if "before" in weights else len(weights["lower"][0]) - hidden_size
    state_shape = (STATE_ROW_COUNT, "batch", hidden_size)
    return builder.to_bytes(
        {"x": ("time", "batch", input_size), "state": state_shape},
        {"y": ("time", "batch", len(weights["output"][1])), "next_state": state_shape},
        metadata,
    )


def _apply_dense_layer(layer: tuple[Any, Any], x: Any) -> jax.Array:
    return jnp.asarray(x @ layer[0] + layer[1])


def _apply_lstm_layer(layer: tuple[Any, Any], x: Any) -> jax.Array:
    matrix, bias = layer
    hidden_size = len(bias) // 4
    recurrent = matrix[-hidden_size:]

    def step_cell(state: tuple[Any, Any], projected_input: Any) -> tuple[tuple[Any, Any], Any]:
        hidden, cell = state
        input_gate, output_gate, forget_gate, candidate = jnp.split(
            projected_input + hidden @ recurrent, 4, -1
        )
        cell = jax.nn.sigmoid(forget_gate) * cell + jax.nn.sigmoid(input_gate) * jnp.tanh(candidate)
        hidden = jax.nn.sigmoid(output_gate) * jnp.tanh(cell)
        return (hidden, cell), hidden

    zero_state = jnp.zeros((x.shape[1], hidden_size))
    return jnp.asarray(jax.lax.scan(step_cell, (zero_state, zero_state), x @ matrix[:-hidden_size] + bias)[1])
