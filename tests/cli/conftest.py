"""Fixtures that run the `unstuffy` command in the test's process."""

import json
from dataclasses import dataclass

import pytest

from unstuffy.io.csv_writer import write_recording
from unstuffy_cli.main import main


@dataclass(frozen=True)
class CommandResult:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        """The parsed standard output of a successful command."""
        assert self.status == 0, self.stderr
        return json.loads(self.stdout)

    @property
    def error(self):
        """The error line of a failed command, which follows any notes on the input file."""
        assert self.status != 0, self.stdout
        *notes, line = self.stderr.splitlines()
        assert line.startswith("Error: ")
        assert not any(note.startswith("Error") for note in notes)
        return line


@pytest.fixture
def unstuffy(capsys, monkeypatch, tmp_path):
    """Return a function that runs the command in an empty directory, with the time zone UTC."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TZ", "UTC")

    def run_command(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return CommandResult(status, *capsys.readouterr())

    return run_command


@pytest.fixture
def save(tmp_path):
    """Return a function that writes a recording as a CSV file, and returns its path."""

    def write_csv(recording, name="room.csv"):
        path = tmp_path / name
        write_recording(recording, path)
        return path

    return write_csv
