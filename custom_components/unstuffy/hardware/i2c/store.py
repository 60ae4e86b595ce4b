"""Stores the states of a bus's chips."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from homeassistant.core import HomeAssistant
from homeassistant.helpers.storage import Store

from ...const import DOMAIN, LOGGER
from ...engine.core.schema import Schema
from ...engine.pipeline.archive import unpack_archive
from ...storage import ArchiveFile
from .drivers.chip import ChipState

STORAGE_VERSION = 1


@dataclass(frozen=True)
class StoredBus(Schema):
    """The chips' states by model."""

    chips: dict[str, ChipState]


class BusStore(Store[dict[str, Any]]):
    """The file of one bus."""

    def __init__(self, hass: HomeAssistant, subentry_id: str) -> None:
        super().__init__(hass, STORAGE_VERSION, f"{DOMAIN}.i2c.{subentry_id}", atomic_writes=True)
        self._archive_path = ArchiveFile(hass, subentry_id).path
        self._saved_states: dict[str, ChipState] = {}

    async def async_load_states(self) -> dict[str, ChipState]:
        """Load the file, or else the archive of release 0.1.0. An unusable file is left unchanged."""
        try:
            if data := await self.async_load():
                self._saved_states = StoredBus.decode(data).chips
                return self._saved_states
        except Exception as error:
            LOGGER.warning("%s is left unchanged and unused: %r", self.key, error)
            self.make_read_only()
            return {}
        try:
            return await self.hass.async_add_executor_job(_migrate_archive, self._archive_path)
        # A corrupt zip file raises errors of many types.
        except Exception as error:
            LOGGER.warning("%s is left unchanged and unused: %r", self._archive_path.name, error)
            return {}

    async def async_save_states(self, states: dict[str, ChipState]) -> None:
        """Write `states` if they differ from the saved ones."""
        if states != self._saved_states:
            self._saved_states = states
            await self.async_save(StoredBus(states).to_dict())


def _migrate_archive(path: Path) -> dict[str, ChipState]:
    archive = unpack_archive(path.read_bytes())[1] if path.exists() else {}
    chips = {}
    for model, data in archive.items():
        state = {"self_calibration": data.get("self_calibration"), "fan_cleaned_at": data.get("cleaned_at")}
        if "baseline" in data:
            eco2, tvoc = data["baseline"]
            state["baseline"] = {
                "serial": data["serial"],
                "eco2": eco2,
                "tvoc": tvoc,
                "saved_at": data["saved_at"],
            }
        chips[model] = ChipState.decode(state)
    return chips
