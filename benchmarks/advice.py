"""Counts prompts and advice reversals in measured rooms: `python -m benchmarks.advice ROOMS_DIRECTORY`."""

import time
from collections import Counter
from itertools import groupby, islice, pairwise
from pathlib import Path
from typing import Any

import pandas as pd
import typer

from models.rooms import TrainingRoom, load_measured_rooms
from unstuffy.core.room_config import RoomConfig
from unstuffy.pipeline.room import Room
from unstuffy.pipeline.state import RoomState
from unstuffy.planning.advice import PROMPT_ACTIONS, Action, Advice
from unstuffy.planning.rate_limiter import NotificationRateLimiter
from unstuffy.timeseries.frame import STEPS_PER_DAY

VENTILATION_ACTIONS = PROMPT_ACTIONS | {Action.KEEP_OPEN}


def has_significant_change(first: RoomState, second: RoomState) -> bool:
    """Return whether a hazard, a position, a sensor's availability or a reading changed significantly."""
    before, after = first.frame.latest, second.frame.latest
    if first.advice.hazard != second.advice.hazard or before.keys() != after.keys():
        return True
    differences = {key: abs(after[key] - value) for key, value in before.items()}
    return (
        any(bool(before.get(key)) != bool(after.get(key)) for key in ("window", "fan", "purifier"))
        or differences.get("co2", 0) > 150
        or differences.get("pm25", 0) > 15
        or differences.get("humidity", 0) > 8
        or differences.get("temperature", 0) > 2
    )


def replay_room(measured: TrainingRoom, days: int) -> dict[str, Any]:
    """Return one room's metrics. The advice is never followed, and a recipient is always at home."""
    room = Room(
        RoomConfig.from_defaults(
            measured_quantities=frozenset(measured.recording.columns), volume_m3=measured.volume_m3
        )
    )
    advisor, step_advisor, seconds = room.advisor, room.advisor.step, Counter[str]()

    def time_step(*arguments: Any) -> Advice:
        start = time.process_time_ns()
        advice = step_advisor(*arguments)
        seconds["advice"] += time.process_time_ns() - start
        return advice

    advisor.step = time_step  # type: ignore[assignment]
    start = time.process_time_ns()
    states = [room.step(frame) for frame in islice(measured.recording.iter_frames(), days * STEPS_PER_DAY)]
    total_ns = time.process_time_ns() - start
    quiet = advisor.preferences.quiet_hours
    rate_limiter = NotificationRateLimiter()
    prompts = [
        state.frame.time
        for state in states
        if rate_limiter.update(state.advice, state.frame.time, quiet)
        and state.advice.action in PROMPT_ACTIONS
    ]
    transitions = [
        next(run) for _, run in groupby(states, lambda state: state.advice.action in VENTILATION_ACTIONS)
    ][1:]
    reversals = [(a, b) for a, b in pairwise(transitions) if b.frame.timestamp - a.frame.timestamp <= 600]
    return {
        "room": measured.name,
        "days": len(states) / STEPS_PER_DAY,
        "prompts": len(prompts),
        "max a day": max(Counter(prompt_time.date() for prompt_time in prompts).values(), default=0),
        "at night": sum(not 7 <= prompt_time.hour < 22 for prompt_time in prompts),
        "changes": len(transitions),
        "reversals": len(reversals),
        "without cause": sum(not has_significant_change(*pair) for pair in reversals),
        "ms a step": seconds["advice"] / len(states) / 1e6,
        "step fraction": seconds["advice"] / total_ns,
    }


def main(rooms_directory: Path, days: int = 14) -> None:
    """Print a row for each room, and fail if a target is missed."""
    rooms = (room for use in ("train", "evaluate") for room in load_measured_rooms(rooms_directory, use))
    table = pd.DataFrame([replay_room(room, days) for room in rooms]).set_index("room")
    means = dict.fromkeys(["ms a step", "step fraction"], "mean")
    table.loc["all"] = total = table.agg(dict.fromkeys(table, "sum") | means | {"max a day": "max"})
    print(table.to_string(float_format="{:.4g}".format))
    raise typer.Exit(int(total["max a day"] > 4 or total["at night"] > 0 or total["without cause"] > 0))


if __name__ == "__main__":
    typer.run(main)
