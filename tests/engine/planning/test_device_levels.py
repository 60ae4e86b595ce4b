import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.planning.harness import AdvisorHarness
from unstuffy.core.room_config import Purifier, RoomType, Ventilator
from unstuffy.planning.advice import Action

QUARTERS = (0.25, 0.5, 0.75, 1.0)


def get_options(harness):
    harness.step()
    recommendation = harness.get_recommendation()
    return [recommendation.best, *recommendation.alternatives]


def test_on_off_purifier_is_advised_and_costed_at_full_speed():
    readings = {"pm25": 20, "purifier": 0}
    assert (
        get_options(AdvisorHarness(readings, spec={"purifier": Purifier(300, 40)}))[0].plan.id
        == "purifier_33"
    )

    options = get_options(AdvisorHarness(readings, spec={"purifier": Purifier(300, 40, levels=(1.0,))}))
    assert options[0].plan.id == "purifier_100"
    assert options[0].reason.translate().endswith("run the purifier at 100%.")
    # 40 W for two hours.
    assert options[0].kwh == pytest.approx(0.08)
    assert {option.plan.positions.purifier for option in options} == {0, 1}


@pytest.mark.parametrize(
    ("levels", "hour", "quiet_speed", "expected_percentages"),
    [
        (None, 10, 0.5, {33, 67, 100}),
        (None, 23, 0.5, {33, 50}),
        (QUARTERS, 10, 0.5, {25, 50, 75, 100}),
        (QUARTERS, 23, 0.67, {25, 50}),
        ((1 / 3, 2 / 3, 1.0), 23, 0.66, {33, 67}),
        (QUARTERS, 23, 0.1, {25}),
        ((1.0,), 23, 0.67, {100}),
        ((1.0,), 23, 0.0, set()),
        (tuple(level / 10 for level in range(1, 11)), 10, 0.5, {30, 70, 100}),
        ((), 10, 0.5, set()),
    ],
)
def test_fan_plans_use_allowed_levels(levels, hour, quiet_speed, expected_percentages):
    spec = {"ventilator": Ventilator(150, 40, levels=levels)}
    options = get_options(
        AdvisorHarness({"co2": 1400, "fan": 0}, hour=hour, spec=spec, quiet_speed=quiet_speed)
    )
    plan_ids = {option.plan.id for option in options if option.plan.positions.fan}
    assert plan_ids == {f"fan_{percentage}" for percentage in expected_percentages}


def test_purifier_at_highest_quiet_level_counts_as_exhausted():
    spec = {"purifier": Purifier(20, 10, levels=QUARTERS)}
    harness = AdvisorHarness({"pm25": 200, "outdoor_pm25": 3, "purifier": 0.5}, hour=23, spec=spec)
    assert harness.step().action is Action.OPEN_WINDOW


def test_fan_at_highest_quiet_level_does_not_prevent_brief_airing():
    spec = {"ventilator": Ventilator(10, 5, levels=QUARTERS)}
    harness = AdvisorHarness({"co2": 3000, "fan": 0.5, "rain": 1}, hour=23, spec=spec)
    harness.set_forecast(3)
    assert harness.step().action is Action.AIR_BRIEFLY


LEVELS = st.sets(st.integers(1, 100), min_size=1, max_size=12).map(
    lambda percentages: tuple(percentage / 100 for percentage in sorted(percentages))
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    LEVELS,
    LEVELS,
    st.sampled_from([10, 21, 23]),
    st.floats(0, 1),
    st.fixed_dictionaries(
        {"co2": st.floats(450, 5500), "pm25": st.floats(0, 200), "outdoor_pm25": st.floats(0, 100)}
    ),
)
def test_every_plan_uses_device_levels(fan_levels, purifier_levels, hour, quiet_speed, readings):
    spec = {
        "ventilator": Ventilator(100, 30, levels=fan_levels),
        "purifier": Purifier(200, 30, levels=purifier_levels),
    }
    harness = AdvisorHarness(
        {"fan": 0, "purifier": 0, **readings}, RoomType.BEDROOM, hour, spec, quiet_speed=quiet_speed
    )
    plans = [option.plan for option in get_options(harness)]
    if harness.advice.night_outlook and harness.advice.night_outlook.plan:
        plans.append(harness.advice.night_outlook.plan)
    assert {plan.positions.fan for plan in plans} <= {0, *fan_levels}
    assert {plan.positions.purifier for plan in plans} <= {0, *purifier_levels}
