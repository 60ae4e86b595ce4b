import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.forecast import count_warnings, extrapolate_minutes_to_limit
from models import forecast, virtual
from models.forecast_examples import build_history, build_inputs
from models.rooms import downsample_recording, simulate_training_room
from unstuffy.core.quantities import QUANTITY_SPECS, Quantity
from unstuffy.forecast.models import LstmModel
from unstuffy.inference.network import Network
from unstuffy_cli.evaluation.backtest import run_backtest


@pytest.mark.parametrize("interval", [1, 3])
def test_training_features_match_live_features(interval):
    recording = downsample_recording(
        simulate_training_room(1, days=3).recording, np.random.default_rng(0), interval
    )
    # Frames apply a discrete sensor's report one step later than the training data does.
    columns = {
        quantity: values
        for quantity, values in recording.columns.items()
        if not QUANTITY_SPECS[quantity].is_discrete
    }
    recording = replace(recording, columns=columns).select_period(0, recording.timestamps[-2])
    model, live_inputs = LstmModel(), []
    step = model.lstm.step
    model.lstm.step = lambda inputs: live_inputs.append(inputs) or step(inputs)
    run_backtest(recording.iter_frames(), recording.build_room_config(), model)
    np.testing.assert_allclose(build_inputs(build_history(recording))[0], live_inputs[-24:], atol=2e-3)


def test_features_do_not_depend_on_later_data():
    history = build_history(simulate_training_room(2, days=9).recording)
    before = build_inputs(history)[0]
    history.co2[-5:] += 500
    history.covariates[:, -5:] += 1
    after = build_inputs(history)[0]
    np.testing.assert_array_equal(after[:-5], before[:-5])
    assert (after[-5:] != before[-5:]).any(1).all()


@pytest.mark.parametrize("recipe", [forecast, virtual])
def test_recipe_trains_compatible_network_on_training_rooms_only(tmp_path, recipe):
    recording = simulate_training_room(3, days=4).recording
    table = pd.DataFrame(
        {"co2": recording.columns[Quantity.CO2]}, pd.to_datetime(recording.timestamps, unit="s")
    )
    (tmp_path / "open").mkdir()
    table.to_csv(tmp_path / "open/room.csv.gz", index_label="time")
    dataset = {"building_group": "group", "rooms": {"room": {"volume_m3": None}}}
    manifest = {"open": dataset | {"use": "train"}, "has_no_file": dataset | {"use": "evaluate"}}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    recipe.main(tmp_path, tmp_path / "new.onnx", simulated=6, steps=40)
    network = Network.read(tmp_path / "new.onnx")
    bundled = Network.read(recipe.NETWORK_PATH)
    assert (network.inputs, network.outputs) == (bundled.inputs, bundled.outputs)


def test_crossings_and_false_warnings_are_counted():
    baseline = np.full(30, 600.0)
    co2 = np.concatenate(
        [baseline, np.arange(600, 1100, 50), baseline, np.arange(600, 900, 50), baseline, [1200], baseline]
    )
    assert count_warnings(co2, extrapolate_minutes_to_limit(co2, 1000), 1000) == {
        "crossings": 2,
        "detected": 1,
        "warnings": 2,
        "false": 1,
    }
