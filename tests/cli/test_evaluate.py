from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from sklearn import metrics

from unstuffy.core.quantities import Quantity
from unstuffy.timeseries.recording import Recording
from unstuffy_cli.evaluation.backtest import ErrorMetrics
from unstuffy_cli.evaluation.mornings import cross_validate_mornings, select_occupied_days


def simulate_lecture_room(days):
    """Simulate two lessons each morning, with a different occupant count each day."""
    rng, steps = np.random.default_rng(0), np.arange(288 * days)
    hours = steps % 288 / 12
    people = rng.integers(10, 40, days).repeat(288) * ((hours >= 8.5) & (hours < 12) & (hours // 0.5 != 20))
    co2 = [430.0]
    for count in people[:-1]:
        steady_state = 430 + 30 * count
        co2.append(steady_state + (co2[-1] - steady_state) * np.exp(-2 / 12))
    columns = {
        Quantity.CO2: np.round(co2 + rng.normal(0, 4, len(co2))),
        Quantity.OCCUPANTS: people.astype(float),
    }
    return Recording(datetime(2031, 1, 6, tzinfo=UTC).timestamp() + 300.0 * steps, columns, UTC)


def test_metrics_match_scikit_learn():
    observed, predicted = np.random.default_rng(0).uniform(400, 900, (2, 50))
    scores = ErrorMetrics.from_predictions(observed, predicted, (predicted - 100, predicted + 100))
    assert scores.mae == pytest.approx(metrics.mean_absolute_error(observed, predicted))
    assert scores.rmse == pytest.approx(metrics.root_mean_squared_error(observed, predicted))
    assert scores.mape == pytest.approx(100 * metrics.mean_absolute_percentage_error(observed, predicted))
    assert scores.r2 == pytest.approx(metrics.r2_score(observed, predicted))
    assert scores.coverage == np.mean(abs(observed - predicted) <= 100)


def test_json_compares_all_models(unstuffy, save):
    recording = simulate_lecture_room(4)
    result = unstuffy("evaluate", save(recording), "--json").json
    hour, mornings = result["minutes_ahead"]["60"], result["mornings"]
    assert list(hour) == ["No change", "Mass balance", "Earlier days", "KNN", "LSTM", "Unstuffy"]
    scored_co2 = recording.columns[Quantity.CO2][384:]
    assert hour["No change"]["mae"] == pytest.approx(
        np.abs(scored_co2[12:] - scored_co2[:-12]).mean(), rel=0.01
    )
    assert hour["Unstuffy"]["mae"] < 0.6 * hour["No change"]["mae"]
    assert 0.65 < hour["Unstuffy"]["coverage"] < 0.95
    mape = {name: scores["mape"] for name, scores in mornings["models"].items()}
    assert mornings["count"] == 4
    assert mape["Mass balance"] < 1
    assert max(mape["LSTM"], mape["KNN"]) < 0.6 * mape["No change"]


def test_cross_validation_excludes_test_morning():
    days = select_occupied_days(simulate_lecture_room(3).iter_frames())
    days.co2[0, 103:] += 3000
    assert all(scores.mae > 900 for scores in cross_validate_mornings(days).values())


def test_tables_and_plot_for_one_day_of_slow_sensor(unstuffy, save, tmp_path):
    day = simulate_lecture_room(1)
    slow = replace(
        day, timestamps=day.timestamps[::3], columns={Quantity.CO2: day.columns[Quantity.CO2][::3]}
    )
    stdout = unstuffy("evaluate", save(slow), "--plot", "plot.png").stdout
    assert "from 64 moments" in stdout
    assert stdout.count("In 80% range") == 3
    assert "needs a head count" in stdout
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_unusable_input_is_rejected(unstuffy, save, tmp_path):
    day = simulate_lecture_room(1)
    assert (
        "too few CO₂"
        in unstuffy("evaluate", save(day.select_period(0, day.timestamps[4])), "--plot", "a.png").error
    )
    assert not (tmp_path / "a.png").exists()
    assert (
        "no CO₂"
        in unstuffy("evaluate", save(replace(day, columns={Quantity.OCCUPANTS: day.timestamps * 0}))).error
    )
    assert ".png" in unstuffy("evaluate", save(day), "--plot", "a.txt").error
