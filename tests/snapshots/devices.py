"""A phone, two fans and a motorized window that obey every command at once."""

from homeassistant.components.cover import CoverEntity, CoverEntityFeature
from homeassistant.components.fan import FanEntity, FanEntityFeature
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import (
    MockConfigEntry,
    async_mock_service,
    setup_test_component_platform,
)

PHONE = "notify.pixel"
VENTILATOR = "fan.ventilator"
PURIFIER = "fan.purifier"
SKYLIGHT = "cover.skylight"


class MockFan(FanEntity):
    _attr_should_poll = False
    _attr_speed_count = 3
    _attr_supported_features = (
        FanEntityFeature.TURN_ON | FanEntityFeature.TURN_OFF | FanEntityFeature.SET_SPEED
    )

    def __init__(self, name, percentage, unique_id):
        self._attr_name = name
        self._attr_unique_id = unique_id
        self._attr_percentage = percentage

    async def async_set_percentage(self, percentage):
        self._attr_percentage = percentage
        self.async_write_ha_state()

    async def async_turn_on(self, percentage=None, preset_mode=None, **kwargs):
        await self.async_set_percentage(percentage or 100)

    async def async_turn_off(self, **kwargs):
        await self.async_set_percentage(0)


class MockCover(CoverEntity):
    _attr_should_poll = False
    _attr_name = _attr_unique_id = "Skylight"
    _attr_supported_features = (
        CoverEntityFeature.OPEN | CoverEntityFeature.CLOSE | CoverEntityFeature.SET_POSITION
    )

    def __init__(self, position):
        self._attr_current_cover_position = position

    @property
    def is_closed(self):
        return self.current_cover_position == 0

    async def async_set_cover_position(self, position, **kwargs):
        self._attr_current_cover_position = position
        self.async_write_ha_state()

    async def async_open_cover(self, **kwargs):
        await self.async_set_cover_position(100)

    async def async_close_cover(self, **kwargs):
        await self.async_set_cover_position(0)


async def set_up_platform(hass, domain, entities):
    setup_test_component_platform(hass, domain, entities)
    assert await async_setup_component(hass, domain, {domain: {"platform": "test"}})
    await hass.async_block_till_done()


async def set_up_actuators(hass, levels):
    """Add the actuators at `{entity_id: percent}`."""
    fans = [MockFan("Ventilator", levels[VENTILATOR], "1"), MockFan("Purifier", levels[PURIFIER], "2")]
    await set_up_platform(hass, "fan", fans)
    await set_up_platform(hass, "cover", [MockCover(levels[SKYLIGHT])])


def get_actuator_levels(hass):
    """Return `{entity_id: percent}`."""
    attributes = {VENTILATOR: "percentage", PURIFIER: "percentage", SKYLIGHT: "current_position"}
    return {entity_id: hass.states.get(entity_id).attributes[key] for entity_id, key in attributes.items()}


def set_up_phone(hass):
    """Register a Companion app, and return the list that collects its action calls."""
    entry = MockConfigEntry(domain="mobile_app", entry_id="pixel", data={"device_name": "Pixel"})
    entry.add_to_hass(hass)
    er.async_get(hass).async_get_or_create(
        "notify", "mobile_app", "Pixel", suggested_object_id="pixel", config_entry=entry
    )
    hass.states.async_set(PHONE, "unknown", {"friendly_name": "Pixel"})
    return async_mock_service(hass, "notify", "mobile_app_pixel")
