"""Resolves and writes the files that users name in actions and options."""

from collections.abc import Callable
from pathlib import Path

from homeassistant.core import HomeAssistant

from .const import DOMAIN
from .engine.io.atomic_write import write_atomically
from .errors import create_validation_error


async def async_resolve_path(hass: HomeAssistant, name: str) -> Path:
    """Resolve `name` against `<config>/unstuffy`. The result must be there or in an allowed directory."""

    def resolve_path() -> Path:
        default_directory = Path(hass.config.path(DOMAIN)).resolve()
        path = (default_directory / name).resolve()
        if not path.is_relative_to(default_directory) and not hass.config.is_allowed_path(str(path)):
            raise create_validation_error("path_not_allowed", path=name)
        default_directory.mkdir(exist_ok=True)
        return path

    if "\0" in name:
        raise create_validation_error("path_not_allowed", path=repr(name))
    return await hass.async_add_executor_job(resolve_path)


async def async_write_file(
    hass: HomeAssistant, name: str, suffix: str, write_content: Callable[[Path], object], overwrite: bool
) -> Path:
    """Write the file `name` atomically and return its path. `write_content` gets a temporary path."""
    path = await async_resolve_path(hass, name)
    if path.suffix.lower() != suffix:
        raise create_validation_error("file_suffix", path=name, suffix=suffix)

    def write_file() -> None:
        if path.exists() and not overwrite:
            raise create_validation_error("file_exists", path=name)
        with write_atomically(path) as temporary_path:
            write_content(temporary_path)

    await hass.async_add_executor_job(write_file)
    return path
