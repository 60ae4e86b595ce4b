"""The repair issues for new nodes and for long reporting intervals."""

import pytest
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from zwave_js_server.exceptions import FailedZWaveCommand

from tests.home_assistant.zwave.nodes import ASLEEP, create_contact, create_meter, create_parameter

SHORTEN = {"next_step_id": "shorten"}
TIMER = "CO2 Sensor: Auto-Report Timer"


def get_written_parameters(network):
    calls = (
        network.client.async_send_command.call_args_list
        + network.client.async_send_command_no_wait.call_args_list
    )
    sent = [call.args[0] for call in calls if call.args[0]["command"] == "node.set_value"]
    return [(command["valueId"]["property"], command["value"]) for command in sent]


async def test_only_air_sensor_raises_new_sensor_issue(network, home, hass):
    await network.start(create_meter(), create_contact())
    assert home.get_issue(f"zwave_new_sensor_{network.get_device_id('Contact')}") is None
    dr.async_get(hass).async_update_device(
        network.get_device_id(), area_id=ar.async_get(hass).async_create("Study").id
    )
    issue_id = f"zwave_new_sensor_{network.get_device_id()}"
    result = await home.run_fix_flow(issue_id, {"next_step_id": "new_room"})
    assert home.get_issue(issue_id)
    await network.accept_suggestions(
        await hass.config_entries.subentries.async_configure(result["next_flow"][1])
    )
    assert home.get_issue(issue_id) is None
    assert (await network.get_next_readings())["co2"] == 640


@pytest.mark.parametrize(("kind", "count"), [("ppb", 2), ("index", 1)])
async def test_adding_node_to_room_does_not_mix_voc_kinds(network, home, kind, count):
    await network.start(create_meter())
    room = await home.add_room(sources={"voc": ["sensor.voc"]}, voc_kind=kind)
    issue_id = f"zwave_new_sensor_{network.get_device_id()}"
    await home.run_fix_flow(issue_id, {"next_step_id": "known_room"}, {"room": room.id})
    await network.wait_until_idle()
    sources = home.get_room().subentry.data["sources"]
    assert (len(sources), len(sources["voc"]), home.get_issue(issue_id)) == (8, count, None)


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ([create_parameter(13, TIMER, "seconds", 1800)], (13, 120)),
        ([create_parameter(13, TIMER, "seconds", 0)], (13, 120)),
        ([create_parameter(4, "CO₂ Report Interval", "10 seconds", 360)], (4, 12)),
        ([create_parameter(4, "Automatic Reporting Interval", "minutes", 60, minimum=5)], (4, 5)),
        (
            [
                create_parameter(13, TIMER, "seconds", 1800),
                create_parameter(2, "CO2 Report Threshold", "5 ppm", 60),
            ],
            (13, 120),
        ),
        (
            [
                create_parameter(13, TIMER, "seconds", 1800),
                create_parameter(2, "CO2 Report Threshold", "5 ppm", 4),
            ],
            None,
        ),
        ([create_parameter(13, TIMER, "seconds", 600)], None),
        ([create_parameter(13, TIMER, "hours", 1, minimum=1)], None),
        (
            [
                create_parameter(13, TIMER, "ticks", 9000),
                create_parameter(9, "Battery Report Interval", "seconds", 9000),
            ],
            None,
        ),
    ],
)
async def test_slow_interval_is_shortened_only_after_confirmation(network, home, parameters, expected):
    await network.start(create_meter(*parameters))
    issue_id = f"zwave_slow_reports_{network.get_device_id()}"
    assert home.get_issue(issue_id) is None
    await network.add_room()
    assert (bool(home.get_issue(issue_id)), get_written_parameters(network)) == (bool(expected), [])
    if expected:
        await home.run_fix_flow(issue_id, SHORTEN)
        assert get_written_parameters(network) == [expected]


async def test_issue_stays_closed_while_sleeping_node_has_pending_change(network, home):
    await network.start(
        create_meter(create_parameter(13, TIMER, "seconds", 3600), canSleep=True, status=ASLEEP)
    )
    await network.add_room()
    issue_id = f"zwave_slow_reports_{network.get_device_id()}"
    await home.run_fix_flow(issue_id, SHORTEN)
    await network.send_event(2, "wake up")
    assert (get_written_parameters(network), home.get_issue(issue_id)) == ([(13, 300)], None)
    await network.report_value(2, 13, 300)
    await network.report_value(2, 13, 3600)
    assert home.get_issue(issue_id)


async def test_issue_stays_open_if_node_is_unreachable(network, home):
    await network.start(create_meter(create_parameter(13, TIMER, "seconds", 3600)))
    await network.add_room()
    issue_id = f"zwave_slow_reports_{network.get_device_id()}"
    network.client.async_send_command.side_effect = FailedZWaveCommand("1", 204, "No acknowledgement")
    assert (await home.run_fix_flow(issue_id, SHORTEN))["reason"] == "unreachable"
    await network.send_event(2, "dead")
    assert (await home.run_fix_flow(issue_id, SHORTEN))["reason"] == "unreachable"
    assert home.get_issue(issue_id)


async def test_ignored_issue_survives_reload_and_is_deleted_with_last_building(network, home, hass):
    await network.start(create_meter())
    issue_id = f"zwave_new_sensor_{network.get_device_id()}"
    await home.run_fix_flow(issue_id, {"next_step_id": "ignore"})
    await home.reload()
    await network.wait_until_idle()
    assert home.get_issue(issue_id).dismissed_version
    await hass.config_entries.async_remove(home.entry.entry_id)
    assert home.get_issue(issue_id) is None


async def test_area_with_one_node_entity_gets_no_others(network, home, hass):
    await network.start(create_meter())
    hall = ar.async_get(hass).async_create("Hall").id
    [motion] = [
        entity_id for entity_id in hass.states.async_entity_ids("binary_sensor") if "motion" in entity_id
    ]
    er.async_get(hass).async_update_entity(motion, area_id=hall)
    flows = hass.config_entries.subentries
    form = await flows.async_init((home.entry.entry_id, "areas"), context={"source": "user"})
    await flows.async_configure(form["flow_id"], {"areas": [hall]})
    await network.wait_until_idle()
    assert home.get_room("Hall").subentry.data["sources"] == {"motion": [motion]}
