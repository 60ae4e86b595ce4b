import html
import re
import shutil
from pathlib import Path

import pytest
from homeassistant.const import EVENT_HOMEASSISTANT_STARTED
from homeassistant.core import CoreState
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest_homeassistant_custom_component.components.recorder.common import async_wait_recording_done

from custom_components.unstuffy.notifications.text import sanitize_name
from tests.home_assistant.notifications.phones import (
    AIR,
    CONTACT,
    WINDOW,
    Notifier,
    Phone,
    set_reading,
    set_up_home,
    wait_for_delivery,
)


async def test_selecting_targets_enables_notifications(home):
    phone = Phone(home)
    Notifier(home, "chat")
    display = Notifier(home, "send_message")
    home.set_state("notify.display", "unknown", friendly_name="Display")
    home.set_state("sensor.co2", 1500)
    await home.add_room()
    form = await home.reconfigure("notifications", room=None)
    offered = form["data_schema"].schema["targets"].config["options"]
    assert [each["label"] for each in offered] == ["Pixel", "Display", "notify.chat"]
    await home.reconfigure("notifications", {"targets": [phone.target, "notify.display"]}, room=None)
    await wait_for_delivery(home)
    assert phone.alerts == [AIR]
    assert [each["entity_id"] for each in display.sent] == ["notify.display"]


@pytest.mark.parametrize("target", ["notify.nobody", "notify.send_message", "sensor.co2"])
async def test_invalid_target_is_rejected(home, target):
    Notifier(home, "send_message")
    home.set_state("sensor.co2", 600)
    await home.add_room()
    result = await home.reconfigure("notifications", {"targets": [target]})
    assert result["errors"] == {"targets": "not_a_notify_target"}


async def test_reload_neither_repeats_nor_loses_message(home):
    phone, chat = Phone(home), Notifier(home, "chat")
    await set_up_home(home, phone, chat, room={"sources": CONTACT})
    await home.reload()
    await wait_for_delivery(home)
    await home.reconfigure("comfort", {})
    await wait_for_delivery(home)
    assert len(phone.sent) == len(chat.sent) == 1
    await set_reading(home, WINDOW, "on")
    assert phone.screen == []


async def test_lost_archive_does_not_repeat_message(home):
    phone = Phone(home)
    await set_up_home(home, phone)
    await home.hass.config_entries.async_unload(home.entry.entry_id)
    shutil.rmtree(Path(home.hass.config.path(".storage", "unstuffy")))
    await home.hass.config_entries.async_setup(home.entry.entry_id)
    await wait_for_delivery(home)
    assert len(phone.sent) == 1


async def test_messages_wait_for_start_and_sources(home):
    phone = Phone(home)
    home.hass.set_state(CoreState.starting)
    await set_up_home(home, phone)
    assert phone.sent == []
    home.hass.set_state(CoreState.running)
    home.hass.bus.async_fire(EVENT_HOMEASSISTANT_STARTED)
    await wait_for_delivery(home)
    home.set_state("sensor.co2", "unavailable")
    await home.reload()
    await wait_for_delivery(home)
    await set_reading(home, "sensor.co2", 1510, minutes=2)
    assert len(phone.sent) == 1
    await set_reading(home, "sensor.co2", "unavailable")
    await set_reading(home, "sensor.co2", "unavailable", minutes=20)
    assert phone.screen == []


async def test_recorded_history_sends_nothing(with_recorder, home):
    phone = Phone(home)
    await home.feed_readings({"sensor.co2": [900, 1300, 1600, 1700, 1200, 700, 520, 470, 450, 445, 442]})
    await async_wait_recording_done(home.hass)
    await set_up_home(home, phone, co2=440)
    assert await home.get_room().async_run(lambda room: len(room.history)) >= 10
    assert phone.sent == []


async def test_removed_room_or_target_withdraws_message(home, hass_storage):
    first, second = Phone(home), Phone(home, "Galaxy")
    await set_up_home(home, first)
    await home.reconfigure("notifications", {"targets": [second.target]})
    await wait_for_delivery(home)
    assert (len(first.screen), len(second.screen)) == (0, 1)
    home.hass.config_entries.async_remove_subentry(home.entry, home.get_room().id)
    await wait_for_delivery(home)
    assert second.screen == []
    key = f"unstuffy.notifications.{home.entry.entry_id}"
    assert hass_storage[key]["data"]["rooms"] == {}
    await home.hass.config_entries.async_remove(home.entry.entry_id)
    await home.wait_until_idle()
    assert key not in hass_storage


async def test_renamed_phone_is_followed(home):
    phone = Phone(home)
    await set_up_home(home, phone, co2=500)
    er.async_get(home.hass).async_update_entity(phone.target, new_entity_id="notify.mine")
    await home.wait_until_idle()
    await set_reading(home, "sensor.co2", 1500, minutes=10)
    assert phone.alerts == [AIR]


async def test_failing_target_is_reported_and_blocks_no_other(home, caplog):
    offline, group, chat = Phone(home), Notifier(home, "group"), Notifier(home, "chat")
    offline.error = group.error = HomeAssistantError("not connected")
    late = Notifier(home, "late")
    home.hass.services.async_remove("notify", "late")
    await set_up_home(home, offline, group, late, chat)
    await set_reading(home, "sensor.co2", 1510, minutes=5)
    assert len(chat.sent) == 1
    assert home.get_issue("notification_failed").translation_placeholders["count"] == "3"
    assert caplog.text.count("A notification to notify.pixel failed") == 1
    offline.error = group.error = None
    late = Notifier(home, "late")
    await set_reading(home, "sensor.co2", 1520, minutes=5)
    assert (offline.alerts, len(late.sent), group.sent) == ([AIR], 1, [])
    assert home.get_issue("notification_failed").translation_placeholders["items"] == "- notify.group"
    await home.hass.config_entries.async_unload(home.entry.entry_id)
    assert home.get_issue("notification_failed") is None


@pytest.mark.parametrize(
    "stored",
    [
        {"version": 1, "data": {"mailboxes": {"x": 1}}},
        {"version": 2, "data": {"unknown_field": 1}},
        {"version": 2, "minor_version": 2, "data": {}},
        {"version": 9, "data": {}},
    ],
)
async def test_unusable_store_is_left_unchanged(home, hass_storage, stored):
    phone = Phone(home)
    await set_up_home(home, phone, co2=500)
    await home.hass.config_entries.async_unload(home.entry.entry_id)
    key = f"unstuffy.notifications.{home.entry.entry_id}"
    hass_storage[key] = {**stored}
    assert await home.hass.config_entries.async_setup(home.entry.entry_id)
    await home.wait_until_idle()
    await set_reading(home, "sensor.co2", 1500, minutes=10)
    assert phone.alerts == [AIR]
    assert (hass_storage[key]["version"], hass_storage[key]["data"]) == (stored["version"], stored["data"])


async def test_room_name_is_sanitized(home):
    chat = Notifier(home, "chat")
    await set_up_home(home, chat, room={"name": "R&D <b>{{ 1 }}</b>\n[a](b)"})
    assert chat.sent[0]["message"].startswith("R&D ＜b＞｛｛ 1 ｝｝＜/b＞ ［a］(b) – ")


@settings(derandomize=True, database=None, max_examples=200)
@given(st.lists(st.sampled_from([*"<>{}%[]()*_`#;&\n aä1", "&lt;", "&#60;"]), max_size=80).map("".join))
def test_sanitized_name_has_no_markup(name):
    line = sanitize_name(name)
    assert not re.search(r"[<>{}\[\]*_`\n]", line + html.unescape(line))
    assert len(line) <= 60
    assert sanitize_name(line) == line
