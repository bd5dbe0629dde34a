"""`litter train enhancer`"""

from pathlib import Path
from typing import Annotated

import typer

from litter_cli.options import Out, Overwrite, files_read
from litter_lab.datasets.water import Water
from litter_lab.training.enhancer.recipe import RECIPES, Architecture, tuning_recipe


def command(
    data: Annotated[
        Path, typer.Argument(help="A folder with raw/ and reference/, or with these in train/.")
    ],
    out: Out,
    model: Annotated[
        Architecture, typer.Option(help="What to train, without --from.")
    ] = Architecture.REALTIME,
    start: Annotated[
        str | None,
        typer.Option("--from", help="Fine-tune this: realtime, puie or a folder.", metavar="MODEL"),
    ] = None,
    photos: Annotated[
        Path | None,
        typer.Option(help="Clean photos to put under modelled water: a folder or a COCO file."),
    ] = None,
    width: Annotated[
        int | None, typer.Option(min=4, max=256, help="Channels a layer, without --from.")
    ] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="How many batches to fit.")] = None,
    minutes: Annotated[float | None, typer.Option(min=0.01, help="Fit within this time.")] = None,
    val_share: Annotated[
        float, typer.Option(min=0, max=0.5, help="Share of the pairs to hold out, by scene.")
    ] = 0.15,
    leave_out: Annotated[
        Water | None, typer.Option(help="Hold out this water instead, to test generalising.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seeds weights and batches.")] = 0,
    terms: Annotated[
        str, typer.Option(help="Who may use the pictures, for the model's card.")
    ] = "Those terms were not stated.",
    device: Annotated[str, typer.Option(help="auto, cpu or cuda.")] = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Train an enhancer on pairs of raw and reference pictures. After a kill, it resumes."""
    from litter_lab.datasets.load import load_dataset
    from litter_lab.datasets.pairs import list_pairs
    from litter_lab.recordings.images import list_images
    from litter_lab.results import results_folder
    from litter_lab.training.checkpoint import Checkpoint
    from litter_lab.training.enhancer.train import train_enhancer
    from litter_lab.training.enhancer.training_set import TrainingSet
    from litter_perception.enhance.learned import open_model
    from litter_perception.inference.runtime import InferenceSettings, resolve_device

    on_gpu = (
        resolve_device(InferenceSettings.parse({"device": device}, "--device").device) == "cuda"
    )
    trained = open_model(start) if start else None
    if trained:
        recipe = tuning_recipe(
            Architecture(trained.config["architecture"]), trained.config["width"]
        )
    else:
        recipe = RECIPES[model].changed(width=width or RECIPES[model].width)
    recipe = recipe.changed(steps=steps or recipe.steps, minutes=minutes, seed=seed)
    photo_paths: list[Path] = []
    if photos and photos.is_file():
        photo_paths = [sample.path for sample in load_dataset(photos).samples]
    elif photos:
        photo_paths = list_images(photos)

    with results_folder(out, overwrite=overwrite, reading=files_read(None, data, photos)) as folder:
        pictures = TrainingSet.read(list_pairs(data, "train"), photo_paths)
        held_out = pictures.held_out(val_share, leave_out)
        inputs = pictures.raws, pictures.references, pictures.photos, held_out, start or ""
        checkpoint = Checkpoint.beside(out, recipe, inputs)
        card = train_enhancer(
            recipe,
            pictures,
            held_out,
            folder,
            terms=terms,
            start=trained,
            device="cuda" if on_gpu else "cpu",
            checkpoint=checkpoint,
        )
    checkpoint.discard()
    typer.echo(f"{card}\nWrote {out}; run it with enhancer:={out.resolve()}")
