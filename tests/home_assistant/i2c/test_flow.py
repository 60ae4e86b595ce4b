"""The subentry flow of an I²C bus."""

from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr

from tests.i2c.emulated_chips import EmulatedScd4x, EmulatedSgp30, EmulatedSps30


def get_suggested_values(result):
    return {
        key: key.description["suggested_value"] for key in result["data_schema"].schema if key.description
    }


async def test_no_chip_no_permission_and_no_bus_are_distinct_errors(bus):
    assert (await bus.run_flow({"bus": bus.path}))["errors"] == {"base": "no_chip"}
    bus.permitted = False
    assert (await bus.run_flow({"bus": bus.path}))["errors"] == {"base": "no_permission"}
    bus.file.unlink()
    assert (await bus.run_flow())["reason"] == "no_bus"


async def test_nothing_is_sent_before_bus_is_selected(bus):
    [selector] = (await bus.run_flow())["data_schema"].schema.values()
    assert selector.config["options"] == [{"value": bus.path, "label": f"{bus.path} bcm2835 (i2c@7e804000)"}]
    assert not bus.addressed


async def test_found_chips_are_suggested_and_options_validated(bus):
    bus.plug(EmulatedScd4x)
    bus.plug(EmulatedSgp30)
    bus_input = {"bus": bus.path}
    assert get_suggested_values(await bus.run_flow(bus_input)) == {"chips": ["SCD4x", "SGP30"]}
    assert (await bus.run_flow(bus_input, {"chips": []}))["errors"] == {"chips": "none_chosen"}
    humidity_only = {"chips": ["SGP30"], "humidity": "sensor.humidity"}
    assert (await bus.run_flow(bus_input, humidity_only))["errors"] == {"base": "both_or_neither"}


async def test_bus_cannot_be_added_twice(bus, hass):
    bus.plug(EmulatedScd4x)
    concurrent_flow = await bus.run_flow({"bus": bus.path})
    await bus.add("SCD4x")
    assert (await bus.run_flow())["reason"] == "all_added"
    result = await hass.config_entries.subentries.async_configure(
        concurrent_flow["flow_id"], {"chips": ["SCD4x"]}
    )
    assert result["reason"] == "taken"


async def test_reconfigure_adds_and_removes_chips(bus, home, hass):
    bus.plug(EmulatedScd4x)
    await bus.add("SCD4x")
    bus.plug(EmulatedSps30)
    assert get_suggested_values(await bus.run_flow(source="reconfigure"))["chips"] == ["SCD4x", "SPS30"]
    await bus.run_flow({"chips": ["SPS30"]}, source="reconfigure")
    [device] = [
        d for d in dr.async_entries_for_config_entry(dr.async_get(hass), home.entry.entry_id) if d.model
    ]
    assert (device.model, device.serial_number, device.sw_version) == ("SPS30", "8F2A61C07D34B9E5", "2.2")
    assert hass.states.get("sensor.scd4x_co2") is None


async def test_room_in_same_area_uses_chips(bus, home, hass):
    area = ar.async_get(hass).async_create("Study")
    bus.plug(EmulatedScd4x)
    bus.plug(EmulatedSps30)
    await bus.add("SCD4x", "SPS30", area=area.id)
    flows = hass.config_entries.subentries
    result = await flows.async_init((home.entry.entry_id, "room"), context={"source": "user"})
    result = await flows.async_configure(result["flow_id"], {"area": area.id})
    suggestions = {str(key): value for key, value in get_suggested_values(result).items() if value}
    assert suggestions.keys() >= {"co2", "temperature", "humidity", "pm25"}
    await flows.async_configure(result["flow_id"], suggestions)
    await bus.run(330, step=10)
    assert home.get_room().data.frame.latest["co2"] == 612
