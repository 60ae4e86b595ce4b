import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unstuffy.analysis.cross_calibration import CollocatedReadings, fit_correction
from unstuffy.core.errors import UnstuffyError
from unstuffy.core.quantities import Quantity
from unstuffy.timeseries.resampler import Reading

HOUR_SECONDS = 3600
TIMESTAMPS = np.arange(0, 24 * HOUR_SECONDS, 300.0)


def compute_co2(seconds):
    """Interpolate a day with a lesson, an airing and an occupied evening."""
    return np.interp(
        seconds / HOUR_SECONDS, [0, 6, 9, 9.5, 14, 20, 24], [430, 430, 1600, 550, 600, 1300, 800]
    )


@settings(derandomize=True, max_examples=50)
@given(slope=st.floats(0.7, 1.4), intercept=st.floats(-200, 200))
def test_plausible_correction_is_recovered_and_invertible(slope, intercept):
    readings = (compute_co2(TIMESTAMPS) - intercept) / slope
    fit = fit_correction(Quantity.CO2, readings, compute_co2(TIMESTAMPS))
    assert (fit.slope, fit.intercept, fit.rmse_after) == pytest.approx((slope, intercept, 0), abs=1e-6)
    assert fit_correction(Quantity.CO2, compute_co2(TIMESTAMPS), readings).slope == pytest.approx(1 / slope)


@pytest.mark.parametrize("interval_seconds", [10, 120, 900])
def test_noisy_sensor_is_corrected_within_15_ppm_at_any_interval(interval_seconds):
    rng = np.random.default_rng(interval_seconds)
    readings = [
        Reading(timestamp, "reference", compute_co2(timestamp) + rng.normal(0, 10))
        for timestamp in range(0, 24 * HOUR_SECONDS, 60)
    ]
    readings += [
        Reading(timestamp, "meter", (compute_co2(timestamp) + 80) / 1.1 + rng.normal(0, 10))
        for timestamp in range(7, 24 * HOUR_SECONDS, interval_seconds)
    ]
    collocated = CollocatedReadings(Quantity.CO2, ["reference", "meter"], 0)
    collocated.add_readings(sorted(readings))
    fit = collocated.fit_source("meter", "reference")
    for true_value in (430, 1600):
        assert fit.slope * (true_value + 80) / 1.1 + fit.intercept == pytest.approx(true_value, abs=15)
    assert fit.rmse_after < fit.rmse_before


def test_spikes_do_not_bias_correction():
    readings = compute_co2(TIMESTAMPS) + 60
    readings[[20, 21, 50, 150]] += 3000
    fit = fit_correction(Quantity.CO2, readings, compute_co2(TIMESTAMPS))
    assert (fit.slope, fit.intercept) == (pytest.approx(1, abs=0.01), pytest.approx(-60, abs=8))


def test_one_smoke_event_is_sufficient_for_pm25():
    rng = np.random.default_rng(1)
    true_value = 3 + np.where(
        TIMESTAMPS >= 10 * HOUR_SECONDS, 80 * np.exp(-np.abs(TIMESTAMPS / HOUR_SECONDS - 10) * 2), 0
    )
    fit = fit_correction(
        Quantity.PM25, 1.8 * true_value + rng.normal(0, 1, 288), true_value + rng.normal(0, 0.5, 288)
    )
    assert fit.slope == pytest.approx(1 / 1.8, rel=0.03)


def test_unavailable_and_invalid_readings_are_excluded():
    collocated = CollocatedReadings(Quantity.CO2, ["reference", "meter"], 0)
    for timestamp in TIMESTAMPS:
        value = (
            None
            if 2 * HOUR_SECONDS < timestamp < 5 * HOUR_SECONDS
            else 65535
            if 15 * HOUR_SECONDS < timestamp < 17 * HOUR_SECONDS
            else compute_co2(timestamp) + 50
        )
        collocated.add_readings(
            [Reading(timestamp, "reference", compute_co2(timestamp)), Reading(timestamp, "meter", value)]
        )
    assert collocated.fit_source("meter", "reference").intercept == pytest.approx(-50, abs=1)


@pytest.mark.parametrize(
    ("readings", "reference", "reason"),
    [
        (compute_co2(TIMESTAMPS)[:10], compute_co2(TIMESTAMPS)[:10], "only 10 five-minute steps"),
        (
            400 + compute_co2(TIMESTAMPS) / 10,
            400 + compute_co2(TIMESTAMPS) / 10,
            "must move by at least 300 ppm",
        ),
        (np.full(288, 430.0), np.where(TIMESTAMPS == 3000, 3000.0, 430.0), "from 430 to 430"),
        (np.roll(compute_co2(TIMESTAMPS), 60), compute_co2(TIMESTAMPS), "did not follow"),
        (2000 - compute_co2(TIMESTAMPS), compute_co2(TIMESTAMPS), "did not follow"),
        (np.full(288, 400.1), compute_co2(TIMESTAMPS), "did not follow"),
        (compute_co2(TIMESTAMPS) / 2, compute_co2(TIMESTAMPS), "multiplied by 2"),
    ],
)
def test_insufficient_data_raises_error_with_cause(readings, reference, reason):
    with pytest.raises(UnstuffyError, match=reason) as error:
        fit_correction(Quantity.CO2, readings, reference)
    assert error.value.message.translate("de") != str(error.value)
