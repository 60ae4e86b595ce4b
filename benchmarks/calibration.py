"""Error and interval coverage on simulated tests: `python -m benchmarks.calibration [CASE_COUNT]`."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from unstuffy.analysis.calibration.calibrate import calibrate
from unstuffy.analysis.calibration.config import FitMethod
from unstuffy.core.errors import UnstuffyError

from .calibration_cases import SimulatedCase, simulate_decay, simulate_occupied_room

# The unit tests use lower seeds.
FIRST_SEED = 10_000
METHOD_CASE_COUNT = 50
SIMULATORS: dict[str, Callable[[int], SimulatedCase]] = {
    "CO₂ decay": simulate_decay,
    "Weak CO₂ decay": partial(simulate_decay, is_weak=True),
    "PM2.5 decay": partial(simulate_decay, is_pm25=True),
    "Occupied, window contact": simulate_occupied_room,
    "Occupied, no contact": partial(simulate_occupied_room, has_contact=False),
}


def score_case(case: SimulatedCase) -> tuple[float, float]:
    """Return the relative error, and 1 if the interval covers the true value. Both are NaN without a fit."""
    try:
        estimate = calibrate(case.recording, case.config).quantities[case.quantity]
    except UnstuffyError:
        return np.nan, np.nan
    return abs(estimate.value / case.true_value - 1), float(estimate.low <= case.true_value <= estimate.high)


def main(case_count: int = 300) -> None:
    """Print a row for each kind of test, and for each fit method."""
    seeds = range(FIRST_SEED, FIRST_SEED + case_count)
    scores = {
        name: np.array([score_case(simulate(seed)) for seed in seeds])
        for name, simulate in SIMULATORS.items()
    }
    scores["All"] = np.concatenate(list(scores.values()))
    decays = [simulate_decay(seed) for seed in seeds[:METHOD_CASE_COUNT]]
    for method in FitMethod:
        cases = [replace(case, config=replace(case.config, method=method)) for case in decays]
        scores[f"Some CO₂ decays, {method}"] = np.array([score_case(case) for case in cases])
    print(f"{'':32}cases  rejected  median error  coverage")
    for name, table in scores.items():
        errors, is_covered = table[np.isfinite(table[:, 0])].T
        rejected_count = len(table) - len(errors)
        print(f"{name:32}{len(table):5}{rejected_count:10}{np.median(errors):14.1%}{is_covered.mean():10.1%}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
