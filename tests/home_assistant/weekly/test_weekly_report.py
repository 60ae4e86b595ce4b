import pytest
from homeassistant.exceptions import ServiceValidationError, Unauthorized


@pytest.fixture
async def school(home):
    await home.add_room("Hall", {"co2": ["sensor.hall_co2"]})
    await home.add_room("Study")
    await home.feed_readings({"sensor.hall_co2": range(500, 560, 10), "sensor.co2": range(1200, 1260, 10)})
    return home


async def test_report_ranks_rooms_and_survives_restart(school, hass_read_only_user):
    report = await school.call_action("weekly_report", room=None, user=hass_read_only_user)
    study, hall = report["rooms"]
    assert (report["first_day"], report["last_day"]) == ("2030-12-31", "2031-01-06")
    assert (study["name"], study["co2"]["hours_above"], hall["co2"]["hours_above"]) == ("Study", 0.5, 0)
    assert study["air_changes"]["mean"] > 0
    await school.reload()
    assert (await school.call_action("weekly_report"))["rooms"] == [study]


async def test_writing_file_requires_administrator(school, tmp_path, hass_admin_user, hass_read_only_user):
    path = tmp_path / "unstuffy/week.html"
    with pytest.raises(Unauthorized):
        await school.call_action("weekly_report", user=hass_read_only_user, file="week.html")
    assert not path.exists()
    school.hass.config.language = "de"
    assert (await school.call_action("weekly_report", user=hass_admin_user, file="week.html"))["file"] == str(
        path
    )
    assert "Luftbericht" in path.read_text(encoding="utf-8")


async def test_period_outside_history_is_rejected(school):
    for last_day in ("2030-12-15", "2031-01-07"):
        with pytest.raises(ServiceValidationError) as error:
            await school.call_action("weekly_report", last_day=last_day)
        assert error.value.translation_key == "report_period_unavailable"


async def test_corrected_volume_rescales_past_heat_loss(home):
    home.set_state("sensor.outdoor_temperature", 0, unit_of_measurement="°C")
    await home.add_building(sources={"outdoor_temperature": "sensor.outdoor_temperature"})
    await home.add_room(volume=50)
    await home.feed_readings({"sensor.co2": range(600, 840, 10)})
    before = (await home.call_action("weekly_report"))["rooms"][0]["energy"]["heat_lost_kwh"]
    await home.reconfigure("details", {"name": "Study", "type": "office", "volume": 200})
    after = (await home.call_action("weekly_report"))["rooms"][0]["energy"]["heat_lost_kwh"]
    assert after == pytest.approx(4 * before, rel=0.03) != 0
