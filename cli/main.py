"""The entry point of the `unstuffy` command."""

import os
import sys
from importlib import import_module, metadata
from typing import Annotated

import typer

from unstuffy.core.errors import UnstuffyError

_EXIT_FAILURE = 1
_EXIT_USAGE = 2

# The command "train r-event" is the function `train_r_event` in the module `commands.train_r_event`.
_COMMAND_SUMMARIES = {
    "replay": "Feed a recording through a new room.",
    "evaluate": "Score the forecast on a recording.",
    "calibrate": "Estimate air changes and particle loss from a test.",
    "retrofit": "Compare sealing, a ventilator, a filter and a purifier.",
    "risk": "Estimate the infection risk of a planned event.",
    "report": "Summarize a week of one or more rooms.",
    "train r-event": "Train the R-Event regression.",
    "train virtual": "Train a virtual sensor.",
}


def main(arguments: list[str] | None = None) -> int:
    """Run the command and return its exit status. Invalid input prints one line to standard error."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        status = _create_app(arguments)(arguments or ["--help"], prog_name="unstuffy", standalone_mode=False)
    except typer.TyperException as error:
        _print_error(error.format_message().replace(": Value error, ", ": "))
        return _EXIT_USAGE
    except UnstuffyError as error:
        _print_error(str(error))
        return _EXIT_FAILURE
    except OSError as error:
        _print_error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return _EXIT_FAILURE
    return status if isinstance(status, int) else 0


def _create_app(arguments: list[str]) -> typer.Typer:
    """Create the app. To start quickly, it imports only the commands that occur in `arguments`."""
    app = typer.Typer(
        callback=_handle_global_options,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    train_app = typer.Typer(help="Train a model on a room's own recording.")
    app.add_typer(train_app, name="train")
    for command, summary in _COMMAND_SUMMARIES.items():
        words = command.split()
        name = "_".join(words).replace("-", "_")
        # Shell completion needs the options of all commands.
        is_needed = set(words) <= set(arguments) or "_UNSTUFFY_COMPLETE" in os.environ
        function = (
            getattr(import_module(f".commands.{name}", __package__), name) if is_needed else lambda: None
        )
        (train_app if len(words) > 1 else app).command(words[-1], short_help=summary)(function)
    return app


def _print_version(is_requested: bool) -> None:
    if is_requested:
        typer.echo(f"unstuffy {metadata.version('unstuffy')}")
        raise typer.Exit


# Typer shows this docstring as the program's help text.
def _handle_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Forecasts, air change rates and infection risk from a room's recordings."""


def _print_error(message: str) -> None:
    typer.echo(f"Error: {' '.join(message.split())}", err=True)
