"""Home Assistant and `replay` drive the same room, so they must agree."""

from datetime import UTC, timedelta

import numpy as np
import pytest
from pytest_homeassistant_custom_component.components.recorder.common import async_wait_recording_done

from simulation.air import SimulatedAir
from simulation.environment import OccupancySchedule, OutdoorConditions
from tests.home_assistant.helpers import START
from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomConfig, RoomType
from unstuffy.physics.airflows import AirChangeRates
from unstuffy.physics.positions import ActuatorPositions
from unstuffy.pipeline.room import Room
from unstuffy.timeseries.recording import Recording

SPEC = RoomConfig.from_defaults(RoomType.OFFICE, frozenset({Quantity.CO2}))


def simulate_co2(interval_minutes, hours):
    """Simulate an office's CO₂ in steps of 10 ppm, so that values repeat."""
    air, routine = (
        SimulatedAir(SPEC, AirChangeRates.from_defaults(SPEC), seed=1),
        OccupancySchedule(SPEC.type, seed=1),
    )
    readings = {}
    for minute in range(60 * hours + 1):
        time = START + timedelta(minutes=minute)
        air.advance(1 / 60, routine.get_occupants(time), ActuatorPositions(), OutdoorConditions())
        if minute % interval_minutes == 0:
            readings[time] = round(air.read_sensors()[Quantity.CO2], -1)
    return readings


def replay_forecasts(co2):
    room = Room(SPEC)
    times = np.array([time.timestamp() for time in co2])
    recording = Recording(times, {Quantity.CO2: np.array(list(co2.values()), float)}, UTC)
    return {frame.time: room.step(frame).forecast for frame in recording.iter_frames()}


def assert_forecasts_equal(forecast, expected):
    for curve in ("median", "low", "high"):
        np.testing.assert_allclose(getattr(forecast, curve), getattr(expected, curve), rtol=1e-6)


@pytest.mark.parametrize(("interval", "only_changes"), [(1, False), (1, True), (15, False)])
async def test_live_forecasts_equal_replay(home, interval, only_changes):
    co2 = simulate_co2(interval, hours=10)
    expected = replay_forecasts(co2)
    home.set_state("sensor.co2", co2[START])
    room = await home.add_room()

    for minute in range(1, 601):
        home.freezer.move_to(time := START + timedelta(minutes=minute))
        if time in co2 and not (only_changes and str(co2[time]) == home.get_state("sensor.co2")):
            home.set_state("sensor.co2", co2[time])
        if time in expected:
            await home.wait_until_idle()
            await home.advance_time(0, 2)
            assert_forecasts_equal(room.data.forecast, expected[time])


async def test_recorder_catch_up_equals_replay(with_recorder, home):
    co2 = simulate_co2(15, hours=30)
    for time, value in co2.items():
        home.freezer.move_to(time)
        home.set_state("sensor.co2", value)
    await async_wait_recording_done(home.hass)
    home.freezer.tick(timedelta(minutes=1))

    room = await home.add_room()

    assert_forecasts_equal(room.data.forecast, replay_forecasts(co2)[time])
