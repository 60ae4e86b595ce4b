"""An integration that simulates the rooms' sensors and times every callback on the event loop."""

import asyncio
import gc
import json
import random
import time
from pathlib import Path
from typing import Any

from homeassistant.core import HomeAssistant, ServiceCall, ServiceResponse, SupportsResponse, callback
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.typing import ConfigType

DOMAIN = "probe"
CONFIG_SCHEMA = cv.empty_config_schema(DOMAIN)
REPORT_INTERVAL_SECONDS = 10
MIN_RECORDED_SECONDS = 0.002


class CallbackProfiler:
    """Records the maximum CPU time of each callback by name, and the maximum wall time of any."""

    def __init__(self) -> None:
        self._max_cpu_seconds: dict[str, float] = {}
        self._max_wall_seconds = 0.0
        self._gc_seconds = self._gc_start = 0.0
        run = asyncio.Handle._run

        def run_timed(handle: asyncio.Handle) -> None:
            self._gc_seconds, start, wall_start = 0.0, time.thread_time(), time.perf_counter()
            name = _get_callback_name(handle)
            run(handle)
            if (seconds := time.thread_time() - start - self._gc_seconds) > MIN_RECORDED_SECONDS:
                self._record(name, seconds)
            self._max_wall_seconds = max(self._max_wall_seconds, time.perf_counter() - wall_start)

        asyncio.Handle._run = run_timed  # type: ignore[method-assign, assignment]
        gc.callbacks.append(self._handle_gc_phase)

    @callback
    def pop_timings(self, call: ServiceCall) -> ServiceResponse:
        """Return the maxima in milliseconds, and reset them."""
        cpu_seconds, self._max_cpu_seconds = self._max_cpu_seconds, {}
        wall, self._max_wall_seconds = self._max_wall_seconds, 0.0
        return {"cpu": {name: 1000 * seconds for name, seconds in cpu_seconds.items()}, "wall": 1000 * wall}

    def _record(self, name: str, seconds: float) -> None:
        self._max_cpu_seconds[name] = max(self._max_cpu_seconds.get(name, 0.0), seconds)

    def _handle_gc_phase(self, phase: str, info: dict[str, int]) -> None:
        # Garbage collection pauses an arbitrary callback, so it is recorded separately.
        if phase == "start":
            self._gc_start = time.thread_time()
        else:
            self._gc_seconds += (seconds := time.thread_time() - self._gc_start)
            self._record("garbage collection", seconds)


@callback
def _collect_garbage(call: ServiceCall) -> ServiceResponse:
    start = time.thread_time()
    gc.collect()
    return {"ms": 1000 * (time.thread_time() - start)}


def _get_callback_name(handle: Any) -> str:
    task = getattr(handle._callback, "__self__", None)
    if not isinstance(task, asyncio.Task):
        return f"{getattr(handle._callback, '__module__', '')} {getattr(handle._callback, '__name__', '')}"
    # A task is attributed to Unstuffy if any coroutine in its await chain is Unstuffy's.
    coroutine: Any = task.get_coro()
    name = ""
    while code := getattr(coroutine, "cr_code", None):
        if not name or "unstuffy" in code.co_filename:
            name = f"{'/'.join(code.co_filename.split('/')[-3:])} {code.co_name}"
            name = f"unstuffy {name}" if "unstuffy" in code.co_filename else name
        coroutine = coroutine.cr_await
    return name


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    """Start the sensors of `probe.json`, staggered over the reporting interval."""
    probe_config = json.loads(
        await hass.async_add_executor_job(Path(hass.config.path("probe.json")).read_text)
    )
    hass.services.async_register(
        DOMAIN, "pop_timings", CallbackProfiler().pop_timings, supports_response=SupportsResponse.ONLY
    )
    hass.services.async_register(
        DOMAIN, "collect_garbage", _collect_garbage, supports_response=SupportsResponse.ONLY
    )

    def report_readings(room_index: int, delay: float) -> None:
        for quantity, (value, unit) in probe_config["sensors"].items():
            reading = round(value * random.gauss(1, 0.005), 1)
            hass.states.async_set(
                f"sensor.room_{room_index}_{quantity}", str(reading), {"unit_of_measurement": unit}
            )
        hass.loop.call_later(delay, report_readings, room_index, REPORT_INTERVAL_SECONDS)

    for room_index in range(probe_config["rooms"]):
        hass.states.async_set(f"binary_sensor.room_{room_index}_window", "off")
        report_readings(room_index, REPORT_INTERVAL_SECONDS * (room_index + 1) / probe_config["rooms"])
    return True
