from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.engine.virtual_sensors.office import STEPS_PER_DAY, get_step_time
from unstuffy.core.errors import UnstuffyError
from unstuffy.core.quantities import QUANTITY_SPECS
from unstuffy.core.units import VocKind
from unstuffy.timeseries.frame import Frame
from unstuffy.timeseries.history import History
from unstuffy.virtual_sensors import sensors
from unstuffy.virtual_sensors.signals import INPUT_QUANTITIES, SignalSmoother, smooth_columns

POLLUTANTS = ("co2", "pm25")
METER = (*POLLUTANTS, "temperature", "humidity")


def evaluate_stage(stage, step_count, without, pollutant="co2"):
    """Run the stage, and return its error relative to the median's, its coverage and its last result."""
    column = stage.columns[pollutant]
    observed = column[(stage.step_index + np.arange(step_count)) % len(column)]
    results = stage.run(step_count, without)
    value, low, high = np.transpose(
        [(e.value, e.low, e.high) for e in (r.estimates[pollutant] for r in results)]
    )
    relative_error = np.abs(observed - value).mean() / np.abs(observed - np.median(column)).mean()
    return relative_error, np.mean((low <= observed) & (observed <= high)), results[-1]


@pytest.mark.parametrize("removed", [POLLUTANTS, METER, (*POLLUTANTS, "illuminance", "temperature")])
def test_estimates_continue_with_remaining_inputs(trained_stage, removed):
    relative_error, coverage, last = evaluate_stage(trained_stage, 2 * STEPS_PER_DAY, removed)
    assert relative_error < 0.4
    assert 0.65 < coverage < 0.97
    provenance = last.provenance["co2"]
    assert provenance.inputs == set(trained_stage.columns) - set(removed)
    # The reported error excludes the bias correction, so it may be larger.
    assert 0.8 * relative_error < provenance.metrics.mae / provenance.metrics.median_mae < 0.4
    assert last.fallback_values == {"co2": last.estimates["co2"].value}


def test_noise_and_time_alone_give_no_fallback_value(trained_stage):
    relative_error, _, last = evaluate_stage(trained_stage, STEPS_PER_DAY, POLLUTANTS, "pm25")
    assert relative_error < 1.1
    assert last.provenance["pm25"].status == "no_better_than_typical"
    assert trained_stage.run(12, without=trained_stage.columns)[-1].fallback_values == {}


def test_estimates_need_two_days_and_fallback_values_four(create_stage):
    results = create_stage().run(4 * STEPS_PER_DAY - 12)
    assert not results[2 * STEPS_PER_DAY - 12].estimates
    assert results[-1].provenance["co2"].status == "unverified"
    assert not any(result.fallback_values for result in results)


def test_estimate_ignores_current_reading(create_stage, trained_archive):
    stages = create_stage(archive=trained_archive), create_stage(archive=trained_archive)
    assert stages[0].step(stages[0].get_reading()) == stages[1].step(
        stages[1].get_reading() | {"co2": 5000.0}
    )


def test_bias_correction_starts_at_last_reading_and_decays(trained_stage):
    for _ in range(3):
        trained_stage.step(trained_stage.get_reading() | {"co2": 1050.0})
    assert trained_stage.run(1, ["co2"])[0].fallback_values["co2"] == pytest.approx(1050, abs=80)
    trained_stage.run(STEPS_PER_DAY // 2, ["co2"])
    assert evaluate_stage(trained_stage, STEPS_PER_DAY // 2, ["co2"])[0] < 0.4


def test_held_values_are_not_learned(trained_stage):
    day_count = trained_stage.run(1)[0].provenance["co2"].metrics.day_count
    for _ in range(STEPS_PER_DAY):
        means = trained_stage.get_reading()
        trained_stage.step(means | {"co2": 3000.0}, updated=means.keys() - {"co2"})
    relative_error, _, last = evaluate_stage(trained_stage, STEPS_PER_DAY, POLLUTANTS)
    assert relative_error < 0.4
    assert day_count <= last.provenance["co2"].metrics.day_count < 7.1


def test_models_survive_history_expiry_and_loss_of_inputs(trained_stage):
    trained_stage.run(STEPS_PER_DAY, POLLUTANTS)
    trained_stage.step_index += 42 * STEPS_PER_DAY
    trained_stage.run(STEPS_PER_DAY, POLLUTANTS)
    assert np.isnan(trained_stage.history.get_values("co2")).all()
    assert evaluate_stage(trained_stage, STEPS_PER_DAY, POLLUTANTS)[0] < 0.45
    trained_stage.run(6, METER)
    relative_error, _, last = evaluate_stage(trained_stage, STEPS_PER_DAY, METER)
    assert relative_error < 0.45
    assert last.provenance["co2"].status == "verified"
    # A few days of new readings do not replace a model that was fitted to a week.
    assert trained_stage.run(5 * STEPS_PER_DAY // 2)[-1].provenance["co2"].metrics.day_count > 6


def test_input_added_later_is_used(create_stage):
    stage = create_stage()
    stage.run(6 * STEPS_PER_DAY, ["illuminance", "temperature", "humidity"])
    stage.run(3 * STEPS_PER_DAY, ["temperature", "humidity"])
    assert evaluate_stage(stage, STEPS_PER_DAY, METER)[0] < 0.75


def test_meter_inputs_are_ignored_while_meter_reports(trained_stage):
    trained_stage.sensors.meter_inputs = frozenset(METER)
    assert trained_stage.run(7)[-1].provenance["co2"].inputs == {"illuminance"}
    assert trained_stage.run(1, ["co2"])[-1].provenance["co2"].inputs == {
        "illuminance",
        "temperature",
        "humidity",
    }


def test_recent_readings_can_be_discarded(trained_stage):
    for step in range(3 * STEPS_PER_DAY):
        trained_stage.step(trained_stage.get_reading() | {"co2": 2000.0 + step % 7})
    trained_stage.sensors.discard_recent(frozenset(METER), 3 * STEPS_PER_DAY)
    assert evaluate_stage(trained_stage, STEPS_PER_DAY, METER)[0] < 0.4


def test_intermittent_inputs_cause_few_fits(trained_stage, monkeypatch):
    calls, original = [], sensors.build_training_set
    monkeypatch.setattr(
        sensors, "build_training_set", lambda *arguments: calls.append(1) or original(*arguments)
    )
    rng = np.random.default_rng(0)
    for _ in range(48):
        trained_stage.run(
            6, [name for name in ("temperature", "humidity", "illuminance") if rng.random() < 0.5]
        )
    assert 4 < len(calls) <= 11
    assert all(len(state.models) <= 4 for state in trained_stage.sensors.export_state().estimators.values())


@pytest.mark.parametrize("before", [(), POLLUTANTS])
def test_restored_state_gives_same_estimates(create_stage, trained_stage, before):
    trained_stage.run(9, before)
    restarted = create_stage(archive=trained_stage.pack())
    for without in (before, METER):
        assert restarted.run(20, without) == trained_stage.run(20, without)


@pytest.mark.parametrize("jump_days", [-3650, -1, 3650])
def test_estimates_continue_after_clock_jump(create_stage, trained_stage, jump_days):
    stage = create_stage()
    stage.sensors.restore_state(trained_stage.sensors.export_state())
    stage.step_index = trained_stage.step_index + jump_days * STEPS_PER_DAY
    stage.run(STEPS_PER_DAY // 2, POLLUTANTS)
    relative_error, _, last = evaluate_stage(stage, STEPS_PER_DAY, POLLUTANTS)
    assert relative_error < 0.45
    assert last.provenance["co2"].status == "verified"


def test_voc_model_is_discarded_only_when_voc_kind_changes(create_stage):
    stage = create_stage(config=replace(create_stage(["voc", "illuminance"]).config, voc_kind=VocKind.INDEX))
    stage.columns = {"voc": stage.columns["co2"] / 4, "illuminance": stage.columns["illuminance"]}
    stage.run(2 * STEPS_PER_DAY + 12)
    without_meter = create_stage(["illuminance"], stage.pack()).sensors
    assert (without_meter.pollutants, without_meter.voc_kind) == ({"voc"}, "index")
    assert not create_stage(["voc", "illuminance"], stage.pack()).sensors.pollutants
    relearned = create_stage(["illuminance"]).sensors
    relearned.inherit(without_meter)
    assert (relearned.pollutants, relearned.voc_kind) == ({"voc"}, "index")


def test_inherit_keeps_model_with_more_readings(create_stage, trained_stage):
    relearned = create_stage()
    relearned.run(2 * STEPS_PER_DAY + 12)
    relearned.sensors.inherit(trained_stage.sensors)
    assert relearned.run(1, POLLUTANTS)[0].provenance["co2"].metrics.day_count > 5


def test_imported_models_are_unverified(create_stage, trained_stage):
    stage = create_stage(["temperature", "humidity", "illuminance"])
    stage.step_index = trained_stage.step_index
    assert stage.sensors.import_models(trained_stage.sensors.export_models()) == ["co2"]
    stage.run(STEPS_PER_DAY, POLLUTANTS)
    relative_error, _, last = evaluate_stage(stage, STEPS_PER_DAY, POLLUTANTS)
    assert relative_error < 0.5
    assert (last.provenance["co2"].origin, last.provenance["co2"].status) == ("similar_room", "unverified")
    assert not last.fallback_values
    for importer, exporter in ((create_stage([]), stage), (trained_stage, trained_stage)):
        with pytest.raises(UnstuffyError, match="no verified estimate"):
            importer.sensors.import_models(exporter.sensors.export_models())
    relearned = create_stage(["temperature", "humidity", "illuminance"])
    relearned.sensors.inherit(stage.sensors)
    assert relearned.run(1, POLLUTANTS)[0].provenance["co2"].origin == "similar_room"
    stage.sensors.remove_imported_models()
    assert not stage.run(1, POLLUTANTS)[0].estimates


def test_occupancy_model_reaches_steady_state_and_is_unverified(create_stage):
    stage = create_stage(["occupants"])
    last = [stage.step({"occupants": 2.0}) for _ in range(STEPS_PER_DAY)][-1]
    # Half an air change in 50 m³, and 10 m³/h for each person.
    steady_state = 430 + 2 * stage.config.co2_per_person_m3h * 1e6 / (25 + 20)
    estimate = last.estimates["co2"]
    assert estimate.low < estimate.value == pytest.approx(steady_state, abs=1)
    assert estimate.high > steady_state + 300
    assert (last.provenance["co2"].origin, last.provenance["co2"].status) == ("occupancy", "unverified")
    assert not last.fallback_values
    ventilated = [stage.step({"occupants": 2.0, "window": 1.0}) for _ in range(24)][-1]
    assert ventilated.estimates["co2"].value < 650


def test_motion_implies_occupancy_until_timeout(create_stage):
    stage = create_stage(["motion"])
    co2 = [stage.step({"motion": float(step == 1)}).estimates["co2"].value for step in range(20)]
    assert co2[0] == pytest.approx(430)
    assert np.argmax(co2) == 5


def draw_frames(quantities):
    ranges = {
        name: st.floats(QUANTITY_SPECS[name].minimum, QUANTITY_SPECS[name].maximum, width=32)
        for name in quantities
    }
    return st.lists(
        st.tuples(st.sampled_from([0, 0, 0, 1, 50]), st.fixed_dictionaries({}, optional=ranges)),
        min_size=1,
        max_size=12,
    )


@settings(derandomize=True, max_examples=20, deadline=None)
@given(draw_frames(INPUT_QUANTITIES))
def test_batch_smoothing_matches_incremental_smoothing(frames):
    history, smoother, step_index = History(), SignalSmoother(), 0
    for gap, means in frames:
        step_index += gap + 1
        history.append(frame := Frame(get_step_time(step_index), means))
        incremental = smoother.step(frame, gap + 1)
    batch = smooth_columns(history.get_values)
    assert batch.is_available[-1].tolist() == incremental.is_available.tolist()
    np.testing.assert_allclose(
        batch.means[-1][:, incremental.is_available],
        incremental.means[:, incremental.is_available],
        rtol=1e-3,
        atol=0.01,
    )


@settings(
    derandomize=True,
    max_examples=8,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(draw_frames([*INPUT_QUANTITIES, "co2"]))
def test_estimates_are_within_valid_range_for_any_readings(create_stage, trained_archive, frames):
    stage = create_stage(archive=trained_archive)
    for gap, means in frames[:4]:
        stage.step_index += gap
        for name, estimate in stage.step(means).estimates.items():
            assert (
                QUANTITY_SPECS[name].minimum
                <= estimate.low
                <= estimate.value
                <= estimate.high
                <= QUANTITY_SPECS[name].maximum
            )


def test_pm25_interval_covers_unobserved_weather(trained_stage):
    pm25 = trained_stage.columns["pm25"]
    trained_stage.columns = trained_stage.columns | {
        "pm25": pm25 * np.repeat(np.resize([0.65, 1.45], 14), STEPS_PER_DAY)
    }
    assert 0.7 < evaluate_stage(trained_stage, 2 * STEPS_PER_DAY, POLLUTANTS, "pm25")[1] < 0.95
