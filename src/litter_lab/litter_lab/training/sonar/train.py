"""From labelled pings to a model folder."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from litter_lab.datasets.dataset import Dataset
from litter_lab.datasets.mask_folder import FLS_CLASSES
from litter_lab.evaluation.scores import Scorer
from litter_lab.results import results_folder
from litter_lab.training.checkpoint import Checkpoint
from litter_lab.training.folder import write_card, write_weights
from litter_lab.training.sonar import seabed
from litter_lab.training.sonar.fit import fit_network
from litter_lab.training.sonar.recipe import SonarRecipe
from litter_lab.training.sonar.simulated import simulated_tiles
from litter_lab.training.sonar.start import initial_network
from litter_lab.training.sonar.tiles import TrainingTiles, dataset_tiles
from litter_perception.arrays import Floats, Pixels
from litter_perception.inference.runtime import Device, resolve_device
from litter_perception.model_folder import ModelFolder
from litter_perception.sonar.instances import UNKNOWN
from litter_perception.sonar.model import CALIBRATION_FILE, KIND, SonarConfig, SonarModel
from litter_perception.sonar.network import SonarNetwork
from litter_perception.sonar.ping import Ping, ping_from_image
from litter_perception.sonar.profile import SonarProfile
from litter_perception.sonar.segmenter import SonarSegmenter
from litter_perception.sonar.settings import SonarSettings

FLS_TERMS = "non-commercial: fitted on the Marine Debris FLS data set, which states no licence"
OWN_TERMS = "those of the data that it was fitted on"
CALIBRATION_TILES = 6
"""Of each of two kinds."""


@dataclass(frozen=True)
class TrainingData:
    labelled: Dataset
    """Without samples, it only names the classes."""
    validation: Dataset | None = None
    clean: Iterable[Ping] = ()
    """Pings with nothing to find."""
    profile: SonarProfile = SonarProfile()  # noqa: RUF009 (it is immutable)
    """How to read the data sets' pictures."""
    source: str = "the user's own pings"
    """What the model's card calls the data."""
    boxed: Sequence[tuple[Dataset, SonarProfile]] = ()
    """Real bottoms of any sonars, with a box on each man-made object."""
    terms: str = ""
    """Who may use the weights, where the data's own terms are known."""


def train_sonar(
    data: TrainingData,
    recipe: SonarRecipe,
    out: Path,
    *,
    start: SonarModel | None = None,
    device: Device = "auto",
    overwrite: bool = False,
) -> dict[str, float]:
    """Writes a model folder and returns its figures on the validation data, if there is any.

    With `start` it fine-tunes that model, whose design then replaces the recipe's. A run that was
    killed leaves `<out>.checkpoint`, from which the same call continues.
    """
    if start:
        recipe = recipe.changed(design=start.config.design, pretrained=False)
    classes, not_litter = data.labelled.classes, tuple(sorted(data.labelled.not_litter))
    if UNKNOWN not in classes and (data.boxed or (start and UNKNOWN in start.config.classes)):
        classes = (*classes, UNKNOWN)
    config = SonarConfig(classes=classes, not_litter=not_litter, design=recipe.design)
    target = torch.device("cuda" if resolve_device(device) == "cuda" else "cpu")

    datasets = [data.labelled, *(dataset for dataset, _ in data.boxed)]
    inputs = [one.samples[0].path for one in datasets if one.samples]
    inputs += [start.folder.path] if start else []
    with results_folder(out, overwrite=overwrite, reading=inputs) as folder:
        torch.manual_seed(recipe.seed)
        network = initial_network(config, recipe, start)
        network.to(target, memory_format=torch.channels_last)
        tiles = _tiles(data, recipe, classes)
        real = (*tiles.labelled, *tiles.seabed)
        pictures = [picture for tile in real for picture in (tile.echoes, tile.labels)]
        origin = start.folder.fingerprint if start else ""
        checkpoint = Checkpoint.beside(out, recipe, [origin, *pictures])
        fixtures = [classes.index(name) for name in not_litter]
        rounds = fit_network(network, tiles, fixtures, recipe, checkpoint)

        model = ModelFolder(folder, KIND, _terms(data, start), config.model_dump(mode="json"))
        model.write_manifest()
        write_weights(network, model.weights)
        np.savez_compressed(folder / CALIBRATION_FILE, tiles=_calibration_tiles(tiles))
        figures = {}
        if data.validation:
            segmenter = SonarSegmenter(SonarSettings(), model=TrainedModel(network, config))
            figures = score(segmenter, data.validation, data.profile)
        facts = _facts(config, data, tiles, start)
        write_card(model, "Sonar model", facts, recipe, rounds, _table(figures))
    checkpoint.discard()
    return figures


def score(segmenter: SonarSegmenter, dataset: Dataset, profile: SonarProfile) -> dict[str, float]:
    """The headline figures, then the IoU of each class that was labelled or found."""
    scorer = Scorer(dataset)
    for sample in dataset.samples:
        scorer.add(sample, segmenter(ping_from_image(sample.image(), profile)))
    summary, ious = scorer.summary(), scorer.total().class_scores()["iou"]
    figures = {
        "mIoU": summary["miou"],
        "litter IoU": summary["litter_iou"],
        "object F1": summary["object_f1"],
        **{f"IoU of {name}": float(ious[index]) for index, name in enumerate(dataset.classes)},
    }
    return {name: value for name, value in figures.items() if not math.isnan(value)}


class TrainedModel:
    """A network, where it was trained, as a segmenter's model."""

    def __init__(self, network: SonarNetwork, config: SonarConfig) -> None:
        self.classes, self.not_litter = config.classes, frozenset(config.not_litter)
        self.device = str(next(network.parameters()).device)
        self._network = network.eval()

    @torch.inference_mode()
    def __call__(self, tile: Pixels) -> Floats:
        pixels = torch.from_numpy(tile)[None, None].to(self.device)
        return self._network(pixels)[0].softmax(dim=0).contiguous().cpu().numpy()


def _tiles(data: TrainingData, recipe: SonarRecipe, classes: Sequence[str]) -> TrainingTiles:
    real = seabed.clean_tiles(seabed.sample_pings(data.clean, recipe.seed))
    for dataset, profile in data.boxed:
        real += seabed.boxed_tiles(dataset, profile, classes.index(UNKNOWN))
    return TrainingTiles(
        dataset_tiles(data.labelled, data.profile),
        simulated_tiles(recipe.simulated_pings, classes),
        seabed.synthetic_tiles(recipe.bottom_pings, recipe.seed),
        real,
        dataset_tiles(data.validation, data.profile) if data.validation else (),
    )


def _terms(data: TrainingData, start: SonarModel | None) -> str:
    if data.terms:
        return data.terms
    if start:
        return f"{OWN_TERMS}, and of the model it started from ({start.folder.terms})"
    return FLS_TERMS if data.labelled.classes == FLS_CLASSES and not data.boxed else OWN_TERMS


def _calibration_tiles(tiles: TrainingTiles) -> Pixels:
    """They stay in the folder, for int8. Made-up pings keep the training data out of it."""
    objects = tiles.simulated or tiles.labelled
    busiest = sorted(objects, key=lambda tile: -len(np.unique(tile.labels[::4, ::4])))
    bottoms = tiles.bottoms[:: len(tiles.bottoms) // CALIBRATION_TILES + 1]
    return np.stack([tile.echoes for tile in (*busiest[:CALIBRATION_TILES], *bottoms)])


def _facts(
    config: SonarConfig, data: TrainingData, tiles: TrainingTiles, start: SonarModel | None
) -> dict[str, str]:
    network = f"{config.design.architecture} with {config.design.encoder}"
    return {
        "Use": "`sonar_model:=` and this folder's path",
        "Network": network + (f", fine-tuned from `{start.folder.path.name}`" if start else ""),
        "Classes": ", ".join(config.classes),
        "Data": f"{data.source}. Tiles: {len(tiles.labelled):,} labelled, "
        f"{len(tiles.seabed):,} of real bottoms, {len(tiles.simulated):,} simulated and "
        f"{len(tiles.bottoms):,} of synthetic bottoms",
    }


def _table(figures: dict[str, float]) -> str:
    rows = [f"| {name} | {value:.3f} |" for name, value in figures.items()]
    return "\n".join(["| Validation, float32 | |", "|---|---|", *rows]) if rows else ""
