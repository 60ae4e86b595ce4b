"""The cards in a real Home Assistant, driven through the browser."""

import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from demo.browser import open_authenticated_page
from demo.building import OFFICE, add_building, add_devices, create_simulated_server, wait_for_room
from demo.client import ApiClient, wait_until
from demo.screenshot import get_morning_time_zone

MARKUP = "<img src=x onerror=alert(1)>"
EDIT_MODE_PATH = "/0?edit=1"
DESKTOP_VIEWPORT = {"width": 1200, "height": 1000}
PROFILE = {"language": "en", "number_format": "language", "time_format": "language", "time_zone": "server"}

# Some Playwright calls have no timeout if the page hangs.
pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module")
def new_home(tmp_path_factory):
    """The time zone is chosen to avoid the quiet hours, which limit the fan speed."""
    config_directory = tmp_path_factory.mktemp("config")
    return create_simulated_server(
        config_directory, skipping_clock=True, core={"time_zone": get_morning_time_zone()}
    )


@pytest.fixture(scope="module")
def starts_at():
    """The real time, because the browser's clock is not adjusted."""
    return datetime.now(UTC)


@pytest.fixture(scope="module")
def shared_page(browser, home):
    """A page for all tests, as the frontend loads slowly, and a list of the errors that the cards cause."""
    errors = []

    def record_error(text):
        if "unstuffy-cards" in text:
            errors.append(text)

    with open_authenticated_page(browser, home, reduced_motion="reduce") as page:
        page.on(
            "console",
            lambda log: log.type in ("error", "warning") and record_error(f"{log.text} {log.location}"),
        )
        page.on("pageerror", lambda error: record_error(str(error.stack)))
        page.on("dialog", lambda dialog: (errors.append(dialog.message), dialog.dismiss()))
        page.set_viewport_size(DESKTOP_VIEWPORT)
        yield page, errors


@pytest.fixture
def page(shared_page):
    page, errors = shared_page
    page.set_viewport_size(DESKTOP_VIEWPORT)
    yield page
    page.goto("about:blank")
    new_errors, errors[:] = list(errors), []
    assert not new_errors


@pytest.fixture(scope="module")
def building(home):
    add_devices(home, days=1)
    # Set before the clock skips: core's history graph hangs if all states are in the browser's future.
    home.set_state("sensor.bare_co2", 2390, unit_of_measurement="ppm")
    return add_building(home)


@pytest.fixture(scope="module")
def office(home, building, shared_page):
    """The device of a room that was added through the dialogs, and may switch its fan."""
    page, _ = shared_page
    page.goto("/config/integrations/integration/unstuffy")
    page.get_by_role("button", name="Add room").first.click()
    dialog = page.locator("dialog-data-entry-flow")
    next_button = dialog.get_by_role("button", name=re.compile("^(Next|Submit)$"))
    dialog.get_by_role("button", name="Area").click()
    dialog.locator("ha-picker-combo-box").get_by_text("Office", exact=True).click()
    expect(dialog.get_by_role("button", name="Area Office")).to_be_visible()
    next_button.click()
    expect(dialog.get_by_role("button", name=re.compile("^CO₂.*Simulated office"))).to_be_visible()
    next_button.click()
    dialog.get_by_role("radio", name="Brings outdoor air").click()
    dialog.get_by_role("spinbutton", name="Heat recovery").fill("75")
    next_button.click()
    [room_id] = wait_until(lambda: home.get_subentries(building), "the room")
    wait_for_room(home, room_id)
    home.reconfigure_subentry(building, "room", room_id, {"next_step_id": "control"}, {"fans": True})
    wait_until(lambda: "automatic" in wait_for_room(home, room_id), "the opt-in")
    return home.get_entities(config_subentry_id=room_id)[0]["device_id"]


@pytest.fixture(scope="module")
def minimal_room(home, building, office):
    """The device of a stuffy room with only a CO₂ sensor, and HTML markup as its name."""
    sources = {"co2": ["sensor.bare_co2"], "more": {}}
    home.set_state("sensor.bare_co2", 2400, unit_of_measurement="ppm")
    room_id = home.add_subentry(building, "room", {"name": MARKUP, "type": "office"}, sources)
    wait_for_room(home, room_id)
    return home.get_entities(config_subentry_id=room_id)[0]["device_id"]


@pytest.fixture(scope="module")
def open_dashboard(home, shared_page):
    """Save a dashboard with `cards`, or with the complete `config`, and open it."""
    page, _ = shared_page
    home.send_command("lovelace/dashboards/create", url_path="my-wall", title="Wall")

    def open_dashboard(*cards, path="", **config):
        view = {"type": "sections", "sections": [{"type": "grid", "cards": list(cards)}]}
        home.send_command("lovelace/config/save", url_path="my-wall", config=config or {"views": [view]})
        page.goto(f"/my-wall{path}")

    return open_dashboard


def build_room_card(device, **options):
    return {"type": "custom:unstuffy-room-card", "device": device, **options}


def test_cards_can_be_added_from_picker_and_edited(home, page, office, open_dashboard):
    open_dashboard(path=EDIT_MODE_PATH)
    for name, field in (("Unstuffy room", "Name"), ("Unstuffy building", "Title")):
        page.get_by_role("button", name="Add card").first.click()
        page.get_by_role("tab", name="By card").click()
        page.locator("hui-card-picker").get_by_role("textbox").fill(name)
        picker_entry = page.locator("hui-card-picker .card", has_text=name)
        expect(picker_entry.get_by_text("Office", exact=True)).to_be_visible()
        picker_entry.locator(".overlay").click()
        editor = page.locator("hui-dialog-edit-card")
        editor.get_by_role("textbox", name=field).fill(f"My {field}")
        expect(editor.get_by_role("heading", name=f"My {field}")).to_be_visible()
        editor.get_by_role("button", name="Save").click()
        expect(page.locator("hui-view").get_by_role("heading", name=f"My {field}")).to_be_visible()
        expect(editor.get_by_role("dialog")).to_be_hidden()
    room, rooms = home.send_command("lovelace/config", url_path="my-wall")["views"][0]["sections"][0]["cards"]
    assert room.items() >= build_room_card(office, name="My Name").items()
    assert rooms.items() >= {"type": "custom:unstuffy-building-card", "title": "My Title"}.items()


def test_applying_option_runs_fan_and_updates_chart(home, page, office, open_dashboard):
    open_dashboard(build_room_card(office))
    card = page.locator("unstuffy-room-card")
    expect(card.get_by_text("If you follow the advice")).to_be_visible()
    expect(card.get_by_text("If you do nothing")).to_be_visible()
    expect(card.get_by_text("Fan on")).to_be_hidden()
    before = get_measured_ppm(card)
    card.get_by_title("Compare the options").click()
    card.get_by_role("button", name=re.compile(r"All \d+ options")).click()
    option = card.locator("label", has_text="Run the fan at 100%")
    expect(option).to_contain_text("€")
    option.click()
    card.get_by_role("button", name="Apply").click()
    expect(card.get_by_role("alert")).to_contain_text("Applied")
    assert home.get_attributes(OFFICE.get_entity_id("fan", "fan"))["percentage"] == 100
    expect(card.get_by_text("Fan on")).to_be_visible()
    for _ in range(4):
        home.skip_time(minutes=5)
        home.call_action("homeassistant.update_entity", entity_id=OFFICE.get_entity_id("sensor", "co2"))
    home.skip_time(minutes=1)
    wait_until(lambda: get_measured_ppm(card) < 0.9 * before, "the curve to fall")


def get_measured_ppm(card):
    text = card.get_by_role("slider").get_attribute("aria-valuetext")
    return int(re.search(r"Measured: ([\d,]+)", text)[1].replace(",", ""))


def test_room_card_is_keyboard_accessible(page, minimal_room, open_dashboard):
    open_dashboard(build_room_card(minimal_room))
    card = page.locator("unstuffy-room-card")
    card.get_by_title("Compare the options").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("End")
    expect(card.get_by_role("slider")).to_have_attribute("aria-valuetext", re.compile(r"do nothing: \d"))
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    expect(card.get_by_role("radio").nth(1)).to_be_checked()
    expect(card.get_by_text("With this option")).to_be_visible()
    card.get_by_role("button", name="Snooze 1 h").press("Enter")
    expect(card.get_by_text("Reminders are snoozed until")).to_be_visible()
    card.get_by_title("Compare the options").press("Enter")
    card.get_by_role("button", name="I opened it").press("Enter")
    expect(card.get_by_text(re.compile("^Keep the window open"))).to_be_visible()


def create_read_only_user(home):
    login = {"username": "guest", "password": "guest"}
    user = home.send_command("config/auth/create", name="Guest", group_ids=["system-read-only"])["user"]
    home.send_command("config/auth_provider/homeassistant/create", user_id=user["id"], **login)
    client = {"client_id": f"{home.url}/"}
    start = client | {"handler": ["homeassistant", None], "redirect_uri": f"{home.url}/"}
    flow_id = home.post("/auth/login_flow", start)["flow_id"]
    code = home.post(f"/auth/login_flow/{flow_id}", client | login)["result"]
    grant = client | {"grant_type": "authorization_code", "code": code}
    return ApiClient(home.url, home.request("POST", "/auth/token", data=grant).json()["access_token"])


def test_read_only_user_sees_options_without_action_buttons(home, browser, page, office, open_dashboard):
    open_dashboard(build_room_card(office), build_room_card(office, view="learned"))
    with open_authenticated_page(browser, create_read_only_user(home)) as guest:
        guest.goto("/my-wall")
        guest.get_by_title("Compare the options").click()
        expect(guest.get_by_text("You may look at this room, but not control it.")).to_be_visible()
        guest.get_by_role("button", name="Everything closed").click()
        expect(guest.get_by_text("Only administrators can start and finish tests.")).to_be_visible()
        expect(guest.get_by_role("button", name=re.compile("Apply|Snooze|Start test"))).to_have_count(0)


def test_guided_test_shows_chart_and_error_on_early_finish(page, office, open_dashboard):
    open_dashboard(build_room_card(office))
    card = page.locator("unstuffy-room-card")
    card.get_by_role("button", name="What the room has learned").click()
    expect(card.get_by_text("All closed", exact=False).first).to_be_visible()
    card.get_by_role("button", name="Door open", exact=True).click()
    card.get_by_role("button", name="Start test").click()
    expect(card.get_by_role("heading", name="Test running: Door open")).to_be_visible()
    expect(card.get_by_role("slider")).to_be_visible()
    card.get_by_role("button", name="Finish").click()
    expect(card.get_by_role("alert")).not_to_be_empty()
    card.get_by_role("button", name="Cancel test").click()
    expect(card.get_by_role("heading", name="Guided tests")).to_be_visible()


def test_strategy_sorts_rooms_and_escapes_names(home, page, office, minimal_room, open_dashboard):
    open_dashboard(strategy={"type": "custom:unstuffy"})
    rows = page.locator("unstuffy-building-card").get_by_role("listitem")
    expect(rows).to_contain_text([MARKUP, "Office"])
    expect(page.locator("unstuffy-room-card").get_by_role("heading")).to_have_text([MARKUP, "Office"])
    rows.first.click()
    expect(page).to_have_url(f"{home.url}/my-wall/room-{minimal_room}")
    expect(page.get_by_role("heading", name="Air changes per hour")).to_be_visible()
    expect(page.locator("img[src=x], hui-error-card, hui-warning")).to_have_count(0)


def test_german_cards_do_not_overflow_at_320_px(home, page, office, open_dashboard):
    home.send_command("frontend/set_user_data", key="language", value=PROFILE | {"language": "de"})
    try:
        page.set_viewport_size({"width": 320, "height": 640})
        open_dashboard({"type": "custom:unstuffy-building-card"}, build_room_card(office, view="learned"))
        page.locator("unstuffy-building-card").get_by_role("button", name="Office").click()
        page.get_by_title("Optionen vergleichen").click()
        expect(page.get_by_text("1.000", exact=True)).to_be_visible()
        expect(page.get_by_text("Luftwechsel pro Stunde")).to_be_visible()
        cards = page.locator("unstuffy-building-card ha-card, unstuffy-room-card ha-card")
        assert cards.evaluate_all("cards => cards.map(card => card.scrollWidth - card.clientWidth)") == [
            0,
            0,
            0,
        ]
    finally:
        home.send_command("frontend/set_user_data", key="language", value=PROFILE)


def test_building_card_filters_200_rooms(page, office, open_dashboard):
    """The page duplicates one real room, because 200 rooms would take minutes to start."""
    open_dashboard({"type": "custom:unstuffy-building-card"})
    card = page.locator("unstuffy-building-card")
    expect(card.get_by_text("Office")).to_be_visible()
    card.evaluate("""card => {
        const real = card.hass.connection, connection = Object.create(real);
        const duplicate = ([room]) => Array.from({length: 200}, (_, n) => [n, {...room, name: `Room ${n}`}]);
        connection.subscribeMessage = (receive, ...rest) => real.subscribeMessage(
            rooms => receive(Object.fromEntries(duplicate(Object.values(rooms)))), ...rest);
        const copy = document.createElement(card.localName);
        copy.id = "copy";
        copy.setConfig({});
        copy.hass = {...card.hass, connection};
        card.replaceWith(copy);
    }""")
    # The dashboard attaches the original card again with its next state update.
    card = page.locator("unstuffy-building-card#copy")
    expect(card.get_by_role("listitem")).to_have_count(8)
    card.get_by_role("button", name="Show all 200 rooms").click()
    expect(card.get_by_role("listitem")).to_have_count(200)
    card.get_by_role("searchbox").fill("room 137")
    expect(card.get_by_role("listitem")).to_contain_text(["Room 137"])
    expect(card.get_by_role("listitem")).to_have_count(1)


def test_invalid_options_show_error_messages(page, office, open_dashboard):
    open_dashboard(
        build_room_card(office, hours=48),
        {"type": "custom:unstuffy-building-card", "sort": "name"},
        path=EDIT_MODE_PATH,
    )
    expect(page.get_by_text("“hours” must be a whole number from 1 to 24.")).to_be_visible()
    expect(page.get_by_text("“sort” must be one of: now, week.")).to_be_visible()


def test_second_building_gets_view_and_room_without_sensors_shows_empty_state(
    home, page, office, open_dashboard
):
    home.set_state("sensor.shed_temperature", 12, unit_of_measurement="°C")
    garden = home.add_entry("unstuffy", {"name": "The garden", "sources": {}})
    sources = {"temperature": ["sensor.shed_temperature"], "more": {}}
    home.add_subentry(garden, "room", {"name": "Shed"}, sources)
    open_dashboard(strategy={"type": "custom:unstuffy"})
    rooms = page.locator("unstuffy-building-card")
    expect(rooms).to_contain_text("Office")
    expect(rooms).not_to_contain_text("Shed")
    expect(page.get_by_text("Smoke day")).to_have_count(1)
    page.get_by_role("tab", name="The garden").click()
    expect(rooms).to_contain_text("Shed")
    expect(page.get_by_text("Nothing measures the air here")).to_be_visible()


def test_cards_survive_late_load_duplicate_load_and_restart(home, page, office, open_dashboard):
    pending_routes = []
    page.route("**/unstuffy-cards.js?v=*", lambda route: pending_routes.append(route), times=1)
    open_dashboard(build_room_card(office), build_room_card("gone"))
    expect(page.locator("hui-error-card")).to_have_count(2)
    pending_routes[0].continue_()
    expect(page.get_by_role("slider")).to_be_visible()
    expect(page.get_by_text("Room not available")).to_be_visible()
    page.evaluate("import('/unstuffy/unstuffy-cards.js?again').then(() => null)")
    assert page.evaluate("customCards.length") == 2
    home.stop()
    expect(page.get_by_text("Unstuffy is not answering")).to_have_count(2)
    home.start()
    expect(page.get_by_role("slider")).to_be_visible()


def test_humidity_sets_verdict_only_without_co2_sensor(home, page, building, open_dashboard):
    home.set_state("sensor.den_co2", 1700, unit_of_measurement="ppm")
    for name, percent, meter in (("den", 45, ["sensor.den_co2"]), ("cellar", 25, [])):
        home.set_state(f"sensor.{name}_humidity", percent, unit_of_measurement="%")
        sources = {"co2": meter, "humidity": [f"sensor.{name}_humidity"], "more": {}}
        wait_for_room(home, home.add_subentry(building, "room", {"name": name.title()}, sources))
    home.set_state("sensor.den_co2", "unavailable")
    home.skip_time(minutes=11)
    open_dashboard({"type": "custom:unstuffy-building-card"})
    rows = page.locator("unstuffy-building-card").get_by_role("listitem")
    expect(rows.filter(has_text="Cellar")).to_contain_text("Dry")
    expect(rows.filter(has_text="Den")).to_contain_text("CO₂ unknown")


def test_room_without_readings_shows_unknown_advice(home, page, building, open_dashboard):
    home.set_state("sensor.loft_co2", 600, unit_of_measurement="ppm")
    room_id = home.add_subentry(building, "room", {"name": "Loft"}, {"co2": ["sensor.loft_co2"], "more": {}})
    advice = wait_for_room(home, room_id)["advice"]
    device_id = home.get_entities(config_subentry_id=room_id)[0]["device_id"]
    open_dashboard({"type": "custom:unstuffy-building-card"}, build_room_card(device_id))
    card = page.locator("unstuffy-room-card")
    row = page.locator("unstuffy-building-card").get_by_role("listitem").filter(has_text="Loft")
    expect(card).to_contain_text("Nothing to do")
    home.set_state("sensor.loft_co2", "unavailable")
    home.skip_time(minutes=11)
    home.wait_for_state(advice, "unknown")
    expect(row).to_contain_text("No advice")
    expect(row.locator(".badge.unknown")).to_be_visible()
    expect(card).to_contain_text("The sensors are silent")
    expect(card).not_to_contain_text("Nothing to do")
