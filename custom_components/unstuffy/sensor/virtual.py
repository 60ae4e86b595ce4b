"""Virtual sensors. They have no device class or state class, so they are not treated as measurements."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any, override

from homeassistant.helpers.entity import Entity

from ..engine.core.quantities import MICROGRAMS_PER_M3, PPM, Quantity
from ..engine.pipeline.state import RoomState
from ..engine.virtual_sensors.occupancy import OCCUPANCY_QUANTITIES
from ..engine.virtual_sensors.readings import ValidationStatus
from ..room import RoomRuntime
from ..virtual_sensors import CAPABILITIES_KEY, VirtualSensorCapabilities
from .entity import RoomSensor, RoomSensorDescription

ROUNDING_STEPS = {Quantity.CO2: 20, Quantity.PM25: 1, Quantity.VOC: 10}
# While the value is unchanged, the interval is updated once a bound has moved by this many rounding steps.
INTERVAL_TOLERANCE_STEPS = 5


def create_virtual_sensors(room: RoomRuntime) -> Iterator[Entity]:
    """Create a sensor for each pollutant that the room measures or can estimate."""
    capabilities = VirtualSensorCapabilities.decode(room.persistent_data[CAPABILITIES_KEY])
    quantities = {*room.spec.measured_quantities, *capabilities.pollutants}
    if quantities.intersection(OCCUPANCY_QUANTITIES):
        quantities.add(Quantity.CO2)
    units = {
        Quantity.CO2: PPM,
        Quantity.PM25: MICROGRAMS_PER_M3,
        Quantity.VOC: capabilities.voc_kind.unit or None,
    }
    for pollutant, step in ROUNDING_STEPS.items():
        if pollutant in quantities:
            description = RoomSensorDescription(
                key=f"virtual_{pollutant}",
                native_unit_of_measurement=units[pollutant],
                value_fn=partial(_get_value, pollutant),
                attributes_fn=partial(_serialize_attributes, pollutant),
                step=step,
            )
            yield VirtualSensor(room, description)


class VirtualSensor(RoomSensor):
    """An estimate, whose attributes are also updated while its value is unchanged."""

    @override
    def _update_attributes(self) -> None:
        super()._update_attributes()
        description, current = self.entity_description, self._attr_extra_state_attributes
        if self.coordinator.data and description.attributes_fn and description.step:
            attributes = description.attributes_fn(self.coordinator.data)
            tolerance = INTERVAL_TOLERANCE_STEPS * description.step
            if attributes.keys() != current.keys() or any(
                abs(value - current[name]) >= tolerance if name in ("low", "high") else value != current[name]
                for name, value in attributes.items()
            ):
                # Without a previous value, the base class updates the value and the attributes together.
                self._attr_native_value = None
                super()._update_attributes()


def _get_value(pollutant: Quantity, state: RoomState) -> float | None:
    provenance = state.virtual.provenance.get(pollutant)
    if provenance is None or provenance.status is ValidationStatus.NO_BETTER_THAN_TYPICAL:
        return None
    return state.virtual.estimates[pollutant].value


def _serialize_attributes(pollutant: Quantity, state: RoomState) -> dict[str, Any]:
    if (provenance := state.virtual.provenance.get(pollutant)) is None:
        return {"status": "learning"}
    estimate, step = state.virtual.estimates[pollutant], ROUNDING_STEPS[pollutant]
    attributes: dict[str, Any] = {
        "status": provenance.status.value,
        "basis": provenance.origin.value,
        "inputs": sorted(map(str, provenance.inputs)),
        "standing_in": pollutant in state.frame.estimated,
    }
    if provenance.status is not ValidationStatus.NO_BETTER_THAN_TYPICAL:
        # Rounded outwards, so that the interval contains the rounded value.
        attributes |= {
            "low": math.floor(estimate.low / step) * step,
            "high": math.ceil(estimate.high / step) * step,
        }
    if metrics := provenance.metrics:
        digits = None if step > 1 else 1
        attributes |= {
            "error": round(metrics.mae, digits),
            "typical": round(metrics.median, digits),
            "typical_error": round(metrics.median_mae, digits),
            "days_tested": math.floor(metrics.day_count),
        }
    return attributes
