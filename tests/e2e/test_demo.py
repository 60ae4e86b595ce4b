"""`scripts/demo`, as a new user runs it."""

import re
import signal
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from demo.building import (
    BEDROOM,
    CLASSROOM,
    OFFICE,
    ROOMS,
    SMOKE_ENTITY_ID,
    add_devices,
    create_simulated_server,
    wait_for_room,
)
from demo.client import TIMEOUT_SECONDS, ApiClient, wait_until
from demo.server import REPOSITORY


@pytest.fixture(scope="module")
def demo():
    command = [REPOSITORY / "scripts/demo", "--port", "0", "--days", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            printed = ""
            while "Ctrl-C" not in printed:
                line = process.stdout.readline()
                assert line, f"The demo exited with the output: {printed}"
                printed += line
            [server] = psutil.Process(process.pid).children()
            yield printed, server
        finally:
            process.send_signal(signal.SIGINT)
            try:
                status = process.wait(2 * TIMEOUT_SECONDS)
            finally:
                process.terminate()
    assert status == 0
    assert not server.is_running()
    assert not Path(re.search(r"are in (.+)\.", printed)[1]).exists()


@pytest.fixture(scope="module")
def demo_page(demo, browser):
    """A page that is logged in with the printed URL and credentials."""
    url, name, password = re.search(r"Open (\S+) and log in as (\w+), password (\w+)", demo[0]).groups()
    page = browser.new_page(viewport={"width": 1400, "height": 1100}, service_workers="block")
    page.set_default_timeout(TIMEOUT_SECONDS * 1000)
    page.goto(url)
    page.locator("input[name=username]").fill(name)
    page.locator("input[name=password]").fill(password)
    page.keyboard.press("Enter")
    page.wait_for_function("document.querySelector('home-assistant')?.hass?.auth")
    return page


@pytest.fixture(scope="module")
def client(demo_page):
    login = demo_page.evaluate("document.querySelector('home-assistant').hass.auth.data")
    return ApiClient(login["hassUrl"], login["access_token"])


@pytest.fixture(scope="module")
def rooms(client):
    return {
        room["title"]: wait_for_room(client, key)
        for entry in client.send_command("config_entries/get", domain="unstuffy")
        for key, room in client.get_subentries(entry["entry_id"]).items()
    }


@pytest.fixture(scope="module")
def advice(rooms):
    return {name: entities["advice"] for name, entities in rooms.items()}


def test_server_listens_on_loopback_only(demo):
    assert {connection.laddr.ip for connection in demo[1].net_connections()} == {"127.0.0.1"}


def test_dashboard_is_labeled_as_simulated_and_shows_each_room(demo_page):
    expect(demo_page.get_by_text(re.compile("simulated", re.IGNORECASE)).first).to_be_visible()
    cards = demo_page.locator("unstuffy-room-card").get_by_role("heading")
    expect(cards).to_have_text(sorted(room.name for room in ROOMS))
    expect(demo_page.locator("hui-error-card, hui-warning")).to_have_count(0)
    demo_page.get_by_role("tab", name="Simulated hot climate").click()
    expect(cards).to_have_text(["Hot office"])


def test_recorder_has_simulated_history(client):
    start = (datetime.now(UTC) - timedelta(hours=47)).strftime("%Y-%m-%dT%H:%M:%SZ")
    [day] = client.get(
        f"/api/history/period/{start}?filter_entity_id={CLASSROOM.get_entity_id('sensor', 'co2')}"
    )
    values = [float(state["state"]) for state in day]
    assert len(values) > 250
    assert min(values) < 500 < 1200 < max(values)


def test_rooms_have_active_advice_at_start(client, advice):
    for room in (BEDROOM, OFFICE):
        assert client.get_state(advice[room.name]) not in ("none", "keep_closed")


@pytest.mark.parametrize("model", ["r_event_office_network", "r_event_office_curve"])
def test_hot_office_is_within_published_model_ranges(client, rooms, model):
    client.wait_for_state(rooms["Hot office"][model])
    assert 0 < float(client.get_state(rooms["Hot office"][model])) < 2


def test_smoke_advises_closing_the_window(client, advice):
    client.call_action("switch.turn_on", entity_id=OFFICE.get_entity_id("switch", "window"))
    client.call_action("switch.turn_on", entity_id=SMOKE_ENTITY_ID)
    client.wait_for_state(advice[OFFICE.name], "close_window")
    client.call_action("switch.turn_off", entity_id=SMOKE_ENTITY_ID)


class TestEquipment:
    """These tests need time to pass, so they use their own server with a skipping clock."""

    @pytest.fixture(scope="class")
    def home(self, tmp_path_factory):
        with create_simulated_server(tmp_path_factory.mktemp("config"), skipping_clock=True) as home:
            add_devices(home, days=0.1)
            yield home

    @pytest.mark.parametrize(
        ("room", "domain", "control", "quantity"),
        [
            (BEDROOM, "fan", "purifier", "pm25"),
            (OFFICE, "fan", "fan", "co2"),
            (CLASSROOM, "switch", "window", "co2"),
        ],
    )
    def test_equipment_lowers_concentration(self, home, room, domain, control, quantity):
        def read_after(minutes):
            sensor, earliest_time = (
                room.get_entity_id("sensor", quantity),
                home.now() + timedelta(minutes=minutes - 1),
            )
            home.skip_time(minutes=minutes)
            wait_until(
                lambda: (
                    datetime.fromisoformat(home.get(f"/api/states/{sensor}")["last_reported"]) > earliest_time
                ),
                "the next reading",
            )
            return float(home.get_state(sensor))

        before = read_after(5)
        home.call_action(f"{domain}.turn_on", entity_id=room.get_entity_id(domain, control))
        assert read_after(20) < 0.9 * before
