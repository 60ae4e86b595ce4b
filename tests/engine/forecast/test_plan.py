from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unstuffy.core.errors import UnstuffyError
from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomConfig, RoomType
from unstuffy.core.types import Estimate
from unstuffy.forecast.plan import ScheduleSegment, simulate_schedule
from unstuffy.pipeline.room import Room
from unstuffy.timeseries.frame import Frame

CONFIG = RoomConfig.from_defaults(RoomType.OFFICE, frozenset({Quantity.CO2, Quantity.FAN}), volume_m3=200)
NOW = datetime(2031, 1, 6, 9, tzinfo=UTC)
STATE = Room(CONFIG).step(Frame(NOW, {"co2": 440.44}, {"co2": 440.44}))


def simulate(plan, config, state):
    return simulate_schedule(plan, config, state.frame, state.measured, state.estimate, state.forecast)


def create_state(co2=440.44, **rates):
    airflows = replace(STATE.estimate.airflows, **rates)
    return replace(
        STATE,
        frame=Frame(NOW, {"co2": co2}),
        estimate=replace(STATE.estimate, airflows=airflows, baseline_ppm=440.44),
    )


def test_closed_room_matches_caimira_reference():
    people = 5 * 0.51 * 0.042 / CONFIG.co2_per_person_m3h
    trajectory = simulate(
        [ScheduleSegment(240, people)], CONFIG, create_state(closed=Estimate(0.25, 0.2, 0.3))
    )
    np.testing.assert_allclose(trajectory.co2[11::12], [914.2487, 1283.2513, 1570.6308, 1794.4422], rtol=1e-6)
    assert (trajectory.low < trajectory.co2).all()
    assert (trajectory.co2 < trajectory.high).all()


def test_omitted_fields_carry_over_and_segments_may_split_steps():
    trajectory = simulate(
        [
            ScheduleSegment(5),
            ScheduleSegment(2.5, people=4),
            ScheduleSegment(2.5, window=1),
            ScheduleSegment(6, people=0),
        ],
        CONFIG,
        STATE,
    )
    closed, half, opened, last = trajectory.air_changes
    assert (half, last) == (pytest.approx((closed + opened) / 2), opened)
    assert trajectory.generation_m3h.tolist() == [
        STATE.forecast.generation_m3h[0],
        4 * CONFIG.co2_per_person_m3h,
        0,
        0,
    ]


def test_window_opened_since_last_step_is_used():
    just_opened = replace(STATE, frame=Frame(NOW, {"co2": 900}, {"window": 1.0}))
    assert (
        simulate([ScheduleSegment(5)], CONFIG, just_opened).air_changes
        == simulate([ScheduleSegment(5, window=1)], CONFIG, STATE).air_changes
    )


FRACTIONS = st.floats(0, 1)
SCHEDULES = st.lists(
    st.builds(ScheduleSegment, st.integers(1, 120), st.floats(0, 50), FRACTIONS, FRACTIONS, FRACTIONS),
    min_size=1,
    max_size=6,
)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(
    SCHEDULES,
    st.floats(300, 5000),
    st.sampled_from(["people", "window", "door", "fan"]),
    FRACTIONS,
    st.data(),
)
def test_co2_is_monotonic_in_ventilation_and_occupancy(plan, co2, name, increment, data):
    # Learned rates need not increase with the position.
    unordered_state = create_state(
        co2, tilted=Estimate(9, 8, 10), fan=tuple(Estimate.within_factor(rate, 2) for rate in (2, 1, 3))
    )
    index = data.draw(st.integers(0, len(plan) - 1))
    raised = getattr(plan[index], name) + increment
    changed_plan = [*plan]
    changed_plan[index] = replace(plan[index], **{name: raised if name == "people" else min(raised, 1)})
    change = simulate(changed_plan, CONFIG, unordered_state).co2 - simulate(plan, CONFIG, unordered_state).co2
    assert ((change if name == "people" else -change) >= -1e-6).all()


@pytest.mark.parametrize(
    ("plan", "config", "state", "reason"),
    [
        ([ScheduleSegment(400), ScheduleSegment(400)], CONFIG, STATE, "12 hours, not 800 minutes"),
        ([], CONFIG, STATE, "not 0 minutes"),
        ([ScheduleSegment(5, fan=1)], replace(CONFIG, ventilator=None), STATE, "no fan"),
        ([ScheduleSegment(5, window=1)], replace(CONFIG, window_area_m2=0), STATE, "no window"),
        ([ScheduleSegment(5)], CONFIG, replace(STATE, forecast=None), "no CO₂"),
    ],
)
def test_invalid_schedule_is_rejected(plan, config, state, reason):
    with pytest.raises(UnstuffyError, match=reason):
        simulate(plan, config, state)
