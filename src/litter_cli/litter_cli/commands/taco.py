"""`litter taco`"""

import json
from pathlib import Path
from typing import Annotated

import typer

from litter_cli import learning_options as learning
from litter_cli.options import Out, Overwrite

command = typer.Typer(help="The TACO paper's statistics and scores.", no_args_is_help=True)

Taco = Annotated[Path, typer.Argument(help="TACO's folder, or any COCO file.", metavar="DATA")]


@command.command()
def stats(
    data: Taco, out: Out, class_map: learning.ClassMap = "", overwrite: Overwrite = False
) -> None:
    """Plot resolutions, classes, backgrounds and box sizes."""
    from litter_lab.datasets.taco import label_files, load_whole
    from litter_lab.research.taco_report import plot_statistics
    from litter_lab.results import results_folder

    with results_folder(out, overwrite=overwrite, reading=data) as folder:
        plot_statistics(load_whole(data, class_map), label_files(data), folder)
    print(f"Wrote the plots to {out}")


@command.command()
def score(
    data: Taco,
    out: Out,
    model: Annotated[str, typer.Option(help="Any camera model but `paper`.")] = "zero_shot",
    split: Annotated[str, typer.Option(help="Of a folder, where no --fold is given.")] = "test",
    fold: learning.Fold = None,
    tiles: Annotated[int, typer.Option(help="Sliding windows along the longer side.")] = 1,
    class_map: learning.ClassMap = "taco-10",
    device: learning.Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Give mask AP under the class, litter and ratio scores, and confusion matrices."""
    from litter_lab.datasets.taco import load_fold, load_mapped
    from litter_lab.research.taco_report import format_table, plot_confusions
    from litter_lab.research.taco_scores import TacoScores
    from litter_lab.results import results_folder
    from litter_perception.camera.settings import CameraSettings

    settings = CameraSettings.parse({"model": model, "tiles": tiles, "device": device})
    if fold is None:
        (dataset,) = load_mapped([data], class_map, split)
    else:
        dataset = load_fold(data, fold, class_map)["test"]
    with results_folder(out, overwrite=overwrite, reading=data) as folder:
        scores = TacoScores.of_model(dataset, settings)
        table = scores.table()
        document = {"format_version": 1, "model": model, "tiles": tiles, "mask_ap": table}
        (folder / "scores.json").write_text(json.dumps(document, indent=2) + "\n")
        plot_confusions(scores, folder)
    print(format_table(table))
