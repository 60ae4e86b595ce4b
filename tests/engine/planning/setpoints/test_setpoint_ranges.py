import math
from dataclasses import replace

import pytest

from simulation.air import Imperfections, SimulatedAir
from simulation.environment import OutdoorConditions
from tests.engine.planning.harness import WINTER, AdvisorHarness
from tests.engine.planning.setpoints.test_rate_limiting import RateLimitedFan
from unstuffy.core.room_config import Ventilator
from unstuffy.core.types import Estimate
from unstuffy.physics.positions import TILTED, ActuatorPositions
from unstuffy.planning.advice import VentilationMethod
from unstuffy.planning.setpoints.purifier import compute_purifier_setpoint
from unstuffy.planning.setpoints.setpoint_range import FORBIDDEN, SetpointBasis
from unstuffy.planning.setpoints.ventilator import compute_ventilator_setpoint
from unstuffy.planning.setpoints.windows import compute_window_setpoint


def run_scene(readings, steps=3, **settings):
    scene = AdvisorHarness(readings, **settings)
    scene.step(steps)
    return scene.advisor.context, scene.advice


def run_closed_loop(levels, true_volume=50):
    """Return eight hours of an office's CO₂, and the speeds that its fan was set to."""
    scene = AdvisorHarness({"co2": 430, "fan": 0})
    scene.set_forecast(2)
    air = SimulatedAir(
        replace(scene.spec, volume_m3=true_volume), scene.estimate.airflows, 0, Imperfections()
    )
    fan, history, speeds = RateLimitedFan(levels), [], [0.0]
    for step in range(96):
        air.advance(1 / 12, 2, ActuatorPositions(fan=speeds[-1]), OutdoorConditions())
        history.append(air.co2)
        scene.step(co2=air.read_sensors()["co2"], fan=speeds[-1])
        if fan.update(5 * step, compute_ventilator_setpoint(scene.context)) != speeds[-1]:
            speeds.append(fan.level)
    return history, speeds


@pytest.mark.parametrize("true_volume", [35, 50, 80])
def test_closed_loop_holds_co2_under_limit_with_few_changes(true_volume):
    history, speeds = run_closed_loop([step / 10 for step in range(11)], true_volume)
    assert max(history) < 1030
    assert min(history[48:]) > 850
    assert len(speeds) < 12


def test_on_off_fan_runs_in_long_intervals():
    history, speeds = run_closed_loop([0.0, 1.0])
    assert max(history) < 1060
    # Each run takes the room from its limit to 200 ppm below it.
    minima = [
        co2 for left, co2, right in zip(history, history[1:], history[2:], strict=False) if left > co2 < right
    ]
    assert len(minima) == pytest.approx(len(speeds) / 2, abs=1)
    assert max(minima) < 830


def test_generation_rate_with_slow_meter_and_strong_fan():
    scene = AdvisorHarness({"co2": 1400, "fan": 1}, spec={"ventilator": Ventilator(400, 50)})
    scene.held = frozenset({"co2"})
    scene.step(co2=1400)
    scene.step(5)
    rate = scene.estimate.airflows.closed.value + 400 / 50
    scene.step(co2=430 + 1500 / rate + (970 - 1500 / rate) * math.exp(-rate / 2))
    assert scene.context.generation_m3h[0] * 1e6 / 50 == pytest.approx(1500, rel=0.1)


@pytest.mark.parametrize(("co2", "expected_range"), [(1050, (1, 1)), (900, (0, 1)), (790, (0, 0))])
def test_uncertain_model_falls_back_to_hysteresis(co2, expected_range):
    setpoint = compute_ventilator_setpoint(run_scene({"co2": co2, "fan": 0}, steps=1)[0])
    assert (setpoint.basis, setpoint.minimum, setpoint.maximum) == (SetpointBasis.HYSTERESIS, *expected_range)


def test_large_residuals_make_model_uncertain():
    scene = AdvisorHarness({"co2": 900, "fan": 0})
    scene.step(3)
    assert compute_ventilator_setpoint(scene.context).basis is SetpointBasis.MODEL
    for co2 in (700, 1200) * 8:
        scene.step(co2=co2)
    assert compute_ventilator_setpoint(scene.context).basis is SetpointBasis.HYSTERESIS


def test_no_setpoint_from_virtual_sensors():
    scene = AdvisorHarness({"co2": 900, "pm25": 5, "fan": 0, "purifier": 0, "rain": 0})
    scene.estimated = frozenset({"co2", "pm25"})
    advice = scene.step()
    assert (
        compute_ventilator_setpoint(scene.context)
        is compute_purifier_setpoint(scene.context)
        is compute_window_setpoint(scene.context, advice)
        is None
    )


def test_conditioning_energy_lowers_target():
    def get_target(outdoor_temperature, recovery=0.0):
        readings = {"co2": 950, "fan": 0.5, "temperature": 21, "outdoor_temperature": outdoor_temperature}
        spec = {"ventilator": Ventilator(125, 40, heat_recovery=recovery)}
        return compute_ventilator_setpoint(run_scene(readings, spec=spec)[0]).target

    assert get_target(0) < get_target(0, recovery=0.8) < get_target(20)


def test_smoke_quiet_hours_and_cold_limit_ventilator():
    assert compute_ventilator_setpoint(run_scene({"co2": 1400, "fan": 1, "outdoor_pm25": 80})[0]) == FORBIDDEN
    assert (
        compute_ventilator_setpoint(run_scene({"co2": 1400, "fan": 0}, hour=23, quiet_speed=0.4)[0]).limit
        == 0.4
    )
    assert (
        compute_ventilator_setpoint(run_scene({"co2": 1400, "fan": 0, **WINTER, "temperature": 15})[0]).limit
        < 0.4
    )


def test_ventilator_follows_humidity_and_heat():
    assert compute_ventilator_setpoint(run_scene({"humidity": 85, "fan": 0, **WINTER})[0]).minimum > 0
    assert compute_ventilator_setpoint(run_scene({"humidity": 45, "fan": 1, **WINTER})[0]).maximum == 0
    hot = {"co2": 500, "fan": 0, "temperature": 27, "outdoor_temperature": 17}
    assert compute_ventilator_setpoint(run_scene(hot)[0]).minimum > 0.5


def test_purifier_follows_pm25_only():
    speeds = [
        compute_purifier_setpoint(run_scene({"co2": 2000, "pm25": pm, "purifier": 0})[0]).target
        for pm in (4, 20, 200)
    ]
    assert 0 == speeds[0] < speeds[1] < speeds[2] == 1


def test_window_setpoints():
    room = {"co2": 1400, "window": 0, "rain": 0, **WINTER}
    assert compute_window_setpoint(*run_scene(room)).minimum == 1
    assert compute_window_setpoint(*run_scene(room, hour=23)).limit == TILTED
    assert compute_window_setpoint(*run_scene(room | {"co2": 500, "window": 1})).maximum == 0
    assert compute_window_setpoint(*run_scene(room | {"co2": 500})).minimum == 0
    assert compute_window_setpoint(*run_scene(room | {"rain": 1})) == FORBIDDEN
    assert compute_window_setpoint(*run_scene(room | {"rain": None})) is None


def test_automatic_mode_uses_rated_flow_if_learned_flow_is_lower():
    scene = AdvisorHarness({"co2": 900, "fan": 0}, automatic_methods=frozenset({VentilationMethod.FAN}))
    rated = scene.estimate.airflows
    weak = tuple(Estimate.within_factor(rate.value / 2, 2) for rate in rated.fan)
    scene.estimate = replace(scene.estimate, airflows=replace(rated, fan=weak))
    scene.step()
    assert scene.context.estimate.airflows.fan[-1].value == pytest.approx(rated.fan[-1].value)


def test_fan_ignores_reported_window_opening():
    def get_setpoint(is_reported):
        scene = AdvisorHarness({"co2": 900, "fan": 0})
        scene.set_forecast(4)
        for co2 in (900, 940, 980):
            scene.step(co2=co2)
        if is_reported:
            scene.advisor.report_window_opened()
        scene.update()
        return compute_ventilator_setpoint(scene.context)

    assert get_setpoint(is_reported=True).target == get_setpoint(is_reported=False).target > 0


def test_fan_ignores_extrapolated_co2():
    scene = AdvisorHarness({"co2": 1100, "fan": 0})
    scene.held = frozenset({"co2"})
    for co2 in range(1100, 1160, 10):
        scene.step(5)
        scene.step(co2=co2)
    scene.advisor.report_window_opened(30)
    scene.step(4)
    assert scene.context.co2 < 900
    assert compute_ventilator_setpoint(scene.context).should_run(is_on=False)


def test_cold_limit_has_hysteresis():
    cold = {**WINTER, "temperature": 15, "co2": 1800}
    assert [
        compute_ventilator_setpoint(run_scene(cold | {"fan": fan})[0]).limit > 0.5 for fan in (0.33, 1)
    ] == [False, True]


@pytest.mark.parametrize(("pm25", "is_needed"), [(150, True), (3, False)])
def test_ventilator_and_window_follow_pm25_without_other_sensors(pm25, is_needed):
    readings = {"pm25": pm25, "outdoor_pm25": 5, "rain": 0}
    assert (compute_ventilator_setpoint(run_scene(readings | {"fan": 0})[0]).minimum > 0) == is_needed
    assert (compute_window_setpoint(*run_scene(readings | {"window": 0})).minimum > 0) == is_needed
