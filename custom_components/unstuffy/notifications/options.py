"""The notification options of buildings and rooms, and their forms."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import probatio
from homeassistant.const import STATE_HOME, STATE_OFF, STATE_ON, STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.core import HomeAssistant
from homeassistant.helpers import selector

from ..coordinator import RoomCoordinator
from ..engine.core.schema import Schema
from ..engine.detection.anomalies.events import EventKind
from ..engine.planning.rate_limiter import DEFAULT_DAILY_PROMPT_LIMIT
from ..options import Options, OptionsStep
from .targets import NOTIFY, Target, TargetResolver

STEP_NAME = "notifications"
CONF_TARGETS, CONF_MUTED = "targets", "muted"
MAX_DAILY_PROMPT_LIMIT = 12


class NightReports(StrEnum):
    """The nights for which a bedroom's outlook and summary are sent."""

    STUFFY = "stuffy"
    ALL = "all"
    NONE = "none"


@dataclass(frozen=True)
class NotificationOptions(Schema):
    """A building's options, as stored in its config entry."""

    targets: tuple[str, ...] = ()
    only_at_home: bool = True
    # The IDs of entities that are on while the building is open, and during holidays.
    opening_hours: str | None = None
    holidays: str | None = None
    daily_cap: int = DEFAULT_DAILY_PROMPT_LIMIT
    nights: NightReports = NightReports.STUFFY
    events: tuple[EventKind, ...] = (EventKind.PARTICLES, EventKind.FUMES, EventKind.COLD)

    def get_target_names(self, room: RoomCoordinator) -> set[str]:
        """Return the room's own targets, or else the building's."""
        room_options = room.get_options(STEP_NAME)
        return set() if room_options.get(CONF_MUTED) else set(room_options.get(CONF_TARGETS) or self.targets)

    def filter_present(self, hass: HomeAssistant, targets: Mapping[str, Target | None]) -> set[str]:
        """Return the names of the `targets` whose user is present. An unknown location counts as present.

        A target without a user is present if any person is. Opening hours replace the persons' locations.
        """
        for entity_id, closed_state in ((self.opening_hours, STATE_OFF), (self.holidays, STATE_ON)):
            if entity_id and hass.states.is_state(entity_id, closed_state):
                return set()
        persons = hass.states.async_all("person") if self.only_at_home and not self.opening_hours else []
        located = [person for person in persons if person.state not in (STATE_UNKNOWN, STATE_UNAVAILABLE)]
        absent_user_ids = {each.attributes.get("user_id") for each in located if each.state != STATE_HOME}
        is_anyone_present = not located or any(person.state == STATE_HOME for person in located)
        return {
            name
            for name, target in targets.items()
            if target and (target.user_id not in absent_user_ids if target.user_id else is_anyone_present)
        }


def _create_targets_selector(hass: HomeAssistant) -> selector.SelectSelector:
    labels = TargetResolver(hass).get_labels()
    options = [selector.SelectOptionDict(value=name, label=label) for name, label in labels.items()]
    # With custom values, a saved target that is missing stays visible and can be removed.
    return selector.SelectSelector({"options": options, "multiple": True, "custom_value": True})


def _create_building_schema(hass: HomeAssistant) -> probatio.Schema:
    defaults = NotificationOptions().to_dict()
    binary_entity = selector.EntitySelector(
        {"domain": ["schedule", "calendar", "binary_sensor", "input_boolean"]}
    )
    event_kinds = [kind.value for kind in EventKind]
    return probatio.Schema(
        {
            probatio.Optional(CONF_TARGETS): _create_targets_selector(hass),
            probatio.Required("only_at_home", default=defaults["only_at_home"]): selector.BooleanSelector(),
            probatio.Optional("opening_hours"): binary_entity,
            probatio.Optional("holidays"): binary_entity,
            probatio.Required("daily_cap", default=defaults["daily_cap"]): selector.NumberSelector(
                {"min": 0, "max": MAX_DAILY_PROMPT_LIMIT, "step": 1}
            ),
            probatio.Required("nights", default=defaults["nights"]): selector.SelectSelector(
                {"options": [nights.value for nights in NightReports], "translation_key": "notified_nights"}
            ),
            probatio.Optional("events", default=defaults["events"]): selector.SelectSelector(
                {"options": event_kinds, "multiple": True, "translation_key": "air_event_kind"}
            ),
        }
    )


def _create_room_schema(hass: HomeAssistant) -> probatio.Schema:
    return probatio.Schema(
        {
            probatio.Optional(CONF_TARGETS): _create_targets_selector(hass),
            probatio.Required(CONF_MUTED, default=False): selector.BooleanSelector(),
        }
    )


def _validate_targets(hass: HomeAssistant, values: Options) -> dict[str, str]:
    resolver = TargetResolver(hass)
    for name in values.get(CONF_TARGETS, ()):
        if not name.startswith(f"{NOTIFY}.") or not (resolver.resolve(name) or hass.states.get(name)):
            return {CONF_TARGETS: "not_a_notify_target"}
    return {}


BUILDING_NOTIFICATIONS_STEP = OptionsStep(STEP_NAME, _create_building_schema, _validate_targets)
ROOM_NOTIFICATIONS_STEP = OptionsStep(STEP_NAME, _create_room_schema, _validate_targets)
