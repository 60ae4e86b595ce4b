import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.virtual_sensors.model_files import (
    LOOKBACK_STEPS,
    build_metadata,
    build_model_file,
    create_weights,
)
from tests.engine.virtual_sensors.office import get_step_time
from unstuffy.core.errors import UnstuffyError
from unstuffy.inference.network import Network, force_numpy_executor
from unstuffy.timeseries.frame import Frame
from unstuffy.virtual_sensors.features import NETWORK_PATH
from unstuffy.virtual_sensors.metadata import parse_metadata, serialize_metadata
from unstuffy.virtual_sensors.readings import ValidationMetrics
from unstuffy.virtual_sensors.user_model import UserModel, compute_calendar_features
from unstuffy_cli.training.lstm import predict


def load_model(data=None, is_trained_here=True):
    return UserModel(Network(data or build_model_file()), is_trained_here)


def test_estimates_match_trained_network_from_first_step(create_stage):
    stage, light = create_stage(["illuminance"]), np.random.default_rng(0).uniform(0, 300, 30)
    for lux in light[:20]:
        stage.step({"illuminance": lux})
    with force_numpy_executor():
        stage.sensors.set_user_model(load_model())
        results = [stage.step({"illuminance": lux}) for lux in light[20:]]
    inputs = np.array(
        [
            [lux / 300, *compute_calendar_features(Frame(get_step_time(i), {}), False)]
            for i, lux in enumerate(light)
        ]
    )
    windows = np.stack([inputs[end - LOOKBACK_STEPS : end] for end in range(21, 31)], 1)
    expected = 400 + 1000 * np.asarray(predict(create_weights(), windows))[-1, :, 0]
    assert np.ptp(expected) > 5
    assert [result.fallback_values["co2"] for result in results] == pytest.approx(expected, abs=0.01)
    estimate = results[-1].estimates["co2"]
    assert (estimate.low, estimate.high) == pytest.approx((estimate.value / 1.25, estimate.value * 1.5))


def test_short_gaps_are_filled_and_long_ones_fall_back_to_own_model(trained_stage):
    trained_stage.sensors.set_user_model(load_model())
    results = trained_stage.run(1) + trained_stage.run(4, ["illuminance"]) + trained_stage.run(LOOKBACK_STEPS)
    origins = [result.provenance["co2"].origin for result in results]
    assert origins == ["loaded_model"] * 4 + ["learned"] * LOOKBACK_STEPS + ["loaded_model"]


def test_model_from_other_room_is_unverified_and_ranks_below_verified_one(create_stage, trained_stage):
    stage = create_stage(["illuminance"])
    for each in (stage, trained_stage):
        each.sensors.set_user_model(load_model(is_trained_here=False))
    last = stage.run(LOOKBACK_STEPS, ["co2"])[-1]
    assert (last.provenance["co2"].status, last.fallback_values) == ("unverified", {})
    assert trained_stage.run(1)[0].provenance["co2"].origin == "learned"


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"format": 2}, "another version"),
        ({"lookback": 10**9}, "looks back more than 48"),
        ({"hidden_size": 130}, "more than 128 units"),
        ({"lookback": 0}, "not made by"),
        ({"lookback": float("inf")}, "not made by"),
        ({"inputs": []}, "not made by"),
        ({"inputs": [{"quantity": "illuminance", "lowest": 0, "width": 0}]}, "not made by"),
        ({"inputs": [{"quantity": "illuminance", "lowest": float("nan"), "width": 1}]}, "not made by"),
        ({"outputs": [{"span": 1, "trial": [], "ranges": 0}]}, "not made by"),
        ({"ranges": {"levels": [6, 7], "below": [0.1], "above": []}}, "not made by"),
        ({"ranges": {"levels": [6], "below": [0.1], "above": [float("inf")]}}, "not made by"),
        ({"outputs": None}, "not made by"),
        ({"input_quantity": "pm25"}, "not made by"),
        ({"output_quantity": "noise"}, "not made by"),
        ({"input_quantity": "power"}, "needs power"),
        ({"output_quantity": "voc"}, "VOC as “index”"),
    ],
)
def test_invalid_model_is_rejected_and_previous_one_is_retained(create_stage, changes, reason):
    stage = create_stage(["illuminance", "voc"])
    stage.sensors.set_user_model(load_model())
    with pytest.raises(UnstuffyError, match=reason):
        stage.sensors.set_user_model(load_model(build_model_file(**changes)))
    assert stage.run(LOOKBACK_STEPS)[-1].provenance["co2"].origin == "loaded_model"


def test_metadata_format_is_stable():
    properties = build_metadata()
    metadata = parse_metadata(properties)
    assert metadata.outputs[0].metrics == ValidationMetrics(mae=20, median=500, median_mae=100, day_count=10)
    serialized = serialize_metadata(metadata)
    assert json.loads(serialized["unstuffy.virtual"]) == json.loads(properties["unstuffy.virtual"])


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["co2", "1", ""]),
    lambda values: (
        st.lists(values, max_size=3)
        | st.dictionaries(
            st.sampled_from(["quantity", "lowest", "width", "levels", "below", "above"]), values
        )
    ),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.sampled_from(["format", "inputs", "outputs", "lookback", "voc_kind", "ranges"]), JSON_VALUES)
def test_any_metadata_round_trips_or_is_rejected(key, value):
    try:
        metadata = parse_metadata(build_metadata(**{key: value}))
    except UnstuffyError:
        return
    assert parse_metadata(serialize_metadata(metadata)) == metadata


def test_model_without_metadata_is_rejected():
    with pytest.raises(UnstuffyError, match="not made by"):
        load_model(NETWORK_PATH.read_bytes())
