"""Times advice in a real Home Assistant: `scripts/isolated python -m benchmarks.advice_latency`."""

import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from demo.building import OFFICE, create_simulated_server, set_up_building
from demo.client import wait_until

TRIAL_COUNT = 20


def measure_milliseconds(job: Callable[[], object]) -> float:
    """Return the duration of `job` in milliseconds."""
    start = time.perf_counter()
    job()
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    """Print the latency of the action, of a bare request, and of the advice after a contact's change."""
    with TemporaryDirectory() as directory, create_simulated_server(Path(directory)) as home:
        advice = set_up_building(home, [OFFICE], days=1)[OFFICE]["advice"]
        path, target = "/api/services/unstuffy/recommend_ventilation?return_response", {"entity_id": advice}
        times = {
            "bare request": [measure_milliseconds(lambda: home.get("/api/")) for _ in range(TRIAL_COUNT)],
            "action": [
                measure_milliseconds(lambda: home.post(path, target | {"curves": True}))
                for _ in range(TRIAL_COUNT)
            ],
            "contact": [],
        }
        # On a smoke day, each change of the contact changes the advice, regardless of the readings.
        home.call_action("switch.turn_on", entity_id="switch.simulated_building_smoke_day")
        contact = OFFICE.get_entity_id("binary_sensor", "window")
        for trial in range(TRIAL_COUNT):
            opened = not trial % 2
            home.set_state(contact, "on" if opened else "off")
            wait_until(lambda opened=opened: (home.get_state(advice) == "close_window") == opened, "advice")  # type: ignore[misc]
            contact_changed_at, advice_changed_at = (
                datetime.fromisoformat(home.get(f"/api/states/{entity_id}")["last_changed"])
                for entity_id in (contact, advice)
            )
            times["contact"].append(1000 * (advice_changed_at - contact_changed_at).total_seconds())
    for name, values in times.items():
        print(f"{name}: median {median(values):.0f} ms, slowest {max(values):.0f} ms")


if __name__ == "__main__":
    main()
