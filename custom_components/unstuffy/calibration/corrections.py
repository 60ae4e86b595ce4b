"""Rescales a room's history when the corrections of its sensors have changed."""

import asyncio
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

from homeassistant.util import dt as dt_util

from ..coordinator import RoomCoordinator
from ..engine.core.schema import Schema
from ..engine.pipeline.room import Room

DATA_KEY = "corrections"


@dataclass(frozen=True)
class AppliedCorrection(Schema):
    """The correction that one quantity's history is expressed in."""

    # The keys of the quantity's sources, and the timestamp since which the room has read exactly these.
    keys: list[str]
    since: float
    # The mean of the sources' corrections.
    slope: float
    intercept: float


async def async_rescale_history(room: RoomCoordinator) -> None:
    """Convert the history to the current corrections. Otherwise the CO₂ baseline would lag for a week."""
    # Cancelling the start does not stop an executor job, so the final save waits for the whole conversion.
    task = room.hass.async_create_task(_async_apply_corrections(room))
    room.async_on_stop(lambda: task)
    await asyncio.shield(task)


async def _async_apply_corrections(room: RoomCoordinator) -> None:
    stored = room.persistent_data.get(DATA_KEY)
    previous = {quantity: AppliedCorrection.decode(data) for quantity, data in (stored or {}).items()}
    current: dict[str, AppliedCorrection] = {}
    for quantity in {source.quantity for source in room.own_sources}:
        sources = [source for source in room.own_sources if source.quantity is quantity]
        new = current[quantity.value] = AppliedCorrection(
            keys=sorted(source.key for source in sources),
            since=0.0 if stored is None else dt_util.utcnow().timestamp(),
            slope=fmean(source.slope for source in sources),
            intercept=fmean(source.intercept for source in sources),
        )
        if (old := previous.get(quantity)) is None or old.keys != new.keys:
            continue
        new = current[quantity.value] = replace(new, since=old.since)
        if new != old:
            slope = new.slope / old.slope
            intercept = new.intercept - slope * old.intercept
            await room.async_run(
                partial(Room.rescale, quantity=quantity, slope=slope, intercept=intercept, since=old.since)
            )
    room.persistent_data[DATA_KEY] = {quantity: entry.to_dict() for quantity, entry in current.items()}
