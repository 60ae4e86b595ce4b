import sys

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unstuffy.core.errors import UnstuffyError
from unstuffy.inference.lstm import StatefulLstm
from unstuffy.inference.network import Network, force_numpy_executor, load_bundled_network
from unstuffy_cli.training import lstm
from unstuffy_cli.training.onnx_builder import OnnxBuilder
from unstuffy_cli.training.optimizer import OptimizerConfig, fit_weights

RNG = np.random.default_rng(0)


def build_dense_model():
    builder = OnnxBuilder()
    x = builder.add_node(
        "Div", builder.add_node("Sub", "x", builder.add_constant([1.0, 2, 3])), builder.add_constant(2.0)
    )
    x = builder.add_node(
        "Tanh", builder.add_node("Gemm", x, builder.add_constant(RNG.normal(size=(4, 3))), transB=1)
    )
    x = builder.add_node("Pow", builder.add_node("Sigmoid", x), builder.add_constant(1.5))
    x = builder.add_node("Log", builder.add_node("Exp", builder.add_node("Mul", x, x)))
    x = builder.add_node("MatMul", x, builder.add_constant(RNG.normal(size=4)))
    builder.add_node("Identity", x, outputs=["y"])
    return builder.to_bytes({"x": ("batch", 3)}, {"y": ("batch",)}, {"kind": "test"})


DENSE_MODEL = build_dense_model()


def edit_dense_model(edit):
    model = onnx.load_from_string(DENSE_MODEL)
    edit(model)
    return model.SerializeToString()


def build_exponent_model(operator, *operands):
    """Build y = x ** operator(*operands). An exponent is the way for an integer to reach a float output."""
    builder = OnnxBuilder()
    exponent = builder.add_node(operator, *(builder.add_constant(operand) for operand in operands))
    builder.add_node("Pow", "x", exponent, outputs=["y"])
    return builder.to_bytes({"x": ("batch", 1)}, {"y": ("batch", 1)}, {})


def build_oversized_model():
    builder = OnnxBuilder()
    row = builder.add_node("Add", "x", builder.add_constant(np.zeros((1, 40_000))))
    builder.add_node("Add", row, builder.add_constant(np.zeros((40_000, 1))), outputs=["y"])
    return builder.to_bytes({"x": (1, 1)}, {"y": (40_000, 40_000)}, {})


def run_both_executors(data, x):
    network = Network(data)
    with force_numpy_executor():
        (numpy_output,) = network.run(x=x)
    return numpy_output, network.run(x=x)[0]


def test_executors_agree_on_dense_network():
    np.testing.assert_allclose(*run_both_executors(DENSE_MODEL, RNG.normal(size=(7, 3))), atol=1e-5)
    network = Network(DENSE_MODEL)
    assert (network.metadata, network.inputs) == ({"kind": "test"}, {"x": (0, 3)})


@pytest.mark.parametrize(
    ("dividend", "divisor", "quotient"), [(7, 2, 3), (-7, 2, -3), (7, -2, -3), (1, 2, 0)]
)
def test_integer_division_truncates_towards_zero(dividend, divisor, quotient):
    for output in run_both_executors(build_exponent_model("Div", dividend, divisor), [[2.0]]):
        assert output.item() == 2.0**quotient


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.sampled_from(["Add", "Sub", "Mul", "Div", "MatMul"]),
    st.integers(-9, 9),
    st.integers(-9, 9).filter(bool),
)
def test_executors_agree_on_integer_operators(operator, first, second):
    model = build_exponent_model(operator, [[first]], [[second]])
    np.testing.assert_allclose(*run_both_executors(model, [[1.5], [-0.7]]), rtol=1e-5, strict=True)


def test_executors_agree_on_split_sizes_from_integer_division():
    builder = OnnxBuilder()
    sizes = builder.add_node("Div", builder.add_constant([5, 3]), builder.add_constant(2))
    builder.add_node("Split", "x", sizes, outputs=["y", "remainder"], axis=1)
    model = builder.to_bytes({"x": ("batch", 3)}, {"y": ("batch", 2)}, {})
    for output in run_both_executors(model, [[1, 2, 3]]):
        assert output.tolist() == [[1, 2]]


@pytest.mark.parametrize("has_onnxruntime", [True, False])
@pytest.mark.parametrize(
    ("operator", "operands", "reason"),
    [
        ("Div", (1, 0), "does not run"),
        ("Div", (-(2**63), -1), "does not run"),
        ("Add", (1.5, 1), r"Add\(float32, int64\)"),
        ("Pow", (2, 0.5), r"Pow\(int64, float32\)"),
        ("Gemm", ([[1]], [[1]]), r"Gemm\(int64, int64\)"),
        ("Squeeze", ([1.0], [0.0]), r"Squeeze\(float32, float32\)"),
        ("Split", ([1, 2], [1]), "add up to 1, not 2"),
        *(
            (operator, (2,), rf"{operator}\(int64\)")
            for operator in ("Exp", "Log", "Tanh", "Sigmoid", "Relu")
        ),
    ],
)
def test_invalid_integer_operation_is_rejected(monkeypatch, has_onnxruntime, operator, operands, reason):
    monkeypatch.setattr(onnx.checker, "check_model", lambda *_, **__: None)
    if not has_onnxruntime:
        monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(UnstuffyError, match=reason):
        Network(build_exponent_model(operator, *operands))


def test_network_runs_without_onnxruntime(monkeypatch):
    x = RNG.normal(size=(2, 3))
    (expected,) = Network(DENSE_MODEL).run(x=x)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    np.testing.assert_allclose(Network(DENSE_MODEL).run(x=x)[0], expected, atol=1e-5)


@pytest.mark.parametrize("dense_size", [0, 12])
def test_lstm_agrees_in_jax_onnxruntime_and_numpy(dense_size):
    weights = lstm.initialize_weights(5, 8, 3, dense_size=dense_size)
    x = RNG.normal(size=(30, 4, 5)).astype(np.float32)
    expected = lstm.predict(weights, x)
    original = StatefulLstm(Network(lstm.export_onnx(weights, {})))
    original.reset_state(batch_size=4)
    np.testing.assert_allclose(original.run(x), expected, atol=1e-5)
    original.reset_state()
    with force_numpy_executor():
        first_outputs = [original.step(row) for row in x[:10, 0]]
        restored = StatefulLstm(original.network)
        restored.restore_state(original.state)
        restored.restore_state(np.ones((4, 1, 99)))
        np.testing.assert_allclose([*first_outputs, *restored.run(x[10:, 0])], expected[:, 0], atol=1e-5)


def test_lstm_learns_to_output_its_previous_input():
    def create_batch():
        return RNG.normal(size=(6, 32, 1)).astype(np.float32)

    def compute_loss(weights, x, key=None):
        return ((lstm.predict(weights, x, 0.0 if key is None else 0.05, key)[1:] - x[:-1]) ** 2).mean()

    validation_batch = create_batch()
    weights = fit_weights(
        lstm.initialize_weights(1, 8, 1),
        compute_loss,
        (create_batch() for _ in range(300)),
        OptimizerConfig(300, 0.03, validation_count=3),
        lambda weights: float(compute_loss(weights, validation_batch)),
    )
    assert compute_loss(weights, validation_batch) < 0.1


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"time,co2\n", "not an ONNX model"),
        (b"", "not an ONNX model"),
        (DENSE_MODEL[:100], "not an ONNX model"),
        (bytes(5_000_001), "larger than 5 MB"),
        (build_oversized_model(), "a layer of more than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_file_is_rejected(data, reason):
    with pytest.raises(UnstuffyError, match=reason):
        Network(data)


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (lambda model: model.graph.node.extend([model.graph.node[0]] * 200), "more than 200 operations"),
        (lambda model: setattr(model.graph.node[0], "op_type", "Conv"), "uses Conv"),
        (lambda model: setattr(model.graph.node[2].attribute[0], "name", "transA"), r"Gemm\(transA\)"),
        (lambda model: setattr(model.opset_import[0], "version", 9), "opset 9"),
        (lambda model: setattr(model.opset_import[0], "version", 999), "does not run"),
        (lambda model: setattr(model.graph.initializer[0], "data_location", 1), "in the file itself"),
        (lambda model: setattr(model.graph.initializer[0], "raw_data", b"\xff" * 12), "finite"),
        (lambda model: setattr(model.graph.input[0].type.tensor_type, "elem_type", 11), "32-bit"),
        (lambda model: setattr(model.graph.output[0].type.tensor_type.shape.dim[0], "dim_value", 9), "shape"),
        (lambda model: model.graph.node.pop(1), "does not run"),
    ],
)
def test_invalid_graph_is_rejected(edit, reason):
    with pytest.raises(UnstuffyError, match=reason):
        Network(edit_dense_model(edit))


def test_dense_network_is_rejected_as_lstm():
    with pytest.raises(UnstuffyError, match="not a two-layer LSTM"):
        StatefulLstm(Network(DENSE_MODEL))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(0, len(DENSE_MODEL) - 1), st.integers(0, 255))
def test_corrupt_file_runs_or_is_rejected(index, byte):
    try:
        network = Network(DENSE_MODEL[:index] + bytes([byte]) + DENSE_MODEL[index + 1 :])
    except UnstuffyError:
        return
    assert len(network.run(x=np.ones((1, 3)))) == 1


def test_bundled_network_is_cached(tmp_path):
    path = tmp_path / "model.onnx"
    path.write_bytes(DENSE_MODEL)
    assert load_bundled_network(path) is load_bundled_network(path)
