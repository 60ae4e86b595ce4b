"""Atomic replacement of output files."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..core.errors import UnstuffyError
from ..i18n.messages import MessageKey

OUTPUT_IS_INPUT = MessageKey("io.output_is_input")
OUTPUT_IS_DIRECTORY = MessageKey("io.output_is_directory")
DIRECTORY_NOT_FOUND = MessageKey("io.directory_not_found")
OUTPUT_NOT_WRITABLE = MessageKey("io.output_not_writable")


@contextmanager
def write_atomically(path: Path, input_paths: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block raises no exception.

    Raises `UnstuffyError` on entry if `path` is not writable or is one of `input_paths`.
    """
    if path.is_dir():
        raise UnstuffyError(OUTPUT_IS_DIRECTORY(path=path))
    if path.exists():
        if any(input_path.exists() and path.samefile(input_path) for input_path in input_paths):
            raise UnstuffyError(OUTPUT_IS_INPUT(path=path))
        if not os.access(path, os.W_OK):
            raise UnstuffyError(OUTPUT_NOT_WRITABLE(path=path))
        # A pipe or a device such as /dev/stdout is written directly, since it must not be replaced.
        if not path.is_file():
            yield path
            return
    target = path.resolve()
    if not target.parent.is_dir():
        raise UnstuffyError(DIRECTORY_NOT_FOUND(path=path.parent))
    if not os.access(target.parent, os.W_OK):
        raise UnstuffyError(OUTPUT_NOT_WRITABLE(path=path))
    with TemporaryDirectory(prefix=".unstuffy-", dir=target.parent) as directory:
        temporary_path = Path(directory, path.name)
        yield temporary_path
        if target.exists():
            temporary_path.chmod(target.stat().st_mode)
        temporary_path.replace(target)
