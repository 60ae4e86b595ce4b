"""The four chips, as their datasheets describe them. They share no code with the drivers."""

import struct
from typing import ClassVar

from tests.i2c.emulated_bus import EmulatedChip, NackError, pack_words


class EmulatedCo2Chip(EmulatedChip):
    co2, temperature, humidity = 612.0, 21.5, 45.0
    offset = 0.0
    flash_writes = 0

    @property
    def reading(self):
        """The CO₂ in ppm, which is 900 ppm too high during the warm-up."""
        return self.co2 + self.offset + (900 if self.running_seconds < 20 else 0)

    def get_self_calibration(self):
        return pack_words(self.self_calibration)


class EmulatedScd30(EmulatedCo2Chip):
    ADDRESS = 0x61
    COMMANDS: ClassVar = {
        (0x0010, 1): ("start_at_pressure", 0.003),
        (0x0104, 0): ("stop", 0.003),
        (0x4600, 0): ("get_interval", 0.003),
        (0x4600, 1): ("set_interval", 0.003),
        (0x0202, 0): ("get_data_ready", 0.003),
        (0x0300, 0): ("read_measurement", 0.003),
        (0x5306, 0): ("get_self_calibration", 0.003),
        (0x5306, 1): ("set_self_calibration", 0.003),
        (0x5204, 1): ("force_calibration", 0.003),
        (0xD100, 0): ("get_firmware", 0.003),
    }
    interval, self_calibration, pressure, started_at = 2, 0, 0, None

    def power_on(self):
        was_measuring = self.started_at is not None
        super().power_on()
        if was_measuring:
            self.start()

    def start_at_pressure(self, mbar):
        self.require(mbar == 0 or 700 <= mbar <= 1400, "pressure out of range")
        self.pressure = mbar
        self.flash_writes += 1
        if self.started_at is None:
            self.start()

    def get_interval(self):
        return pack_words(self.interval)

    def set_interval(self, seconds):
        self.require(2 <= seconds <= 1800, "interval out of range")
        self.interval = seconds
        self.flash_writes += 1

    def get_data_ready(self):
        return pack_words(self.has_data())

    def read_measurement(self):
        return (
            struct.pack(">3f", self.reading, self.temperature, self.humidity) if self.consume_data() else None
        )

    def set_self_calibration(self, enabled):
        self.self_calibration = enabled
        self.flash_writes += 1

    def force_calibration(self, ppm):
        self.require(400 <= ppm <= 2000, "reference out of range")
        self.require(self.running_seconds >= 120 and self.interval == 2, "calibrated too early")
        self.offset = ppm - self.co2

    def get_firmware(self):
        return bytes([3, 66])


class EmulatedScd4x(EmulatedCo2Chip):
    ADDRESS = 0x62
    COMMANDS: ClassVar = {
        (0x21B1, 0): ("start", 0),
        (0x3F86, 0): ("stop", 0.5),
        (0xE4B8, 0): ("get_data_ready", 0.001),
        (0xEC05, 0): ("read_measurement", 0.001),
        (0xE000, 0): ("get_pressure", 0.001),
        (0xE000, 1): ("set_pressure", 0.001),
        (0x2313, 0): ("get_self_calibration", 0.001),
        (0x2416, 1): ("set_self_calibration", 0.001),
        (0x362F, 1): ("force_calibration", 0.4),
        (0x3682, 0): ("get_serial", 0.001),
    }
    WHILE_MEASURING = (0x3F86, 0xE4B8, 0xEC05, 0xE000)
    interval = 5
    refuses_calibration = False

    def power_on(self):
        super().power_on()
        self.self_calibration, self.pressure, self._ran_seconds = 1, 1013, 0

    def write(self, data):
        if self.plugged and self.started_at is not None:
            self.require(int.from_bytes(data[:2]) in self.WHILE_MEASURING, f"{data.hex()} while measuring")
        super().write(data)

    def stop(self):
        self._ran_seconds = self.running_seconds
        super().stop()

    def get_data_ready(self):
        return pack_words(0x8006 if self.has_data() else 0x8000)

    def read_measurement(self):
        if not self.consume_data():
            return None
        return pack_words(
            round(self.reading), round((self.temperature + 45) * 65535 / 175), round(self.humidity * 655.35)
        )

    def get_pressure(self):
        return pack_words(self.pressure)

    def set_pressure(self, hpa):
        self.require(700 <= hpa <= 1200, "pressure out of range")
        self.pressure = hpa

    def set_self_calibration(self, enabled):
        self.self_calibration = enabled

    def force_calibration(self, ppm):
        self.require(self._ran_seconds >= 180, "calibrated too early")
        if self.refuses_calibration:
            return pack_words(0xFFFF)
        before, self.offset = self.offset, ppm - self.co2
        return pack_words(0x8000 + round(self.offset - before))

    def get_serial(self):
        return pack_words(0xF896, 0x9F07, 0x3BBE)


class EmulatedSps30(EmulatedChip):
    ADDRESS = 0x69
    COMMANDS: ClassVar = {
        (0x0010, 1): ("start_in_format", 0.02),
        (0x0104, 0): ("stop", 0.02),
        (0x0202, 0): ("get_data_ready", 0),
        (0x0300, 0): ("read_measurement", 0),
        (0x5607, 0): ("clean", 0.005),
        (0xD002, 0): ("get_product_type", 0),
        (0xD033, 0): ("get_serial", 0),
        (0xD100, 0): ("get_firmware", 0),
        (0xD206, 0): ("get_status", 0),
        (0xD210, 0): ("clear_status", 0.005),
    }
    interval = 1
    values = (4.25, 7.5, 9.0, 11.75, 28.0, 33.0, 34.0, 34.5, 34.75, 0.625)
    product, version = b"00080000", (2, 2)
    faults = register = cleanings = cleaned_at = 0

    def start_in_format(self, output_format):
        self.require(self.started_at is None, "started while measuring")
        self.require(output_format == 0x0300, "not the float format")
        self.start()

    def stop(self):
        if self.started_at is None:
            raise NackError
        super().stop()

    def get_data_ready(self):
        self.register |= self.faults
        return pack_words(self.has_data() and self.clock.time() - self.cleaned_at > 10)

    def read_measurement(self):
        self.consume_data()
        unsettled = self.running_seconds < 29 or self.clock.time() - self.cleaned_at < 20
        return struct.pack(">10f", *(value * (9 if unsettled else 1) for value in self.values))

    def clean(self):
        self.require(self.started_at is not None, "cleaned while idle")
        self.cleanings += 1
        self.cleaned_at = self.clock.time()

    def get_product_type(self):
        return self.product

    def get_serial(self):
        return b"8F2A61C07D34B9E5".ljust(32, b"\0")

    def get_firmware(self):
        return bytes(self.version)

    def get_status(self):
        self.require(self.version >= (2, 2), "no status register in this firmware")
        # Bit 20 is reserved, and may have any value.
        return struct.pack(">I", self.register | 1 << 20)

    def clear_status(self):
        self.register = 0


class EmulatedSgp30(EmulatedChip):
    ADDRESS = 0x58
    COMMANDS: ClassVar = {
        (0x2003, 0): ("start", 0.01),
        (0x2008, 0): ("read_measurement", 0.012),
        (0x2015, 0): ("get_baseline", 0.01),
        (0x201E, 2): ("set_baseline", 0.01),
        (0x2061, 1): ("set_humidity", 0.01),
        (0x202F, 0): ("get_feature_set", 0.01),
        (0x3682, 0): ("get_serial", 0.0005),
    }
    LEARNED: ClassVar = {"eco2": 0x8973, "tvoc": 0x8AAE}
    eco2, tvoc = 523, 87
    feature_set, serial_number = 0x0022, 0x0123B5F2

    def power_on(self):
        super().power_on()
        self.restored, self.humidity, self.measured_at = None, 0, []

    def start(self):
        super().start()
        self.restored, self.measured_at = None, []

    def read_measurement(self):
        self.measured_at.append(self.clock.time())
        if self.started_at is None or len(self.measured_at) <= 15:
            return pack_words(400, 0)
        return pack_words(self.eco2, self.tvoc)

    def get_baseline(self):
        baseline = self.restored or (self.LEARNED if self.running_seconds > 3600 else {"eco2": 0, "tvoc": 0})
        return pack_words(baseline["eco2"], baseline["tvoc"])

    def set_baseline(self, tvoc, eco2):
        self.require(self.started_at is not None, "baseline set before init")
        self.restored = {"eco2": eco2, "tvoc": tvoc}

    def set_humidity(self, word):
        self.humidity = word

    def get_feature_set(self):
        return pack_words(self.feature_set)

    def get_serial(self):
        return self.serial_number.to_bytes(6)
