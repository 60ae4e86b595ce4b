import pytest
from homeassistant.util.unit_system import US_CUSTOMARY_SYSTEM

from tests.home_assistant.helpers import START

EVENT = "event.study_unusual_air"


async def test_event_fires_once_across_restart(home):
    await home.add_room(sources={"pm25": ["sensor.pm25"]})
    await home.feed_readings({"sensor.pm25": [5, 6, 5, 90, 150]})
    assert home.get_state(EVENT) == "unknown"

    await home.feed_readings({"sensor.pm25": [180]})
    fired = home.hass.states.get(EVENT)
    assert fired.attributes["event_type"] == "particles"
    assert fired.attributes["description"].startswith("PM2.5 has risen to 180 μg/m³")
    assert home.get_state("binary_sensor.study_sensor_problem") == "off"

    await home.feed_readings({"sensor.pm25": [190]})
    await home.reload()
    await home.feed_readings({"sensor.pm25": [185]})
    assert home.get_room().data.anomalies.running
    assert home.get_state(EVENT) == fired.state


async def test_event_uses_configured_language_and_units(home):
    home.hass.config.units, home.hass.config.language = US_CUSTOMARY_SYSTEM, "de"
    await home.add_room(sources={"temperature": ["sensor.temperature"]})
    await home.feed_readings({"sensor.temperature": [21, 21.1, 21, 18, 16, 15]})
    (fired,) = home.hass.states.async_all("event")
    assert "Fenster" in fired.attributes["description"]
    assert (fired.attributes["value"], fired.attributes["unit"]) == (pytest.approx(59), "°F")


async def test_event_fires_after_the_clock_was_ahead(home):
    room = await home.add_room(sources={"pm25": ["sensor.pm25"]})
    room.persistent_data["air_events"] = {"particles": START.timestamp() + 86400}
    await home.reload()
    await home.feed_readings({"sensor.pm25": [5, 6, 5, 90, 150, 180]})
    assert home.hass.states.get(EVENT).attributes["event_type"] == "particles"
