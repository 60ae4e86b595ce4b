"""Anomaly detection on synthetic readings."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.detection.synthetic_room import DAY, HOUR, MIDNIGHT, NOON, build_bedroom, build_recording
from unstuffy.core.units import VocKind
from unstuffy.detection.anomalies.channels import CHANNELS
from unstuffy.detection.anomalies.detector import AnomalyDetector, AnomalyDetectorState
from unstuffy.detection.anomalies.predictor import CONTEXT_STEPS, NETWORK_FILE, predict_values
from unstuffy.inference.network import force_numpy_executor
from unstuffy.pipeline.archive import pack_archive, unpack_archive
from unstuffy.timeseries.history import History

# Builds up over a quarter of an hour, and fades over the next two.
PULSE = np.concatenate([[0.5, 0.8, 1], np.exp(-np.arange(1, 48) / 8)])


def run_detector(
    columns, stride=1, get_forecast=lambda step: None, restart_at=None, airing_steps=(), **overrides
):
    recording, history, results = build_recording(columns, stride), History(), []
    config = replace(recording.build_room_config(), **overrides)
    detector = AnomalyDetector(config, history)
    for step, frame in enumerate(recording.iter_frames()):
        if step == restart_at:
            stored, detector = (
                pack_archive(detector.export_state().to_dict()),
                AnomalyDetector(config, history),
            )
            detector.restore_state(AnomalyDetectorState.decode(unpack_archive(stored)[1]))
        history.append(frame)
        results.append(detector.step(frame, get_forecast(step), is_airing=step in airing_steps))
    return results


def get_alerts(results):
    return [(step, event.kind) for step, result in enumerate(results) for event in result.new]


def inject_pulse(quantity, size, starts=(NOON,), days=6):
    values = build_bedroom(days)[quantity]
    for start in starts:
        values[start : start + len(PULSE)] += size * PULSE
    return {quantity: values}


def test_airing_suppresses_cold_but_not_particles():
    columns = inject_pulse("temperature", -4) | inject_pulse("pm25", 80)
    assert {kind for _, kind in get_alerts(run_detector(columns))} == {"cold", "particles"}
    assert {kind for _, kind in get_alerts(run_detector(columns, airing_steps=range(NOON, NOON + 2)))} == {
        "particles"
    }


def test_continued_cooling_after_airing_is_reported():
    celsius = build_bedroom(6)["temperature"]
    celsius[NOON : NOON + 2 * HOUR] -= 6 * (1 - np.exp(-np.arange(1, 2 * HOUR + 1) / 6))
    alerts = get_alerts(run_detector({"temperature": celsius}, airing_steps=range(NOON, NOON + 3)))
    assert alerts[0] == (NOON + 8, "cold")


def test_airing_suppresses_rewarming_but_not_heater():
    airing_steps = range(NOON - HOUR, NOON + HOUR)
    assert get_alerts(run_detector(inject_pulse("temperature", 4), airing_steps=airing_steps)) == [
        (NOON + 2, "heat")
    ]
    celsius = build_bedroom(6)["temperature"]
    celsius[NOON - HOUR : NOON] -= 4
    assert get_alerts(run_detector({"temperature": celsius}, airing_steps=range(NOON - HOUR, NOON))) == []


def test_normal_days_raise_no_event():
    assert get_alerts(run_detector(build_bedroom(8))) == []


@pytest.mark.parametrize(
    ("quantity", "size", "kind", "keyword"),
    [
        ("pm25", 80, "particles", "smoke"),
        ("voc", 1500, "fumes", "solvent"),
        ("temperature", -4, "cold", "window"),
        ("temperature", 4, "heat", "heater"),
        ("humidity", 25, "damp", "steam"),
        ("humidity", -22, "dry", "fallen"),
        ("co2", 900, "co2_surge", "flame"),
    ],
)
def test_event_is_reported_once_at_third_frame_and_ends(quantity, size, kind, keyword):
    results = run_detector(inject_pulse(quantity, size))
    assert get_alerts(results) == [(NOON + 2, kind)]
    (event,) = results[NOON + 2].new
    assert event.start == MIDNIGHT + 300 * (NOON - 1)
    assert keyword in event.message.translate()
    assert event.message.translate("de") != event.message.translate()
    assert results[NOON + 4].quantities == {quantity}
    assert not results[NOON + 3 * HOUR].running
    assert results[NOON + 20 * HOUR].recent[0].end < event.start + 3 * 3600
    assert not results[-1].recent


@pytest.mark.parametrize("stride", [2, 3])
def test_one_reading_of_slow_meter_counts_as_three_frames(stride):
    assert get_alerts(run_detector(inject_pulse("pm25", 80, [NOON + 1]), stride=stride)) == [
        (NOON + 3, "particles")
    ]


@pytest.mark.parametrize("stride", [1, 3])
def test_constant_quantity_uses_interval_of_other_quantities(stride):
    columns = {"co2": build_bedroom()["co2"], "pm25": np.zeros(6 * DAY)}
    columns["pm25"][NOON + 1 :][: len(PULSE)] = 80 * PULSE
    assert get_alerts(run_detector(columns, stride)) == [(NOON + 3, "particles")]


def test_two_frames_are_no_event():
    columns = build_bedroom()
    columns["pm25"][NOON : NOON + 2] = 500
    assert get_alerts(run_detector(columns)) == []


def test_light_event_requires_typically_dark_time():
    assert get_alerts(run_detector(inject_pulse("illuminance", 2000))) == []
    night = 5 * DAY + 3 * HOUR
    assert get_alerts(run_detector(inject_pulse("illuminance", 200, [night]))) == [(night + 2, "light")]


def test_threshold_adapts_to_daily_cooking_but_not_to_fire():
    dinners = [day * DAY + 18 * HOUR + 7 * (day % 3) for day in range(12)]
    columns = inject_pulse("pm25", 45, dinners, days=13)
    columns["pm25"][12 * DAY :][: len(PULSE)] += 200 * PULSE
    assert [step for step, _ in get_alerts(run_detector(columns)) if step > 8 * DAY] == [12 * DAY + 2]


def test_warm_up_requires_larger_errors():
    assert get_alerts(run_detector(inject_pulse("pm25", 35, [HOUR], days=1))) == []
    assert get_alerts(run_detector(inject_pulse("pm25", 150, [HOUR], days=1))) == [(HOUR + 2, "particles")]


def test_slow_cooling_is_detected_by_range_and_not_repeated():
    columns = {"temperature": build_bedroom(8)["temperature"]}
    columns["temperature"][NOON:] -= np.minimum(0.15 * np.arange(8 * DAY - NOON), 7)
    alerts = get_alerts(run_detector(columns))
    assert alerts[0][1] == "cold"
    assert alerts[0][0] < NOON + 3 * HOUR
    assert len(alerts) <= 2


def test_related_quantities_raise_one_event():
    smoke = inject_pulse("pm25", 200)["pm25"]
    assert len(get_alerts(run_detector({"pm1": 0.7 * smoke, "pm25": smoke, "pm10": 1.5 * smoke}))) == 1
    assert get_alerts(run_detector(inject_pulse("temperature", -5) | inject_pulse("humidity", -20))) == [
        (NOON + 2, "cold")
    ]


def test_voc_index_has_own_threshold():
    columns = {"voc": inject_pulse("voc", 500)["voc"] / 3}
    assert get_alerts(run_detector(columns)) == []
    assert get_alerts(run_detector(columns, voc_kind=VocKind.INDEX)) == [(NOON + 2, "fumes")]


@pytest.mark.parametrize(
    ("peak", "is_unreliable", "expects_warning"),
    [(1050, False, False), (1600, False, True), (1600, True, False)],
)
def test_forecast_above_normal_range_raises_warning(peak, is_unreliable, expects_warning):
    def get_forecast(step):
        median = np.full(24, peak if NOON <= step < NOON + HOUR else 500.0)
        return None if is_unreliable else median

    results = run_detector({"co2": build_bedroom()["co2"]}, get_forecast=get_forecast)
    assert get_alerts(results) == [(NOON + 1, "co2_ahead")] * expects_warning
    assert not results[NOON + 2].quantities
    assert not results[NOON + HOUR].running


@settings(max_examples=6, derandomize=True, deadline=None)
@given(st.integers(NOON - 3, NOON + 3 * HOUR))
def test_restart_does_not_change_results(restart_step):
    columns = inject_pulse("pm25", 60, range(NOON - 2 * DAY, NOON + DAY, 9 * HOUR))
    assert run_detector(columns, restart_at=restart_step) == run_detector(columns)


def test_prediction_follows_trend_with_both_executors():
    past = np.concatenate([np.full(CONTEXT_STEPS - 8, 450.0), 450 + 40 * np.arange(1, 9)])
    expected = predict_values(CHANNELS[2], past, 120)
    assert np.diff([770, *expected]).min() > 5
    with force_numpy_executor():
        assert predict_values(CHANNELS[2], past, 120) == pytest.approx(expected, abs=0.01)
    assert NETWORK_FILE.stat().st_size < 500_000
