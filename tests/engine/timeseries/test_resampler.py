"""Resampling to frames, and the history."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unstuffy.core.quantities import Quantity
from unstuffy.timeseries.history import STEP_OF_DAY, History
from unstuffy.timeseries.resampler import Reading, Resampler

HOUR = 3600


def resample(samples, quantity=Quantity.CO2, until=None, zone=UTC):
    """Return the frames of one source's `(second, value)` samples."""
    resampler = Resampler({"source": quantity}, zone, samples[0][0])
    frames = list(resampler.feed(Reading(second, "source", value) for second, value in samples))
    while resampler.end < (until or samples[-1][0]) + 300:
        frames.append(resampler.close())
    return frames


def resample_means(*args, **kwargs):
    return [next(iter(frame.means.values()), None) for frame in resample(*args, **kwargs)]


@settings(derandomize=True, max_examples=40)
@given(st.lists(st.integers(400, 900), min_size=5, max_size=60, unique=True), st.sampled_from([10, 60, 300]))
def test_regular_samples_match_pandas_means(values, interval):
    seconds = interval * np.arange(1, len(values) + 1)
    series = pd.Series(values, pd.to_datetime(seconds, unit="s"))
    whole_frames = seconds[-1] // 300
    expected = series.resample("5min", closed="right").mean()[:whole_frames]
    assert resample_means(list(zip(seconds.tolist(), values, strict=True)))[:whole_frames] == pytest.approx(
        list(expected)
    )


@settings(derandomize=True, max_examples=40)
@given(st.lists(st.sampled_from([500, 510, 520]), min_size=2, max_size=80))
def test_on_change_source_matches_polled_source(values):
    polled = [(60 * minute, value) for minute, value in enumerate(values)]
    changes = [sample for index, sample in enumerate(polled) if not index or sample[1] != values[index - 1]]
    assert resample(changes, until=polled[-1][0] or None) == resample(polled)


def test_sampling_interval_has_little_effect():
    def sample_sine(interval):
        return resample_means(
            [(second, 800 + 300 * np.sin(second / HOUR)) for second in range(0, 6 * HOUR + 1, interval)]
        )

    # The signal changes by up to 25 ppm per frame, which bounds the agreement.
    assert sample_sine(600) == pytest.approx(sample_sine(10), abs=15)


def test_discrete_value_counts_from_its_timestamp():
    (frame,) = resample([(1, 0), (241, 1)], Quantity.WINDOW)
    assert frame.means["window"] == pytest.approx(0.2, abs=0.005)
    assert frame.latest["window"] == 1


def test_held_value_is_not_marked_updated():
    assert [bool(frame.updated_quantities) for frame in resample([(0, 500), (900, 600)])] == [
        True,
        False,
        False,
        True,
    ]


def test_hold_timeout_depends_on_reporting_interval():
    on_change = [(60 * minute, 500 + minute) for minute in range(10)]
    polled = [(60 * minute, 500) for minute in range(10)]
    hourly = [(HOUR * hour, 500) for hour in range(10)]
    assert resample_means(on_change, until=2 * HOUR)[-1] == 509
    assert resample_means(on_change, until=5 * HOUR)[-1] is None
    assert resample_means(polled, until=HOUR)[-1] is None
    assert None not in resample_means(hourly)
    assert resample_means([(0, 1)], Quantity.WINDOW, until=100 * HOUR)[-1] == 1


def test_outages_do_not_extend_hold_timeout():
    samples = [
        (12 * HOUR * piece + 300 * step, 500 + 10 * step) for piece in range(3) for step in range(1, 31)
    ]
    held = [mean for mean in resample_means(samples, until=36 * HOUR) if mean is not None]
    assert len(held) == 3 * (30 + 15)


def test_resumed_source_extends_hold_timeout():
    falling = [(60 * minute, 440 - 2 * minute) for minute in range(21)]
    means = resample_means([*falling, (3 * HOUR, 402)], until=6 * HOUR)
    assert means[16] == 400
    assert means[30] is None
    assert means[-1] == 402


@pytest.mark.parametrize("invalid_value", [0, 65535, float("nan"), float("inf"), -5])
def test_invalid_values_are_dropped(invalid_value):
    _, first, second, after = resample([(0, 500), (300, invalid_value), (600, invalid_value), (900, 520)])
    assert (first.means, first.updated_quantities, first.rejected) == ({"co2": 500}, set(), {"co2"})
    assert (second.means, second.rejected) == ({}, {"co2"})
    assert (after.means, after.rejected) == ({"co2": 520}, set())


def test_humidity_is_clamped_within_tolerance():
    assert resample_means([(0, 101), (300, 250), (600, 250)], Quantity.HUMIDITY) == [100, 100, None]


def test_several_windows_have_own_keys():
    resampler = Resampler({"left": Quantity.WINDOW, "right": Quantity.WINDOW}, UTC, 0)
    resampler.add(Reading(0, "left", 1))
    resampler.add(Reading(0, "right", 0))
    assert resampler.close().latest == {"window": 0.5, "window:left": 1, "window:right": 0}


@pytest.mark.parametrize(("day", "steps"), [((2031, 3, 30), 276), ((2031, 10, 26), 300)])
def test_dst_days_have_their_real_length(day, steps):
    zone = ZoneInfo("Europe/Berlin")
    midnight = datetime(*day, tzinfo=zone).timestamp()
    history = History()
    for frame in resample([(midnight, 500), (midnight + 300 * steps, 600)], zone=zone):
        history.append(frame)
    assert len(history) == steps + 1
    assert history.get_values(STEP_OF_DAY)[-2:].tolist() == [287, 0]


def test_history_keeps_newest_rows_and_marks_gaps():
    history = History(steps=10)
    for frame in resample([(300 * step, 400 + step) for step in range(700)]):
        if frame.means["co2"] != 1097:
            history.append(frame)
    restored = History(steps=10)
    restored.restore_state(history.export_state())

    np.testing.assert_equal(restored.get_values("co2", 4), [1096, np.nan, 1098, 1099])
    np.testing.assert_equal(restored.get_values("co2", 11)[:2], [np.nan, 1090])
    assert restored.get_timestamps()[-1] == 300 * 699
    assert [frame.means for frame in restored.iter_frames(UTC)][-3:] == [{}, {"co2": 1098}, {"co2": 1099}]
