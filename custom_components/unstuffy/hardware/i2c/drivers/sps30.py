"""The SPS30: particles by laser scattering."""

import math
import time
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum

from ....engine.core.quantities import Quantity
from .bus import BusError, BusErrorCode, Command
from .chip import Chip, ChipInfo, Sample

START = Command(0x0010, 0.02)
STOP = Command(0x0104, 0.02)
READY = Command(0x0202, 0, "H")
READ = Command(0x0300, 0, "10f")
CLEAN = Command(0x5607, 0.005)
PRODUCT_TYPE = Command(0xD002, 0, "8s")
SERIAL = Command(0xD033, 0, "32s")
FIRMWARE = Command(0xD100, 0, "2B")
STATUS = Command(0xD206, 0, "I")
CLEAR_STATUS = Command(0xD210, 0.005)

EXPECTED_PRODUCT_TYPE = b"00080000"
FLOAT_FORMAT = 0x0300
MIN_STATUS_FIRMWARE = (2, 2)
CLEANING_SECONDS = 10
# The chip's own weekly timer restarts after each power loss, so it may never expire.
CLEANING_INTERVAL_SECONDS = 7 * 86_400

# Masses in μg/m³, counts per cm³ and the typical size in μm.
MASSES = (Quantity.PM1, Quantity.PM25, "pm4", Quantity.PM10)
COUNTS = ("count_05", "count_1", "count_25", "count_4", "count_10")
PARTICLE_SIZE = "particle_size"


class DeviceStatus(StrEnum):
    """The most severe condition in the status register."""

    OK = "ok"
    FAN_SPEED = "fan_speed"
    FAN_FAILURE = "fan_failure"
    LASER_FAILURE = "laser_failure"


_STATUS_BITS = {DeviceStatus.LASER_FAILURE: 5, DeviceStatus.FAN_FAILURE: 4, DeviceStatus.FAN_SPEED: 21}


class Sps30(Chip):
    """A Sensirion SPS30."""

    model = "SPS30"
    address = 0x69
    # It settles in 8 s in dirty air and 30 s in clean air.
    warm_up_seconds = 30
    status: DeviceStatus | None = None

    def clean_fan(self) -> None:
        """Run the fan at full speed for `CLEANING_SECONDS`."""
        with self._require_running():
            self._start_cleaning()

    def _identify(self) -> ChipInfo:
        if self._send(PRODUCT_TYPE) != (EXPECTED_PRODUCT_TYPE,):
            raise BusError(BusErrorCode.NO_CHIP, "Another product responds at this address")
        major, minor = self._send(FIRMWARE)
        serial = self._send(SERIAL)[0].partition(b"\0")[0].decode("ascii", "replace")
        return ChipInfo(serial, (major, minor))

    def _start_measurement(self) -> None:
        # Only an idle chip can start. If it is idle already, it may not acknowledge the stop.
        with suppress(BusError):
            self._stop_measurement()
        self._send(START, FLOAT_FORMAT)
        self.status = None
        if self.state.fan_cleaned_at is None:
            self.state = replace(self.state, fan_cleaned_at=time.time())

    def _read_sample(self) -> Sample | None:
        if not self._send(READY)[0] & 1:
            return None
        values = self._send(READ)
        self._read_status()
        cleaned_at = self.state.fan_cleaned_at
        # A time that far in the future was stored while the clock was ahead.
        if cleaned_at is not None and abs(time.time() - cleaned_at) > CLEANING_INTERVAL_SECONDS:
            self._start_cleaning()
        if self.status in (DeviceStatus.FAN_FAILURE, DeviceStatus.LASER_FAILURE) or not math.isfinite(
            sum(values)
        ):
            # With a failed fan or laser, the values would indicate clean air.
            return {}
        return dict(zip((*MASSES, *COUNTS, PARTICLE_SIZE), values, strict=True))

    def _read_status(self) -> None:
        if (self.info.firmware or (0, 0)) < MIN_STATUS_FIRMWARE:
            return
        (register,) = self._send(STATUS)
        self.status = next(
            (status for status, bit in _STATUS_BITS.items() if register >> bit & 1), DeviceStatus.OK
        )
        if self.status is not DeviceStatus.OK:
            # A failure's bit stays set after the failure has ended.
            self._send(CLEAR_STATUS)

    def _start_cleaning(self) -> None:
        self._send(CLEAN)
        self.state = replace(self.state, fan_cleaned_at=time.time())
        self._settled_at = time.monotonic() + CLEANING_SECONDS + self.warm_up_seconds

    def _stop_measurement(self) -> None:
        self._send(STOP)
