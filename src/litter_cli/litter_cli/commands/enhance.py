"""`litter enhance`"""

from pathlib import Path
from typing import Annotated

import typer

from litter_cli.options import Assignments, Out, Overwrite, Topic, files_read, stage_assignments
from litter_lab.results import results_folder


def command(
    path: Annotated[Path, typer.Argument(help="An image, a folder of images, a video or a bag.")],
    out: Out,
    assignments: Assignments = None,
    model: Annotated[
        str | None, typer.Option(help="none, classical, realtime, puie, or a model's folder.")
    ] = None,
    samples: Annotated[
        int | None,
        typer.Option(help="For puie: 1 gives a variant, and more the mean of that many."),
    ] = None,
    seed: Annotated[int | None, typer.Option(help="For puie: chooses the variants.")] = None,
    sequence: Annotated[
        bool, typer.Option("--sequence", help="The folder's images are frames of one video.")
    ] = False,
    topic: Topic = None,
    overwrite: Overwrite = False,
) -> None:
    """Restore colour and contrast, and write each picture as DIR/<stem>.png."""
    from litter_lab.progress import progress
    from litter_lab.recordings.images import save_image
    from litter_lab.recordings.sources import open_frames
    from litter_lab.segmenting.stages import chosen_topic
    from litter_perception.configuration import load_configuration
    from litter_perception.enhance.enhancer import Enhancer

    assignments = stage_assignments("enhancer", assignments, model, None, topic)
    sampling = {"samples": samples, "seed": seed}
    assignments += [f"enhancer.{name}:={n}" for name, n in sampling.items() if n is not None]
    settings, inputs = load_configuration(assignments).enhancer, files_read(assignments, path)
    source = open_frames(path, topic=chosen_topic(settings), sequence=sequence)

    written = 0
    with results_folder(out, overwrite=overwrite, reading=inputs) as folder:
        enhancer = Enhancer(settings, prepare=True)
        for stem, _, frame in progress(source, "Enhancing", source.count):
            if not source.is_sequence:
                enhancer.reset()
            save_image(folder / f"{stem}.png", enhancer(frame))
            written += 1
    typer.echo(
        f"Wrote {written} to {out} with {settings.model}; skipped {source.rejected.total()}."
    )
