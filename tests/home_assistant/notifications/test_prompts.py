import pytest
from homeassistant.util import dt as dt_util

from custom_components.unstuffy.engine.detection.anomalies.events import Anomalies, EventKind
from tests.home_assistant.notifications.phones import (
    AIR,
    CLOSE,
    CONTACT,
    URGENT,
    WINDOW,
    Notifier,
    Phone,
    advance_to,
    create_anomalies,
    patch_state,
    set_reading,
    set_up_home,
    wait_for_delivery,
)

SMOKE = {"outdoor_pm25": "sensor.outdoor_pm25"}


async def test_prompt_and_reminder_are_withdrawn_when_followed(home):
    phone, chat = Phone(home), Notifier(home, "chat")
    await set_up_home(home, phone, chat, room={"sources": CONTACT})
    [shown] = phone.screen
    assert shown["message"] == "Study – " + home.hass.states.get("sensor.study_advice").attributes["reason"]
    assert list(phone.buttons) == ["In an hour", "Not today"]
    await set_reading(home, WINDOW, "on")
    assert phone.screen == []
    await home.feed_readings({"sensor.co2": [1100, 800, 600, 500, 470]})
    await wait_for_delivery(home)
    assert [each["title"] for each in phone.screen] == [CLOSE]
    await set_reading(home, WINDOW, "off")
    assert (phone.screen, phone.alerts) == ([], [AIR, CLOSE])
    assert [each["title"] for each in chat.sent] == [AIR, CLOSE]
    assert chat.sent[0] == {"title": AIR, "message": shown["message"]}


async def test_rooms_share_message_that_shrinks_silently(home):
    phone = Phone(home)
    home.set_state("sensor.co2", 1500)
    home.set_state(WINDOW, "off")
    await home.add_building(notifications={"targets": [phone.target]})
    await home.add_room(sources=CONTACT)
    await home.add_room("Den")
    await wait_for_delivery(home)
    assert phone.screen[0]["message"].startswith("Study, Den – ")
    assert "I opened them" in phone.buttons
    await set_reading(home, WINDOW, "on")
    assert phone.screen[0]["message"].startswith("Den – ")
    assert phone.alerts == [AIR]


async def test_long_room_list_is_truncated(home):
    phone = Phone(home)
    home.set_state("sensor.co2", 1500)
    await home.add_building(notifications={"targets": [phone.target]})
    for number in range(12):
        await home.add_room(f"{number} " + "ä" * 200)
    await wait_for_delivery(home)
    [payload] = phone.sent
    assert payload["message"].endswith("\n… and 2 more")
    assert len(str(payload).encode()) < 3000
    assert list(phone.buttons) == ["In an hour", "Not today"]


async def test_opened_and_closed_buttons_report_window_state(home, hass_admin_user):
    phone = Phone(home, user=hass_admin_user)
    await set_up_home(home, phone)
    await phone.press("I opened it")
    assert (home.get_state("sensor.study_advice"), phone.screen) == ("keep_open", [])
    await home.feed_readings({"sensor.co2": [1000, 700, 550]})
    await wait_for_delivery(home)
    await phone.press("I closed it")
    assert (phone.alerts, phone.screen) == ([AIR, CLOSE], [])


async def test_snooze_buttons_apply_to_all_phones(home):
    first, second = Phone(home), Phone(home, "Galaxy")
    await set_up_home(home, first, second)
    await first.press("In an hour")
    await advance_to(home, 9, 55)
    assert first.screen == second.screen == []
    await advance_to(home, 10, 5)
    assert second.alerts == [AIR, AIR]
    await second.press("Not today")
    await home.reload()
    await advance_to(home, 13)
    assert (first.alerts, first.screen) == ([AIR, AIR], [])


async def test_button_requires_permission_and_invalid_actions_are_ignored(home, hass_read_only_user, caplog):
    phone = Phone(home, user=hass_read_only_user)
    await set_up_home(home, phone)
    snooze = phone.buttons["In an hour"]
    for action in (None, "a:b:c:d:e", snooze.replace("snooze", "x"), snooze.replace(":air:", ":close:")):
        await phone.fire_action(action)
    assert "refused" not in caplog.text
    await phone.fire_action(snooze)
    assert "refused" in caplog.text
    assert len(phone.sent) == len(phone.screen) == 1


@pytest.mark.parametrize(("limit", "hours"), [(4, [9, 11, 15]), (2, [9, 11])])
async def test_ignored_prompts_back_off_up_to_daily_limit(home, limit, hours):
    chat = Notifier(home, "chat")
    await set_up_home(home, chat, daily_cap=limit)
    sent_at = [9] * len(chat.sent)
    for hour in range(10, 17):
        await advance_to(home, hour, 2 * (hour - 8))
        sent_at += [dt_util.now().hour] * (len(chat.sent) - len(sent_at))
    assert sent_at == hours


async def test_only_present_users_are_prompted(home, hass_admin_user, hass_read_only_user):
    away, untracked = Phone(home, user=hass_admin_user), Phone(home, "Tablet", hass_read_only_user)
    chat = Notifier(home, "chat")
    home.set_state("person.a", "not_home", user_id=hass_admin_user.id)
    home.set_state("person.b", "unknown", user_id=hass_read_only_user.id)
    await set_up_home(home, away, untracked, chat)
    assert (away.alerts, untracked.alerts, chat.sent) == ([], [AIR], [])
    for location in ("home", "Work", "home"):
        home.set_state("person.a", location, user_id=hass_admin_user.id)
        await home.advance_time(5)
        await wait_for_delivery(home)
    assert (away.alerts, untracked.alerts, len(chat.sent)) == ([AIR], [AIR], 1)


@pytest.mark.parametrize(
    ("hours", "holiday", "prompt_count"), [("on", "off", 1), ("off", "off", 0), ("on", "on", 0)]
)
async def test_opening_hours_holidays_and_room_targets_apply(
    home, hass_admin_user, hours, holiday, prompt_count
):
    caretaker, teacher = Notifier(home, "caretaker"), Phone(home, user=hass_admin_user)
    home.set_state("person.teacher", "not_home", user_id=hass_admin_user.id)
    home.set_state("schedule.lessons", hours)
    home.set_state("calendar.holidays", holiday)
    await set_up_home(home, caretaker, opening_hours="schedule.lessons", holidays="calendar.holidays")
    await home.add_room("4b", notifications={"targets": [teacher.target]})
    await home.add_room("Store", notifications={"muted": True})
    await wait_for_delivery(home)
    assert [each["message"][:7] for each in caretaker.sent] == ["Study –"] * prompt_count
    assert [each["message"][:4] for each in teacher.sent] == ["4b –"] * prompt_count


@pytest.mark.parametrize(
    ("source", "normal", "hazardous"), [("outdoor_pm25", 5, 150), ("outdoor_temperature", 20, -10)]
)
async def test_warning_ignores_quiet_hours_presence_and_snooze(
    home, hass_admin_user, source, normal, hazardous
):
    phone = Phone(home, user=hass_admin_user)
    home.set_state("person.a", "not_home", user_id=hass_admin_user.id)
    home.set_state(f"sensor.{source}", normal)
    building = {"sources": {source: f"sensor.{source}"}, "quiet_hours": {"start": "08:00", "end": "12:00"}}
    await set_up_home(home, phone, co2=500, building=building, room={"sources": CONTACT}, daily_cap=0)
    await home.call_action("snooze", rest_of_today=True)
    home.set_state(WINDOW, "on")
    await home.feed_readings({f"sensor.{source}": [hazardous] * 4})
    await wait_for_delivery(home)
    assert phone.alerts == [URGENT]
    assert phone.screen[0]["data"]["push"] == {"interruption-level": "time-sensitive"}
    await home.reload()
    await wait_for_delivery(home)
    assert len(phone.sent) == 1


async def test_quiet_hours_suppress_prompts_but_not_reminders(home):
    phone = Phone(home)
    await set_up_home(home, phone, building={"quiet_hours": {"start": "08:00", "end": "10:00"}})
    await home.call_action("window_opened", minutes=5)
    await home.advance_time(5)
    await wait_for_delivery(home)
    assert phone.alerts == [CLOSE]
    await advance_to(home, 9, 55)
    assert phone.alerts == [CLOSE]
    await advance_to(home, 10, 5)
    assert phone.alerts == [CLOSE, AIR]


async def test_smoke_withdraws_prompt(home):
    phone = Phone(home)
    home.set_state("sensor.outdoor_pm25", 5)
    await set_up_home(home, phone, building={"sources": SMOKE})
    await set_reading(home, "sensor.outdoor_pm25", 200)
    assert phone.alerts == [AIR]
    assert not any("open the window" in each["message"] for each in phone.screen)


async def test_guided_test_withdraws_prompt(home):
    phone = Phone(home)
    await set_up_home(home, phone)
    await home.call_action("start_test", scenario="closed")
    await wait_for_delivery(home)
    assert phone.screen == []


async def test_particle_event_is_sent_once_across_reload(home):
    phone = Phone(home)
    home.set_state("sensor.pm25", 4)
    await set_up_home(home, phone, room={"sources": {"pm25": ["sensor.pm25"]}}, daily_cap=0)
    await home.feed_readings({"sensor.pm25": [4 + step % 3 for step in range(30)] + [150, 190, 210, 200]})
    await wait_for_delivery(home)
    await home.reload()
    await home.feed_readings({"sensor.pm25": [195, 185]})
    await wait_for_delivery(home)
    [payload] = phone.sent
    assert payload["message"].startswith("Study – PM2.5 has risen")


async def test_event_is_sent_once_and_not_withdrawn(home):
    phone = Phone(home)
    await set_up_home(home, phone, co2=500)
    for anomalies in (
        create_anomalies(EventKind.LIGHT),
        create_anomalies(start=5, end=9),
        create_anomalies(),
        Anomalies(),
        create_anomalies(),
    ):
        patch_state(home.get_room(), anomalies=anomalies)
        await wait_for_delivery(home)
    assert [(each["title"], each["message"]) for each in phone.sent] == [
        ("Something unusual in the air", "Study – Much dust.")
    ]


@pytest.mark.parametrize(
    ("nights", "co2", "is_sent"), [("stuffy", 1500, True), ("all", 500, True), ("none", 1500, False)]
)
async def test_bedroom_gets_outlook_and_silent_summary(home, nights, co2, is_sent):
    phone = Phone(home)
    home.hass.config.language = "de"
    building = {"quiet_hours": {"start": "10:00", "end": "13:00"}}
    await set_up_home(
        home, phone, co2=co2, building=building, room={"type": "bedroom"}, nights=nights, daily_cap=0
    )
    await home.reload()
    await advance_to(home, 13, 10)
    await advance_to(home, 13, 30)
    texts = [each["message"] for each in phone.sent if "title" in each]
    assert [text[:19] for text in texts] == (
        ["Study – Heute Nacht", "Study – Letzte Nach"] if is_sent else []
    )
    assert phone.alerts == ["Die Luft heute Nacht"] * is_sent
    assert [each["title"] for each in phone.screen] == ["Die Luft letzte Nacht"] * is_sent
