"""Nodes that die, sleep or are interviewed again, and a server that restarts."""

import numpy as np
import pytest
from pytest_homeassistant_custom_component.components.recorder.common import async_wait_recording_done

from tests.home_assistant.zwave import nodes

PM25 = "sensor.meter_pm2_5"


async def test_dead_node_values_are_dropped_until_next_report(network, home):
    await network.start(nodes.create_meter())
    await network.add_room()
    await network.send_event(2, "dead")
    assert (await network.get_next_readings(), home.get_state(PM25)) == ({}, "unavailable")
    assert home.get_issue("zwave_dead_node").translation_placeholders["items"] == "- Study: Meter"
    await network.send_event(2, "alive")
    assert (await network.get_next_readings(), home.get_issue("zwave_dead_node")) == ({"motion": 0}, None)
    await network.report_value(2, nodes.CO2, 700)
    await network.report_value(2, nodes.PM25, 9)
    assert await network.get_next_readings() == {"motion": 0, "co2": 700, "pm25": 9}


async def test_initially_dead_node_stays_excluded_after_reconnection(network, home, hass):
    await network.start(nodes.create_meter(status=nodes.DEAD))
    await network.add_room()
    assert await network.get_next_readings() == {}
    await hass.config_entries.async_reload(network.entry.entry_id)
    await network.wait_until_idle()
    assert await network.get_next_readings() == {}


async def test_sleeping_contact_holds_state(network, home):
    await network.start(nodes.create_contact(canSleep=True))
    await network.add_room("Contact")
    await network.report_value(4, "Access Control", 1)
    await network.send_event(4, "sleep")
    await home.advance_time(5 * 60)
    assert await network.get_next_readings() == {"window": 1}


async def test_new_node_objects_are_used_after_server_restart(network, home, hass):
    await network.start(nodes.create_meter())
    await network.add_room()
    await hass.config_entries.async_unload(network.entry.entry_id)
    await network.wait_until_idle()
    assert (await network.get_next_readings(), home.get_state(PM25)) == ({}, "unavailable")
    await hass.config_entries.async_setup(network.entry.entry_id)
    await network.wait_until_idle()
    await network.report_value(2, nodes.PM25, 21)
    assert (await network.get_next_readings())["pm25"] == 21
    await network.send_event(2, "dead")
    assert home.get_state(PM25) == "unavailable"


async def test_new_interview_keeps_entities_and_adds_new_values(network, home):
    await network.start(nodes.create_meter())
    await network.add_room()
    await network.send_event(2, "interview started")
    assert home.get_state(PM25) == "unavailable"
    await network.send_event(
        2,
        "ready",
        nodeState=nodes.create_meter(nodes.create_measurement("Particulate Matter 10", 59, 1, "µg/m³", 17)),
    )
    assert (home.get_state(PM25), home.get_state("sensor.meter_pm10")) == ("9.0", "17.0")
    assert (await network.get_next_readings())["co2"] == 640


@pytest.mark.parametrize("event", ["edit", "reconnection", "restart"])
async def test_stale_value_of_dead_node_is_never_restored(with_recorder, network, home, hass, event):
    await network.start(nodes.create_meter())
    await network.add_room()
    await network.send_event(2, "dead")
    await home.advance_time(30)
    await async_wait_recording_done(hass)
    if event == "edit":
        await home.reconfigure("details", {"name": "Study", "type": "office", "volume": 60})
    elif event == "reconnection":
        await hass.config_entries.async_reload(network.entry.entry_id)
    else:
        await hass.config_entries.async_unload(home.entry.entry_id)
        await home.advance_time(15)
        await hass.config_entries.async_setup(home.entry.entry_id)
    await network.wait_until_idle()
    await home.advance_time(10)
    assert await home.get_room().async_run(lambda engine: np.isnan(engine.history.get_values("co2", 5)).all())
