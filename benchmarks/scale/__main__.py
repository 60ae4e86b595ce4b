"""Times start-up, steps, actions and the cards' data for each number of rooms."""

import json
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import psutil
import typer

from demo.server import HomeAssistantServer

from . import school

MAX_CALLBACK_MS = 20
FIRST_ROOM_TARGET = {"entity_id": "sensor.room_0_advice"}
ACTIONS: dict[str, dict[str, Any]] = {
    "get_forecast": {"plan": [{"minutes": 720, "people": 25}]},
    "recommend_ventilation": {},
    "assess_event": {"people": 30},
    "get_risk_forecast": {},
    "compare_retrofits": {},
    "export_history": {"file": "room.csv", "overwrite": True},
    "import_history": {"file": "room.csv"},
    "weekly_report": {},
}
MULTI_ROOM_ACTIONS = ("get_forecast", "recommend_ventilation", "weekly_report")


def measure_seconds(job: Callable[..., object], *arguments: Any, **options: Any) -> float:
    """Return the duration of a call of `job`."""
    start = time.perf_counter()
    job(*arguments, **options)
    return time.perf_counter() - start


def report_slowest_callbacks(home: HomeAssistantServer, phase: str) -> float:
    """Print the slowest callbacks since the last call, and return Unstuffy's maximum CPU time in ms."""
    timings = home.call_action_with_response("probe.pop_timings")
    collection = timings["cpu"].pop("garbage collection", 0.0)
    ranked = sorted(timings["cpu"].items(), key=lambda timing: -timing[1])
    own_slowest = next((timing for timing in ranked if "unstuffy" in timing[0]), ("", 0.0))
    other_slowest = next((timing for timing in ranked if "unstuffy" not in timing[0]), ("", 0.0))
    typer.echo(
        f"    loop {phase}: Unstuffy {own_slowest[1]:.0f} ms ({own_slowest[0]}), "
        f"other {other_slowest[1]:.0f} ms ({other_slowest[0]}), "
        f"garbage collection {collection:.0f} ms, wall {timings['wall']:.0f} ms"
    )
    return float(own_slowest[1])


def benchmark_actions(home: HomeAssistantServer, room_count: int) -> None:
    """Print the median response time of each action and subscription."""

    def report_median(name: str, job: Callable[..., object], *arguments: Any, **options: Any) -> None:
        median = statistics.median(measure_seconds(job, *arguments, **options) for _ in range(3))
        typer.echo(f"  {name}: {1000 * median:.0f} ms")

    all_rooms_target = {"entity_id": [f"sensor.room_{index}_advice" for index in range(room_count)]}
    for action, data in ACTIONS.items():
        report_median(
            action, home.call_action_with_response, f"unstuffy.{action}", **FIRST_ROOM_TARGET, **data
        )
    for action in MULTI_ROOM_ACTIONS:
        report_median(
            f"{action}, all rooms", home.call_action_with_response, f"unstuffy.{action}", **all_rooms_target
        )
    [advice] = home.get_entities(**FIRST_ROOM_TARGET)
    room_card = {"device_id": advice["device_id"], "hours": 24, "language": "en"}
    report_median("room card", receive_first_event, home, {"type": "unstuffy/subscribe_room", **room_card})
    report_median("building card", receive_first_event, home, {"type": "unstuffy/subscribe_rooms"})


def receive_first_event(home: HomeAssistantServer, message: dict[str, Any]) -> None:
    """Subscribe as a card does, and wait for the first event."""
    with home.open_websocket() as socket:
        socket.send(json.dumps({"id": 1, **message}))
        while (response := json.loads(socket.recv()))["type"] != "event":
            assert response["success"], response


def run_benchmark(directory: Path, room_count: int) -> bool:
    """Print the results for `room_count` rooms, and return whether no callback reached `MAX_CALLBACK_MS`."""
    typer.echo(f"{room_count} rooms, each with an archive of {len(school.build_archive()) / 1000:.0f} kB")
    with school.create_server(directory, room_count) as home:
        home.stop()
        baseline_start = measure_seconds(home.start)
        baseline_memory = psutil.Process(home.process.pid).memory_info().rss
        baseline_collection = home.call_action_with_response("probe.collect_garbage")["ms"]
        room_ids = school.add_rooms(home, room_count)
        callback_ms = [report_slowest_callbacks(home, "adding rooms")]
        home.stop()
        school.write_archives(home, room_ids)
        start, ready = measure_seconds(home.start), measure_seconds(school.wait_for_rooms, home, room_count)
        typer.echo(
            f"  start-up: {start:.1f} s, {baseline_start:.1f} s without Unstuffy; "
            f"all rooms ready {ready:.1f} s later"
        )
        callback_ms.append(report_slowest_callbacks(home, "starting"))
        process = psutil.Process(home.process.pid)
        # Long enough for every room to step once.
        time.sleep(300 - time.time() % 300 + 15)
        typer.echo(
            f"  memory: {(process.memory_info().rss - baseline_memory) / 1e6:.0f} MB more than without"
        )
        callback_ms.append(report_slowest_callbacks(home, "stepping"))
        benchmark_actions(home, room_count)
        callback_ms.append(report_slowest_callbacks(home, "in actions"))
        collection = home.call_action_with_response("probe.collect_garbage")["ms"]
        typer.echo(f"  a full garbage collection: {collection:.0f} ms, {baseline_collection:.0f} ms without")
        typer.echo(f"  shutdown: {measure_seconds(home.stop):.1f} s")
        typer.echo("".join(home.get_log_warnings()), nl=False)
    return max(callback_ms) < MAX_CALLBACK_MS


def main(sizes: Annotated[list[int] | None, typer.Argument(help="Numbers of rooms.")] = None) -> None:
    """Exit with 1 if one of Unstuffy's callbacks blocked the event loop for 20 ms."""
    with tempfile.TemporaryDirectory() as directory:
        passed = [
            run_benchmark(Path(directory, str(room_count)), room_count)
            for room_count in sizes or (1, 20, 200)
        ]
    raise typer.Exit(not all(passed))


typer.run(main)
