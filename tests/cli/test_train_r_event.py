"""The command `unstuffy train r-event`."""

from datetime import UTC
from pathlib import Path

import numpy as np
import pytest

from unstuffy.core.quantities import Quantity
from unstuffy.physics.mass_balance import integrate_concentration
from unstuffy.risk.regression import RegressionModel
from unstuffy.timeseries.recording import Recording
from unstuffy_cli.training.r_event import compute_metrics


def simulate_meetings(step_count):
    rng = np.random.default_rng(0)
    people = rng.integers(2, 7, step_count // 6).repeat(6).astype(float)
    co2 = 430 + integrate_concentration(0.0, 1.5, 280 * people, 1 / 12) + rng.normal(0, 5, step_count)
    return Recording(
        1.9e9 + 300 * np.arange(step_count), {Quantity.CO2: co2, Quantity.OCCUPANTS: people}, UTC
    )


def test_trained_model_loads_and_increases_with_occupancy(unstuffy, save):
    command_result = unstuffy("train", "r-event", save(simulate_meetings(240)), "--shuffle", "--json")
    result = command_result.json
    assert not command_result.stderr
    assert list(map(int, result["validation_rmse"])) == list(range(3, 18))
    assert result["network"]["test"]["r"] > 0.9
    model = RegressionModel.from_file(Path("r_event.onnx"))
    assert set(model.input_ranges) == {"co2", "occupants", "volume_per_person"}
    few, many = (model.predict({"co2": 1100, "occupants": n, "volume_per_person": 60 / n}) for n in (2, 6))
    assert 0 < few.r_event < many.r_event / 2


def test_poor_test_score_prints_warning(unstuffy, save):
    recording = simulate_meetings(150)
    # The test split has an occupancy outside the range of the training split.
    recording.columns[Quantity.OCCUPANTS][-24:] = 40
    assert "Do not rely on it" in unstuffy("train", "r-event", save(recording)).stderr


def test_short_recording_is_rejected(unstuffy, save):
    assert "needs 100 steps" in unstuffy("train", "r-event", save(simulate_meetings(30))).error
    assert not Path("r_event.onnx").exists()


def test_constant_inputs_are_rejected(unstuffy, save):
    recording = simulate_meetings(402)
    recording.columns[Quantity.CO2][:] = 800
    recording.columns[Quantity.OCCUPANTS][:] = 3
    assert "None of the inputs varies" in unstuffy("train", "r-event", save(recording)).error
    assert not Path("r_event.onnx").exists()


def test_metrics_match_closed_form():
    metrics = compute_metrics(np.array([1.0, 2.0, 3.0]), np.array([1.5, 2.0, 2.5]))
    assert list(vars(metrics).values()) == pytest.approx([1, 1 / 3, 200 / 9, 6**-0.5, 0.75, 2 / 3])
