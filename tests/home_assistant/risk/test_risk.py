"""The infection risk's sensors, options and actions."""

import math
import shutil

import pytest
from homeassistant.exceptions import ServiceValidationError
from homeassistant.util.unit_system import US_CUSTOMARY_SYSTEM

from custom_components.unstuffy.engine.risk.regression import PUBLISHED_MODEL_PATHS

SOURCES = {"co2": ["sensor.co2"], "occupants": ["sensor.people"]}
OFFICE_OPTIONS = {
    "published": True,
    "aqi": "sensor.aqi",
    "floor_area": 24,
    "opening_area": 2.42,
    "fan_air_speed": 1.785,
}
NETWORK_ENTITY_ID = "sensor.study_r_event_by_the_published_office_network"


async def set_up_occupied_room(home, people=4, **data):
    home.set_state("sensor.co2", 1200)
    home.set_state("sensor.people", people)
    await home.add_room(sources=SOURCES, **data)
    await feed_rising_co2(home)


async def feed_rising_co2(home):
    await home.feed_readings({"sensor.co2": [1210, 1250, 1290]})


async def test_risk_follows_occupancy_mask_and_sensor_availability(home):
    await set_up_occupied_room(home)
    unmasked = float(home.get_state("sensor.study_r_event"))
    assert unmasked > 0.2
    assert home.get_state("sensor.study_infection_risk") == "high"

    await home.reconfigure("risk", {"pathogen": "typical", "mask": "surgical", "hours": 8})
    await feed_rising_co2(home)
    masked = home.hass.states.get("sensor.study_r_event")
    assert float(masked.state) == pytest.approx(unmasked / 4, rel=0.25)
    assert masked.attributes["mask"] == "surgical"
    assert masked.attributes["activity"] == "quiet_work"
    assert "state_class" not in masked.attributes

    await home.feed_readings({"sensor.people": [1, 1]})
    assert float(home.get_state("sensor.study_r_event")) == 0
    assert home.get_state("sensor.study_infection_risk") == "none"

    await home.feed_readings({"sensor.co2": ["unavailable"] * 2})
    assert (
        home.get_state("sensor.study_r_event") == home.get_state("sensor.study_infection_risk") == "unknown"
    )
    with pytest.raises(ServiceValidationError, match="unknown"):
        await home.call_action("get_risk_forecast")


async def test_risk_forecast_is_unknown_as_soon_as_co2_is_unavailable(home):
    await set_up_occupied_room(home)
    await home.advance_time(1)
    home.set_state("sensor.co2", "unavailable")
    home.set_state("sensor.people", 3)
    await home.advance_time(1)
    with pytest.raises(ServiceValidationError, match="unknown"):
        await home.call_action("get_risk_forecast")


async def test_sensors_disabled_by_default(home):
    names = ("r_event_so_far", "r_event_in_the_next_2_hours", "rebreathed_air", "clean_air_per_person")
    await set_up_occupied_room(home, risk={"activity": "singing"})
    await home.enable_entities(*(f"sensor.study_{name}" for name in names))
    await feed_rising_co2(home)
    accumulated, predicted, rebreathed, clean_air = (
        float(home.get_state(f"sensor.study_{name}")) for name in names
    )
    assert 0 < accumulated < predicted < 3
    assert rebreathed == pytest.approx(100 * (1250 - 430) / 38_000, abs=0.3)
    assert clean_air < home.hass.states.get("sensor.study_clean_air_per_person").attributes["needed"] == 15


async def test_assess_event(home):
    await set_up_occupied_room(home, volume=180)
    response = (await home.call_action("assess_event", people=25, hours=6, quanta=5, air_changes=1.94))[
        "rooms"
    ][0]
    dose = 0.51 * 6 * 0.009116608523401569
    assert response["r_event"] == pytest.approx(24 * -math.expm1(-dose), rel=1e-3)
    assert {measure["name"] for measure in response["measures"]} >= {"window_open", "purifier", "ffp2_masks"}
    with pytest.raises(ServiceValidationError, match="hours must be"):
        await home.call_action("assess_event", people=5, hours=-1)


async def test_action_activity_overrides_saved_quanta(home):
    await set_up_occupied_room(home, risk={"quanta": 3})
    responses = [
        await home.call_action("assess_event", people=5, **fields) for fields in ({}, {"activity": "singing"})
    ]
    assert [response["rooms"][0]["assumptions"]["quanta"] for response in responses] == [3, 60.5]


async def test_open_window_plan_reduces_risk(home):
    await set_up_occupied_room(home)

    async def forecast_with_window(window):
        plan = [{"minutes": 120, "people": 4, "window": window}]
        return (await home.call_action("get_risk_forecast", plan=plan))["rooms"][0]

    closed, opened = await forecast_with_window("closed"), await forecast_with_window("open")
    assert len(closed["forecast"]) == 24
    assert 0 < opened["r_event"] < closed["r_event"] / 2
    with pytest.raises(ServiceValidationError, match="no purifier"):
        await home.call_action("get_risk_forecast", purifier=1)


async def set_up_published_office(home):
    outdoors = {"outdoor_temperature": 37.43, "outdoor_humidity": 11.9515, "wind_speed": 13.9738 / 3.6}
    indoors = {"temperature": 29.8439, "humidity": 38.5449, "people": 3, "aqi": 124.9393, "co2": 700}
    for name, value in (outdoors | indoors).items():
        home.set_state(
            f"sensor.{name}", value, **({"unit_of_measurement": "m/s"} if name == "wind_speed" else {})
        )
    await home.add_building(sources={name: f"sensor.{name}" for name in outdoors})
    sources = SOURCES | {name: [f"sensor.{name}"] for name in ("temperature", "humidity")}
    await home.add_room(sources=sources, volume=84)


async def test_published_models_require_inputs_in_range(home):
    await set_up_published_office(home)
    assert home.hass.states.get(NETWORK_ENTITY_ID) is None
    flow_result = await home.reconfigure("office_models", {"published": True, "aqi": "sensor.aqi"})
    assert set(flow_result["errors"]) == {"floor_area", "opening_area", "fan_air_speed"}

    home.set_state("climate.office", "off")
    await home.reconfigure("office_models", OFFICE_OPTIONS | {"air_conditioning": "climate.office"})
    await home.feed_readings({"sensor.co2": [710]})
    assert float(home.get_state(NETWORK_ENTITY_ID)) == 0.12
    prediction = (await home.call_action("assess_event", people=20))["rooms"][0]["other_models"][
        "office_curve"
    ]
    assert prediction["r_event"] is None
    assert "occupants" in prediction["out_of_range"]

    await home.feed_readings(
        {"sensor.aqi": ["unavailable"], "climate.office": ["unavailable"], "sensor.co2": [720]}
    )
    assert home.get_state(NETWORK_ENTITY_ID) == "unknown"
    assert home.hass.states.get(NETWORK_ENTITY_ID).attributes["missing"] == ["aqi", "air_conditioning"]


async def test_areas_are_entered_in_user_units(home):
    home.hass.config.units = US_CUSTOMARY_SYSTEM
    await set_up_occupied_room(home)
    await home.reconfigure("office_models", OFFICE_OPTIONS | {"floor_area": 258.3})
    assert home.get_room().get_options("office_models")["floor_area"] == pytest.approx(24, abs=0.01)


@pytest.mark.parametrize("name", ["absent.onnx", "../outside.onnx"])
async def test_own_network_is_loaded_or_creates_repair_issue(home, name, tmp_path):
    await set_up_published_office(home)
    await home.reconfigure("office_models", OFFICE_OPTIONS | {"published": False, "own_network": name})
    assert "Study" in home.get_issue("r_event_model").translation_placeholders["items"]

    (tmp_path / "unstuffy").mkdir(exist_ok=True)
    shutil.copy(PUBLISHED_MODEL_PATHS["office_curve"], tmp_path / "unstuffy" / "own.onnx")
    await home.reconfigure("office_models", OFFICE_OPTIONS | {"published": False, "own_network": "own.onnx"})
    await home.feed_readings({"sensor.co2": [710]})
    assert home.get_issue("r_event_model") is None
    assert float(home.get_state("sensor.study_r_event_by_own_network")) == pytest.approx(0.13, abs=0.011)


async def test_new_room_with_high_co2_has_unknown_occupancy(home):
    home.set_state("sensor.co2", 1250)
    await home.add_room()
    assert home.get_state("sensor.study_infection_risk") == "unknown"
    assert home.get_state("sensor.study_estimated_occupants") == "unknown"

    await home.feed_readings({"sensor.co2": [1330, 1410, 1490]})
    assert home.get_state("sensor.study_infection_risk") in ("elevated", "high")


async def test_high_co2_after_outage_has_unknown_risk(home):
    home.set_state("sensor.co2", 430)
    await home.add_room(type="classroom")
    await home.feed_readings({"sensor.co2": [431, 428, 433, 429] * 6})
    home.set_state("sensor.co2", "unavailable")
    await home.advance_time(180)
    await home.feed_readings({"sensor.co2": [2500]})
    assert home.get_state("sensor.study_infection_risk") == "unknown"
