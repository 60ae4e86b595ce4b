"""Reading sources: units, fans, renames, area changes and the recorder."""

import logging

import pytest
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.components.recorder.common import async_wait_recording_done

from tests.home_assistant.helpers import add_device


@pytest.mark.parametrize(
    ("quantity", "state", "attributes", "expected"),
    [
        ("pm25", 12, {"unit_of_measurement": "\u03bcg/m³"}, 12),
        ("pm25", 12, {"unit_of_measurement": "\u00b5g/m³"}, 12),
        ("pm25", 12, {"unit_of_measurement": "ug/m3"}, 12),
        ("temperature", 65, {"unit_of_measurement": "°F"}, 18.333),
        ("temperature", 293.15, {"unit_of_measurement": "K"}, 20),
        ("pressure", 29.92, {"unit_of_measurement": "inHg"}, 1013.2),
        ("humidity", 101, {}, 100),
        ("co2", 800, {}, 800),
        ("voc", 0.2, {"unit_of_measurement": "ppm"}, 200),
        ("occupants", 4, {"unit_of_measurement": "people"}, 4),
        ("window", "tilted", {}, 0.15),
        ("window", "open", {"current_position": 40}, 0.4),
        ("motion", "on", {}, 1),
    ],
)
async def test_states_are_converted_to_engine_units(home, quantity, state, attributes, expected):
    home.set_state("sensor.source", state, **attributes)
    room = await home.add_room(sources={quantity: ["sensor.source"]})
    assert room.data.measured.latest == {quantity: pytest.approx(expected, rel=1e-4)}


@pytest.mark.parametrize(
    ("entity_id", "state", "attributes", "expected"),
    [
        ("fan.it", "off", {"percentage": 66}, 0),
        ("fan.it", "on", {"percentage": 66}, 0.66),
        ("fan.it", "on", {"preset_mode": "low", "preset_modes": ["high", "auto", "low"]}, 0.5),
        ("fan.it", "on", {"preset_mode": "auto", "preset_modes": ["high", "auto", "low"]}, None),
        ("fan.it", "on", {"preset_mode": "sleep", "preset_modes": ["auto", "sleep"]}, 0.15),
        ("switch.it", "on", {}, 1),
        ("select.it", "Level 1", {"options": ["Off", "Level 1", "Level 2"]}, 0.5),
        ("number.it", 3, {"min": 0, "max": 4}, 0.75),
    ],
)
async def test_fan_speed_is_read_from_any_domain(home, entity_id, state, attributes, expected):
    home.set_state("sensor.co2", 700)
    home.set_state(entity_id, state, **attributes)
    room = await home.add_room(fans=[{"entity_id": entity_id, "role": "outdoor_air"}])
    assert room.data.measured.latest.get("fan") == expected


async def test_weather_provides_quantities_without_sensor(home):
    home.set_state("sensor.co2", 700)
    home.set_state("sensor.outdoor_humidity", 60)
    home.set_state(
        "weather.home",
        "rainy",
        temperature=50,
        temperature_unit="°F",
        humidity=99,
        wind_speed=36,
        wind_speed_unit="km/h",
    )
    await home.add_building(weather="weather.home", sources={"outdoor_humidity": "sensor.outdoor_humidity"})
    assert (await home.add_room()).data.measured.latest == pytest.approx(
        {"co2": 700, "outdoor_temperature": 10, "outdoor_humidity": 60, "wind_speed": 10, "rain": 1}
    )


async def test_unit_change_is_followed(home):
    home.set_state("sensor.temperature", 20)
    room = await home.add_room(sources={"temperature": ["sensor.temperature"]})
    home.set_state("sensor.temperature", 77, unit_of_measurement="°F")
    await home.advance_time(5, 1)
    assert room.data.measured.latest["temperature"] == pytest.approx(25)


async def test_unknown_units_raise_one_repair_for_all_rooms(home):
    home.set_state("sensor.pm25", 3, unit_of_measurement="pcs/L")
    for name in ("Study", "<b>Hall</b>"):
        room = await home.add_room(name, {"pm25": ["sensor.pm25"]})
    assert room.data is None
    assert home.get_issue("unknown_unit").translation_placeholders == {
        "count": "2",
        "items": "- \\<b\\>Hall\\</b\\>: sensor.pm25 (pcs/L)\n- Study: sensor.pm25 (pcs/L)",
    }

    home.set_state("sensor.pm25", 3)
    await home.wait_until_idle()
    assert home.get_issue("unknown_unit") is None
    assert room.data.measured.latest == {"pm25": 3}


async def test_voc_index_is_not_mixed_with_ppb(home):
    home.set_state("sensor.gas", 120)
    room = await home.add_room(sources={"voc": ["sensor.gas"]}, voc_kind="index")
    assert room.data.measured.latest == {"voc": 120}

    home.set_state("sensor.gas", 300, unit_of_measurement="ppb")
    await home.wait_until_idle()
    assert room.data.measured.latest == {}
    assert home.get_issue("unknown_unit")


async def test_outdoor_pm25_without_unit_raises_repair(home):
    home.set_state("sensor.co2", 700)
    home.set_state("sensor.outside", 80)
    await home.add_building(sources={"outdoor_pm25": "sensor.outside"})
    assert "outdoor_pm25" not in (await home.add_room()).data.measured.latest
    assert home.get_issue("unknown_unit")


async def test_power_on_values_never_reach_the_history(home):
    home.set_state("sensor.co2", 700)
    room = await home.add_room(corrections={"sensor.co2": {"slope": 1.0, "intercept": 60.0}})
    await home.feed_readings({"sensor.co2": [65535, 0, "nan", "inf", "unknown", "warming up", *[710] * 8]})
    history = await room.async_run(lambda engine: engine.history.get_values("co2").tolist())
    assert {value for value in history if value == value} == {760, 770}


async def test_time_advances_without_events(home):
    home.set_state("sensor.co2", 500)
    room = await home.add_room()
    await home.feed_readings({"sensor.co2": range(550, 900, 50)})
    assert room.data.forecast.median[5] > 900

    await home.advance_time(120)
    assert room.data.forecast.median[5] == pytest.approx(850, abs=40)


async def test_start_without_sources_logs_once_and_recovers(home, caplog):
    caplog.set_level(logging.INFO)
    home.set_state("sensor.co2", "unavailable")
    room = await home.add_room()
    await home.advance_time(32)
    assert room.data.forecast is None

    home.set_state("sensor.co2", 800)
    await home.wait_until_idle()
    assert room.data.forecast is not None
    assert [record.message for record in caplog.records if record.name == "custom_components.unstuffy"] == [
        "Study: no source is available",
        "Study: sources are back",
    ]


async def test_renamed_sources_are_followed(home):
    registry = er.async_get(home.hass)
    add_device(home.hass, "meter", "Study", ("sensor.co2", "carbon_dioxide"), ("sensor.outdoor_pm25", "pm25"))
    home.set_state("sensor.co2", 700)
    await home.add_building(sources={"outdoor_pm25": "sensor.outdoor_pm25"})
    room = await home.add_room(corrections={"sensor.co2": {"slope": 1.0, "intercept": 10.0}})
    registry.async_update_entity("sensor.study_co2_in_30_minutes", new_entity_id="sensor.mine")
    entity_ids = {
        entry.unique_id: entry.entity_id for entry in er.async_entries_for_device(registry, room.device_id)
    }

    registry.async_update_entity("sensor.co2", new_entity_id="sensor.desk_co2")
    registry.async_update_entity("sensor.outdoor_pm25", new_entity_id="sensor.garden_pm25")
    await home.wait_until_idle()
    await home.feed_readings({"sensor.desk_co2": [900], "sensor.garden_pm25": [4]})

    assert home.get_room().data.measured.latest == {"co2": 910, "outdoor_pm25": 4}
    assert {
        entry.unique_id: entry.entity_id for entry in er.async_entries_for_device(registry, room.device_id)
    } == entity_ids
    assert home.get_state("sensor.mine") != "unavailable"


@pytest.mark.parametrize(
    ("answer", "expected_quantities"), [("moved", {"humidity"}), ("stayed", {"co2", "humidity"})]
)
async def test_moved_meter_is_muted_until_confirmed(home, answer, expected_quantities):
    meter = add_device(home.hass, "meter", "Study", ("sensor.co2", "carbon_dioxide"))
    home.set_state("sensor.co2", 700)
    room = await home.add_room(sources={"co2": ["sensor.co2"], "humidity": ["sensor.humidity"]}, area="study")

    dr.async_get(home.hass).async_update_device(
        meter.id, area_id=ar.async_get(home.hass).async_create("Hall").id
    )
    await home.reload()
    await home.feed_readings({"sensor.co2": [1500, 1600], "sensor.humidity": [40, 41]})
    assert "co2" not in home.get_room().data.measured.means

    await home.run_fix_flow(f"source_moved_{room.id}", {"next_step_id": answer})
    await home.feed_readings({"sensor.co2": [1700]})
    assert set(home.get_room().data.measured.means) == expected_quantities
    assert home.get_issue(f"source_moved_{room.id}") is None
    assert await home.get_room().async_run(lambda engine: engine.history.get_values("co2")[0]) == 700


async def test_fans_are_weighted_by_flow(home):
    home.set_state("sensor.co2", 700)
    home.set_state("fan.extractor", "on")
    home.set_state("fan.unit", "off")
    flows = {"fan.extractor": 30, "fan.unit": 270}
    room = await home.add_room(
        fans=[{"entity_id": fan, "role": "outdoor_air", "flow_m3h": flows[fan]} for fan in flows]
    )
    assert room.data.measured.latest["fan"] * room.spec.ventilator.flow_m3h == pytest.approx(30)


async def test_attribute_changes_do_not_shorten_fan_timeout(home):
    home.set_state("sensor.co2", 700)
    room = await home.add_room(fans=[{"entity_id": "fan.it", "role": "outdoor_air"}])
    for hours in range(6):
        home.set_state("fan.it", "on", filter_hours=hours)
        await home.advance_time(1)
    await home.advance_time(120)
    assert room.data.measured.latest["fan"] == 1


@pytest.mark.parametrize(
    ("unit", "config"),
    [
        ("rpm", {"fans": [{"entity_id": "sensor.it", "role": "outdoor_air"}]}),
        ("°", {"sources": {"window": ["sensor.it"]}}),
    ],
)
async def test_speed_or_position_without_range_raises_repair(home, unit, config):
    home.set_state("sensor.it", 80, unit_of_measurement=unit)
    await home.add_room(**config)
    assert f"sensor.it ({unit})" in home.get_issue("unknown_unit").translation_placeholders["items"]


async def test_deleted_source_raises_repair(home):
    home.set_state("sensor.co2", 700)
    await home.add_room()
    home.hass.states.async_remove("sensor.co2")
    await home.advance_time(16)
    assert home.get_issue("source_missing").translation_placeholders["items"] == "- Study: sensor.co2"


async def test_stale_state_is_ignored_at_start(home):
    home.set_state("sensor.co2", 700)
    home.freezer.tick(8 * 3600)
    assert (await home.add_room()).data is None


async def test_stale_recorded_state_is_ignored_after_reconfigure(with_recorder, home):
    home.set_state("sensor.co2", 700)
    await home.add_room()
    await home.feed_readings({"sensor.co2": [900, 1100, 1450]})
    await async_wait_recording_done(home.hass)
    await home.advance_time(8 * 60)
    await home.reconfigure("details", {"name": "Study", "type": "office", "volume": 45})
    await home.advance_time(10)
    assert "co2" not in home.get_room().data.measured.latest


async def test_unavailable_fan_counts_as_off(home):
    home.set_state("sensor.co2", 700)
    home.set_state("fan.small", "on")
    home.set_state("fan.big", "unavailable")
    flows = {"fan.small": 30, "fan.big": 270}
    fans = [{"entity_id": name, "role": "outdoor_air", "flow_m3h": flow} for name, flow in flows.items()]
    assert (await home.add_room(fans=fans)).data.measured.latest["fan"] == pytest.approx(0.1)


async def test_recorded_speed_uses_current_range(with_recorder, home, hass):
    unit = {"unit": {"min": 0, "max": 4, "initial": 3}}
    assert await async_setup_component(hass, "input_number", {"input_number": unit})
    await home.feed_readings({"sensor.co2": range(700, 800, 10)})
    await async_wait_recording_done(hass)
    room = await home.add_room(fans=[{"entity_id": "input_number.unit", "role": "outdoor_air"}])
    assert await room.async_run(lambda engine: engine.history.get_values("fan", 6).tolist()) == [0.75] * 6


async def test_return_to_earlier_area_counts_as_move(home, hass):
    meter = add_device(hass, "meter", "Hall", ("sensor.co2", "carbon_dioxide"))
    ar.async_get(hass).async_create("Study")
    home.set_state("sensor.co2", 700)
    room = await home.add_room(area="study")
    for area, moved in (("study", False), ("hall", True)):
        dr.async_get(hass).async_update_device(meter.id, area_id=area)
        await home.wait_until_idle()
        assert bool(home.get_issue(f"source_moved_{room.id}")) == moved
