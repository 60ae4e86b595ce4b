"""The base class of the CO₂ chips: pressure compensation and calibration."""

import math
import time
from abc import abstractmethod
from collections import deque
from dataclasses import replace
from statistics import fmean
from typing import ClassVar

from ....engine.core.errors import UnstuffyError
from ....engine.core.quantities import Quantity, validate_value
from ....engine.i18n.messages import MessageKey
from .bus import Command
from .chip import Chip, ChipState, Sample

# From the datasheets: the ranges that both chips accept.
PRESSURE_RANGE_HPA = (700, 1200)
REFERENCE_RANGE_PPM = (400, 2000)
# Tuning: this changes a reading by about 0.4%. The SCD30 writes its flash on each update.
PRESSURE_STEP_HPA = 3
# From the datasheets: before a forced calibration, the SCD4x needs 3 min in constant air, the SCD30 2 min.
STEADY_SECONDS = 180
# Tuning: above the noise of either chip, and below the effect of a breath nearby.
MAX_STEADY_RANGE_PPM = 50
MAX_STEADY_RANGE_FRACTION = 0.05

_REFERENCE_OUT_OF_RANGE = MessageKey("i2c.reference_out_of_range")
_CALIBRATION_TOO_EARLY = MessageKey("i2c.calibration_too_early")
_READINGS_UNSTEADY = MessageKey("i2c.readings_unsteady")


class Co2Chip(Chip):
    """A chip that measures CO₂, temperature and humidity."""

    _get_self_calibration_command: ClassVar[Command]
    _set_self_calibration_command: ClassVar[Command]
    _set_pressure_command: ClassVar[Command]

    def __init__(self, bus: str, state: ChipState | None = None) -> None:
        super().__init__(bus, state)
        self.self_calibration: bool | None = None
        self._pressure_hpa = 0
        self._recent_ppm: deque[float] = deque(maxlen=round(STEADY_SECONDS / self.poll_seconds))

    def set_self_calibration(self, enabled: bool) -> None:
        """Enable or disable self-calibration, now and at each later start."""
        with self._require_running():
            self.state = replace(self.state, self_calibration=enabled)
            self._stop_measurement()
            self._start()

    def calibrate(self, reference_ppm: int) -> float:
        """Calibrate to the true concentration `reference_ppm`, and return the correction in ppm."""
        low, high = REFERENCE_RANGE_PPM
        if not low <= reference_ppm <= high:
            raise UnstuffyError(_REFERENCE_OUT_OF_RANGE(low=low, high=high))
        with self._require_running():
            if time.monotonic() - self._started_at < STEADY_SECONDS or not self._recent_ppm:
                raise UnstuffyError(_CALIBRATION_TOO_EARLY(model=self.model))
            minimum, maximum, mean = min(self._recent_ppm), max(self._recent_ppm), fmean(self._recent_ppm)
            if maximum - minimum > max(MAX_STEADY_RANGE_PPM, MAX_STEADY_RANGE_FRACTION * mean):
                raise UnstuffyError(_READINGS_UNSTEADY(low=minimum, high=maximum))
            self._force_calibration(reference_ppm)
            self._recent_ppm.clear()
            self._restart_warm_up()
            return reference_ppm - mean

    @abstractmethod
    def _read_values(self) -> tuple[float, ...] | None:
        """Return a new measurement of CO₂ (ppm), temperature (°C) and relative humidity (%), or None."""

    @abstractmethod
    def _force_calibration(self, reference_ppm: int) -> None:
        """Calibrate the running chip, and leave it running."""

    def _configure(self) -> None:
        (enabled,) = self._send(self._get_self_calibration_command)
        target = bool(enabled) if self.state.self_calibration is None else self.state.self_calibration
        if target != enabled:
            self._send(self._set_self_calibration_command, target)
        self.self_calibration = target
        self._pressure_hpa = 0
        self._update_pressure()
        self._recent_ppm.clear()

    def _update_pressure(self) -> None:
        low, high = PRESSURE_RANGE_HPA
        pressure = round(min(max(self._ambient.pressure_hpa, low), high))
        if abs(pressure - self._pressure_hpa) >= PRESSURE_STEP_HPA:
            self._send(self._set_pressure_command, pressure)
            self._pressure_hpa = pressure

    def _read_sample(self) -> Sample | None:
        values = self._read_values()
        self._update_pressure()
        if (
            values is None
            or not math.isfinite(sum(values))
            or validate_value(Quantity.CO2, values[0]) is None
        ):
            return None
        if time.monotonic() >= self._settled_at:
            self._recent_ppm.append(values[0])
        return dict(zip((Quantity.CO2, Quantity.TEMPERATURE, Quantity.HUMIDITY), values, strict=True))
