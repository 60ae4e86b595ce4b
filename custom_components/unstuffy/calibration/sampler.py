"""Collects a running test's samples from the room's sources, on a time axis without clock jumps."""

from contextlib import suppress
from typing import Any

from homeassistant.core import CALLBACK_TYPE, Event, State, callback
from homeassistant.helpers.event import async_track_state_change_event, async_track_state_report_event
from homeassistant.util import dt as dt_util

from ..coordinator import RoomCoordinator
from ..engine.analysis.calibration.guided import SAMPLE_INTERVAL_SECONDS, SampleBuffer, get_timeout_seconds
from ..engine.core.units import UnknownUnitError
from ..sources.recorded import async_iter_recorded_readings
from .store import StoredTest

# A larger difference between the advance of the wall clock and of the monotonic clock is a clock jump.
MAX_CLOCK_DRIFT_SECONDS = 5.0


class Sampler:
    """Extends a test's samples until it is stopped."""

    def __init__(self, room: RoomCoordinator, test: StoredTest) -> None:
        self._room = room
        self._scenario = test.scenario
        self._buffer = SampleBuffer(get_timeout_seconds(test.scenario), test.samples)
        self._sources = [source for source in room.sources if source.quantity in SAMPLE_INTERVAL_SECONDS]
        self._unsubscribers: list[CALLBACK_TYPE] = []
        # The latest sample can only be in the future if the clock was set back while the room was stopped.
        now = dt_util.utcnow().timestamp()
        self._start_timestamp = min(test.started, now - self._buffer.duration_seconds)
        self._elapsed_seconds = now - self._start_timestamp
        self._loop_time = room.hass.loop.time()

    def get_elapsed_seconds(self) -> float:
        """Return the time since the test's start. A clock jump shifts the start, and not this duration."""
        now, loop_time = dt_util.utcnow().timestamp(), self._room.hass.loop.time()
        expected_seconds = self._elapsed_seconds + max(loop_time - self._loop_time, 0)
        if abs(now - self._start_timestamp - expected_seconds) > MAX_CLOCK_DRIFT_SECONDS:
            self._start_timestamp = now - expected_seconds
        self._elapsed_seconds, self._loop_time = now - self._start_timestamp, loop_time
        return self._elapsed_seconds

    def export_test(self) -> StoredTest:
        """Return a copy of the test's data, with its start by the current clock."""
        self.get_elapsed_seconds()
        return StoredTest(self._scenario, self._start_timestamp, self._buffer.export_samples())

    async def async_backfill(self) -> None:
        """Add the recorder's readings since the latest sample."""
        end_seconds = min(self.get_elapsed_seconds(), self._buffer.timeout_seconds)
        start, quantities = self._start_timestamp, {source.key: source.quantity for source in self._sources}
        async for _, readings in async_iter_recorded_readings(
            self._room.hass, self._sources, start + self._buffer.duration_seconds, start + end_seconds
        ):
            for reading in readings:
                seconds = reading.timestamp - start
                self._buffer.add_sample(quantities[reading.source], reading.source, seconds, reading.value)

    @callback
    def async_start(self) -> None:
        """Sample the current states, and subscribe to their updates."""
        hass, entity_ids = self._room.hass, {source.entity_id for source in self._sources}
        for entity_id in entity_ids:
            self._add_state(entity_id, hass.states.get(entity_id), self.get_elapsed_seconds())
        self._unsubscribers = [
            async_track_state_change_event(hass, entity_ids, self._handle_state_event),
            async_track_state_report_event(hass, entity_ids, self._handle_state_event),
        ]

    @callback
    def async_stop(self) -> None:
        """Unsubscribe from the sources."""
        while self._unsubscribers:
            self._unsubscribers.pop()()

    @callback
    def _handle_state_event(self, event: Event[Any]) -> None:
        elapsed_seconds = self.get_elapsed_seconds()
        seconds = min(event.time_fired_timestamp - self._start_timestamp, elapsed_seconds)
        self._add_state(event.data["entity_id"], event.data["new_state"], seconds)

    def _add_state(self, entity_id: str, state: State | None, seconds: float) -> None:
        for source in self._sources:
            if source.entity_id == entity_id and entity_id not in self._room.muted_entity_ids:
                # The room's source listener reports an unknown unit.
                with suppress(UnknownUnitError):
                    self._buffer.add_sample(source.quantity, source.key, seconds, source.read(state))
