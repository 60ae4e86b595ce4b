"""Fault detection on synthetic readings."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.detection.synthetic_room import (
    DAY,
    HOUR,
    NOON,
    build_bedroom,
    build_night_mask,
    build_recording,
    simulate_co2,
)
from unstuffy.detection.faults.detector import FaultDetector
from unstuffy.detection.faults.state import FaultDetectorState
from unstuffy.pipeline.archive import pack_archive, unpack_archive
from unstuffy.timeseries.history import History

RNG = np.random.default_rng(1)
NOISE = RNG.standard_normal(20 * DAY)


def run_detector(columns, stride=1, before_step=None):
    """Return each step's faults and the history. `before_step` may modify or replace the detector."""
    recording, history, results = build_recording(columns, stride), History(), []
    detector = FaultDetector(recording.build_room_config(), history)
    for step, frame in enumerate(recording.iter_frames()):
        if before_step:
            detector = before_step(
                step, detector, lambda: FaultDetector(recording.build_room_config(), history)
            )
        results.append(detector.step(frame))
        history.append(frame.drop_quantities(results[-1].quantities))
    return results, history


def detect_fault_kinds(columns, quantity="co2", **options):
    return np.array([str(faults.kinds.get(quantity, "")) for faults in run_detector(columns, **options)[0]])


def inject_fault(quantity, transform, start=NOON, hours=12, days=6):
    values = build_bedroom(days)[quantity]
    rows = slice(start, start + hours * HOUR)
    values[rows] = transform(values[rows])
    return {quantity: values}


FAULTS = [
    ("co2", "stuck", lambda x: x[0] + 120),
    ("co2", "impossible", lambda x: 0),
    ("co2", "noisy", lambda x: np.maximum(x + 200 * NOISE[: len(x)], 350)),
    ("co2", "jumped", lambda x: x + 400),
    ("co2", "low_floor", lambda x: x - 200),
    ("temperature", "impossible", lambda x: 85),
    ("temperature", "noisy", lambda x: x + 3 * NOISE[: len(x)]),
    ("temperature", "jumped", lambda x: x + 6),
    ("humidity", "noisy", lambda x: x + 15 * NOISE[: len(x)]),
    ("humidity", "jumped", lambda x: x - 25),
]


@pytest.mark.parametrize("stride", [1, 3])
@pytest.mark.parametrize(("quantity", "kind", "transform"), FAULTS)
def test_fault_is_reported_while_it_lasts(quantity, kind, transform, stride):
    kinds = detect_fault_kinds(inject_fault(quantity, transform), quantity, stride=stride)
    assert not any(kinds[:NOON])
    assert np.mean(kinds[NOON : NOON + 12 * HOUR] == kind) > 0.6
    assert not any(kinds[NOON + 15 * HOUR :])


@pytest.mark.parametrize(("quantity", "value"), [("temperature", 21.5), ("humidity", 50), ("pm25", 999)])
def test_slow_quantity_is_stuck_only_after_many_hours(quantity, value):
    kinds = detect_fault_kinds(inject_fault(quantity, lambda x: value, hours=24), quantity)
    assert not any(kinds[: NOON + 11 * HOUR])
    assert kinds[NOON + 23 * HOUR] == "stuck"
    assert not kinds[-1]


def test_negative_offset_is_detected_when_room_empties():
    night = 4 * DAY + 2 * HOUR
    kinds = detect_fault_kinds(inject_fault("co2", lambda x: x - 230, start=night))
    assert (kinds[night + HOUR], kinds[night + 11 * HOUR], kinds[night + 13 * HOUR]) == ("", "low_floor", "")


def test_occupancy_rise_of_slow_meter_is_no_jump():
    occupied = abs(np.arange(6 * DAY) - NOON - 3 * HOUR) < 3 * HOUR
    columns = {"co2": add_noise(simulate_co2(500 * occupied, 0.3 + 4 * occupied) + 130 * occupied)}
    assert not any(detect_fault_kinds(columns, stride=6))
    assert "jumped" in detect_fault_kinds({"co2": columns["co2"] + 300 * occupied}, stride=6)


def test_rise_ended_by_fan_is_no_jump_for_slow_meter():
    columns = inject_fault("co2", lambda x: x + 400)
    fan = (abs(np.arange(6 * DAY) - NOON - 6 * HOUR - 1) <= 6 * HOUR) * 0.6
    assert not any(detect_fault_kinds(columns | {"fan": fan}, stride=3))
    assert "jumped" in detect_fault_kinds(columns | {"fan": fan})


@pytest.mark.parametrize(("quantity", "kind", "transform"), [f for f in FAULTS if f[0] != "co2"][1:])
def test_moving_window_suppresses_noise_and_jump_faults(quantity, kind, transform):
    window = (abs(np.arange(6 * DAY) - NOON - 6 * HOUR) <= 7 * HOUR) * (np.arange(6 * DAY) % 2 == 0)
    assert kind not in detect_fault_kinds(
        inject_fault(quantity, transform) | {"window": window * 1.0}, quantity
    )


def test_drift_is_detected_and_cleared_by_recalibration():
    co2 = build_bedroom(16)["co2"]
    co2[6 * DAY : 15 * DAY] += np.linspace(0, 450, 9 * DAY)
    kinds = detect_fault_kinds({"co2": co2})
    assert not any(kinds[: 9 * DAY])
    assert set(kinds[14 * DAY : 15 * DAY]) == {"drifting"}
    assert not any(kinds[15 * DAY + 12 * HOUR :])


def test_steady_rise_in_empty_room_is_drift():
    co2 = add_noise(
        simulate_co2(600 * build_night_mask(9) + 400 * (abs(np.arange(9 * DAY) - 5.5 * DAY) < DAY / 2))
    )
    co2[6 * DAY :] = add_noise(np.linspace(780, 880, 3 * DAY))
    assert detect_fault_kinds({"co2": co2})[8 * DAY] == "drifting"


def test_low_floor_persists_while_occupants_mask_it():
    kinds = detect_fault_kinds(
        inject_fault("co2", lambda x: add_noise(430 - 200 * np.exp(-np.arange(len(x)) / HOUR)), hours=9)
    )
    assert set(kinds[NOON + 3 : NOON + 9 * HOUR]) == {"low_floor"}


def test_co2_fluctuation_correlated_with_humidity_is_no_noise():
    co2 = inject_fault("co2", lambda x: x + 150 * NOISE[: len(x)].clip(-0.3), hours=6)["co2"]
    humidity = 45 + (co2 - 430) / 200
    assert "noisy" in detect_fault_kinds({"co2": co2})
    assert "noisy" not in detect_fault_kinds(
        {"co2": co2, "humidity": humidity, "temperature": np.full(6 * DAY, 21.0)}
    )


def test_initial_low_floor_is_detected_and_cleared_by_calibration():
    co2 = build_bedroom()["co2"]
    co2[:NOON] -= 220
    kinds = detect_fault_kinds({"co2": co2})
    assert set(kinds[DAY:NOON]) == {"low_floor"}
    assert not any(kinds[NOON + HOUR :])


def build_eco2_columns():
    voc = build_bedroom()["voc"]
    return {"voc": voc, "co2": (400 + 6.6 * voc).round()}


def test_eco2_is_detected():
    assert detect_fault_kinds(build_eco2_columns())[-1] == "eco2"


@pytest.mark.parametrize(
    "columns",
    [
        build_eco2_columns(),
        {"co2": build_bedroom()["co2"] - 200},
        inject_fault("co2", lambda x: x + 500, 3 * DAY, 72),
    ],
)
def test_cleared_fault_stays_cleared_after_restart(columns):
    def clear_and_restart(step, detector, create_detector):
        if step == 3 * DAY + 6 * HOUR:
            assert not detector.clear_faults().kinds
            restarted = create_detector()
            restarted.restore_state(
                FaultDetectorState.decode(unpack_archive(pack_archive(detector.export_state().to_dict()))[1])
            )
            return restarted
        return detector

    kinds = detect_fault_kinds(columns, before_step=clear_and_restart)
    assert kinds[3 * DAY + 6 * HOUR - 1]
    assert not any(kinds[3 * DAY + 6 * HOUR :])


def test_suppressed_kinds_survive_relearning():
    recording = build_recording(build_eco2_columns())
    cleared, relearned = (FaultDetector(recording.build_room_config(), History()) for _ in range(2))
    *frames, last = recording.iter_frames()
    for frame in frames:
        cleared.step(frame)
        faults = relearned.step(frame)
    assert faults.kinds
    cleared.clear_faults()
    relearned.inherit(cleared)
    assert not relearned.step(last).kinds


def add_noise(co2):
    return (co2 + 6 * NOISE[: len(co2)]).round()


def simulate_classroom():
    steps = np.arange(6 * DAY)
    lessons = (steps > 4 * DAY) & (abs(steps % DAY - 11 * HOUR) < 3 * HOUR)
    airing = lessons & (steps % HOUR >= 9)
    return add_noise(simulate_co2(3000 * (lessons & ~airing), np.where(airing, 8, 0.5)))


def simulate_short_airing():
    airing = np.arange(6 * DAY) == 4 * DAY + 5 * HOUR + 1
    return add_noise(simulate_co2(600 * build_night_mask(6), np.where(airing, 12, 0.4)))


def simulate_constant_occupancy():
    return add_noise(simulate_co2(600 * (build_night_mask(12) | (np.arange(12 * DAY) > 7 * DAY))))


FAULT_FREE_CASES = {
    "a bedroom": build_bedroom(),
    "a first crowded school day": {"co2": simulate_classroom()},
    "an airing between two readings": {"co2": simulate_short_airing()},
    "five days in bed": {"co2": simulate_constant_occupancy()},
    "a floor clamped at 400": {"co2": np.maximum(build_bedroom()["co2"] - 80, 400)},
    "a holiday at 400": inject_fault("co2", lambda x: 400, hours=36),
    "self-calibration": {"co2": build_bedroom()["co2"] + 160 * (np.arange(6 * DAY) < NOON)},
    "a quiet hour or two": inject_fault("co2", lambda x: np.nan, hours=2),
    "a zero at power-on": inject_fault("co2", lambda x: np.append(0, x[1:])),
    "a breath on the meter": inject_fault("co2", lambda x: x + 1500 * 0.5 ** np.arange(len(x))),
    "a shower in a shut room": inject_fault(
        "humidity", lambda x: x + 40 * 0.995 ** np.arange(len(x)), hours=36
    ),
    "steam that is let out at once": inject_fault("humidity", lambda x: x + 35, hours=2),
    "a humidifier": inject_fault("pm25", lambda x: x + 150),
    "an air conditioner that cycles": inject_fault(
        "humidity", lambda x: x + np.resize([0, 6, 1, 7, 4], len(x))
    ),
    "readings that are hours apart": inject_fault(
        "temperature", lambda x: np.where(np.arange(len(x)) % 24, np.nan, x + 1.5 * NOISE[: len(x)]), hours=30
    ),
    "clean air": inject_fault("pm25", lambda x: 0, hours=30),
    "a constant": {"co2": np.full(6 * DAY, 1500.0)},
    "a staircase signal": {"co2": np.repeat(np.resize([450.0, 1500, 800], 18), 8 * HOUR)},
    "no noise": {"co2": simulate_co2(2400 * build_night_mask(6), 4).round()},
    "a sudden rise during the warm-up": inject_fault("co2", lambda x: 1500, start=DAY, days=2),
}


@pytest.mark.parametrize("stride", [1, 3])
@pytest.mark.parametrize("name", FAULT_FREE_CASES)
def test_real_changes_are_no_fault(name, stride):
    assert not any(faults.kinds for faults in run_detector(FAULT_FREE_CASES[name], stride)[0])


def test_readings_since_fault_onset_are_removed_from_history():
    results, history = run_detector(inject_fault("co2", lambda x: x[0] + 120))
    is_retained = np.isfinite(history.get_values("co2"))
    assert is_retained[:NOON].all()
    assert not is_retained[NOON : NOON + 12 * HOUR].any()
    (first,) = [faults for faults in results if faults.new]
    assert first.get_message("co2").translate() == "CO₂ sensor: stuck at one value"
    assert results[NOON + 11 * HOUR].since == first.since


@settings(max_examples=5, derandomize=True, deadline=None)
@given(st.sampled_from(FAULTS), st.integers(NOON - HOUR, NOON + 14 * HOUR))
def test_restart_does_not_change_results(fault, restart_step):
    def restart(step, detector, create_detector):
        if step == restart_step:
            restarted = create_detector()
            restarted.restore_state(
                FaultDetectorState.decode(unpack_archive(pack_archive(detector.export_state().to_dict()))[1])
            )
            return restarted
        return detector

    columns = inject_fault(fault[0], fault[2])
    assert run_detector(columns, before_step=restart)[0] == run_detector(columns)[0]


@settings(max_examples=8, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.floats(-100, 70_000) | st.just(np.nan), st.integers(1, 50)), max_size=30))
def test_detector_recovers_after_arbitrary_readings(invalid_runs):
    valid = build_bedroom(3)["co2"]
    middle = np.array([value for value, count in invalid_runs for _ in range(count)])
    assert not detect_fault_kinds({"co2": np.concatenate([valid, middle, valid])})[-1]


def test_intermittent_dropouts_are_one_fault():
    bursts = inject_fault("temperature", lambda x: np.where(np.arange(len(x)) % HOUR < 6, 116, x))
    kinds = detect_fault_kinds(bursts, "temperature")
    assert set(kinds[NOON + 2 * HOUR : NOON + 12 * HOUR]) == {"impossible"}
    assert not any(kinds[NOON + 18 * HOUR :])


def test_noise_fault_ends_at_clamped_minimum():
    columns = inject_fault(
        "co2", lambda x: np.append(450 + 200 * NOISE[: 4 * HOUR].clip(-0.5), x[4 * HOUR :] * 0 + 400)
    )
    kinds = detect_fault_kinds(columns)
    assert kinds[NOON + 3 * HOUR] == "noisy"
    assert not any(kinds[NOON + 6 * HOUR : NOON + 12 * HOUR])
