from datetime import datetime, timedelta

import numpy as np
import pytest

from simulation.air import Imperfections, SimulatedAir
from simulation.environment import Climate, OccupancySchedule, OutdoorConditions
from unstuffy.core.room_config import RoomConfig, RoomType
from unstuffy.physics.airflows import AirChangeRates
from unstuffy.physics.positions import ActuatorPositions

SPEC = RoomConfig.from_defaults()
MONDAY = datetime(2030, 1, 7)


def simulate_air(minutes, people=2, setting=None, imperfections=None):
    air = SimulatedAir(SPEC, AirChangeRates.from_defaults(SPEC), 0, imperfections)
    for _ in range(minutes):
        air.advance(1 / 60, people, setting or ActuatorPositions(), OutdoorConditions(temperature=0))
    return air


def test_ideal_room_matches_closed_form_solution():
    ideal = Imperfections(stagnant_fraction=0, sensor_lag_minutes=0, co2_noise_ppm=0, co2_offset_ppm=-30)
    steady_state_excess = 2 * SPEC.co2_per_person_m3h * 1e6 / (0.5 * SPEC.volume_m3)
    expected = 400 + steady_state_excess * (1 - np.exp(-1))
    assert simulate_air(120, imperfections=ideal).read_sensors()["co2"] == pytest.approx(expected, abs=1)


def test_incomplete_mixing_preserves_steady_state():
    steady_state_excess = 2 * SPEC.co2_per_person_m3h * 1e6 / (0.5 * SPEC.volume_m3)
    assert simulate_air(1200).co2 == pytest.approx(430 + steady_state_excess, rel=0.005)


def test_airing_in_winter_lowers_co2_temperature_and_humidity():
    closed, aired = simulate_air(30), simulate_air(30, setting=ActuatorPositions(window=1))
    assert aired.co2 < closed.co2
    assert aired.temperature < closed.temperature - 2
    assert aired.absolute_humidity < closed.absolute_humidity


def test_occupancy_follows_room_type_schedule():
    def get_mean_occupants(room_type, day, hour):
        time = MONDAY + timedelta(days=day, hours=hour)
        return np.mean([OccupancySchedule(room_type, seed).get_occupants(time) for seed in range(20)])

    assert (
        get_mean_occupants(RoomType.BEDROOM, 0, 3) > 1.3 > 0.2 > get_mean_occupants(RoomType.BEDROOM, 0, 11)
    )
    assert get_mean_occupants(RoomType.CLASSROOM, 0, 10.5) > 10
    assert get_mean_occupants(RoomType.CLASSROOM, 6, 10.5) == 0


def test_climate_is_seasonal_and_deterministic():
    winter, summer = (Climate(1).get_conditions(MONDAY + timedelta(days=days)) for days in (10, 190))
    assert summer.temperature > winter.temperature + 8
    assert Climate(1).get_conditions(MONDAY) == Climate(1).get_conditions(MONDAY)
