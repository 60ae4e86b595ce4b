import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unstuffy.core.room_config import RoomConfig, RoomType
from unstuffy.core.types import Estimate
from unstuffy.estimation.estimate import RoomEstimate
from unstuffy.forecast.ensemble import Ensemble
from unstuffy.forecast.forecast import HORIZONS, compute_warning_curve, find_minutes_to_limit
from unstuffy.forecast.forecaster import Forecaster, ForecasterState
from unstuffy.forecast.generation import Booking
from unstuffy.inference.network import force_numpy_executor
from unstuffy.physics.airflows import AirChangeRates
from unstuffy.physics.positions import ActuatorPositions
from unstuffy.timeseries.frame import Frame
from unstuffy.timeseries.history import History

MONDAY = datetime(2031, 1, 6, tzinfo=UTC)
CONFIG = RoomConfig.from_defaults(RoomType.OFFICE)
RATES = replace(AirChangeRates.from_defaults(CONFIG), closed=Estimate.within_factor(1.0, 2))
TWO_PEOPLE_M3H = 2 * CONFIG.co2_per_person_m3h


class Office:
    """A room of 50 m³ with one air change per hour. The forecaster gets the true room estimate."""

    def __init__(self, start=MONDAY, zone=UTC):
        self.history = History()
        self.forecaster = Forecaster(CONFIG, self.history)
        self.time, self.zone, self.co2 = start, zone, 430.0
        self.rng = np.random.default_rng(0)

    def step(self, co2, generation=0.0, is_faulty=False, estimate=None, window=0.0, **covariates):
        self.time += timedelta(minutes=5)
        values = covariates if co2 is None else {"co2": co2, **covariates}
        measured = Frame(self.time.astimezone(self.zone), values, values, frozenset(values))
        trusted = measured.drop_quantities(["co2"] if is_faulty else [])
        self.history.append(trusted)
        frame = trusted.with_estimates({"co2": estimate} if estimate else {})
        room_estimate = RoomEstimate(RATES, ActuatorPositions(window), 430.0, 1.0, generation)
        return self.forecaster.step(frame, measured, room_estimate)

    def simulate(self, hours, occupied_hours=(9, 17)):
        """Return each step's reading and forecast, with two occupants on weekdays."""
        results = []
        for _ in range(round(12 * hours)):
            local = self.time.astimezone(self.zone)
            generation = TWO_PEOPLE_M3H * (
                local.weekday() < 5 and occupied_hours[0] <= local.hour < occupied_hours[1]
            )
            steady_state = 430 + generation * 1e6 / 50
            self.co2 = steady_state + (self.co2 - steady_state) * np.exp(-1 / 12)
            reading = round(self.co2 + self.rng.normal(0, 6))
            results.append((reading, self.step(reading, generation)))
        return results

    def clone(self):
        clone = Office(self.time, self.zone)
        clone.history.restore_state(self.history.export_state())
        clone.forecaster.restore_state(ForecasterState.decode(self.forecaster.export_state().to_dict()))
        clone.co2 = self.co2
        return clone


def concatenate_curves(forecast):
    return np.concatenate([forecast.median, forecast.low, forecast.high, forecast.generation_m3h])


@pytest.fixture(scope="module")
def thursday_morning():
    office = Office()
    return office, office.simulate(3 * 24 + 8)


@pytest.fixture
def office(thursday_morning):
    return thursday_morning[0].clone()


def test_forecast_beats_no_change_and_reports_its_metrics(thursday_morning):
    readings, forecasts = zip(*thursday_morning[1], strict=True)
    observed = np.array(readings[12:])
    error = np.abs([f.median[11] for f in forecasts[:-12]] - observed).mean()
    no_change = np.abs(readings[:-12] - observed).mean()
    coverage = np.mean([f.low[11] <= co2 <= f.high[11] for f, co2 in zip(forecasts, observed, strict=False)])
    metrics = forecasts[-1].metrics
    assert error < 0.5 * no_change
    assert 0.7 < coverage < 0.95
    assert forecasts[20].metrics is None
    assert metrics.error_ppm == pytest.approx(error, rel=0.15)
    assert metrics.no_change_error_ppm == pytest.approx(no_change, rel=0.1)
    assert metrics.coverage == pytest.approx(coverage, abs=0.04)


def test_forecast_anticipates_typical_occupancy(thursday_morning):
    reading, forecast = thursday_morning[1][-1]
    assert reading < 450
    assert forecast.median[-1] > 650
    noon_m3h, evening_m3h = forecast.generation_m3h[[4 * 12, 11 * 12]]
    assert noon_m3h == pytest.approx(TWO_PEOPLE_M3H, rel=0.15)
    assert evening_m3h < 0.1 * TWO_PEOPLE_M3H


def test_base_models_agree_with_closed_form_solution(office):
    office.simulate(2)
    predictions = office.forecaster.member_predictions
    steady_state = 430 + TWO_PEOPLE_M3H * 1e6 / 50
    observed = steady_state + (office.co2 - steady_state) * np.exp(-HORIZONS / 12)
    for name, ppm in {"Mass balance": 15, "Earlier days": 15, "KNN": 40}.items():
        np.testing.assert_allclose(predictions[name], observed, atol=ppm, err_msg=name)
    assert (abs(predictions["LSTM"] - observed) < abs(office.co2 - observed) / 2).all()


def test_daily_mean_follows_local_time_across_dst():
    berlin = ZoneInfo("Europe/Berlin")
    office = Office(datetime(2031, 3, 28, tzinfo=UTC), berlin)
    while (local := office.time.astimezone(berlin)) < datetime(2031, 3, 30, 8, tzinfo=berlin):
        office.step(500 + 300 * (local.hour == 9))
    assert office.forecaster.member_predictions["Earlier days"].round().tolist() == [500] * 5 + [800] * 2


def test_restored_state_gives_same_forecasts():
    office = Office()
    office.simulate(11.25)
    clone = office.clone()
    stored = json.dumps(
        office.forecaster.export_state().to_dict(), default=lambda array: "x" * array.nbytes, allow_nan=False
    )
    assert len(stored) < 30_000
    for co2 in range(1100, 700, -10):
        expected, actual = office.step(co2), clone.step(co2)
        np.testing.assert_allclose(concatenate_curves(actual), concatenate_curves(expected), rtol=1e-6)


@pytest.mark.parametrize("jump_minutes", [10, 115, 24 * 60, 10 * 365 * 24 * 60])
def test_state_from_a_later_time_is_usable(jump_minutes):
    future = Office()
    future.step(500)
    # The gap moves the refresh of the statistics to the end of a two-hour period.
    future.time = MONDAY + timedelta(hours=3, minutes=50)
    future.step(5000)
    start = future.time - timedelta(minutes=jump_minutes + 5)
    restored, fresh = Office(start), Office(start)
    restored.forecaster.restore_state(future.forecaster.export_state())
    for co2 in range(500, 900, 10):
        actual, expected = restored.step(co2), fresh.step(co2)
        np.testing.assert_array_equal(concatenate_curves(actual), concatenate_curves(expected))
    assert actual.metrics == expected.metrics


def test_numpy_executor_gives_same_forecasts(office):
    clone = office.clone()
    with force_numpy_executor():
        medians = [forecast.median for _, forecast in office.simulate(3)]
    np.testing.assert_allclose(medians, [forecast.median for _, forecast in clone.simulate(3)], rtol=1e-5)


def test_faulty_reading_gives_forecast_without_learning(office):
    clone, metrics = office.clone(), office.step(440).metrics
    clone.step(440)
    for co2 in range(480, 900, 40):
        untrusted, trusted = office.step(co2, is_faulty=True), clone.step(co2)
    assert untrusted.is_unreliable
    assert not trusted.is_unreliable
    assert untrusted.metrics == metrics != trusted.metrics
    np.testing.assert_allclose(untrusted.median, trusted.median, rtol=0.02)


def test_estimated_co2_adds_no_trend_and_widens_interval(office):
    assert office.step(None) is None
    forecast = office.step(None, estimate=700)
    assert forecast.is_unreliable
    assert forecast.median[0] == pytest.approx(700, abs=25)
    assert forecast.high[0] - forecast.low[0] > 80


def test_occupant_count_predicts_rise_before_co2_changes():
    def forecast_half_hour(people):
        office = Office()
        for step in range(700):
            occupant_count = 3 * (step % 67 > 45)
            office.co2 += 20 * occupant_count - (office.co2 - 430) / 6
            office.step(round(office.co2 + office.rng.normal(0, 4)), occupants=occupant_count)
        return office.step(round(office.co2), occupants=people).median[5]

    assert forecast_half_hour(3) > forecast_half_hour(0) + 30


def test_bookings_override_typical_occupancy(office):
    cancelled, outdated, now = office.clone(), office.clone(), office.time.timestamp()
    typical = office.clone().step(430)
    office.forecaster.booking_model.set_bookings(
        [Booking(now + 1800, now + 7200, 10), Booking(now + 36000, now + 39600)], now
    )
    cancelled.forecaster.booking_model.set_bookings([], now)
    outdated.forecaster.booking_model.set_bookings([], now - 86400)
    meeting = office.step(430)
    assert meeting.median[2] == pytest.approx(typical.median[2], abs=1)
    assert meeting.median[11] > 1200
    assert 20 < meeting.minutes_to_limit < 50
    assert meeting.generation_m3h[125] == pytest.approx(TWO_PEOPLE_M3H, rel=0.01)
    assert cancelled.step(430).generation_m3h[72] < 0.05 * TWO_PEOPLE_M3H
    np.testing.assert_array_equal(outdated.step(430).generation_m3h, typical.generation_m3h)


def test_generation_rate_of_bookings_is_learned():
    office, now = Office(), MONDAY.timestamp()
    office.forecaster.booking_model.set_bookings([Booking(now, now + 86400)], now)
    for _ in range(120):
        forecast = office.step(1000, generation=3 * TWO_PEOPLE_M3H)
    assert forecast.generation_m3h[-1] == pytest.approx(3 * TWO_PEOPLE_M3H, rel=0.05)


def test_open_window_does_not_inflate_generation_rate(office):
    office.simulate(4)
    forecast = office.step(800, TWO_PEOPLE_M3H, window=1.0)
    assert forecast.generation_m3h.max() < 1.2 * TWO_PEOPLE_M3H


@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    st.lists(
        st.tuples(st.floats(50, 40_000), st.sampled_from([0, 0, 1, 30, 9000]), st.booleans()), max_size=12
    )
)
def test_quantiles_are_ordered_and_finite_for_any_readings(readings):
    office = Office()
    for co2, skipped_steps, is_faulty in readings:
        office.time += timedelta(minutes=5 * skipped_steps)
        forecast = office.step(co2, is_faulty=is_faulty, temperature=21.0, power=co2)
        assert (np.diff([0 * forecast.low, forecast.low, forecast.median, forecast.high], axis=0) >= 0).all()
        assert (np.asarray_chkfinite(forecast.generation_m3h) >= 0).all()


def test_constant_reading_gives_constant_forecast():
    office = Office()
    forecasts = [office.step(400) for _ in range(400)]
    np.testing.assert_allclose(forecasts[-1].median, 400, atol=5)


def test_ensemble_weights_informative_member_and_calibrates_interval():
    ensemble, rng = Ensemble(np.zeros(2)), np.random.default_rng(0)
    disturbances = rng.normal(0, 30, 4100)
    co2, margins, coverage = 600 + disturbances + rng.normal(0, 30, 4100), np.full((2, 7), 25.0), []
    for step in range(100, 4000):
        ensemble.score(step, co2[step], scale_ppm=30)
        primary = np.full(7, 600 - co2[step])
        quantiles = ensemble.combine(
            co2[step],
            primary,
            margins,
            primary + np.array([disturbances[step + HORIZONS], rng.normal(0, 30, 7)]),
            step,
        )
        coverage.append(quantiles[0, 4] <= co2[step + 12] <= quantiles[2, 4])
        ensemble.fit_weights()
    informative, uninformative = (
        ensemble.combine(0, np.zeros(7), margins, np.outer(member, [1] * 7), None)[1] for member in np.eye(2)
    )
    assert (informative > 0.3).all()
    assert (abs(uninformative) < 0.05).all()
    assert np.mean(coverage[:100]) < 0.6
    assert np.mean(coverage[-1500:]) == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize(("co2", "minutes"), [(1000, 0), (950, 12.5), (990, 2.5), (500, None)])
def test_minutes_to_limit_are_interpolated(co2, minutes):
    assert find_minutes_to_limit(co2, co2 + 20.0 * np.arange(1, 25), 1000) == minutes


def test_trend_warning_is_capped_by_interval():
    median = np.full(24, 900.0)
    assert find_minutes_to_limit(
        900, compute_warning_curve(900, 825, median, median + 200), 1000
    ) == pytest.approx(20)
    assert find_minutes_to_limit(900, compute_warning_curve(900, 825, median, median + 50), 1000) is None
    assert find_minutes_to_limit(900, compute_warning_curve(900, 900, median, median + 200), 1000) is None
