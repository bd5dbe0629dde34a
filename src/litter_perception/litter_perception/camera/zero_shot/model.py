"""Suspect places become SAM's outlines, and the most object-like of them are named by SigLIP."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from litter_perception.arrays import Floats, Pixels
from litter_perception.camera.model import Hints, Look
from litter_perception.camera.networks.siglip import Siglip
from litter_perception.camera.networks.text import TextEmbedder
from litter_perception.camera.regions import region_from_logits
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.zero_shot.crops import CloseUps
from litter_perception.camera.zero_shot.lexicon import Lexicon
from litter_perception.camera.zero_shot.outlines import Outline, Outliner
from litter_perception.camera.zero_shot.parts import without_parts
from litter_perception.camera.zero_shot.peaks import find_peaks
from litter_perception.camera.zero_shot.scene import SceneReader
from litter_perception.inference.resident import Resident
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
        siglip = Siglip(runtime)
        self.upload = runtime.upload
        self.scene = SceneReader(runtime, siglip)
        self.outlines = Outliner(runtime, siglip)
        self.close_ups = CloseUps(runtime, siglip)
        self.text = TextEmbedder(runtime)


class ZeroShot:
    not_litter: frozenset[str] = frozenset()
    threshold = 0.5
    every_frame = False
    handlings = ()

    def __init__(self, networks: ZeroShotNetworks, settings: CameraSettings) -> None:
        self._networks = networks
        self._settings = settings
        self._lexicon = Lexicon(settings, networks.text)
        self.classes = self._lexicon.classes

    def look(self, image_bgr: Pixels, hints: Hints) -> Look:
        height, width = image_bgr.shape[:2]
        networks = self._networks
        frame = networks.upload(image_bgr)
        encoding = networks.outlines.encode(frame)
        scene = networks.scene(image_bgr, frame, self._lexicon)
        points = find_peaks(scene, hints.ignored, self._settings.max_proposals)
        candidates = []
        unclaimed, unnamed = list(hints.settled), {}
        for outline in networks.outlines(encoding, points, scene):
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
            candidates += self._named(frame, max(width, height), unnamed)
        heat = expit(2 * scene.suspicion - 3)
        return Look(
            without_parts(candidates, self.threshold),
            heat,
            points * (width, height),
            features=np.asarray(scene.features),
        )

    def _named(
        self, frame: Resident, longer_px: int, outlines: dict[Region, Outline]
    ) -> list[Instance]:
        """A glance at the frame's own patches costs nothing, and chooses who gets a close-up."""
        regions = list(outlines)
        objectness = np.array([one.objectness for one in outlines.values()])
        glances = np.array([one.glance for one in outlines.values()])
        glance_odds = _log_odds(self._lexicon.class_shares(glances))
        promise = objectness + GLANCE_WEIGHT * glance_odds.clip(-8, 4)
        ranked = np.argsort(-promise, kind="stable")[: self._settings.max_crops]
        chosen = ranked[promise[ranked] > MIN_PROMISE]
        if not len(chosen):
            return []
        regions = [regions[index] for index in chosen]
        close_ups = self._networks.close_ups(frame, longer_px, regions)
        shares = self._lexicon.class_shares((2 * close_ups + glances[chosen]) / 3)
        scores = expit(NAME_WEIGHT * _log_odds(shares) + objectness[chosen] + SCORE_OFFSET)
        return list(map(_instance, regions, shares[:, 1:], scores.tolist()))


def _log_odds(class_shares: Floats) -> Floats:
    return np.log(class_shares[:, 1:].sum(axis=1) / class_shares[:, 0])


def _instance(region: Region, litter_shares: Floats, score: float) -> Instance:
    class_scores = np.append(1 - score, score * litter_shares / litter_shares.sum())
    return Instance(region, 1 + int(litter_shares.argmax()), score, class_scores.astype(np.float32))
