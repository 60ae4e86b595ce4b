"""The flow that adds one room for each of several areas."""

import asyncio
from types import MappingProxyType
from typing import Any

import probatio
from homeassistant.config_entries import ConfigSubentry, ConfigSubentryFlow, SubentryFlowResult
from homeassistant.const import CONF_TYPE
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers.selector import AreaSelector

from ..const import CONF_AREA, CONF_VOLUME, DOMAIN, SUBENTRY_ROOM
from ..engine.core.quantities import Quantity
from ..issues import escape_markdown
from ..measures import MEASURES, convert_from_form
from ..sources.suggestions import async_get_candidate_entities, async_suggest_sources
from .room import build_sources_data
from .room_forms import ROOM_TYPE_SELECTOR
from .room_types import guess_room_type

CONF_AREAS = "areas"


class AreasFlow(ConfigSubentryFlow):
    """Creates a room from the suggested sources of each selected area."""

    async def async_step_user(self, user_input: dict[str, Any] | None = None) -> SubentryFlowResult:
        """Ask for the areas. Those with a CO₂ sensor and without a room are preselected."""
        area_sources = await self._async_suggest_area_sources()
        if user_input is not None:
            return await self._async_add_rooms(area_sources, convert_from_form(self.hass, user_input))
        schema = probatio.Schema(
            {
                probatio.Required(CONF_AREAS): AreaSelector({"multiple": True}),
                probatio.Optional(CONF_TYPE): ROOM_TYPE_SELECTOR,
                probatio.Optional(CONF_VOLUME): MEASURES[CONF_VOLUME].create_selector(self.hass),
            }
        )
        suggested = {
            CONF_AREAS: [area_id for area_id, sources in area_sources.items() if Quantity.CO2 in sources]
        }
        return self.async_show_form(
            step_id="user", data_schema=self.add_suggested_values_to_schema(schema, suggested)
        )

    async def _async_suggest_area_sources(self) -> dict[str, dict[str, list[str]]]:
        rooms = [
            room
            for building in self.hass.config_entries.async_entries(DOMAIN)
            for room in building.get_subentries_of_type(SUBENTRY_ROOM)
        ]
        used = {room.data.get(CONF_AREA) for room in rooms} | {room.title for room in rooms}
        area_sources = {}
        for area in list(ar.async_get(self.hass).async_list_areas()):
            if used.isdisjoint((area.id, area.name)):
                area_sources[area.id] = async_suggest_sources(
                    self.hass, async_get_candidate_entities(self.hass, area.id, None)
                )
            await asyncio.sleep(0)
        return area_sources

    async def _async_add_rooms(
        self, area_sources: dict[str, dict[str, list[str]]], values: dict[str, Any]
    ) -> SubentryFlowResult:
        areas = list(
            filter(None, map(ar.async_get(self.hass).async_get_area, dict.fromkeys(values.pop(CONF_AREAS))))
        )
        skipped = [area.name for area in areas if not area_sources.get(area.id)]
        for area in areas:
            if sources := area_sources.get(area.id):
                data = {CONF_TYPE: guess_room_type(area.name).value, **values, CONF_AREA: area.id}
                room = ConfigSubentry(
                    data=MappingProxyType(data | build_sources_data(self.hass, sources)),
                    subentry_type=SUBENTRY_ROOM,
                    title=area.name,
                    unique_id=None,
                )
                self.hass.config_entries.async_add_subentry(self._get_entry(), room)
                await asyncio.sleep(0)
        return self.async_abort(
            reason="added_some" if skipped else "added",
            description_placeholders={
                "count": str(len(areas) - len(skipped)),
                "skipped": escape_markdown(", ".join(skipped)),
            },
        )
