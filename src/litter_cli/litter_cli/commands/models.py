"""`litter models`"""

from pathlib import Path
from typing import Annotated

import typer

from litter_cli.options import Assignments

command = typer.Typer(help="List, prepare and carry models.")

Archive = Annotated[Path, typer.Argument(help="A .tar file.")]


@command.callback(invoke_without_command=True)
def list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        show()


@command.command("list")
def show() -> None:
    """Show each model with its terms."""
    from litter_lab.models import list_models

    for entry in list_models():
        print(f"{entry.name} ({entry.used_by}; {entry.place})\n    {entry.terms}")


@command.command()
def prepare(assignments: Assignments = None) -> None:
    """Download and convert what a launch with these arguments needs. Nodes never do."""
    from litter_lab.models import prepare_models
    from litter_perception.configuration import load_configuration

    for stage, model, device in prepare_models(load_configuration(assignments)):
        print(f"{stage}: {model} is ready on {device}")


@command.command()
def export(
    archive: Archive,
    pretrained: Annotated[
        bool, typer.Option(help="Add the downloaded weights, which a GPU or Arm vehicle needs.")
    ] = True,
) -> None:
    """Pack every prepared model, for a vehicle with no network."""
    from litter_lab.models import export_models

    export_models(archive, pretrained=pretrained)
    print(f"{archive}: {archive.stat().st_size / 1e6:.0f} MB")


@command.command("import")
def unpack(archive: Archive) -> None:
    """Install the models of `litter models export`."""
    from litter_lab.models import import_models

    import_models(archive)
    print("Imported. `litter doctor` checks that the nodes can load them.")
