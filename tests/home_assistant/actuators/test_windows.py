import pytest
from homeassistant.components.cover import CoverEntityFeature
from pytest_homeassistant_custom_component.common import async_mock_service

from tests.home_assistant.actuators.equipment import (
    AUTOMATIC,
    WINDOW_SOURCES,
    Window,
    add_test_entity,
    add_window_room,
    call_entity_action,
    hold_reading,
)
from tests.home_assistant.notifications.phones import Phone, wait_for_delivery
from tests.home_assistant.voice.automations import use_blueprint


@pytest.fixture
async def window(home):
    home.set_state("zone.home", 2)
    home.set_state("binary_sensor.rain", "off")
    await home.add_building(sources={"rain": "binary_sensor.rain"})
    return await add_test_entity(home, Window())


async def test_fan_opt_in_excludes_windows(home, window):
    await add_window_room(home, control={"fans": True}, automatic=False)
    assert home.hass.states.get(AUTOMATIC) is None
    assert window.is_closed


async def test_window_opens_and_closes(home, window):
    await add_window_room(home)
    assert not window.is_closed
    await home.feed_readings({"sensor.co2": [1100, 800, 620]})
    assert window.is_closed


@pytest.mark.parametrize(
    "change", [("binary_sensor.rain", "on"), ("zone.home", 0), ("zone.home", "unavailable")]
)
@pytest.mark.parametrize("is_manual", [False, True])
async def test_rain_or_absence_closes_window(home, window, hass_admin_user, change, is_manual):
    await add_window_room(home)
    if is_manual:
        await call_entity_action(home, "cover.skylight", "set_cover_position", hass_admin_user, position=50)
    assert not window.is_closed
    home.set_state(*change)
    await home.wait_until_idle()
    assert window.is_closed
    await hold_reading(home, "sensor.co2", 1500)
    assert window.is_closed


async def test_window_closes_when_rain_source_is_unavailable(home, window):
    await add_window_room(home)
    home.set_state("binary_sensor.rain", "unavailable")
    await hold_reading(home, "sensor.co2", 1500, steps=2)
    assert window.is_closed


async def test_unload_closes_window_and_never_opens_it(home, window):
    await add_window_room(home)
    await home.hass.config_entries.async_unload(home.entry.entry_id)
    assert window.is_closed
    await call_entity_action(home, "cover.skylight", "open_cover")
    await home.hass.config_entries.async_setup(home.entry.entry_id)
    await hold_reading(home, "sensor.co2", 500)
    assert window.is_closed
    await home.hass.config_entries.async_unload(home.entry.entry_id)
    assert window.is_closed


async def test_window_stays_closed_without_rain_source(home):
    home.set_state("zone.home", 1)
    window = await add_test_entity(home, Window())
    await add_window_room(home)
    assert (await home.call_action("apply_ventilation"))["rooms"][0]["left_to_you"] == ["window"]
    assert window.is_closed
    assert home.get_issue("window_needs_rain")


async def test_applied_airing_ends_closed(home, window):
    await add_window_room(home, automatic=False)
    await home.call_action("apply_ventilation", plan="window_10")
    assert window.current_cover_position == 100
    await home.advance_time(10, 1)
    assert window.is_closed


async def test_applied_airing_ends_closed_if_window_was_open(home, window):
    await add_window_room(home, automatic=False)
    await call_entity_action(home, "cover.skylight", "open_cover")
    await home.call_action("apply_ventilation", plan="window_10")
    await home.advance_time(5)
    assert not window.is_closed
    await home.advance_time(5, 1)
    assert window.is_closed


async def test_tilt_is_left_to_user_without_position_support(home, window):
    window._attr_supported_features = CoverEntityFeature.OPEN | CoverEntityFeature.CLOSE
    window.async_write_ha_state()
    await add_window_room(home, automatic=False)
    (result,) = (await home.call_action("apply_ventilation", plan="tilt"))["rooms"]
    assert (result["applied"], result["left_to_you"], window.is_closed) == ([], ["window"], True)


async def test_restore_ignores_old_manual_opening(home, window, hass_admin_user):
    await add_window_room(home, co2=500)
    await call_entity_action(home, "cover.skylight", "open_cover", hass_admin_user)
    home.set_state("zone.home", 0)
    await hold_reading(home, "sensor.co2", 500)
    home.set_state("zone.home", 1)
    await hold_reading(home, "sensor.co2", 1500)
    assert not window.is_closed
    home.set_state("binary_sensor.rain", "unavailable")
    await hold_reading(home, "sensor.co2", 1500, steps=2)
    assert window.is_closed


@pytest.mark.parametrize("order", [1, -1])
async def test_new_hazard_ends_manual_hold(home, window, hass_admin_user, order):
    first, second = [("binary_sensor.rain", "on"), ("zone.home", 0)][::order]
    await add_window_room(home, co2=500)
    home.set_state(*first)
    await hold_reading(home, "sensor.co2", 500, steps=2)
    await call_entity_action(home, "cover.skylight", "open_cover", hass_admin_user)
    await hold_reading(home, "sensor.co2", 500, steps=2)
    assert not window.is_closed
    home.set_state(*second)
    await home.wait_until_idle()
    assert window.is_closed


class SlowWindow(Window):
    async def async_close_cover(self, **kwargs):
        self._attr_is_closing = True
        self.async_write_ha_state()


@pytest.mark.parametrize("change", [("binary_sensor.rain", "on"), ("sensor.co2", 600)])
async def test_closing_window_notifies_only_after_timeout(home, change):
    phone = Phone(home)
    home.set_state("zone.home", 2)
    home.set_state("binary_sensor.rain", "off")
    await home.add_building(sources={"rain": "binary_sensor.rain"}, notifications={"targets": [phone.target]})
    window = await add_test_entity(home, SlowWindow())
    await add_window_room(home)
    await home.feed_readings({"sensor.co2": [1300, 1100]})
    announced = async_mock_service(home.hass, "assist_satellite", "announce")
    await use_blueprint(home, "announce", satellites=["assist_satellite.hall"])
    phone.sent.clear()
    home.set_state(*change)
    for _ in range(10):
        if not window.is_closing:
            await home.advance_time(1)
    assert window.is_closing
    await wait_for_delivery(home)
    assert phone.alerts == announced == []
    await home.advance_time(2, 1)
    await wait_for_delivery(home)
    assert len(phone.alerts) == len(announced) == 1


async def test_window_without_motor_is_warned_about_at_once(home, window):
    home.set_state("binary_sensor.window", "on")
    await add_window_room(
        home, co2=500, sources=WINDOW_SOURCES | {"window": ["cover.skylight", "binary_sensor.window"]}
    )
    home.set_state("binary_sensor.rain", "on")
    await home.wait_until_idle()
    advice = home.get_room().data.advice
    assert (advice.is_urgent, advice.is_in_progress) == (True, False)


async def test_second_rain_closes_window_while_meter_is_unavailable(home, window, hass_admin_user):
    await add_window_room(home, co2=500, sources=WINDOW_SOURCES | {"humidity": ["sensor.humidity"]})
    home.set_state("sensor.co2", "unavailable")
    await home.feed_readings(
        {"binary_sensor.rain": ["off", "on", "off", "off"], "sensor.humidity": [45, 46] * 2}
    )
    await call_entity_action(home, "cover.skylight", "open_cover", hass_admin_user)
    home.set_state("binary_sensor.rain", "on")
    await home.wait_until_idle()
    assert window.is_closed
