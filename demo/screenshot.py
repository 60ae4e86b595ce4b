"""Generates the screenshots in docs/images from the demo."""

import io
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import Locator, Page

from .browser import launch_chromium, open_authenticated_page
from .building import create_simulated_server, set_up_building
from .dashboard import add_dashboard
from .server import REPOSITORY

IMAGE_DIRECTORY = REPOSITORY / "docs/images"
SCALE = 2
GAP = 16 * SCALE
CORNER_RADIUS = 12 * SCALE
PHONE_WIDTH = 400
# The local hour in the screenshots, independent of when they are taken.
LOCAL_HOUR = 10
# Time for a card to resize and redraw its chart.
REDRAW_DELAY_MS = 1000


def get_morning_time_zone() -> str:
    """Return a time zone in which the current hour is `LOCAL_HOUR`."""
    # Etc/GMT zones have an inverted sign, and range from -14 to +12.
    return f"Etc/GMT{(datetime.now(UTC).hour - LOCAL_HOUR + 12) % 24 - 12:+d}"


def _create_corner_mask(width: int, height: int, oversampling: int = 4) -> Image.Image:
    """Return an antialiased alpha mask with a card's rounded corners."""
    mask = Image.new("L", (width * oversampling, height * oversampling))
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, *mask.size), CORNER_RADIUS * oversampling, fill="white")
    return mask.reduce(oversampling)


def _capture_card(card: Locator) -> Image.Image:
    card.page.mouse.move(0, 0)
    card.page.wait_for_timeout(REDRAW_DELAY_MS)
    image = Image.open(io.BytesIO(card.screenshot())).convert("RGBA")
    image.putalpha(_create_corner_mask(*image.size))
    return image


def _save_side_by_side(name: str, *images: Image.Image) -> None:
    width = sum(image.width + GAP for image in images) - GAP
    canvas = Image.new("RGBA", (width, max(image.height for image in images)))
    left = 0
    for image in images:
        canvas.paste(image, (left, 0))
        left += image.width + GAP
    canvas.save(IMAGE_DIRECTORY / name, optimize=True)


def _capture_cards(page: Page, path: str) -> None:
    page.goto(path)
    office, classroom = (
        page.locator("unstuffy-room-card").filter(has=page.get_by_role("heading", name=name))
        for name in ("Office", "Classroom")
    )
    office.get_by_role("button", name="Apply").wait_for()
    light = _capture_card(office)
    _save_side_by_side("building-card.png", _capture_card(page.locator("unstuffy-building-card")))
    office.get_by_title("Compare the options").click()
    options = _capture_card(office)
    classroom.get_by_role("button", name="What the room has learned").click()
    _save_side_by_side("room-card-views.png", options, _capture_card(classroom))
    classroom.get_by_role("button", name="What the room has learned").click()
    page.emulate_media(color_scheme="dark")
    _save_side_by_side("room-card.png", light, _capture_card(classroom))


def main() -> None:
    """Start the demo, and capture its cards at a phone's width."""
    IMAGE_DIRECTORY.mkdir(exist_ok=True)
    zone = get_morning_time_zone()
    with (
        tempfile.TemporaryDirectory() as config_directory,
        create_simulated_server(Path(config_directory), core={"time_zone": zone}) as home,
        launch_chromium() as browser,
    ):
        path = add_dashboard(home, set_up_building(home))
        viewport = {"width": PHONE_WIDTH, "height": 3000}
        with open_authenticated_page(
            browser, home, viewport=viewport, device_scale_factor=SCALE, timezone_id=zone, locale="en-GB"
        ) as page:
            _capture_cards(page, path)


if __name__ == "__main__":
    main()
