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
from litter_perception.camera.vocabulary import Vocabulary, read_vocabulary
from litter_perception.camera.zero_shot.crops import embed_close_ups
from litter_perception.camera.zero_shot.lexicon import Lexicon
from litter_perception.camera.zero_shot.outlines import (
    MAX_FRAME_SHARE,
    Cues,
    best_apart,
    without_specks,
)
from litter_perception.camera.zero_shot.scene import DINO_PX, Scene
from litter_perception.inference.runtime import Runtime
from litter_perception.segmentation import Instance, Region

SAME_REGION_IOU = 0.5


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
        vocabulary = read_vocabulary(settings)
        if settings.prompts:
            classes = Vocabulary.of_prompts(settings.prompts).classes
            vocabulary = vocabulary.model_copy(update={"classes": classes})
        self._networks = networks
        self._settings = settings
        self._lexicon = Lexicon(vocabulary, networks.text)
        self.classes = self._lexicon.classes

    def look(self, image_bgr: Pixels, hints: Hints) -> Look:
        height, width = image_bgr.shape[:2]
        networks = self._networks
        scene = Scene(image_bgr, networks.dino, networks.siglip)
        suspicion = scene.suspicion(self._lexicon)
        points = scene.peaks(suspicion, hints.ignored, self._settings.max_proposals)
        heat = expit(2 * (suspicion - 1.5)).reshape(scene.rows, scene.columns)
        look = Look((), heat, points * (width, height))
        if not len(points):
            return look
        logits, quality = networks.sam.at_points(networks.sam.encode(image_bgr), points)
        logits = np.stack([without_specks(one) for nested in logits for one in nested])
        areas = (logits > 0).mean(axis=(1, 2))
        firm = (logits > 1).mean(axis=(1, 2)) > 0.6 * (logits > -1).mean(axis=(1, 2))
        usable = firm & (areas < MAX_FRAME_SHARE)
        if not usable.any():
            return look
        logits, quality = logits[usable], quality.ravel()[usable]
        masks = (logits > 0).astype(np.float32)
        objectness = Cues.measure(masks, quality, scene, suspicion).objectness
        settled, known, new = list(hints.settled), [], {}
        for index in best_apart(masks, objectness):
            region = region_from_logits(logits[index], width, height)
            if region is None:
                continue
            same = next((one for one in settled if one.region.iou(region) > SAME_REGION_IOU), None)
            if same:
                settled.remove(same)
                known.append(replace(same, region=region, carried=False))
            elif len(new) < self._settings.max_crops:
                new[index] = region
        if new:
            close = embed_close_ups(image_bgr, list(new.values()), networks.siglip)
            shares = self._lexicon.class_shares((2 * close + scene.embed(masks[list(new)])) / 3)
            known += map(_instance, new.values(), shares, objectness[list(new)])
        return replace(look, candidates=tuple(known))


def _instance(region: Region, shares: Floats, objectness: float) -> Instance:
    litter = shares[1:].sum()
    score = float(expit(0.7 * np.log(litter / shares[0]) + min(objectness - 0.5, 0.5)))
    class_scores = np.append(1 - score, score * shares[1:] / litter).astype(np.float32)
    return Instance(region, 1 + int(shares[1:].argmax()), score, class_scores)
