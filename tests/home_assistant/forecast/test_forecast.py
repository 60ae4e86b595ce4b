from datetime import timedelta

import probatio
import pytest
from homeassistant.core import SupportsResponse
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
from homeassistant.setup import async_setup_component

from tests.home_assistant.helpers import START

ONE_HOUR_ENTITY_ID = "sensor.study_co2_in_60_minutes"


@pytest.fixture
async def study(home):
    home.set_state("sensor.co2", 600)
    await home.add_room()
    return home


async def get_forecast(home, **data):
    return (await home.call_action("get_forecast", **data))["rooms"][0]


async def test_sensors_follow_rise_and_have_no_device_class(study):
    assert study.get_state("sensor.study_time_until_limit") == "unknown"
    await study.feed_readings({"sensor.co2": range(630, 930, 30)})
    curve = (await get_forecast(study))["forecast"]
    assert len(curve) == 24
    for minutes in (30, 60, 120):
        state = study.hass.states.get(f"sensor.study_co2_in_{minutes}_minutes")
        assert int(state.state) == pytest.approx(curve[minutes // 5 - 1]["co2"], abs=20)
        assert state.attributes["low"] < int(state.state) < state.attributes["high"]
        assert not {"device_class", "state_class"} & state.attributes.keys()
    assert int(study.get_state(ONE_HOUR_ENTITY_ID)) > 950
    assert 10 <= int(study.get_state("sensor.study_time_until_limit")) <= 30
    await study.feed_readings({"sensor.co2": range(930, 1770, 30)})
    assert study.get_state("sensor.study_time_until_limit") == "0"
    error = study.hass.states.get("sensor.study_forecast_error")
    assert int(error.state) < error.attributes["no_change_error"] == pytest.approx(360, abs=15)


async def test_forecast_is_unknown_without_reading(study):
    await study.feed_readings({"sensor.co2": ["unavailable"] * 2})
    assert study.get_state(ONE_HOUR_ENTITY_ID) == "unknown"
    with pytest.raises(ServiceValidationError, match="Study has no CO₂ reading"):
        await get_forecast(study)


async def test_room_without_co2_has_no_forecast_sensors(home):
    home.set_state("sensor.pm25", 5)
    await home.add_room(sources={"pm25": ["sensor.pm25"]})
    assert home.hass.states.get(ONE_HOUR_ENTITY_ID) is None


async def test_plan_is_simulated(study):
    closed = await get_forecast(study, plan=[{"minutes": 720, "people": 3}])
    ventilated = await get_forecast(
        study, plan=[{"minutes": 30, "people": 3}, {"minutes": 30, "window": "open"}]
    )
    assert len(closed["forecast"]) == 144
    assert closed["forecast"][-1]["datetime"] == (START + timedelta(hours=12)).isoformat()
    assert ventilated["forecast"][:6] == closed["forecast"][:6]
    assert ventilated["forecast"][11]["co2"] < 1000 < closed["forecast"][11]["co2"] < closed["peak"]
    assert 20 < closed["minutes_to_limit"] < 45


@pytest.mark.parametrize(
    "segment",
    [
        {},
        {"minutes": 5, "window": "ajar"},
        {"minutes": 5, "people": "nan"},
        {"minutes": 5, "pets": 1},
        {"minutes": 5, "door": []},
    ],
)
async def test_malformed_plan_is_rejected(study, segment):
    with pytest.raises(probatio.Invalid):
        await get_forecast(study, plan=[segment])


async def test_plan_with_missing_fan_is_rejected(study):
    with pytest.raises(ServiceValidationError, match="no fan"):
        await get_forecast(study, plan=[{"minutes": 5, "fan": 0.5}])


async def test_schedule_raises_forecast(study):
    monday = [{"from": "10:00:00", "to": "24:00:00", "data": {"people": 8}}]
    assert await async_setup_component(
        study.hass, "schedule", {"schedule": {"use": {"name": "Use", "monday": monday}}}
    )
    await study.reconfigure("occupancy", {"entity": "schedule.use"})
    await study.feed_readings({"sensor.co2": [601]})
    assert int(study.get_state("sensor.study_co2_in_30_minutes")) < 700
    assert int(study.get_state("sensor.study_co2_in_120_minutes")) > 1800
    await study.hass.data["entity_components"]["schedule"].async_remove_entity("schedule.use")


@pytest.mark.parametrize(
    ("summary", "description"), [("Review of Year 1 pupils", "9 people"), ("Klasse 1 Schüler", "9 Personen")]
)
async def test_calendar_raises_forecast_after_failed_reads(study, caplog, summary, description):
    events = []

    def get_events(call):
        if not events:
            raise HomeAssistantError("offline")
        return {"calendar.room": {"events": events}}

    study.hass.services.async_register(
        "calendar", "get_events", get_events, supports_response=SupportsResponse.ONLY
    )
    await study.reconfigure("occupancy", {"entity": "calendar.room"})
    study.set_state("calendar.room", "off")
    await study.feed_readings({"sensor.co2": [601, 600, 601, 600]})
    assert caplog.text.count("could not read calendar.room") == 1
    assert (await get_forecast(study))["peak"] < 800
    events += [
        {"start": "2031-01-06", "end": "2031-01-07", "summary": "Birthday, 90 guests"},
        {
            "start": "2031-01-06T11:30:00+01:00",
            "end": "2031-01-06T13:00:00+01:00",
            "summary": summary,
            "description": description,
        },
    ]
    await study.feed_readings({"sensor.co2": [601, 600, 601, 600]})
    assert int(study.get_state("sensor.study_co2_in_30_minutes")) < 700
    assert 2000 < (await get_forecast(study))["peak"] < 4000
