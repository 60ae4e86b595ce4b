import pytest
from homeassistant.util.unit_system import METRIC_SYSTEM, US_CUSTOMARY_SYSTEM

from custom_components.unstuffy.engine.core.types import Estimate
from custom_components.unstuffy.engine.estimation.evidence import ExtractedSegments
from custom_components.unstuffy.engine.estimation.pooling import RateObservation

FAN = [{"entity_id": "fan.supply", "role": "outdoor_air", "flow_m3h": 150}]


async def test_occupants_are_estimated_from_co2_rise(home):
    home.set_state("sensor.co2", 430)
    await home.add_room(volume=50)
    # Two people at office work add 62 ppm in five minutes.
    await home.feed_readings({"sensor.co2": [431, 430, 492, 551, 608, 663, 715]})
    occupants = home.hass.states.get("sensor.study_estimated_occupants")
    assert occupants.state == "2"
    assert not {"device_class", "state_class"} & occupants.attributes.keys()
    assert float(home.get_state("sensor.study_air_change_rate")) == 0.5


async def test_rate_is_unknown_until_measured(home):
    home.set_state("sensor.co2", 600)
    room = await home.add_room()
    await home.feed_readings({"sensor.co2": [610]})
    assert home.get_state("sensor.study_air_changes_when_closed") == "unknown"

    await room.async_run(
        lambda engine: engine.estimator.apply_calibration("closed", Estimate(0.2, 0.19, 0.21))
    )
    await home.feed_readings({"sensor.co2": [620]})
    closed = home.hass.states.get("sensor.study_air_changes_when_closed")
    assert float(closed.state) == pytest.approx(0.2)
    assert 0.15 < closed.attributes["low"] < 0.2 < closed.attributes["high"] < 0.25


@pytest.mark.parametrize(
    ("units", "cadr", "unit"), [(METRIC_SYSTEM, 170, "m³/h"), (US_CUSTOMARY_SYSTEM, 100, "ft³/min")]
)
async def test_cadr_uses_user_unit(home, units, cadr, unit):
    home.hass.config.units = units
    home.set_state("sensor.pm25", 10)
    home.set_state("fan.purifier", "off")
    purifier = {"entity_id": "fan.purifier", "role": "purifier"}
    room = await home.add_room(sources={"pm25": ["sensor.pm25"]}, volume=50, fans=[purifier])
    await room.async_run(
        lambda engine: engine.estimator.apply_calibration("purifier", Estimate(3.4, 3.39, 3.41))
    )
    await home.feed_readings({"sensor.pm25": [11]})
    state = home.hass.states.get("sensor.study_purifier_cadr")
    assert float(state.state) == pytest.approx(cadr, rel=0.02)
    assert state.attributes["unit_of_measurement"] == unit


async def test_degraded_fan_creates_fixable_issue(home):
    home.set_state("sensor.co2", 600)
    home.set_state("fan.supply", "off")
    room = await home.add_room(fans=FAN)

    def add_degraded_observations(engine):
        engine.estimator.apply_calibration("fan", Estimate(3, 2.8, 3.2))
        observations = [RateObservation(float(hour), {"closed": 1, "fan": 1}, 0.6, 0.1) for hour in range(4)]
        engine.estimator._evidence.add(ExtractedSegments(observations))

    await room.async_run(add_degraded_observations)
    await home.feed_readings({"sensor.co2": [610]})
    issue = f"fan_weakened_{room.id}"
    assert home.get_issue(issue).translation_placeholders == {"room": "Study"}

    await home.run_fix_flow(issue, {})
    await home.feed_readings({"sensor.co2": [620]})
    assert home.get_issue(issue) is None
    assert not home.get_room().data.estimate.degraded_equipment
