from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from unstuffy.planning.setpoints.rate_limiting import ActuatorRateLimiter, ActuatorTiming, select_level
from unstuffy.planning.setpoints.setpoint_range import FORBIDDEN, SetpointBasis, SetpointRange

THREE_SPEEDS, ON_OFF = (0, 0.33, 0.66, 1), (0, 1)
from_level = SetpointRange.from_level


class RateLimitedFan:
    """A fan that takes each allowed level at once."""

    def __init__(self, levels=THREE_SPEEDS):
        self.levels, self.level, self.limiter = levels, 0, ActuatorRateLimiter()

    def update(self, minute, setpoint):
        target = select_level(setpoint, self.level, self.levels)
        if target is not None and (
            limiter := self.limiter.limit_change(
                1e9 + 60 * minute, setpoint, self.level, target, self.levels, ActuatorTiming()
            )
        ):
            self.level, self.limiter = target, limiter
        return self.level


def test_increase_is_immediate_and_decrease_waits_for_minimum_run_time():
    fan = RateLimitedFan()
    assert fan.update(0, from_level(0.2)) == 0.33
    assert fan.update(1, from_level(0.7)) == 1
    assert fan.update(10, from_level(0)) == 1
    assert fan.update(11, from_level(0)) == 0
    assert fan.update(12, from_level(1)) == 0
    assert fan.update(15, from_level(1)) == 1


def test_small_increase_is_delayed():
    fan = RateLimitedFan([step / 10 for step in range(11)])
    assert fan.update(0, from_level(0.2)) == 0.2
    assert fan.update(1, from_level(0.3)) == 0.2
    assert fan.update(4, from_level(0.3)) == 0.3


def test_level_within_range_is_kept():
    fan = RateLimitedFan()
    fan.update(0, from_level(0.6))
    assert fan.update(30, SetpointRange(minimum=0.1, target=0.3, maximum=0.7)) == 0.66
    assert fan.update(35, SetpointRange(minimum=0.1, target=0.3, maximum=0.5)) == 0.33


def test_on_off_fan_stops_when_off_is_sustainable():
    fan = RateLimitedFan(ON_OFF)
    assert fan.update(0, from_level(0.3)) == 1
    assert fan.update(20, SetpointRange(0, maximum=0.8, target=0.6, sustainable=0.2)) == 1
    assert fan.update(25, SetpointRange(0, maximum=0.8, target=0.6, sustainable=0)) == 0


def test_limits_and_overrides_are_not_delayed():
    fan = RateLimitedFan()
    fan.update(0, from_level(1))
    assert fan.update(1, from_level(1, limit=0.5)) == 0.33
    assert fan.update(2, FORBIDDEN) == 0
    assert fan.update(3, from_level(0.66, basis=SetpointBasis.OVERRIDE)) == 0.66
    assert RateLimitedFan(ON_OFF).update(0, from_level(1, limit=0.5)) == 1


def test_unknown_mode_is_kept_if_no_known_level_is_fast_enough():
    assert select_level(from_level(1), None, (0, 0.15)) is None
    assert select_level(from_level(1), None, THREE_SPEEDS) == 1
    assert select_level(from_level(0), None, (0, 0.15)) == 0


def test_combined_range_has_highest_level_and_lowest_limit():
    combined = SetpointRange.combine(
        [from_level(0.3, limit=0.6), from_level(0.9, basis=SetpointBasis.HYSTERESIS)]
    )
    expected = from_level(0.9, limit=0.6, basis=SetpointBasis.HYSTERESIS)
    assert replace(combined, should_start=None, should_stay_on=None) == expected
    combined = SetpointRange.combine(
        [from_level(0.0), SetpointRange(should_start=False, should_stay_on=True)]
    )
    assert (combined.should_run(is_on=False), combined.should_run(is_on=True)) == (False, True)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(st.lists(st.floats(0, 1), min_size=4, max_size=4), max_size=40),
    st.sampled_from([THREE_SPEEDS, ON_OFF]),
)
def test_no_decrease_within_minimum_run_time(ranges, levels):
    fan, last_change_minute = RateLimitedFan(levels), -99
    for minute, values in enumerate(ranges):
        minimum, sustainable, target, maximum = sorted(values)
        previous = fan.level
        if fan.update(minute, SetpointRange(minimum, maximum, target, sustainable)) != previous:
            assert fan.level > previous or minute - last_change_minute >= 10
            last_change_minute = minute
