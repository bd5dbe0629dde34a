"""`litter adapt` for the sonar: fine-tunes a model on a few labelled pings."""

from collections.abc import Sequence
from pathlib import Path

from litter_lab.adaptation.boxes import outline_boxes
from litter_lab.adaptation.outcome import Outcome
from litter_lab.datasets.dataset import Dataset
from litter_lab.datasets.relabel import relabel
from litter_lab.datasets.taco import class_map_for
from litter_lab.recordings.sources import open_pings
from litter_lab.training.camera.threshold import SHOWN, choose_threshold, scorer_at
from litter_lab.training.camera.train import hold_back
from litter_lab.training.recipe import parse_changes
from litter_lab.training.sonar.recipe import PRESETS
from litter_lab.training.sonar.train import TrainingData, train_sonar
from litter_perception.inference.runtime import Runtime
from litter_perception.segmentation import Segmentation
from litter_perception.sonar.model import SonarModel
from litter_perception.sonar.ping import ping_from_image
from litter_perception.sonar.profile import load_profile
from litter_perception.sonar.segmenter import SonarSegmenter
from litter_perception.sonar.settings import SonarSettings


def adapt_sonar(
    labelled: Dataset,
    clean: Sequence[Path],
    settings: SonarSettings,
    out: Path,
    class_map: str = "",
    topic: str | None = None,
    changes: Sequence[str] = (),
) -> Outcome:
    """Starts from `settings.model`, and keeps its classes beside any new ones."""
    recipe = PRESETS["fine-tune"].changed(**parse_changes(changes))
    profile = load_profile(settings.profile)
    recordings = [open_pings(path, profile, topic=topic) for path in clean]
    start = SonarModel.open(settings.model)
    known = Dataset(start.config.classes, frozenset(start.config.not_litter), ())
    labelled = outline_boxes(labelled, Runtime(settings, prepare=True))
    _, labelled = relabel([known, labelled], class_map_for(labelled.classes[1:], class_map))
    kept, held = hold_back(labelled, recipe.seed)
    before = scorer_at(held, _predict(settings, held), settings.threshold).summary()

    pings = (ping for recording in recordings for _, _, ping in recording)
    data = TrainingData(kept, held, pings, profile)
    train_sonar(data, recipe, out, start=start, device=settings.device, overwrite=True)
    results = _predict(settings.model_copy(update={"model": str(out)}), held)
    threshold, _ = choose_threshold(held, results)
    after = scorer_at(held, results, threshold).summary()
    names = {"miou": "mIoU", **SHOWN}
    scores = {text: (before[name], after[name]) for name, text in names.items()}
    return Outcome(len(held.samples), start.folder.path.name, scores, threshold)


def _predict(settings: SonarSettings, dataset: Dataset) -> list[Segmentation]:
    segmenter = SonarSegmenter(settings.model_copy(update={"threshold": 0.01}), prepare=True)
    return [segmenter(ping_from_image(one.image(), segmenter.profile)) for one in dataset.samples]
