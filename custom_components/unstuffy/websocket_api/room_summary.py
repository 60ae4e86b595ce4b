"""The `RoomSummary` and `RoomRow` payloads of frontend/src/protocol.ts."""

from homeassistant.util import dt as dt_util

from ..engine.analysis.period import Period, calculate_hours_above
from ..engine.core.quantities import Quantity
from ..engine.core.room_config import RoomConfig
from ..engine.pipeline.room import Room
from ..engine.pipeline.state import RoomState
from ..room import RoomRuntime
from .readings import classify_readings, find_missing_pollutant, select_verdict, serialize_reading
from .subscription import JsonObject


def serialize_summary(spec: RoomConfig, state: RoomState) -> JsonObject:
    """Return the air quality and the advice, without translated texts."""
    readings, advice = classify_readings(spec, state), state.advice
    verdict = select_verdict(readings, state)
    return {
        "verdict": verdict and serialize_reading(verdict),
        "missing": find_missing_pollutant(readings) if any(reading.level for reading in readings) else None,
        "dry": any(reading.level == "dry" for reading in readings),
        "action": advice.action,
        "means": advice.plan.method,
        "minutes": advice.minutes,
        "urgent": advice.is_urgent,
        "hazard": advice.hazard,
        "under_way": advice.is_in_progress,
        "faulty": bool(state.faults.quantities),
        "estimates": any(reading.is_estimated for reading in readings),
    }


async def async_serialize_row(room: RoomRuntime, state: RoomState) -> JsonObject:
    """Return the summary, with the hours above the CO₂ limit in the last seven days and on each of them."""
    week = Period(dt_util.now().date(), dt_util.get_default_time_zone())
    periods = (week, *(Period(day, week.zone, 1) for day in week.days))

    def count_hours(engine: Room) -> list[float | None]:
        limit_ppm = room.spec.co2_limit_ppm
        counts = (
            calculate_hours_above(engine.history, Quantity.CO2, limit_ppm, period) for period in periods
        )
        return [hours and round(hours, 1) for hours in counts]

    total_hours, *daily_hours = await room.async_run(count_hours)
    return serialize_summary(room.spec, state) | {"hours_above": total_hours, "days": daily_hours}
