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
    threshold = 0.5
    every_frame = False

    def __init__(self, networks: ZeroShotNetworks, settings: CameraSettings) -> None:
        self._networks = networks
        self._settings = settings
        self._lexicon = Lexicon(settings, networks.text)
        self.classes = self._lexicon.classes
        self.not_litter = self._lexicon.not_litter
        self.handlings = self._lexicon.handlings

    def look(self, image_bgr: Pixels, hints: Hints) -> Look:
        height, width = image_bgr.shape[:2]
        networks = self._networks
        frame = networks.upload(image_bgr)
        if hints.pointed:
            (embedding,) = networks.close_ups(frame, max(width, height), [hints.pointed])
            (odds,) = self._log_odds(embedding[None])
            return Look((self._instance(hints.pointed, embedding, expit(NAME_WEIGHT * odds)),))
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
        glance_odds = self._log_odds(glances)
        promise = objectness + GLANCE_WEIGHT * glance_odds.clip(-8, 4)
        ranked = np.argsort(-promise, kind="stable")[: self._settings.max_crops]
        chosen = ranked[promise[ranked] > MIN_PROMISE]
        if not len(chosen):
            return []
        regions = [regions[index] for index in chosen]
        close_ups = self._networks.close_ups(frame, longer_px, regions)
        embeddings = (2 * close_ups + glances[chosen]) / 3
        scores = expit(NAME_WEIGHT * self._log_odds(embeddings) + objectness[chosen] + SCORE_OFFSET)
        return list(map(self._instance, regions, embeddings, scores.tolist()))

    def _log_odds(self, embeddings: Floats) -> Floats:
        shares, columns = self._lexicon.class_shares(embeddings), self._lexicon.litter_columns
        return np.log(shares[:, columns].sum(axis=1) / np.delete(shares, columns, 1).sum(axis=1))

    def _instance(self, region: Region, embedding: Floats, score: float) -> Instance:
        columns = self._lexicon.litter_columns
        shares = self._lexicon.class_shares(embedding[None])[0, columns]
        class_scores = np.zeros(len(self.classes), np.float32)
        class_scores[0], class_scores[columns] = 1 - score, score * shares / shares.sum()
        index = 1 + int(shares.argmax())
        kind = self._lexicon.kind(embedding, index)
        return Instance(region, index, float(score), class_scores, kind=kind)
