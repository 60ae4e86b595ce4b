"""Adds entities for rooms, chips and Z-Wave values, which come and go while the platforms stay loaded."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from homeassistant.core import callback
from homeassistant.helpers.entity import Entity
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

type EntityFactory[SubjectT] = Callable[[SubjectT], Iterable[Entity]]


class EntityDiscovery:
    """Connects the platforms' entity factories with the objects that need entities."""

    def __init__(self) -> None:
        self._factories: defaultdict[
            type, list[tuple[EntityFactory[Any], AddConfigEntryEntitiesCallback]]
        ] = defaultdict(list)
        self._entities: defaultdict[str | None, list[Entity]] = defaultdict(list)

    @callback
    def async_register[SubjectT](
        self,
        subject_type: type[SubjectT],
        factory: EntityFactory[SubjectT],
        async_add_entities: AddConfigEntryEntitiesCallback,
    ) -> None:
        """Let a platform create entities for each later object of `subject_type`."""
        self._factories[subject_type].append((factory, async_add_entities))

    async def async_add(self, subject: object, subentry_id: str | None = None) -> list[Entity]:
        """Add and return the entities of all platforms for `subject`."""
        entities = []
        for factory, async_add_entities in self._factories[type(subject)]:
            for entity in factory(subject):
                entities.append(entity)
                self._entities[subentry_id].append(entity)
                async_add_entities([entity], config_subentry_id=subentry_id)
                # Adding does not yield, so all entities of a room at once would block the event loop.
                await asyncio.sleep(0)
        return entities

    async def async_remove(self, subentry_id: str) -> None:
        """Remove the entities of a subentry. Their registry entries stay."""
        for entity in self._entities.pop(subentry_id, ()):
            # A disabled entity was never added, or has removed itself.
            if entity.enabled and entity.hass:
                await entity.async_remove()
