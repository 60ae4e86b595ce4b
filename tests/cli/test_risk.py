"""The command `unstuffy risk`."""

import pytest

DEFAULT_ARGUMENTS = {"volume": 180, "people": 25, "hours": 6, "air-changes": 2}
# Volume, people, hours, total loss rate, quanta, breathing rate, outward and inward mask efficiency, followed
# by the expected infection probability and R-Event.
REFERENCE_CASES = [
    (810, 61, 2.5, 1.62, 970, 1, 0, 0, 0.7533253, 45.19952),
    (810, 61, 2.5, 1.62, 970, 1.1, 0, 0, 0.7855446, 47.13267),
    (810, 61, 1, 5, 970, 1, 0, 0, 0.1746335, 10.47801),
    (810, 61, 2.5, 5, 970, 1, 0, 0, 0.4235487, 25.41292),
    (180, 25, 6, 2.87, 5, 0.6, 0, 0, 0.03228707, 0.7748896),
    (180, 25, 6, 6.203333, 5, 0.6, 0, 0, 0.01556485, 0.3735564),
    (180, 25, 6, 2.87, 5, 0.6, 0.5, 0.3, 0.0114212, 0.2741089),
    (84, 4, 8, 1.37, 10, 0.65, 0, 0, 0.3367692, 1.010308),
    (30, 2, 8, 1.17, 2, 0.3, 0, 0, 0.1149783, 0.1149783),
]


def build_arguments(**changes):
    arguments = DEFAULT_ARGUMENTS | {name.replace("_", "-"): value for name, value in changes.items()}
    return [f"--{name}={value}" for name, value in arguments.items()]


@pytest.mark.parametrize("case", REFERENCE_CASES)
def test_reference_cases(unstuffy, case):
    names = ("volume", "people", "hours", "air_changes", "quanta", "breathing", "mask_out", "mask_in")
    arguments = dict(zip(names, case, strict=False))
    result = unstuffy("risk", *build_arguments(**arguments, deposition=0, decay=0), "--json").json
    assert (result["infection_probability"], result["r_event"]) == pytest.approx(case[-2:], rel=1e-5)


def test_loss_rates_are_summed(unstuffy):
    arguments = build_arguments(air_changes=1.94, cadr=600, quanta=5, breathing=0.6)
    assert unstuffy("risk", *arguments, "--json").json["r_event"] == pytest.approx(0.3735564, rel=1e-5)


def test_each_limit_meets_target_exactly(unstuffy):
    def compute_r_event(**changes):
        return unstuffy("risk", *build_arguments(**changes), "--json").json["r_event"]

    result = unstuffy("risk", *build_arguments(), "--json").json
    assert result["r_event_low"] < 0.5 < result["r_event"] < result["r_event_high"]
    assert (
        compute_r_event(people=result["most_people"])
        <= 0.5
        < compute_r_event(people=result["most_people"] + 1)
    )
    assert compute_r_event(hours=result["longest_hours"]) == pytest.approx(0.5)
    assert compute_r_event(air_changes=result["clean_air_needed_m3h"] / 180) == pytest.approx(0.5)
    measures = {measure["name"]: measure for measure in result["measures"]}
    assert compute_r_event(mask="ffp2") == pytest.approx(measures["ffp2_masks"]["r_event"])
    assert compute_r_event(cadr=measures["purifier"]["added_m3h"]) == pytest.approx(
        measures["purifier"]["r_event"]
    )


def test_single_person_has_no_risk(unstuffy):
    text = unstuffy("risk", *build_arguments(people=1)).stdout
    assert "0 new infections" in text
    assert "any length" in text
    assert "not medical advice" in text


@pytest.mark.parametrize("name", ["volume", "people", "hours", "air_changes", "quanta", "cadr", "decay"])
@pytest.mark.parametrize("value", [-1, "nan", "inf"])
def test_out_of_range_argument_is_named(unstuffy, name, value):
    assert name.replace("_", " ") in unstuffy("risk", *build_arguments(**{name: value})).error.lower()


def test_negligible_risk_is_printed_without_exponent(unstuffy):
    options = ("--volume", 18_000, "--people", 2, "--hours", 0.1, "--air-changes", 10)
    assert "under 0.0001 new infections" in unstuffy("risk", *options).stdout
