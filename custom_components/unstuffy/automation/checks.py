"""The checks of a room's state. Each is offered as a trigger and as a condition."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import probatio
from homeassistant.const import CONF_OPTIONS, CONF_TARGET
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.target import TargetSelection
from homeassistant.helpers.typing import VolDictType

from ..engine.detection.anomalies.events import EventKind
from ..engine.i18n.messages import Message, MessageKey
from ..engine.pipeline.state import RoomState
from ..engine.planning.advice import Action
from ..engine.risk.estimate import RiskLevel
from ..options import Options
from ..room import RoomRuntime, async_get_rooms
from ..targets import async_get_targeted_rooms
from ..voice.answers import describe_time_to_limit, get_known_action, get_minutes_to_limit

# Forecasts and risk fluctuate around a threshold, so their triggers rearm only after this long below it.
REARM_SECONDS = 900
_RISK_LEVELS = list(RiskLevel)
_RISK_MESSAGES = {
    RiskLevel.ELEVATED: MessageKey("automation.risk_elevated"),
    RiskLevel.HIGH: MessageKey("automation.risk_high"),
}


@dataclass(frozen=True, slots=True)
class TriggerMatch:
    """A match of a check in a room. A trigger fires when its `key` appears, and passes on `variables`."""

    key: Hashable
    message: Message | None
    variables: dict[str, Any]
    # True if it needs no air readings. It would have replaced an unknown state, so after one it is new.
    is_always_detected: bool = False


# None if the state is unknown, which fires no trigger and fails a condition.
type Matches = list[TriggerMatch] | None


@dataclass(frozen=True)
class Check:
    """A check, with the names of its trigger and its condition."""

    trigger: str
    condition: str
    find_matches: Callable[[RoomRuntime, RoomState, Options], Matches]
    options: VolDictType = field(default_factory=dict)
    rearm_seconds: float = 0

    def create_schema(self, extra_options: VolDictType | None = None) -> probatio.Schema:
        """Create the schema of the trigger's or condition's configuration."""
        return probatio.Schema(
            {
                probatio.Optional(CONF_TARGET): cv.TARGET_FIELDS,
                probatio.Required(CONF_OPTIONS, default={}): {**self.options, **(extra_options or {})},
            }
        )


@callback
def async_resolve_rooms(hass: HomeAssistant, target: dict[str, Any] | None) -> list[RoomRuntime]:
    """Return the rooms in `target`, or all rooms if it is empty."""
    if target and TargetSelection(target).has_any_target:
        return async_get_targeted_rooms(hass, target)
    return async_get_rooms(hass)


def _match_advice(room: RoomRuntime, state: RoomState, options: Options) -> Matches:
    advice, action = state.advice, get_known_action(room, state)
    if action is None:
        return None
    if not _is_selected(action, options["advice"]) or (options["only_urgent"] and not advice.is_urgent):
        return []
    variables = {
        "advice": action.value,
        "minutes": advice.minutes,
        "urgent": advice.is_urgent,
        "need": advice.issue and advice.issue.value,
        "hazard": advice.hazard and advice.hazard.value,
        "under_way": advice.is_in_progress,
        "vacant": advice.is_vacant,
    }
    is_motor_closing = advice.is_in_progress and action is Action.CLOSE_WINDOW
    is_reminder = advice.is_urgent or action is Action.CLOSE_WINDOW
    return [TriggerMatch((action, advice.is_urgent, is_motor_closing), advice.reason, variables, is_reminder)]


def _match_limit(room: RoomRuntime, state: RoomState, options: Options) -> Matches:
    if state.forecast is None:
        return None
    minutes = get_minutes_to_limit(room, state)
    if minutes is None or minutes > options["minutes"]:
        return []
    variables = {"minutes": minutes, "limit": room.spec.co2_limit_ppm}
    return [TriggerMatch("limit", describe_time_to_limit(minutes), variables)]


def _match_risk(room: RoomRuntime, state: RoomState, options: Options) -> Matches:
    if (risk := state.risk) is None:
        return None
    if _RISK_LEVELS.index(risk.level) < _RISK_LEVELS.index(options["level"]):
        return []
    variables = {"level": risk.level.value, "r_event": round(risk.r_event, 3), "people": risk.people}
    return [TriggerMatch("risk", _RISK_MESSAGES[risk.level](), variables)]


def _match_events(room: RoomRuntime, state: RoomState, options: Options) -> Matches:
    return [
        TriggerMatch(
            (event.kind, event.quantity, event.start),
            event.message,
            {"kind": event.kind.value, "quantity": event.quantity.value},
        )
        for event in state.anomalies.running
        if _is_selected(event.kind, options["kinds"])
    ]


def _match_faults(room: RoomRuntime, state: RoomState, options: Options) -> Matches:
    return [
        TriggerMatch(
            quantity, state.faults.get_message(quantity), {"kind": kind.value, "quantity": quantity.value}
        )
        for quantity, kind in state.faults.kinds.items()
    ]


def _is_selected(value: str, selection: Collection[str]) -> bool:
    return not selection or value in selection


def _create_list_validator(enum_type: type[StrEnum]) -> probatio.All[Any]:
    return probatio.All(probatio.EnsureList(), [probatio.In([member.value for member in enum_type])])


_MINUTES_VALIDATOR = probatio.All(probatio.Coerce(float), probatio.Range(0, 120))
_LEVEL_VALIDATOR = probatio.In([level.value for level in _RISK_MESSAGES])

CHECKS = (
    Check(
        "advice_changed",
        "is_advised",
        _match_advice,
        {
            probatio.Optional("advice", default=list): _create_list_validator(Action),
            probatio.Optional("only_urgent", default=False): cv.boolean,
        },
    ),
    Check(
        "limit_approaching",
        "is_limit_near",
        _match_limit,
        {probatio.Optional("minutes", default=30): _MINUTES_VALIDATOR},
        REARM_SECONDS,
    ),
    Check(
        "risk_rose",
        "is_risk_raised",
        _match_risk,
        {probatio.Optional("level", default=RiskLevel.HIGH.value): _LEVEL_VALIDATOR},
        REARM_SECONDS,
    ),
    Check(
        "air_event",
        "has_air_event",
        _match_events,
        {probatio.Optional("kinds", default=list): _create_list_validator(EventKind)},
    ),
    Check("sensor_fault", "has_sensor_fault", _match_faults),
)
