"""Sensors for a room's estimates. They have no state class, so they are not mistaken for measurements."""

from collections.abc import Callable, Iterator
from typing import Any, override

from homeassistant.components.sensor import SensorDeviceClass
from homeassistant.const import PERCENTAGE, EntityCategory
from homeassistant.helpers.entity import Entity

from ..engine.core.quantities import PPM, Quantity
from ..engine.core.types import Estimate
from ..engine.physics.airflows import AirChangeRates
from ..engine.pipeline.state import RoomState
from ..measures import MEASURES
from ..room import RoomRuntime
from .entity import RelativeStepSensor, RoomSensor, RoomSensorDescription

PER_HOUR = "1/h"


class RateSensor(RoomSensor):
    """A learned rate. Its interval attributes are updated even while its value is unchanged."""

    @override
    def _update_attributes(self) -> None:
        super()._update_attributes()
        if self.coordinator.data and self.entity_description.attributes_fn:
            self._attr_extra_state_attributes = dict(
                self.entity_description.attributes_fn(self.coordinator.data)
            )


def _get_window_state(state: RoomState) -> str | None:
    if state.estimate.is_airing_inferred:
        return "open"
    return None if state.estimate.generation_m3h is None else "closed"


AIR_CHANGES = RoomSensorDescription(
    key="air_changes",
    native_unit_of_measurement=PER_HOUR,
    value_fn=lambda state: state.estimate.air_changes,
    step=0.1,
)
OCCUPANTS = RoomSensorDescription(
    key="occupants", value_fn=lambda state: state.estimate.occupant_count, step=1
)
CO2_BASELINE = RoomSensorDescription(
    key="co2_floor",
    entity_category=EntityCategory.DIAGNOSTIC,
    entity_registry_enabled_default=False,
    native_unit_of_measurement=PPM,
    value_fn=lambda state: state.estimate.baseline_ppm,
    step=5,
)
INFERRED_WINDOW = RoomSensorDescription(
    key="recognised_window",
    device_class=SensorDeviceClass.ENUM,
    options=["open", "closed"],
    entity_registry_enabled_default=False,
    value_fn=_get_window_state,
)


def _describe_rate(
    name: str, rate_fn: Callable[[AirChangeRates], Estimate], unit: str = PER_HOUR, scale: float = 1.0
) -> RoomSensorDescription:
    """Describe the sensor of the rate `name`, which is unknown without an observation or calibration."""

    def get_value(state: RoomState) -> float | None:
        return (
            scale * rate_fn(state.estimate.airflows).value
            if state.estimate.evidence_counts.get(name)
            else None
        )

    def get_attributes(state: RoomState) -> dict[str, Any]:
        rate = rate_fn(state.estimate.airflows)
        attributes: dict[str, Any] = {
            "episodes": state.estimate.evidence_counts.get(name, 0),
            "low": float(f"{scale * rate.low:.2g}"),
            "high": float(f"{scale * rate.high:.2g}"),
        }
        if name == Quantity.WINDOW and (windows := state.estimate.airflows.windows):
            attributes["windows"] = {
                key.partition(":")[2]: round(window_rate.value, 1) for key, window_rate in windows.items()
            }
        return attributes

    return RoomSensorDescription(
        key=f"rate_{name}",
        entity_category=EntityCategory.DIAGNOSTIC,
        entity_registry_enabled_default=name in ("closed", "window", "fan", "purifier"),
        native_unit_of_measurement=unit,
        value_fn=get_value,
        attributes_fn=get_attributes,
        step=1 if unit != PER_HOUR else 0.01 if name in ("closed", "deposition") else 0.1,
    )


def _generate_rate_descriptions(room: RoomRuntime) -> Iterator[RoomSensorDescription]:
    spec = room.spec
    yield _describe_rate("closed", lambda airflows: airflows.closed)
    if spec.window_area_m2:
        yield _describe_rate("window", lambda airflows: airflows.window)
    if Quantity.WINDOW in spec.measured_quantities:
        yield _describe_rate("tilted", lambda airflows: airflows.tilted)
    if Quantity.DOOR in spec.measured_quantities:
        yield _describe_rate("door", lambda airflows: airflows.door)
    if {Quantity.WINDOW, Quantity.DOOR} <= spec.measured_quantities:
        yield _describe_rate("cross", lambda airflows: airflows.cross)
    if spec.ventilator:
        yield _describe_rate("fan_low", lambda airflows: airflows.fan[0])
        yield _describe_rate("fan_medium", lambda airflows: airflows.fan[1])
        yield _describe_rate("fan", lambda airflows: airflows.fan[2])
    if Quantity.PM25 in spec.measured_quantities:
        yield _describe_rate("deposition", lambda airflows: airflows.deposition)
        if spec.purifier:
            flow = MEASURES["flow_m3h"]
            yield _describe_rate(
                "purifier",
                lambda airflows: airflows.purifier,
                unit=flow.get_unit(room.hass),
                scale=spec.volume_m3 * flow.get_factor(room.hass),
            )
        if Quantity.OUTDOOR_PM25 in spec.measured_quantities:
            yield _describe_rate(
                "penetration", lambda airflows: airflows.penetration, unit=PERCENTAGE, scale=100
            )


def create_estimation_sensors(room: RoomRuntime) -> Iterator[Entity]:
    """Yield the estimation sensors that the room's sources support."""
    quantities = room.spec.measured_quantities
    if Quantity.CO2 in quantities:
        yield from (RelativeStepSensor(room, description) for description in (AIR_CHANGES, OCCUPANTS))
        yield RoomSensor(room, CO2_BASELINE)
        if Quantity.WINDOW not in quantities and room.spec.window_area_m2:
            yield RoomSensor(room, INFERRED_WINDOW)
    if quantities & {Quantity.CO2, Quantity.PM25}:
        yield from (RateSensor(room, description) for description in _generate_rate_descriptions(room))
