"""Helpers for tests of guided tests in the room "Study"."""

import math

from homeassistant.components.persistent_notification import _async_get_or_create_notifications

STATUS = "sensor.study_ventilation_test"


def compute_co2(minute, rate=4.0):
    return round(430 + 1200 * math.exp(-rate * minute / 60))


async def feed_decay(home, minutes, rate=4.0):
    for minute in minutes:
        await home.advance_time(minutes.step)
        home.set_state("sensor.co2", compute_co2(minute, rate))


async def call_for_room(home, action, **data):
    [response] = (await home.call_action(action, **data))["rooms"]
    return response


def get_notification(home):
    notifications = _async_get_or_create_notifications(home.hass)
    return notifications.get(f"unstuffy_test_{home.get_room().id}", {}).get("message")
