"""Restarts, damaged archives, full disks, clock jumps and failing rooms."""

import asyncio
import errno
import json
import signal
import sys
import threading
from datetime import datetime, timedelta
from pathlib import Path
from unittest.mock import patch

import pytest
from homeassistant.config_entries import ConfigSubentry
from homeassistant.const import EVENT_HOMEASSISTANT_FINAL_WRITE

from custom_components.unstuffy.diagnostics import async_get_config_entry_diagnostics
from custom_components.unstuffy.engine.pipeline import archive
from custom_components.unstuffy.engine.pipeline.room import Room
from tests.home_assistant.helpers import START

ROOT = Path(__file__).parents[2]


@pytest.fixture
async def archive_path(home):
    """The archive of a room with the readings 700, 710 and 720 ppm."""
    home.set_state("sensor.co2", 700)
    room = await home.add_room()
    await home.feed_readings({"sensor.co2": [710, 720]})
    await room.async_save()
    return Path(home.hass.config.path(".storage/unstuffy", f"{room.id}.npz"))


async def get_co2_history(home, name="Study"):
    values = await home.get_room(name).async_run(lambda room: room.history.get_values("co2").tolist())
    return [round(value) for value in values if value == value]


async def restart_with_archive(home, archive_path, content):
    await home.hass.config_entries.async_unload(home.entry.entry_id)
    archive_path.write_bytes(content)
    await home.hass.config_entries.async_setup(home.entry.entry_id)
    await home.wait_until_idle()


async def test_history_survives_reload(home, archive_path):
    await home.reload()
    assert home.get_room().data.forecast is not None
    await home.feed_readings({"sensor.co2": [730]})
    assert await get_co2_history(home) == [700, 710, 720, 730]


@pytest.mark.parametrize("pause_seconds", [1, 60, 280])
async def test_advice_is_available_at_once_after_repeated_restarts(home, pause_seconds):
    await home.advance_time(0, 10)
    home.set_state("sensor.co2", 1500)
    await home.add_room()

    for _ in range(3):
        await home.hass.config_entries.async_unload(home.entry.entry_id)
        await home.advance_time(0, pause_seconds)
        await home.hass.config_entries.async_setup(home.entry.entry_id)
        await home.wait_until_idle()
        assert home.get_state("sensor.study_advice") == "open_window"


async def test_forecast_is_available_when_source_returns_after_restart(home):
    await home.advance_time(0, 10)
    home.set_state("sensor.co2", 700)
    await home.add_room()
    home.set_state("sensor.co2", "unavailable")
    await home.reload()

    home.set_state("sensor.co2", 710)
    await home.wait_until_idle()

    assert home.get_room().data.forecast is not None


async def test_shutdown_saves_archive(home, archive_path):
    await home.feed_readings({"sensor.co2": [730]})
    await home.hass.async_stop(force=True)
    assert archive.unpack_archive(archive_path.read_bytes())[1]["room"]["history"]["values"]["co2"][-1] == 730


async def test_stopped_room_does_not_overwrite_a_later_archive(home, archive_path):
    stopped_room = home.get_room()
    await home.reload()
    await home.feed_readings({"sensor.co2": [730]})
    await home.get_room().async_save()
    expected = archive_path.read_bytes()

    await stopped_room.async_save()
    assert archive_path.read_bytes() == expected


async def test_archive_is_written_four_times_a_day(home, archive_path):
    with patch("custom_components.unstuffy.storage.write_utf8_file_atomic") as write:
        for _ in range(24):
            await home.advance_time(60)
    assert write.call_count == 4


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:200] + bytes(byte ^ 0xFF for byte in content[200:260]) + content[260:],
    ],
    ids=["empty", "truncated", "flipped"],
)
async def test_damaged_archive_is_quarantined(home, archive_path, damage):
    damaged = damage(archive_path.read_bytes())
    await restart_with_archive(home, archive_path, damaged)

    (quarantined,) = archive_path.parent.glob("*.damaged-*")
    assert quarantined.read_bytes() == damaged
    assert quarantined.name in home.get_issue("store_damaged").translation_placeholders["items"]
    assert home.get_room().data.forecast is not None


@pytest.mark.parametrize("data", [{"room": {}}, {"room": {"history": {"renamed": 1}}, "persistent_data": {}}])
async def test_schema_mismatch_leaves_file_unchanged(home, archive_path, data):
    content = archive.pack_archive(data)
    await restart_with_archive(home, archive_path, content)
    await home.reload()

    assert list(archive_path.parent.iterdir()) == [archive_path]
    assert archive_path.read_bytes() == content
    assert home.get_issue("store_mismatch")
    assert home.get_room().data.forecast is not None


@pytest.mark.parametrize("method_name", ["__init__", "restore_state"])
@pytest.mark.parametrize("error", [AttributeError, MemoryError])
async def test_engine_error_does_not_quarantine_a_valid_archive(home, archive_path, method_name, error):
    with patch.object(Room, method_name, side_effect=error):
        await home.reload()
    assert list(archive_path.parent.iterdir()) == [archive_path]

    await home.reload()
    assert await get_co2_history(home) == [700, 710, 720]


async def test_newer_archive_is_left_unchanged(home, archive_path):
    with patch.object(archive, "FORMAT_VERSION", archive.FORMAT_VERSION + 1):
        newer = archive.pack_archive({"unheard of": True})
    await restart_with_archive(home, archive_path, newer)
    await home.reload()

    assert archive_path.read_bytes() == newer
    assert home.get_issue("store_newer")
    assert home.get_room().data.forecast is not None


async def test_unreadable_archive_is_left_unchanged(home, archive_path):
    before = archive_path.read_bytes()
    with patch.object(Path, "read_bytes", side_effect=PermissionError(errno.EACCES, "Permission denied")):
        await restart_with_archive(home, archive_path, before)
    await home.get_room().async_save()

    assert archive_path.read_bytes() == before
    assert "Permission denied" in home.get_issue("store_unreadable").translation_placeholders["items"]


async def test_full_disk_preserves_last_archive(home, archive_path):
    before = archive_path.read_bytes()
    await home.feed_readings({"sensor.co2": [730]})
    with patch("atomicwrites._proper_fsync", side_effect=OSError(errno.ENOSPC, "No space left on device")):
        await home.get_room().async_save()
    assert list(archive_path.parent.iterdir()) == [archive_path]
    assert archive_path.read_bytes() == before
    assert "No space" in home.get_issue("store_unwritable").translation_placeholders["items"]

    await home.advance_time(6 * 60)
    assert home.get_issue("store_unwritable") is None
    assert archive_path.read_bytes() != before


KILLED_WRITER = """
import os, signal, sys, types
import atomicwrites
from custom_components.unstuffy.storage import ArchiveFile

def die_halfway(descriptor):
    os.ftruncate(descriptor, os.fstat(descriptor).st_size // 2)
    os.kill(os.getpid(), signal.SIGKILL)

atomicwrites._proper_fsync = die_halfway
config = types.SimpleNamespace(path=lambda *parts: sys.argv[1])
ArchiveFile(types.SimpleNamespace(config=config), "").write({"half": "written"})
"""


async def test_kill_during_write_preserves_last_archive(home, archive_path):
    assert await home.hass.config_entries.async_unload(home.entry.entry_id)
    writer = await asyncio.create_subprocess_exec(sys.executable, "-c", KILLED_WRITER, archive_path, cwd=ROOT)
    assert await writer.wait() == -signal.SIGKILL

    assert await home.hass.config_entries.async_setup(home.entry.entry_id)
    await home.wait_until_idle()

    assert await get_co2_history(home) == [700, 710, 720]
    assert home.get_issue("store_damaged") is None


async def test_clock_jump_of_years(home, archive_path):
    await home.advance_time(10 * 365 * 24 * 60)
    await home.feed_readings({"sensor.co2": [730]})
    assert home.get_room().data.measured.means == {"co2": 730}


async def test_temporarily_wrong_clock_loses_no_history(home, archive_path):
    home.freezer.move_to(START - timedelta(days=400))
    await home.reload()
    assert home.get_room().data is None
    assert home.get_issue("clock_behind_rooms")

    home.freezer.move_to(START + timedelta(minutes=12))
    await home.feed_readings({"sensor.co2": [730]})
    assert await get_co2_history(home) == [700, 710, 720, 730]
    assert home.get_issue("clock_behind_rooms") is None


@pytest.mark.parametrize("days", [3, 400])
async def test_fix_flow_rewinds_after_clock_was_ahead(home, archive_path, days):
    await home.advance_time(days * 24 * 60)
    await home.feed_readings({"sensor.co2": [900]})
    home.freezer.move_to(START + timedelta(minutes=12))
    home.set_state("sensor.co2", 730)
    await home.reload()

    await home.run_fix_flow("clock_behind_rooms", {})
    await home.feed_readings({"sensor.co2": [730]})
    assert await get_co2_history(home) == [700, 710, 720, 730]
    assert home.get_room().data.forecast is not None


@pytest.mark.parametrize("change", ["2031-03-30 01:00Z", "2031-10-26 01:00Z"])
async def test_dst_change_keeps_every_step(home, change):
    await home.hass.config.async_set_time_zone("Europe/Berlin")
    home.freezer.move_to(datetime.fromisoformat(change) - timedelta(minutes=70))
    home.set_state("sensor.co2", 600)
    room = await home.add_room()
    await home.feed_readings({"sensor.co2": range(610, 900, 10)})
    await home.reload()

    assert await get_co2_history(home) == list(range(600, 900, 10))
    assert room.data.forecast.median[0] == pytest.approx(900, abs=20)


async def test_flapping_source_logs_no_error(home, archive_path, caplog):
    for value in range(200):
        home.set_state("sensor.co2", "unavailable" if value % 2 else 730)
        await home.advance_time(0, 3)
    home.set_state("sensor.co2", 730)
    await home.advance_time()
    assert home.get_room().data.measured.means == {"co2": 730}
    assert "ERROR" not in caplog.text


async def test_failing_room_does_not_affect_others(home, archive_path, caplog):
    hall = await home.add_room("Hall")
    engine = await home.get_room().async_run(lambda room: room)
    with patch.object(engine, "step", side_effect=ArithmeticError):
        await home.feed_readings({"sensor.co2": [730, 740]})
    assert home.get_room().data is None
    assert hall.data.measured.means == {"co2": 740}
    assert home.get_issue("room_failed").translation_placeholders["items"] == "- Study"
    assert caplog.text.count("Study failed") == 1

    await home.feed_readings({"sensor.co2": [750]})
    assert home.get_room().data.measured.means == {"co2": 750}
    assert home.get_issue("room_failed") is None


async def test_start_failure_is_reported_and_isolated(home, archive_path, caplog):
    broken = ConfigSubentry(
        data={"type": "cave", "sources": {}}, subentry_type="room", title="Cave", unique_id=None
    )
    home.hass.config_entries.async_add_subentry(home.entry, broken)
    await home.reload()

    assert home.get_room().data is not None
    assert home.get_issue("start_failed").translation_placeholders["items"] == "- Cave"
    assert "Cave could not start" in caplog.text


async def test_remove_room_during_executor_job(home, archive_path, caplog):
    room, fitting, finish = home.get_room(), threading.Event(), threading.Event()
    fit = asyncio.create_task(room.async_run(lambda _: (fitting.set(), finish.wait())))
    await home.hass.async_add_executor_job(fitting.wait)

    home.hass.config_entries.async_remove_subentry(home.entry, room.id)
    await asyncio.sleep(0)
    finish.set()
    await fit
    await home.wait_until_idle()

    assert not home.entry.runtime_data.rooms
    assert not list(archive_path.parent.iterdir())
    assert not [state for state in home.hass.states.async_all() if "study" in state.entity_id]
    assert "ERROR" not in caplog.text


async def test_reload_during_rescale_applies_the_correction_once(home, archive_path):
    started, finish = threading.Event(), threading.Event()

    def rescale_slowly(room, quantity, slope, intercept, since):
        started.set()
        finish.wait()
        room.history.rescale(quantity, slope, intercept, since)

    with patch("custom_components.unstuffy.engine.pipeline.room.Room.rescale", rescale_slowly):
        home.get_room().async_update_config(corrections={"sensor.co2": {"slope": 1.0, "intercept": 100.0}})
        await home.hass.async_add_executor_job(started.wait)
        reload_task = asyncio.create_task(home.reload())
        for _ in range(10):
            await asyncio.sleep(0)
        finish.set()
        await reload_task

    assert await get_co2_history(home) == [800, 810, 820]


async def test_remove_building_deletes_files(home, archive_path):
    await home.hass.config_entries.async_remove(home.entry.entry_id)
    assert not archive_path.exists()


async def test_room_removed_during_restart_leaves_no_file(home, archive_path):
    room = home.get_room()
    room.async_update_config(type="bedroom")
    home.hass.config_entries.async_remove_subentry(home.entry, room.id)
    await home.wait_until_idle()
    assert not archive_path.exists()


async def test_reloads_leak_no_resources(home, archive_path):
    def count_resources():
        listeners = home.hass.bus.async_listeners()
        listeners.pop(EVENT_HOMEASSISTANT_FINAL_WRITE, None)
        signals = sum(map(len, home.hass.data["dispatcher"].values()))
        return listeners, signals, len(asyncio.all_tasks()), len(home.hass.states.async_all())

    await home.reload()
    before = count_resources()
    for _ in range(100):
        await home.reload()
    assert count_resources() == before
    assert await get_co2_history(home) == [700, 710, 720]


async def test_diagnostics_omit_personal_data(home):
    home.set_state("sensor.annas_co2", 700)
    await home.add_room("Anna's room", {"co2": ["sensor.annas_co2"]}, area="annas_room")
    diagnostics = await async_get_config_entry_diagnostics(home.hass, home.entry)

    assert diagnostics["rooms"][0]["state"]["readings"] == {"co2": 700}
    assert "anna" not in json.dumps(diagnostics).lower()
    assert str(home.hass.config.latitude) not in json.dumps(diagnostics)
