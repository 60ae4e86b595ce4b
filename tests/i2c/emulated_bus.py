"""An I²C bus emulated at Linux's system calls, with a clock that `sleep` advances."""

import errno
import fcntl
import os
import struct
import threading
from types import SimpleNamespace

PACKAGE = "custom_components.unstuffy.hardware.i2c.drivers"
DESCRIPTOR = -7
I2C_SLAVE = 0x0703


def compute_crc(word):
    """Use polynomial division, which is independent of the drivers' shift register."""
    remainder = (int.from_bytes(word) ^ 0xFF00) << 8
    for bit in range(23, 7, -1):
        if remainder >> bit & 1:
            remainder ^= 0x131 << (bit - 8)
    return remainder


def add_crcs(data):
    return b"".join(data[i : i + 2] + bytes([compute_crc(data[i : i + 2])]) for i in range(0, len(data), 2))


class Clock:
    def __init__(self, base=lambda: 1_800_000_000.0):
        self._base = base
        self._slept = 0.0

    def time(self):
        return self._base() + self._slept

    monotonic = time

    def sleep(self, seconds):
        self._slept += seconds


class NackError(OSError):
    def __init__(self):
        super().__init__(errno.EREMOTEIO, "Remote I/O error")


class EmulatedChip:
    """Rejects what its datasheet forbids, and records it in `violations`.

    COMMANDS maps (code, number of arguments) to (method, seconds for which the chip is busy).
    """

    def __init__(self, clock):
        self.clock = clock
        self.violations = []
        self.received = []
        self.plugged = True
        self.corrupt_read_count = 0
        self.corrupt_bit = 0
        self.clock_stretch_end = 0
        self.power_on()

    def power_on(self):
        self._busy_until = 0
        self._response = None
        self.started_at = None
        self._read_count = 0

    def write(self, data):
        self._check_ack()
        self.received.append(data)
        words = [data[i : i + 2] for i in range(2, len(data), 3)]
        self.require(add_crcs(b"".join(words)) == data[2:], "wrong CRC")
        key = (int.from_bytes(data[:2]), len(words))
        self.require(key in self.COMMANDS, f"unknown command {data.hex()}")
        method, seconds = self.COMMANDS[key]
        self._response = getattr(self, method)(*map(int.from_bytes, words))
        self._busy_until = self.clock.time() + seconds

    def read(self, length):
        self._check_ack()
        if self._response is None:
            raise NackError
        response, self._response = bytearray(add_crcs(self._response)), None
        self.require(length <= len(response), "read beyond the response")
        if self.corrupt_read_count:
            self.corrupt_read_count -= 1
            response[self.corrupt_bit // 8 % length] ^= 1 << self.corrupt_bit % 8
        return bytes(response[:length])

    def require(self, condition, violation):
        if not condition:
            self.violations.append(violation)
            raise NackError

    @property
    def running_seconds(self):
        return 0 if self.started_at is None else self.clock.time() - self.started_at

    def start(self):
        self.started_at, self._read_count = self.clock.time(), 0

    def stop(self):
        self.started_at, self._read_count = None, 0

    def has_data(self):
        return self.running_seconds // self.interval > self._read_count

    def consume_data(self):
        """Empty the buffer, and return whether it had data."""
        had_data, self._read_count = self.has_data(), self.running_seconds // self.interval
        return had_data

    def _check_ack(self):
        if not self.plugged:
            raise NackError
        if self.clock.time() < self.clock_stretch_end:
            raise TimeoutError(errno.ETIMEDOUT, "Connection timed out")
        self.require(self.clock.time() >= self._busy_until - 1e-5, "addressed while busy")


def pack_words(*values):
    return struct.pack(f">{len(values)}H", *values)


class EmulatedBus:
    """Emulates the device file `i2c-1` in `directory`."""

    def __init__(self, directory, monkeypatch, clock):
        self.clock = clock
        self.file = directory / "i2c-1"
        self.file.touch()
        self.path = str(self.file)
        (directory / "class/i2c-1").mkdir(parents=True)
        (directory / "class/i2c-1/name").write_text("bcm2835 (i2c@7e804000)\n")
        self.chips = {}
        self.permitted = True
        self.addressed = set()
        self.threads = set()
        self.collisions = 0
        self.on_transfer = lambda: None
        self._open_count = 0
        self._address = None
        self._real_ioctl = fcntl.ioctl
        calls = SimpleNamespace(
            O_RDWR=os.O_RDWR, open=self._open, close=self._close, read=self.read, write=self.write
        )
        monkeypatch.setattr("sensirion_i2c_driver.linux_i2c_transceiver.os", calls)
        monkeypatch.setattr(fcntl, "ioctl", self._ioctl)
        monkeypatch.setattr(f"{PACKAGE}.bus.DEVICES", directory)
        monkeypatch.setattr(f"{PACKAGE}.bus.ADAPTERS", directory / "class")
        for module in ("bus", "chip", "co2_chip", "sgp30", "sps30"):
            monkeypatch.setattr(f"{PACKAGE}.{module}.time", clock)
        for module in ("linux_i2c_transceiver", "connection"):
            monkeypatch.setattr(f"sensirion_i2c_driver.{module}.time", clock)

    def plug(self, chip_type):
        self.chips[chip_type.ADDRESS] = chip_type(self.clock)
        return self.chips[chip_type.ADDRESS]

    @property
    def violations(self):
        return [violation for chip in self.chips.values() for violation in chip.violations]

    def write(self, _descriptor, data):
        self._get_chip().write(data)

    def read(self, _descriptor, length):
        return self._get_chip().read(length)

    def _get_chip(self):
        self.on_transfer()
        self.threads.add(threading.current_thread())
        self.addressed.add(self._address)
        if self._address not in self.chips:
            raise NackError
        return self.chips[self._address]

    def _open(self, path, _flags):
        if path != self.path or not self.file.exists():
            raise FileNotFoundError(errno.ENOENT, "No such file or directory", path)
        if not self.permitted:
            raise PermissionError(errno.EACCES, "Permission denied", path)
        self.collisions += self._open_count
        self._open_count += 1
        return DESCRIPTOR

    def _close(self, _descriptor):
        self._open_count -= 1

    def _ioctl(self, descriptor, request, *arguments):
        if (descriptor, request) != (DESCRIPTOR, I2C_SLAVE):
            return self._real_ioctl(descriptor, request, *arguments)
        (self._address,) = arguments
        return 0
