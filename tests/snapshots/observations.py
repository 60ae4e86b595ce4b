"""Collects everything that users can read about the rooms at one time, without changing them."""

from tests.snapshots.devices import get_actuator_levels

PLAN = [
    {"minutes": 45, "people": 3},
    {"minutes": 10, "window": "open"},
    {"minutes": 20, "window": "tilted", "fan": 0.5},
]
# Action and fields, by the name under which the response is stored.
QUERIES = {
    "get_forecast": ("get_forecast", {}),
    "get_forecast with plan": ("get_forecast", {"plan": PLAN}),
    "recommend_ventilation": ("recommend_ventilation", {"curves": True}),
    "assess_event": ("assess_event", {"people": 8, "hours": 2, "activity": "party", "mask": "surgical"}),
    "get_risk_forecast": ("get_risk_forecast", {}),
    "get_risk_forecast with plan": ("get_risk_forecast", {"plan": PLAN, "purifier": 0.5}),
    "get_test": ("get_test", {}),
}
QUESTIONS = ("air", "window", "stuffy")


async def observe_room(client, room):
    """Return a room's entity states, responses of read-only actions, and spoken answers."""
    return {
        "states": client.get_states(room),
        "actions": {
            name: await client.call_action(action, room, **fields)
            for name, (action, fields) in QUERIES.items()
        },
        "answers": {
            question: await client.call_action("answer", question=question, room=room)
            for question in QUESTIONS
        },
    }


async def observe_installation(client):
    """Return an observation for each room by its name, and one under `Buildings` for the rest."""
    observations = {room: await observe_room(client, room) for room in client.rooms}
    observations["Buildings"] = {
        "states": {building: client.get_states(building) for building in client.entries},
        "actuators": get_actuator_levels(client.hass),
        "issues": client.get_issues(),
        "persistent_notifications": client.get_persistent_notifications(),
    }
    language = client.hass.config.language
    payloads = await client.send_commands(
        {
            room: {
                "type": "unstuffy/subscribe_room",
                "device_id": client.devices[room].id,
                "hours": 2,
                "language": language,
            }
            for room in client.rooms
        }
        | {"rows": {"type": "unstuffy/subscribe_rooms"}}
    )
    for room in client.rooms:
        device_id = client.devices[room].id
        observations[room]["subscribe_room"] = payloads[room][device_id]
        observations[room]["subscribe_rooms"] = payloads["rows"][device_id]
    return observations
