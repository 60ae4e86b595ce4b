"""The SCD40, SCD41 and SCD43: photoacoustic CO₂, temperature and humidity."""

from contextlib import suppress

from ....engine.core.errors import UnstuffyError
from ....engine.i18n.messages import MessageKey
from .bus import BusError, Command
from .chip import ChipInfo
from .co2_chip import Co2Chip

START = Command(0x21B1, 0.001)
STOP = Command(0x3F86, 0.5)
READY = Command(0xE4B8, 0.001, "H")
READ = Command(0xEC05, 0.001, "3H")
FORCE_CALIBRATION = Command(0x362F, 0.4, "H")
SERIAL = Command(0x3682, 0.001, "6s")

READY_MASK = 0x07FF
CALIBRATION_FAILED = 0xFFFF
FULL_SCALE = 0xFFFF

_CALIBRATION_REFUSED = MessageKey("i2c.calibration_refused")


class Scd4x(Co2Chip):
    """A Sensirion SCD4x. Its settings are sent on each start, because persisting them wears its EEPROM."""

    model = "SCD4x"
    address = 0x62
    warm_up_seconds = 60
    _get_self_calibration_command = Command(0x2313, 0.001, "H")
    _set_self_calibration_command = Command(0x2416, 0.001)
    _set_pressure_command = Command(0xE000, 0.001)

    def _identify(self) -> ChipInfo:
        # Only an idle chip reports its serial number. If it is idle already, it may not acknowledge the stop.
        with suppress(BusError):
            self._stop_measurement()
        return ChipInfo(serial=self._send(SERIAL)[0].hex().upper())

    def _start_measurement(self) -> None:
        self._configure()
        self._send(START)

    def _read_values(self) -> tuple[float, ...] | None:
        if not self._send(READY)[0] & READY_MASK or (words := self._read_buffer(READ)) is None:
            return None
        co2, temperature, humidity = words
        return co2, 175 * temperature / FULL_SCALE - 45, 100 * humidity / FULL_SCALE

    def _force_calibration(self, reference_ppm: int) -> None:
        self._stop_measurement()
        (result,) = self._send(FORCE_CALIBRATION, reference_ppm)
        self._start()
        if result == CALIBRATION_FAILED:
            raise UnstuffyError(_CALIBRATION_REFUSED())

    def _stop_measurement(self) -> None:
        self._send(STOP)
