import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.simulated_rooms import CO2_ALONE, CONTACT, EVERYTHING, METER, run_estimator, simulate_room
from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomConfig
from unstuffy.core.types import Estimate
from unstuffy.estimation.estimator import RoomEstimator
from unstuffy.estimation.state import Degradation, EstimatorState
from unstuffy.physics.mass_balance import integrate_concentration
from unstuffy.pipeline.archive import pack_archive, unpack_archive
from unstuffy.timeseries.frame import Frame
from unstuffy.timeseries.history import History

START = datetime(2030, 1, 7, tzinfo=UTC)
get_simulation = cache(simulate_room)


def build_schedule(days, *spans):
    """Return an array of steps that is 1 within the daily `spans` of hours, and 0 otherwise."""
    hour = np.arange(288 * days) % 288 / 12
    return sum((start <= hour) & (hour < end) for start, end in spans).astype(float)


def simulate_co2(air_changes, people, baseline=430.0):
    ends = integrate_concentration(0.0, air_changes, 290 * people, 1 / 12)
    return baseline + (ends + np.append(0, ends[:-1])) / 2 + np.random.default_rng(0).normal(0, 4, len(ends))


def build_frames(interval_steps=1, **columns):
    """Return frames of `columns`, with a new CO₂ reading every `interval_steps`."""
    frames = []
    for index in range(len(columns["co2"])):
        values = {key: float(column[index]) for key, column in columns.items()}
        values["co2"] = float(columns["co2"][index - index % interval_steps])
        fresh = {key for key in values if not frames or values[key] != frames[-1].means[key]}
        frames.append(Frame(START + timedelta(minutes=5 * index), values, values, frozenset(fresh)))
    return frames


def estimate_columns(interval_steps=1, **columns):
    quantities = frozenset(Quantity(key.partition(":")[0]) for key in columns)
    return list(
        run_estimator(
            RoomConfig.from_defaults(measured_quantities=quantities), build_frames(interval_steps, **columns)
        )
    )


def is_accurate(estimate, truth, tolerance=0.2):
    return estimate.low <= truth <= estimate.high and abs(estimate.value / truth - 1) <= tolerance


@pytest.mark.parametrize("quantities", [CONTACT, METER, CO2_ALONE], ids=["contact", "meter", "co2"])
@pytest.mark.parametrize("seed", [0, 2])
def test_week_identifies_closed_and_window_rates(seed, quantities):
    room = get_simulation(seed)
    estimates = list(run_estimator(replace(room.spec, measured_quantities=quantities), room.frames))
    assert is_accurate(estimates[-1].airflows.closed, room.truth.closed.value)
    # Imperfect mixing puts about one room in four beyond 20%; the estimation benchmark has the rates.
    assert is_accurate(estimates[-1].airflows.window, room.truth.window.value, 0.33)
    opened = np.array([state.positions.window > 0 for state in estimates])
    is_truly_open = np.array(room.window) > 0
    assert opened[is_truly_open].mean() > 0.6
    assert opened[~is_truly_open].mean() < 0.03


def test_equipped_room_learns_every_rate():
    room = simulate_room(2, days=10, equipped=True)
    assert room.spec.measured_quantities == EVERYTHING
    *_, last = run_estimator(room.spec, room.frames)
    for name in ("closed", "purifier", "deposition", "penetration"):
        assert is_accurate(getattr(last.airflows, name), getattr(room.truth, name).value, 0.3), name
    assert all(
        is_accurate(estimate, true.value, 0.3)
        for estimate, true in zip(last.airflows.fan, room.truth.fan, strict=True)
    )
    assert not last.degraded_equipment


@pytest.mark.parametrize("interval_steps", [1, 3, 12])
@pytest.mark.parametrize("baseline", [330, 520])
def test_baseline_rate_and_occupants_at_any_sensor_interval(interval_steps, baseline):
    people = 2 * build_schedule(4, (8, 16))
    estimates = estimate_columns(interval_steps, co2=simulate_co2(0.9, people, baseline))
    assert estimates[-1].baseline_ppm == pytest.approx(baseline, abs=12)
    assert is_accurate(estimates[-1].airflows.closed, 0.9, 0.1)
    assert np.mean([state.occupant_count for state in estimates[-288:]] == people[-288:]) > 0.85


def test_permanently_occupied_room_keeps_default_baseline():
    assert estimate_columns(co2=simulate_co2(0.3, np.ones(864))[288:])[-1].baseline_ppm == 430


def test_each_window_has_separate_rate():
    small, large = build_schedule(5, (10, 10.5)), build_schedule(5, (14, 14.34))
    co2 = simulate_co2(0.4 + 1.5 * small + 6 * large, 3 * build_schedule(5, (7, 18)))
    estimates = estimate_columns(
        co2=co2, window=(small + large) / 2, **{"window:a": small, "window:b": large}
    )
    airflows = estimates[-1].airflows
    assert is_accurate(airflows.windows["window:a"], 1.5)
    assert is_accurate(airflows.windows["window:b"], 6)
    assert estimates[4 * 288 + 122].positions.window < 0.35 < 0.65 < estimates[4 * 288 + 170].positions.window


def test_short_fan_runs_identify_rate():
    fan = (np.arange(3 * 288) % 9 < 3) * build_schedule(3, (9, 17))
    estimates = estimate_columns(co2=simulate_co2(0.4 + 5 * fan, 4 * build_schedule(3, (8, 17))), fan=fan)
    assert is_accurate(estimates[-1].airflows.fan[-1], 5)


def test_fan_degradation_and_recovery_are_detected():
    fan, day = build_schedule(14, (10, 11), (14, 15)), np.arange(14 * 288) // 288
    flow = np.where((day >= 7) & (day < 11), 0.5, 3)
    estimates = estimate_columns(co2=simulate_co2(0.4 + flow * fan, 3 * build_schedule(14, (7, 18))), fan=fan)
    assert not any(state.degraded_equipment for state in estimates[: 7 * 288])
    assert estimates[11 * 288].degraded_equipment == {"fan"}
    assert estimates[11 * 288].airflows.fan[-1].value < 1
    assert not estimates[-1].degraded_equipment
    assert is_accurate(estimates[-1].airflows.fan[-1], 3)


def test_purifier_degradation_is_detected():
    days, smoke = 8, 1000 * build_schedule(8, (7, 7.1), (18, 18.1))
    purifier = build_schedule(days, (7, 10), (18, 21))
    cadr = np.where(np.arange(days * 288) < 5 * 288, 3, 0.6)
    pm25 = 2 + integrate_concentration(0.0, 0.8 + cadr * purifier, smoke, 1 / 12)
    estimates = estimate_columns(
        co2=simulate_co2(0.5, build_schedule(days, (8, 16))), pm25=pm25, purifier=purifier
    )
    assert not estimates[5 * 288].degraded_equipment
    assert estimates[-1].degraded_equipment == {"purifier"}


def test_self_calibration_jump_is_ignored():
    co2 = simulate_co2(0.5, 2 * build_schedule(5, (8, 14)), baseline=550)
    co2[3 * 288 + 30 :] = np.maximum(co2[3 * 288 + 30 :] - 150, 400)
    estimates = estimate_columns(co2=co2)
    assert not any(state.is_airing_inferred for state in estimates)
    assert is_accurate(estimates[-1].airflows.closed, 0.5, 0.1)
    assert estimates[-1].baseline_ppm == pytest.approx(400, abs=12)


def test_thermostat_cycle_is_not_inferred_as_airing():
    temperature = 21 - 0.25 * (np.arange(576) % 48).clip(0, 5)
    estimates = estimate_columns(co2=simulate_co2(0.5, np.zeros(576)), temperature=temperature)
    assert {
        (state.air_changes, state.occupant_count, state.positions.window) for state in estimates[12:]
    } == {(0.5, 0, 0)}


@pytest.mark.parametrize(
    "disturbance",
    [
        np.zeros(864),
        np.random.default_rng(0).normal(0, 25, 864),
        150 * (np.arange(864) % 97 == 96),
        80 * (np.arange(864) // 100 % 2),
    ],
    ids=["stopped", "noise", "breath", "self-calibration"],
)
def test_disturbance_at_baseline_is_not_inferred_as_airing(disturbance):
    assert not any(state.is_airing_inferred for state in estimate_columns(co2=400 + disturbance))


@pytest.mark.parametrize(("outdoors", "aired"), [(None, False), (32, False), (2, True)])
def test_climate_change_implies_airing_only_with_cold_outdoor_air(outdoors, aired):
    fall = (np.arange(288) - 200).clip(0, 6)
    weather = {} if outdoors is None else {"outdoor_temperature": np.full(288, outdoors)}
    estimates = estimate_columns(
        co2=simulate_co2(0.5, np.zeros(288)), temperature=25 - fall / 2, humidity=55 - fall, **weather
    )
    assert any(state.is_airing_inferred for state in estimates) == aired


def test_baseline_drift_in_large_room_gives_no_occupants():
    drifting_co2 = 450 + 18 * np.sin(np.arange(864) / 288 * 2 * np.pi)
    hall = RoomConfig.from_defaults(measured_quantities=CO2_ALONE, volume_m3=2000)
    assert {
        state.occupant_count for state in list(run_estimator(hall, build_frames(co2=drifting_co2)))[288:]
    } == {0}


def test_constant_co2_lowers_occupant_estimate():
    estimates = estimate_columns(co2=np.minimum(430 + 60 * np.arange(40), 1000))
    assert estimates[8].occupants > 2.5 > 1.5 > estimates[-1].occupants


def test_occupancy_sensors_override_estimate():
    flat = simulate_co2(0.5, np.zeros(12))
    assert estimate_columns(co2=flat, occupants=np.full(12, 7))[-1].occupants == 7
    assert estimate_columns(co2=flat, presence=np.ones(12))[-1].occupants == 1
    assert estimate_columns(co2=flat, motion=np.zeros(12))[-1].occupants == 0


def test_virtual_values_are_not_learned():
    history = History()
    estimator = RoomEstimator(RoomConfig.from_defaults(), history)
    for frame in build_frames(co2=simulate_co2(2, 3 * build_schedule(1, (2, 12)), baseline=380)):
        history.append(frame.drop_quantities(["co2"]))
        estimate = estimator.step(frame.drop_quantities(["co2"]).with_estimates(frame.means))
    assert (estimate.baseline_ppm, estimate.airflows.closed.value, estimate.evidence_counts["closed"]) == (
        430,
        0.5,
        0,
    )


def test_calibration_is_applied_stored_and_removable():
    spec = RoomConfig.from_defaults()
    estimator, restored = RoomEstimator(spec, History()), RoomEstimator(spec, History())
    before = estimator.airflows
    estimator.apply_calibration("window", Estimate(2, 1.8, 2.2))
    estimator.apply_calibration("penetration", Estimate(0.6, 0.5, 0.7))
    estimator.apply_calibration("door", Estimate(0, 0, 0.1))
    restored.restore_state(estimator.export_state())
    assert restored.airflows.window.value == pytest.approx(2, rel=0.02)
    assert restored.airflows.penetration.value == 0.6
    assert restored.airflows.door.value < 0.1
    for rate in ("window", "penetration", "door", "fan"):
        restored.remove_calibration(rate)
    assert restored.airflows == before
    with pytest.raises(KeyError):
        estimator.apply_calibration("chimney", Estimate(2, 1, 3))


def test_degradation_timestamp_is_clamped_to_history_end():
    spec = RoomConfig.from_defaults(measured_quantities=frozenset({Quantity.CO2, Quantity.FAN}))
    earlier = RoomEstimator(spec, History())
    state = earlier.export_state()
    degradation = Degradation(3.0, (START + timedelta(days=1096)).timestamp())
    earlier.restore_state(replace(state, evidence=replace(state.evidence, degradations={"fan": degradation})))
    history = History()
    history.append(Frame(START, {"co2": 500}))
    estimator = RoomEstimator(spec, history)
    estimator.copy_calibrations(earlier)
    assert estimator.export_state().evidence.degradations == {"fan": Degradation(3.0, START.timestamp())}


@pytest.mark.parametrize("day_count", [1, 1096])
def test_rates_survive_forward_clock_jump(day_count):
    frames = build_frames(co2=simulate_co2(0.9, 2 * build_schedule(5, (8, 16))))
    frames[864:] = [replace(frame, time=frame.time + timedelta(days=day_count)) for frame in frames[864:]]
    estimates = list(run_estimator(RoomConfig.from_defaults(measured_quantities=CO2_ALONE), frames))
    assert estimates[-1].evidence_counts["closed"] > estimates[863].evidence_counts["closed"]
    assert is_accurate(estimates[-1].airflows.closed, 0.9, 0.1)


def test_restored_estimator_gives_identical_results():
    room, history = get_simulation(0), History()
    estimator = RoomEstimator(room.spec, history)
    for frame in room.frames[:700]:
        history.append(frame)
        estimator.step(frame)
    stored = estimator.export_state().to_dict()
    json.dumps(stored, default=np.ndarray.tolist, allow_nan=False)
    restored = RoomEstimator(room.spec, history)
    restored.restore_state(EstimatorState.decode(unpack_archive(pack_archive(stored))[1]))
    for frame in room.frames[700:1000]:
        history.append(frame)
        assert restored.step(frame) == estimator.step(frame)


READINGS = st.fixed_dictionaries(
    {},
    optional={
        "co2": st.floats(50, 40_000),
        "pm25": st.floats(0, 10_000),
        "temperature": st.floats(-30, 60),
        "humidity": st.floats(0, 100),
        "occupants": st.floats(0, 5000),
        **dict.fromkeys(("window", "window:a", "door", "fan", "purifier", "presence"), st.floats(0, 1)),
    },
)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.sampled_from([1, 1, 1, 2, 40, 9000]), READINGS), max_size=40), st.booleans())
def test_arbitrary_frames_give_finite_results(steps, equipped):
    times = np.cumsum([gap for gap, _ in steps]).tolist()
    frames = [
        Frame(START + timedelta(minutes=5 * time), values, values, frozenset(values))
        for time, (_, values) in zip(times, steps, strict=True)
    ]
    spec = RoomConfig.from_defaults(
        measured_quantities=EVERYTHING | {Quantity.OCCUPANTS} if equipped else METER
    )
    for state in run_estimator(spec if equipped else replace(spec, window_area_m2=0), frames):
        values = [state.baseline_ppm, state.air_changes, state.generation_m3h, state.occupants]
        assert all(value is None or 0 <= value < np.inf for value in values)
