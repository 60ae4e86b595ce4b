"""Forgotten tests, and results whose equipment changes afterwards."""

import math
import random

import pytest

PURIFIER = {"entity_id": "fan.old", "role": "purifier", "flow_m3h": 400}
VOLUME = 70


@pytest.mark.parametrize(("airing_hour", "is_adopted"), [(22, True), (0.2, False)])
async def test_forgotten_test_does_not_adopt_airing_as_leakage(home, airing_hour, is_adopted):
    rng, excess = random.Random(1), 1000
    home.set_state("sensor.co2", 430 + excess)
    await home.add_room(type="bedroom")
    await home.call_action("start_test", scenario="closed")
    for step in range(24 * 6 + 2):
        await home.advance_time(10)
        excess *= math.exp(-(6 if airing_hour <= step / 6 < airing_hour + 1 else 0.15) / 6)
        # The room is occupied at night.
        excess += 100 * (13 <= step / 6 < airing_hour)
        home.set_state("sensor.co2", round(430 + excess + rng.gauss(0, 5)))
        if step == 40:
            await home.reload()
    assert home.get_state("sensor.study_ventilation_test") == "idle"
    assert bool(home.get_room().persistent_data["calibration"]["results"]) == is_adopted
    assert home.get_room().data.estimate.airflows.closed.value < (0.2 if is_adopted else 1)


async def feed_pm25_decay(home, cadr, minutes, interval_minutes):
    rng = random.Random(minutes)
    for minute in range(0, minutes, interval_minutes):
        pm25 = 150 * math.exp(-(0.6 + cadr / VOLUME) * minute / 60)
        home.set_state("sensor.pm25", round(1 + pm25 + rng.gauss(0, 0.2), 1))
        await home.advance_time(interval_minutes)


async def run_purifier_test(home, cadr):
    home.set_state("sensor.pm25", 151)
    await home.call_action("start_test", scenario="purifier")
    await feed_pm25_decay(home, cadr, 60, interval_minutes=1)
    await home.call_action("finish_test")
    await home.advance_time(6)


def get_learned_cadr(home):
    return home.get_room().data.estimate.airflows.purifier.value * VOLUME


@pytest.fixture
async def purifier_home(home):
    home.set_state("sensor.pm25", 3)
    home.set_state("fan.old", "on")
    await home.add_room(volume=VOLUME, sources={"pm25": ["sensor.pm25"]}, fans=[PURIFIER])
    await run_purifier_test(home, 400)
    return home


@pytest.mark.parametrize(("entity_id", "cadr"), [("fan.new", 100), ("fan.old", 400)])
async def test_result_is_discarded_only_if_purifier_is_replaced(purifier_home, entity_id, cadr):
    purifier_home.set_state(entity_id, "on")
    purifier_home.get_room().async_update_config(fans=[PURIFIER | {"entity_id": entity_id, "flow_m3h": 100}])
    await purifier_home.wait_until_idle()
    await purifier_home.advance_time(6)
    assert get_learned_cadr(purifier_home) == pytest.approx(cadr, rel=0.2)


async def test_degraded_purifier_stays_degraded_after_test_and_rejection(purifier_home):
    for _ in range(5):
        await feed_pm25_decay(purifier_home, 100, 360, interval_minutes=5)
    await run_purifier_test(purifier_home, 100)
    assert purifier_home.get_room().data.estimate.degraded_equipment == {"purifier"}
    await purifier_home.call_action("reject_test")
    await purifier_home.advance_time(6)
    assert get_learned_cadr(purifier_home) < 150
    await run_purifier_test(purifier_home, 400)
    assert not purifier_home.get_room().data.estimate.degraded_equipment
