"""Fans and windows on Home Assistant's base classes, so that commands pass its validation."""

import copy
from datetime import timedelta

from homeassistant.components.cover import CoverEntity, CoverEntityFeature
from homeassistant.components.fan import FanEntity, FanEntityFeature
from homeassistant.core import Context
from homeassistant.exceptions import HomeAssistantError
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from pytest_homeassistant_custom_component.common import setup_test_component_platform

from custom_components.unstuffy.actuators.registry import async_get_actuator_registry

AUTOMATIC = "switch.study_automatic_ventilation"
SMOKE_DAY = "switch.home_smoke_day"
OUTDOOR_PM25 = "sensor.outdoor_pm25"
RAIN = "binary_sensor.rain"
STORE_KEY = "unstuffy.control"
WINDOW_SOURCES = {"co2": ["sensor.co2"], "window": ["cover.skylight"]}


class FaultInjection:
    """Counts commands. While `fault` is "error" they raise, and while it is "lost" they have no effect."""

    fault = None
    command_count = 0

    def accept_command(self):
        self.command_count += 1
        if self.fault == "error":
            raise HomeAssistantError("No response")
        return self.fault is None

    def set_available(self, is_available):
        self._attr_available, self._context = is_available, None
        self.async_write_ha_state()


class Fan(FaultInjection, FanEntity):
    _attr_name = "Unit"
    _attr_should_poll = False

    def __init__(self, speeds=3, presets=None, percentage=0, preset=None):
        self._attr_supported_features = FanEntityFeature.TURN_ON | FanEntityFeature.TURN_OFF
        self._attr_supported_features |= FanEntityFeature.SET_SPEED if speeds else 0
        self._attr_supported_features |= FanEntityFeature.PRESET_MODE if presets else 0
        self._attr_speed_count, self._attr_preset_modes = speeds or 1, presets
        self._attr_percentage, self._attr_preset_mode = percentage, preset
        self.percentages = []

    def report(self, percentage, preset=None):
        """Publish a state, as after a poll or a change at the device."""
        self._attr_percentage, self._attr_preset_mode = percentage, preset
        self.percentages.append(percentage)
        self.async_write_ha_state()

    def execute(self, percentage, preset=None):
        if self.accept_command():
            self.report(percentage, preset)

    async def async_set_percentage(self, percentage):
        self.execute(percentage)

    async def async_set_preset_mode(self, preset_mode):
        self.execute(None, preset_mode)

    async def async_turn_on(self, percentage=None, preset_mode=None, **kwargs):
        self.execute(percentage or (None if preset_mode else 100), preset_mode)

    async def async_turn_off(self, **kwargs):
        self.execute(0)


class Window(FaultInjection, CoverEntity):
    _attr_name = "Skylight"
    _attr_should_poll = False
    _attr_supported_features = (
        CoverEntityFeature.OPEN | CoverEntityFeature.CLOSE | CoverEntityFeature.SET_POSITION
    )
    _attr_current_cover_position = 0

    @property
    def is_closed(self):
        return not self.current_cover_position

    def move_to(self, position):
        self._attr_is_opening = True
        self.async_write_ha_state()
        self._attr_is_opening, self._attr_current_cover_position = False, position
        self.async_write_ha_state()

    async def async_set_cover_position(self, position, **kwargs):
        if self.accept_command():
            self.move_to(position)

    async def async_open_cover(self, **kwargs):
        await self.async_set_cover_position(100)

    async def async_close_cover(self, **kwargs):
        await self.async_set_cover_position(0)


async def add_test_entity(home, entity):
    domain = "fan" if isinstance(entity, FanEntity) else "cover"
    setup_test_component_platform(home.hass, domain, [entity])
    assert await async_setup_component(home.hass, domain, {domain: {"platform": "test"}})
    await home.wait_until_idle()
    return entity


async def call_entity_action(home, entity_id, action, user=None, **data):
    domain, context = entity_id.partition(".")[0], Context(user_id=user and user.id)
    await home.hass.services.async_call(domain, action, {"entity_id": entity_id, **data}, True, context)
    await home.wait_until_idle()


async def add_building(home, **data):
    """Add an occupied building with dry weather and clean outdoor air."""
    home.set_state("zone.home", 2)
    home.set_state(RAIN, "off")
    home.set_state(OUTDOOR_PM25, 5)
    await home.add_building(**{"sources": {"rain": RAIN, "outdoor_pm25": OUTDOOR_PM25}} | data)


async def add_room(home, co2=1500, entity_id="fan.unit", role="outdoor_air", automatic=True, **room):
    """Add the study with a fan and the opt-in for it."""
    home.set_state("sensor.co2", co2)
    await home.add_room(
        **{"fans": [{"entity_id": entity_id, "role": role}], "control": {"fans": True}} | room
    )
    if automatic:
        await call_entity_action(home, AUTOMATIC, "turn_on")


async def add_window_room(home, **room):
    """Add the study with a motorized window and the opt-in for it."""
    await add_room(home, **{"sources": WINDOW_SOURCES, "fans": [], "control": {"windows": True}} | room)


async def hold_reading(home, entity_id, value, steps=4):
    """Feed `steps` frames of readings near `value`, with the noise of a working sensor."""
    await home.feed_readings({entity_id: [value + step % 3 for step in range(steps)]})


def get_status(home, quantity="fan"):
    return home.hass.states.get(AUTOMATIC).attributes[quantity]


async def cut_power(home, hass_storage, devices, downtime=timedelta(minutes=1)):
    """Restart from what the stores held at this time, without the commands of an orderly shutdown."""
    stores = {
        key: copy.deepcopy(content) for key, content in hass_storage.items() if key.startswith("unstuffy")
    }
    for device in devices:
        device.accept_command = lambda: False
    await home.hass.config_entries.async_unload(home.entry.entry_id)
    await (await async_get_actuator_registry(home.hass)).async_remove()
    del home.hass.data["unstuffy_actuators"]
    for device in devices:
        del device.accept_command
    hass_storage.update(stores)
    home.freezer.move_to(dt_util.utcnow() + downtime)
    assert await home.hass.config_entries.async_setup(home.entry.entry_id)
    await home.wait_until_idle()
