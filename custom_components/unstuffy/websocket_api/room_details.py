"""The `RoomDetails` payload of frontend/src/protocol.ts. Timestamps are Unix seconds."""

import math
from collections.abc import Collection

import numpy as np
from homeassistant.auth.models import User
from homeassistant.util import dt as dt_util

from ..advice.commands import async_get_recommendation
from ..advice.serializers import serialize_recommendation
from ..engine.core.quantities import Quantity
from ..engine.detection.anomalies.events import EventKind
from ..engine.physics.positions import ActuatorPositions
from ..engine.pipeline.state import RoomState
from ..engine.planning.advice import Advice
from ..engine.planning.context import AdviceContext
from ..engine.planning.setpoints.rate_limiting import LEVEL_TOLERANCE
from ..engine.timeseries.frame import STEPS_PER_HOUR
from ..engine.timeseries.history import History
from ..permissions import CONTROL, async_has_access
from ..room import RoomRuntime
from .learned import serialize_active_test, serialize_available_tests, serialize_metrics, serialize_rates
from .readings import (
    DISPLAYED_QUANTITIES,
    classify_readings,
    get_advice_quantity,
    round_value,
    serialize_reading,
)
from .room_summary import serialize_summary
from .subscription import JsonObject

_CHARTED_EQUIPMENT = (Quantity.WINDOW, Quantity.FAN, Quantity.PURIFIER)


async def async_serialize_details(
    room: RoomRuntime, state: RoomState, user: User, hours: int, language: str
) -> JsonObject:
    """Return everything that a room card shows, with `hours` of history and texts in `language`.

    Values that change together share a top-level field, because a subscription sends changed fields whole.
    """
    now, risk, rate_limiter = dt_util.now(), state.risk, room.rate_limiter
    return {
        **serialize_summary(room.spec, state),
        "now": round(now.timestamp()),
        "advice": _serialize_advice_texts(state.advice, language),
        "readings": [serialize_reading(reading) for reading in classify_readings(room.spec, state)],
        "concern": get_advice_quantity(state),
        "risk": risk and {"level": risk.level.value, "rebreathed": round(risk.rebreathed_fraction, 3)},
        "faults": [state.faults.get_message(quantity).translate(language) for quantity in state.faults.kinds],
        "events": _serialize_events(state, language),
        "forecast": _serialize_forecast(state),
        "rates": serialize_rates(room.spec, state),
        "record": serialize_metrics(state),
        "snoozed_until": rate_limiter.snoozed_until if rate_limiter.is_snoozed(now) else None,
        "may_control": async_has_access(user, room, CONTROL),
        "tests": serialize_available_tests(room, language),
        "test": serialize_active_test(room, language),
        "running": [key for key, position in _get_positions(state.context.positions).items() if position],
        "options": await _async_serialize_options(room, state.context, language),
        "past": await room.async_run(lambda engine: _serialize_history(engine.history, hours)),
    }


def _get_positions(setting: ActuatorPositions) -> dict[Quantity, float]:
    return {
        Quantity.WINDOW: setting.window,
        Quantity.DOOR: setting.door,
        Quantity.FAN: setting.fan,
        Quantity.PURIFIER: setting.purifier,
    }


def _serialize_advice_texts(advice: Advice, language: str) -> JsonObject:
    """Split the advice's sentence into the parts that the card lays out separately."""
    parameters = advice.reason.parameters if advice.reason else {}
    night = advice.night_outlook or advice.night_summary
    messages = {
        "step": parameters.get("step"),
        "cause": parameters.get("cause", advice.reason),
        "unchecked": parameters.get("gap"),
        "night": night.message if night else None,
    }
    return {key: message.translate(language) if message else None for key, message in messages.items()}


async def _async_serialize_options(
    room: RoomRuntime, context: AdviceContext, language: str
) -> list[JsonObject]:
    """Return the recommended option, followed by the alternatives."""
    response = await room.hass.async_add_executor_job(
        serialize_recommendation, room.hass, await async_get_recommendation(room), language
    )
    controlled = {source.quantity for source in room.control.allowed}
    options = [response["best"], *response["alternatives"]]
    for option in options:
        del option["curves"]["temperature"]
        option |= _serialize_option_changes(option, context, controlled)
    return options


def _serialize_option_changes(
    option: JsonObject, context: AdviceContext, controlled: Collection[Quantity]
) -> JsonObject:
    """Return which actuators an option changes, split by whether they are in `controlled`."""
    positions = _get_positions(context.positions)
    changed = [
        key for key, position in positions.items() if abs(option[key] / 100 - position) > LEVEL_TOLERANCE
    ]
    # The state of a window without a contact sensor must be reported through an action.
    needs_report = Quantity.WINDOW in changed and Quantity.WINDOW not in context.values
    return {
        "switched": [key for key in changed if key in controlled],
        "by_hand": [key for key in changed if key not in controlled],
        "announce": ("window_opened" if option["window"] else "window_closed") if needs_report else None,
    }


def _serialize_history(history: History, hours: int) -> JsonObject:
    """Return the mean of each step up to `end`: None for a gap, and 0 or 1 for equipment."""
    step_count = hours * STEPS_PER_HOUR + 1

    def get_values(quantity: Quantity) -> list[float | None]:
        means = history.get_values(quantity, step_count).tolist()
        if quantity in _CHARTED_EQUIPMENT:
            return [int(mean > 0) for mean in means]
        return [None if math.isnan(mean) else round_value(quantity, mean) for mean in means]

    quantities = (
        quantity for quantity in (*DISPLAYED_QUANTITIES, *_CHARTED_EQUIPMENT) if quantity in history
    )
    return {"end": history.end, "values": {quantity: get_values(quantity) for quantity in quantities}}


def _serialize_forecast(state: RoomState) -> JsonObject | None:
    """Return the CO₂ forecast, or None if a window or fan was switched after it was computed."""
    forecast, latest = state.forecast, state.frame.latest
    assumed = _get_positions(state.estimate.positions)
    current = _get_positions(ActuatorPositions.from_values(latest))
    if forecast is None or any(
        key in latest and bool(assumed[key]) != bool(current[key]) for key in (Quantity.WINDOW, Quantity.FAN)
    ):
        return None
    quantiles = {"median": forecast.median, "low": forecast.low, "high": forecast.high}
    return {
        **{key: np.rint(values).astype(int).tolist() for key, values in quantiles.items()},
        "minutes_to_limit": forecast.minutes_to_limit and round(forecast.minutes_to_limit),
        "doubtful": forecast.is_unreliable,
    }


def _serialize_events(state: RoomState, language: str) -> list[JsonObject]:
    """Return the anomalies of the last day. Predicted ones are omitted, as the forecast shows them."""
    return [
        {
            "quantity": event.quantity,
            "start": event.start,
            "end": event.end,
            "message": event.message.translate(language),
        }
        for event in state.anomalies.recent
        if event.kind is not EventKind.CO2_AHEAD
    ]
