"""Counts the real readings that the spike filter delays or drops.

Usage: `python -m benchmarks.faults_spikes DATA_DIRECTORY`
"""

import math
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import typer

from unstuffy.core.quantities import Quantity, validate_value
from unstuffy.core.types import FloatArray
from unstuffy.io.reader import read_recording
from unstuffy.timeseries.spike_filter import JUMP_LIMITS, SpikeFilter


def count_outcomes(quantity: Quantity, timestamps: FloatArray, values: FloatArray) -> Counter[str]:
    """Count the valid readings of one sensor, and those among them that are delayed or dropped."""
    spike_filter = SpikeFilter(JUMP_LIMITS[quantity])
    valid_count = immediate_count = released_count = 0
    is_reported = np.isfinite(values)
    for timestamp, raw_value in zip(
        timestamps[is_reported].tolist(), values[is_reported].tolist(), strict=True
    ):
        value = validate_value(quantity, raw_value)
        valid_count += value is not None
        for sample_time, sample in spike_filter.add(timestamp, math.nan if value is None else value):
            if sample is not None and not math.isnan(sample):
                released_count += 1
                immediate_count += sample_time == timestamp
    return Counter(
        readings=valid_count, delayed=released_count - immediate_count, dropped=valid_count - released_count
    )


def main(data_directory: Path, by_room: bool = False) -> None:
    """Filter each recording at its own rate, and print the totals of each quantity."""
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    paths = sorted(data_directory.glob("*/*.csv.gz"))
    for path in paths:
        recording = read_recording(path)
        for quantity in recording.columns.keys() & JUMP_LIMITS.keys():
            counts = count_outcomes(quantity, recording.timestamps, recording.columns[quantity])
            totals[quantity].update(counts)
            if by_room and counts["delayed"] + counts["dropped"]:
                typer.echo(f"{path.relative_to(data_directory)}: {quantity} {dict(counts)}")
    typer.echo(f"{len(paths)} rooms\n{pd.DataFrame(totals).T.sort_index()}")


if __name__ == "__main__":
    typer.run(main)
