"""Suspect places become SAM's outlines, and the most object-like of them are named by SigLIP."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from litter_perception.arrays import Floats, Pixels
from litter_perception.camera.model import Hints, Look
from litter_perception.camera.networks.dino import dino_network
from litter_perception.camera.networks.sam import Sam
from litter_perception.camera.networks.siglip import Siglip
from litter_perception.camera.networks.text import TextEmbedder
from litter_perception.camera.regions import region_from_logits
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.zero_shot.crops import embed_close_ups
from litter_perception.camera.zero_shot.lexicon import Lexicon
from litter_perception.camera.zero_shot.outlines import Outline, pick_outlines
from litter_perception.camera.zero_shot.parts import without_parts
from litter_perception.camera.zero_shot.scene import DINO_PX, Scene
from litter_perception.inference.runtime import Runtime
from litter_perception.segmentation import Instance, Region

SAME_REGION_IOU = 0.5
NAME_WEIGHT = 0.8
SCORE_OFFSET = -0.75
"""Puts the working point that was chosen on validation frames at a score of one half."""
GLANCE_WEIGHT = 0.25
MIN_PROMISE = -1.4
"""Below these log odds, a close-up almost never lifts an outline over the threshold."""


class ZeroShotNetworks:
    def __init__(self, runtime: Runtime) -> None:
        self.dino = runtime.load(dino_network(*DINO_PX))
        self.sam = Sam(runtime)
        self.siglip = Siglip(runtime)
        self.text = TextEmbedder(runtime)


class ZeroShot:
    not_litter: frozenset[str] = frozenset()
    threshold = 0.5
    every_frame = False

    def __init__(self, networks: ZeroShotNetworks, settings: CameraSettings) -> None:
        self._networks = networks
        self._settings = settings
        self._lexicon = Lexicon(settings, networks.text)
        self.classes = self._lexicon.classes

    def look(self, image_bgr: Pixels, hints: Hints) -> Look:
        height, width = image_bgr.shape[:2]
        scene = Scene(image_bgr, self._networks.dino, self._networks.siglip)
        suspicion = scene.suspicion(self._lexicon)
        points = scene.peaks(suspicion, hints.ignored, self._settings.max_proposals)
        candidates = []
        unclaimed, unnamed = list(hints.settled), {}
        for outline in self._outlines(image_bgr, points, scene, suspicion):
            region = region_from_logits(outline.logits, width, height)
            if region is None:
                continue
            same = next(
                (one for one in unclaimed if one.region.iou(region) > SAME_REGION_IOU), None
            )
            if same:
                unclaimed.remove(same)
                candidates.append(replace(same, region=region, carried=False))
            else:
                unnamed[region] = outline
        if unnamed:
            candidates += self._named(image_bgr, unnamed, scene)
        heat = expit(2 * suspicion - 3).reshape(scene.rows, scene.columns)
        return Look(without_parts(candidates, self.threshold), heat, points * (width, height))

    def _outlines(
        self, image_bgr: Pixels, points: Floats, scene: Scene, suspicion: Floats
    ) -> list[Outline]:
        if not len(points):
            return []
        sam = self._networks.sam
        logits, quality = sam.at_points(sam.encode(image_bgr), points)
        return pick_outlines(np.concatenate(logits), quality.ravel(), scene, suspicion)

    def _named(
        self, image_bgr: Pixels, outlines: dict[Region, Outline], scene: Scene
    ) -> list[Instance]:
        """A glance at the frame's own patches costs nothing, and chooses who gets a close-up."""
        regions = list(outlines)
        objectness = np.array([one.objectness for one in outlines.values()])
        glances = scene.embed(np.array([one.logits > 0 for one in outlines.values()], np.float32))
        glance_odds = _log_odds(self._lexicon.class_shares(glances))
        promise = objectness + GLANCE_WEIGHT * glance_odds.clip(-8, 4)
        ranked = np.argsort(-promise, kind="stable")[: self._settings.max_crops]
        chosen = ranked[promise[ranked] > MIN_PROMISE]
        if not len(chosen):
            return []
        regions = [regions[index] for index in chosen]
        close_ups = embed_close_ups(image_bgr, regions, self._networks.siglip)
        shares = self._lexicon.class_shares((2 * close_ups + glances[chosen]) / 3)
        scores = expit(NAME_WEIGHT * _log_odds(shares) + objectness[chosen] + SCORE_OFFSET)
        return list(map(_instance, regions, shares[:, 1:], scores.tolist()))


def _log_odds(class_shares: Floats) -> Floats:
    return np.log(class_shares[:, 1:].sum(axis=1) / class_shares[:, 0])


def _instance(region: Region, litter_shares: Floats, score: float) -> Instance:
    class_scores = np.append(1 - score, score * litter_shares / litter_shares.sum())
    return Instance(region, 1 + int(litter_shares.argmax()), score, class_scores.astype(np.float32))
