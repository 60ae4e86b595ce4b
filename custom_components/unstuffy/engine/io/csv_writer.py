"""Export of a room's history as a CSV file that `read_recording` reads back."""

import csv
import math
from datetime import datetime, tzinfo
from pathlib import Path

import numpy as np

from ..core.errors import UnstuffyError
from ..core.quantities import QUANTITY_SPECS, Quantity
from ..core.units import VocKind
from ..i18n.messages import MessageKey
from ..timeseries.frame import STEP_SECONDS
from ..timeseries.history import History
from ..timeseries.recording import Recording

_VOC_HEADERS = {VocKind.PARTS: "voc", VocKind.INDEX: "voc (index)", VocKind.MASS: "voc (ug/m3)"}

NO_HISTORY = MessageKey("io.no_history")


def convert_history(history: History, voc_kind: VocKind, zone: tzinfo) -> Recording:
    """Copy `history` into a recording that resamples to the same five-minute means."""
    columns = {}
    for quantity in filter(history.__contains__, Quantity):
        # A discrete value applies from its timestamp on, whereas a sample describes the interval before it.
        padding = (0, 1) if QUANTITY_SPECS[quantity].is_discrete else (1, 0)
        means = history.get_values(quantity).astype(np.float64)
        columns[quantity] = np.pad(means, padding, constant_values=np.nan)
    if not columns or not len(filled_rows := np.flatnonzero(np.isfinite([*columns.values()]).any(axis=0))):
        raise UnstuffyError(NO_HISTORY())
    timestamps = np.insert(history.get_timestamps(), 0, history.get_timestamps()[0] - STEP_SECONDS)
    recording = Recording(timestamps, columns, zone, voc_kind)
    return recording.select_period(timestamps[filled_rows[0]], timestamps[filled_rows[-1]])


def write_recording(recording: Recording, path: Path) -> None:
    """Write one row for each timestamp, with the time in ISO 8601 and an empty cell for NaN."""
    headers = [
        _VOC_HEADERS[recording.voc_kind] if quantity is Quantity.VOC else quantity
        for quantity in recording.columns
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["time", *headers])
        for timestamp, *values in zip(recording.timestamps, *recording.columns.values(), strict=True):
            time = datetime.fromtimestamp(timestamp, recording.zone).isoformat()
            writer.writerow([time, *("" if math.isnan(value) else f"{value:.6g}" for value in values)])
