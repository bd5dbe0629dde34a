"""The TACO paper's figures: statistics of a data set, and confusion matrices."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from litter_lab.datasets.dataset import Dataset
from litter_lab.datasets.tables import read_json
from litter_lab.research.taco_scores import SCORES, TacoScores

MIN_RATIOS = (10, 50)
SIZE_EDGES_PX = (0, 16, 32, 64, 128, 256, 512, 1024)
# Class names are the user's text, in which a dollar sign starts no formula.
plain_text = matplotlib.rc_context({"text.parse_math": False})


@plain_text
def plot_statistics(dataset: Dataset, files: list[Path], folder: Path) -> None:
    """Figures 2 to 5. Background tags are drawn if the COCO `files` have any."""
    truths = [sample.truth() for sample in dataset.samples]
    sizes = Counter((truth.width, truth.height) for truth in truths)
    figure = Figure(figsize=(6, 5), layout="constrained")
    axes = figure.subplots()
    axes.scatter(
        *np.array(list(sizes)).T, s=[20 * count**0.5 for count in sizes.values()], alpha=0.5
    )
    axes.set(title=f"Resolutions of {len(truths):,} pictures", xlabel="width", ylabel="height")
    figure.savefig(folder / "resolutions.png")

    objects = [(truth.label(one), one.region.box) for truth in truths for one in truth.instances]
    counts = Counter(label for label, _ in objects)
    _bars(counts, "Annotations by class").savefig(folder / "classes.png")
    supercategories, tags = _coco_counts(files)
    if supercategories:
        _bars(supercategories, "Annotations by supercategory").savefig(
            folder / "supercategories.png"
        )
    if tags:
        _bars(tags, "Pictures by background tag").savefig(folder / "backgrounds.png")

    names = [name for name, _ in counts.most_common()]
    histogram = np.zeros((len(names), len(SIZE_EDGES_PX)), int)
    for label, box in objects:
        side_px = (box.width * box.height) ** 0.5
        histogram[names.index(label), np.digitize(side_px, SIZE_EDGES_PX) - 1] += 1
    figure = _grid(histogram, names, [f"≥ {edge}" for edge in SIZE_EDGES_PX])
    figure.axes[0].set(title="Box sizes", xlabel="side of a square of equal area, px")
    figure.savefig(folder / "box_sizes.png")


@plain_text
def plot_confusions(scores: TacoScores, folder: Path) -> None:
    for min_ratio in MIN_RATIOS:
        counts, predicted = scores.confusion(min_ratio)
        figure = _grid(counts, list(predicted), list(scores.dataset.classes))
        figure.axes[0].set(title=f"Ratio score > {min_ratio}", xlabel="true", ylabel="predicted")
        figure.savefig(folder / f"confusion_{min_ratio}.png")


def format_table(table: Mapping[str, Mapping[str, float]]) -> str:
    rows = [f"{'Mask AP':<10}" + "".join(f"{name + ' score':>14}" for name in SCORES)]
    for task, precisions in table.items():
        rows.append(f"{task:<10}" + "".join(f"{value:>14.1f}" for value in precisions.values()))
    return "\n".join(rows)


def _coco_counts(files: list[Path]) -> tuple[Counter[str], Counter[str]]:
    supercategories: Counter[str] = Counter()
    tags: Counter[str] = Counter()
    for document in map(read_json, files):
        above = {str(one["id"]): one.get("supercategory") for one in document["categories"]}
        supercategories.update(
            filter(None, (above[str(one["category_id"])] for one in document["annotations"]))
        )
        tag_names = {one["id"]: one["name"] for one in document.get("scene_categories", ())}
        for scene in document.get("scene_annotations", ()):
            tags.update(tag_names[tag] for tag in set(scene["background_ids"]) if tag in tag_names)
    return supercategories, tags


def _bars(counts: Mapping[str, int], title: str) -> Figure:
    names = sorted(counts, key=counts.__getitem__)
    figure = Figure(figsize=(7, 1.2 + 0.25 * len(names)), layout="constrained")
    axes = figure.subplots()
    axes.bar_label(axes.barh(names, [counts[name] for name in names]), padding=2)
    axes.set(title=title)
    axes.margins(x=0.08, y=0.01)
    return figure


def _grid(counts: np.ndarray, rows: list[str], columns: list[str]) -> Figure:
    figure = Figure(figsize=(3 + 0.5 * len(columns), 2.2 + 0.35 * len(rows)), layout="constrained")
    axes = figure.subplots()
    axes.imshow(
        counts**0.5, cmap="Blues", aspect="auto", vmin=0, vmax=1.6 * counts.max(initial=1) ** 0.5
    )
    axes.set_xticks(range(len(columns)), columns, rotation=45, ha="right")
    axes.set_yticks(range(len(rows)), rows)
    for row, column in np.argwhere(counts):
        axes.text(column, row, counts[row, column], ha="center", va="center")
    return figure
