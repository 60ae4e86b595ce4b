"""Snapshots of everything that the `unstuffy` command prints and writes."""

import json
import pkgutil
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from tests.snapshots.comparison import ABSOLUTE_TOLERANCE, assert_snapshots, read_columns, read_visible_text
from tests.snapshots.recordings import INPUT_DIRECTORY

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]

REPLAYS = {
    "office": "office.csv.gz --room-type office",
    "bedroom": "bedroom.csv.gz --room-type bedroom --volume 30",
    "kitchen": "kitchen.csv.gz --room-type kitchen",
    "classroom": "classroom.csv.gz --room-type classroom --timezone Europe/Berlin",
    "meter_export": "meter_export.csv --timezone Europe/Berlin",
    "history_download": "history_download.csv --match study --timezone America/New_York",
}
CALIBRATIONS = {
    "window": "decay_window.csv.gz --scenario window --volume 40 --guidance",
    "kriging": "decay_window.csv.gz --scenario cross --volume 40 --method kriging --outdoor-co2 425",
    "ventilator": "decay_window.csv.gz --scenario ventilator --volume 40 --rated-flow 150",
    "fixed": "decay_window.csv.gz --scenario door --volume 40 --set air_changes=3 "
    "--range co2_plateau=400:450",
    "closed": "decay_closed.csv.gz --scenario closed --volume 42 --pressure 10",
    "purifier": "decay_purifier.csv.gz --scenario purifier --volume 30 --natural-loss 0.6",
    "occupied": "occupied.csv.gz --scenario window --volume 50 --room-type office --occupants 4",
}
RISK_EVENTS = {
    "classroom": "--volume 180 --people 25 --hours 6 --air-changes 2 --room-type classroom",
    "party": "--volume 70 --people 12 --hours 4 --air-changes 0.5 --activity party --pathogen strong "
    "--mask surgical --cadr 300 --target 0.2",
    "custom": "--volume 50 --people 2 --hours 1 --air-changes 6 --quanta 3 --breathing 0.6 --deposition 0.2 "
    "--decay 0.5 --mask-out 0.3 --mask-in 0.1",
}
INVALID_COMMANDS = (
    "replay absent.csv",
    "replay bedroom.csv.gz --volume 0",
    "replay bedroom.csv.gz --timezone Mars/Olympus",
    "replay bedroom.csv.gz --column co2=bananas",
    "replay history_download.csv",
    "replay virtual.onnx",
    "evaluate kitchen.csv.gz",
    "calibrate decay_window.csv.gz --scenario door --volume 40 --range air_changes=5:1",
    "calibrate occupied.csv.gz --scenario closed --volume 50",
    "report bedroom.csv.gz --last-day 2020-01-01",
    "risk --volume 50 --people 0 --hours 1 --air-changes 1",
)


@pytest.fixture
def run_command(capsys, monkeypatch, tmp_path):
    """Return a function that runs the console script in a copy of the input directory."""
    shutil.copytree(INPUT_DIRECTORY, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.setenv("COLUMNS", "120")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    main = pkgutil.resolve_name(PROJECT["scripts"]["unstuffy"])

    def run_command(command):
        arguments = command.split()
        monkeypatch.setattr(sys, "argv", ["unstuffy", *arguments])
        status = main()
        stdout, stderr = capsys.readouterr()
        output = json.loads(stdout) if "--json" in arguments and status == 0 else stdout.splitlines()
        result = {"status": status, "stdout": output, "stderr": stderr.splitlines()}
        if "report.html" in arguments:
            result["report"] = read_visible_text("report.html")
        return result

    return run_command


@pytest.mark.parametrize("name", REPLAYS)
def test_replay(run_command, name):
    result = run_command(f"replay {REPLAYS[name]} --out steps.csv")
    assert_snapshots({f"cli/replay_{name}": result | read_columns("steps.csv")})


def test_evaluate(run_command):
    result = {
        "json": run_command("evaluate classroom.csv.gz --room-type classroom --json"),
        "text": run_command("evaluate history_download.csv --match study"),
    }
    assert_snapshots({"cli/evaluate": result})


@pytest.mark.parametrize("name", CALIBRATIONS)
def test_calibrate(run_command, name):
    command = f"calibrate {CALIBRATIONS[name]}"
    result = {"json": run_command(f"{command} --json --report report.html"), "text": run_command(command)}
    # Kriging solves an ill-conditioned system, whose residual statistics depend on the BLAS kernel.
    tolerance = 1e-3 if name == "kriging" else ABSOLUTE_TOLERANCE
    assert_snapshots({f"cli/calibrate_{name}": result}, absolute_tolerance=tolerance)


def test_retrofit(run_command):
    result = {
        "json": run_command(
            "retrofit kitchen.csv.gz --volume 35 --room-type kitchen --cadr 200 --json --report report.html"
        ),
        "text": run_command(
            "retrofit meter_export.csv --volume 30 --room-type bedroom --outdoor-temperature 2 "
            "--outdoor-pm25 12 --air-changes 0.4 --leakage 0.3 --heat-recovery 0.9"
        ),
    }
    assert_snapshots({"cli/retrofit": result})


@pytest.mark.parametrize("name", RISK_EVENTS)
def test_risk(run_command, name):
    command = f"risk {RISK_EVENTS[name]}"
    result = {"json": run_command(f"{command} --json"), "text": run_command(command)}
    assert_snapshots({f"cli/risk_{name}": result})


def test_report(run_command):
    result = {
        "json": run_command(
            "report classroom.csv.gz --room classroom=200,classroom --last-day 2031-07-09 --days 2 "
            "--json --out report.html"
        ),
        "text": run_command(
            "report kitchen.csv.gz meter_export.csv --room kitchen=kitchen --last-day 2031-01-12 --days 2 "
            "--heating heat_pump --electricity-price 0.4 --out report.html"
        ),
    }
    assert_snapshots({"cli/report": result})


def test_invalid_commands(run_command):
    assert_snapshots({"cli/errors": {command: run_command(command) for command in INVALID_COMMANDS}})
