"""A room's recorded readings, as read from a file."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import tzinfo

import numpy as np
from numpy.typing import NDArray

from ..core.quantities import Quantity
from ..core.room_config import RoomConfig, RoomType
from ..core.types import FloatArray
from ..core.units import VocKind
from ..i18n.messages import Message
from .frame import STEP_SECONDS, Frame
from .resampler import Reading, Resampler, get_frame_end

_BATCH_ROW_COUNT = 4096


@dataclass(frozen=True)
class Recording:
    """Raw samples in the engine's units, in chronological order, with NaN for an empty cell."""

    timestamps: FloatArray  # seconds since the epoch
    columns: Mapping[Quantity, FloatArray]
    zone: tzinfo
    voc_kind: VocKind = VocKind.PARTS
    # The rows in which a source was unavailable. Unlike an empty cell, this ends the held value.
    outages: Mapping[Quantity, NDArray[np.bool_]] = field(default_factory=dict)
    # False if the timestamps are elapsed seconds.
    dated: bool = True
    # Warnings and assumptions from reading the file, for the user.
    notes: tuple[Message, ...] = ()

    @property
    def frame_count(self) -> int:
        """The number of frames that the recording spans."""
        return (
            round((get_frame_end(self.timestamps[-1]) - get_frame_end(self.timestamps[0])) / STEP_SECONDS) + 1
        )

    def build_room_config(
        self, room_type: RoomType = RoomType.OTHER, volume_m3: float | None = None
    ) -> RoomConfig:
        """Return the default configuration of a room that measures the recorded quantities."""
        return replace(
            RoomConfig.from_defaults(room_type, frozenset(self.columns), volume_m3), voc_kind=self.voc_kind
        )

    def select_period(self, start: float, end: float) -> Recording:
        """Return the rows from `start` up to and including `end`. There may be none."""
        rows = slice(np.searchsorted(self.timestamps, start), np.searchsorted(self.timestamps, end, "right"))
        return replace(
            self,
            timestamps=self.timestamps[rows],
            columns={quantity: column[rows] for quantity, column in self.columns.items()},
            outages={quantity: column[rows] for quantity, column in self.outages.items()},
        )

    def iter_frames(self) -> Iterator[Frame]:
        """Yield the five-minute frames that the same readings would produce live."""
        resampler = Resampler(
            {quantity: quantity for quantity in self.columns}, self.zone, self.timestamps[0]
        )
        yield from resampler.feed(self._iter_readings())
        while resampler.end < self.timestamps[-1] + STEP_SECONDS:
            yield resampler.close()

    def _iter_readings(self) -> Iterator[Reading]:
        for start in range(0, len(self.timestamps), _BATCH_ROW_COUNT):
            rows = slice(start, start + _BATCH_ROW_COUNT)
            block = np.column_stack([self.timestamps[rows], *(c[rows] for c in self.columns.values())])
            for row, (timestamp, *values) in enumerate(block.tolist(), start):
                for quantity, value in zip(self.columns, values, strict=True):
                    if not math.isnan(value):
                        yield Reading(timestamp, quantity, value)
                    elif quantity in self.outages and self.outages[quantity][row]:
                        yield Reading(timestamp, quantity, None)
