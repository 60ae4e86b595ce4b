from dataclasses import replace

import numpy as np
import pytest

from tests.engine.analysis.calibration.curves import (
    ROOM,
    add_noise,
    compute_decay,
    create_config,
    create_hours,
    create_recording,
)
from unstuffy.analysis.calibration.calibrate import calibrate
from unstuffy.analysis.calibration.config import Scenario
from unstuffy.analysis.calibration.guided import (
    MAX_BUFFERED_SAMPLE_COUNT,
    ProgressStatus,
    SampleBuffer,
    assess_progress,
    build_recording,
    clear_setup_occupants,
    find_blocking_hazard,
    get_instructions,
    select_adoptable_rates,
)
from unstuffy.core.quantities import Quantity
from unstuffy.core.types import Estimate
from unstuffy.physics.airflows import AirChangeRates
from unstuffy.planning.advice import Hazard

HOURS = create_hours(90)
PRIOR_RATES = replace(
    AirChangeRates.from_defaults(ROOM),
    closed=Estimate.within_factor(0.5, 1.05),
    door=Estimate.within_factor(1, 1.05),
    window=Estimate.within_factor(2, 1.05),
    deposition=Estimate.within_factor(0.3, 1.05),
)


@pytest.mark.parametrize(
    ("elapsed_minutes", "columns", "status"),
    [
        (4, {"window": 1}, ProgressStatus.WAITING),
        (25, {}, ProgressStatus.MEASURING),
        (90, {}, ProgressStatus.READY),
        (90, {"occupants": HOURS < 0.12}, ProgressStatus.READY),
        (90, {"window": HOURS > 1.2}, ProgressStatus.DISTURBED),
        (90, {"presence": HOURS > 1.4}, ProgressStatus.DISTURBED),
        (90, {"co2": 800 + 300 * HOURS}, ProgressStatus.DISTURBED),
    ],
)
def test_progress_status(elapsed_minutes, columns, status):
    initial_ppm = 800 if status is ProgressStatus.MEASURING else 1600
    recording = create_recording(
        HOURS, **{"co2": add_noise(compute_decay(HOURS, 0.55, initial_ppm), 4)} | columns
    )
    recording = clear_setup_occupants(recording.select_period(0, 60 * elapsed_minutes))
    assert assess_progress(recording, create_config(), elapsed_minutes / 60).status is status


@pytest.mark.parametrize(
    ("scenario", "columns", "expected"),
    [
        ("closed", {}, {"closed": 4.5}),
        ("door", {}, {"door": 4}),
        ("window", {}, {"window": 4}),
        # Four times the mild day's temperature difference drives twice the flow.
        ("window", {"temperature": 20, "outdoor_temperature": -20}, {"window": 2}),
        ("window", {"window": 0.15}, {"tilted": 4}),
        ("window", {"window": 0.5}, {}),
        ("cross", {}, {"cross": 1}),
        ("ventilator", {"fan": 1}, {"fan": 4}),
        ("ventilator", {"fan": 0.5}, {}),
        ("window", {"co2": np.nan, "pm25": compute_decay(HOURS, 4.8, 200, 8)}, {"window": 4}),
        ("purifier", {"co2": np.nan, "pm25": compute_decay(HOURS, 4.8, 200, 1)}, {"purifier": 4}),
    ],
)
def test_adopted_rates_exclude_prior_rates(scenario, columns, expected):
    recording = create_recording(HOURS, **{"co2": compute_decay(HOURS, 4.5)} | columns)
    rates = select_adoptable_rates(
        recording, calibrate(recording, create_config(scenario, prior_rates=PRIOR_RATES))
    )
    assert {name: rate.value for name, rate in rates.items()} == pytest.approx(expected, rel=0.03)


def test_buffer_of_one_day_is_bounded_and_has_no_gaps():
    buffer = SampleBuffer(24 * 3600, {})
    for seconds in range(0, 26 * 3600, 10):
        buffer.add_sample(Quantity.CO2, "meter", seconds, float(compute_decay(seconds / 3600, 0.2)))
    recording = build_recording(SampleBuffer(24 * 3600, buffer.export_samples()).export_samples())
    assert len(recording.timestamps) <= MAX_BUFFERED_SAMPLE_COUNT
    assert recording.timestamps[-1] == pytest.approx(24 * 3600, abs=300)
    assert np.diff(recording.timestamps).max() < 3600
    assert calibrate(recording, create_config()).co2.rate.value == pytest.approx(0.2, rel=0.01)


def test_buffer_averages_available_sources():
    buffer = SampleBuffer(3600, {})
    for reading in [("a", -5, 1), ("b", 0, 0), ("b", 10, 0), ("b", 20, None), ("a", 30, 1), ("a", 40, 7)]:
        buffer.add_sample(Quantity.WINDOW, *reading)
    assert buffer.export_samples()["window"].tolist() == [[0, 0.5], [30, 1]]


@pytest.mark.parametrize("scenario", Scenario)
def test_instructions_match_available_tracer(scenario):
    expected = "cooking" if scenario is Scenario.PURIFIER else "people"
    assert expected in get_instructions(scenario, has_co2=True).translate()
    assert "Kochen" in get_instructions(scenario, has_co2=False).translate("de")


@pytest.mark.parametrize(
    ("hazards", "is_freezing", "cause", "expected"),
    [
        ([], False, "", []),
        ([Hazard.RAIN, Hazard.SMOKE], True, "smoke", ["window", "cross", "ventilator"]),
        ([Hazard.STORM], False, "storm", ["window", "cross"]),
        ([Hazard.RAIN], False, "raining", ["window", "cross"]),
        ([Hazard.COLD], False, "too cold", ["window", "cross"]),
        ([], True, "frost", ["window", "cross"]),
    ],
)
def test_hazards_block_scenarios_that_admit_outdoor_air(hazards, is_freezing, cause, expected):
    messages = {scenario: find_blocking_hazard(scenario, hazards, is_freezing) for scenario in Scenario}
    assert [scenario for scenario, message in messages.items() if message] == expected
    for scenario in expected:
        assert cause in messages[scenario].translate() != messages[scenario].translate("de")
