"""The recipe of the logistic weights, on a synthetic bedroom."""

import pytest

from models.faults import (
    build_dataset,
    calculate_auc,
    extract_samples,
    fit_weights,
    generate_noise_examples,
    generate_offset_examples,
)
from tests.engine.detection.synthetic_room import DAY, build_bedroom, build_recording
from unstuffy.detection.faults.noise import NOISE_WEIGHTS
from unstuffy.detection.faults.steps import OFFSET_WEIGHTS


def build_samples(seed):
    """Return a bedroom with real steps and fluctuations: a breath on the meter that decays, twice a day."""
    columns = build_bedroom(days=14, seed=seed)
    for start in range(100, 13 * DAY, DAY // 2):
        columns["co2"][start : start + 6] += [300, 200, 260, 120, 60, 20]
    return extract_samples(build_recording(columns))


@pytest.mark.parametrize(
    ("generate", "shipped"),
    [(generate_offset_examples, OFFSET_WEIGHTS), (generate_noise_examples, NOISE_WEIGHTS)],
)
def test_recipe_fits_the_shipped_features(generate, shipped):
    weights = fit_weights(*build_dataset([build_samples(0)], generate))
    assert weights.keys() == shipped.keys()
    assert calculate_auc(weights, *build_dataset([build_samples(1)], generate)) > 0.9
