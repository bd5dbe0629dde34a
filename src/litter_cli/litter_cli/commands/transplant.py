"""`litter transplant`"""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from litter_cli import learning_options as learning
from litter_cli.options import Out, Overwrite, Topic


def command(
    litter: Annotated[Path, typer.Argument(help="Labelled pictures to cut litter from.")],
    backgrounds: Annotated[Path, typer.Argument(help="A folder, video or bag with no litter.")],
    out: Out,
    count: Annotated[int, typer.Option(help="Pictures to make.", min=1, max=100_000)] = 200,
    by_hand: Annotated[bool, typer.Option("--by-hand", help="Place them in a browser.")] = False,
    port: Annotated[int, typer.Option(help="For --by-hand; 0 is any.", min=0, max=65535)] = 0,
    match_water: Annotated[bool, typer.Option(help="Match its colour and blur.")] = True,
    class_map: learning.ClassMap = "",
    topic: Topic = None,
    seed: learning.Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Paste labelled litter onto your own backgrounds, and write COCO."""
    from tqdm import tqdm

    from litter_lab.datasets.clean import load_clean
    from litter_lab.datasets.coco_writer import CocoWriter
    from litter_lab.datasets.taco import load_mapped, training_part
    from litter_lab.results import results_folder
    from litter_lab.transplant.batch import cut_out, random_transplants, require_cutouts
    from litter_lab.transplant.page import PageServer, Studio

    with results_folder(out, overwrite=overwrite, reading=[litter, backgrounds]) as folder:
        (source,) = load_mapped([training_part(litter)], class_map)
        cutouts = require_cutouts(cut_out(source.samples))
        frames = load_clean([backgrounds], source, topic)
        description = f"Litter from {litter.name}, transplanted onto {backgrounds.name}"
        if by_hand:
            writer = CocoWriter(out, description)
            server = PageServer(Studio(cutouts, frames, writer), port)
        else:
            writer = CocoWriter(folder, description)
            made = random_transplants(cutouts, frames, count, seed=seed, match_water=match_water)
            for one in tqdm(made, "Transplanting", disable=None, leave=False):
                writer.add(one.name, one.image(), one.truth())
            writer.save()
    if by_hand:
        # The folder is in place by now, so each picture is safe as soon as it is saved.
        print(f"Open {server.url} and press Ctrl-C here when you are done.", flush=True)
        with server, suppress(KeyboardInterrupt):
            server.serve_forever()
    print(f"Wrote {len(writer)} pictures to {out}")
