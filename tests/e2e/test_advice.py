"""The automatic mode, in closed loop with the simulated office."""

import pytest

from demo.building import (
    OFFICE,
    SMOKE_ENTITY_ID,
    add_building,
    add_devices,
    add_room,
    create_simulated_server,
    wait_for_room,
)
from demo.client import wait_until

FAN = OFFICE.get_entity_id("fan", "fan")


@pytest.fixture(scope="module")
def new_home(tmp_path_factory):
    return create_simulated_server(tmp_path_factory.mktemp("config"), skipping_clock=True)


def test_automatic_mode_runs_fan_stops_for_smoke_and_respects_manual_change(home):
    add_devices(home, [OFFICE], days=1)
    building = add_building(home)
    subentry = add_room(home, building, OFFICE)
    wait_for_room(home, subentry)
    control_options = {"fans": True, "lowest_speed": 30}
    home.reconfigure_subentry(building, "room", subentry, {"next_step_id": "control"}, control_options)
    room = wait_until(
        lambda: "automatic" in (entities := wait_for_room(home, subentry)) and entities, "the switch"
    )
    [response] = home.call_action_with_response("unstuffy.recommend_ventilation", entity_id=room["advice"])[
        "rooms"
    ]
    assert {"fan_33", "window_10"} <= {
        option["plan"] for option in (response["best"], *response["alternatives"])
    }

    home.call_action("fan.turn_off", entity_id=FAN)
    home.call_action("switch.turn_on", entity_id=room["automatic"])
    home.wait_for_state(FAN, "on")

    home.call_action("switch.turn_on", entity_id=SMOKE_ENTITY_ID)
    home.wait_for_state(FAN, "off")

    home.call_action("fan.turn_on", entity_id=FAN)
    home.wait_for_state(room["advice"], "stop_fan")
    home.skip_time(minutes=10)
    assert (home.get_state(FAN), home.get_attributes(room["automatic"])["fan"]) == ("on", "manual")
