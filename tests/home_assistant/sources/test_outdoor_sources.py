"""Wind, rain and air quality indices are read correctly, or refused."""

import pytest
from homeassistant.helpers import entity_registry as er

from custom_components.unstuffy.const import DOMAIN

RAIN_TOTALS = [
    {"unit_of_measurement": "mm", "device_class": "precipitation", "state_class": "total_increasing"},
    {"unit_of_measurement": "in"},
    {"state_class": "total"},
    {"unit_of_measurement": "%"},
]
UNSUPPORTED_INDICES = [("openweathermap", None), ("google_air_quality", "uaqi")]


async def start_building(home, **data):
    """Start a building with one room, and return the room's latest values and the building's hazards."""
    home.set_state("sensor.co2", 700)
    await home.add_building(**data)
    room = await home.add_room()
    return room.data.measured.latest, room.building.hazards.current


async def submit_building_form(hass, **sources):
    flow = await hass.config_entries.flow.async_init(DOMAIN, context={"source": "user"})
    return await hass.config_entries.flow.async_configure(
        flow["flow_id"], {"name": "Home", "sources": sources}
    )


def add_index(home, platform, translation_key, value):
    er.async_get(home.hass).async_get_or_create(
        "sensor",
        platform,
        "index",
        suggested_object_id="index",
        original_device_class="aqi",
        translation_key=translation_key,
    )
    home.set_state("sensor.index", value, device_class="aqi")


@pytest.mark.parametrize(
    ("condition", "wind", "gust", "unit", "is_storm", "is_known"),
    [
        ("sunny", 10, None, "Beaufort", True, True),
        ("sunny", 7, None, "Beaufort", True, True),
        ("sunny", 6, None, "Beaufort", False, True),
        ("sunny", 30, 95, "km/h", True, True),
        ("sunny", None, 95, "km/h", True, True),
        ("sunny", 30, 55, "km/h", False, True),
        ("sunny", None, 65, "km/h", False, False),
        ("exceptional", 10, None, "km/h", False, False),
        ("exceptional", 120, None, "km/h", True, False),
        ("sunny", "calm", None, "km/h", False, False),
        ("sunny", [3], None, "km/h", False, False),
        ("sunny", -1, None, "Beaufort", False, False),
        ("sunny", 10, None, "furlongs", False, False),
    ],
)
async def test_wind_of_weather_entity(home, condition, wind, gust, unit, is_storm, is_known):
    home.set_state("weather.home", condition, wind_speed=wind, wind_gust_speed=gust, wind_speed_unit=unit)
    _, hazards = await start_building(home, weather="weather.home")
    assert ("storm" in hazards.active, hazards.is_weather_known) == (is_storm, is_known)


async def test_moderate_gusts_do_not_change_the_wind_speed(home):
    home.set_state("weather.home", "sunny", wind_speed=3, wind_gust_speed=12, wind_speed_unit="m/s")
    values, _ = await start_building(home, weather="weather.home")
    assert values["wind_speed"] == 3


@pytest.mark.parametrize("unit", ["Beaufort", "Bft"])
async def test_wind_sensor_in_beaufort(home, unit):
    home.set_state("sensor.wind", 10, unit_of_measurement=unit)
    values, _ = await start_building(home, sources={"wind_speed": "sensor.wind"})
    # Force 10 is 24.5 to 28.4 m/s.
    assert 24.5 < values["wind_speed"] < 28.4


@pytest.mark.parametrize(
    ("state", "unit", "expected"),
    [
        *[(state, None, 0) for state in ("off", "none", "no_precipitation", "No rain", "sunny", "trocken")],
        *[(state, None, 1) for state in ("on", "rain_hail", "freezing_drizzle", "Heavy", "pouring", "Regen")],
        (0, "mm/h", 0),
        (0.01, "in/h", 1),
        (12, "mm/h", 1),
        ("nan", "mm/h", None),
        (-999, "mm/h", None),
        ("exceptional", None, None),
    ],
)
async def test_rain_sensor(home, state, unit, expected):
    home.set_state("sensor.rain", state, unit_of_measurement=unit)
    values, _ = await start_building(home, sources={"rain": "sensor.rain"})
    assert values.get("rain") == expected
    assert home.get_issue("source_unsupported") is None


@pytest.mark.parametrize(("state", "attributes"), [*[(4.2, total) for total in RAIN_TOTALS], ("purple", {})])
async def test_unsupported_rain_sensor_of_existing_entry_raises_a_repair(home, state, attributes):
    home.set_state("sensor.rain", state, **attributes)
    values, hazards = await start_building(home, sources={"rain": "sensor.rain"})
    assert "rain" not in values
    assert (hazards.active, hazards.is_weather_known) == (set(), False)
    assert "sensor.rain (" in home.get_issue("source_unsupported").translation_placeholders["items"]

    home.set_state("sensor.rain", "off")
    await home.wait_until_idle()
    assert home.get_issue("source_unsupported") is None


@pytest.mark.parametrize(
    ("state", "attributes"),
    [
        *[(0, total) for total in RAIN_TOTALS],
        ("unavailable", RAIN_TOTALS[0]),
        ("none", {"options": ["none", "purple"]}),
    ],
)
async def test_flow_refuses_unsupported_rain_sensor(home, hass, state, attributes):
    home.set_state("sensor.rain", state, **attributes)
    assert (await submit_building_form(hass, rain="sensor.rain"))["errors"] == {"base": "unsupported_rain"}


async def test_flow_accepts_precipitation_type(home, hass):
    home.set_state("sensor.rain", "none", options=["none", "rain", "hail", "rain_hail", "unknown"])
    assert (await submit_building_form(hass, rain="sensor.rain"))["type"] == "create_entry"


@pytest.mark.parametrize(("platform", "translation_key"), UNSUPPORTED_INDICES)
async def test_flow_refuses_known_unsupported_index(home, hass, platform, translation_key):
    add_index(home, platform, translation_key, 5)
    result = await submit_building_form(hass, outdoor_pm25="sensor.index")
    assert result["errors"] == {"base": "unsupported_index"}


async def test_flow_refuses_other_scale(home, hass):
    add_index(home, "google_air_quality", "local_aqi", 5)
    result = await submit_building_form(hass, outdoor_pm25="sensor.index")
    result = await hass.config_entries.flow.async_configure(result["flow_id"], {"pm_scale": "other"})
    assert (result["step_id"], result["errors"]) == ("pm_scale", {"base": "unsupported_index"})


@pytest.mark.parametrize("scale", ["us_aqi", "concentration"])
@pytest.mark.parametrize(("platform", "translation_key"), UNSUPPORTED_INDICES)
async def test_unsupported_index_of_existing_entry_raises_a_repair(home, platform, translation_key, scale):
    add_index(home, platform, translation_key, 5)
    values, _ = await start_building(home, sources={"outdoor_pm25": "sensor.index"}, pm_scale=scale)
    assert "outdoor_pm25" not in values
    assert "sensor.index (" in home.get_issue("source_unsupported").translation_placeholders["items"]
