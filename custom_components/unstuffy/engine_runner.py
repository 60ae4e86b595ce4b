"""Runs a room's engine in the executor, as its only writer."""

import threading
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from itertools import islice, takewhile

from homeassistant.core import HomeAssistant
from homeassistant.util import dt as dt_util

from .engine.pipeline.room import Room
from .engine.pipeline.state import RoomState
from .engine.pipeline.stream import StreamProcessor
from .engine.planning.preferences import Preferences
from .engine.timeseries.resampler import Reading, Resampler
from .sources.recorded import async_iter_recorded_readings
from .sources.source import Source

RECORDER_LOOKBACK_SECONDS = 7 * 86400
# An action waits for at most one executor job of this many steps.
STEPS_PER_JOB = 12


class EngineRunner:
    """Feeds readings to a `Room` and returns its states."""

    def __init__(self, hass: HomeAssistant, room: Room, sources: Sequence[Source]) -> None:
        # Replaced as a whole on the event loop, and handed to the engine before each job.
        self.preferences = Preferences()
        # Live readings. They wait here until the recorder's older ones have been processed.
        self.pending_readings: deque[Reading] = deque()
        self._hass = hass
        self._sources = sources
        # Not an asyncio lock, because cancelling a task does not stop its executor job.
        self._lock = threading.Lock()
        self._stream = self._create_stream(room)
        self._created_at = dt_util.utcnow().timestamp()
        self._catch_up_start = max(room.history.end or 0.0, self._created_at - RECORDER_LOOKBACK_SECONDS)

    @property
    def catch_up_seconds(self) -> float:
        """The length of the period that `async_catch_up` reads."""
        return self._created_at - self._catch_up_start

    def is_ahead_of(self, timestamp: float) -> bool:
        """Return whether the history ends after `timestamp`, as it does when the clock was set back."""
        return self._stream.is_ahead_of(timestamp)

    async def async_run[ResultT](self, job: Callable[[Room], ResultT]) -> ResultT:
        """Run `job` in the executor, with exclusive access to the room."""

        def run_job() -> ResultT:
            with self._lock:
                self._stream.room.advisor.preferences = self.preferences
                return job(self._stream.room)

        return await self._hass.async_add_executor_job(run_job)

    async def async_catch_up(self, sources: Sequence[Source]) -> None:
        """Process the recorded readings of `sources` between the history's end and the start."""
        batches = async_iter_recorded_readings(self._hass, sources, self._catch_up_start, self._created_at)
        async for batch_end, readings in batches:
            self._stream.readings.extend(readings)
            if readings:
                await self._async_step_to(min(batch_end, readings[-1].timestamp), compute_state=False)

    async def async_advance(self, timestamp: float) -> RoomState | None:
        """Process the pending readings and the frames completed by `timestamp`, and return the state."""
        # A reading can only be later than `timestamp` if the clock has been set back since.
        self._stream.readings.extend(
            reading._replace(timestamp=timestamp) if reading.timestamp > timestamp else reading
            for reading in self.pending_readings
        )
        self.pending_readings.clear()
        return await self._async_step_to(timestamp, compute_state=True)

    async def async_rewind(
        self, timestamp: float, load_backup: Callable[[float], Awaitable[Room | None]]
    ) -> None:
        """Replace the room by one that has learned only from the frames up to `timestamp`."""
        zone, run = dt_util.get_default_time_zone(), self._hass.async_add_executor_job
        config, frames = await self.async_run(lambda room: (room.spec, room.history.iter_frames(zone)))
        past_frames = takewhile(lambda frame: frame.timestamp <= timestamp, frames)
        new_room = await run(Room, config)
        while await run(lambda: [new_room.step(frame) for frame in islice(past_frames, STEPS_PER_JOB)]):
            pass
        # A clock jump longer than the history leaves no past frames.
        backup = await load_backup(timestamp) if new_room.history.end is None else None

        def replace_room(old_room: Room) -> None:
            replacement = backup or new_room
            replacement.inherit(old_room)
            self._stream = self._create_stream(replacement)

        await self.async_run(replace_room)

    def _create_stream(self, room: Room) -> StreamProcessor:
        quantities = {source.key: source.quantity for source in self._sources}
        weights = {source.key: source.weight for source in self._sources}
        zone = dt_util.get_default_time_zone()
        return StreamProcessor(room, partial(Resampler, quantities, zone, weights=weights))

    async def _async_step_to(self, timestamp: float, compute_state: bool) -> RoomState | None:
        def run_steps(_: Room) -> tuple[bool, RoomState | None]:
            is_done = self._stream.catch_up(timestamp, STEPS_PER_JOB)
            return is_done, self._stream.compute_state(timestamp) if is_done and compute_state else None

        while True:
            is_done, state = await self.async_run(run_steps)
            if is_done:
                return state
