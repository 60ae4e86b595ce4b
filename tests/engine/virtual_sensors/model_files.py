"""Model files with random weights. Their metadata is written out, as it is in files from release 0.1.0."""

import json
import math

from unstuffy_cli.training.lstm import export_onnx, initialize_weights

LOOKBACK_STEPS = 6
RANGES = {"levels": [6, 7], "below": [math.log(1.25)] * 2, "above": [math.log(1.5)] * 2}


def create_weights(hidden_size=4):
    weights = initialize_weights(8, hidden_size, 1)
    return weights | {"output": (weights["output"][0] * 10, weights["output"][1] + 0.5)}


def build_metadata(input_quantity="illuminance", output_quantity="co2", ranges=RANGES, **overrides):
    output = {
        "span": {"quantity": output_quantity, "lowest": 400, "width": 1000},
        "trial": {"error": 20, "typical": 500, "typical_error": 100, "days": 10},
        "ranges": ranges,
    }
    data = {
        "format": 1,
        "inputs": [{"quantity": input_quantity, "lowest": 0, "width": 300}],
        "outputs": [output],
        "lookback": LOOKBACK_STEPS,
        "voc_kind": "index",
        "seasonal": False,
    }
    return {"unstuffy.virtual": json.dumps(data | overrides)}


def build_model_file(hidden_size=4, **metadata_arguments):
    return export_onnx(create_weights(hidden_size), build_metadata(**metadata_arguments))
