"""Reads the past readings of sources from the recorder."""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, cast

from homeassistant.components.recorder import history
from homeassistant.core import HomeAssistant, State, callback
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.recorder import get_instance
from homeassistant.util import dt as dt_util

from ..engine.core.units import UnknownUnitError
from ..engine.timeseries.resampler import Reading
from .source import Source

# Short queries limit the memory use, and the time for which sorting holds the GIL.
QUERY_SECONDS = 6 * 3600


async def async_iter_recorded_readings(
    hass: HomeAssistant, sources: Sequence[Source], start: float, end: float
) -> AsyncIterator[tuple[float, list[Reading]]]:
    """Yield the readings from `start` to `end` in batches, each with the timestamp at which it ends."""
    if "recorder" not in hass.config.components or not await get_instance(hass).async_db_ready:
        return
    capabilities = {source.entity_id: _async_get_capabilities(hass, source.entity_id) for source in sources}
    since = start
    while since < end:
        until = min(since + QUERY_SECONDS, end)
        query = get_instance(hass).async_add_executor_job(
            _query_readings, hass, sources, capabilities, since, until, since == start
        )
        yield until, await query
        since = until


@callback
def _async_get_capabilities(hass: HomeAssistant, entity_id: str) -> dict[str, Any]:
    """Return the attributes that are needed to read a fan's speed, but that the recorder omits."""
    state, entry = hass.states.get(entity_id), er.async_get(hass).async_get(entity_id)
    attributes = state.attributes if state else (entry and entry.capabilities) or {}
    return {key: attributes[key] for key in ("options", "preset_modes", "max") if key in attributes}


def _query_readings(
    hass: HomeAssistant,
    sources: Sequence[Source],
    capabilities: Mapping[str, dict[str, Any]],
    since: float,
    until: float,
    with_start_state: bool,
) -> list[Reading]:
    states = history.get_significant_states(
        hass,
        dt_util.utc_from_timestamp(since),
        # The recorder excludes both bounds, but a state exactly at `until` must be in this batch.
        dt_util.utc_from_timestamp(until + 1e-6),
        list({source.entity_id for source in sources}),
        include_start_time_state=with_start_state,
        significant_changes_only=False,
    )
    readings = [
        reading
        for source in sources
        for reading in _convert_states(
            source, cast(list[State], states.get(source.entity_id, [])), capabilities[source.entity_id]
        )
    ]
    return sorted(readings, key=lambda reading: reading.timestamp)


def _convert_states(source: Source, states: list[State], capabilities: dict[str, Any]) -> Iterator[Reading]:
    value = None
    for state in states:
        previous, value = value, None
        # `SourceListener` reports an unknown unit.
        with suppress(UnknownUnitError):
            value = source.read(
                State(state.entity_id, state.state, capabilities | state.attributes)
                if capabilities
                else state
            )
        if source.is_reading(value, previous):
            yield Reading(state.last_updated_timestamp, source.key, value)
