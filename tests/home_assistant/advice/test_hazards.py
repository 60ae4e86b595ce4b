import copy
import shutil
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from homeassistant.core import State
from pytest_homeassistant_custom_component.common import mock_restore_cache

ADVICE = "sensor.study_advice"
SMOKE_DAY = "switch.home_smoke_day"
CLEAR_SMOKE = "button.home_clear_last_smoke_reading"
PM25, RAIN, WIND, WEATHER = "sensor.outdoor_pm25", "binary_sensor.rain", "sensor.wind", "weather.home"


def get_hazards(home):
    return home.entry.runtime_data.hazards.current


def get_store_key(home):
    return f"unstuffy.hazards.{home.entry.entry_id}"


def set_wind(home, speed, unit="m/s"):
    home.set_state(WIND, speed, unit_of_measurement=unit)


async def call_entity_action(home, entity_id, action):
    await home.hass.services.async_call(entity_id.split(".")[0], action, {"entity_id": entity_id}, True)
    await home.wait_until_idle()


async def add_weather_station(home):
    home.set_state(RAIN, "off")
    set_wind(home, 2)
    await home.add_building(sources={"rain": RAIN, "wind_speed": WIND})


async def add_stuffy_room(home):
    home.set_state(PM25, 5)
    home.set_state("sensor.co2", 1500)
    await home.add_building(sources={"outdoor_pm25": PM25})
    await home.add_room()
    assert home.get_state(ADVICE) == "open_window"


async def simulate_power_cut(home, hass_storage):
    """Restart the building from what is on disk now, discarding all that unloading saves."""
    directory = Path(home.hass.config.config_dir)
    with TemporaryDirectory() as backup:
        stores = copy.deepcopy(hass_storage)
        shutil.copytree(directory, backup, dirs_exist_ok=True)
        await home.hass.config_entries.async_unload(home.entry.entry_id)
        shutil.rmtree(directory)
        shutil.copytree(backup, directory)
    hass_storage.clear()
    hass_storage.update(stores)
    await home.hass.config_entries.async_setup(home.entry.entry_id)
    await home.wait_until_idle()


async def test_hazards_need_no_room(home):
    home.set_state(PM25, 5)
    home.set_state(
        WEATHER, "sunny", temperature=5, temperature_unit="°C", wind_speed=2, wind_speed_unit="m/s"
    )
    await home.add_building(weather=WEATHER, sources={"outdoor_pm25": PM25})
    hazards = get_hazards(home)
    assert (hazards.active, hazards.is_freezing, hazards.is_weather_known) == (set(), False, True)

    home.set_state(PM25, 80)
    home.set_state(
        WEATHER, "snowy", temperature=30, temperature_unit="°F", wind_speed=60, wind_speed_unit="km/h"
    )
    await home.wait_until_idle()
    hazards = get_hazards(home)
    assert (hazards.active, hazards.smoke_pm25, hazards.is_freezing) == ({"smoke", "storm", "rain"}, 80, True)


async def test_storm_ends_with_hysteresis_and_listeners_get_only_changes(home):
    await add_weather_station(home)
    changes = []
    unsubscribe = home.entry.runtime_data.hazards.async_add_listener(
        lambda: changes.append((home.get_state(WIND), get_hazards(home).active))
    )
    for speed in (13, 14, 12, 11, 13):
        set_wind(home, speed)
        await home.wait_until_idle()
    unsubscribe()
    set_wind(home, 20)
    await home.wait_until_idle()
    assert changes == [("14", {"storm"}), ("11", set())]


@pytest.mark.parametrize(
    ("entity_id", "state", "unit"),
    [
        (RAIN, "unavailable", None),
        (RAIN, "error 7", None),
        (RAIN, None, None),
        (WIND, "unknown", "m/s"),
        (WIND, "breezy", "m/s"),
        (WIND, 6553, "m/s"),
        (WIND, 3, "furlongs"),
    ],
)
async def test_unreadable_source_makes_weather_unknown(home, entity_id, state, unit):
    await add_weather_station(home)
    assert get_hazards(home).is_weather_known
    if state is None:
        home.hass.states.async_remove(entity_id)
    else:
        home.set_state(entity_id, state, unit_of_measurement=unit)
    await home.wait_until_idle()
    assert not get_hazards(home).is_weather_known


@pytest.mark.parametrize(
    ("condition", "attributes", "expected"),
    [
        ("sunny", {"wind_speed": 3, "wind_speed_unit": "Beaufort"}, (set(), True)),
        ("sunny", {"wind_speed": 10, "wind_speed_unit": "Beaufort"}, ({"storm"}, True)),
        ("sunny", {"wind_speed": 30, "wind_gust_speed": 95, "wind_speed_unit": "km/h"}, ({"storm"}, True)),
        ("exceptional", {"wind_speed": 10, "wind_speed_unit": "km/h"}, (set(), False)),
        ("sunny", {}, (set(), False)),
    ],
)
async def test_weather_entity_wind_and_condition(home, condition, attributes, expected):
    home.set_state(WEATHER, condition, **attributes)
    await home.add_building(weather=WEATHER)
    assert (get_hazards(home).active, get_hazards(home).is_weather_known) == expected


@pytest.mark.parametrize(("sources", "expected"), [({"rain": RAIN}, True), ({"wind_speed": WIND}, False)])
async def test_weather_needs_rain_source_but_no_wind_source(home, sources, expected):
    home.set_state(RAIN, "off")
    set_wind(home, 2)
    await home.add_building(sources=sources)
    await home.advance_time(120)
    assert get_hazards(home).is_weather_known is expected


async def test_polled_wind_sensor_becomes_stale(home):
    await add_weather_station(home)
    for _ in range(10):
        await home.advance_time(5)
        set_wind(home, 2)
    await home.advance_time(25)
    assert get_hazards(home).is_weather_known
    await home.advance_time(10)
    assert not get_hazards(home).is_weather_known
    set_wind(home, 2)
    await home.wait_until_idle()
    assert get_hazards(home).is_weather_known


async def test_wind_sensor_that_is_stale_at_start_is_ignored(home):
    home.set_state(RAIN, "off")
    set_wind(home, 2)
    await home.advance_time(25 * 60)
    await home.add_building(sources={"rain": RAIN, "wind_speed": WIND})
    assert not get_hazards(home).is_weather_known


async def test_weather_entity_becomes_stale(home):
    home.set_state(WEATHER, "sunny", wind_speed=2, wind_speed_unit="m/s")
    await home.add_building(weather=WEATHER)
    await home.advance_time(175)
    assert get_hazards(home).is_weather_known
    await home.advance_time(10)
    assert not get_hazards(home).is_weather_known


async def test_source_on_dead_node_makes_weather_unknown(home, monkeypatch):
    await add_weather_station(home)
    monkeypatch.setattr(
        "custom_components.unstuffy.hazards.async_is_on_dead_node", lambda hass, entity_id: entity_id == RAIN
    )
    await home.advance_time(1, 1)
    assert not get_hazards(home).is_weather_known


@pytest.mark.parametrize(("action", "expected"), [("turn_on", "keep_closed"), ("turn_off", "open_window")])
async def test_smoke_day_survives_power_cut(home, hass_storage, action, expected):
    await add_stuffy_room(home)
    await call_entity_action(home, SMOKE_DAY, "turn_on")
    await call_entity_action(home, SMOKE_DAY, action)
    await simulate_power_cut(home, hass_storage)
    assert home.get_state(SMOKE_DAY) == action.removeprefix("turn_")
    assert home.get_state(ADVICE) == expected


async def test_smoke_day_is_migrated_from_restore_state_once(home, hass_storage):
    await home.add_building()
    assert get_store_key(home) not in hass_storage
    mock_restore_cache(home.hass, [State(SMOKE_DAY, "on")])
    await home.reload()
    mock_restore_cache(home.hass, [])
    await simulate_power_cut(home, hass_storage)
    assert (home.get_state(SMOKE_DAY), get_hazards(home).smoke_pm25) == ("on", 100)

    await call_entity_action(home, SMOKE_DAY, "turn_off")
    mock_restore_cache(home.hass, [State(SMOKE_DAY, "on")])
    await home.reload()
    assert home.get_state(SMOKE_DAY) == "off"


async def test_smoke_reading_survives_power_cut_until_clean_reading(home, hass_storage):
    await add_stuffy_room(home)
    for state in (60, 200, "unavailable"):
        home.set_state(PM25, state)
        await home.wait_until_idle()
    await simulate_power_cut(home, hass_storage)
    await home.advance_time(60)
    assert (get_hazards(home).smoke_pm25, home.get_state(ADVICE)) == (200, "keep_closed")

    home.set_state(PM25, 5)
    await home.wait_until_idle()
    home.set_state(PM25, "unavailable")
    await simulate_power_cut(home, hass_storage)
    assert (get_hazards(home).active, home.get_state(ADVICE)) == (set(), "open_window")


async def test_cleared_smoke_stays_cleared_after_power_cut(home, hass_storage):
    await add_stuffy_room(home)
    home.set_state(PM25, 200)
    await call_entity_action(home, CLEAR_SMOKE, "press")
    assert get_hazards(home).smoke_pm25 == 200

    home.set_state(PM25, "unavailable")
    await home.advance_time(10)
    # The reload saves the room's archive with the smoke.
    await home.reload()
    assert home.get_state(ADVICE) == "keep_closed"
    await call_entity_action(home, CLEAR_SMOKE, "press")
    await simulate_power_cut(home, hass_storage)
    assert (get_hazards(home).active, home.get_state(ADVICE)) == (set(), "open_window")


async def test_small_changes_of_smoke_are_not_written(home, hass_storage):
    await add_stuffy_room(home)
    for pm25 in (100, 110, 90, 105):
        home.set_state(PM25, pm25)
        await home.wait_until_idle()
    assert get_hazards(home).smoke_pm25 == 105
    assert hass_storage[get_store_key(home)]["data"] == {"is_smoke_day": False, "held_smoke_pm25": 100}


@pytest.mark.parametrize("days", [-1096, 1096])
async def test_hazards_are_detected_after_clock_jump(home, days):
    await add_weather_station(home)
    home.freezer.tick(timedelta(days=days))
    home.set_state(RAIN, "on")
    set_wind(home, 20)
    await home.wait_until_idle()
    assert (get_hazards(home).active, get_hazards(home).is_weather_known) == ({"rain", "storm"}, True)


@pytest.mark.parametrize(
    "content",
    [
        {"version": 2, "data": {"smoke": {}}},
        {"version": 1, "minor_version": 2, "data": {"is_smoke_day": False}},
        {"version": 1, "data": {"is_smoke_day": False, "pollen": 3}},
        {"version": 1, "data": []},
    ],
)
async def test_unusable_store_is_reported_and_left_unchanged(home, hass_storage, content):
    await add_stuffy_room(home)
    key = get_store_key(home)
    hass_storage[key] = copy.deepcopy(content)
    await home.reload()
    await call_entity_action(home, SMOKE_DAY, "turn_on")
    home.set_state(PM25, 200)
    await home.wait_until_idle()
    assert home.get_state(ADVICE) == "keep_closed"
    assert {"minor_version": 1} | hass_storage[key] == {"minor_version": 1} | content
    assert key in home.get_issue("hazard_store_unusable").translation_placeholders["items"]

    del hass_storage[key]
    await home.reload()
    assert home.get_issue("hazard_store_unusable") is None


async def test_store_is_removed_with_building(home, hass_storage):
    await add_stuffy_room(home)
    assert get_store_key(home) in hass_storage
    await home.hass.config_entries.async_remove(home.entry.entry_id)
    assert get_store_key(home) not in hass_storage
