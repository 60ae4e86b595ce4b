"""The subentry flow that adds or reconfigures a room."""

from collections.abc import Mapping
from typing import Any, override

from homeassistant.config_entries import SOURCE_USER, ConfigSubentryFlow, SubentryFlowResult
from homeassistant.const import CONF_DEVICE, CONF_ENTITY_ID, CONF_NAME, CONF_TYPE
from homeassistant.core import HomeAssistant
from homeassistant.helpers import area_registry as ar

from ..actuators.options import CONTROL_STEP
from ..advice.options import ROOM_STEPS
from ..const import (
    CONF_AREA,
    CONF_CO2_LIMIT,
    CONF_FANS,
    CONF_SOURCES,
    CONF_VOC_KIND,
    CONF_VOLUME,
    CONF_WINDOW_AREA,
    SUBENTRY_ROOM,
)
from ..engine.core.quantities import Quantity
from ..issues import escape_markdown
from ..measures import MEASURES, convert_from_form, convert_to_form
from ..monitors.occupancy_calendar import OCCUPANCY_STEP
from ..notifications.options import ROOM_NOTIFICATIONS_STEP
from ..risk.options import RISK_STEP
from ..risk.regression_models import OFFICE_MODELS_STEP
from ..sources.configuration import build_room_config, get_room_sources
from ..sources.equipment import (
    CONF_SPEED_LEVELS,
    get_running_modes,
    get_state_or_capabilities,
    suggest_speed_levels,
)
from ..sources.suggestions import (
    async_get_candidate_entities,
    async_get_voc_kind,
    async_suggest_sources,
    async_validate_source,
)
from . import room_forms
from .options_flow import OptionsMenuFlow
from .room_types import guess_room_type

_OPTIONS_STEPS = (
    OCCUPANCY_STEP,
    *ROOM_STEPS,
    CONTROL_STEP,
    RISK_STEP,
    OFFICE_MODELS_STEP,
    ROOM_NOTIFICATIONS_STEP,
)


def build_sources_data(hass: HomeAssistant, sources: dict[str, list[str]]) -> dict[str, Any]:
    """Build the part of a room's subentry data that describes `sources`, the entity IDs by quantity."""
    # The kind is fixed here, so that a later change of unit cannot mix two quantities in one history.
    kind = async_get_voc_kind(hass, sources[Quantity.VOC][0]) if Quantity.VOC in sources else None
    return {CONF_SOURCES: sources} | ({CONF_VOC_KIND: kind.value} if kind else {})


class RoomFlow(OptionsMenuFlow[SubentryFlowResult], ConfigSubentryFlow):
    """Asks for a room's details, its sources, and the role of each fan."""

    def __init__(self) -> None:
        self._title = ""
        self._data: dict[str, Any] = {}
        self._sources_data: dict[str, Any] = {}
        self._pending_fan_ids: list[str] = []
        self._fans: list[dict[str, Any]] = []

    async def async_step_user(self, user_input: dict[str, Any] | None = None) -> SubentryFlowResult:
        """Ask for the area, name, type and volume of a new room."""
        errors = {}
        if user_input is not None:
            data = convert_from_form(self.hass, user_input)
            area = ar.async_get(self.hass).async_get_area(data.get(CONF_AREA, ""))
            self._title = data.pop(CONF_NAME, "").strip() or (area.name if area else "")
            if not (errors := self._validate_title()):
                entries = async_get_candidate_entities(
                    self.hass, data.get(CONF_AREA), data.pop(CONF_DEVICE, None)
                )
                self._data = {
                    CONF_TYPE: guess_room_type(self._title, area.name if area else "").value,
                    **data,
                    CONF_SOURCES: async_suggest_sources(self.hass, entries),
                    CONF_FANS: [
                        {CONF_ENTITY_ID: entry.entity_id} for entry in entries if entry.domain == "fan"
                    ],
                }
                return await self.async_step_sources()
        schema = self.add_suggested_values_to_schema(room_forms.create_room_schema(self.hass), user_input)
        return self.async_show_form(step_id="user", data_schema=schema, errors=errors, last_step=False)

    async def async_step_reconfigure(self, user_input: dict[str, Any] | None = None) -> SubentryFlowResult:
        """Show the menu of an existing room."""
        self._title, self._data = self._get_reconfigure_subentry().title, dict(self.saved)
        return self.async_show_options_menu(["details", "sources"], _OPTIONS_STEPS)

    async def async_step_details(self, user_input: dict[str, Any] | None = None) -> SubentryFlowResult:
        """Change the name, type, size and CO₂ limit."""
        errors = {}
        if user_input is not None:
            data = convert_from_form(self.hass, user_input)
            self._title = data.pop(CONF_NAME).strip()
            if not (errors := self._validate_title()):
                return self.async_save(dict.fromkeys((CONF_VOLUME, CONF_CO2_LIMIT, CONF_WINDOW_AREA)) | data)
        values = user_input or {**convert_to_form(self.hass, self._data), CONF_NAME: self._title}
        schema = self.add_suggested_values_to_schema(room_forms.create_details_schema(self.hass), values)
        config = build_room_config(self.hass, self._data, get_room_sources(self.hass, self._data))
        placeholders = {
            CONF_CO2_LIMIT: f"{config.co2_limit_ppm:g}",
            CONF_WINDOW_AREA: MEASURES[CONF_WINDOW_AREA].format_value(self.hass, config.window_area_m2),
        }
        return self.async_show_form(
            step_id="details", data_schema=schema, errors=errors, description_placeholders=placeholders
        )

    async def async_step_sources(self, user_input: dict[str, Any] | None = None) -> SubentryFlowResult:
        """Ask for the room's entities."""
        error, invalid_entity_id = None, ""
        if user_input is not None:
            fields = {**user_input, **user_input.get(room_forms.SECTION_MORE, {})}
            sources = {
                quantity.value: list(dict.fromkeys(fields[quantity]))
                for quantity in Quantity
                if fields.get(quantity)
            }
            error, invalid_entity_id = self._validate_sources(sources)
            if not error:
                self._sources_data = build_sources_data(self.hass, sources)
                self._pending_fan_ids = list(dict.fromkeys(fields.get(CONF_FANS, ())))
                return await self.async_step_fan()
        values = user_input or self._get_source_values()
        schema = room_forms.create_sources_schema(is_expanded=bool(values.get(room_forms.SECTION_MORE)))
        return self.async_show_form(
            step_id="sources",
            data_schema=self.add_suggested_values_to_schema(schema, values),
            errors={"base": error} if error else None,
            description_placeholders={"entity": invalid_entity_id},
            last_step=not values.get(CONF_FANS),
        )

    async def async_step_fan(self, user_input: dict[str, Any] | None = None) -> SubentryFlowResult:
        """Ask for the role, speed levels and ratings of each fan in turn."""
        if user_input is not None and "role" in user_input:
            self._add_fan(self._pending_fan_ids.pop(0), user_input)
            user_input = None
        if not self._pending_fan_ids:
            return self.async_save({**self._sources_data, CONF_FANS: self._fans})
        state = get_state_or_capabilities(self.hass, self._pending_fan_ids[0])
        if (values := user_input) is None:
            values = convert_to_form(self.hass, self._get_saved_fan(state.entity_id))
            levels = values.get(CONF_SPEED_LEVELS, suggest_speed_levels(state))
            values[CONF_SPEED_LEVELS] = [mode for mode in levels if mode in get_running_modes(state)]
        name = state.name if self.hass.states.get(state.entity_id) else state.entity_id
        return self.async_show_form(
            step_id="fan",
            data_schema=self.add_suggested_values_to_schema(
                room_forms.create_fan_schema(self.hass, state), values
            ),
            errors={} if user_input is None else {"role": "no_role"},
            description_placeholders={"fan": escape_markdown(name)},
        )

    @property
    @override
    def saved(self) -> Mapping[str, Any]:
        return self._get_reconfigure_subentry().data

    @override
    def async_save(self, changes: Mapping[str, Any]) -> SubentryFlowResult:
        if self.source == SOURCE_USER:
            return self.async_create_entry(title=self._title, data={**self._data, **changes})
        # The data is read again, because an action may have changed it while the form was open.
        data = {key: value for key, value in {**self.saved, **changes}.items() if value is not None}
        return self.async_update_and_abort(
            self._get_entry(), self._get_reconfigure_subentry(), title=self._title, data=data
        )

    def _get_saved_fan(self, entity_id: str) -> Mapping[str, Any]:
        return next((fan for fan in self._data.get(CONF_FANS, ()) if fan[CONF_ENTITY_ID] == entity_id), {})

    def _add_fan(self, entity_id: str, user_input: Mapping[str, Any]) -> None:
        fan = {CONF_ENTITY_ID: entity_id, **convert_from_form(self.hass, user_input)}
        # The form has no field for the levels while the entity's modes are unknown.
        levels = fan.get(CONF_SPEED_LEVELS, self._get_saved_fan(entity_id).get(CONF_SPEED_LEVELS))
        self._fans.append(fan if levels is None else {**fan, CONF_SPEED_LEVELS: list(dict.fromkeys(levels))})

    def _validate_title(self) -> dict[str, str]:
        rooms = self._get_entry().get_subentries_of_type(SUBENTRY_ROOM)
        other_titles = {room.title for room in rooms if room.subentry_id != self.context.get("subentry_id")}
        if self._title in other_titles:
            return {CONF_NAME: "name_taken"}
        return {} if self._title else {CONF_NAME: "no_name"}

    def _validate_sources(self, sources: dict[str, list[str]]) -> tuple[str | None, str]:
        """Return the key of the first error, if any, and the entity ID that it concerns."""
        if not sources:
            return "no_source", ""
        for quantity, entity_ids in sources.items():
            for entity_id in entity_ids:
                if error := async_validate_source(self.hass, entity_id, Quantity(quantity)):
                    return error, entity_id
        if len({async_get_voc_kind(self.hass, entity_id) for entity_id in sources.get(Quantity.VOC, ())}) > 1:
            return "mixed_voc", ""
        return None, ""

    def _get_source_values(self) -> dict[str, Any]:
        """Return the saved or suggested sources in the structure of their form."""
        sources = self._data[CONF_SOURCES]
        return {
            **sources,
            CONF_FANS: [fan[CONF_ENTITY_ID] for fan in self._data.get(CONF_FANS, ())],
            room_forms.SECTION_MORE: {
                quantity: entity_ids
                for quantity, entity_ids in sources.items()
                if quantity in room_forms.MORE_SOURCE_DOMAINS
            },
        }
