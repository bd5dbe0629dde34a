"""Builds the `litter` command from its subcommands, and turns a user's mistake into one line."""

import importlib
import logging
import sys
from types import ModuleType

import typer

from litter_cli.options import INTERRUPTED_STATUS, exit_when_terminated
from litter_perception.errors import LitterError

JOBS = {
    "Try it": ("demo", "simulate"),
    "Run it on a vehicle": ("run", "console", "record", "play", "doctor", "calibrate", "models"),
    "Survey a dive": ("replay", "review", "report", "compare", "segment", "enhance"),
    "Teach it your site": ("suggest", "adapt", "site", "transplant", "eval", "seabed", "train"),
    "Reproduce the figures": ("trials", "bench", "taco"),
}
"""Each command is `command` in the module of its name. `train X` is in `train_X`."""
TRAINED = ("camera", "sonar", "enhancer", "maskrcnn")


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Perception for underwater vehicles that collect debris.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    train = typer.Typer(help="Fit a model on labelled data.", no_args_is_help=True)
    for name in TRAINED:
        train.command(name)(_module(f"train_{name}").command)
    for job, names in JOBS.items():
        for name in names:
            command = train if name == "train" else _module(name).command
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=name, rich_help_panel=job)
            else:
                app.command(name, rich_help_panel=job)(command)
    return app


def _module(name: str) -> ModuleType:
    return importlib.import_module(f"litter_cli.commands.{name}")


def main() -> None:
    exit_when_terminated()
    progress = logging.StreamHandler()
    for package in ("litter_perception", "litter_lab", "litter_console", "litter_cli"):
        logging.getLogger(package).addHandler(progress)
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        build_app()(prog_name="litter")
    except LitterError as error:
        sys.exit(f"litter: {error}")
    except ModuleNotFoundError as error:
        sys.exit(f"litter: this command needs {error.name}, which a run-only install lacks")
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        sys.exit(f"litter: {cause}")
    except KeyboardInterrupt:  # While the commands are imported; later, typer does the same.
        sys.exit(INTERRUPTED_STATUS)
