"""Chip discovery, and the handling of bus errors in all drivers."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from custom_components.unstuffy.hardware.i2c.drivers.bus import BusError, BusErrorCode, list_buses
from custom_components.unstuffy.hardware.i2c.drivers.chip import AmbientConditions
from custom_components.unstuffy.hardware.i2c.drivers.models import MODELS, find_chips
from tests.i2c.emulated_chips import EmulatedScd4x, EmulatedScd30, EmulatedSgp30, EmulatedSps30

CHIPS = {
    "SCD30": (EmulatedScd30, "co2", 612),
    "SCD4x": (EmulatedScd4x, "co2", 612),
    "SPS30": (EmulatedSps30, "pm25", 7.5),
    "SGP30": (EmulatedSgp30, "voc", 87),
}


@pytest.fixture(params=CHIPS)
def chip_setup(request, bus, run_chip):
    """An emulated chip, its driver, and a check that polling returns only correct values."""
    emulator, key, value = CHIPS[request.param]
    chip = MODELS[request.param](bus.path)
    return (
        bus.plug(emulator),
        chip,
        lambda seconds: {sample[key] for sample in run_chip(chip, seconds)} == {value},
    )


def test_buses_are_listed_in_numerical_order(bus, tmp_path):
    for name in ("i2c-10", "i2c-2", "ttyS0"):
        (tmp_path / name).touch()
    assert list(list_buses().items()) == [
        (bus.path, "bcm2835 (i2c@7e804000)"),
        (str(tmp_path / "i2c-2"), ""),
        (str(tmp_path / "i2c-10"), ""),
    ]


def test_discovery_probes_only_chip_addresses(bus):
    assert find_chips(bus.path) == []
    for emulator, *_ in CHIPS.values():
        bus.plug(emulator)
    assert find_chips(bus.path) == list(CHIPS)
    assert bus.addressed == {0x58, 0x61, 0x62, 0x69}


def test_discovery_rejects_other_products(bus):
    bus.plug(EmulatedSps30).product = b"SEN55\0\0\0"
    bus.plug(EmulatedSgp30).feature_set = 0x1006
    bus.plug(EmulatedScd30).read = lambda length: b"\xff" * length
    assert find_chips(bus.path) == []


def test_discovery_skips_known_chips(bus):
    emulated = bus.plug(EmulatedScd4x)
    assert find_chips(bus.path, known=["SCD4x"]) == ["SCD4x"]
    assert emulated.received == []


def test_no_permission_and_no_bus_have_distinct_codes(bus):
    bus.permitted = False
    with pytest.raises(BusError) as error:
        find_chips(bus.path)
    assert error.value.code is BusErrorCode.NO_PERMISSION
    bus.file.unlink()
    with pytest.raises(BusError) as error:
        find_chips(bus.path)
    assert error.value.code is BusErrorCode.NO_BUS


def test_warm_up_values_are_discarded(chip_setup):
    _, _, has_correct_readings = chip_setup
    assert has_correct_readings(90)


def test_running_chip_is_restarted_after_crash(bus, chip_setup, run_chip):
    _, chip, has_correct_readings = chip_setup
    run_chip(type(chip)(bus.path), 10)
    assert has_correct_readings(90)


def test_clock_stretching_is_retried(bus, chip_setup):
    emulated, chip, has_correct_readings = chip_setup
    assert has_correct_readings(90)
    emulated.clock_stretch_end = bus.clock.time() + 0.15
    assert chip.poll(AmbientConditions())


def test_bit_errors_change_no_value_and_restart_no_chip(chip_setup):
    emulated, _, has_correct_readings = chip_setup
    assert has_correct_readings(90)
    started_at, read = emulated.started_at, emulated.read

    @settings(derandomize=True, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck))
    @given(bit=st.integers(0, 479), intact_count=st.integers(0, 2), corrupt_count=st.integers(1, 3))
    def check(bit, intact_count, corrupt_count):
        plan = [0] * intact_count + [1] * corrupt_count

        def read_with_errors(length):
            emulated.corrupt_bit, emulated.corrupt_read_count = bit, plan.pop(0) if plan else 0
            return read(length)

        emulated.read = read_with_errors
        assert has_correct_readings(30)
        assert emulated.started_at == started_at

    check()


def test_unplugged_chip_raises_and_recovers(chip_setup):
    emulated, chip, has_correct_readings = chip_setup
    assert has_correct_readings(90)
    emulated.plugged = False
    for _ in range(2):
        with pytest.raises(BusError) as error:
            chip.poll(AmbientConditions())
        assert error.value.code is BusErrorCode.NO_CHIP
    emulated.plugged = True
    emulated.power_on()
    assert has_correct_readings(90)


@pytest.mark.parametrize("model", ["SCD4x", "SPS30"])
def test_power_loss_between_polls_is_detected(bus, run_chip, model):
    emulated, chip = bus.plug(CHIPS[model][0]), MODELS[model](bus.path)
    run_chip(chip, 90)
    emulated.power_on()
    with pytest.raises(BusError, match="stopped measuring"):
        run_chip(chip, 60)
    assert run_chip(chip, 90)


def test_stop_ends_measurement_and_ignores_bus_errors(chip_setup):
    emulated, chip, has_correct_readings = chip_setup
    assert has_correct_readings(90)
    chip.stop()
    assert emulated.started_at is None or chip.model == "SGP30"
    assert has_correct_readings(90)
    emulated.plugged = False
    chip.stop()
    assert not chip.is_running


def test_concurrent_transfers_do_not_overlap(bus):
    for emulator, *_ in CHIPS.values():
        bus.plug(emulator)
    bus.on_transfer = lambda: time.sleep(0.001)
    chips = [model(bus.path) for model in MODELS.values()]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda chip: chip.poll(AmbientConditions()), chips * 4))
    assert len(bus.threads) > 1
    assert bus.collisions == 0
