"""`litter adapt` for the sonar: fine-tunes a model on clean recordings and any labelled pings."""

import math
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from litter_lab.adaptation.boxes import outline_boxes
from litter_lab.adaptation.outcome import Outcome
from litter_lab.datasets.dataset import Dataset
from litter_lab.datasets.relabel import relabel
from litter_lab.datasets.taco import class_map_for
from litter_lab.recordings.sources import open_pings
from litter_lab.training.camera.threshold import SHOWN, choose_threshold, scorer_at
from litter_lab.training.camera.train import hold_back
from litter_lab.training.recipe import parse_changes
from litter_lab.training.sonar.nature import marked_as_debris
from litter_lab.training.sonar.recipe import PRESETS, SonarRecipe
from litter_lab.training.sonar.seabed import sample_pings
from litter_lab.training.sonar.simulated import CLASS_OF_KIND
from litter_lab.training.sonar.train import TrainingData, train_sonar
from litter_perception.errors import InputError
from litter_perception.inference.runtime import Runtime
from litter_perception.segmentation import Segmentation
from litter_perception.sonar.model import SonarModel
from litter_perception.sonar.ping import Ping, ping_from_image
from litter_perception.sonar.profile import load_profile
from litter_perception.sonar.segmenter import SonarSegmenter
from litter_perception.sonar.settings import SonarSettings

HELD_BACK_SHARE = 0.2
MIN_CLEAN_PINGS = 5
SIMULATED_PINGS = 20


def adapt_sonar(
    labelled: Dataset | None,
    clean: Sequence[Path],
    settings: SonarSettings,
    out: Path,
    class_map: str = "",
    topic: str | None = None,
    changes: Sequence[str] = (),
) -> Outcome:
    """Starts from `settings.model`, and keeps its classes beside any new ones."""
    recipe = PRESETS["fine-tune" if labelled else "site"].changed(**parse_changes(changes))
    profile = load_profile(settings.profile)
    recordings = [open_pings(path, profile, topic=topic) for path in clean]
    pings = (ping for recording in recordings for _, _, ping in recording)
    start = SonarModel.open(settings.model)
    known = Dataset(start.config.classes, frozenset(start.config.not_litter), ())
    if labelled is None:
        return _learn_bottom(sample_pings(pings, recipe.seed), known, settings, recipe, out)
    labelled = outline_boxes(labelled, Runtime(settings, prepare=True))
    _, labelled = relabel([known, labelled], class_map_for(labelled.classes[1:], class_map))
    kept, held = hold_back(labelled, recipe.seed)
    before = scorer_at(held, _predict(settings, held), settings.threshold).summary()

    data = TrainingData(kept, held, pings, profile)
    train_sonar(data, recipe, out, start=start, device=settings.device, overwrite=True)
    results = _predict(settings.model_copy(update={"model": str(out)}), held)
    threshold, _ = choose_threshold(held, results)
    after = scorer_at(held, results, threshold).summary()
    names = {"miou": "mIoU", **SHOWN}
    scores = {text: (before[name], after[name]) for name, text in names.items()}
    return Outcome(len(held.samples), start.folder.path.name, scores, threshold)


def _learn_bottom(
    pings: Sequence[Ping], known: Dataset, settings: SonarSettings, recipe: SonarRecipe, out: Path
) -> Outcome:
    """Lays simulated objects on the site's bottom. The last pings are held back to score it."""
    if len(pings) < MIN_CLEAN_PINGS:
        raise InputError(
            f"without labelled DATA, --clean must give at least {MIN_CLEAN_PINGS} pings of the "
            f"site's bottom with no litter on it; got {len(pings)}"
        )
    count = round(len(pings) * HELD_BACK_SHARE)
    start = SonarModel.open(settings.model)
    data = TrainingData(known, clean=pings[:-count], source="the user's own clean recordings")
    train_sonar(data, recipe, out, start=start, device=settings.device, overwrite=True)
    before, after = (
        _bottom_scores(settings.model_copy(update={"model": model}), pings[-count:])
        for model in (settings.model, str(out))
    )
    scores = {name: (before[name], after[name]) for name in before}
    return Outcome(count, start.folder.path.name, scores, settings.threshold)


def _bottom_scores(settings: SonarSettings, clean: Sequence[Ping]) -> dict[str, float]:
    """The second figure shows up a model that has learnt to find nothing."""
    segmenter = SonarSegmenter(settings, prepare=True)
    litter = set(segmenter.classes) - segmenter.not_litter
    marked = marked_as_debris(segmenter, SIMULATED_PINGS)
    found = [share for kind, share in marked.items() if CLASS_OF_KIND.get(kind, kind) in litter]
    return {
        "false per ping": fmean(len(segmenter(ping).litter) for ping in clean),
        "simulated found": fmean(found or [math.nan]),
    }


def _predict(settings: SonarSettings, dataset: Dataset) -> list[Segmentation]:
    segmenter = SonarSegmenter(settings.model_copy(update={"threshold": 0.01}), prepare=True)
    return [segmenter(ping_from_image(one.image(), segmenter.profile)) for one in dataset.samples]
