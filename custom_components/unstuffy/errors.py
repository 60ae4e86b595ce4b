"""Translated Home Assistant errors."""

from collections.abc import Iterator
from contextlib import contextmanager

from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError

from .const import DOMAIN
from .engine.core.errors import UnstuffyError


def create_validation_error(key: str, **placeholders: object) -> ServiceValidationError:
    """Create the error for invalid input whose text is under `exceptions.<key>` in the translations."""
    return ServiceValidationError(
        translation_domain=DOMAIN,
        translation_key=key,
        translation_placeholders={name: str(value) for name, value in placeholders.items()},
    )


@contextmanager
def translate_errors(hass: HomeAssistant) -> Iterator[None]:
    """Convert engine errors and file errors to Home Assistant errors."""
    try:
        yield
    except UnstuffyError as error:
        reason = error.message.translate(hass.config.language)
        raise create_validation_error("refused", reason=reason) from error
    except (FileNotFoundError, IsADirectoryError) as error:
        raise create_validation_error("no_file", path=error.filename) from error
    except OSError as error:
        raise HomeAssistantError(
            translation_domain=DOMAIN,
            translation_key="file_error",
            translation_placeholders={"reason": str(error)},
        ) from error
