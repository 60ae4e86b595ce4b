import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from unstuffy.analysis.retrofit.comparison import Retrofit, RetrofitParameters, compare_retrofits
from unstuffy.analysis.retrofit.snapshot import HistorySnapshot
from unstuffy.analysis.serializers import serialize_retrofits
from unstuffy.core.errors import UnstuffyError
from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomConfig, RoomType, Ventilator
from unstuffy.core.types import Estimate
from unstuffy.physics.airflows import AirChangeRates
from unstuffy.reports.retrofit import render_retrofit_report

CONFIG = RoomConfig.from_defaults(RoomType.OFFICE, volume_m3=50)
AIRFLOWS = replace(AirChangeRates.from_defaults(CONFIG), closed=Estimate(0.6, 0.5, 0.7))
PARAMETERS = RetrofitParameters(ventilator_m3h=45, cadr_m3h=200)
HOUR_OF_DAY = np.arange(2 * 1440) / 60 % 24
OCCUPANTS = 2.0 * ((HOUR_OF_DAY >= 8) & (HOUR_OF_DAY < 17))
IS_AIRED = (HOUR_OF_DAY >= 17) & (HOUR_OF_DAY < 17.25)


@cache
def simulate_room(leakage=0.6, fan=0.0, filter_efficiency=0.0, purifier=0.0):
    """Integrate two days by Euler's method, and return five-minute means of CO₂, PM2.5 and occupants."""
    co2, pm25, rows = 430.0, 10.0, []
    for occupants, is_aired, hour in zip(OCCUPANTS, IS_AIRED, HOUR_OF_DAY, strict=True):
        window, fan_rate, purifier_rate = 6 * is_aired, fan * (occupants > 0), purifier * (occupants > 0)
        total_rate, cooking = leakage + window + fan_rate, 300 * (12 <= hour < 12.25)
        for step in range(4):
            if step == 2:
                rows.append((co2, pm25, occupants))
            co2 += (occupants * CONFIG.co2_per_person_m3h * 1e6 / 50 - total_rate * (co2 - 430)) / 240
            outdoor = 20 * (0.8 * leakage + window + (1 - filter_efficiency) * fan_rate)
            pm25 += (outdoor + cooking - (total_rate + 0.3 + purifier_rate) * pm25) / 240
    return np.array(rows).reshape(-1, 5, 3).mean(1).T


def create_snapshot(omitted=(), config=CONFIG, **overrides):
    co2, pm25, occupants = simulate_room()
    columns = {
        "co2": co2,
        "pm25": pm25,
        "occupants": occupants,
        "outdoor_pm25": 20,
        "outdoor_temperature": 1,
    } | overrides
    arrays = {key: np.broadcast_to(value, 576) * 1.0 for key, value in columns.items() if key not in omitted}
    return HistorySnapshot(config, AIRFLOWS, 430, 576, arrays)


def compute_outcomes(snapshot, parameters=PARAMETERS):
    return {outcome.retrofit: outcome for outcome in compare_retrofits(snapshot, parameters).outcomes}


@pytest.mark.parametrize("omitted", [(), ("occupants",)])
@pytest.mark.parametrize(
    ("retrofit", "change"),
    [
        (Retrofit.NONE, {}),
        (Retrofit.TIGHTER, {"leakage": 0.3}),
        (Retrofit.VENTILATOR, {"fan": 0.9}),
        (Retrofit.FILTER, {"fan": 0.9, "filter_efficiency": 0.85}),
        (Retrofit.PURIFIER, {"purifier": 4}),
        (Retrofit.COMBINED, {"leakage": 0.3, "fan": 0.9, "filter_efficiency": 0.85}),
    ],
)
def test_counterfactual_matches_direct_simulation(retrofit, change, omitted):
    co2, pm25, occupants = simulate_room(**change)
    outcome = compute_outcomes(create_snapshot(omitted))[retrofit]
    assert outcome.hours_above_limit.value == pytest.approx((co2 > 1000).sum() / 12, abs=0.6)
    assert outcome.pm25_mean == pytest.approx(pm25[occupants > 0].mean(), rel=0.04)
    assert outcome.pm25_exposure == pytest.approx(pm25[occupants > 0].sum() / 12, rel=0.06)


def test_energy_follows_from_flows_and_temperatures():
    outcomes = compute_outcomes(create_snapshot())
    kwh_per_m3 = 0.34e-3 * 20
    assert outcomes[Retrofit.NONE].heat_loss_kwh == pytest.approx(
        kwh_per_m3 * 50 * (0.6 * 48 + 6 * 0.5), rel=0.04
    )
    added = outcomes[Retrofit.VENTILATOR].heat_loss_kwh - outcomes[Retrofit.NONE].heat_loss_kwh
    assert added == pytest.approx(kwh_per_m3 * 45 * 18 * 0.2)
    assert outcomes[Retrofit.VENTILATOR].electricity_kwh == pytest.approx(0.3 * 45 * 18 / 1000)


def test_default_ventilator_holds_co2_limit():
    assert (
        compute_outcomes(create_snapshot(), RetrofitParameters())[Retrofit.VENTILATOR].hours_above_limit.value
        == 0
    )


def test_filter_uses_existing_ventilator():
    outcomes = compute_outcomes(
        create_snapshot(config=replace(CONFIG, ventilator=Ventilator(100, 50)), fan=1)
    )
    assert (
        outcomes[Retrofit.FILTER].electricity_kwh
        == outcomes[Retrofit.NONE].electricity_kwh
        == pytest.approx(2.4)
    )


def test_unmeasured_outdoor_values_are_unknown_unless_filled():
    incomplete = create_snapshot(("outdoor_pm25", "outdoor_temperature"))
    outcomes = compute_outcomes(incomplete)
    assert [retrofit for retrofit in outcomes if outcomes[retrofit].pm25_mean] == [
        Retrofit.NONE,
        Retrofit.PURIFIER,
    ]
    assert {outcome.heat_loss_kwh for outcome in outcomes.values()} == {None}
    assert len(serialize_retrofits(compare_retrofits(incomplete, PARAMETERS))["notes"]) == 2
    assumed = incomplete.fill_missing(Quantity.OUTDOOR_PM25, 20).fill_missing(Quantity.OUTDOOR_TEMPERATURE, 1)
    assert compute_outcomes(assumed) == compute_outcomes(create_snapshot())


def test_pm25_only_room_with_gap():
    pm25 = np.where(np.arange(576) // 100 == 2, np.nan, simulate_room()[1])
    comparison = compare_retrofits(create_snapshot(("co2", "occupants"), pm25=pm25), RetrofitParameters())
    assert comparison.recorded_hours == comparison.occupied_hours == pytest.approx(476 / 12)
    assert comparison.outcomes[0].hours_above_limit is None
    assert "Hours above" not in render_retrofit_report("", comparison)


def test_less_than_one_day_is_rejected():
    with pytest.raises(UnstuffyError, match=r"there are 10\.0 hours"):
        compare_retrofits(
            create_snapshot(("pm25",), co2=np.where(np.arange(576) < 120, 800, np.nan)), PARAMETERS
        )


def test_one_hour_of_co2_gives_unknown_hours_above_limit():
    response = serialize_retrofits(
        compare_retrofits(create_snapshot(co2=np.where(np.arange(576) < 12, 800, np.nan)), PARAMETERS)
    )
    assert response["measures"]["none"]["hours_above_limit"] is None
    assert response["notes"][0].startswith("CO₂ was measured in only 1.0 of these hours")


def test_default_rate_and_vacancy_are_noted():
    empty = replace(create_snapshot(("occupants",), co2=430), is_closed_rate_measured=False)
    rate_note, occupancy_note = serialize_retrofits(compare_retrofits(empty, PARAMETERS))["notes"]
    assert "a usual rate is assumed" in rate_note
    assert "new equipment never runs" in occupancy_note


def test_hot_weather_causes_heat_gain_and_no_heat_loss():
    comparison = compare_retrofits(create_snapshot(outdoor_temperature=32, temperature=24), PARAMETERS)
    unchanged, _, ventilated, *_ = comparison.outcomes
    assert unchanged.heat_loss_kwh == 0
    assert unchanged.heat_gain_kwh == pytest.approx(0.34e-3 * 8 * 50 * (0.6 * 48 + 6 * 0.5), rel=0.04)
    assert ventilated.heat_gain_kwh - unchanged.heat_gain_kwh == pytest.approx(0.34e-3 * 8 * 45 * 18 * 0.2)
    assert "to cool away" in render_retrofit_report("", comparison)
    assert "to cool away" not in render_retrofit_report("", compare_retrofits(create_snapshot(), PARAMETERS))


def test_german_report_has_decimal_commas_except_in_room_name():
    text = re.sub(
        "<style>.*</style>|<[^>]*>",
        " ",
        render_retrofit_report("1.02", compare_retrofits(create_snapshot(), PARAMETERS), "de"),
        flags=re.S,
    )
    assert "0,6 Luftwechsel" in text
    assert set(re.findall(r"\w+\.\d+", text)) == {"1.02"}


def test_small_baseline_offset_is_not_occupancy():
    hall = RoomConfig.from_defaults(RoomType.OFFICE, volume_m3=2000)
    assert compare_retrofits(create_snapshot(("occupants",), hall, co2=460), PARAMETERS).occupied_hours == 0
