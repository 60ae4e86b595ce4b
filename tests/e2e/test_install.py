"""The command line, installed as users install it. This needs a package index for the dependencies."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SOURCES = ("pyproject.toml", "README.md", "LICENSE", "cli", "custom_components")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}


def run_command(*command, directory):
    process = subprocess.run(
        command, cwd=directory, env=ENVIRONMENT, capture_output=True, text=True, check=False
    )
    assert process.returncode == 0, process.stderr
    return process.stdout


@pytest.fixture(scope="module")
def uv():
    return shutil.which(
        "uv", path=os.pathsep.join([os.environ["PATH"], *map(str, ROOT.glob(".cache/*/bin"))])
    )


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A Git repository of the working tree's package, so that ignored files cannot affect the build."""
    directory = tmp_path_factory.mktemp("repository")
    file_list = run_command(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *SOURCES, directory=ROOT
    )
    for name in file_list.split("\0"):
        if (ROOT / name).is_file():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, directory / name)
    run_command("git", "init", directory=directory)
    run_command("git", "add", ".", directory=directory)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    run_command("git", *author, "commit", "--message", "Snapshot", directory=directory)
    return directory


@pytest.mark.parametrize(
    ("source", "python"), [("wheel", "3.15"), ("git", sys.executable)], ids=["wheel-newest", "git-oldest"]
)
def test_cli_installs_and_runs_without_home_assistant(uv, repository, tmp_path, source, python):
    if subprocess.run(
        [uv, "python", "find", "--system", python], capture_output=True, check=False
    ).returncode:
        python = sys.executable
    package = f"git+{repository.as_uri()}"
    if source == "wheel":
        run_command(uv, "build", "--out-dir", tmp_path, directory=repository)
        [package] = tmp_path.glob("*.whl")
    run_command(uv, "venv", "--python", python, "venv", directory=tmp_path)
    run_command(uv, "pip", "install", "--python", "venv", package, directory=tmp_path)
    assert "homeassistant" not in run_command(uv, "pip", "freeze", "--python", "venv", directory=tmp_path)

    engine = ROOT / "custom_components/unstuffy/engine"
    [installed] = tmp_path.glob("venv/lib/*/site-packages/unstuffy")
    expected_files = {
        path.relative_to(engine) for path in engine.rglob("*.*") if "__pycache__" not in path.parts
    }
    assert [path for path in expected_files if not (installed / path).exists()] == []

    rows = (f"2025-01-06 {9 + step // 12}:{step % 12 * 5:02},{500 + 20 * step}" for step in range(36))
    (tmp_path / "room.csv").write_text("\n".join(["time,co2", *rows]))
    command = tmp_path / "venv/bin/unstuffy"
    options = ("--timezone", "Europe/Berlin", "--out", "out.csv", "--plot", "plot.png")
    run_command(command, "replay", "room.csv", *options, directory=tmp_path)
    *_, last = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8").splitlines())
    assert (last["time"], last["co2"]) == ("2025-01-06T11:55:00+01:00", "1200.0")
    assert 400 < float(last["co2_60"]) < 2000
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    report = json.loads(
        run_command(command, "report", "room.csv", "--json", "--out", "week.html", directory=tmp_path)
    )
    assert report["rooms"][0]["co2"]["hours_above"] == 0.83
