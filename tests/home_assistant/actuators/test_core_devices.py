"""Control of the entity classes of Home Assistant's own integrations."""

import pytest
from duco_connectivity.models import VentilationState

from tests.home_assistant.actuators.core_devices import (
    DucoBox,
    MatterDevice,
    MqttFan,
    ValloxUnit,
    VeluxWindow,
    XiaomiPurifier,
)
from tests.home_assistant.actuators.equipment import (
    AUTOMATIC,
    RAIN,
    SMOKE_DAY,
    add_building,
    add_room,
    add_window_room,
    call_entity_action,
    get_status,
    hold_reading,
)

PM25_SOURCES = {"co2": ["sensor.co2"], "pm25": ["sensor.pm25"]}


@pytest.fixture
def expected_lingering_timers():
    """Core's coordinators and its MQTT client keep polling."""
    return True


def get_fan(home):
    state = home.hass.states.get("fan.unit")
    return state.state, state.attributes.get("preset_mode"), state.attributes.get("percentage")


async def test_vallox_is_controlled_by_profile_and_keeps_commissioned_speeds(home):
    unit = await ValloxUnit().add_to(home)
    await add_room(home)
    assert get_fan(home) == ("on", "Boost", 80)
    assert home.get_room().spec.ventilator.levels == (0.3, 0.5, 0.8)
    await hold_reading(home, "sensor.co2", 900, steps=6)
    await call_entity_action(home, AUTOMATIC, "turn_off")
    await home.advance_time(1)
    assert get_fan(home) == ("on", "Home", 50)
    assert [value for name, value in unit.registers.items() if "SPEED" in name] == [30, 50, 80]
    assert not home.get_issue("ambiguous_modes_fan.unit")


@pytest.mark.parametrize("ending", ["switch", "dead_meter"])
async def test_vallox_is_switched_on_again_after_a_stop(home, ending):
    await ValloxUnit().add_to(home)
    await add_room(home, co2=450)
    assert get_fan(home)[0] == "off"
    if ending == "switch":
        await call_entity_action(home, AUTOMATIC, "turn_off")
    else:
        home.set_state("sensor.co2", "unavailable")
    await home.advance_time(11)
    await home.advance_time(1)
    assert get_fan(home) == ("on", "Home", 50)


async def test_vallox_boost_timer_is_not_a_manual_change(home):
    unit = await ValloxUnit().add_to(home)
    await add_room(home)
    await hold_reading(home, "sensor.co2", 1500, steps=6)
    unit.registers["A_CYC_BOOST_TIMER"] = 0
    await unit.coordinator.async_refresh()
    await hold_reading(home, "sensor.co2", 1500, steps=2)
    assert get_fan(home)[1] == "Boost"
    assert get_status(home) != "manual"


async def test_vallox_stop_is_retried_in_smoke(home):
    unit = await ValloxUnit().add_to(home)
    await add_room(home)
    unit.is_reachable = False
    await call_entity_action(home, SMOKE_DAY, "turn_on")
    assert home.get_issue("control_failed")
    unit.is_reachable = True
    for _ in range(2):
        await home.advance_time(1)
    assert get_fan(home)[0] == "off"
    assert not home.get_issue("control_failed")


async def test_duco_gets_lowest_speed_instead_of_stop_and_returns_to_auto(home):
    box = await DucoBox().add_to(home)
    await add_room(home)
    await call_entity_action(home, SMOKE_DAY, "turn_on")
    await hold_reading(home, "sensor.co2", 1500, steps=12)
    assert box.writes == [VentilationState.CNT3, VentilationState.CNT1]
    assert get_status(home) == "model"
    await call_entity_action(home, SMOKE_DAY, "turn_off")
    await call_entity_action(home, AUTOMATIC, "turn_off")
    assert box.state == VentilationState.AUTO


async def test_duco_write_budget_leaves_a_reserve_for_smoke(home):
    box = await DucoBox().add_to(home)
    await add_room(home, automatic=False)
    for index in range(61):
        await home.call_action("apply_ventilation", plan=("fan_67", "fan_100")[index % 2])
    assert (len(box.writes), box.state) == (40, VentilationState.CNT3)
    await call_entity_action(home, SMOKE_DAY, "turn_on")
    assert box.state == VentilationState.CNT1


async def test_duco_rate_limit_error_backs_off(home):
    box = await DucoBox().add_to(home)
    box.is_rate_limited = True
    await add_room(home)
    await hold_reading(home, "sensor.co2", 1500, steps=24)
    assert 5 <= len(box.writes) <= 14
    assert get_status(home) == "failing"


@pytest.mark.parametrize(("initial", "expected"), [("auto", "auto"), ("idle", "silent")])
async def test_xiaomi_idle_preset_is_not_a_speed(home, initial, expected):
    purifier = await XiaomiPurifier(initial).add_to(home)
    home.set_state("sensor.pm25", 200)
    await add_room(home, co2=500, role="purifier", sources=PM25_SOURCES)
    await hold_reading(home, "sensor.pm25", 200, steps=2)
    assert purifier.properties == {"power": "on", "mode": expected}
    await home.run_fix_flow("ambiguous_modes_fan.unit", {"speed_levels": ["Silent", "Favorite"]})
    await hold_reading(home, "sensor.pm25", 200, steps=1)
    assert purifier.properties["mode"] == "favorite"


async def test_xiaomi_swallowed_error_is_retried(home):
    purifier = await XiaomiPurifier("silent").add_to(home)
    purifier.is_reachable = False
    home.set_state("sensor.pm25", 2)
    await add_room(home, co2=500, role="purifier", sources=PM25_SOURCES)
    await home.advance_time(5)
    assert home.get_issue("control_failed")
    purifier.is_reachable = True
    await hold_reading(home, "sensor.pm25", 2, steps=2)
    assert purifier.properties["power"] == "off"
    assert not home.get_issue("control_failed")


@pytest.mark.parametrize(
    ("mode", "percentage", "expected"),
    [(MatterDevice.MODES.kLow, 25, ("on", "low", 25)), (MatterDevice.MODES.kAuto, 40, ("on", "auto", 55))],
)
async def test_matter_preset_and_percentage_are_restored(home, mode, percentage, expected):
    await MatterDevice(mode, percentage).add_to(home)
    await add_room(home)
    assert (get_fan(home), get_status(home)) == (("on", "high", 100), "hysteresis")
    await call_entity_action(home, AUTOMATIC, "turn_off")
    for _ in range(3):
        await home.advance_time(2)
    assert get_fan(home) == expected
    assert not home.get_issue("control_failed")


async def test_matter_speed_set_at_device_is_manual(home):
    device = await MatterDevice(MatterDevice.MODES.kLow, 25).add_to(home)
    await add_room(home)
    await hold_reading(home, "sensor.co2", 1500, steps=1)
    device.report(MatterDevice.MODES.kHigh, 75)
    await hold_reading(home, "sensor.co2", 1500)
    assert (get_fan(home), get_status(home)) == (("on", "high", 75), "manual")


@pytest.fixture
async def mqtt_fan(home, mqtt_mock_entry, tmp_path):
    (tmp_path / "configuration.yaml").touch()
    mqtt_mock = await mqtt_mock_entry()
    return await MqttFan().add_to(home, mqtt_mock, power="ON", percentage="40", preset="Auto")


@pytest.mark.parametrize("co2", [450, 1500])
async def test_mqtt_power_preset_and_percentage_are_restored(home, mqtt_fan, co2):
    await add_room(home, co2=co2)
    assert get_fan(home) == (("off", "Auto", 40) if co2 == 450 else ("on", "Auto", 100))
    await call_entity_action(home, SMOKE_DAY, "turn_on")
    await call_entity_action(home, AUTOMATIC, "turn_off")
    assert get_fan(home)[0] == "off"
    await call_entity_action(home, SMOKE_DAY, "turn_off")
    await home.advance_time(5)
    assert mqtt_fan.values == {"power": "ON", "percentage": "40", "preset": "Auto"}


async def test_mqtt_percentage_beside_preset_is_manual(home, mqtt_fan):
    await add_room(home)
    await hold_reading(home, "sensor.co2", 1500, steps=1)
    mqtt_fan.report(percentage="30")
    await hold_reading(home, "sensor.co2", 1500)
    assert (get_fan(home), get_status(home)) == (("on", "Auto", 30), "manual")


@pytest.fixture
async def velux(home, monkeypatch):
    await add_building(home)
    window = await VeluxWindow(monkeypatch).add_to(home)
    await add_window_room(home)
    assert window.commands == [100]
    return window


async def test_velux_in_unknown_state_is_closed_in_rain(home, velux):
    await velux.report(None)
    await hold_reading(home, "sensor.co2", 1500, steps=1)
    assert home.get_state("cover.skylight") == "unknown"
    home.set_state(RAIN, "on")
    await home.wait_until_idle()
    assert home.get_state("cover.skylight") == "closed"


async def test_velux_vent_position_counts_as_closed(home, velux):
    velux.is_reachable = False
    home.set_state(RAIN, "on")
    await home.wait_until_idle()
    assert home.get_issue("control_failed")
    await velux.report(7)
    await hold_reading(home, "sensor.co2", 1500, steps=6)
    assert (velux.commands, get_status(home, "window")) == ([100, 0], "model")
    assert not home.get_issue("control_failed")
