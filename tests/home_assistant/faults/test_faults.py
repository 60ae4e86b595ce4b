PROBLEM = "binary_sensor.study_sensor_problem"


async def press_trust_button(home):
    target = {"entity_id": "button.study_trust_the_sensors"}
    await home.hass.services.async_call("button", "press", target, blocking=True)
    await home.wait_until_idle()


async def test_faults_share_one_repair_that_clears_itself(home):
    await home.add_room()
    await home.add_room("Hall *1*", {"co2": ["sensor.hall_co2"]})
    await home.feed_readings({"sensor.co2": [600, 610], "sensor.hall_co2": [600, 610]})
    assert home.get_state(PROBLEM) == "off"

    await home.feed_readings({"sensor.co2": [0] * 6, "sensor.hall_co2": [210, 205] * 3})
    assert home.get_state(PROBLEM) == "on"
    assert home.hass.states.get(PROBLEM).attributes["faults"] == {"co2": "impossible"}
    assert home.get_issue("sensor_fault").translation_placeholders["items"].splitlines() == [
        r"- Hall \*1\*: CO₂ sensor: reads far below outdoor air",
        "- Study: CO₂ sensor: impossible readings",
    ]
    assert "co2" not in home.get_room("Hall *1*").data.frame.means

    await home.feed_readings({"sensor.co2": [600, 610] * 3, "sensor.hall_co2": [430, 435] * 3})
    assert home.get_state(PROBLEM) == "off"
    assert home.get_issue("sensor_fault") is None


async def test_trust_button_clears_fault_permanently(home):
    await home.add_room()
    await press_trust_button(home)
    await home.feed_readings({"sensor.co2": [280, 285] * 3})
    await home.reload()
    await home.feed_readings({"sensor.co2": [280]})
    assert home.get_state(PROBLEM) == "on"

    await press_trust_button(home)
    assert home.get_state(PROBLEM) == "off"
    assert home.get_issue("sensor_fault") is None
    await home.reload()
    await home.feed_readings({"sensor.co2": [280, 285] * 3})
    assert home.get_state(PROBLEM) == "off"
    assert home.get_room().data.frame.means["co2"] == 285


async def test_room_without_monitored_quantity_has_no_entities(home):
    await home.add_room(sources={"motion": ["binary_sensor.motion"]})
    assert home.hass.states.get(PROBLEM) is None
    assert home.hass.states.get("event.study_unusual_air") is None
