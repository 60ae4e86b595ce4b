"""Base classes of the sensors that are read from a room's state."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, override

from homeassistant.components.sensor import SensorEntity, SensorEntityDescription
from homeassistant.core import callback

from ..engine.pipeline.state import RoomState
from ..entity import RoomEntity
from ..room import RoomRuntime

# An estimate that changes by less than this fraction is not written to the recorder.
RELATIVE_STEP = 0.15


@dataclass(frozen=True, kw_only=True)
class RoomSensorDescription(SensorEntityDescription):
    """Describes a sensor that is read from the room's state."""

    value_fn: Callable[[RoomState], float | str | None]
    # A numeric value is rounded to a multiple of this, and changes only once it is a whole step away.
    step: float | None = None
    # The attributes of a numeric value are updated only with it, since each change is a row in the recorder.
    attributes_fn: Callable[[RoomState], Mapping[str, Any]] | None = None


class RoomSensor(RoomEntity, SensorEntity):
    """A sensor that is read from the room's state."""

    entity_description: RoomSensorDescription

    def __init__(self, coordinator: RoomRuntime, description: RoomSensorDescription) -> None:
        super().__init__(coordinator, description)
        self._attr_extra_state_attributes = {}
        self._update_attributes()

    @property
    @override
    def available(self) -> bool:
        return self._attr_available

    @callback
    @override
    def _handle_coordinator_update(self) -> None:
        previous = (self._attr_available, self._attr_native_value, self._attr_extra_state_attributes)
        self._update_attributes()
        if previous != (self._attr_available, self._attr_native_value, self._attr_extra_state_attributes):
            self.async_write_ha_state()

    def _update_attributes(self) -> None:
        description, state, current = self.entity_description, self.coordinator.data, self._attr_native_value
        self._attr_available = state is not None
        if state is None:
            self._attr_native_value = None
            return
        value = description.value_fn(state)
        if (step := description.step) and isinstance(value, float | int):
            # Zero means "none" or "now", so it is shown as soon as it is reached.
            if isinstance(current, float | int) and abs(value - current) < step and (value or not current):
                return
            value = round(round(value / step) * step, None if step >= 1 else 6)
        self._attr_native_value = value
        if description.attributes_fn:
            self._attr_extra_state_attributes = dict(description.attributes_fn(state))


class RelativeStepSensor(RoomSensor):
    """A sensor that changes only by at least `RELATIVE_STEP` of its value."""

    @override
    def _update_attributes(self) -> None:
        state, current = self.coordinator.data, self._attr_native_value
        value = state and self.entity_description.value_fn(state)
        if not (
            isinstance(value, float | int)
            and isinstance(current, float | int)
            and math.isclose(value, current, rel_tol=RELATIVE_STEP)
        ):
            super()._update_attributes()
