from datetime import timedelta
from functools import cache
from pathlib import Path

import pytest
from homeassistant.exceptions import ServiceValidationError, Unauthorized
from homeassistant.setup import async_setup_component

from custom_components.unstuffy.engine.core.room_config import RoomConfig
from custom_components.unstuffy.engine.physics.airflows import AirChangeRates
from custom_components.unstuffy.engine.timeseries.frame import Frame
from custom_components.unstuffy.engine.timeseries.history import History
from custom_components.unstuffy.engine.virtual_sensors.sensors import VirtualSensors
from tests.engine.virtual_sensors.model_files import build_model_file
from tests.engine.virtual_sensors.office import STEPS_PER_DAY, get_step_time, simulate_office
from tests.home_assistant.helpers import START, add_device
from tests.home_assistant.voice.automations import expose_entities

METER = ["co2", "pm25", "temperature", "humidity"]
LIGHT = {"illuminance": ["sensor.light"]}
CO2 = "sensor.study_estimated_co2"


@cache
def train_for_one_week():
    config, history, columns = RoomConfig.from_defaults(), History(), simulate_office(7)
    sensors = VirtualSensors(config, history)
    for step in range(7 * STEPS_PER_DAY):
        means = {name: float(column[step]) for name, column in columns.items()}
        history.append(
            frame := Frame(get_step_time(step, START - timedelta(days=7)), means, means, frozenset(means))
        )
        sensors.step(frame, AirChangeRates.from_defaults(config))
    return history.export_state(), sensors.export_state()


async def add_study(home, is_trained=True):
    add_device(home.hass, "meter", "Study", *((f"sensor.{name}", None) for name in METER))
    room = await home.add_room(sources={name: [f"sensor.{name}"] for name in METER} | LIGHT)
    if is_trained:
        await room.async_run(lambda engine: engine.history.restore_state(train_for_one_week()[0]))
        await room.async_run(lambda engine: engine.virtual_sensors.restore_state(train_for_one_week()[1]))
    values = dict(zip(METER, (450, 8, 21, 40), strict=True))
    await home.feed_readings(
        {f"sensor.{name}": [value, value + 1] for name, value in values.items()} | {"sensor.light": [0, 0]}
    )
    return room


def get_attributes(home, entity_id=CO2):
    return home.hass.states.get(entity_id).attributes


def write_file(home, data, name="virtual.onnx"):
    path = Path(home.hass.config.path("unstuffy", name))
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    return path


async def test_new_room_has_status_learning(home):
    await add_study(home, is_trained=False)
    assert (home.get_state(CO2), get_attributes(home)["status"]) == ("unknown", "learning")
    assert not {"device_class", "state_class"} & get_attributes(home).keys()
    assert home.hass.states.get("sensor.study_estimated_voc") is None


async def test_meter_moved_transfers_sources_and_estimates_continue(home):
    await add_study(home)
    await home.add_room("Hall", sources=LIGHT)
    assert get_attributes(home)["inputs"] == ["illuminance"]
    assert not get_attributes(home)["standing_in"]
    [response] = (await home.call_action("meter_moved", to=home.get_room("Hall").device_id, hours_ago=1))[
        "rooms"
    ]
    assert response["removed"] == sorted(f"sensor.{name}" for name in METER)
    assert home.get_room().spec.measured_quantities == {"illuminance"}
    assert home.get_room("Hall").spec.measured_quantities == {*METER, "illuminance"}

    await home.reload()
    await home.feed_readings({"sensor.light": [300] * 24})
    attributes = get_attributes(home)
    assert 850 < attributes["low"] <= int(home.get_state(CO2)) <= attributes["high"] < 1200
    assert (attributes["status"], attributes["basis"], attributes["standing_in"]) == (
        "verified",
        "learned",
        True,
    )
    assert attributes["error"] < attributes["typical_error"] / 2
    assert home.get_room().data.forecast is not None
    assert home.get_room().data.frame.estimated == {"co2"}
    pm25 = home.hass.states.get("sensor.study_estimated_pm2_5")
    assert (pm25.state, pm25.attributes["status"]) == ("unknown", "no_better_than_typical")
    assert pm25.attributes["typical"] == pytest.approx(8, abs=0.3)


async def test_estimate_replaces_unavailable_sensor(home):
    await add_study(home)
    await home.feed_readings({"sensor.co2": ["unavailable"] * 2})
    assert get_attributes(home)["standing_in"]
    await home.feed_readings({"sensor.co2": [460, 465]})
    assert not get_attributes(home)["standing_in"]


async def test_room_runs_after_its_only_source_moved(home):
    await home.add_room()
    await home.call_action("meter_moved")
    await home.advance_time(10)
    assert home.get_room().own_sources == []
    assert home.get_issue("room_failed") is None


async def test_invalid_meter_move_changes_nothing(home, hass_read_only_user):
    await home.add_room(sources={"co2": ["sensor.co2", "sensor.b_co2"], "voc": ["sensor.voc"]})
    hall = await home.add_room("Hall", sources={"voc": ["sensor.index"]}, voc_kind="index")
    for data, key in (
        ({}, "which_meter"),
        ({"meter": "sensor.other"}, "no_meter"),
        ({"meter": "sensor.co2", "to": home.get_room().device_id}, "not_another_room"),
        ({"meter": "sensor.voc", "to": hall.device_id}, "other_voc_kind"),
    ):
        with pytest.raises(ServiceValidationError) as error:
            await home.call_action("meter_moved", **data)
        assert error.value.translation_key == key
    with pytest.raises(Unauthorized):
        await home.call_action("meter_moved", user=hass_read_only_user, meter="sensor.co2")
    assert len(home.get_room().own_sources) == 3


async def test_room_without_meter_uses_occupancy_or_similar_room(home):
    similar_room = await add_study(home)
    await home.add_room("Hall", sources=LIGHT | {"presence": ["binary_sensor.there"]})
    hall = "sensor.hall_estimated_co2"
    with pytest.raises(ServiceValidationError, match="Choose a similar room"):
        await home.call_action("use_similar_room", room="Hall")
    for data, basis in (({"like": similar_room.device_id}, "similar_room"), ({}, "occupancy")):
        await home.call_action("use_similar_room", room="Hall", **data)
        await home.feed_readings({"binary_sensor.there": ["on"] * 3, "sensor.light": [300] * 3})
        assert int(home.get_state(hall)) > 450
        attributes = get_attributes(home, hall)
        assert (attributes["basis"], attributes["status"], attributes["standing_in"]) == (
            basis,
            "unverified",
            False,
        )


async def test_loaded_model_persists_until_removed(home):
    await home.add_room(sources=LIGHT)
    await home.feed_readings({"sensor.light": [100] * 7})
    input_path = write_file(home, build_model_file())
    await home.call_action("load_virtual_model", file="virtual.onnx", trained_here=True)
    input_path.unlink()
    for data, reason in (
        (b"time,co2", "not an ONNX"),
        (bytes(5_000_001), "larger than 5 MB"),
        (build_model_file(input_quantity="power"), "needs power"),
    ):
        write_file(home, data, "bad.onnx")
        with pytest.raises(ServiceValidationError, match=reason):
            await home.call_action("load_virtual_model", file="bad.onnx")
    for name, key in (("absent.onnx", "no_model_file"), ("../elsewhere.onnx", "path_not_allowed")):
        with pytest.raises(ServiceValidationError) as error:
            await home.call_action("load_virtual_model", file=name)
        assert error.value.translation_key == key
    await home.reload()
    await home.feed_readings({"sensor.light": [100] * 2})
    assert (get_attributes(home)["basis"], get_attributes(home)["status"]) == ("loaded_model", "verified")

    await home.call_action("remove_virtual_model")
    assert home.get_state(CO2) == "unavailable"


async def test_loaded_model_with_removed_input_creates_issue(home):
    await add_study(home, is_trained=False)
    write_file(home, build_model_file(input_quantity="humidity"))
    await home.call_action("load_virtual_model", file="virtual.onnx")
    await home.call_action("meter_moved")
    assert "needs humidity" in home.get_issue("virtual_model_unused").translation_placeholders["items"]
    await home.call_action("remove_virtual_model")
    assert home.get_issue("virtual_model_unused") is None


async def test_advice_from_estimate_is_marked(home):
    assert await async_setup_component(home.hass, "homeassistant", {})
    await add_study(home)
    expose_entities(home, "sensor.study_advice", "sensor.co2")
    assert not home.hass.states.get("sensor.study_advice").attributes["estimated"]
    home.set_state("sensor.co2", "unavailable")
    await home.feed_readings({"sensor.light": [0, 1] * 4})
    assert home.hass.states.get("sensor.study_advice").attributes["estimated"]
    assert "uncertain" in (await home.call_action("answer", room=None, question="window"))["speech"]
