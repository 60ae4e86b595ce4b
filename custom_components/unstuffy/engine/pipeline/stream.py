"""Steps a room from a live stream of readings."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from ..core.quantities import Quantity
from ..timeseries.frame import STEP_SECONDS, STEPS_PER_DAY
from ..timeseries.resampler import Reading, Resampler, get_frame_end
from .room import Room
from .state import RoomState

# A longer gap is an outage or a clock jump. It is skipped instead of stepped through.
MAX_GAP_SECONDS = STEPS_PER_DAY * STEP_SECONDS
# A frame may be closed early, so the history can be this far ahead of a correct clock.
CLOCK_TOLERANCE_SECONDS = 3 * STEP_SECONDS


class StreamProcessor:
    """Resamples queued readings, and steps the room with each completed frame."""

    def __init__(self, room: Room, create_resampler: Callable[[float], Resampler]) -> None:
        self.room = room
        # In chronological order. Another thread may append.
        self.readings: deque[Reading] = deque()
        self._create_resampler = create_resampler
        self._resampler: Resampler | None = None

    def catch_up(self, timestamp: float, max_steps: int) -> bool:
        """Process the readings and frames up to `timestamp`. Return False if `max_steps` did not suffice."""
        for _ in range(max_steps):
            resampler = self._get_resampler(timestamp)
            while self.readings and self.readings[0].timestamp <= min(resampler.end, timestamp):
                resampler.add(self.readings.popleft())
            if resampler.end >= timestamp:
                return True
            self.room.step(resampler.close())
        return False

    def compute_state(self, timestamp: float) -> RoomState | None:
        """Return the state at `timestamp`, with advice from the open frame. Call `catch_up` first."""
        if self.is_ahead_of(timestamp):
            return None
        room, resampler = self.room, self._get_resampler(timestamp)
        open_frame = resampler.peek(timestamp)
        primary = {Quantity.CO2} & room.spec.measured_quantities or room.spec.measured_quantities
        had_readings = room.state is not None and not primary.isdisjoint(room.state.measured.means)
        has_first_reading = not had_readings and not primary.isdisjoint(open_frame.means)
        is_quick_restart = room.state is None and (room.history.end or 0.0) >= timestamp - STEP_SECONDS
        # Neither the first reading nor a restart waits for the end of the frame.
        if has_first_reading and not is_quick_restart and resampler.end == get_frame_end(timestamp):
            return room.step(resampler.close())
        # Hazard warnings need no primary reading.
        if has_first_reading or is_quick_restart or (room.state is None and open_frame.means):
            room.preview(
                replace(open_frame, time=datetime.fromtimestamp(resampler.end, open_frame.time.tzinfo))
            )
        return room.update_advice(open_frame)

    def is_ahead_of(self, timestamp: float) -> bool:
        """Return whether the history ends after `timestamp`, as it does when the clock was set back."""
        end = self.room.history.end
        return end is not None and end > timestamp + CLOCK_TOLERANCE_SECONDS

    def _get_resampler(self, timestamp: float) -> Resampler:
        next_timestamp = min(self.readings[0].timestamp, timestamp) if self.readings else timestamp
        if self._resampler is None:
            end = self.room.history.end
            self._resampler = self._create_resampler(next_timestamp if end is None else end + STEP_SECONDS)
            if end is not None and next_timestamp - end <= 2 * STEP_SECONDS:
                for key in self.room.history.keys:
                    if not math.isnan(value := self.room.history.get_values(key, 1).item()):
                        self._resampler.set_reference(key, end, value)
        if next_timestamp - self._resampler.end > MAX_GAP_SECONDS:
            self._resampler.skip_to(next_timestamp)
        return self._resampler
