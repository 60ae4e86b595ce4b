"""Pushes through core's `mobile_app` integration, with only the HTTP transport replaced."""

import asyncio
import logging
from http import HTTPStatus

import pytest
from aiohttp import ClientConnectionError
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import MockConfigEntry
from pytest_homeassistant_custom_component.test_util.aiohttp import AiohttpClientMockResponse

from custom_components.unstuffy.notifications.sender import MAX_DAILY_PUSHES
from tests.home_assistant.notifications.phones import (
    AIR,
    CONTACT,
    URGENT,
    WINDOW,
    Phone,
    create_anomalies,
    patch_state,
    set_reading,
    set_up_home,
    wait_for_delivery,
)

SMOKE = "sensor.outdoor_pm25"
FAILURES = [
    TimeoutError(),
    ClientConnectionError(),
    HTTPStatus.TOO_MANY_REQUESTS,
    HTTPStatus.INTERNAL_SERVER_ERROR,
]


class PushService(Phone):
    """The push service of one phone. `sent` has the pushes that arrived."""

    def __init__(self, home, aioclient_mock, user, name="Pixel"):
        self.home, self.user_id, self.target = home, user.id, f"notify.{name.lower()}"
        self.sent, self.request_count = [], 0
        # An exception or an HTTP status.
        self.failure = None
        self.delivers_despite_failure = False
        url = f"https://push.example/{name}"
        aioclient_mock.post(url, side_effect=self._respond)
        registration = {
            "app_data": {"push_token": "token", "push_url": url},
            "app_id": "io.homeassistant.companion",
            "app_name": "Home Assistant",
            "app_version": "1",
            "device_id": name,
            "device_name": name,
            "manufacturer": "Manufacturer",
            "model": name,
            "os_name": "Android",
            "os_version": "1",
            "supports_encryption": False,
            "user_id": user.id,
            "webhook_id": name,
        }
        MockConfigEntry(domain="mobile_app", title=name, data=registration).add_to_hass(home.hass)

    async def _respond(self, method, url, data):
        self.request_count += 1
        # Yield, so that the requests of several phones overlap.
        await asyncio.sleep(0)
        if self.failure is None or self.delivers_despite_failure:
            self.sent.append(data)
        if isinstance(self.failure, Exception):
            raise self.failure
        return AiohttpClientMockResponse(method, url, status=self.failure or HTTPStatus.CREATED, json={})


async def start_home(home, *phones):
    assert await async_setup_component(home.hass, "mobile_app", {})
    await home.wait_until_idle()
    home.set_state(SMOKE, 5)
    building = {"sources": {"outdoor_pm25": SMOKE}}
    await set_up_home(home, *phones, co2=500, building=building, room={"sources": CONTACT})


async def start_smoke_at_open_window(home):
    home.set_state(WINDOW, "on")
    await set_reading(home, SMOKE, 200)


async def run_minutes(home, minutes):
    for minute in range(minutes):
        home.set_state("sensor.co2", 500 + minute % 7)
        home.set_state(SMOKE, float(home.get_state(SMOKE)) + 0.1)
        await home.advance_time(0, 49)
        await wait_for_delivery(home)


@pytest.fixture
async def phone(home, aioclient_mock, hass_admin_user):
    phone = PushService(home, aioclient_mock, hass_admin_user)
    await start_home(home, phone)
    return phone


@pytest.mark.parametrize("failure", FAILURES, ids=repr)
async def test_failed_warning_is_retried_and_alerts_once(home, phone, failure):
    phone.failure = failure
    await start_smoke_at_open_window(home)
    assert (phone.request_count, phone.sent) == (1, [])
    assert home.get_issue("notification_failed")
    phone.failure = None
    await run_minutes(home, 1)
    assert phone.alerts == [URGENT]
    assert phone.screen[0]["data"]["push"] == {"interruption-level": "time-sensitive"}
    await run_minutes(home, 10)
    assert (phone.request_count, home.get_issue("notification_failed")) == (2, None)


@pytest.mark.parametrize("failure", FAILURES[:2], ids=repr)
async def test_warning_alerts_within_five_minutes_after_long_outage(home, phone, failure):
    phone.failure = failure
    await start_smoke_at_open_window(home)
    await run_minutes(home, 25)
    assert phone.request_count <= 4 + 25 // 5
    phone.failure = None
    await run_minutes(home, 6)
    assert phone.alerts == [URGENT]
    assert phone.screen[0]["data"]["channel"] == "Unstuffy urgent"


async def test_pushes_that_arrive_despite_timeouts_stop_alerting_and_are_withdrawn(home, phone):
    phone.failure, phone.delivers_despite_failure = TimeoutError(), True
    await start_smoke_at_open_window(home)
    await run_minutes(home, 20)
    assert phone.alerts == [URGENT] * 2
    assert len(phone.sent) > 4
    phone.failure = None
    home.set_state(WINDOW, "off")
    await run_minutes(home, 6)
    assert (phone.alerts, phone.screen) == ([URGENT] * 2, [])


async def test_failed_warning_is_retried_after_reload_and_failed_withdrawal_too(home, phone):
    phone.failure = HTTPStatus.INTERNAL_SERVER_ERROR
    await start_smoke_at_open_window(home)
    phone.failure = None
    await home.reload()
    await wait_for_delivery(home)
    assert phone.alerts == [URGENT]
    phone.failure = HTTPStatus.INTERNAL_SERVER_ERROR
    await set_reading(home, WINDOW, "off")
    assert phone.screen
    phone.failure = None
    await run_minutes(home, 1)
    assert phone.screen == []


async def test_warning_does_not_wait_for_retry_of_prompt(home, phone):
    phone.failure = HTTPStatus.INTERNAL_SERVER_ERROR
    await home.feed_readings({"sensor.co2": [900, 1200, 1400, 1500]})
    await wait_for_delivery(home)
    assert phone.request_count
    phone.failure = None
    await start_smoke_at_open_window(home)
    assert phone.alerts == [URGENT]


@pytest.mark.parametrize("log_level", [logging.NOTSET, logging.CRITICAL])
async def test_only_failed_phone_is_retried_at_any_log_level(
    home, aioclient_mock, hass_admin_user, caplog, log_level
):
    logger = logging.getLogger("homeassistant.components.mobile_app.notify")
    caplog.set_level(log_level, logger.name)
    caplog.handler.setLevel(logging.NOTSET)
    failing, working = (
        PushService(home, aioclient_mock, hass_admin_user, name) for name in ("Pixel", "Galaxy")
    )
    await start_home(home, failing, working)
    failing.failure = HTTPStatus.TOO_MANY_REQUESTS
    await start_smoke_at_open_window(home)
    failing.failure = None
    await run_minutes(home, 2)
    assert (failing.alerts, working.alerts, working.request_count) == ([URGENT], [URGENT], 1)
    is_logged = any(each.name == logger.name and each.levelno == logging.WARNING for each in caplog.records)
    assert (logger.level, is_logged) == (log_level, log_level == logging.NOTSET)


async def test_failed_fallback_of_unconfirmed_local_push_is_retried(
    home, phone, hass_ws_client, hass_admin_user
):
    refresh_token = await home.hass.auth.async_create_refresh_token(hass_admin_user, "https://app.example/")
    client = await hass_ws_client(home.hass, home.hass.auth.async_create_access_token(refresh_token))
    channel = {"type": "mobile_app/push_notification_channel", "webhook_id": "Pixel", "support_confirm": True}
    await client.send_json_auto_id(channel)
    assert (await client.receive_json())["success"]
    phone.failure = ClientConnectionError()
    await start_smoke_at_open_window(home)
    assert (await client.receive_json())["event"]["title"] == URGENT
    await home.advance_time(0, 11)
    assert (phone.request_count, phone.sent) == (1, [])
    phone.failure = None
    await home.advance_time(0, 21)
    await wait_for_delivery(home)
    assert phone.alerts == [URGENT]


async def test_daily_limit_is_reserved_for_warnings(home, phone, monkeypatch):
    assert MAX_DAILY_PUSHES + 1440 // 5 < 500
    monkeypatch.setattr("custom_components.unstuffy.notifications.sender.MAX_DAILY_PUSHES", 3)
    for start in range(5):
        patch_state(home.get_room(), anomalies=create_anomalies(start=start))
        await wait_for_delivery(home)
    await home.reload()
    await home.feed_readings({"sensor.co2": [900, 1200, 1400, 1500]})
    await wait_for_delivery(home)
    assert len(phone.sent) == 3
    await start_smoke_at_open_window(home)
    assert phone.alerts[3:] == [URGENT]
    home.set_state(SMOKE, 5)
    await set_reading(home, WINDOW, "off")
    assert phone.sent[-1]["message"] == "clear_notification"
    await home.advance_time(1440)
    await home.feed_readings({"sensor.co2": [1510, 1520]})
    await wait_for_delivery(home)
    assert phone.alerts[4:] == [AIR]
