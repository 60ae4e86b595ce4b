"""The published regression models, and the metadata of model files."""

from contextlib import nullcontext

import pytest

from unstuffy.core.errors import UnstuffyError
from unstuffy.inference.network import Network, force_numpy_executor
from unstuffy.risk.regression import PUBLISHED_MODEL_PATHS, RegressionMetadata, RegressionModel
from unstuffy_cli.training.onnx_builder import OnnxBuilder

# Opening area, occupants, area and volume per person and CO₂, followed by the expected outputs of the network
# and the curve fit. The other inputs are at their means.
VARIED_INPUT_CASES = [
    ([2.4208, 2.9415, 8.8288, 30.9009, 648.4232], 0.104775, 0.127953),
    ([0.0, 4.0, 6.0, 21.0, 648.4232], 1.037636, 0.300817),
    ([4.5, 2.0, 12.0, 42.0, 648.4232], 0.038868, -0.022783),
    ([2.42, 3.0, 8.0, 28.0, 354.0], 0.121885, 0.120682),
    ([2.42, 3.0, 8.0, 28.0, 1398.0], 0.122392, 0.160618),
    ([1.5, 5.0, 4.8, 16.8, 648.4232], 0.471251, 0.300302),
]
IN_RANGE_CASES = [
    ([29.8439, 38.5449, *varied, 124.9393, 13.9738, 37.43, 11.9515, 1.785, 0.396], network, curve)
    for varied, network, curve in VARIED_INPUT_CASES
]
OUT_OF_RANGE_CASES = [
    ([21.0, 45.0, 0.0, 25.0, 2.4, 7.2, 1800.0, 30.0, 12.0, 5.0, 80.0, 0.0, 0.0], 1.817966, 1.779192),
    ([18.0, 55.0, 0.0, 2.0, 6.0, 15.0, 2500.0, 30.0, 12.0, 0.0, 85.0, 0.0, 0.0], 0.416957, 0.324742),
]


def create_model(metadata):
    file = OnnxBuilder()
    file.add_node("Tanh", "inputs", outputs=["out"])
    return RegressionModel(Network(file.to_bytes({"inputs": ["rows", 1]}, {"out": ["rows", 1]}, metadata)))


@pytest.mark.parametrize("runtime", [nullcontext, force_numpy_executor])
@pytest.mark.parametrize(("inputs", "network", "curve"), IN_RANGE_CASES + OUT_OF_RANGE_CASES)
def test_published_models_match_reference_vectors(runtime, inputs, network, curve):
    with runtime():
        outputs = [
            Network.read(path).run(inputs=[inputs])[0].item() for path in PUBLISHED_MODEL_PATHS.values()
        ]
    assert outputs == pytest.approx([network, curve], abs=1e-5)


def test_prediction_requires_all_inputs_in_range_and_is_not_negative():
    model = RegressionModel.load_published("office_curve")

    def predict(values):
        return model.predict(dict(zip(model.input_ranges, values, strict=False)))

    assert predict(IN_RANGE_CASES[0][0]).r_event == pytest.approx(IN_RANGE_CASES[0][2], abs=1e-5)
    assert predict(IN_RANGE_CASES[2][0]).r_event == 0
    assert predict(OUT_OF_RANGE_CASES[0][0]).r_event is None
    assert "co2" in predict(OUT_OF_RANGE_CASES[0][0]).out_of_range_inputs
    assert predict(IN_RANGE_CASES[0][0][:-1]).missing_inputs == ["air_conditioning"]


@pytest.mark.parametrize(
    "metadata",
    [
        {},
        {"ranges": '{"a": [0, 1]}'},
        {"format": "r_event 2", "ranges": '{"a": [0, 1]}'},
        *(
            {"format": "r_event 1", "ranges": ranges}
            for ranges in ("", "[1]", "null", '{"a": [0]}', '{"a": ["x", 1]}', '{"a": [0, 1], "b": [0, 1]}')
        ),
    ],
)
def test_invalid_metadata_is_rejected(metadata):
    with pytest.raises(UnstuffyError, match="train r-event"):
        create_model(metadata)


def test_metadata_of_format_1_is_read_and_written_unchanged():
    properties = {"format": "r_event 1", "ranges": '{"co2": [400.0, 2000.5]}'}
    assert create_model(properties | {"author": "other tool"}).input_ranges == {"co2": (400, 2000.5)}
    assert RegressionMetadata({"co2": (400.0, 2000.5)}).to_properties() == properties
