"""Importing a recording into a running room's history, and exporting the history."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from unstuffy.core.errors import UnstuffyError
from unstuffy.core.quantities import Quantity
from unstuffy.core.types import Estimate
from unstuffy.core.units import VocKind
from unstuffy.io.csv_writer import convert_history, write_recording
from unstuffy.io.reader import read_recording
from unstuffy.pipeline.backfill import Backfill
from unstuffy.pipeline.room import Room
from unstuffy.timeseries.frame import Frame
from unstuffy.timeseries.recording import Recording

START = datetime(2024, 3, 4, tzinfo=UTC).timestamp()


def build_recording(first, last, offset=0, **others):
    """Return the hours `first` to `last` of a cycle: a rise for 3 h, then a decay at 1.5/h for 5 h."""
    times = np.arange(first * 12 + 1, last * 12 + 1) / 12
    excess = np.where(times % 8 < 3, 400 * (times % 8), 1200 * np.exp(-1.5 * (times % 8 - 3)))
    columns = {"co2": 425 + offset + excess + np.sin(times * 100)} | others
    columns = {Quantity(name): np.broadcast_to(values, times.shape) for name, values in columns.items()}
    return Recording(START + np.round(times * 3600), columns, UTC)


def run_room(*recordings):
    room = Room(recordings[0].build_room_config())
    for recording in recordings:
        for frame in recording.iter_frames():
            room.step(frame)
    return room


def import_recording(room, recording):
    backfill = Backfill(room, recording, UTC)
    while backfill.advance(100):
        pass
    return backfill.finish(room)


def test_import_into_new_room_equals_live_learning():
    room, reference = run_room(build_recording(16, 20)), run_room(build_recording(0, 20))
    added = import_recording(room, build_recording(0, 18))
    assert (added.hours, added.relearned) == (16, True)
    np.testing.assert_allclose(room.history.get_values("co2"), reference.history.get_values("co2"))
    estimator, expected = room.estimator, reference.estimator
    assert reference.state.estimate.evidence_counts["closed"] > 0
    assert estimator.airflows.closed.value == pytest.approx(expected.airflows.closed.value, rel=0.01)
    assert room.aggregates.sum_days([datetime(2024, 3, 4).date()]).measured_hours == pytest.approx(20)


def test_second_import_changes_nothing():
    room = run_room(build_recording(8, 10))
    import_recording(room, build_recording(0, 8))
    before = room.export_state().to_dict()
    assert import_recording(room, build_recording(0, 8)).hours == 0
    np.testing.assert_equal(room.export_state().to_dict(), before)


def test_import_keeps_existing_readings_and_calibrations():
    room = run_room(build_recording(2, 4))
    room.estimator.apply_calibration("door", Estimate(7.0, 6.8, 7.2))
    original = room.history.get_values("co2").copy()
    import_recording(room, build_recording(0, 9, offset=30))
    assert room.history.end == START + 4 * 3600
    np.testing.assert_array_equal(room.history.get_values("co2", len(original)), original)
    assert room.estimator.airflows.door.value == pytest.approx(7, rel=0.05)


def test_relearned_room_inherits_calibrations():
    earlier, relearned = run_room(build_recording(0, 1)), run_room(build_recording(0, 1))
    earlier.estimator.apply_calibration("window", Estimate(2.0, 1.9, 2.1))
    relearned.inherit(earlier)
    assert relearned.estimator.airflows.window.value == pytest.approx(2, rel=0.05)


def test_virtual_sensor_model_survives_relearning():
    wave = np.arange(600) % 96 / 4
    room, donor = (
        run_room(build_recording(2, 4)),
        run_room(build_recording(0, 50, pm25=wave, humidity=30 + wave, temperature=21.0)),
    )
    stored = room.export_state()
    stored.virtual_sensors.estimators[Quantity.PM25] = donor.export_state().virtual_sensors.estimators["pm25"]
    room.restore_state(stored)
    assert import_recording(room, build_recording(0, 2)).relearned
    assert Quantity.PM25 in room.virtual_sensors.pollutants


def test_room_older_than_history_keeps_its_models():
    room = run_room(build_recording(0, 8), build_recording(700, 701))
    before = room.export_state().to_dict()
    backfill = Backfill(room, build_recording(698, 700), UTC)
    while backfill.advance(10_000):
        pass
    added = backfill.finish(room)
    assert (added.hours, added.relearned) == (2, False)
    assert np.isfinite(room.history.get_values("co2", 36)).all()
    np.testing.assert_equal(room.export_state().to_dict()["estimation"], before["estimation"])


def test_frames_added_during_import_are_kept():
    room = run_room(build_recording(1, 2))
    backfill = Backfill(room, build_recording(0, 1), UTC)
    while backfill.advance(100):
        pass
    room.step(Frame(datetime.fromtimestamp(START + 7500, UTC), {"co2": 1250.0}))
    backfill.finish(room)
    assert (len(room.history), room.history.get_values("co2")[-1]) == (25, 1250)


def test_unusable_quantities_are_skipped():
    room = run_room(build_recording(1, 2, voc=100.0))
    recording = replace(build_recording(0, 1, voc=3.0, fan=1.0, pm25=4.0), voc_kind=VocKind.INDEX)
    assert Backfill(room, recording, UTC).notes[0].translate().endswith("voc, fan")
    import_recording(room, recording)
    assert sorted(room.history.keys) == ["co2", "pm25", "voc"]
    assert np.nanmin(room.history.get_values("voc")) == 100


def test_invalid_imports_raise_errors():
    room, empty = run_room(build_recording(1, 2)), Room(build_recording(0, 1).build_room_config())
    with pytest.raises(UnstuffyError, match="begins after"):
        import_recording(room, build_recording(3, 4))
    with pytest.raises(UnstuffyError, match="cannot use any"):
        import_recording(room, replace(build_recording(0, 1), columns={Quantity.FAN: np.ones(12)}))
    with pytest.raises(UnstuffyError, match="no history"):
        import_recording(empty, build_recording(0, 1))
    with pytest.raises(UnstuffyError, match="no history"):
        convert_history(empty.history, empty.spec.voc_kind, UTC)


@pytest.mark.parametrize("kind", VocKind)
def test_export_replays_to_same_history(tmp_path, kind):
    room = run_room(replace(build_recording(0, 2, voc=90.0, window=np.arange(24) // 9 % 2), voc_kind=kind))
    write_recording(convert_history(room.history, room.spec.voc_kind, UTC), tmp_path / "room.csv")
    replayed = run_room(read_recording(tmp_path / "room.csv"))
    assert replayed.spec == room.spec
    for key in room.history.keys:
        np.testing.assert_allclose(
            replayed.history.get_values(key, 24), room.history.get_values(key), atol=0.01
        )
