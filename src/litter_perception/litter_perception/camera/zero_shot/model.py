"""Suspect places become SAM's outlines, and the most object-like of them are named by SigLIP."""

from dataclasses import replace

import numpy as np

from litter_perception.arrays import Floats, Pixels
from litter_perception.camera.model import Hints, Look
from litter_perception.camera.networks.siglip import Siglip
from litter_perception.camera.networks.text import TextEmbedder
from litter_perception.camera.regions import region_from_logits
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.zero_shot import evidence
from litter_perception.camera.zero_shot.crops import CloseUps
from litter_perception.camera.zero_shot.lexicon import Lexicon, Role
from litter_perception.camera.zero_shot.outlines import Outline, Outliner
from litter_perception.camera.zero_shot.parts import without_parts
from litter_perception.camera.zero_shot.peaks import find_peaks
from litter_perception.camera.zero_shot.scene import SceneReader
from litter_perception.inference.device_arrays import DeviceArray
from litter_perception.inference.runtime import Runtime
from litter_perception.segmentation import Instance, Region

SAME_REGION_IOU = 0.5
MIN_PROMISE = -2.1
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
            shares = self._lexicon.class_shares(embedding[None])[0]
            odds = evidence.NAME_WEIGHT * self._odds(shares, Role.LITTER)
            return Look((self._instance(hints.pointed, embedding, shares, Role.LITTER, odds),))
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
        heat = evidence.probability(2 * scene.suspicion - 3)
        return Look(without_parts(candidates, self.threshold), heat, points * (width, height))

    def _named(
        self, frame: DeviceArray, longer_px: int, outlines: dict[Region, Outline]
    ) -> list[Instance]:
        """A glance at the frame's own patches costs nothing, and chooses who gets a close-up."""
        regions, found = list(outlines), list(outlines.values())
        embeddings = np.array([one.glance for one in found])
        promise = evidence.promise(
            np.array([one.objectness for one in found]),
            np.array([one.vehicle for one in found]),
            np.array(
                [self._odds(one, Role.LITTER) for one in self._lexicon.class_shares(embeddings)]
            ),
        )
        ranked = np.argsort(-promise, kind="stable")[: self._settings.max_crops]
        chosen = ranked[promise[ranked] > MIN_PROMISE].tolist()
        if chosen:
            close = [regions[index] for index in chosen]
            embeddings[chosen] = self._networks.close_ups(frame, longer_px, close)
        instances = []
        for index, shares in enumerate(self._lexicon.class_shares(embeddings)):
            role, odds = self._verdict(found[index], shares, is_close_up=index in chosen)
            if index in chosen or odds > 0:
                instances.append(
                    self._instance(regions[index], embeddings[index], shares, role, odds)
                )
        return instances

    def _verdict(
        self, outline: Outline, shares: Floats, *, is_close_up: bool
    ) -> tuple[Role, float]:
        """What it is, and the log odds of that. Nothing is called litter at a glance."""
        odds = {
            role: evidence.of_not_litter(outline.objectness, self._odds(shares, role))
            for role in (Role.LIFE, Role.VEHICLE)
        }
        if is_close_up:
            odds[Role.LITTER] = evidence.of_litter(
                outline.objectness,
                outline.vehicle,
                self._odds(shares, Role.LITTER),
                self._odds(shares, Role.LITTER, against=Role.LIFE),
            )
        best = max(odds, key=odds.__getitem__)
        # A doubtful thing stays a candidate for litter, which a lower threshold may report.
        role = Role.LITTER if is_close_up and odds[best] <= 0 else best
        return role, odds[role]

    def _odds(self, shares: Floats, role: Role, against: Role | None = None) -> float:
        """Log odds, against all other roles unless one is named."""
        roles = self._lexicon.class_roles
        others = roles != role if against is None else roles == against
        return float(
            np.log(shares[roles == role].sum() + 1e-30) - np.log(shares[others].sum() + 1e-30)
        )

    def _instance(
        self, region: Region, embedding: Floats, shares: Floats, role: Role, odds: float
    ) -> Instance:
        score = float(evidence.probability(odds))
        class_scores = shares * (self._lexicon.class_roles == role)
        index = int(class_scores.argmax())
        class_scores = (score * class_scores / class_scores.sum()).astype(np.float32)
        class_scores[0] = 1 - score
        kind = self._lexicon.kind(embedding, index) if role == Role.LITTER else ""
        return Instance(region, index, score, class_scores, kind=kind)
