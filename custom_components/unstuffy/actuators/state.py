"""The stored state of actuators and applied plans: version 2 of `.storage/unstuffy.control`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from ..engine.core.schema import Schema
from ..engine.planning.setpoints.rate_limiting import LEVEL_TOLERANCE, ActuatorRateLimiter


@dataclass(frozen=True)
class DeviceSetting(Schema):
    """A setting that a device reports or is commanded to. None means unknown or unspecified."""

    # From 0 (off, closed) to 1.
    level: float | None = None
    is_on: bool | None = None
    # A fan's preset or a select's option.
    mode: str | None = None
    # A fan's percentage, a number's value or a cover's position.
    value: float | None = None
    # In this mode the device may change `value` by itself.
    is_automatic: bool = False

    def is_met_by(self, reported: DeviceSetting) -> bool:
        """Return whether `reported` has all that this setting specifies. Off needs no mode or value."""
        if self.is_on is False:
            return reported.is_on is False
        has_value = (
            reported.value is not None
            and self.level is not None
            and reported.level is not None
            and abs(self.level - reported.level) <= LEVEL_TOLERANCE
        )
        return (
            self.is_on in (None, reported.is_on)
            and self.mode in (None, reported.mode)
            and (self.value is None or has_value)
        )


class CommandPurpose(StrEnum):
    """The reason for a command."""

    CONTROL = "control"
    RESTORE = "restore"
    # Closes a window or stops an intake in a hazard.
    SAFETY = "safety"


@dataclass(frozen=True)
class Command(Schema):
    """A desired setting, and the attempts to reach it."""

    setting: DeviceSetting
    purpose: CommandPurpose
    # The reported setting that the command started from. None if it is unknown or about to change.
    previous: DeviceSetting | None
    created_timestamp: float
    sent_timestamp: float = 0.0
    attempt_count: int = 0
    # The last attempt raised an error.
    has_error: bool = False
    # The device reports the setting, or its learned response to it.
    is_confirmed: bool = False
    # Of a confirmed restore: the complete former setting, in case the confirmation is withdrawn.
    restored: DeviceSetting | None = None


@dataclass(frozen=True)
class SentSetting(Schema):
    """A setting that was sent and has not been reported yet, so that it may still take effect."""

    setting: DeviceSetting
    timestamp: float


@dataclass(frozen=True)
class ManualHold(Schema):
    """The period in which a setting made by a person or an automation has precedence."""

    start_timestamp: float
    end_timestamp: float
    # What the hold discarded. It comes back if the change turns out to be a stale poll.
    desired: Command | None = None
    former: DeviceSetting | None = None


@dataclass(frozen=True)
class ActuatorState(Schema):
    """All that the reconciliation loop knows of one actuator."""

    desired: Command | None = None
    # The setting to restore when control ends. For a window, it is the widest allowed position.
    former: DeviceSetting | None = None
    in_flight: tuple[SentSetting, ...] = ()
    hold: ManualHold | None = None
    # The hazards of the last reconciliation, so that the onset of another one can be detected.
    hazards: tuple[str, ...] = ()
    rate_limiter: ActuatorRateLimiter = field(default_factory=ActuatorRateLimiter)
    # The time of the last attempt of any command, and the used part of the write budget after it.
    write_timestamp: float = 0.0
    budget_used: float = 0.0
    # The reports from before the last attempts in quick succession. A stale poll repeats one of them.
    stale_settings: tuple[DeviceSetting, ...] = ()
    # Learned: the level that the device reports, by the commanded level in percent, where the two differ.
    responses: Mapping[str, float] = field(default_factory=dict)
    # Learned: the time from the last confirmed command to its confirmation.
    response_seconds: float = 0.0
    # Learned: the device keeps reporting its mode after a percentage was set, so the two are independent.
    keeps_mode: bool = False


@dataclass(frozen=True)
class StoredActuator(Schema):
    """An actuator's state, with the configuration that a restore needs after its room is gone."""

    state: ActuatorState = field(default_factory=ActuatorState)
    entry_id: str | None = None
    speed_levels: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Override(Schema):
    """A plan that the user applied to a room."""

    plan_id: str
    # By the actuator's source key.
    levels: Mapping[str, float]
    duration_seconds: float
    end_timestamp: float

    def advance_to(self, timestamp: float) -> Override | None:
        """Return the override at `timestamp`, or None after its end. It never lasts longer from then on."""
        if timestamp >= self.end_timestamp:
            return None
        return replace(self, end_timestamp=min(self.end_timestamp, timestamp + self.duration_seconds))


@dataclass(frozen=True)
class StoredControl(Schema):
    """The content of the store."""

    # By source key.
    actuators: Mapping[str, StoredActuator] = field(default_factory=dict)
    # By room ID.
    overrides: Mapping[str, Override] = field(default_factory=dict)


def migrate_from_version_1(data: Mapping[str, Any]) -> dict[str, Any]:
    """Convert the store of release 0.1.0, which holds a `governor` and a `before` for each source key."""
    return {"actuators": {key: {"state": _migrate_actuator(item)} for key, item in data.items()}}


def _migrate_actuator(data: Mapping[str, Any]) -> dict[str, Any]:
    governor, before = data.get("governor", {}), data.get("before")
    manual_until = governor.get("manual_until")
    return {
        "former": _migrate_setting(before["level"], *before["command"])
        if before and before["command"]
        else None,
        "hold": {"start_timestamp": 0.0, "end_timestamp": manual_until} if manual_until else None,
        "hazards": governor.get("dangers", []),
        "rate_limiter": {
            "timestamp": governor.get("commanded_at", 0.0),
            "was_decrease": governor.get("slowed", False),
        },
    }


def _migrate_setting(level: float | None, action: str, data: Mapping[str, Any]) -> dict[str, Any]:
    if action.endswith(("_cover", "_cover_position")):
        position = data.get("position", 100 if action == "open_cover" else 0)
        return {"level": position / 100, "value": position}
    if action == "turn_off" or data.get("percentage") == 0:
        return {"level": 0.0, "is_on": False}
    if action in ("select_option", "set_value"):
        return {"level": level, "mode": data.get("option"), "value": data.get("value")}
    mode = data.get("preset_mode")
    return {
        "level": level,
        "is_on": True,
        "mode": mode,
        "value": data.get("percentage"),
        "is_automatic": bool(mode),
    }
