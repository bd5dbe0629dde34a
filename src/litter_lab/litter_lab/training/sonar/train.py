"""From labelled pings to a model folder."""

import hashlib
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import torch

from litter_lab.datasets.dataset import Dataset
from litter_lab.datasets.mask_folder import FLS_CLASSES
from litter_lab.evaluation.scores import Scorer
from litter_lab.results import results_folder
from litter_lab.training.sonar.batches import Batches
from litter_lab.training.sonar.fit import Checkpoint, fit
from litter_lab.training.sonar.folder import write_card, write_model
from litter_lab.training.sonar.recipe import Recipe
from litter_lab.training.sonar.simulated import simulated_tiles
from litter_lab.training.sonar.start import initial_network
from litter_lab.training.sonar.tiles import TrainingTiles, clean_tiles, dataset_tiles
from litter_perception.arrays import Floats, Pixels
from litter_perception.inference.runtime import Device, resolve_device
from litter_perception.sonar.model import SonarConfig, SonarModel
from litter_perception.sonar.network import SonarNetwork
from litter_perception.sonar.ping import Ping, ping_from_image
from litter_perception.sonar.profile import SonarProfile
from litter_perception.sonar.segmenter import SonarSegmenter
from litter_perception.sonar.settings import SonarSettings

FLS_TERMS = "non-commercial: fitted on the Marine Debris FLS data set, which states no licence"
OWN_TERMS = "those of the data that it was fitted on"


@dataclass(frozen=True)
class TrainingData:
    labelled: Dataset
    validation: Dataset | None = None
    clean: Iterable[Ping] = ()
    """Pings with nothing to find."""
    profile: SonarProfile = SonarProfile()  # noqa: RUF009 (it is immutable)
    """How to read the data sets' pictures."""
    source: str = "the user's own pings"
    """What the model's card calls the data."""


def train_sonar(
    data: TrainingData,
    recipe: Recipe,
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
    config = SonarConfig(classes=classes, not_litter=not_litter, design=recipe.design)
    terms = FLS_TERMS if classes == FLS_CLASSES else OWN_TERMS
    if start and terms == OWN_TERMS:
        terms = f"{OWN_TERMS}, and of the model it started from ({start.folder.terms})"
    target = torch.device("cuda" if resolve_device(device) == "cuda" else "cpu")

    inputs = [data.labelled.samples[0].path, *([start.folder.path] if start else [])]
    with results_folder(out, overwrite=overwrite, reading=inputs) as folder:
        torch.manual_seed(recipe.seed)
        network = initial_network(config, recipe, start)
        network.to(target, memory_format=torch.channels_last)
        tiles = TrainingTiles(
            dataset_tiles(data.labelled, data.profile),
            simulated_tiles(recipe.simulated_pings, classes),
            clean_tiles(data.clean, recipe.seed),
            dataset_tiles(data.validation, data.profile) if data.validation else (),
        )
        batches = Batches(tiles, recipe, [classes.index(name) for name in not_litter], target)
        checkpoint = Checkpoint(
            Path(f"{out.resolve()}.checkpoint"), _run_name(recipe, tiles, start)
        )
        rounds = fit(network, batches, tiles.validation, recipe, checkpoint)

        # Simulated pings keep the training data out of the folder, but a new sonar needs its own.
        samples = tiles.labelled if start else tiles.simulated or tiles.labelled
        write_model(folder, network, config, terms, samples)
        figures = {}
        if data.validation:
            segmenter = SonarSegmenter(SonarSettings(), model=TrainedModel(network, config))
            figures = score(segmenter, data.validation, data.profile)
        write_card(folder, data.source, recipe, tiles, rounds, figures)
    checkpoint.path.unlink()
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


def _run_name(recipe: Recipe, tiles: TrainingTiles, start: SonarModel | None) -> str:
    digest = hashlib.sha256(f"{recipe!r} {start and start.folder.fingerprint}".encode())
    for tile in (*tiles.labelled, *tiles.clean):
        digest.update(tile.echoes.data)
        digest.update(tile.labels.data)
    return digest.hexdigest()
