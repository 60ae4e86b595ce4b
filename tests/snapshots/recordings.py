"""The simulated recordings and trained models in `inputs/`."""

import csv
import gzip
from datetime import datetime
from functools import cache
from pathlib import Path

INPUT_DIRECTORY = Path(__file__).parent / "inputs"


@cache
def read_rows(name):
    """Return a recording as `{time: {column: cell}}`."""
    with gzip.open(INPUT_DIRECTORY / f"{name}.csv.gz", "rt", encoding="utf-8") as file:
        return {datetime.fromisoformat(row["time"]): row for row in csv.DictReader(file)}


def write_excerpt(name, start, end, path):
    """Write a recording's rows with `start <= time < end` as a CSV file."""
    rows = [row for time, row in read_rows(name).items() if start <= time < end]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
