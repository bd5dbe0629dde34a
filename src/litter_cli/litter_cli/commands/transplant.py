"""`litter transplant`"""

from pathlib import Path
from typing import Annotated

import typer

from litter_cli import learning_options as learning
from litter_cli.options import Out, Overwrite, Topic
from litter_cli.pages import LOOPBACK, Host, Port
from litter_perception.errors import InputError


def command(
    litter: Annotated[Path, typer.Argument(help="Labelled pictures to cut litter from.")],
    backgrounds: Annotated[Path, typer.Argument(help="A folder, video or bag with no litter.")],
    out: Out,
    count: Annotated[int, typer.Option(help="Pictures to make.", min=1, max=100_000)] = 200,
    by_hand: Annotated[bool, typer.Option("--by-hand", help="Place them in a browser.")] = False,
    host: Host = LOOPBACK,
    port: Port = 8152,
    match_water: Annotated[bool, typer.Option(help="Match its colour and blur.")] = True,
    class_map: learning.ClassMap = "",
    topic: Topic = None,
    seed: learning.Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Paste labelled litter onto your own backgrounds, and write COCO."""
    from litter_console.locking import sole_use
    from litter_console.server import serve
    from litter_console.transplant import TransplantPage
    from litter_lab.datasets.clean import load_clean
    from litter_lab.datasets.coco_writer import CocoWriter
    from litter_lab.datasets.splits import load_training
    from litter_lab.datasets.taco import mapped
    from litter_lab.progress import progress
    from litter_lab.results import results_folder
    from litter_lab.transplant.batch import cut_out, random_transplants, require_cutouts
    from litter_lab.transplant.folder import describe_transplants, is_by_hand, open_by_hand

    if is_by_hand(out) and not by_hand:
        raise InputError(
            f"{out} holds pictures placed by hand; add to them with --by-hand, "
            "or choose another --out"
        )
    (source,) = mapped([load_training(litter)], class_map)
    cutouts = require_cutouts(cut_out(source.samples))
    frames = load_clean([backgrounds], source, topic)
    description = describe_transplants(litter, backgrounds)
    if by_hand:
        open_by_hand(out, overwrite=overwrite, reading=[litter, backgrounds])
        with sole_use(out):
            page = TransplantPage(cutouts, frames, out, description, match_water=match_water)
            serve(page.app(), host, port)
        print(f"{out} holds {len(page)} pictures")
        return
    with results_folder(out, overwrite=overwrite, reading=[litter, backgrounds]) as folder:
        writer = CocoWriter(folder, description)
        made = random_transplants(cutouts, frames, count, seed=seed, match_water=match_water)
        for one in progress(made, "Transplanting", len(made), leave=False):
            writer.add(one.name, one.image(), one.truth())
        writer.save()
    print(f"Wrote {len(writer)} pictures to {out}")
