import pytest
from homeassistant.exceptions import ServiceValidationError, Unauthorized
from homeassistant.util import dt as dt_util
from homeassistant.util.unit_system import US_CUSTOMARY_SYSTEM

ADVICE = "sensor.study_advice"
CONTACT_SOURCES = {"co2": ["sensor.co2"], "window": ["binary_sensor.window"]}
CLIMATE_SOURCES = {
    "co2": ["sensor.co2"],
    "temperature": ["sensor.temperature"],
    "humidity": ["sensor.humidity"],
}


async def add_stuffy_room(home, **room):
    home.set_state("sensor.co2", 1500)
    return await home.add_room(**room)


async def call_entity_action(home, domain, action, entity_id):
    await home.hass.services.async_call(domain, action, {"entity_id": entity_id}, blocking=True)
    await home.wait_until_idle()


async def get_recommendation(home, **data):
    response = (await home.call_action("recommend_ventilation", **data))["rooms"][0]
    return response, {option["plan"]: option for option in (response["best"], *response["alternatives"])}


async def test_advice_follows_contact_immediately(home):
    home.set_state("binary_sensor.window", "off")
    await add_stuffy_room(home, sources=CONTACT_SOURCES)
    assert home.get_state(ADVICE) == "open_window"
    assert home.hass.states.get(ADVICE).attributes["reason"].startswith("The air is stuffy")
    for contact, advice in (("on", "keep_open"), ("off", "open_window")):
        home.set_state("binary_sensor.window", contact)
        await home.wait_until_idle()
        assert home.get_state(ADVICE) == advice
    assert home.hass.states.get("button.study_i_opened_the_window") is None


async def test_recommendation_matches_sensor_and_is_translated(home):
    await add_stuffy_room(home)
    home.hass.config.language = "de"
    response, options = await get_recommendation(home, curves=True)
    assert response["advice"] == home.get_state(ADVICE)
    assert (
        response["minutes"]
        == response["best"]["minutes"]
        == home.hass.states.get(ADVICE).attributes["minutes"]
    )
    assert response["reason"].startswith("Die Luft ist verbraucht")
    assert options["window_10"]["co2"] == options["window_10"]["curves"]["co2"][1] < options["wait"]["co2"]
    assert options["wait"]["pm25"] is None
    assert "curves" not in (await get_recommendation(home))[0]["best"]


async def test_recommendation_is_refused_without_state(home):
    room = await home.add_room()
    room.data = None
    with pytest.raises(ServiceValidationError):
        await get_recommendation(home)


async def test_reported_opening_and_closing(home):
    await add_stuffy_room(home)
    await call_entity_action(home, "button", "press", "button.study_i_opened_the_window")
    assert home.get_state(ADVICE) == "keep_open"
    await home.call_action("window_opened", minutes=5)
    await home.advance_time(5, 2)
    assert home.get_state(ADVICE) == "close_window"
    await home.call_action("window_closed")
    assert home.get_state(ADVICE) == "keep_closed"
    await home.advance_time(15, 2)
    assert home.get_state(ADVICE) == "open_window"


async def test_snooze_survives_reload_and_needs_permission(home, hass_read_only_user):
    await add_stuffy_room(home)
    with pytest.raises(Unauthorized):
        await home.call_action("snooze", user=hass_read_only_user)
    await home.call_action("snooze", minutes=30)
    assert home.get_room().rate_limiter.snoozed_until == dt_util.utcnow().timestamp() + 1800
    await home.call_action("snooze", rest_of_today=True)
    await home.reload()
    assert home.get_room().rate_limiter.snoozed_until == dt_util.utcnow().timestamp() + 15 * 3600


async def test_smoke_day_survives_reload(home):
    await add_stuffy_room(home)
    await call_entity_action(home, "switch", "turn_on", "switch.home_smoke_day")
    assert home.get_state(ADVICE) == "keep_closed"
    await home.reload()
    assert home.get_state(ADVICE) == "keep_closed"
    await call_entity_action(home, "switch", "turn_off", "switch.home_smoke_day")
    assert home.get_state(ADVICE) == "open_window"


async def test_smoke_holds_while_sensor_is_unavailable_and_has_threshold(home):
    home.set_state("sensor.outdoor_pm25", 50)
    await home.add_building(sources={"outdoor_pm25": "sensor.outdoor_pm25"})
    await add_stuffy_room(home)
    home.set_state("sensor.outdoor_pm25", "unavailable")
    await home.advance_time(15)
    assert home.get_state(ADVICE) == "keep_closed"
    await call_entity_action(home, "button", "press", "button.home_clear_last_smoke_reading")
    assert home.get_state(ADVICE) == "open_window"
    await home.reconfigure("smoke", {"threshold": 60}, room=None)
    home.set_state("sensor.outdoor_pm25", 50)
    await home.advance_time(5)
    assert home.get_state(ADVICE) == "open_window"


@pytest.mark.parametrize(
    ("state", "unit", "price"),
    [
        (0.5, "EUR/kWh", 0.5),
        (42, "ct/kWh", 0.42),
        (120, "€/MWh", 0.12),
        ("unavailable", "", 0.2),
        ("nan", "", 0.2),
    ],
)
async def test_price_follows_entity(home, state, unit, price):
    await add_stuffy_room(home)
    home.set_state("sensor.price", 1)
    await home.reconfigure(
        "energy", {"price": 0.2, "price_entity": "sensor.price", "heating": "electric"}, room=None
    )
    home.set_state("sensor.price", state, unit_of_measurement=unit)
    await home.advance_time(5)
    option = (await get_recommendation(home))[1]["window_30"]
    assert option["cost"] == pytest.approx(price * option["kwh"], abs=0.001)
    assert option["kwh"] > 0.1


async def test_entity_without_energy_price_is_refused(home):
    await home.add_building()
    home.set_state("sensor.gas", 1.2, unit_of_measurement="EUR/m³")
    result = await home.reconfigure("energy", {"price_entity": "sensor.gas"}, room=None)
    assert result["errors"] == {"price_entity": "not_a_price"}


async def test_minimum_temperature_uses_user_unit(home):
    home.hass.config.units = US_CUSTOMARY_SYSTEM
    home.set_state("sensor.temperature", 19)
    await add_stuffy_room(home, sources=CLIMATE_SOURCES)
    response, options = await get_recommendation(home, curves=True)
    assert (response["temperature_unit"], response["advice"]) == ("°F", "open_window")
    assert options["wait"]["curves"]["temperature"][0] == 66.2
    await home.reconfigure("comfort", {"minimum_temperature": 68})
    assert home.get_room().get_options("comfort")["minimum_temperature"] == 20
    assert home.get_state(ADVICE) == "keep_closed"


async def test_night_sensors_follow_quiet_hours(home):
    home.set_state("sensor.co2", 600)
    await home.add_room(type="bedroom")
    await home.reconfigure("quiet_hours", {"start": "9:30", "end": "11:00:00"}, room=None)
    assert "Tonight" in home.hass.states.get("sensor.study_co2_peak_expected_tonight").attributes["message"]
    assert (await get_recommendation(home))[0]["tonight"]["peak_co2"] > 1000
    await home.feed_readings({"sensor.co2": range(620, 1140, 20)})
    assert home.get_state("sensor.study_co2_peak_expected_tonight") == "unknown"
    assert home.get_state("sensor.study_co2_peak_last_night") == "1080"
    assert (await get_recommendation(home))[0]["last_night"]["hours_above_limit"] == 0.3


async def test_wall_humidity_sensor(home):
    for entity_id, value in {"temperature": 20, "humidity": 55, "outdoor_temperature": 0}.items():
        home.set_state(f"sensor.{entity_id}", value)
    await home.add_building(sources={"outdoor_temperature": "sensor.outdoor_temperature"})
    await add_stuffy_room(home, sources=CLIMATE_SOURCES)
    await home.enable_entities("sensor.study_estimated_humidity_at_the_coldest_wall")
    assert home.get_state("sensor.study_estimated_humidity_at_the_coldest_wall") == "76"
