import pytest

from tests.engine.virtual_sensors.office import STEPS_PER_DAY, get_step_time, simulate_office
from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomConfig, RoomType
from unstuffy.physics.airflows import AirChangeRates
from unstuffy.pipeline.archive import pack_archive, unpack_archive
from unstuffy.timeseries.frame import Frame
from unstuffy.timeseries.history import History, HistoryState
from unstuffy.virtual_sensors.sensors import VirtualSensors
from unstuffy.virtual_sensors.state import VirtualSensorsState

COLUMNS = simulate_office(14)


class StageHarness:
    """Feeds `VirtualSensors` and its history in the same order as a room."""

    columns = COLUMNS

    def __init__(self, quantities=tuple(COLUMNS), archive=None, config=None):
        self.config = config or RoomConfig.from_defaults(
            RoomType.OFFICE, frozenset(map(Quantity, quantities))
        )
        self.history = History()
        self.sensors = VirtualSensors(self.config, self.history)
        self.step_index = 0
        self._rates = AirChangeRates.from_defaults(self.config)
        if archive:
            _, data = unpack_archive(archive)
            self.history.restore_state(HistoryState.decode(data["history"]))
            self.sensors.restore_state(VirtualSensorsState.decode(data["sensors"]))
            self.step_index = data["step_index"]

    def pack(self):
        sensors = self.sensors.export_state().to_dict()
        return pack_archive(
            {
                "history": self.history.export_state().to_dict(),
                "sensors": sensors,
                "step_index": self.step_index,
            }
        )

    def step(self, means, updated=None):
        frame = Frame(
            get_step_time(self.step_index), means, means, frozenset(means if updated is None else updated)
        )
        self.step_index += 1
        self.history.append(frame)
        return self.sensors.step(frame, self._rates)

    def get_reading(self, without=()):
        return {
            name: float(column[self.step_index % len(column)])
            for name, column in self.columns.items()
            if name not in without
        }

    def run(self, step_count, without=()):
        return [self.step(self.get_reading(without)) for _ in range(step_count)]


@pytest.fixture
def create_stage():
    return StageHarness


@pytest.fixture(scope="session")
def trained_archive():
    stage = StageHarness()
    stage.run(7 * STEPS_PER_DAY)
    return stage.pack()


@pytest.fixture
def trained_stage(trained_archive):
    return StageHarness(archive=trained_archive)
