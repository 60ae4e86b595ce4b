import numpy as np
import pytest

from benchmarks.calibration import score_case
from benchmarks.calibration_cases import STEP_SECONDS, simulate_occupied_room, simulate_sensor
from tests.engine.analysis.calibration.curves import (
    ROOM,
    add_noise,
    create_hours,
    fit_columns,
    is_covered,
    join_notes,
)
from unstuffy.analysis.calibration.config import FitMethod, FitParameter
from unstuffy.analysis.calibration.fit import DerivedQuantity
from unstuffy.core.errors import UnstuffyError

STEP_HOURS = create_hours(180, STEP_SECONDS / 60)
RATES = np.select([STEP_HOURS < 1, STEP_HOURS < 1.5, STEP_HOURS < 2.5], [0.6, 7.0, 0.6], 7.0)
GENERATION_M3H = 1.2 * ROOM.co2_per_person_m3h
HOURS, WINDOW = STEP_HOURS[::12], RATES[::12] > 1
CO2 = add_noise(
    simulate_sensor(500, RATES, RATES * 445 + 6 * GENERATION_M3H * 1e6 / ROOM.volume_m3, 90)[::12]
)


@pytest.mark.parametrize(
    ("options", "columns"),
    [({}, {"window": WINDOW}), ({"change_hours": (1, 1.5, 2.5)}, {}), ({}, {})],
    ids=["contact", "times given", "detected"],
)
def test_each_segment_has_its_own_rate(options, columns):
    result = fit_columns(HOURS, "window", options, co2=CO2, occupants=6, **columns)
    segments = result.co2.segments
    assert [segment.rate.value for segment in segments] == pytest.approx([0.6, 7, 0.6, 7], rel=0.15)
    assert [segment.is_included for segment in segments] == [False, True, False, True]
    assert result.co2.rate.value == pytest.approx(7, rel=0.05)
    assert result.quantities[DerivedQuantity.CO2_PER_PERSON].value == pytest.approx(
        1000 * GENERATION_M3H, rel=0.05
    )
    assert ("read from the CO₂ curve" in join_notes(result)) == (not options and not columns)


@pytest.mark.parametrize("has_contact", [True, False])
def test_simulated_rooms_have_low_error_and_nominal_coverage(has_contact):
    errors, coverage = np.array(
        [score_case(simulate_occupied_room(seed, has_contact)) for seed in range(24)]
    ).T
    assert np.median(errors) < 0.08
    assert coverage.mean() >= 0.75


def test_steady_state_inherits_generation_rate_uncertainty():
    level = 430 + 4 * ROOM.co2_per_person_m3h * 1e6 / ROOM.volume_m3 / 1.5
    fit = fit_columns(HOURS, co2=add_noise(np.full(180, level)), occupants=4).co2
    assert len(fit.segments) == 1
    assert is_covered(fit.rate, 1.5)
    assert fit.rate.high / fit.rate.low > 2


def test_steady_state_near_outdoor_level_is_rejected():
    hours = create_hours(60)
    with pytest.raises(UnstuffyError, match="flat"):
        fit_columns(hours, co2=add_noise(np.full(len(hours), 440.0)), occupants=2)


def test_segment_at_outdoor_level_is_unidentifiable():
    co2 = add_noise(432 + 160 * np.maximum(HOURS - 2, 0))
    with pytest.raises(UnstuffyError, match="cannot be told"):
        fit_columns(HOURS, "window", co2=co2, occupants=HOURS > 2, window=HOURS < 1)


def test_scenario_without_matching_segment_is_rejected():
    with pytest.raises(UnstuffyError, match="never stand"):
        fit_columns(HOURS, "window", co2=CO2, occupants=6, window=0)


def test_fixed_parameters_apply_to_included_segments():
    bounds = {FitParameter.AIR_CHANGES: (4, 4), FitParameter.CO2_PLATEAU: (420, 420)}
    options = {"bounds": bounds, "method": FitMethod.KRIGING}
    result = fit_columns(HOURS, "window", options, co2=CO2, occupants=6, window=WINDOW)
    assert (result.co2.rate.value, result.co2.plateau.value) == pytest.approx((4, 420), rel=1e-4)
    assert "least squares was used" in join_notes(result)


def test_too_many_changes_are_rejected():
    with pytest.raises(UnstuffyError, match="up to 14 days and 100 changes"):
        fit_columns(HOURS, co2=CO2, occupants=6, window=np.arange(180) % 2)
