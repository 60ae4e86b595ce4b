"""Fixtures for a real Home Assistant and a real browser.

Run these tests with `scripts/test --all`, or some with `scripts/test --e2e tests/e2e/test_room.py`.
"""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from demo.browser import launch_chromium, open_authenticated_page
from demo.client import TIMEOUT_SECONDS
from demo.server import HomeAssistantServer

expect.set_options(timeout=TIMEOUT_SECONDS * 1000)


@pytest.fixture(scope="module")
def home_options():
    """Override this in a module to pass `yaml` or `core` to its Home Assistant."""
    return {}


@pytest.fixture(scope="module")
def new_home(tmp_path_factory, home_options):
    """A Home Assistant that has not been started. Override this to install more into it."""
    return HomeAssistantServer(tmp_path_factory.mktemp("config"), skipping_clock=True, **home_options)


@pytest.fixture(scope="module")
def starts_at():
    """A Tuesday morning, just after a frame boundary. Results depend on the day, the hour and the second."""
    today = datetime.now(UTC).replace(hour=10, minute=0, second=2, microsecond=0)
    return today + timedelta(days=8 - today.weekday())


@pytest.fixture(scope="module")
def home(new_home, starts_at):
    """A running Home Assistant, shared by a module's tests. It must log no warning about Unstuffy."""
    new_home.skip_time(seconds=(starts_at - new_home.now()).total_seconds())
    with new_home:
        yield new_home
    assert not new_home.get_log_warnings(), "".join(new_home.get_log_warnings())


@pytest.fixture(scope="module")
def browser():
    with launch_chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, home):
    """A blank page that is logged in as the owner: `page.goto("/config")`."""
    with open_authenticated_page(browser, home) as page:
        yield page
