"""The Wells-Riley model and the risk tracker."""

import math
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unstuffy.core.room_config import RoomConfig, RoomType
from unstuffy.core.types import Estimate
from unstuffy.estimation.estimate import RoomEstimate
from unstuffy.physics.airflows import AirChangeRates
from unstuffy.physics.mass_balance import integrate_concentration
from unstuffy.physics.positions import ActuatorPositions
from unstuffy.pipeline.migrations import migrate_risk
from unstuffy.risk.assumptions import REQUIRED_CLEAN_AIR, Assumptions, Presets
from unstuffy.risk.estimate import Risk, RiskLevel
from unstuffy.risk.event import Event
from unstuffy.risk.tracker import RiskTracker, RiskTrackerState
from unstuffy.risk.wells_riley import compute_dose, step_quanta_ratio
from unstuffy.timeseries.frame import Frame

CLASSROOM_ASSUMPTIONS = Assumptions(
    quanta_per_hour=5, breathing_m3h=0.6, hours=6, deposition_rate=0, decay_rate=0
)
CONFIG = RoomConfig.from_defaults(RoomType.CLASSROOM, volume_m3=180)
START = datetime(2030, 1, 7, 8, tzinfo=UTC)
# Per-minute air change rates of six lessons, each followed by 15 minutes with open windows.
AIR_CHANGES = np.tile([0.5] * 45 + [8.0] * 15, 6)


def simulate_excess_co2(per_person_m3h):
    """Return the mean excess CO₂ in ppm for each minute of `AIR_CHANGES`."""
    ends = integrate_concentration(0.0, AIR_CHANGES, 25 * per_person_m3h * 1e6 / 180, 1 / 60)
    return (ends + np.append(0, ends[:-1])) / 2


def step_tracker(tracker, index, people, excess=800.0, air_changes=1.0, purifier=0.0, **frame):
    airflows = replace(AirChangeRates.from_defaults(CONFIG), purifier=Estimate(purifier, purifier, purifier))
    means = {} if excess is None else {"co2": 430 + excess}
    estimate = RoomEstimate(airflows, ActuatorPositions(purifier=1), 430, air_changes, 0.4, people)
    return tracker.step(Frame(START + timedelta(minutes=5 * index), means, **frame), estimate)


@pytest.mark.parametrize(
    ("loss", "expected_dose"), [(0, 0.04558529), (0.87, 0.03350385), (4.203, 0.01610737)]
)
@pytest.mark.parametrize("noise", [0, 15])
def test_dose_from_co2_series_matches_reference(loss, expected_dose, noise):
    ratio = total = 0.0
    for excess in simulate_excess_co2(0.01296) + np.random.default_rng(0).normal(0, noise, 360):
        ratio, dose = step_quanta_ratio(
            ratio,
            CLASSROOM_ASSUMPTIONS,
            180,
            excess_ppm=excess,
            generation_m3h=25 * 0.01296,
            purifier_rate=loss,
            hours=1 / 60,
        )
        total += dose
    assert total == pytest.approx(expected_dose, rel=0.005)


def test_accumulated_r_event_with_purifier_matches_reference():
    tracker = RiskTracker(CONFIG)
    tracker.set_presets(Presets(quanta_per_hour=5))
    for index, excess in enumerate(simulate_excess_co2(CONFIG.co2_per_person_m3h).reshape(-1, 5).mean(1)):
        risk = step_tracker(tracker, index, 25, excess, purifier=4.203 - 0.93)
        tracker.restore_state(RiskTrackerState.decode(tracker.export_state().to_dict()))
    assert risk.accumulated_r_event == pytest.approx(24 * -math.expm1(-0.01610737 * 0.51 / 0.6), rel=0.01)


events = st.builds(
    Event,
    st.floats(5, 5000),
    st.integers(1, 500),
    st.floats(0, 30),
    st.builds(
        Assumptions, st.floats(0, 1000), st.floats(0.2, 3), st.floats(0.01, 24), decay_rate=st.floats(0, 2)
    ),
    st.floats(0, 2000),
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(events, st.floats(0.01, 10))
def test_r_event_is_monotonic(event, increment):
    assert 0 <= event.r_event <= event.people - 1
    assert replace(event, air_changes=event.air_changes + increment).r_event <= event.r_event
    assert replace(event, cadr_m3h=event.cadr_m3h + increment).r_event <= event.r_event
    assert replace(event, people=event.people + 1).r_event >= event.r_event
    assert event.replace_assumptions(hours=event.assumptions.hours + increment).r_event >= event.r_event


def test_dose_without_losses_is_quadratic_in_time():
    assert compute_dose(CLASSROOM_ASSUMPTIONS, 180, 0) == pytest.approx(0.6 * 5 / 180 * 6**2 / 2)


def test_constant_schedules_match_closed_form():
    risk = Risk(0.0, CLASSROOM_ASSUMPTIONS, 180, people=25)
    plans = np.repeat([[2.87], [6.2033333]], 72, axis=1)
    assert risk.predict_r_event(plans) == pytest.approx([0.7748896, 0.3735564], rel=1e-6)
    assert not risk.predict_r_event(plans, people=np.ones(72)).any()


@pytest.mark.parametrize(
    ("people", "air_changes", "level"),
    [(0, 1, "none"), (1.3, 0.1, "none"), (25, 10, "low"), (25, 4, "elevated"), (25, 1, "high")],
)
def test_risk_level_follows_relative_dose(people, air_changes, level):
    risk = step_tracker(RiskTracker(CONFIG), 0, people, air_changes=air_changes)
    assert risk.level == level
    assert (risk.r_event == 0) == (risk.level is RiskLevel.NONE)


def test_purifier_counts_as_clean_air():
    risk = step_tracker(RiskTracker(CONFIG), 0, 25, air_changes=4, purifier=6)
    assert risk.clean_air_per_person == pytest.approx(REQUIRED_CLEAN_AIR[RoomType.CLASSROOM])
    assert risk.relative_dose == pytest.approx(1)


def test_occupant_count_corrects_overestimated_air_changes():
    estimated, counted = (
        step_tracker(RiskTracker(CONFIG), 0, 10, latest=latest) for latest in ({}, {"occupants": 10})
    )
    assert counted.r_event > 1.2 * estimated.r_event


def test_missing_or_virtual_co2_gives_no_risk():
    assert step_tracker(RiskTracker(CONFIG), 0, 25, excess=None) is None
    assert step_tracker(RiskTracker(CONFIG), 0, 25, estimated=frozenset({"co2"})) is None


def test_gap_makes_accumulated_r_event_unknown_until_vacancy():
    tracker = RiskTracker(CONFIG)
    before = [step_tracker(tracker, index, 25) for index in range(6)][-1].accumulated_r_event
    assert step_tracker(tracker, 6, 0).accumulated_r_event == before > 0
    assert step_tracker(tracker, 20, 25).accumulated_r_event is None
    assert [step_tracker(tracker, index, 0) for index in range(21, 28)][-1].accumulated_r_event == 0


@pytest.mark.parametrize("r_event", [0.25, None])
def test_version_1_state_is_migrated(r_event):
    state = RiskTrackerState.decode(migrate_risk({"occupancy": [900.0, 600.0, 1.5, 0.01, r_event]}))
    assert state == RiskTrackerState(
        last_step_time=900,
        last_occupied_time=600,
        quanta_ratio=1.5,
        accumulated_dose=0.01,
        accumulated_r_event=r_event,
    )
