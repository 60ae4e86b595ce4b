from collections import Counter
from datetime import UTC, datetime, time, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unstuffy.physics.positions import ActuatorPositions
from unstuffy.planning.advice import PROMPT_ACTIONS, Action, Advice, Plan, VentilationMethod
from unstuffy.planning.preferences import QuietHours
from unstuffy.planning.rate_limiter import NotificationRateLimiter, RateLimiterState

MIDNIGHT = datetime(2031, 1, 6, tzinfo=UTC)
QUIET = QuietHours()
OPEN, CLOSE, NONE = Advice(Action.OPEN_WINDOW), Advice(Action.CLOSE_WINDOW), Advice()
KEEP = Advice(Action.KEEP_OPEN, plan=Plan(VentilationMethod.WINDOW, ActuatorPositions(window=1)))


def get_time(hours):
    return MIDNIGHT + timedelta(hours=hours)


def get_alert_hours(limiter, advice, start=0, end=24):
    return [
        step / 12
        for step in range(12 * start, 12 * end)
        if limiter.update(advice, get_time(step / 12), QUIET)
    ]


def test_ignored_prompts_back_off():
    assert get_alert_hours(NotificationRateLimiter(), OPEN) == [7, 9, 13, 21]


def test_followed_prompt_is_withdrawn_and_resets_back_off():
    limiter = NotificationRateLimiter()
    assert limiter.update(OPEN, get_time(9), QUIET)
    assert limiter.shown_action == "open_window"
    assert not limiter.update(KEEP, get_time(9.1), QUIET)
    assert limiter.shown_action is None
    assert limiter.update(OPEN, get_time(10), QUIET)


def test_no_prompt_if_absent_vacant_or_under_way():
    assert not NotificationRateLimiter().update(OPEN, get_time(9), QUIET, is_anyone_present=False)
    assert not NotificationRateLimiter().update(
        Advice(Action.OPEN_WINDOW, is_vacant=True), get_time(9), QUIET
    )
    assert not NotificationRateLimiter().update(
        Advice(Action.RUN_FAN, is_in_progress=True), get_time(9), QUIET
    )


def test_snooze_suppresses_prompts():
    limiter = NotificationRateLimiter()
    limiter.update(OPEN, get_time(9), QUIET)
    limiter.snooze(get_time(9), timedelta(minutes=30))
    assert limiter.shown_action is None
    assert get_alert_hours(limiter, OPEN, 9, 10) == [9.5]
    limiter.snooze_until_midnight(get_time(10))
    assert get_alert_hours(limiter, OPEN, 10, 32) == [31]


def test_reminder_is_exempt_from_limits_and_alerts_once():
    limiter = NotificationRateLimiter()
    limiter.snooze_until_midnight(get_time(0))
    assert get_alert_hours(limiter, CLOSE, 1, 4) == [1]
    assert get_alert_hours(limiter, Advice(Action.CLOSE_WINDOW, is_urgent=True), 4, 6) == [4, 5]
    limiter.update(NONE, get_time(6), QUIET)
    assert limiter.shown_action is None
    assert limiter.update(CLOSE, get_time(6.1), QUIET, is_anyone_present=False)
    limiter.update(KEEP, get_time(6.2), QUIET)
    assert not limiter.update(CLOSE, get_time(6.3), QUIET)


def test_quiet_hours_within_one_day_and_empty():
    assert get_time(13.5) in QuietHours(time(13), time(15))
    assert get_time(15) not in QuietHours(time(13), time(15))
    assert get_time(0) not in QuietHours(time(0), time(0))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from(Action), st.integers(1, 90), st.booleans()), min_size=40, max_size=120)
)
def test_prompts_respect_daily_limit_and_quiet_hours(events):
    limiter, now, daily_counts = NotificationRateLimiter(), MIDNIGHT, Counter()
    for action, minutes, snooze in events:
        now += timedelta(minutes=minutes)
        if limiter.update(Advice(action), now, QUIET) and action in PROMPT_ACTIONS:
            assert 7 <= now.hour < 22
            daily_counts[now.date()] += 1
        if snooze:
            limiter.snooze(now, timedelta(minutes=5))
    assert max(daily_counts.values(), default=0) <= 4


def restart(limiter):
    return NotificationRateLimiter(RateLimiterState.decode(limiter.export_state().to_dict()))


@pytest.mark.parametrize("hours_ahead", [1, 24, 3 * 8760])
@pytest.mark.parametrize("advice", [OPEN, CLOSE, Advice(Action.CLOSE_WINDOW, is_urgent=True)])
def test_alerts_resume_after_clock_was_ahead(advice, hours_ahead):
    limiter = NotificationRateLimiter()
    assert limiter.update(advice, get_time(9 + hours_ahead), QUIET)
    limiter = restart(limiter)
    assert limiter.update(advice, get_time(9), QUIET)
    assert not limiter.update(advice, get_time(9.1), QUIET)


@pytest.mark.parametrize("advice", [OPEN, CLOSE, Advice(Action.CLOSE_WINDOW, is_urgent=True)])
def test_small_clock_correction_repeats_nothing(advice):
    limiter = NotificationRateLimiter()
    limiter.update(advice, get_time(9), QUIET)
    assert not limiter.update(advice, get_time(8.9), QUIET)
    assert limiter.shown_action is advice.action


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    error_hours=st.sampled_from([-50 * 8760, -24, -6, 6, 24, 3 * 8760]),
    first_wrong_step=st.integers(0, 20),
    wrong_step_count=st.integers(1, 20),
)
def test_four_hour_snooze_ends_on_time_despite_wrong_clock(error_hours, first_wrong_step, wrong_step_count):
    if error_hours < 0:
        first_wrong_step += 1
    limiter, wrong_steps = (
        NotificationRateLimiter(),
        range(first_wrong_step, first_wrong_step + wrong_step_count),
    )
    snoozed_steps = []
    for step in range(12 * 30):
        now = get_time(9 + step / 12 + (error_hours if step in wrong_steps else 0))
        if step == 0:
            limiter.snooze(now, timedelta(hours=4))
        limiter = restart(limiter)
        limiter.follow_clock(now)
        if step >= wrong_steps.stop and limiter.is_snoozed(now):
            snoozed_steps.append(step)
    # The time between the last step before a jump and the first after it cannot be measured.
    assert snoozed_steps in (list(range(wrong_steps.stop, 48)), list(range(wrong_steps.stop, 49)))
