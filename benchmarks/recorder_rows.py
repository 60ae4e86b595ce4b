"""Recorder rows per day in the demo: `scripts/isolated .venv/bin/python -m benchmarks.recorder_rows`."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import typer

from demo.building import create_simulated_server, set_up_building

MAX_ROWS_PER_DAY = 1500
# Less than one step, because advice is also updated between steps.
SKIP_MINUTES = 2.5
_ROW_QUERY = (
    "SELECT meta.entity_id, count(*) FROM states JOIN states_meta meta USING (metadata_id) GROUP BY 1"
)


def main() -> None:
    """Count the rows of each room's default entities. Exit with 1 if a room exceeds `MAX_ROWS_PER_DAY`."""
    with tempfile.TemporaryDirectory() as config_directory:
        with create_simulated_server(Path(config_directory), skipping_clock=True) as home:
            rooms = set_up_building(home)
            for _ in range(round(24 * 60 / SKIP_MINUTES)):
                home.skip_time(minutes=SKIP_MINUTES)
        with closing(sqlite3.connect(Path(config_directory, "home-assistant_v2.db"))) as database:
            rows = dict(database.execute(_ROW_QUERY))
    totals = []
    for room, entities in rooms.items():
        counts = {key: rows.get(entity_id, 0) for key, entity_id in entities.items()}
        totals.append(sum(counts.values()))
        top_entities = ", ".join(
            f"{key} {counts[key]}" for key in sorted(counts, key=counts.__getitem__)[:-6:-1]
        )
        typer.echo(f"{room.name}: {totals[-1]} rows from {len(counts)} entities ({top_entities})")
    raise typer.Exit(max(totals) > MAX_ROWS_PER_DAY)


if __name__ == "__main__":
    typer.run(main)
