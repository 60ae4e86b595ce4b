"""The physics, against published values and closed forms."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomConfig, calculate_co2_generation
from unstuffy.physics.airflows import AirChangeRates
from unstuffy.physics.mass_balance import MassBalanceRates, integrate_concentration, step_concentration
from unstuffy.physics.positions import TILTED, ActuatorPositions, Weather
from unstuffy.physics.psychrometrics import calculate_absolute_humidity, calculate_relative_humidity


def test_co2_matches_caimira_reference():
    loss, gain = MassBalanceRates(0.25).get_gas_terms(440.44, source=5 * 0.51 * 0.042 * 1e6 / 200)
    assert integrate_concentration(440.44, np.full(4, loss), gain, 1.0) == pytest.approx(
        [914.2487, 1283.2513, 1570.6308, 1794.4422], abs=1e-3
    )


def test_sealed_room_rises_linearly():
    assert step_concentration(400, 0, 300, 2) == 1000
    assert integrate_concentration(400, np.zeros(2), 300, 1.0) == pytest.approx([700, 1000])


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(st.floats(0, 3000), st.floats(0, 1e5)), min_size=1, max_size=40), st.floats(0, 5000)
)
def test_integration_equals_repeated_steps(steps, concentration):
    integrated = integrate_concentration(concentration, *np.transpose(steps), 1 / 12)
    for (loss, gain), actual in zip(steps, integrated, strict=True):
        concentration = step_concentration(concentration, loss, gain, 1 / 12)
        assert actual == pytest.approx(concentration, rel=1e-6, abs=1e-6)


def test_steady_state_is_mean_of_inflows():
    loss, gain = MassBalanceRates(0.5, window=1, door=0.5).get_gas_terms(420, corridor=820)
    assert gain / loss == pytest.approx(520)


def test_particle_steady_state_matches_closed_form():
    flows = MassBalanceRates(
        0.5, ventilator=2, purifier=3, penetration=0.8, filter_efficiency=0.9, deposition=0.5
    )
    loss, gain = flows.get_particle_terms(100)
    assert loss == 6
    assert gain / loss == pytest.approx(10)


def test_window_flow_matches_reference_values():
    assert Weather(15, 3).calculate_window_flow(0.5) == pytest.approx(226, abs=0.5)
    assert Weather(0, 10).calculate_window_flow(0.5) == pytest.approx(900 * math.sqrt(0.1))
    assert Weather.from_values({}).window_drive == 1
    assert Weather.from_values({"temperature": 20, "outdoor_temperature": -20}).window_drive == pytest.approx(
        2
    )


def test_each_opening_adds_its_rate():
    rates = AirChangeRates.from_defaults(
        RoomConfig.from_defaults(measured_quantities=frozenset({Quantity.FAN}))
    )

    def get_added_rate(**positions):
        return (
            rates.get_mass_balance_rates(ActuatorPositions(**positions), Weather()).air_changes
            - rates.closed.value
        )

    assert get_added_rate(window=TILTED) == pytest.approx(rates.tilted.value)
    assert get_added_rate(fan=2 / 3) == pytest.approx(rates.fan[1].value)
    assert get_added_rate(window=1, door=1) == pytest.approx(
        rates.window.value + rates.door.value + rates.cross.value
    )


def test_humidity_and_co2_generation_match_tables():
    assert calculate_absolute_humidity(20, 100) == pytest.approx(17.3, abs=0.1)
    assert calculate_relative_humidity(20, calculate_absolute_humidity(0, 100)) == pytest.approx(28, abs=0.5)
    # Persily and de Jonge: a man of 21 to 29 at 1.2 met gives 0.0048 L/s at 0 °C.
    assert calculate_co2_generation(8.24, 1.2) / 3.6 / 1.073 == pytest.approx(0.0048, abs=5e-5)
