from pathlib import Path

import pytest
from homeassistant.core import Context
from homeassistant.exceptions import ServiceValidationError, Unauthorized
from pytest_homeassistant_custom_component.components.recorder.common import async_wait_recording_done

from tests.home_assistant.calibration.helpers import (
    STATUS,
    call_for_room,
    compute_co2,
    feed_decay,
    get_notification,
)
from tests.home_assistant.helpers import START
from unstuffy.analysis.calibration.calibrate import calibrate
from unstuffy.analysis.calibration.config import CalibrationConfig, Scenario
from unstuffy.analysis.serializers import serialize_calibration
from unstuffy.core.room_config import RoomConfig, RoomType
from unstuffy.io.options import ReadOptions
from unstuffy.io.reader import read_recording


def read_file(name):
    return Path(name).read_text()


def get_window_rate(home):
    return home.get_room().async_run(lambda engine: engine.estimator.airflows.window.value)


async def run_window_test(home, rate):
    home.set_state("sensor.co2", compute_co2(0))
    await home.call_action("start_test", scenario="window")
    await feed_decay(home, range(4, 41, 4), rate)
    return await call_for_room(home, "finish_test")


@pytest.fixture
async def study(home):
    home.set_state("sensor.co2", compute_co2(0))
    await home.add_room()
    return home


async def test_guided_test_from_start_to_report(study):
    assert "Open all windows" in (await call_for_room(study, "start_test", scenario="window"))["instructions"]
    assert (study.get_state(STATUS), study.get_room().calibration.is_testing) == ("waiting", True)
    await feed_decay(study, range(2, 7, 2))
    with pytest.raises(ServiceValidationError, match="too short"):
        await study.call_action("finish_test")
    await study.reload()
    await feed_decay(study, range(8, 41, 2))
    assert (study.get_state(STATUS), get_notification(study)) == (
        "ready",
        "There is enough data. You can finish the test.",
    )

    curve = (await call_for_room(study, "get_test"))["test"]["curves"]["co2"]
    assert curve["measured"][0] == [START.timestamp(), compute_co2(0)]
    assert curve["modelled"][-1] == pytest.approx(curve["measured"][-2], abs=3)

    response = await call_for_room(study, "finish_test")
    assert response["air_changes_per_hour"]["value"] == pytest.approx(4, rel=0.02)
    assert (study.get_state(STATUS), (await call_for_room(study, "get_test"))["test"]) == ("idle", None)
    await study.reload()
    assert await get_window_rate(study) == pytest.approx(response["adopted"]["window"]["value"], rel=0.15)
    refitted = await call_for_room(study, "calibrate", scenario="window")
    assert refitted["air_changes_per_hour"] == response["air_changes_per_hour"]
    html = read_file((await call_for_room(study, "calibration_report"))["file"])
    assert "Windows open, 2031-01-06 09:00" in html


async def test_rejection_restores_previous_result(study):
    await run_window_test(study, 3)
    first = await run_window_test(study, 5)
    await run_window_test(study, 10)
    assert await get_window_rate(study) > 7
    await study.call_action("reject_test")
    assert await get_window_rate(study) == pytest.approx(first["adopted"]["window"]["value"], rel=0.2)
    await study.call_action("reject_test", scenario="window")
    with pytest.raises(ServiceValidationError, match="no such test"):
        await study.call_action("reject_test")


async def test_recorder_backfills_samples_after_restart(with_recorder, study):
    await study.call_action("start_test", scenario="window")
    await study.hass.config_entries.async_unload(study.entry.entry_id)
    await feed_decay(study, range(4, 41, 4))
    await async_wait_recording_done(study.hass)
    await study.advance_time(0, 1)
    await study.hass.config_entries.async_setup(study.entry.entry_id)
    await study.wait_until_idle()
    assert (await call_for_room(study, "finish_test"))["air_changes_per_hour"]["value"] == pytest.approx(
        4, rel=0.02
    )


async def test_opened_window_disturbs_closed_test(home):
    home.set_state("sensor.co2", 1500)
    home.set_state("binary_sensor.window", "off")
    await home.add_room(sources={"co2": ["sensor.co2"], "window": ["binary_sensor.window"]})
    await home.call_action("start_test", scenario="closed")
    await home.advance_time(15)
    home.set_state("binary_sensor.window", "on")
    await home.advance_time(1)
    assert home.get_state(STATUS) == "disturbed"
    assert "does not stand as the test needs" in get_notification(home)
    await home.call_action("reject_test")
    assert (home.get_state(STATUS), get_notification(home)) == ("idle", None)


@pytest.mark.parametrize(
    ("end_minute", "expected"), [(41, "The room uses this result"), (0, "ran out of time")]
)
async def test_forgotten_test_times_out(study, end_minute, expected):
    await study.call_action("start_test", scenario="window")
    await feed_decay(study, range(4, end_minute, 4))
    await study.advance_time(240)
    assert study.get_state(STATUS) == "idle"
    assert expected in get_notification(study)


async def test_buttons_require_administrator(study, hass_admin_user, hass_read_only_user):
    buttons = [f"button.study_{step}_test" for step in ("start", "finish", "reject")]
    await study.enable_entities("select.study_test_scenario", *buttons)
    hass_read_only_user.mock_policy({"entities": True})

    async def call_service(action, entity_id, user=hass_admin_user, **data):
        context = Context(user_id=user.id)
        await study.hass.services.async_call(
            *action.split("."), {"entity_id": entity_id, **data}, True, context
        )

    await call_service("select.select_option", "select.study_test_scenario", option="door")
    with pytest.raises(Unauthorized):
        await call_service("button.press", buttons[0], hass_read_only_user)
    await call_service("button.press", buttons[0])
    assert study.hass.states.get(STATUS).attributes["scenario"] == "door"
    with pytest.raises(ServiceValidationError, match="too short"):
        await call_service("button.press", buttons[1])
    await call_service("button.press", buttons[2])
    assert study.get_state(STATUS) == "idle"


async def test_calibrate_action_matches_command_line(study, tmp_path):
    path = tmp_path / "unstuffy" / "decay.csv"
    path.parent.mkdir()
    path.write_text("time,co2\n" + "".join(f"{60 * minute},{compute_co2(minute)}\n" for minute in range(40)))
    response = await call_for_room(
        study, "calibrate", scenario="window", file="decay.csv", report="decay.html"
    )
    config = CalibrationConfig(Scenario.WINDOW, RoomConfig.from_defaults(RoomType.OFFICE))
    assert (
        serialize_calibration(
            calibrate(read_recording(path, ReadOptions(allow_elapsed_time=True)), config)
        ).items()
        <= response.items()
    )
    assert "Ventilation report: Study" in read_file(response["report"])
    constraints = {"values": {"air_changes": 3}, "ranges": {"co2_plateau": [400, 450]}, "occupants": 0}
    response = await call_for_room(study, "calibrate", scenario="window", file="decay.csv", **constraints)
    assert response["air_changes_per_hour"]["value"] == 3


async def test_calibrate_fits_span_of_history(study):
    await study.feed_readings({"sensor.co2": [compute_co2(minute, 2) for minute in range(5, 90, 5)]})
    response = await call_for_room(study, "calibrate", scenario="door", start=START.isoformat())
    assert response["air_changes_per_hour"]["value"] == pytest.approx(2, rel=0.05)


async def test_invalid_span_is_rejected(study):
    with pytest.raises(ServiceValidationError, match="no readings from 2020-01-03 07:00 to 2020-01-03 09:00"):
        await call_for_room(
            study, "calibrate", scenario="door", start="2020-01-03 07:00", end="2020-01-03 09:00"
        )
    with pytest.raises(ServiceValidationError, match="needs a start"):
        await call_for_room(study, "calibrate", scenario="door", end="2020-01-03 09:00")


async def test_retrofits_are_compared_on_room_history(study):
    for hour in range(26):
        study.set_state("sensor.co2", compute_co2(0) + hour)
        await study.advance_time(60)
    response = await call_for_room(
        study, "compare_retrofits", outdoor_temperature=0, leakage=0.25, report="retrofit.html"
    )
    unchanged, tighter, ventilated = (
        response["measures"][name] for name in ("none", "tighter", "ventilator")
    )
    assert unchanged["hours_above_limit"]["value"] == pytest.approx(26, abs=0.2)
    assert ventilated["hours_above_limit"]["value"] < 2
    assert tighter["heat_kwh"] == pytest.approx(unchanged["heat_kwh"] / 4, rel=0.01)
    assert "What a retrofit would buy: Study" in read_file(response["report"])


@pytest.mark.parametrize(
    ("action", "data", "cause"),
    [
        ("start_test", {"scenario": "purifier"}, "no sensor for this test"),
        ("start_test", {"scenario": "door"}, "already running"),
        ("calibrate", {"scenario": "door"}, "Give a file or a start time"),
        ("calibration_report", {}, "no such test"),
        ("compare_retrofits", {}, "needs a day"),
    ],
)
async def test_errors_name_their_cause(study, hass_read_only_user, action, data, cause):
    await study.call_action("start_test", scenario="closed")
    with pytest.raises(ServiceValidationError, match=cause):
        await study.call_action(action, **data)
    with pytest.raises(Unauthorized):
        await study.call_action(action, user=hass_read_only_user, **data)
