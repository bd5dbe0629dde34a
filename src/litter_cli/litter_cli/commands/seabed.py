"""`litter seabed`"""

import math
from pathlib import Path
from typing import Annotated

import typer

from litter_cli import learning_options as learning
from litter_cli.options import Model


def command(
    data: Annotated[
        Path, typer.Argument(help="Pictures of real bottoms, with a box on each man-made object.")
    ],
    profile: learning.Profile = "generic",
    model: Model = None,
    lay: Annotated[
        Path | None, typer.Option(help="Labelled fan pictures whose litter to lay on the bottoms.")
    ] = None,
    lay_split: Annotated[
        str | None, typer.Option(help="Which part of them, such as paper_split/test.")
    ] = None,
    threshold: Annotated[float | None, typer.Option(help="The lowest score that counts.")] = None,
    device: learning.Device = "auto",
) -> None:
    """Count a sonar model's false finds on real bottoms, and the objects that it finds there."""
    from litter_lab.datasets.load import load_dataset
    from litter_lab.evaluation.seabed import score_seabed
    from litter_lab.progress import progress
    from litter_perception.sonar.ping import ping_from_image
    from litter_perception.sonar.segmenter import SonarSegmenter
    from litter_perception.sonar.settings import SonarSettings

    values = {"model": model, "profile": profile, "threshold": threshold, "device": device}
    settings = SonarSettings.parse({name: one for name, one in values.items() if one is not None})
    samples, objects = load_dataset(data).samples, load_dataset(lay, lay_split) if lay else None
    segmenter = SonarSegmenter(settings, prepare=True)
    pings = (
        (ping_from_image(sample.image(), segmenter.profile), sample.truth())
        for sample in progress(samples, "Scoring", leave=False)
    )
    figures = score_seabed(segmenter, pings, objects)
    typer.echo(f"{'pings':<24}{len(samples)}")
    for name, value in figures.items():
        if not math.isnan(value):
            typer.echo(f"{name:<24}{value:.2f}")
