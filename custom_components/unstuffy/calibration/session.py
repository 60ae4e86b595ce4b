"""Runs a room's guided test, from its start to its result."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from homeassistant.components import persistent_notification
from homeassistant.core import CALLBACK_TYPE, callback
from homeassistant.helpers.event import async_track_time_interval
from homeassistant.util import dt as dt_util

from ..const import DOMAIN
from ..coordinator import RoomCoordinator
from ..engine.analysis.calibration import guided
from ..engine.analysis.calibration.calibrate import calibrate
from ..engine.analysis.calibration.config import CalibrationConfig, Scenario
from ..engine.analysis.calibration.fit import SCENARIO_TITLES, Calibration, format_derived_quantity
from ..engine.analysis.calibration.guided import Progress, ProgressStatus
from ..engine.core.errors import UnstuffyError
from ..engine.core.quantities import Quantity
from ..engine.core.types import Estimate
from ..engine.i18n.messages import Message, MessageKey
from ..errors import create_validation_error
from .sampler import Sampler
from .store import CalibrationStore, StoredRunningTest, StoredTest

TICK_INTERVAL = timedelta(minutes=1)
# A running test is fitted again once its duration has grown by this factor.
REFIT_FACTOR = 1.03

_ADOPTED = MessageKey("calibration.result_adopted")
_NOT_ADOPTED = MessageKey("calibration.result_not_adopted")
_TIMED_OUT = MessageKey("calibration.result_timed_out")
_ENDED_BY_HAZARD = MessageKey("calibration.result_hazard")
_CLOSE_WINDOWS = MessageKey("calibration.action_close_windows")
_STOP_VENTILATOR = MessageKey("calibration.action_stop_ventilator")
_ATYPICAL_RESULT = MessageKey("calibration.error_atypical_result")


@dataclass
class RunningTest:
    """A test between its start and its end."""

    scenario: Scenario
    sampler: Sampler
    unsubscribers: list[CALLBACK_TYPE]
    # The data when the test first became ready with a typical rate.
    ready_data: StoredTest | None
    progress: Progress = guided.INITIAL_PROGRESS
    assessed_seconds: float = 0.0


@dataclass(frozen=True)
class FittedTest:
    """A test's data with its result, and the rates that the room can adopt from it."""

    data: StoredTest
    calibration: Calibration
    rates: dict[str, Estimate]


def fit_test(data: StoredTest, config: CalibrationConfig) -> FittedTest:
    """Fit a test's samples. This blocks, and raises `UnstuffyError` if they yield no rate."""
    recording = guided.build_recording(data.samples)
    calibration = calibrate(recording, config)
    return FittedTest(data, calibration, guided.select_adoptable_rates(recording, calibration))


def _fit_undisturbed(
    data: StoredTest, ready_data: StoredTest | None, config: CalibrationConfig
) -> FittedTest:
    """Fit all of `data`, or only `ready_data` if the later samples contradict it."""
    if ready_data is None:
        return fit_test(data, config)
    ready_fit = fit_test(replace(ready_data, started=data.started), config)
    with suppress(UnstuffyError):
        if guided.is_consistent((full_fit := fit_test(data, config)).calibration, ready_fit.calibration):
            return full_fit
    return ready_fit


class CalibrationSession:
    """A room's running test, if it has one, and its stored results."""

    def __init__(self, room: RoomCoordinator) -> None:
        self.room = room
        self.store = CalibrationStore(room)
        self.test: RunningTest | None = None
        # Held while a test is fitted or ended.
        self._lock = asyncio.Lock()
        self._abort_task: asyncio.Task[None] | None = None
        self._notification_id = f"{DOMAIN}_test_{room.id}"

    @property
    def is_supported(self) -> bool:
        """Whether the room measures a tracer, CO₂ or PM2.5."""
        return not self.room.spec.measured_quantities.isdisjoint({Quantity.CO2, Quantity.PM25})

    @property
    def is_testing(self) -> bool:
        """Whether a test is running, which switching a fan or airing would invalidate."""
        return self.test is not None

    @property
    def selected_scenario(self) -> Scenario:
        """The scenario that the start button runs."""
        return self.store.data.chosen

    @selected_scenario.setter
    def selected_scenario(self, scenario: Scenario) -> None:
        self.store.update_data(chosen=scenario)

    def get_instructions(self, scenario: Scenario) -> Message:
        """Return the instructions for `scenario`, for the tracer that this room measures."""
        return guided.get_instructions(scenario, Quantity.CO2 in self.room.spec.measured_quantities)

    def create_config(self, scenario: Scenario, **options: Any) -> CalibrationConfig:
        """Create a configuration with the room's learned baseline and rates, overridden by `options`."""
        config = CalibrationConfig(scenario, self.room.spec)
        if state := self.room.data:
            config = replace(
                config, outdoor_co2_ppm=state.estimate.baseline_ppm, prior_rates=state.estimate.airflows
            )
        return replace(config, **options)

    async def async_start(self, scenario: Scenario) -> None:
        """Start a test, and post its instructions as a notification."""
        tracers = {Quantity.PM25} if scenario is Scenario.PURIFIER else {Quantity.CO2, Quantity.PM25}
        if tracers.isdisjoint(self.room.spec.measured_quantities):
            raise create_validation_error("test_needs_sensor", room=self.room.name)
        async with self._lock:
            if self.test:
                raise create_validation_error("test_running", room=self.room.name)
            if hazard := self._find_hazard(scenario):
                raise create_validation_error(
                    "test_hazard", room=self.room.name, hazard=self._translate(hazard)
                )
            self._start_test(
                scenario, Sampler(self.room, StoredTest(scenario, dt_util.utcnow().timestamp(), {}))
            )
            self._notify(scenario, self._translate(self.get_instructions(scenario)))
        await self._async_commit()

    async def async_finish(self, is_unattended: bool = False) -> FittedTest:
        """End the test and adopt its result. Without a result, this raises and the test continues."""
        async with self._lock:
            if (test := self.test) is None:
                raise create_validation_error("no_test_running", room=self.room.name)
            fitted = await self._async_fit(test, is_unattended)
            if self.test is not test:
                raise create_validation_error("room_not_ready", room=self.room.name)
            self._stop_test()
            self._notify(test.scenario, await self._async_adopt(fitted))
            await self._async_commit()
            return fitted

    async def async_reject(self, scenario: Scenario | None = None) -> None:
        """Cancel the running test, or else delete the latest result. `scenario` restricts both."""
        async with self._lock:
            if self.test and scenario in (None, self.test.scenario):
                self._stop_test()
            elif result := self.store.get_latest_result(scenario):
                await self.store.async_remove_result(result)
            else:
                raise create_validation_error("no_test", room=self.room.name)
            if self.test is None:
                persistent_notification.async_dismiss(self.room.hass, self._notification_id)
            await self._async_commit()

    async def async_resume(self) -> None:
        """Continue the test that was running when the room stopped, unless a hazard rules it out."""
        if stored := self.store.data.running:
            sampler = Sampler(self.room, stored)
            await sampler.async_backfill()
            test = self._start_test(stored.scenario, sampler, stored.when_ready)
            if hazard := self._find_hazard(test.scenario):
                await self._async_abort(test, hazard)

    @callback
    def async_suspend(self) -> None:
        """Store the running test and release its subscriptions, when the room stops."""
        if self._abort_task:
            self._abort_task.cancel()
        if self.test:
            self._store_running_test()
            self._stop_test()

    def _start_test(
        self, scenario: Scenario, sampler: Sampler, ready_data: StoredTest | None = None
    ) -> RunningTest:
        sampler.async_start()
        unsubscribers = [
            sampler.async_stop,
            async_track_time_interval(
                self.room.hass, self._async_tick, TICK_INTERVAL, cancel_on_shutdown=True
            ),
            self.room.building.hazards.async_add_listener(self._check_hazards),
            self.room.async_add_listener(self._check_hazards),
        ]
        self.test = RunningTest(scenario, sampler, unsubscribers, ready_data)
        return self.test

    def _stop_test(self) -> None:
        for unsubscribe in self.test.unsubscribers if self.test else ():
            unsubscribe()
        self.test = None

    def _find_hazard(self, scenario: Scenario) -> Message | None:
        # The room's state adds cold, and smoke that only its own sensor has detected.
        outdoor, state = self.room.building.hazards.current, self.room.data
        hazards = outdoor.active.union(state.context.hazards if state else ())
        return guided.find_blocking_hazard(scenario, hazards, outdoor.is_freezing)

    @callback
    def _check_hazards(self) -> None:
        is_aborting = self._abort_task is not None and not self._abort_task.done()
        if (test := self.test) and not is_aborting and (hazard := self._find_hazard(test.scenario)):
            self._abort_task = self.room.building.entry.async_create_background_task(
                self.room.hass, self._async_abort(test, hazard), f"{DOMAIN} abort test", eager_start=False
            )

    async def _async_abort(self, test: RunningTest, hazard: Message) -> None:
        """End `test` because of `hazard`. If it was ready, its result is adopted as after a timeout."""
        async with self._lock:
            if self.test is not test:
                return
            self._stop_test()
            self._store_running_test()
            action = _STOP_VENTILATOR if test.scenario is Scenario.VENTILATOR else _CLOSE_WINDOWS
            warning = self._translate(_ENDED_BY_HAZARD(hazard=hazard, action=action()))
            self._notify(test.scenario, warning)
            if test.ready_data:
                with suppress(UnstuffyError):
                    summary = await self._async_adopt(await self._async_fit(test, is_unattended=True))
                    self._notify(test.scenario, f"{warning}\n\n{summary}")
            await self._async_commit()

    async def _async_tick(self, now: datetime) -> None:
        if (test := self.test) is None or self._lock.locked():
            return
        elapsed_seconds = test.sampler.get_elapsed_seconds()
        if elapsed_seconds >= guided.get_timeout_seconds(test.scenario):
            await self._async_handle_timeout(test)
        elif elapsed_seconds > REFIT_FACTOR * test.assessed_seconds:
            test.assessed_seconds = elapsed_seconds
            async with self._lock:
                await self._async_update_progress(test)

    async def _async_update_progress(self, test: RunningTest) -> None:
        data, config = test.sampler.export_test(), self.create_config(test.scenario)
        progress = await self.room.hass.async_add_executor_job(
            guided.assess_progress, guided.build_recording(data.samples), config, test.assessed_seconds / 3600
        )
        if self.test is not test:
            return
        is_ready = progress.status is ProgressStatus.READY
        if is_ready and progress.calibration and guided.is_typical(progress.calibration):
            test.ready_data = test.ready_data or data
        if progress.status is not test.progress.status:
            if is_ready or progress.status is ProgressStatus.DISTURBED:
                self._notify(test.scenario, f"{self._translate(progress.message)}.")
            else:
                self._notify(test.scenario, self._translate(self.get_instructions(test.scenario)))
        test.progress = progress
        self._store_running_test()
        self.room.async_update_listeners()

    async def _async_handle_timeout(self, test: RunningTest) -> None:
        try:
            await self.async_finish(is_unattended=True)
        except UnstuffyError as error:
            if self.test is test:
                await self.async_reject()
                self._notify(test.scenario, self._translate(_TIMED_OUT(reason=error.message)))

    async def _async_fit(self, test: RunningTest, is_unattended: bool) -> FittedTest:
        """Fit `test`. An atypical rate is an error if no user confirms that the room was set up correctly."""
        fitted = await self.room.hass.async_add_executor_job(
            _fit_undisturbed, test.sampler.export_test(), test.ready_data, self.create_config(test.scenario)
        )
        if is_unattended and not guided.is_typical(fitted.calibration):
            raise UnstuffyError(_ATYPICAL_RESULT())
        return fitted

    async def _async_adopt(self, fitted: FittedTest) -> str:
        """Store and adopt a result, and return its summary as a Markdown list."""
        calibration = fitted.calibration
        self._store_running_test()
        await self.store.async_add_result(fitted.data, calibration.config.outdoor_co2_ppm, fitted.rates)
        lines = (
            *(format_derived_quantity(*item) for item in calibration.quantities.items()),
            *calibration.notes,
            _ADOPTED() if fitted.rates else _NOT_ADOPTED(),
        )
        return "\n".join(f"- {self._translate(line)}" for line in lines)

    async def _async_commit(self) -> None:
        self._store_running_test()
        self.room.async_update_listeners()
        await self.room.async_save()
        await self.room.async_refresh()

    def _store_running_test(self) -> None:
        running = None
        if test := self.test:
            data = test.sampler.export_test()
            running = StoredRunningTest(data.scenario, data.started, data.samples, test.ready_data)
        self.store.update_data(running=running)

    def _notify(self, scenario: Scenario, text: str) -> None:
        # Only the text is rendered as Markdown, so the room's name goes in the title.
        title = f"{self.room.name}: {self._translate(SCENARIO_TITLES[scenario])}"
        persistent_notification.async_create(self.room.hass, text, title, self._notification_id)

    def _translate(self, message: Message) -> str:
        return message.translate(self.room.hass.config.language)


async def async_start_calibration(room: RoomCoordinator) -> CalibrationSession:
    """Create the session of `room`, and resume its running test."""
    session = CalibrationSession(room)
    room.async_on_stop(session.async_suspend)
    await session.store.async_reset_replaced_equipment()
    await session.async_resume()
    return session
