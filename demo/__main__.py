"""Starts a real Home Assistant on loopback, with Unstuffy and a simulated building."""

import argparse
import signal
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from .building import create_simulated_server, set_up_building
from .dashboard import add_dashboard
from .hot_office import add_hot_office
from .server import HOST, PASSWORD, USERNAME

DEFAULT_PORT = 8123
# Home Assistant exits with this status to request a restart.
RESTART_EXIT_STATUS = 100


def run_demo(config_directory: Path, port: int, days: int) -> int:
    """Run the demo until Home Assistant exits, and return its exit status."""
    print("Starting Home Assistant …", flush=True)
    with create_simulated_server(
        config_directory, port=port, core={"time_zone": _get_local_time_zone()}
    ) as home:
        print(f"Simulating the past {days} days, and letting Unstuffy learn from them …", flush=True)
        rooms = set_up_building(home, days=days)
        add_hot_office(home)
        path = add_dashboard(home, rooms)
        print(
            f"\nOpen {home.url}{path} and log in as {USERNAME}, password {PASSWORD}.",
            f"Home Assistant's configuration and log are in {config_directory}.",
            "Ctrl-C ends the demo and deletes them.",
            sep="\n",
            flush=True,
        )
        while (status := home.process.wait()) == RESTART_EXIT_STATUS:
            home.start()
        return status


def _get_local_time_zone() -> str:
    _, separator, name = str(Path("/etc/localtime").resolve()).rpartition("zoneinfo/")
    return name if separator else "UTC"


def main() -> None:
    """Parse the arguments and run the demo."""
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__)
    parser.add_argument(
        "--port", type=int, default=DEFAULT_PORT, help="default: %(default)s; 0 selects a free port"
    )
    parser.add_argument(
        "--days", type=int, default=4, choices=range(1, 8), help="days of history; default: %(default)s"
    )
    arguments = parser.parse_args()
    try:
        socket.create_server((HOST, arguments.port)).close()
    except (OSError, OverflowError) as error:
        sys.exit(f"Port {arguments.port} cannot be used: {error}. Choose another with --port.")
    # SIGINT is included because a shell starts background jobs with SIGINT ignored.
    for signal_number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(signal_number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), tempfile.TemporaryDirectory(prefix="demo-") as config_directory:
        sys.exit(run_demo(Path(config_directory), arguments.port, arguments.days))


if __name__ == "__main__":
    main()
