"""Air changes, occupants and infection risk of a simulated classroom."""

import pytest

from demo.building import (
    CLASSROOM,
    add_building,
    add_devices,
    add_room,
    create_simulated_server,
    wait_for_room,
)
from demo.client import wait_until


@pytest.fixture(scope="module")
def new_home(tmp_path_factory):
    return create_simulated_server(tmp_path_factory.mktemp("config"), skipping_clock=True)


def test_learned_rate_and_mask_option_affect_event_risk(home):
    add_devices(home, [CLASSROOM], days=2)
    building = add_building(home)
    subentry = add_room(home, building, CLASSROOM)
    room = wait_for_room(home, subentry)
    wait_until(lambda: home.get_state(room["rate_closed"]) != "unknown", "a learned rate")
    assert home.get_state(room["risk_level"]) != "unknown"

    def assess_event_risk():
        [response] = home.call_action_with_response(
            "unstuffy.assess_event", entity_id=room["r_event"], people=30, hours=2
        )["rooms"]
        return response

    unmasked = assess_event_risk()
    assert unmasked["air_changes_measured"]
    assert unmasked["air_changes"] == pytest.approx(float(home.get_state(room["rate_closed"])), abs=0.02)

    risk_options = {"pathogen": "typical", "mask": "ffp2"}
    home.reconfigure_subentry(building, "room", subentry, {"next_step_id": "risk"}, risk_options)
    wait_until(lambda: home.get_attributes(room["r_event"]).get("mask") == "ffp2", "the new assumptions")
    assert assess_event_risk()["r_event"] < unmasked["r_event"] / 20
