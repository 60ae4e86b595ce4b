import sys
from dataclasses import replace
from datetime import UTC
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

from tests.engine.virtual_sensors.office import START, STEPS_PER_DAY, simulate_office
from unstuffy.core.quantities import Quantity
from unstuffy.core.units import VocKind
from unstuffy.inference.network import Network
from unstuffy.timeseries.history import History
from unstuffy.timeseries.recording import Recording
from unstuffy.virtual_sensors.user_model import UserModel
from unstuffy_cli.training.virtual_dataset import clean_recordings


def create_recording(days, seed=0, **changes):
    columns = {Quantity(k): v for k, v in (simulate_office(days, seed) | changes).items() if v is not None}
    return Recording(START.timestamp() + 300.0 * np.arange(days * STEPS_PER_DAY), columns, UTC)


def test_exported_model_reproduces_reported_metrics(unstuffy, save):
    full_recording, second = create_recording(18), create_recording(2, seed=1)
    halves = [
        full_recording.select_period(*full_recording.timestamps[[a, b]])
        for a, b in ((0, 10 * STEPS_PER_DAY), (8 * STEPS_PER_DAY, -1))
    ]
    report = unstuffy(
        *("train", "virtual", save(halves[1], "b.csv"), save(halves[0], "a.csv"), "--json"),
        *("--without", "humidity", "--transfer", save(second, "c.csv"), "--trials", 2, "--epochs", 4),
    ).json
    assert report["inputs"] == ["temperature", "illuminance"]
    assert list(report["days"].values()) == pytest.approx([18 * 9 / 16, 18 * 3 / 16, 18 / 4], abs=0.15)
    assert report["test"]["co2"]["r2"] > 0.9
    assert report["test"]["co2"]["verdict"] == "verified"
    assert report["test"]["pm25"]["verdict"] == "no_better_than_typical"

    model, history, estimates = UserModel(Network.read(Path("virtual.onnx")), True), History(), []
    for frame in second.iter_frames():
        history.append(frame)
        estimates.append(model.step(frame, 1, history).get("co2"))
    observed = clean_recordings([second], is_seasonal=False)["co2"].to_numpy()[47:]
    values = [estimate.value for estimate, _ in estimates[47:]]
    for name, compute_metric in (
        ("mae", metrics.mean_absolute_error),
        ("rmse", metrics.root_mean_squared_error),
        ("r2", metrics.r2_score),
    ):
        assert report["transfer"]["co2"][name] == pytest.approx(compute_metric(observed, values), rel=1e-3)


def test_table_lists_pollutants_and_scalers_exclude_test_days(unstuffy, save):
    co2 = simulate_office(8)["co2"]
    co2[-STEPS_PER_DAY:] += 3000
    outcome = unstuffy(
        "train",
        "virtual",
        save(create_recording(8, co2=co2)),
        "--trials",
        1,
        "--epochs",
        1,
        "--out",
        "m.onnx",
    )
    assert [line.split()[0] for line in outcome.stdout.splitlines()[-3:]] == ["Test", "co2", "pm25"]
    scaler = UserModel(Network.read(Path("m.onnx")), True).metadata.outputs[0].scaler
    assert scaler.minimum + scaler.width < 1200


def test_cleaning_removes_spikes_held_values_and_warm_up():
    co2 = 500.0 + np.arange(STEPS_PER_DAY)
    co2[20], co2[40], co2[100:200] = 9000, 65535, np.nan
    table = clean_recordings([create_recording(1, co2=co2)], is_seasonal=False)["co2"].to_numpy()
    assert np.nanmax(table) < 800
    assert np.flatnonzero(np.isnan(table[50:])).tolist() == list(range(50, 153))


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        (create_recording(3), None, "Only 2.8 days"),
        (create_recording(1, co2=None, pm25=None), None, "no CO₂, PM2.5 or VOC"),
        (create_recording(8, co2=np.full(8 * STEPS_PER_DAY, 400.0), pm25=None), None, "that changes"),
        (create_recording(8), create_recording(1, illuminance=None), "second room has no illuminance"),
        (create_recording(8), create_recording(1, co2=None, pm25=None), "none of the pollutants"),
        (
            create_recording(1, voc=np.ones(STEPS_PER_DAY)),
            replace(create_recording(1, voc=np.ones(STEPS_PER_DAY)), voc_kind=VocKind.INDEX),
            "index, ppb",
        ),
    ],
)
def test_unusable_files_are_rejected_before_training(unstuffy, save, first, second, reason):
    transfer = ("--transfer", save(second, "second.csv")) if second else ()
    assert reason in unstuffy("train", "virtual", save(first), *transfer).error
    assert not Path("virtual.onnx").exists()


def test_files_decades_apart_are_rejected(unstuffy, save):
    old = replace(create_recording(1), timestamps=create_recording(1).timestamps - 20 * 365 * 86400)
    assert (
        "more than 10 years"
        in unstuffy("train", "virtual", save(old, "old.csv"), save(create_recording(1))).error
    )


def test_missing_extra_is_reported(unstuffy, monkeypatch):
    monkeypatch.delitem(sys.modules, "unstuffy_cli.training.virtual", raising=False)
    monkeypatch.setitem(sys.modules, "optuna", None)
    assert "needs optuna: install unstuffy[train]" in unstuffy("train", "virtual", "room.csv").error
