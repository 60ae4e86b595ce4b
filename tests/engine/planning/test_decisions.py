from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.planning.harness import WINTER, AdvisorHarness, get_advice
from unstuffy.core.room_config import RoomType, Ventilator
from unstuffy.core.types import Estimate
from unstuffy.planning.advice import Action, Hazard, VentilationMethod

HUMID_OUTDOORS = {"outdoor_temperature": 27, "outdoor_humidity": 90}


@pytest.mark.parametrize(
    ("readings", "action", "expected_text"),
    [
        ({}, None, "no readings"),
        ({"co2": 600}, "none", "fine"),
        ({"co2": 1400}, "open_window", "stuffy: open the window for"),
        ({"co2": 1400, "window": 1}, "keep_open", "more minutes"),
        ({"co2": 1400, "fan": 0}, "run_fan", "run the fan at"),
        ({"co2": 500, "fan": 1}, "stop_fan", "stop the fan"),
        ({"co2": 1400, "pm25": 3, "purifier": 0}, "open_window", "stuffy"),
        ({"co2": 500, "pm25": 60, "purifier": 0}, "run_purifier", "fine dust"),
        ({"co2": 500, "pm25": 90, "outdoor_pm25": 5}, "open_window", "fine dust"),
        ({"co2": 500, "pm25": 90}, "none", "only if the air outside is clean"),
        ({"co2": 500, "outdoor_pm25": 120}, "keep_closed", "smoke"),
        ({"co2": 1500, "outdoor_pm25": 120}, "keep_closed", "worse than the stuffy air"),
        ({"co2": 1500, "outdoor_pm25": 120, "door": 1}, "keep_closed", "worse than the stuffy air"),
        ({"co2": 1500, "outdoor_pm25": 120, "window": 1}, "close_window", "smoke"),
        ({"co2": 1500, "outdoor_pm25": 120, "fan": 0.3}, "stop_fan", "draws it in"),
        (
            {"co2": 1500, "outdoor_pm25": 120, "pm25": 50, "purifier": 0},
            "run_purifier",
            "door against the CO₂",
        ),
        ({"co2": 500, "outdoor_pm25": 120, "purifier": 0}, "run_purifier", "smoke"),
        ({"co2": 3200, "outdoor_pm25": 50}, "air_briefly", "least harm"),
        ({"co2": 3200, "outdoor_pm25": 300}, "keep_closed", "smoke"),
        ({"co2": 1500, "rain": 1}, "keep_closed", "raining or snowing, and the air is stuffy"),
        ({"co2": 3200, "rain": 1}, "air_briefly", "raining"),
        ({"co2": 3200, "rain": 1, "fan": 0}, "run_fan", "stuffy"),
        ({"co2": 3200, "wind_speed": 20}, "keep_closed", "storm"),
        ({"co2": 5500, "wind_speed": 20, "outdoor_pm25": 300}, "air_briefly", "least harm"),
        ({"co2": 3200, "outdoor_pm25": 50, "fan": 1}, "stop_fan", "draws it in"),
        ({"co2": 600, "outdoor_pm25": 120, "fan": 1, "window": 1}, "close_window", "and stop the fan"),
        ({"co2": 600, "temperature": 22, "humidity": 18}, "none", "dry"),
        ({"temperature": 21, "humidity": 85, "rain": 1}, "keep_closed", "damp in here"),
        (
            {"temperature": 25, "humidity": 45, "outdoor_temperature": 21, "outdoor_humidity": 98},
            "none",
            "fine",
        ),
        ({"co2": 1400, "wind_speed": 20}, "keep_closed", "storm"),
        ({"co2": 1400, "rain": 1, "fan": 0}, "run_fan", "stuffy"),
        ({"co2": 1400, "temperature": 15, "outdoor_temperature": 2}, "keep_closed", "too cold"),
        ({"co2": 2400, "temperature": 15, "outdoor_temperature": 2}, "air_briefly", "too cold"),
        ({"temperature": 21, "humidity": 50}, "none", "fine"),
        ({"temperature": 21, "humidity": 78}, "open_window", "outdoor humidity not checked"),
        ({**WINTER, "humidity": 63, "outdoor_humidity": 95}, "open_window", "mould"),
        ({"temperature": 21, "humidity": 78, **HUMID_OUTDOORS}, "keep_closed", "damper"),
        ({"co2": 1400, "temperature": 21, "humidity": 78, **HUMID_OUTDOORS}, "open_window", "stuffy"),
        ({"co2": 1400, **WINTER, "humidity": 27, "outdoor_humidity": 40}, "open_window", "as the air is dry"),
        ({"temperature": 27, "outdoor_temperature": 18, "humidity": 45}, "open_window", "cooler outside"),
        ({"temperature": 27, "outdoor_temperature": 18, "humidity": 45, "rain": 1}, "keep_closed", "raining"),
        ({"temperature": 26, "outdoor_temperature": 3, "humidity": 35}, "none", "fine"),
    ],
)
def test_action_and_reason_for_readings(readings, action, expected_text):
    advice = get_advice(readings)
    assert advice.action == action
    assert expected_text in advice.reason.translate()
    assert advice.reason.translate("de") != advice.reason.translate()


def test_filtered_ventilator_runs_in_moderate_smoke():
    spec = {"ventilator": Ventilator(150, 40, filter_efficiency=0.7)}
    assert get_advice({"co2": 1400, "fan": 0, "outdoor_pm25": 80}, spec=spec).action is Action.RUN_FAN
    assert get_advice({"co2": 1400, "fan": 1, "outdoor_pm25": 300}, spec=spec).action is Action.STOP_FAN


def test_smoke_holds_until_clean_reading_or_clearing():
    harness = AdvisorHarness({"co2": 1400, "outdoor_pm25": 90})
    harness.step()
    assert harness.step(288, outdoor_pm25=None).hazard is Hazard.SMOKE
    assert harness.step(outdoor_pm25=33).hazard is Hazard.SMOKE
    assert harness.step(outdoor_pm25=8).action is Action.OPEN_WINDOW
    harness.step(outdoor_pm25=90)
    harness.advisor.clear_smoke()
    advice = harness.step(outdoor_pm25=None)
    assert advice.action is Action.OPEN_WINDOW
    assert "outdoor smoke not checked" in advice.reason.translate()


def test_smoke_day_and_threshold():
    assert get_advice({"co2": 1400}, is_smoke_day=True).action is Action.KEEP_CLOSED
    assert get_advice({"co2": 1400, "outdoor_pm25": 50}, smoke_threshold=55).action is Action.OPEN_WINDOW


def test_reason_names_missing_co2():
    harness = AdvisorHarness({"co2": 500, "humidity": 40})
    assert "CO₂ is not known" in harness.step(co2=None).reason.translate()


def test_window_replaces_undersized_fan():
    harness = AdvisorHarness({"co2": 1400, "fan": 0}, spec={"ventilator": Ventilator(15, 5)})
    harness.set_forecast(3)
    assert harness.step().action is Action.OPEN_WINDOW


def test_window_replaces_ineffective_running_fan():
    harness = AdvisorHarness({"co2": 1300, "fan": 1})
    harness.set_forecast(2)
    assert harness.step().action is Action.RUN_FAN
    assert [harness.step(co2=co2).action for co2 in (1320, 1340, 1360)][-1] is Action.OPEN_WINDOW


def test_required_fan_keeps_running():
    harness = AdvisorHarness({"co2": 800, "fan": 1})
    harness.set_forecast(2)
    assert "the fan keeps it so" in harness.step(3).reason.translate()
    unit = {"ventilator": Ventilator(100, 30, heat_recovery=0.8)}
    assert get_advice({"co2": 450, "fan": 0.3}, spec=unit).action is Action.NONE


def test_energy_prices_decide_between_fan_and_window():
    def get_method(price):
        high_power_fan = {"ventilator": Ventilator(110, 900, heat_recovery=0.9)}
        harness = AdvisorHarness(
            {"co2": 1100, "fan": 0, **WINTER}, spec=high_power_fan, electricity_price=price, fuel_price=0.2
        )
        harness.set_forecast(1)
        return harness.step().plan.method

    assert (get_method(0.01), get_method(2.0)) == (VentilationMethod.FAN, VentilationMethod.WINDOW)


def test_measured_door_is_used_when_heat_is_expensive():
    harness = AdvisorHarness({"co2": 1100, "temperature": 21, "outdoor_temperature": -5}, fuel_price=10)
    assert harness.step().action is Action.OPEN_WINDOW
    harness = AdvisorHarness(harness.readings, fuel_price=10)
    harness.estimate = replace(
        harness.estimate, airflows=replace(harness.estimate.airflows, door=Estimate(3, 2, 4))
    )
    assert harness.step().action is Action.OPEN_DOOR


def test_door_is_advised_without_window_or_fan():
    assert get_advice({"co2": 1400}, spec={"window_area_m2": 0}).action is Action.OPEN_DOOR


@pytest.mark.parametrize(
    "readings",
    [
        {"co2": 1500, "rain": 1},
        {"co2": 500, "outdoor_pm25": 99},
        {"temperature": 21, "humidity": 78, **HUMID_OUTDOORS},
    ],
)
def test_reason_omits_window_in_windowless_room(readings):
    assert "window" not in get_advice(readings, spec={"window_area_m2": 0}).reason.translate()


def test_windowless_room_runs_fan_in_smoke_at_critical_co2():
    harness = AdvisorHarness(
        {"co2": 4500, "fan": 0, "door": 1, "outdoor_pm25": 100}, spec={"window_area_m2": 0}
    )
    assert "CO₂ is very high: run the fan" in harness.step().reason.translate()
    assert harness.step(co2=3300, fan=1).action is Action.RUN_FAN
    assert harness.step(co2=2800).action is Action.STOP_FAN


@pytest.mark.parametrize(("co2", "action"), [(1500, "keep_closed"), (3000, "air_briefly")])
def test_ineffective_fan_is_not_slowed_in_rain(co2, action):
    harness = AdvisorHarness({"co2": co2, "fan": 1, "rain": 1}, spec={"ventilator": Ventilator(10, 5)})
    harness.set_forecast(3)
    advice = harness.step()
    assert (advice.action, advice.plan.positions.fan) == (action, action == "keep_closed")


def test_only_sudden_pm25_rise_causes_airing():
    def get_actions(levels):
        harness = AdvisorHarness({"pm25": 8})
        return {harness.step(pm25=pm25).action for pm25 in levels}

    assert get_actions(range(8, 120, 6)) == {Action.NONE}
    assert Action.OPEN_WINDOW in get_actions([8, 8, 60, 120])


def test_brief_airing_prompts_user_despite_motor():
    motor = frozenset({VentilationMethod.WINDOW})
    assert get_advice(
        {"co2": 3000, "rain": 0}, automatic_methods=motor | {VentilationMethod.CROSS}
    ).is_in_progress
    assert not get_advice({"co2": 3000, "rain": 1}, automatic_methods=motor).is_in_progress


def test_airing_duration_is_limited_by_target_and_cold():
    harness = AdvisorHarness({"co2": 1260, "temperature": 22, "outdoor_temperature": 8})
    harness.set_forecast(2)
    minutes = harness.step().minutes
    assert harness.get_recommendation().best.co2[minutes // 5 - 2] > 715
    small_window = {"window_area_m2": 0.8}
    harness = AdvisorHarness({"co2": 1800, "door": 1, **WINTER}, RoomType.CLASSROOM, spec=small_window)
    harness.set_forecast(22)
    assert harness.step().minutes == 15


def test_frost_rules_out_tilted_window():
    harness = AdvisorHarness({"co2": 1600, "temperature": 21, "outdoor_temperature": -12})
    harness.set_forecast(2)
    assert harness.step().minutes == 5
    tilt = next(option for option in harness.get_recommendation().alternatives if option.plan.id == "tilt")
    assert tilt.reason.translate() == "It is freezing outside, which rules this out."


def test_airing_is_advised_before_forecast_arrival():
    harness = AdvisorHarness({"co2": 850}, RoomType.CLASSROOM)
    harness.set_forecast(0)
    assert harness.step().action is Action.NONE
    harness.set_forecast(np.where(np.arange(144) < 3, 0, 26), minutes_to_limit=25, high=1800)
    advice = harness.step()
    assert advice.action is Action.OPEN_WINDOW
    assert "soon" in advice.reason.translate()


def test_low_room_temperature_shortens_airing():
    def get_minutes(temperature):
        return get_advice(
            {"co2": 3000, "temperature": temperature, "outdoor_temperature": temperature - 15}
        ).minutes

    assert get_minutes(17.5) < get_minutes(24)


def test_noise_at_limit_does_not_change_action():
    harness = AdvisorHarness({"co2": 1000})
    actions = [harness.step(co2=co2).action for co2 in (1010, 970, 1020, 950, 990, 930)]
    assert set(actions) == {Action.OPEN_WINDOW}


def test_action_is_debounced_unless_conditions_change():
    harness = AdvisorHarness({"co2": 1010})
    harness.step()
    assert [harness.step(co2=870).action for _ in range(3)] == ["open_window", "open_window", "none"]
    assert harness.step(co2=1500).action is Action.OPEN_WINDOW


READINGS = st.fixed_dictionaries(
    {},
    optional={
        "co2": st.floats(300, 6000),
        "pm25": st.floats(0, 400),
        "temperature": st.floats(5, 35),
        "humidity": st.floats(0, 100),
        "outdoor_temperature": st.floats(-30, 45),
        "outdoor_humidity": st.floats(0, 100),
        "outdoor_pm25": st.floats(0, 400),
        "wind_speed": st.floats(0, 25),
        **dict.fromkeys(("window", "door", "fan", "purifier", "rain"), st.sampled_from([0, 0.15, 1])),
    },
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(READINGS, min_size=1, max_size=4), st.sampled_from([0, 0.5, 1]), st.sampled_from([10, 23]))
def test_advice_respects_hazards_and_window_state(series, quiet_speed, hour):
    missing_readings = {key: None for readings in series for key in readings}
    harness = AdvisorHarness(missing_readings, RoomType.BEDROOM, hour, quiet_speed=quiet_speed)
    was_open = False
    for readings in series:
        advice = harness.step(**missing_readings | readings)
        was_open = readings.get("window", was_open)
        has_hazard = (
            readings.get("outdoor_pm25", 0) > 35 or readings.get("rain") or readings.get("wind_speed", 0) > 14
        )
        assert not (has_hazard and advice.action is Action.OPEN_WINDOW)
        assert not (readings.get("outdoor_pm25", 0) > 35 and advice.action is Action.RUN_FAN)
        if was_open:
            assert advice.action not in (Action.OPEN_WINDOW, Action.KEEP_CLOSED)
        else:
            assert advice.action not in (Action.KEEP_OPEN, Action.CLOSE_WINDOW)
        recommendation = harness.get_recommendation()
        for option in (recommendation.best, *recommendation.alternatives):
            assert option.reason.translate("de").endswith(".")
            assert option.kwh >= 0


@pytest.mark.parametrize(
    ("readings", "expected_text"),
    [({"voc": 900}, "VOC is high"), ({"pm25": 25}, "some fine dust"), ({"voc": 100}, "is fine")],
)
def test_status_message_names_minor_issue(readings, expected_text):
    advice = get_advice({"co2": 500} | readings)
    assert (advice.action, expected_text in advice.reason.translate()) == (Action.NONE, True)
