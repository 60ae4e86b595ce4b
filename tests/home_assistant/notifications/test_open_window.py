"""Reminders and warnings for a window that stays open."""

import pytest

from tests.home_assistant.notifications.phones import (
    CLOSE,
    CONTACT,
    URGENT,
    WINDOW,
    Phone,
    set_reading,
    set_up_home,
    wait_for_delivery,
)


async def set_weather(home, condition="cloudy", celsius=8, wind=2):
    units = {"temperature_unit": "°C", "wind_speed_unit": "m/s"}
    home.set_state("weather.home", condition, temperature=celsius, wind_speed=wind, **units)
    await wait_for_delivery(home)


async def feed_fresh_air(home, minutes):
    for step in range(minutes // 5):
        await home.feed_readings({"sensor.co2": [480 + 7 * (step % 3)]})
        await wait_for_delivery(home)


async def leave_window_open(home, celsius=8):
    phone = Phone(home)
    await set_weather(home, celsius=celsius)
    home.set_state("sensor.outdoor_pm25", 5)
    building = {"weather": "weather.home", "sources": {"outdoor_pm25": "sensor.outdoor_pm25"}}
    await set_up_home(home, phone, co2=500, room={"sources": CONTACT}, building=building)
    await set_reading(home, WINDOW, "on")
    await feed_fresh_air(home, 15)
    return phone


@pytest.mark.parametrize(("second", "alerts"), [("smoke", 2), ("storm", 2), ("rain", 1)])
async def test_new_hazard_alerts_immediately_and_repeated_rain_does_not(home, second, alerts):
    phone = await leave_window_open(home, celsius=21)
    await set_weather(home, "rainy", 21)
    await set_weather(home, "cloudy", 21)
    await feed_fresh_air(home, 15)
    await set_weather(home, "rainy" if second == "rain" else "cloudy", 21, 22 if second == "storm" else 2)
    await set_reading(home, "sensor.outdoor_pm25", 250 if second == "smoke" else 5)
    assert (phone.alerts, [shown["title"] for shown in phone.screen]) == ([URGENT] * alerts, [URGENT])


async def test_intermittent_rain_updates_message_silently(home):
    phone = await leave_window_open(home)
    for condition, title in [("rainy", URGENT), ("cloudy", CLOSE)] * 2:
        await set_weather(home, condition)
        assert [shown["title"] for shown in phone.screen] == [title]
    assert phone.alerts == [CLOSE, URGENT]


async def test_reminder_survives_unavailable_contact(home):
    phone = await leave_window_open(home)
    await set_reading(home, WINDOW, "unavailable")
    await set_reading(home, WINDOW, "on")
    assert [shown["title"] for shown in phone.screen] == phone.alerts == [CLOSE]


async def test_reminder_stays_silent_in_quiet_hours_after_weather_outage(home):
    await home.advance_time(12 * 60)
    phone = await leave_window_open(home)
    await feed_fresh_air(home, 90)
    await set_reading(home, "weather.home", "unavailable")
    await feed_fresh_air(home, 15)
    await set_weather(home)
    await feed_fresh_air(home, 20)
    assert phone.alerts == [CLOSE]


async def test_room_line_is_restored_after_source_outage(home):
    home.set_state("binary_sensor.den_window", "on")
    home.set_state("sensor.humidity", 45)
    phone = await leave_window_open(home)
    sources = CONTACT | {"window": ["binary_sensor.den_window"], "humidity": ["sensor.humidity"]}
    await home.add_room("Den", sources=sources)
    await feed_fresh_air(home, 15)
    await set_reading(home, "sensor.humidity", "unavailable")
    await set_reading(home, WINDOW, "off")
    await set_reading(home, "sensor.humidity", 45)
    assert [shown["message"].partition(" –")[0] for shown in phone.screen] == ["Den"]
