"""The SPS30's fan and status."""

import pytest

from custom_components.unstuffy.hardware.i2c.drivers.sps30 import Sps30
from tests.i2c.emulated_chips import EmulatedSps30


def test_values_are_discarded_during_fan_cleaning(bus, run_chip):
    emulated, chip = bus.plug(EmulatedSps30), Sps30(bus.path)
    run_chip(chip, 60)
    chip.clean_fan()
    assert {sample["pm25"] for sample in run_chip(chip, 60)} == {7.5}
    assert emulated.cleanings == 1


@pytest.mark.parametrize(("days", "cleanings"), [(6, 0), (8, 1), (-1096, 1)])
def test_fan_is_cleaned_weekly_across_restarts_and_clock_corrections(bus, run_chip, days, cleanings):
    emulated, chip = bus.plug(EmulatedSps30), Sps30(bus.path)
    run_chip(chip, 10)
    bus.clock.sleep(days * 86_400)
    emulated.power_on()
    assert {sample["pm25"] for sample in run_chip(Sps30(bus.path, chip.state), 120)} == {7.5}
    assert emulated.cleanings == cleanings


@pytest.mark.parametrize(
    ("bit", "status", "has_samples"),
    [(4, "fan_failure", False), (5, "laser_failure", False), (21, "fan_speed", True)],
)
def test_failure_suppresses_values_until_it_ends(bus, run_chip, bit, status, has_samples):
    emulated, chip = bus.plug(EmulatedSps30), Sps30(bus.path)
    emulated.faults = 1 << bit
    assert bool(run_chip(chip, 120)) is has_samples
    assert chip.status == status
    emulated.faults = 0
    assert run_chip(chip, 10)
    assert chip.status == "ok"


def test_status_is_not_read_from_old_firmware(bus, run_chip):
    bus.plug(EmulatedSps30).version = (2, 1)
    chip = Sps30(bus.path)
    assert run_chip(chip, 60)
    assert chip.status is None
