"""An integration with a fan and a window whose levels are in files, so that they outlive Home Assistant."""

from pathlib import Path

from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.entity import Entity


class FileDevice(Entity):
    """Appends each new level to `<name>.levels`. Commands fail while `<name>.jammed` exists."""

    _attr_should_poll = False

    def __init__(self, hass, name):
        self._attr_name = self._attr_unique_id = name
        self._path = Path(hass.config.path(f"{name}.levels"))
        self.level = int(self._path.read_text().split()[-1])

    def set_level(self, level):
        if self._path.with_suffix(".jammed").exists():
            raise HomeAssistantError("The motor does not respond")
        with self._path.open("a") as file:
            file.write(f" {level}")
        self.level = level
        self.schedule_update_ha_state()
