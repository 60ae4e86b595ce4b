from dataclasses import replace

import pytest

from tests.engine.planning.harness import WINTER, AdvisorHarness
from unstuffy.core.room_config import RoomType
from unstuffy.physics.positions import ActuatorPositions
from unstuffy.planning.advice import Action


def test_advice_sequence_from_opening_to_closing():
    harness = AdvisorHarness({"co2": 1500, "window": 0, **WINTER})
    assert harness.step().action is Action.OPEN_WINDOW
    assert harness.update(window=1).action is Action.KEEP_OPEN
    assert harness.step(co2=900).action is Action.KEEP_OPEN
    advice = harness.step(co2=650)
    assert (advice.action, advice.is_urgent) == (Action.CLOSE_WINDOW, False)
    assert harness.update(window=0).action is Action.NONE


def start_airing_with_sensor_interval(steps):
    harness = AdvisorHarness({"co2": 1000, "window": 0, **WINTER})
    harness.held = frozenset({"co2"})
    for ppm in range(1000, 1060, 10):
        for _ in range(steps - 1):
            harness.step()
        advice = harness.step(co2=ppm)
    assert advice.action is Action.OPEN_WINDOW
    harness.update(window=1)
    return harness


def test_extrapolated_co2_ends_airing_before_slow_sensor_reports():
    harness = start_airing_with_sensor_interval(6)
    advice = harness.step(3)
    assert (advice.action, advice.is_ineffective) == (Action.CLOSE_WINDOW, False)
    assert "the meter has yet to show it" in advice.reason.translate()
    assert harness.update(window=0).action is Action.NONE
    assert harness.step(2).action is Action.NONE
    assert harness.step(co2=1040).action is Action.OPEN_WINDOW


def test_extrapolated_co2_survives_restart():
    harness = start_airing_with_sensor_interval(6)
    harness.step(3)
    harness.update(window=0)
    harness.restart()
    assert harness.step().action is Action.NONE


@pytest.mark.parametrize(("interval_steps", "silent_steps"), [(1, 3), (2, 4)])
def test_overdue_report_ends_extrapolation(interval_steps, silent_steps):
    harness = start_airing_with_sensor_interval(interval_steps)
    harness.step(silent_steps)
    assert (harness.context.co2, harness.context.is_co2_extrapolated) == (1050, False)


@pytest.mark.parametrize(
    ("changes", "expected_text", "urgent"),
    [
        ({"outdoor_pm25": 90}, "smoke", True),
        ({"pm25": 45}, "rose while the window was open", True),
        ({"rain": 1}, "raining", True),
        ({"temperature": 15.5}, "too cold", False),
        ({"co2": 500, "outdoor_temperature": -4}, "freezing", False),
    ],
)
def test_hazard_ends_airing_immediately(changes, expected_text, urgent):
    harness = AdvisorHarness({"co2": 1500, "window": 1, "pm25": 5, **WINTER})
    harness.step()
    advice = harness.update(**changes)
    assert (advice.action, advice.is_urgent) == (Action.CLOSE_WINDOW, urgent)
    assert expected_text in advice.reason.translate()


def test_suspected_smoke_forbids_window_for_one_hour():
    harness = AdvisorHarness({"co2": 1500, "window": 1, "pm25": 5})
    harness.step()
    harness.step(pm25=45)
    assert harness.step(11, window=0, pm25=20).action is Action.KEEP_CLOSED
    assert harness.step(2).action is Action.OPEN_WINDOW


def test_indoor_particles_with_clean_outdoor_air_keep_window_open():
    harness = AdvisorHarness({"co2": 600, "window": 1, "pm25": 5, "outdoor_pm25": 5})
    harness.step()
    assert harness.step(pm25=90).action is Action.KEEP_OPEN


def test_brief_airing_lasts_five_minutes():
    harness = AdvisorHarness({"co2": 3500, "window": 0, "outdoor_pm25": 50})
    harness.step()
    assert harness.update(window=1).action is Action.KEEP_OPEN
    assert harness.step(co2=3000).action is Action.CLOSE_WINDOW
    assert "wait a few minutes" in harness.update(window=0).reason.translate()
    assert [harness.step().action for _ in range(3)] == ["keep_closed", "keep_closed", "air_briefly"]


def test_frost_limits_airing_and_ignored_reminder_becomes_urgent():
    harness = AdvisorHarness({"co2": 1500, "window": 0.15, "outdoor_temperature": -10})
    assert harness.step(3).action is Action.KEEP_OPEN
    reminders = [harness.step() for _ in range(3)]
    assert {advice.action for advice in reminders} == {Action.CLOSE_WINDOW}
    assert [advice.is_urgent for advice in reminders] == [False, False, True]


def test_indoor_particles_may_rise_at_start_of_airing():
    harness = AdvisorHarness({"pm25": 5, "window": 0})
    harness.step()
    assert harness.step(pm25=200).action is Action.OPEN_WINDOW
    harness.update(window=1)
    assert harness.step(3, pm25=320).action is Action.KEEP_OPEN
    assert "unless the dust is from indoors" in harness.step().reason.translate()


def test_outdoor_pm25_below_threshold_is_no_hazard():
    harness = AdvisorHarness({"co2": 1500, "window": 1, "pm25": 5, "outdoor_pm25": 30})
    harness.step()
    assert harness.step(pm25=28).action is Action.KEEP_OPEN


def test_lost_co2_is_not_reported_as_aired():
    harness = AdvisorHarness({"co2": 1500, "window": 1, **WINTER})
    harness.step()
    assert harness.step(co2=None).reason.translate() == "CO₂ is not known: close the window."


def test_without_outdoor_temperature_reminder_waits_for_heat_loss():
    harness = AdvisorHarness({"co2": 500, "window": 1, "temperature": 22})
    assert harness.step(24).action is Action.NONE
    assert harness.step(temperature=19).action is Action.CLOSE_WINDOW


@pytest.mark.parametrize("readings", [{"co2": 1500}, {"temperature": 21, "humidity": 80}])
def test_ineffective_airing_is_detected(readings):
    harness = AdvisorHarness({"window": 0.15, **readings})
    assert not harness.step(3).is_ineffective
    assert "not working: open the window wide" in harness.step().reason.translate()


@pytest.mark.parametrize(("outdoors", "minutes"), [(10, 30), (2, 15)])
def test_heating_season_limits_airing_below_co2_limit(outdoors, minutes):
    harness = AdvisorHarness({"co2": 1500, "window": 1, "temperature": 21, "outdoor_temperature": outdoors})
    harness.step()
    assert harness.step(minutes // 5 - 1, co2=850).action is Action.KEEP_OPEN
    assert "gain little" in harness.step().reason.translate()


@pytest.mark.parametrize(
    ("readings", "expected_text"),
    [
        (WINTER, "aired: close"),
        ({**WINTER, "humidity": 25, "outdoor_humidity": 30}, "drying"),
        ({"temperature": 22, "outdoor_temperature": 20}, "may stay open"),
        ({"temperature": 25, "outdoor_temperature": 33}, "hotter outside"),
        ({"temperature": 22, "humidity": 68, "outdoor_temperature": 22, "outdoor_humidity": 95}, "damper"),
    ],
)
def test_reason_for_unneeded_opening(readings, expected_text):
    harness = AdvisorHarness({"co2": 500, "window": 1, **readings})
    assert harness.step(2).action is Action.NONE
    assert expected_text in harness.step().reason.translate()


def test_bedroom_gets_no_reminder_at_night():
    harness = AdvisorHarness(
        {"co2": 1200, "window": 0.15, "temperature": 18, "outdoor_temperature": 6}, RoomType.BEDROOM, 22
    )
    actions = {harness.step(co2=co2).action for co2 in [1200, 900, 800] + [700] * 60}
    assert Action.CLOSE_WINDOW not in actions


@pytest.mark.parametrize(("hour", "action"), [(21, Action.CLOSE_WINDOW), (23, Action.NONE)])
def test_short_bedroom_airing_gets_reminder_only_before_quiet_hours(hour, action):
    harness = AdvisorHarness({"co2": 1200, "window": 0, **WINTER}, RoomType.BEDROOM, hour)
    assert harness.step().minutes
    harness.update(window=1)
    assert harness.step(3, co2=650).action is action
    assert harness.step(6).reason.translate() == "The air is fine."


@pytest.mark.parametrize(("percent", "steps"), [(70, 25), (85, 3)])
def test_remaining_dampness_delays_next_airing_unless_it_rises(percent, steps):
    harness = AdvisorHarness(
        {"window": 1, "humidity": 70, "temperature": 21, "outdoor_temperature": 12, "outdoor_humidity": 88}
    )
    assert harness.step(7).action is Action.CLOSE_WINDOW
    harness.update(window=0)
    assert harness.step(steps - 2, humidity=percent).action is Action.KEEP_CLOSED
    assert harness.step(2).action is Action.OPEN_WINDOW


def test_reported_opening_starts_timer():
    harness = AdvisorHarness({"co2": 1500})
    minutes = harness.step().minutes
    harness.advisor.report_window_opened()
    assert harness.update().minutes == minutes
    assert harness.step(minutes // 5 - 1, co2=1050).minutes == 5
    assert "time is up" in harness.step().reason.translate()
    assert harness.step(2).action is Action.CLOSE_WINDOW
    assert harness.step().action is Action.OPEN_WINDOW


def test_timer_ends_at_target_co2_or_reported_closing():
    harness = AdvisorHarness({"co2": 1500})
    harness.step()
    harness.advisor.report_window_opened(60)
    harness.update()
    assert harness.step(3).is_ineffective
    assert harness.step(co2=600).action is Action.CLOSE_WINDOW
    harness.advisor.report_window_closed()
    assert harness.update().action is Action.NONE


def test_opening_is_inferred_from_falling_co2():
    harness = AdvisorHarness({"co2": 1600})
    harness.step(3)
    harness.estimate = replace(harness.estimate, positions=ActuatorPositions(window=1))
    assert harness.step().action is Action.OPEN_WINDOW
    actions = [harness.step(co2=co2).action for co2 in (1200, 900, 650, 550, 500, 480)]
    assert actions == ["keep_open"] * 2 + ["close_window"] * 3 + ["none"]


def test_restart_preserves_advice():
    series = [
        {"co2": 1300},
        {"window": 1},
        {"co2": 950},
        {"co2": 800, "outdoor_pm25": 70},
        {"outdoor_pm25": None},
    ]
    continuous, restarted = (AdvisorHarness({"co2": 900, "window": 0, "outdoor_pm25": 5}) for _ in range(2))
    for changes in series:
        restarted.restart()
        assert restarted.step(**changes) == continuous.step(**changes)


SUMMER_NIGHT = {"co2": 600, "temperature": 28, "outdoor_temperature": 20}


def test_cooling_opening_has_no_timer():
    harness = AdvisorHarness(SUMMER_NIGHT, hour=21)
    assert (harness.step().action, harness.step().minutes) == (Action.OPEN_WINDOW, None)
    harness.advisor.report_window_opened()
    assert {harness.step().action for _ in range(12 * 10)} == {Action.KEEP_OPEN}
    assert "hotter outside" in harness.step(outdoor_temperature=31).reason.translate()
    assert harness.step(6).action is Action.NONE


def start_reported_cooling():
    harness = AdvisorHarness(SUMMER_NIGHT, hour=21)
    harness.step()
    harness.advisor.report_window_opened()
    harness.step()
    return harness


def start_inferred_cooling():
    harness = AdvisorHarness(SUMMER_NIGHT | {"co2": 900}, hour=21)
    harness.step(3)
    harness.estimate = replace(harness.estimate, positions=ActuatorPositions(window=1))
    harness.step(co2=650)
    harness.estimate = replace(harness.estimate, positions=ActuatorPositions())
    return harness


@pytest.mark.parametrize("start_cooling", [start_reported_cooling, start_inferred_cooling])
def test_cooling_opening_survives_constant_co2_and_restart_until_timeout(start_cooling):
    harness = start_cooling()
    assert {harness.step(co2=480).action for _ in range(12 * 10)} == {Action.KEEP_OPEN}
    harness.restart()
    assert harness.step().action is Action.KEEP_OPEN
    assert harness.step(12 * 7).action is Action.OPEN_WINDOW


@pytest.mark.parametrize("start_cooling", [start_reported_cooling, start_inferred_cooling])
def test_cooling_opening_ends_when_co2_exceeds_limit(start_cooling):
    harness = start_cooling()
    assert [harness.step(3, co2=co2).action for co2 in (700, 900, 1100)] == ["keep_open"] * 2 + [
        "open_window"
    ]


def test_contradicted_opening_still_gets_rain_warning():
    harness = start_reported_cooling()
    assert harness.step(3, co2=1100).action is Action.OPEN_WINDOW
    advice = harness.step(rain=1)
    assert (advice.action, advice.is_urgent) == (Action.CLOSE_WINDOW, True)


def test_ineffective_untimed_opening_is_advised_again():
    harness = AdvisorHarness(SUMMER_NIGHT | {"co2": 1500}, hour=21)
    harness.step()
    harness.advisor.report_window_opened()
    assert harness.step(4).is_ineffective
    assert harness.step(3).action is Action.OPEN_WINDOW


def test_second_report_restarts_timer():
    harness = AdvisorHarness({"co2": 1500})
    harness.step()
    harness.advisor.report_window_opened(60)
    assert harness.step(4).is_ineffective
    harness.advisor.report_window_opened()
    assert "time is up" in harness.step(3, co2=1100).reason.translate()


def test_late_humidity_rise_does_not_mark_airing_ineffective():
    harness = AdvisorHarness({"window": 1, "humidity": 50, "temperature": 22, "outdoor_temperature": 18})
    harness.step(24)
    advice = harness.step(humidity=90)
    assert (advice.action, advice.is_ineffective) == (Action.KEEP_OPEN, False)


def test_advice_is_stable_at_equal_indoor_and_outdoor_humidity():
    harness = AdvisorHarness(
        {"humidity": 70, "temperature": 24, "outdoor_temperature": 24, "outdoor_humidity": 70}
    )
    assert {harness.step(3, outdoor_humidity=percent).action for percent in (69, 71) * 3} == {Action.NONE}
    assert {harness.step(3, outdoor_humidity=percent).action for percent in (75, 71) * 3} == {
        Action.KEEP_CLOSED
    }


def test_hot_outdoor_air_raises_damp_threshold():
    harness = AdvisorHarness(
        {"humidity": 70, "temperature": 27, "outdoor_temperature": 32, "outdoor_humidity": 35}
    )
    advice = harness.step()
    assert (advice.action, advice.reason.translate()) == (
        Action.NONE,
        "The air is humid, and otherwise fine.",
    )
    assert harness.step(3, humidity=85).action is Action.OPEN_WINDOW


@pytest.mark.parametrize(
    ("quantity", "values"), [("outdoor_temperature", (27.9, 28.1)), ("temperature", (23.9, 24.1))]
)
def test_advice_is_stable_at_overheating_threshold(quantity, values):
    harness = AdvisorHarness(
        {"window": 0, "humidity": 72, "temperature": 27, "outdoor_temperature": 28, "outdoor_humidity": 30}
    )
    assert {harness.step(3, **{quantity: value}).action for value in values * 3} == {Action.NONE}
