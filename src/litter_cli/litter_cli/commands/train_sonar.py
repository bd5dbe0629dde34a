"""`litter train sonar`"""

from pathlib import Path
from typing import Annotated, TypeVar

import typer

from litter_cli import learning_options as learning
from litter_cli.options import Out, Overwrite
from litter_perception.errors import SettingsError

Value = TypeVar("Value")


def command(
    data: Annotated[Path, typer.Argument(help="COCO or YOLO labels, or images/ beside masks/.")],
    out: Out,
    split: Annotated[
        str | None, typer.Option(help="What to fit on, such as paper_split/train.")
    ] = None,
    val_split: Annotated[
        str | None, typer.Option(help="What to validate on; by default the split's `val`.")
    ] = None,
    preset: Annotated[str | None, typer.Option(help="default, fine-tune, site or paper.")] = None,
    start: Annotated[
        str | None,
        typer.Option("--from", help="Fine-tune this model: debris, or a folder.", metavar="MODEL"),
    ] = None,
    clean: Annotated[
        list[Path] | None, typer.Option(help="A recording with nothing to find; repeatable.")
    ] = None,
    profile: Annotated[str, typer.Option(help="The sonar's profile.")] = "generic",
    seabed: Annotated[
        list[str] | None,
        typer.Option(
            help="Real bottoms with a box on each man-made object; repeatable.",
            metavar="COCO[,PROFILE]",
        ),
    ] = None,
    terms: learning.Terms = "",
    litter_classes: learning.LitterClasses = "",
    architecture: Annotated[
        str | None, typer.Option(help="unet, linknet, pspnet or deeplabv3, at full size.")
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(help="A timm name, such as vgg16 or inception_v3, at full size.")
    ] = None,
    pretrained: Annotated[
        bool | None, typer.Option("--pretrained/--scratch", help="Start from ImageNet or not.")
    ] = None,
    steps: Annotated[int | None, typer.Option(help="How many batches to fit.")] = None,
    minutes: Annotated[float | None, typer.Option(help="Finish within this time.")] = None,
    seed: Annotated[int | None, typer.Option(help="Seeds weights and batches.")] = None,
    recipe: Annotated[
        Path | None, typer.Option(help="YAML with changes to the preset, as in a model's folder.")
    ] = None,
    device: Annotated[str, typer.Option(help="auto, cpu or cuda.")] = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Train or fine-tune a sonar model. After a kill, the same command resumes."""
    from litter_lab.datasets.litter_classes import choose_litter
    from litter_lab.datasets.load import load_dataset
    from litter_lab.recordings.sources import open_pings
    from litter_lab.training.sonar.recipe import choose_recipe
    from litter_lab.training.sonar.splits import load_splits
    from litter_lab.training.sonar.train import TrainingData, train_sonar
    from litter_perception.sonar.model import SonarModel
    from litter_perception.sonar.profile import load_profile
    from litter_perception.sonar.segmenter import SonarSegmenter
    from litter_perception.sonar.settings import SonarSettings

    if start and (architecture or encoder):
        raise SettingsError("--from keeps its model's design; drop --architecture and --encoder")
    settings, sonar = SonarSettings.parse({"device": device}, "--device"), load_profile(profile)
    chosen = choose_recipe(
        preset or ("fine-tune" if start else "default"),
        recipe,
        design=_given(architecture=architecture, encoder=encoder),
        **_given(pretrained=pretrained, steps=steps, minutes=minutes, seed=seed),
    )
    recordings = [open_pings(path, sonar) for path in clean or ()]
    boxed = [(Path(path), name) for path, _, name in (one.partition(",") for one in seabed or ())]
    sources = [f"`{data.name}`" + (f" ({split})" if split else "")]
    sources += [f"`{path.parent.name}/{path.name}`" for path, _ in boxed]
    parts = filter(None, load_splits(data, split, val_split))
    labelled, *validation = choose_litter(litter_classes, *parts)
    training_data = TrainingData(
        labelled,
        validation[0] if validation else None,
        clean=(ping for recording in recordings for _, _, ping in recording),
        profile=sonar,
        source=", ".join(sources),
        boxed=[(load_dataset(path), load_profile(name or profile)) for path, name in boxed],
        terms=terms,
    )
    figures = train_sonar(
        training_data,
        chosen,
        out,
        start=SonarModel.open(start) if start else None,
        device=settings.device,
        overwrite=overwrite,
    )
    SonarSegmenter(settings.model_copy(update={"model": str(out)}), prepare=True)
    for name, value in figures.items():
        typer.echo(f"{name:<28}{value:.3f}")
    typer.echo(f"Wrote {out}; run it with sonar_model:={out.resolve()}")


def _given(**options: Value | None) -> dict[str, Value]:
    return {name: value for name, value in options.items() if value is not None}
