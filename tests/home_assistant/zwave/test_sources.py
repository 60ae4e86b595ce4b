"""The mapping of a node's entities to sources, and the typed entities."""

import pytest
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from pytest_homeassistant_custom_component.common import MockConfigEntry

from tests.home_assistant.zwave import nodes

CORE_CO2 = "sensor.meter_carbon_dioxide_co2_level"
TYPED_SENSORS = {"sensor.meter_pm2_5", "sensor.meter_voc", "sensor.meter_sound_level"}


def get_typed_sensors(hass):
    entries = er.async_get(hass).entities.values()
    return {e.entity_id for e in entries if e.unique_id.startswith("zwave_") and e.domain == "sensor"}


def get_displayed_value(hass, entity_id):
    state = hass.states.get(entity_id)
    return state.state, state.attributes.get("unit_of_measurement"), state.attributes.get("device_class")


async def test_multisensor_values_are_mapped_regardless_of_names(network, hass):
    await network.start(nodes.create_meter())
    er.async_get(hass).async_update_entity(CORE_CO2, new_entity_id="sensor.anything", name="Temperature")
    await network.wait_until_idle()
    sources = await network.add_room()
    assert sources["co2"] == ["sensor.anything"]
    assert {*sources["pm25"], *sources["voc"], *sources["noise"]} == get_typed_sensors(hass) == TYPED_SENSORS
    assert await network.get_next_readings() == {
        "co2": 640,
        "pm25": 9,
        "voc": 210,
        "noise": 41,
        "temperature": 22.5,
        "humidity": 48,
        "illuminance": 280,
        "motion": 0,
    }


async def test_unsupported_scales_are_excluded(network):
    await network.start(
        nodes.create_node(
            3,
            "Meter",
            nodes.create_measurement("Air temperature", 1, 1, "°F", 68),
            nodes.create_measurement("Illuminance", 3, 0, "%", 35),
            nodes.create_measurement("Humidity", 5, 1, "g/m³", 8),
            nodes.create_notification("Home Security", 7, "Cover status", {"0": "idle", "3": "Tampering"}),
            nodes.MOTION,
        )
    )
    await network.add_room()
    assert await network.get_next_readings() == {"temperature": pytest.approx(20), "motion": 0}


async def test_eco2_is_excluded(network):
    await network.start(nodes.create_meter(manufacturerId=0x0148, productType=0x0005))
    assert "co2" not in await network.add_room()


@pytest.mark.parametrize(("shown_as", "quantity"), [(None, "window"), ("door", "door")])
async def test_contact_is_window_unless_overridden_as_door(network, hass, shown_as, quantity):
    await network.start(nodes.create_contact())
    [entity_id] = hass.states.async_entity_ids("binary_sensor")
    er.async_get(hass).async_update_entity(entity_id, device_class=shown_as)
    assert await network.add_room("Contact") == {quantity: [entity_id]}


async def test_legacy_binary_sensor_is_mapped_by_type(network, hass):
    motion = nodes.create_value(48, "Motion", True, type="boolean", ccSpecific={"sensorType": 12})
    await network.start(nodes.create_node(3, "Old", motion, label="Binary Sensor"))
    assert list(await network.add_room("Old")) == ["motion"]


async def test_tilted_window_is_distinguished_from_open(network):
    await network.start(nodes.create_contact("Tilted"))
    assert await network.add_room("Contact") == {"window": ["sensor.contact_window_position"]}
    openings = []
    for position in (0, 2, 1):
        await network.report_value(4, "Access Control", position)
        openings.append((await network.get_next_readings())["window"])
    assert 0 == openings[0] < openings[1] < openings[2] == 1


async def test_typed_entities_mirror_core_and_have_statistics(network, hass):
    await network.start(nodes.create_meter())
    await network.report_value(2, nodes.PM25, 14)
    assert get_displayed_value(hass, "sensor.meter_pm2_5") == ("14.0", "μg/m³", "pm25")
    assert get_displayed_value(hass, "sensor.meter_voc") == (
        "210.0",
        "ppb",
        "volatile_organic_compounds_parts",
    )
    assert get_displayed_value(hass, "sensor.meter_sound_level") == ("41.0", "dB", "sound_pressure")
    assert {hass.states.get(entity_id).attributes["state_class"] for entity_id in TYPED_SENSORS} == {
        "measurement"
    }
    er.async_get(hass).async_update_entity("sensor.meter_particulate_matter_2_5", new_entity_id="sensor.dust")
    await network.wait_until_idle()
    await network.report_value(2, nodes.PM25, 15)
    assert get_displayed_value(hass, "sensor.meter_pm2_5")[0] == "15.0"


async def test_molar_scale_is_converted_only_for_voc(network, hass):
    voc, dust = (
        nodes.create_measurement(nodes.VOC, 39, 0, "mol/m³", 1e-5),
        nodes.create_measurement(nodes.PM25, 35, 0, "mol/m³", 3),
    )
    await network.start(nodes.create_node(2, "Meter", voc, dust))
    assert float(get_displayed_value(hass, "sensor.meter_voc")[0]) == pytest.approx(
        1e-5 * 8.314 * 293.15 / 101325 * 1e9, abs=0.2
    )
    assert get_displayed_value(hass, "sensor.meter_pm2_5")[0] == "unknown"


async def test_unit_override_applies_and_survives_reload(network, home, hass):
    await network.start(nodes.create_meter())
    await network.report_value(2, nodes.VOC, 180)
    assert get_displayed_value(hass, "sensor.meter_voc")[0] == "unknown"
    for option, expected in [
        ("index", ("180.0", None, None)),
        ("micrograms", ("180.0", "μg/m³", "volatile_organic_compounds")),
        ("ppb", ("180.0", "ppb", "volatile_organic_compounds_parts")),
    ]:
        choice = {"entity_id": "select.meter_voc_unit_sent", "option": option}
        await hass.services.async_call("select", "select_option", choice, blocking=True)
        await network.wait_until_idle()
        assert get_displayed_value(hass, "sensor.meter_voc") == expected
    await home.reload()
    await network.wait_until_idle()
    assert (home.get_state("select.meter_voc_unit_sent"), home.get_state("sensor.meter_voc")) == (
        "ppb",
        "180.0",
    )


async def test_second_building_takes_over_entities_after_first_is_removed(network, home, hass, caplog):
    await network.start(nodes.create_meter())
    first, home.entry = home.entry, MockConfigEntry(domain="unstuffy", title="Annex")
    home.entry.add_to_hass(hass)
    await hass.config_entries.async_setup(home.entry.entry_id)
    await network.wait_until_idle()
    await hass.config_entries.async_remove(first.entry_id)
    await network.wait_until_idle()
    assert get_typed_sensors(hass) == TYPED_SENSORS
    assert home.get_state("sensor.meter_pm2_5") == "9.0"
    assert "unique IDs" not in caplog.text


async def test_excluding_node_removes_entities_and_issues(network, home, hass):
    await network.start(nodes.create_meter())
    device_id = network.get_device_id()
    assert home.get_issue(f"zwave_new_sensor_{device_id}")
    dr.async_get(hass).async_remove_device(device_id)
    await network.wait_until_idle()
    assert (get_typed_sensors(hass), home.get_issue(f"zwave_new_sensor_{device_id}")) == (set(), None)
