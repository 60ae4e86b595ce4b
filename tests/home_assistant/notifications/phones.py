"""Mock notify targets, and helpers that bring a room into a state."""

from dataclasses import replace

from homeassistant.core import Context
from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util
from pytest_homeassistant_custom_component.common import MockConfigEntry

from custom_components.unstuffy.engine.core.quantities import Quantity
from custom_components.unstuffy.engine.detection.anomalies.events import AirEvent, Anomalies, EventKind
from custom_components.unstuffy.engine.i18n.messages import MessageKey

AIR, CLOSE, URGENT = "Time for fresh air", "Close the window", "Act now"
WINDOW = "binary_sensor.window"
CONTACT = {"co2": ["sensor.co2"], "window": [WINDOW]}


class Notifier:
    """A notify action that records its payloads."""

    def __init__(self, home, action):
        self.home, self.target, self.sent, self.error = home, f"notify.{action}", [], None
        home.hass.services.async_register("notify", action, self._receive)

    async def _receive(self, call):
        if self.error:
            raise self.error
        self.sent.append(dict(call.data))


class Phone(Notifier):
    """A Companion app, which replaces and clears messages by their tag."""

    def __init__(self, home, name="Pixel", user=None):
        super().__init__(home, f"mobile_app_{name.lower()}")
        self.user_id = user and user.id
        entry = MockConfigEntry(domain="mobile_app", data={"device_name": name, "user_id": self.user_id})
        entry.add_to_hass(home.hass)
        self.target = (
            er.async_get(home.hass)
            .async_get_or_create("notify", "mobile_app", name, suggested_object_id=name, config_entry=entry)
            .entity_id
        )
        home.set_state(self.target, "unknown", friendly_name=name)

    @property
    def screen(self):
        latest = {payload["data"]["tag"]: payload for payload in self.sent}
        return [payload for payload in latest.values() if payload["message"] != "clear_notification"]

    @property
    def alerts(self):
        """The titles of the messages that made a sound."""
        return [each["title"] for each in self.sent if "title" in each and not each["data"].get("alert_once")]

    @property
    def buttons(self):
        return {
            each["title"]: each["action"]
            for shown in self.screen
            for each in shown["data"].get("actions", [])
        }

    async def press(self, title):
        await self.fire_action(self.buttons[title])

    async def fire_action(self, action):
        context = Context(user_id=self.user_id)
        self.home.hass.bus.async_fire("mobile_app_notification_action", {"action": action}, context=context)
        await wait_for_delivery(self.home)


async def set_up_home(home, *notifiers, co2=1500, building=None, room=None, **options):
    home.set_state("sensor.co2", co2)
    home.set_state(WINDOW, "off")
    options["targets"] = [notifier.target for notifier in notifiers]
    await home.add_building(notifications=options, **(building or {}))
    await home.add_room(**(room or {}))
    await wait_for_delivery(home)


async def wait_for_delivery(home):
    await home.wait_until_idle()
    await home.advance_time(0, 11)


async def set_reading(home, entity_id, value, minutes=0):
    """Advance by `minutes`, set a state, and wait for the notifications."""
    if minutes:
        await home.advance_time(minutes)
    home.set_state(entity_id, value)
    await wait_for_delivery(home)


async def advance_to(home, hour, minute=0):
    """Advance the clock to a time of day, and vary the CO₂ reading so that it does not become stale."""
    now = dt_util.utcnow()
    remaining = (60 * (hour - now.hour) + minute - now.minute) % 1440
    while remaining:
        remaining -= (step := min(remaining, 30))
        home.set_state("sensor.co2", int(home.get_state("sensor.co2")) ^ 7)
        await home.advance_time(step)
    await wait_for_delivery(home)


def patch_state(room, **fields):
    """Replace parts of a room's state until its next step."""
    room.data = replace(room.data, **fields)
    room.async_update_listeners()


def create_anomalies(kind=EventKind.PARTICLES, start=1000.0, end=None):
    event = AirEvent(
        kind, Quantity.PM25, start, 90, 5, MessageKey("common.number")(value="Much dust.", spec=""), end
    )
    return Anomalies(running=() if end else (event,), new=(event,), recent=(event,))
