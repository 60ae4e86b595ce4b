"""Runs an ONNX model with onnxruntime where that can be imported, otherwise with the numpy executor."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.errors import UnstuffyError
from ..core.types import FloatArray
from ..i18n.messages import MessageKey
from .graph import EXECUTION_FAILED, Graph

MAX_FILE_MEGABYTES = 5
_MAX_FILE_BYTES = MAX_FILE_MEGABYTES * 1_000_000
_LOG_SEVERITY_FATAL = 4

TOO_LARGE = MessageKey("inference.too_large")

_is_numpy_forced = False


class Network:
    """A validated model. It is stateless, so rooms and threads may share it."""

    def __init__(self, data: bytes) -> None:
        """Parse the content of an ONNX file. Raises `UnstuffyError` if the model cannot be run."""
        if len(data) > _MAX_FILE_BYTES:
            raise UnstuffyError(TOO_LARGE(megabytes=MAX_FILE_MEGABYTES))
        self.data = data
        self._graph = Graph(data)
        self.metadata = self._graph.metadata
        # Shapes by tensor name, with 0 for a dynamic axis.
        self.inputs = self._graph.inputs
        self.outputs = self._graph.outputs
        # A trial run raises onnxruntime's errors at load time, instead of during a room's step.
        try:
            self.run(**self._graph.create_sample_inputs())
        except Exception as error:  # onnxruntime's errors have no common base class.
            raise UnstuffyError(EXECUTION_FAILED(reason=str(error).partition("\n")[0])) from error

    def __deepcopy__(self, memo: dict[int, Any]) -> Network:
        return self

    @classmethod
    def read(cls, path: Path) -> Network:
        """Load the ONNX file at `path`. An oversized file is rejected without being read completely."""
        with path.open("rb") as file:
            return cls(file.read(_MAX_FILE_BYTES + 1))

    def run(self, /, **inputs: ArrayLike) -> list[FloatArray]:
        """Compute the outputs, in the order in which the file declares them."""
        tensors = {name: np.asarray(value, np.float32) for name, value in inputs.items()}
        if _is_numpy_forced or self._session is None:
            with np.errstate(all="ignore"):
                return self._graph.run(tensors)
        return list(self._session.run(None, tensors))

    @cached_property
    def _session(self) -> Any:
        try:
            import onnxruntime
        except ImportError:
            return None
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        options.log_severity_level = _LOG_SEVERITY_FATAL
        onnxruntime.disable_telemetry_events()
        return onnxruntime.InferenceSession(self.data, options, providers=["CPUExecutionProvider"])


@cache
def load_bundled_network(path: Path) -> Network:
    """Load a model that is shipped with Unstuffy. Only the first call reads the file."""
    return Network.read(path)


@contextmanager
def force_numpy_executor() -> Iterator[None]:
    """Use the numpy executor in all threads, as on Home Assistant OS, which has no onnxruntime."""
    global _is_numpy_forced
    previous, _is_numpy_forced = _is_numpy_forced, True
    try:
        yield
    finally:
        _is_numpy_forced = previous
