"""The test driver for a building in Home Assistant."""

from datetime import UTC, datetime, timedelta

from homeassistant.config_entries import ConfigSubentry
from homeassistant.core import Context
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import issue_registry as ir
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from pytest_homeassistant_custom_component.common import MockConfigEntry, async_fire_time_changed_exact

from custom_components.unstuffy.const import DOMAIN

# A Monday morning, at the end of a frame.
START = datetime(2031, 1, 6, 9, 0, tzinfo=UTC)
UNITS = {"co2": "ppm", "pm25": "μg/m³", "temperature": "°C", "humidity": "%", "voc": "ppb"}


def add_device(hass, name, area, *entities):
    """Register a device with `(entity_id, device_class)` entities."""
    owner = MockConfigEntry(domain="test")
    owner.add_to_hass(hass)
    device = dr.async_get(hass).async_get_or_create(
        config_entry_id=owner.entry_id, identifiers={("test", name)}
    )
    dr.async_get(hass).async_update_device(device.id, area_id=ar.async_get(hass).async_get_or_create(area).id)
    for entity_id, device_class in entities:
        domain, object_id = entity_id.split(".")
        er.async_get(hass).async_get_or_create(
            domain,
            "test",
            object_id,
            suggested_object_id=object_id,
            device_id=device.id,
            original_device_class=device_class,
        )
    return device


class Home:
    """One building and its rooms. Sources are plain states, such as `sensor.co2`."""

    def __init__(self, hass, freezer):
        self.hass = hass
        self.freezer = freezer
        self.entry = None

    def set_state(self, entity_id, state, **attributes):
        """Set a state. An entity ID that ends with a quantity gets that quantity's unit."""
        unit = next((unit for quantity, unit in UNITS.items() if entity_id.endswith(quantity)), None)
        self.hass.states.async_set(
            entity_id, state, ({"unit_of_measurement": unit} if unit else {}) | attributes
        )

    async def wait_until_idle(self):
        await self.hass.async_block_till_done(wait_background_tasks=True)

    async def add_building(self, **data):
        self.entry = MockConfigEntry(domain=DOMAIN, title="Home", data=data)
        self.entry.add_to_hass(self.hass)
        assert await self.hass.config_entries.async_setup(self.entry.entry_id)
        await self.wait_until_idle()

    async def add_room(self, name="Study", sources=None, **data):
        """Add a room, by default an office with `sensor.co2`, and return its runtime."""
        if self.entry is None:
            await self.add_building()
        data = {"type": "office", "sources": sources or {"co2": ["sensor.co2"]}} | data
        subentry = ConfigSubentry(data=data, subentry_type="room", title=name, unique_id=None)
        self.hass.config_entries.async_add_subentry(self.entry, subentry)
        await self.wait_until_idle()
        return self.get_room(name)

    def get_room(self, name="Study"):
        """Return the room's runtime. Each restart of the room creates a new one."""
        return next(room for room in self.entry.runtime_data.rooms.values() if room.name == name)

    async def advance_time(self, minutes=5, seconds=0):
        """Advance the clock in one jump, and fire the due timers."""
        self.freezer.tick(timedelta(minutes=minutes, seconds=seconds))
        async_fire_time_changed_exact(self.hass, dt_util.utcnow())
        await self.wait_until_idle()

    async def feed_readings(self, series):
        """Set `{entity_id: values}` one value at the end of each frame, and step the rooms."""
        for values in zip(*series.values(), strict=True):
            await self.advance_time(0, 300 - dt_util.utcnow().timestamp() % 300)
            for entity_id, value in zip(series, values, strict=True):
                self.set_state(entity_id, value)
            await self.wait_until_idle()
            await self.advance_time(0, 2)

    async def reload(self):
        assert await self.hass.config_entries.async_reload(self.entry.entry_id)
        await self.wait_until_idle()

    async def enable_entities(self, *entity_ids):
        """Enable entities that are disabled by default."""
        for entity_id in entity_ids:
            er.async_get(self.hass).async_update_entity(entity_id, disabled_by=None)
        await self.reload()

    def get_state(self, entity_id):
        return self.hass.states.get(entity_id).state

    def get_issue(self, issue_id):
        return ir.async_get(self.hass).async_get_issue(DOMAIN, issue_id)

    async def call_action(self, action, room="Study", user=None, **data):
        """Call an action on a room (None for no target), and return its response if it has one."""
        target = {"device_id": self.get_room(room).device_id} if room else {}
        response = await self.hass.services.async_call(
            DOMAIN,
            action,
            target | data,
            blocking=True,
            context=Context(user_id=user and user.id),
            return_response=self.hass.services.supports_response(DOMAIN, action) != "none",
        )
        await self.wait_until_idle()
        return response

    async def reconfigure(self, step_id, *user_inputs, room="Study"):
        """Select a step in a room's reconfigure menu (None: the building's) and submit its forms."""
        if room:
            flows = self.hass.config_entries.subentries
            context = {"source": "reconfigure", "subentry_id": self.get_room(room).id}
            result = await flows.async_init((self.entry.entry_id, "room"), context=context)
        else:
            flows = self.hass.config_entries.flow
            context = {"source": "reconfigure", "entry_id": self.entry.entry_id}
            result = await flows.async_init(DOMAIN, context=context)
        for user_input in ({"next_step_id": step_id}, *user_inputs):
            result = await flows.async_configure(result["flow_id"], user_input)
        await self.wait_until_idle()
        return result

    async def run_fix_flow(self, issue_id, *user_inputs):
        """Submit the forms of an issue's fix flow."""
        assert await async_setup_component(self.hass, "repairs", {})
        flows = self.hass.data["repairs"]["flow_manager"]
        result = await flows.async_init(DOMAIN, context={"issue_id": issue_id})
        for user_input in user_inputs:
            result = await flows.async_configure(result["flow_id"], user_input)
        await self.wait_until_idle()
        return result
