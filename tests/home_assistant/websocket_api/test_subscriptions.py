"""Events, permissions and error handling of the websocket subscriptions."""

from unittest.mock import patch

from homeassistant.helpers import device_registry as dr


async def add_two_rooms(home):
    home.set_state("sensor.co2", 600)
    home.set_state("sensor.hall_co2", 1300)
    return await home.add_room(), await home.add_room("Hall", {"co2": ["sensor.hall_co2"]})


async def test_empty_building_sends_empty_event_then_first_room(home, subscribe_rooms):
    await home.add_building()
    card = await subscribe_rooms()
    assert await card.receive_events() == [{}]
    await home.add_room()
    assert (await card.receive_room())["status"] == "starting"
    await home.feed_readings({"sensor.co2": [600]})
    assert (await card.receive_room())["verdict"]["level"] == "good"


async def test_event_has_only_changed_fields(home, subscribe_rooms):
    study, _ = await add_two_rooms(home)
    card = await subscribe_rooms()
    await card.receive_events()
    study.async_update_listeners()
    assert await card.receive_events() == []
    home.set_state("sensor.co2", 700)
    await study.async_refresh()
    [event] = await card.receive_events()
    assert {device_id: list(fields) for device_id, fields in event.items()} == {study.device_id: ["verdict"]}


async def test_hours_above_limit_are_counted_by_day(home, subscribe_rooms):
    home.set_state("sensor.co2", 1500)
    await home.add_room()
    await home.feed_readings({"sensor.co2": range(1501, 1507)})
    row = await (await subscribe_rooms()).receive_room()
    assert row["hours_above"] == row["days"][-1] == 0.6
    assert row["days"][:-1] == [None] * 6


async def test_subscription_follows_restart_rename_and_removal(home, subscribe_room):
    study, _ = await add_two_rooms(home)
    card = await subscribe_room()
    await card.receive_events()
    study.async_update_config(co2_limit=800)
    assert (await card.receive_room())["readings"][0]["limit"] == 800
    await home.hass.config_entries.async_unload(home.entry.entry_id)
    assert (await card.receive_room())["status"] == "stopped"
    await home.hass.config_entries.async_setup(home.entry.entry_id)
    assert (await card.receive_room())["status"] == "ready"
    dr.async_get(home.hass).async_update_device(study.device_id, name_by_user="Den")
    assert (await card.receive_room())["name"] == "Den"
    home.hass.config_entries.async_remove_subentry(home.entry, study.id)
    await card.receive_events()
    assert card.rooms == {}


async def test_open_card_does_not_change_the_room(home, subscribe_room):
    study, _ = await add_two_rooms(home)
    # A source's second value triggers a step, because it confirms the first.
    home.set_state("sensor.co2", 610)
    await home.advance_time(0, 2)
    state = study.data
    card = await subscribe_room()
    home.set_state("sensor.co2", 640)
    await home.advance_time(1)
    assert (await card.receive_room())["verdict"]["value"] == 610
    assert study.data is state
    await home.advance_time(9)
    assert (await card.receive_room())["verdict"]["value"] == 640


async def test_no_events_after_unsubscribe(home, subscribe_room):
    study, _ = await add_two_rooms(home)
    card = await subscribe_room()
    await card.receive_events()
    assert (await card.send_command("unsubscribe_events", subscription=1))["success"]
    home.set_state("sensor.co2", 660)
    await study.async_refresh()
    assert await card.receive_events() == []


async def test_rooms_and_sources_are_filtered_by_read_permission(
    home, subscribe_rooms, subscribe_room, fetch_details, hass_admin_user
):
    home.set_state("sensor.outside_pm25", 5)
    await home.add_building(sources={"outdoor_pm25": "sensor.outside_pm25"})
    study, hall = await add_two_rooms(home)
    card = await subscribe_rooms()
    await card.receive_events()
    assert (await card.send_command("unstuffy/sources"))["result"] == {
        "rooms": {study.device_id: {"sensor.co2": "co2"}, hall.device_id: {"sensor.hall_co2": "co2"}},
        "outdoors": {home.entry.entry_id: {"sensor.outside_pm25": "outdoor_pm25"}},
    }
    hass_admin_user.groups = []
    hass_admin_user.mock_policy({"entities": {"entity_ids": {"sensor.study_advice": {"read": True}}}})
    hall.async_update_listeners()
    assert (await card.receive_room())["name"] == "Study"
    assert (await card.send_command("unstuffy/sources"))["result"] == {
        "rooms": {study.device_id: {}},
        "outdoors": {home.entry.entry_id: {}},
    }
    assert await (await subscribe_room("Hall")).receive_events() == [{}]
    assert (await fetch_details())["may_control"] is False


async def test_serialization_error_sets_failed_status_and_logs_once(home, subscribe_room, caplog):
    study, _ = await add_two_rooms(home)
    with patch(
        "custom_components.unstuffy.websocket_api.room_details._serialize_history",
        side_effect=ZeroDivisionError,
    ):
        card = await subscribe_room()
        await card.receive_events()
        study.async_update_listeners()
        assert (await card.receive_room())["status"] == "failed"
    assert caplog.text.count("could not be shown") == 1
    study.async_update_listeners()
    assert (await card.receive_room())["status"] == "ready"


async def test_hours_out_of_range_are_rejected(home, connect):
    await home.add_building()
    response = await (await connect()).send_command("unstuffy/subscribe_room", device_id="any", hours=25)
    assert response["error"]["code"] == "invalid_format"
