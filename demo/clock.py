"""Runs Home Assistant with a clock that can skip ahead, so that tests need not wait for it.

The first argument is a file that holds the clock's total offset in seconds. On SIGUSR1, the offset is
applied, and the file is truncated as an acknowledgement.
"""

import asyncio
import runpy
import signal
import sys
import time
from pathlib import Path

import time_machine


class SkippingClock:
    """Moves the wall clock and the event loop's timers together, as after a system suspend."""

    def __init__(self, offset_path: Path) -> None:
        self._file = offset_path.open("r+b", buffering=0)
        self._offset_seconds = 0.0
        self._traveller = time_machine.travel(time.time(), tick=True).start()
        real_monotonic = time.monotonic
        time.monotonic = lambda: real_monotonic() + self._offset_seconds

    def apply_offset(self) -> None:
        """Apply the offset in the file."""
        self._file.seek(0)
        offset_seconds = float(self._file.read())
        self._traveller.shift(offset_seconds - self._offset_seconds)
        self._offset_seconds = offset_seconds
        self._file.truncate(0)

    def schedule_offset(self) -> None:
        """Apply the offset between two callbacks. A callback that spans the jump would be logged as slow."""
        asyncio.get_running_loop().call_soon_threadsafe(self.apply_offset)


if __name__ == "__main__":
    clock = SkippingClock(Path(sys.argv.pop(1)))
    clock.apply_offset()
    signal.signal(signal.SIGUSR1, lambda *_: clock.schedule_offset())
    runpy.run_module("homeassistant", run_name="__main__")
