"""A test harness that runs an `Advisor` with known air change rates, independent of the other stages."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np

from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomConfig, RoomType
from unstuffy.estimation.estimate import RoomEstimate
from unstuffy.forecast.forecast import FORECAST_STEPS, PLAN_STEPS, Forecast
from unstuffy.physics.airflows import AirChangeRates
from unstuffy.physics.positions import ActuatorPositions
from unstuffy.pipeline.archive import pack_archive, unpack_archive
from unstuffy.planning.advisor import Advisor
from unstuffy.planning.preferences import Preferences
from unstuffy.planning.recommendation import build_recommendation
from unstuffy.planning.state import AdvisorState
from unstuffy.timeseries.frame import Frame
from unstuffy.timeseries.history import History

WINTER = {"temperature": 21, "outdoor_temperature": 4}


class AdvisorHarness:
    """Holds each reading until it is changed. A value of None removes the reading."""

    def __init__(self, readings, room_type=RoomType.OFFICE, hour=10, spec=None, **preferences):
        quantities = frozenset(map(Quantity, readings))
        self.spec = replace(RoomConfig.from_defaults(room_type, quantities), **(spec or {}))
        self.history = History()
        self.advisor = Advisor(self.spec, self.history)
        self.advisor.preferences = Preferences(**preferences)
        self.estimate = RoomEstimate(AirChangeRates.from_defaults(self.spec), ActuatorPositions(), 430.0)
        self.time = datetime(2031, 1, 6, hour, tzinfo=UTC)
        self.readings = dict(readings)
        self.forecast = self.risk = None
        self.estimated = frozenset()
        # The quantities that count as not updated, unless a step sets them.
        self.held = frozenset()

    @property
    def context(self):
        return self.advisor.context

    def set_forecast(self, people, minutes_to_limit=None, high=900.0):
        """Set a forecast of `people` occupants, given as a scalar or for each step."""
        curve = np.full(FORECAST_STEPS, high)
        source = np.broadcast_to(people, PLAN_STEPS) * self.spec.co2_per_person_m3h
        self.forecast = Forecast(curve, curve, curve, source, minutes_to_limit)

    def step(self, steps=1, **changes):
        """Apply `changes`, process `steps` frames, and return the last advice."""
        for _ in range(steps):
            self.time += timedelta(minutes=5)
            frame = self._create_frame(changes)
            self.history.append(frame)
            self.advice = self.advisor.step(frame, self.estimate, self.forecast, self.risk)
        return self.advice

    def update(self, **changes):
        """Apply `changes` and return the advice, without advancing the time."""
        self.advice = self.advisor.update_advice(
            self._create_frame(changes), self.estimate, self.forecast, self.risk
        )
        return self.advice

    def get_recommendation(self):
        return build_recommendation(self.advisor.context, self.advice)

    def restart(self):
        _, stored = unpack_archive(pack_archive(self.advisor.export_state().to_dict()))
        preferences = self.advisor.preferences
        self.advisor = Advisor(self.spec, self.history)
        self.advisor.preferences = preferences
        self.advisor.restore_state(AdvisorState.decode(stored))

    def _create_frame(self, changes):
        self.readings = {key: value for key, value in (self.readings | changes).items() if value is not None}
        updated = frozenset(self.readings) - self.held.difference(changes)
        return Frame(self.time, self.readings, self.readings, updated, estimated=self.estimated)


def get_advice(readings, **settings):
    return AdvisorHarness(readings, **settings).step()
