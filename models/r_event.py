"""Export the published office models to ONNX: `python -m models.r_event`. Nothing is trained.

The parameters are from "Event-Specific Transmission Forecasting of SARS-CoV-2 in a Mixed-Mode Ventilated
Office Room Using an ANN": its Table 4, and its equations 4, 19 and 20.
"""

import numpy as np

from unstuffy.risk.regression import PUBLISHED_MODEL_PATHS
from unstuffy_cli.training.r_event import export_regression

# The minimum and maximum of each input. models/r_event.md gives the units.
INPUT_RANGES = {
    "temperature": (17.6, 34.3),
    "humidity": (17.8, 67.5),
    "opening_area": (0.0, 4.5),
    "occupants": (2.0, 5.0),
    "area_per_person": (4.8, 12.0),
    "volume_per_person": (16.8, 42.0),
    "co2": (354.0, 1398.0),
    "aqi": (7.0, 299.0),
    "wind_speed_kmh": (1.4, 33.6),
    "outdoor_temperature": (24.0, 44.0),
    "outdoor_humidity": (3.0, 39.0),
    "fan_air_speed": (0.0, 2.4),
    "air_conditioning": (0.0, 1.0),
}
R_EVENT_RANGE = (0.04, 1.0)

# fmt: off
# One row for each hidden neuron.
HIDDEN_WEIGHTS = [
    [0.0259, 0.0172, -4.876, 0.5848, 0.2421, 0.5864, 0.0419,
     0.0212, -0.0021, -0.0383, -0.0306, 0.0183, 0.0118],
    [-0.6037, 0.1656, 0.8141, -0.3421, -0.3894, -0.8147, -0.5389,
     -0.1671, -0.2992, -0.3182, 0.5486, -0.0501, -0.5349],
    [-0.3236, -1.1103, 0.1577, 0.6301, 0.1844, -0.4409, 0.0465,
     0.0089, 0.5931, 0.3907, -0.0286, 0.4753, -0.0682],
    [0.0785, 0.3282, -0.1912, -0.3344, 0.3654, -0.8432, -0.4074,
     0.0653, 0.0047, -0.0932, -0.1859, 0.1004, -0.0179],
    [-0.0533, -0.0363, 1.526, 0.0616, 0.1306, 0.8619, -0.0343,
     -0.0213, -0.0077, 0.0491, 0.0435, -0.0103, -0.0169],
    [0.3224, 0.505, 0.6743, -1.0356, -0.4815, 0.0987, -0.3502,
     -0.4362, -0.0676, -0.1653, -0.3669, -0.1309, -0.5452],
    [0.0433, 0.0359, -1.8143, 0.1572, 0.3415, -1.5607, 0.0226,
     0.0191, 0.0054, -0.0394, -0.0385, 0.012, 0.0131],
    [-0.9313, -0.0275, 0.0662, -0.1324, 0.1394, -0.3168, -0.6585,
     0.0695, 0.4311, 0.3896, -0.2283, 0.8469, 0.299],
    [-0.4282, -0.0427, -0.5763, -0.2592, 0.7416, 0.7892, -0.2553,
     -0.0512, -0.5749, 0.7789, -0.0993, -0.0078, 0.1542],
    [-0.0466, -0.0265, 1.9032, -0.7886, 0.282, 0.3483, -0.0664,
     -0.0234, -0.0091, 0.0484, 0.0394, -0.014, -0.0184],
    [0.0177, 0.0144, -0.4158, -0.0824, 0.061, -0.3169, 0.0085,
     0.0077, 0.0022, -0.0161, -0.0157, 0.0045, 0.0054],
    [-0.3941, 0.0863, 0.6681, 0.6547, 0.1347, 0.6668, 0.1728,
     -0.5631, 0.7191, -0.2068, 0.2249, 0.3987, 0.0584],
    [-0.8408, -0.1539, 0.2897, 0.4679, -0.4228, -0.3474, 0.6702,
     -0.653, -0.5026, -0.0163, -0.1091, 0.4714, -0.6776],
]
HIDDEN_BIASES = [
    -3.906, 1.3634, 1.2847, 1.5183, -0.0674, 0.1603, -1.4449,
    -0.2017, -0.5059, -2.4668, -0.7644, -1.5363, -1.5899,
]
OUTPUT_WEIGHTS = [
    0.918042, -0.000658, -0.000418, 0.071724, -0.347533, -9.4e-05, 0.613483,
    -0.000302, 0.00057, -0.154289, -2.100065, -0.001439, -0.000447,
]
CURVE_WEIGHTS = [
    -0.0092, -0.1103, -0.2023, 0.1997, -0.002, 2e-05, 0.0416,
    0.033, -0.043, -0.0401, -0.0029, -0.0734, 0.0035,
]
# fmt: on
OUTPUT_BIAS = -0.922097
CURVE_INTERCEPT = 0.2114


def main() -> None:
    """Write both model files into the engine package."""
    network_layers = [
        (np.transpose(HIDDEN_WEIGHTS), HIDDEN_BIASES),
        (np.transpose([OUTPUT_WEIGHTS]), [OUTPUT_BIAS]),
    ]
    curve_layers = [(np.transpose([CURVE_WEIGHTS]), [CURVE_INTERCEPT])]
    # The paper states a scaling to 0..0.8, with which its network outputs -0.99. Only -1..1 reproduces the
    # paper's output range.
    network = export_regression(INPUT_RANGES, R_EVENT_RANGE, (-1.0, 1.0), network_layers)
    curve = export_regression(INPUT_RANGES, R_EVENT_RANGE, (0.0, 0.8), curve_layers)
    PUBLISHED_MODEL_PATHS["office_network"].write_bytes(network)
    PUBLISHED_MODEL_PATHS["office_curve"].write_bytes(curve)


if __name__ == "__main__":
    main()
