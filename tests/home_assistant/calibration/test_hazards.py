"""A guided test never asks for outdoor air during a hazard."""

from datetime import timedelta

import pytest
from homeassistant.exceptions import ServiceValidationError

from tests.home_assistant.calibration.helpers import (
    STATUS,
    call_for_room,
    compute_co2,
    feed_decay,
    get_notification,
)
from tests.home_assistant.helpers import START

OUTDOOR_SOURCES = {
    "outdoor_pm25": "sensor.outdoor_pm25",
    "outdoor_temperature": "sensor.outdoor_temperature",
    "rain": "binary_sensor.rain",
    "wind_speed": "sensor.wind_speed",
}
# The entity and the state that cause each hazard, by a word of the hazard's description.
HAZARD_STATES = {
    "smoke": ("sensor.outdoor_pm25", 150),
    "storm": ("sensor.wind_speed", 16),
    "raining": ("binary_sensor.rain", "on"),
    "frost": ("sensor.outdoor_temperature", -1),
    "too cold": ("sensor.temperature", 14),
}


@pytest.fixture
async def study(home):
    home.set_state("sensor.co2", compute_co2(0))
    home.set_state("sensor.pm25", 5)
    home.set_state("sensor.temperature", 19)
    home.set_state("sensor.outdoor_pm25", 5)
    home.set_state("sensor.outdoor_temperature", 4)
    home.set_state("binary_sensor.rain", "off")
    home.set_state("sensor.wind_speed", 2, unit_of_measurement="m/s")
    await home.add_building(sources=OUTDOOR_SOURCES)
    await home.add_room(sources={name: [f"sensor.{name}"] for name in ("co2", "pm25", "temperature")})
    return home


async def begin_hazard(home, hazard):
    """Report the state twice, which confirms a jump, and let the room step."""
    entity_id, state = HAZARD_STATES[hazard]
    for _ in range(2):
        home.set_state(entity_id, state, **home.hass.states.get(entity_id).attributes)
        await home.advance_time(5)


async def set_smoke_day(home, service):
    await home.hass.services.async_call("switch", service, {"entity_id": "switch.home_smoke_day"}, True)
    await home.wait_until_idle()


@pytest.mark.parametrize("hazard", HAZARD_STATES)
async def test_action_rejects_open_windows_and_names_hazard(study, hazard):
    await begin_hazard(study, hazard)
    for scenario in ("window", "cross"):
        with pytest.raises(ServiceValidationError, match=f"cannot start in Study now.*{hazard}"):
            await study.call_action("start_test", scenario=scenario)
    assert (study.get_state(STATUS), get_notification(study)) == ("idle", None)


async def test_ventilator_test_is_rejected_on_smoke_day_but_not_in_rain(study):
    await begin_hazard(study, "raining")
    await set_smoke_day(study, "turn_on")
    with pytest.raises(ServiceValidationError, match="smoke"):
        await study.call_action("start_test", scenario="ventilator")
    await set_smoke_day(study, "turn_off")
    await study.call_action("start_test", scenario="ventilator")
    await study.advance_time(5)
    assert study.get_state(STATUS) == "waiting"


async def test_button_rejects_window_test_on_smoke_day(study):
    select, button = "select.study_test_scenario", "button.study_start_test"
    await study.enable_entities(select, button)
    await set_smoke_day(study, "turn_on")
    await study.hass.services.async_call(
        "select", "select_option", {"entity_id": select, "option": "window"}, True
    )
    with pytest.raises(ServiceValidationError, match="smoke"):
        await study.hass.services.async_call("button", "press", {"entity_id": button}, True)
    assert study.get_state(STATUS) == "idle"


@pytest.mark.parametrize("hazard", HAZARD_STATES)
async def test_hazard_ends_running_window_test(study, hazard):
    await study.call_action("start_test", scenario="window")
    await begin_hazard(study, hazard)
    assert study.get_state(STATUS) == "idle"
    assert hazard in get_notification(study)
    assert get_notification(study).endswith("Close the windows.")
    await study.reload()
    assert study.get_state(STATUS) == "idle"


async def test_smoke_day_ends_ventilator_test_immediately(study):
    study.hass.config.language = "de"
    await study.call_action("start_test", scenario="ventilator")
    await set_smoke_day(study, "turn_on")
    assert study.get_state(STATUS) == "idle"
    assert get_notification(study).endswith("Draußen ist Rauch oder Smog. Schalte den Lüfter aus.")


@pytest.mark.parametrize("scenario", ["closed", "door", "purifier"])
async def test_other_scenarios_start_and_continue_during_hazards(study, scenario):
    await set_smoke_day(study, "turn_on")
    await study.call_action("start_test", scenario=scenario)
    await begin_hazard(study, "storm")
    assert study.get_room().calibration.is_testing


async def test_result_of_ready_test_is_adopted_when_hazard_ends_it(study):
    await study.call_action("start_test", scenario="window")
    await feed_decay(study, range(4, 41, 4))
    assert study.get_state(STATUS) == "ready"
    await set_smoke_day(study, "turn_on")
    assert study.get_state(STATUS) == "idle"
    assert "Close the windows" in get_notification(study)
    assert "The room uses this result" in get_notification(study)
    response = await call_for_room(study, "calibrate", scenario="window")
    assert response["air_changes_per_hour"]["value"] == pytest.approx(4, rel=0.02)


@pytest.mark.parametrize("hazard", ["smoke", "raining", "too cold"])
async def test_resumed_test_ends_if_hazard_began_during_restart(study, hazard):
    await study.call_action("start_test", scenario="window")
    await study.hass.config_entries.async_unload(study.entry.entry_id)
    await begin_hazard(study, hazard)
    await study.hass.config_entries.async_setup(study.entry.entry_id)
    await study.wait_until_idle()
    assert study.get_state(STATUS) == "idle"
    assert hazard in get_notification(study)


async def test_outdoor_hazard_applies_to_room_without_state(study):
    await study.advance_time(10)
    study.freezer.move_to(START - timedelta(days=1))
    await study.reload()
    assert study.get_room().data is None
    await study.call_action("start_test", scenario="window")
    await set_smoke_day(study, "turn_on")
    assert not study.get_room().calibration.is_testing
    with pytest.raises(ServiceValidationError, match="smoke"):
        await study.call_action("start_test", scenario="window")
