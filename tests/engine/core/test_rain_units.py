"""Rain in a file may be a state or a rate."""

import pytest

from unstuffy.core.errors import UnstuffyError
from unstuffy.io.reader import read_recording


def read_rain_flags(tmp_path, header, cells):
    rows = [f"2031-01-06 09:{5 * index:02},600,{cell}" for index, cell in enumerate(cells)]
    (path := tmp_path / "room.csv").write_text("\n".join([f"time,co2,{header}", *rows]))
    recording = read_recording(path)
    return [frame.latest["rain"] > 0 for frame in recording.iter_frames()]


@pytest.mark.parametrize("header", ["rain", "rain (mm/h)", "rain (in/h)"])
def test_any_positive_rate_is_rain(tmp_path, header):
    assert read_rain_flags(tmp_path, header, [0, 0.2, 7.5, 12, 0]) == [False, True, True, True, False]


def test_rain_depth_is_refused(tmp_path):
    with pytest.raises(UnstuffyError, match="mm"):
        read_rain_flags(tmp_path, "rain (mm)", [0, 4.2])
