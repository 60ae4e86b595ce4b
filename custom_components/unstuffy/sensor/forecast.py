"""Forecast sensors. They have no device class or state class, so they are not treated as measurements."""

from collections.abc import Iterator
from functools import partial
from typing import Any, override

from homeassistant.const import EntityCategory, UnitOfTime
from homeassistant.helpers.entity import Entity

from ..engine.core.quantities import PPM, Quantity
from ..engine.pipeline.state import RoomState
from ..engine.timeseries.frame import STEP_MINUTES
from ..room import RoomRuntime
from .entity import RoomSensor, RoomSensorDescription

# Set in a room's persistent data once it has had a CO₂ source, from which it may have learned an estimate.
PERSISTENT_DATA_KEY = "forecast"
STEP_PPM = 20
# While the median is unchanged, the interval is updated once a bound has moved this far.
INTERVAL_TOLERANCE_PPM = 100


def _get_median(minutes: int, state: RoomState) -> float | None:
    return float(state.forecast.median[minutes // STEP_MINUTES - 1]) if state.forecast else None


def _serialize_interval(minutes: int, state: RoomState) -> dict[str, Any]:
    if state.forecast is None:
        return {}
    index = minutes // STEP_MINUTES - 1
    # Rounded outwards, so that the interval contains the rounded median.
    return {
        "low": int(state.forecast.low[index] // STEP_PPM) * STEP_PPM,
        "high": -int(-state.forecast.high[index] // STEP_PPM) * STEP_PPM,
    }


def _get_error(state: RoomState) -> float | None:
    return state.forecast.metrics.error_ppm if state.forecast and state.forecast.metrics else None


def _serialize_metrics(state: RoomState) -> dict[str, Any]:
    if state.forecast is None or (metrics := state.forecast.metrics) is None:
        return {}
    return {
        "no_change_error": round(metrics.no_change_error_ppm),
        "percent_in_range": round(100 * metrics.coverage),
    }


def _get_minutes_to_limit(state: RoomState) -> float | None:
    minutes = state.forecast.minutes_to_limit if state.forecast else None
    # Zero means that the limit is exceeded, so a positive time must not round to it.
    return minutes and max(minutes, STEP_MINUTES)


FORECAST_SENSORS = tuple(
    RoomSensorDescription(
        key=f"co2_forecast_{minutes}",
        native_unit_of_measurement=PPM,
        value_fn=partial(_get_median, minutes),
        attributes_fn=partial(_serialize_interval, minutes),
        step=STEP_PPM,
    )
    for minutes in (30, 60, 120)
)
DERIVED_SENSORS = (
    RoomSensorDescription(
        key="time_to_limit",
        native_unit_of_measurement=UnitOfTime.MINUTES,
        value_fn=_get_minutes_to_limit,
        step=STEP_MINUTES,
    ),
    RoomSensorDescription(
        key="forecast_error",
        entity_category=EntityCategory.DIAGNOSTIC,
        native_unit_of_measurement=PPM,
        value_fn=_get_error,
        attributes_fn=_serialize_metrics,
        step=1,
    ),
)


def create_forecast_sensors(room: RoomRuntime) -> Iterator[Entity]:
    """Create the sensors of a room that has, or has had, a CO₂ source."""
    if Quantity.CO2 in room.spec.measured_quantities:
        room.persistent_data[PERSISTENT_DATA_KEY] = {"had_co2": True}
    if PERSISTENT_DATA_KEY in room.persistent_data:
        yield from (ForecastSensor(room, description) for description in FORECAST_SENSORS)
        yield from (RoomSensor(room, description) for description in DERIVED_SENSORS)


class ForecastSensor(RoomSensor):
    """A forecast median, whose interval is also updated while the median is unchanged."""

    @override
    def _update_attributes(self) -> None:
        super()._update_attributes()
        if self.coordinator.data and self.entity_description.attributes_fn:
            interval = self.entity_description.attributes_fn(self.coordinator.data)
            current = self._attr_extra_state_attributes
            if any(
                abs(value - current[bound]) >= INTERVAL_TOLERANCE_PPM for bound, value in interval.items()
            ):
                self._attr_extra_state_attributes = dict(interval)
