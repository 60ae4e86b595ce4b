"""Imports a recording into a running room's history, without losing or repeating what it has learned."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import tzinfo
from itertools import groupby, islice
from operator import attrgetter

import numpy as np

from ..core.errors import UnstuffyError
from ..core.quantities import Quantity
from ..i18n.messages import Message, MessageKey
from ..timeseries.frame import STEP_HOURS, STEP_SECONDS, Frame
from ..timeseries.history import HISTORY_STEPS, History, HistoryState
from ..timeseries.recording import Recording
from .room import Room

# Older readings would take minutes on a small computer, and the models would forget them again.
MAX_IMPORT_DAYS = 56
# These are imported even without a source, because a borrowed meter's readings train the virtual sensors.
_VIRTUAL_QUANTITIES = {Quantity.CO2, Quantity.PM25, Quantity.VOC}

_EMPTY_HISTORY = MessageKey("io.no_history")
_STARTS_IN_FUTURE = MessageKey("io.in_future")
_NO_USABLE_QUANTITY = MessageKey("io.nothing_usable")
_SKIPPED_QUANTITIES = MessageKey("io.left_out")


@dataclass(frozen=True)
class BackfillResult:
    """The hours that an import added to the history, and whether the models were retrained."""

    hours: float
    relearned: bool


class Backfill:
    """Steps a scratch room through the recording merged with the room's history, and copies the result.

    While the history still holds all frames that a room has seen, its models are retrained. An older room
    keeps its models, and only the gaps in its history are filled. `advance` does not access the room.
    """

    def __init__(self, room: Room, recording: Recording, zone: tzinfo) -> None:
        if (end := room.history.end) is None:
            raise UnstuffyError(_EMPTY_HISTORY())
        if recording.timestamps[0] > end:
            raise UnstuffyError(_STARTS_IN_FUTURE())
        usable = {
            key: column for key, column in recording.columns.items() if _is_usable(room, recording, key)
        }
        skipped = ", ".join(quantity for quantity in recording.columns if quantity not in usable)
        if not usable:
            raise UnstuffyError(_NO_USABLE_QUANTITY(quantities=skipped))
        self.notes: list[Message] = list(recording.notes)
        if skipped:
            self.notes.append(_SKIPPED_QUANTITIES(quantities=skipped))
        self._zone = zone
        self._scratch_room = Room(room.spec)
        self._end = end
        self._steps_before_history = 0
        last = min(float(recording.timestamps[-1]), end) if _has_complete_history(room) else end
        recent = replace(recording, columns=usable, zone=zone).select_period(
            last - MAX_IMPORT_DAYS * 86_400, end
        )
        self._frames = self._merge_frames(room.history.iter_frames(zone), recent)

    def advance(self, steps: int) -> bool:
        """Process up to `steps` frames, and return whether there may be more."""
        return bool([self._scratch_room.step(frame) for frame in islice(self._frames, steps)])

    def finish(self, room: Room) -> BackfillResult:
        """Process the frames that `room` has added meanwhile, and copy the result into it."""
        scratch = self._scratch_room
        for frame in room.history.iter_frames(self._zone):
            if frame.timestamp > self._end:
                scratch.step(frame)
        history, added_steps = _fill_gaps(room.history, scratch.history)
        if should_relearn := _has_complete_history(room):
            added_steps += self._steps_before_history
        if not added_steps:
            return BackfillResult(0.0, relearned=False)
        stored = replace(room.export_state(), history=history)
        if should_relearn:
            scratch.inherit(room)
            # These stages learn from readings alone. The others hold the user's input or ongoing events.
            stored = replace(
                stored,
                estimation=scratch.estimator.export_state(),
                forecast=scratch.forecaster.export_state(),
                virtual_sensors=scratch.virtual_sensors.export_state(),
            )
        room.restore_state(stored)
        room.aggregates.fill_from(scratch.aggregates)
        return BackfillResult(added_steps * STEP_HOURS, relearned=should_relearn)

    def _merge_frames(self, history_frames: Iterator[Frame], recording: Recording) -> Iterator[Frame]:
        imported = (
            (frame for frame in recording.iter_frames() if frame.means) if len(recording.timestamps) else ()
        )
        key = attrgetter("timestamp")
        for timestamp, frames in groupby(heapq.merge(history_frames, imported, key=key), key):
            first, *duplicates = frames
            self._steps_before_history += timestamp <= self._end - HISTORY_STEPS * STEP_SECONDS
            yield _fill_frame(first, duplicates[0]) if duplicates else first


def _has_complete_history(room: Room) -> bool:
    return len(room.history) < HISTORY_STEPS


def _is_usable(room: Room, recording: Recording, quantity: Quantity) -> bool:
    if quantity is Quantity.VOC and recording.voc_kind is not room.spec.voc_kind:
        return False
    # A single column does not say which of several windows was open.
    if any(key.startswith(f"{quantity}:") for key in room.history.keys):
        return False
    return quantity in room.spec.measured_quantities | _VIRTUAL_QUANTITIES


def _fill_frame(frame: Frame, imported: Frame) -> Frame:
    """Return `frame` with its missing quantities taken from `imported`."""
    extra = imported.drop_quantities(frame.means)
    return Frame(
        frame.time,
        {**extra.means, **frame.means},
        {**extra.latest, **frame.latest},
        frame.updated_quantities | extra.updated_quantities,
    )


def _fill_gaps(history: History, merged_history: History) -> tuple[HistoryState, int]:
    """Return `history` with its gaps filled from `merged_history`, and the number of changed rows."""
    state, length = merged_history.export_state(), len(merged_history)
    is_changed = np.zeros(length, np.bool_)
    for key in {*history.keys, *merged_history.keys}:
        values, merged_values = history.get_values(key, length), merged_history.get_values(key)
        is_missing = np.isnan(values)
        is_changed |= is_missing & ~np.isnan(merged_values)
        state.values[key] = np.where(is_missing, merged_values, values)
        state.update_flags[key] = np.where(
            is_missing, merged_history.get_update_flags(key), history.get_update_flags(key, length)
        )
    return state, int(is_changed.sum())
