"""The emulators and drivers, compared with the datasheets' frames and with third-party drivers."""

from types import SimpleNamespace

import pytest
import sgp30 as pimoroni
from sensirion_driver_adapters.i2c_adapter.i2c_channel import I2cChannel
from sensirion_i2c_driver import CrcCalculator, I2cConnection, LinuxI2cTransceiver
from sensirion_i2c_scd4x.device import Scd4xDevice
from sensirion_i2c_scd30.device import Scd30Device
from sensirion_i2c_sps30.commands import OutputFormat
from sensirion_i2c_sps30.device import Sps30Device

from custom_components.unstuffy.hardware.i2c.drivers.chip import ChipState, VocBaseline
from custom_components.unstuffy.hardware.i2c.drivers.scd4x import Scd4x
from custom_components.unstuffy.hardware.i2c.drivers.scd30 import Scd30
from custom_components.unstuffy.hardware.i2c.drivers.sgp30 import Sgp30
from custom_components.unstuffy.hardware.i2c.drivers.sps30 import Sps30
from tests.i2c.emulated_bus import NackError, compute_crc
from tests.i2c.emulated_chips import EmulatedScd4x, EmulatedScd30, EmulatedSgp30, EmulatedSps30


def create_channel(bus, emulated):
    connection = I2cConnection(LinuxI2cTransceiver(bus.path))
    return I2cChannel(connection, emulated.ADDRESS, CrcCalculator(8, 0x31, 0xFF))


def test_checksum_matches_datasheet():
    assert compute_crc(bytes.fromhex("BEEF")) == 0x92


@pytest.mark.parametrize(
    ("emulator", "driver", "command", "frame", "expected"),
    [
        (EmulatedScd30, Scd30, "0300", "43DBCB8C2E8F41D970E7FFF54243BF3A1B74", (439.095, 27.238, 48.807)),
        (EmulatedScd4x, Scd4x, "EC05", "01F4336667A25EB93C", (500, 25.003, 37.002)),
    ],
)
def test_datasheet_frames_are_decoded(bus, run_chip, emulator, driver, command, frame, expected):
    emulated = bus.plug(emulator)
    read = emulated.read
    emulated.read = lambda n: (
        bytes.fromhex(frame) if emulated.received[-1] == bytes.fromhex(command) else read(n)
    )
    sample = run_chip(driver(bus.path), 80)[-1]
    assert (sample["co2"], sample["temperature"], sample["humidity"]) == pytest.approx(expected, abs=1e-3)


def test_sps30_start_frame_matches_datasheet(bus, run_chip):
    emulated = bus.plug(EmulatedSps30)
    run_chip(Sps30(bus.path), 5)
    assert emulated.received[-1] == bytes.fromhex("00100300AC")


@pytest.mark.parametrize(
    ("frames", "violation"),
    [
        (["E00003F500"], "wrong CRC"),
        (["3F86", "3682"], "addressed while busy"),
        (["21B1", "3682"], "3682 while measuring"),
        (["3615"], "unknown command 3615"),
    ],
)
def test_emulators_reject_protocol_violations(bus, frames, violation):
    emulated = EmulatedScd4x(bus.clock)
    for frame in frames[:-1]:
        emulated.write(bytes.fromhex(frame))
    with pytest.raises(NackError):
        emulated.write(bytes.fromhex(frames[-1]))
    assert emulated.violations == [violation]


def test_scd30_matches_sensirion_driver(bus, run_chip):
    emulated = bus.plug(EmulatedScd30)
    chip = Scd30(bus.path, ChipState(self_calibration=True))
    sample = run_chip(chip, 60)[-1]
    reference = Scd30Device(create_channel(bus, emulated))
    assert reference.blocking_read_measurement_data() == tuple(sample.values()) == (612, 21.5, 45)
    assert reference.read_firmware_version() == chip.info.firmware
    assert reference.get_auto_calibration_status() == 1


def test_scd4x_matches_sensirion_driver(bus, run_chip):
    emulated = bus.plug(EmulatedScd4x)
    chip = Scd4x(bus.path, ChipState(self_calibration=False))
    sample = run_chip(chip, 80, pressure_hpa=955)[-1]
    reference = Scd4xDevice(create_channel(bus, emulated))
    assert [signal.value for signal in reference.read_measurement()] == pytest.approx(list(sample.values()))
    assert reference.get_ambient_pressure_raw() == 955
    reference.stop_periodic_measurement()
    assert reference.get_serial_number() == int(chip.info.serial, 16)
    assert reference.get_automatic_self_calibration_enabled() == 0


@pytest.mark.parametrize(("emulator", "driver"), [(EmulatedScd30, Scd30), (EmulatedScd4x, Scd4x)])
def test_calibration_frames_match_sensirion_drivers(bus, run_chip, emulator, driver):
    emulated = bus.plug(emulator)
    chip = driver(bus.path)
    run_chip(chip, 200)
    chip.calibrate(430)
    run_chip(chip, 200)
    sent = list(emulated.received)
    if driver is Scd30:
        Scd30Device(create_channel(bus, emulated)).force_recalibration(430)
    else:
        reference = Scd4xDevice(create_channel(bus, emulated))
        reference.stop_periodic_measurement()
        reference.perform_forced_recalibration(430)
    assert sent.count(emulated.received[-1]) == 1


def test_sps30_matches_sensirion_driver(bus, run_chip):
    emulated = bus.plug(EmulatedSps30)
    reference = Sps30Device(create_channel(bus, emulated))
    reference.start_measurement(OutputFormat.OUTPUT_FORMAT_FLOAT)
    bus.clock.sleep(30)
    values = reference.read_measurement_values_float()
    chip = Sps30(bus.path)
    sample = run_chip(chip, 60)[-1]
    assert tuple(sample.values()) == values
    assert (sample["pm1"], sample["pm25"], sample["pm10"]) == (4.25, 7.5, 11.75)
    assert reference.read_serial_number().rstrip("\0") == chip.info.serial


def test_sgp30_matches_pimoroni_driver(bus, run_chip, monkeypatch):
    emulated = bus.plug(EmulatedSgp30)
    chip = Sgp30(bus.path, ChipState(baseline=VocBaseline("00000123B5F2", 11, 22, bus.clock.time())))
    sample = run_chip(chip, 30)[-1]

    def transfer(message):
        if message.buf:
            emulated.write(bytes(message.buf))
        else:
            message.buf = emulated.read(message.len)

    messages = SimpleNamespace(
        write=lambda _, data: SimpleNamespace(buf=data), read=lambda _, n: SimpleNamespace(buf=None, len=n)
    )
    monkeypatch.setattr(pimoroni, "time", bus.clock)
    reference = pimoroni.SGP30(SimpleNamespace(i2c_rdwr=transfer, close=lambda: None), messages)
    assert reference.get_air_quality().total_voc == sample["voc"] == 87
    assert "".join(f"{word:04X}" for word in reference.command("get_serial_id")) == chip.info.serial
    baseline = reference.get_baseline()
    assert (baseline.equivalent_co2, baseline.total_voc) == (11, 22)
    reference.set_baseline(11, 22)
    assert emulated.received.count(emulated.received[-1]) == 2
