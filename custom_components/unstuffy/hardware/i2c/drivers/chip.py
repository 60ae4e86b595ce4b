"""The base class of the drivers: start, warm-up, and recovery from bus errors."""

import math
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, ClassVar

from ....engine.core.errors import UnstuffyError
from ....engine.core.schema import Schema
from ....engine.i18n.messages import MessageKey
from .bus import BusError, BusErrorCode, Command, send_command

# A chip that lost power between two polls still responds, but has no new measurements.
MEASUREMENT_TIMEOUT_SECONDS = 45
# The International Standard Atmosphere at sea level.
SEA_LEVEL_PRESSURE_HPA = 1013.25

_NOT_RESPONDING = MessageKey("i2c.not_responding")

type Sample = Mapping[str, float]


@dataclass(frozen=True)
class AmbientConditions:
    """The conditions that the chips compensate for."""

    pressure_hpa: float = SEA_LEVEL_PRESSURE_HPA
    absolute_humidity_g_m3: float | None = None


@dataclass(frozen=True)
class ChipInfo:
    """A chip's serial number and firmware version, if it reports them."""

    serial: str | None = None
    firmware: tuple[int, int] | None = None


@dataclass(frozen=True)
class VocBaseline(Schema):
    """The raw baseline words of the SGP30 with the serial number `serial`."""

    serial: str | None
    eco2: int
    tvoc: int
    saved_at: float


@dataclass(frozen=True)
class ChipState(Schema):
    """What is stored for a chip. Each model uses one field. Timestamps are in seconds since the epoch."""

    # None leaves the chip's own setting unchanged.
    self_calibration: bool | None = None
    fan_cleaned_at: float | None = None
    baseline: VocBaseline | None = None


class Chip(ABC):
    """One chip on the bus whose device file is `bus`. Its public methods are thread-safe."""

    model: ClassVar[str]
    address: ClassVar[int]
    warm_up_seconds: ClassVar[float]
    poll_seconds: ClassVar[float] = 5

    def __init__(self, bus: str, state: ChipState | None = None) -> None:
        self.bus = bus
        self.info = ChipInfo()
        self.state = state or ChipState()
        self.is_running = False
        self._ambient = AmbientConditions()
        self._lock = threading.Lock()
        # On the monotonic clock.
        self._started_at = self._measured_at = self._settled_at = math.inf

    def is_present(self) -> bool:
        """Return whether this model responds at its address. This may stop a running measurement."""
        try:
            self._identify()
        except BusError as error:
            if error.code is not BusErrorCode.NO_CHIP:
                raise
            return False
        return True

    def poll(self, ambient: AmbientConditions) -> Sample | None:
        """Start the chip if necessary, and return a new measurement if there is one. Raises `BusError`."""
        with self._lock_chip():
            self._ambient = ambient
            if not self.is_running:
                self.info = self._identify()
                self._start()
                return None
            sample = self._read_sample()
            now = time.monotonic()
            if sample is not None:
                self._measured_at = now
            elif now - self._measured_at > MEASUREMENT_TIMEOUT_SECONDS:
                raise BusError(BusErrorCode.NO_CHIP, "The chip has stopped measuring")
            return sample if now >= self._settled_at else None

    def stop(self) -> None:
        """Stop measuring. Bus errors are ignored."""
        with suppress(BusError), self._lock_chip():
            if self.is_running:
                self.is_running = False
                self._stop_measurement()

    @abstractmethod
    def _identify(self) -> ChipInfo:
        """Read the chip's information. Raises `BusError` if it is another product."""

    @abstractmethod
    def _start_measurement(self) -> None:
        """Configure the chip and start its periodic measurement."""

    @abstractmethod
    def _read_sample(self) -> Sample | None:
        """Return a new measurement, None if there is none, or an empty one if the chip has a fault."""

    @abstractmethod
    def _stop_measurement(self) -> None:
        """Stop the periodic measurement."""

    def _start(self) -> None:
        self._start_measurement()
        self.is_running = True
        self._restart_warm_up()

    def _restart_warm_up(self) -> None:
        self._started_at = self._measured_at = time.monotonic()
        self._settled_at = self._started_at + self.warm_up_seconds

    def _send(self, command: Command, *words: int) -> tuple[Any, ...]:
        return send_command(self.bus, self.address, command, *words)

    def _read_buffer(self, command: Command) -> tuple[Any, ...] | None:
        """Read a buffer that reading empties. Return None after an error, since retries find it empty."""
        with suppress(BusError):
            return self._send(command)
        return None

    @contextmanager
    def _lock_chip(self) -> Iterator[None]:
        """Hold the chip's lock. After a bus error, the next poll restarts the chip."""
        with self._lock:
            try:
                yield
            except BusError:
                self.is_running = False
                raise

    @contextmanager
    def _require_running(self) -> Iterator[None]:
        """Hold the lock for a user's request. Raises `UnstuffyError` if the chip is stopped or fails."""
        try:
            with self._lock_chip():
                if not self.is_running:
                    raise BusError(BusErrorCode.NO_CHIP, "The chip is not running")
                yield
        except BusError as error:
            raise UnstuffyError(_NOT_RESPONDING(model=self.model)) from error
