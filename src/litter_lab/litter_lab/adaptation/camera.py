"""`litter adapt` for the camera: a new head on a shipped encoder, from a few frames."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from litter_lab.adaptation.boxes import outline_boxes
from litter_lab.adaptation.outcome import Outcome
from litter_lab.datasets.clean import load_clean
from litter_lab.datasets.dataset import Dataset, Sample
from litter_lab.datasets.relabel import relabel, unused_classes
from litter_lab.datasets.seen import add_seen, picture_key
from litter_lab.datasets.taco import class_map_for
from litter_lab.training.camera.folder import write_card, write_manifest
from litter_lab.training.camera.head import (
    EncodedView,
    config_on,
    encode_views,
    fit_head,
    save_head,
)
from litter_lab.training.camera.recipes import HeadRecipe
from litter_lab.training.camera.threshold import SHOWN, choose_threshold, predict, scores_at
from litter_lab.training.camera.train import hold_back
from litter_lab.training.camera.views import read_checked
from litter_lab.transplant.batch import cut_out, random_transplants, require_cutouts
from litter_lab.transplant.paste import Cutout
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.trained.config import PATCH_KIND, PatchConfig, open_camera_model
from litter_perception.camera.trained.patch_model import (
    PatchModel,
    encoder_network,
)
from litter_perception.camera.trained.patch_modules import Probabilities
from litter_perception.errors import InputError
from litter_perception.inference.network import Runner
from litter_perception.inference.runtime import Runtime
from litter_perception.inference.torch_backend import EagerRunner
from litter_perception.model_folder import WEIGHTS_FILE, ModelFolder

logger = logging.getLogger(__name__)

MAX_FRAMES = 3000


@dataclass(frozen=True)
class Site:
    """What is known of the user's water, all with one list of classes."""

    labelled: Dataset
    clean: Dataset
    borrowed: Sequence[Cutout]
    """Litter from elsewhere, to transplant."""

    @classmethod
    def load(
        cls,
        labelled: Dataset | None,
        clean: Sequence[Path],
        litter: Dataset | None,
        runtime: Runtime,
        class_map: str = "",
        topic: str | None = None,
    ) -> "Site":
        sets = [one for one in (labelled, litter) if one]
        if not labelled and not (clean and litter):
            raise InputError("adapt needs labelled DATA, or both --clean and --litter")
        if labelled and len(labelled.samples) > MAX_FRAMES:
            raise InputError(
                f"adapt takes up to {MAX_FRAMES:,} frames, but got {len(labelled.samples):,}; "
                "use `litter train camera`"
            )
        sets = [outline_boxes(one, runtime) for one in sets]
        unused = unused_classes(sets)
        names = [name for one in sets for name in one.classes[1:] if name not in unused]
        sets = relabel(sets, class_map_for(names, class_map) | unused)
        nothing = replace(sets[0], samples=())
        return cls(
            sets[0] if labelled else nothing,
            replace(nothing, samples=tuple(load_clean(clean, nothing, topic))),
            require_cutouts(cut_out(sets[-1].samples)) if litter else (),
        )

    def split(self, seed: int) -> tuple[list[Sample], list[Sample]]:
        """Frames to fit on, and frames to hold back."""
        if len(self.labelled.samples) + len(self.clean.samples) < 2:
            raise InputError("one frame is too few; one more is needed to set the threshold")
        kept: list[Sample] = []
        held: list[Sample] = []
        for dataset in (self.labelled, self.clean):
            if len(dataset.samples) > 1:
                dataset, back = hold_back(dataset, seed)
                held += back.samples
            kept += dataset.samples
        return (kept, held) if held else (kept[:1], kept[1:])


class Adapter:
    def __init__(self, base: str, settings: CameraSettings, recipe: HeadRecipe) -> None:
        self.base = open_camera_model(base, (PATCH_KIND,))
        self.runtime = Runtime(settings, prepare=True)
        self._settings = settings
        self._recipe = recipe

    def adapt(self, site: Site, out: Path, compare: str | None = None) -> Outcome:
        """Sets the threshold on held-back frames, then learns from those as well."""
        torch.manual_seed(self._recipe.seed)
        config = config_on(self.base, site.labelled, self._recipe)
        kept, held = site.split(self._recipe.seed)
        for sample in held:
            read_checked(sample)
        encoder = self.runtime.load(encoder_network(self.base))
        trial = self._trial(site, held)
        before = self._score(compare or str(self.base.path), trial)

        logger.info("Fitting on %d frames, with %d held back.", len(kept), len(held))
        views = self._views(site, kept, encoder, config, len(kept) / (len(kept) + len(held)))
        save_head(fit_head(self.base, config, views, self._recipe)[0], self.base, out)
        head = EagerRunner(Probabilities(config, out / WEIGHTS_FILE), self._settings.threads)
        threshold, after = choose_threshold(
            trial, predict(PatchModel(config, encoder, head), trial)
        )

        logger.info("Fitting on all frames.")
        views += self._views(site, held, encoder, config, len(held) / (len(kept) + len(held)))
        save_head(fit_head(self.base, config, views, self._recipe)[0], self.base, out)
        self._write(site, config.model_copy(update={"threshold": threshold}), after, out)
        PatchModel.load(ModelFolder.open(out), self.runtime)
        scores = {text: (before[name], after[name]) for name, text in SHOWN.items()}
        return Outcome(len(trial.samples), compare or self.base.path.name, scores, threshold)

    def _trial(self, site: Site, held: list[Sample]) -> Dataset:
        """The held-back frames, with transplants on them if they show no litter of their own."""
        if site.borrowed and not any(sample.truth().litter for sample in held):
            logger.info("The held-back litter is transplanted, which flatters the scores.")
            held = [*held, *random_transplants(site.borrowed, held, len(held), seed=1)]
        return replace(site.labelled, samples=tuple(held))

    def _score(self, name: str, trial: Dataset) -> dict[str, float]:
        settings = self._settings.model_copy(update={"model": name})
        model = CameraSegmenter(settings, prepare=True).setup.model
        return scores_at(trial, predict(model, trial), model.threshold)

    def _views(
        self, site: Site, frames: list[Sample], encoder: Runner, config: PatchConfig, share: float
    ) -> list[EncodedView]:
        recipe = self._recipe
        cutouts = [*cut_out(frames), *site.borrowed]
        count = round(share * recipe.transplants) if cutouts else 0
        real = max(len(frames), round(share * recipe.views))
        if cutouts and not any(sample.truth().litter for sample in frames):
            # Transplants are then the only litter there is.
            count, real = max(count, real), max(len(frames), count)
        transplants = random_transplants(cutouts, frames, count, seed=recipe.seed)
        return [
            *encode_views(frames, real, encoder, config, recipe.augmentation),
            *encode_views(transplants, count, encoder, config, recipe.augmentation),
        ]

    def _write(self, site: Site, config: PatchConfig, scores: dict[str, float], out: Path) -> None:
        terms = f"those of the data that it was adapted on, and of its base ({self.base.terms})"
        facts = {
            "Adapted on": f"{len(site.labelled.samples)} labelled frames, "
            f"{len(site.clean.samples)} clean frames and {len(site.borrowed)} borrowed objects",
            "Started from": self.base.path.name,
            "Recipe": f"`{self._recipe.model_dump_json(exclude_defaults=True)}`",
        }
        folder = write_manifest(out, PATCH_KIND, terms, config)
        write_card(folder, facts, scores)
        add_seen(out, map(picture_key, site.labelled.samples))
