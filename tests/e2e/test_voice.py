"""The blueprints, Assist, a trigger and a Companion app's notifications, in a real Home Assistant."""

import json
import shutil

import pytest

from demo.building import wait_for_room
from demo.client import TIMEOUT_SECONDS, wait_until
from demo.server import REPOSITORY

CO2 = {"unit_of_measurement": "ppm", "device_class": "carbon_dioxide"}
ADVICE_AUTOMATION = {
    "triggers": [{"trigger": "unstuffy.advice_changed", "target": {"area_id": "bedroom"}}],
    "conditions": [{"condition": "unstuffy.is_advised", "options": {"advice": ["keep_open"]}}],
    "actions": [{"action": "persistent_notification.create", "data": {"message": "{{ trigger.advice }}"}}],
}
PHONE_REGISTRATION = {
    **dict.fromkeys(("app_id", "app_name", "app_version", "device_id", "manufacturer", "model"), "test"),
    "device_name": "My Phone",
    "os_name": "Android",
    "os_version": "16",
    "supports_encryption": False,
    "app_data": {"push_websocket_channel": True},
}


@pytest.fixture(scope="module")
def home_options():
    return {"yaml": "conversation:\nmobile_app:\n"}


@pytest.fixture(scope="module")
def bedroom(home):
    """A stuffy bedroom: the building's entry ID and the room's advice sensor."""
    home.set_state("sensor.co2", 1500, **CO2)
    building = home.add_entry("unstuffy", {"name": "Home"})
    if "bedroom" not in {area["area_id"] for area in home.send_command("config/area_registry/list")}:
        home.send_command("config/area_registry/create", name="Bedroom")
    room = {"area": "bedroom", "name": "Bedroom", "type": "bedroom", "volume": 35}
    advice = wait_for_room(home, home.add_subentry(building, "room", room, {"co2": ["sensor.co2"]}))["advice"]
    home.wait_for_state(advice, "open_window")
    return building, advice


def ask_assist(home, text, language="en"):
    result = home.send_command("conversation/process", text=text, language=language)
    return result["response"]["speech"]["plain"]["speech"]


def test_blueprints_assist_and_triggers(home, bedroom):
    _, advice = bedroom
    shutil.copytree(REPOSITORY / "blueprints", home.config_directory / "blueprints", dirs_exist_ok=True)
    automations = [
        {"alias": name, "use_blueprint": {"path": f"unstuffy/{name}.yaml", "input": {}}}
        for name in ("assist", "announce")
    ]
    (home.config_directory / "automations.yaml").write_text(json.dumps([*automations, ADVICE_AUTOMATION]))
    home.call_action("automation.reload")

    assert ask_assist(home, "How is the air in the bedroom?").startswith("I cannot see any room")
    home.send_command(
        "homeassistant/expose_entity", assistants=["conversation"], entity_ids=[advice], should_expose=True
    )
    assert ask_assist(home, "How is the air in the bedroom?").startswith("Bedroom: The air is stuffy")
    assert ask_assist(home, "Soll ich lüften?", "de").startswith("Bedroom: Ja.")
    intent_response = home.post("/api/intent/handle", {"name": "UnstuffyGetStuffyTime"})
    assert intent_response["speech"]["plain"]["speech"] == "Bedroom: It is stuffy already."

    home.call_action("unstuffy.window_opened", entity_id=advice)
    notifications = wait_until(lambda: home.send_command("persistent_notification/get"), "the trigger")
    assert [notification["message"] for notification in notifications] == ["keep_open"]
    home.call_action("unstuffy.window_closed", entity_id=advice)
    wait_until(lambda: home.get_attributes("automation.announce")["last_triggered"], "the announcement")


def test_notification_button_reports_open_window_and_clears_notification(home, bedroom):
    building, advice = bedroom
    webhook = home.post("/api/mobile_app/registrations", PHONE_REGISTRATION)["webhook_id"]
    wait_until(lambda: home.get_state("notify.my_phone"), "the phone")
    with home.open_websocket() as socket:
        socket.send(
            json.dumps({"id": 1, "type": "mobile_app/push_notification_channel", "webhook_id": webhook})
        )
        assert json.loads(socket.recv(TIMEOUT_SECONDS))["success"]
        start = {"handler": "unstuffy", "entry_id": building}
        home.run_flow("flow", start, {"next_step_id": "notifications"}, {"targets": ["notify.my_phone"]})

        prompt = json.loads(socket.recv(TIMEOUT_SECONDS))["event"]
        assert prompt["message"].startswith("Bedroom – The air is stuffy")
        button = prompt["data"]["actions"][0]
        action_event = {
            "event_type": "mobile_app_notification_action",
            "event_data": {"action": button["action"]},
        }
        home.request("POST", f"/api/webhook/{webhook}", json={"type": "fire_event", "data": action_event})
        home.wait_for_state(advice, "keep_open")

        clear_message = json.loads(socket.recv(TIMEOUT_SECONDS))["event"]
        assert clear_message == {"message": "clear_notification", "data": {"tag": prompt["data"]["tag"]}}
