"""`litter adapt` for the camera: a new head on a shipped encoder, from a few frames."""

import logging
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import TypeVar

import torch

from litter_lab.adaptation.outcome import Outcome
from litter_lab.adaptation.site import Site
from litter_lab.adaptation.trial import Trial
from litter_lab.datasets.clean import spread
from litter_lab.datasets.dataset import Sample
from litter_lab.datasets.seen import add_seen, picture_key
from litter_lab.training.camera.folder import write_card, write_manifest
from litter_lab.training.camera.head import (
    EncodedView,
    config_on,
    encode_views,
    fit_head,
    save_head,
)
from litter_lab.training.camera.recipes import HeadRecipe
from litter_lab.training.camera.views import UNJUDGED, read_checked
from litter_lab.transplant.batch import cut_out, random_transplants
from litter_lab.transplant.paste import Cutout
from litter_perception.camera.segmenter import CameraSegmenter
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.trained.config import PATCH_KIND, PatchConfig, open_camera_model
from litter_perception.camera.trained.patch_model import PatchModel, encoder_network
from litter_perception.camera.trained.patch_modules import Probabilities
from litter_perception.inference.runtime import Runtime
from litter_perception.inference.torch_backend import EagerRunner
from litter_perception.model_folder import WEIGHTS_FILE, ModelFolder

logger = logging.getLogger(__name__)

MAX_SCORED_FRAMES = 200
FRAMES_AT_ONCE = 8
# With `minutes`, these steps end once this share of it is spent. Fitting gets the rest.
COMPARED_BY, ENCODED_BY, FITTED_BY = 0.25, 0.55, 0.95

Item = TypeVar("Item")


class Adapter:
    """Its clock starts when it is made."""

    def __init__(self, base: str, settings: CameraSettings, recipe: HeadRecipe) -> None:
        self._started_s = time.monotonic()
        self.base = open_camera_model(base, (PATCH_KIND,))
        self.runtime = Runtime(settings, prepare=True)
        self._settings, self._recipe = settings, recipe
        self._notes: list[str] = []

    def adapt(self, site: Site, out: Path) -> Outcome:
        """Scores each fold with a head fitted on the others, then fits one on them all.

        It is compared with the model of its settings.
        """
        torch.manual_seed(self._recipe.seed)
        config, folds = (
            config_on(self.base, site.classes_to_learn(), self._recipe),
            site.folds(self._recipe.seed),
        )
        for sample in site.labelled.samples:
            read_checked(sample)
        self._encoder = self.runtime.load(encoder_network(self.base))
        trial = self._compared(site, folds)
        views = self._encoded(site, folds, config)
        for number in range(len(folds)):
            logger.info("Fitting without fold %d of %d.", number + 1, len(folds))
            others = [view for fold, view in views if fold != number]
            self._fit(others, config, out, fits_left=len(folds) + 1 - number)
            head = EagerRunner(Probabilities(config, out / WEIGHTS_FILE), self._settings.threads)
            trial.score_fold(number, PatchModel(config, self._encoder, head))
        logger.info("Fitting on all frames.")
        self._fit([view for _, view in views], config, out, fits_left=1)
        threshold, scores = trial.choose_threshold()
        self._write(site, config.model_copy(update={"threshold": threshold}), scores, out)
        PatchModel.load(ModelFolder.open(out), self.runtime)
        return trial.outcome(self._settings.model, threshold, self._notes)

    def _minutes_until(self, share: float) -> float:
        allowed = share * (self._recipe.minutes or math.inf)
        return allowed - (time.monotonic() - self._started_s) / 60

    def _compared(self, site: Site, folds: list[list[Sample]]) -> Trial:
        scored = [spread(fold, MAX_SCORED_FRAMES // len(folds)) for fold in folds]
        if site.borrowed and not any(one.truth().litter for one in site.labelled.samples):
            self._notes.append("The held-back litter is transplanted, which flatters the scores.")
            pasted = (random_transplants(site.borrowed, one, len(one), seed=1) for one in scored)
            scored = [
                [one for _, one in _in_turn(pair)] for pair in zip(scored, pasted, strict=True)
            ]
        trial, rival = Trial(site), CameraSegmenter(self._settings, prepare=True)
        for count, (fold, sample) in enumerate(_in_turn(scored)):
            if count >= len(folds) and self._minutes_until(COMPARED_BY) <= 0:
                break
            trial.add(fold, sample, rival)
        return trial

    def _encoded(
        self, site: Site, folds: list[list[Sample]], config: PatchConfig
    ) -> list[tuple[int, EncodedView]]:
        """Each view with its fold. Objects are transplanted only within their own."""
        total = sum(map(len, folds))
        cutouts = [[*cut_out(fold), *site.borrowed] for fold in folds]
        parts = [
            [fold[start : start + FRAMES_AT_ONCE] for start in range(0, len(fold), FRAMES_AT_ONCE)]
            for fold in folds
        ]
        views, done = [], 0
        for count, (fold, frames) in enumerate(_in_turn(parts)):
            if count >= len(folds) and self._minutes_until(ENCODED_BY) <= 0:
                self._notes.append(f"The minutes were enough for only {done} of {total} frames.")
                break
            made = self._views(site, frames, cutouts[fold], config, len(frames) / total, count)
            views += [(fold, view) for view in made]
            done += len(frames)
        return views

    def _views(
        self,
        site: Site,
        frames: list[Sample],
        cutouts: Sequence[Cutout],
        config: PatchConfig,
        share: float,
        seed: int,
    ) -> list[EncodedView]:
        recipe = self._recipe
        count = round(share * recipe.transplants) if cutouts else 0
        real = max(len(frames), round(share * recipe.views))
        if cutouts and not any(sample.truth().litter for sample in site.labelled.samples):
            # Transplants are then the only litter there is.
            count, real = max(count, real), max(len(frames), count)
        if self._minutes_until(ENCODED_BY) <= 0:
            count, real = min(count, len(frames)), len(frames)
        transplants = random_transplants(cutouts, frames, count, seed=recipe.seed + seed)
        views = [
            *encode_views(frames, real, self._encoder, config, recipe.augmentation),
            *encode_views(transplants, count, self._encoder, config, recipe.augmentation),
        ]
        return [_renumbered(one, site, config) for one in views]

    def _fit(
        self, views: list[EncodedView], config: PatchConfig, out: Path, fits_left: int
    ) -> None:
        recipe = self._recipe
        if recipe.minutes:
            minutes = max(self._minutes_until(FITTED_BY) / fits_left, 1e-6)
            recipe = recipe.model_copy(update={"minutes": minutes})
        save_head(fit_head(self.base, config, views, recipe)[0], self.base, out)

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


def _in_turn(lists: Sequence[Sequence[Item]]) -> Iterator[tuple[int, Item]]:
    """The first of each list, then the second of each, and so on, each with its list's number."""
    for row in zip_longest(*lists):
        yield from ((number, item) for number, item in enumerate(row) if item is not None)


def _renumbered(view: EncodedView, site: Site, config: PatchConfig) -> EncodedView:
    """To the new model's classes. Nothing is learnt where a reviewed frame has no label."""
    classes = view.classes.masked_fill((view.classes == 0) & site.is_partly_judged, UNJUDGED)
    for old, name in enumerate(site.labelled.classes[1:], start=1):
        classes[view.classes == old] = config.classes.index(name) if name in config.classes else 0
    return replace(view, classes=classes)
