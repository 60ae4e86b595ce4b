"""Passes the states of a room's sources to its engine, and reports the sources that cannot be used."""

import math
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from homeassistant.const import ATTR_UNIT_OF_MEASUREMENT, STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.core import CoreState, Event, HomeAssistant, State, callback
from homeassistant.helpers.event import (
    async_track_state_change_event,
    async_track_state_report_event,
    async_track_time_interval,
)
from homeassistant.helpers.start import async_at_started
from homeassistant.util import dt as dt_util

from ..const import LOGGER
from ..coordinator import RoomCoordinator
from ..engine.core.quantities import QUANTITY_SPECS, Quantity
from ..engine.core.units import UnknownUnitError
from ..engine.planning.hazards import STORM_WIND_SPEED
from ..engine.timeseries.resampler import Reading
from ..engine.timeseries.sample_hold import get_initial_hold_seconds
from ..engine.timeseries.spike_filter import may_be_withheld
from ..sources.source import Source, UnsupportedSourceError
from ..sources.zwave import async_is_on_dead_node

# Long enough for slow integrations to add their entities after a start.
CHECK_INTERVAL = timedelta(minutes=15)
UNAVAILABLE_TIMEOUT = timedelta(hours=6)
# A change of this size, in the engine's unit, updates the advice at once instead of at the frame's end.
_SIGNIFICANT_CHANGES = {
    Quantity.WINDOW: 0.05,
    Quantity.DOOR: 0.05,
    Quantity.FAN: 0.05,
    Quantity.PURIFIER: 0.05,
    Quantity.RAIN: 0.5,
    Quantity.CO2: 100.0,
    Quantity.PM25: 10.0,
    Quantity.OUTDOOR_PM25: 5.0,
}


class SourceProblem(StrEnum):
    """Why a source provides no readings. The values appear in the problem sensor's attribute `faults`."""

    MISSING = "missing"
    MOVED = "moved"
    UNKNOWN_UNIT = "unknown_unit"
    UNAVAILABLE = "unavailable"


class SourceListener:
    """Converts state changes to readings, and requests a step after each significant change."""

    def __init__(self, room: RoomCoordinator) -> None:
        self._room = room
        self._sources_by_entity: dict[str, list[Source]] = {}
        for source in room.sources:
            self._sources_by_entity.setdefault(source.entity_id, []).append(source)
        self._thresholds = {
            Quantity.CO2: room.spec.co2_limit_ppm,
            Quantity.PM25: room.spec.pm25_limit,
            Quantity.WIND_SPEED: STORM_WIND_SPEED,
        }
        # The following three are by source key.
        self._last_values: dict[str, float | None] = {}
        self._values_at_last_step: dict[str, float | None] = {}
        # The sources whose last value may be withheld, with the number of its repeats.
        self._unconfirmed_repeat_counts: dict[str, int] = {}
        # The lines of the two list issues about unreadable sources, by issue and source key.
        self._issue_lines: dict[str, dict[str, str]] = {"unknown_unit": {}, "source_unsupported": {}}
        # The following three are by entity ID.
        self._unavailable_since: dict[str, datetime] = {}
        self._reported_unavailable: list[str] = []
        self._reported_missing: list[str] = []
        self._is_outage_logged = False
        # The sources that provide no readings, except those that are only briefly unavailable.
        self.problems: dict[Source, SourceProblem] = {}

    @callback
    def async_start(self) -> None:
        """Deliver the current states, and listen until the room stops."""
        hass, room = self._room.hass, self._room
        continuous_entity_ids = {
            source.entity_id for source in room.sources if not QUANTITY_SPECS[source.quantity].is_discrete
        }
        for unsubscribe in (
            async_track_state_change_event(hass, self._sources_by_entity, self._handle_state_event),
            async_track_state_report_event(hass, continuous_entity_ids, self._handle_state_event),
            async_track_time_interval(
                hass, self._check_availability, CHECK_INTERVAL, cancel_on_shutdown=True
            ),
            async_at_started(hass, self._handle_started),
        ):
            room.async_on_stop(unsubscribe)
        for entity_id in self._sources_by_entity:
            self.async_add_current_state(entity_id)
        self._log_outage()

    @callback
    def async_add_current_state(self, entity_id: str) -> None:
        """Deliver the current state of `entity_id`, or unavailability if the state is stale."""
        state, now = self._room.hass.states.get(entity_id), dt_util.utcnow().timestamp()
        hold_seconds = max(get_initial_hold_seconds(s.quantity) for s in self._sources_by_entity[entity_id])
        is_stale = state and now - state.last_reported_timestamp > hold_seconds
        is_usable = not (is_stale or self._is_dead(entity_id))
        self.async_add_state(entity_id, state if is_usable else None, now, is_snapshot=True)
        self._track_availability(entity_id, state)
        self._update_problems(entity_id)

    @callback
    def async_add_state(
        self, entity_id: str, state: State | None, timestamp: float, is_snapshot: bool = False
    ) -> None:
        """Deliver the readings of `state`. None marks the entity's sources as unavailable."""
        for source in self._sources_by_entity[entity_id]:
            value = None if entity_id in self._room.muted_entity_ids else self._read(source, state)
            previous, self._last_values[source.key] = self._last_values.get(source.key), value
            if source.is_reading(value, previous):
                self._room.async_add_reading(Reading(timestamp, source.key, value, is_snapshot))
            repeat_count = self._unconfirmed_repeat_counts.pop(source.key, None)
            may_confirm = repeat_count is not None and (value != previous or repeat_count == 0)
            if may_confirm or self._is_significant_change(source, value):
                self._values_at_last_step[source.key] = value
                self._room.async_schedule_step()
            # The next reading may release this one from the spike filter, however little it differs.
            if value is not None and may_be_withheld(source.quantity, value, previous):
                self._unconfirmed_repeat_counts[source.key] = 0
            elif repeat_count is not None and value == previous:
                self._unconfirmed_repeat_counts[source.key] = repeat_count + 1

    def get_usable_sources(self) -> list[Source]:
        """Return the sources that have not moved to another area and whose device is alive."""
        return [
            source
            for source in self._room.sources
            if not (source.entity_id in self._room.muted_entity_ids or self._is_dead(source.entity_id))
        ]

    def _update_problems(self, *entity_ids: str) -> None:
        for source in (source for entity_id in entity_ids for source in self._sources_by_entity[entity_id]):
            if (problem := self._find_problem(source)) is not self.problems.get(source):
                self.problems.pop(source, None)
                self.problems |= {source: problem} if problem else {}
                self._room.async_schedule_step()

    def _find_problem(self, source: Source) -> SourceProblem | None:
        hass = self._room.hass
        if hass.states.get(source.entity_id) is None and hass.state is CoreState.running:
            return SourceProblem.MISSING
        if source.entity_id in self._room.muted_entity_ids:
            return SourceProblem.MOVED
        if any(source.key in lines for lines in self._issue_lines.values()):
            return SourceProblem.UNKNOWN_UNIT
        return SourceProblem.UNAVAILABLE if source.entity_id in self._reported_unavailable else None

    @callback
    def _handle_started(self, hass: HomeAssistant) -> None:
        # An entity counts as missing only once Home Assistant has started.
        self._update_problems(*self._sources_by_entity)

    @callback
    def _handle_state_event(self, event: Event[Any]) -> None:
        entity_id, state = event.data["entity_id"], event.data["new_state"]
        had_value = any(self._last_values.get(s.key) is not None for s in self._sources_by_entity[entity_id])
        is_usable = had_value or not self._is_dead(entity_id)
        self.async_add_state(entity_id, state if is_usable else None, event.time_fired_timestamp)
        self._track_availability(entity_id, state)
        if entity_id in self._reported_missing or entity_id in self._reported_unavailable:
            self._update_availability_issues(self._reported_missing)
        self._update_problems(entity_id)
        self._log_outage()

    def _is_dead(self, entity_id: str) -> bool:
        return async_is_on_dead_node(self._room.hass, entity_id)

    def _is_significant_change(self, source: Source, value: float | None) -> bool:
        previous = self._values_at_last_step.get(source.key)
        if value is None or previous is None:
            return (value is None) != (previous is None)
        threshold = self._thresholds.get(source.quantity)
        if threshold is not None and (value > threshold) != (previous > threshold):
            return True
        min_change = _SIGNIFICANT_CHANGES.get(source.quantity)
        # Negated, so that NaN on either side counts as a change.
        return min_change is not None and not abs(value - previous) < min_change

    def _read(self, source: Source, state: State | None) -> float | None:
        try:
            value = source.read(state)
        except UnsupportedSourceError as error:
            reason = error.message.translate(self._room.hass.config.language)
            self._set_issue_line(source, "source_unsupported", reason)
        except UnknownUnitError:
            unit = state and state.attributes.get(ATTR_UNIT_OF_MEASUREMENT)
            self._set_issue_line(source, "unknown_unit", unit or "–")
        else:
            for issue, lines in self._issue_lines.items():
                if value is not None and source.key in lines:
                    self._set_issue_line(source, issue, None)
            return value
        return None

    def _set_issue_line(self, source: Source, issue: str, detail: str | None) -> None:
        lines = self._issue_lines[issue]
        if detail is None:
            del lines[source.key]
        else:
            lines[source.key] = f"{source.entity_id} ({detail})"
        self._room.async_update_issue(issue, ", ".join(lines.values()) or None)

    def _track_availability(self, entity_id: str, state: State | None) -> None:
        values = (self._last_values[source.key] for source in self._sources_by_entity[entity_id])
        is_unreadable = any(value is not None and math.isnan(value) for value in values)
        if state and (is_unreadable or state.state in (STATE_UNAVAILABLE, STATE_UNKNOWN)):
            self._unavailable_since.setdefault(entity_id, state.last_changed)
        else:
            self._unavailable_since.pop(entity_id, None)

    @callback
    def _check_availability(self, now: datetime) -> None:
        # A time in the future was recorded before the clock was set back.
        self._unavailable_since = {key: min(since, now) for key, since in self._unavailable_since.items()}
        self._update_availability_issues(list(self._sources_by_entity))
        self._update_problems(*self._sources_by_entity)

    def _update_availability_issues(self, possibly_missing: list[str]) -> None:
        room, deadline = self._room, dt_util.utcnow() - UNAVAILABLE_TIMEOUT
        missing = [entity_id for entity_id in possibly_missing if room.hass.states.get(entity_id) is None]
        unavailable = [entity_id for entity_id, since in self._unavailable_since.items() if since <= deadline]
        self._reported_missing, self._reported_unavailable = missing, unavailable
        room.async_update_issue("source_missing", ", ".join(missing) or None)
        room.async_update_issue("source_unavailable", ", ".join(unavailable) or None)

    def _log_outage(self) -> None:
        is_outage = all(self._last_values.get(source.key) is None for source in self._room.own_sources)
        if is_outage != self._is_outage_logged:
            self._is_outage_logged = is_outage
            message = "no source is available" if is_outage else "sources are back"
            LOGGER.info("%s: %s", self._room.name, message)
