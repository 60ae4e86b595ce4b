"""Loads and saves a room's archive, and reports failures as repair issues.

The archive holds numpy arrays, so it is a file of its own instead of a JSON `Store`.
"""

import copy
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path

from homeassistant.core import HomeAssistant
from homeassistant.helpers.storage import STORAGE_DIR
from homeassistant.util import dt as dt_util
from homeassistant.util.file import WriteError, write_utf8_file_atomic

from .const import DOMAIN, LOGGER
from .engine.core.room_config import RoomConfig
from .engine.core.schema import SchemaError
from .engine.core.types import SerializedState
from .engine.pipeline.archive import NewerFormatError, pack_archive, unpack_archive
from .engine.pipeline.migrations import migrate_room_archive
from .engine.pipeline.room import Room, StoredRoom
from .engine.timeseries.frame import STEP_SECONDS
from .engine.timeseries.history import HISTORY_STEPS
from .engine_runner import EngineRunner

# After a crash, the recorder supplies the readings since the last save.
SAVE_INTERVAL_SECONDS = 6 * 3600


class DamagedArchiveError(Exception):
    """The file's bytes are not a readable archive."""


class ArchiveFile:
    """The archive of one subentry. Methods without `async_` block."""

    def __init__(self, hass: HomeAssistant, subentry_id: str) -> None:
        self._hass = hass
        self.path = Path(hass.config.path(STORAGE_DIR, DOMAIN, f"{subentry_id}.npz"))
        # A copy from before the last gap longer than the history, which may have been a clock jump.
        self.backup_path = self.path.with_suffix(".before-gap")

    def write(self, data: SerializedState) -> None:
        """Replace the file atomically."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_utf8_file_atomic(str(self.path), pack_archive(data), private=True, mode="wb")

    def quarantine(self) -> None:
        """Rename a damaged file, so that it is preserved but not read again."""
        self.path.rename(self.path.with_suffix(f".damaged-{dt_util.utcnow():%Y%m%dT%H%M%S}"))

    def list_quarantined(self) -> list[str]:
        """Return the names of the quarantined files."""
        return sorted(path.name for path in self.path.parent.glob(f"{self.path.stem}.damaged-*"))

    async def async_remove(self) -> None:
        """Delete the archive and all other files of the subentry."""

        def remove_files() -> None:
            for path in self.path.parent.glob(f"{self.path.stem}.*"):
                path.unlink()

        await self._hass.async_add_executor_job(remove_files)


class RoomStorage:
    """Persists a room's engine state and persistent data. A file that fails to load is not overwritten."""

    def __init__(
        self,
        hass: HomeAssistant,
        room_id: str,
        config: RoomConfig,
        update_issue: Callable[[str, str | None], None],
    ) -> None:
        self._hass = hass
        self._config = config
        self._update_issue = update_issue
        self._file = ArchiveFile(hass, room_id)
        # Each room has its own phase, so that rooms do not all write at once.
        self._phase_seconds = zlib.crc32(room_id.encode())
        self._is_writable = False
        self._saved_history_end: float | None = None
        self._saved_interval_index = self._get_interval_index()

    @property
    def is_save_due(self) -> bool:
        """Whether a save interval has begun since the last save."""
        return self._get_interval_index() != self._saved_interval_index

    async def async_load(self) -> tuple[Room, SerializedState]:
        """Return the engine's room and the persistent data. Both are empty if the file cannot be used."""
        run, name = self._hass.async_add_executor_job, self._file.path.name
        loaded = None
        try:
            loaded = await run(self._read, self._file.path)
        except NewerFormatError:
            self._update_issue("store_newer", name)
        except SchemaError as error:
            LOGGER.error("%s is left unchanged and unused: %s", name, error)
            self._update_issue("store_mismatch", name)
        except OSError as error:
            self._update_issue("store_unreadable", f"{name} ({error.strerror})")
        except DamagedArchiveError as error:
            LOGGER.warning("%s is damaged: %s", name, error)
            await run(self._file.quarantine)
            loaded = await run(Room, self._config), {}
        if loaded is None:
            return await run(Room, self._config), {}
        self._update_issue("store_damaged", ", ".join(await run(self._file.list_quarantined)) or None)
        self._is_writable, self._saved_history_end = True, loaded[0].history.end
        return loaded

    async def async_load_backup(self, timestamp: float) -> Room | None:
        """Return the room as saved before its last long gap, unless that history ends after `timestamp`."""
        room, _ = await self._hass.async_add_executor_job(self._read, self._file.backup_path)
        return room if room.history.end is not None and room.history.end <= timestamp else None

    async def async_save(self, runner: EngineRunner, persistent_data: SerializedState) -> None:
        """Write the file now."""
        self._saved_interval_index = self._get_interval_index()
        if not self._is_writable:
            return
        snapshot = copy.deepcopy(persistent_data)
        try:
            await runner.async_run(lambda room: self._write(room, snapshot))
        except (OSError, WriteError) as error:
            self._update_issue("store_unwritable", str(error))
        else:
            self._update_issue("store_unwritable", None)

    def close(self) -> None:
        """Ignore later saves, since the file may now be deleted or belong to the restarted room."""
        self._is_writable = False

    def _get_interval_index(self) -> int:
        return int(dt_util.utcnow().timestamp() + self._phase_seconds) // SAVE_INTERVAL_SECONDS

    def _write(self, room: Room, persistent_data: SerializedState) -> None:
        end, saved_end = room.history.end, self._saved_history_end
        if end and saved_end and end - saved_end > HISTORY_STEPS * STEP_SECONDS:
            shutil.copy(self._file.path, self._file.backup_path)
        self._file.write({"room": room.export_state().to_dict(), "persistent_data": persistent_data})
        self._saved_history_end = end

    def _read(self, path: Path) -> tuple[Room, SerializedState]:
        room = Room(self._config)
        if not path.exists():
            return room, {}
        content = path.read_bytes()
        try:
            version, data = unpack_archive(content)
        except MemoryError, NewerFormatError:
            raise
        # A corrupt zip file raises errors of many types.
        except Exception as error:
            raise DamagedArchiveError(repr(error)) from error
        try:
            data = migrate_room_archive(version, data)
            room.restore_state(StoredRoom.decode(data["room"]))
            return room, data["persistent_data"]
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise SchemaError(f"The data does not match format version {version}: {error!r}") from error
