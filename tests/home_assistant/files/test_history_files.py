"""The actions `import_history` and `export_history`."""

import csv
from datetime import timedelta

import pytest
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError, Unauthorized

from custom_components.unstuffy.engine.pipeline.backfill import Backfill
from tests.home_assistant.helpers import START


@pytest.fixture
async def directory(home, tmp_path):
    """Run a room for 15 minutes, and return the file directory with one earlier hour in meter.csv."""
    home.set_state("sensor.co2", 700)
    home.set_state("sensor.t", 68, unit_of_measurement="°F")
    await home.add_room(sources={"co2": ["sensor.co2"], "temperature": ["sensor.t"]})
    await home.feed_readings({"sensor.co2": [710, 720, 730]})
    (tmp_path / "unstuffy").mkdir(exist_ok=True)
    times = [START - timedelta(minutes=5 * offset) for offset in range(12, 0, -1)]
    rows = (f"{time:%d/%m/%Y %H:%M},{580 + 10 * row}" for row, time in enumerate(times))
    (tmp_path / "unstuffy/meter.csv").write_text("\n".join(["Time,CO2(ppm)", *rows]))
    return tmp_path / "unstuffy"


async def export_rows(home, directory):
    await home.call_action("export_history", file="out.csv", overwrite=True)
    return list(csv.DictReader((directory / "out.csv").read_text().splitlines()))


async def test_import_is_merged_saved_and_idempotent(home, directory):
    live_values = [row["co2"] for row in await export_rows(home, directory) if row["co2"]]
    [response] = (await home.call_action("import_history", file="meter.csv", date_order="dmy"))["rooms"]
    assert (response["first"], response["hours_added"], response["relearned"]) == (
        "2031-01-06T08:00:00+00:00",
        1,
        True,
    )
    await home.reload()
    [response] = (await home.call_action("import_history", file="meter.csv", date_order="dmy"))["rooms"]
    assert response["hours_added"] == 0
    assert [row["co2"] for row in await export_rows(home, directory)] == [
        *map(str, range(580, 700, 10)),
        *live_values,
    ]
    await home.feed_readings({"sensor.co2": [740]})
    assert home.get_room().data.measured.latest["co2"] == 740


async def test_history_download_uses_room_sources_and_units(home, directory):
    states = {"sensor.co2": 650, "sensor.t": 68, "sensor.gym_co2": 2000, "sensor.gym_pm25": 80}
    rows = (f"{entity},{state},2031-01-06T08:30:00.000Z" for entity, state in states.items())
    (directory / "history.csv").write_text("\n".join(["entity_id,state,last_changed", *rows]))
    [response] = (await home.call_action("import_history", file="history.csv"))["rooms"]
    assert "Ignored: sensor.gym_co2, sensor.gym_pm25" in response["notes"]
    first = (await export_rows(home, directory))[0]
    assert first == {"time": "2031-01-06T08:30:00+00:00", "co2": "650", "temperature": "20"}


async def test_history_download_uses_sensor_corrections(home, directory):
    home.get_room().async_update_config(corrections={"sensor.co2": {"slope": 1.1, "intercept": -20}})
    await home.wait_until_idle()
    (directory / "history.csv").write_text(
        "entity_id,state,last_changed\nsensor.co2,600,2031-01-06T08:30:00Z"
    )
    await home.call_action("import_history", file="history.csv")
    assert (await export_rows(home, directory))[0]["co2"] == "640"


async def test_restart_during_import_leaves_history_unchanged(home, directory, monkeypatch):
    def advance(backfill, steps):
        home.hass.create_task(home.entry.runtime_data.async_restart(room.id))
        monkeypatch.setattr(Backfill, "advance", lambda backfill, steps: True)
        return True

    room, before = home.get_room(), await export_rows(home, directory)
    monkeypatch.setattr(Backfill, "advance", advance)
    with pytest.raises(ServiceValidationError) as error:
        await home.call_action("import_history", file="meter.csv", date_order="dmy")
    await home.wait_until_idle()
    assert error.value.translation_key == "import_interrupted"
    assert await export_rows(home, directory) == before


async def test_default_export_name_contains_room_name(home, directory):
    [response] = (await home.call_action("export_history"))["rooms"]
    assert response["file"].startswith(str(directory / "study_2031-01-06_0915"))


async def test_invalid_and_unauthorized_calls_are_rejected(home, directory, hass_read_only_user):
    before = (directory / "meter.csv").read_text()
    for action, data, key in [
        ("import_history", {"file": "meter.csv"}, "refused"),
        ("import_history", {"file": "meter.csv", "time_zone": "Mars"}, "refused"),
        ("import_history", {"file": "gone.csv"}, "no_file"),
        ("import_history", {"file": "a\0.csv"}, "path_not_allowed"),
        ("import_history", {"file": "../configuration.yaml"}, "path_not_allowed"),
        ("export_history", {"file": "../out.csv"}, "path_not_allowed"),
        ("export_history", {"file": "out.yaml"}, "file_suffix"),
        ("export_history", {"file": "meter.csv"}, "file_exists"),
    ]:
        with pytest.raises(HomeAssistantError) as error:
            await home.call_action(action, **data)
        assert error.value.translation_key == key
    for action in ("import_history", "export_history"):
        with pytest.raises(Unauthorized):
            await home.call_action(action, user=hass_read_only_user, file="meter.csv")
    assert (directory / "meter.csv").read_text() == before
