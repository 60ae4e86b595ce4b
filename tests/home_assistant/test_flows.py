import pytest
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import entity_registry as er
from homeassistant.util.unit_system import US_CUSTOMARY_SYSTEM

from custom_components.unstuffy.const import DOMAIN
from tests.home_assistant.helpers import add_device


def get_suggested_values(result):
    return {
        str(key): key.description["suggested_value"]
        for key in result["data_schema"].schema
        if key.description
    }


async def run_subentry_flow(home, kind, *user_inputs):
    if home.entry is None:
        await home.add_building()
    flows = home.hass.config_entries.subentries
    result = await flows.async_init((home.entry.entry_id, kind), context={"source": "user"})
    for user_input in user_inputs:
        result = await flows.async_configure(result["flow_id"], user_input)
    await home.wait_until_idle()
    return result


async def add_building(home, *user_inputs):
    result = await home.hass.config_entries.flow.async_init(DOMAIN, context={"source": "user"})
    for user_input in user_inputs:
        result = await home.hass.config_entries.flow.async_configure(result["flow_id"], user_input)
    await home.wait_until_idle()
    home.entry = result.get("result", home.entry)
    return result


async def test_name_and_one_source_create_working_room(home):
    home.set_state("sensor.co2", 700)
    _, room_flow = (await add_building(home, {"name": "Flat"}))["next_flow"]
    for user_input in ({"name": "Main bedroom"}, {"co2": ["sensor.co2"]}):
        await home.hass.config_entries.subentries.async_configure(room_flow, user_input)
    await home.wait_until_idle()

    room = home.get_room("Main bedroom")
    assert room.spec.type == "bedroom"
    assert room.data.forecast.median[5] == pytest.approx(700, abs=100)


async def test_room_type_falls_back_to_area_name(home, hass):
    home.set_state("sensor.co2", 700)
    area = ar.async_get(hass).async_create("Bedroom 2")
    await run_subentry_flow(home, "room", {"name": "Upstairs", "area": area.id}, {"co2": ["sensor.co2"]})
    assert home.get_room("Upstairs").spec.type == "bedroom"


async def test_building_name_must_be_unique(home):
    await add_building(home, {"name": "Flat"})
    assert (await add_building(home, {"name": "Flat "}))["errors"] == {"name": "name_taken"}
    assert (await add_building(home, {"name": " "}))["errors"] == {"name": "no_name"}


async def test_outdoor_pm25_without_unit_asks_for_scale(home):
    home.set_state("sensor.outside", 150)
    home.set_state("sensor.co2", 700)
    form = {"name": "Flat", "sources": {"outdoor_pm25": "sensor.outside"}}
    assert (await add_building(home, form))["step_id"] == "pm_scale"

    await add_building(home, form, {"pm_scale": "us_aqi"})
    assert (await home.add_room()).data.frame.latest["outdoor_pm25"] == pytest.approx(55.4)


async def test_reconfigure_building(home):
    home.set_state("sensor.co2", 700)
    home.set_state("sensor.outdoor_pm25", 12)
    await home.add_room()
    form = {"name": "School", "sources": {"outdoor_pm25": "sensor.outdoor_pm25"}}
    assert (await home.reconfigure("outdoors", form, room=None))["reason"] == "reconfigure_successful"

    assert home.entry.title == "School"
    assert home.get_room().data.frame.latest["outdoor_pm25"] == 12


async def test_area_suggests_sources(home):
    add_device(home.hass, "valve", "Office", ("sensor.valve_temperature", "temperature"))
    add_device(
        home.hass, "gas", "Office", ("sensor.gas_eco2", "carbon_dioxide"), ("sensor.gas_voc_index", None)
    )
    add_device(
        home.hass, "meter", "Office", ("sensor.meter_co2", None), ("sensor.meter_temperature", "temperature")
    )
    add_device(
        home.hass, "frame", "Office", ("binary_sensor.left", "window"), ("binary_sensor.right", "window")
    )
    add_device(home.hass, "ceiling", "Office", ("fan.ceiling", None))
    add_device(home.hass, "elsewhere", "Hall", ("sensor.hall_humidity", "humidity"))

    assert get_suggested_values(await run_subentry_flow(home, "room", {"area": "office"})) == {
        "co2": ["sensor.meter_co2"],
        "temperature": ["sensor.meter_temperature"],
        "window": ["binary_sensor.left", "binary_sensor.right"],
        "fans": ["fan.ceiling"],
    }


async def test_device_suggests_sources(home):
    meter = add_device(home.hass, "meter", "Hall", ("sensor.meter", "carbon_dioxide"))
    assert get_suggested_values(await run_subentry_flow(home, "room", {"name": "Den", "device": meter.id}))[
        "co2"
    ] == ["sensor.meter"]


@pytest.mark.parametrize(
    ("sources", "error"),
    [
        ({}, "no_source"),
        ({"co2": ["sensor.desk_eco2"]}, "equivalent_co2"),
        ({"co2": ["sensor.bme680_co2_equivalent"]}, "equivalent_co2"),
        ({"more": {"voc": ["sensor.voc", "sensor.index"]}}, "mixed_voc"),
    ],
)
async def test_invalid_sources_are_rejected(home, sources, error):
    home.set_state("sensor.voc", 100)
    home.set_state("sensor.index", 100)
    assert (await run_subentry_flow(home, "room", {"name": "Den"}, sources))["errors"] == {"base": error}


@pytest.mark.parametrize(
    "name", ["office_co2", "officeco2", "class_5e_co2", "room_e_co2", "co2_equipment_room"]
)
async def test_real_meter_is_not_rejected_as_eco2(home, name):
    home.set_state(f"sensor.{name}", 600, friendly_name="E.12 CO2")
    result = await run_subentry_flow(home, "room", {"name": "Den"}, {"co2": [f"sensor.{name}"]})
    assert result["type"] == "create_entry"


async def test_own_entity_is_rejected_as_source(home):
    room = await home.add_room()
    ours = [
        e.entity_id
        for e in er.async_entries_for_device(er.async_get(home.hass), room.device_id)
        if e.domain == "sensor"
    ]
    assert (await run_subentry_flow(home, "room", {"name": "Den"}, {"co2": ours[:1]}))["errors"] == {
        "base": "own_estimate"
    }
    outdoors = {"name": "Home", "sources": {"outdoor_co2": ours[0]}}
    assert (await home.reconfigure("outdoors", outdoors, room=None))["errors"] == {"base": "own_estimate"}


async def test_room_name_must_be_unique(home):
    await home.add_room("Study")
    assert (await run_subentry_flow(home, "room", {}))["errors"] == {"name": "no_name"}
    assert (await run_subentry_flow(home, "room", {"name": "Study"}))["errors"] == {"name": "name_taken"}


async def test_fan_role_is_required(home):
    home.set_state("sensor.co2", 700)
    for fan in ("fan.ceiling", "fan.cleaner"):
        home.set_state(fan, "on", percentage=50)
    form = {"co2": ["sensor.co2"], "fans": ["fan.ceiling", "fan.cleaner"]}
    assert (await run_subentry_flow(home, "room", {"name": "Den"}, form, {}))["errors"] == {"role": "no_role"}

    await run_subentry_flow(
        home, "room", {"name": "Den"}, form, {"role": "circulation"}, {"role": "purifier", "flow_m3h": 300}
    )
    room = home.get_room("Den")
    assert room.spec.ventilator is None
    assert room.spec.purifier.cadr_m3h == 300
    assert room.data.frame.latest == {"co2": 700, "purifier": 0.5}


async def test_imperial_units(home):
    home.hass.config.units = US_CUSTOMARY_SYSTEM
    form = {"co2": ["sensor.co2"], "fans": ["fan.hrv"]}
    await run_subentry_flow(
        home, "room", {"name": "Study", "volume": 1000}, form, {"role": "outdoor_air", "flow_m3h": 100}
    )

    assert home.get_room().spec.volume_m3 == pytest.approx(28.317, abs=0.001)
    assert home.get_room().spec.ventilator.flow_m3h == pytest.approx(169.9, abs=0.01)
    details = await home.reconfigure("details")
    assert get_suggested_values(details)["volume"] == 1000
    assert details["data_schema"].schema["volume"].config["unit_of_measurement"] == "ft³"


async def test_reconfigure_room_keeps_other_rooms_running(home):
    home.set_state("sensor.co2", 700)
    await home.add_room("Study", volume=20)
    other = await home.add_room("Hall")
    await home.feed_readings({"sensor.co2": [710, 720]})

    await home.reconfigure("details", {"name": "Den", "type": "bedroom", "co2_limit": 1200})
    await home.reconfigure("sources", {"co2": ["sensor.co2"], "humidity": ["sensor.humidity"]}, room="Den")

    den = home.get_room("Den")
    assert (den.spec.volume_m3, den.spec.co2_limit_ppm, den.spec.measured_quantities) == (
        35,
        1200,
        {"co2", "humidity"},
    )
    assert den.data.forecast is not None
    assert await den.async_run(lambda room: room.history.get_values("co2").tolist()) == [700, 710, 720]
    assert home.get_room("Hall") is other


async def test_add_forty_rooms_from_areas(home):
    for number in range(40):
        add_device(
            home.hass, f"meter{number}", f"Class {number}", (f"sensor.meter{number}", "carbon_dioxide")
        )
    ar.async_get(home.hass).async_create("Broom cupboard")
    areas = get_suggested_values(await run_subentry_flow(home, "areas"))["areas"]

    result = await run_subentry_flow(home, "areas", {"areas": [*areas, "broom_cupboard"], "volume": 170})

    assert result["description_placeholders"] == {"count": "40", "skipped": "Broom cupboard"}
    room = home.get_room("Class 7")
    assert (room.spec.type, room.spec.volume_m3, room.area_id) == ("classroom", 170, "class_7")
    assert [source.entity_id for source in room.sources] == ["sensor.meter7"]
    assert home.get_state("sensor.class_7_advice")
    assert get_suggested_values(await run_subentry_flow(home, "areas"))["areas"] == []


async def test_reconfigure_building_suggests_saved_scale(home):
    home.hass.states.async_set("sensor.aqi", 55)
    sources = {"outdoor_pm25": "sensor.aqi"}
    await home.add_building(sources=sources, pm_scale="us_aqi")
    form = await home.reconfigure("outdoors", {"name": "New name", "sources": sources}, room=None)
    assert get_suggested_values(form) == {"pm_scale": "us_aqi"}
