"""Fits one recording with CAiMIRA, in an environment that has it. Reads and prints JSON."""

import json
import math
import sys
import time
from importlib import import_module


def main() -> None:
    """Print the fit's RMSE, and its processor time without the imports."""
    models = import_module("caimira.calculator.models.models")
    registry = import_module("caimira.calculator.store.data_registry").DataRegistry()
    inputs = json.load(sys.stdin)
    model = models.CO2DataModel(
        data_registry=registry,
        room=models.Room(volume=inputs["volume"]),
        occupancy=models.IntPiecewiseConstant(tuple(inputs["occupancy_times"]), tuple(inputs["occupancy"])),
        ventilation_transition_times=tuple(inputs["ventilation_times"]),
        times=inputs["hours"],
        CO2_concentrations=inputs["co2"],
    )
    start_seconds = time.process_time()
    predictions = model.CO2_fit_params()["predictive_CO2"]
    seconds = time.process_time() - start_seconds
    print(
        json.dumps(
            {"rmse": math.dist(predictions, inputs["co2"]) / len(predictions) ** 0.5, "seconds": seconds}
        )
    )


if __name__ == "__main__":
    main()
