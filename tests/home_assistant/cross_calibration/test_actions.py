"""Cross-calibration from the recorder's history."""

import numpy as np
import pytest
from homeassistant.exceptions import ServiceValidationError, Unauthorized
from pytest_homeassistant_custom_component.components.recorder.common import async_wait_recording_done

from tests.home_assistant.helpers import START

TRUE_PPM = np.linspace(450, 1500, 36)
FIELDS = {"reference": "sensor.reference_co2", "sensors": ["sensor.co2"]}


async def record_collocated(home, series):
    await home.feed_readings({entity_id: np.round(values, 1) for entity_id, values in series.items()})
    await async_wait_recording_done(home.hass)


async def get_corrected_reading(home, room, entity_id, value):
    await home.feed_readings({entity_id: [value]})
    return home.get_room(room).data.frame.latest["co2"]


async def test_correction_is_reported_applied_repeated_and_undone(with_recorder, home):
    await record_collocated(home, {"sensor.reference_co2": TRUE_PPM, "sensor.co2": (TRUE_PPM + 100) / 1.1})
    await home.add_room()
    response = await home.call_action("cross_calibrate", room=None, apply=False, **FIELDS)
    fit = response["sensors"]["sensor.co2"]
    assert (response["unit"], fit["slope"], fit["intercept"]) == (
        "ppm",
        pytest.approx(1.1, abs=1e-3),
        pytest.approx(-100, abs=1),
    )
    assert fit["rmse_after"] < 1 < fit["rmse_before"]
    assert await get_corrected_reading(home, "Study", "sensor.co2", 500) == 500
    for _ in range(2):
        await home.call_action("cross_calibrate", room=None, end=START.replace(hour=12), **FIELDS)
        assert await get_corrected_reading(home, "Study", "sensor.co2", 500) == pytest.approx(450, abs=1)
    await home.call_action("undo_cross_calibration", room=None, sensors="sensor.co2")
    assert await get_corrected_reading(home, "Study", "sensor.co2", 500) == 500


async def test_corrected_reference_is_used_with_its_correction(with_recorder, home):
    await record_collocated(home, {"sensor.reference_co2": TRUE_PPM + 50, "sensor.co2": TRUE_PPM + 200})
    await home.add_room()
    correction = {"sensor.reference_co2": {"slope": 1, "intercept": -50}}
    await home.add_room("Hall", {"co2": ["sensor.reference_co2"]}, corrections=correction)
    await home.call_action("cross_calibrate", room=None, **FIELDS)
    assert await get_corrected_reading(home, "Study", "sensor.co2", 900) == pytest.approx(700)


async def test_one_failing_sensor_is_named_and_nothing_is_applied(with_recorder, home):
    series = {"sensor.reference_co2": TRUE_PPM, "sensor.co2": TRUE_PPM + 50, "sensor.far_co2": TRUE_PPM[::-1]}
    await record_collocated(home, series)
    await home.add_room(sources={"co2": ["sensor.co2", "sensor.far_co2"]})
    with pytest.raises(ServiceValidationError, match=r"sensor.far_co2\. It did not follow"):
        await home.call_action(
            "cross_calibrate", room=None, **FIELDS | {"sensors": ["sensor.co2", "sensor.far_co2"]}
        )
    assert "corrections" not in home.get_room().subentry.data


async def test_reference_without_readings_is_named(with_recorder, home):
    await record_collocated(home, {"sensor.co2": TRUE_PPM})
    await home.add_room()
    with pytest.raises(ServiceValidationError, match=r"no readings of the reference sensor\.reference_co2"):
        await home.call_action("cross_calibrate", room=None, **FIELDS)


async def test_next_action_waits_for_restarting_rooms(with_recorder, home, hass):
    await record_collocated(home, {"sensor.reference_co2": TRUE_PPM, "sensor.co2": TRUE_PPM + 100})
    await home.add_room()
    await hass.services.async_call("unstuffy", "cross_calibrate", FIELDS, blocking=True)
    await home.call_action("undo_cross_calibration", room=None, sensors="sensor.co2")
    assert not home.get_room().subentry.data["corrections"]


async def test_narrow_reference_range_is_rejected(with_recorder, home):
    await record_collocated(
        home, {"sensor.reference_co2": 400 + TRUE_PPM / 10, "sensor.co2": 450 + TRUE_PPM / 10}
    )
    await home.add_room()
    with pytest.raises(ServiceValidationError, match="at least 300 ppm"):
        await home.call_action("cross_calibrate", room=None, **FIELDS)


async def test_invalid_input_raises_specific_errors(home, hass_read_only_user):
    home.set_state("sensor.outside_temperature", 5)
    await home.add_room(
        sources={"co2": ["sensor.co2"], "humidity": ["sensor.humidity"], "window": ["sensor.window"]}
    )
    for changes, key in [
        ({"reference": "sensor.co2"}, "cross_own_reference"),
        ({"sensors": ["sensor.stranger"]}, "cross_not_in_room"),
        ({"sensors": ["sensor.window"]}, "cross_not_in_room"),
        ({"reference": "sensor.humidity"}, "cross_mixed"),
        ({"reference": "sensor.outside_temperature"}, "cross_unit"),
        ({"reference": "sensor.eco2"}, "cross_estimate"),
        ({"start": "2031-02-01 00:00"}, "cross_period"),
        ({"start": "2030-01-01 00:00"}, "cross_period"),
        ({"end": "0001-01-02 00:00"}, "cross_period"),
        ({}, "cross_no_recorder"),
    ]:
        with pytest.raises(ServiceValidationError) as error:
            await home.call_action("cross_calibrate", room=None, **FIELDS | changes)
        assert error.value.translation_key == key
    with pytest.raises(ServiceValidationError, match="has no correction"):
        await home.call_action("undo_cross_calibration", room=None, sensors="sensor.co2")
    with pytest.raises(Unauthorized):
        await home.call_action("cross_calibrate", room=None, user=hass_read_only_user, **FIELDS)
    with pytest.raises(Unauthorized):
        await home.call_action(
            "undo_cross_calibration", room=None, user=hass_read_only_user, sensors="sensor.co2"
        )


@pytest.mark.parametrize("offset", [-100, 150])
async def test_baseline_and_history_follow_correction_and_its_removal(home, offset):
    empty_room = 430 + offset + np.random.default_rng(1).normal(0, 5, 160).round()
    home.set_state("sensor.co2", 430 + offset)
    await home.add_room()
    await home.feed_readings({"sensor.co2": empty_room})
    for corrections, baseline in (
        ({"sensor.co2": {"slope": 1, "intercept": -offset}}, 430),
        ({}, 430 + offset),
    ):
        home.get_room().async_update_config(corrections=corrections)
        await home.wait_until_idle()
        await home.feed_readings({"sensor.co2": empty_room[:15]})
        estimate = home.get_room().data.estimate
        assert (estimate.baseline_ppm, estimate.occupant_count) == (pytest.approx(baseline, abs=10), 0)


async def test_correction_of_new_sensor_leaves_old_history_unchanged(home):
    home.set_state("sensor.co2", 430)
    await home.add_room()
    await home.feed_readings({"sensor.co2": [431, 430, 431], "sensor.new_co2": [581, 580, 581]})
    correction = {"sensor.new_co2": {"slope": 1, "intercept": -150}}
    for change in ({"sources": {"co2": ["sensor.new_co2"]}}, {"corrections": correction}):
        home.get_room().async_update_config(**change)
        await home.wait_until_idle()
        await home.feed_readings({"sensor.new_co2": [580, 581, 580]})
    history = await home.get_room().async_run(lambda engine: engine.history.get_values("co2").copy())
    assert (history.min(), np.median(history)) == pytest.approx((430, 430), abs=2)
