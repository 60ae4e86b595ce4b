"""Fits the fault detector's two logistic models: `python -m models.faults DATA_DIRECTORY`.

It prints the fitted weights beside the shipped ones, and changes no file. See `faults.md`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import typer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from unstuffy.core.quantities import Quantity
from unstuffy.detection.faults.monitor import FAULT_THRESHOLDS
from unstuffy.detection.faults.noise import (
    NOISE_WEIGHTS,
    calculate_reversal_amplitude,
    count_reversals,
    get_noise_features,
)
from unstuffy.detection.faults.steps import (
    OFFSET_WEIGHTS,
    WINDOW_LENGTH,
    Sample,
    find_central_step,
    get_offset_features,
)
from unstuffy.physics.psychrometrics import calculate_absolute_humidity
from unstuffy.timeseries.recording import Recording

from .rooms import load_measured_rooms, simulate_training_room

# The features of a window, and whether a fault was injected into it.
type Example = tuple[dict[str, float], bool]
type ExampleGenerator = Callable[[list[Sample], np.random.Generator], Iterator[Example]]

# The fraction of windows that are also used with an injected fault.
INJECTED_FRACTION = 0.01
OFFSET_RANGE_PPM = (150, 800)
NOISE_STANDARD_DEVIATION_RANGE_PPM = (60, 280)
NOISE_CLAMP_RANGE_PPM = (300, 400)


def extract_samples(recording: Recording) -> list[Sample]:
    """Return the changes of CO₂ with the absolute humidity at their time, as the monitor collects them."""
    missing = np.full(len(recording.timestamps), np.nan)
    quantities = (Quantity.CO2, Quantity.TEMPERATURE, Quantity.HUMIDITY)
    rows = np.column_stack(
        [recording.timestamps, *(recording.columns.get(key, missing) for key in quantities)]
    )
    samples: list[Sample] = []
    for timestamp, ppm, celsius, percent in rows[np.isfinite(rows[:, 1])].tolist():
        if not samples or ppm != samples[-1].value:
            humidity = None if np.isnan(celsius + percent) else calculate_absolute_humidity(celsius, percent)
            samples.append(Sample(timestamp, ppm, humidity, has_airflow_changed=False))
    return samples


def iter_windows(samples: list[Sample], rng: np.random.Generator) -> Iterator[tuple[list[Sample], bool]]:
    """Yield each window with False, and a random fraction of them again with True, for an injected fault."""
    for start in range(len(samples) - WINDOW_LENGTH + 1):
        window = samples[start : start + WINDOW_LENGTH]
        yield window, False
        if rng.random() < INJECTED_FRACTION:
            yield window, True


def generate_offset_examples(samples: list[Sample], rng: np.random.Generator) -> Iterator[Example]:
    """Yield the upward steps of the real readings, and of readings with an injected offset."""
    min_step, middle = FAULT_THRESHOLDS[Quantity.CO2].min_step, WINDOW_LENGTH // 2
    noise = float(np.median(np.abs(np.diff([sample.value for sample in samples])))) + min_step / 30
    for window, is_fault in iter_windows(samples, rng):
        if is_fault:
            offset = rng.uniform(*OFFSET_RANGE_PPM)
            window = window[:middle] + [replace(item, value=item.value + offset) for item in window[middle:]]
        if (step := find_central_step(window, min_step, noise)) and step.size > 0:
            yield get_offset_features(step), is_fault


def generate_noise_examples(samples: list[Sample], rng: np.random.Generator) -> Iterator[Example]:
    """Yield the windows with at least two reversals, among the real readings and with injected noise."""
    all_values = [sample.value for sample in samples]
    amplitudes = [calculate_reversal_amplitude(*pair) for pair in pairwise(np.diff(all_values).tolist())]
    typical_reversal, baseline = float(np.quantile(amplitudes, 0.97)), float(np.quantile(all_values, 0.02))
    for window, is_fault in iter_windows(samples, rng):
        values = [sample.value for sample in window]
        if is_fault:
            noisy = rng.normal(values, rng.uniform(*NOISE_STANDARD_DEVIATION_RANGE_PPM))
            values = noisy.clip(rng.uniform(*NOISE_CLAMP_RANGE_PPM)).tolist()
        changes = [later - earlier for earlier, later in pairwise(values)]
        if count_reversals(changes) >= 2:
            yield get_noise_features(changes, typical_reversal, min(values) - baseline), is_fault


def build_dataset(
    rooms: Iterable[list[Sample]], generate: ExampleGenerator
) -> tuple[pd.DataFrame, list[bool]]:
    """Return the features and labels of all `rooms`."""
    rng = np.random.default_rng(0)
    examples = [example for samples in rooms if len(samples) > 100 for example in generate(samples, rng)]
    return pd.DataFrame([features for features, _ in examples]), [label for _, label in examples]


def fit_weights(features: pd.DataFrame, labels: list[bool]) -> dict[str, float]:
    """Fit a logistic regression with balanced classes. The intercept is one of the features."""
    model = LogisticRegression(fit_intercept=False, class_weight="balanced", max_iter=5000)
    return dict(zip(features.columns, model.fit(features, labels).coef_[0].tolist(), strict=True))


def calculate_auc(weights: Mapping[str, float], features: pd.DataFrame, labels: list[bool]) -> float:
    """Return the area under the ROC curve of `weights`."""
    return float(roc_auc_score(labels, features @ pd.Series(weights)))


def load_measured_samples(data_directory: Path, use: str) -> list[list[Sample]]:
    """Return the samples of each measured room that the manifest marks for `use`."""
    return [extract_samples(room.recording) for room in load_measured_rooms(data_directory, use)]


def main(data_directory: Path, simulated: int = 60) -> None:
    """Fit on the `train` rooms and on simulated ones, and score on the `evaluate` rooms."""
    training_rooms = load_measured_samples(data_directory, "train")
    training_rooms += [
        extract_samples(simulate_training_room(seed, days=14).recording) for seed in range(simulated)
    ]
    test_rooms = load_measured_samples(data_directory, "evaluate")
    for name, generate, shipped in (
        ("Offset", generate_offset_examples, OFFSET_WEIGHTS),
        ("Noise", generate_noise_examples, NOISE_WEIGHTS),
    ):
        features, labels = build_dataset(training_rooms, generate)
        test_set = build_dataset(test_rooms, generate)
        table = pd.DataFrame(
            {
                column: weights | {"AUC": calculate_auc(weights, *test_set)}
                for column, weights in (("shipped", shipped), ("fitted", fit_weights(features, labels)))
            }
        )
        typer.echo(f"{name}: {len(labels)} windows, {sum(labels)} with a fault\n{table.round(3)}\n")


if __name__ == "__main__":
    typer.run(main)
