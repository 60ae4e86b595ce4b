"""The status sensor of a room's guided test."""

from collections.abc import Iterable
from typing import override

from homeassistant.components.sensor import SensorDeviceClass, SensorEntity, SensorEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.helpers.entity import Entity

from ..engine.analysis.calibration.guided import ProgressStatus
from ..entity import RoomEntity
from ..room import RoomRuntime

TEST_STATUS = SensorEntityDescription(
    key="test_status",
    device_class=SensorDeviceClass.ENUM,
    options=[status.value for status in ProgressStatus],
    entity_category=EntityCategory.DIAGNOSTIC,
)


def create_calibration_sensors(room: RoomRuntime) -> Iterable[Entity]:
    """Create the status sensor of a room that can run guided tests."""
    return [GuidedTestSensor(room, TEST_STATUS)] if room.calibration.is_supported else []


class GuidedTestSensor(RoomEntity, SensorEntity):
    """The status of the running test, with its scenario and its message as attributes."""

    @property
    @override
    def native_value(self) -> str:
        test = self.coordinator.calibration.test
        return (test.progress.status if test else ProgressStatus.IDLE).value

    @property
    @override
    def extra_state_attributes(self) -> dict[str, str]:
        if (test := self.coordinator.calibration.test) is None:
            return {}
        return {
            "scenario": test.scenario.value,
            "message": test.progress.message.translate(self.hass.config.language),
        }
