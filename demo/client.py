"""A synchronous client for Home Assistant's REST and websocket APIs."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import httpx
from websockets.sync.client import ClientConnection, connect

JsonObject = dict[str, Any]

# Long enough for a Raspberry Pi or a loaded CI machine.
TIMEOUT_SECONDS = 90.0
POLL_INTERVAL_SECONDS = 0.2


class ApiError(Exception):
    """Home Assistant responded with an error."""


def wait_until[T](
    predicate: Callable[[], T | None],
    description: str,
    timeout: float = TIMEOUT_SECONDS,
    interval: float = POLL_INTERVAL_SECONDS,
) -> T:
    """Poll `predicate` every `interval` seconds, and return its first truthy result."""
    deadline = time.monotonic() + timeout
    while not (result := predicate()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Timed out after {timeout:.0f} s waiting for {description}")
        time.sleep(interval)
    return result


class ApiClient:
    """An API client for one user. It keeps no connection open, so it works across server restarts."""

    def __init__(self, url: str, token: str = "") -> None:
        self.url = url
        self.token = token
        self._http = httpx.Client(
            base_url=url,
            timeout=TIMEOUT_SECONDS,
            limits=httpx.Limits(max_keepalive_connections=0),
            trust_env=False,
        )

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Send an authenticated HTTP request. An error status does not raise."""
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return self._http.request(method, path, headers=headers, **options)

    def get(self, path: str) -> Any:
        """Send a GET request, and return the parsed response."""
        return _parse_response(self.request("GET", path))

    def post(self, path: str, body: Mapping[str, Any] | None = None) -> Any:
        """Send `body` as JSON, and return the parsed response."""
        return _parse_response(self.request("POST", path, json=body or {}))

    @contextmanager
    def open_websocket(self) -> Iterator[ClientConnection]:
        """Open an authenticated websocket."""
        url = self.url.replace("http", "ws", 1) + "/api/websocket"
        with connect(url, proxy=None, max_size=None, open_timeout=TIMEOUT_SECONDS) as socket:
            socket.recv(TIMEOUT_SECONDS)
            socket.send(json.dumps({"type": "auth", "access_token": self.token}))
            if (response := json.loads(socket.recv(TIMEOUT_SECONDS)))["type"] != "auth_ok":
                raise ApiError(response)
            yield socket

    def send_command(self, command_type: str, /, **fields: Any) -> Any:
        """Send a websocket command and return its result."""
        with self.open_websocket() as socket:
            socket.send(json.dumps({"id": 1, "type": command_type, **fields}))
            response = json.loads(socket.recv(TIMEOUT_SECONDS))
        if not response["success"]:
            raise ApiError(response["error"])
        return response["result"]

    def get_states(self) -> dict[str, JsonObject]:
        """Return all states by entity ID."""
        return {state["entity_id"]: state for state in self.get("/api/states")}

    def get_state(self, entity_id: str) -> str | None:
        """Return an entity's state, or None if there is no such entity."""
        response = self.request("GET", f"/api/states/{entity_id}")
        return (
            None if response.status_code == httpx.codes.NOT_FOUND else str(_parse_response(response)["state"])
        )

    def get_attributes(self, entity_id: str) -> JsonObject:
        """Return an entity's attributes."""
        return dict(self.get(f"/api/states/{entity_id}")["attributes"])

    def set_state(self, entity_id: str, state: object, **attributes: Any) -> None:
        """Write a state to the state machine."""
        self.post(f"/api/states/{entity_id}", {"state": str(state), "attributes": attributes})

    def wait_for_state(self, entity_id: str, *expected: str, timeout: float = TIMEOUT_SECONDS) -> str:
        """Wait until an entity has one of the `expected` states, or any known state if none is given."""

        def get_matching_state() -> str | None:
            state = self.get_state(entity_id)
            is_match = state in expected if expected else state not in ("unknown", "unavailable")
            return state if is_match else None

        try:
            return wait_until(
                get_matching_state, f"{entity_id} to be {' or '.join(expected) or 'known'}", timeout
            )
        except TimeoutError as error:
            error.add_note(f"The current state is {self.get_state(entity_id)}.")
            raise

    def call_action(self, action: str, /, **data: Any) -> None:
        """Call an action such as `fan.turn_on`."""
        domain, service = action.split(".")
        self.send_command("call_service", domain=domain, service=service, service_data=data)

    def call_action_with_response(self, action: str, /, **data: Any) -> Any:
        """Call an action and return its response."""
        domain, service = action.split(".")
        return self.send_command(
            "call_service", domain=domain, service=service, service_data=data, return_response=True
        )["response"]

    def add_entry(self, domain: str, *user_inputs: Mapping[str, Any]) -> str:
        """Run a config flow with one user input for each step, and return the entry's ID."""
        return str(self.run_flow("flow", {"handler": domain}, *user_inputs)["result"]["entry_id"])

    def add_subentry(self, entry_id: str, subentry_type: str, *user_inputs: Mapping[str, Any]) -> str:
        """Run a subentry flow with one user input for each step, and return the subentry's ID."""
        existing = self.get_subentries(entry_id)
        self.run_flow("subentries/flow", {"handler": [entry_id, subentry_type]}, *user_inputs)
        [subentry_id] = self.get_subentries(entry_id).keys() - existing.keys()
        return subentry_id

    def reconfigure_subentry(
        self, entry_id: str, subentry_type: str, subentry_id: str, *user_inputs: Mapping[str, Any]
    ) -> JsonObject:
        """Run a subentry's reconfigure flow, and return the last result."""
        return self.run_flow(
            "subentries/flow",
            {"handler": [entry_id, subentry_type], "subentry_id": subentry_id},
            *user_inputs,
        )

    def get_subentries(self, entry_id: str) -> dict[str, JsonObject]:
        """Return an entry's subentries by ID."""
        entries = self.send_command("config_entries/subentries/list", entry_id=entry_id)
        return {subentry["subentry_id"]: subentry for subentry in entries}

    def get_entities(self, **fields: str) -> list[JsonObject]:
        """Return the entity registry's entries that match `fields`, e.g. `platform="unstuffy"`."""
        entries = self.send_command("config/entity_registry/list")
        return [entry for entry in entries if fields.items() <= entry.items()]

    def run_flow(self, path: str, init_data: JsonObject, *user_inputs: Mapping[str, Any]) -> JsonObject:
        """Start a flow, submit `user_inputs`, and return the last result. A menu takes `next_step_id`."""
        path = f"/api/config/config_entries/{path}"
        step: JsonObject = self.post(path, init_data)
        for user_input in user_inputs:
            step = self.post(f"{path}/{step['flow_id']}", user_input)
            if step.get("errors"):
                raise ApiError(step["errors"])
        return step


def _parse_response(response: httpx.Response) -> Any:
    if response.is_error:
        raise ApiError(f"{response.request.url.path}: {response.status_code} {response.text}")
    return response.json()
