"""Sensors of the infection risk."""

from collections.abc import Iterator
from typing import Any

from homeassistant.components.sensor import SensorDeviceClass
from homeassistant.const import PERCENTAGE, UnitOfVolumeFlowRate
from homeassistant.helpers.entity import Entity

from ..engine.core.quantities import Quantity
from ..engine.core.room_config import RoomConfig
from ..engine.pipeline.state import RoomState
from ..engine.risk.assumptions import REQUIRED_CLEAN_AIR
from ..engine.risk.estimate import RiskLevel
from ..engine.risk.tracker import forecast_risk
from ..risk.options import get_presets
from ..risk.regression_models import collect_model_inputs
from ..room import RoomRuntime
from .entity import RelativeStepSensor, RoomSensor, RoomSensorDescription

_R_EVENT_STEP = 0.01

_LEVEL_DESCRIPTION = RoomSensorDescription(
    key="risk_level",
    device_class=SensorDeviceClass.ENUM,
    options=[level.value for level in RiskLevel],
    value_fn=lambda state: state.risk.level.value if state.risk else None,
)


def create_risk_sensors(room: RoomRuntime) -> Iterator[Entity]:
    """Create the sensors of the Wells-Riley model, if the room measures CO₂."""
    if Quantity.CO2 in room.spec.measured_quantities:
        yield RoomSensor(room, _LEVEL_DESCRIPTION)
        for description in _describe_numeric_sensors(room):
            yield RelativeStepSensor(room, description)


def create_regression_sensors(room: RoomRuntime) -> Iterator[Entity]:
    """Create a sensor for each enabled regression model."""
    return (RoomSensor(room, _describe_regression_sensor(room, name)) for name in room.regression_models)


def _describe_numeric_sensors(room: RoomRuntime) -> tuple[RoomSensorDescription, ...]:
    assumption_attributes = _build_assumption_attributes(room)
    return (
        RoomSensorDescription(
            key="r_event",
            value_fn=lambda state: state.risk.r_event if state.risk else None,
            attributes_fn=lambda _: assumption_attributes,
            step=_R_EVENT_STEP,
        ),
        RoomSensorDescription(
            key="r_event_forecast",
            entity_registry_enabled_default=False,
            value_fn=lambda state: _forecast_r_event(room.spec, state),
            step=_R_EVENT_STEP,
        ),
        RoomSensorDescription(
            key="clean_air",
            entity_registry_enabled_default=False,
            native_unit_of_measurement=UnitOfVolumeFlowRate.LITERS_PER_SECOND,
            value_fn=lambda state: state.risk.clean_air_per_person if state.risk else None,
            attributes_fn=lambda _: {"needed": REQUIRED_CLEAN_AIR[room.spec.type]},
            step=0.1,
        ),
        RoomSensorDescription(
            key="r_event_accumulated",
            entity_registry_enabled_default=False,
            value_fn=lambda state: state.risk.accumulated_r_event if state.risk else None,
            step=_R_EVENT_STEP,
        ),
        RoomSensorDescription(
            key="relative_risk",
            entity_registry_enabled_default=False,
            value_fn=lambda state: state.risk.relative_dose if state.risk else None,
            step=0.1,
        ),
        RoomSensorDescription(
            key="rebreathed",
            entity_registry_enabled_default=False,
            native_unit_of_measurement=PERCENTAGE,
            value_fn=lambda state: 100 * state.risk.rebreathed_fraction if state.risk else None,
            step=0.1,
        ),
    )


def _build_assumption_attributes(room: RoomRuntime) -> dict[str, Any]:
    presets = get_presets(room)
    assumptions = presets.build_assumptions(room.spec.type)
    return {
        "activity": presets.get_activity(room.spec.type).value,
        "pathogen": presets.pathogen.value,
        "mask": presets.mask.value,
        "hours": assumptions.hours,
        "quanta": round(assumptions.quanta_per_hour, 2),
        "breathing_m3h": assumptions.breathing_m3h,
    }


def _forecast_r_event(config: RoomConfig, state: RoomState) -> float | None:
    risk_forecast = forecast_risk(config, state.frame, state.estimate, state.forecast, state.risk)
    return float(risk_forecast.r_event[-1]) if risk_forecast else None


def _describe_regression_sensor(room: RoomRuntime, name: str) -> RoomSensorDescription:
    model = room.regression_models[name]

    def build_attributes(state: RoomState) -> dict[str, list[str]]:
        prediction = model.predict(collect_model_inputs(room, state))
        return {"missing": prediction.missing_inputs, "out_of_range": prediction.out_of_range_inputs}

    return RoomSensorDescription(
        key=f"r_event_{name}",
        value_fn=lambda state: model.predict(collect_model_inputs(room, state)).r_event,
        attributes_fn=build_attributes,
        step=_R_EVENT_STEP,
    )
