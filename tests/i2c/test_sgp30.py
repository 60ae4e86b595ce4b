"""The SGP30's humidity compensation, baseline and recovery from power losses."""

import pytest

from custom_components.unstuffy.hardware.i2c.drivers.bus import BusError
from custom_components.unstuffy.hardware.i2c.drivers.sgp30 import Sgp30
from tests.i2c.emulated_chips import EmulatedSgp30

HOUR = 3600


@pytest.fixture
def emulated(bus):
    return bus.plug(EmulatedSgp30)


@pytest.fixture
def stored_state(bus, emulated, run_chip):
    """A chip's state after twelve hours. The chip then loses power."""
    chip = Sgp30(bus.path)
    run_chip(chip, 30)
    bus.clock.sleep(11.9 * HOUR)
    run_chip(chip, 2)
    assert chip.state.baseline is None
    bus.clock.sleep(0.1 * HOUR)
    run_chip(chip, 2)
    emulated.power_on()
    return chip.state


def test_eco2_is_not_returned(bus, emulated, run_chip):
    assert run_chip(Sgp30(bus.path), 30)[-1] == {"voc": 87}


@pytest.mark.parametrize(("g_m3", "word"), [(15.5, 0x0F80), (0.0, 1), (300, 0xFFFF), (None, 0)])
def test_humidity_is_sent_in_fixed_point(bus, emulated, run_chip, g_m3, word):
    chip = Sgp30(bus.path)
    run_chip(chip, 3, absolute_humidity_g_m3=8)
    run_chip(chip, 3, absolute_humidity_g_m3=g_m3)
    assert emulated.humidity == word


def test_baseline_is_restored_and_saved_hourly(bus, emulated, run_chip, stored_state):
    chip = Sgp30(bus.path, stored_state)
    run_chip(chip, 30)
    assert emulated.restored == emulated.LEARNED
    assert chip.state == stored_state
    bus.clock.sleep(HOUR)
    run_chip(chip, 1)
    assert chip.state.baseline.saved_at > stored_state.baseline.saved_at + HOUR


def test_week_old_baseline_is_discarded(bus, emulated, run_chip, stored_state):
    bus.clock.sleep(7 * 24 * HOUR)
    run_chip(Sgp30(bus.path, stored_state), 2)
    assert emulated.restored is None


def test_baseline_of_another_chip_is_discarded(bus, emulated, run_chip, stored_state):
    emulated.serial_number += 1
    run_chip(Sgp30(bus.path, stored_state), 2)
    assert emulated.restored is None


def test_power_loss_is_distinguished_from_clean_air(bus, emulated, run_chip, stored_state):
    chip = Sgp30(bus.path, stored_state)
    emulated.eco2, emulated.tvoc = 400, 0
    assert run_chip(chip, 30)[-1] == {"voc": 0}
    emulated.power_on()
    with pytest.raises(BusError, match="lost power"):
        run_chip(chip, 1)
    run_chip(chip, 1)
    assert emulated.restored == emulated.LEARNED


@pytest.mark.parametrize(("ppb", "hours"), [(2500, 0), (20, 2)])
def test_power_loss_before_first_saved_baseline_is_detected(bus, emulated, run_chip, ppb, hours):
    chip, emulated.tvoc = Sgp30(bus.path), ppb
    run_chip(chip, 30)
    emulated.power_on()
    bus.clock.sleep(hours * HOUR)
    with pytest.raises(BusError, match="lost power"):
        run_chip(chip, 1)


@pytest.mark.parametrize("minutes", [1, 30, 59, 70])
@pytest.mark.parametrize("ppb", [3, 87])
def test_early_power_loss_reinitializes_without_reporting_zero(bus, emulated, run_chip, minutes, ppb):
    chip, emulated.tvoc = Sgp30(bus.path), ppb
    run_chip(chip, 30)
    bus.clock.sleep(60 * minutes)
    run_chip(chip, 1)
    emulated.power_on()
    assert {sample["voc"] for sample in run_chip(chip, 60, absolute_humidity_g_m3=8)} == {ppb}
    assert emulated.humidity == 8 * 256


def test_power_loss_during_warm_up_reinitializes(bus, emulated, run_chip):
    chip = Sgp30(bus.path)
    run_chip(chip, 5)
    emulated.power_on()
    assert run_chip(chip, 70)[-1] == {"voc": 87}


def test_chip_in_clean_air_still_acquires_baseline(bus, emulated, run_chip):
    chip, emulated.eco2, emulated.tvoc = Sgp30(bus.path), 400, 0
    samples = run_chip(chip, 2 * HOUR)
    assert len(samples) > 0.98 * 2 * HOUR
    assert emulated.received.count(bytes.fromhex("2003")) == 1 + 4
    assert emulated.running_seconds > 1.25 * HOUR
