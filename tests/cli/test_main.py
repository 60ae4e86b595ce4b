"""Help, start-up imports and exit statuses."""

import subprocess
import sys
from pathlib import Path

import pytest

COMMANDS = ("replay", "evaluate", "calibrate", "retrofit", "risk", "report", "train r-event", "train virtual")


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_is_listed_and_has_help(unstuffy, command):
    *group, name = command.split()
    assert name in unstuffy(*group, "--help").stdout
    assert ("--people" if name == "risk" else "--timezone") in unstuffy(*group, name, "--help").stdout


def test_help_and_risk_avoid_slow_imports():
    script = (
        "import sys; from unstuffy_cli.main import main;"
        "main(['--help']); assert 'numpy' not in sys.modules;"
        "assert not main('risk --volume 90 --people 9 --hours 1 --air-changes 2'.split());"
        "assert not {'unstuffy.pipeline.room', 'scipy', 'pandas', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("replay room.csv --timezone Berlin", '--timezone: "Berlin" is not a time zone'),
        ("replay room.csv --column co2=banana", "is not a kind of reading"),
        ("replay room.csv --room-type shed", "'--room-type': 'shed' is not one of"),
        ("evaluate room.csv --plot errors.doc", ".png"),
        ("report room.csv --out week.pdf", ".html"),
        ("report room.csv --room room=0", "--room"),
        ("retrofit room.csv --volume 50 --report retrofit.pdf", ".html"),
        ("calibrate room.csv --volume 50 --scenario closed --set air_changes=-1", "--set"),
        ("risk --volume 50 --people 0 --hours 1 --air-changes 1 --mask FFP2", "people must be"),
    ],
)
def test_invalid_argument_exits_with_status_2(unstuffy, arguments, message):
    Path("room.csv").write_text("time,co2\n2025-01-31 14:00,800\n")
    result = unstuffy(*arguments.split())
    assert message in result.error
    assert result.status == 2
