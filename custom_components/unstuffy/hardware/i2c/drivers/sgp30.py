"""The SGP30: volatile organic compounds, by a heated metal oxide.

After a power loss the chip still responds, but returns `FIXED_VALUES` and a baseline of zero until it is
initialized. A running chip returns `FIXED_VALUES` in clean air, and a baseline of zero in its first hour.
"""

import time
from dataclasses import replace

from ....engine.core.quantities import Quantity
from .bus import BusError, BusErrorCode, Command
from .chip import Chip, ChipInfo, Sample, VocBaseline

INIT = Command(0x2003, 0.01)
MEASURE = Command(0x2008, 0.012, "2H")
GET_BASELINE = Command(0x2015, 0.01, "2H")
SET_BASELINE = Command(0x201E, 0.01)
SET_HUMIDITY = Command(0x2061, 0.01)
FEATURE_SET = Command(0x202F, 0.01, "H")
SERIAL = Command(0x3682, 0.001, "6s")

# The feature set's highest four bits. The SGPC3 has the same address.
PRODUCT_TYPE = 0
# The first 15 measurements are always 400 ppm eCO₂ and 0 ppb VOC.
FIXED_VALUES = (400, 0)
FIXED_MEASUREMENT_COUNT = 15
HUMIDITY_PER_G_M3 = 256
NO_COMPENSATION = 0
FIRST_SAVE_SECONDS = 12 * 3600
SAVE_INTERVAL_SECONDS = 3600
MAX_BASELINE_AGE_SECONDS = 7 * 86400

# Tuning: by this time, a chip that started without a baseline reports one.
BASELINE_READY_SECONDS = 75 * 60
# Tuning: real air does not fall from this concentration to zero within a second.
MAX_DROP_PPB = 100
# Tuning: before a baseline is ready, this many consecutive `FIXED_VALUES` cause a reinitialization. In clean
# air that only delays the baseline, and the count grows each time, so it happens at most four times.
MAX_FIXED_COUNT = 30
FIXED_COUNT_GROWTH = 4


class Sgp30(Chip):
    """A Sensirion SGP30. Its "eCO₂" is an estimate from hydrogen, and is not returned."""

    model = "SGP30"
    address = 0x58
    warm_up_seconds = 20
    # Its baseline algorithm requires this interval.
    poll_seconds = 1
    _has_baseline = False
    _humidity_word: int | None = None
    _save_at = 0.0
    _measurement_count = _fixed_count = 0
    _max_fixed_count = MAX_FIXED_COUNT
    # The VOC of the last measurement other than `FIXED_VALUES`.
    _last_ppb = 0

    def _identify(self) -> ChipInfo:
        if self._send(FEATURE_SET)[0] >> 12 != PRODUCT_TYPE:
            raise BusError(BusErrorCode.NO_CHIP, "Another product responds at this address")
        return ChipInfo(serial=self._send(SERIAL)[0].hex().upper())

    def _start_measurement(self) -> None:
        self._send(INIT)
        baseline, self._has_baseline = self.state.baseline, False
        if (
            baseline
            and baseline.serial == self.info.serial
            and time.time() - baseline.saved_at < MAX_BASELINE_AGE_SECONDS
        ):
            # The order of the words is the reverse of that in the response to `GET_BASELINE`.
            self._send(SET_BASELINE, baseline.tvoc, baseline.eco2)
            self._has_baseline = True
        self._save_at = time.monotonic() + (
            SAVE_INTERVAL_SECONDS if self._has_baseline else FIRST_SAVE_SECONDS
        )
        self._measurement_count = self._fixed_count = self._last_ppb = 0
        self._humidity_word = None

    def _read_sample(self) -> Sample | None:
        values = self._send(MEASURE)
        self._measurement_count += 1
        self._update_humidity()
        if self._measurement_count <= FIXED_MEASUREMENT_COUNT:
            return None
        if values != FIXED_VALUES:
            self._fixed_count, self._last_ppb = 0, values[1]
        elif not self._validate_fixed_values():
            return None
        if time.monotonic() >= self._save_at:
            self._save_baseline()
        return {Quantity.VOC: values[1]}

    def _validate_fixed_values(self) -> bool:
        """Return whether `FIXED_VALUES` may be reported as clean air. Restart the chip if they persist."""
        if any(self._send(GET_BASELINE)):
            return True
        expects_baseline = self._has_baseline or time.monotonic() - self._started_at > BASELINE_READY_SECONDS
        if expects_baseline or self._last_ppb > MAX_DROP_PPB:
            raise BusError(BusErrorCode.NO_CHIP, "The chip has lost power")
        self._fixed_count += 1
        if self._fixed_count >= self._max_fixed_count:
            self._max_fixed_count *= FIXED_COUNT_GROWTH
            self._start()
            return False
        return self._last_ppb == 0 or self._fixed_count > MAX_FIXED_COUNT

    def _update_humidity(self) -> None:
        g_m3 = self._ambient.absolute_humidity_g_m3
        word = NO_COMPENSATION if g_m3 is None else min(max(round(g_m3 * HUMIDITY_PER_G_M3), 1), 0xFFFF)
        if word != self._humidity_word:
            self._send(SET_HUMIDITY, word)
            self._humidity_word = word

    def _save_baseline(self) -> None:
        eco2, tvoc = self._send(GET_BASELINE)
        if not (eco2 or tvoc):
            raise BusError(BusErrorCode.NO_CHIP, "The chip has lost power")
        self.state = replace(self.state, baseline=VocBaseline(self.info.serial, eco2, tvoc, time.time()))
        self._has_baseline = True
        self._save_at = time.monotonic() + SAVE_INTERVAL_SECONDS

    def _stop_measurement(self) -> None:
        """Do nothing: only a reset of all chips on the bus would switch the heater off."""
