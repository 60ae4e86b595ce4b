import math
from dataclasses import replace

import pytest

from tests.engine.planning.harness import WINTER, AdvisorHarness
from unstuffy.core.room_config import RoomType, Ventilator
from unstuffy.planning.advice import VentilationMethod
from unstuffy.planning.moisture import estimate_wall_humidity
from unstuffy.planning.preferences import Heating
from unstuffy.risk.assumptions import Presets
from unstuffy.risk.estimate import Risk
from unstuffy.risk.wells_riley import compute_dose, compute_r_event

EQUIPPED = {"co2": 1400, "pm25": 5, "humidity": 45, "fan": 0, "purifier": 0, **WINTER}


def get_options_by_id(harness):
    advice = harness.step()
    recommendation = harness.get_recommendation()
    assert (recommendation.advice, recommendation.best.plan) == (advice, advice.plan)
    return {option.plan.id: option for option in (recommendation.best, *recommendation.alternatives)}


def test_every_method_is_offered_with_reason():
    harness = AdvisorHarness(EQUIPPED)
    harness.set_forecast(2)
    options = get_options_by_id(harness)
    assert {"wait", "window_10", "tilt", "cross_5", "door", "fan_33", "fan_67", "fan_100"} < options.keys()
    assert options["purifier_100"].reason.translate() == "A purifier removes no CO₂."
    assert list(options["purifier_100"].co2) == list(options["wait"].co2)
    assert options["wait"].reason.translate() == "This leaves too much CO₂."
    best = next(iter(options.values()))
    assert best.is_effective
    assert best.cost == min(
        o.cost for o in options.values() if o.is_effective and o.plan.method == best.plan.method
    )
    assert options["window_30"].temperature_drop > options["window_5"].temperature_drop > 0
    assert options["window_30"].humidity[6] < options["wait"].humidity[6]


def test_co2_curve_matches_analytic_solution():
    harness = AdvisorHarness(EQUIPPED, spec={"ventilator": Ventilator(100, 40)})
    harness.set_forecast(2)
    steady = 430 + 2 * harness.spec.co2_per_person_m3h * 1e6 / 125
    assert get_options_by_id(harness)["fan_100"].co2[11] == pytest.approx(
        steady + (1400 - steady) * math.exp(-2.5)
    )


@pytest.mark.parametrize(
    ("preferences", "outdoors", "recovery", "kwh", "cost"),
    [
        # Two hours of 100 m³/h and 40 W. Warming that air by 20 K takes 1.36 kWh.
        ({"heating": Heating.ELECTRIC}, 1, 0, 0.08 + 1.36, 0.3 * 1.44),
        ({"heating": Heating.ELECTRIC}, 1, 0.75, 0.08 + 0.34, 0.3 * 0.42),
        ({"heating": Heating.HEAT_PUMP}, 1, 0, 0.08 + 1.36 / 3, 0.024 + 0.136),
        ({"fuel_price": 0.09}, 1, 0, 0.08 + 1.36 / 0.9, 0.024 + 0.136),
        ({"heating": Heating.NONE}, 1, 0, 0.08, 0.024),
        ({}, 31, 0, 0.08, 0.024),
        ({"air_conditioned": True}, 31, 0, 0.08 + 0.68 / 3, 0.024 + 0.068),
    ],
)
def test_energy_and_cost(preferences, outdoors, recovery, kwh, cost):
    fan = {"ventilator": Ventilator(100, 40, heat_recovery=recovery)}
    option = get_options_by_id(
        AdvisorHarness(EQUIPPED | {"outdoor_temperature": outdoors}, spec=fan, **preferences)
    )["fan_100"]
    assert (option.kwh, option.cost) == pytest.approx((kwh, cost))


def test_smoke_rules_out_window_and_fan_and_adds_purifier():
    options = get_options_by_id(AdvisorHarness(EQUIPPED | {"outdoor_pm25": 150, "pm25": 40}))
    assert next(iter(options)) == "door_purifier_100"
    for name in ("window_5", "fan_33", "window_5_purifier_100"):
        assert options[name].reason.translate() == "There is smoke or smog outside, which rules this out."
    assert options["window_5_purifier_100"].pm25[5] < options["window_5"].pm25[5]


def test_r_event_matches_wells_riley():
    harness = AdvisorHarness(EQUIPPED)
    assumptions = replace(Presets().build_assumptions(RoomType.OFFICE), hours=2)
    harness.risk = Risk(0.0, assumptions, 50, people=4)
    options = get_options_by_id(harness)
    assert options["wait"].r_event == pytest.approx(compute_r_event(4, compute_dose(assumptions, 50, 0.5)))
    assert options["purifier_100"].r_event == pytest.approx(
        compute_r_event(4, compute_dose(assumptions, 50, 0.5 + 3.75))
    )
    assert options["window_20"].r_event < options["wait"].r_event


def test_unmeasured_quantity_has_no_curve():
    option = get_options_by_id(AdvisorHarness({"co2": 600}))["window_10"]
    assert (option.pm25, option.humidity, option.temperature) == (None, None, None)
    assert option.reason.translate() == "This is not needed now."


def test_wall_humidity_matches_saturation_tables():
    # At 20 °C and 0 °C the wall has 15 °C. Saturation pressures from tables: 23.39 and 17.06 hPa.
    readings = {"temperature": 20, "outdoor_temperature": 0, "humidity": 55}
    assert estimate_wall_humidity(readings) == pytest.approx(55 * 23.39 / 17.06, abs=0.2)


def test_bedroom_gets_night_outlook_and_summary():
    harness = AdvisorHarness({"co2": 550, **WINTER}, RoomType.BEDROOM, hour=20)
    assert harness.step(11).night_outlook is None
    outlook = harness.step().night_outlook
    # Two sleepers in 35 m³ at 0.5 air changes an hour.
    assert outlook.peak_ppm == pytest.approx(430 + 2e6 * harness.spec.co2_per_person_m3h / 17.5, rel=0.01)
    assert outlook.peak_with_plan_ppm < 1000
    assert "to stay under the limit" in outlook.message.translate()
    harness.step(12)
    harness.step(30, co2=1500)
    assert harness.step(77, co2=800).night_summary is None
    advice = harness.step()
    assert advice.night_outlook is None
    assert (
        advice.night_summary.message.translate()
        == "Last night CO₂ peaked at 1500 ppm, and was over the limit for 2 h 30 min."
    )
    assert harness.step(72).night_summary is None


@pytest.mark.parametrize(
    ("readings", "spec", "expected_text"),
    [
        ({"window": 1}, {}, "should stay under"),
        ({"fan": 0, "door": 1, "rain": 1}, {"volume_m3": 35}, "under the limit"),
        ({"rain": 1}, {"co2_limit_ppm": 700}, "door open to hold it to"),
        ({"rain": 1, "door": 1}, {"co2_limit_ppm": 700}, "nothing here can prevent it"),
    ],
)
def test_night_outlook_message(readings, spec, expected_text):
    assert (
        expected_text
        in AdvisorHarness({"co2": 550, **readings}, RoomType.BEDROOM, 21, spec)
        .step()
        .night_outlook.message.translate()
    )


def test_outlook_prefers_automatic_fan_and_assumes_closed_window_in_frost():
    harness = AdvisorHarness(
        {"co2": 550, "fan": 0, **WINTER},
        RoomType.BEDROOM,
        21,
        automatic_methods=frozenset({VentilationMethod.FAN}),
    )
    assert harness.step().night_outlook.plan.method is VentilationMethod.FAN
    harness = AdvisorHarness(
        {"co2": 550, "window": 0.15, "door": 1, "outdoor_temperature": -8}, RoomType.BEDROOM, 21
    )
    closed_harness = AdvisorHarness(harness.readings | {"window": 0}, RoomType.BEDROOM, 21)
    assert harness.step().night_outlook == closed_harness.step().night_outlook


def test_night_without_readings_has_no_summary():
    assert AdvisorHarness({"co2": 550}, RoomType.BEDROOM, hour=6).step(14).night_summary is None
