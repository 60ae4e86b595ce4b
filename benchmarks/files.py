"""Measure the CSV reader's time and memory per row at two file lengths: `python -m benchmarks.files`."""

import csv
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

from unstuffy.io.options import ReadOptions
from unstuffy.io.reader import read_recording

SHORT_ROW_COUNT, LONG_ROW_COUNT = 20_000, 200_000
# The limit for the time per row of the long file, divided by that of the short file.
MAX_TIME_RATIO = 1.5
OPTIONS = ReadOptions(zone=ZoneInfo("Europe/Berlin"))


def _generate_times(row_count: int) -> Iterator[datetime]:
    start = datetime(2024, 10, 14, tzinfo=UTC)
    return ((start + timedelta(minutes=row)).astimezone(OPTIONS.zone) for row in range(row_count))


def _generate_plain_csv(row_count: int) -> Iterator[str]:
    yield "time,co2,pm25,temperature,humidity"
    for row, row_time in enumerate(_generate_times(row_count)):
        yield f"{row_time:%Y-%m-%dT%H:%M:%S},{500 + row % 900},{row % 30},{20 + row % 40 / 10},{40 + row % 9}"


def _generate_spreadsheet_csv(row_count: int) -> Iterator[str]:
    yield "Time;CO₂ (ppm);PM2,5;Temperature (°C);Humidity (%)"
    for row, row_time in enumerate(_generate_times(row_count)):
        yield f"{row_time:%d.%m.%Y %H:%M};{500 + row % 900};{row % 30};2{row % 4},{row % 10};{40 + row % 9}"


def _generate_history_download(row_count: int) -> Iterator[str]:
    yield "entity_id,state,last_changed"
    for row, row_time in enumerate(_generate_times(row_count)):
        quantity = ("co2", "pm25", "temperature", "humidity")[4 * row // row_count]
        yield f"sensor.study_{quantity},{20 + row % 9},{row_time.astimezone(UTC):%Y-%m-%dT%H:%M:%S}.000Z"


GENERATORS = {
    "plain": _generate_plain_csv,
    "spreadsheet": _generate_spreadsheet_csv,
    "download": _generate_history_download,
}


def _measure_microseconds(function: Callable[[Path], object], path: Path) -> float:
    start = time.process_time()
    function(path)
    return (time.process_time() - start) * 1e6


def _measure_peak_bytes(path: Path) -> int:
    tracemalloc.start()
    _read_file(path)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak_bytes


def _read_file(path: Path) -> None:
    read_recording(path, OPTIONS)


def _count_cells(path: Path) -> int:
    """Split the file with `csv.reader` alone, as the baseline."""
    with path.open(encoding="utf-8-sig") as file:
        return sum(map(len, csv.reader(file)))


def main() -> int:
    """Print the cost per row of each format. Returns 1 if the time per row grows with the file's length."""
    time_ratios = []
    with TemporaryDirectory() as directory:
        short_path, long_path = Path(directory, "short.csv"), Path(directory, "long.csv")
        for name, generate_lines in GENERATORS.items():
            short_path.write_text("\n".join(generate_lines(SHORT_ROW_COUNT)), encoding="utf-8")
            long_path.write_text("\n".join(generate_lines(LONG_ROW_COUNT)), encoding="utf-8")
            short_time = _measure_microseconds(_read_file, short_path) / SHORT_ROW_COUNT
            long_time = _measure_microseconds(_read_file, long_path) / LONG_ROW_COUNT
            baseline_time = _measure_microseconds(_count_cells, long_path) / LONG_ROW_COUNT
            peak_bytes = _measure_peak_bytes(short_path) / SHORT_ROW_COUNT
            time_ratios.append(long_time / short_time)
            print(
                f"{name:<12} {short_time:5.1f} and {long_time:5.1f} μs per row, "
                f"{long_time / baseline_time:3.0f} times csv.reader, peak {peak_bytes:4.0f} bytes per row"
            )
    return int(max(time_ratios) > MAX_TIME_RATIO)


if __name__ == "__main__":
    sys.exit(main())
