"""Runs a two-layer LSTM incrementally, carrying its state between calls.

The ONNX file has the inputs `x` (time, batch, input) and `state` (4, batch, hidden), and the outputs
`y` (time, batch, output) and `next_state`.
"""

import numpy as np

from ..core.errors import UnstuffyError
from ..core.types import FloatArray
from ..i18n.messages import MessageKey
from .network import Network

# The hidden state and the cell state of each of the two layers.
STATE_ROW_COUNT = 4

NOT_AN_LSTM = MessageKey("inference.not_an_lstm")


class StatefulLstm:
    """The recurrent state of one user of a `Network`, which may be shared."""

    def __init__(self, network: Network) -> None:
        shapes = network.inputs | network.outputs
        if (
            list(shapes) != ["x", "state", "y", "next_state"]
            or any(len(shape) != 3 or not shape[2] for shape in shapes.values())
            or shapes["state"] != shapes["next_state"]
            or shapes["state"][0] != STATE_ROW_COUNT
        ):
            raise UnstuffyError(NOT_AN_LSTM())
        self.network = network
        self.input_size, self.hidden_size, self.output_size = (
            shapes[name][2] for name in ("x", "state", "y")
        )
        self.reset_state()

    def reset_state(self, batch_size: int = 1) -> None:
        """Set the state to zero, for `batch_size` parallel sequences."""
        self.state: FloatArray = np.zeros((STATE_ROW_COUNT, batch_size, self.hidden_size), np.float32)

    def restore_state(self, state: FloatArray) -> None:
        """Restore a stored state. It is ignored if it comes from a network of another size."""
        if state.shape == self.state.shape:
            self.state = state.astype(np.float32)

    def step(self, inputs: FloatArray) -> FloatArray:
        """Advance by one time step: (input,) gives (output,), and (batch, input) gives (batch, output)."""
        return self.run(inputs[None])[0, ...]

    def run(self, inputs: FloatArray) -> FloatArray:
        """Advance by a sequence. The shapes are those of `step`, with a leading time axis."""
        outputs, self.state = self.network.run(
            x=inputs.reshape(len(inputs), -1, self.input_size), state=self.state
        )
        return outputs.reshape(*inputs.shape[:-1], self.output_size)
