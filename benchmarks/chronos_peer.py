"""Times Chronos-2 for `update_cost`, in an environment that has `chronos-forecasting`.

Each line of input is a JSON list of readings. Each line of output is the CPU seconds of one forecast.
"""

import json
import sys
import time
from importlib import import_module

PREDICTION_STEPS = 24


def main() -> None:
    """Time one forecast for each line of standard input."""
    # Imported dynamically, because neither is installed in the environment that mypy checks.
    torch, chronos = import_module("torch"), import_module("chronos")
    torch.set_num_threads(1)
    pipeline = chronos.Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")
    for line in sys.stdin:
        context = [torch.tensor(json.loads(line))]
        start = time.process_time()
        pipeline.predict_quantiles(
            context, prediction_length=PREDICTION_STEPS, quantile_levels=[0.1, 0.5, 0.9]
        )
        print(time.process_time() - start, flush=True)


if __name__ == "__main__":
    main()
