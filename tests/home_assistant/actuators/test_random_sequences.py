"""Seeded sequences with the invariants of `test_state_machine.py`, run in Home Assistant."""

import contextlib
import random
from datetime import timedelta

import pytest
from homeassistant.core import callback
from homeassistant.exceptions import ServiceValidationError

from tests.home_assistant.actuators.equipment import (
    AUTOMATIC,
    RAIN,
    SMOKE_DAY,
    Fan,
    Window,
    add_building,
    add_test_entity,
    add_window_room,
    call_entity_action,
    cut_power,
    hold_reading,
)

STEP_COUNT = 40


@pytest.mark.parametrize("seed", range(4))
async def test_devices_are_safe_and_finally_restored(home, hass_storage, seed):  # noqa: C901
    rng, violations = random.Random(seed), []
    await add_building(home)
    fan, window = await add_test_entity(home, Fan(percentage=33)), await add_test_entity(home, Window())
    fans = [{"entity_id": "fan.unit", "role": "outdoor_air"}]
    await add_window_room(home, fans=fans, control={"fans": True, "windows": True})
    is_smoke = False

    @callback
    def check_command(event):
        is_intake_start = event.data["domain"] == "fan" and event.data["service"] != "turn_off"
        is_opening = event.data["domain"] == "cover" and event.data["service"] != "close_cover"
        if (is_smoke and is_intake_start) or (is_opening and (is_smoke or home.get_state(RAIN) != "off")):
            violations.append(event.data)

    home.hass.bus.async_listen("call_service", check_command)

    async def toggle_smoke():
        nonlocal is_smoke
        is_smoke = not is_smoke
        await call_entity_action(home, SMOKE_DAY, "turn_on" if is_smoke else "turn_off")

    async def set_rain():
        home.set_state(RAIN, rng.choice(["off", "off", "on", "unavailable"]))

    async def set_fault():
        rng.choice([fan, window]).fault = rng.choice([None, "error", "lost"])

    async def set_availability():
        rng.choice([fan, window]).set_available(rng.random() < 0.6)

    async def feed_co2():
        await hold_reading(home, "sensor.co2", rng.choice([500, 1500]), steps=2)

    async def apply_plan():
        with contextlib.suppress(ServiceValidationError):
            await home.call_action("apply_ventilation", plan=rng.choice(["fan_67", "window_10"]))

    async def toggle_automatic():
        await call_entity_action(home, AUTOMATIC, "toggle")

    async def restart():
        downtime = timedelta(minutes=rng.choice([1, 60, -10]))
        await (
            home.reload() if rng.random() < 0.5 else cut_power(home, hass_storage, [fan, window], downtime)
        )

    events = [
        toggle_smoke,
        set_rain,
        set_fault,
        set_availability,
        feed_co2,
        apply_plan,
        toggle_automatic,
        restart,
    ]
    for _ in range(STEP_COUNT):
        await rng.choice(events)()
        await home.wait_until_idle()

    if is_smoke:
        await toggle_smoke()
    await call_entity_action(home, AUTOMATIC, "turn_off")
    for device in (fan, window):
        device.fault = None
        device.set_available(True)
    await hold_reading(home, "sensor.co2", 600, steps=12)
    assert violations == []
    assert (fan.percentage, window.is_closed) == (33, True)
    assert not home.get_issue("control_failed")
