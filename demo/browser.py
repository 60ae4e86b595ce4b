"""Opens Home Assistant's frontend in a headless Chromium."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

from .client import TIMEOUT_SECONDS, ApiClient

CHROMIUM_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
# The frontend reads its token from local storage. These fields keep it from refreshing the token.
TOKEN_EXPIRY_FIELDS = {"expires": 1e15, "expires_in": 1e9, "refresh_token": ""}


@contextmanager
def launch_chromium() -> Iterator[Browser]:
    """Launch the executable in the CHROMIUM environment variable, or else an installed Chromium."""
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    if path is None:
        raise FileNotFoundError("Install Chromium or Chrome, or set CHROMIUM to its path")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as browser:
        yield browser


@contextmanager
def open_authenticated_page(browser: Browser, user: ApiClient, **options: Any) -> Iterator[Page]:
    """Open a blank page that is logged in as `user`. `options` are passed to the Playwright context."""
    tokens = {
        "access_token": user.token,
        "hassUrl": user.url,
        "clientId": f"{user.url}/",
    } | TOKEN_EXPIRY_FIELDS
    origin = {"origin": user.url, "localStorage": [{"name": "hassTokens", "value": json.dumps(tokens)}]}
    state: Any = {"origins": [origin]}
    # The frontend reloads the page when its service worker activates.
    with browser.new_context(
        base_url=user.url, storage_state=state, service_workers="block", **options
    ) as context:
        context.set_default_timeout(TIMEOUT_SECONDS * 1000)
        yield context.new_page()
