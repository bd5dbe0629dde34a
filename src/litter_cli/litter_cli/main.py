"""Builds the `litter` command from its subcommands, and turns a user's mistake into one line."""

import importlib
import logging
import pkgutil
import sys

import typer

from litter_cli import commands
from litter_cli.options import INTERRUPTED_STATUS, exit_when_terminated
from litter_perception.errors import LitterError


def build_app() -> typer.Typer:
    """Each module of `commands` gives its name to its `command`; `train_x` is `train x`."""
    app = typer.Typer(
        help="Perception for underwater vehicles that collect debris.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    train = typer.Typer(help="Fit a model on labelled data.", no_args_is_help=True)
    app.add_typer(train, name="train")
    for _, name, _ in pkgutil.iter_modules(commands.__path__):
        command = importlib.import_module(f"{commands.__name__}.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        elif name.startswith("train_"):
            train.command(name.removeprefix("train_"))(command)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    exit_when_terminated()
    progress = logging.StreamHandler()
    for package in ("litter_perception", "litter_lab", "litter_cli"):
        logging.getLogger(package).addHandler(progress)
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        build_app()(prog_name="litter")
    except LitterError as error:
        sys.exit(f"litter: {error}")
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        sys.exit(f"litter: {cause}")
    except KeyboardInterrupt:  # While the commands are imported; later, typer does the same.
        sys.exit(INTERRUPTED_STATUS)
