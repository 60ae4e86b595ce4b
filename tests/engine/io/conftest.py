"""Fixtures of the CSV reader's tests."""

import pytest

from unstuffy.io.options import ReadOptions
from unstuffy.io.reader import read_recording


@pytest.fixture
def read_csv(tmp_path):
    """Return a function that writes `lines` to a file and reads it with the given `ReadOptions`."""

    def read_lines(*lines, encoding="utf-8", **options):
        path = tmp_path / "room.csv"
        path.write_bytes("\n".join(lines).encode(encoding))
        return read_recording(path, ReadOptions(**options))

    return read_lines
