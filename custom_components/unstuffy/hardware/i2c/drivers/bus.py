"""Sends commands on a Linux I²C bus, with checksums, delays and retries."""

import struct
import threading
import time
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from sensirion_i2c_driver import CrcCalculator, I2cConnection, LinuxI2cTransceiver, SensirionI2cCommand

DEVICES = Path("/dev")
ADAPTERS = Path("/sys/class/i2c-dev")

# The retries span more than the 150 ms for which an SCD30 stretches the clock once a day.
MAX_ATTEMPTS = 4
RETRY_DELAY_SECONDS = 0.06

_CRC = CrcCalculator(width=8, polynomial=0x31, init_value=0xFF)
_TRANSFER_LOCK = threading.Lock()


class BusErrorCode(StrEnum):
    """The cause of a `BusError`."""

    NO_BUS = "no_bus"
    NO_PERMISSION = "no_permission"
    NO_CHIP = "no_chip"


class BusError(Exception):
    """A chip cannot be reached."""

    def __init__(self, code: BusErrorCode, detail: object) -> None:
        super().__init__(str(detail))
        self.code = code


@dataclass(frozen=True)
class Command:
    """A command as specified in a chip's datasheet."""

    code: int
    execution_seconds: float
    # The response's layout without checksums, in `struct` syntax.
    response_format: str = ""


def list_buses() -> dict[str, str]:
    """Return the adapter name of each bus, by the path of its device file."""
    names = {path.parent.name: path.read_text().strip() for path in ADAPTERS.glob("*/name")}
    paths = sorted(DEVICES.glob("i2c-*"), key=lambda path: (len(path.name), path.name))
    return {str(path): names.get(path.name, "") for path in paths}


def send_command(bus: str, address: int, command: Command, *words: int) -> tuple[Any, ...]:
    """Send `command` with the 16-bit arguments `words`, and return its response. Raises `BusError`."""
    for _ in range(MAX_ATTEMPTS - 1):
        try:
            return _execute_command(bus, address, command, words)
        except BusError as error:
            if error.code is not BusErrorCode.NO_CHIP:
                raise
            time.sleep(RETRY_DELAY_SECONDS)
    return _execute_command(bus, address, command, words)


def _execute_command(bus: str, address: int, command: Command, words: tuple[int, ...]) -> tuple[Any, ...]:
    arguments = struct.pack(f">{len(words)}H", *words)
    _transfer(bus, address, SensirionI2cCommand(command.code, arguments, None, 0, 0, _CRC))
    # The lock is released meanwhile, so that a slow command does not delay the polling of other chips.
    time.sleep(command.execution_seconds)
    if not command.response_format:
        return ()
    response = struct.Struct(f">{command.response_format}")
    return response.unpack(
        _transfer(bus, address, SensirionI2cCommand(None, None, response.size * 3 // 2, 0, 0, _CRC))
    )


def _transfer(bus: str, address: int, message: SensirionI2cCommand) -> Any:
    # The device is opened for each transfer, so that a USB adapter can be reconnected.
    try:
        with _TRANSFER_LOCK, LinuxI2cTransceiver(bus) as transceiver:
            return I2cConnection(transceiver).execute(address, message)
    except FileNotFoundError as error:
        raise BusError(BusErrorCode.NO_BUS, error) from error
    except PermissionError as error:
        raise BusError(BusErrorCode.NO_PERMISSION, error) from error
    except OSError as error:
        raise BusError(BusErrorCode.NO_CHIP, error) from error
