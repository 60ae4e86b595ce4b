"""The container format of stored state: one zip file with a JSON index and numpy arrays."""

import io
import json
from typing import Any

import numpy as np

from ..core.types import SerializedState

FORMAT_VERSION = 2
_INDEX_NAME = "index"
_ARRAY_REFERENCE = "__array__"


class NewerFormatError(Exception):
    """The file was written by a later release."""


def pack_archive(data: SerializedState) -> bytes:
    """Serialize `data` with the current format version."""
    arrays: dict[str, Any] = {}

    def encode_numpy(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            raise TypeError(f"{type(value).__name__} cannot be stored")
        arrays[name := str(len(arrays))] = value
        return {_ARRAY_REFERENCE: name}

    index = json.dumps({"version": FORMAT_VERSION, "data": data}, default=encode_numpy)
    arrays[_INDEX_NAME] = np.frombuffer(index.encode(), np.uint8)
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return buffer.getvalue()


def unpack_archive(content: bytes) -> tuple[int, SerializedState]:
    """Return an archive's format version and data. The zip checksums make any corruption raise an error."""
    with np.load(io.BytesIO(content)) as arrays:
        index = json.loads(
            arrays[_INDEX_NAME].tobytes(),
            object_hook=lambda item: arrays[item[_ARRAY_REFERENCE]] if _ARRAY_REFERENCE in item else item,
        )
    if index["version"] > FORMAT_VERSION:
        raise NewerFormatError
    return index["version"], index["data"]
