"""Measures the accuracy of learned rates in simulation: `python -m benchmarks.rates [ROOMS] [SEED]`."""

import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from unstuffy.core.types import Estimate, FloatArray
from unstuffy.estimation.estimate import RoomEstimate
from unstuffy.physics.airflows import AirChangeRates
from unstuffy.physics.positions import Weather

from .simulated_rooms import (
    CO2_ALONE,
    CONTACT,
    EVERYTHING,
    METER,
    WEATHER,
    SimulationRun,
    run_estimator,
    simulate_room,
)

SENSORS = {
    "contact and weather": CONTACT,
    "weather, no contact": WEATHER,
    "CO₂, temperature, humidity": METER,
    "CO₂ alone": CO2_ALONE,
}
EQUIPPED_RATES = ("tilted", "door", "cross", "purifier", "deposition", "penetration")


def _get_named_rates(airflows: AirChangeRates, equipped: bool) -> dict[str, Estimate]:
    names = ("closed", "window", *(EQUIPPED_RATES if equipped else ()))
    fans = dict(zip(("fan, low", "fan, medium", "fan, full"), airflows.fan, strict=True)) if equipped else {}
    return {name: getattr(airflows, name) for name in names} | fans


def count_airings(window: FloatArray, estimates: list[RoomEstimate]) -> tuple[int, int, int]:
    """Return the number of true airings, of detected ones, and of false positives."""
    opened = window > 0
    is_inferred = np.array([state.is_airing_inferred for state in estimates])
    starts, detections = (
        np.flatnonzero(np.diff(on.astype(int), prepend=0) > 0) for on in (opened, is_inferred)
    )
    return (
        len(starts),
        sum(bool(is_inferred[start : start + 5].any()) for start in starts),
        sum(not opened[max(detection - 4, 0) : detection + 2].any() for detection in detections),
    )


def _generate_results(
    run: SimulationRun, learned: AirChangeRates, has_weather: bool
) -> Iterator[tuple[str, Estimate, float]]:
    """Yield each rate's name, estimate and true value."""
    equipped = run.spec.measured_quantities == EVERYTHING
    truth = _get_named_rates(run.truth, equipped)
    opened = [frame for frame, window in zip(run.frames, run.window, strict=True) if window]
    for name, rate in _get_named_rates(learned, equipped).items():
        if name != "window" or opened:
            yield name, rate, truth[name].value
    if opened and not has_weather:
        # Without weather data, the learned rate includes the weather's drive during the airings.
        drive = statistics.geometric_mean(Weather.from_values(frame.means).window_drive for frame in opened)
        yield "window, unscaled", learned.window, drive * run.truth.window.value


def print_report(runs: Iterable[SimulationRun]) -> None:
    """Print each rate's errors for each set of sensors."""
    rows: dict[tuple[str, str], list[tuple[float, bool]]] = defaultdict(list)
    airings: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
    seconds = []
    for run in runs:
        equipped = run.spec.measured_quantities == EVERYTHING
        for label, quantities in ({"everything": EVERYTHING} if equipped else SENSORS).items():
            start_time = time.process_time()
            estimates = list(run_estimator(replace(run.spec, measured_quantities=quantities), run.frames))
            seconds.append((time.process_time() - start_time) / len(estimates))
            for name, rate, true_rate in _generate_results(
                run, estimates[-1].airflows, quantities >= WEATHER
            ):
                rows[label, name].append((rate.value / true_rate - 1, rate.low <= true_rate <= rate.high))
            if quantities in (WEATHER, METER, CO2_ALONE):
                airings[label].append(count_airings(np.array(run.window), estimates))
    print(f"{'Sensors':<28}{'Rate':<18}rooms  median error   bias  within 20%  interval holds")
    for (label, name), results in rows.items():
        errors, is_covered = np.transpose(results)
        fractions = f"{np.mean(np.abs(errors) <= 0.2):11.0%} {is_covered.mean():15.0%}"
        medians = f"{np.median(np.abs(errors)):13.0%} {np.median(errors):+6.0%}"
        print(f"{label:<28}{name:<18}{len(errors):5} {medians} {fractions}")
    for label, counts in airings.items():
        airing_count, detected_count, false_count = np.sum(counts, 0)
        false_rate = false_count / len(counts)
        print(f"{label}: {detected_count} of {airing_count} airings detected, {false_rate:.1f} false a week")
    print(f"{1000 * np.mean(seconds):.2f} ms a step, history included")


def main(room_count: int = 48, seed: int = 5000) -> None:
    """Simulate `room_count` basic rooms for one week, and a quarter as many equipped ones for two."""
    print_report(simulate_room(seed + room) for room in range(room_count))
    print_report(simulate_room(seed + room, days=14, equipped=True) for room in range(room_count // 4))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
