"""A single implausible reading has no effect, and a real change is delayed by at most one reading."""

from datetime import UTC

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unstuffy.core.quantities import Quantity
from unstuffy.pipeline.room import Room
from unstuffy.timeseries.recording import Recording
from unstuffy.timeseries.resampler import Reading, Resampler

START = 1_800_000_000


def get_latest_values(quantity, values, interval=60):
    """Return the accepted value right after each of the regularly spaced readings."""
    resampler, latest = Resampler({"source": Quantity(quantity)}, UTC, START), []
    for index, value in enumerate(values):
        timestamp = START + index * interval
        list(resampler.feed([Reading(timestamp, "source", value)]))
        latest.append(resampler.peek(timestamp).latest.get(quantity))
    return latest


def build_recording(interval, **columns):
    arrays = {Quantity(name): np.array(values, float) for name, values in columns.items()}
    return Recording(START + interval * np.arange(float(len(next(iter(arrays.values()))))), arrays, UTC)


def build_steady_series(value, count):
    return [value + 0.1 * (index % 3) for index in range(count)]


def replay(recording):
    room = Room(recording.build_room_config())
    return [room.step(frame) for frame in recording.iter_frames()]


@pytest.mark.parametrize("interval", [10, 60, 300, 900, 3600])
@pytest.mark.parametrize("index", [0, 1, 12])
@pytest.mark.parametrize(
    ("quantity", "value", "spike"),
    [
        ("co2", 560, 39_900),
        ("co2", 560, 9000),
        ("co2", 560, 5000),
        ("co2", 560, 65_535),
        ("co2", 1500, 60),
        ("pm25", 5, 999),
        ("pm10", 5, 6553),
        ("voc", 200, 60_000),
        ("temperature", 24, 0),
        ("temperature", 24, -20),
        ("temperature", 21, 55),
        ("humidity", 45, 0),
        ("humidity", 45, 1),
    ],
)
def test_spike_never_reaches_a_frame(quantity, value, spike, index, interval):
    values = build_steady_series(value, 20)
    values[index] = spike
    frames = list(build_recording(interval, **{quantity: values}).iter_frames())
    accepted = [frame.means[quantity] for frame in frames if quantity in frame.means]
    assert accepted == pytest.approx([value] * len(accepted), abs=0.21)
    assert len(accepted) == len(frames) or index == 0
    assert set(get_latest_values(quantity, values, interval)) <= {None, *build_steady_series(value, 3)}


def test_limit_is_lower_for_a_fast_meter():
    values = [*build_steady_series(560, 12), 1400]
    assert get_latest_values("co2", values, interval=60)[-1] < 561
    assert get_latest_values("co2", values, interval=300)[-1] == 1400


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.integers(400, 30_000), min_size=2, max_size=12, unique=True),
    st.booleans(),
    st.integers(10, 3600),
)
def test_monotonic_change_is_delayed_by_at_most_one_reading(values, is_falling, interval):
    values = sorted(values, reverse=is_falling)
    latest = get_latest_values("co2", [values[0], values[0], *values], interval)[2:]
    for index in range(1, len(values)):
        assert latest[index] in values[index - 1 : index + 1]


@pytest.mark.parametrize(
    ("quantity", "interval", "values"),
    [
        ("co2", 60, [2400, 1900, 1500, 1150, 900, 700]),
        ("co2", 300, [1600, 700, 500]),
        ("co2", 300, [600, 1500, 2300]),
        ("temperature", 300, [21, 16, 13, 15]),
        ("humidity", 60, [55, 75, 92, 100, 100]),
        ("humidity", 300, [50, 98, 100, 70]),
        ("pm25", 300, [5, 300, 650, 400]),
        ("illuminance", 60, [0, 50_000, 0]),
        ("outdoor_pm25", 60, [5, 2000, 5]),
        ("outdoor_temperature", 60, [20, 0, 20]),
        ("wind_speed", 60, [1, 40, 1]),
        ("rain", 60, [0, 1, 0]),
    ],
)
def test_airings_showers_and_outdoor_changes_are_not_delayed(quantity, interval, values):
    history = build_steady_series(values[0], 12)
    assert get_latest_values(quantity, history + values, interval)[12:] == values


def test_confirmed_jump_counts_from_its_own_timestamp():
    *_, frame = build_recording(60, co2=[560, 561, 562, 4000, 4100, 4200]).iter_frames()
    assert frame.means["co2"] == pytest.approx(np.mean([561, 562, 4000, 4100, 4200]))


def test_spike_is_dropped_when_a_smaller_real_rise_follows():
    *_, frame = build_recording(60, co2=[560, 561, 562, 39_900, 1400, 1500]).iter_frames()
    assert frame.means["co2"] < 1500
    assert get_latest_values("co2", [560, 561, 562, 39_900, 1400])[-1] == 1400


def test_silence_confirms_a_jump_of_a_source_that_reports_only_changes():
    values = [*build_steady_series(560, 11), 4000, *[np.nan] * 15]
    assert [round(frame.latest["co2"]) for frame in build_recording(60, co2=values).iter_frames()][-4:] == [
        560,
        4000,
        4000,
        4000,
    ]


@pytest.mark.parametrize(
    ("delay", "is_snapshot", "expected"), [(1, False, 560), (60, True, 560), (60, False, 9000)]
)
def test_only_an_independent_repeat_confirms_a_jump(delay, is_snapshot, expected):
    resampler = Resampler({"source": Quantity.CO2}, UTC, START + 1)
    resampler.add(Reading(START + 1, "source", 560))
    resampler.add(Reading(START + 60, "source", 9000))
    resampler.add(Reading(START + 60 + delay, "source", 9000, is_snapshot))
    assert resampler.close().latest == {"co2": expected}


@pytest.mark.parametrize("poll_count", [2, 5, 10])
def test_repeats_of_an_oversampled_source_do_not_confirm_a_spike(poll_count):
    values = np.repeat([560, 561, 563, 560, 562, 9000, 561], poll_count).tolist()
    assert max(get_latest_values("co2", values)) == 563


@pytest.mark.parametrize("next_value", [9000, 9010])
def test_next_measurement_of_an_oversampled_source_confirms_a_jump(next_value):
    values = np.repeat([560, 561, 563, 560, 562, 9000, next_value], 5).tolist()
    assert get_latest_values("co2", values)[-1] == next_value


def test_spike_after_an_outage_is_withheld():
    assert get_latest_values("co2", [560, None, 9000, 570]) == [560, None, None, 570]


def test_temperature_may_fall_to_zero_gradually():
    values = [2.0, 1.0, 0.5, 0.0, 0.0, -0.5]
    assert get_latest_values("temperature", values) == [None, *values[1:]]


def test_spike_changes_no_result_of_a_replay():
    values = build_steady_series(560, 180)
    expected = replay(build_recording(60, co2=values))
    values[122] = 39_900
    for state, reference in zip(replay(build_recording(60, co2=values)), expected, strict=True):
        assert state.advice.action is reference.advice.action
        assert state.forecast.median == pytest.approx(reference.forecast.median, abs=2)
        assert not state.anomalies.running
        assert not state.faults.kinds


@pytest.mark.parametrize("indices", [[150, 152], [150, 151]])
def test_two_zeros_from_a_thermometer_are_no_event(indices):
    values = np.array(build_steady_series(24, 200))
    values[indices] = 0
    for state in replay(build_recording(120, temperature=values)):
        assert state.frame.means.get("temperature", 24) == pytest.approx(24, abs=0.3)
        assert not state.anomalies.running
        assert not state.faults.kinds


@pytest.mark.parametrize("valid_count", [0, 6])
def test_lasting_zeros_are_a_sensor_fault(valid_count):
    climate = {
        "temperature": [21] * valid_count + [0] * (24 - valid_count),
        "humidity": [50] * valid_count + [0] * (24 - valid_count),
    }
    states = replay(build_recording(300, co2=range(1400, 1520, 5), outdoor_temperature=[-2] * 24, **climate))
    assert states[-1].faults.kinds == {"temperature": "impossible", "humidity": "impossible"}
    assert all(state.frame.means.get("temperature", 21) == 21 for state in states)
    assert states[-1].advice.action == "open_window"


def test_invalid_source_beside_a_valid_one_is_not_a_rejected_quantity():
    resampler = Resampler({"valid": Quantity.CO2, "invalid": Quantity.CO2}, UTC, START)
    resampler.add(Reading(START, "valid", 600))
    resampler.add(Reading(START, "invalid", 0))
    frame = resampler.close()
    assert (frame.latest, frame.rejected, frame.unavailable) == ({"co2": 600}, set(), {"co2"})
