import logging

import pytest

import custom_components  # noqa: F401
from tests.home_assistant.helpers import START, Home

# Home Assistant's plugin logs every query, and the recorder's thread does so past pytest's capture.
logging.getLogger("sqlalchemy.engine").setLevel(logging.WARNING)


@pytest.fixture
def with_recorder(recorder_mock):
    """Enable the recorder. It must be the first fixture of a test."""


@pytest.fixture
async def home(freezer, hass, enable_custom_integrations, tmp_path):
    """A Home Assistant in UTC whose clock is frozen at `START`."""
    freezer.move_to(START)
    hass.config.config_dir = str(tmp_path)
    await hass.config.async_set_time_zone("UTC")
    return Home(hass, freezer)
