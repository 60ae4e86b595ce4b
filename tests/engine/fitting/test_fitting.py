import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter
from scipy.stats import chi2, pearsonr
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.tree import DecisionTreeRegressor

from unstuffy.fitting.change_points import (
    find_decay_change_point,
    find_turning_points,
    partition_decreasing_lines,
)
from unstuffy.fitting.inference_tree import fit_tree
from unstuffy.fitting.kriging import NUGGET, KrigingModel
from unstuffy.fitting.samples import Samples
from unstuffy.fitting.statistics import FitMetrics, estimate_error_variance, estimate_noise_std

STEPS = np.linspace(0, 1, 30)
GRID = np.stack(np.meshgrid(STEPS, STEPS, indexing="ij"), -1).reshape(-1, 2)
HOURS = np.arange(120) / 60


def test_kriging_matches_scikit_learn():
    rng = np.random.default_rng(0)
    points, queries = rng.random((60, 2)), rng.random((50, 2))
    values = np.sin(5 * points[:, 0]) + points[:, 1] ** 2
    model = KrigingModel.fit(points, values)
    reference = GaussianProcessRegressor(
        RBF(model.length_scale), alpha=NUGGET, optimizer=None, normalize_y=True
    )
    assert model.predict(queries) == pytest.approx(reference.fit(points, values).predict(queries), abs=1e-6)


@pytest.mark.parametrize(("centre", "expected"), [((0.31, 0.62), (0.31, 0.62)), ((1.2, 0.4), (1, 0.4))])
def test_kriging_finds_minimum_between_samples_and_within_bounds(centre, expected):
    model = KrigingModel.fit(GRID, 100 * ((GRID - centre) ** 2).sum(1))
    assert model.find_minimum() == pytest.approx(expected, abs=1e-3)


def test_tree_does_not_split_symmetric_paraboloid():
    assert fit_tree(GRID, ((GRID - 0.5) ** 2).sum(1)).split is None


def test_split_has_permutation_statistic_and_optimal_threshold():
    rng = np.random.default_rng(1)
    points = rng.random((60, 3))
    response = (points[:, 1] > 0.4) + rng.normal(0, 0.4, 60)
    split = fit_tree(points, response).split
    statistic = 59 * pearsonr(points[:, 1], response).statistic ** 2
    stump = DecisionTreeRegressor(max_depth=1, min_samples_leaf=7).fit(points[:, [1]], response).tree_
    assert (split.variable_index, split.left.row_count) == (1, stump.n_node_samples[1])
    assert (split.statistic, split.p_value) == pytest.approx((statistic, 1 - chi2.cdf(statistic, 1) ** 3))


def test_d5157_statistics_match_reference_values():
    measured = np.array([2000.0, 1650, 1390, 1170, 1010, 880, 770, 700])
    metrics = FitMetrics.from_series(measured, np.array([2000.0, 1700, 1400, 1150, 980, 850, 760, 660]))
    expected = {
        "correlation": 0.99904251,
        "slope": 1.04428555,
        "intercept": -61.7265946,
        "nmse": 0.000571962822,
        "mean_bias": -0.00734137389,
        "variance_bias": 0.0885239566,
        "cv_rmse_percent": 2.38281176,
    }
    assert {name: getattr(metrics, name) for name in expected} == pytest.approx(expected)
    assert metrics.meets_d5157
    assert not FitMetrics.from_series(measured, 1.4 * measured).meets_d5157


@settings(derandomize=True, max_examples=25, deadline=None)
@given(std=st.floats(0.1, 50), slope=st.floats(-100, 100))
def test_noise_estimate_ignores_trend_and_outliers(std, slope):
    values = np.random.default_rng(0).normal(slope * np.arange(2000), std)
    values[::200] += 100 * std
    assert estimate_noise_std(values) == pytest.approx(std, rel=0.1)


@pytest.mark.parametrize("correlation", [0, 0.5, 0.8])
def test_error_variance_matches_long_run_variance_of_autoregressive_noise(correlation):
    residuals = lfilter([1], [1, -correlation], np.random.default_rng(0).standard_normal(400_000))
    assert estimate_error_variance(residuals, 3) == pytest.approx(1 / (1 - correlation) ** 2, rel=0.1)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.floats(0, 100), min_size=1, max_size=30), st.floats(0, 50))
def test_turning_points_alternate_and_exceed_threshold(values, threshold):
    indexes = find_turning_points(values, threshold)
    differences = np.diff([values[index] for index in indexes])
    assert indexes == sorted(set(indexes))
    assert (np.abs(differences) > threshold).all()
    assert (np.sign(differences[1:]) != np.sign(differences[:-1])).all()


def test_decay_change_point_is_found_only_where_the_rate_changes():
    def find_change_point(added_rate):
        values = 1000 * np.exp(-0.5 * HOURS - added_rate * np.maximum(HOURS - 1.2, 0))
        samples = Samples(HOURS, np.random.default_rng(0).normal(values, 3))
        return find_decay_change_point(samples, noise_offset=1e6, resolution=1, min_jump=25)

    assert find_change_point(0) is None
    change = find_change_point(4)
    assert (change.hours, change.is_acceleration) == (pytest.approx(1.2, abs=0.04), True)


def test_partition_selects_the_response_with_linear_segments():
    piecewise = np.interp(HOURS, [0, 0.5, 1.5, 2], [100, 95, 15, 10])
    responses = np.array([piecewise + 20 * np.sin(9 * HOURS), piecewise])
    change_hours = partition_decreasing_lines(
        HOURS, HOURS, responses, response_costs=np.array([0, 1.0]), penalty=1, min_segment_hours=0.1
    )
    assert change_hours == pytest.approx([0.5, 1.5], abs=0.02)
