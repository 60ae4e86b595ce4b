"""The stored guided tests of a room, and the adoption of their results by its estimator."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from ..coordinator import RoomCoordinator
from ..engine.analysis.calibration.config import Scenario
from ..engine.core.quantities import Quantity
from ..engine.core.schema import Schema
from ..engine.core.types import Estimate
from ..engine.pipeline.room import Room

DATA_KEY = "calibration"
# The previous result is retained, so that rejecting the latest one restores it.
RESULTS_PER_SCENARIO = 2


@dataclass(frozen=True)
class StoredTest(Schema):
    """The raw data of a test."""

    scenario: Scenario
    # A Unix timestamp.
    started: float
    # Rows of seconds since the start and value.
    samples: dict[Quantity, np.ndarray]


@dataclass(frozen=True)
class StoredRunningTest(StoredTest):
    """A test that has not finished."""

    # The data when it first became ready. The room may be used again long before the test is finished.
    when_ready: StoredTest | None


@dataclass(frozen=True)
class StoredResult(StoredTest):
    """A finished test."""

    # The CO₂ baseline that it was fitted with, in ppm.
    floor: float | None
    # The adopted rates by name, each as value, low and high.
    rates: dict[str, tuple[float, float, float]]


@dataclass(frozen=True)
class CalibrationData(Schema):
    """The entry in a room's persistent data."""

    # In chronological order.
    results: list[StoredResult] = field(default_factory=list)
    running: StoredRunningTest | None = None
    # The option of the scenario select.
    chosen: Scenario = Scenario.CLOSED
    # The source keys of the fans and the purifiers that the results apply to.
    equipment: dict[Quantity, list[str]] = field(default_factory=dict)


class CalibrationStore:
    """Reads and updates a room's `CalibrationData`, which is saved with the room."""

    def __init__(self, room: RoomCoordinator) -> None:
        self._room = room
        self.data = CalibrationData.decode(room.persistent_data.get(DATA_KEY, {}))

    def update_data(self, **changes: Any) -> None:
        """Replace fields of `data`."""
        self.data = replace(self.data, **changes)
        self._room.persistent_data[DATA_KEY] = self.data.to_dict()

    def get_latest_result(self, scenario: Scenario | None = None) -> StoredResult | None:
        """Return the latest result of `scenario`, or of any scenario if that is None."""
        results = reversed(self.data.results)
        return next((result for result in results if scenario in (None, result.scenario)), None)

    async def async_add_result(
        self, test: StoredTest, co2_baseline_ppm: float | None, rates: dict[str, Estimate]
    ) -> None:
        """Store a result, and make the estimator adopt its `rates`."""
        stored_rates = {name: (rate.value, rate.low, rate.high) for name, rate in rates.items()}
        result = StoredResult(test.scenario, test.started, test.samples, co2_baseline_ppm, stored_rates)
        self.update_data(results=[*self.data.results, result])
        same_scenario = [other for other in self.data.results if other.scenario is test.scenario]
        if len(same_scenario) > RESULTS_PER_SCENARIO:
            self._delete_result(same_scenario[0])
        await self._async_apply_rates(rates, is_new=True)

    async def async_remove_result(self, result: StoredResult) -> None:
        """Delete `result`, and revert its rates to those of earlier results or to the learned ones."""
        self._delete_result(result)
        await self._async_apply_rates(result.rates, is_new=False)

    async def async_reset_replaced_equipment(self) -> None:
        """Discard the rate of the ventilator or the purifier if its sources have changed."""
        for quantity in (Quantity.FAN, Quantity.PURIFIER):
            keys = sorted(source.key for source in self._room.own_sources if source.quantity is quantity)
            if not keys:
                continue
            results = self.data.results
            if self.data.equipment.get(quantity, keys) != keys:
                await self._room.async_run(partial(_reset_equipment, quantity.value))
                results = [
                    replace(
                        result, rates={name: rate for name, rate in result.rates.items() if name != quantity}
                    )
                    for result in results
                ]
            self.update_data(results=results, equipment=self.data.equipment | {quantity: keys})

    def _delete_result(self, result: StoredResult) -> None:
        self.update_data(results=[other for other in self.data.results if other is not result])

    async def _async_apply_rates(self, names: Collection[str], is_new: bool) -> None:
        latest_rates = {name: rate for result in self.data.results for name, rate in result.rates.items()}

        def apply_rates(engine: Room) -> None:
            for name in names:
                if name in latest_rates:
                    engine.estimator.apply_calibration(name, Estimate(*latest_rates[name]), is_new)
                else:
                    engine.estimator.remove_calibration(name)

        await self._room.async_run(apply_rates)


def _reset_equipment(name: str, engine: Room) -> None:
    engine.estimator.replace_equipment(name)
