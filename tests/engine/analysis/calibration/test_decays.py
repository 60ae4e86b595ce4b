import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.calibration import score_case
from benchmarks.calibration_cases import simulate_decay
from tests.engine.analysis.calibration.curves import (
    ROOM,
    add_noise,
    compute_decay,
    create_hours,
    fit_columns,
    is_covered,
    join_notes,
)
from unstuffy.analysis.calibration.config import FitMethod, FitParameter, Scenario
from unstuffy.analysis.calibration.derived import calculate_leakage_area_cm2
from unstuffy.analysis.calibration.fit import DerivedQuantity
from unstuffy.analysis.serializers import serialize_calibration
from unstuffy.core.errors import UnstuffyError
from unstuffy.core.types import Estimate
from unstuffy.physics.airflows import AirChangeRates
from unstuffy.reports.calibration import ReportEntry, render_calibration_report

HOURS = create_hours(180)


def test_simulated_decays_have_low_error_and_nominal_coverage():
    kinds = ({}, {"is_weak": True}, {"is_pm25": True})
    errors, coverage = np.array(
        [score_case(simulate_decay(seed, **kind)) for seed in range(25) for kind in kinds]
    ).T
    assert np.median(errors) < 0.05
    assert 0.8 <= coverage.mean() <= 0.97


@pytest.mark.parametrize("interval_seconds", [2, 60, 600])
def test_rate_is_independent_of_sample_interval(interval_seconds):
    hours = create_hours(300, interval_seconds / 60)
    assert fit_columns(hours, co2=add_noise(compute_decay(hours, 0.5))).co2.rate.value == pytest.approx(
        0.5, rel=0.03
    )


@pytest.mark.parametrize("outdoor", [400, 460])
def test_weak_decay_interval_covers_outdoor_error(outdoor):
    hours = create_hours(60)
    rate = fit_columns(hours, co2=add_noise(compute_decay(hours, 0.5, 700, outdoor), 5)).co2.rate
    assert is_covered(rate, 0.5)
    assert rate.high / rate.low > 1.3


@pytest.mark.parametrize("plateau", [480, 510])
def test_observed_plateau_overrides_outdoor_prior(plateau):
    hours = create_hours(120)
    result = fit_columns(hours, "window", co2=add_noise(compute_decay(hours, 3, plateau + 1400, plateau)))
    assert result.co2.rate.value == pytest.approx(3, rel=0.03)


def test_low_sensor_baseline_is_fitted():
    fit = fit_columns(HOURS, "window", co2=add_noise(compute_decay(HOURS, 3, plateau=280))).co2
    assert (fit.rate.value, fit.plateau.value) == pytest.approx((3, 280), rel=0.03)


def test_clipping_at_400_ppm_does_not_bias_rate():
    co2 = np.maximum(add_noise(compute_decay(HOURS, 3, 900, 340), 3), 400)
    assert fit_columns(HOURS, "window", co2=co2).co2.rate.value == pytest.approx(3, rel=0.05)


def test_build_up_spikes_invalid_values_and_tail_are_excluded():
    hours = create_hours(900)
    co2 = add_noise(np.where(hours < 1, 500 + 1100 * hours, compute_decay(hours - 1, 4)))
    co2[[0, 70, 75, 80]] = 65535, 4000, np.nan, 0
    fit = fit_columns(hours, "window", co2=co2).co2
    assert fit.rate.value == pytest.approx(4, rel=0.03)
    assert fit.samples.hours[0] == pytest.approx(1, abs=0.05)
    assert fit.samples.hours[-1] < 3


def test_delayed_purifier_is_fitted_from_its_start():
    hours = create_hours(70, 0.25)
    pm25 = 300 * np.exp(-1.0 * hours - 6 * np.maximum(hours - 0.4, 0))
    assert fit_columns(hours, "purifier", pm25=add_noise(pm25, 1)).pm25.rate.value == pytest.approx(
        7, rel=0.03
    )


@pytest.mark.parametrize(
    "disturbance",
    [
        lambda co2, hours_after: 430 + (co2 - 430) * np.exp(-5 * hours_after),
        lambda co2, hours_after: co2 + 600 * hours_after,
        lambda co2, hours_after: co2 + 900 * np.minimum(hours_after, 0.25) * np.exp(-0.5 * hours_after),
        lambda co2, hours_after: co2 - 80 * (hours_after > 0),
    ],
    ids=["window opened", "people return", "a visit", "self-calibration"],
)
def test_disturbance_is_truncated_and_reported(disturbance):
    result = fit_columns(
        HOURS, co2=add_noise(disturbance(compute_decay(HOURS, 0.5), np.maximum(HOURS - 2, 0)))
    )
    assert result.co2.rate.value == pytest.approx(0.5, rel=0.04)
    assert result.co2.disturbance_hours == pytest.approx(2, abs=0.1)
    assert "disturbed" in join_notes(result)


def test_intermediate_plateau_is_ignored():
    hours = create_hours(300)
    co2 = np.where(hours < 1, compute_decay(hours, 4, 1100, 750), compute_decay(hours - 1, 1, 756))
    assert fit_columns(hours, co2=add_noise(co2, 3)).co2.plateau.value < 500


def test_window_contact_selects_part_matching_scenario():
    co2 = add_noise(430 + 1500 * np.exp(-0.4 * HOURS - 5 * np.maximum(HOURS - 2, 0)))
    rates = [
        fit_columns(HOURS, name, co2=co2, window=HOURS >= 2).co2.rate.value for name in ("closed", "window")
    ]
    assert rates == pytest.approx([0.4, 5.4], rel=0.05)


def test_initial_presence_and_motion_are_ignored():
    hours = create_hours(30, 0.5)
    fit = fit_columns(
        hours, "cross", co2=add_noise(compute_decay(hours, 8)), presence=hours < 0.1, motion=hours < 0.05
    ).co2
    assert fit.rate.value == pytest.approx(8, rel=0.05)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"co2": add_noise(np.full(180, 900))}, "flat"),
        ({"co2": 430}, "flat"),
        ({"pm25": add_noise(np.full(180, 40), 3)}, "flat"),
        ({"co2": add_noise(compute_decay(HOURS, 1, 450, 1500))}, "rising"),
        ({"co2": add_noise(compute_decay(HOURS, 2, 1800, 900))}, "levels off near .* occupied"),
        ({"co2": add_noise(900 + 400 * np.cos(6 * HOURS))}, "again and again, .* occupied"),
        ({"co2": add_noise(compute_decay(HOURS, 0.5)), "presence": 1}, "is occupied"),
        ({"co2": add_noise(compute_decay(HOURS, 0.5)), "motion": np.arange(180) % 3 == 1}, "is occupied"),
        ({"co2": np.where(HOURS < 0.06, compute_decay(HOURS, 9), np.nan)}, "too short.*readings: 4"),
        ({"co2": np.where(HOURS < 0.15, compute_decay(HOURS, 0.5), np.nan)}, "too short.*readings: 9"),
        ({"co2": add_noise(compute_decay(HOURS, 0.5)), "window": 1}, "never stand"),
        ({"temperature": 20}, "neither"),
    ],
)
def test_unusable_recording_raises_error_with_cause(columns, cause):
    with pytest.raises(UnstuffyError, match=cause):
        fit_columns(HOURS, **columns)


def test_high_plateau_is_accepted_with_zero_occupants():
    fit = fit_columns(HOURS, "door", co2=add_noise(compute_decay(HOURS, 2, 1800, 900)), occupants=0).co2
    assert (fit.rate.value, fit.plateau.value) == pytest.approx((2, 900), rel=0.03)


def test_one_usable_tracer_is_sufficient():
    result = fit_columns(HOURS, co2=add_noise(compute_decay(HOURS, 0.5)), pm25=3)
    assert list(result.quantities) == [DerivedQuantity.AIR_CHANGES, DerivedQuantity.AIRFLOW]
    assert "PM2.5 is flat" in join_notes(result)


def test_typical_bounds_apply_if_interval_overlaps_them():
    hours = create_hours(60)
    result = fit_columns(hours, co2=compute_decay(hours, 0.68, 750) + 6 * (-1) ** np.arange(60))
    assert result.co2.rate.value == pytest.approx(0.63)
    assert is_covered(result.co2.rate, 0.68)
    assert "sits on a bound" in join_notes(result)


def test_typical_bounds_are_lifted_if_interval_excludes_them():
    result = fit_columns(HOURS, co2=add_noise(compute_decay(HOURS, 1.5)))
    assert result.co2.rate.value == pytest.approx(1.5, rel=0.03)
    assert "bound was lifted" in join_notes(result)


def test_user_bounds_always_apply():
    result = fit_columns(
        HOURS,
        options={"bounds": {FitParameter.AIR_CHANGES: (0.1, 1)}},
        co2=add_noise(compute_decay(HOURS, 1.5)),
    )
    assert (result.co2.rate.value, result.co2.is_at_bound) == (pytest.approx(1), True)


@pytest.mark.parametrize("method", FitMethod)
def test_fixed_parameters_determine_predictions(method):
    bounds = {FitParameter.AIR_CHANGES: (0.3, 0.3), FitParameter.CO2_PLATEAU: (430, 430)}
    result = fit_columns(HOURS, options={"bounds": bounds, "method": method}, co2=compute_decay(HOURS, 0.5))
    excess = result.co2.predictions - 430
    assert excess[-1] / excess[-61] == pytest.approx(np.exp(-0.3))
    assert result.co2.metrics.rmse > 50
    assert "set to 0.3 by hand" in join_notes(result)


@pytest.mark.parametrize("bounds", [(2, 1), (0, 1), (np.nan, 1)])
def test_invalid_bounds_are_rejected(bounds):
    with pytest.raises(UnstuffyError, match="air_changes needs numbers"):
        fit_columns(
            HOURS, options={"bounds": {FitParameter.AIR_CHANGES: bounds}}, co2=compute_decay(HOURS, 0.5)
        )


def test_kriging_matches_least_squares():
    co2 = add_noise(compute_decay(HOURS, 2.2))
    least_squares, kriging = (
        fit_columns(HOURS, "door", {"method": method}, co2=co2).co2 for method in FitMethod
    )
    assert kriging.rate.value == pytest.approx(least_squares.rate.value, rel=0.005)


def test_sensitivity_analysis_locates_true_rate():
    hours = create_hours(90)
    fit = fit_columns(hours, "window", co2=add_noise(compute_decay(hours, 4))).co2
    analysis = fit.error_surface.analyse_sensitivity()
    leaf, profile = analysis.best_leaves[0], analysis.profiles[0]
    assert 2.5 < leaf.lower_bounds[0] <= leaf.upper_bounds[0] < 6
    assert profile.values[profile.sample_errors.argmin()] == pytest.approx(4, rel=0.1)
    assert profile.leaf_errors.min() == leaf.mean


def test_leakage_area_follows_orifice_equation():
    # Air at 4 Pa moves at 2.578 m/s, so 100 cm² pass 92.8 m³/h.
    assert calculate_leakage_area_cm2(92.8, 4) == pytest.approx(100, rel=1e-3)


def test_closed_test_identifies_deposition_and_penetration_with_varying_outdoor_pm25():
    hours = create_hours(720, 2)
    air_rate, deposition, penetration, frequency = 0.4, 0.2, 0.7, 0.5
    loss, inflow = air_rate + deposition, penetration * air_rate
    oscillation = (
        15
        * inflow
        * (loss * np.sin(frequency * hours) - frequency * np.cos(frequency * hours))
        / (loss**2 + frequency**2)
    )
    pm25 = compute_decay(hours, loss, 200, 30 * inflow / loss) + oscillation
    outdoor = 30 + 15 * np.sin(frequency * hours)
    quantities = fit_columns(
        hours, co2=add_noise(compute_decay(hours, air_rate)), pm25=add_noise(pm25, 1), outdoor_pm25=outdoor
    ).quantities
    assert quantities[DerivedQuantity.DEPOSITION].value == pytest.approx(deposition, abs=0.02)
    assert quantities[DerivedQuantity.PENETRATION].value == pytest.approx(penetration, abs=0.05)


def test_pm25_alone_does_not_identify_deposition_or_penetration():
    result = fit_columns(HOURS, pm25=add_noise(compute_decay(HOURS, 0.7, 150, 5), 1))
    assert list(result.quantities) == [DerivedQuantity.PM25_LOSS]
    assert join_notes(result).count("cannot be told") == 2


def test_ventilator_test_identifies_flow_and_filter_efficiency():
    prior_rates = replace(AirChangeRates.from_defaults(ROOM), closed=Estimate(0.3, 0.28, 0.32))
    quantities = fit_columns(
        HOURS,
        "ventilator",
        {"prior_rates": prior_rates, "rated_flow_m3h": 350},
        co2=add_noise(compute_decay(HOURS, 3.3)),
        pm25=add_noise(compute_decay(HOURS, 3.6, 150, 50 * (0.8 * 0.3 + 0.25 * 3) / 3.6), 1),
        outdoor_pm25=50,
    ).quantities
    assert quantities[DerivedQuantity.VENTILATOR_FLOW].value == pytest.approx(300, rel=0.04)
    assert quantities[DerivedQuantity.FILTER_EFFICIENCY].value == pytest.approx(0.75, abs=0.03)


def test_cadr_excludes_natural_loss():
    pm25 = add_noise(compute_decay(HOURS, 5, 200, 1), 1)
    result = fit_columns(HOURS, "purifier", {"natural_loss_rate": 1.0, "rated_flow_m3h": 450}, pm25=pm25)
    assert result.quantities[DerivedQuantity.CADR].value == pytest.approx(400, rel=0.03)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(
    st.lists(st.tuples(st.floats(0, 3000), st.integers(1, 30)), min_size=1, max_size=8),
    st.sampled_from([1, 60, 3600]),
    st.sampled_from([0, 1, 30]),
    st.sampled_from(Scenario),
    st.sampled_from([None, 0, 3]),
)
def test_any_curve_yields_ordered_finite_quantities_or_error(knots, seconds, noise, scenario, occupants):
    levels, lengths = zip(*knots, strict=True)
    steps = np.arange(sum(lengths))
    values = add_noise(np.interp(steps, np.cumsum(lengths), levels), noise)
    columns = {} if occupants is None else {"occupants": occupants}
    try:
        result = fit_columns(steps * seconds / 3600, scenario, co2=values, pm25=values / 5, **columns)
    except UnstuffyError:
        return
    assert all(
        0 <= estimate.low <= estimate.value <= estimate.high for estimate in result.quantities.values()
    )
    json.dumps(serialize_calibration(result), allow_nan=False)
    assert "nan" not in render_calibration_report("", [ReportEntry(result)])
