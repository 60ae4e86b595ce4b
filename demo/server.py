"""Starts and stops a real Home Assistant on loopback, with Unstuffy installed as HACS would install it."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Self

import httpx

from .client import TIMEOUT_SECONDS, ApiClient, JsonObject, wait_until

REPOSITORY = Path(__file__).parent.parent
# `scripts/setup home-assistant` creates this environment. Like Home Assistant OS, it has no onnxruntime.
PYTHON = REPOSITORY / ".cache/home-assistant/bin/python"
HOST = "127.0.0.1"
USERNAME = PASSWORD = "demo"
CONFIGURATION = "frontend:\nrecorder:\nhistory:\nautomation: !include automations.yaml\n"
DISABLED_ENTRY_FIELDS = {"title": "", "data": {}, "source": "system", "version": 1, "disabled_by": "user"}
LOG_RECORD_START = re.compile(r"^(?=\d{4}-\d\d-\d\d \d\d:)", re.MULTILINE)


class HomeAssistantServer(ApiClient):
    """A Home Assistant process with a new configuration directory, and an API client for its owner.

    `yaml` is appended to configuration.yaml. `core` overrides settings such as `time_zone` or `unit_system`.
    `skipping_clock` enables `skip_time`.
    """

    def __init__(
        self,
        config_directory: Path,
        *,
        port: int | None = None,
        yaml: str = "",
        core: JsonObject | None = None,
        skipping_clock: bool = False,
    ) -> None:
        self.port = port or _find_free_port()
        super().__init__(f"http://{HOST}:{self.port}")
        self.config_directory = config_directory
        self._clock_offset = timedelta()
        self._clock_offset_file = config_directory / "clock-offset" if skipping_clock else None
        self._log_file = config_directory / "output.log"
        self._process: subprocess.Popen[bytes] | None = None
        self._write_configuration(yaml, core or {})
        self.install_integration(REPOSITORY / "custom_components/unstuffy")

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def process(self) -> subprocess.Popen[bytes]:
        """The running process."""
        assert self._process, "Home Assistant was not started"
        return self._process

    def install_integration(self, integration: Path) -> None:
        """Copy a custom integration into the configuration directory, for the next start."""
        target = self.config_directory / "custom_components" / integration.name
        shutil.copytree(integration, target, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True)

    def link_package(self, name: str, path: Path) -> None:
        """Make `path` importable as the package `name`, from the next start on."""
        (self.config_directory / "packages").mkdir(exist_ok=True)
        (self.config_directory / "packages" / name).symlink_to(path)

    def start(self) -> None:
        """Start the process, create the owner if needed, and wait until all integrations are set up."""
        launcher: list[str | Path] = ["-m", "homeassistant"]
        if self._clock_offset_file:
            self._clock_offset_file.write_text(str(self._clock_offset.total_seconds()))
            launcher = ["-P", Path(__file__).with_name("clock.py"), self._clock_offset_file]
        with self._log_file.open("ab") as log:
            self._process = subprocess.Popen(
                [PYTHON, *launcher, "--config", self.config_directory, "--skip-pip", "--log-no-color"],
                cwd=self.config_directory,
                env=os.environ | {"PYTHONPATH": str(self.config_directory / "packages")},
                stdout=log,
                stderr=log,
            )
        if not self.token:
            wait_until(
                lambda: self._try_get("/api/onboarding"), "Home Assistant to listen", 3 * TIMEOUT_SECONDS
            )
            self._create_owner()
        wait_until(
            lambda: (self._try_get("/api/config") or {}).get("state") == "RUNNING",
            "Home Assistant to start",
            3 * TIMEOUT_SECONDS,
        )

    def stop(self) -> None:
        """Shut down gracefully."""
        self.process.terminate()
        try:
            self.process.wait(TIMEOUT_SECONDS)
        finally:
            self.kill()

    def kill(self) -> None:
        """Send SIGKILL, which simulates a power failure."""
        if self._process:
            self._process.kill()
            self._process.wait()

    def restart(self) -> None:
        """Shut down gracefully, and start again."""
        self.stop()
        self.start()

    def now(self) -> datetime:
        """Return the time on Home Assistant's clock."""
        return datetime.now(UTC) + self._clock_offset

    def skip_time(self, *, minutes: float = 0, seconds: float = 0) -> None:
        """Move Home Assistant's clock ahead in one jump. Each timer that becomes due fires once."""
        file = self._clock_offset_file
        assert file, "The server was created without skipping_clock=True"
        self._clock_offset += timedelta(minutes=minutes, seconds=seconds)
        if self._process and self._process.poll() is None:
            file.write_text(str(self._clock_offset.total_seconds()))
            self._process.send_signal(signal.SIGUSR1)
            # Polls the file, because an HTTP request that spans the jump would time out on the server.
            wait_until(lambda: not file.read_text(), "the clock to skip", interval=0.01)

    def read_log(self) -> str:
        """Return the combined log of all starts."""
        return self._log_file.read_text()

    def get_log_warnings(self) -> list[str]:
        """Return the log's warnings and errors that involve Unstuffy, and any blocked event loop."""
        return [
            record
            for record in LOG_RECORD_START.split(self.read_log())
            if re.match(r"\S+ \S+ (WARNING|ERROR|CRITICAL)", record)
            and re.search(r"unstuffy|Detected ", record.replace(str(REPOSITORY), ""), re.IGNORECASE)
            # This is logged for every custom integration.
            and "has not been tested by Home Assistant" not in record
        ]

    def _write_configuration(self, yaml: str, core: JsonObject) -> None:
        (self.config_directory / ".storage").mkdir(parents=True)
        (self.config_directory / "configuration.yaml").write_text(CONFIGURATION + yaml)
        (self.config_directory / "automations.yaml").write_text("[]\n")
        # An unconfirmed `http:` in YAML reverts to listening on all addresses after five minutes.
        self._write_store("http", 1, {"server_host": [HOST], "server_port": self.port})
        # These steps would set up online services: a weather forecast, radio stations, text to speech.
        self._write_store("onboarding", 4, {"done": ["core_config", "analytics", "integration"]})
        # The Marketplace polls its catalogue, and both open an mDNS socket.
        entries = [
            {"entry_id": domain, "domain": domain} | DISABLED_ENTRY_FIELDS
            for domain in ("analytics", "marketplace")
        ]
        self._write_store("core.config_entries", 1, {"entries": entries})
        self._write_store("core.network", 1, {"configured_adapters": ["lo", "lo0"]})
        settings = {"location_name": "Home", "time_zone": "UTC", "country": "DE", "currency": "EUR"} | core
        self._write_store("core.config", 1, {"unit_system": "metric"} | settings)

    def _write_store(self, key: str, version: int, data: JsonObject) -> None:
        content = {"version": version, "minor_version": 1, "key": key, "data": data}
        (self.config_directory / ".storage" / key).write_text(json.dumps(content))

    def _try_get(self, path: str) -> Any:
        if self.process.poll() is not None:
            raise RuntimeError(f"Home Assistant exited during startup:\n{self.read_log()}")
        try:
            response = self.request("GET", path)
        except httpx.TransportError:
            return None
        return response.json() if response.is_success else None

    def _create_owner(self) -> None:
        client = {"client_id": f"{self.url}/"}
        owner = {"name": "Demo", "username": USERNAME, "password": PASSWORD, "language": "en"}
        code = self.post("/api/onboarding/users", owner | client)["auth_code"]
        grant = {"grant_type": "authorization_code", "code": code}
        self.token = self.request("POST", "/auth/token", data=grant | client).json()["access_token"]
        self.token = self.send_command("auth/long_lived_access_token", client_name="Scripts", lifespan=3650)


def _find_free_port() -> int:
    with socket.create_server((HOST, 0)) as server:
        return int(server.getsockname()[1])
