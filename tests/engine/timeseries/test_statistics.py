"""Workday flags and running quantiles."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unstuffy.timeseries.calendar import get_workday_flags, is_workday
from unstuffy.timeseries.frame import Frame
from unstuffy.timeseries.history import History
from unstuffy.timeseries.statistics import RunningQuantiles

MONDAY = datetime(2026, 3, 2, tzinfo=UTC)


def test_workday_sensor_overrides_weekday():
    frames = [Frame(MONDAY, {"workday": 0}), Frame(MONDAY + timedelta(minutes=5), {})]
    history = History()
    for frame in frames:
        history.append(frame)
    assert [is_workday(frame) for frame in frames] == get_workday_flags(history).tolist() == [False, True]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.floats(0.1, 1e4), min_size=1, max_size=60), st.sampled_from([0.123, 0.517, 0.991]))
def test_running_quantiles_match_numpy(errors, fraction):
    running = RunningQuantiles(0.1, memory_length=1e12)
    for error in errors:
        running.add(-error)
    assert running.get_quantile(fraction) == pytest.approx(
        np.quantile(errors, fraction, method="inverted_cdf"), rel=0.08
    )


def test_old_values_are_forgotten():
    running = RunningQuantiles(1, memory_length=50)
    for error in [1000] * 500 + [10] * 300:
        running.add(error)
    assert running.get_quantile(0.99) == pytest.approx(10, rel=0.08)
