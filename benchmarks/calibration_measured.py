"""Compares fits of measured recordings with their author's results and with CAiMIRA.

    python -m benchmarks.calibration_measured DIRECTORY PYTHON_WITH_CAIMIRA

DIRECTORY has `purifier/`, the trials of robwiss/analyze_cadr, and `co2/`, the four recordings of CAiMIRA's
tests as `hour_of_day,co2`, with their volumes, occupant counts and change times in `fits.json`.
"""

import json
import subprocess
import sys
import time
from datetime import UTC
from pathlib import Path
from typing import Any

import numpy as np

from unstuffy.analysis.calibration.calibrate import calibrate
from unstuffy.analysis.calibration.config import CalibrationConfig, Scenario
from unstuffy.core.quantities import Quantity
from unstuffy.core.room_config import RoomConfig
from unstuffy.io.options import ReadOptions
from unstuffy.io.reader import read_recording
from unstuffy.timeseries.recording import Recording

CHAMBER_M3 = 4.153
# The author's loss rates, in 1/h.
AUTHOR_RATES = {
    "natural_decay": 13.11,
    "trial1": 157.99,
    "trial2": 161.69,
    "trial3": 161.37,
    "trial4": 155.14,
}
REPEAT_COUNT = 5


def compare_purifier_trials(directory: Path) -> None:
    """Print the rate fitted to each untrimmed file, and its deviation from the author's."""
    for name, author_rate in AUTHOR_RATES.items():
        recording = read_recording(directory / f"{name}.csv", ReadOptions(allow_elapsed_time=True))
        scenario = Scenario.CLOSED if name == "natural_decay" else Scenario.PURIFIER
        config = CalibrationConfig(scenario, RoomConfig.from_defaults(volume_m3=CHAMBER_M3))
        rate = calibrate(recording, config).fits[0].rate
        print(
            f"{name:19}{rate.value:6.1f}/h ({rate.low:.1f} to {rate.high:.1f}), "
            f"author {author_rate}: {rate.value / author_rate - 1:+.1%}"
        )


def compare_with_caimira(path: Path, metadata: dict[str, Any], python_path: str) -> None:
    """Print the error and CPU time of both fits, for the same occupant counts and change times."""
    hours, co2 = np.loadtxt(path, delimiter=",", skiprows=1).T
    occupants = np.array([0.0, *metadata["occupancy"], 0.0])[
        np.searchsorted(metadata["occupancy_times"], hours, "right")
    ]
    recording = Recording(3600 * hours, {Quantity.CO2: co2, Quantity.OCCUPANTS: occupants}, UTC)
    changes = tuple(metadata["ventilation_times"][1:-1] - hours[0])
    config = CalibrationConfig(
        Scenario.WINDOW, RoomConfig.from_defaults(volume_m3=metadata["volume"]), change_hours=changes
    )
    rmse = calibrate(recording, config).fits[0].metrics.rmse
    start_seconds = time.process_time()
    for _ in range(REPEAT_COUNT):
        calibrate(recording, config)
    seconds = (time.process_time() - start_seconds) / REPEAT_COUNT
    inputs = json.dumps(metadata | {"hours": hours.tolist(), "co2": co2.tolist()})
    script = Path(__file__).with_name("calibration_caimira.py")
    caimira = json.loads(subprocess.check_output([python_path, "-P", script], input=inputs, text=True))
    print(
        f"{path.stem:19}RMSE {rmse:.1f} ppm in {seconds:.3f} s, CAiMIRA {caimira['rmse']:.1f} ppm in "
        f"{caimira['seconds']:.2f} s: {caimira['seconds'] / seconds:.0f} times faster"
    )


def main(directory: str, python_path: str) -> None:
    """Run both comparisons."""
    compare_purifier_trials(Path(directory, "purifier"))
    for name, metadata in json.loads(Path(directory, "co2", "fits.json").read_text())["scenarios"].items():
        compare_with_caimira(Path(directory, "co2", f"{name}.csv"), metadata, python_path)


if __name__ == "__main__":
    main(*sys.argv[1:])
