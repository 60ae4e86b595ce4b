"""The SCD30: CO₂ by infrared absorption, temperature and humidity."""

from .bus import Command
from .chip import ChipInfo
from .co2_chip import Co2Chip

# The interface description requires 3 ms between a write and its read. Sensirion's drivers wait 10 ms.
_DELAY_SECONDS = 0.01
START = Command(0x0010, _DELAY_SECONDS)
STOP = Command(0x0104, _DELAY_SECONDS)
GET_INTERVAL = Command(0x4600, _DELAY_SECONDS, "H")
SET_INTERVAL = Command(0x4600, _DELAY_SECONDS)
READY = Command(0x0202, _DELAY_SECONDS, "H")
READ = Command(0x0300, _DELAY_SECONDS, "3f")
FORCE_CALIBRATION = Command(0x5204, _DELAY_SECONDS)
FIRMWARE = Command(0xD100, _DELAY_SECONDS, "2B")

# The default interval, which a forced calibration assumes.
INTERVAL_SECONDS = 2


class Scd30(Co2Chip):
    """A Sensirion SCD30."""

    model = "SCD30"
    address = 0x61
    warm_up_seconds = 30
    _get_self_calibration_command = Command(0x5306, _DELAY_SECONDS, "H")
    _set_self_calibration_command = Command(0x5306, _DELAY_SECONDS)
    # The pressure is the start command's argument, also on a running chip.
    _set_pressure_command = START

    def _identify(self) -> ChipInfo:
        major, minor = self._send(FIRMWARE)
        return ChipInfo(firmware=(major, minor))

    def _start_measurement(self) -> None:
        # The chip stores its interval in flash, so it is only written when it differs.
        if self._send(GET_INTERVAL) != (INTERVAL_SECONDS,):
            self._send(SET_INTERVAL, INTERVAL_SECONDS)
        self._configure()

    def _read_values(self) -> tuple[float, ...] | None:
        return self._read_buffer(READ) if self._send(READY) == (1,) else None

    def _force_calibration(self, reference_ppm: int) -> None:
        self._send(FORCE_CALIBRATION, reference_ppm)

    def _stop_measurement(self) -> None:
        self._send(STOP)
