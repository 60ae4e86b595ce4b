"""The codec of all stored data.

A stored format is a tree of `Schema` dataclasses, separate from the classes that compute. Their field names
are the stored names, so a change to one needs a new format version and a migration.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from mashumaro import DataClassDictMixin, pass_through
from mashumaro.config import BaseConfig


class SchemaError(Exception):
    """Stored data is readable, but does not match the schema of its format version."""


@dataclass(frozen=True)
class Schema(DataClassDictMixin):
    """Base class of stored dataclasses. `to_dict` gives JSON values, and leaves numpy arrays as they are."""

    class Config(BaseConfig):
        """Reject unknown keys, since ignoring them would lose data at the next save."""

        forbid_extra_keys = True
        lazy_compilation = True
        serialization_strategy = {np.ndarray: pass_through}  # noqa: RUF012

    @classmethod
    def decode(cls, data: Mapping[str, Any]) -> Self:
        """Convert the output of `to_dict` back. Raises `SchemaError` if `data` does not match."""
        try:
            return cls.from_dict(data)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise SchemaError(f"The data does not match {cls.__name__}: {str(error)[:200]}") from error
