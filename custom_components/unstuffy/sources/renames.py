"""Updates the entity IDs in a config entry when an entity is renamed."""

from collections.abc import Mapping
from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import CALLBACK_TYPE, Event, HomeAssistant, callback
from homeassistant.helpers import entity_registry as er


def _replace_entity_id(data: Any, old: str, new: str) -> Any:
    """Return a copy of `data` in which each key or value `old` is replaced by `new`."""
    if isinstance(data, Mapping):
        return {
            _replace_entity_id(key, old, new): _replace_entity_id(value, old, new)
            for key, value in data.items()
        }
    if isinstance(data, list):
        return [_replace_entity_id(item, old, new) for item in data]
    return new if data == old else data


@callback
def async_follow_renames(hass: HomeAssistant, entry: ConfigEntry) -> CALLBACK_TYPE:
    """Rewrite the entry and its subentries on each rename, until the returned function is called."""

    @callback
    def is_rename(data: er.EventEntityRegistryUpdatedData) -> bool:
        return "old_entity_id" in data

    @callback
    def handle_rename(event: Event[Any]) -> None:
        old, new = event.data["old_entity_id"], event.data["entity_id"]
        for subentry in entry.subentries.values():
            if old in repr(subentry.data):
                hass.config_entries.async_update_subentry(
                    entry, subentry, data=_replace_entity_id(subentry.data, old, new)
                )
        hass.config_entries.async_update_entry(entry, data=_replace_entity_id(entry.data, old, new))

    return hass.bus.async_listen(er.EVENT_ENTITY_REGISTRY_UPDATED, handle_rename, event_filter=is_rename)
