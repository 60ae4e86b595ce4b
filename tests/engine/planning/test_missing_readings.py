import pytest

from tests.engine.planning.harness import WINTER, AdvisorHarness
from unstuffy.planning.advice import Action, Hazard


@pytest.mark.parametrize("quantity", ["co2", "pm25", "humidity"])
@pytest.mark.parametrize("other_readings", [{}, WINTER, {"window": 0, "fan": 1, "voc": 100}])
def test_action_is_unknown_while_only_air_reading_is_missing(quantity, other_readings):
    value = {"co2": 1500, "pm25": 5, "humidity": 45}[quantity]
    harness = AdvisorHarness({quantity: value, **other_readings})
    initial_action = harness.step().action
    assert initial_action is not None

    advice = harness.update(**{quantity: None})
    assert advice.action is None
    assert advice.reason.translate() == "There are no readings to judge the air by."
    harness.restart()
    assert harness.step().action is None
    assert harness.update(**{quantity: value}).action is initial_action


@pytest.mark.parametrize(
    ("readings", "expected_action", "is_urgent"),
    [
        ({"window": 1, "rain": 1}, Action.CLOSE_WINDOW, True),
        ({"window": 1, "wind_speed": 20}, Action.CLOSE_WINDOW, True),
        ({"window": 1, "outdoor_temperature": -5}, Action.CLOSE_WINDOW, True),
        ({"fan": 1, "outdoor_pm25": 120}, Action.STOP_FAN, True),
        ({"window": 0, "outdoor_pm25": 120}, Action.KEEP_CLOSED, False),
    ],
)
def test_hazard_warnings_need_no_air_readings(readings, expected_action, is_urgent):
    advice = AdvisorHarness({"co2": None, **readings}).step(3)
    assert (advice.action, advice.is_urgent) == (expected_action, is_urgent)


@pytest.mark.parametrize("other_readings", [{"humidity": 45}, {"pm25": 5}])
def test_action_is_unknown_while_co2_is_missing_and_other_readings_are_fine(other_readings):
    harness = AdvisorHarness({"co2": 1500, **other_readings})
    assert harness.step().action is Action.OPEN_WINDOW
    assert harness.step(4, co2=None).action is None
    assert harness.step(4, co2=500).action is Action.NONE


def test_lost_humidity_sensor_does_not_end_airing_as_successful():
    harness = AdvisorHarness({"humidity": 85, **WINTER})
    harness.step()
    harness.advisor.report_window_opened(15)
    harness.update()
    assert harness.step(humidity=None).action is Action.KEEP_OPEN

    harness = AdvisorHarness({"humidity": 85, "window": 1, **WINTER})
    harness.step()
    reason = harness.step(humidity=None).reason.translate()
    assert reason == "There are no readings to judge the air by: close the window."


@pytest.mark.parametrize("co2", [600, 1500, None])
def test_unavailable_contact_is_unchecked(co2):
    harness = AdvisorHarness({"co2": co2, "window": 0})
    assert harness.step().unchecked == ()
    assert harness.update(window=None).unchecked == ("window",)
    assert harness.step(26 * 12).unchecked == ("window",)
    assert harness.update(window=0).unchecked == ()


def test_advice_to_open_names_unavailable_contact_after_outdoor_readings():
    harness = AdvisorHarness({"co2": 1500, "window": 0, "rain": 0})
    assert "(window contact not checked)" in harness.step(window=None).reason.translate()
    assert harness.step(rain=None).unchecked == ("rain", "window")


def test_room_without_contact_has_no_unchecked_window():
    assert AdvisorHarness({"co2": 1500}).step().unchecked == ()


@pytest.mark.parametrize(
    ("own_reading", "held_pm25", "expected_hazard"),
    [(5, 90.0, Hazard.SMOKE), (90, 0.0, None), (90, None, Hazard.SMOKE)],
)
def test_building_smoke_record_replaces_own_last_reading(own_reading, held_pm25, expected_hazard):
    harness = AdvisorHarness({"co2": 1500, "outdoor_pm25": own_reading}, held_smoke_pm25=held_pm25)
    assert (harness.step().hazard is Hazard.SMOKE) == (own_reading == 90)
    assert harness.step(outdoor_pm25=None).hazard is expected_hazard


def test_air_is_not_called_fine_while_pm25_is_missing():
    harness = AdvisorHarness({"co2": 600, "pm25": 3})
    assert harness.step().reason.translate() == "The air is fine."
    assert harness.step(pm25=None).reason.translate().startswith("PM2.5 is not known")
