"""Pressure compensation and calibration of the SCD30 and SCD4x."""

import pytest

from custom_components.unstuffy.engine.core.errors import UnstuffyError
from custom_components.unstuffy.hardware.i2c.drivers.scd4x import Scd4x
from custom_components.unstuffy.hardware.i2c.drivers.scd30 import Scd30
from tests.i2c.emulated_chips import EmulatedScd4x, EmulatedScd30


@pytest.fixture(params=[(EmulatedScd30, Scd30), (EmulatedScd4x, Scd4x)], ids=["SCD30", "SCD4x"])
def pair(request, bus):
    emulator, driver = request.param
    return bus.plug(emulator), driver(bus.path)


def test_pressure_is_updated_in_steps_and_clamped(pair, run_chip):
    emulated, chip = pair
    for pressure, expected in [(950, 950), (951.9, 950), (946, 946), (600, 700)]:
        run_chip(chip, 10, pressure_hpa=pressure)
        assert emulated.pressure == expected


def test_scd30_flash_is_written_only_on_change(bus, run_chip):
    emulated = bus.plug(EmulatedScd30)
    emulated.interval = 60
    run_chip(Scd30(bus.path), 600)
    assert (emulated.interval, emulated.flash_writes) == (2, 2)


def test_self_calibration_is_unchanged_until_set_and_survives_power_loss(bus, pair, run_chip):
    emulated, chip = pair
    factory = emulated.self_calibration
    run_chip(chip, 10)
    assert chip.self_calibration == emulated.self_calibration == factory
    chip.set_self_calibration(not factory)
    assert chip.self_calibration == emulated.self_calibration != factory
    emulated.power_on()
    assert run_chip(type(chip)(bus.path, chip.state), 90)
    assert emulated.self_calibration != factory


def test_forced_calibration_corrects_readings(pair, run_chip):
    _, chip = pair
    run_chip(chip, 200)
    assert chip.calibrate(430) == 430 - 612
    assert {sample["co2"] for sample in run_chip(chip, 90)} == {430}
    with pytest.raises(UnstuffyError, match="three minutes before"):
        chip.calibrate(450)


def test_forced_calibration_checks_preconditions(pair, run_chip):
    emulated, chip = pair
    with pytest.raises(UnstuffyError, match="does not answer"):
        chip.calibrate(430)
    run_chip(chip, 100)
    with pytest.raises(UnstuffyError, match="three minutes before"):
        chip.calibrate(430)
    emulated.co2 = 900
    run_chip(chip, 100)
    with pytest.raises(UnstuffyError, match="between 612 and 900 ppm"):
        chip.calibrate(430)
    with pytest.raises(UnstuffyError, match="between 400 and 2000"):
        chip.calibrate(399)
    assert emulated.offset == 0


def test_scd4x_keeps_measuring_after_refused_calibration(bus, run_chip):
    bus.plug(EmulatedScd4x).refuses_calibration = True
    chip = Scd4x(bus.path)
    run_chip(chip, 200)
    with pytest.raises(UnstuffyError, match="refused"):
        chip.calibrate(430)
    assert run_chip(chip, 90)[-1]["co2"] == 612


@pytest.mark.parametrize("co2", [0, 65535, float("nan")])
def test_impossible_readings_are_dropped(bus, run_chip, co2):
    emulated, chip = bus.plug(EmulatedScd30), Scd30(bus.path)
    run_chip(chip, 60)
    emulated.co2 = co2
    assert run_chip(chip, 20) == []
