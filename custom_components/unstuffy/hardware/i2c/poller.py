"""Polls one chip in the executor."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from statistics import fmean

from homeassistant.core import CALLBACK_TYPE, callback
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.helpers.event import async_track_time_interval

from ...building import Building
from ...const import DOMAIN, LOGGER
from ...errors import translate_errors
from ...issues import async_update_issue
from .drivers.bus import BusError, BusErrorCode
from .drivers.chip import AmbientConditions, Chip, Sample

# Entities show the mean over this period, which reduces both the noise and the recorder's rows.
AVERAGING_SECONDS = 60
RETRY_DELAY_SECONDS = 30


class ChipPoller:
    """Polls a chip, and sends `signal` when its values, settings or availability change."""

    def __init__(
        self,
        building: Building,
        chip: Chip,
        device: dr.DeviceEntry,
        get_ambient: Callable[[], AmbientConditions],
        async_save: Callable[[], Awaitable[None]],
    ) -> None:
        self.chip = chip
        self.device = device
        self.signal = f"{DOMAIN}_chip_{device.id}"
        self.is_available = False
        # The latest means. Empty while the chip warms up or has a fault.
        self.values: Sample = {}
        self._hass = building.hass
        self._entry = building.entry
        self._get_ambient = get_ambient
        self._async_save = async_save
        self._samples: list[Sample] = []
        self._error_code: BusErrorCode | None = None
        # Time is counted in polling intervals, which a clock jump does not affect.
        self._tick_count = self._publish_tick = self._retry_tick = 0
        self._poll_task: asyncio.Task[None] | None = None
        self._cancel_timer: CALLBACK_TYPE | None = None

    def get_unique_id(self, key: str) -> str:
        """Return the unique ID of the chip's entity `key`."""
        [(_, identifier)] = self.device.identifiers
        return f"{identifier}_{key}"

    @callback
    def async_start(self) -> None:
        """Poll immediately, and then at the chip's interval."""
        interval = timedelta(seconds=self.chip.poll_seconds)
        self._cancel_timer = async_track_time_interval(self._hass, self._handle_tick, interval)
        self._handle_tick()

    async def async_stop(self) -> None:
        """Wait for a running poll, and stop the chip."""
        if self._cancel_timer:
            self._cancel_timer()
        if self._poll_task:
            await asyncio.wait([self._poll_task])
        await self._hass.async_add_executor_job(self.chip.stop)
        self._set_error(None)

    async def async_run[ResultT](self, job: Callable[[], ResultT]) -> ResultT:
        """Run a user's request to the chip in the executor, and discard the samples from before it."""
        with translate_errors(self._hass):
            result = await self._hass.async_add_executor_job(job)
        self._samples.clear()
        self._publish_tick = 0
        await self._async_save()
        async_dispatcher_send(self._hass, self.signal)
        return result

    @callback
    def _handle_tick(self, now: datetime | None = None) -> None:
        self._tick_count += 1
        if self._tick_count >= self._retry_tick and (self._poll_task is None or self._poll_task.done()):
            self._poll_task = self._entry.async_create_background_task(
                self._hass, self._async_poll(), f"{DOMAIN} {self.chip.model}"
            )

    async def _async_poll(self) -> None:
        try:
            sample = await self._hass.async_add_executor_job(self.chip.poll, self._get_ambient())
        except BusError as error:
            self._mark_unavailable(error)
            return
        if not self.is_available:
            self._mark_available()
        if sample is not None:
            self._add_sample(sample)
        await self._async_save()

    def _add_sample(self, sample: Sample) -> None:
        self._samples.append(sample)
        if not sample or self._tick_count >= self._publish_tick:
            self._publish_values({key: fmean(each[key] for each in self._samples) for key in sample})

    def _publish_values(self, values: Sample) -> None:
        self.values, self._samples = values, []
        self._publish_tick = self._get_tick_after(AVERAGING_SECONDS) if values else 0
        async_dispatcher_send(self._hass, self.signal)

    def _mark_available(self) -> None:
        if self._error_code:
            LOGGER.info("The %s on %s is available again", self.chip.model, self.chip.bus)
        self._set_error(None)
        info = self.chip.info
        version = ".".join(map(str, info.firmware)) if info.firmware else None
        dr.async_get(self._hass).async_update_device(
            self.device.id, serial_number=info.serial, sw_version=version
        )
        self.is_available = True
        self._publish_values({})

    def _mark_unavailable(self, error: BusError) -> None:
        if not self._error_code:
            LOGGER.info("The %s on %s is unavailable: %s", self.chip.model, self.chip.bus, error)
        self._set_error(error.code)
        self._retry_tick = self._get_tick_after(RETRY_DELAY_SECONDS)
        self.is_available = False
        self._publish_values({})

    def _set_error(self, error_code: BusErrorCode | None) -> None:
        self._error_code = error_code
        for code in BusErrorCode:
            line = f"{self.chip.bus}: {self.chip.model}" if code is error_code else None
            async_update_issue(self._hass, f"i2c_{code}", self.device.id, line)

    def _get_tick_after(self, seconds: float) -> int:
        return self._tick_count + round(seconds / self.chip.poll_seconds)
